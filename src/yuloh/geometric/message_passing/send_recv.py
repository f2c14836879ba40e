"""Messages along edges. Edge `i` leads from node `src_index[i]` to node `dst_index[i]`."""

from __future__ import annotations

from typing import Any

from ..._engine.ir.sizes import differ
from ...tensor._arguments import dtype_of, ndim_of, shape_of
from ...tensor._ops import C
from ...tensor._promotion import alike
from ...tensor._tensor import Tensor

_MESSAGES = {"add": "add", "sub": "subtract", "mul": "multiply", "div": "divide"}


def _receive(caller: str, x: Tensor, sources: Tensor, targets: Tensor, reduce_op: str, size: Any) -> Tensor:
    if reduce_op not in ("sum", "mean", "max", "min"):
        raise ValueError(f"{caller}: reduce_op must be 'sum', 'mean', 'max' or 'min', not {reduce_op!r}.")
    return C.send_u_recv(x, sources, targets, reduce_op.upper(), [size])[0]


def _size(out_size: Any) -> Any:
    return C.reshape(out_size, []) if isinstance(out_size, Tensor) else 0 if out_size is None else out_size


def _rows_at(caller: str, x: Tensor, index: Tensor) -> Tensor:
    return C.gather(x, C.wrap_index(index, shape_of(x)[0], caller, False, "node"), 0)


def _combined(caller: str, left: Tensor, right: Tensor, message_op: str) -> Tensor:
    """Combine two rows for each edge. They broadcast against each other, and have at least one axis."""
    if message_op not in _MESSAGES:
        raise ValueError(f"{caller}: message_op must be 'add', 'sub', 'mul' or 'div', not {message_op!r}.")
    if differ(edges := shape_of(left)[0], rows := shape_of(right)[0]):
        raise ValueError(f"{caller}: there are {edges} sources, but {rows} rows to combine them with.")
    rank = max(2, ndim_of(left), ndim_of(right))
    padded = [
        C.unsqueeze(one, [*range(1, 1 + rank - ndim_of(one))]) if ndim_of(one) < rank else one
        for one in (left, right)
    ]
    left, right = alike(*padded)
    if message_op == "div" and dtype_of(right).kind == "f":  # as in Paddle, so that 0 / 0 sends 0
        right = C.scale(right, 1.0, 1e-12)
    return getattr(C, _MESSAGES[message_op])(left, right)


def send_u_recv(
    x: Tensor,
    src_index: Tensor,
    dst_index: Tensor,
    reduce_op: str = "sum",
    out_size: Any = None,
    name: str | None = None,
) -> Tensor:
    """Send each edge's source row of `x` to its destination, and reduce what each node receives.

    A node that receives nothing gets 0. The result has as many rows as `x`, or `out_size` if that is above 0.
    """
    return _receive("send_u_recv", x, src_index, dst_index, reduce_op, _size(out_size))


def send_ue_recv(
    x: Tensor,
    y: Tensor,
    src_index: Tensor,
    dst_index: Tensor,
    message_op: str = "add",
    reduce_op: str = "sum",
    out_size: Any = None,
    name: str | None = None,
) -> Tensor:
    """As `send_u_recv`, but each source row is first combined with the edge's own row of `y`."""
    messages = _combined("send_ue_recv", _rows_at("send_ue_recv", x, src_index), y, message_op)
    size, nodes = _size(out_size), shape_of(x)[0]
    if isinstance(size, Tensor):
        size = C.where(size > 0, size, C.full_like(size, nodes))
    elif isinstance(size, int) and size <= 0:
        size = nodes
    edges = C.cumsum(C.full_like(dst_index, 1), 0) - 1
    return _receive("send_ue_recv", messages, C.cast(edges, dtype_of(dst_index)), dst_index, reduce_op, size)


def send_uv(
    x: Tensor,
    y: Tensor,
    src_index: Tensor,
    dst_index: Tensor,
    message_op: str = "add",
    name: str | None = None,
) -> Tensor:
    """Return, for each edge, its source's row of `x` combined with its destination's row of `y`."""
    rows = _rows_at("send_uv", x, src_index), _rows_at("send_uv", y, dst_index)
    return _combined("send_uv", *rows, message_op)
