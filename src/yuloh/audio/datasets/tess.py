"""The Toronto emotional speech set."""

from __future__ import annotations

from typing import Any

from .dataset import AudioClassificationDataset, _require_fold, _unpacked


class TESS(AudioClassificationDataset):
    """Words spoken with seven emotions. The mode "train" has all folds but `split`, any other only that.

    Files are dealt into `n_folds` folds in the order of their paths.
    """

    archive = {  # noqa: RUF012
        "url": "https://bj.bcebos.com/paddleaudio/datasets/TESS_Toronto_emotional_speech_set.zip",
        "md5": "1465311b24d1de704c4c63e4ccc470c7",
    }
    label_list = ["angry", "disgust", "fear", "happy", "neutral", "ps", "sad"]  # noqa: RUF012
    audio_path = "TESS_Toronto_emotional_speech_set"

    def __init__(
        self,
        mode: str = "train",
        n_folds: int = 5,
        split: int = 1,
        feat_type: str = "raw",
        archive: dict[str, str] | None = None,
        **kwargs: Any,
    ) -> None:
        _require_fold("TESS", split, n_folds)
        folder = _unpacked(archive or self.archive, self.audio_path) / self.audio_path
        paths = [
            path
            for index, path in enumerate(sorted(folder.rglob("*.wav")))
            if (index % n_folds + 1 != split) == (mode == "train")
        ]
        emotions = [path.stem.rpartition("_")[2] for path in paths]
        for path, emotion in zip(paths, emotions, strict=True):
            if emotion not in self.label_list:
                raise ValueError(f"TESS: the name of {path} does not end in one of {self.label_list}.")
        super().__init__([*map(str, paths)], [*map(self.label_list.index, emotions)], feat_type, **kwargs)
