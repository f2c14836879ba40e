"""Half-precision attention, which cuDNN may take whole, against float32's plain ops."""

import numpy as np
import pytest

import yuloh as paddle
from tests.gpu.devices import MODE, Watched, device, needs_shim, thorough
from tests.gpu.halves import draw
from tests.gpu.libraries import stock
from tests.support.compare import assert_same
from yuloh._engine.base.dtypes import BFLOAT16, FLOAT16, FLOAT32
from yuloh._engine.ir import TensorType
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.eager import traced
from yuloh.nn import functional as F

pytestmark = pytest.mark.filterwarnings("error:.* (is not working|has no GPU kernel)")
SHAPES = (2, 6, 4, 16), (2, 6, 2, 16), (2, 6, 2, 8)  # two queries' heads share each of the keys'


def attend(q, k, v):
    return (
        F.scaled_dot_product_attention(q, k, v, is_causal=True, scale=0.4)
        + (F.flash_attention.flash_attention(q, k * 0.5, v)[0])
    )


def results(dtype, place, function=attend, order=1):
    """Return the output, and its derivatives by the three inputs."""
    inputs = [paddle.to_tensor(draw(FLOAT16, *shape), place=place).astype(dtype).detach() for shape in SHAPES]
    for x in inputs:
        x.stop_gradient = False
    found = [out := function(*inputs)]
    for left in reversed(range(order)):
        found[1:] = paddle.grad((out * out).sum(), inputs, create_graph=left > 0)
        out = found[2]
    return [x.astype("float32").numpy() for x in found]


def assert_near_float32(got, tolerance, **options):
    for index, pair in enumerate(zip(got, results("float32", "cpu", **options), strict=True)):
        assert np.abs(pair[0] - pair[1]).max() <= tolerance * np.abs(pair[1]).max(), index


@pytest.mark.parametrize("order", [1, 2])
def test_derivatives_on_the_cpu(order):
    assert_near_float32(results("float16", "cpu", order=order), 5e-3, order=order)


def test_a_saved_model_holds_only_paddles_ops(tmp_path):
    inputs = [paddle.to_tensor(draw(FLOAT16, *shape)) for shape in SHAPES]
    paddle.jit.save(
        attend, prefix := str(tmp_path / "model"), [paddle.static.InputSpec.from_tensor(x) for x in inputs]
    )
    assert b'attention"' not in (tmp_path / "model.json").read_bytes()
    assert_same(paddle.jit.load(prefix)(*inputs).numpy(), attend(*inputs).numpy(), 2e-3, "output")


@pytest.mark.parametrize("captured", [False, pytest.param(True, marks=thorough)])
def test_both_passes_go_to_cudnn(fresh_gpu, monkeypatch, captured):
    vendors = stock(monkeypatch, fresh_gpu.device, tries=False)
    function = paddle.jit.to_static(attend, full_graph=True) if captured else attend
    assert_near_float32(results("float16", "gpu", function), 5e-3)
    assert MODE == "device" or vendors.cudnn.calls == 4


@thorough
@needs_shim
@pytest.mark.parametrize("has_library", [False, True])
def test_our_kernels_do_it_without_cudnn(fresh_gpu, monkeypatch, has_library):
    if has_library:
        stock(monkeypatch, fresh_gpu.device, tries=False).cudnn.declines = lambda graph: True
    assert_near_float32(results("bfloat16", "gpu"), 4e-2)


@thorough
@pytest.mark.parametrize("dtype", [FLOAT16, BFLOAT16], ids=str)
def test_the_trials_pass(monkeypatch, dtype):
    stock(monkeypatch, device())
    if device().target.architecture in ("sm_70", "sm_75"):
        pytest.skip("cuDNN has no attention for this GPU")
    assert all(device().libraries.offers(kind, dtype) for kind in ("sdpa", "sdpa_backward"))


@needs_shim
@pytest.mark.parametrize(("queries", "dtype", "calls"), [(6, FLOAT16, 1), (1, FLOAT16, 0), (6, FLOAT32, 0)])
def test_which_nodes_of_a_graph_cudnn_takes(monkeypatch, queries, dtype, calls):
    stock(monkeypatch, device(), tries=False)
    inputs = [draw(dtype, 2, queries, 4, 16), *(draw(dtype, *shape) for shape in SHAPES[1:])]
    graph, _ = traced(lambda *qkv: ops.flash_attn(*qkv)[:1], [TensorType(x.shape, dtype) for x in inputs])
    block = (backend := Watched(device())).prepare(graph.body)
    assert sum(node.op.name == "cudnn_attention" for node in block.nodes) == calls
    if calls:
        (expected,) = Session(graph, reference=True).run(inputs)
        assert_same(*Session(graph, backend=backend).run(inputs), expected, 2e-3, "output")
        graph.body = block
        assert_same(*Session(graph, reference=True).run(inputs), expected, 2e-3, "the primitive's reference")
