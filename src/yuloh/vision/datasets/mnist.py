"""MNIST and Fashion-MNIST, from their IDX files."""

from __future__ import annotations

import gzip
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..._engine.base.dtypes import Array
from ...io._published import Published as _Published
from ...io._published import reading as _reading
from ._reader import Reader as _Reader


def _read_idx(path: str, rank: int) -> Array:
    with _reading(path, f"an IDX file of {'images' if rank > 1 else 'labels'}"):
        contents = Path(path).read_bytes()
        if contents.startswith(b"\x1f\x8b"):
            contents = gzip.decompress(contents)
        if contents[:4] != bytes([0, 0, 8, rank]):
            raise ValueError("its header is wrong.")
        shape = np.frombuffer(contents, ">u4", rank, offset=4)
        return np.frombuffer(contents, np.uint8, offset=4 + shape.nbytes).reshape(shape)


class MNIST(_Reader):
    """Handwritten digits. A sample is a grey 28 x 28 image and its label, an int64 array of shape [1]."""

    NAME = "mnist"
    URL_PREFIX = "https://dataset.bj.bcebos.com/mnist/"
    TRAIN_IMAGE_MD5, TRAIN_LABEL_MD5 = "f68b3c2dcbeaaa9fbdd348bbdeb94873", "d53e105ee54ea40749a09fcbcd1e9432"
    TEST_IMAGE_MD5, TEST_LABEL_MD5 = "9fb629c4189551a2d022fa330f9573f3", "ec29112dd5afa0611ce80d1b7f02629c"
    _system_folders: tuple[str, ...] = ()

    def __init__(
        self,
        image_path: Any = None,
        label_path: Any = None,
        mode: str = "train",
        transform: Any = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        super().__init__(mode, ("train", "test"), transform, backend)
        prefix = self.URL_PREFIX + ("train" if self.mode == "train" else "t10k")
        checksums = [getattr(self, f"{self.mode.upper()}_{part}_MD5") for part in ("IMAGE", "LABEL")]
        self.image_path, self.label_path = self._locate(
            self.NAME,
            download,
            *self._system_folders,
            image_path=(image_path, _Published(f"{prefix}-images-idx3-ubyte.gz", checksums[0])),
            label_path=(label_path, _Published(f"{prefix}-labels-idx1-ubyte.gz", checksums[1])),
        )
        images, labels = _read_idx(self.image_path, 3), _read_idx(self.label_path, 1)
        if len(images) != len(labels):
            raise ValueError(
                f"{self.image_path} has {len(images)} images, but {self.label_path} has {len(labels)} labels."
            )
        self._image_shape = images.shape[1:]
        self.images = list(images.reshape(len(images), -1).astype(np.float32))
        self.labels = list(labels.astype(np.int64)[:, None])

    def __getitem__(self, idx: int) -> tuple[Any, Any]:
        pixels = np.reshape(self.images[idx], self._image_shape)
        picture = Image.fromarray(pixels.astype(np.uint8)) if self.backend == "pil" else pixels.copy()
        return self._finish(picture), np.array(self.labels[idx], np.int64)

    def __len__(self) -> int:
        return len(self.labels)


class FashionMNIST(MNIST):
    """Ten kinds of clothing, in MNIST's format. Debian's dataset-fashion-mnist package is found too."""

    NAME = "fashion-mnist"
    URL_PREFIX = "https://dataset.bj.bcebos.com/fashion_mnist/"
    TRAIN_IMAGE_MD5, TRAIN_LABEL_MD5 = "8d4fb7e6c68d591d4c3dfef9ec88bf0d", "25c81989df183df01b3e8a0aad5dffbe"
    TEST_IMAGE_MD5, TEST_LABEL_MD5 = "bef4ecab320f06d8554ea6380940ec79", "bb300cfdad3c16e7a12a480ee83cd310"
    _system_folders = ("/usr/share/datasets/fashion-mnist",)
