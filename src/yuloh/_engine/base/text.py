"""Showing text that came from a file."""

from __future__ import annotations

import re

# Terminal controls, line breaks, marks that reverse the direction of text, and what UTF-8 cannot encode.
_UNSAFE = "[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """Return one line that a terminal shows and does not act on."""
    return re.sub(_UNSAFE, lambda match: ascii(match[0])[1:-1], text)
