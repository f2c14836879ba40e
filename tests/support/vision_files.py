"""Tiny files in the layouts of the public image datasets."""

import gzip
import io
import pickle
import struct

import numpy as np
import scipy.io
from PIL import Image

from tests.support.archives import write_archive


def pixels(*shape, seed=0):
    return np.random.RandomState(seed).randint(0, 256, shape).astype("uint8")


def _encoded(array, format):
    stream = io.BytesIO()
    Image.fromarray(array).save(stream, format)
    return stream.getvalue()


def mnist(folder, prefix="train"):
    folder.mkdir(parents=True, exist_ok=True)
    images, labels = folder / f"{prefix}-images-idx3-ubyte.gz", folder / f"{prefix}-labels-idx1-ubyte.gz"
    images.write_bytes(gzip.compress(struct.pack(">4I", 2051, 100, 28, 28) + pixels(100, 28, 28).tobytes()))
    labels.write_bytes(gzip.compress(struct.pack(">2I", 2049, 100) + (pixels(100) % 10).tobytes()))
    return str(images), str(labels)


def cifar(folder, names, labels_key):
    batches = {
        f"cifar/{name}": pickle.dumps({b"data": pixels(2, 3072, seed=n), labels_key: [2 * n, 2 * n + 1]}, 2)
        for n, name in enumerate(names)
    }
    return write_archive(folder / "cifar.tar.gz", batches)


def flowers(folder):
    images = {f"jpg/image_{n:05}.jpg": _encoded(pixels(3, 4, 3, seed=n), "PNG") for n in range(1, 7)}
    scipy.io.savemat(folder / "labels.mat", {"labels": np.arange(11, 17, dtype="uint8")[None]})
    scipy.io.savemat(folder / "sets.mat", {"trnid": [[2]], "valid": [[5, 1]], "tstid": [[3, 6, 4]]})
    return write_archive(folder / "flowers.tgz", images), str(folder / "labels.mat"), str(folder / "sets.mat")


def voc(folder):
    root, members = "VOCdevkit/VOC2012", {}
    for name, listed in {"train": "a\n", "val": "b\nc\n", "trainval": "a\nb\nc\n"}.items():
        members[f"{root}/ImageSets/Segmentation/{name}.txt"] = listed.encode()
    for n, name in enumerate("abc"):
        members[f"{root}/JPEGImages/{name}.jpg"] = _encoded(pixels(3, 4, 3, seed=n), "PNG")
        members[f"{root}/SegmentationClass/{name}.png"] = _encoded(pixels(3, 4, seed=n), "PNG")
    return write_archive(folder / "voc.tar", members, "w")


def class_folders(folder):
    for n, name in enumerate(["dog/2.png", "dog/10.PNG", "dog/small/1.bmp", "cat/a.png", "top.png"]):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels(3, 4, *[3][: n % 2], seed=n)).save(folder / name)
    (folder / "cat/notes.txt").write_text("not an image")
    return str(folder)
