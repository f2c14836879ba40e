"""The `cudnn` module on the shim. Its graphs have one node, and compute it from cuDNN's definitions."""

import ctypes
import enum
from types import SimpleNamespace

import numpy as np

from tests.gpu.cublas_stand_in import as_tf32, at
from yuloh._engine.base.dtypes import BFLOAT16

_STAGES = [
    "validate",
    "build_operation_graph",
    "create_execution_plans",
    "deselect_numeric_notes",
    "deselect_workspace_greater_than",
    "check_support",
    "build_plans",
]
_WORKSPACE = 700


class NotSupported(Exception):
    pass


class Tensor:
    def __init__(self, dtype, dim=None, stride=None):
        self.dtype, self.dim, self.stride, self.is_real = dtype, dim, stride, dim is not None

    def set_output(self, is_output):
        self.is_real = is_output
        return self

    def set_data_type(self, dtype):
        self.dtype = dtype

    def set_dim(self, dim):
        self.dim = dim
        return self

    def set_stride(self, stride):
        self.stride = stride
        return self


class Frontend:
    """`declines(graph)` says which graphs have no engine. `error` is added to results."""

    data_type = SimpleNamespace(FLOAT=np.dtype("float32"), HALF=np.dtype("float16"), BFLOAT16=BFLOAT16)
    heur_mode = enum.Enum("heur_mode", "A B FALLBACK")
    numerical_note = enum.Enum("note", "DOWN_CONVERT_INPUTS REDUCED_PRECISION_REDUCTION NONDETERMINISTIC")
    cudnnGraphNotSupportedError = NotSupported

    def __init__(self):
        self.calls, self.error, self.stream, self.declines = 0, 0, None, lambda graph: False

    def backend_version_string(self):
        return "9.0.0"

    def create_handle(self):
        return 7

    def set_stream(self, handle, stream):
        self.stream = stream

    def pygraph(self, *, io_data_type, intermediate_data_type, compute_data_type, handle):
        assert handle == 7 and intermediate_data_type == compute_data_type == np.float32
        return Graph(self, io_data_type)


class Graph:
    def __init__(self, frontend, dtype):
        self._frontend, self.dtype, self._stages = frontend, dtype, []

    def tensor(self, *, dim, stride, data_type=None):
        return Tensor(self.dtype if data_type is None else data_type, dim, stride)

    def __getattr__(self, stage):
        if stage not in _STAGES:
            raise AttributeError(stage)

        def advance(*arguments):
            self._stages.append(stage)
            if stage == "check_support" and self._frontend.declines(self):
                raise NotSupported("no engine")

        return advance

    def get_workspace_size(self):
        return _WORKSPACE

    def _node(self, inputs, outputs, compute):
        self.inputs, self._outputs, self._compute = inputs, outputs, compute
        return outputs[0] if len(outputs) == 1 else outputs

    def conv_fprop(self, image, weight, **window):
        out = Tensor(self.dtype)
        return self._node([image, weight], [out], lambda x, w: [_convolve(x, w, out, **window)])

    def conv_dgrad(self, loss, filter, **window):
        out = Tensor(self.dtype)
        return self._node([loss, filter], [out], lambda y, w: [_convolve(out, w, y, **window)])

    def conv_wgrad(self, image, loss, **window):
        out = Tensor(self.dtype)
        return self._node([image, loss], [out], lambda x, y: [_convolve(x, out, y, **window)])

    def sdpa(self, q, k, v, *, generate_stats, **options):
        def compute(q, k, v):
            scores = _scores(q, k, **options)
            stats = np.logaddexp.reduce(scores, -1, keepdims=True)
            return np.exp(scores - stats) @ _shared(v, q), stats

        assert generate_stats and not q.dim[3] % 8 and not v.dim[3] % 8
        return self._node([q, k, v], [Tensor(self.dtype), Tensor(None)], compute)

    def sdpa_backward(self, q, k, v, o, dO, stats, *, use_deterministic_algorithm, **options):
        def compute(q, k, v, out, grad, stats):
            weights = np.exp(_scores(q, k, **options) - stats)
            change = grad @ _shared(v, q).swapaxes(2, 3) - (grad * out).sum(-1, keepdims=True)
            change *= weights * options["attn_scale"]
            shares = change.swapaxes(2, 3) @ q, weights.swapaxes(2, 3) @ grad
            grouped = (share.reshape(*k.shape[:2], -1, *share.shape[2:]).sum(2) for share in shares)
            return change @ _shared(k, q), *grouped

        assert use_deterministic_algorithm and stats.dtype == np.float32
        return self._node([q, k, v, o, dO, stats], [Tensor(self.dtype) for _ in range(3)], compute)

    def execute(self, pointers, workspace, handle):
        frontend = self._frontend
        stages = [stage for stage in _STAGES if len(self._outputs) == 1 or "deselect" not in stage]
        assert self._stages == stages and frontend.stream and {*pointers} == {*self.inputs, *self._outputs}
        assert all(type(address) is int and not address % 16 for address in (*pointers.values(), workspace))
        assert all(tensor.is_real for tensor in pointers)
        ctypes.memset(workspace, 255, _WORKSPACE)
        data = {item: at(address, item.dtype, item.dim, item.stride) for item, address in pointers.items()}
        widen = as_tf32 if self.dtype == np.float32 else lambda array: array.astype(np.float32)
        with np.errstate(all="ignore"):
            results = self._compute(*(widen(data[tensor]) for tensor in self.inputs))
            for tensor, result in zip(self._outputs, results, strict=True):
                data[tensor][...] = result + frontend.error
        frontend.calls, frontend.stream = frontend.calls + 1, None


