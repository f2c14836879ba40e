"""Adding a border around a tensor."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..ir.sizes import at_least, larger, same_shape, smaller
from .declare import Array, IntArray, Op, Scalar, Tensor, TensorType, composite, op, ops
from .ranges import counting_to
from .repeating import copy_of
from .rules import known, require_choice, require_rank
from .sampling import Make, Sample, Samples


def _pad_type(x: TensorType, paddings: tuple[int, ...]) -> TensorType:
    if len(paddings) != 2 * x.ndim or min(paddings, default=0) < 0:
        raise ValueError(
            f"pad: x of shape {list(x.shape)} needs {2 * x.ndim} paddings, none negative, but got "
            f"{list(paddings)}."
        )
    added = [before + after for before, after in zip(paddings[::2], paddings[1::2], strict=True)]
    sizes = (size + extra if extra else size for size, extra in zip(x.shape, added, strict=True))
    return TensorType(tuple(sizes), x.dtype)


@op(infer=_pad_type)
def pad(x: Array, paddings: tuple[int, ...], pad_value: Scalar = 0.0) -> Array:
    """`paddings` gives the width before and after each axis, from the first axis on."""
    out = np.full(_pad_type(TensorType(x.shape, x.dtype), paddings).shape, pad_value, x.dtype)
    out[tuple(slice(start, start + size) for start, size in zip(paddings[::2], x.shape, strict=True))] = x
    return out


@pad.gradient("x")
def pad_grad(out_grad: Tensor, paddings: tuple[int, ...]) -> Tensor:
    ends = [-after if after else np.iinfo(np.int64).max for after in paddings[1::2]]
    return ops.slice(out_grad, tuple(range(out_grad.ndim)), paddings[::2], ends)


@pad.samples
def pad_samples(make: Make) -> Samples:
    yield Sample("matrix", make([2, 3]), [1, 0, 2, 1], 1.5)
    yield Sample("integers", make.integers([3], 0, 9), [0, 2], 7)
    yield Sample("empty", make([0, 2]), [1, 1, 0, 0], 3.0)
    yield Sample("negative", make([3]), [-1, 1]).raises(ValueError, "none negative")
    yield Sample("too_few", make([2, 3]), [1, 1]).raises(ValueError, "needs 4 paddings")


_NUMPY_MODES: dict[str, Any] = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


def _widths_by_axis(paddings: tuple[int, ...], data_format: str) -> list[tuple[int, ...]]:
    """Return the widths before and after each of the five axes. `paddings` starts at the last spatial one."""
    spatial = [paddings[4:6], paddings[2:4], paddings[0:2]]
    return [(0, 0), (0, 0), *spatial] if data_format == "NCDHW" else [(0, 0), *spatial, (0, 0)]


def _pad3d_type(op: Op, x: TensorType, paddings: tuple[int, ...], mode: str, data_format: str) -> TensorType:
    require_rank(op, "x", x, 5)
    require_choice(op, "mode", mode, "constant", *_NUMPY_MODES)
    require_choice(op, "data_format", data_format, "NCDHW", "NDHWC")
    if len(paddings) != 6:
        raise ValueError(f"pad3d: paddings must be 6 numbers, but is {list(paddings)}.")
    sizes = []
    for size, widths in zip(x.shape, _widths_by_axis(paddings, data_format), strict=True):
        sizes.append(size if known(*widths) and not sum(widths) else size + sum(widths))
        if not known(size, *widths):
            continue
        # The border is made from elements of x: a reflection needs one more of them than its width.
        needed = 0 if mode == "constant" or max(widths) <= 0 else max(widths) + 1 if mode == "reflect" else 1
        if size < needed or sizes[-1] < 0:
            raise ValueError(
                f"pad3d: an axis of size {size} is too short for {mode} padding of {list(widths)}."
            )
    return TensorType(tuple(sizes), x.dtype)


def padded(x: Tensor, paddings: list[int], value: Any) -> Tensor:
    """`pad`, whose paddings may also be symbolic."""
    out = ops.pad(x, [width if known(width) else 0 for width in paddings], value)
    for place, width in enumerate(paddings):
        if not known(width):
            axis, is_after = divmod(place, 2)
            border = ops.full([*out.shape[:axis], width, *out.shape[axis + 1 :]], value, x.dtype)
            out = ops.concat([out, border] if is_after else [border, out], axis)
    return out


def _sources(size: int, before: int, after: int, mode: str) -> Any:
    """Return the place that each element of a padded axis is read from."""
    if known(size, before, after):
        return np.pad(np.arange(size, dtype=np.int64), (before, after), _NUMPY_MODES[mode])
    places = counting_to(before + size + after) - before
    if mode == "circular":
        return ops.remainder(places, size)
    if mode == "replicate":
        return ops.minimum(ops.maximum(places, 0), size - 1)
    return ops.subtract(size - 1, ops.abs(ops.abs(places) - (size - 1)))


@composite(infer=_pad3d_type)
def pad3d(
    x: Tensor, paddings: IntArray, mode: str = "constant", pad_value: float = 0.0, data_format: str = "NCDHW"
) -> Tensor:
    """A negative width cuts that much off."""
    widths = _widths_by_axis(paddings, data_format)
    added = [(larger(before, 0), larger(after, 0)) for before, after in widths]
    if mode == "constant":
        out = padded(x, [width for pair in added for width in pair], pad_value)
    else:
        out = copy_of(x) if all(same_shape(pair, (0, 0)) for pair in added) else x
        for axis, pair in enumerate(added):
            if not same_shape(pair, (0, 0)):
                out = ops.gather(out, _sources(x.shape[axis], *pair, mode), axis)
    if all(at_least(width, 0) for width in paddings):
        return out
    starts = [larger(-before, 0) for before, _ in widths]
    ends = [size + smaller(after, 0) for size, (_, after) in zip(out.shape, widths, strict=True)]
    return ops.slice(out, tuple(range(5)), starts, ends)


@pad3d.samples
def pad3d_samples(make: Make) -> Samples:
    for mode in ("constant", *_NUMPY_MODES):
        yield Sample(mode, make([1, 2, 2, 2, 3]), [2, 1, 0, 1, 1, 0], mode, 1.5)
        yield Sample(f"{mode}_channels_last", make([1, 1, 3, 2, 2]), [1, 0, 2, 1, 0, 0], mode, 0.0, "NDHWC")
        yield Sample(f"{mode}_cut", make([1, 1, 1, 2, 4]), [-1, 2, 0, -1, 0, 0], mode)
    yield Sample("several_turns", make([1, 1, 1, 1, 2]), [5, 1, 0, 0, 0, 0], "circular")
    yield Sample("too_wide", make([1, 1, 1, 1, 2]), [2, 0, 0, 0, 0, 0], "reflect").raises(
        ValueError, "too short"
    )
    yield Sample("bad_mode", make([1, 1, 1, 1, 2]), [0] * 6, "edge").raises(ValueError, "mode is 'edge'")
