"""cuBLASLt on the shim: C functions with the header's signatures, which read descriptors as it says."""

import ctypes
import itertools
import struct
from ctypes import c_int, c_int64, c_size_t, c_uint64, c_void_p

import numpy as np

from yuloh._engine.base.dtypes import BFLOAT16

_DTYPES = {0: np.dtype("float32"), 2: np.dtype("float16"), 14: BFLOAT16}
_ALGORITHM, _WORKSPACE = bytes(range(64)), 1000

# Each kind of descriptor's attributes: the number, a name, the C type and the default.
_ATTRIBUTES = {
    "MatrixLayout": {5: ("count", "i", 1), 6: ("batch_step", "q", 0)},
    "MatmulDesc": {3: ("transpose_a", "i", 0), 4: ("transpose_b", "i", 0)},
    "MatmulPreference": {1: ("workspace", "Q", 0), 3: ("reductions", "I", 7)}
    | {number: (f"alignment_{name}", "I", 256) for number, name in enumerate("abcd", 5)},
}


def at(address, dtype, shape, strides):
    """Return the shim's memory as an array. `strides` count elements."""
    size = (1 + sum((size - 1) * step for size, step in zip(shape, strides, strict=True))) * dtype.itemsize
    memory = (ctypes.c_char * size).from_address(address)
    return np.ndarray(shape, dtype, memory, 0, [step * dtype.itemsize for step in strides])


def as_tf32(data):
    return (np.array(data, np.float32).view(np.uint32) + 0x1000 & 0xFFFFE000).view(np.float32)


class Cublas:
    """`declines(rows, columns)` says for which outputs it has no algorithm. `error` is added to results."""

    def __init__(self):
        self.descriptors, self.calls, self.error, self.status = {}, 0, 0, 0
        self.declines = lambda rows, columns: False
        self._numbers, self._alignments = itertools.count(1), {}
        self.cublasLtGetVersion = ctypes.CFUNCTYPE(c_size_t)(lambda: 120903)
        self._export("Create", lambda out: self._create(out, {}), c_void_p)
        self._export_kind("MatrixLayout", dtype=c_int, rows=c_uint64, columns=c_uint64, step=c_int64)
        self._export_kind("MatmulDesc", compute=c_int, scale=c_int)
        self._export_kind("MatmulPreference")
        self._export("MatmulAlgoGetHeuristic", self._suggest, *[c_void_p] * 7, c_int, c_void_p, c_void_p)
        self._export("Matmul", self._multiply, *[c_void_p] * 14, c_size_t, c_void_p)

    def _export(self, name, function, *types):
        def guarded(*arguments):
            try:
                return function(*arguments) or 0
            except Exception as error:  # ctypes would swallow it
                print(f"cublasLt{name}: {error!r}")
                return 14

        setattr(self, f"cublasLt{name}", ctypes.CFUNCTYPE(c_int, *types)(guarded))

    def _create(self, out, fields):
        c_void_p.from_address(out).value = number = next(self._numbers)
        self.descriptors[number] = fields

    def _export_kind(self, kind, **fields):
        def create(out, *values):
            defaults = {name: default for name, _, default in _ATTRIBUTES[kind].values()}
            self._create(out, defaults | dict(zip(fields, values, strict=True)))

        def set_attribute(descriptor, number, buffer, size):
            name, code, _ = _ATTRIBUTES[kind][number]
            (self.descriptors[descriptor][name],) = struct.unpack(code, ctypes.string_at(buffer, size))

        self._export(f"{kind}Create", create, c_void_p, *fields.values())
        self._export(f"{kind}SetAttribute", set_attribute, c_void_p, c_int, c_void_p, c_size_t)
        self._export(f"{kind}Destroy", self.descriptors.__delitem__, c_void_p)

    def _suggest(self, handle, operation, a, b, c, d, preference, wanted, results, count):
        limits, out = self.descriptors[preference], self.descriptors[d]
        assert handle in self.descriptors and wanted == 1 and limits["workspace"] >= _WORKSPACE
        if self.declines(out["rows"], out["columns"]):
            return 15
        self._alignments[operation] = [limits[f"alignment_{name}"] for name in "abd"]
        ctypes.memmove(results, struct.pack("64sNif4i", _ALGORITHM, _WORKSPACE, 0, 1, 0, 0, 0, 0), 96)
        c_int.from_address(count).value = 1

    def _matrices(self, address, layout, alignment):
        layout = self.descriptors[layout]
        assert layout["step"] >= layout["rows"] and layout["batch_step"] >= 0 and not address % alignment
        shape = layout["count"], layout["rows"], layout["columns"]
        return at(address, _DTYPES[layout["dtype"]], shape, (layout["batch_step"], 1, layout["step"]))

    def _multiply(self, handle, operation, alpha, a, a_layout, b, b_layout, beta, c, c_layout, *rest):
        d, d_layout, algorithm, workspace, size, stream = rest
        assert stream and ctypes.string_at(algorithm, 64) == _ALGORITHM and size >= _WORKSPACE
        assert [ctypes.c_float.from_address(number).value for number in (alpha, beta)] == [1, 0]
        assert (c, c_layout) == (d, d_layout) and not workspace % 256
        ctypes.memset(workspace, 255, size)
        a, b, out = map(
            self._matrices, (a, b, d), (a_layout, b_layout, d_layout), self._alignments[operation]
        )
        operation = self.descriptors[operation]
        assert a.dtype == b.dtype == out.dtype and len(a) == len(b) == len(out) and operation["scale"] == 0
        widen = {68: lambda data: data.astype(np.float32), 77: as_tf32}[operation["compute"]]
        a, b = (
            widen(data.swapaxes(1, 2) if operation[name] else data)
            for data, name in ((a, "transpose_a"), (b, "transpose_b"))
        )
        assert out.shape[1:] == (a.shape[1], b.shape[2])
        with np.errstate(all="ignore"):
            out[...] = a @ b + self.error
        self.calls += 1
        return self.status
