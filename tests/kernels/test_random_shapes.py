"""Tuned kernels against the reference, on seeded random shapes, layouts, strides, paddings and tails."""

import numpy as np
import pytest

from tests.kernels.drawing import SEEDS, Draw, image
from tests.support.programs import assert_paths_agree
from yuloh._engine.ops import ops
from yuloh._engine.ops.windows import conv_window


@pytest.fixture(params=SEEDS)
def draw(request, guard_mode):
    """More seeds than the other files take, and half of them at this processor's own width."""
    return Draw(request.param)


def check_convolution(draw, rank, groups, channels, filters):
    taps = draw.pick((1,) * rank, (3,) * rank, draw.sizes(rank, 1, 5 if rank == 2 else 3))
    dilations = draw.pick((1,) * rank, draw.sizes(rank, 1, 2))
    sizes = [
        (count - 1) * step + draw.size(1, 24 if rank == 2 else 5)
        for count, step in zip(taps, dilations, strict=True)
    ]
    x, data_format, axis = image(draw, groups * channels, sizes)
    filter = draw.weights(groups * filters, channels, *taps)
    options = {
        "strides": draw.pick((1,) * rank, draw.sizes(rank, 1, 3)),
        "paddings": draw.pick((0,) * rank, (1,) * rank, draw.sizes(2 * rank, 0, 3)),
        "padding_algorithm": draw.pick("EXPLICIT", "EXPLICIT", "SAME"),
        "dilations": dilations,
        "groups": groups,
        "data_format": data_format,
    }
    convolve = ops.conv2d if rank == 2 else ops.conv3d
    if draw.pick(True, False):
        out_grad = draw.tensor(*convolve(x, filter, **options).shape)
        window = conv_window(x, filter, **options)
        args = taps, window.stride, window.paddings, window.dilation, groups, data_format
        assert_paths_agree(
            lambda *inputs: ops.conv_filter_grad(*inputs, *args), x, out_grad, backend=draw.backend
        )
    if draw.pick(True, True, False):
        draw.check(lambda x: convolve(x, filter, **options), x, axis=axis)
    else:
        draw.check(lambda x, filter: convolve(x, filter, **options), x, filter, axis=axis)


def test_convolution(draw):
    check_convolution(draw, draw.pick(2, 2, 2, 3), draw.pick(1, 1, 2, 3), draw.size(1, 20), draw.size(1, 70))


def test_depthwise_convolution(draw):
    check_convolution(draw, 2, draw.size(2, 50), 1, draw.pick(1, 1, 1, 2))


def test_dense_3x3_convolution(draw):
    least = draw.pick(16, 32)  # from 32 channels on, a large image gets large patches
    x, data_format, axis = image(draw, draw.size(least, 50), draw.sizes(2, least - 13, 40))
    filter = draw.weights(draw.size(least, 70), x.shape[axis], 3, 3)
    paddings = draw.pick((1, 1), draw.sizes(4, 0, 2))
    draw.check(lambda x: ops.conv2d(x, filter, paddings=paddings, data_format=data_format), x, axis=axis)


def test_dense_3x3_filter_gradient(draw):
    x, data_format, _ = image(draw, 16 * draw.size(1, 6), draw.sizes(2, 14, 30))
    args = (3, 3), (1, 1), draw.pick((1, 1, 1, 1), draw.sizes(4, 0, 2)), (1, 1), 1, data_format
    filter = draw.weights(32 * draw.size(1, 3), x.shape[1 if data_format == "NCHW" else -1], 3, 3)
    out_grad = draw.tensor(*ops.conv2d(x, filter, paddings=args[2], data_format=data_format).shape)
    assert_paths_agree(
        lambda *inputs: ops.conv_filter_grad(*inputs, *args), x, out_grad, backend=draw.backend
    )


def test_transposed_convolution(draw):
    rank, groups = draw.pick(2, 2, 3), draw.pick(1, 1, 3)
    depthwise = groups > 1 and draw.pick(True, False)
    x, data_format, axis = image(
        draw, groups * (depthwise or draw.size(1, 10)), draw.sizes(rank, 3, 9 if rank == 2 else 4)
    )
    filter, strides = (
        draw.weights(x.shape[axis], int(depthwise) or draw.size(1, 12), *draw.sizes(rank, 1, 4)),
        draw.sizes(rank, 1, 3),
    )
    options = {
        "paddings": draw.sizes(2 * rank, 0, 1),
        "output_padding": [draw.size(0, stride - 1) for stride in strides],
        "dilations": draw.pick((1,) * rank, draw.sizes(rank, 1, 2)),
        "groups": groups,
        "data_format": data_format,
    }
    convolve = ops.conv2d_transpose if rank == 2 else ops.conv3d_transpose
    if draw.pick(True, False):
        draw.check(lambda x: convolve(x, filter, strides, **options), x, axis=axis)
    else:
        draw.check(lambda x, filter: convolve(x, filter, strides, **options), x, filter, axis=axis)


