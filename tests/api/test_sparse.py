"""Sparse tensors against dense ones, for what Paddle cannot do on a CPU."""

import copy
import pickle

import numpy as np
import pytest

import yuloh as paddle
from yuloh import sparse
from yuloh.sparse.nn import functional as F

FORMATS = {
    "coo": lambda x: x.to_sparse_coo(x.ndim),
    "csr": lambda x: x.to_sparse_csr(),
    "hybrid": lambda x: x.to_sparse_coo(1),
}


def thinned(*shape, share=0.4, seed=0):
    random = np.random.default_rng(seed)
    return paddle.to_tensor(random.normal(size=shape) * (random.random(shape) < share))


def assert_agrees(function, dense_function, convert, x, *others):
    """Compare results, and the gradients of the stored elements and of the dense inputs."""
    reports = []
    for call, first in ((function, convert(x)), (dense_function, x)):
        inputs = [first.detach(), *(one.detach() for one in others)]
        for one in inputs:
            one.stop_gradient = False
        result = call(*inputs).to_dense()
        (result * thinned(*result.shape, share=1)).sum().backward()
        reports.append([result, inputs[0].grad.to_dense() * (x != 0), *(one.grad for one in inputs[1:])])
    for got, expected in zip(*reports, strict=True):
        assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
        np.testing.assert_allclose(got.numpy(), expected.numpy(), atol=1e-12)


@pytest.mark.parametrize("share", [0.4, 0])
@pytest.mark.parametrize("convert", FORMATS.values(), ids=FORMATS)
def test_functions_agree_with_dense_ones(convert, share):
    x, y, other = thinned(2, 3, 4, share=share), thinned(2, 4, 5, seed=1), thinned(2, 3, 5, seed=2)
    assert_agrees(sparse.matmul, paddle.matmul, convert, x, y)
    assert_agrees(lambda x: sparse.matmul(x, convert(y)), lambda x: x @ y, convert, x)
    stored, dense = convert(y[:, :3, :4]), y[:, :3, :4]
    assert_agrees(lambda x: sparse.multiply(x, stored), lambda x: x * dense, convert, x)
    assert_agrees(lambda x: sparse.subtract(stored, x), lambda x: dense - x, convert, x)
    assert_agrees(sparse.mv, paddle.mv, convert, x[0], y[0, :, 0])
    assert_agrees(
        lambda x, y: sparse.addmm(other, x, y, 2, 3), lambda x, y: 2 * other + 3 * x @ y, convert, x, y
    )
    assert_agrees(
        lambda x: sparse.addmm(convert(other), x, convert(y), 2), lambda x: 2 * other + x @ y, convert, x
    )
    assert_agrees(lambda x: sparse.transpose(x, [2, 0, 1]), lambda x: x.transpose([2, 0, 1]), convert, x)
    assert_agrees(lambda x: sparse.transpose(x, [0, 2, 1]), lambda x: x.mT, convert, x)
    assert_agrees(lambda x: sparse.reshape(x, [4, 6]), lambda x: x.reshape([4, 6]), convert, x)
    assert_agrees(lambda x: sparse.slice(x, [0, 2], [1, -3], [2, 9]), lambda x: x[1:, :, 1:], convert, x)
    assert_agrees(
        lambda x: sparse.sum(x, [0, 2], keepdim=True), lambda x: x.sum([0, 2], keepdim=True), convert, x
    )
    assert_agrees(lambda x: sparse.sum(x, 1), lambda x: x.sum(1), convert, x)
    assert_agrees(lambda x: sparse.add(x, convert(y[:, :3, :4])), lambda x: x + y[:, :3, :4], convert, x)


