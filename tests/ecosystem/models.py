"""`Model`: one of a toolkit's networks, and how to drive it. The same code runs on Paddle and on yuloh."""

import numpy as np
import paddle


def tensors(nest):
    """Turn the arrays in lists and dicts into tensors."""
    if isinstance(nest, dict):
        return {name: tensors(item) for name, item in nest.items()}
    if isinstance(nest, list | tuple):
        return [tensors(item) for item in nest]
    return paddle.to_tensor(nest) if isinstance(nest, np.ndarray) else nest


def arrays(nest):
    """Return the tensors in lists and dicts as one list of arrays."""
    if isinstance(nest, dict):
        nest = list(nest.values())
    if isinstance(nest, list | tuple):
        return [array for item in nest for array in arrays(item)]
    if isinstance(nest, paddle.Tensor):
        return [np.array(nest.numpy())]
    return [nest] if isinstance(nest, np.ndarray) else []


def images(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def without_dropout(net):
    """Set the rates of dropout and of dropped paths to 0, since the frameworks draw different numbers."""
    for layer in net.sublayers():
        for rate in ("p", "drop_prob"):
            if type(layer).__name__.startswith("Drop") and hasattr(layer, rate):
                setattr(layer, rate, 0.0)
    return net


class Model:
    """A sweep needs only the arguments. An architecture also overrides `loss`, and whatever else differs."""

    learning_rate = 1e-3
    calibrated = False  # see `weights.calibrating`
    open_axes = (0,)  # of each input, in the exported file
    trained_only = False  # leaves batch norms' statistics out of the update, which they would swamp
    short_draws = False  # see `weights.short_draws`; only if every large draw becomes a parameter

    def __init__(self, name, build, *inputs):
        self.name, self.build, self.inputs = name, build, list(inputs)

    def forward(self, net):
        """Return the outputs in evaluation mode."""
        return net(*tensors(self.inputs))

    def loss(self, net):
        """Return the loss of one training step. It must draw nothing from the framework's generator."""
        raise NotImplementedError

    def optimizer(self, net):
        return paddle.optimizer.Momentum(self.learning_rate, 0.9, net.parameters(), weight_decay=1e-4)

    def export(self, net, prefix):
        def spec(array):
            shape = [None if axis in self.open_axes else size for axis, size in enumerate(array.shape)]
            return paddle.static.InputSpec(shape, array.dtype.name)

        specs = [*map(spec, self.inputs)]
        paddle.jit.save(paddle.jit.to_static(net, input_spec=specs), prefix)

    def feeds(self):
        """Return the exported file's inputs: a list in its order, or a dict by name."""
        return self.inputs

    def deployed(self, net):
        """Return what the exported file should give."""
        return self.forward(net)
