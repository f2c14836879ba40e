"""The blocks of `functional.fused_transformer`, with parameters of their own."""

from __future__ import annotations

from typing import Any

from ....nn import Layer, initializer
from ....nn.layer._function_layer import describe
from ....tensor._tensor import Tensor
from ..._refusing import refuse
from .. import functional

_NO_NORM: tuple[Any, Any] = None, None


def _head_size(layer: str, features: int, heads: int) -> int:
    if min(features, heads) <= 0 or features % heads:
        raise AssertionError(f"{layer}: {heads} heads cannot share {features} features equally.")
    return features // heads


class _Block(Layer):
    def _linear(
        self, shape: list[int], bias_shape: list[int], weight_attr: Any, bias_attr: Any
    ) -> tuple[Any, Any]:
        weight = self.create_parameter(shape, weight_attr)
        return weight, self.create_parameter(bias_shape, bias_attr, is_bias=True)

    def _norm(self, size: int, scale_attr: Any, bias_attr: Any, dtype: Any = None) -> tuple[Any, Any]:
        scale = self.create_parameter(
            [size], scale_attr, dtype, default_initializer=initializer.Constant(1.0)
        )
        return scale, self.create_parameter([size], bias_attr, dtype, is_bias=True)


class FusedBiasDropoutResidualLayerNorm(_Block):
    """Gives `layer_norm(residual + dropout(x + bias))`."""

    def __init__(
        self,
        embed_dim: int,
        dropout_rate: float = 0.5,
        weight_attr: Any = None,
        bias_attr: Any = None,
        epsilon: float = 1e-05,
        name: str | None = None,
    ) -> None:
        super().__init__()
        self.embed_dim, self.dropout_rate, self._epsilon, self.name = embed_dim, dropout_rate, epsilon, name
        self.linear_bias = self.create_parameter([embed_dim], bias_attr, is_bias=True)
        self.ln_scale, self.ln_bias = self._norm(embed_dim, weight_attr, bias_attr)

    def forward(self, x: Tensor, residual: Tensor) -> Tensor:
        return functional.fused_bias_dropout_residual_layer_norm(
            x,
            residual,
            self.linear_bias,
            self.ln_scale,
            self.ln_bias,
            self.dropout_rate,
            self._epsilon,
            self.training,
        )


