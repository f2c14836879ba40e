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
    _scaling(f"fake_channel_wise_{_form}_abs_max", "X", "Out OutScale", **_LEVELS, quant_axis=0)
    _scaling(
        f"fake_{_form}_moving_average_abs_max",
        "X InScale InAccum? InState?",
        _MOVING_OUTPUTS,
        **_LEVELS,
        moving_rate=0.9,
        is_test=False,
    )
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


@rule("quantize_linear", "dequantize_linear", outputs="Y OutState OutAccum OutScale", lod="X")
def linear(call: Call) -> tuple[Value | None, ...]:
    bit_length = call.attr("bit_length", 8)
    if not 1 <= bit_length <= 16:
        call.refuse(f"bit_length={bit_length}")
    # Files from before Paddle 3 have no qmin and qmax, and mean the range of their bit length.
    half = 2 ** (bit_length - 1)
    return getattr(ops, call.type)(
        *(call.input("X"), call.input("Scale"), *map(call.optional, ("ZeroPoint", "InAccum", "InState"))),
        *(call.attr("quant_axis", 0), bit_length, call.attr("qmin", -half), call.attr("qmax", half - 1)),
        *(call.attr("round_type", 0), call.attr("is_test", True), call.attr("only_observer", False)),
    )
