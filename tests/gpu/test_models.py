"""Published models on the GPU back end, against what real Paddle gave."""

import functools

import numpy as np
import pytest

import yuloh as paddle
from tests.gpu.devices import MODE, DeviceOnly, device
from tests.models.cases import CASES, RECORDS
from tests.models.published import published
from tests.models.summary import assert_matches
from tests.models.test_published import without_softmax
from tests.support.predictors import run_graph
from tests.support.records import read_records
from yuloh._engine.formats import load_model
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.gpu.backend import GpuBackend

# These have ops that run on the host. Every op of the others must run on the device.
PARTLY_ON_HOST = ("blazeface", "rumor_lstm", "pnet_pyramid")
ON_SHIM = {
    "sample": ("uci_housing-4x13", "mtcnn_onet-1x3x48x48"),
    "shim": ("uci", "mtcnn", "resnet", "rumor", "pnet", "ppocr_v4_cls", "ppocr_v4_rec-1", "ppocr_v4_det-2"),
}


@functools.lru_cache(maxsize=2)
def prepare(model, logits):
    graph = load_model(*published(model))
    graph = without_softmax(graph) if logits else graph
    backend = (GpuBackend if model.startswith(PARTLY_ON_HOST) else DeviceOnly)(device(len(model)))
    return graph, Session(graph, backend=backend)


@pytest.mark.filterwarnings("ignore:.* has no GPU kernel")
@pytest.mark.parametrize(
    "case", [case for case in CASES if case.id.startswith(ON_SHIM.get(MODE, ""))], ids=lambda case: case.id
)
def test_model_matches_paddle(case):
    graph, session = prepare(case.model, case.logits)
    record = read_records(RECORDS)[case.id]
    feeds = {record["input_name"]: case.make_input()}, {record["input_name"]: case.lod}
    outputs = run_graph(graph, session, *feeds)
    for index, (output, summary) in enumerate(zip(outputs, record["outputs"], strict=True)):
        assert_matches(output, summary, case.tolerance, f"output {index}", case.is_quantised)
    # A real device replays a graph from the second run on, and that must repeat bit for bit.
    for _ in range(2 * (MODE == "device")):
        for again, output in zip(run_graph(graph, session, *feeds), outputs, strict=True):
            np.testing.assert_array_equal(again, output)


@pytest.mark.filterwarnings("error:.* has no GPU kernel")
@pytest.mark.parametrize(
    "case",
    [
        case
        for case in CASES
        if case.model.startswith(("uci", "ppocr_v4"))
        and case.id.startswith(ON_SHIM.get(MODE, ""))
        and not case.logits
    ],
    ids=lambda case: case.id,
)
def test_loaded_layer_matches_paddle(case, gpu):
    model, params = published(case.model)
    paddle.set_device("gpu")
    layer = paddle.jit.load(
        str(model.parent), model_filename=model.name, params_filename=params and params.name
    )
    (summary,), x = read_records(RECORDS)[case.id]["outputs"], paddle.to_tensor(case.make_input())
    for _ in range(2):  # op by op, and then captured
        with paddle.no_grad():
            output = layer(x)
        assert output.is_cuda
        assert_matches(output.numpy(), summary, case.tolerance, "output", case.is_quantised)
