"""A result together with its gradients, under either framework."""

import numpy as np


def with_gradients(paddle, results, *inputs):
    """Return each result, and the gradients of a weighted sum of its elements."""
    report = []
    for result in results:
        weights = np.cos(np.arange(np.prod(result.shape, dtype=int))).reshape(result.shape)
        total = (result * paddle.to_tensor(weights).astype(result.dtype)).sum()
        grads = paddle.grad([total], list(inputs), retain_graph=True, allow_unused=True)
        pairs = zip(inputs, grads, strict=True)
        report.append([result, [x.numpy() * 0 if grad is None else grad.numpy() for x, grad in pairs]])
    return report


def differentiate(paddle, function, *arrays, parameters=(), **options):
    """Return a function's results, and the gradients that a weighted sum of the first gives."""
    inputs = [paddle.to_tensor(array, stop_gradient=array.dtype.kind != "f") for array in arrays]
    results = function(*inputs, **options)
    results = list(results) if isinstance(results, list | tuple) else [results]
    values = [result.numpy() for result in results]
    weights = np.cos(np.arange(values[0].size)).reshape(values[0].shape).astype(values[0].dtype)
    results[0].backward(paddle.to_tensor(weights))
    return values, [None if tensor.grad is None else tensor.grad.numpy() for tensor in (*inputs, *parameters)]


def flat(nest):
    return [item for part in nest for item in flat(part)] if isinstance(nest, list | tuple) else [nest]


def backward_from(paddle, make, results):
    """Run backward from a random mixture of all the tensors in `results`."""
    terms = [
        (result * paddle.to_tensor(make(result.shape)).astype(result.dtype)).sum()
        for result in flat(results)
        if result is not None and not result.stop_gradient
    ]
    sum(terms[1:], terms[0]).backward()


def gradients_of(tensors):
    return [None if tensor.grad is None else tensor.grad.numpy() for tensor in tensors]


def differentiated(paddle, make, function, *args, varying=1, **named):
    """Call `function` with tensors for arrays. Return its result, and the first arguments' gradients."""

    def convert(arg):
        return paddle.to_tensor(arg) if isinstance(arg, np.ndarray) else arg

    args = [*map(convert, args)]
    for tensor in args[:varying]:
        tensor.stop_gradient = False
    result = function(*args, **{name: convert(arg) for name, arg in named.items()})
    backward_from(paddle, make, result)
    parameters = function.parameters() if isinstance(function, paddle.nn.Layer) else []
    return result, gradients_of([*args[:varying], *parameters])
