"""Filling, describing and running a layer, under either framework."""

from tests.api.gradients import differentiate


def fill(layer, make):
    """Give a layer seeded values. They are positive, so that they suit a variance too."""
    state = layer.state_dict().items()
    layer.set_state_dict({key: make(tensor.shape, 0.2, 1.2, tensor.numpy().dtype) for key, tensor in state})
    return layer


def layout(layer):
    """Return what a checkpoint of the layer would hold, apart from the values."""
    tensors = layer.state_dict().items()
    return [(key, tensor.name, list(tensor.shape), tensor.stop_gradient) for key, tensor in tensors]


def exercise(paddle, make, layer, *arrays, **options):
    """Return a layer's text and layout, its results and gradients, and its state afterwards."""
    text = repr(fill(layer, make))  # first, since Paddle rewrites some options in a call
    results = differentiate(paddle, layer, *arrays, parameters=layer.parameters(), **options)
    state = [tensor.numpy() for tensor in layer.state_dict().values()]
    return text, layer.full_name(), layout(layer), results, state


def seeded(layer, make):
    """Give a layer the same parameters under either framework."""
    for parameter in layer.parameters():
        parameter.set_value(make(parameter.shape, -0.7, 0.7))
    return layer
