"""Decoding and suppressing boxes against the reference, on seeded random shapes."""

import numpy as np
import pytest

import yuloh as paddle
from tests.kernels.drawing import Draw, assert_identical, awkward
from tests.support.programs import assert_paths_agree, trace
from yuloh._engine.kernels.cpu.target import host
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.cpu import suppression


def boxes(draw, *shape):
    """Some have no area, or less."""
    corner = draw.random.randn(*shape, 2) * draw.pick(1, 5)
    return awkward(draw, np.concatenate([corner, corner + draw.random.uniform(-0.2, 4, (*shape, 2))], -1))


@pytest.fixture
def suppressions(draw, monkeypatch):
    """Makes suppression use the draw's vector width, and checks that its kernel ran."""
    targets = []
    monkeypatch.setattr(suppression, "host", lambda: targets.append(draw.target) or draw.target)
    yield
    assert targets


def test_multiclass_nms(draw, suppressions):
    for _ in range(6):
        images, classes, count = draw.size(1, 2), draw.size(1, 5), draw.size(40, 120)
        limits = [draw.pick(-1, -1, draw.size(0, 3), draw.size(4, 150)) for _ in range(2)]
        threshold, eta = draw.pick(0.3, 0.5, 0.9, 0.0, -0.1), draw.pick(1.0, 0.9, 1.5)
        settings = draw.pick(0.0, -np.inf), *limits, threshold, draw.pick(True, False), eta, draw.size(-1, 2)
        if draw.pick(True, True, False):
            inputs, counts = (
                (boxes(draw, images, count), awkward(draw, draw.weights(images, classes, count))),
                None,
            )
        else:
            inputs = boxes(draw, count, classes), awkward(draw, draw.weights(count, classes))
            counts = np.array([count - 5, 0, 5], "int32")
        assert_identical(draw, lambda *inputs: ops.multiclass_nms3(*inputs, counts, *settings), *inputs)  # noqa: B023


def test_nms(draw, suppressions):
    assert_identical(
        draw, lambda x: [ops.nms(x, limit) for limit in (0.0, 0.25, 0.6)], boxes(draw, draw.size(32, 200))
    )


def test_proposals(draw, suppressions):
    anchors, size = (
        np.abs(np.nan_to_num(boxes(draw, 7, 6, 3), posinf=9, neginf=0)),
        np.full((1, 2), 5000, "float32"),
    )
    settings = 100, draw.pick(0, 20), 0.7, 0.0, draw.pick(1.0, 0.9), draw.pick(True, False)
    anchors[..., 2:] += anchors[..., :2] + 9

    def propose(scores, deltas):
        return ops.generate_proposals(scores, deltas, size, anchors, np.full_like(anchors, 0.1), *settings)

    assert_identical(draw, propose, draw.tensor(1, 3, 7, 6), draw.tensor(1, 12, 7, 6))


def test_eager_nms_is_tuned(monkeypatch):
    draw, targets = Draw(0), []
    x = boxes(draw, 100)
    expected = Session(trace(lambda x: ops.nms(x, 0.3), x), reference=True).run([x])[0]
    monkeypatch.setattr(suppression, "host", lambda: targets.append(1) or host())
    np.testing.assert_array_equal(ops.nms(paddle.to_tensor(x)._value, 0.3).data, expected)
    assert targets


def test_box_decoding(draw):
    count, others, axis = draw.size(1, 40), draw.size(1, 3), draw.size(0, 1)
    variance, normalized = draw.pick(None, (), (0.1, 0.2, 0.3, 0.4)), draw.pick(True, False)

    def decode(priors, scales, deltas):
        scales = scales if variance is None else None
        return ops.box_coder(priors, scales, deltas, "decode_center_size", normalized, axis, variance or ())

    deltas = draw.tensor(*((count, others) if axis else (others, count)), 4)
    assert_paths_agree(decode, draw.tensor(count, 4), draw.tensor(count, 4), deltas, backend=draw.backend)


def test_yolo_decoding(draw):
    images, per_cell, classes, aware = draw.size(1, 2), draw.size(1, 3), draw.size(1, 25), draw.turn == 1
    x = draw.tensor(images, per_cell * (5 + classes + aware), *draw.sizes(2, 1, 9))
    sizes = draw.random.randint(50, 400, (images, 2)).astype("int32")
    options = (
        draw.sizes(2 * per_cell, 5, 90),
        classes,
        0.4,
        16,
        draw.turn != 2,
        draw.pick(1.0, 1.2),
        aware,
        0.3,
    )
    assert_paths_agree(lambda *inputs: ops.yolo_box(*inputs, *options), x, sizes, backend=draw.backend)


def test_prior_boxes_are_made_while_planning():
    draw = Draw(0)
    inputs = draw.tensor(1, 2, 3, 4), draw.tensor(1, 3, 30, 40)
    assert_identical(draw, lambda *maps: ops.prior_box(*maps, [4.0], [9.0], [2.0], [0.1] * 4), *inputs)
