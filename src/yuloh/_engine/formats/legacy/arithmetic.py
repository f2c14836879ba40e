"""Functions of two or more tensors that broadcast together."""

from __future__ import annotations

import functools

from ...ir import Value
from .table import Call, ops, rename, rule

_COMPARISONS = ("equal", "not_equal", "less_than", "less_equal", "greater_than", "greater_equal")
WITH_AXIS = {
    "elementwise_add": "add",
    "elementwise_div": "divide",
    "elementwise_floordiv": "floor_divide",
    "elementwise_fmax": "fmax",
    "elementwise_fmin": "fmin",
    "elementwise_heaviside": "heaviside",
    "elementwise_max": "maximum",
    "elementwise_min": "minimum",
    "elementwise_mod": "remainder",
    "elementwise_mul": "multiply",
    "elementwise_pow": "elementwise_pow",
    "elementwise_sub": "subtract",
    **{name: name for name in _COMPARISONS},
}

for _name in ("logical_and", "logical_or", "logical_xor", "bitwise_and", "bitwise_or", "bitwise_xor"):
    rename(_name, _name, "X Y", lod="X")

rename("atan2", "atan2", "X1 X2")
rename("complex", "complex", "X Y")
rename("equal_all", "equal_all", "X Y", reduces=True)
rename("lerp", "lerp", "X Y Weight")
rename("where", "where", "Condition X Y", lod="X")


@rule(*WITH_AXIS, lod="X")
def elementwise(call: Call) -> Value:
    x, y, axis = call.input("X"), call.input("Y"), call.attr("axis", -1)
    if axis != -1:
        x, y = call.inline(ops.align_at_axis, x, y, axis)
    return getattr(ops, WITH_AXIS[call.type])(x, y)


@rule("sum", lod="X")
def sum_(call: Call) -> Value:
    return functools.reduce(ops.add, call.inputs("X"))


@rule("isclose", "allclose")
def close(call: Call) -> Value:
    # The attributes are text, which unlike a float attribute can hold a float64.
    tolerances = [call.computed("rtol", "1e-5", "Rtol"), call.computed("atol", "1e-8", "Atol")]
    rtol, atol = (float(item) if isinstance(item, str) else item for item in tolerances)
    op = getattr(ops, call.type)
    return call.as_declared(
        op(call.input("Input"), call.input("Other"), rtol, atol, call.attr("equal_nan", False))
    )
