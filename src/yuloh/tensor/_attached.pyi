# Written by `make api`. Do not edit.
# mypy: ignore-errors
import builtins as _builtins
import typing as _typing

import numpy as _numpy

from yuloh.framework._dtypes import dtype as _dtype
from yuloh.tensor._tensor import Tensor as _Tensor

class Attached:
    @property
    def T(self) -> _Tensor:
        'A view with the axes in reverse order.'
    def __abs__(self, /) -> _Tensor:
        ...
    def __array__(self, /, dtype: _typing.Any = None, copy: _builtins.bool | None = None) -> _numpy.ndarray[_typing.Any, _typing.Any]:
        ...
    def __bool__(self, /) -> _builtins.bool:
        ...
    def __complex__(self, /) -> _builtins.complex:
        ...
    def __deepcopy__(self, /, memo: _builtins.dict[_builtins.int, _typing.Any]) -> _Tensor:
        ...
    def __div__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __dlpack__(self, /, *, stream: _typing.Any = None, max_version: _typing.Any = None, dl_device: _typing.Any = None, copy: _typing.Any = None) -> _typing.Any:
        ...
    def __dlpack_device__(self, /) -> _builtins.tuple[_builtins.int, _builtins.int]:
        ...
    def __eq__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __float__(self, /) -> _builtins.float:
        ...
    def __format__(self, /, style: _builtins.str) -> _builtins.str:
        'A format such as `.3f` applies to the element of any one-element tensor.'
    def __getstate__(self, /) -> _builtins.tuple[_typing.Any, ...]:
        ...
    def __index__(self, /) -> _builtins.int:
        ...
    def __int__(self, /) -> _builtins.int:
        ...
    def __iter__(self, /) -> _typing.Iterator[_Tensor]:
        ...
    def __len__(self, /) -> _builtins.int:
        ...
    def __long__(self, /) -> _builtins.int:
        ...
    def __lshift__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __ne__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __nonzero__(self, /) -> _builtins.bool:
        ...
    def __pos__(self, /) -> _Tensor:
        ...
    def __rand__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __rdiv__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __repr__(self, /) -> _builtins.str:
        ...
    def __rfloordiv__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __rlshift__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __rmatmul__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __rmod__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __ror__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __rrshift__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __rshift__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __rxor__(self, /, other: _typing.Any) -> _typing.Any:
        ...
    def __setstate__(self, /, state: _builtins.tuple[_typing.Any, ...]) -> None:
        ...
    @_typing.overload
    def abs(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        "Return each element's distance from zero."
    @_typing.overload
    def abs(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def abs_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `abs`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def acos(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the inverse cosine, in radians.'
    @_typing.overload
    def acos(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def acos_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `acos`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def acosh(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the inverse hyperbolic cosine.'
    @_typing.overload
    def acosh(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def acosh_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `acosh`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def add(self, /, y: _typing.Any, name: _builtins.str | None = None, *, alpha: _typing.Any = 1, out: _typing.Any = None) -> _Tensor:
        'Return `x + alpha * y`.'
    @_typing.overload
    def add(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def add_(self, /, y: _typing.Any, name: _builtins.str | None = None, *, alpha: _typing.Any = 1) -> _Tensor:
        'As `add`, but the result replaces the elements of `x`, which is returned.'
    def add_n(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the sum of tensors of one shape.'
    def addmm(self, /, x: _Tensor, y: _Tensor, beta: _builtins.float = 1.0, alpha: _builtins.float = 1.0, name: _builtins.str | None = None) -> _Tensor:
        'Return `beta * input + alpha * x @ y`, for matrices.'
    def addmm_(self, /, x: _Tensor, y: _Tensor, beta: _builtins.float = 1.0, alpha: _builtins.float = 1.0, name: _builtins.str | None = None) -> _Tensor:
        'As `addmm`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def all(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether every element along `axis` is nonzero.'
    @_typing.overload
    def all(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def allclose(self, /, y: _Tensor, rtol: _typing.Any = 1e-05, atol: _typing.Any = 1e-08, equal_nan: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Return whether `isclose` holds everywhere, as a 0-D tensor.'
    @_typing.overload
    def amax(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'As `max`, but equal elements share the gradient.'
    @_typing.overload
    def amax(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def amin(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'As `min`, but equal elements share the gradient.'
    @_typing.overload
    def amin(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def angle(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the phase of complex numbers, in radians.'
    @_typing.overload
    def angle(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def any(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether some element along `axis` is nonzero.'
    @_typing.overload
    def any(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def apply(self, /, func: _typing.Callable[[_Tensor], _Tensor]) -> _Tensor:
        'Return `func` of this tensor, which must not need a gradient.'
    def apply_(self, /, func: _typing.Callable[[_Tensor], _Tensor]) -> _Tensor:
        "As `apply`, but the result replaces this tensor's elements."
    @_typing.overload
    def argmax(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, dtype: _typing.Any = 'int64', name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return where the largest element along `axis` first occurs, or its flat index if `axis` is None.'
    @_typing.overload
    def argmax(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def argmin(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, dtype: _typing.Any = 'int64', name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return where the smallest element along `axis` first occurs, or its flat index if `axis` is None.'
    @_typing.overload
    def argmin(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def argsort(self, /, axis: _builtins.int = -1, descending: _builtins.bool = False, stable: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Return the indices that sort `x` along `axis`. Equal elements always keep their order.'
    @_typing.overload
    def argsort(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def argwhere(self, /) -> _Tensor:
        'Return a row of coordinates for each nonzero element.'
    @_typing.overload
    def as_complex(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Read a last axis of size 2 as real and imaginary parts.'
    @_typing.overload
    def as_complex(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def as_real(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Lay out real and imaginary parts along a new last axis.'
    @_typing.overload
    def as_real(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def as_strided(self, /, shape: _typing.Any, stride: _typing.Any, offset: _builtins.int = 0, name: _builtins.str | None = None) -> _Tensor:
        'Return a view of the memory of `x`. `stride` counts elements, and `offset` bytes.'
    @_typing.overload
    def asin(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the inverse sine, in radians.'
    @_typing.overload
    def asin(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def asin_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `asin`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def asinh(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the inverse hyperbolic sine.'
    @_typing.overload
    def asinh(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def asinh_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `asinh`, but the result replaces the elements of `x`, which is returned.'
    def astype(self, /, dtype: _typing.Any) -> _Tensor:
        'Return the tensor in another dtype, or itself if it has that dtype.'
    @_typing.overload
    def atan(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the inverse tangent, in radians.'
    @_typing.overload
    def atan(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def atan2(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return the angle whose sine and cosine are as `x` to `y`.'
    @_typing.overload
    def atan2(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def atan_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `atan`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def atanh(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the inverse hyperbolic tangent.'
    @_typing.overload
    def atanh(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def atanh_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `atanh`, but the result replaces the elements of `x`, which is returned.'
    def atleast_1d(self, /, *inputs: _typing.Any, name: _builtins.str | None = None) -> _typing.Any:
        'Give each input at least one axis. Several inputs give a list.'
    def atleast_2d(self, /, *inputs: _typing.Any, name: _builtins.str | None = None) -> _typing.Any:
        'Give each input at least two axes: a vector becomes a row.'
    def atleast_3d(self, /, *inputs: _typing.Any, name: _builtins.str | None = None) -> _typing.Any:
        'Give each input at least three axes: [n] becomes [1, n, 1], and [m, n] becomes [m, n, 1].'
    def backward(self, /, grad_tensor: _Tensor | None = None, retain_graph: _builtins.bool = False, *, dump_backward_graph_path: _builtins.str | None = None) -> None:
        "Add this tensor's gradient to the `grad` of each leaf that it depends on."
    def baddbmm(self, /, x: _Tensor, y: _Tensor, beta: _builtins.float = 1.0, alpha: _builtins.float = 1.0, name: _builtins.str | None = None) -> _Tensor:
        'Return `beta * input + alpha * x @ y`, for batches of matrices.'
    def baddbmm_(self, /, x: _Tensor, y: _Tensor, beta: _builtins.float = 1.0, alpha: _builtins.float = 1.0, name: _builtins.str | None = None) -> _Tensor:
        'As `baddbmm`, but the result replaces the elements of `x`, which is returned.'
    def bernoulli_(self, /, p: _typing.Any = 0.5, name: _builtins.str | None = None) -> _Tensor:
        'Make each element of `x` 1 with probability `p`, and otherwise 0. Return `x`.'
    def bfloat16(self, /) -> _Tensor:
        'Return the tensor as bfloat16.'
    def bincount(self, /, weights: _Tensor | None = None, minlength: _typing.Any = 0, name: _builtins.str | None = None) -> _Tensor:
        'Count how often each of 0, 1, 2... occurs in `x`, or add up the `weights` of its occurrences.'
    @_typing.overload
    def bitwise_and(self, /, y: _typing.Any, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'Return `x & y`.'
    @_typing.overload
    def bitwise_and(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def bitwise_and_(self, /, y: _typing.Any, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'As `bitwise_and`, but the result replaces the elements of `x`, which is returned.'
    def bitwise_invert(self, /, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'Return `~x`.'
    def bitwise_invert_(self, /, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'As `bitwise_invert`, but the result replaces the elements of `x`, which is returned.'
    def bitwise_left_shift(self, /, y: _typing.Any, is_arithmetic: _builtins.bool = True, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'Return `x << y`.'
    def bitwise_left_shift_(self, /, y: _typing.Any, is_arithmetic: _builtins.bool = True, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'As `bitwise_left_shift`, but the result replaces the elements of `x`, which is returned.'
    def bitwise_not(self, /, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'Return `~x`.'
    def bitwise_not_(self, /, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'As `bitwise_not`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def bitwise_or(self, /, y: _typing.Any, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'Return `x | y`.'
    @_typing.overload
    def bitwise_or(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def bitwise_or_(self, /, y: _typing.Any, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'As `bitwise_or`, but the result replaces the elements of `x`, which is returned.'
    def bitwise_right_shift(self, /, y: _typing.Any, is_arithmetic: _builtins.bool = True, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'Return `x >> y`. Without `is_arithmetic`, zeros are shifted in instead of the sign bit.'
    def bitwise_right_shift_(self, /, y: _typing.Any, is_arithmetic: _builtins.bool = True, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'As `bitwise_right_shift`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def bitwise_xor(self, /, y: _typing.Any, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'Return `x ^ y`.'
    @_typing.overload
    def bitwise_xor(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def bitwise_xor_(self, /, y: _typing.Any, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'As `bitwise_xor`, but the result replaces the elements of `x`, which is returned.'
    @property
    def block(self) -> _typing.Any:
        "The main program's outermost block. Old programs pass it to an initializer, with the tensor."
    def block_diag(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Lay matrices corner to corner along a diagonal, with zeros around them. Vectors count as rows.'
    @_typing.overload
    def bmm(self, /, y: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Multiply two equally long batches of matrices.'
    @_typing.overload
    def bmm(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def bool(self, /) -> _Tensor:
        'Return the tensor as bool.'
    def broadcast_shape(self, /, y_shape: _typing.Any) -> _builtins.list[_builtins.int]:
        'As `broadcast_shapes`, for two.'
    def broadcast_shapes(self, /, *shapes: _typing.Any) -> _builtins.list[_builtins.int]:
        'Return the shape that tensors of these shapes broadcast to. A size of -1 is unknown.'
    def broadcast_tensors(self, /, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
        'Return copies of the tensors, broadcast to one shape.'
    @_typing.overload
    def broadcast_to(self, /, shape: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return a copy of `x` broadcast to `shape`, in which -1 keeps a size.'
    @_typing.overload
    def broadcast_to(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def bucketize(self, /, sorted_sequence: _Tensor, out_int32: _builtins.bool = False, right: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return which of the intervals between the sorted boundaries each element of `x` falls in.'
    @_typing.overload
    def bucketize(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def byte(self, /) -> _Tensor:
        'Return the tensor as uint8.'
    def cast(self, /, dtype: _typing.Any) -> _Tensor:
        'Return a copy of `x` in another dtype.'
    def cast_(self, /, dtype: _typing.Any) -> _Tensor:
        'Give `x` another dtype, and return it. It no longer shares memory with its views.'
    def cauchy_(self, /, loc: _typing.Any = 0, scale: _typing.Any = 1, name: _builtins.str | None = None) -> _Tensor:
        'Fill `x` with numbers from the Cauchy distribution that peaks at `loc`, and return it.'
    def cdist(self, /, y: _Tensor, p: _builtins.float = 2.0, compute_mode: _builtins.str = 'use_mm_for_euclid_dist_if_necessary', name: _builtins.str | None = None) -> _Tensor:
        'Return the `p`-norm distance from each row of `x` to each row of `y`.'
    def cdouble(self, /) -> _Tensor:
        'Return the tensor as complex128.'
    @_typing.overload
    def ceil(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Round each element up.'
    @_typing.overload
    def ceil(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def ceil_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `ceil`, but the result replaces the elements of `x`, which is returned.'
    def cfloat(self, /) -> _Tensor:
        'Return the tensor as complex64.'
    def char(self, /) -> _Tensor:
        'Return the tensor as int8.'
    def cholesky(self, /, upper: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Factor a positive definite `x` as `L @ L.T`. Return the lower triangle `L`, or with `upper` `L.T`.'
    def cholesky_inverse(self, /, upper: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Return the inverse of `A`, where `x` is `cholesky(A, upper)`.'
    def cholesky_solve(self, /, y: _Tensor, upper: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Solve `A @ result = x`, where `y` is `cholesky(A, upper)`.'
    @_typing.overload
    def chunk(self, /, chunks: _builtins.int, axis: _typing.Any = 0, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
        'Cut `x` into that many equal parts.'
    @_typing.overload
    def chunk(self, *args: _typing.Any, **named: _typing.Any) -> _builtins.list[_Tensor]: ...
    @_typing.overload
    def clamp(self, /, min: _typing.Any = None, max: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        "Limit each element to the range from `min` to `max`, which default to the dtype's finite extremes."
    @_typing.overload
    def clamp(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def clamp_(self, /, min: _typing.Any = None, max: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
        'As `clamp`, but the result replaces the elements of `x`, which is returned.'
    def clear_grad(self, /, set_to_zero: _builtins.bool = True) -> None:
        'Make the gradient zero, or drop it.'
    def clear_gradient(self, /, set_to_zero: _builtins.bool = True) -> None:
        'Make the gradient zero, or drop it.'
    @_typing.overload
    def clip(self, /, min: _typing.Any = None, max: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        "Limit each element to the range from `min` to `max`, which default to the dtype's finite extremes."
    @_typing.overload
    def clip(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def clip_(self, /, min: _typing.Any = None, max: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
        'As `clip`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def clone(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return a copy that gradients flow back through.'
    @_typing.overload
    def clone(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def coalesce(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return a sparse tensor with its coordinates sorted, and the values of repeated ones added up.'
    def cols(self, /) -> _typing.Any:
        "Return the column of each of a CSR tensor's values."
    def combinations(self, /, r: _builtins.int = 2, with_replacement: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Return a row for each choice of `r` elements of a vector, in the order of `itertools`.'
    def complex128(self, /) -> _Tensor:
        'Return the tensor as complex128.'
    def complex64(self, /) -> _Tensor:
        'Return the tensor as complex64.'
    @_typing.overload
    def concat(self, /, axis: _typing.Any = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Join tensors end to end along `axis`. A 0-D tensor counts as a vector of one element.'
    @_typing.overload
    def concat(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def cond(self, /, p: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
        'Return the condition number: `matrix_norm(x, p)` times that of the inverse. `p` defaults to 2.'
    @_typing.overload
    def conj(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the complex conjugate.'
    @_typing.overload
    def conj(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def contiguous(self, /) -> _Tensor:
        'Return the tensor. As in Paddle, a view that is not contiguous first moves to memory of its own.'
    def copy_(self, /, other: _Tensor, blocking: _builtins.bool = True, *, non_blocking: _builtins.bool = False) -> _Tensor:
        'Take the shape and elements of `other`, unseen by autograd, and return this tensor.'
    def copysign(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return the magnitudes of `x` with the signs of `y`.'
    def copysign_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `copysign`, but the result replaces the elements of `x`, which is returned.'
    def corrcoef(self, /, rowvar: _builtins.bool = True, name: _builtins.str | None = None) -> _Tensor:
        "Return Pearson's correlations between the rows of `x`, or without `rowvar` between its columns."
    @_typing.overload
    def cos(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the cosine of angles in radians.'
    @_typing.overload
    def cos(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def cos_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `cos`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def cosh(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the hyperbolic cosine.'
    @_typing.overload
    def cosh(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def cosh_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `cosh`, but the result replaces the elements of `x`, which is returned.'
    def count_nonzero(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Count the elements along `axis` that are not zero.'
    def cov(self, /, rowvar: _builtins.bool = True, ddof: _builtins.bool = True, fweights: _Tensor | None = None, aweights: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'Return the covariances between the rows of `x`, or without `rowvar` between its columns.'
    def cpu(self, /) -> _Tensor:
        'Return a copy on the CPU, or the tensor itself if it is there.'
    @_typing.overload
    def cross(self, /, y: _Tensor, axis: _builtins.int | None = 9, name: _builtins.str | None = None) -> _Tensor:
        'Return the cross product along `axis`. The default means the first axis of size 3.'
    @_typing.overload
    def cross(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def crows(self, /) -> _typing.Any:
        'Return where each row of a CSR tensor starts, counted from 0 in each matrix.'
    def cuda(self, /, device_id: _builtins.int | None = None, blocking: _builtins.bool = True) -> _Tensor:
        'Return the tensor on a GPU, by default the selected or the first one. It is copied if need be.'
    def cummax(self, /, axis: _builtins.int | None = None, dtype: _typing.Any = 'int64', name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, _Tensor]:
        'Return running maxima along `axis`, or over the flattened `x`, and their indices in `dtype`.'
    def cummin(self, /, axis: _builtins.int | None = None, dtype: _typing.Any = 'int64', name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, _Tensor]:
        'Return running minima along `axis`, or over the flattened `x`, and their indices in `dtype`.'
    @_typing.overload
    def cumprod(self, /, dim: _builtins.int | None = None, *, dtype: _typing.Any = None, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'Return running products along `dim`, or over the flattened `x`.'
    @_typing.overload
    def cumprod(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def cumprod_(self, /, dim: _builtins.int | None = None, dtype: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
        'As `cumprod`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def cumsum(self, /, axis: _typing.Any = None, dtype: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return running sums along `axis`, or over the flattened `x`. Integers give int64 by default.'
    @_typing.overload
    def cumsum(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def cumsum_(self, /, axis: _typing.Any = None, dtype: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
        'As `cumsum`, but the result replaces the elements of `x`, which is returned.'
    def cumulative_trapezoid(self, /, x: _Tensor | None = None, dx: _typing.Any = None, axis: _builtins.int = -1, name: _builtins.str | None = None) -> _Tensor:
        'As `trapezoid`, with the integral up to each sample after the first.'
    @property
    def data(self) -> _Tensor:
        'The same memory, unseen by autograd.'
    @data.setter
    def data(self, value: _typing.Any) -> None: ...
    def data_ptr(self, /) -> _builtins.int:
        'Return the address of the first element.'
    def deg2rad(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Turn degrees into radians.'
    def dense_dim(self, /) -> _builtins.int:
        'Return how many axes are stored whole.'
    def detach(self, /) -> _Tensor:
        'Return a tensor on the same memory, which gradients do not flow back from.'
    def detach_(self, /) -> _Tensor:
        'Make this tensor a leaf that needs no gradient, and return it.'
    @property
    def device(self) -> _typing.Any:
        'Where the elements are, as "cpu" or "cuda:N".'
    @_typing.overload
    def diag(self, /, offset: _builtins.int = 0, padding_value: _builtins.float = 0, name: _builtins.str | None = None) -> _Tensor:
        "Return a matrix's diagonal, or a matrix that has a vector on its diagonal."
    @_typing.overload
    def diag(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def diag_embed(self, /, offset: _builtins.int = 0, dim1: _builtins.int = -2, dim2: _builtins.int = -1) -> _Tensor:
        "Put the last axis on a diagonal of the result's axes `dim1` and `dim2`."
    def diagflat(self, /, offset: _builtins.int = 0, name: _builtins.str | None = None) -> _Tensor:
        'Return a matrix that has all the elements of `x` on a diagonal.'
    @_typing.overload
    def diagonal(self, /, offset: _builtins.int = 0, axis1: _builtins.int = 0, axis2: _builtins.int = 1, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Replace two axes by a last one that holds their diagonal. A positive `offset` is above the main one.'
    @_typing.overload
    def diagonal(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def diagonal_scatter(self, /, y: _Tensor, offset: _builtins.int = 0, axis1: _builtins.int = 0, axis2: _builtins.int = 1, name: _builtins.str | None = None) -> _Tensor:
        'Return a copy of `x` in which `y` replaces that `diagonal`.'
    @_typing.overload
    def diff(self, /, n: _builtins.int = 1, axis: _builtins.int = -1, prepend: _Tensor | None = None, append: _Tensor | None = None, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Subtract each slice along `axis` from the next, `n` times. `prepend` and `append` join first.'
    @_typing.overload
    def diff(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def digamma(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the derivative of `lgamma`.'
    @_typing.overload
    def digamma(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def digamma_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `digamma`, but the result replaces the elements of `x`, which is returned.'
    def dim(self, /) -> _builtins.int:
        'Return the number of axes.'
    def dist(self, /, y: _Tensor, p: _builtins.float = 2, name: _builtins.str | None = None) -> _Tensor:
        'Return the `p`-norm of `x - y`, as one vector.'
    @_typing.overload
    def div(self, /, y: _typing.Any, name: _builtins.str | None = None, *, rounding_mode: _builtins.str | None = None, out: _typing.Any = None) -> _Tensor:
        'Return `x / y`. Integers give float32, unless `rounding_mode` is "floor" or "trunc".'
    @_typing.overload
    def div(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def div_(self, /, y: _typing.Any, name: _builtins.str | None = None, *, rounding_mode: _builtins.str | None = None) -> _Tensor:
        'As `div`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def divide(self, /, y: _typing.Any, name: _builtins.str | None = None, *, rounding_mode: _builtins.str | None = None, out: _typing.Any = None) -> _Tensor:
        'Return `x / y`. Integers give float32, unless `rounding_mode` is "floor" or "trunc".'
    @_typing.overload
    def divide(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def divide_(self, /, y: _typing.Any, name: _builtins.str | None = None, *, rounding_mode: _builtins.str | None = None) -> _Tensor:
        'As `divide`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def dot(self, /, y: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the dot product of two vectors, or of each pair of rows of two matrices.'
    @_typing.overload
    def dot(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def double(self, /) -> _Tensor:
        'Return the tensor as float64.'
    def dsplit(self, /, num_or_indices: _typing.Any, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
        'As `tensor_split`, along the third axis.'
    def eig(self, /, name: _builtins.str | None = None) -> _typing.Any:
        'Return the eigenvalues of square matrices, and unit eigenvectors as columns. Both are complex.'
    def eigvals(self, /, name: _builtins.str | None = None) -> _Tensor:
        "Return the eigenvalues of square matrices, as complex numbers. They have no gradient; `eig`'s do."
    def eigvalsh(self, /, UPLO: _builtins.str = 'L', name: _builtins.str | None = None) -> _Tensor:
        'Return the ascending eigenvalues of Hermitian matrices, reading the triangle "L" or "U".'
    def element_size(self, /) -> _builtins.int:
        'Return the number of bytes in an element.'
    @_typing.overload
    def eq(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x == y`, for each pair.'
    @_typing.overload
    def eq(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def equal(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x == y`, for each pair.'
    @_typing.overload
    def equal(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def equal_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `equal`, but the result replaces the elements of `x`, which is returned.'
    def equal_all(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return whether two tensors have the same shape and elements, as a 0-D tensor.'
    @_typing.overload
    def erf(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the Gauss error function.'
    @_typing.overload
    def erf(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def erf_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `erf`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def erfinv(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the inverse of `erf`.'
    @_typing.overload
    def erfinv(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def erfinv_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `erfinv`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def exp(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return e to the power of each element.'
    @_typing.overload
    def exp(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def exp_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `exp`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def expand(self, /, shape: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return a copy of `x` broadcast to `shape`, in which -1 keeps a size.'
    @_typing.overload
    def expand(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def expand_as(self, /, y: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return a copy of `x` broadcast to the shape of `y`.'
    @_typing.overload
    def expand_as(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def expm1(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return `exp(x) - 1`, precisely even near 0.'
    @_typing.overload
    def expm1(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def expm1_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `expm1`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def exponential_(self, /, lam: _builtins.float = 1.0, name: _builtins.str | None = None) -> _Tensor:
        'Fill the tensor with exponentially distributed numbers of mean `1 / lam`, and return it.'
    @_typing.overload
    def exponential_(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def fill_(self, /, value: _typing.Any) -> _Tensor:
        'Set every element to `value`, and return the tensor.'
    def fill_diagonal_(self, /, value: _typing.Any, offset: _builtins.int = 0, wrap: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Set a diagonal to `value`, and return `x`. With `wrap`, it starts over further down a tall matrix.'
    def fill_diagonal_tensor(self, /, y: _Tensor, offset: _builtins.int = 0, dim1: _builtins.int = 0, dim2: _builtins.int = 1, name: _builtins.str | None = None) -> _Tensor:
        'As `diagonal_scatter`.'
    def fill_diagonal_tensor_(self, /, y: _Tensor, offset: _builtins.int = 0, dim1: _builtins.int = 0, dim2: _builtins.int = 1, name: _builtins.str | None = None) -> _Tensor:
        'As `fill_diagonal_tensor`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def flatten(self, /, start_axis: _builtins.int = 0, stop_axis: _builtins.int = -1, name: _builtins.str | None = None) -> _Tensor:
        'Merge the axes from `start_axis` to `stop_axis`, both included, into one.'
    @_typing.overload
    def flatten(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def flatten_(self, /, start_axis: _builtins.int = 0, stop_axis: _builtins.int = -1, name: _builtins.str | None = None) -> _Tensor:
        'As `flatten`, but `x` itself takes the new shape, and is returned.'
    @_typing.overload
    def flatten_(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def flip(self, /, axis: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return a copy with the order of the elements reversed along each of `axis`.'
    @_typing.overload
    def flip(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def float(self, /) -> _Tensor:
        'Return the tensor as float32.'
    def float16(self, /) -> _Tensor:
        'Return the tensor as float16.'
    def float32(self, /) -> _Tensor:
        'Return the tensor as float32.'
    def float64(self, /) -> _Tensor:
        'Return the tensor as float64.'
    @_typing.overload
    def floor(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Round each element down.'
    @_typing.overload
    def floor(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def floor_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `floor`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def floor_divide(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return `x / y`, rounded down.'
    @_typing.overload
    def floor_divide(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def floor_divide_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `floor_divide`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def floor_mod(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return what `x // y` leaves over. It has the sign of `y`.'
    @_typing.overload
    def floor_mod(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def floor_mod_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `floor_mod`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def fmax(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return the larger of each pair, passing over NaN.'
    @_typing.overload
    def fmax(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def fmin(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return the smaller of each pair, passing over NaN.'
    @_typing.overload
    def fmin(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def frac(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return `x - trunc(x)`.'
    @_typing.overload
    def frac(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def frac_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `frac`, but the result replaces the elements of `x`, which is returned.'
    def frexp(self, /, name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, _Tensor]:
        'Return the mantissa, of magnitude in [0.5, 1), and the exponent: `x == mantissa * 2 ** exponent`.'
    def gammainc(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return the regularised lower incomplete gamma function of order `x`, at `y`.'
    def gammainc_(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'As `gammainc`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def gammaincc(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return `1 - gammainc(x, y)`.'
    @_typing.overload
    def gammaincc(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def gammaincc_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `gammaincc`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def gammaln(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the same as `lgamma`.'
    @_typing.overload
    def gammaln(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def gammaln_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `gammaln`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def gather(self, /, index: _Tensor, axis: _typing.Any = None, name: _builtins.str | None = None, out: _Tensor | None = None) -> _Tensor:
        'Return the slices of `x` along `axis` (the first by default) that `index` lists.'
    @_typing.overload
    def gather(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def gather_nd(self, /, index: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return the parts of `x` whose leading coordinates lie along the last axis of `index`.'
    @_typing.overload
    def gcd(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return the greatest common divisor of each pair of integers. That of 0 and 0 is 0.'
    @_typing.overload
    def gcd(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def gcd_(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'As `gcd`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def ge(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x >= y`, for each pair.'
    @_typing.overload
    def ge(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def geometric_(self, /, probs: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Fill `x` with the waits for a success of probability `probs`. As in Paddle, they are not rounded.'
    def get_device(self, /) -> _builtins.int:
        "Return the number of the tensor's GPU, or -1 for the CPU."
    def get_strides(self, /) -> _builtins.list[_builtins.int]:
        'Return, for each axis, how many elements lie between neighbours in memory.'
    def get_tensor(self, /) -> _typing.Any:
        'Return a handle whose `set` replaces the elements.'
    @property
    def grad(self) -> _Tensor | None:
        'The gradient that backward has gathered, or None. As in Paddle, its `stop_gradient` is False.'
    @grad.setter
    def grad(self, value: _typing.Any) -> None: ...
    @property
    def grad_(self) -> _Tensor | None:
        'The gradient that backward has gathered, or None. As in Paddle, its `stop_gradient` is False.'
    @grad_.setter
    def grad_(self, value: _typing.Any) -> None: ...
    @property
    def grad_fn(self) -> _typing.Any:
        'The first step of backward from here, or None if the tensor needs no gradient.'
    def gradient(self, /) -> _typing.Any:
        'Return the gradient as an array, or None.'
    @_typing.overload
    def greater(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x > y`, for each pair.'
    @_typing.overload
    def greater(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def greater_equal(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x >= y`, for each pair.'
    @_typing.overload
    def greater_equal(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def greater_equal_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `greater_equal`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def greater_than(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x > y`, for each pair.'
    @_typing.overload
    def greater_than(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def greater_than_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `greater_than`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def gt(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x > y`, for each pair.'
    @_typing.overload
    def gt(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def half(self, /) -> _Tensor:
        'Return the tensor as float16.'
    @_typing.overload
    def heaviside(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return 0 where `x < 0`, 1 where `x > 0`, else `y`.'
    @_typing.overload
    def heaviside(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def histogram(self, /, bins: _builtins.int = 100, min: _builtins.float = 0.0, max: _builtins.float = 0.0, weight: _Tensor | None = None, density: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Count the elements in equal bins from `min` to `max`. If both are 0, the bins span the data.'
    def histogram_bin_edges(self, /, bins: _builtins.int = 100, min: _builtins.float = 0.0, max: _builtins.float = 0.0, name: _builtins.str | None = None) -> _Tensor:
        'Return the `bins + 1` edges of the bins that `histogram` counts in.'
    def histogramdd(self, /, bins: _typing.Any = 10, ranges: _typing.Any = None, density: _builtins.bool = False, weights: _Tensor | None = None, name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, _builtins.list[_Tensor]]:
        'Count points, whose coordinates lie along the last axis, in a grid. Return that and its edges.'
    def householder_product(self, /, tau: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return the leading columns of the product of the reflections `I - tau[i] * v @ v.H`.'
    def hsplit(self, /, num_or_indices: _typing.Any, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
        'As `tensor_split`, along the second axis, or the only one.'
    def hypot(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return `sqrt(x * x + y * y)`.'
    def hypot_(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'As `hypot`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def i0(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the modified Bessel function of the first kind, of order 0.'
    @_typing.overload
    def i0(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def i0_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `i0`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def i0e(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return `i0(x) * exp(-abs(x))`.'
    @_typing.overload
    def i0e(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def i1(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the modified Bessel function of the first kind, of order 1.'
    @_typing.overload
    def i1(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def i1e(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return `i1(x) * exp(-abs(x))`.'
    @_typing.overload
    def i1e(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def imag(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the imaginary parts of complex numbers.'
    @_typing.overload
    def imag(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def increment(self, /, value: _builtins.float = 1.0, name: _builtins.str | None = None) -> _Tensor:
        'Add `value` to a one-element tensor in place, and return the tensor.'
    @_typing.overload
    def index_add(self, /, index: _Tensor, axis: _builtins.int, value: _Tensor, alpha: _typing.Any = 1, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return a copy of `x` with `alpha * value` added to the slices at `index`. The axis may come first.'
    @_typing.overload
    def index_add(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def index_add_(self, /, index: _Tensor, axis: _builtins.int, value: _Tensor, alpha: _typing.Any = 1, name: _builtins.str | None = None) -> _Tensor:
        'As `index_add`, but the result replaces the elements of `x`, which is returned.'
    def index_fill(self, /, index: _Tensor, axis: _builtins.int, value: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return a copy of `x` with the slices at `index` along `axis` set to the number `value`.'
    def index_fill_(self, /, index: _Tensor, axis: _builtins.int, value: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `index_fill`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def index_put(self, /, indices: _typing.Any, value: _Tensor, accumulate: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Return a copy of `x` with `value` at, or added to, `x[indices]`: a tensor for each leading axis.'
    @_typing.overload
    def index_put(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def index_put_(self, /, indices: _typing.Any, value: _Tensor, accumulate: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'As `index_put`, but the result replaces the elements of `x`, which is returned.'
    def index_sample(self, /, index: _Tensor) -> _Tensor:
        'From each row of `x`, take the columns that the same row of `index` lists.'
    @_typing.overload
    def index_select(self, /, index: _Tensor, axis: _builtins.int = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the slices of `x` along `axis` that the 1-D `index` lists. The axis may come first.'
    @_typing.overload
    def index_select(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def indices(self, /) -> _typing.Any:
        "Return a COO tensor's coordinates, with a column for each of its values."
    def inner(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Sum the products over the last axis of each. If either has one element, they are just multiplied.'
    @property
    def inplace_version(self) -> _builtins.int:
        "How often the tensor's memory has been written to."
    def int(self, /) -> _Tensor:
        'Return the tensor as int32.'
    def int16(self, /) -> _Tensor:
        'Return the tensor as int16.'
    def int32(self, /) -> _Tensor:
        'Return the tensor as int32.'
    def int64(self, /) -> _Tensor:
        'Return the tensor as int64.'
    def int8(self, /) -> _Tensor:
        'Return the tensor as int8.'
    def inverse(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the inverse of square matrices.'
    def is_coalesced(self, /) -> _typing.Any:
        "Return whether a COO tensor's coordinates are known to be sorted and distinct."
    @_typing.overload
    def is_complex(self, /) -> _builtins.bool:
        'Return whether `x` holds complex numbers.'
    @_typing.overload
    def is_complex(self, *args: _typing.Any, **named: _typing.Any) -> _builtins.bool: ...
    def is_contiguous(self, /) -> _builtins.bool:
        'Return whether the elements lie in row-major order, without gaps.'
    @property
    def is_cuda(self) -> _builtins.bool:
        'Whether the elements are on a GPU.'
    def is_dense(self, /) -> _builtins.bool:
        'Return whether every element is stored, which it is unless the tensor is sparse.'
    def is_dist(self, /) -> _builtins.bool:
        'Tell whether the tensor is stored in this way. A dense one is not.'
    def is_empty(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return, as a tensor, whether `x` has no elements.'
    @_typing.overload
    def is_floating_point(self, /) -> _builtins.bool:
        'Return whether `x` holds real floating-point numbers.'
    @_typing.overload
    def is_floating_point(self, *args: _typing.Any, **named: _typing.Any) -> _builtins.bool: ...
    def is_integer(self, /) -> _builtins.bool:
        'Return whether `x` holds integers. Booleans do not count.'
    @property
    def is_leaf(self) -> _builtins.bool:
        'Whether no recorded op made this tensor.'
    def is_same_shape(self, /, y: _Tensor) -> _builtins.bool:
        'Return whether two tensors, dense or sparse, have one shape.'
    def is_selected_rows(self, /) -> _builtins.bool:
        'Tell whether the tensor is stored in this way. A dense one is not.'
    def is_sparse(self, /) -> _builtins.bool:
        'Tell whether the tensor is stored in this way. A dense one is not.'
    def is_sparse_coo(self, /) -> _builtins.bool:
        'Tell whether the tensor is stored in this way. A dense one is not.'
    def is_sparse_csr(self, /) -> _builtins.bool:
        'Tell whether the tensor is stored in this way. A dense one is not.'
    @_typing.overload
    def is_tensor(self, /) -> _builtins.bool:
        'Return whether `x` is a Tensor.'
    @_typing.overload
    def is_tensor(self, *args: _typing.Any, **named: _typing.Any) -> _builtins.bool: ...
    @_typing.overload
    def isclose(self, /, y: _Tensor, rtol: _typing.Any = 1e-05, atol: _typing.Any = 1e-08, equal_nan: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `abs(x - y) <= atol + rtol * abs(y)`, for each pair.'
    @_typing.overload
    def isclose(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def isfinite(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether each element is neither NaN nor infinite.'
    @_typing.overload
    def isfinite(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def isin(self, /, test_x: _Tensor, assume_unique: _builtins.bool = False, invert: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Return whether each element of `x` occurs in `test_x`. `assume_unique` makes no difference.'
    @_typing.overload
    def isin(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def isinf(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether each element is infinite.'
    @_typing.overload
    def isinf(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def isnan(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether each element is NaN.'
    @_typing.overload
    def isnan(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def isneginf(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return whether each element is negative infinity.'
    def isposinf(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return whether each element is positive infinity.'
    def isreal(self, /, name: _builtins.str | None = None) -> _Tensor:
        "Return whether each element's imaginary part is 0."
    def istft(self, /, n_fft: _builtins.int, hop_length: _builtins.int | None = None, win_length: _builtins.int | None = None, window: _Tensor | None = None, center: _builtins.bool = True, normalized: _builtins.bool = False, onesided: _builtins.bool = True, length: _builtins.int | None = None, return_complex: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Return the signal whose `stft`, with the same arguments, is nearest to `x`. `length` cuts it short.'
    def item(self, /, *args: _typing.Any) -> _typing.Any:
        'Return the only element as a Python number, or the one at a flat index or at coordinates.'
    @property
    def itemsize(self) -> _builtins.int:
        'Return the number of bytes in an element.'
    def kron(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return the Kronecker product: a block `element * y` for each element of `x`.'
    def kthvalue(self, /, k: _builtins.int, axis: _builtins.int | None = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, _Tensor]:
        'Return the `k`th smallest element along `axis`, or the last, and its index. `k` starts at 1.'
    @property
    def layout(self) -> _builtins.str:
        'Always "NCHW", Paddle\'s name for the row-major order that programs see.'
    @_typing.overload
    def lcm(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return the least common multiple of each pair of integers.'
    @_typing.overload
    def lcm(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def lcm_(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'As `lcm`, but the result replaces the elements of `x`, which is returned.'
    def ldexp(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return `x * 2 ** y`.'
    def ldexp_(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'As `ldexp`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def le(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x <= y`, for each pair.'
    @_typing.overload
    def le(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def lerp(self, /, y: _Tensor, weight: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return `x + weight * (y - x)`.'
    def lerp_(self, /, y: _Tensor, weight: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `lerp`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def less(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x < y`, for each pair.'
    @_typing.overload
    def less(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def less_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `less`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def less_equal(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x <= y`, for each pair.'
    @_typing.overload
    def less_equal(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def less_equal_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `less_equal`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def less_than(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x < y`, for each pair.'
    @_typing.overload
    def less_than(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def less_than_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `less_than`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def lgamma(self, /, name: _builtins.str | None = None) -> _Tensor:
        "Return the logarithm of the gamma function's magnitude."
    @_typing.overload
    def lgamma(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def lgamma_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `lgamma`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def log(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the natural logarithm of each element.'
    @_typing.overload
    def log(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def log10(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the logarithm to base 10.'
    @_typing.overload
    def log10(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def log10_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `log10`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def log1p(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return `log(1 + x)`, precisely even near 0.'
    @_typing.overload
    def log1p(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def log1p_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `log1p`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def log2(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the logarithm to base 2.'
    @_typing.overload
    def log2(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def log2_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `log2`, but the result replaces the elements of `x`, which is returned.'
    def log_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `log`, but the result replaces the elements of `x`, which is returned.'
    def log_normal_(self, /, mean: _builtins.float = 1.0, std: _builtins.float = 2.0, name: _builtins.str | None = None) -> _Tensor:
        'Fill `x` with `log_normal` numbers, and return it.'
    def logaddexp(self, /, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return `log(exp(x) + exp(y))`, without overflow.'
    def logcumsumexp(self, /, axis: _builtins.int | None = None, dtype: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
        'Return `log(cumsum(exp(x), axis))`, without overflow.'
    @_typing.overload
    def logical_and(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether both of each pair are nonzero.'
    @_typing.overload
    def logical_and(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def logical_and_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `logical_and`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def logical_not(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether each element is zero.'
    @_typing.overload
    def logical_not(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def logical_not_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `logical_not`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def logical_or(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether either of each pair is nonzero.'
    @_typing.overload
    def logical_or(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def logical_or_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `logical_or`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def logical_xor(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether exactly one of each pair is nonzero.'
    @_typing.overload
    def logical_xor(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def logical_xor_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `logical_xor`, but the result replaces the elements of `x`, which is returned.'
    def logit(self, /, eps: _builtins.float | None = None, name: _builtins.str | None = None) -> _Tensor:
        'Return `log(x / (1 - x))`. With `eps`, `x` is first kept that far inside (0, 1).'
    def logit_(self, /, eps: _builtins.float | None = None, name: _builtins.str | None = None) -> _Tensor:
        'As `logit`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def logsumexp(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return `log(sum(exp(x)))` along `axis`, without overflow.'
    @_typing.overload
    def logsumexp(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def long(self, /) -> _Tensor:
        'Return the tensor as int64.'
    def lstsq(self, /, y: _Tensor, rcond: _builtins.float | None = None, driver: _builtins.str | None = None, name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, ...]:
        "Fit `x @ solution` to `y`. Return the solution, its residuals, and `x`'s rank and singular values."
    @_typing.overload
    def lt(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x < y`, for each pair.'
    @_typing.overload
    def lt(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def lu(self, /, pivot: _builtins.bool = True, get_infos: _builtins.bool = False, name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, ...]:
        'Return the triangles `L` and `U` packed in one matrix, and the rows that were swapped, counted from 1.'
    def lu_unpack(self, /, y: _Tensor, unpack_ludata: _builtins.bool = True, unpack_pivots: _builtins.bool = True, name: _builtins.str | None = None) -> _typing.Any:
        'Turn the results of `lu(A)` into `P`, `L` and `U`, whose product is `A`. Unwanted ones are empty.'
    @property
    def mT(self) -> _Tensor:
        'Swap the last two axes.'
    def masked_fill(self, /, mask: _Tensor, value: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return a copy of `x` with `value` where `mask` is nonzero.'
    def masked_fill_(self, /, mask: _Tensor, value: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `masked_fill`, but the result replaces the elements of `x`, which is returned.'
    def masked_scatter(self, /, mask: _Tensor, value: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return a copy of `x` with the elements of `value`, in order, where `mask` holds.'
    def masked_scatter_(self, /, mask: _Tensor, value: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'As `masked_scatter`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def masked_select(self, /, mask: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the elements where `mask` holds, in one dimension.'
    @_typing.overload
    def masked_select(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def matmul(self, /, y: _Tensor, transpose_x: _builtins.bool = False, transpose_y: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the matrix product over the last two axes. Earlier axes broadcast; either may be a vector.'
    @_typing.overload
    def matmul(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def matrix_power(self, /, n: _builtins.int, name: _builtins.str | None = None) -> _Tensor:
        'Multiply square matrices by themselves to the power `n`. A negative one applies to their inverses.'
    def matrix_transpose(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Swap the last two axes.'
    def max(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Return the largest element along `axis`. Each of several equal ones gets the whole gradient.'
    @_typing.overload
    def maximum(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the larger of each pair, or NaN if either is.'
    @_typing.overload
    def maximum(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def mean(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, dtype: _typing.Any = None, out: _typing.Any = None) -> _Tensor:
        'Return the average along `axis`, in `dtype`.'
    @_typing.overload
    def mean(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def median(self, /, axis: _builtins.int | None = None, keepdim: _builtins.bool = False, mode: _builtins.str = 'avg', name: _builtins.str | None = None, *, out: _typing.Any = None) -> _typing.Any:
        'Return the median along `axis`. Of two middle elements, mode "avg" takes the mean and "min" the lower.'
    @_typing.overload
    def median(self, *args: _typing.Any, **named: _typing.Any) -> _typing.Any: ...
    def min(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Return the smallest element along `axis`. Each of several equal ones gets the whole gradient.'
    @_typing.overload
    def minimum(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the smaller of each pair, or NaN if either is.'
    @_typing.overload
    def minimum(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def mm(self, /, mat2: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return `input @ mat2`.'
    @_typing.overload
    def mod(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return what `x // y` leaves over. It has the sign of `y`.'
    @_typing.overload
    def mod(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def mod_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `mod`, but the result replaces the elements of `x`, which is returned.'
    def mode(self, /, axis: _builtins.int = -1, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, _Tensor]:
        'Return the commonest element along `axis`, and an index of it.'
    def moveaxis(self, /, source: _typing.Any, destination: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return a view with the axes `source` at the places `destination`. The others keep their order.'
    @_typing.overload
    def msort(self, /, *, out: _typing.Any = None) -> _Tensor:
        'Sort along the first axis.'
    @_typing.overload
    def msort(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def mul(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return `x * y`.'
    @_typing.overload
    def mul(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def mul_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `mul`, but the result replaces the elements of `x`, which is returned.'
    def multi_dot(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Multiply a chain of matrices, whose ends may be vectors.'
    def multigammaln(self, /, p: _builtins.int, name: _builtins.str | None = None) -> _Tensor:
        'Return the logarithm of the multivariate gamma function of dimension `p`.'
    def multigammaln_(self, /, p: _builtins.int, name: _builtins.str | None = None) -> _Tensor:
        'As `multigammaln`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def multinomial(self, /, num_samples: _typing.Any = 1, replacement: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Draw indices into each row of `x`, in proportion to its elements.'
    @_typing.overload
    def multinomial(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def multiplex(self, /, index: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Take row `i` from `inputs[index[i]]`, for each `i`.'
    @_typing.overload
    def multiply(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return `x * y`.'
    @_typing.overload
    def multiply(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def multiply_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `multiply`, but the result replaces the elements of `x`, which is returned.'
    def mv(self, /, vec: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Multiply a matrix by a vector.'
    def nan_to_num(self, /, nan: _builtins.float = 0.0, posinf: _builtins.float | None = None, neginf: _builtins.float | None = None, name: _builtins.str | None = None) -> _Tensor:
        "Replace NaN and the infinities. These become the dtype's finite extremes by default."
    def nan_to_num_(self, /, nan: _builtins.float = 0.0, posinf: _builtins.float | None = None, neginf: _builtins.float | None = None, name: _builtins.str | None = None) -> _Tensor:
        'As `nan_to_num`, but the result replaces the elements of `x`, which is returned.'
    def nanmean(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'As `mean`, passing over NaN.'
    def nanmedian(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, mode: _builtins.str = 'avg', name: _builtins.str | None = None) -> _typing.Any:
        'As `median`, passing over NaN. The result keeps the dtype of `x`.'
    def nanquantile(self, /, q: _typing.Any, axis: _typing.Any = None, keepdim: _builtins.bool = False, interpolation: _builtins.str = 'linear') -> _Tensor:
        'As `quantile`, passing over NaN.'
    def nansum(self, /, axis: _typing.Any = None, dtype: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'As `sum`, passing over NaN.'
    def narrow(self, /, dim: _builtins.int, start: _typing.Any, length: _builtins.int) -> _Tensor:
        'Return a view of `length` slices along `dim`, from `start` on.'
    def ndimension(self, /) -> _builtins.int:
        'Return the number of axes.'
    @_typing.overload
    def ne(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x != y`, for each pair.'
    @_typing.overload
    def ne(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def neg(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return `-x`.'
    def neg_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `neg`, but the result replaces the elements of `x`, which is returned.'
    def negative(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return `-x`. Booleans are refused.'
    @_typing.overload
    def new_empty(self, /, size: _typing.Any, *, dtype: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
        "Return `empty(size)` in this tensor's dtype."
    @_typing.overload
    def new_empty(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def new_full(self, /, size: _typing.Any, fill_value: _typing.Any, *, dtype: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
        "Return `full(size, fill_value)` in this tensor's dtype."
    @_typing.overload
    def new_full(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def new_ones(self, /, size: _typing.Any, *, dtype: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
        "Return `ones(size)` in this tensor's dtype."
    @_typing.overload
    def new_ones(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def new_zeros(self, /, size: _typing.Any, *, dtype: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
        "Return `zeros(size)` in this tensor's dtype."
    @_typing.overload
    def new_zeros(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def nextafter(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return the float next to `x`, towards `y`.'
    @_typing.overload
    def nextafter(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def nnz(self, /) -> _typing.Any:
        'Return how many elements, or dense slices, a sparse tensor stores.'
    @_typing.overload
    def nonzero(self, /, as_tuple: _builtins.bool = False, *, out: _typing.Any = None) -> _typing.Any:
        "Return the nonzero elements' coordinates: a row for each, or with `as_tuple` a tensor per axis."
    @_typing.overload
    def nonzero(self, *args: _typing.Any, **named: _typing.Any) -> _typing.Any: ...
    @_typing.overload
    def norm(self, /, p: _typing.Any = None, axis: _typing.Any = None, keepdim: _builtins.bool = False, out: _Tensor | None = None, dtype: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
        'Return `matrix_norm` if two axes are given or `p` is "nuc", and else `vector_norm`.'
    @_typing.overload
    def norm(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def normal_(self, /, mean: _typing.Any = 0.0, std: _builtins.float = 1.0, name: _builtins.str | None = None) -> _Tensor:
        'Fill `x` with `normal` numbers, and return it.'
    @_typing.overload
    def not_equal(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return whether `x != y`, for each pair.'
    @_typing.overload
    def not_equal(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def not_equal_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `not_equal`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def numel(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return, as a tensor, how many elements `x` has.'
    @_typing.overload
    def numel(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def numpy(self, /) -> _numpy.ndarray[_typing.Any, _typing.Any]:
        'Return a copy of the elements. As in Paddle, bfloat16 comes as its bits, in uint16.'
    @property
    def offset(self) -> _builtins.int:
        'Return how many bytes into its block of memory the tensor starts.'
    def ormqr(self, /, tau: _Tensor, y: _Tensor, left: _builtins.bool = True, transpose: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Return `Q @ y`, or without `left` `y @ Q`. `Q` is `householder_product(x, tau)` or its transpose.'
    @_typing.overload
    def outer(self, /, y: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the matrix of products of each element of `x` with each of `y`.'
    @_typing.overload
    def outer(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def pca_lowrank(self, /, q: _builtins.int | None = None, center: _builtins.bool = True, niter: _builtins.int = 2, name: _builtins.str | None = None) -> _typing.Any:
        "As `svd_lowrank`, of rows less their mean if `center` is set. `V`'s columns are the principal axes."
    @_typing.overload
    def permute(self, /, dims: _typing.Any) -> _Tensor:
        'Return a view whose axis `i` is `dims[i]`.'
    @_typing.overload
    def permute(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def pin_memory(self, /, blocking: _builtins.bool = True) -> _Tensor:
        'Return the tensor in host memory that is never paged out. It is copied if need be.'
    def pinv(self, /, rcond: _typing.Any = 1e-15, hermitian: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Return the pseudo-inverse. Singular values up to `rcond` times the largest count as zero.'
    @property
    def place(self) -> _typing.Any:
        'Where the elements are: on the CPU, on a GPU or in pinned memory.'
    @_typing.overload
    def polar(self, /, angle: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the complex numbers with these magnitudes and angles.'
    @_typing.overload
    def polar(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def polygamma(self, /, n: _builtins.int, name: _builtins.str | None = None) -> _Tensor:
        'Return the `n`th derivative of `digamma`.'
    def polygamma_(self, /, n: _builtins.int, name: _builtins.str | None = None) -> _Tensor:
        'As `polygamma`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def pow(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return `x` to the power `y`. Integers stay integers under a whole number, even one written as 2.0.'
    @_typing.overload
    def pow(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def pow_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `pow`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def prod(self, /, axis: _typing.Any = None, keepdim: _builtins.bool = False, dtype: _typing.Any = None, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
        'Multiply the elements along `axis` together, in `dtype`.'
    @_typing.overload
    def prod(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def put_along_axis(self, /, indices: _Tensor, values: _typing.Any, axis: _builtins.int, reduce: _builtins.str = 'assign', include_self: _builtins.bool = True, broadcast: _builtins.bool = True) -> _Tensor:
        'Return a copy of `arr` with `values` at the places that `take_along_axis` would read.'
    def put_along_axis_(self, /, indices: _Tensor, values: _typing.Any, axis: _builtins.int, reduce: _builtins.str = 'assign', include_self: _builtins.bool = True, broadcast: _builtins.bool = True) -> _Tensor:
        'As `put_along_axis`, but the result replaces the elements of `x`, which is returned.'
    def qr(self, /, mode: _builtins.str = 'reduced', name: _builtins.str | None = None) -> _typing.Any:
        'Return `Q`, with orthonormal columns, and the upper triangle `R`, for which `x` is `Q @ R`.'
    @_typing.overload
    def quantile(self, /, q: _typing.Any, axis: _typing.Any = None, keepdim: _builtins.bool = False, interpolation: _builtins.str = 'linear', name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the value below which the fraction `q` of the elements lie. Several `q` add a first axis.'
    @_typing.overload
    def quantile(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def rad2deg(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Turn radians into degrees.'
    @_typing.overload
    def random_(self, /, from_: _builtins.int = 0, to: _builtins.int | None = None, *, generator: None = None) -> _Tensor:
        'Fill the tensor as `randint` would. Without bounds, draw from all that its dtype holds exactly.'
    @_typing.overload
    def random_(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def rank(self, /) -> _Tensor:
        'Return, as a tensor, how many axes `input` has.'
    def ravel(self, /) -> _Tensor:
        'Merge all axes into one.'
    @_typing.overload
    def real(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the real parts of complex numbers.'
    @_typing.overload
    def real(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def reciprocal(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return `1 / x`.'
    @_typing.overload
    def reciprocal(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def reciprocal_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `reciprocal`, but the result replaces the elements of `x`, which is returned.'
    def reduce_as(self, /, target: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Undo a broadcast: sum `x` down to the shape of `target`.'
    def register_hook(self, /, hook: _typing.Callable[[_Tensor], _Tensor | None]) -> _typing.Any:
        "Call `hook` with this tensor's gradient once it is complete. A tensor that it returns replaces that."
    @_typing.overload
    def remainder(self, /, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return what `x // y` leaves over. It has the sign of `y`.'
    @_typing.overload
    def remainder(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def remainder_(self, /, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `remainder`, but the result replaces the elements of `x`, which is returned.'
    def renorm(self, /, p: _builtins.float, axis: _builtins.int, max_norm: _builtins.float) -> _Tensor:
        'Scale down each slice along `axis` whose `p`-norm is above `max_norm`, to have that norm.'
    def renorm_(self, /, p: _builtins.float, axis: _builtins.int, max_norm: _builtins.float) -> _Tensor:
        'As `renorm`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def repeat(self, /, repeats: _typing.Any) -> _Tensor:
        'As `tile`.'
    @_typing.overload
    def repeat(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def repeat_interleave(self, /, repeats: _typing.Any, axis: _builtins.int | None = None, name: _builtins.str | None = None, *, output_size: _builtins.int | None = None) -> _Tensor:
        'Repeat each slice along `axis`, or each element, in its place. `repeats` may give a count for each.'
    @_typing.overload
    def repeat_interleave(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @property
    def requires_grad(self) -> _builtins.bool:
        'Whether backward computes a gradient for the tensor: the opposite of `stop_gradient`.'
    @requires_grad.setter
    def requires_grad(self, value: _typing.Any) -> None: ...
    def requires_grad_(self, /, requires_grad: _builtins.bool = True) -> _Tensor:
        'Set the opposite of `stop_gradient`, and return the tensor.'
    @_typing.overload
    def reshape(self, /, shape: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return a view of `x` with another shape. One size may be -1, to be worked out; 0 keeps that of `x`.'
    @_typing.overload
    def reshape(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def reshape_(self, /, shape: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `reshape`, but `x` itself takes the new shape, and is returned.'
    @_typing.overload
    def reshape_(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def resize_(self, /, shape: _typing.Sequence[_builtins.int], fill_zero: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Give the tensor any shape, keeping its leading elements. New ones are 0, whatever `fill_zero` is.'
    def retain_grads(self, /) -> None:
        'Have backward fill in `grad`, though this is not a leaf.'
    @_typing.overload
    def reverse(self, /, axis: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return a copy with the order of the elements reversed along each of `axis`.'
    @_typing.overload
    def reverse(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def roll(self, /, shifts: _typing.Any, axis: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Move the elements on by `shifts` along `axis`, or in flat order. Those that drop off come in again.'
    @_typing.overload
    def roll(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def rot90(self, /, k: _builtins.int = 1, axes: _typing.Any = ..., name: _builtins.str | None = None) -> _Tensor:
        'Turn `x` by `k` quarter turns, from the first of two axes towards the second.'
    @_typing.overload
    def round(self, /, decimals: _builtins.int = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Round to that many decimal places. A tie goes to the even neighbour.'
    @_typing.overload
    def round(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def round_(self, /, decimals: _builtins.int = 0, name: _builtins.str | None = None) -> _Tensor:
        'As `round`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def rsqrt(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return `1 / sqrt(x)`.'
    @_typing.overload
    def rsqrt(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def rsqrt_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `rsqrt`, but the result replaces the elements of `x`, which is returned.'
    def scale(self, /, scale: _typing.Any = 1.0, bias: _builtins.float = 0.0, bias_after_scale: _builtins.bool = True, act: _builtins.str | None = None, name: _builtins.str | None = None) -> _Tensor:
        'Return `scale * x + bias`, or `scale * (x + bias)`, passed through the activation that `act` names.'
    def scale_(self, /, scale: _typing.Any = 1.0, bias: _builtins.float = 0.0, bias_after_scale: _builtins.bool = True, act: _builtins.str | None = None, name: _builtins.str | None = None) -> _Tensor:
        'As `scale`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def scatter(self, /, index: _Tensor, updates: _Tensor, overwrite: _builtins.bool = True, name: _builtins.str | None = None, out: _Tensor | None = None) -> _Tensor:
        'Return a copy of `x` with the rows at `index` replaced by the last update to each, or by their sum.'
    @_typing.overload
    def scatter(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def scatter_(self, /, index: _Tensor, updates: _Tensor, overwrite: _builtins.bool = True, name: _builtins.str | None = None, out: _Tensor | None = None) -> _Tensor:
        'As `scatter`, but the result replaces the elements of `x`, which is returned.'
    def scatter_add(self, /, dim: _builtins.int, index: _Tensor, src: _Tensor) -> _Tensor:
        'As `scatter_reduce`, adding.'
    def scatter_add_(self, /, dim: _builtins.int, index: _Tensor, src: _Tensor) -> _Tensor:
        'As `scatter_add`, but the result replaces the elements of `x`, which is returned.'
    def scatter_nd(self, /, updates: _Tensor, shape: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `scatter_nd_add`, into zeros of `shape`.'
    def scatter_nd_add(self, /, index: _Tensor, updates: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return a copy of `x` with `updates` added at the places that `gather_nd` would read.'
    def scatter_reduce(self, /, dim: _builtins.int, index: _Tensor, src: _Tensor, reduce: _builtins.str, *, include_self: _builtins.bool = True) -> _Tensor:
        'As `put_along_axis` without broadcasting. `reduce` may also be "sum" or "prod".'
    def select_scatter(self, /, values: _Tensor, axis: _builtins.int, index: _builtins.int, name: _builtins.str | None = None) -> _Tensor:
        'Return a copy of `x` in which `values` replace the slice at `index` along `axis`.'
    def set_(self, /, source: _Tensor | None = None, shape: _typing.Sequence[_builtins.int] | None = None, stride: _typing.Sequence[_builtins.int] | None = None, offset: _builtins.int = 0, name: _builtins.str | None = None) -> _Tensor:
        'Make the tensor a view of `source`, or empty. `stride` counts elements, and `offset` bytes.'
    def set_value(self, /, value: _typing.Any) -> None:
        'Overwrite the elements with a tensor or array of the same shape and dtype, unseen by autograd.'
    def sgn(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `sign`. A complex number is scaled to magnitude 1, unless it is 0.'
    def shard_index(self, /, index_num: _builtins.int, nshards: _builtins.int, shard_id: _builtins.int, ignore_value: _builtins.int = -1) -> _Tensor:
        'Count ids from the start of one of `nshards` equal ranges. Those outside it become `ignore_value`.'
    def short(self, /) -> _Tensor:
        'Return the tensor as int16.'
    @_typing.overload
    def sigmoid(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return `1 / (1 + exp(-x))`.'
    @_typing.overload
    def sigmoid(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def sigmoid_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `sigmoid`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def sign(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        "Return -1, 0 or 1 by each element's sign."
    @_typing.overload
    def sign(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def signbit(self, /, name: _builtins.str | None = None) -> _Tensor:
        "Return whether each element's sign bit is set, as it is in -0.0."
    @_typing.overload
    def sin(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the sine of angles in radians.'
    @_typing.overload
    def sin(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def sin_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `sin`, but the result replaces the elements of `x`, which is returned.'
    def sinc(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return `sin(pi * x) / (pi * x)`, which is 1 at 0.'
    def sinc_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `sinc`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def sinh(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the hyperbolic sine.'
    @_typing.overload
    def sinh(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def sinh_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `sinh`, but the result replaces the elements of `x`, which is returned.'
    @property
    def size(self) -> _typing.Any:
        'The number of elements.'
    def slice(self, /, axes: _typing.Any, starts: _typing.Any, ends: _typing.Any) -> _Tensor:
        'Return the view `start:end` along each of `axes`.'
    def slice_scatter(self, /, value: _Tensor, axes: _typing.Any, starts: _typing.Any, ends: _typing.Any, strides: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return a copy of `x` in which `value` replaces that `strided_slice`.'
    def slogdet(self, /, name: _builtins.str | None = None) -> _Tensor:
        "Return the determinant's sign and the logarithm of its magnitude, stacked on a new first axis."
    @_typing.overload
    def softmax(self, /, dim: _builtins.int | None = None, dtype: _typing.Any = None, *, out: _typing.Any = None) -> _Tensor:
        'Return `exp(x)` scaled to sum to 1 along `dim`: by default 0 for ranks 0, 1 and 3, and else 1.'
    @_typing.overload
    def softmax(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def solve(self, /, y: _Tensor, left: _builtins.bool = True, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Solve `x @ result = y`, or without `left`, `result @ x = y`.'
    @_typing.overload
    def solve(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def sort(self, /, axis: _builtins.int = -1, descending: _builtins.bool = False, stable: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Return `x` sorted along `axis`. NaN counts as the largest.'
    def sparse_dim(self, /) -> _builtins.int:
        'Return how many axes are indexed by coordinates.'
    def split(self, /, num_or_sections: _typing.Any, axis: _typing.Any = 0, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
        'Cut `x` into that many equal parts, or into parts of those sizes, of which one may be -1.'
    def split_with_sizes(self, /, split_sizes: _typing.Any, dim: _builtins.int = 0) -> _builtins.list[_Tensor]:
        'Cut the tensor into parts of these sizes.'
    @_typing.overload
    def sqrt(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the square root of each element.'
    @_typing.overload
    def sqrt(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def sqrt_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `sqrt`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def square(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return each element times itself.'
    @_typing.overload
    def square(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def square_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `square`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def squeeze(self, /, axis: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
        'Return a view of `x` without its axes of size 1, or without those of them in `axis`.'
    @_typing.overload
    def squeeze(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def squeeze_(self, /, axis: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
        'As `squeeze`, but `x` itself takes the new shape, and is returned.'
    @_typing.overload
    def squeeze_(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def stack(self, /, axis: _builtins.int = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Join tensors of one shape along a new axis.'
    @_typing.overload
    def stack(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def stanh(self, /, scale_a: _builtins.float = 0.67, scale_b: _builtins.float = 1.7159, name: _builtins.str | None = None) -> _Tensor:
        'Return `scale_b * tanh(scale_a * x)`.'
    def std(self, /, axis: _typing.Any = None, unbiased: _builtins.bool = True, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        'Return the standard deviation along `axis`. With `unbiased`, its divisor is one less than the count.'
    def stft(self, /, n_fft: _builtins.int, hop_length: _builtins.int | None = None, win_length: _builtins.int | None = None, window: _Tensor | None = None, center: _builtins.bool = True, pad_mode: _builtins.str = 'reflect', normalized: _builtins.bool = False, onesided: _builtins.bool | None = None, name: _builtins.str | None = None) -> _Tensor:
        'Return the spectra of windowed frames: [batch,] samples become [batch,] frequencies, frames.'
    def stride(self, /, dim: _builtins.int | None = None) -> _typing.Any:
        'Return the strides, or that of one axis.'
    def strided_slice(self, /, axes: _typing.Any, starts: _typing.Any, ends: _typing.Any, strides: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return the view `start:end:stride` along each of `axes`.'
    @property
    def strides(self) -> _builtins.list[_builtins.int]:
        'Return, for each axis, how many elements lie between neighbours in memory.'
    @_typing.overload
    def sub(self, /, y: _typing.Any, name: _builtins.str | None = None, *, alpha: _typing.Any = 1, out: _typing.Any = None) -> _Tensor:
        'Return `x - alpha * y`.'
    @_typing.overload
    def sub(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def sub_(self, /, y: _typing.Any, name: _builtins.str | None = None, *, alpha: _typing.Any = 1) -> _Tensor:
        'As `sub`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def subtract(self, /, y: _typing.Any, name: _builtins.str | None = None, *, alpha: _typing.Any = 1, out: _typing.Any = None) -> _Tensor:
        'Return `x - alpha * y`.'
    @_typing.overload
    def subtract(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def subtract_(self, /, y: _typing.Any, name: _builtins.str | None = None, *, alpha: _typing.Any = 1) -> _Tensor:
        'As `subtract`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def sum(self, /, axis: _typing.Any = None, dtype: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Add up the elements along `axis`, in `dtype`. `keepdim` may come before `dtype`.'
    @_typing.overload
    def sum(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def svd_lowrank(self, /, q: _builtins.int | None = None, niter: _builtins.int = 2, M: _Tensor | None = None, name: _builtins.str | None = None) -> _typing.Any:
        'Estimate the `q` largest singular values of `x - M` from a random subspace, refined `niter` times.'
    @_typing.overload
    def swapaxes(self, /, perm: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return a view of `x` whose axis `i` is `perm[i]`. `transpose(x, dim0, dim1)` swaps two axes.'
    @_typing.overload
    def swapaxes(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def swapdims(self, /, perm: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return a view of `x` whose axis `i` is `perm[i]`. `transpose(x, dim0, dim1)` swaps two axes.'
    @_typing.overload
    def swapdims(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def t(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Transpose a matrix. A tensor with fewer axes stays as it is.'
    @_typing.overload
    def t_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `t`, but `x` itself takes the new shape, and is returned.'
    @_typing.overload
    def t_(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def take(self, /, index: _Tensor, mode: _builtins.str = 'raise', name: _builtins.str | None = None) -> _Tensor:
        'Return the elements at these flat indices. For those out of range: "raise", "wrap" or "clip".'
    @_typing.overload
    def take_along_axis(self, /, indices: _Tensor, axis: _builtins.int, broadcast: _builtins.bool = True, *, out: _typing.Any = None) -> _Tensor:
        'Pick elements by their index along `axis`, and their own place on the other axes.'
    @_typing.overload
    def take_along_axis(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def take_along_dim(self, /, indices: _Tensor, axis: _builtins.int, broadcast: _builtins.bool = True, *, out: _typing.Any = None) -> _Tensor:
        'Pick elements by their index along `axis`, and their own place on the other axes.'
    @_typing.overload
    def take_along_dim(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def tan(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Return the tangent of angles in radians.'
    @_typing.overload
    def tan(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def tan_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `tan`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def tanh(self, /, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return the hyperbolic tangent.'
    @_typing.overload
    def tanh(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def tanh_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `tanh`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def tensor_split(self, /, num_or_indices: _typing.Any, axis: _builtins.int = 0, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
        'Cut `x` at these indices, or into that many parts, of which the first may be longer by one.'
    @_typing.overload
    def tensor_split(self, *args: _typing.Any, **named: _typing.Any) -> _builtins.list[_Tensor]: ...
    def tensordot(self, /, y: _Tensor, axes: _typing.Any = 2, name: _builtins.str | None = None) -> _Tensor:
        'Sum products over the last `axes` axes of `x` and the first of `y`, or over listed axes.'
    @_typing.overload
    def tile(self, /, repeat_times: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Repeat the whole of `x` along each axis. The counts line up with the last axes.'
    @_typing.overload
    def tile(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def to(self, /, *args: _typing.Any, device: _typing.Any = None, dtype: _typing.Any = None, other: _Tensor | None = None, blocking: _builtins.bool | None = None, non_blocking: _builtins.bool | None = None, copy: _builtins.bool = False) -> _Tensor:
        'Return the tensor on a device, in a dtype, or as another tensor is.'
    def to_dense(self, /) -> _Tensor:
        'Return a sparse tensor with all its elements, adding up any that are stored twice.'
    def to_sparse_coo(self, /, sparse_dim: _builtins.int) -> _typing.Any:
        'Return a COO tensor of the slices that are not all 0, indexed by the first `sparse_dim` axes.'
    def to_sparse_csr(self, /) -> _typing.Any:
        'Return a matrix, or a batch of matrices, as a CSR tensor.'
    def tolist(self, /) -> _typing.Any:
        'Return the elements as nested lists, or as a number if `x` is 0-D.'
    def top_p_sampling(self, /, ps: _Tensor, threshold: _Tensor | None = None, topp_seed: _Tensor | None = None, seed: _builtins.int = -1, k: _builtins.int = 0, mode: _builtins.str = 'truncated', return_top: _builtins.bool = False, name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, ...]:
        'Draw one column from each row of probabilities, among the likeliest that add up to its entry in `ps`.'
    @_typing.overload
    def topk(self, /, k: _typing.Any, axis: _builtins.int | None = None, largest: _builtins.bool = True, sorted: _builtins.bool = True, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _typing.Any:
        'Return the `k` largest or smallest elements along `axis` (the last by default), and their indices.'
    @_typing.overload
    def topk(self, *args: _typing.Any, **named: _typing.Any) -> _typing.Any: ...
    @_typing.overload
    def trace(self, /, offset: _builtins.int = 0, axis1: _builtins.int = 0, axis2: _builtins.int = 1, name: _builtins.str | None = None) -> _Tensor:
        'Return the sum of `diagonal(x, offset, axis1, axis2)`.'
    @_typing.overload
    def trace(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def transpose(self, /, perm: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return a view of `x` whose axis `i` is `perm[i]`. `transpose(x, dim0, dim1)` swaps two axes.'
    @_typing.overload
    def transpose(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def transpose_(self, /, perm: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `transpose`, but `x` itself takes the new shape, and is returned.'
    @_typing.overload
    def transpose_(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def trapezoid(self, /, x: _Tensor | None = None, dx: _typing.Any = None, axis: _builtins.int = -1, name: _builtins.str | None = None) -> _Tensor:
        'Integrate samples taken at the points `x`, or `dx` apart, by the trapezoid rule.'
    @_typing.overload
    def tril(self, /, diagonal: _builtins.int = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return matrices with zeros above a diagonal. Diagonal 0 is the main one, and 1 the next above it.'
    @_typing.overload
    def tril(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def tril_(self, /, diagonal: _builtins.int = 0, name: _builtins.str | None = None) -> _Tensor:
        'As `tril`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def triu(self, /, diagonal: _builtins.int = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
        'Return matrices with zeros below a diagonal. Diagonal 0 is the main one, and 1 the next above it.'
    @_typing.overload
    def triu(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def triu_(self, /, diagonal: _builtins.int = 0, name: _builtins.str | None = None) -> _Tensor:
        'As `triu`, but the result replaces the elements of `x`, which is returned.'
    @_typing.overload
    def true_divide(self, /, other: _typing.Any, *, out: _typing.Any = None) -> _Tensor:
        'Return `input / other`.'
    @_typing.overload
    def true_divide(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def trunc(self, /, name: _builtins.str | None = None) -> _Tensor:
        'Round each element towards zero.'
    def trunc_(self, /, name: _builtins.str | None = None) -> _Tensor:
        'As `trunc`, but the result replaces the elements of `x`, which is returned.'
    @property
    def type(self) -> _builtins.int:
        'The kind of variable, `VarType.DENSE_TENSOR`.'
    def type_as(self, /, other: _Tensor) -> _Tensor:
        'Return the tensor in the dtype of `other`.'
    def uint8(self, /) -> _Tensor:
        'Return the tensor as uint8.'
    @_typing.overload
    def unbind(self, /, axis: _builtins.int = 0) -> _builtins.list[_Tensor]:
        'Return views of the slices along `axis`, which they lack.'
    @_typing.overload
    def unbind(self, *args: _typing.Any, **named: _typing.Any) -> _builtins.list[_Tensor]: ...
    @_typing.overload
    def unflatten(self, /, axis: _builtins.int, shape: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Split `axis` into several, of the sizes in `shape`. One of them may be -1.'
    @_typing.overload
    def unflatten(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def unfold(self, /, axis: _builtins.int, size: _builtins.int, step: _builtins.int, name: _builtins.str | None = None) -> _Tensor:
        'Return a view of the windows of `size` that start every `step` along `axis`, on a new last axis.'
    @_typing.overload
    def unfold(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def uniform_(self, /, min: _builtins.float = 0, max: _builtins.float = 1.0, seed: _builtins.int = 0, name: _builtins.str | None = None) -> _Tensor:
        'Fill the tensor with `uniform` numbers, and return it.'
    @_typing.overload
    def uniform_(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def unique(self, /, return_index: _builtins.bool = False, return_inverse: _builtins.bool = False, return_counts: _builtins.bool = False, axis: _builtins.int | None = None, dtype: _typing.Any = 'int64', sorted: _builtins.bool = True, name: _builtins.str | None = None) -> _typing.Any:
        'Return the distinct elements, or slices along `axis`. They come in order even without `sorted`.'
    @_typing.overload
    def unique_consecutive(self, /, return_inverse: _builtins.bool = False, return_counts: _builtins.bool = False, axis: _builtins.int | None = None, dtype: _typing.Any = 'int64', name: _builtins.str | None = None) -> _typing.Any:
        'As `unique`, but only runs of equal neighbours are merged.'
    @_typing.overload
    def unique_consecutive(self, *args: _typing.Any, **named: _typing.Any) -> _typing.Any: ...
    @_typing.overload
    def unsqueeze(self, /, axis: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'Return a view of `x` with an axis of size 1 put in at each of `axis`, in turn.'
    @_typing.overload
    def unsqueeze(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def unsqueeze_(self, /, axis: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'As `unsqueeze`, but `x` itself takes the new shape, and is returned.'
    @_typing.overload
    def unsqueeze_(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def unstack(self, /, axis: _builtins.int = 0, num: _builtins.int | None = None) -> _builtins.list[_Tensor]:
        'Undo `stack`. `num`, if given, must be the number of slices.'
    def value(self, /) -> _Tensor:
        'Return the tensor itself. Old programs write `value().get_tensor()`.'
    def values(self, /) -> _typing.Any:
        'Return the elements that a sparse tensor stores.'
    def vander(self, /, n: _builtins.int | None = None, increasing: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
        "Return the powers of a vector's elements from `n - 1` down to 0, or up with `increasing`, as rows."
    @_typing.overload
    def var(self, /, axis: _typing.Any = None, unbiased: _builtins.bool | None = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, correction: _builtins.float = 1, out: _typing.Any = None) -> _Tensor:
        'Return the variance along `axis`. Its divisor is the count less `correction`, or less `unbiased`.'
    @_typing.overload
    def var(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    @_typing.overload
    def view(self, /, shape_or_dtype: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
        'See the memory of `x` in another shape or as another dtype.'
    @_typing.overload
    def view(self, *args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
    def view_as(self, /, other: _Tensor, name: _builtins.str | None = None) -> _Tensor:
        'Return a view of `x` in the shape of `other`.'
    def view_as_complex(self, /) -> _Tensor:
        'As `as_complex`.'
    def view_as_real(self, /) -> _Tensor:
        'As `as_real`.'
    def vsplit(self, /, num_or_indices: _typing.Any, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
        'As `tensor_split`, along the first of two or more axes.'
    @_typing.overload
    def where(self, /, x: _typing.Any = None, y: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _typing.Any:
        'Take elements from `x` where `condition` holds, else from `y`. With neither, say where it holds.'
    @_typing.overload
    def where(self, *args: _typing.Any, **named: _typing.Any) -> _typing.Any: ...
    def where_(self, /, x: _typing.Any = None, y: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
        'Replace the elements of `x` by those of `y` where `condition` does not hold, and return `x`.'
    def zero_(self, /) -> _Tensor:
        'Set every element to 0, and return the tensor.'