def _shared(x, q):
    return np.repeat(x, q.shape[1] // x.shape[1], 1)


def _scores(q, k, *, attn_scale, use_causal_mask):
    scores = q @ _shared(k, q).swapaxes(2, 3) * attn_scale
    return np.where(np.tri(*scores.shape[2:], dtype=bool), scores, -np.inf) if use_causal_mask else scores


def _convolve(x, w, y, *, pre_padding, post_padding, stride, dilation):
    """y[n, k, p] sums x[n, c, p * stride + r * dilation - padding] * w[k, c, r]. Solve for the Tensor."""
    wanted = [isinstance(item, Tensor) for item in (x, w, y)].index(True)
    x, w, y = (np.zeros(item.dim, np.float32) if isinstance(item, Tensor) else item for item in (x, w, y))
    padded = np.pad(x, [(0, 0), (0, 0), *zip(pre_padding, post_padding, strict=True)])
    geometry = [*zip(padded.shape[2:], w.shape[2:], stride, dilation, strict=True)]
    cells = [(size - (taps - 1) * gap - 1) // step + 1 for size, taps, step, gap in geometry]
    assert y.shape == (len(x), len(w), *cells) and not x.shape[1] % w.shape[1]
    channels, filters = w.shape[1], len(w) // (x.shape[1] // w.shape[1])
    for group, *tap in np.ndindex(x.shape[1] // channels, *w.shape[2:]):
        places = zip(tap, dilation, stride, cells, strict=True)
        reads = [slice(r * gap, r * gap + (count - 1) * step + 1, step) for r, gap, step, count in places]
        own = slice(group * filters, (group + 1) * filters)
        image = padded[(slice(None), slice(group * channels, (group + 1) * channels), *reads)]
        weights, response, others = w[(own, slice(None), *tap)], y[:, own], [0, *range(2, x.ndim)]
        if wanted == 0:
            image += np.einsum("nk...,kc->nc...", response, weights)
        elif wanted == 1:
            weights += np.tensordot(response, image, (others, others))
        else:
            response += np.einsum("nc...,kc->nk...", image, weights)
    inside = (slice(before, before + size) for before, size in zip(pre_padding, x.shape[2:], strict=True))
    return [padded[(..., *inside)], w, y][wanted]