def test_masked_product_and_attention():
    mask, (query, key, value) = (
        thinned(4, 5, 5) + paddle.eye(5, dtype="float64"),
        [thinned(2, 2, 5, 3, share=1, seed=seed) for seed in range(3)],
    )
    assert_agrees(
        lambda x, y: sparse.masked_matmul(x, y, mask.to_sparse_csr()),
        lambda x, y: (x @ y) * (mask != 0),
        lambda x: x,
        query.flatten(0, 1),
        key.flatten(0, 1).mT,
    )
    padding, causal = paddle.to_tensor([[1.0] * 5, [1, 1, 1, 1, 0]]), paddle.ones([5, 5]).tril()
    allowed = (mask != 0).reshape([2, 2, 5, 5]) & (padding[:, None, None] * causal != 0)

    def dense(query, key, value):
        return (paddle.softmax(paddle.where(allowed, query @ key.mT / 3**0.5, -1e9), -1) * allowed) @ value

    assert_agrees(
        lambda *inputs: F.attention(*inputs, mask.to_sparse_csr(), padding, causal),
        dense,
        lambda x: x,
        query,
        key,
        value,
    )


@pytest.mark.parametrize("share", [0.2, 0])
@pytest.mark.parametrize(
    "options", [{"padding": "SAME", "stride": 2}, {"padding": [1, 0, 2, 1], "dilation": 2}]
)
def test_convolutions_agree_with_dense_ones(options, share):
    def dense(x, weight, **options):
        return paddle.nn.functional.conv2d(x, weight.transpose([3, 2, 0, 1]), data_format="NHWC", **options)

    x, weight, pixels = (
        thinned(2, 6, 7, 2, share=share),
        thinned(3, 3, 2, 4, share=1),
        lambda x: x.to_sparse_coo(3),
    )
    assert_agrees(
        lambda *args: F.conv2d(*args, **options), lambda *args: dense(*args, **options), pixels, x, weight
    )
    stored = (x != 0).any(-1, keepdim=True)
    assert_agrees(
        lambda *args: F.subm_conv2d(*args, dilation=2),
        lambda *args: dense(*args, padding=2, dilation=2) * stored,
        pixels,
        x,
        weight,
    )


def test_pooling_honours_ceil_mode():
    x = thinned(1, 3, 5, 5, 2).abs()
    dense = paddle.nn.functional.max_pool3d(x, 2, ceil_mode=True, data_format="NDHWC")
    assert (F.max_pool3d(x.to_sparse_coo(4), 2, ceil_mode=True).to_dense() == dense).all()


@pytest.mark.parametrize("center", [True, False])
def test_principal_components_of_a_matrix_of_low_rank(center):
    x = thinned(12, 2, share=0.6) @ thinned(2, 9, share=0.6, seed=3)
    left, values, right = sparse.pca_lowrank(x.to_sparse_coo(2), 3, center)
    np.testing.assert_allclose(
        ((left * values) @ right.T).numpy(), (x - center * x.mean(0)).numpy(), atol=1e-10
    )


def test_work_does_not_grow_with_the_dense_size():
    size = 10**9
    x = sparse.sparse_coo_tensor(
        [[5, size - 1, 5], [size - 1, 7, 3]], [1.0, 2, 3], [size, size], stop_gradient=False
    )
    square = sparse.matmul(sparse.add(x, x), x)
    assert square.indices().tolist() == [[5], [7]] and square.values().tolist() == [4]
    sparse.sum(sparse.slice(sparse.transpose(square, [1, 0]), [0], [2], [size])).backward()
    assert x.grad.values().tolist() == [4, 2, 0]
    assert F.softmax(x).values()[1] == 1
    cloud = sparse.sparse_coo_tensor(
        [[0, 0], [9, 9], [9, 9], [8, 9]], paddle.ones([2, 1]), [1, *[10**6] * 3, 1]
    )
    assert sparse.nn.Conv3D(1, 2, 3)(cloud).nnz() == 36 and sparse.nn.SubmConv3D(1, 2, 3)(cloud).nnz() == 2
    assert sparse.sparse_coo_tensor([[1, 1]] * 3, [1, 2], [size] * 3).coalesce().values().tolist() == [3]


def test_a_sparse_network_trains():
    paddle.seed(0)
    nn = sparse.nn
    net = paddle.nn.Sequential(
        nn.SubmConv2D(2, 4, 3), nn.BatchNorm(4, data_format="NHWC"), nn.ReLU(), nn.Conv2D(4, 1, 1)
    )
    net = nn.SyncBatchNorm.convert_sync_batchnorm(net)
    optimizer, losses = paddle.optimizer.Adam(0.05, parameters=net.parameters()), []
    x = thinned(2, 5, 5, 2).astype("float32").to_sparse_coo(3)
    for _ in range(15):
        losses.append((net(x).values() - x.values()[:, :1]).square().mean())
        losses[-1].backward()
        optimizer.step()
        optimizer.clear_grad()
    assert losses[-1] < losses[0] / 4


