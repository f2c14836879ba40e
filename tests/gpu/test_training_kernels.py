"""The kernels of training against the reference, on seeded random shapes. Odd seeds have a warp of 64."""

import numpy as np
import pytest

from tests.gpu.drawing import SEEDS, draw_for
from tests.kernels.drawing import image
from tests.support.programs import assert_paths_agree, trace
from yuloh._engine.base.generator import State, default_generator
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.gpu import tiling


@pytest.fixture(params=SEEDS)
def draw(request):
    return draw_for(request.param)


def check_filter_gradient(draw, rank, groups, channels, filters, taps):
    x, data_format, _ = image(
        draw, groups * channels, [2 * count + draw.size(0, 18 // rank) for count in taps]
    )
    is_plain = max(taps) == 1 and draw.pick(True, True, False)
    strides, dilations = ((1,) * rank if is_plain else draw.sizes(rank, 1, 2) for _ in range(2))
    paddings = draw.sizes(2 * rank, 0, 0 if is_plain else 2)
    options = {"dilations": dilations, "groups": groups, "data_format": data_format}
    convolve = ops.conv2d if rank == 2 else ops.conv3d
    out = convolve(x, draw.weights(groups * filters, channels, *taps), strides, paddings, **options)

    def program(x, grad):
        return ops.conv_filter_grad(x, grad, taps, strides, paddings, **options)

    assert_paths_agree(program, x, draw.tensor(*out.shape), backend=draw.backend)


def test_dense_and_grouped_filter_gradients(draw):
    for taps in (1, 1), draw.sizes(draw.pick(2, 3), 1, 3):
        sizes = draw.pick(4, draw.size(1, 9)), draw.pick(8, draw.size(1, 40))
        check_filter_gradient(draw, len(taps), draw.pick(1, 3), *sizes, taps)


def test_depthwise_filter_gradients(draw):
    taps = draw.pick((3, 3), (5, 5), draw.sizes(2, 1, 4), draw.sizes(3, 1, 3))
    check_filter_gradient(draw, len(taps), draw.pick(8, draw.size(2, 30)), 1, 1, taps)


@pytest.mark.parametrize("tile", [*tiling.TILES][: len(SEEDS) - 1], ids=lambda tile: "-".join(map(str, tile)))
def test_every_tile_on_transposed_windows(tile, monkeypatch):
    monkeypatch.setattr(tiling, "choose_tiling", lambda *sizes, **named: (tile, 3))
    check_filter_gradient(draw_for([*tiling.TILES].index(tile)), 2, 1, 20, 136, (3, 3))


def test_maxima_and_their_places(draw):
    rank = draw.pick(2, 2, 3)
    x = draw.tensor(
        2, draw.pick(8, draw.size(1, 12)), *draw.sizes(rank, 4, 9)
    ).round()  # so that there are ties
    x[x == 2], x[x < 0] = np.nan, -np.inf
    args, kind = (draw.sizes(rank, 2, 3), draw.sizes(rank, 1, 3), draw.sizes(rank, 0, 1)), draw.size(0, 2)
    pool = ops.max_pool2d_with_index if rank == 2 else ops.max_pool3d_with_index
    options = {"adaptive": kind == 1, "ceil_mode": kind == 2}
    assert_paths_agree(lambda x: pool(x, *args, **options), x, backend=draw.backend, tolerance=0)


def test_resize_gradients(draw):
    method = draw.pick("nearest", "linear", "bilinear", "bicubic", "trilinear")
    rank = {"linear": 1, "trilinear": 3}.get(method, 2)
    grad = draw.tensor(2, draw.pick(4, draw.size(1, 9)), *draw.sizes(rank, 1, 12))
    args = (
        draw.sizes(rank, 1, 9),
        draw.pick("NCHW", "NHWC"),
        (),
        method,
        draw.pick(True, False),
        draw.size(0, 1),
    )
    assert_paths_agree(lambda grad: ops.interp_grad(grad, *args), grad, backend=draw.backend)


def test_adding_rows_that_repeat(draw):
    shape, axis = [*draw.sizes(2, 1, 5), draw.pick(8, 3)], draw.size(0, 2)
    shape[axis] = size = draw.pick(1, 3, 700)
    count, dtype = (
        draw.pick(1, 64, 257, draw.size(2, 5000)),
        draw.pick("float32", "float32", "float64", "int64"),
    )
    index = draw.random.randint(-size, size, count).astype(draw.pick("int32", "int64"))
    index[draw.random.rand(count) < 0.3] = 0  # as padding does
    x, values = ((draw.tensor(*shape[:axis], n, *shape[axis + 1 :]) * 9).astype(dtype) for n in (size, count))

    def program(x, index, values):
        return [ops.index_add(start, index, values, axis) for start in (x, ops.full_like(x, 2))]

    assert_paths_agree(program, x, index, values, backend=draw.backend)


def test_batch_norm_and_its_sums(draw):
    x, data_format, axis = image(
        draw, draw.pick(8, 36, draw.size(1, 9)), draw.pick((8, 8), draw.sizes(2, 2, 30))
    )
    mean, variance, scale, bias = (draw.weights(x.shape[axis]) for _ in range(4))

    def program(x):
        return ops.batch_norm(x + 3.0, mean, variance, scale, bias, data_format=data_format)[:5]

    assert_paths_agree(program, x, backend=draw.backend)


def test_draws_are_the_references_and_fresh_on_every_run(draw, monkeypatch):
    x, p = draw.tensor(draw.size(1, 40), draw.size(1, 40)), draw.pick(0.0, 0.1, 0.5, 1.0)
    shape, dtype = draw.sizes(draw.size(0, 2), 1, 30), draw.pick("float32", "float64", "float16", "bfloat16")
    start = State(draw.size(1, 99) << 56, draw.pick(0, 2**64 - 5))  # the counter carries

    def program(x):
        fixed, first = ops.dropout_mask(x, None, 0.5, 7), ops.dropout_mask(x, None, p)
        return fixed, first, ops.uniform(shape, dtype, -2.0, 3.0), ops.dropout_mask(x, None, 0.5)

    def three_runs(**options):
        monkeypatch.setattr(default_generator, "state", start)
        session = Session(trace(program, x), **options)
        return [data.tolist() for _ in range(3) for data in session.run([x])], default_generator.state

    assert three_runs(backend=draw.backend) == three_runs(reference=True)


def test_labels_and_bounds_pass(draw):
    labels = draw.random.randint(0, 5, draw.sizes(2, 1, 90)).astype(draw.pick("int32", "int64", "float32"))
    ignored = draw.pick(None, 2, -100)

    def program(labels, x):
        return *ops.check_labels(labels, 5, ignored, "loss"), ops.check_bounds(x, -9, 9, "x")

    assert_paths_agree(program, labels, draw.tensor(3, 50), backend=draw.backend, tolerance=0)


def rows_for(labels):
    return ops.full([len(LONG), 3], 0, "float32"), labels


LONG = np.zeros(4100, np.int64)  # more than one block looks through
REFUSALS = {
    "loss": (lambda labels: ops.mean_cross_entropy(*rows_for(labels)), 2**40),
    "gradient": (lambda labels: ops.mean_cross_entropy_grad(*rows_for(labels), np.float32(1), -100), -1),
    "labels": (lambda labels: ops.check_labels(labels, 3, -100, "loss"), 3),
    "fraction": (lambda labels: ops.check_labels(labels, 3, None, "loss"), np.float32(1.5)),
    "bounds": (lambda x: ops.check_bounds(x, 0, 1, "loss: x"), np.float32("nan")),
    "row": (lambda index: ops.index_add(np.ones(3, np.int64), index, index), -4),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_bad_values_raise_the_references_error(name):
    (program, bad), errors = REFUSALS[name], []
    data = LONG.astype(np.asarray(bad).dtype)
    data[-2] = bad
    for options in {"reference": True}, {"backend": draw_for(0).backend}:
        with pytest.raises((ValueError, IndexError)) as error:
            Session(trace(program, data), **options).run([data])
        errors.append((error.type, str(error.value)))
    assert errors[0] == errors[1]
