"""Rearranging LoD sequences, without arithmetic on their values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.dtypes import INDICES, INT64
from ..ir import ArrayType
from .declare import Array, Op, TensorArray, TensorType, op
from .lod import checked_lod, counted_offsets, join_ranges, locate_rows, make_lod, offsets_of, only_offsets
from .pieces import require_integers, require_positive, require_rows, require_shape
from .rules import require_rank, unknown
from .sampling import Make, Sample, Samples

Sequences = tuple[Array, TensorArray]

_WITH_LOD = ("out", "out_lod")
_REASON = "Paddle 3 cannot run this op eagerly"


def _other_rows(op: Op, x: TensorType) -> tuple[TensorType, ArrayType]:
    require_rows(op, "x", x)
    return TensorType((unknown(), *x.shape[1:]), x.dtype), ArrayType()


def _column(*values: int) -> Array:
    return np.array(values, np.int64).reshape(-1, 1)


def _require_one_each(op: Op, name: str, count: int, sequences: int) -> None:
    if count != sequences:
        raise ValueError(f"{op.name}: {name} has {count} entries, but there are {sequences} sequences.")


@op(infer=_other_rows, outputs=_WITH_LOD, data_dependent=True)
def sequence_expand(
    x: Array, y: Array, ref_level: int = -1, lod: TensorArray | None = None, y_lod: TensorArray | None = None
) -> Sequences:
    """Repeat each sequence of `x` (each row, without a LoD) as often as that of `y` is long."""
    levels = checked_lod("sequence_expand", "y", y_lod, len(y) if y.ndim else 0)
    if not -1 <= ref_level < len(levels):
        raise ValueError(f"sequence_expand: ref_level is {ref_level}, but y has {len(levels)} LoD levels.")
    repeats = np.diff(levels[ref_level])
    if not len(repeats):
        return x, lod or []
    offsets = only_offsets("sequence_expand", "x", lod, len(x)) if lod else np.arange(len(x) + 1)
    _require_one_each(sequence_expand, "x", len(offsets) - 1, len(repeats))
    rows, expanded = join_ranges(offsets[:-1].repeat(repeats), np.diff(offsets).repeat(repeats))
    return x[rows], [expanded] if lod else []


@sequence_expand.samples
def sequence_expand_samples(make: Make) -> Samples:
    x, y, y_lod = _column(1, 2, 3), make([4, 1]), make_lod([0, 2, 3], [0, 1, 1, 4])
    yield Sample("rows", x, y, y_lod=y_lod).expecting((_column(1, 3, 3, 3), []), _REASON)
    yield Sample("sequences", x, y, 0, make_lod([0, 2, 3]), y_lod).expecting(
        (_column(1, 2, 1, 2, 3), make_lod([0, 2, 4, 5])), _REASON
    )
    yield Sample("mismatch", x, y, 0, y_lod=y_lod).raises(ValueError, "3 entries, but there are 2")


@op(infer=_other_rows, outputs=_WITH_LOD, data_dependent=True)
def sequence_expand_as(x: Array, y: Array, y_lod: TensorArray | None = None) -> Sequences:
    offsets = only_offsets("sequence_expand_as", "y", y_lod, len(y) if y.ndim else 0)
    _require_one_each(sequence_expand_as, "x", len(x), len(offsets) - 1)
    return x.repeat(np.diff(offsets), axis=0), [offsets]


@sequence_expand_as.samples
def sequence_expand_as_samples(make: Make) -> Samples:
    lod = make_lod([0, 2, 2, 3])
    yield Sample("plain", _column(1, 2, 3), make([3, 1]), lod).expecting((_column(1, 1, 3), lod), _REASON)


def _concat_types(op: Op, x: list[TensorType], counts: list[TensorType]) -> tuple[TensorType, ArrayType]:
    types = _other_rows(op, x[0])
    for part, lengths in zip(x, counts, strict=True):
        require_shape(op, "each of x", part, None, *x[0].shape[1:])
        require_shape(op, "the lengths of each input's sequences", lengths, counts[0].size)
    return types


@op(infer=_concat_types, outputs=_WITH_LOD, data_dependent=True)
def sequence_concat(x: list[Array], counts: list[Array]) -> Sequences:
    """Join the first sequences of all inputs, then the second ones... `counts` are their lengths."""
    pairs = zip(x, counts, strict=True)
    offsets = [counted_offsets("sequence_concat", "counts", lengths, len(part)) for part, lengths in pairs]
    sequence = np.concatenate([locate_rows(level)[0] for level in offsets])
    return np.concatenate(x)[np.argsort(sequence, kind="stable")], [np.sum(offsets, axis=0)]


@sequence_concat.samples
def sequence_concat_samples(make: Make) -> Samples:
    parts, counts = (
        [_column(1, 2, 3), _column(7, 8)],
        [make.values([1, 2], "int32"), make.values([2, 0], "int32")],
    )
    yield Sample("plain", parts, counts).expecting((_column(1, 7, 8, 2, 3), make_lod([0, 3, 5])), _REASON)
    yield Sample("uneven", parts, [counts[0], counts[1][:1]]).raises(ValueError, r"must have shape \[2\]")


def _same_rows(op: Op, x: TensorType) -> TensorType:
    require_rows(op, "x", x)
    return x


@op(infer=_same_rows)
def sequence_reverse(x: Array, lod: TensorArray | None = None) -> Array:
    offsets = only_offsets("sequence_reverse", "x", lod, len(x))
    sequence, position = locate_rows(offsets)
    return x[offsets[sequence + 1] - 1 - position]


@sequence_reverse.samples
def sequence_reverse_samples(make: Make) -> Samples:
    x = _column(1, 2, 3, 4, 5)
    yield Sample("plain", x, make_lod([0, 2, 2, 5])).expecting(_column(2, 1, 5, 4, 3), _REASON)
    yield Sample("nested", x, make_lod([0, 1], [0, 5])).raises(ValueError, "must have one level")


def _pad_types(op: Op, x: TensorType, pad_value: TensorType, padded_length: int) -> tuple[Any, ...]:
    require_rows(op, "x", x)
    if pad_value.size != 1:
        require_shape(op, "pad_value", pad_value, *x.shape[1:])
    count, steps = unknown(), unknown() if padded_length < 0 else padded_length
    return TensorType((count, steps, *x.shape[1:]), x.dtype), TensorType((count,), INT64)


@op(infer=_pad_types, outputs=("out", "length"), data_dependent=True)
def sequence_pad(
    x: Array, pad_value: Array, padded_length: int = -1, lod: TensorArray | None = None
) -> tuple[Array, Array]:
    offsets, *inner = checked_lod("sequence_pad", "x", lod, len(x))
    for level in inner:
        offsets = level[offsets]
    lengths = np.diff(offsets)
    longest = int(lengths.max(initial=0))
    if 0 <= padded_length < longest:
        raise ValueError(
            f"sequence_pad: padded_length is {padded_length}, but a sequence has {longest} rows."
        )
    out = np.empty((len(lengths), max(padded_length, longest), *x.shape[1:]), x.dtype)
    out[...] = pad_value.reshape(()) if pad_value.size == 1 else pad_value
    out[locate_rows(offsets)] = x
    return out, lengths


@sequence_pad.samples
def sequence_pad_samples(make: Make) -> Samples:
    x, fill, lod = _column(1, 2, 3), make.values([9], "int64"), make_lod([0, 1, 3])
    padded = _column(1, 9, 2, 3).reshape(2, 2, 1), make.values([1, 2], "int64")
    yield Sample("longest", x, fill, lod=lod).expecting(padded, _REASON)
    yield Sample("short", x, fill, 1, lod).raises(ValueError, "a sequence has 2 rows")


def _unpad_types(op: Op, x: TensorType, length: TensorType) -> tuple[TensorType, ArrayType]:
    if x.ndim < 2:
        raise ValueError(f"sequence_unpad: x must be [sequences, steps, ...], but has shape {list(x.shape)}.")
    require_integers(op, "length", length)
    return TensorType((unknown(), *(x.shape[2:] or (1,))), x.dtype), ArrayType()


def unpadded_lengths(op: Op, name: str, lengths: Array, padded: Array) -> Array:
    """Return, as a vector, the lengths of the sequences in `padded`, which is [sequences, steps, ...]."""
    _require_one_each(op, name, lengths.size, len(padded))
    if ((lengths < 0) | (lengths > padded.shape[1])).any():
        raise ValueError(
            f"{op.name}: {name} must be from 0 to {padded.shape[1]}, the padded length, but goes from "
            f"{lengths.min()} to {lengths.max()}."
        )
    return lengths.ravel().astype(np.int64)


@op(infer=_unpad_types, outputs=_WITH_LOD, data_dependent=True)
def sequence_unpad(x: Array, length: Array) -> Sequences:
    offsets = offsets_of(unpadded_lengths(sequence_unpad, "length", length, x))
    rows = x[locate_rows(offsets)]
    return rows[:, None] if x.ndim == 2 else rows, [offsets]


@sequence_unpad.samples
def sequence_unpad_samples(make: Make) -> Samples:
    x = make.values([[1, 9], [2, 3]], "int64")
    yield Sample("plain", x, make.values([1, 2], "int64")).expecting(
        (_column(1, 2, 3), make_lod([0, 1, 3])), _REASON
    )
    yield Sample("long", x, make.values([1, 3], "int64")).raises(ValueError, "from 0 to 2")


def _reshape_types(op: Op, x: TensorType, new_dim: int) -> tuple[TensorType, ArrayType]:
    require_rank(op, "x", x, 2)
    require_positive(op, new_dim=new_dim)
    return TensorType((unknown(), new_dim), x.dtype), ArrayType()


@op(infer=_reshape_types, outputs=_WITH_LOD, data_dependent=True)
def sequence_reshape(x: Array, new_dim: int, lod: TensorArray | None = None) -> Sequences:
    offsets, spare = np.divmod(only_offsets("sequence_reshape", "x", lod, len(x)) * x.shape[1], new_dim)
    if spare.any():
        raise ValueError(
            f"sequence_reshape: sequence {spare.nonzero()[0][0] - 1} cannot fill rows of {new_dim}."
        )
    return x.reshape(-1, new_dim), [offsets]


@sequence_reshape.samples
def sequence_reshape_samples(make: Make) -> Samples:
    x, lod = make([6, 2]), make_lod([0, 2, 6])
    yield Sample("wider", x, 4, lod).expecting((x.reshape(3, 4), make_lod([0, 1, 3])), _REASON)
    yield Sample("ragged", x, 3, lod).raises(ValueError, "sequence 0 cannot fill rows of 3")


def _slice_types(op: Op, x: TensorType, offset: TensorType, length: TensorType) -> tuple[Any, ...]:
    require_integers(op, "offset", offset)
    require_integers(op, "length", length)
    return _other_rows(op, x)


@op(infer=_slice_types, outputs=_WITH_LOD, data_dependent=True)
def sequence_slice(x: Array, offset: Array, length: Array, lod: TensorArray | None = None) -> Sequences:
    offsets = only_offsets("sequence_slice", "x", lod, len(x))
    _require_one_each(sequence_slice, "offset", offset.size, len(offsets) - 1)
    _require_one_each(sequence_slice, "length", length.size, len(offsets) - 1)
    offset, length, sizes = offset.ravel(), length.ravel(), np.diff(offsets)
    for index in np.flatnonzero((offset < 0) | (length < 0) | (length > sizes - offset)):
        raise ValueError(
            f"sequence_slice: sequence {index} has {sizes[index]} rows, so {length[index]} from row "
            f"{offset[index]} do not fit."
        )
    rows, sliced = join_ranges(offsets[:-1] + offset, length)
    return x[rows], [sliced]


@sequence_slice.samples
def sequence_slice_samples(make: Make) -> Samples:
    x, lod = _column(1, 2, 3, 4, 5), make_lod([0, 2, 5])
    yield Sample("plain", x, _column(0, 1), _column(1, 2), lod).expecting(
        (_column(1, 4, 5), make_lod([0, 1, 3])), _REASON
    )
    yield Sample("beyond", x, _column(1, 1), _column(2, 2), lod).raises(ValueError, "sequence 0 has 2 rows")


def _enumerate_type(op: Op, x: TensorType, win_size: int) -> TensorType:
    require_shape(op, "x", x, None, 1)
    require_positive(op, win_size=win_size)
    return TensorType((x.shape[0], win_size), x.dtype)


@op(infer=_enumerate_type, dtypes=INDICES)
def sequence_enumerate(x: Array, win_size: int, pad_value: int = 0, lod: TensorArray | None = None) -> Array:
    """Return the n-gram that starts at each token."""
    offsets = only_offsets("sequence_enumerate", "x", lod, len(x))
    rows = np.arange(len(x))[:, None] + np.arange(win_size)
    return np.where(rows < offsets[locate_rows(offsets)[0] + 1, None], x.take(rows, mode="clip"), pad_value)


@sequence_enumerate.samples
def sequence_enumerate_samples(make: Make) -> Samples:
    yield Sample("pairs", _column(1, 2, 3), 2, 9, make_lod([0, 2, 3])).expecting(
        make.values([[1, 2], [2, 9], [3, 9]], "int64"), _REASON
    )


def _erase_types(op: Op, x: TensorType) -> tuple[TensorType, ArrayType]:
    require_shape(op, "x", x, None, 1)
    return _other_rows(op, x)


@op(infer=_erase_types, outputs=_WITH_LOD, dtypes=INDICES, data_dependent=True)
def sequence_erase(x: Array, tokens: Sequence[int], lod: TensorArray | None = None) -> Sequences:
    *outer, offsets = checked_lod("sequence_erase", "x", lod, len(x))
    kept = ~np.isin(x[:, 0], tokens)
    return x[kept], [*outer, offsets_of(kept)[offsets]]


@sequence_erase.samples
def sequence_erase_samples(make: Make) -> Samples:
    yield Sample("plain", _column(1, 2, 3, 2, 4), [2, 3], make_lod([0, 2, 4, 5])).expecting(
        (_column(1, 4), make_lod([0, 1, 1, 2])), _REASON
    )
