"""Eager mode on tensors large enough for tuned kernels, against the same calls on the reference path."""

import gc
import tracemalloc

import numpy as np
import pytest

import yuloh as paddle
from tests.support.compare import assert_same
from yuloh._engine.eager import EAGER, EagerTensor, dispatch, evaluate, programs
from yuloh._engine.ir import Op
from yuloh._engine.ir.builder import infer_by_decomposing
from yuloh._engine.ops import ops
from yuloh._engine.ops.declare import Tensor
from yuloh._engine.ops.sampling import Make
from yuloh._engine.runtime.cpu.memory import recycler
from yuloh._engine.runtime.updates import Update
from yuloh.nn import functional as F

IMAGE, SEQUENCE = (4, 16, 17, 19), (3, 70, 96)


def batch_norm(x, scale, bias):
    return F.batch_norm(x, paddle.zeros([16]), paddle.ones([16]), scale, bias, training=True)


def attention(x):
    heads = x.reshape([3, 70, 4, 24]).transpose([0, 2, 1, 3])
    return (
        (F.softmax(paddle.matmul(heads, heads, transpose_y=True) * 0.1) @ heads)
        .transpose([0, 2, 1, 3])
        .flatten(2)
    )


def written_through_a_view(x, filter):
    features = F.conv2d(x, filter).detach()
    features[:, 3].fill_(7.0)
    return features.reshape([4, -1]) * x.mean()


IDS, LABELS = Make("ids").integers([30, 40], 0, 50), Make("labels").integers([210], 0, 96)
PROGRAMS = {
    "conv": (lambda x, w, b: F.conv2d(x, w, b, padding=1), IMAGE, (24, 16, 3, 3), (24,)),
    "strided_conv": (lambda x, w: F.conv2d(x, w, stride=2, padding=2, groups=2), IMAGE, (24, 8, 5, 3)),
    "depthwise": (lambda x, w: F.conv2d(x, w, stride=2, padding=1, groups=16), IMAGE, (16, 1, 3, 3)),
    "transposed": (lambda x, w: F.conv2d_transpose(x, w, stride=2, padding=1), IMAGE, (16, 5, 4, 4)),
    "batch_norm": (lambda x, scale, bias: F.hardswish(batch_norm(x, scale, bias)), IMAGE, (16,), (16,)),
    "pools": (lambda x: F.avg_pool2d(F.max_pool2d(x, 3, 1, 1), 2, ceil_mode=True), IMAGE),
    "linear": (lambda x, w, b: F.gelu(F.linear(x, w, b)), SEQUENCE, (96, 50), (50,)),
    "layer_norm": (lambda x, scale, bias: F.layer_norm(x, [96], scale, bias) + x, SEQUENCE, (96,), (96,)),
    "attention": (attention, SEQUENCE),
    "embedding": (lambda table: F.embedding(paddle.to_tensor(IDS), table, padding_idx=3), (50, 64)),
    "cross_entropy": (lambda x: F.cross_entropy(x.flatten(0, 1), paddle.to_tensor(LABELS)), SEQUENCE),
    "shared_gradient": (lambda x, y: x + y, SEQUENCE, SEQUENCE),
    "view": (written_through_a_view, IMAGE, (16, 16, 1, 1)),
}


def forget_calls():
    EAGER._calls.clear()
    EAGER._older_calls.clear()
    EAGER._spellings.clear()


def results_and_gradients(name):
    """Run backward twice, so that gradients which wrongly share memory show it."""
    (function, *shapes), make = PROGRAMS[name], Make(name)
    inputs = [paddle.to_tensor(make(shape), stop_gradient=False) for shape in shapes]
    for _ in range(2):
        result = function(*inputs)
        result.backward(paddle.to_tensor(make(result.shape)))
    return [result.numpy(), *(tensor.grad.numpy() for tensor in inputs if tensor.grad is not None)]


@pytest.mark.parametrize("name", PROGRAMS)
def test_tuned_calls_agree_with_the_reference(name, monkeypatch):
    forget_calls()
    tuned = results_and_gradients(name)
    assert any(call.is_compiled for call in EAGER._calls.values())
    forget_calls()
    monkeypatch.setattr(programs, "compilers", [])
    expected = results_and_gradients(name)
    forget_calls()
    for index, pair in enumerate(zip(tuned, expected, strict=True)):
        assert_same(*pair, 2e-5, f"result {index}")