def test_a_layer_may_hold_a_sparse_tensor():
    class Spreading(paddle.nn.Layer):
        def forward(self, x):
            return sparse.matmul(self.edges, x)

    layer, x = paddle.jit.to_static(Spreading(), full_graph=True), thinned(3, 2, share=1)
    for seed in range(2):
        layer.edges = thinned(3, 3, seed=seed).astype("float32").to_sparse_csr()
        layer.to(dtype="float64")
        np.testing.assert_allclose(layer(x).numpy(), (layer.edges.to_dense() @ x).numpy())


def test_an_export_holds_the_sparse_tensor_that_it_reads(tmp_path):
    edges, x = thinned(3, 3), thinned(3, 2, share=1)
    stored, specs = edges.to_sparse_coo(2), [paddle.static.InputSpec([3, 2], "float64")]
    paddle.jit.save(lambda x: sparse.matmul(stored, x), tmp_path / "model", specs)
    np.testing.assert_allclose(paddle.jit.load(tmp_path / "model")(x).numpy(), (edges @ x).numpy())


def test_gradients_may_be_given_and_asked_for():
    x = sparse.sparse_coo_tensor([[0, 2]], [1.0, 2], stop_gradient=False)
    for given in (paddle.to_tensor([3.0, 9, 5]), paddle.to_tensor([3.0, 9, 5]).to_sparse_coo(1)):
        x.clear_grad()
        sparse.square(x).backward(given)
        assert x.grad.values().tolist() == [6, 20]
    (grad,) = paddle.grad(sparse.square(x), x)
    assert grad.to_dense().tolist() == [2, 0, 4]


@pytest.mark.parametrize("convert", FORMATS.values(), ids=FORMATS)
def test_copies(convert):
    x = convert(thinned(3, 4))
    assert isinstance(x, paddle.Tensor)
    for twin in (pickle.loads(pickle.dumps(x)), copy.deepcopy(x), x.clone(), x.cpu(), x.astype("float64")):
        assert str(twin) == str(x)


@pytest.mark.parametrize(
    "call",
    [
        *(paddle.sin, paddle.sum, np.array, paddle.to_tensor, paddle.nn.Linear(2, 2), bool, list),
        *(lambda x: x + 1, lambda x: paddle.ones([2, 2]) * x, lambda x: x[0], lambda x: x.zero_()),
        *(
            lambda x: paddle.concat([x, x]),
            lambda x: paddle.sin(paddle.ones([2, 2]), out=x),
            lambda x: x.numpy(),
        ),
    ],
)
def test_dense_functions_refuse_sparse_tensors(call):
    with pytest.raises(TypeError, match="got a sparse one"):
        call(paddle.eye(2).to_sparse_coo(2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: sparse.sparse_coo_tensor([[-1]], [1.0], [2]), "negative"),
        (lambda x: sparse.sparse_csr_tensor([0, 2, 1], [0], [1.0], [2, 2]), "crows 2 is out of range"),
        (lambda x: sparse.sparse_csr_tensor([0, 1], [2], [1.0], [1, 2]), "column 2 is out of range"),
        (lambda x: sparse.add(x, x.to_dense()), "is a bias"),
        (lambda x: sparse.matmul(x, paddle.ones([3, 2])), "needs shapes"),
        (lambda x: sparse.reshape(x, [3, -1]), "cannot become"),
        (lambda x: sparse.sin(x.to_dense()), "is dense"),
        (lambda x: x.crows(), "to_sparse_csr"),
        (
            lambda x: F.subm_conv2d(
                paddle.ones([1, 2, 2, 1]).to_sparse_coo(3), paddle.ones([1] * 4), stride=2
            ),
            "stride",
        ),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(paddle.eye(2).to_sparse_coo(2))


def test_a_sparse_tensor_is_initialized():
    assert paddle.eye(2).to_sparse_csr()._is_initialized()
