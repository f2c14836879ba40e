"""LoD: the offsets that cut a tensor's rows into sequences.

A LoD is a list of int64 arrays, one per level. The last level indexes rows and each other level indexes the
sequences of the next. It is no part of a tensor: ops take it after Paddle's parameters, and return it last.
Detection ops take counts of rows instead, which `lod_to_counts` and `counts_to_lod` convert.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from ..base.dtypes import INDICES, INT32
from ..ir import ArrayType
from .declare import Array, Op, Scalar, TensorArray, TensorType, op
from .pieces import require_rows
from .rules import unknown
from .sampling import Make, Sample, Samples

Integers = Sequence[int] | Array


def make_lod(*levels: Integers) -> TensorArray:
    return [np.asarray(level, np.int64) for level in levels]


def checked_lod(op: str, name: str, lod: TensorArray | None, rows: int) -> TensorArray:
    """Return the LoD of the input `name`, which has `rows` rows, or say what is wrong with it."""
    if not lod:
        raise ValueError(
            f"{op}: {name} has no LoD, so its sequences are unknown. Set one on the model's input, such as "
            "[[0, 2, 5]] for sequences of two and three rows."
        )
    levels = make_lod(*lod)
    for depth in reversed(range(len(levels))):
        level = levels[depth]
        if level.ndim != 1 or not level.size or level[0] != 0 or (level[1:] < level[:-1]).any():
            raise ValueError(f"{op}: the LoD offsets of {name} must ascend from 0, but are {_brief(level)}.")
        if level[-1] != rows:
            counted = "rows" if depth == len(levels) - 1 else "sequences in the next level"
            raise ValueError(
                f"{op}: the LoD offsets of {name}, {_brief(level)}, end at {level[-1]}, but there are {rows} "
                f"{counted}."
            )
        rows = len(level) - 1
    return levels


def _brief(level: Array) -> str:
    return np.array2string(level, separator=", ", threshold=20)


def row_offsets(op: str, name: str, lod: TensorArray | None, rows: int) -> Array:
    """Return the offsets of the innermost sequences."""
    return checked_lod(op, name, lod, rows)[-1]


def only_offsets(op: str, name: str, lod: TensorArray | None, rows: int) -> Array:
    """Return the offsets of an input whose sequences cannot be nested."""
    levels = checked_lod(op, name, lod, rows)
    if len(levels) != 1:
        raise ValueError(f"{op}: the LoD of {name} must have one level, but has {len(levels)}.")
    return levels[0]


def counted_offsets(op: str, name: str, counts: Array | None, rows: int) -> Array:
    """Return the offsets that the input `name` describes, by the number of rows in each image or sequence."""
    if counts is None:
        raise ValueError(f"{op}: {name} is needed, to tell which rows belong to which image.")
    if ((counts < 0) | (counts > rows)).any() or counts.sum() != rows:
        raise ValueError(f"{op}: {name} is {_brief(counts)}, but must be counts that add up to {rows} rows.")
    return offsets_of(counts.ravel())


def offsets_of(lengths: Integers) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(np.asarray(lengths, np.int64), out=offsets[1:])
    return offsets


def spans(offsets: Array) -> Iterable[slice]:
    """Return the rows of each sequence."""
    return itertools.starmap(slice, itertools.pairwise(offsets.tolist()))


def locate_rows(offsets: Array) -> tuple[Array, Array]:
    """Return each row's sequence, and its position in that sequence."""
    sequence = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return sequence, np.arange(len(sequence)) - offsets[sequence]


