"""Paddle's fused layers. Here they are compositions, which the planner fuses."""

from . import functional as functional
from .layer.fused_dropout_add import FusedDropoutAdd
from .layer.fused_dropout_nd import FusedDropout as FusedDropout
from .layer.fused_linear import FusedLinear
from .layer.fused_transformer import (
    FusedBiasDropoutResidualLayerNorm,
    FusedFeedForward,
    FusedMultiHeadAttention,
    FusedMultiTransformer,
    FusedTransformerEncoderLayer,
)

__all__ = [
    "FusedBiasDropoutResidualLayerNorm",
    "FusedDropoutAdd",
    "FusedFeedForward",
    "FusedLinear",
    "FusedMultiHeadAttention",
    "FusedMultiTransformer",
    "FusedTransformerEncoderLayer",
]