def test_a_hot_small_function_gives_the_same_bits():
    def run():
        make = Make("hot")
        x, scale, bias = (
            paddle.to_tensor(make(shape), stop_gradient=False) for shape in ([2, 16, 3, 5], [16], [16])
        )
        loss = F.cross_entropy(batch_norm(x, scale, bias).flatten(1), paddle.to_tensor([3, 200]))
        loss.backward()
        return [tensor.numpy().tobytes() for tensor in (loss, x.grad, scale.grad, bias.grad)]

    forget_calls()
    first = run()
    assert all(run() == first for _ in range(5))


def test_the_gradients_of_many_slices_keep_no_copy_of_the_whole():
    x = paddle.to_tensor(Make("slices")([256, 512]), stop_gradient=False)
    for row in range(3):
        x[row].sum().backward()
    tracemalloc.start()
    for row in range(3, 43):
        x[row].sum().backward()
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert x.grad.numpy().sum(1).tolist() == [512] * 43 + [0] * 213
    assert kept < 10 * x.numpy().nbytes


def test_an_update_runs_in_place_on_every_size_and_layout():
    def rule(value, speed, grad, rate):
        speed = 0.9 * speed + grad
        return value - rate * speed / (ops.sqrt(speed * speed) + 1), speed

    make = Make("update")
    groups = [[make(shape) for _ in range(3)] for shape in ([], [7], [4096], [3, 4099], [0])]
    groups += [[make([5, 6]).T for _ in range(3)], [make([9], dtype="float64") for _ in range(3)]]
    tensors = [[EagerTensor(array.copy(order="K")) for array in group] for group in groups]
    Update(rule).run([(group[:2], [group[2], 0.5 + index]) for index, group in enumerate(tensors)])
    for index, ((value, speed, grad), got) in enumerate(zip(groups, tensors, strict=True)):
        speed = np.asarray(0.9 * speed + grad, value.dtype)
        assert_same(got[0].data, np.asarray(value - (0.5 + index) * speed / (abs(speed) + 1), value.dtype))
        assert_same(got[1].data, speed)


def test_a_block_is_lent_again_only_when_its_last_view_is_gone():
    block, address = recycler.take(1 << 20)
    view = block[100:].view(np.float32)
    del block
    other, other_address = recycler.take(1 << 20)
    assert other_address != address
    del view
    assert recycler.take(1 << 20)[1] == address and other.size >= 1 << 20


def test_idle_blocks_of_ever_new_sizes_are_dropped():
    gc.collect()
    recycler.clear()
    in_use = recycler._lent_bytes
    for size in range(1 << 20, 20 << 20, 1 << 18):
        recycler.take(size)
    assert recycler.clear() < 2 * (20 << 20) + in_use


def test_new_shapes_push_out_old_calls_but_not_those_in_use(monkeypatch):
    monkeypatch.setattr(dispatch, "_MAX_CALLS", 8)
    eager = dispatch.Eager(tuned=True)

    def call_for(size):
        return eager.specialise(ops.relu, {"x": eager.constant(np.ones(size, np.float32))})[0]

    steady, first = call_for(1), call_for(2)
    for size in range(3, 40):
        call_for(size)
        assert call_for(1) is steady
    assert len(eager._calls) + len(eager._older_calls) <= 16
    assert call_for(2) is not first


def test_the_reference_path_runs_a_composite_whose_rank_depends_on_data():
    def places(x: "Tensor"):
        return ops.squeeze(ops.nonzero(x))

    op = Op("places", places, infer_by_decomposing, is_composite=True, data_dependent=True)
    assert evaluate(op, {"x": np.array([0, 1, 1])})[0].tolist() == [1, 2]
    assert evaluate(op, {"x": np.array([0, 1, 0])})[0].tolist() == 1


def test_threads_do_not_race_on_a_tensor_that_is_updated_twice(monkeypatch):
    monkeypatch.setattr("yuloh._engine.base.settings.thread_count", lambda: 2)
    state, add = EagerTensor(np.zeros(200_000, np.float32)), Update(lambda total, step: [total + step])
    for _ in range(2000):
        add.run([((state,), (1.0,))] * 2)
    assert (state.data == 4000).all()
