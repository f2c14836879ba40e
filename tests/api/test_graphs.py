"""Sampled neighbours, and graphs that make no sense."""

import numpy as np
import pytest

import yuloh as paddle
from yuloh import geometric

ROW, COLPTR = paddle.to_tensor([10, 11, 12, 13, 20]), paddle.to_tensor([0, 4, 4, 5])


def test_neighbours_are_drawn_evenly_and_without_repeats():
    paddle.seed(0)
    nodes = paddle.to_tensor([0] * 1000 + [1, 2])
    found, counts, eids = geometric.sample_neighbors(ROW, COLPTR, nodes, 2, ROW + 100, return_eids=True)
    assert counts.tolist() == [2] * 1000 + [0, 1] and found[-1] == 20 and (eids == found + 100).all()
    pairs = found.numpy()[:-1].reshape(-1, 2)
    assert (pairs[:, 0] != pairs[:, 1]).all()
    np.testing.assert_allclose(np.bincount(pairs.ravel() - 10) / 1000, 0.5, atol=0.06)


def test_neighbours_are_drawn_by_weight():
    paddle.seed(0)
    weights, nodes = paddle.to_tensor([1.0, 0, 3, 6, 1]), paddle.zeros([2000], "int64")
    found, _ = geometric.weighted_sample_neighbors(ROW, COLPTR, weights, nodes, 1)
    np.testing.assert_allclose(np.bincount(found.numpy() - 10) / 2000, [0.1, 0, 0.3, 0.6], atol=0.04)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: geometric.sample_neighbors(ROW, COLPTR, paddle.to_tensor([3])), "describes 3 nodes"),
        (
            lambda: geometric.sample_neighbors(ROW[:3], COLPTR, paddle.to_tensor([0])),
            "colptr 4 is out of range",
        ),
        (lambda: geometric.weighted_sample_neighbors(ROW, COLPTR, -ROW, COLPTR[:1], 1), "negative"),
        (lambda: geometric.reindex_graph(ROW[:2], ROW, COLPTR[:2]), "add up to 4"),
        (lambda: geometric.reindex_graph(COLPTR, ROW, COLPTR), "more than once"),
    ],
)
def test_bad_graphs_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_layer_that_passes_messages_exports(tmp_path):
    class Passing(paddle.nn.Layer):
        def forward(self, x, y, sources, targets):
            return geometric.send_ue_recv(x, y, sources, targets, "mul", "mean")

    specs = [([None, 2], "float32"), ([None], "float32"), ([None], "int64"), ([None], "int64")]
    paddle.jit.save(Passing(), str(tmp_path / "model"), [paddle.static.InputSpec(*spec) for spec in specs])
    inputs = (
        paddle.rand([3, 2]),
        paddle.rand([4]),
        paddle.to_tensor([0, 1, 2, 0]),
        paddle.to_tensor([1, 1, 0, 0]),
    )
    loaded = paddle.jit.load(str(tmp_path / "model"))
    np.testing.assert_allclose(loaded(*inputs).numpy(), Passing()(*inputs).numpy(), rtol=1e-6)
