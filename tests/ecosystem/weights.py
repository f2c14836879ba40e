"""The same weights on both frameworks, without storing them: a sweep's would take tens of gigabytes."""

import contextlib
import math
import zlib
from unittest import mock

import numpy as np
import paddle

_PERIOD = 1_000_003  # a prime, so that no two rows of a weight repeat each other
_TWICE = np.tile(np.random.default_rng(0).standard_normal(_PERIOD, np.float32), 2)
# Weights that start constant get this much spread, or a zero scale would hide its whole branch.
_LEAST_SPREAD = 0.02
_DESCRIBED = 20_000  # elements at the start of each parameter


@contextlib.contextmanager
def short_draws():
    """Have Paddle's initialisers draw only what `describe` reads. The rest takes most of the time."""

    def shortened(draw):
        def stand_in(shape, *arguments, **named):
            if named or not isinstance(shape, list | tuple) or (size := math.prod(shape)) <= 2 * _DESCRIBED:
                return draw(shape, *arguments, **named)
            start = draw([_DESCRIBED], *arguments)
            whole = paddle.empty([size], start.dtype)
            whole[:_DESCRIBED] = start
            return whole.reshape(shape)

        return stand_in

    names = ("gaussian", "truncated_gaussian_random", "uniform")
    with mock.patch.multiple(
        paddle._C_ops, **{name: shortened(getattr(paddle._C_ops, name)) for name in names}
    ):
        yield


def describe(net):
    """Return the shape, mean and spread with which each float parameter was initialised."""
    found = {}
    for name, parameter in net.named_parameters():
        sample = parameter.detach().flatten()[:_DESCRIBED].clone().numpy()
        if sample.dtype.kind == "f" and sample.size:
            found[name] = (tuple(parameter.shape), float(sample.mean()), float(sample.std()) or _LEAST_SPREAD)
    return found


@contextlib.contextmanager
def calibrating(net, description):
    """Give each batch norm that runs a variance that suits its input, as training would, and describe it.

    Otherwise a deep network's signal vanishes or explodes, and its outputs no longer depend on its input.
    Only Paddle's run does this, so it cannot hide a wrong scale.
    """
    waiting = {
        layer: f"{name}._variance"
        for name, layer in net.named_sublayers()
        if f"{name}._variance" in description
    }

    def measure(layer, inputs):
        if name := waiting.pop(layer, None):
            square = float(np.square(inputs[0].numpy(), dtype=float).mean())
            description[name] = (description[name][0], square, _LEAST_SPREAD * square)
            _fill(layer._variance, name, *description[name])

    hooks = [layer.register_forward_pre_hook(measure) for layer in waiting]
    yield
    for hook in hooks:
        hook.remove()


def fill(net, description):
    parameters = dict(net.named_parameters())
    for name, described in description.items():
        _fill(parameters[name], name, *described)


def _fill(parameter, name, shape, mean, spread):
    noise = _TWICE[zlib.crc32(name.encode()) % _PERIOD :][: min(math.prod(shape), _PERIOD)] * spread + mean
    noise = noise.astype(str(parameter.dtype).removeprefix("paddle."), copy=False)
    parameter.set_value(noise.reshape(shape) if noise.size < _PERIOD else np.resize(noise, shape))


def sample(net, trained_only=False):
    """Return up to 2,000 elements of each float parameter, end to end."""
    flat = [
        parameter.numpy().ravel()
        for parameter in net.parameters()
        if not (trained_only and parameter.stop_gradient)
    ]
    return np.concatenate([data[:: data.size // 2000 + 1] for data in flat if data.dtype.kind == "f"])
