"""Any array gives the right answer or an error that names the input, by every way in. The next call works."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import yuloh as paddle
from tests.inference import models
from tests.support.commands import command
from yuloh import inference

# Large enough for eager mode to use kernels, and whole numbers, so that sums are exact in any order.
IMAGES = np.random.default_rng(0).integers(-8, 8, (2, 3, 56, 56)).astype(np.float32)


def window_sums(images):
    """What `models.convolution` computes."""
    windows = np.lib.stride_tricks.sliding_window_view(np.asarray(images, np.float32), (3, 3), (2, 3))
    return windows.sum((1, 4, 5))[:, None].repeat(2, 1)


def read_only(data, folder):
    data.flags.writeable = False
    return data


def field(padding):
    def make(data, folder):
        records = np.zeros(data.shape, [("padding", padding), ("value", data.dtype)])
        records["value"] = data
        return records["value"]

    return make


def mapped(mode):
    def make(data, folder):
        np.save(folder / "mapped.npy", data)
        return np.load(folder / "mapped.npy", mmap_mode=mode)

    return make


def overlapping(data, folder):
    return np.lib.stride_tricks.as_strided(data, strides=(8, 4, 4, 4))


FORMS = {
    "plain": lambda data, _: data,
    "every_other": lambda data, _: data.repeat(2, -1)[..., ::2],
    "cropped": lambda data, _: np.pad(data, 1)[1:-1, 1:-1, 1:-1, 1:-1],
    "channels_last": lambda data, _: np.ascontiguousarray(data.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2),
    "fortran": lambda data, _: np.asfortranarray(data),
    "bgr": lambda data, _: data[:, ::-1],
    "reversed": lambda data, _: data[::-1, ::-1, ::-1, ::-1],
    "broadcast": lambda data, _: np.broadcast_to(data[:1, :1], data.shape),
    "overlapping": overlapping,
    "read_only": read_only,
    "bytes": lambda data, _: np.frombuffer(data.tobytes(), data.dtype).reshape(data.shape),
    "big_endian": lambda data, _: data.astype(data.dtype.newbyteorder()),
    "unaligned": lambda data, _: np.ndarray(data.shape, data.dtype, bytearray(b"\0" + data.tobytes()), 1),
    "packed_field": field("u1"),
    "aligned_field": field("u4"),
    "masked": lambda data, _: np.ma.masked_less(data, 0),  # as for `np.asarray`, the mask is not read
    "memmap": mapped("r"),
    "writable_memmap": mapped("r+"),
    "batch_0": lambda data, _: data[:0],
}


def convolve(images):
    return paddle.nn.functional.conv2d(images * 1, paddle.ones([2, 3, 3, 3]))


class Ways:
    """Each method takes the images in by one way, and returns the model's result."""

    def __init__(self, folder):
        self.folder, self.files = folder, models.convolution(folder)
        self.predictor = inference.create_predictor(inference.Config(*self.files))
        self.input = self.predictor.get_input_handle("image")
        self.layer = paddle.jit.load(str(folder / "inference"))
        self.static = paddle.jit.to_static(convolve, full_graph=True)

    def finish(self):
        self.predictor.run()
        return self.predictor.get_output_handle("maps").copy_to_cpu()

    def copy_from_cpu(self, data):
        self.input.copy_from_cpu(data)
        return self.finish()

    def share_external_data(self, data):
        self.input.share_external_data(data)
        return self.finish()

    def run_arrays(self, data):
        return self.predictor.run([data])[0]

    def run_tensors(self, data):
        return self.predictor.run([paddle.to_tensor(data)])[0]

    def loaded_layer(self, data):
        return self.layer(data)

    def command(self, data):
        source, target = self.folder / "in.npy", self.folder / "out.npz"
        np.save(source, np.asanyarray(data).view(np.ndarray))
        command("run", self.files[0], "--input", source, "--output", target)
        with np.load(target) as outputs:
            return outputs["maps"]

    def to_static(self, data):
        return self.static(data)

    def to_tensor(self, data):
        return convolve(paddle.to_tensor(data))

    def set_value(self, data):
        tensor = paddle.zeros(data.shape)
        tensor.set_value(data)
        return convolve(tensor)

    def from_dlpack(self, data):
        return convolve(paddle.from_dlpack(data))

    def from_dlpack_to_static(self, data):
        return self.static(paddle.from_dlpack(data))

    def from_dlpack_to_layer(self, data):
        return self.layer(paddle.from_dlpack(data))

    def from_dlpack_to_predictor(self, data):
        return self.share_external_data(paddle.from_dlpack(data))


