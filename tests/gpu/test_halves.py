"""float16 and bfloat16 on the device, by our own kernels."""

import zlib

import numpy as np
import pytest

from tests.gpu.devices import MODE, DeviceOnly, Watched, device
from tests.gpu.halves import STEP, draw, train
from tests.ops import test_table as table
from tests.support.compare import assert_same
from tests.support.programs import assert_paths_agree, trace
from yuloh._engine.base.dtypes import BFLOAT16, FLOAT16, FLOAT32, FLOAT64
from yuloh._engine.ir import Op, TensorType
from yuloh._engine.kernels.elements import Recipe, formula_for
from yuloh._engine.ops import ops
from yuloh._engine.ops._table import graph_of_call
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.gpu.backend import GpuBackend
from yuloh._engine.runtime.gpu.stand_ins.planner import STAND_INS

halves = pytest.mark.parametrize("half", [FLOAT16, BFLOAT16], ids=str)


def run(function, *inputs, number=0):
    return Session(trace(function, *inputs), backend=DeviceOnly(device(number))).run(inputs)


def assert_identical(got, expected):
    """Zeros must have the same sign. One NaN is as good as another."""
    assert got.dtype == expected.dtype
    is_nan = np.isnan(expected.astype(FLOAT64))
    np.testing.assert_array_equal(np.isnan(got.astype(FLOAT64)), is_nan)
    assert got[~is_nan].tobytes() == expected[~is_nan].tobytes()


@halves
@np.errstate(all="ignore")
def test_casts_are_exact_for_every_number_and_tie(half):
    every = np.arange(1 << 16, dtype=np.uint16).view(half)
    assert_identical(*run(lambda x: ops.cast(x, FLOAT32), every), every.astype(FLOAT32))
    ties = (every[:-1].astype(FLOAT64) + every[1:].astype(FLOAT64)) / 2
    for wide in (FLOAT32, FLOAT64):
        middle = np.append(ties, [65520, 1e300, -1e-300, np.inf, np.nan]).astype(wide)
        x = np.stack([middle, np.nextafter(middle, np.inf), np.nextafter(middle, -np.inf)])
        assert_identical(*run(lambda x: ops.cast(x, half), x, number=1), x.astype(half))


@halves
def test_each_step_of_a_formula_rounds_as_the_reference_does(half):
    def program(x, y, count):
        return ops.where(x < y, ops.scale(x * y + x, 0.3, 0.1) / y, ops.cast(count, half) - x)

    inputs = draw(half, 9, 12), draw(half, 12), np.arange(9)[:, None] * 301
    (expected,) = Session(trace(program, *inputs), reference=True).run(inputs)
    assert_identical(*run(program, *inputs), expected)
    assert formula_for(Recipe(), [TensorType((3,), half)]) is None  # for the CPU


@halves
def test_a_product_rounds_and_does_its_tail_in_its_epilogue(half):
    weight, bias, backend = draw(half, 5, 8), draw(half, 8), Watched(device())
    backend.libraries = None

    def program(x):
        return ops.relu(ops.matmul(x, weight) + bias)

    assert_paths_agree(program, draw(half, 7, 5), tolerance=STEP[half], backend=backend)
    assert [launch.kernel.name for launch in backend.launches] == ["yuloh_elementwise", "yuloh_gemm"]


@halves
def test_sums_are_made_in_float32(half):
    x = np.ones((2, 4100), half)
    total, mean = run(lambda x: (ops.sum(x, [1]), ops.mean(x, [1])), x)
    assert_identical(total, np.full(2, 4100, half))
    assert_identical(mean, np.ones(2, half))


class Noting(GpuBackend):
    def note_host_op(self, op: Op):
        self._host_ops.add(op.name)


def _has_float32(case):
    tensors = []
    case.op.map_inputs(tensors.append, case.args)
    return any(getattr(data, "dtype", None) == FLOAT32 for data in tensors)


CASES = [
    case
    for case in table.CASES
    if case.op.name in GpuBackend.lowerings or case.op.name in STAND_INS or case.op.element
    if not (case.sample.error or case.op.random) and _has_float32(case)
    if MODE != "sample" or zlib.crc32(case.id.encode()) % 100 == 0
]


@pytest.mark.parametrize("case", CASES, ids=str)
@np.errstate(all="ignore")
def test_what_runs_on_the_device_in_float32_does_in_half_precision(case):
    half, backend = [FLOAT16, BFLOAT16][len(case.id) // 2 % 2], Noting(device(len(case.id)))
    args = case.op.map_inputs(lambda data: data.astype(half) if data.dtype == FLOAT32 else data, case.args)
    try:
        graph, feeds, _ = graph_of_call(case.op, args, constant_weights=False)
    except (TypeError, ValueError):
        pytest.skip("the op does not take half precision here")
    expected = Session(graph, reference=True).run(feeds)
    for got, wanted in zip(Session(graph, backend=backend).run(feeds), expected, strict=True):
        assert_same(got, wanted, 2 * STEP[half], case.id)
    if backend._host_ops:
        graph, feeds, _ = graph_of_call(case.op, case.args, constant_weights=False)
        Session(graph, backend=(wide := Noting(backend.device))).run(feeds)
        assert backend._host_ops <= wide._host_ops


TRAININGS = [(level, dtype, True) for level in ("O1", "O2") for dtype in ("float16", "bfloat16")]


@pytest.mark.filterwarnings("error:.* has no GPU kernel")
@pytest.mark.parametrize("arguments", [("O2", "float16", False)] if MODE == "sample" else TRAININGS, ids=str)
def test_mixed_precision_trains_as_on_the_cpu(gpu, monkeypatch, arguments):
    losses, scales, weight = train("gpu", *arguments)
    monkeypatch.setenv("YULOH_CPU_AMP", "1")
    expected = train("cpu", *arguments)
    tolerance = 4 * STEP[np.dtype(arguments[1])]
    assert losses[-1] < losses[0] and scales == expected[1] and weight.place.is_gpu_place()
    assert scales[0] == (2**8 if arguments[1] == "float16" else 2**30)
    np.testing.assert_allclose(losses, expected[0], rtol=tolerance)
    assert_same(weight.astype("float32").numpy(), expected[2].astype("float32").numpy(), tolerance, "weight")
