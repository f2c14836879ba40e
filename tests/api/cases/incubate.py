"""The parts of incubate that Paddle runs on a CPU."""

from tests.api.catalog import outcome
from tests.api.layers import layout


def case_layer_layouts(paddle, make):
    nn, attr = paddle.incubate.nn, paddle.ParamAttr()
    layers = [
        nn.FusedLinear(4, 6, transpose_weight=True),
        nn.FusedDropoutAdd(),
        nn.FusedDropout(0.2, [1]),
        nn.FusedFeedForward(8, 16, normalize_before=True),
        nn.FusedMultiHeadAttention(8, 2, normalize_before=True, transpose_qkv_wb=True),
        nn.FusedTransformerEncoderLayer(8, 2, 16),
        nn.FusedMultiTransformer(8, 2, 16, num_layers=2, qkv_bias_attrs=attr, ffn1_bias_attrs=attr),
        nn.FusedMultiTransformer(8, 2, 16, 0.0, "swiglu", num_layers=1, trans_qkvw=False, gqa_group_size=1),
    ]
    return [(repr(layer), layout(layer)) for layer in layers], layout(nn.FusedBiasDropoutResidualLayerNorm(8))


def case_small_functions(paddle, make):
    incubate, x, y = paddle.incubate, paddle.to_tensor(make([2, 4])), paddle.to_tensor(make([2, 4]))
    functional = incubate.nn.functional
    return (
        [incubate.identity_loss(x, reduction) for reduction in (0, 1, 2, "sum", "mean")],
        [functional.swiglu(x), functional.swiglu(x, y), functional.fused_dropout_add(x, y, training=False)],
        functional.fused_matmul_bias(x, y, transpose_y=True),
        incubate.softmax_mask_fuse(*(paddle.to_tensor(make([1, 1, 32, 32])) for _ in range(2))),
    )


def case_averaging(paddle, make):
    start = paddle.nn.initializer.Assign(make([2]))
    first, second = (paddle.create_parameter([2], "float32", default_initializer=start) for _ in range(2))
    ahead = paddle.incubate.LookAhead(paddle.optimizer.SGD(0.1, [first]), 0.25, 3)
    plain, average = paddle.optimizer.SGD(0.1, [second]), paddle.incubate.ModelAverage(0.5, [second], 2, 4)
    trail = []
    for _ in range(12):
        (first * first + second * second).sum().backward()
        for optimizer in (ahead, plain, average):
            optimizer.step()
        ahead.clear_grad()
        average.clear_grad()
        with average.apply():
            trail.append([first.numpy().copy(), second.numpy().copy()])
    states = ahead.state_dict() | average.state_dict()
    return trail, second.numpy(), {key: value.numpy() for key, value in states.items()}


def case_functional_derivatives(paddle, make):
    autograd, x, y = paddle.incubate.autograd, paddle.to_tensor(make([2, 2])), paddle.to_tensor(make([2, 3]))

    def both(a, b):
        return a.sin() @ b, (a * a).sum(1, keepdim=True)

    jacobian, hessian = autograd.Jacobian(both, (x, y)), autograd.Hessian(lambda a: both(a, y)[1], x, True)
    return (
        [autograd.vjp(both, (x, y)), autograd.vjp(paddle.matmul, [x, x], x), autograd.vjp(paddle.exp, x)],
        [autograd.jvp(both, (x, y), (x, y)), autograd.jvp(paddle.exp, x)],
        [jacobian.shape, jacobian[:].numpy(), jacobian[1, 2:].numpy(), hessian.shape, hessian[:].numpy()],
        autograd.Hessian(lambda a, b: (a @ b).sin().sum(), (x, y))[:].numpy(),
        outcome(autograd.vjp, paddle.exp, x, y),
    )


def case_graphs(paddle, make):
    incubate, ids, x = paddle.incubate, paddle.to_tensor, paddle.to_tensor(make([3, 2]))
    return (
        incubate.segment_mean(x, ids([0, 0, 1])),
        incubate.graph_send_recv(x, ids([0, 1, 2]), ids([1, 1, 0]), "max"),
        incubate.graph_reindex(ids([0, 1]), ids([8, 9, 0]), ids([2, 1], "int32")),
        incubate.graph_reindex(ids([0, 1]), ids([8, 9, 0, 5, 8]), ids([2, 1, 0, 2], "int32")),
        incubate.graph_sample_neighbors(ids([2, 1, 0]), ids([0, 2, 2, 3]), ids([2, 0]), sample_size=2),
    )