MODEL_WAYS = ["copy_from_cpu", "share_external_data", "run_arrays", "run_tensors", "loaded_layer", "command"]
TENSOR_WAYS = ["to_static", "to_tensor", "set_value", *(name for name in vars(Ways) if "dlpack" in name)]


@pytest.fixture(scope="module")
def ways(tmp_path_factory):
    return Ways(tmp_path_factory.mktemp("model"))


@pytest.mark.parametrize("way", MODEL_WAYS + TENSOR_WAYS)
@pytest.mark.parametrize("form", FORMS)
def test_every_layout_gives_the_right_answer_and_is_left_unchanged(ways, tmp_path, form, way):
    data = FORMS[form](IMAGES.copy(), tmp_path)
    before = np.array(data)
    is_dense = data.flags.c_contiguous and data.flags.aligned
    if (way == "share_external_data" and not (is_dense and data.dtype.isnative)) or (
        way == "from_dlpack_to_predictor" and data.flags.writeable and not is_dense
    ):
        with pytest.raises(ValueError, match=r"'image'.*copy_from_cpu takes any layout"):
            getattr(ways, way)(data)
        return
    for _ in range(3):  # later calls take shortcuts
        assert_allclose(np.asarray(getattr(ways, way)(data)), window_sums(before), atol=1e-3, strict=True)
    assert_array_equal(np.asarray(data), before)


MISTAKES = {
    "float64": (IMAGES.astype(np.float64), "float64.*float32"),
    "uint8": (IMAGES.astype(np.uint8), "uint8.*float32"),
    "hwc": (IMAGES.transpose(0, 2, 3, 1), r"\[2, 56, 56, 3\].*\[1, 3, 8, 8\]"),
    "no_batch": (IMAGES[0], r"\[3, 56, 56\].*\[1, 3, 8, 8\]"),
    "too_small": (IMAGES[:, :, :1, :1], r"\[2, 3, 1, 1\]"),
    "one_number": (np.array(1, np.float32), r"\[\].*\[1, 3, 8, 8\]"),
}


@pytest.mark.parametrize("way", MODEL_WAYS)
@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_named_and_the_next_call_works(ways, mistake, way):
    data, cause = MISTAKES[mistake]
    for _ in range(2):
        with pytest.raises(ValueError, match=f"'image'.*{cause}"):
            getattr(ways, way)(np.array(data, order="C"))
    assert_allclose(np.asarray(getattr(ways, way)(IMAGES)), window_sums(IMAGES), atol=1e-3)


@pytest.mark.parametrize("way", ["copy_from_cpu", "share_external_data", "run_arrays", "loaded_layer"])
@pytest.mark.parametrize(
    "data",
    [
        IMAGES[:1, :, :3, :3].tolist(),
        None,
        "a.png",
        {"image": IMAGES},
        IMAGES.astype(object),
        np.array(["a"]),
    ],
    ids=["list", "none", "path", "dict", "objects", "text"],
)
def test_what_is_no_array_of_numbers_is_named_and_the_next_call_works(ways, data, way):
    with pytest.raises((TypeError, ValueError), match="'image'"):
        getattr(ways, way)(data)
    assert_allclose(np.asarray(getattr(ways, way)(IMAGES)), window_sums(IMAGES), atol=1e-3)


@pytest.mark.parametrize("mistake", ["hwc", "no_batch"])
def test_a_captured_function_raises_what_the_function_does_and_then_works(ways, mistake):
    data = paddle.to_tensor(MISTAKES[mistake][0])
    with pytest.raises(ValueError) as eager:
        convolve(data)
    with pytest.raises(ValueError) as captured:
        ways.static(data)
    assert str(captured.value) == str(eager.value)
    assert_allclose(ways.static(IMAGES).numpy(), window_sums(IMAGES), atol=1e-3)


