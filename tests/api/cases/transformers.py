from tests.api.catalog import outcome, parameters_of, tolerance
from tests.api.gradients import differentiated
from tests.api.layers import layout, seeded


def without_key_biases(layer, make):
    """A key's bias shifts a whole row of scores, so its gradient is only rounding error."""
    for name, parameter in seeded(layer, make).named_parameters():
        parameter.stop_gradient = name.endswith("k_proj.bias")
        if "norm" in name and name.endswith("weight"):
            parameter.set_value(make(parameter.shape, 0.8, 1.5))
    return layer


def case_signatures(paddle, make):
    nn, F = paddle.nn, paddle.nn.functional
    layers = [getattr(nn, name) for name in dir(nn) if name.startswith(("Transformer", "MultiHead"))]
    methods = "__init__", "forward", "gen_cache", "compute_kv", "_prepare_qkv"
    functions = [getattr(layer, name) for layer in layers for name in methods if hasattr(layer, name)]
    functions += [F.flash_attention.flash_attention, F.flash_attention.flash_attn_unpadded, F.sdp_kernel]
    functions += [F.scaled_dot_product_attention, F.flashmask_attention, F.flash_attn_qkvpacked]
    return [*map(parameters_of, [*functions, F.flash_attn_varlen_qkvpacked])]


def case_names(paddle, make):
    nn, named = paddle.nn, paddle.ParamAttr
    whole = nn.Transformer(4, 2, 2, 2, 6, bias_attr=[None, False, None])
    layer = nn.TransformerDecoderLayer(
        4, 2, 6, bias_attr=[False, True, False], weight_attr=named(learning_rate=2.0)
    )
    rates = [parameter.optimize_attr["learning_rate"] for parameter in layer.parameters()]
    return layout(whole), repr(whole), layout(layer), rates


def case_attention(paddle, make):
    layer = without_key_biases(paddle.nn.MultiHeadAttention(4, 2, 0.0, 3, 2, need_weights=True), make)
    q, k, v, visible = make([2, 3, 4]), make([2, 4, 3]), make([2, 4, 2]), make.bools([2, 1, 3, 4])
    visible[..., 0] = True
    masks = None, visible, visible.astype("int64"), make([3, 4], dtype="float64")
    return [differentiated(paddle, make, layer, q, k, v, mask, varying=3) for mask in masks]


def case_attention_caches(paddle, make):
    layer = seeded(paddle.nn.MultiHeadAttention(4, 2), make)
    x, memory = paddle.to_tensor(make([2, 1, 4])), paddle.to_tensor(make([2, 3, 4]))
    empty, static = layer.gen_cache(x), layer.gen_cache(memory, memory, layer.StaticCache)
    first = layer(x, cache=empty)
    second = layer(x * 2, cache=first[1])
    results = first, second, layer(x, cache=static), layer(x, cache=layer.gen_cache(*static))
    return empty, results, [type(cache).__name__ for _, cache in results]


@tolerance(1e-4, "several norms over four features")
def case_encoder(paddle, make):
    nn, x, visible = paddle.nn, make([2, 3, 4]), make.values([1, 1, 0], "bool")
    before = nn.TransformerEncoderLayer(4, 2, 6, 0.0, "gelu", normalize_before=True, layer_norm_eps=1e-3)
    stack = nn.TransformerEncoder(before, 2, nn.LayerNorm(4))
    after = nn.TransformerEncoderLayer(4, 1, 6, 0.5, bias_attr=False)
    after.eval()
    return [
        differentiated(paddle, make, without_key_biases(stack, make), x, visible),
        differentiated(paddle, make, without_key_biases(after, make), x),
        stack(paddle.to_tensor(x), cache=stack.gen_cache(paddle.to_tensor(x))),
    ]


@tolerance(1e-4, "several norms over four features")
def case_transformer(paddle, make):
    results = []
    for before in (True, False):
        layer = without_key_biases(paddle.nn.Transformer(4, 2, 1, 2, 6, 0.0, normalize_before=before), make)
        masks = make([3, 3]), layer.generate_square_subsequent_mask(2), make.values([1, 0, 1], "int64")
        results += [
            masks[1],
            differentiated(paddle, make, layer, make([2, 3, 4]), make([2, 2, 4]), *masks, varying=2),
        ]
    return results


@tolerance(1e-4, "several norms over four features")
def case_decoding(paddle, make):
    decoder = seeded(paddle.nn.TransformerDecoder(paddle.nn.TransformerDecoderLayer(4, 2, 6, 0.0), 2), make)
    memory, outputs = paddle.to_tensor(make([2, 3, 4])), []
    cache = decoder.gen_cache(memory)
    for _ in range(2):
        out, cache = decoder(paddle.to_tensor(make([2, 1, 4])), memory, cache=cache)
        outputs.append(out)
    return outputs, cache, decoder.gen_cache(memory, do_zip=True)


def case_scaled_dot_product(paddle, make):
    attend = paddle.nn.functional.scaled_dot_product_attention
    q, (k, v), visible = make([2, 3, 4, 2]), make([2, 2, 5, 4, 2]), make.bools([2, 1, 3, 5])
    visible[..., 0] = True
    options = [
        {},
        {"is_causal": True},
        {"attn_mask": visible, "scale": 0.3},
        {"attn_mask": make([4, 3, 5]), "dropout_p": 0.5, "training": False},
    ]
    return [
        [differentiated(paddle, make, attend, q, k, v, varying=3, **named) for named in options],
        differentiated(paddle, make, attend, q, k[:, :, :2], v[:, :, :2], varying=3),
        differentiated(paddle, make, attend, q[0], k[0], v[0], varying=3),
    ]


def case_flash_attention(paddle, make):
    attend, tensors = paddle.nn.functional.flash_attention.flash_attention, make([3, 2, 3, 2, 4])
    return [
        differentiated(paddle, make, attend, *tensors, varying=3),
        differentiated(paddle, make, attend, *tensors, varying=3, causal=True, return_softmax=True),
    ]


def case_packed_attention(paddle, make):
    attend = paddle.nn.functional.flash_attn_qkvpacked
    return [
        differentiated(paddle, make, attend, make([2, 3, 3, 2, 4]), causal=True),
        differentiated(paddle, make, attend, make([1, 3, 4, 1, 4])),
    ]


def case_errors(paddle, make):
    nn, x = paddle.nn, paddle.to_tensor(make([1, 2, 2, 2]))
    return [
        outcome(nn.MultiHeadAttention, 5, 2),
        outcome(nn.MultiHeadAttention, 4, 0),
        outcome(nn.TransformerEncoderLayer, 4, 2, 4, bias_attr=[False] * 3),
        outcome(nn.TransformerEncoderLayer, 4, 2, 4, activation="unknown"),
        outcome(nn.functional.scaled_dot_product_attention, x, x[:, :, :1], x[:, :, :1], enable_gqa=False),
    ]