class FusedMultiHeadAttention(_Block):
    """Self-attention with a residual, and a layer norm before or after it."""

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout_rate: float = 0.5,
        attn_dropout_rate: float = 0.5,
        kdim: int | None = None,
        vdim: int | None = None,
        normalize_before: bool = False,
        need_weights: bool = False,
        qkv_weight_attr: Any = None,
        qkv_bias_attr: Any = None,
        linear_weight_attr: Any = None,
        linear_bias_attr: Any = None,
        pre_ln_scale_attr: Any = None,
        pre_ln_bias_attr: Any = None,
        ln_scale_attr: Any = None,
        ln_bias_attr: Any = None,
        epsilon: float = 1e-05,
        nranks: int = 1,
        ring_id: int = -1,
        transpose_qkv_wb: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__()
        refuse(
            "FusedMultiHeadAttention", need_weights=need_weights, nranks=nranks != 1, ring_id=ring_id != -1
        )
        self.embed_dim, self.num_heads, self.name = embed_dim, num_heads, name
        self.kdim, self.vdim = kdim, vdim
        self.head_dim = _head_size("FusedMultiHeadAttention", embed_dim, num_heads)
        self.dropout_rate, self.attn_dropout_rate, self._epsilon = dropout_rate, attn_dropout_rate, epsilon
        self.normalize_before, self.transpose_qkv_wb = normalize_before, transpose_qkv_wb
        outputs = [3 * embed_dim] if transpose_qkv_wb else [3, num_heads, self.head_dim]
        shape = [embed_dim, *outputs] if transpose_qkv_wb else [*outputs, embed_dim]
        self.qkv_weight, self.qkv_bias = self._linear(shape, outputs, qkv_weight_attr, qkv_bias_attr)
        self.linear_weight, self.linear_bias = self._linear(
            [embed_dim] * 2, [embed_dim], linear_weight_attr, linear_bias_attr
        )
        if normalize_before:
            self.pre_ln_scale, self.pre_ln_bias = self._norm(embed_dim, pre_ln_scale_attr, pre_ln_bias_attr)
            self.ln_scale, self.ln_bias = _NO_NORM
        else:
            self.pre_ln_scale, self.pre_ln_bias = _NO_NORM
            self.ln_scale, self.ln_bias = self._norm(embed_dim, ln_scale_attr, ln_bias_attr)

    def forward(
        self,
        query: Tensor,
        key: Tensor | None = None,
        value: Tensor | None = None,
        attn_mask: Tensor | None = None,
        cache: Tensor | None = None,
    ) -> Any:
        """Attend from `query` to itself. A mask of bools or integers hides at 0."""
        if any(given is not None and given is not query for given in (key, value)):
            raise NotImplementedError(
                "FusedMultiHeadAttention takes its keys and values from query. "
                "For others, use nn.MultiHeadAttention."
            )
        if attn_mask is not None and not attn_mask.is_floating_point():
            attn_mask = ((attn_mask.astype("float32") - 1) * 1e9).astype(query.dtype)
        norms = self.pre_ln_scale, self.pre_ln_bias, self.ln_scale, self.ln_bias, self._epsilon
        return functional.fused_multi_head_attention(
            query,
            self.qkv_weight,
            self.linear_weight,
            self.normalize_before,
            *norms,
            self.qkv_bias,
            self.linear_bias,
            cache,
            attn_mask,
            self.dropout_rate,
            self.attn_dropout_rate,
            self._epsilon,
            self.training,
            num_heads=self.num_heads,
            transpose_qkv_wb=self.transpose_qkv_wb,
        )

    def extra_repr(self) -> str:
        return describe(
            embed_dim=self.embed_dim,
            num_heads=self.num_heads,
            dropout_rate=self.dropout_rate,
            attn_dropout_rate=self.attn_dropout_rate,
            epsilon=self._epsilon,
            kdim=self.kdim,
            vdim=self.vdim,
            normalize_before=self.normalize_before,
            need_weights=False,
            dtype=self._dtype,
            name=self.name,
        )


class FusedFeedForward(_Block):
    """Two linear layers with a residual, and a layer norm before or after them."""

    def __init__(
        self,
        d_model: int,
        dim_feedforward: int,
        dropout_rate: float = 0.1,
        epsilon: float = 1e-05,
        activation: str = "relu",
        act_dropout_rate: float | None = None,
        normalize_before: bool = False,
        linear1_weight_attr: Any = None,
        linear1_bias_attr: Any = None,
        linear2_weight_attr: Any = None,
        linear2_bias_attr: Any = None,
        ln1_scale_attr: Any = None,
        ln1_bias_attr: Any = None,
        ln2_scale_attr: Any = None,
        ln2_bias_attr: Any = None,
        nranks: int = 1,
        ring_id: int = -1,
        name: str | None = None,
    ) -> None:
        super().__init__()
        refuse("FusedFeedForward", nranks=nranks != 1, ring_id=ring_id != -1)
        self._d_model, self._dim_feedforward, self.name = d_model, dim_feedforward, name
        self._dropout_rate, self._epsilon, self._act_method = dropout_rate, epsilon, activation
        self._act_dropout_rate = dropout_rate if act_dropout_rate is None else act_dropout_rate
        self._normalize_before, wide = normalize_before, dim_feedforward
        self._linear1_weight, self._linear1_bias = self._linear(
            [d_model, wide], [wide], linear1_weight_attr, linear1_bias_attr
        )
        self._linear2_weight, self._linear2_bias = self._linear(
            [wide, d_model], [d_model], linear2_weight_attr, linear2_bias_attr
        )
        if normalize_before:
            self._ln1_scale, self._ln1_bias = self._norm(d_model, ln1_scale_attr, ln1_bias_attr)
            self._ln2_scale, self._ln2_bias = _NO_NORM
        else:
            self._ln1_scale, self._ln1_bias = _NO_NORM
            self._ln2_scale, self._ln2_bias = self._norm(d_model, ln2_scale_attr, ln2_bias_attr)

    def forward(self, src: Tensor, cache: Any = None) -> Tensor:
        return functional.fused_feedforward(
            src,
            self._linear1_weight,
            self._linear2_weight,
            self._linear1_bias,
            self._linear2_bias,
            self._ln1_scale,
            self._ln1_bias,
            self._ln2_scale,
            self._ln2_bias,
            self._act_dropout_rate,
            self._dropout_rate,
            self._act_method,
            self._epsilon,
            self._epsilon,
            self._normalize_before,
            self.training,
        )

    def extra_repr(self) -> str:
        return describe(
            d_model=self._d_model,
            dim_feedforward=self._dim_feedforward,
            dropout_rate=self._dropout_rate,
            epsilon=self._epsilon,
            activation=self._act_method,
            act_dropout_rate=self._act_dropout_rate,
            normalize_before=self._normalize_before,
            dtype=self._dtype,
            name=self.name,
        )


