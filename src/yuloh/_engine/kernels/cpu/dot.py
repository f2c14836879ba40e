"""Exact sums of products of narrow integers, by each processor's instruction for them."""

from __future__ import annotations

from typing import NamedTuple

from ...base.dtypes import FLOAT32, INT8, INT16, INT32, UINT8, DType
from .. import lang
from ..lang import Expr
from .target import Target


class Dot(NamedTuple):
    """How a product's operands are held. Each 32-bit lane of a sum takes `group` terms at a step."""

    left: DType
    right: DType
    has_seven_bits: bool = False  # no left element is above 127

    @property
    def group(self) -> int:
        return 4 // self.left.itemsize


PAIRS = Dot(INT16, INT16)
SIGNED_QUADS = Dot(INT8, INT8)
UNSIGNED_QUADS = Dot(UINT8, INT8)
SEVEN_BIT_QUADS = Dot(UINT8, INT8, has_seven_bits=True)
WIDENED = Dot(FLOAT32, INT8)
# The profiler names each by what its left operand holds.
INTEGER_DOTS = {"int16": PAIRS, "int8": SIGNED_QUADS, "uint8": UNSIGNED_QUADS, "uint7": SEVEN_BIT_QUADS}

# By the sum's lanes: the feature that it takes, and LLVM's name.
_PMADDWD = {
    4: ("sse2", "llvm.x86.sse2.pmadd.wd"),
    8: ("avx2", "llvm.x86.avx2.pmadd.wd"),
    16: ("avx512bw", "llvm.x86.avx512.pmaddw.d.512"),
}
_PMADDUBSW = {
    4: ("ssse3", "llvm.x86.ssse3.pmadd.ub.sw.128"),
    8: ("avx2", "llvm.x86.avx2.pmadd.ub.sw"),
    16: ("avx512bw", "llvm.x86.avx512.pmaddubs.w.512"),
}


def left_operand(pointer: Expr, dot: Dot, lanes: int) -> Expr:
    """Read one group, and repeat it for each lane of the sum."""
    if dot == WIDENED:
        return lang.splat(lang.load(pointer), lanes)
    return lang.bitcast(lang.splat(lang.bitcast(lang.load(pointer, dot.group), INT32), lanes), dot.left)


def right_operand(pointer: Expr, dot: Dot, lanes: int) -> Expr:
    """Read a group for each lane of the sum."""
    vector = lang.load(pointer, dot.group * lanes)
    return lang.cast(vector, FLOAT32) if dot == WIDENED else vector


def accumulate(target: Target, dot: Dot, sums: Expr, left: Expr, right: Expr) -> Expr:
    """Add to each lane of `sums` the products of its group. Nothing saturates, and a sum wraps at 32 bits."""
    if dot == WIDENED:
        return lang.fma(left, right, sums)
    lanes = sums.type.lanes
    if dot.left == UINT8 and _has_vnni(target, lanes):
        words = (lang.bitcast(operand, INT32) for operand in (left, right))
        return lang.call(f"llvm.x86.avx512.vpdpbusd.{32 * lanes}", sums.type, sums, *words)
    if dot == SIGNED_QUADS and lanes in (2, 4) and target.has("dotprod"):
        return lang.call(f"llvm.aarch64.neon.sdot.v{lanes}i32.v{4 * lanes}i8", sums.type, sums, left, right)
    if dot == SEVEN_BIT_QUADS and lanes in _PMADDUBSW and target.has(_PMADDUBSW[lanes][0]):
        # This instruction saturates at 16 bits, which 2 * 127 * 128 does not reach.
        pairs = lang.call(_PMADDUBSW[lanes][1], lang.Type(INT16, 2 * lanes), left, right)
        return accumulate(target, PAIRS, sums, pairs, lang.like(1, pairs))
    if dot == PAIRS and lanes in _PMADDWD and target.has(_PMADDWD[lanes][0]):
        return sums + lang.call(_PMADDWD[lanes][1], sums.type, left, right)
    products = lang.cast(left, INT32) * lang.cast(right, INT32)
    for first in range(dot.group):
        picks = range(first, dot.group * lanes, dot.group)
        sums += lang.shuffle(products, products, picks) if lanes > 1 else lang.lane(products, first)
    return sums


def _has_vnni(target: Target, lanes: int) -> bool:
    if target.has("avx512vnni") and target.has("avx512vl"):
        return lanes in (4, 8, 16)
    return target.has("avxvnni") and lanes in (4, 8)
