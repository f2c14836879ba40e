"""Has real Paddle accept what older toolkits were written for, and what yuloh accepts as it is.

As it is, Paddle 3.3.1 gives no result to compare with. This only casts and reshapes.
"""

import os
import sys

import paddle

_WIDTHS = [paddle.bool, paddle.int32, paddle.int64, paddle.float32, paddle.float64]
_OPERATORS = ("add", "sub", "mul", "truediv", "lt", "le", "gt", "ge", "eq")


def _widened(tensors):
    if len({tensor.dtype for tensor in tensors}) == 1:
        return tensors
    widest = max((tensor.dtype for tensor in tensors), key=_WIDTHS.index)
    return [tensor.astype(widest) for tensor in tensors]


def _promoting(method):
    return lambda x, y: method(*_widened([x, y])) if isinstance(y, paddle.Tensor) else method(x, y)


def mend_paddle():
    """Promote mixed dtypes, join tensors without axes, and honour FLAGS_set_to_1d as Paddle 2.6 does."""
    if "yuloh" in sys.modules:
        return
    concat, numpy = paddle.concat, paddle.Tensor.numpy
    paddle.concat = lambda x, axis=0: concat(
        _widened([part if part.ndim else part[None] for part in x]), axis
    )
    for name in _OPERATORS:
        setattr(paddle.Tensor, f"__{name}__", _promoting(getattr(paddle.Tensor, f"__{name}__")))
    if os.environ.get("FLAGS_set_to_1d") == "1":  # noqa: SIM112
        paddle.Tensor.numpy = lambda x, keep=True: numpy(x if x.ndim or not keep else x[None])
