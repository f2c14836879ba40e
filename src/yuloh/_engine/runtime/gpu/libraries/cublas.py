"""Matrix products by cuBLASLt, through ctypes. Names and numbers follow cublasLt.h."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Sequence
from ctypes import POINTER, c_float, c_int, c_int32, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any, NamedTuple

from ....base.dtypes import BFLOAT16, FLOAT16, FLOAT32, DType
from .loading import open_shared

CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF = 0, 2, 14
CUBLAS_OP_N, CUBLAS_OP_T = 0, 1
CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_FAST_TF32 = 68, 77
CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET = 5, 6
CUBLASLT_MATMUL_DESC_TRANSA, CUBLASLT_MATMUL_DESC_TRANSB = 3, 4
CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK = 1, 3
CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES = 5, 6
CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES = 7, 8
CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE = 2
CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_NOT_SUPPORTED = 7, 8, 15

_DATA_TYPES = {FLOAT32: CUDA_R_32F, FLOAT16: CUDA_R_16F, BFLOAT16: CUDA_R_16BF}
_REFUSALS = (CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_NOT_SUPPORTED)
_MAX_WORKSPACE = 32 << 20
_ONE, _ZERO = c_float(1), c_float(0)


class HeuristicResult(ctypes.Structure):
    _fields_ = (
        ("algo", c_uint64 * 8),
        ("workspaceSize", c_size_t),
        ("state", c_int),
        ("wavesCount", c_float),
        ("reserved", c_int * 4),
    )


_NEW, _SETTER = POINTER(c_void_p), (c_void_p, c_int, c_void_p, c_size_t)
# Without the prefix "cublasLt". Each returns a status.
SIGNATURES: dict[str, Sequence[Any]] = {
    "Create": (_NEW,),
    "MatrixLayoutCreate": (_NEW, c_int, c_uint64, c_uint64, c_int64),
    "MatmulDescCreate": (_NEW, c_int, c_int),
    "MatmulPreferenceCreate": (_NEW,),
    **{f"{kind}SetAttribute": _SETTER for kind in ("MatrixLayout", "MatmulDesc", "MatmulPreference")},
    **{f"{kind}Destroy": (c_void_p,) for kind in ("MatrixLayout", "MatmulDesc", "MatmulPreference")},
    "MatmulAlgoGetHeuristic": (*[c_void_p] * 7, c_int, POINTER(HeuristicResult), POINTER(c_int)),
    "Matmul": (*[c_void_p] * 14, c_size_t, c_void_p),
}


class Matrices(NamedTuple):
    """A batch as it lies in memory, which is by columns. Steps count elements."""

    rows: int
    columns: int
    column_step: int
    batch_step: int
    alignment: int  # in bytes
    is_transposed: bool = False  # before it is multiplied


class Product(NamedTuple):
    """`out = a @ b`, added up in float32. A float32 product is TF32."""

    dtype: DType
    batch: int
    a: Matrices
    b: Matrices
    out: Matrices

    @property
    def kind(self) -> str:
        return "matmul"


class CublasLt:
    """One handle, for the device that is current. Any thread may use it, with any stream."""

    def __init__(self, library: Any) -> None:
        self.functions = {name: getattr(library, f"cublasLt{name}") for name in SIGNATURES}
        for name, function in self.functions.items():
            function.argtypes = SIGNATURES[name]
        library.cublasLtGetVersion.restype = c_size_t
        number = library.cublasLtGetVersion()
        self.version = f"{number // 10000}.{number // 100 % 100}.{number % 100}"
        self.handle = self.create("")

    @classmethod
    def open(cls, cuda_major: int) -> CublasLt:
        return cls(open_shared("cublasLt", cuda_major))

    def call(self, name: str, *arguments: Any) -> None:
        if status := self.functions[name](*arguments):
            raise RuntimeError(f"cublasLt{name} failed with status {status}.")

    def create(self, kind: str, *arguments: int) -> c_void_p:
        self.call(f"{kind}Create", ctypes.byref(made := c_void_p()), *arguments)
        return made

    def routine(self, product: Product) -> _Routine | None:
        routine = _Routine(self, product)
        return routine if routine.choose_algorithm() else None


class _Routine:
    def __init__(self, library: CublasLt, product: Product) -> None:
        self._library, self._product = library, product
        self._choice, self.workspace = HeuristicResult(), 0
        compute = CUBLAS_COMPUTE_32F_FAST_TF32 if product.dtype == FLOAT32 else CUBLAS_COMPUTE_32F
        ways = (
            c_int32(CUBLAS_OP_T if item.is_transposed else CUBLAS_OP_N) for item in (product.a, product.b)
        )
        self._operation = self._descriptor(
            "MatmulDesc",
            (compute, CUDA_R_32F),
            dict(zip((CUBLASLT_MATMUL_DESC_TRANSA, CUBLASLT_MATMUL_DESC_TRANSB), ways, strict=True)),
        )
        self._layouts = [
            self._descriptor(
                "MatrixLayout",
                (_DATA_TYPES[product.dtype], item.rows, item.columns, item.column_step),
                {
                    CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT: c_int32(product.batch),
                    CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET: c_int64(item.batch_step),
                },
            )
            for item in (product.a, product.b, product.out)
        ]

    def _descriptor(self, kind: str, arguments: Sequence[int], attributes: dict[int, Any]) -> c_void_p:
        """Return a descriptor that lasts as long as this routine."""
        made = self._library.create(kind, *arguments)
        weakref.finalize(self, self._library.functions[f"{kind}Destroy"], made).atexit = False
        for name, value in attributes.items():
            self._library.call(f"{kind}SetAttribute", made, name, ctypes.byref(value), ctypes.sizeof(value))
        return made

    def choose_algorithm(self) -> bool:
        """Take the library's first suggestion, if any. Nothing is timed, so that results repeat."""
        product, count = self._product, c_int()
        limits = {
            CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES: c_uint64(_MAX_WORKSPACE),
            # Partial sums must not pass through half precision.
            CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK: c_uint32(CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE),
            CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES: c_uint32(product.a.alignment),
            CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES: c_uint32(product.b.alignment),
            CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES: c_uint32(product.out.alignment),
            CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES: c_uint32(product.out.alignment),
        }
        status = self._library.functions["MatmulAlgoGetHeuristic"](
            *(self._library.handle, self._operation, *self._layouts, self._layouts[-1]),
            *(self._descriptor("MatmulPreference", (), limits), 1, self._choice, count),
        )
        if status and status not in _REFUSALS:
            raise RuntimeError(f"cublasLtMatmulAlgoGetHeuristic failed with status {status}.")
        self.workspace = self._choice.workspaceSize
        return not status and count.value > 0 and not self._choice.state

    def __call__(self, stream: int, addresses: Sequence[int]) -> None:
        (a, b, out, workspace), (a_layout, b_layout, out_layout) = addresses, self._layouts
        self._library.call(
            *("Matmul", self._library.handle, self._operation),
            *(ctypes.byref(_ONE), a, a_layout, b, b_layout),
            *(ctypes.byref(_ZERO), out, out_layout, out, out_layout),
            *(self._choice.algo, workspace, self.workspace, stream),
        )
