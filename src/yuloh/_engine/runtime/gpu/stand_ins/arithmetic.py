"""Stand-ins for elementwise ops and dtypes that have no formula."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ....base.dtypes import BOOL, FLOAT64, INT64
from ....ir import TensorType, ops
from ....kernels.gpu import arithmetic, special
from ....kernels.lang import Expr
from ...planning.stand_ins import as_dtype
from ...planning.views import View, dense_strides
from ..checks import check_flagged
from ..planner import GpuPlanner
from .planner import STAND_INS, mapped, number


def _divide(name: str, planner: GpuPlanner, out: TensorType, x: View, y: View) -> View | None:
    operands, function = [as_dtype(x, out.dtype), as_dtype(y, out.dtype)], getattr(arithmetic, name)
    if out.dtype.kind == "f":
        return mapped(planner, function, operands, out.dtype) if name == "floor_divide" else None

    def check(divisors: Any) -> None:
        getattr(ops, name).function(divisors, divisors)

    if y.data is not None:
        check(y.data)
    else:
        check_flagged(planner, operands[1], ops.equal(operands[1], 0), check)
    return mapped(planner, function, operands, out.dtype, INT64)


for _name in ("divide", "floor_divide", "remainder"):
    STAND_INS.add(_name)(functools.partial(_divide, _name))


def _on_integers(
    function: Callable[..., Expr], planner: GpuPlanner, out: TensorType, x: View, y: View, **attributes: Any
) -> View | None:
    if out.dtype.kind == "f":
        return None
    operands = [as_dtype(x, out.dtype), as_dtype(y, out.dtype)]
    return mapped(planner, function, operands, out.dtype, INT64, **attributes)


STAND_INS.add("elementwise_pow")(functools.partial(_on_integers, arithmetic.power))


@STAND_INS.add("pow")
def pow_(planner: GpuPlanner, out: TensorType, x: View, y: Any) -> View | None:
    if out.dtype.kind == "f" or not abs(y) < 2**63:
        return None
    return ops.elementwise_pow(x, np.array(int(y)).astype(x.dtype))


@STAND_INS.add("bitwise_left_shift")
def shift_left(planner: GpuPlanner, out: TensorType, x: View, y: View, **_: Any) -> View | None:
    return _on_integers(arithmetic.shift_left, planner, out, x, y)


@STAND_INS.add("bitwise_right_shift")
def shift_right(planner: GpuPlanner, out: TensorType, x: View, y: View, is_arithmetic: bool) -> View | None:
    bits = 8 * out.dtype.itemsize
    return _on_integers(arithmetic.shift_right, planner, out, x, y, bits=bits, is_arithmetic=is_arithmetic)


@STAND_INS.add("scale")
def scale(
    planner: GpuPlanner, out: TensorType, x: View, scale: Any, bias: Any, bias_after_scale: bool
) -> View | None:
    if x.dtype != BOOL:
        return None
    factor, term = number(planner, scale, BOOL), number(planner, bias, BOOL)
    return ops.logical_or(x & factor, term) if bias_after_scale else ops.logical_and(x | term, factor)


@STAND_INS.add("atan2")
def atan2(planner: GpuPlanner, out: TensorType, x: View, y: View) -> View | None:
    if "f" in (x.dtype.kind, y.dtype.kind):
        return None
    return ops.atan2(ops.cast(x, FLOAT64), ops.cast(y, FLOAT64))


@STAND_INS.add("nextafter")
def nextafter(planner: GpuPlanner, out: TensorType, x: View, y: View) -> View:
    return mapped(planner, arithmetic.nextafter, [x, y], out.dtype, out.dtype)


def _special(
    function: Callable[..., Expr], planner: GpuPlanner, out: TensorType, x: View, **attributes: Any
) -> View:
    return mapped(planner, function, [x], out.dtype, FLOAT64, **attributes)


for _name in ("lgamma", "erfinv", "polygamma"):
    STAND_INS.add(_name)(functools.partial(_special, getattr(special, _name)))
for _name in ("i0", "i0e", "i1", "i1e"):
    STAND_INS.add(_name)(
        functools.partial(_special, special.bessel, order=int(_name[1]), scaled="e" in _name)
    )


@STAND_INS.add("view_dtype")
def view_dtype(planner: GpuPlanner, out: TensorType, input: View, **_: Any) -> View:
    """A copy is aligned for either dtype."""
    return View(out.shape, out.dtype, planner.copied(input).buffer, dense_strides(out.shape))