class FusedTransformerEncoderLayer(Layer):
    """`FusedMultiHeadAttention`, then `FusedFeedForward`. A pair of attributes gives one to each."""

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int,
        dropout_rate: float = 0.1,
        activation: str = "relu",
        attn_dropout_rate: float | None = None,
        act_dropout_rate: float | None = None,
        normalize_before: bool = False,
        weight_attr: Any = None,
        bias_attr: Any = None,
    ) -> None:
        self._config = {name: value for name, value in locals().items() if name not in ("self", "__class__")}
        super().__init__()
        pairs = (attr if isinstance(attr, list | tuple) else [attr] * 2 for attr in (weight_attr, bias_attr))
        first, second = zip(*pairs, strict=True)
        attn_dropout_rate = dropout_rate if attn_dropout_rate is None else attn_dropout_rate
        self.normalize_before = normalize_before
        self.fused_attn = FusedMultiHeadAttention(
            d_model, nhead, dropout_rate, attn_dropout_rate, None, None, normalize_before, False, *first * 4
        )
        self.ffn = FusedFeedForward(
            d_model,
            dim_feedforward,
            dropout_rate,
            1e-05,
            activation,
            act_dropout_rate,
            normalize_before,
            *second * 2,
        )

    def forward(self, src: Tensor, src_mask: Tensor | None = None, cache: Tensor | None = None) -> Any:
        out = self.fused_attn(src, attn_mask=src_mask, cache=cache)
        return self.ffn(out) if cache is None else (self.ffn(out[0]), out[1])


