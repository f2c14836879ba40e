"""Small ProgramDesc models, each a test of the legacy-op table against real Paddle.

A module in `cases/` is a family, with a function `cases(make)` that yields them:

    yield one("conv2d", "padded", {"Input": make([1, 3, 5, 5]), "Filter": weight(make([4, 3, 3, 3]))},
              "Output", paddings=[1, 1])
    yield Case("relu_of_sum", op("sum", {"X": [make([3]), make([3])]}, {"Out": "s"}), op("relu", {"X": "s"}))

An input is an array (which is fed), `weight(array)`, `sequence(array, lod)`, a variable's name, or a list of
these. Outputs are a dict from slot to names, or a string of slots such as "Out*3 ~XShape", where `*3` is a
list of three and `~` keeps a slot from being fetched. A case fetches the other outputs of its last op.
"""

import dataclasses
import functools
import importlib
import pkgutil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.support.records import digest
from yuloh._engine.formats.program_writer import Operation, SubBlock, Variable, encode_program
from yuloh._engine.formats.weights import encode_params
from yuloh._engine.ops.sampling import Make

HERE = Path(__file__).parent
PADDLE_3, PADDLE_2 = "3.3.1", "2.6.2"
# The usual reasons for `Case.expecting`.
REMOVED = "neither oracle has this 1.x op any more"
FORMER = "only Paddle 1.8 has these names for the attributes"
DECLARED_1D = "Paddle 3 gives a 0-D result, though the file declares [1]"


class Data(NamedTuple):
    array: np.ndarray
    lod: list | None = None
    is_weight: bool = False


def ints(*values):
    return np.array(values, "int32")


def longs(*values):
    return np.array(values, "int64")


def weight(array):
    return Data(array, is_weight=True)


def sequence(array, lod):
    return Data(array, lod)


def op(type, inputs, outputs="Out", /, **attrs):
    if isinstance(outputs, str):
        specs = [spec.partition("*") for spec in outputs.split()]
        outputs = {
            slot.lstrip("~"): [f"{slot}.{index}" for index in range(int(count))] if count else slot
            for slot, _, count in specs
        }
    return Operation(type, inputs, outputs, attrs)


def one(type, label, inputs, outputs="Out", /, **attrs):
    """A case of one op."""
    return Case(f"{type}-{label}", op(type, inputs, outputs, **attrs))


class Case:
    """`feeds` names arrays that several ops read. `variables` declares what is not a plain float32 tensor."""

    def __init__(self, label, *ops, feeds=None, variables=(), fetch=None):
        self.label, self.family = label, None
        self.oracle, self.tolerance, self.expected, self.error = PADDLE_3, None, None, None
        self.data = {}
        for name, item in (feeds or {}).items():
            self._name(item, name)
        self.ops = self._with_names(ops)
        self.variables = list(variables)
        last = [name for slot in ops[-1].outputs.values() for name in _listed(slot)]
        self.fetch = fetch or [name for name in last if not name.startswith("~")]

    def on_paddle_2(self):
        """Paddle 3 lacks the op, so Paddle 2.6.2 is the oracle."""
        self.oracle = PADDLE_2
        return self

    def loosened(self, tolerance, reason):
        self.tolerance, self.reason = tolerance, reason
        return self

    def expecting(self, *expected, reason):
        """Paddle cannot judge this case, so state each output: an array or a `sequence`."""
        self.expected, self.reason = [_as_data(item) for item in expected], reason
        return self

    def raises(self, error, match):
        """Loading or running fails, with a message that matches the pattern."""
        self.error = (error, match)
        return self

    def declaring(self, *variables):
        self.variables += variables
        return self

    def __str__(self):
        return f"{self.family}-{self.label}"

    @property
    def records_file(self):
        return HERE / "records" / f"{self.family}.xz"

    @property
    def feeds(self):
        return {name: data for name, data in self.data.items() if not data.is_weight}

    @functools.cached_property
    def program(self):
        declared = [
            Variable(name, data.array.shape, data.array.dtype, data.is_weight, len(data.lod or ()))
            for name, data in self.data.items()
        ]
        return encode_program(self.ops, declared + self.variables, list(self.feeds), self.fetch)

    @property
    def params(self):
        return encode_params({name: data.array for name, data in self.data.items() if data.is_weight})

    @property
    def digest(self):
        return digest([self.program.hex(), self.data, self.oracle])

    def _with_names(self, ops):
        named = []
        for item in ops:
            inputs = {slot: [*map(self._name, _listed(given))] for slot, given in item.inputs.items()}
            attrs = {
                name: SubBlock(self._with_names(value.ops), value.variables)
                if isinstance(value, SubBlock)
                else value
                for name, value in item.attrs.items()
            }
            named.append(dataclasses.replace(item, inputs=inputs, attrs=attrs))
        return named

    def _name(self, item, name=None):
        if isinstance(item, str):
            return item
        name = name or f"input_{len(self.data)}"
        self.data[name] = _as_data(item)
        return name


def _listed(slot):
    return slot if isinstance(slot, list) else [slot]


def _as_data(item):
    return item if isinstance(item, Data) else Data(np.asarray(item))


def families():
    return [module.name for module in pkgutil.iter_modules([str(HERE / "cases")])]


def cases_of(family):
    cases = list(importlib.import_module(f"tests.formats.cases.{family}").cases(Make(family)))
    for case in cases:
        case.family = family
    labels = [case.label for case in cases]
    assert len(set(labels)) == len(labels), {label for label in labels if labels.count(label) > 1}
    return cases


def run(graph, session, feeds):
    """Feed a `Data` per input, and return one per output."""
    args = [None] * len(graph.body.args)
    for port in graph.inputs:
        args[port.index] = feeds[port.name].array
        if port.lod_index is not None:
            args[port.lod_index] = [np.array(level, np.int64) for level in feeds[port.name].lod or ()]
    results = session.run(args)
    lods = [[] if port.lod_index is None else results[port.lod_index] for port in graph.outputs]
    return [
        Data(results[port.index], [level.tolist() for level in lod])
        for port, lod in zip(graph.outputs, lods, strict=True)
    ]
