"""Only the listed ops fall back on the host. Every sample is planned, on a device that runs nothing."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tests.gpu.devices import MODE
from tests.ops.test_table import VALID
from yuloh._engine.base.dtypes import COMPLEXES
from yuloh._engine.eager import placement
from yuloh._engine.ir import Undecided, type_of
from yuloh._engine.kernels.gpu.target import Target
from yuloh._engine.ops._table import graph_of_call
from yuloh._engine.runtime.gpu.accelerator import Gpu
from yuloh._engine.runtime.gpu.backend import GpuBackend
from yuloh._engine.runtime.gpu.host_ops import HOST_OPS

LISTED = {name for names in HOST_OPS.values() for name in names}


class IdleDevice:
    """It is its own queue."""

    target, libraries = Target("none", 32, 100), None

    def queue(self):
        return self

    def allocate(self, size):
        return SimpleNamespace(ptr=1 << 20)

    def record(self, commands):
        return lambda: None

    def __getattr__(self, name):
        return lambda *args: None


class ReachedHost(Exception):
    """Names the op that was left to the host."""


def retyped(case, dtype):
    """Return the case's arguments with `dtype` for float32, or None if the op does not take that."""
    args = case.op.map_inputs(
        lambda data: data.astype(dtype) if getattr(data, "dtype", None) == np.float32 else data, case.args
    )
    try:
        case.op.infer(case.op.map_inputs(type_of, args))
    except Undecided:
        pass
    except (TypeError, ValueError):
        return None
    return args


def host_op_of(op, args, gpu, patch):
    """Return the first op that a call on real numbers leaves to the host, or else None."""
    graph, feeds, _ = graph_of_call(op, args, constant_weights=False)
    placed = [placement.placed(data, gpu) for data in feeds]

    def download(gpu, data):
        """Sizes that depend on data are worth a wait. They are the inputs' own, or else all 1."""
        if not op.data_dependent:
            raise ReachedHost(f"{op.name} (a wait with no warning)")
        own = (feed for feed, item in zip(feeds, placed, strict=True) if item is data)
        return next(own, np.ones(data.shape, data.dtype))

    patch.setattr(Gpu, "download", download)
    try:
        gpu.session(graph)(placed)
    except ReachedHost as reached:
        (name,) = reached.args
        types = [value.type for node in graph.body.nodes for value in (*node.operands(), *node.outputs)]
        is_complex = any(getattr(type, "dtype", None) in COMPLEXES for type in types)
        return name if name in LISTED or not is_complex else None
    return None


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16"] if MODE == "shim" else ["float32"])
def test_just_the_listed_ops_run_on_the_host(dtype, monkeypatch):
    def note(backend, op):
        raise ReachedHost(op.name)

    monkeypatch.setattr(placement, "opened", [])
    monkeypatch.setattr(GpuBackend, "functions", lambda backend, launches: [None] * len(launches))
    monkeypatch.setattr(GpuBackend, "note_host_op", note)
    monkeypatch.setattr(Gpu, "check_later", lambda *args: None)
    gpu, users = Gpu(IdleDevice(), 0), {}
    for case in VALID:
        if (args := retyped(case, dtype)) is not None and (
            name := host_op_of(case.op, args, gpu, monkeypatch)
        ):
            users.setdefault(name, case.id)
    assert {name: user for name, user in users.items() if name not in LISTED} == {}
    if dtype == "float32":
        assert LISTED - users.keys() == set()


def test_the_manual_lists_the_same_ops():
    page = (Path(__file__).parents[2] / "docs/gpu-ops.md").read_text()
    section = page.split("## What runs on the host")[1].split("\n## ")[0]
    rows = re.findall(r"(?m)^\| (.+?) \| (`.+`) \|$", section)
    assert {family: tuple(re.findall(r"`(\w+)`", names)) for family, names in rows} == HOST_OPS