class FusedMultiTransformer(_Block):
    """A stack of transformer layers. As in Paddle, a bias exists only if its attribute is given."""

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dim_feedforward: int,
        dropout_rate: float = 0.0,
        activation: str = "gelu",
        normalize_before: bool = True,
        ln_scale_attrs: Any = None,
        ln_bias_attrs: Any = None,
        qkv_weight_attrs: Any = None,
        qkv_bias_attrs: Any = None,
        linear_weight_attrs: Any = None,
        linear_bias_attrs: Any = None,
        ffn_ln_scale_attrs: Any = None,
        ffn_ln_bias_attrs: Any = None,
        ffn1_weight_attrs: Any = None,
        ffn1_bias_attrs: Any = None,
        ffn2_weight_attrs: Any = None,
        ffn2_bias_attrs: Any = None,
        epsilon: float = 1e-05,
        residual_alpha: float = 1.0,
        num_layers: int = -1,
        nranks: int = 1,
        trans_qkvw: bool = True,
        ring_id: int = -1,
        norm_type: str = "layernorm",
        use_neox_rotary_style: bool = False,
        gqa_group_size: int = -1,
        name: str | None = None,
    ) -> None:
        super().__init__()
        refuse("FusedMultiTransformer", nranks=nranks != 1, ring_id=ring_id != -1)
        self.embed_dim, self.num_heads, self.name = embed_dim, num_heads, name
        self.head_dim = size = _head_size("FusedMultiTransformer", embed_dim, num_heads)
        num_layers = len(qkv_weight_attrs) if isinstance(qkv_weight_attrs, list | tuple) else num_layers
        if num_layers <= 0:
            raise AssertionError("FusedMultiTransformer needs num_layers, or a list as qkv_weight_attrs.")
        self._options = {
            "pre_layer_norm": normalize_before,
            "epsilon": epsilon,
            "residual_alpha": residual_alpha,
            "dropout_rate": dropout_rate,
            "activation": activation,
            "trans_qkvw": trans_qkvw,
            "norm_type": norm_type,
            "use_neox_rotary_style": use_neox_rotary_style,
            "gqa_group_size": gqa_group_size,
        }
        qkv = [num_heads + 2 * gqa_group_size, size] if gqa_group_size > 0 else [3, num_heads, size]
        row, wide = [embed_dim], [dim_feedforward * (2 if activation.endswith("glu") else 1)]
        self._kinds = {
            "ln_scales": (row, ln_scale_attrs),
            "ln_biases": (row, ln_bias_attrs),
            "qkv_weights": (qkv + row if trans_qkvw else row + qkv, qkv_weight_attrs),
            "qkv_biases": (qkv, qkv_bias_attrs),
            "linear_weights": (row + row, linear_weight_attrs),
            "linear_biases": (row, linear_bias_attrs),
            "ffn_ln_scales": (row, ffn_ln_scale_attrs),
            "ffn_ln_biases": (row, ffn_ln_bias_attrs),
            "ffn1_weights": (row + wide, ffn1_weight_attrs),
            "ffn1_biases": (wide, ffn1_bias_attrs),
            "ffn2_weights": ([dim_feedforward, embed_dim], ffn2_weight_attrs),
            "ffn2_biases": (row, ffn2_bias_attrs),
        }
        layers = [[self._make(kind, index) for kind in self._kinds] for index in range(num_layers)]
        for kind, parameters in zip(self._kinds, zip(*layers, strict=True), strict=True):
            setattr(self, kind, list(parameters))

    def _make(self, kind: str, index: int) -> Tensor | None:
        shape, attr = self._kinds[kind]
        attr, is_bias = attr[index] if isinstance(attr, list | tuple) else attr, kind.endswith("biases")
        if is_bias and not attr:
            return None
        start = initializer.Constant(1.0) if kind.endswith("scales") else None
        parameter = self.create_parameter(shape, attr, "float32" if "ln_" in kind else None, is_bias, start)
        self._parameters[parameter.name] = parameter  # Paddle's key, whose dot `add_parameter` would refuse
        return parameter

    def forward(
        self,
        src: Tensor,
        attn_mask: Tensor | None = None,
        caches: Any = None,
        pre_caches: Any = None,
        rotary_embs: Tensor | None = None,
        rotary_emb_dims: int = 0,
        beam_offset: Tensor | None = None,
        seq_lens: Tensor | None = None,
        time_step: Tensor | None = None,
    ) -> Any:
        options: dict[str, Any] = self._options | {kind: getattr(self, kind) for kind in self._kinds}
        return functional.fused_multi_transformer(
            src,
            cache_kvs=caches,
            beam_offset=beam_offset,
            pre_caches=pre_caches,
            seq_lens=seq_lens,
            rotary_embs=rotary_embs,
            time_step=time_step,
            attn_mask=attn_mask,
            rotary_emb_dims=rotary_emb_dims,
            training=self.training,
            **options,
        )
