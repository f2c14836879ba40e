"""Layer itself, the containers, the initializers and nn.utils."""

import collections
import copy
import pickle

import numpy as np

from tests.api.catalog import outcome, with_warnings
from tests.api.gradients import differentiate
from tests.api.layers import exercise, fill, layout


def network(paddle):
    class MyBlockV2(paddle.nn.Layer):
        def __init__(self):
            super().__init__()
            self.first = paddle.nn.Linear(2, 2)
            self.register_buffer("steps", paddle.to_tensor([1]))
            self.gain = self.create_parameter([2])
            self.shift = self.create_parameter([2], is_bias=True)
            self.cache = paddle.to_tensor([2.0])
            self.rest = paddle.nn.Sequential(self.first, paddle.nn.BatchNorm1D(2))
            self.tied = self.gain

        def forward(self, x, scale=1.0):
            return self.first(x) * scale

        def extra_repr(self):
            return "one line\nand another"

    return MyBlockV2()


def case_walking(paddle, make):
    net = network(paddle)
    walks = (
        net.named_parameters(),
        net.named_parameters("top", remove_duplicate=False),
        net.named_parameters(recurse=False),
        net.named_buffers(),
        net.named_children(),
        net.named_sublayers("top", True),
        net.named_modules(remove_duplicate=False),
    )
    visited = []
    net.apply(lambda layer: visited.append(layer.full_name()))
    names = [parameter.name for parameter in net.parameters()]
    modes = [[layer.training for layer in switch().sublayers(True)] for switch in (net.eval, net.train)]
    return (
        [[name for name, _ in walk] for walk in walks],
        visited,
        names,
        modes,
        repr(net),
        "gain" in dir(net),
    )


def case_paths(paddle, make):
    net = network(paddle)
    net.set_sublayer("rest.0", paddle.nn.ReLU())
    return [
        repr(net.get_sublayer("rest")),
        net.get_parameter("first.bias") is net.first.bias,
        net.get_buffer("steps"),
        outcome(net.get_sublayer, "gain"),
        outcome(net.get_buffer, "gain"),
        outcome(net.set_sublayer, "absent", paddle.nn.ReLU(), strict=True),
    ]


def case_attributes(paddle, make):
    net, x = network(paddle), paddle.to_tensor([3.0])
    refusals = [
        outcome(setattr, net, name, value) for name, value in (("gain", x), ("first", 1), ("steps", 1))
    ]
    refusals += [outcome(net.register_buffer, name, x) for name in ("a.b", "", 3, "gain")]
    refusals += [outcome(net.add_parameter, "plain", x), outcome(net.add_sublayer, "plain", x)]
    refusals += [outcome(getattr, net, "absent"), outcome(paddle.nn.Layer(), x), outcome(net.train, 1)]
    net.shift, net.steps, net.cache = None, x, net.create_parameter([1])
    del net.tied, net.rest
    early = outcome(setattr, object.__new__(paddle.nn.Layer), "child", net)
    return refusals, early, list(net.state_dict()), list(net._parameters), list(net._buffers), net.shift


def case_state_dict(paddle, make):
    net = fill(network(paddle), make)
    forms = (net.state_dict(include_sublayers=False), net.state_dict(prefix="p."), net.to_static_state_dict())
    plain = net.state_dict(structured_name_prefix="s.")
    net.first.register_state_dict_hook(lambda state: {"ignored": state})
    handle = net.register_state_dict_hook(lambda state: {"only": state["gain"]})
    hooked = net.state_dict()
    handle.remove()
    return forms, plain, hooked, net.state_dict()["gain"] is net.gain


def case_set_state_dict(paddle, make):
    layer, weight, bias = fill(paddle.nn.Linear(2, 3), make), make([2, 3]), paddle.to_tensor(make([3]))
    return [
        with_warnings(layer.set_state_dict, {"weight": weight, "extra": weight}),
        with_warnings(layer.set_dict, {"weight": weight.T, "bias": bias}),
        with_warnings(layer.set_state_dict, {"linear_0.w_0": -weight}, use_structured_name=False),
        outcome(layer.set_state_dict, {"weight": weight.astype("float64"), "bias": bias}),
        with_warnings(outcome, layer.load_state_dict, {"bias": bias}),
        with_warnings(layer.load_state_dict, {"bias": bias}, strict=False),
        layer.state_dict(),
    ]


def case_forward_hooks(paddle, make):
    net, x, log = fill(network(paddle), make), paddle.to_tensor(make([1, 2])), []
    handles = [
        net.register_forward_pre_hook(lambda layer, inputs: inputs[0] * inputs[0]),
        net.register_forward_pre_hook(lambda layer, inputs: (inputs[0] + x,), prepend=True),
        net.register_forward_pre_hook(
            lambda layer, inputs, named: (inputs, {"scale": 3.0}), with_kwargs=True
        ),
        net.register_forward_post_hook(lambda layer, inputs, out: out + inputs[0]),
        net.register_forward_hook(lambda layer, inputs, named, out: log.append(named), with_kwargs=True),
    ]
    net.register_forward_post_hook(lambda layer, inputs, out: log.append(out is None), always_call=True)
    hooked = net(x)
    for handle in handles:
        handle.remove()
    return hooked, net(x, scale=2.0), outcome(net, x, x, x), log


def case_dtypes_and_gradients(paddle, make):
    net = fill(network(paddle), make)
    gain = net.gain
    net(paddle.to_tensor(make([1, 2]))).backward()
    net.to(dtype="float64")
    wide = [tensor.numpy() for tensor in (*net.state_dict().values(), net.first.weight.grad)]
    net.float(excluded_layers=[paddle.nn.Linear])
    mixed = [tensor.numpy() for tensor in net.state_dict().values()]
    net.clear_gradients()
    zeros = net.first.bias.grad.numpy()
    net.zero_grad()
    frozen = [parameter.trainable for parameter in net.requires_grad_(False).parameters()]
    return wide, mixed, net.gain is gain, zeros, net.first.bias.grad, frozen


