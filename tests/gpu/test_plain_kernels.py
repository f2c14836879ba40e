"""The plain GPU kernels against the reference, on sizes that span many blocks and passes."""

import numpy as np
import pytest

import yuloh as paddle
from tests.gpu.devices import MODE, thorough, waits_of
from yuloh._engine.base import generator
from yuloh._engine.eager import EagerTensor, evaluate, placement
from yuloh._engine.eager.device_array import DeviceArray
from yuloh._engine.ops import ops

pytestmark = pytest.mark.filterwarnings("error:.* has no GPU kernel")
EDGES = [0.0, -0.0, np.inf, -np.inf, np.nan]


@pytest.fixture
def random():
    return np.random.RandomState(7)


@pytest.fixture
def check(gpu, monkeypatch):
    """Compare an op on the device with its reference kernel, from the same state of the generator."""

    def check(op, *positional, tolerance=0.0, **named):
        args = op.bind(positional, named)
        monkeypatch.setattr(generator.default_generator, "state", generator.State(5, 3))
        expected, moved_to = op.flat_results(evaluate(op, dict(args))), generator.default_generator.state
        generator.default_generator.state = generator.State(5, 3)
        with placement.on(gpu):
            results = op(**op.map_inputs(lambda data: EagerTensor(placement.placed(data, gpu)), args))
        assert generator.default_generator.state == moved_to
        for got, wanted in zip(op.flat_results(op.pack(results)), expected, strict=True):
            assert type(got.data) is DeviceArray and (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
            if tolerance and wanted.dtype.kind == "f":
                np.testing.assert_allclose(np.asarray(got.data), wanted, tolerance, tolerance)
            else:
                np.testing.assert_array_equal(np.asarray(got.data), wanted)

    return check


def tied(random, shape, dtype="float32"):
    """Return numbers with many repeats and, among floats, every special one."""
    x = random.randint(-40, 40, shape).astype(dtype)
    if x.dtype.kind == "f":
        x.flat[random.randint(0, x.size, 15)] = EDGES * 3
    return x


def test_sorting_long_rows(check, random):
    x = tied(random, (3, 1031))
    check(ops.argsort, x, 1, True)
    for k in (1, 5, 70):
        check(ops.topk, x, k, 1, k == 5)


def test_scans_of_several_levels(check, random):
    check(ops.cumsum, random.randint(-9, 9, (2, 1100, 3)), 1, False, True, True)


def test_repeated_places_are_written_in_order(check, random):
    x, updates = random.randn(300, 3).astype(np.float32), random.randn(700, 3).astype(np.float32)
    check(ops.scatter, x, random.randint(-300, 300, 700), updates)


def test_draws_are_the_cpus(check):
    check(ops.gaussian, (3, 343), 1.0, 2.0, 0, "float32", tolerance=1e-6)
    check(ops.randint, -5, 2**40, (1027,))


def test_a_mask_selects_on_the_device_with_one_wait(gpu, random):
    data = random.randn(1200).astype(np.float32)
    paddle.set_device("gpu")
    x = paddle.to_tensor(data)
    waits = waits_of(gpu)
    selected = paddle.masked_select(x, x > 0)
    assert MODE == "device" or waits_of(gpu) == waits + 1
    assert selected.place.is_gpu_place()
    np.testing.assert_array_equal(selected.numpy(), data[data > 0])


def test_ranges_are_made_on_the_current_device(gpu):
    paddle.set_device("gpu")
    waits = waits_of(gpu)
    numbers = paddle.arange(3, 4000, 3)
    assert numbers.place.is_gpu_place() and waits_of(gpu) == waits
    assert numbers.tolist() == [*range(3, 4000, 3)]


@thorough
@pytest.mark.parametrize("dtype", ["float64", "float16", "int64", "uint8"])
def test_order_statistics(check, random, dtype):
    x = tied(random, (70, 2, 301), dtype)
    check(ops.argsort, x, 0)
    check(ops.topk, x.ravel()[:9000], 100, 0)
    check(ops.mode, x)
    check(ops.median, x, (0, 2))
    check(ops.nanmedian, x, (2,), False, "min")
    check(ops.argmax, x, 2)
    check(ops.cummin, x[:3], 2)
    check(ops.searchsorted, np.sort(x[:2]), x[2:4, :, :200], False, dtype == "int64")


@thorough
def test_other_scans_and_reductions(check, random):
    x = random.uniform(0.9, 1.1, (1100, 3))
    check(ops.cumprod, x, 0, True, tolerance=1e-12)
    check(ops.logcumsumexp, x * 800, 0, True, False, True, tolerance=1e-12)
    check(ops.prod, x, (0,), tolerance=1e-12)
    check(ops.all, x > 0.9002, (0,))
    check(ops.p_norm, x.astype(np.float32), 3.0, 0, tolerance=1e-6)
    check(ops.histogram, x, None, 7)


@thorough
@pytest.mark.parametrize("reduce", ["assign", "add", "mean", "mul", "amax"])
def test_put_along_axis(check, random, reduce):
    x, values = random.randn(5, 40, 7), random.randn(4, 90, 7)
    check(ops.put_along_axis, x, random.randint(-40, 40, (4, 90, 6)), values, 1, reduce, len(reduce) == 3)


@thorough
def test_sizes_that_depend_on_data(check, random):
    x = random.randint(0, 4, (400, 3))
    check(ops.nonzero, tied(random, (7, 30, 11)) > 20)
    check(ops.unique, tied(random, (900,))[::-1] + 0, True, True, True)
    check(ops.unique, x, True, True, True, (0,), "int32", False)
    check(ops.unique_consecutive, x, True, True)
    check(ops.bincount, x.ravel(), random.randn(1200), 9, tolerance=1e-12)
    check(ops.repeat_interleave_with_tensor_index, x, x[:, 0], 0)


@thorough
@pytest.mark.parametrize("dtype", ["int8", "int64"])
def test_integer_arithmetic_at_its_limits(check, dtype):
    limits = np.iinfo(dtype)
    x = np.array([limits.min, limits.max, -64, -8, -7, -1, 0, 1, 2, 7, 8, 63, 64], dtype)
    for op in (ops.divide, ops.floor_divide, ops.remainder):
        check(op, x[:, None], x[x != 0])
    for op in (ops.elementwise_pow, ops.bitwise_left_shift, ops.bitwise_right_shift):
        check(op, x[:, None], x)
    check(ops.bitwise_right_shift, x[:, None], x, False)


@thorough
def test_special_functions(check):
    sizes = np.geomspace(1e-9, 600, 301)
    x = np.concatenate([sizes, -sizes[:-1], [0, -1, -2, 24.9, 25.1, np.nan]])
    for op in (ops.i0, ops.i0e, ops.i1, ops.i1e, ops.lgamma):
        check(op, x, tolerance=1e-12)
    for n in (0, 1, 4):
        check(ops.polygamma, x, n, tolerance=1e-9)
    check(ops.erfinv, np.concatenate([x, 1 - sizes / 1e6]), tolerance=1e-13)
    check(ops.floor_divide, np.array([1, -1, 7.5, *EDGES])[:, None], np.array([0.1, -2, *EDGES]))


@thorough
def test_other_draws(check, random):
    weights = random.rand(3, 400) * (random.rand(3, 400) > 0.3)
    for a, b in ((-2.0, 2.0), (50.0, 60.0), (-np.inf, -3.0), (-9.0, np.inf)):
        check(ops.truncated_gaussian_random, (1027,), 0.5, 1.0, 0, a, b, "float64", tolerance=1e-11)
    check(ops.randperm, 1500, "int32")
    check(ops.bernoulli, weights.astype(np.float16))
    check(ops.multinomial, weights, 300, True)
    check(ops.multinomial, weights, 20)


@thorough
@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_float64_images_and_their_gradients(gpu, random, layout):
    arrays = random.randn(2, 4, 9, 4), random.randn(6, 2, 3, 2), random.randn(6, 2, 2, 3)
    results = []
    for place in ("cpu", "gpu"):
        paddle.set_device(place)
        x, first, second = inputs = [paddle.to_tensor(data, stop_gradient=False) for data in arrays]
        functional, options = paddle.nn.functional, {"data_format": layout}
        x = functional.conv2d(x, first, None, (1, 2), 2, (2, 1), 2, **options)
        x = functional.conv2d_transpose(x, second, None, 2, 1, 1, groups=2, **options)
        x = functional.interpolate(x, (13, 11), mode="bilinear", **options)
        x = functional.avg_pool2d(functional.max_pool2d(x, 3, 2, 1, **options), 2, 1, 1, **options)
        x = functional.layer_norm(x.flatten(1), x.size // 2)
        loss = functional.cross_entropy(x, paddle.to_tensor([3, 1]))
        results.append([tensor.numpy() for tensor in (x, loss, *paddle.grad(loss, inputs))])
    for got, expected in zip(*results, strict=True):
        np.testing.assert_allclose(got, expected, 1e-9, 1e-9)


@thorough
@pytest.mark.parametrize("name", ["LSTM", "GRU", "SimpleRNN"])
def test_recurrent_layers_and_their_gradients(gpu, random, name):
    data, results = random.randn(3, 6, 5).astype(np.float32), []
    for place in ("cpu", "gpu"):
        paddle.set_device(place)
        paddle.seed(1)
        layer, x = getattr(paddle.nn, name)(5, 7, direction="bidirect"), paddle.to_tensor(data)
        out, state = layer(x, sequence_length=paddle.to_tensor([6, 2, 4]))
        ((out * out).sum() + state[-1].sum()).backward()
        results.append([out.numpy(), *(parameter.grad.numpy() for parameter in layer.parameters())])
    for got, expected in zip(*results, strict=True):
        np.testing.assert_allclose(got, expected, 1e-4, 1e-5)


@thorough
def test_ctc_with_more_states_than_threads(check, random):
    lengths = np.array([170, 90, 5]), np.array([140, 0, 9])
    check(ops.warpctc, random.randn(170, 3, 30), random.randint(1, 30, (3, 141)), *lengths, tolerance=1e-9)


@thorough
@pytest.mark.parametrize(("ratio", "aligned"), [(-1, True), (2, False), (2, True)])
def test_roi_align_with_boxes_beyond_the_image(check, random, ratio, aligned):
    x, boxes = random.randn(3, 4, 11, 13), random.uniform(-10, 40, (20, 4))
    boxes[0] = -1e9, -1e9, 1e9, 1e9
    check(ops.roi_align, x, boxes, np.array([12, 0, 8], np.int32), 3, 2, 0.5, ratio, aligned, tolerance=1e-6)


@thorough
def test_bad_values_raise_later_and_touch_nothing_else(gpu):
    paddle.set_device("gpu")
    x, index = paddle.ones([3, 2]), paddle.to_tensor([1, 2**40])
    calls = {
        "index 1099511627776": lambda: paddle.scatter(x, index, x),
        "index -1099511627776": lambda: paddle.put_along_axis(x, -index[None], 1.0, 0, broadcast=False),
        "division by zero": lambda: index // (index - 1),
        "between 0 and 1": lambda: paddle.bernoulli(x * 2),
        "at least 1 probabilities": lambda: paddle.multinomial(x * 0),
        "finite and not negative": lambda: paddle.multinomial(-x, 2),
    }
    for message, call in calls.items():
        with pytest.raises((ValueError, IndexError), match=message):
            call().numpy()
    assert x.sum().item() == 6


@thorough
def test_a_captured_function_stays_on_the_device_where_sizes_depend_on_data(gpu, random):
    def largest_third(x):
        kept = paddle.masked_select(x, x > 0)
        return (
            paddle.topk(x, (x > 0).sum() // 3)[0].sum()
            + (kept * paddle.arange(kept.shape[0], dtype="float32")).sum()
        )

    captured = paddle.jit.to_static(largest_third, full_graph=True)
    for data in random.randn(2, 500).astype(np.float32):
        results = []
        for place, function in (("cpu", largest_third), ("gpu", captured)):
            paddle.set_device(place)
            x = paddle.to_tensor(data, stop_gradient=False)
            (total := function(x)).backward()
            results.append(np.append(x.grad.numpy(), total.item()))
        np.testing.assert_allclose(*results, 1e-5)
