"""The kernel for every elementwise formula, and for copies between layouts."""

from __future__ import annotations

from .. import lang
from ..elements import Formula
from .kernel import Call, Kernel, Size, dot, own_item, split_index

MIN_RANK = 4  # fewer axes are padded to this many, so that most shapes share a kernel

# How an operand moves: not at all, or else along the last axis.
SCALAR, ALIGNED, BROADCAST, STRIDED = "scalar", "aligned", "broadcast", "strided"


@Kernel
def elementwise(
    call: Call, count: Size, *, formula: Formula, kinds: tuple[str, ...], rank: int, lanes: int
) -> None:
    """Each item is a vector. The output is the last operand, and is aligned unless `lanes` is 1.

    Further arguments: the sizes of the axes but the first, the last in vectors, as divisors. Then each
    operand's pointer and, unless it is a scalar, its strides.
    """
    sizes = call.divisors(rank - 1)
    dtypes = (*formula.dtypes[: len(kinds) - 1], formula.result_dtype)
    operands = [
        (call.pointer(dtype), call.sizes(0 if kind == SCALAR else rank))
        for dtype, kind in zip(dtypes, kinds, strict=True)
    ]
    for item in own_item(count):
        *outer, vector = split_index(item, sizes)
        *sources, out = (
            pointer + dot([*outer, vector * lanes], strides) if strides else pointer
            for pointer, strides in operands
        )
        inputs = [
            read(source, kind, strides[-1] if strides else 0, lanes)
            for source, kind, (_, strides) in zip(sources, kinds, operands, strict=False)
        ]
        lang.store(out, formula(*inputs))


def read(source: lang.Expr, kind: str, stride: lang.Expr | int, lanes: int) -> lang.Expr:
    """Return a vector of an operand that moves as `kind` says."""
    if kind == STRIDED:
        return lang.vector_of([lang.load(source + stride * at) for at in range(lanes)])
    return lang.splat(lang.load(source, lanes if kind == ALIGNED else 1), lanes)
