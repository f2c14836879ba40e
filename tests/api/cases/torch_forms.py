import numpy as np

from tests.api.catalog import outcome
from tests.api.gradients import with_gradients
from tests.api.operands import leaves


def case_pytorchs_order_of_arguments(paddle, make):
    F, (x, weight, bias) = paddle.nn.functional, leaves(paddle, make, [2, 4, 3], [4], [4])
    index = paddle.to_tensor([2, 0])
    results = [x.sum(1, True), x.sum(1, False), x.sum(1, True, "float64"), x.sum(None, True, dtype="float64")]
    results += [x.index_select(1, index), x.index_select(-1, index=index), x.index_select(index, dim=1)]
    results += [F.group_norm(x, 2, weight, bias, 0.1), F.group_norm(x, 2, weight, bias=bias, eps=0.1)]
    results += [F.group_norm(input=x, num_groups=2, weight=weight, bias=bias, eps=0.1)]
    image = x.detach()[None]
    resized = [
        F.interpolate(image, None, 1.7, "bilinear", False, *rest) for rest in ([True], [None, True], [1])
    ]
    return with_gradients(paddle, results, x, weight, bias), F.group_norm(image[0], 2, None, bias), resized


def case_selections(paddle, make):
    compat, (x, y) = paddle.compat, leaves(paddle, make, [3, 4], [4])
    results = [
        compat.max(x),
        compat.max(x, 1).values,
        compat.min(x, dim=0, keepdim=True)[0],
        compat.max(x, y),
    ]
    results += [
        compat.min(x, other=y),
        compat.median(x),
        compat.median(x, 1).values,
        compat.sort(x, 0, True).values,
    ]
    x = x.detach()
    pairs = [compat.max(x, -1), compat.min(x, 0, True), compat.sort(x), compat.slogdet(x[:, :3]).logabsdet]
    pairs.append(compat.nanmedian(paddle.to_tensor([[1, 4, np.nan, 3]]), 1, True))
    out = paddle.zeros([3]), paddle.zeros([3], "int64")
    compat.max(x, 1, out=out)
    return (
        with_gradients(paddle, results, y),
        pairs,
        out,
        outcome(compat.max, x, axis=1),
        outcome(compat.max, x, 1.5),
    )


def case_pieces(paddle, make):
    compat, x = paddle.compat, paddle.to_tensor([3, 1, 3, 0, 1])
    results = [outcome(compat.split, x, size) for size in (2, 5, 9, [2, 3], [2, -1], 0)]
    results += [compat.unique(x, True, True, True), compat.equal(x, x + 0), compat.equal(x, x[:2])]
    return results, paddle.functional.split(x, 3), paddle.special.expm1(x.astype("float32"))


def case_layer_functions(paddle, make):
    functional = paddle.compat.nn.functional
    x, weight, bias = (paddle.to_tensor(make(shape)) for shape in ([2, 2, 3, 4], [5, 4], [5]))
    results = [functional.linear(x, weight, bias), functional.softmax(x[0]), functional.unfold(x, 2, 1, 1, 2)]
    results += [functional.pad(x, [1, 0], value=2.0), functional.pad(weight, [1, 0, 0, 2])]
    results += [functional.pad(x, [1, 2, 0, 1], "reflect"), functional.pad(x[0], [1, 2, 0, 1], "circular")]
    results.append(functional.pad(weight, [2, 1], "replicate"))
    attend, mask = functional.scaled_dot_product_attention, paddle.to_tensor(make([3, 3]))
    return (
        results,
        attend(x, x, x, is_causal=True),
        attend(x, x, x, mask, scale=0.3),
        attend(x[0], x[1], x[1]),
    )


def case_layers(paddle, make):
    nn, x = paddle.compat.nn, paddle.to_tensor(make([1, 2, 4, 5, 5]))
    results = [nn.AvgPool1d(2, 2, 1)(x[0, 0]), nn.AvgPool2d(3, 2, 1, count_include_pad=False)(x[0])]
    results += [nn.AvgPool3D(2, divisor_override=3)(x), nn.Softmax(-1)(x[0, 0]), nn.Unfold(2, stride=2)(x[0])]
    return results, {name: list(value.shape) for name, value in nn.Linear(3, 2).state_dict().items()}


def case_attention(paddle, make):
    def layer(**named):
        made = paddle.compat.nn.MultiheadAttention(4, 2, **named)
        for parameter in made.parameters():
            parameter.set_value(make(parameter.shape))
        return made

    x, memory, narrow = (paddle.to_tensor(make(shape)) for shape in ([3, 2, 4], [5, 2, 4], [5, 2, 3]))
    hidden, bias = paddle.to_tensor(np.eye(2, 5, dtype=bool)), paddle.to_tensor(make([4, 3, 5]))
    extended = layer(add_bias_kv=True, add_zero_attn=True, kdim=3)
    return [
        list(extended.state_dict()),
        layer()(x, memory, memory, hidden),
        layer(bias=False)(x, memory, memory, attn_mask=bias, average_attn_weights=False),
        extended(x, narrow, memory, hidden),
        layer(batch_first=True)(x, x, x, need_weights=False, is_causal=True),
        layer()(x[:, 0], memory[:, 0], memory[:, 0], hidden[0]),
    ]


def case_small_names(paddle, make):
    x = paddle.to_tensor(make([1, 1, 4]))
    batches = [list(paddle.batch(lambda: range(5), 2, drop)()) for drop in (False, True)]
    results = [paddle.conv1d(x, x), paddle.layer_norm(x, 4), paddle.multiply_(input=x + 0, other=x)]
    results += [
        (x + 0).cumprod_(2, "float32"),
        paddle.finfo(type=paddle.float16).bits,
        str(paddle.get_default_device()),
    ]
    faults = [outcome(paddle.batch, list, 0), outcome(paddle.check_shape, [2, 3], "op")]
    return batches, results, faults, paddle.Generator().manual_seed(5).initial_seed()
