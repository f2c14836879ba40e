"""Where a call of Paddle's `_C_ops` differs from the op that its model files hold, and that we declare."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

import yuloh

from .._engine import eager
from ..nn import functional as F
from ..tensor._ops import C, become, require_changeable, store, write_back
from ..tensor._tensor import Tensor

# How many of an op's results a call returns. Paddle keeps the rest for its own backward pass.
SHOWN_RESULTS = {
    "dropout": 1,
    "group_norm": 1,
    "gru": 1,
    "huber_loss": 1,
    "im2sequence": 1,
    "instance_norm": 1,
    "layer_norm": 1,
    "rnn": 3,
    "roi_pool": 1,
    "rrelu": 1,
    "segment_pool": 1,
    "send_u_recv": 1,
    "warpctc": 1,
    "warprnnt": 1,
    "yolo_loss": 1,
}


def _position(name: str) -> Callable[..., Tensor]:
    """Paddle 3.3 takes the public function's arguments. Earlier ones took the op's, with `flatten` fourth."""

    def call(*args: Any, **named: Any) -> Tensor:
        has_flatten = len(args) > 3 and isinstance(args[3], bool)
        return getattr(C if has_flatten else yuloh, name)(*args, **named)

    return call


def _batch_norm(x: Tensor, mean: Tensor, variance: Tensor, *args: Any) -> tuple[Any, ...]:
    results = C.batch_norm(x, mean, variance, *args)
    if results[3] is not None:  # the batch's own statistics were used
        eager.overwrite(mean._value, results[1]._value.data)
        eager.overwrite(variance._value, results[2]._value.data)
    return results


def _filling(name: str) -> Callable[..., Tensor]:
    def call(out: Tensor, *args: Any) -> Tensor:
        require_changeable(f"{name}_", out)
        made = getattr(importlib.import_module("yuloh._C_ops"), name)(*args)
        return write_back(out, made) if out._value.type == made._value.type else become(out, made)

    return call


OWN_FORMS: dict[str, Callable[..., Any]] = {
    "argmax": _position("argmax"),
    "argmin": _position("argmin"),
    "assign_out_": lambda x, out: store(out, C.assign(x)),
    "assign_value_": _filling("assign_value"),
    "batch_norm": _batch_norm,
    "batch_norm_": _batch_norm,
    "full_": _filling("full"),
    "gru_unit": lambda *args: C.gru_unit(*args)[-1],
    "linear": F.linear,
    # These change their input's shape or dtype, or write to another input than the first.
    **{
        name: getattr(yuloh, name)
        for name in [
            "divide",
            "divide_",
            "flatten_",
            "reshape_",
            "squeeze_",
            "transpose_",
            "unsqueeze_",
            "where_",
        ]
    },
}
