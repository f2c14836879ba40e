"""Small problems on which each use of a library is compared with our own kernels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ....base.dtypes import FLOAT32, DType
from ....ir import TensorType, ops
from ....ops.attention import ATTENTION, ATTENTION_GRAD
from ...eager import traced
from ...planning.views import Sizes
from ...session import Session
from ..backend import GpuBackend
from ..device import Device


class Trial(NamedTuple):
    library: str
    shapes: tuple[Sizes, ...]
    function: Callable[..., list[Any]]


def _products(x: Any, y: Any, z: Any) -> list[Any]:
    return [ops.matmul(x, y), ops.matmul(x, z, transpose_y=True), ops.matmul(x, x, transpose_x=True)]


def _attention(*qkv: Any) -> list[Any]:
    return [*ATTENTION(*qkv, 0.25, False), *ATTENTION(*qkv, 0.25, True)]


def _attention_gradients(q: Any, k: Any, v: Any, grad: Any) -> list[Any]:
    out, logsumexp = ATTENTION.function(q, k, v, 0.25, True)  # by our kernels, as it may be in a model
    return list(ATTENTION_GRAD(q, k, v, out, grad, logsumexp, 0.25, True))


_HEADS = (2, 64, 2, 64)
_WINDOW: dict[str, Any] = {"strides": (2, 1), "paddings": (1, 0), "dilations": (1, 1)}
_IMAGE, _FILTER, _RESPONSE = (2, 8, 6, 5), (16, 8, 3, 2), (2, 16, 3, 4)

# By the kind of problem.
TRIALS = {
    "matmul": Trial("cuBLASLt", ((2, 24, 16), (2, 16, 8), (40, 16)), _products),
    "conv_fprop": Trial("cuDNN", (_IMAGE, _FILTER), lambda x, filter: [ops.conv2d(x, filter, **_WINDOW)]),
    "conv_dgrad": Trial(
        "cuDNN",
        (_RESPONSE, _FILTER),
        lambda x, filter: [ops.conv2d_transpose(x, filter, output_size=_IMAGE[2:], **_WINDOW)],
    ),
    "conv_wgrad": Trial(
        "cuDNN", (_IMAGE, _RESPONSE), lambda x, grad: [ops.conv_filter_grad(x, grad, _FILTER[2:], **_WINDOW)]
    ),
    "sdpa": Trial("cuDNN", (_HEADS,) * 3, _attention),
    "sdpa_backward": Trial("cuDNN", (_HEADS,) * 4, _attention_gradients),
}
_TOLERANCE = 2**-5  # of the largest result: four steps of bfloat16


def agrees(device: Device, kind: str, dtype: DType) -> bool:
    """Run a trial with the libraries twice, since the second run is a graph's, and once without."""
    _, shapes, function = TRIALS[kind]
    trace = traced(function, [TensorType(shape, dtype) for shape in shapes])
    assert trace is not None
    tried, own = GpuBackend(device, tf32=dtype == FLOAT32), GpuBackend(device)
    own.libraries = None
    sessions = [Session(trace[0], backend=backend) for backend in (tried, own)]
    random = np.random.default_rng(0)
    for _ in range(2):
        inputs = [(random.integers(-4, 5, shape) / 4).astype(dtype) for shape in shapes]
        for pair in zip(*(session.run(inputs) for session in sessions), strict=True):
            got, expected = (data.astype(FLOAT32) for data in pair)
            if not np.abs(got - expected).max() <= _TOLERANCE * np.abs(expected).max():
                return False
    return True