def join_ranges(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Return the rows of these ranges, end to end, and the offsets that cut them apart again."""
    offsets = offsets_of(lengths)
    sequence, position = locate_rows(offsets)
    return starts[sequence] + position, offsets


def _counts_type(op: Op, x: TensorType) -> TensorType:
    require_rows(op, "x", x)
    return TensorType((unknown(),), INT32)


@op(infer=_counts_type, data_dependent=True)
def lod_to_counts(x: Array, lod: TensorArray | None, reader: str = "lod_to_counts", name: str = "x") -> Array:
    """Count the rows of each innermost sequence. Errors are about the input `name` of the op `reader`."""
    return np.diff(row_offsets(reader, name, lod, len(x)))


@lod_to_counts.samples
def lod_to_counts_samples(make: Make) -> Samples:
    yield Sample("nested", make([5, 2]), make_lod([0, 3], [0, 2, 2, 5])).expecting(
        make.values([2, 0, 3], "int32"), "Paddle has no such op"
    )
    yield Sample("no_lod", make([5, 2]), [], "roi_pool", "ROIs").raises(
        ValueError, "roi_pool: ROIs has no LoD"
    )


@op(infer=lambda: ArrayType(), outputs=("out_lod",), dtypes=INDICES, data_dependent=True)
def counts_to_lod(counts: Array) -> TensorArray:
    return [offsets_of(counts.ravel())]


@counts_to_lod.samples
def counts_to_lod_samples(make: Make) -> Samples:
    yield Sample("plain", make.values([2, 0, 3], "int32")).expecting(
        make_lod([0, 2, 2, 5]), "Paddle has no such op"
    )


def _lod_reset_types(op: Op, x: TensorType) -> tuple[TensorType, ArrayType]:
    require_rows(op, "x", x)
    return x, ArrayType()


@op(infer=_lod_reset_types, outputs=("out", "out_lod"), data_dependent=True)
def lod_reset(
    x: Array,
    y: Array | None = None,
    target_lod: Sequence[int] = (),
    append: bool = False,
    lod: TensorArray | None = None,
    y_lod: TensorArray | None = None,
) -> tuple[Array, TensorArray]:
    """Give `x` the LoD of `y`. Failing that, the values of `y`, or else `target_lod`, are the offsets."""
    if y is not None and y_lod:
        return x, checked_lod("lod_reset", "y, when put on x", y_lod, len(x))
    level = checked_lod("lod_reset", "the result", make_lod(target_lod if y is None else y.ravel()), len(x))
    return x, [*lod, *level] if append and lod else level


@lod_reset.samples
def lod_reset_samples(make: Make) -> Samples:
    x, offsets, nested = make([4, 1]), make.values([0, 1, 4], "int32"), make_lod([0, 2], [0, 3, 4])
    reason = "only a program can run this op in Paddle"
    yield Sample("attribute", x, None, [0, 2, 4]).expecting((x, make_lod([0, 2, 4])), reason)
    yield Sample("values", x, offsets, y_lod=[]).expecting((x, make_lod([0, 1, 4])), reason)
    yield Sample("copied", x, x, y_lod=nested).expecting((x, nested), reason)
    yield Sample("appended", x, None, [0, 3, 4], True, nested[:1]).expecting((x, nested), reason)
    yield Sample("short", x, None, [0, 3]).raises(ValueError, "end at 3, but there are 4 rows")


# The LoDs of a tensor array's elements travel in a second array, each flattened to its number of levels,
# their lengths, and then their offsets.


@op(infer=lambda: ArrayType(), outputs=("out_lods",), data_dependent=True)
def with_lod_at(lods: TensorArray, lod: TensorArray, i: Scalar) -> TensorArray:
    index, flat = int(i), np.concatenate(make_lod([len(lod), *map(len, lod)], *lod))
    return [*lods[:index], *make_lod([0]) * (index - len(lods)), flat, *lods[index + 1 :]]


@with_lod_at.samples
def with_lod_at_samples(make: Make) -> Samples:
    yield Sample("past_the_end", [], make_lod([0, 1], [0, 3]), 1).expecting(
        make_lod([0], [2, 2, 2, 0, 1, 0, 3]), "Paddle has no such op"
    )


@op(infer=lambda: ArrayType(), outputs=("out_lod",), data_dependent=True)
def lod_at(lods: TensorArray, i: Scalar) -> TensorArray:
    if not 0 <= i < len(lods):
        return []
    count, *rest = lods[int(i)].tolist()
    return make_lod(*(rest[span] for span in spans(count + offsets_of(rest[:count]))))


@lod_at.samples
def lod_at_samples(make: Make) -> Samples:
    lods, reason = make_lod([0], [2, 2, 3, 0, 2, 0, 1, 3]), "Paddle has no such op"
    yield Sample("nested", lods, 1).expecting(make_lod([0, 2], [0, 1, 3]), reason)
    yield Sample("none", lods, 0).expecting([], reason)
    yield Sample("never_written", lods, 2).expecting([], reason)
