"""Boston's house prices as readers. A sample is 13 features and a price, in float64."""

from __future__ import annotations

from ..reader import Reader

feature_names = "CRIM ZN INDUS CHAS NOX RM AGE DIS RAD TAX PTRATIO B LSTAT".split()  # noqa: SIM905


def _reader(mode: str) -> Reader:
    from ..text import UCIHousing

    table = UCIHousing(mode=mode).data
    return lambda: ((row[:-1], row[-1:]) for row in table)


def train() -> Reader:
    """Return a reader of the first 80% of the rows."""
    return _reader("train")


def test() -> Reader:
    """Return a reader of the last 20% of the rows."""
    return _reader("test")
