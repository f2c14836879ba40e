"""What the datasets of labelled sound files share."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...io import Dataset
from ...nn import Layer
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from ...utils._fetching import paddle_cache
from ...utils.download import get_path_from_url
from ..backends.wave_backend import load
from ..features import MFCC, LogMelSpectrogram, MelSpectrogram, Spectrogram

_FEATURES: dict[str, Any] = {
    "raw": None,
    "melspectrogram": MelSpectrogram,
    "mfcc": MFCC,
    "logmelspectrogram": LogMelSpectrogram,
    "spectrogram": Spectrogram,
}


class AudioClassificationDataset(Dataset[tuple[Tensor, int]]):
    """Pairs of a file's first channel, or its features, and a label. `kwargs` go to the feature's layer."""

    def __init__(
        self,
        files: list[str],
        labels: list[int],
        feat_type: str = "raw",
        sample_rate: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__()
        if feat_type not in _FEATURES:
            raise RuntimeError(f"feat_type is {feat_type!r}, but must be one of {', '.join(_FEATURES)}.")
        self.files, self.labels, self.feat_type, self.feat_config = files, labels, feat_type, kwargs
        self.sample_rate = sample_rate  # becomes that of the file which was read last
        self._layers: dict[int, Layer] = {}

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, idx: int) -> tuple[Tensor, int]:
        channels, rate = load(self.files[idx])
        waveform, self.sample_rate = C.unbind(channels, 0)[0], rate
        if (feature := _FEATURES[self.feat_type]) is None:
            return waveform, self.labels[idx]
        if rate not in self._layers:
            self._layers[rate] = feature(
                **({} if feature is Spectrogram else {"sr": rate}), **self.feat_config
            )
        return self._layers[rate](waveform), self.labels[idx]


def _unpacked(archive: Mapping[str, str], *needed: str) -> Path:
    """Return the folder of datasets, after fetching an archive into it if any `needed` path is missing."""
    home = paddle_cache("dataset")
    if not all((home / path).exists() for path in needed):
        get_path_from_url(archive["url"], str(home), archive.get("md5"))
    return home


def _require_fold(caller: str, split: int, count: int) -> None:
    if split not in range(1, count + 1):
        raise AssertionError(f"{caller}: split must be a whole number from 1 to {count}, not {split!r}.")
