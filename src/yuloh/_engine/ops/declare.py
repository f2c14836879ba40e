"""The decorators and annotations that ops are declared with.

An op has Paddle 3's name, and its parameters have Paddle's names, order and defaults, less `place` and
anything that only tunes a kernel. A parameter's annotation says what it is:

    Array, list[Array]   a tensor input (Tensor and list[Tensor] in a composite); `| None` if optional
    TensorArray          a list of tensors that is one run-time value: a tensor array, or a LoD
    IntArray, Scalar     an attribute that a graph may compute; the kernel gets a tuple of ints, or a number
    FloatArray           the same, as a tuple of floats
    DType                a dtype
    anything else        a constant attribute; sequences arrive as tuples
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from ..base.dtypes import Array, DType
from ..ir import Op, Operand, TensorType, ops, registry
from ..ir.builder import infer_by_decomposing

__all__ = [
    "Array",
    "DType",
    "FloatArray",
    "IntArray",
    "Op",
    "Scalar",
    "Tensor",
    "TensorArray",
    "TensorType",
    "composite",
    "op",
    "ops",
]

Tensor: TypeAlias = Operand
TensorArray: TypeAlias = list[Array]
IntArray: TypeAlias = tuple[int, ...]
FloatArray: TypeAlias = tuple[float, ...]
Scalar: TypeAlias = Any


def op(
    *,
    infer: Callable[..., Any],
    name: str | None = None,
    outputs: Iterable[str] = ("out",),
    dtypes: frozenset[DType] | None = None,
    view_of: str | None = None,
    mutates: Iterable[str] = (),
    data_dependent: bool = False,
    random: bool = False,
) -> Callable[[Callable[..., Any]], Op]:
    """Declare a primitive op from its NumPy reference kernel.

    `infer` is the shape rule. It names the parameters that it reads (and `op`, to get the op), gets types for
    the inputs, raises on bad arguments, and returns the results' types. It runs before the kernel, whose
    results are cast to its dtypes. Half-precision inputs reach the kernel as float32. The kernel must not
    write to an input unless `mutates` lists it. One trailing underscore is dropped from the function's name,
    so that `sum_` declares `sum` without hiding the builtin.
    """

    def declare(kernel: Callable[..., Any]) -> Op:
        return _register(
            Op(
                name or kernel.__name__.removesuffix("_"),
                kernel,
                infer,
                tuple(outputs),
                dtypes,
                view_of=view_of,
                mutates=tuple(mutates),
                data_dependent=data_dependent,
                random=random,
            )
        )

    return declare


def composite(
    *,
    infer: Callable[..., Any] = infer_by_decomposing,
    name: str | None = None,
    outputs: Iterable[str] = ("out",),
    dtypes: frozenset[DType] | None = None,
    data_dependent: bool = False,
    random: bool = False,
) -> Callable[[Callable[..., Any]], Op]:
    """Declare an op as a function of other ops, which give it its shape rule, gradient and kernels.

    It must be marked `data_dependent` or `random` if it may call an op that is.
    """

    def declare(decomposition: Callable[..., Any]) -> Op:
        return _register(
            Op(
                name or decomposition.__name__.removesuffix("_"),
                decomposition,
                infer,
                tuple(outputs),
                dtypes,
                is_composite=True,
                data_dependent=data_dependent,
                random=random,
            )
        )

    return declare


def _register(declared: Op) -> Op:
    registry.add(declared)
    return declared
