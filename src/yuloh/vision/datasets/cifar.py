"""CIFAR-10 and CIFAR-100, from their archives of pickles."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from PIL import Image

from ..._checkpoints import unpickling as _unpickling
from ...io import _published
from . import _reader

_FOLDER = "https://dataset.bj.bcebos.com/cifar"


class Cifar10(_reader.Reader):
    """Photographs in ten classes. A sample is a 32 x 32 RGB image and its label, a 0-D int64 array."""

    _archive = _published.Published(f"{_FOLDER}/cifar-10-python.tar.gz", "c58f30108f718f92721af3b95e74349a")
    _training_files = "data_batch"

    def __init__(
        self,
        data_file: Any = None,
        mode: str = "train",
        transform: Any = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        super().__init__(mode, ("train", "test"), transform, backend)
        [self.data_file] = self._locate("cifar", download, data_file=(data_file, self._archive))
        prefix = self._training_files if self.mode == "train" else "test"
        self.data: list[tuple[Any, int]] = []
        with _published.reading(self.data_file, self._archive.name):
            files = _published.members(
                self.data_file, lambda name: name.rpartition("/")[2].startswith(prefix)
            )
            if not files:
                raise ValueError(f"it has no {prefix} file.")
            for name in sorted(files):
                stored = _unpickling.read_pickle(io.BytesIO(files.pop(name)))
                batch = {
                    key.decode() if isinstance(key, bytes) else key: item for key, item in stored.items()
                }
                self.data += zip(
                    batch["data"], batch["labels" if "labels" in batch else "fine_labels"], strict=True
                )

    def __getitem__(self, idx: int) -> tuple[Any, Any]:
        planes, label = self.data[idx]
        pixels = np.reshape(planes, (3, 32, 32)).transpose(1, 2, 0).copy()
        picture = Image.fromarray(pixels.astype(np.uint8, copy=False)) if self.backend == "pil" else pixels
        return self._finish(picture), np.array(label, np.int64)

    def __len__(self) -> int:
        return len(self.data)


class Cifar100(Cifar10):
    """Photographs in a hundred classes, in the form of Cifar10's."""

    _archive = _published.Published(f"{_FOLDER}/cifar-100-python.tar.gz", "eb9058c3a382ffc7106e4002c42a8d85")
    _training_files = "train"
