"""Karol Piczak's ESC-50."""

from __future__ import annotations

import csv
from typing import Any

from .dataset import AudioClassificationDataset, _require_fold, _unpacked

_CLASSES = """Dog|Rooster|Pig|Cow|Frog|Cat|Hen|Insects (flying)|Sheep|Crow
Rain|Sea waves|Crackling fire|Crickets|Chirping birds
Water drops|Wind|Pouring water|Toilet flush|Thunderstorm
Crying baby|Sneezing|Clapping|Breathing|Coughing|Footsteps|Laughing|Brushing teeth|Snoring|Drinking, sipping
Door knock|Mouse click|Keyboard typing|Door, wood creaks|Can opening
Washing machine|Vacuum cleaner|Clock alarm|Clock tick|Glass breaking
Helicopter|Chainsaw|Siren|Car horn|Engine|Train|Church bells|Airplane|Fireworks|Hand saw"""


class ESC50(AudioClassificationDataset):
    """Sounds of 50 classes, in five folds. The mode "train" has all but `split`, any other only that."""

    archive = {  # noqa: RUF012
        "url": "https://paddleaudio.bj.bcebos.com/datasets/ESC-50-master.zip",
        "md5": "7771e4b9d86d0945acce719c7a59305a",
    }
    label_list = _CLASSES.replace("\n", "|").split("|")
    meta = "ESC-50-master/meta/esc50.csv"
    audio_path = "ESC-50-master/audio"

    def __init__(
        self,
        mode: str = "train",
        split: int = 1,
        feat_type: str = "raw",
        archive: dict[str, str] | None = None,
        **kwargs: Any,
    ) -> None:
        _require_fold("ESC50", split, 5)
        home = _unpacked(archive or self.archive, self.meta, self.audio_path)
        with open(home / self.meta, newline="", encoding="utf-8") as table:
            rows = [row for row in csv.DictReader(table) if (int(row["fold"]) != split) == (mode == "train")]
        files = [str(home / self.audio_path / row["filename"]) for row in rows]
        super().__init__(files, [int(row["target"]) for row in rows], feat_type, **kwargs)
