"""The op table: every sample of every op."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.support.records import digest
from yuloh._engine.base import dtypes
from yuloh._engine.ir import Op
from yuloh._engine.ops._table import all_samples
from yuloh._engine.ops.sampling import Make, Sample

RECORDS = Path(__file__).parent / "records"


def family_of(op):
    return op.function.__module__.removeprefix("yuloh._engine.ops.")


@dataclass
class Case:
    op: Op
    sample: Sample

    def __post_init__(self):
        self.family = family_of(self.op)
        self.id = f"{self.family}-{self.op.name}-{self.sample.label}"
        self.records_file = RECORDS / f"{self.family}.xz"

    def __str__(self):
        return self.id

    @property
    def args(self):
        return self.op.bind(self.sample.positional, self.sample.named)

    @property
    def digest(self):
        return digest([self.sample.positional, self.sample.named, self.checks_gradient])

    @property
    def checks_gradient(self):
        differentiable = self.op.is_composite or bool(self.op.gradients)
        return differentiable and self.sample.checks_gradient and not self.sample.error and not self.op.random


def is_differentiable(data):
    return isinstance(data, np.ndarray) and data.dtype in dtypes.INEXACT


def output_grad(position, shape, dtype):
    """The gradient that flows into an op's result, the same for Paddle and for us."""
    return Make(f"gradient {position}")(shape, dtype=dtype)


def all_cases():
    return [Case(op, sample) for op, sample in all_samples()]