def test_lists_make_tensors_unless_they_are_ragged():
    assert_array_equal(paddle.to_tensor([*IMAGES[:, ::-1]]).numpy(), IMAGES[:, ::-1], strict=True)
    with pytest.raises(ValueError, match="inhomogeneous"):
        paddle.to_tensor([[1.0, 2.0], [3.0]])


def test_a_forgotten_input_is_named_and_the_next_call_works(tmp_path):
    files, one = models.sum_and_difference(tmp_path), np.ones(2, np.float32)
    predictor, layer = inference.create_predictor(inference.Config(*files)), paddle.jit.load(files[0][:-8])
    predictor.get_input_handle("b").copy_from_cpu(one)
    with pytest.raises(ValueError, match="'a' has not been set"):
        predictor.run()
    for call in (lambda *inputs: predictor.run(inputs), layer):
        with pytest.raises(ValueError, match=r"\['b', 'a'\]"):
            call(one)
        assert_array_equal([*map(np.asarray, call(3 * one, one))], [4 * one, 2 * one])
    with pytest.raises(ValueError, match="'a'"):
        command("run", files[0], "--shape", "b=2")


@pytest.mark.parametrize("form", ["plain", "writable_memmap", "masked"])
def test_an_array_may_change_once_it_has_been_copied(ways, tmp_path, form):
    data = FORMS[form](IMAGES.copy(), tmp_path)
    tensors = [paddle.to_tensor(data), paddle.from_numpy(data), paddle.zeros(data.shape)]
    tensors[-1].set_value(data)
    ways.input.copy_from_cpu(data)
    data[...] = 0
    assert_allclose(ways.finish(), window_sums(IMAGES), atol=1e-3)
    for tensor in tensors:
        assert_array_equal(tensor.numpy(), IMAGES)


@pytest.mark.parametrize("way", MODEL_WAYS + TENSOR_WAYS)
def test_a_result_outlasts_its_input_and_later_runs(ways, way):
    large = np.tile(IMAGES, (4, 1, 1, 1))  # so that results lie in recycled blocks
    kept = []
    for factor in (1, 2, 3, 4):
        data = large * factor
        kept.append(getattr(ways, way)(data))
        data[...] = np.nan
    for factor, result in enumerate(kept, 1):
        assert_allclose(np.asarray(result), factor * window_sums(large), atol=1e-2)


def test_a_result_that_is_a_view_of_the_input_is_a_copy(tmp_path):
    files, data = models.flatten(tmp_path), IMAGES[0, 0].copy()
    predictor, layer = inference.create_predictor(inference.Config(*files)), paddle.jit.load(files[0][:-8])
    results = [*predictor.run([data]), *predictor.run([paddle.from_dlpack(data)]), layer(data)]
    results.append(layer(paddle.from_dlpack(data)))
    data[...] = 0
    predictor.run([data])
    for result in results:
        assert_array_equal(np.asarray(result), IMAGES[0, 0].ravel())


@pytest.mark.parametrize("form", [form for form in FORMS if form != "overlapping"])
def test_writes_to_a_tensor_on_any_memory_land_on_its_own_elements(tmp_path, form):
    data = FORMS[form](IMAGES.copy(), tmp_path)
    before, tensor = np.array(data, np.float32), paddle.from_dlpack(data)
    tensor.add_(paddle.ones_like(tensor))
    tensor.stop_gradient = False
    (tensor * 2).sum().backward()
    paddle.optimizer.SGD(1.0, [tensor]).step()
    assert_array_equal(tensor.numpy(), before - 1)
    is_shared = data.flags.writeable and data.dtype.isnative
    assert_array_equal(np.asarray(data), before - is_shared)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_strides_that_are_no_whole_number_of_elements(tmp_path, dtype):
    data = field("u4" if dtype == "complex64" else "u8")((IMAGES[0, 0] * (1 + 2j)).astype(dtype), tmp_path)
    assert data.flags.aligned and data.strides[-1] % data.itemsize
    function = paddle.jit.to_static(lambda x: paddle.concat([x[1:], x.T[:1]]) * 2, full_graph=True)
    for _ in range(3):
        result = function(paddle.from_dlpack(data))
        assert_array_equal(result.numpy(), np.concatenate([data[1:], data.T[:1]]) * 2)
