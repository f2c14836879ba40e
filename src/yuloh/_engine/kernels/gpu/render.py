"""Renders a kernel-language function as C++ for CUDA and HIP. It needs no headers.

A GPU computes a lane at a time, so a vector is a list of scalars, joined only to be loaded or stored.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ...base.dtypes import BOOL, FLOAT32, HALVES, DType
from ..lang import Expr, Function, Type
from . import halves

# Everything in which platforms differ.
_PRELUDE = r"""
#if defined(__HIP__) && !defined(__HIPCC_RTC__)
#include <hip/hip_runtime.h>
#endif
#ifdef __HIP__
#define BOUNDS(threads, blocks) __launch_bounds__(threads)
#else
#define BOUNDS(threads, blocks) __launch_bounds__(threads, blocks)
#endif
#define INLINE static __device__ __forceinline__

template <class T, int N> struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Vector { T lanes[N]; };

template <class To, class From> INLINE To bit_cast(From from) {
  union { From from; To to; } both = {from};
  return both.to;
}

template <class T> INLINE T exchange(T value, int mask) {
#ifdef __HIP__
  return __shfl_xor(value, mask);
#else
  return __shfl_xor_sync(0xffffffffu, value, mask);
#endif
}

// A kernel may be started while the one before is finishing. Starting it sooner than that is slower.
INLINE void await_turn() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
template <int N> INLINE void start_copy(float* shared, const float* source, bool is_wanted) {
  unsigned address = (unsigned)__cvta_generic_to_shared(shared);
  int count = is_wanted ? 4 * N : 0;
  if (N == 4) asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                           :: "r"(address), "l"(source), "r"(count) : "memory");
  else asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;"
                    :: "r"(address), "l"(source), "r"(count) : "memory");
}
INLINE void close_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int N> INLINE void await_copies() { asm volatile("cp.async.wait_group %0;" :: "n"(N) : "memory"); }
#else
template <int N> INLINE void start_copy(float* shared, const float* source, bool is_wanted) {
  Vector<float, N> value = {};
  if (is_wanted) value = *(const Vector<float, N>*)source;
  *(Vector<float, N>*)shared = value;
}
INLINE void close_copies() {}
template <int N> INLINE void await_copies() {}
#endif
"""

_C_TYPES = {
    "bool": "bool",
    "int8": "signed char",
    "uint8": "unsigned char",
    "int16": "short",
    "uint16": "unsigned short",
    "int32": "int",
    "uint32": "unsigned",
    "int64": "long long",
    "uint64": "unsigned long long",
    "float32": "float",
    "float64": "double",
    **halves.C_TYPES,
}
_OPERATORS = {
    "add": "+",
    "subtract": "-",
    "multiply": "*",
    "divide": "/",
    "quotient": "/",
    "remainder": "%",
    "and": "&",
    "or": "|",
    "xor": "^",
    "shift_left": "<<",
    "shift_right": ">>",
    "offset": "+",
}

Lanes = Sequence[str]


def render(function: Function, threads: int, resident: int) -> str:
    """Return the source of a kernel whose blocks have `threads`, and fit `resident` to a processor."""
    renderer = _Renderer(function)
    parameters = ", ".join(f"{_c_type(item.type)} p{item.detail}" for item in function.parameters)
    head = f'extern "C" __global__ void BOUNDS({threads}, {resident}) {function.name}({parameters}) {{'
    kernel = "\n".join([head, "  await_turn();", *renderer.lines, "}\n"])
    has_halves = any(name in kernel for name in halves.C_TYPES.values())
    return "\n".join([_PRELUDE + halves.PRELUDE * has_halves, kernel])


def _c_type(type: Type) -> str:
    return _C_TYPES[type.dtype.name] + "*" * type.is_pointer


def _literal(number: float, dtype: DType) -> str:
    name = _C_TYPES[dtype.name]
    if dtype.kind != "f" and dtype not in HALVES:
        return f"({name}){int(number) % 2**64}ull" if abs(number) >= 2**31 else f"({name})({int(number)})"
    with np.errstate(over="ignore"):
        rounded = np.array(number).astype(dtype)
    if dtype in HALVES:
        return f"({name}){int(rounded.view(np.uint16))}"
    if math.isfinite(rounded):
        return f"({float(rounded)!r}{'f' * (dtype == FLOAT32)})"
    bits = rounded.view(f"u{dtype.itemsize}")
    return f"bit_cast<{name}>({_literal(int(bits), bits.dtype)})"


def _math(name: str, dtype: DType, arguments: Lanes) -> str:
    return f"{name}{'f' * (dtype == FLOAT32)}({', '.join(arguments)})"


def _is_half(expr: Expr) -> bool:
    return expr.type.is_float and expr.dtype in HALVES


def _scalar(expr: Expr, operands: Lanes) -> str:
    """Return one lane of an expression that works lane by lane."""
    if expr.opcode in ("select", "read", "bitcast") or not any(map(_is_half, (expr, *expr.operands))):
        return _plain_scalar(expr, operands)
    wide = [halves.widened(text, item.dtype) for text, item in zip(operands, expr.operands, strict=True)]
    if not _is_half(expr):
        return _plain_scalar(expr, wide)
    in_float32 = Expr(expr.opcode, expr.type.of(FLOAT32), expr.operands, expr.detail)
    text = wide[0] if expr.opcode == "cast" else _plain_scalar(in_float32, wide)
    return halves.narrowed(text, expr.dtype, expr.operands[0].dtype)


def _plain_scalar(expr: Expr, operands: Lanes) -> str:
    opcode, type = expr.opcode, _c_type(expr.type)
    if opcode == "remainder" and expr.type.is_float:
        return _math("fmod", expr.dtype, operands)
    if opcode in _OPERATORS or opcode == "compare":
        return f" {_OPERATORS.get(opcode, expr.detail)} ".join(operands)
    if opcode in ("fma", "math"):
        return _math(expr.detail or "fma", expr.dtype, operands)
    if opcode == "select":
        return "{} ? {} : {}".format(*operands)
    if opcode == "negate":
        return f"-{operands[0]}"
    if opcode == "exchange":
        return f"exchange({operands[0]}, {expr.detail})"
    if opcode == "read":
        return operands[0]
    if opcode == "bitcast" and not expr.type.is_pointer:
        return f"bit_cast<{type}>({operands[0]})"
    if opcode == "cast" and expr.operands[0].type.is_float and expr.dtype.itemsize < 4:
        return f"({type})(int){operands[0]}"  # narrow integers wrap, as on the CPU
    if opcode in ("cast", "bitcast", "address", "pointer"):
        return f"({type}){operands[0]}"
    raise NotImplementedError(f"a GPU kernel cannot use {opcode}")


class _Renderer:
    """Has a method for each opcode that `_scalar` does not cover, which takes the rendered operands."""

    def __init__(self, function: Function) -> None:
        self.lines: list[str] = []
        self.values: dict[Expr, Lanes] = {item: [f"p{item.detail}"] for item in function.parameters}
        self.depth = 0
        self.block(function.body)

    def block(self, body: list[Expr]) -> None:
        self.depth += 1
        for expr in body:
            method = getattr(self, f"on_{expr.opcode}", self.lane_by_lane)
            self.values[expr] = method(expr, *map(self.value, expr.operands)) or ()
        self.depth -= 1

    def value(self, expr: Expr) -> Lanes:
        if expr.opcode != "constant":
            return self.values[expr]
        numbers = expr.detail if isinstance(expr.detail, tuple) else (expr.detail,) * expr.type.lanes
        return [_literal(number, expr.dtype) for number in numbers]

    def write(self, line: str) -> None:
        self.lines.append("  " * self.depth + line)

    def new_name(self) -> str:
        return f"v{len(self.lines)}"

    def declare(self, type: str, values: Iterable[str]) -> Lanes:
        names = []
        for value in values:
            names.append(self.new_name())
            self.write(f"{type} {names[-1]} = {value};")
        return names

    # Values

    def lane_by_lane(self, expr: Expr, *operands: Lanes) -> Lanes:
        # A condition may be one bool for every lane.
        spread = [[*lanes] * (expr.type.lanes // len(lanes)) for lanes in operands]
        scalars = [_scalar(expr, lanes) for lanes in zip(*spread, strict=True)]
        return self.declare(_c_type(expr.type), scalars or [_scalar(expr, ())])

    def on_splat(self, expr: Expr, scalar: Lanes) -> Lanes:
        return [*scalar] * expr.type.lanes

    def on_vector(self, expr: Expr, *scalars: Lanes) -> Lanes:
        return [lanes[0] for lanes in scalars]

    def on_shuffle(self, expr: Expr, first: Lanes, second: Lanes) -> Lanes:
        return [[*first, *second][pick] for pick in expr.detail]

    def on_lane(self, expr: Expr, vector: Lanes) -> Lanes:
        return [vector[expr.detail]]

    # Memory

    def on_load(self, expr: Expr, pointer: Lanes) -> Lanes:
        # Any byte but zero is true.
        type, test = ("unsigned char", " != 0") if expr.dtype == BOOL else (_c_type(expr.type), "")
        vector = f"Vector<{type}, {expr.type.lanes}>"
        (name,) = self.declare(vector, [f"*({vector}*){pointer[0]}"])
        return [f"({name}.lanes[{lane}]{test})" for lane in range(expr.type.lanes)]

    def on_store(self, expr: Expr, pointer: Lanes, value: Lanes) -> None:
        vector = f"Vector<{_c_type(expr.operands[1].type)}, {len(value)}>"
        self.write(f"*({vector}*){pointer[0]} = {vector}{{{{{', '.join(value)}}}}};")

    def on_shared_array(self, expr: Expr) -> Lanes:
        name = self.new_name()
        self.write(f"__shared__ __align__(16) {_C_TYPES[expr.dtype.name]} {name}[{expr.detail}];")
        return [name]

    def on_start_copy(self, expr: Expr, shared: Lanes, source: Lanes, is_wanted: Lanes) -> None:
        self.write(f"start_copy<{expr.detail}>({shared[0]}, {source[0]}, {is_wanted[0]});")

    def on_close_copies(self, expr: Expr) -> None:
        self.write("close_copies();")

    def on_await_copies(self, expr: Expr) -> None:
        self.write(f"await_copies<{expr.detail}>();")

    def on_variable(self, expr: Expr, initial: Lanes) -> Lanes:
        return self.declare(_c_type(expr.type), initial)

    def on_assign(self, expr: Expr, cell: Lanes, value: Lanes) -> None:
        self.write(" ".join(f"{name} = {lane};" for name, lane in zip(cell, value, strict=True)))

    # Threads and control

    def on_thread_index(self, expr: Expr) -> Lanes:
        return self.declare("int", ["threadIdx.x"])

    def on_block_index(self, expr: Expr) -> Lanes:
        return self.declare("int", ["blockIdx.x"])

    def on_barrier(self, expr: Expr) -> None:
        self.write("__syncthreads();")

    def on_if(self, expr: Expr, condition: Lanes) -> None:
        for opening, body in zip([f"if ({condition[0]}) {{", "} else {"], expr.bodies, strict=False):
            self.write(opening)
            self.block(body)
        self.write("}")

    def on_loop(self, expr: Expr, start: Lanes, stop: Lanes, step: Lanes) -> None:
        name = self.new_name()
        self.values[expr] = [name]
        self.write(
            f"for ({_c_type(expr.type)} {name} = {start[0]}; {name} < {stop[0]}; {name} += {step[0]}) {{"
        )
        self.block(expr.bodies[0])
        self.write("}")
