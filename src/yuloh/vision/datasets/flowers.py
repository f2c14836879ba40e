"""Oxford's 102 flowers."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from PIL import Image

from ...io import _published
from . import _reader

# As in Paddle, training takes the published test set, which is the largest.
_SETS = {"train": "tstid", "valid": "valid", "test": "trnid"}
_DATA = _published.Published(
    "https://paddlemodels.bj.bcebos.com/flowers/102flowers.tgz", "52808999861908f626f3c1f4e79d11fa"
)
_LABEL = _published.Published(
    "https://paddlemodels.bj.bcebos.com/flowers/imagelabels.mat", "e0620be6f572b9609742df49c70aed4d"
)
_SETID = _published.Published(
    "https://paddlemodels.bj.bcebos.com/flowers/setid.mat", "a5357ecc9cb78c4bef273ce3793fc85c"
)


class Flowers(_reader.Reader):
    """A sample is an RGB photograph and its label from 1 to 102, an int64 array of shape [1]."""

    def __init__(
        self,
        data_file: Any = None,
        label_file: Any = None,
        setid_file: Any = None,
        mode: str = "train",
        transform: Any = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        from scipy.io import loadmat

        super().__init__(mode, _SETS, transform, backend)
        data_file, label_file, setid_file = self._locate(
            "flowers",
            download,
            data_file=(data_file, _DATA),
            label_file=(label_file, _LABEL),
            setid_file=(setid_file, _SETID),
        )
        with _published.reading(label_file, "imagelabels.mat"):
            self.labels = loadmat(label_file)["labels"][0]
        with _published.reading(setid_file, "setid.mat"):
            self.indexes = loadmat(setid_file)[_SETS[self.mode]][0]
        numbers = {f"jpg/image_{number:05}.jpg": int(number) for number in self.indexes}
        with _published.reading(data_file, "102flowers.tgz"):
            files = _published.members(data_file, lambda name: name.removeprefix("./") in numbers)
            self._files = {number: files[name] for name, number in numbers.items()}

    def __getitem__(self, idx: int) -> tuple[Any, Any]:
        number = int(self.indexes[idx])
        picture = Image.open(io.BytesIO(self._files[number]))
        label = np.array([self.labels[number - 1]], np.int64)
        return self._finish(picture if self.backend == "pil" else np.array(picture)), label

    def __len__(self) -> int:
        return len(self.indexes)
