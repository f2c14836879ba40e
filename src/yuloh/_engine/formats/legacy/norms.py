"""Normalisation."""

from __future__ import annotations

from ...ir import Value
from .table import REQUIRED, Call, ops, rename, rule

rename(
    "layer_norm", "layer_norm", "X Scale? Bias?", "Y Mean Variance", lod="X", epsilon=1e-5, begin_norm_axis=1
)
rename("affine_channel", "affine_channel", "X Scale Bias", lod="X", data_layout="AnyLayout")
rename("group_norm", "group_norm", "X Scale? Bias?", "Y", epsilon=1e-5, groups=-1, data_layout="NCHW")
rename("instance_norm", "instance_norm", "X Scale? Bias?", "Y", epsilon=1e-5)
rename("lrn", lod="X", n=5, k=2.0, alpha=1e-4, beta=0.75, data_format="AnyLayout")
rename("norm", "norm", "X", "Out Norm", axis=REQUIRED, epsilon=1e-10, is_test=False)


@rule("batch_norm", "sync_batch_norm", outputs="Y", lod="X")
def batch_norm(call: Call) -> Value:
    # The running statistics are never updated, so the momentum does not matter.
    call.ignore("MomentumTensor")
    return ops.batch_norm(
        *(call.input("X"), call.input("Mean"), call.input("Variance")),
        *(call.optional("Scale"), call.optional("Bias")),
        is_test=call.attr("is_test", False),
        epsilon=call.attr("epsilon", 1e-5),
        data_format=call.layout("data_layout"),
        use_global_stats=call.attr("use_global_stats", False),
        trainable_statistics=call.attr("trainable_statistics", False),
    )[0]


@rule("data_norm", outputs="Y Means Scales", lod="X")
def data_norm(call: Call) -> tuple[Value, ...]:
    return ops.data_norm(
        *(call.optional("scale_w"), call.optional("bias")),
        *map(call.input, ("X", "BatchSize", "BatchSum", "BatchSquareSum")),
        epsilon=call.attr("epsilon", 1e-4),
        slot_dim=call.attr("slot_dim", -1),
        enable_scale_and_shift=call.attr("enable_scale_and_shift", False),
        data_layout=call.layout("data_layout"),
    )


@rule("clip_by_norm", lod="X")
def clip_by_norm(call: Call) -> Value:
    x = call.input("X")
    ratio = ops.scale(ops.rsqrt(ops.sum(ops.square(x))), call.attr("max_norm"))
    return ops.multiply(x, ops.clip(ratio, 0.0, 1.0))


@rule("spectral_norm")
def spectral_norm(call: Call) -> Value:
    settings = call.attr("dim", 0), call.attr("power_iters", 1), call.attr("eps", 1e-12)
    return ops.spectral_norm(*map(call.input, ("Weight", "U", "V")), *settings)
