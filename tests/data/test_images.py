"""What Paddle cannot judge in vision: life without OpenCV, its own faults, and missing files."""

import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import yuloh
from tests.support import vision_files
from yuloh.vision import datasets, image
from yuloh.vision import transforms as t

ROWS, COLUMNS = np.indices((12, 16))
SMOOTH = np.dstack([ROWS * 9 + 20, COLUMNS * 8 + 90, (ROWS + COLUMNS) * 3]).astype("uint8")
CORNERS, MOVED = [[0, 0], [15, 0], [15, 11], [0, 11]], [[1, 1], [14, 0], [13, 10], [1, 11]]
OPENCV_CALLS = {
    **{mode: t.Resize((6, 8), mode) for mode in ("nearest", "bilinear", "area", "bicubic", "lanczos")},
    "rotate": lambda x: t.rotate(x, 30, "bilinear", fill=7),
    "perspective": lambda x: t.perspective(x, CORNERS, MOVED, "bilinear"),
    "grey": t.to_grayscale,
    "hue": lambda x: t.adjust_hue(x, 0.2),
}


def kinds(array):
    return array, Image.fromarray(array), yuloh.to_tensor(array.transpose(2, 0, 1))


def pixels_of(img):
    return img.numpy().transpose(1, 2, 0) if isinstance(img, yuloh.Tensor) else np.array(img)


@pytest.mark.parametrize("name", OPENCV_CALLS)
def test_arrays_come_out_alike_without_opencv(name, monkeypatch):
    pytest.importorskip("cv2")
    expected = OPENCV_CALLS[name](SMOOTH)
    monkeypatch.setattr(image, "_opencv", lambda: None)
    got = OPENCV_CALLS[name](SMOOTH)
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(got, expected.astype(int), atol=6)  # the two round hues differently


def test_affine_turns_every_kind_about_its_center():
    for img in kinds(SMOOTH):
        turned = pixels_of(t.affine(img, 180, (0, 0), 1, 0, center=(4, 3)))
        np.testing.assert_array_equal(turned[:6, :8], SMOOTH[:6, :8][::-1, ::-1])


def test_one_fill_value_serves_every_channel():
    for img in kinds(SMOOTH):
        for result in (t.pad(img, 1, 9), t.rotate(img, 45, fill=9)):
            assert pixels_of(result)[0, 0].tolist() == [9, 9, 9]


def test_a_saturation_of_one_changes_nothing():
    for img in kinds(SMOOTH):
        np.testing.assert_allclose(
            pixels_of(t.functional.adjust_saturation(img, 1)), SMOOTH.astype(int), atol=1
        )


@pytest.mark.parametrize(
    "transform",
    [
        t.Resize(5),
        t.Pad(2, padding_mode="symmetric"),
        t.RandomRotation(30),
        t.RandomAffine(9),
        t.RandomCrop(4),
        t.RandomPerspective(1),
        t.ColorJitter(0.2, 0.2, 0.2, 0.2),
        t.RandomErasing(1),
        t.Grayscale(),
    ],
    ids=lambda transform: type(transform).__name__,
)
def test_grey_images_and_batches_keep_their_kind(transform):
    grey, transform = SMOOTH[..., 0], pickle.loads(pickle.dumps(transform))
    assert transform(Image.fromarray(grey)).mode == "L"
    assert transform(grey).dtype == np.uint8
    assert transform(yuloh.ones([2, 1, 12, 16])).shape[:2] == [2, 1]


def test_gradients_flow_through_tensor_transforms():
    x = yuloh.to_tensor(np.full((3, 4, 4), 0.25, "float32"), stop_gradient=False)
    t.normalize(t.adjust_brightness(t.pad(t.hflip(x), 1), 2), [0], [4]).sum().backward()
    np.testing.assert_allclose(x.grad.numpy(), 0.5)


def test_readers_look_in_the_cache_and_say_what_is_missing(dataset_cache):
    with pytest.raises(FileNotFoundError, match=r"t10k-images.* and t10k-labels.*dataset.mnist.*image_path"):
        datasets.MNIST(mode="test", download=False)
    with pytest.raises(FileNotFoundError, match=r"102flowers\.tgz"):
        datasets.Flowers(download=False)
    vision_files.mnist(dataset_cache / "mnist", "t10k")
    assert len(datasets.MNIST(mode="test", download=False)) == 100


def test_wrong_and_truncated_files_are_named(tmp_path):
    images, labels = vision_files.mnist(tmp_path)
    with pytest.raises(ValueError, match="not an IDX file of images"):
        datasets.MNIST(labels, images)
    with pytest.raises(ValueError, match="is not cifar-10"):
        datasets.Cifar10(images)
    Path(images).write_bytes(Path(images).read_bytes()[:-40])
    with pytest.raises(ValueError, match="damaged"):
        datasets.MNIST(images, labels)
    with pytest.raises(FileNotFoundError):
        yuloh.vision.image_load(tmp_path / "none.png", "cv2")


def test_is_valid_file_chooses_the_files(tmp_path):
    root = vision_files.class_folders(tmp_path)
    dataset = datasets.DatasetFolder(
        root, lambda path: Path(path).read_text(), is_valid_file=lambda path: "notes" in path
    )
    assert list(dataset) == [("not an image", 0)]


def test_a_jpeg_file_is_read_and_decoded(tmp_path):
    ops, stream = yuloh.vision.ops, io.BytesIO()
    Image.new("RGB", (5, 4), (200, 30, 90)).save(stream, "JPEG", quality=100)
    (tmp_path / "a.jpg").write_bytes(stream.getvalue())
    data = ops.read_file(tmp_path / "a.jpg")
    assert ops.decode_jpeg(data, "gray").shape == [1, 4, 5]
    np.testing.assert_allclose(ops.decode_jpeg(data).numpy()[:, 0, 0], [200, 30, 90], atol=2)
    with pytest.raises(ValueError, match="not a whole JPEG"):
        ops.decode_jpeg(data[:100])