def test_transposed_convolution_with_wide_gaps(draw):
    groups = draw.pick(1, 3)
    x, data_format, axis = image(draw, groups * draw.pick(1, 4), draw.sizes(2, 3, 9))
    filter, gaps = draw.weights(x.shape[axis], draw.pick(1, 5), *draw.sizes(2, 2, 3)), draw.sizes(2, 2, 30)
    options = {"dilations": gaps, "groups": groups, "data_format": data_format}
    args = (1, 1), [draw.size(0, gap // 2) for gap in gaps]
    draw.check(lambda x: ops.conv2d_transpose(x, filter, *args, **options), x, axis=axis)


def test_matmul(draw):
    rows, depth, columns = draw.pick(1, draw.size(2, 300)), draw.size(1, 70), draw.size(1, 100)
    if draw.pick(True, False, False):  # several pieces, and several groups of panels
        depth, columns = draw.size(120, 400), draw.size(200, 600)
    batch, flips = draw.sizes(draw.size(0, 3), 1, 3), (draw.pick(False, True), draw.pick(False, True))
    shapes = [
        draw.pick(
            *[(*(draw.pick(size, size, 1) for size in batch), *matrix[:: -1 if flip else 1])] * 4,
            matrix[:: -1 if flip else 1],
            (depth,),
        )
        for matrix, flip in zip([(rows, depth), (depth, columns)], flips, strict=True)
    ]
    x, y = (draw.tensor(*shape) for shape in shapes)
    if draw.pick(True, False):
        draw.check(lambda x: ops.matmul(x, y, *flips), x, axis=-1)
    else:
        draw.check(lambda x, y: ops.matmul(x, y, *flips), x, y, axis=-1)


def test_matmul_of_a_few_rows_with_weights(draw):
    rows, depth, columns = draw.size(1, 4), draw.size(260, 700), draw.size(260, 500)
    weights = draw.tensor(depth, columns)
    draw.check(lambda x: ops.matmul(x, weights), draw.tensor(rows, depth), axis=-1)


def test_matmul_of_a_few_rows_with_a_large_input(draw):
    rows, columns, is_turned = draw.size(1, 8), draw.size(260, 1100), draw.pick(False, True)
    depth = draw.pick(draw.size(260, 700), 272, 2080)
    x, y = draw.tensor(rows, depth), draw.tensor(*(columns, depth) if is_turned else (depth, columns))
    draw.check(lambda x, y: ops.matmul(x, y, False, is_turned), x, y, axis=-1)


def test_matmul_of_a_tall_transposed_matrix(draw):
    batch, depth, rows = (
        draw.sizes(draw.size(0, 1), 1, 3),
        draw.size(2, 300),
        draw.pick(48, draw.size(40, 1200)),
    )
    x, y = draw.tensor(*batch, depth, rows), draw.tensor(*draw.pick(batch, ()), depth, draw.size(1, 300))
    draw.check(lambda x, y: ops.matmul(x, y, True, False), x, y, axis=-1)


def test_pooling(draw):
    rank = draw.pick(2, 2, 3)
    x, data_format, axis = image(draw, draw.size(1, 40), draw.sizes(rank, 4, 20 if rank == 2 else 6))
    kind = draw.pick(
        {}, {}, {"ceil_mode": True}, {"exclusive": False}, {"adaptive": True}, {"global_pooling": True}
    )
    args = draw.sizes(rank, 2, 4), draw.sizes(rank, 1, 2), draw.sizes(rank, 0, 1)
    options = {"pooling_type": draw.pick("max", "avg"), "data_format": data_format, **kind}
    pool = ops.pool2d if rank == 2 else ops.pool3d
    draw.check(lambda x: pool(x, *args, **options), x, axis=axis)
    with_ties, out_grad = np.round(x), draw.tensor(*pool(x, *args, **options).shape)
    assert_paths_agree(
        lambda *inputs: ops.pool_grad(*inputs, *args, **options), with_ties, out_grad, backend=draw.backend
    )


def test_rows_by_index(draw):
    shape, axis = draw.sizes(3, 20, 40), draw.size(0, 2)
    x, table = draw.weights(*shape), draw.weights(shape[axis], draw.size(60, 150))
    ids = draw.random.randint(0, shape[axis], draw.size(20, 50)).astype(draw.pick("int32", "int64"))
    padding = draw.pick(-1, int(ids[0]))

    def program(x, table, ids):
        rows = ops.gather(x, ids - 3, axis)
        return rows, ops.index_add(x, ids, rows, axis), ops.embedding(ids, table, padding)

    assert_paths_agree(program, x, table, ids, backend=draw.backend)


def test_resize(draw):
    method = draw.pick("nearest", "bilinear", "bicubic", "trilinear")
    rank = 3 if method == "trilinear" else 2
    x, data_format, axis = image(draw, draw.size(1, 20), draw.sizes(rank, 1, 9))
    options = {
        "align_corners": draw.pick(True, False),
        "align_mode": draw.pick(0, 1),
        "data_format": data_format,
    }
    size = draw.sizes(rank, 1, 17)
    draw.check(
        lambda x: getattr(ops, f"{method}_interp")(x, size, interp_method=method, **options), x, axis=axis
    )


def test_reductions(draw):
    shape = draw.pick(
        draw.sizes(draw.size(1, 4), 1, 19),
        draw.sizes(8, 2, 3),
        draw.sizes(2, 30, 700),
        (draw.size(1, 3), draw.size(4000, 9000), draw.size(1, 9)),
    )
    axes = [axis for axis in range(len(shape)) if draw.pick(True, False)]
    keepdim, reduce = draw.pick(True, False), draw.pick(ops.sum, ops.mean, ops.max, ops.min)
    other = draw.tensor(*(draw.pick(size, 1) for size in shape[draw.size(0, len(shape)) :]))
    assert_paths_agree(
        lambda x, other: (reduce(x + 1.0, axes, keepdim=keepdim), reduce(ops.abs(x * other), axes)),
        draw.tensor(*shape),
        other,
        backend=draw.backend,
        tolerance=1e-4,
    )


def test_softmax_and_layer_norm(draw):
    x = draw.tensor(*draw.sizes(draw.size(1, 3), 1, 9), draw.size(2, 150))
    axis = draw.size(0, x.ndim - 1)
    scale, bias = (draw.pick(None, draw.weights(int(np.prod(x.shape[axis:])))) for _ in range(2))

    def program(x):
        return (
            ops.softmax(x * 10.0, axis),
            ops.log_softmax(x, axis),
            *ops.layer_norm(x + 1.0, scale, bias, 1e-5, axis),
        )

    assert_paths_agree(program, x, backend=draw.backend)


def test_cross_entropy(draw):
    rows, classes = draw.size(1, 50), draw.size(1, 70)
    labels = draw.random.randint(0, classes, rows).astype(draw.pick("int32", "int64"))
    ignored = draw.pick(-100, int(labels[0]))

    def program(x, labels, out_grad):
        return ops.mean_cross_entropy(x, labels, ignored), ops.mean_cross_entropy_grad(
            x, labels, out_grad, ignored
        )

    assert_paths_agree(program, draw.tensor(rows, classes), labels, draw.weights(), backend=draw.backend)


def test_elementwise(draw):
    shape = draw.pick(
        draw.sizes(draw.size(0, 4), 1, 20), draw.sizes(8, 2, 3), (draw.size(1, 3), draw.size(4000, 9000))
    )
    inputs = [
        draw.tensor(*[draw.pick(size, size, 1) for size in shape][draw.pick(0, 0, 1) :]) for _ in range(3)
    ]

    def program(x, y, z):
        return ops.where(x > y, ops.tanh(x) * z, ops.cast(ops.cast(y * 5.0, "int64"), "float32")), x < z

    assert_paths_agree(program, *inputs, backend=draw.backend)


def test_views_and_copies(draw):
    shape = draw.sizes(4, 2, 12)
    dtype = draw.pick("float32", "float32", "int64", "float16", "uint8", "complex64")
    x, y = (np.abs(draw.tensor(*shape) * 20).astype(dtype) for _ in range(2))
    perm, axis, paddings = draw.random.permutation(4).tolist(), draw.size(0, 3), draw.sizes(8, 0, 2)
    step, merged = draw.pick(1, 2, -1, -2), draw.size(0, 2)

    def program(x, y):
        joined = ops.transpose(ops.concat([x, ops.flip(y, [axis])], axis), perm)
        sliced = ops.strided_slice(
            ops.pad(joined, paddings, 3), [axis], [1 if step > 0 else -1], [100 * step], [step]
        )
        return (
            ops.flatten(sliced, merged, merged + 1),
            *ops.split(joined, [1, -1], axis),
            ops.slice(x, [axis], [1], [2]),
        )

    assert_paths_agree(program, x, y, backend=draw.backend, tolerance=0)
