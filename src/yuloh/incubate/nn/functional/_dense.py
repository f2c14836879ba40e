"""Products and activations with the steps around them."""

from __future__ import annotations

from collections.abc import Callable

from ....autograd import no_grad
from ....nn import functional as F
from ....tensor._ops import C
from ....tensor._tensor import Tensor

_COMPUTE_DTYPES = {"fp16": "float16", "bf16": "bfloat16", "fp32": "float32"}


def swiglu(x: Tensor, y: Tensor | None = None, name: str | None = None) -> Tensor:
    """Return `silu(x) * y`. Without `y`, the two are the halves of the last axis of `x`."""
    return F.swiglu(x, y)


def _geglu(x: Tensor) -> Tensor:
    gate, value = x.chunk(2, -1)
    return F.gelu(gate) * value


def activate(function: str, x: Tensor, kind: str) -> Tensor:
    known: dict[str, Callable[[Tensor], Tensor]] = {
        "relu": F.relu,
        "gelu": F.gelu,
        "silu": F.silu,
        "geglu": _geglu,
        "swiglu": swiglu,
        "none": C.assign,
    }
    if kind not in known:
        raise ValueError(f"{function}: the activation is {kind!r}, but must be one of {', '.join(known)}.")
    return known[kind](x)


def plus(x: Tensor, term: Tensor | None) -> Tensor:
    return x if term is None else x + term


def fused_matmul_bias(
    x: Tensor,
    y: Tensor,
    bias: Tensor | None = None,
    transpose_x: bool = False,
    transpose_y: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return `x @ y + bias`, with either matrix transposed first."""
    if transpose_x or transpose_y or y.ndim != 2:
        out = C.matmul(x, y, transpose_x, transpose_y)
        return out if bias is None else out + bias.astype(out.dtype)
    return F.linear(x, y, bias)


def fused_linear(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    transpose_weight: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return `x @ weight + bias`."""
    return fused_matmul_bias(x, weight, bias, False, transpose_weight)


def fused_linear_activation(
    x: Tensor,
    y: Tensor,
    bias: Tensor,
    trans_x: bool = False,
    trans_y: bool = False,
    activation: str | None = None,
) -> Tensor:
    """Return `activation(x @ y + bias)`. "gelu" is the tanh form, as in cuBLAS."""
    out = fused_matmul_bias(x, y, bias, trans_x, trans_y)
    return (
        F.gelu(out, True)
        if activation == "gelu"
        else activate("fused_linear_activation", out, activation or "none")
    )


def fused_bias_act(
    x: Tensor,
    bias: Tensor | None = None,
    dequant_scales: Tensor | None = None,
    shift: Tensor | None = None,
    smooth: Tensor | None = None,
    act_method: str = "gelu",
    compute_dtype: str = "default",
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> Tensor:
    """Return `(act(x * dequant_scales + bias) + shift) * smooth`. A positive `quant_scale` gives int8."""
    if compute_dtype not in _COMPUTE_DTYPES and (compute_dtype != "default" or not x.is_floating_point()):
        raise ValueError(
            f"fused_bias_act: for {x.dtype}, compute_dtype cannot be {compute_dtype!r}. Try 'fp32'."
        )
    if dequant_scales is not None:
        x = x.astype("float32") * dequant_scales
    x = x.astype(_COMPUTE_DTYPES.get(compute_dtype, x.dtype))
    out = plus(activate("fused_bias_act", plus(x, bias), act_method), shift)
    out = out if smooth is None else out * smooth
    if quant_scale <= 0:
        return out
    if not -128 <= quant_min_bound <= quant_max_bound <= 127:
        raise NotImplementedError(
            f"fused_bias_act quantises only to int8, not from {quant_min_bound} to {quant_max_bound}."
        )
    levels = (C.round_half_away if quant_round_type else C.rint)(
        out.astype("float32") * (quant_max_bound * quant_scale)
    )
    return levels.clip(quant_min_bound, quant_max_bound).astype("int8")


def fused_dropout_add(
    x: Tensor,
    y: Tensor,
    p: float = 0.5,
    training: bool = True,
    mode: str = "upscale_in_train",
    name: str | None = None,
) -> Tensor:
    """Return `dropout(x) + y`."""
    return F.dropout(x, p, training=training, mode=mode) + y


def cross_entropy_with_softmax_bwd_w_downcast(
    label: Tensor, softmax: Tensor, loss_grad: Tensor, name: str | None = None
) -> Tensor:
    """Return a cross entropy's gradient, `(softmax - one_hot(label)) * loss_grad`, as bfloat16."""
    rows = [*softmax.shape[:-1], 1]
    wanted = F.one_hot(label.reshape(rows).squeeze(-1), softmax.shape[-1]).astype(softmax.dtype)
    return ((softmax - wanted) * loss_grad.reshape(rows)).astype("bfloat16")


def embedding_grad_add_to_(
    token_indices: Tensor, main_grad_: Tensor, out_grad: Tensor, name: str | None = None
) -> Tensor:
    """Add each row of `out_grad` to the row of `main_grad_` that its token names, in place."""
    with no_grad():
        rows = out_grad.reshape([-1, main_grad_.shape[-1]]).astype(main_grad_.dtype)
        ids = C.wrap_index(token_indices.flatten(), main_grad_.shape[0], "embedding_grad_add_to_", False)
        return main_grad_.index_add_(ids, 0, rows)
