"""The segmentation task of Pascal VOC 2012."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from PIL import Image

from ...io import _published
from . import _reader

_ARCHIVE = _published.Published(
    "https://dataset.bj.bcebos.com/voc/VOCtrainval_11-May-2012.tar", "6cd6e144f989b92b3379bac3b3de84fd"
)
_ROOT = "VOCdevkit/VOC2012"
# These are Paddle's choices. The test set has no public labels.
_SETS = {"train": "trainval", "valid": "val", "test": "train"}


class VOC2012(_reader.Reader):
    """A sample is an RGB photograph and the image of its pixels' classes. Only the first is transformed."""

    def __init__(
        self,
        data_file: Any = None,
        mode: str = "train",
        transform: Any = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        super().__init__(mode, _SETS, transform, backend)
        [self.data_file] = self._locate("voc2012", download, data_file=(data_file, _ARCHIVE))
        listing = f"{_ROOT}/ImageSets/Segmentation/{_SETS[self.mode]}.txt"
        with _published.reading(self.data_file, _ARCHIVE.name):
            names = (
                _published.members(self.data_file, lambda name: name.endswith(listing))[listing]
                .decode()
                .split()
            )
            self.data = [f"{_ROOT}/JPEGImages/{name}.jpg" for name in names]
            self.labels = [f"{_ROOT}/SegmentationClass/{name}.png" for name in names]
            wanted = {*self.data, *self.labels}
            files = _published.members(self.data_file, lambda name: name.removeprefix("./") in wanted)
            self._files = {name: files[name] for name in wanted}

    def __getitem__(self, idx: int) -> tuple[Any, Any]:
        picture, label = (
            Image.open(io.BytesIO(self._files[names[idx]])) for names in (self.data, self.labels)
        )
        if self.backend == "pil":
            return self._finish(picture), label
        return self._finish(np.array(picture)), np.array(label).astype(self.dtype)

    def __len__(self) -> int:
        return len(self.data)
