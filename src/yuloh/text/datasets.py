"""Readers for a table of house prices, film reviews and the Penn Treebank."""

from __future__ import annotations

import re
import string
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..framework._dtypes import get_default_dtype
from ..io import _published
from ..io._checks import require

__all__ = ["Imdb", "Imikolov", "UCIHousing"]

_HOST = "https://dataset.bj.bcebos.com"
_MODES = ("train", "test")
_UNKNOWN = "<unk>"


def _numbered(texts: Iterable[list[Any]], cutoff: int) -> dict[Any, int]:
    """Number the words that occur more than `cutoff` times, commonest first, and then the unknown word."""
    counts = Counter(word for text in texts for word in text)
    kept = [word for word, count in counts.items() if count > cutoff]
    kept.sort(key=lambda word: (-counts[word], word.encode() if isinstance(word, str) else word))
    return {word: number for number, word in enumerate([*kept, _UNKNOWN])}


class UCIHousing(_published.PublishedDataset):
    """Boston's house prices: 13 centred and scaled features, and a price. The first 80% are for training."""

    _file = _published.Published(
        "http://paddlemodels.bj.bcebos.com/uci_housing/housing.data", "d4accdce7a25600298819f8e28e8d593"
    )

    def __init__(self, data_file: Any = None, mode: str = "train", download: bool = True) -> None:
        super().__init__(mode, _MODES)
        [self.data_file] = self._locate("uci_housing", download, data_file=(data_file, self._file))
        with _published.reading(self.data_file, "a table of 14 columns"):
            table = np.array(Path(self.data_file).read_text().split(), np.float64).reshape(-1, 14)
            features = table[:, :-1]
            features[:] = (features - features.mean(0)) / np.ptp(features, 0)
        split = int(len(table) * 0.8)
        self.data = table[:split] if self.mode == "train" else table[split:]
        self.dtype = get_default_dtype()

    def __getitem__(self, idx: int) -> tuple[Any, Any]:
        return self.data[idx][:-1].astype(self.dtype), self.data[idx][-1:].astype(self.dtype)

    def __len__(self) -> int:
        return len(self.data)


class Imdb(_published.PublishedDataset):
    """Film reviews. A sample is the words' numbers, and [0] if it is favourable or [1] if not.

    `word_idx` numbers the words, as bytes, that occur more than `cutoff` times in both modes together.
    """

    _file = _published.Published(f"{_HOST}/imdb%2FaclImdb_v1.tar.gz", "7c2ac02c03563afcf9b574c7e56c153a")
    _review = re.compile(r"aclImdb/(train|test)/(pos|neg)/.*\.txt$")

    def __init__(
        self, data_file: Any = None, mode: str = "train", cutoff: int = 150, download: bool = True
    ) -> None:
        super().__init__(mode, _MODES)
        [self.data_file] = self._locate("imdb", download, data_file=(data_file, self._file))
        with _published.reading(self.data_file, "aclImdb_v1.tar.gz"):
            files = _published.members(self.data_file, lambda name: bool(self._review.search(name)))
            if not files:
                raise ValueError("it has no reviews.")
        marks = string.punctuation.encode()
        reviews = {name: text.translate(None, marks).lower().split() for name, text in files.items()}
        self.word_idx = _numbered(reviews.values(), cutoff)
        self.docs: list[list[int]] = []
        self.labels: list[int] = []
        for label, folder in enumerate(("pos", "neg")):
            for name, words in reviews.items():
                if f"aclImdb/{self.mode}/{folder}/" in name:
                    self.docs.append([self.word_idx.get(word, self.word_idx[_UNKNOWN]) for word in words])
                    self.labels.append(label)

    def __getitem__(self, idx: int) -> tuple[Any, Any]:
        return np.array(self.docs[idx], np.int64), np.array([self.labels[idx]], np.int64)

    def __len__(self) -> int:
        return len(self.docs)


class Imikolov(_published.PublishedDataset):
    """The Penn Treebank, as numbered words.

    An "NGRAM" sample is `window_size` neighbours. A "SEQ" sample is a sentence and the same shifted by one
    word, and a positive `window_size` leaves out longer ones.
    """

    _file = _published.Published(
        f"{_HOST}/imikolov%2Fsimple-examples.tgz", "30177ea32e27c525793142b6bf2c8e2d"
    )

    def __init__(
        self,
        data_file: Any = None,
        data_type: str = "NGRAM",
        window_size: int = -1,
        mode: str = "train",
        min_word_freq: int = 50,
        download: bool = True,
    ) -> None:
        super().__init__(mode, _MODES)
        self.data_type, self.window_size, self.min_word_freq = data_type.upper(), window_size, min_word_freq
        require(self.data_type in ("NGRAM", "SEQ"), f"data_type must be NGRAM or SEQ, not {data_type!r}.")
        require(self.data_type == "SEQ" or window_size > 0, "NGRAM needs a positive window_size.")
        [self.data_file] = self._locate("imikolov", download, data_file=(data_file, self._file))
        with _published.reading(self.data_file, "simple-examples.tgz"):
            paths = {part: f"simple-examples/data/ptb.{part}.txt" for part in ("train", "valid", self.mode)}
            files = _published.members(self.data_file, lambda name: name.endswith(tuple(paths.values())))
            texts = {
                part: [["<s>", *line.split(), "<e>"] for line in files[path].splitlines()]
                for part, path in paths.items()
            }
        self.word_idx = _numbered(texts["train"] + texts["valid"], min_word_freq)
        self.data: list[tuple[Any, ...]] = []
        for words in texts[self.mode]:
            numbers = [self.word_idx.get(word, self.word_idx[_UNKNOWN]) for word in words]
            if self.data_type == "NGRAM":
                starts = range(len(numbers) - window_size + 1)
                self.data += (tuple(numbers[start : start + window_size]) for start in starts)
            elif not 0 < window_size < len(numbers) - 1:
                self.data.append((numbers[:-1], numbers[1:]))

    def __getitem__(self, idx: int) -> tuple[Any, ...]:
        return tuple(np.array(ids, np.int64) for ids in self.data[idx])

    def __len__(self) -> int:
        return len(self.data)
