"""A file's `share_data`, which is a copy except that fine-tuning must send no gradient through it."""

from __future__ import annotations

from ..base.dtypes import INEXACT
from ..ir import ArrayType, Value, ops


def detached(value: Value) -> Value:
    is_literal = value.data is not None and not value.name
    if is_literal or isinstance(value.type, ArrayType) or (value.type and value.dtype not in INEXACT):
        return value
    return ops.share_data(value)
