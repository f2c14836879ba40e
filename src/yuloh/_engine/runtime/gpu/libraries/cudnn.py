"""Convolutions and attention by cuDNN, as one-node graphs of the `nvidia-cudnn-frontend` package."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from ....base.dtypes import DType
from ...planning.views import Sizes, dense_strides
from .loading import Absent, open_shared

_DATA_TYPES = {"float32": "FLOAT", "float16": "HALF", "bfloat16": "BFLOAT16"}
_MAX_WORKSPACE = 256 << 20
# Results must repeat, and be added up in float32. Tensor cores are allowed, so float32 is TF32.
_UNWANTED = ("NONDETERMINISTIC", "REDUCED_PRECISION_REDUCTION", "DOWN_CONVERT_INPUTS")


def channels_last(rank: int) -> list[int]:
    return [0, *range(2, rank), 1]


class Convolution(NamedTuple):
    """`kind` is a method of the front end's graphs, and `shapes` are its two operands' and its result's.

    Each shape has its channels second, and lies densely with them last. Groups follow from the shapes.
    """

    kind: str  # conv_fprop(image, filter), conv_dgrad(loss, filter) or conv_wgrad(image, loss)
    dtype: DType
    shapes: tuple[Sizes, ...]
    pad_before: Sizes
    pad_after: Sizes
    stride: Sizes
    dilation: Sizes

    def describe(self, graph: Any, types: Any) -> list[Any]:
        """Add the node, and return its tensors in the order of the routine's addresses."""
        *given, (shape, strides) = (
            (list(shape), list(dense_strides(shape, channels_last(len(shape))))) for shape in self.shapes
        )
        operands = [graph.tensor(dim=dim, stride=stride) for dim, stride in given]
        result = getattr(graph, self.kind)(
            *operands,
            pre_padding=list(self.pad_before),
            post_padding=list(self.pad_after),
            stride=list(self.stride),
            dilation=list(self.dilation),
        )
        return [*operands, result.set_output(True).set_dim(shape).set_stride(strides)]


class Attention(NamedTuple):
    """The shapes are [batch, length, heads, size], and so the tensors lie, densely.

    "sdpa" takes q, k and v, and gives the output and the scores' logsumexp. "sdpa_backward" takes q, k, v,
    the output, its gradient and the logsumexp, and gives the gradients of q, k and v.
    """

    kind: str
    dtype: DType
    q: Sizes
    k: Sizes
    v: Sizes
    scale: float
    causal: bool

    def describe(self, graph: Any, types: Any) -> list[Any]:
        def layout(dim: Sizes, order: Sizes, type: str) -> dict[str, Any]:
            return {"dim": [*dim], "stride": [*dense_strides(dim, order)], "data_type": getattr(types, type)}

        def output(tensor: Any, dim: list[int], stride: list[int], data_type: Any) -> Any:
            tensor.set_output(True).set_dim(dim).set_stride(stride).set_data_type(data_type)
            return tensor

        *layouts, out = (
            layout((batch, heads, length, size), (0, 2, 1, 3), _DATA_TYPES[self.dtype.name])
            for batch, length, heads, size in (self.q, self.k, self.v, (*self.q[:3], self.v[3]))
        )
        statistics = layout((*out["dim"][:3], 1), (0, 1, 2, 3), "FLOAT")
        inputs = [graph.tensor(**item) for item in layouts]
        options = {"attn_scale": self.scale, "use_causal_mask": self.causal}
        if self.kind == "sdpa":
            result, logsumexp = graph.sdpa(*inputs, generate_stats=True, **options)
            return [*inputs, output(result, **out), output(logsumexp, **statistics)]
        inputs += [graph.tensor(**item) for item in (out, out, statistics)]
        grads = graph.sdpa_backward(*inputs, use_deterministic_algorithm=True, **options)
        return [*inputs, *(output(grad, **item) for grad, item in zip(grads, layouts, strict=True))]


class Cudnn:
    """One handle, for the device that is current. Threads take turns at it."""

    def __init__(self, frontend: Any) -> None:
        self.frontend, self.lock = frontend, threading.Lock()
        self.version = frontend.backend_version_string()
        self.handle = frontend.create_handle()

    @classmethod
    def open(cls, cuda_major: int) -> Cudnn:
        if importlib.util.find_spec("cudnn") is None:
            raise Absent("nvidia-cudnn-frontend is not installed")
        # The two ask for these by name, and the wheels' folders are on no search path.
        for stem in ("cudart", "cublasLt"):
            with contextlib.suppress(Absent):
                open_shared(stem, cuda_major)
        open_shared("cudnn", 9)
        return cls(importlib.import_module("cudnn"))

    def graph_for(self, problem: Convolution | Attention) -> tuple[Any, list[Any]]:
        types = self.frontend.data_type
        graph = self.frontend.pygraph(
            io_data_type=getattr(types, _DATA_TYPES[problem.dtype.name]),
            intermediate_data_type=types.FLOAT,
            compute_data_type=types.FLOAT,
            handle=self.handle,
        )
        tensors = problem.describe(graph, types)
        graph.validate()
        return graph, tensors

    def routine(self, problem: Convolution | Attention) -> _Routine | None:
        """Take the first engine that the heuristics suggest. Nothing is timed, so that results repeat."""
        frontend = self.frontend
        with self.lock:
            try:
                graph, tensors = self.graph_for(problem)
                graph.build_operation_graph()
                graph.create_execution_plans([frontend.heur_mode.A, frontend.heur_mode.FALLBACK])
                if isinstance(problem, Convolution):  # attention has few engines, and asks in its node
                    graph.deselect_numeric_notes(
                        [getattr(frontend.numerical_note, name) for name in _UNWANTED]
                    )
                    graph.deselect_workspace_greater_than(_MAX_WORKSPACE)
                graph.check_support()
                graph.build_plans()
            except (frontend.cudnnGraphNotSupportedError, RuntimeError):  # the second is the back end's
                return None
            return _Routine(self, graph, tensors)


class _Routine:
    def __init__(self, library: Cudnn, graph: Any, tensors: list[Any]) -> None:
        self._library, self._graph, self._tensors = library, graph, tensors
        self.workspace = graph.get_workspace_size()

    def __call__(self, stream: int, addresses: Sequence[int]) -> None:
        library = self._library
        *pointers, workspace = map(int, addresses)  # the front end takes no subclass of int
        with library.lock:
            library.frontend.set_stream(handle=library.handle, stream=stream)
            self._graph.execute(
                dict(zip(self._tensors, pointers, strict=True)), workspace, handle=library.handle
            )