def case_copies(paddle, make):
    nn = paddle.nn
    net = fill(nn.Sequential(nn.Linear(2, 2), nn.LeakyReLU(0.5), nn.BatchNorm1D(2)), make).eval()
    copied, unpickled, x = copy.deepcopy(net), pickle.loads(pickle.dumps(net)), paddle.to_tensor(make([3, 2]))
    fill(net, make)
    return copied(x), unpickled(x), net(x), layout(copied), repr(unpickled[:2])


def case_containers(paddle, make):
    nn = paddle.nn
    chain = nn.Sequential(nn.ReLU(), nn.Tanh()).append(nn.ELU()).insert(1, nn.GELU()).extend([nn.Mish()])
    named = nn.Sequential(collections.OrderedDict(a=nn.ReLU(), b=nn.Tanh()))
    layers = nn.LayerList(chain)
    layers.insert(-1, nn.Sigmoid())
    del layers[0]
    layers[-2] = nn.Swish()
    table = nn.LayerDict({"x": nn.ReLU()})
    table.update([("y", nn.Tanh()), ("z", nn.ELU())])
    shown = (
        chain[1:3],
        chain[-1],
        named["b"],
        named[0],
        layers.pop(1),
        layers[::2],
        layers,
        table.pop("y"),
        table,
    )
    weights = nn.ParameterList(nn.Linear(1, 1).parameters()).append(paddle.create_parameter([1], "float32"))
    keyed = nn.ParameterDict({"w": weights[0]})
    refusals = outcome(lambda: chain[5]), outcome(lambda: layers[9]), outcome(lambda: table["y"])
    return (
        [*map(repr, shown)],
        chain(paddle.to_tensor(make([2]))),
        layout(weights),
        layout(keyed),
        "x" in table,
        refusals,
    )


def case_parameters(paddle, make):
    init = paddle.nn.initializer
    attr = paddle.ParamAttr("mine", init.Constant(2.0), 0.5, trainable=False, need_clip=False)
    own = paddle.create_parameter([2], "float64", attr=attr, default_initializer=init.Constant(3.0))
    init.set_global_initializer(init.Constant(4.0), init.Constant(5.0))
    try:
        overridden = paddle.nn.Conv1D(1, 1, 1, bias_attr=init.Constant(6.0)).state_dict()
    finally:
        init.set_global_initializer(None)
    with paddle.LazyGuard():
        lazy = paddle.nn.LayerNorm(2)
    lazy.weight.initialize()
    wrapped = [paddle.nn.Parameter(paddle.to_tensor([1.0]), trainable) for trainable in (True, False)]
    refused = outcome(paddle.create_parameter, [1], "int32")
    return own, own.name, own.optimize_attr, own.need_clip, overridden, lazy.weight, wrapped, refused


def case_fixed_initializers(paddle, make):
    init, functions = paddle.nn.initializer, paddle.nn.init
    shapes = {
        init.Assign(make([2, 2], dtype="float64")): [2, 2],
        init.Assign([1, 2]): [2, 2],
        init.Dirac(2): [4, 3, 3],
        init.Dirac(): [3, 1, 2, 2],
    }
    made = [
        paddle.create_parameter(shape, "float32", default_initializer=one) for one, shape in shapes.items()
    ]
    for function, args in ((functions.eye_, ()), (functions.ones_, ()), (functions.constant_, (1.5,))):
        made.append(paddle.to_tensor(make([2, 3])))
        function(made[-1], *args)
    gains = [init.calculate_gain(name, 0.2) for name in ("tanh", "relu", "leaky_relu", "selu", "conv2d")]
    return made, gains, outcome(init.calculate_gain, "gelu")


def case_weight_norm(paddle, make):
    nn, results = paddle.nn, []
    for dim in (0, 1, None):
        layer = nn.utils.weight_norm(fill(nn.Conv1D(2, 3, 2), make), dim=dim)
        results += [layer.weight_g.numpy(), exercise(paddle, make, layer, make([1, 2, 3]))]
        results += [layout(nn.utils.remove_weight_norm(layer)), layer.weight]
    return results, outcome(nn.utils.remove_weight_norm, layer)


def case_spectral_norm(paddle, make):
    nn, results = paddle.nn, []
    for layer, x in ((nn.Linear(2, 3), make([1, 2])), (nn.Conv1D(2, 3, 2), make([1, 2, 3]))):
        fill(nn.utils.spectral_norm(layer, n_power_iterations=2), make)
        results += [differentiate(paddle, layer, x, parameters=layer.parameters())]
        results += [layer.eval()(paddle.to_tensor(x)), layer.state_dict()]
    return results


def case_gradient_utilities(paddle, make):
    utils, layer, results = paddle.nn.utils, fill(paddle.nn.Linear(2, 2), make), []
    layer(paddle.to_tensor(make([3, 2]))).backward()
    for limit, order in ((100.0, 2), (3.0, 2), (2.0, 1), (0.5, np.inf)):
        results += [utils.clip_grad_norm_(layer.parameters(), limit, order).numpy(), layer.bias.grad.numpy()]
    utils.clip_grad_value_(layer.parameters(), 0.2)
    vector = utils.parameters_to_vector(layer.parameters())
    utils.vector_to_parameters(paddle.to_tensor(make([6])), layer.parameters())
    return results, layer.weight.grad.numpy(), vector, layer.state_dict()
