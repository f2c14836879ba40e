"""What a check finds."""

from __future__ import annotations

import textwrap
from typing import Any, Literal, NamedTuple

# An optional part is "missing" if it is not there, and "unusable" if it is there and cannot run.
# "failed" is a wrong result, or a fault in a part that every program needs.
Status = Literal["ok", "missing", "unusable", "failed"]

_LABEL_WIDTH = 22
REPORT_IT = "Report this, with the output of `yuloh doctor --json`."


class Finding(NamedTuple):
    name: str
    status: Status
    summary: str
    fix: str = ""
    details: dict[str, Any] | None = None  # the summary's facts, for programs

    def __str__(self) -> str:
        label = f"{self.name:<12}{self.status}".ljust(_LABEL_WIDTH)
        text = f"{self.summary}\nFix: {self.fix}" if self.fix else self.summary
        return label + textwrap.indent(text, " " * _LABEL_WIDTH).lstrip()


def install(extra: str) -> str:
    return f'pip install "yuloh[{extra}]"'
