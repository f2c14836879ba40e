"""Simulated quantisation."""

from __future__ import annotations

from typing import Any

from ...ir import Value
from .table import RENAMINGS, REQUIRED, Call, Renaming, ops, read_slot, rename, rule

_MOVING_OUTPUTS = "Out OutScale OutState OutAccum"
_LEVELS = {"bit_length": 8, "round_type": 1}


def _scaling(name: str, inputs: str, outputs: str, /, **attributes: Any) -> None:
    """Like `rename`, but attributes go by name, and only `Out` keeps the LoD of `X`: scales have none."""
    slots = outputs.split()
    RENAMINGS[name] = Renaming(name, tuple(inputs.split()), tuple(slots), attributes, by_name=True)

    def translate(call: Call) -> Any:
        args = [read_slot(call, slot) for slot in inputs.split()]
        for slot in slots[1:]:
            call.set_lod(slot, None)
        named = {key: call.attr(key, default) for key, default in attributes.items()}
        return getattr(ops, name)(*args, **named)[: len(slots)]

    rule(name, outputs=outputs, lod="X")(translate)


for _form in ("quantize", "quantize_dequantize"):
    _scaling(f"fake_{_form}_abs_max", "X", "Out OutScale", **_LEVELS)
    _scaling(
        f"fake_{_form}_moving_average_abs_max",
        "X InScale InAccum? InState?",
        _MOVING_OUTPUTS,
        **_LEVELS,
        moving_rate=0.9,
        is_test=False,
    )
_scaling("fake_channel_wise_quantize_dequantize_abs_max", "X", "Out OutScale", **_LEVELS, quant_axis=0)
_scaling("fake_quantize_range_abs_max", "X InScale Iter?", "Out OutScale", **_LEVELS, is_test=False)
_scaling(
    "moving_average_abs_max_scale", "X InAccum? InState?", _MOVING_OUTPUTS, moving_rate=0.9, is_test=False
)
rename("fake_dequantize_max_abs", None, "X Scale", lod="X", max_range=REQUIRED)
rename("dequantize_abs_max", None, "X Scale", lod="X", max_range=REQUIRED)
rename(
    "fake_channel_wise_dequantize_max_abs",
    None,
    "X Scales*",
    lod="X",
    quant_bits=(8,),
    quant_axis=0,
    x_num_col_dims=1,
)


def _levels(call: Call) -> tuple[int, int, int]:
    """Return the bit length, and the lowest and highest levels."""
    bit_length = call.attr("bit_length", 8)
    if not 1 <= bit_length <= 16:
        call.refuse(f"bit_length={bit_length}")
    # Files from before Paddle 3 have no qmin and qmax, and mean the range of their bit length.
    half = 2 ** (bit_length - 1)
    return bit_length, call.attr("qmin", -half), call.attr("qmax", half - 1)


_BY_CHANNEL = "fake_channel_wise_quantize_abs_max"
RENAMINGS[_BY_CHANNEL] = Renaming(
    _BY_CHANNEL, ("X",), ("Out", "OutScale"), {**_LEVELS, "quant_axis": 0}, by_name=True
)


@rule(_BY_CHANNEL, outputs="Out OutScale", lod="X")
def by_channel(call: Call) -> tuple[Value, Value]:
    """With `is_test`, the scales are those that training left in the output `OutScale`."""
    x, round_type, axis = call.input("X"), call.attr("round_type", 1), call.attr("quant_axis", 0)
    call.set_lod("OutScale", None)
    stored = call.scope.find(call.output_names["OutScale"][0]) if call.count("OutScale") else None
    if stored is None or not call.attr("is_test", False):
        return ops.fake_channel_wise_quantize_abs_max(x, call.attr("bit_length", 8), round_type, axis)
    scale = stored.value
    zeros = ops.zeros_like(scale)
    return ops.quantize_linear(x, scale, zeros, None, None, axis, *_levels(call), round_type)[0], scale


@rule("quantize_linear", "dequantize_linear", outputs="Y OutState OutAccum OutScale", lod="X")
def linear(call: Call) -> tuple[Value | None, ...]:
    x, scale = call.input("X"), call.input("Scale")
    zero, accum, state = map(call.optional, ("ZeroPoint", "InAccum", "InState"))
    axis, is_test = call.attr("quant_axis", 0), call.attr("is_test", True)
    rounding, only_observer = (*_levels(call), call.attr("round_type", 0)), call.attr("only_observer", False)
    if call.type == "quantize_linear" and axis < 0 and not is_test:  # Paddle 3's op has no moving_rate
        _, scale, state, accum = ops.moving_average_abs_max_scale(
            x, accum, state, call.attr("moving_rate", 0.9)
        )
        y = ops.quantize_linear(x, scale, zero, None, None, axis, *rounding, True, only_observer)[0]
        return y, state, accum, scale
    return getattr(ops, call.type)(x, scale, zero, accum, state, axis, *rounding, is_test, only_observer)
