"""A small network whose result is known exactly, for trying a back end on."""

from __future__ import annotations

import numpy as np

from .._engine.base.dtypes import Array
from .._engine.eager import EagerTensor, gradients
from .._engine.ir import Builder, Graph, Port, type_of
from .._engine.ops import ops
from .._engine.runtime import Session
from .._engine.runtime.planning.regions import Backend

_SIZE = 128  # large enough for eager mode to generate kernels, and for threads to share the work


def _whole_numbers(*shape: int) -> Array:
    """Sums of their products are exact in float32, in any order."""
    return np.random.RandomState(0).randint(-2, 3, shape).astype(np.float32)


def network() -> tuple[Graph, Array, Array]:
    """Return a convolution, a ReLU and a matrix product, with an input and the result for it."""
    image, filters, weight = _whole_numbers(4, 8, 32, 32), _whole_numbers(16, 8, 2, 2), _whole_numbers(16, 24)
    builder = Builder()
    with builder.active():
        features = ops.relu(ops.conv2d(builder.argument(type_of(image)), filters))
        builder.block.results = [ops.matmul(ops.transpose(features, [0, 2, 3, 1]), weight)]
    graph = Graph(builder.block, [Port("image", 0, image.shape)], [Port("scores", 0)])
    windows = np.lib.stride_tricks.sliding_window_view(image, (2, 2), (2, 3))
    return graph, image, np.einsum("nchwij,ocij->nhwo", windows, filters).clip(0) @ weight


def infers_rightly(backend: Backend | None = None, *, reference: bool = False) -> bool:
    """Run the network as a predictor would."""
    graph, image, expected = network()
    (result,) = Session(graph, reference=reference, backend=backend).run([image])
    return np.array_equal(result, expected)


def trains_rightly() -> bool:
    """Run a matrix product and its gradient eagerly."""
    x, weight, seed = _whole_numbers(3, _SIZE, _SIZE)
    parameter = EagerTensor(weight, needs_grad=True)
    product = ops.matmul(EagerTensor(x), parameter)
    (gradient,) = gradients([product], [parameter], [EagerTensor(seed)])
    assert gradient is not None
    return np.array_equal(product.data, x @ weight) and np.array_equal(gradient.data, x.T @ seed)
