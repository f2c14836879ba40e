import importlib

import numpy as np

from tests.api.catalog import outcome, parameters_of


def _network(paddle, make):
    nn = paddle.nn
    convolution = nn.Conv2D(2, 3, 3, padding=1, padding_mode="reflect")
    net = nn.Sequential(
        convolution, nn.ReLU(), nn.quant.Stub(), nn.Sequential(nn.Flatten(), nn.Linear(48, 2))
    )
    for parameter in net.parameters():
        parameter.set_value(make(parameter.shape, low=-0.5, high=0.5))
    return net


def _quantization(paddle):
    for name in ("observers", "quanters"):  # Paddle does not import these itself
        importlib.import_module(f"{paddle.__name__}.quantization.{name}")
    return paddle.quantization


def _state(layer):
    return {name: tensor.numpy() for name, tensor in layer.state_dict().items()}


def _kinds(model):
    return {name: type(layer).__name__ for name, layer in model.named_sublayers()}


def _trained(paddle, make, layer, shape):
    """Return the result of a second step, the gradients, and the scales."""
    for _ in range(2):
        x = paddle.to_tensor(make(shape), stop_gradient=False)
        out = layer(x)
        out.square().sum().backward()
    grads = [one.grad.numpy() for name, one in layer.named_parameters() if name.endswith("weight")]
    layer.eval()
    return out.numpy(), x.grad.numpy(), grads, _state(layer), layer(3 * x).numpy()


def case_signatures(paddle, make):
    Q, quant = _quantization(paddle), paddle.nn.quant
    modules = Q, Q.observers, Q.quanters, quant
    found = [getattr(module, name) for module in modules for name in sorted(module.__all__)]
    found += [
        getattr(quant.quant_layers, name)
        for name in sorted(quant.quant_layers.__all__)
        if "Parallel" not in name
    ]
    found += [Q.QAT.quantize, Q.PTQ.convert, quant.format.LinearQuanter, quant.qat.QuantedLinear]
    found += [getattr(Q.QuantConfig, name) for name in dir(Q.QuantConfig) if name.startswith("add_")]
    return [*map(parameters_of, found)]


def case_aware_training(paddle, make):
    Q = _quantization(paddle)
    quanter = Q.quanters.FakeQuanterWithAbsMaxObserver(0.8, 5)
    method, net = Q.QAT(Q.QuantConfig(quanter, quanter)), _network(paddle, make)
    model = method.quantize(net)
    net.eval()
    return (
        _kinds(model),
        _trained(paddle, make, model, [2, 2, 4, 4]),
        str(quanter),
        outcome(method.quantize, net),
    )


def case_after_training(paddle, make):
    Q, net = _quantization(paddle), _network(paddle, make)
    method = Q.PTQ(Q.QuantConfig(Q.observers.AbsmaxObserver(), Q.observers.AbsmaxObserver(4)))
    refused = outcome(method.quantize, net)
    net.eval()
    model, x = method.quantize(net), paddle.to_tensor(make([2, 2, 4, 4]))
    watched = [model(x).numpy(), model(x / 2).numpy()]
    converted = [method.convert(model, remain_weight=remains) for remains in (False, True)]
    return refused, watched, [[_kinds(one), _state(one), one(x * 1.2).numpy()] for one in converted]


def case_choosing_layers(paddle, make):
    Q, nn, net = _quantization(paddle), paddle.nn, _network(paddle, make)
    quanter, reports = Q.quanters.FakeQuanterWithAbsMaxObserver(), []
    for choose in (
        lambda config: config.add_type_config(nn.Linear, weight=quanter),
        lambda config: config.add_layer_config([net[3], net[1]], quanter, quanter),
        lambda config: config.add_name_config(net[0].full_name(), quanter),
        lambda config: [
            config.add_type_config(nn.Conv2D, quanter),
            config.add_layer_config(net[0], None, quanter),
        ],
        lambda config: [
            config.add_type_config(nn.Sequential, quanter),
            config.add_customized_leaf(nn.Sequential),
        ],
    ):
        choose(config := Q.QuantConfig(None, None))
        reports.append(_kinds(Q.QAT(config).quantize(net)))
    return reports


def case_wrapped_by_hand(paddle, make):
    L, nn = paddle.nn.quant.quant_layers, paddle.nn
    options = {
        "weight_quantize_type": "channel_wise_abs_max",
        "activation_quantize_type": "moving_average_abs_max",
    }
    images = [
        L.QuantizedConv2D(nn.Conv2D(2, 3, 2), 4, 5, **options),
        L.QuantizedConv2DTranspose(nn.Conv2DTranspose(2, 3, 2), **options),
    ]
    rest = [
        L.QuantizedLinear(nn.Linear(3, 2), 3, 4),
        L.QuantizedLinear(nn.Linear(3, 2), act_pre_layer=nn.Tanh, **options),
    ]
    rest += [L.MAOutputScaleLayer(nn.Tanh()), L.FakeQuantMAOutputScaleLayer(nn.Tanh(), activation_bits=3)]
    for layer in images + rest[:2]:
        layer.weight.set_value(make(layer.weight.shape))
    x = paddle.to_tensor(make([3, 3]))
    return [_trained(paddle, make, layer, [1, 2, 3, 3]) for layer in images + rest], L.QuantizedMatmul(
        activation_bits=3
    )(x, x, True).numpy()


def case_fixed_scales(paddle, make):
    format, x = paddle.nn.quant.format, paddle.to_tensor(make([4, 3], low=-3, high=3))
    results = []
    for scales, options in (
        ([2.0], {}),
        ([1.0, 2, 3], {"quant_axis": 1, "bit_length": 4}),
        ([[1.0, 2, 3], [3, 2, 1]], {"group_size": 2}),
    ):
        scales = paddle.to_tensor(scales)
        results += [
            kind(scales, scales * 0, **options)(x).numpy()
            for kind in (format.LinearQuanter, format.LinearDequanter)
        ]
    steps = paddle.to_tensor([[0.1, 0.2, 0.3]])
    results += [
        kind(steps, paddle.ones([1, 3]))(x).numpy() for kind in (format.LinearQuanter, format.LinearDequanter)
    ]
    return (
        results,
        format.fake_fp8_quant(x, steps[0] * 9, 1),
        format.fake_fp8_dequant(x, steps[0, 0], type="e5m2"),
    )


def case_packed_weights(paddle, make):
    weight, quantize = paddle.to_tensor(make([128, 32]).astype(np.float16)), paddle.nn.quant.weight_quantize
    options = [
        (f"weight_only_int{bits}", arch, size)
        for bits in (8, 4)
        for arch, size in ((70, -1), (80, -1), (90, 64))
    ]
    return [[one.numpy() for one in quantize(weight, *given)] for given in [*options, ("llm.int8", 80)]]


def case_older_interface(paddle, make):
    kind, net = paddle.quantization.ImperativeQuantAware, _network(paddle, make)
    model = kind(weight_quantize_type="channel_wise_abs_max", weight_bits=4, moving_rate=0.7).quantize(net)
    refused = [outcome(kind, ["ReLU"]), outcome(kind, weight_bits=17)]
    return parameters_of(kind), _kinds(model), _trained(paddle, make, model, [2, 2, 4, 4]), refused
