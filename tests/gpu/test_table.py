"""The op table, against recorded Paddle, on the GPU back end."""

import zlib

import pytest

from tests.gpu.devices import MODE, device
from tests.ops import test_table as table
from yuloh._engine.eager import EagerTensor, placement
from yuloh._engine.eager.device_array import on_host
from yuloh._engine.runtime.gpu.backend import GpuBackend

pytestmark = pytest.mark.filterwarnings("ignore:.* has no GPU kernel")

# The sample has the ops that check indices, and one case in sixty of the rest.
CASES = [
    case
    for case in table.CASES
    if MODE != "sample"
    or (case.sample.error and case.op.name in ("gather", "embedding", "wrap_index"))
    or zlib.crc32(case.id.encode()) % 60 == 0
]


@pytest.mark.parametrize("constant_weights", [False] if MODE == "sample" else [False, True])
@pytest.mark.parametrize("case", CASES, ids=str)
def test_results_match_paddle(case, constant_weights):
    backend = GpuBackend(device(len(case.id)))
    table.check_results(
        case, lambda case: table.run_as_graph(case, constant_weights=constant_weights, backend=backend)
    )


@pytest.mark.parametrize("case", CASES, ids=str)
def test_eager_results_match_paddle(case, gpu):
    def run(case):
        args = case.op.map_inputs(lambda data: EagerTensor(placement.placed(data, gpu)), case.args)
        with placement.on(gpu):
            results = case.op.pack(case.op(**args))
        gpu.wait()
        return case.op.map_results(lambda tensor: on_host(tensor.data), results)

    table.check_results(case, run)


@pytest.mark.parametrize(
    "case",
    [
        case
        for case in CASES
        if not case.sample.error
        and case.checks_gradient
        and table.has_float_input(case)
        and case.sample.expected is None
    ],
    ids=str,
)
def test_eager_gradients_match_paddle(case, gpu):
    with placement.on(gpu):
        inputs, _, grads = table.differentiate(case, place=lambda data: placement.placed(data, gpu))
    table.check_gradients(case, inputs, on_host(grads))
