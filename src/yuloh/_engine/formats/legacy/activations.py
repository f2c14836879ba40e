"""Activations, and the other functions of one element."""

from __future__ import annotations

from ...ir import Value
from .table import REQUIRED, Call, Computed, ops, rename, rule

for _name in (
    *("abs", "acos", "acosh", "angle", "asin", "asinh", "atan", "atanh", "bitwise_not", "ceil", "conj"),
    *("cos", "cosh", "digamma", "erf", "erfinv", "exp", "expm1", "floor", "imag", "lgamma", "log", "log10"),
    *("log1p", "log2", "logical_not", "logsigmoid", "real", "reciprocal", "relu", "rsqrt", "sigmoid", "sign"),
    *("silu", "sin", "sinh", "softsign", "sqrt", "square", "tan", "tanh", "tanh_shrink", "trunc"),
):
    rename(_name, lod="X")

for _name in ("i0", "i0e", "i1", "i1e"):
    rename(_name, None, "x", "out")

rename("brelu", "hardtanh", lod="X", t_min=0.0, t_max=24.0)
rename("celu", lod="X", alpha=1.0)
rename("clip", lod="X", min=Computed(REQUIRED, "Min"), max=Computed(REQUIRED, "Max"))
rename("elu", lod="X", alpha=1.0)
rename("fused_softmax_mask", None, "X Mask")
rename("fused_softmax_mask_upper_triangle")
rename("gelu", lod="X", approximate=False)
rename("hard_shrink", "hardshrink", lod="X", threshold=0.5)
rename("hard_sigmoid", "hardsigmoid", lod="X", slope=0.2, offset=0.5)
rename("increment", lod="X", step=1.0)
rename("isfinite_v2", "isfinite")
rename("isinf_v2", "isinf")
rename("isnan_v2", "isnan")
rename("leaky_relu", lod="X", alpha=0.02)
rename("log_softmax", lod="X", axis=-1)
rename("logit", lod="X", eps=1e-6)
rename("maxout", groups=REQUIRED, axis=1)
rename("mish", lod="X", threshold=20.0)
rename("pow", lod="X", factor=Computed(1.0, "FactorTensor"))
rename("prelu", "prelu", "X Alpha", lod="X", data_format="NCHW", mode="all")
rename("round", lod="X", decimals=0)
rename("rrelu", lod="X", lower=1 / 8, upper=1 / 3, is_test=False)
rename("selu", lod="X", scale=1.0507009873554805, alpha=1.6732632423543772)
rename("softmax", lod="X", axis=-1)
rename("softplus", lod="X", beta=1.0, threshold=20.0)
rename("stanh", lod="X", scale_a=0.67, scale_b=1.7159)
rename("thresholded_relu", lod="X", threshold=1.0, value=0.0)


# Paddle 2.6 and 3 ignore the constants of the next three ops, though older files store them.
@rule("relu6", lod="X")
def relu6(call: Call) -> Value:
    x, threshold = call.input("X"), call.attr("threshold", 6.0)
    return ops.relu6(x) if threshold == 6 else ops.clip(x, 0.0, threshold)


@rule("swish", lod="X")
def swish(call: Call) -> Value:
    x, beta = call.input("X"), call.attr("beta", 1.0)
    return ops.swish(x) if beta == 1 else ops.multiply(x, ops.sigmoid(ops.scale(x, beta)))


@rule("hard_swish", lod="X")
def hard_swish(call: Call) -> Value:
    x = call.input("X")
    threshold, scale, offset = call.attr("threshold", 6.0), call.attr("scale", 6.0), call.attr("offset", 3.0)
    if (threshold, scale, offset) == (6, 6, 3):
        return ops.hardswish(x)
    return ops.multiply(x, ops.scale(ops.clip(ops.scale(x, 1.0, offset), 0.0, threshold), 1 / scale))


@rule("softshrink", lod="X")
def softshrink(call: Call) -> Value:
    return ops.softshrink(call.input("X"), call.attr("lambda", 0.5))


@rule("soft_relu", lod="X")
def soft_relu(call: Call) -> Value:
    threshold = call.attr("threshold", 40.0)
    return ops.log1p(ops.exp(ops.clip(call.input("X"), -threshold, threshold)))


@rule("scale", lod="X")
def scale(call: Call) -> Value:
    factor, bias = call.computed("scale", 1.0, "ScaleTensor"), call.computed("bias", 0.0, "BiasTensor")
    return ops.scale(call.input("X"), factor, bias, call.attr("bias_after_scale", True))


@rule("cast", lod="X")
def cast(call: Call) -> Value:
    return ops.cast(call.input("X"), call.dtype("out_dtype"))


@rule("dropout", lod="X")
def dropout(call: Call) -> Value:
    x, seed, probability = call.input("X"), call.optional("Seed"), call.attr("dropout_prob", 0.5)
    mode = call.attr("dropout_implementation", "downgrade_in_infer")
    is_test = call.attr("is_test", False)
    if not is_test or not isinstance(probability, Value):  # the op stays, for a layer that is trained again
        return ops.dropout(
            x, seed, probability, is_test, mode, call.attr("seed", 0), call.attr("fix_seed", False)
        )[0]
    return x if mode == "upscale_in_train" else ops.scale(x, ops.scale(probability, -1.0, 1.0))
