# Written by `make api`. Do not edit.
# mypy: ignore-errors
import builtins as _builtins
import typing as _typing

import numpy as _numpy

from yuloh.framework._dtypes import dtype as _dtype
from yuloh.tensor._tensor import Tensor as _Tensor

def BFloat16Tensor(*args: _typing.Any, device: _typing.Any = None) -> _Tensor:
    'Return a bfloat16 tensor of some data, or of zeros if given sizes.'
def BoolTensor(*args: _typing.Any, device: _typing.Any = None) -> _Tensor:
    'Return a bool tensor of some data, or of zeros if given sizes.'
def ByteTensor(*args: _typing.Any, device: _typing.Any = None) -> _Tensor:
    'Return a uint8 tensor of some data, or of zeros if given sizes.'
from yuloh.device._places import CPUPlace as CPUPlace
from yuloh.device._places import CUDAPinnedPlace as CUDAPinnedPlace
from yuloh.device._places import CUDAPlace as CUDAPlace
def CharTensor(*args: _typing.Any, device: _typing.Any = None) -> _Tensor:
    'Return a int8 tensor of some data, or of zeros if given sizes.'
from yuloh.device._places import CustomPlace as CustomPlace
from yuloh.distributed.parallel import DataParallel as DataParallel
def DoubleTensor(*args: _typing.Any, device: _typing.Any = None) -> _Tensor:
    'Return a float64 tensor of some data, or of zeros if given sizes.'
from yuloh.device._streams import Event as Event
def FloatTensor(*args: _typing.Any, device: _typing.Any = None) -> _Tensor:
    'Return a float32 tensor of some data, or of zeros if given sizes.'
from yuloh.device._generator import Generator as Generator
def HalfTensor(*args: _typing.Any, device: _typing.Any = None) -> _Tensor:
    'Return a float16 tensor of some data, or of zeros if given sizes.'
from yuloh.device._places import IPUPlace as IPUPlace
def IntTensor(*args: _typing.Any, device: _typing.Any = None) -> _Tensor:
    'Return a int32 tensor of some data, or of zeros if given sizes.'
from yuloh.nn._parameters import LazyGuard as LazyGuard
def LongTensor(*args: _typing.Any, device: _typing.Any = None) -> _Tensor:
    'Return a int64 tensor of some data, or of zeros if given sizes.'
from yuloh.tensor._memory import MmapStorage as MmapStorage
from yuloh.hapi.model import Model as Model
from yuloh.nn._parameters import ParamAttr as ParamAttr
def ShortTensor(*args: _typing.Any, device: _typing.Any = None) -> _Tensor:
    'Return a int16 tensor of some data, or of zeros if given sizes.'
from yuloh.tensor._shapes import Size as Size
from yuloh.device._streams import Stream as Stream
from yuloh.tensor._tensor import Tensor as Tensor
from yuloh.device._places import XPUPinnedPlace as XPUPinnedPlace
from yuloh.device._places import XPUPlace as XPUPlace
@_typing.overload
def abs(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    "Return each element's distance from zero."
@_typing.overload
def abs(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def abs_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `abs`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def acos(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the inverse cosine, in radians.'
@_typing.overload
def acos(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def acos_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `acos`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def acosh(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the inverse hyperbolic cosine.'
@_typing.overload
def acosh(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def acosh_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `acosh`, but the result replaces the elements of `x`, which is returned.'
from yuloh.nn.functional.pooling import adaptive_avg_pool1d as adaptive_avg_pool1d
@_typing.overload
def add(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, alpha: _typing.Any = 1, out: _typing.Any = None) -> _Tensor:
    'Return `x + alpha * y`.'
@_typing.overload
def add(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def add_n(inputs: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return the sum of tensors of one shape.'
def addmm(input: _Tensor, x: _Tensor, y: _Tensor, beta: _builtins.float = 1.0, alpha: _builtins.float = 1.0, name: _builtins.str | None = None) -> _Tensor:
    'Return `beta * input + alpha * x @ y`, for matrices.'
def addmm_(input: _Tensor, x: _Tensor, y: _Tensor, beta: _builtins.float = 1.0, alpha: _builtins.float = 1.0, name: _builtins.str | None = None) -> _Tensor:
    'As `addmm`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def all(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether every element along `axis` is nonzero.'
@_typing.overload
def all(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def allclose(x: _Tensor, y: _Tensor, rtol: _typing.Any = 1e-05, atol: _typing.Any = 1e-08, equal_nan: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'Return whether `isclose` holds everywhere, as a 0-D tensor.'
@_typing.overload
def amax(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'As `max`, but equal elements share the gradient.'
@_typing.overload
def amax(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def amin(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'As `min`, but equal elements share the gradient.'
@_typing.overload
def amin(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import amp as amp
@_typing.overload
def angle(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the phase of complex numbers, in radians.'
@_typing.overload
def angle(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def any(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether some element along `axis` is nonzero.'
@_typing.overload
def any(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def arange(start: _typing.Any = 0, end: _typing.Any = None, step: _typing.Any = 1, dtype: _typing.Any = None, *, out: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False, name: _builtins.str | None = None) -> _Tensor:
    'Return the numbers from `start` up to, but without, `end`. One bound alone is the end.'
@_typing.overload
def arange(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def argmax(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, dtype: _typing.Any = 'int64', name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return where the largest element along `axis` first occurs, or its flat index if `axis` is None.'
@_typing.overload
def argmax(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def argmin(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, dtype: _typing.Any = 'int64', name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return where the smallest element along `axis` first occurs, or its flat index if `axis` is None.'
@_typing.overload
def argmin(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def argsort(x: _Tensor, axis: _builtins.int = -1, descending: _builtins.bool = False, stable: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'Return the indices that sort `x` along `axis`. Equal elements always keep their order.'
@_typing.overload
def argsort(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def argwhere(input: _Tensor) -> _Tensor:
    'Return a row of coordinates for each nonzero element.'
@_typing.overload
def as_complex(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Read a last axis of size 2 as real and imaginary parts.'
@_typing.overload
def as_complex(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def as_real(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Lay out real and imaginary parts along a new last axis.'
@_typing.overload
def as_real(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def as_strided(x: _Tensor, shape: _typing.Any, stride: _typing.Any, offset: _builtins.int = 0, name: _builtins.str | None = None) -> _Tensor:
    'Return a view of the memory of `x`. `stride` counts elements, and `offset` bytes.'
def as_tensor(data: _typing.Any, dtype: _typing.Any = None, device: _typing.Any = None, requires_grad: _builtins.bool = False, pin_memory: _builtins.bool = False) -> _Tensor:
    "As `to_tensor`, with PyTorch's names for the arguments."
def asarray(obj: _typing.Any, *, dtype: _typing.Any = None, device: _typing.Any = None, copy: _builtins.bool | None = None, requires_grad: _builtins.bool = False) -> _Tensor:
    'As `to_tensor`. With `copy=False`, share the memory of a tensor or array instead, or fail.'
@_typing.overload
def asin(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the inverse sine, in radians.'
@_typing.overload
def asin(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def asin_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `asin`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def asinh(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the inverse hyperbolic sine.'
@_typing.overload
def asinh(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def asinh_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `asinh`, but the result replaces the elements of `x`, which is returned.'
def assign(x: _typing.Any, output: _Tensor | None = None) -> _Tensor:
    'Return a copy of `x`, or write it to `output`. Python numbers keep their full width.'
from yuloh._checkpoints.saving import async_save as async_save
@_typing.overload
def atan(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the inverse tangent, in radians.'
@_typing.overload
def atan(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def atan2(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return the angle whose sine and cosine are as `x` to `y`.'
@_typing.overload
def atan2(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def atan_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `atan`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def atanh(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the inverse hyperbolic tangent.'
@_typing.overload
def atanh(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def atanh_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `atanh`, but the result replaces the elements of `x`, which is returned.'
def atleast_1d(*inputs: _typing.Any, name: _builtins.str | None = None) -> _typing.Any:
    'Give each input at least one axis. Several inputs give a list.'
def atleast_2d(*inputs: _typing.Any, name: _builtins.str | None = None) -> _typing.Any:
    'Give each input at least two axes: a vector becomes a row.'
def atleast_3d(*inputs: _typing.Any, name: _builtins.str | None = None) -> _typing.Any:
    'Give each input at least three axes: [n] becomes [1, n, 1], and [m, n] becomes [m, n, 1].'
from yuloh import audio as audio
from yuloh.amp._casting import autocast as autocast
from yuloh import autograd as autograd
def baddbmm(input: _Tensor, x: _Tensor, y: _Tensor, beta: _builtins.float = 1.0, alpha: _builtins.float = 1.0, name: _builtins.str | None = None) -> _Tensor:
    'Return `beta * input + alpha * x @ y`, for batches of matrices.'
def baddbmm_(input: _Tensor, x: _Tensor, y: _Tensor, beta: _builtins.float = 1.0, alpha: _builtins.float = 1.0, name: _builtins.str | None = None) -> _Tensor:
    'As `baddbmm`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def bartlett_window(window_length: _builtins.int, periodic: _builtins.bool = True, *, dtype: _typing.Any = 'float32', layout: _typing.Any = None, device: _typing.Any = None, pin_memory: _typing.Any = False, requires_grad: _typing.Any = False) -> _Tensor:
    'Return a triangle that rises from 0 to 1 and back. A `periodic` one stops a point before its end.'
@_typing.overload
def bartlett_window(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import base as base
from yuloh.io._readers import batch as batch
def bernoulli(x: _Tensor, p: _builtins.float | None = None, name: _builtins.str | None = None) -> _Tensor:
    'Return 1 with each probability in `x`, or with probability `p` everywhere, and otherwise 0.'
def bernoulli_(x: _Tensor, p: _typing.Any = 0.5, name: _builtins.str | None = None) -> _Tensor:
    'Make each element of `x` 1 with probability `p`, and otherwise 0. Return `x`.'
bfloat16: _dtype
def bincount(x: _Tensor, weights: _Tensor | None = None, minlength: _typing.Any = 0, name: _builtins.str | None = None) -> _Tensor:
    'Count how often each of 0, 1, 2... occurs in `x`, or add up the `weights` of its occurrences.'
def binomial(count: _Tensor, prob: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return how many of `count` trials succeed, when each does with probability `prob`.'
@_typing.overload
def bitwise_and(x: _Tensor, y: _typing.Any, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'Return `x & y`.'
@_typing.overload
def bitwise_and(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def bitwise_and_(x: _Tensor, y: _typing.Any, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'As `bitwise_and`, but the result replaces the elements of `x`, which is returned.'
def bitwise_invert(x: _Tensor, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'Return `~x`.'
def bitwise_invert_(x: _Tensor, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'As `bitwise_invert`, but the result replaces the elements of `x`, which is returned.'
def bitwise_left_shift(x: _Tensor, y: _typing.Any, is_arithmetic: _builtins.bool = True, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'Return `x << y`.'
def bitwise_left_shift_(x: _Tensor, y: _typing.Any, is_arithmetic: _builtins.bool = True, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'As `bitwise_left_shift`, but the result replaces the elements of `x`, which is returned.'
def bitwise_not(x: _Tensor, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'Return `~x`.'
def bitwise_not_(x: _Tensor, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'As `bitwise_not`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def bitwise_or(x: _Tensor, y: _typing.Any, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'Return `x | y`.'
@_typing.overload
def bitwise_or(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def bitwise_or_(x: _Tensor, y: _typing.Any, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'As `bitwise_or`, but the result replaces the elements of `x`, which is returned.'
def bitwise_right_shift(x: _Tensor, y: _typing.Any, is_arithmetic: _builtins.bool = True, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'Return `x >> y`. Without `is_arithmetic`, zeros are shifted in instead of the sign bit.'
def bitwise_right_shift_(x: _Tensor, y: _typing.Any, is_arithmetic: _builtins.bool = True, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'As `bitwise_right_shift`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def bitwise_xor(x: _Tensor, y: _typing.Any, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'Return `x ^ y`.'
@_typing.overload
def bitwise_xor(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def bitwise_xor_(x: _Tensor, y: _typing.Any, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'As `bitwise_xor`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def blackman_window(window_length: _builtins.int, periodic: _builtins.bool = True, *, dtype: _typing.Any = 'float32', layout: _typing.Any = None, device: _typing.Any = None, pin_memory: _typing.Any = False, requires_grad: _typing.Any = False) -> _Tensor:
    'Return `0.42 - 0.5 cos(t) + 0.08 cos(2t)` over one turn, without its end if `periodic`.'
@_typing.overload
def blackman_window(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def block_diag(inputs: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Lay matrices corner to corner along a diagonal, with zeros around them. Vectors count as rows.'
@_typing.overload
def bmm(x: _Tensor, y: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Multiply two equally long batches of matrices.'
@_typing.overload
def bmm(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
bool: _dtype
def broadcast_shape(x_shape: _typing.Any, y_shape: _typing.Any) -> _builtins.list[_builtins.int]:
    'As `broadcast_shapes`, for two.'
def broadcast_shapes(*shapes: _typing.Any) -> _builtins.list[_builtins.int]:
    'Return the shape that tensors of these shapes broadcast to. A size of -1 is unknown.'
def broadcast_tensors(input: _typing.Any, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
    'Return copies of the tensors, broadcast to one shape.'
@_typing.overload
def broadcast_to(x: _Tensor, shape: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a copy of `x` broadcast to `shape`, in which -1 keeps a size.'
@_typing.overload
def broadcast_to(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def bucketize(x: _Tensor, sorted_sequence: _Tensor, out_int32: _builtins.bool = False, right: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return which of the intervals between the sorted boundaries each element of `x` falls in.'
@_typing.overload
def bucketize(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import callbacks as callbacks
def cartesian_prod(x: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a row for each way of taking one element from each vector. One vector is returned as it is.'
def cast(x: _Tensor, dtype: _typing.Any) -> _Tensor:
    'Return a copy of `x` in another dtype.'
def cast_(x: _Tensor, dtype: _typing.Any) -> _Tensor:
    'Give `x` another dtype, and return it. It no longer shares memory with its views.'
@_typing.overload
def cat(x: _typing.Any, axis: _typing.Any = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Join tensors end to end along `axis`. A 0-D tensor counts as a vector of one element.'
@_typing.overload
def cat(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def cauchy_(x: _Tensor, loc: _typing.Any = 0, scale: _typing.Any = 1, name: _builtins.str | None = None) -> _Tensor:
    'Fill `x` with numbers from the Cauchy distribution that peaks at `loc`, and return it.'
def cdist(x: _Tensor, y: _Tensor, p: _builtins.float = 2.0, compute_mode: _builtins.str = 'use_mm_for_euclid_dist_if_necessary', name: _builtins.str | None = None) -> _Tensor:
    'Return the `p`-norm distance from each row of `x` to each row of `y`.'
cdouble: _dtype
@_typing.overload
def ceil(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Round each element up.'
@_typing.overload
def ceil(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
cfloat: _dtype
def check_shape(shape: _typing.Any, op_name: _builtins.str, expected_shape_type: _typing.Any = ..., expected_element_type: _typing.Any = ..., expected_tensor_dtype: _typing.Any = ...) -> None:
    'In static mode, raise TypeError unless `shape` is a list of sizes or a tensor of them.'
def cholesky(x: _Tensor, upper: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'Factor a positive definite `x` as `L @ L.T`. Return the lower triangle `L`, or with `upper` `L.T`.'
@_typing.overload
def chunk(x: _Tensor, chunks: _builtins.int, axis: _typing.Any = 0, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
    'Cut `x` into that many equal parts.'
@_typing.overload
def chunk(*args: _typing.Any, **named: _typing.Any) -> _builtins.list[_Tensor]: ...
@_typing.overload
def clamp(x: _Tensor, min: _typing.Any = None, max: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    "Limit each element to the range from `min` to `max`, which default to the dtype's finite extremes."
@_typing.overload
def clamp(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh._checkpoints.saving import clear_async_save_task_queue as clear_async_save_task_queue
@_typing.overload
def clip(x: _Tensor, min: _typing.Any = None, max: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    "Limit each element to the range from `min` to `max`, which default to the dtype's finite extremes."
@_typing.overload
def clip(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def clone(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return a copy that gradients flow back through.'
@_typing.overload
def clone(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def column_stack(x: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Join tensors along their second axis, taking vectors as columns.'
def combinations(x: _Tensor, r: _builtins.int = 2, with_replacement: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'Return a row for each choice of `r` elements of a vector, in the order of `itertools`.'
from yuloh import common_ops_import as common_ops_import
from yuloh import compat as compat
@_typing.overload
def complex(real: _Tensor, imag: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the complex numbers with these real and imaginary parts.'
@_typing.overload
def complex(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
complex128: _dtype
complex64: _dtype
@_typing.overload
def concat(x: _typing.Any, axis: _typing.Any = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Join tensors end to end along `axis`. A 0-D tensor counts as a vector of one element.'
@_typing.overload
def concat(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def concatenate(x: _typing.Any, axis: _typing.Any = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Join tensors end to end along `axis`. A 0-D tensor counts as a vector of one element.'
@_typing.overload
def concatenate(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def conj(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the complex conjugate.'
@_typing.overload
def conj(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh.nn.functional.conv import conv1d as conv1d
from yuloh.nn.functional.conv import conv2d as conv2d
from yuloh.nn.functional.conv import conv3d as conv3d
def copysign(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return the magnitudes of `x` with the signs of `y`.'
def copysign_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `copysign`, but the result replaces the elements of `x`, which is returned.'
from yuloh.base import core as core
@_typing.overload
def cos(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the cosine of angles in radians.'
@_typing.overload
def cos(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def cos_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `cos`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def cosh(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the hyperbolic cosine.'
@_typing.overload
def cosh(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def cosh_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `cosh`, but the result replaces the elements of `x`, which is returned.'
def count_nonzero(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'Count the elements along `axis` that are not zero.'
from yuloh.nn._parameters import create_parameter as create_parameter
def crop(x: _Tensor, shape: _typing.Any = None, offsets: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
    'Return the block of `shape` that starts at `offsets`. A size of -1 reaches to the end.'
@_typing.overload
def cross(x: _Tensor, y: _Tensor, axis: _builtins.int | None = 9, name: _builtins.str | None = None) -> _Tensor:
    'Return the cross product along `axis`. The default means the first axis of size 3.'
@_typing.overload
def cross(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import cuda as cuda
def cummax(x: _Tensor, axis: _builtins.int | None = None, dtype: _typing.Any = 'int64', name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, _Tensor]:
    'Return running maxima along `axis`, or over the flattened `x`, and their indices in `dtype`.'
def cummin(x: _Tensor, axis: _builtins.int | None = None, dtype: _typing.Any = 'int64', name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, _Tensor]:
    'Return running minima along `axis`, or over the flattened `x`, and their indices in `dtype`.'
@_typing.overload
def cumprod(x: _Tensor, dim: _builtins.int | None = None, *, dtype: _typing.Any = None, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'Return running products along `dim`, or over the flattened `x`.'
@_typing.overload
def cumprod(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def cumprod_(x: _Tensor, dim: _builtins.int | None = None, dtype: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
    'As `cumprod`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def cumsum(x: _Tensor, axis: _typing.Any = None, dtype: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return running sums along `axis`, or over the flattened `x`. Integers give int64 by default.'
@_typing.overload
def cumsum(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def cumsum_(x: _Tensor, axis: _typing.Any = None, dtype: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
    'As `cumsum`, but the result replaces the elements of `x`, which is returned.'
def cumulative_trapezoid(y: _Tensor, x: _Tensor | None = None, dx: _typing.Any = None, axis: _builtins.int = -1, name: _builtins.str | None = None) -> _Tensor:
    'As `trapezoid`, with the integral up to each sample after the first.'
from yuloh import dataset as dataset
def deg2rad(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Turn degrees into radians.'
from yuloh import device as device
from yuloh.device._streams import device_guard as device_guard
@_typing.overload
def diag(x: _Tensor, offset: _builtins.int = 0, padding_value: _builtins.float = 0, name: _builtins.str | None = None) -> _Tensor:
    "Return a matrix's diagonal, or a matrix that has a vector on its diagonal."
@_typing.overload
def diag(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def diag_embed(input: _typing.Any, offset: _builtins.int = 0, dim1: _builtins.int = -2, dim2: _builtins.int = -1) -> _Tensor:
    "Put the last axis on a diagonal of the result's axes `dim1` and `dim2`."
def diagflat(x: _Tensor, offset: _builtins.int = 0, name: _builtins.str | None = None) -> _Tensor:
    'Return a matrix that has all the elements of `x` on a diagonal.'
@_typing.overload
def diagonal(x: _Tensor, offset: _builtins.int = 0, axis1: _builtins.int = 0, axis2: _builtins.int = 1, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Replace two axes by a last one that holds their diagonal. A positive `offset` is above the main one.'
@_typing.overload
def diagonal(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def diagonal_scatter(x: _Tensor, y: _Tensor, offset: _builtins.int = 0, axis1: _builtins.int = 0, axis2: _builtins.int = 1, name: _builtins.str | None = None) -> _Tensor:
    'Return a copy of `x` in which `y` replaces that `diagonal`.'
@_typing.overload
def diff(x: _Tensor, n: _builtins.int = 1, axis: _builtins.int = -1, prepend: _Tensor | None = None, append: _Tensor | None = None, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Subtract each slice along `axis` from the next, `n` times. `prepend` and `append` join first.'
@_typing.overload
def diff(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def digamma(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the derivative of `lgamma`.'
@_typing.overload
def digamma(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def digamma_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `digamma`, but the result replaces the elements of `x`, which is returned.'
from yuloh.compat.proxy import disable_compat as disable_compat
from yuloh.framework._modes import disable_signal_handler as disable_signal_handler
from yuloh.framework._modes import disable_static as disable_static
def dist(x: _Tensor, y: _Tensor, p: _builtins.float = 2, name: _builtins.str | None = None) -> _Tensor:
    'Return the `p`-norm of `x - y`, as one vector.'
from yuloh import distributed as distributed
from yuloh import distribution as distribution
@_typing.overload
def div(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, rounding_mode: _builtins.str | None = None, out: _typing.Any = None) -> _Tensor:
    'Return `x / y`. Integers give float32, unless `rounding_mode` is "floor" or "trunc".'
@_typing.overload
def div(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def div_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, rounding_mode: _builtins.str | None = None) -> _Tensor:
    'As `div`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def divide(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, rounding_mode: _builtins.str | None = None, out: _typing.Any = None) -> _Tensor:
    'Return `x / y`. Integers give float32, unless `rounding_mode` is "floor" or "trunc".'
@_typing.overload
def divide(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def divide_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, rounding_mode: _builtins.str | None = None) -> _Tensor:
    'As `divide`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def dot(x: _Tensor, y: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the dot product of two vectors, or of each pair of rows of two matrices.'
@_typing.overload
def dot(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
double: _dtype
def dsplit(x: _Tensor, num_or_indices: _typing.Any, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
    'As `tensor_split`, along the third axis.'
def dstack(x: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Join tensors along their third axis, after `atleast_3d`.'
from yuloh.framework._dtypes import dtype as dtype
e: _builtins.float
def eigvalsh(x: _Tensor, UPLO: _builtins.str = 'L', name: _builtins.str | None = None) -> _Tensor:
    'Return the ascending eigenvalues of Hermitian matrices, reading the triangle "L" or "U".'
def einsum(equation: _builtins.str, *operands: _Tensor) -> _Tensor:
    'Multiply the operands and sum over the letters that the result lacks, as in `"ij,jk->ik"`.'
@_typing.overload
def empty(shape: _typing.Any, dtype: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
    'Return a tensor that is meant to be written before it is read.'
@_typing.overload
def empty(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def empty_like(x: _Tensor, dtype: _typing.Any = None, name: _builtins.str | None = None, *, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
    "Return a tensor of `x`'s shape that is meant to be written before it is read."
@_typing.overload
def empty_like(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh.compat.proxy import enable_compat as enable_compat
from yuloh.autograd._modes import enable_grad as enable_grad
from yuloh.static._defaults import enable_static as enable_static
@_typing.overload
def eq(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x == y`, for each pair.'
@_typing.overload
def eq(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def equal(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x == y`, for each pair.'
@_typing.overload
def equal(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def equal_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `equal`, but the result replaces the elements of `x`, which is returned.'
def equal_all(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return whether two tensors have the same shape and elements, as a 0-D tensor.'
@_typing.overload
def erf(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the Gauss error function.'
@_typing.overload
def erf(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def erf_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `erf`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def erfinv(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the inverse of `erf`.'
@_typing.overload
def erfinv(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def exp(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return e to the power of each element.'
@_typing.overload
def exp(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def expand(x: _Tensor, shape: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a copy of `x` broadcast to `shape`, in which -1 keeps a size.'
@_typing.overload
def expand(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def expand_as(x: _Tensor, y: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return a copy of `x` broadcast to the shape of `y`.'
@_typing.overload
def expand_as(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def expm1(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return `exp(x) - 1`, precisely even near 0.'
@_typing.overload
def expm1(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def expm1_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `expm1`, but the result replaces the elements of `x`, which is returned.'
from yuloh import extension as extension
@_typing.overload
def eye(num_rows: _typing.Any, num_columns: _typing.Any = None, dtype: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
    'Return a matrix with ones on its diagonal, and zeros elsewhere.'
@_typing.overload
def eye(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import fft as fft
from yuloh.framework._limits import finfo as finfo
@_typing.overload
def flatten(x: _Tensor, start_axis: _builtins.int = 0, stop_axis: _builtins.int = -1, name: _builtins.str | None = None) -> _Tensor:
    'Merge the axes from `start_axis` to `stop_axis`, both included, into one.'
@_typing.overload
def flatten(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def flatten_(x: _Tensor, start_axis: _builtins.int = 0, stop_axis: _builtins.int = -1, name: _builtins.str | None = None) -> _Tensor:
    'As `flatten`, but `x` itself takes the new shape, and is returned.'
@_typing.overload
def flatten_(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def flip(x: _Tensor, axis: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a copy with the order of the elements reversed along each of `axis`.'
@_typing.overload
def flip(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
float: _dtype
float16: _dtype
float32: _dtype
float64: _dtype
float8_e4m3fn: _dtype
float8_e5m2: _dtype
@_typing.overload
def floor(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Round each element down.'
@_typing.overload
def floor(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def floor_divide(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return `x / y`, rounded down.'
@_typing.overload
def floor_divide(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def floor_divide_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `floor_divide`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def floor_mod(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return what `x // y` leaves over. It has the sign of `y`.'
@_typing.overload
def floor_mod(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def floor_mod_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `floor_mod`, but the result replaces the elements of `x`, which is returned.'
from yuloh.hapi.dynamic_flops import flops as flops
@_typing.overload
def fmax(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return the larger of each pair, passing over NaN.'
@_typing.overload
def fmax(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def fmin(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return the smaller of each pair, passing over NaN.'
@_typing.overload
def fmin(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def frac(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return `x - trunc(x)`.'
@_typing.overload
def frac(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def frac_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `frac`, but the result replaces the elements of `x`, which is returned.'
from yuloh import framework as framework
def frexp(x: _Tensor, name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, _Tensor]:
    'Return the mantissa, of magnitude in [0.5, 1), and the exponent: `x == mantissa * 2 ** exponent`.'
def from_dlpack(dlpack: _typing.Any, *, device: _typing.Any = None, copy: _builtins.bool | None = None) -> _Tensor:
    'Return a tensor on the memory of a capsule, or of an object with `__dlpack__`.'
def from_numpy(ndarray: _numpy.ndarray[_typing.Any, _typing.Any]) -> _Tensor:
    "Return a tensor of an array's elements. As in Paddle, they are copied."
@_typing.overload
def full(shape: _typing.Any, fill_value: _typing.Any, dtype: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
    'Return a tensor whose elements are all `fill_value`.'
@_typing.overload
def full(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def full_like(x: _Tensor, fill_value: _typing.Any, dtype: _typing.Any = None, name: _builtins.str | None = None, *, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
    "Return a tensor of `x`'s shape whose elements are all `fill_value`."
@_typing.overload
def full_like(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import functional as functional
def gammainc(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the regularised lower incomplete gamma function of order `x`, at `y`.'
def gammainc_(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `gammainc`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def gammaincc(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return `1 - gammainc(x, y)`.'
@_typing.overload
def gammaincc(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def gammaincc_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `gammaincc`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def gammaln(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the same as `lgamma`.'
@_typing.overload
def gammaln(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def gammaln_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `gammaln`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def gather(x: _Tensor, index: _Tensor, axis: _typing.Any = None, name: _builtins.str | None = None, out: _Tensor | None = None) -> _Tensor:
    'Return the slices of `x` along `axis` (the first by default) that `index` lists.'
@_typing.overload
def gather(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def gather_nd(x: _Tensor, index: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the parts of `x` whose leading coordinates lie along the last axis of `index`.'
@_typing.overload
def gcd(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the greatest common divisor of each pair of integers. That of 0 and 0 is 0.'
@_typing.overload
def gcd(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def gcd_(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `gcd`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def ge(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x >= y`, for each pair.'
@_typing.overload
def ge(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import geometric as geometric
def geometric_(x: _Tensor, probs: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Fill `x` with the waits for a success of probability `probs`. As in Paddle, they are not rounded.'
@_typing.overload
def ger(x: _Tensor, y: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the matrix of products of each element of `x` with each of `y`.'
@_typing.overload
def ger(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh.amp._casting import get_autocast_dtype as get_autocast_cpu_dtype
from yuloh.amp._casting import get_autocast_dtype as get_autocast_dtype
from yuloh.amp._casting import get_autocast_dtype as get_autocast_gpu_dtype
from yuloh.framework._random import get_cuda_rng_state as get_cuda_rng_state
from yuloh.device import get_cudnn_version as get_cudnn_version
def get_default_device() -> _typing.Any:
    'Return the name of the device that new tensors are made on, such as "cpu" or "cuda:0".'
from yuloh.framework._dtypes import get_default_dtype as get_default_dtype
from yuloh.device import get_device as get_device
def get_device_module(device: _typing.Any = None) -> _typing.Any:
    'Return the module with the streams and memory figures of a device, by default the selected one.'
from yuloh.framework._flags import get_flags as get_flags
from yuloh.framework._random import get_rng_state as get_rng_state
from yuloh.autograd._backward import grad as grad
@_typing.overload
def greater(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x > y`, for each pair.'
@_typing.overload
def greater(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def greater_equal(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x >= y`, for each pair.'
@_typing.overload
def greater_equal(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def greater_equal_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `greater_equal`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def greater_than(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x > y`, for each pair.'
@_typing.overload
def greater_than(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def greater_than_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `greater_than`, but the result replaces the elements of `x`, which is returned.'
from yuloh.nn.functional.norm import group_norm as group_norm
@_typing.overload
def gt(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x > y`, for each pair.'
@_typing.overload
def gt(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
half: _dtype
@_typing.overload
def hamming_window(window_length: _builtins.int, periodic: _builtins.bool = True, alpha: _builtins.float = 0.54, beta: _builtins.float = 0.46, *, dtype: _typing.Any = 'float32', layout: _typing.Any = None, device: _typing.Any = None, pin_memory: _typing.Any = False, requires_grad: _typing.Any = False) -> _Tensor:
    'Return `alpha - beta cos(t)` over one turn, without its end if `periodic`.'
@_typing.overload
def hamming_window(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def hann_window(window_length: _builtins.int, periodic: _builtins.bool = True, *, dtype: _typing.Any = 'float32', layout: _typing.Any = None, device: _typing.Any = None, pin_memory: _typing.Any = False, requires_grad: _typing.Any = False) -> _Tensor:
    'Return `0.5 - 0.5 cos(t)` over one turn, without its end if `periodic`.'
@_typing.overload
def hann_window(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import hapi as hapi
@_typing.overload
def heaviside(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return 0 where `x < 0`, 1 where `x > 0`, else `y`.'
@_typing.overload
def heaviside(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def histogram(input: _Tensor, bins: _builtins.int = 100, min: _builtins.float = 0.0, max: _builtins.float = 0.0, weight: _Tensor | None = None, density: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'Count the elements in equal bins from `min` to `max`. If both are 0, the bins span the data.'
def histogram_bin_edges(input: _Tensor, bins: _builtins.int = 100, min: _builtins.float = 0.0, max: _builtins.float = 0.0, name: _builtins.str | None = None) -> _Tensor:
    'Return the `bins + 1` edges of the bins that `histogram` counts in.'
def histogramdd(x: _Tensor, bins: _typing.Any = 10, ranges: _typing.Any = None, density: _builtins.bool = False, weights: _Tensor | None = None, name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, _builtins.list[_Tensor]]:
    'Count points, whose coordinates lie along the last axis, in a grid. Return that and its edges.'
def hsplit(x: _Tensor, num_or_indices: _typing.Any, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
    'As `tensor_split`, along the second axis, or the only one.'
def hstack(x: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Join tensors along their second axis, or vectors and numbers end to end.'
from yuloh import hub as hub
def hypot(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return `sqrt(x * x + y * y)`.'
def hypot_(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `hypot`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def i0(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the modified Bessel function of the first kind, of order 0.'
@_typing.overload
def i0(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def i0_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `i0`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def i0e(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return `i0(x) * exp(-abs(x))`.'
@_typing.overload
def i0e(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def i1(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the modified Bessel function of the first kind, of order 1.'
@_typing.overload
def i1(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def i1e(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return `i1(x) * exp(-abs(x))`.'
@_typing.overload
def i1e(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh.framework._limits import iinfo as iinfo
@_typing.overload
def imag(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the imaginary parts of complex numbers.'
@_typing.overload
def imag(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh.framework._modes import in_dynamic_mode as in_dynamic_mode
def increment(x: _Tensor, value: _builtins.float = 1.0, name: _builtins.str | None = None) -> _Tensor:
    'Add `value` to a one-element tensor in place, and return the tensor.'
from yuloh import incubate as incubate
@_typing.overload
def index_add(x: _Tensor, index: _Tensor, axis: _builtins.int, value: _Tensor, alpha: _typing.Any = 1, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return a copy of `x` with `alpha * value` added to the slices at `index`. The axis may come first.'
@_typing.overload
def index_add(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def index_add_(x: _Tensor, index: _Tensor, axis: _builtins.int, value: _Tensor, alpha: _typing.Any = 1, name: _builtins.str | None = None) -> _Tensor:
    'As `index_add`, but the result replaces the elements of `x`, which is returned.'
def index_fill(x: _Tensor, index: _Tensor, axis: _builtins.int, value: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a copy of `x` with the slices at `index` along `axis` set to the number `value`.'
def index_fill_(x: _Tensor, index: _Tensor, axis: _builtins.int, value: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `index_fill`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def index_put(x: _Tensor, indices: _typing.Any, value: _Tensor, accumulate: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'Return a copy of `x` with `value` at, or added to, `x[indices]`: a tensor for each leading axis.'
@_typing.overload
def index_put(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def index_put_(x: _Tensor, indices: _typing.Any, value: _Tensor, accumulate: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'As `index_put`, but the result replaces the elements of `x`, which is returned.'
def index_sample(x: _Tensor, index: _Tensor) -> _Tensor:
    'From each row of `x`, take the columns that the same row of `index` lists.'
@_typing.overload
def index_select(x: _Tensor, index: _Tensor, axis: _builtins.int = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the slices of `x` along `axis` that the 1-D `index` lists. The axis may come first.'
@_typing.overload
def index_select(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
inf: _builtins.float
from yuloh import inference as inference
def inner(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Sum the products over the last axis of each. If either has one element, they are just multiplied.'
int: _dtype
int16: _dtype
int32: _dtype
int64: _dtype
int8: _dtype
def inverse(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the inverse of square matrices.'
from yuloh import io as io
from yuloh.amp._casting import is_autocast_enabled as is_autocast_enabled
from yuloh.device import is_compiled_with_cinn as is_compiled_with_cinn
from yuloh.device import is_compiled_with_cuda as is_compiled_with_cuda
from yuloh.device import is_compiled_with_custom_device as is_compiled_with_custom_device
from yuloh.device import is_compiled_with_distribute as is_compiled_with_distribute
from yuloh.device import is_compiled_with_ipu as is_compiled_with_ipu
from yuloh.device import is_compiled_with_rocm as is_compiled_with_rocm
from yuloh.device import is_compiled_with_xpu as is_compiled_with_xpu
@_typing.overload
def is_complex(x: _Tensor) -> _builtins.bool:
    'Return whether `x` holds complex numbers.'
@_typing.overload
def is_complex(*args: _typing.Any, **named: _typing.Any) -> _builtins.bool: ...
def is_empty(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return, as a tensor, whether `x` has no elements.'
@_typing.overload
def is_floating_point(x: _Tensor) -> _builtins.bool:
    'Return whether `x` holds real floating-point numbers.'
@_typing.overload
def is_floating_point(*args: _typing.Any, **named: _typing.Any) -> _builtins.bool: ...
from yuloh.autograd._modes import is_grad_enabled as is_grad_enabled
def is_integer(x: _Tensor) -> _builtins.bool:
    'Return whether `x` holds integers. Booleans do not count.'
@_typing.overload
def is_tensor(x: _typing.Any) -> _builtins.bool:
    'Return whether `x` is a Tensor.'
@_typing.overload
def is_tensor(*args: _typing.Any, **named: _typing.Any) -> _builtins.bool: ...
@_typing.overload
def isclose(x: _Tensor, y: _Tensor, rtol: _typing.Any = 1e-05, atol: _typing.Any = 1e-08, equal_nan: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `abs(x - y) <= atol + rtol * abs(y)`, for each pair.'
@_typing.overload
def isclose(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def isfinite(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether each element is neither NaN nor infinite.'
@_typing.overload
def isfinite(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def isin(x: _Tensor, test_x: _Tensor, assume_unique: _builtins.bool = False, invert: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'Return whether each element of `x` occurs in `test_x`. `assume_unique` makes no difference.'
@_typing.overload
def isin(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def isinf(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether each element is infinite.'
@_typing.overload
def isinf(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def isnan(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether each element is NaN.'
@_typing.overload
def isnan(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def isneginf(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return whether each element is negative infinity.'
def isposinf(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return whether each element is positive infinity.'
def isreal(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    "Return whether each element's imaginary part is 0."
from yuloh import jit as jit
@_typing.overload
def kaiser_window(window_length: _builtins.int, periodic: _builtins.bool = True, beta: _builtins.float = 12.0, *, dtype: _typing.Any = 'float32', layout: _typing.Any = None, device: _typing.Any = None, pin_memory: _typing.Any = False, requires_grad: _typing.Any = False) -> _Tensor:
    'Return `i0(beta sqrt(1 - t ** 2)) / i0(beta)` from -1 to 1, without its end if `periodic`.'
@_typing.overload
def kaiser_window(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def kron(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the Kronecker product: a block `element * y` for each element of `x`.'
def kthvalue(x: _Tensor, k: _builtins.int, axis: _builtins.int | None = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, _Tensor]:
    'Return the `k`th smallest element along `axis`, or the last, and its index. `k` starts at 1.'
from yuloh.nn.functional.norm import layer_norm as layer_norm
@_typing.overload
def lcm(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the least common multiple of each pair of integers.'
@_typing.overload
def lcm(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def lcm_(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `lcm`, but the result replaces the elements of `x`, which is returned.'
def ldexp(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return `x * 2 ** y`.'
def ldexp_(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `ldexp`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def le(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x <= y`, for each pair.'
@_typing.overload
def le(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def lerp(x: _Tensor, y: _Tensor, weight: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return `x + weight * (y - x)`.'
@_typing.overload
def less(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x < y`, for each pair.'
@_typing.overload
def less(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def less_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `less`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def less_equal(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x <= y`, for each pair.'
@_typing.overload
def less_equal(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def less_equal_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `less_equal`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def less_than(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x < y`, for each pair.'
@_typing.overload
def less_than(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def less_than_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `less_than`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def lgamma(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    "Return the logarithm of the gamma function's magnitude."
@_typing.overload
def lgamma(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def lgamma_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `lgamma`, but the result replaces the elements of `x`, which is returned.'
from yuloh import linalg as linalg
@_typing.overload
def linspace(start: _typing.Any, stop: _typing.Any, num: _typing.Any, dtype: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False) -> _Tensor:
    'Return `num` evenly spaced numbers, of which the first is `start` and the last `stop`.'
@_typing.overload
def linspace(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh._checkpoints.loading import load as load
@_typing.overload
def log(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the natural logarithm of each element.'
@_typing.overload
def log(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def log10(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the logarithm to base 10.'
@_typing.overload
def log10(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def log10_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `log10`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def log1p(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return `log(1 + x)`, precisely even near 0.'
@_typing.overload
def log1p(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def log1p_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `log1p`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def log2(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the logarithm to base 2.'
@_typing.overload
def log2(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def log2_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `log2`, but the result replaces the elements of `x`, which is returned.'
def log_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `log`, but the result replaces the elements of `x`, which is returned.'
def log_normal(mean: _typing.Any = 1.0, std: _typing.Any = 2.0, shape: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
    'Return numbers whose logarithms are `normal(mean, std, shape)`.'
def log_normal_(x: _Tensor, mean: _builtins.float = 1.0, std: _builtins.float = 2.0, name: _builtins.str | None = None) -> _Tensor:
    'Fill `x` with `log_normal` numbers, and return it.'
def logaddexp(x: _Tensor, y: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return `log(exp(x) + exp(y))`, without overflow.'
def logcumsumexp(x: _Tensor, axis: _builtins.int | None = None, dtype: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
    'Return `log(cumsum(exp(x), axis))`, without overflow.'
@_typing.overload
def logical_and(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether both of each pair are nonzero.'
@_typing.overload
def logical_and(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def logical_and_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `logical_and`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def logical_not(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether each element is zero.'
@_typing.overload
def logical_not(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def logical_not_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `logical_not`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def logical_or(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether either of each pair is nonzero.'
@_typing.overload
def logical_or(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def logical_or_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `logical_or`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def logical_xor(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether exactly one of each pair is nonzero.'
@_typing.overload
def logical_xor(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def logical_xor_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `logical_xor`, but the result replaces the elements of `x`, which is returned.'
def logit(x: _Tensor, eps: _builtins.float | None = None, name: _builtins.str | None = None) -> _Tensor:
    'Return `log(x / (1 - x))`. With `eps`, `x` is first kept that far inside (0, 1).'
def logit_(x: _Tensor, eps: _builtins.float | None = None, name: _builtins.str | None = None) -> _Tensor:
    'As `logit`, but the result replaces the elements of `x`, which is returned.'
def logspace(start: _typing.Any, stop: _typing.Any, num: _typing.Any, base: _typing.Any = 10.0, dtype: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
    'Return `base` to the powers `linspace(start, stop, num)`.'
@_typing.overload
def logsumexp(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return `log(sum(exp(x)))` along `axis`, without overflow.'
@_typing.overload
def logsumexp(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
long: _dtype
@_typing.overload
def lt(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x < y`, for each pair.'
@_typing.overload
def lt(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh.framework._random import seed as manual_seed
def masked_fill(x: _Tensor, mask: _Tensor, value: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a copy of `x` with `value` where `mask` is nonzero.'
def masked_fill_(x: _Tensor, mask: _Tensor, value: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `masked_fill`, but the result replaces the elements of `x`, which is returned.'
def masked_scatter(x: _Tensor, mask: _Tensor, value: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return a copy of `x` with the elements of `value`, in order, where `mask` holds.'
def masked_scatter_(x: _Tensor, mask: _Tensor, value: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `masked_scatter`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def masked_select(x: _Tensor, mask: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the elements where `mask` holds, in one dimension.'
@_typing.overload
def masked_select(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def matmul(x: _Tensor, y: _Tensor, transpose_x: _builtins.bool = False, transpose_y: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the matrix product over the last two axes. Earlier axes broadcast; either may be a vector.'
@_typing.overload
def matmul(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def matrix_transpose(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Swap the last two axes.'
def max(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'Return the largest element along `axis`. Each of several equal ones gets the whole gradient.'
@_typing.overload
def maximum(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the larger of each pair, or NaN if either is.'
@_typing.overload
def maximum(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def mean(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, dtype: _typing.Any = None, out: _typing.Any = None) -> _Tensor:
    'Return the average along `axis`, in `dtype`.'
@_typing.overload
def mean(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def median(x: _Tensor, axis: _builtins.int | None = None, keepdim: _builtins.bool = False, mode: _builtins.str = 'avg', name: _builtins.str | None = None, *, out: _typing.Any = None) -> _typing.Any:
    'Return the median along `axis`. Of two middle elements, mode "avg" takes the mean and "min" the lower.'
@_typing.overload
def median(*args: _typing.Any, **named: _typing.Any) -> _typing.Any: ...
def meshgrid(*args: _typing.Any, indexing: _builtins.str | None = 'ij', name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
    'Spread each vector over a grid that has an axis for each. "xy" indexing swaps the first two axes.'
from yuloh import metric as metric
def min(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'Return the smallest element along `axis`. Each of several equal ones gets the whole gradient.'
@_typing.overload
def minimum(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the smaller of each pair, or NaN if either is.'
@_typing.overload
def minimum(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def mm(input: _Tensor, mat2: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return `input @ mat2`.'
@_typing.overload
def mod(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return what `x // y` leaves over. It has the sign of `y`.'
@_typing.overload
def mod(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def mod_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `mod`, but the result replaces the elements of `x`, which is returned.'
def mode(x: _Tensor, axis: _builtins.int = -1, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _builtins.tuple[_Tensor, _Tensor]:
    'Return the commonest element along `axis`, and an index of it.'
def moveaxis(x: _Tensor, source: _typing.Any, destination: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a view with the axes `source` at the places `destination`. The others keep their order.'
@_typing.overload
def msort(input: _Tensor, *, out: _typing.Any = None) -> _Tensor:
    'Sort along the first axis.'
@_typing.overload
def msort(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def mul(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return `x * y`.'
@_typing.overload
def mul(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def multigammaln(x: _Tensor, p: _builtins.int, name: _builtins.str | None = None) -> _Tensor:
    'Return the logarithm of the multivariate gamma function of dimension `p`.'
def multigammaln_(x: _Tensor, p: _builtins.int, name: _builtins.str | None = None) -> _Tensor:
    'As `multigammaln`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def multinomial(x: _Tensor, num_samples: _typing.Any = 1, replacement: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Draw indices into each row of `x`, in proportion to its elements.'
@_typing.overload
def multinomial(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def multiplex(inputs: _typing.Any, index: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Take row `i` from `inputs[index[i]]`, for each `i`.'
@_typing.overload
def multiply(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return `x * y`.'
@_typing.overload
def multiply(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def multiply_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `multiply`, but the result replaces the elements of `x`, which is returned.'
def mv(x: _Tensor, vec: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Multiply a matrix by a vector.'
nan: _builtins.float
def nan_to_num(x: _Tensor, nan: _builtins.float = 0.0, posinf: _builtins.float | None = None, neginf: _builtins.float | None = None, name: _builtins.str | None = None) -> _Tensor:
    "Replace NaN and the infinities. These become the dtype's finite extremes by default."
def nan_to_num_(x: _Tensor, nan: _builtins.float = 0.0, posinf: _builtins.float | None = None, neginf: _builtins.float | None = None, name: _builtins.str | None = None) -> _Tensor:
    'As `nan_to_num`, but the result replaces the elements of `x`, which is returned.'
def nanmean(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'As `mean`, passing over NaN.'
def nanmedian(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, mode: _builtins.str = 'avg', name: _builtins.str | None = None) -> _typing.Any:
    'As `median`, passing over NaN. The result keeps the dtype of `x`.'
def nanquantile(x: _Tensor, q: _typing.Any, axis: _typing.Any = None, keepdim: _builtins.bool = False, interpolation: _builtins.str = 'linear') -> _Tensor:
    'As `quantile`, passing over NaN.'
def nansum(x: _Tensor, axis: _typing.Any = None, dtype: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'As `sum`, passing over NaN.'
def narrow(input: _Tensor, dim: _builtins.int, start: _typing.Any, length: _builtins.int) -> _Tensor:
    'Return a view of `length` slices along `dim`, from `start` on.'
@_typing.overload
def ne(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x != y`, for each pair.'
@_typing.overload
def ne(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def neg(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return `-x`.'
def neg_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `neg`, but the result replaces the elements of `x`, which is returned.'
def negative(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return `-x`. Booleans are refused.'
newaxis: None
@_typing.overload
def nextafter(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return the float next to `x`, towards `y`.'
@_typing.overload
def nextafter(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import nn as nn
from yuloh.autograd._modes import no_grad as no_grad
@_typing.overload
def nonzero(x: _Tensor, as_tuple: _builtins.bool = False, *, out: _typing.Any = None) -> _typing.Any:
    "Return the nonzero elements' coordinates: a row for each, or with `as_tuple` a tensor per axis."
@_typing.overload
def nonzero(*args: _typing.Any, **named: _typing.Any) -> _typing.Any: ...
@_typing.overload
def norm(x: _Tensor, p: _typing.Any = None, axis: _typing.Any = None, keepdim: _builtins.bool = False, out: _Tensor | None = None, dtype: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
    'Return `matrix_norm` if two axes are given or `p` is "nuc", and else `vector_norm`.'
@_typing.overload
def norm(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def normal(mean: _typing.Any = 0.0, std: _typing.Any = 1.0, shape: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return normally distributed numbers. If `mean` or `std` is a tensor, it gives the shape.'
@_typing.overload
def normal(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def normal_(x: _Tensor, mean: _typing.Any = 0.0, std: _builtins.float = 1.0, name: _builtins.str | None = None) -> _Tensor:
    'Fill `x` with `normal` numbers, and return it.'
@_typing.overload
def not_equal(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return whether `x != y`, for each pair.'
@_typing.overload
def not_equal(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def not_equal_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `not_equal`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def numel(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return, as a tensor, how many elements `x` has.'
@_typing.overload
def numel(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def ones(shape: _typing.Any, dtype: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
    'Return a tensor of ones.'
@_typing.overload
def ones(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def ones_like(x: _Tensor, dtype: _typing.Any = None, name: _builtins.str | None = None, *, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
    "Return ones in `x`'s shape."
@_typing.overload
def ones_like(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import onnx as onnx
from yuloh import optimizer as optimizer
@_typing.overload
def outer(x: _Tensor, y: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the matrix of products of each element of `x` with each of `y`.'
@_typing.overload
def outer(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def pdist(x: _Tensor, p: _builtins.float = 2.0, name: _builtins.str | None = None) -> _Tensor:
    'Return the `p`-norm distance between each pair of rows, in the order (0, 1), (0, 2)... (1, 2)...'
@_typing.overload
def permute(input: _Tensor, dims: _typing.Any) -> _Tensor:
    'Return a view whose axis `i` is `dims[i]`.'
@_typing.overload
def permute(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
pi: _builtins.float
from yuloh import pir as pir
def poisson(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return counts from the Poisson distributions whose means are `x`.'
@_typing.overload
def polar(abs: _Tensor, angle: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the complex numbers with these magnitudes and angles.'
@_typing.overload
def polar(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def polygamma(x: _Tensor, n: _builtins.int, name: _builtins.str | None = None) -> _Tensor:
    'Return the `n`th derivative of `digamma`.'
def polygamma_(x: _Tensor, n: _builtins.int, name: _builtins.str | None = None) -> _Tensor:
    'As `polygamma`, but the result replaces the elements of `x`, which is returned.'
def positive(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return `x` itself. Booleans are refused.'
@_typing.overload
def pow(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return `x` to the power `y`. Integers stay integers under a whole number, even one written as 2.0.'
@_typing.overload
def pow(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def pow_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `pow`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def prod(x: _Tensor, axis: _typing.Any = None, keepdim: _builtins.bool = False, dtype: _typing.Any = None, out: _Tensor | None = None, name: _builtins.str | None = None) -> _Tensor:
    'Multiply the elements along `axis` together, in `dtype`.'
@_typing.overload
def prod(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import profiler as profiler
def put_along_axis(arr: _Tensor, indices: _Tensor, values: _typing.Any, axis: _builtins.int, reduce: _builtins.str = 'assign', include_self: _builtins.bool = True, broadcast: _builtins.bool = True) -> _Tensor:
    'Return a copy of `arr` with `values` at the places that `take_along_axis` would read.'
@_typing.overload
def quantile(x: _Tensor, q: _typing.Any, axis: _typing.Any = None, keepdim: _builtins.bool = False, interpolation: _builtins.str = 'linear', name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the value below which the fraction `q` of the elements lie. Several `q` add a first axis.'
@_typing.overload
def quantile(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import quantization as quantization
def rad2deg(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Turn radians into degrees.'
@_typing.overload
def rand(shape: _typing.Any, dtype: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
    'Return numbers spread evenly from 0 up to 1.'
@_typing.overload
def rand(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def rand_like(input: _Tensor, name: _builtins.str | None = None, *, dtype: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False) -> _Tensor:
    'Return `rand` in the shape and dtype of `input`.'
@_typing.overload
def rand_like(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def randint(low: _builtins.int = 0, high: _builtins.int | None = None, shape: _typing.Any = ..., dtype: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
    'Return integers from `low` up to, but without, `high`. One bound alone is the upper one.'
def randint_like(x: _Tensor, low: _builtins.int = 0, high: _builtins.int | None = None, dtype: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
    'Return `randint` in the shape and dtype of `x`.'
@_typing.overload
def randn(shape: _typing.Any, dtype: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
    'Return normally distributed numbers with mean 0 and standard deviation 1.'
@_typing.overload
def randn(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def randn_like(x: _Tensor, dtype: _typing.Any = None, name: _builtins.str | None = None, *, device: _typing.Any = None, requires_grad: _typing.Any = False) -> _Tensor:
    'Return `randn` in the shape and dtype of `x`.'
@_typing.overload
def randn_like(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import random as random
@_typing.overload
def randperm(n: _builtins.int, dtype: _typing.Any = 'int64', name: _builtins.str | None = None, *, out: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
    'Return the numbers below `n` in random order.'
@_typing.overload
def randperm(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def range(start: _typing.Any = 0, end: _typing.Any = None, step: _typing.Any = 1, dtype: _typing.Any = None, *, out: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, name: _builtins.str | None = None) -> _Tensor:
    'As `arange`, but `end` is included, and integer bounds give floats too.'
@_typing.overload
def range(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def rank(input: _Tensor) -> _Tensor:
    'Return, as a tensor, how many axes `input` has.'
def ravel(input: _Tensor) -> _Tensor:
    'Merge all axes into one.'
from yuloh import reader as reader
@_typing.overload
def real(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the real parts of complex numbers.'
@_typing.overload
def real(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def reciprocal(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return `1 / x`.'
@_typing.overload
def reciprocal(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def reduce_as(x: _Tensor, target: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Undo a broadcast: sum `x` down to the shape of `target`.'
from yuloh import regularizer as regularizer
@_typing.overload
def remainder(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return what `x // y` leaves over. It has the sign of `y`.'
@_typing.overload
def remainder(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def remainder_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `remainder`, but the result replaces the elements of `x`, which is returned.'
def renorm(x: _Tensor, p: _builtins.float, axis: _builtins.int, max_norm: _builtins.float) -> _Tensor:
    'Scale down each slice along `axis` whose `p`-norm is above `max_norm`, to have that norm.'
def renorm_(x: _Tensor, p: _builtins.float, axis: _builtins.int, max_norm: _builtins.float) -> _Tensor:
    'As `renorm`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def repeat_interleave(x: _Tensor, repeats: _typing.Any, axis: _builtins.int | None = None, name: _builtins.str | None = None, *, output_size: _builtins.int | None = None) -> _Tensor:
    'Repeat each slice along `axis`, or each element, in its place. `repeats` may give a count for each.'
@_typing.overload
def repeat_interleave(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def reshape(x: _Tensor, shape: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a view of `x` with another shape. One size may be -1, to be worked out; 0 keeps that of `x`.'
@_typing.overload
def reshape(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def reshape_(x: _Tensor, shape: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `reshape`, but `x` itself takes the new shape, and is returned.'
@_typing.overload
def reshape_(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def reverse(x: _Tensor, axis: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a copy with the order of the elements reversed along each of `axis`.'
@_typing.overload
def reverse(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def roll(x: _Tensor, shifts: _typing.Any, axis: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Move the elements on by `shifts` along `axis`, or in flat order. Those that drop off come in again.'
@_typing.overload
def roll(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def rot90(x: _Tensor, k: _builtins.int = 1, axes: _typing.Any = ..., name: _builtins.str | None = None) -> _Tensor:
    'Turn `x` by `k` quarter turns, from the first of two axes towards the second.'
@_typing.overload
def round(x: _Tensor, decimals: _builtins.int = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Round to that many decimal places. A tie goes to the even neighbour.'
@_typing.overload
def round(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def row_stack(x: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Join tensors along their first axis, taking vectors as rows.'
@_typing.overload
def rsqrt(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return `1 / sqrt(x)`.'
@_typing.overload
def rsqrt(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh._checkpoints.saving import save as save
def scale(x: _Tensor, scale: _typing.Any = 1.0, bias: _builtins.float = 0.0, bias_after_scale: _builtins.bool = True, act: _builtins.str | None = None, name: _builtins.str | None = None) -> _Tensor:
    'Return `scale * x + bias`, or `scale * (x + bias)`, passed through the activation that `act` names.'
@_typing.overload
def scatter(x: _Tensor, index: _Tensor, updates: _Tensor, overwrite: _builtins.bool = True, name: _builtins.str | None = None, out: _Tensor | None = None) -> _Tensor:
    'Return a copy of `x` with the rows at `index` replaced by the last update to each, or by their sum.'
@_typing.overload
def scatter(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def scatter_(x: _Tensor, index: _Tensor, updates: _Tensor, overwrite: _builtins.bool = True, name: _builtins.str | None = None, out: _Tensor | None = None) -> _Tensor:
    'As `scatter`, but the result replaces the elements of `x`, which is returned.'
def scatter_add(input: _Tensor, dim: _builtins.int, index: _Tensor, src: _Tensor) -> _Tensor:
    'As `scatter_reduce`, adding.'
def scatter_add_(input: _Tensor, dim: _builtins.int, index: _Tensor, src: _Tensor) -> _Tensor:
    'As `scatter_add`, but the result replaces the elements of `x`, which is returned.'
def scatter_nd(index: _Tensor, updates: _Tensor, shape: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `scatter_nd_add`, into zeros of `shape`.'
def scatter_nd_add(x: _Tensor, index: _Tensor, updates: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return a copy of `x` with `updates` added at the places that `gather_nd` would read.'
def scatter_reduce(input: _Tensor, dim: _builtins.int, index: _Tensor, src: _Tensor, reduce: _builtins.str, *, include_self: _builtins.bool = True) -> _Tensor:
    'As `put_along_axis` without broadcasting. `reduce` may also be "sum" or "prod".'
@_typing.overload
def searchsorted(sorted_sequence: _Tensor, values: _Tensor, out_int32: _builtins.bool = False, right: _builtins.bool = False, name: _builtins.str | None = None, *, side: _builtins.str | None = None, out: _Tensor | None = None, sorter: _Tensor | None = None) -> _Tensor:
    'Return where `values` belong in the last axis of `sorted_sequence`: left or `right` of equals.'
@_typing.overload
def searchsorted(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh.framework._random import seed as seed
def select_scatter(x: _Tensor, values: _Tensor, axis: _builtins.int, index: _builtins.int, name: _builtins.str | None = None) -> _Tensor:
    'Return a copy of `x` in which `values` replace the slice at `index` along `axis`.'
from yuloh.framework._random import set_cuda_rng_state as set_cuda_rng_state
def set_default_device(device: _typing.Any) -> None:
    'Select where new tensors are made. None means the CPU.'
from yuloh.framework._dtypes import set_default_dtype as set_default_dtype
from yuloh.device import set_device as set_device
from yuloh.framework._flags import set_flags as set_flags
from yuloh.autograd._modes import set_grad_enabled as set_grad_enabled
def set_printoptions(precision: _builtins.int | None = None, threshold: _builtins.int | None = None, edgeitems: _builtins.int | None = None, sci_mode: _builtins.bool | None = None, linewidth: _builtins.int | None = None) -> None:
    'Change how tensors print. One of more than `threshold` elements shows `edgeitems` at each end.'
from yuloh.framework._random import set_rng_state as set_rng_state
def sgn(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `sign`. A complex number is scaled to magnitude 1, unless it is 0.'
def shape(input: _Tensor) -> _Tensor:
    'Return the sizes of `input` as a tensor.'
def shard_index(input: _Tensor, index_num: _builtins.int, nshards: _builtins.int, shard_id: _builtins.int, ignore_value: _builtins.int = -1) -> _Tensor:
    'Count ids from the start of one of `nshards` equal ranges. Those outside it become `ignore_value`.'
short: _dtype
@_typing.overload
def sigmoid(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return `1 / (1 + exp(-x))`.'
@_typing.overload
def sigmoid(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def sign(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    "Return -1, 0 or 1 by each element's sign."
@_typing.overload
def sign(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import signal as signal
def signbit(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    "Return whether each element's sign bit is set, as it is in -0.0."
@_typing.overload
def sin(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the sine of angles in radians.'
@_typing.overload
def sin(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def sin_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `sin`, but the result replaces the elements of `x`, which is returned.'
def sinc(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return `sin(pi * x) / (pi * x)`, which is 1 at 0.'
def sinc_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `sinc`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def sinh(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the hyperbolic sine.'
@_typing.overload
def sinh(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def sinh_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `sinh`, but the result replaces the elements of `x`, which is returned.'
def slice(input: _Tensor, axes: _typing.Any, starts: _typing.Any, ends: _typing.Any) -> _Tensor:
    'Return the view `start:end` along each of `axes`.'
def slice_scatter(x: _Tensor, value: _Tensor, axes: _typing.Any, starts: _typing.Any, ends: _typing.Any, strides: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a copy of `x` in which `value` replaces that `strided_slice`.'
@_typing.overload
def softmax(input: _Tensor, dim: _builtins.int | None = None, dtype: _typing.Any = None, *, out: _typing.Any = None) -> _Tensor:
    'Return `exp(x)` scaled to sum to 1 along `dim`: by default 0 for ranks 0, 1 and 3, and else 1.'
@_typing.overload
def softmax(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def sort(x: _Tensor, axis: _builtins.int = -1, descending: _builtins.bool = False, stable: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'Return `x` sorted along `axis`. NaN counts as the largest.'
from yuloh import sparse as sparse
from yuloh import special as special
def split(x: _Tensor, num_or_sections: _typing.Any, axis: _typing.Any = 0, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
    'Cut `x` into that many equal parts, or into parts of those sizes, of which one may be -1.'
@_typing.overload
def sqrt(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the square root of each element.'
@_typing.overload
def sqrt(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def square(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return each element times itself.'
@_typing.overload
def square(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def square_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `square`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def squeeze(x: _Tensor, axis: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
    'Return a view of `x` without its axes of size 1, or without those of them in `axis`.'
@_typing.overload
def squeeze(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def squeeze_(x: _Tensor, axis: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
    'As `squeeze`, but `x` itself takes the new shape, and is returned.'
@_typing.overload
def squeeze_(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def stack(x: _typing.Any, axis: _builtins.int = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Join tensors of one shape along a new axis.'
@_typing.overload
def stack(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def standard_gamma(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return numbers from the gamma distributions of scale 1 whose shape parameters are `x`.'
@_typing.overload
def standard_normal(shape: _typing.Any, dtype: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False) -> _Tensor:
    'Return normally distributed numbers with mean 0 and standard deviation 1.'
@_typing.overload
def standard_normal(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def stanh(x: _Tensor, scale_a: _builtins.float = 0.67, scale_b: _builtins.float = 1.7159, name: _builtins.str | None = None) -> _Tensor:
    'Return `scale_b * tanh(scale_a * x)`.'
from yuloh import static as static
def std(x: _Tensor, axis: _typing.Any = None, unbiased: _builtins.bool = True, keepdim: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    'Return the standard deviation along `axis`. With `unbiased`, its divisor is one less than the count.'
def strided_slice(x: _Tensor, axes: _typing.Any, starts: _typing.Any, ends: _typing.Any, strides: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return the view `start:end:stride` along each of `axes`.'
@_typing.overload
def sub(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, alpha: _typing.Any = 1, out: _typing.Any = None) -> _Tensor:
    'Return `x - alpha * y`.'
@_typing.overload
def sub(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def sub_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, alpha: _typing.Any = 1) -> _Tensor:
    'As `sub`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def subtract(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, alpha: _typing.Any = 1, out: _typing.Any = None) -> _Tensor:
    'Return `x - alpha * y`.'
@_typing.overload
def subtract(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def subtract_(x: _Tensor, y: _typing.Any, name: _builtins.str | None = None, *, alpha: _typing.Any = 1) -> _Tensor:
    'As `subtract`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def sum(x: _Tensor, axis: _typing.Any = None, dtype: _typing.Any = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Add up the elements along `axis`, in `dtype`. `keepdim` may come before `dtype`.'
@_typing.overload
def sum(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh.hapi.model_summary import summary as summary
@_typing.overload
def swapaxes(x: _Tensor, perm: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a view of `x` whose axis `i` is `perm[i]`. `transpose(x, dim0, dim1)` swaps two axes.'
@_typing.overload
def swapaxes(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def swapdims(x: _Tensor, perm: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a view of `x` whose axis `i` is `perm[i]`. `transpose(x, dim0, dim1)` swaps two axes.'
@_typing.overload
def swapdims(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
from yuloh import sysconfig as sysconfig
def t(input: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Transpose a matrix. A tensor with fewer axes stays as it is.'
@_typing.overload
def t_(input: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `t`, but `x` itself takes the new shape, and is returned.'
@_typing.overload
def t_(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def take(x: _Tensor, index: _Tensor, mode: _builtins.str = 'raise', name: _builtins.str | None = None) -> _Tensor:
    'Return the elements at these flat indices. For those out of range: "raise", "wrap" or "clip".'
@_typing.overload
def take_along_axis(arr: _Tensor, indices: _Tensor, axis: _builtins.int, broadcast: _builtins.bool = True, *, out: _typing.Any = None) -> _Tensor:
    'Pick elements by their index along `axis`, and their own place on the other axes.'
@_typing.overload
def take_along_axis(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def take_along_dim(arr: _Tensor, indices: _Tensor, axis: _builtins.int, broadcast: _builtins.bool = True, *, out: _typing.Any = None) -> _Tensor:
    'Pick elements by their index along `axis`, and their own place on the other axes.'
@_typing.overload
def take_along_dim(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def tan(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return the tangent of angles in radians.'
@_typing.overload
def tan(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def tan_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `tan`, but the result replaces the elements of `x`, which is returned.'
@_typing.overload
def tanh(x: _Tensor, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return the hyperbolic tangent.'
@_typing.overload
def tanh(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def tanh_(x: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `tanh`, but the result replaces the elements of `x`, which is returned.'
from yuloh import tensor as tensor
@_typing.overload
def tensor_split(x: _Tensor, num_or_indices: _typing.Any, axis: _builtins.int = 0, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
    'Cut `x` at these indices, or into that many parts, of which the first may be longer by one.'
@_typing.overload
def tensor_split(*args: _typing.Any, **named: _typing.Any) -> _builtins.list[_Tensor]: ...
def tensordot(x: _Tensor, y: _Tensor, axes: _typing.Any = 2, name: _builtins.str | None = None) -> _Tensor:
    'Sum products over the last `axes` axes of `x` and the first of `y`, or over listed axes.'
from yuloh import text as text
@_typing.overload
def tile(x: _Tensor, repeat_times: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Repeat the whole of `x` along each axis. The counts line up with the last axes.'
@_typing.overload
def tile(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def to_dlpack(x: _Tensor) -> _typing.Any:
    "Return a DLPack capsule of `x`'s memory. It can be used once."
def to_tensor(data: _typing.Any, dtype: _typing.Any = None, place: _typing.Any = None, stop_gradient: _builtins.bool = True) -> _Tensor:
    'Return a copy of `data` as a leaf tensor. Python floats get the default dtype.'
def tolist(x: _Tensor) -> _typing.Any:
    'Return the elements as nested lists, or as a number if `x` is 0-D.'
@_typing.overload
def topk(x: _Tensor, k: _typing.Any, axis: _builtins.int | None = None, largest: _builtins.bool = True, sorted: _builtins.bool = True, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _typing.Any:
    'Return the `k` largest or smallest elements along `axis` (the last by default), and their indices.'
@_typing.overload
def topk(*args: _typing.Any, **named: _typing.Any) -> _typing.Any: ...
@_typing.overload
def trace(x: _Tensor, offset: _builtins.int = 0, axis1: _builtins.int = 0, axis2: _builtins.int = 1, name: _builtins.str | None = None) -> _Tensor:
    'Return the sum of `diagonal(x, offset, axis1, axis2)`.'
@_typing.overload
def trace(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def transpose(x: _Tensor, perm: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a view of `x` whose axis `i` is `perm[i]`. `transpose(x, dim0, dim1)` swaps two axes.'
@_typing.overload
def transpose(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def transpose_(x: _Tensor, perm: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `transpose`, but `x` itself takes the new shape, and is returned.'
@_typing.overload
def transpose_(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def trapezoid(y: _Tensor, x: _Tensor | None = None, dx: _typing.Any = None, axis: _builtins.int = -1, name: _builtins.str | None = None) -> _Tensor:
    'Integrate samples taken at the points `x`, or `dx` apart, by the trapezoid rule.'
@_typing.overload
def tril(x: _Tensor, diagonal: _builtins.int = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return matrices with zeros above a diagonal. Diagonal 0 is the main one, and 1 the next above it.'
@_typing.overload
def tril(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def tril_(x: _Tensor, diagonal: _builtins.int = 0, name: _builtins.str | None = None) -> _Tensor:
    'As `tril`, but the result replaces the elements of `x`, which is returned.'
def tril_indices(row: _builtins.int, col: _builtins.int | None, offset: _builtins.int = 0, dtype: _typing.Any = 'int64') -> _Tensor:
    'Return the rows and the columns of the elements that `tril` keeps.'
@_typing.overload
def triu(x: _Tensor, diagonal: _builtins.int = 0, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _Tensor:
    'Return matrices with zeros below a diagonal. Diagonal 0 is the main one, and 1 the next above it.'
@_typing.overload
def triu(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def triu_(x: _Tensor, diagonal: _builtins.int = 0, name: _builtins.str | None = None) -> _Tensor:
    'As `triu`, but the result replaces the elements of `x`, which is returned.'
def triu_indices(row: _builtins.int, col: _builtins.int | None = None, offset: _builtins.int = 0, dtype: _typing.Any = 'int64') -> _Tensor:
    'Return the rows and the columns of the elements that `triu` keeps.'
@_typing.overload
def true_divide(input: _Tensor, other: _typing.Any, *, out: _typing.Any = None) -> _Tensor:
    'Return `input / other`.'
@_typing.overload
def true_divide(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def trunc(input: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Round each element towards zero.'
def trunc_(input: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'As `trunc`, but the result replaces the elements of `x`, which is returned.'
uint16: _dtype
uint32: _dtype
uint64: _dtype
uint8: _dtype
@_typing.overload
def unbind(input: _Tensor, axis: _builtins.int = 0) -> _builtins.list[_Tensor]:
    'Return views of the slices along `axis`, which they lack.'
@_typing.overload
def unbind(*args: _typing.Any, **named: _typing.Any) -> _builtins.list[_Tensor]: ...
@_typing.overload
def unflatten(x: _Tensor, axis: _builtins.int, shape: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Split `axis` into several, of the sizes in `shape`. One of them may be -1.'
@_typing.overload
def unflatten(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def unfold(x: _Tensor, axis: _builtins.int, size: _builtins.int, step: _builtins.int, name: _builtins.str | None = None) -> _Tensor:
    'Return a view of the windows of `size` that start every `step` along `axis`, on a new last axis.'
@_typing.overload
def unfold(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def uniform(shape: _typing.Any, dtype: _typing.Any = None, min: _typing.Any = 0, max: _typing.Any = 1.0, seed: _builtins.int = 0, name: _builtins.str | None = None, *, out: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False) -> _Tensor:
    'Return numbers spread evenly from `min` up to `max`. A `seed` other than 0 always gives the same.'
@_typing.overload
def uniform(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def unique(x: _Tensor, return_index: _builtins.bool = False, return_inverse: _builtins.bool = False, return_counts: _builtins.bool = False, axis: _builtins.int | None = None, dtype: _typing.Any = 'int64', sorted: _builtins.bool = True, name: _builtins.str | None = None) -> _typing.Any:
    'Return the distinct elements, or slices along `axis`. They come in order even without `sorted`.'
@_typing.overload
def unique_consecutive(x: _Tensor, return_inverse: _builtins.bool = False, return_counts: _builtins.bool = False, axis: _builtins.int | None = None, dtype: _typing.Any = 'int64', name: _builtins.str | None = None) -> _typing.Any:
    'As `unique`, but only runs of equal neighbours are merged.'
@_typing.overload
def unique_consecutive(*args: _typing.Any, **named: _typing.Any) -> _typing.Any: ...
@_typing.overload
def unsqueeze(x: _Tensor, axis: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Return a view of `x` with an axis of size 1 put in at each of `axis`, in turn.'
@_typing.overload
def unsqueeze(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def unsqueeze_(x: _Tensor, axis: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'As `unsqueeze`, but `x` itself takes the new shape, and is returned.'
@_typing.overload
def unsqueeze_(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def unstack(x: _Tensor, axis: _builtins.int = 0, num: _builtins.int | None = None) -> _builtins.list[_Tensor]:
    'Undo `stack`. `num`, if given, must be the number of slices.'
from yuloh.compat.proxy import use_compat_guard as use_compat_guard
from yuloh import utils as utils
def vander(x: _Tensor, n: _builtins.int | None = None, increasing: _builtins.bool = False, name: _builtins.str | None = None) -> _Tensor:
    "Return the powers of a vector's elements from `n - 1` down to 0, or up with `increasing`, as rows."
@_typing.overload
def var(x: _Tensor, axis: _typing.Any = None, unbiased: _builtins.bool | None = None, keepdim: _builtins.bool = False, name: _builtins.str | None = None, *, correction: _builtins.float = 1, out: _typing.Any = None) -> _Tensor:
    'Return the variance along `axis`. Its divisor is the count less `correction`, or less `unbiased`.'
@_typing.overload
def var(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def vecdot(x: _Tensor, y: _Tensor, axis: _builtins.int = -1, name: _builtins.str | None = None) -> _Tensor:
    'Return the sum of `conj(x) * y` along `axis`.'
from yuloh import version as version
@_typing.overload
def view(x: _Tensor, shape_or_dtype: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'See the memory of `x` in another shape or as another dtype.'
@_typing.overload
def view(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
def view_as(x: _Tensor, other: _Tensor, name: _builtins.str | None = None) -> _Tensor:
    'Return a view of `x` in the shape of `other`.'
def view_as_complex(input: _Tensor) -> _Tensor:
    'As `as_complex`.'
def view_as_real(input: _Tensor) -> _Tensor:
    'As `as_real`.'
from yuloh import vision as vision
def vsplit(x: _Tensor, num_or_indices: _typing.Any, name: _builtins.str | None = None) -> _builtins.list[_Tensor]:
    'As `tensor_split`, along the first of two or more axes.'
def vstack(x: _typing.Any, name: _builtins.str | None = None) -> _Tensor:
    'Join tensors along their first axis, taking vectors as rows.'
@_typing.overload
def where(condition: _Tensor, x: _typing.Any = None, y: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None) -> _typing.Any:
    'Take elements from `x` where `condition` holds, else from `y`. With neither, say where it holds.'
@_typing.overload
def where(*args: _typing.Any, **named: _typing.Any) -> _typing.Any: ...
def where_(condition: _Tensor, x: _typing.Any = None, y: _typing.Any = None, name: _builtins.str | None = None) -> _Tensor:
    'Replace the elements of `x` by those of `y` where `condition` does not hold, and return `x`.'
@_typing.overload
def zeros(shape: _typing.Any, dtype: _typing.Any = None, name: _builtins.str | None = None, *, out: _typing.Any = None, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
    'Return a tensor of zeros.'
@_typing.overload
def zeros(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...
@_typing.overload
def zeros_like(x: _Tensor, dtype: _typing.Any = None, name: _builtins.str | None = None, *, device: _typing.Any = None, requires_grad: _typing.Any = False, pin_memory: _typing.Any = False) -> _Tensor:
    "Return zeros in `x`'s shape."
@_typing.overload
def zeros_like(*args: _typing.Any, **named: _typing.Any) -> _Tensor: ...

__all__ = [
    'BFloat16Tensor',
    'BoolTensor',
    'ByteTensor',
    'CPUPlace',
    'CUDAPinnedPlace',
    'CUDAPlace',
    'CharTensor',
    'CustomPlace',
    'DataParallel',
    'DoubleTensor',
    'Event',
    'FloatTensor',
    'Generator',
    'HalfTensor',
    'IPUPlace',
    'IntTensor',
    'LazyGuard',
    'LongTensor',
    'MmapStorage',
    'Model',
    'ParamAttr',
    'ShortTensor',
    'Size',
    'Stream',
    'Tensor',
    'XPUPinnedPlace',
    'XPUPlace',
    'abs',
    'abs_',
    'acos',
    'acos_',
    'acosh',
    'acosh_',
    'adaptive_avg_pool1d',
    'add',
    'add_n',
    'addmm',
    'addmm_',
    'all',
    'allclose',
    'amax',
    'amin',
    'amp',
    'angle',
    'any',
    'arange',
    'argmax',
    'argmin',
    'argsort',
    'argwhere',
    'as_complex',
    'as_real',
    'as_strided',
    'as_tensor',
    'asarray',
    'asin',
    'asin_',
    'asinh',
    'asinh_',
    'assign',
    'async_save',
    'atan',
    'atan2',
    'atan_',
    'atanh',
    'atanh_',
    'atleast_1d',
    'atleast_2d',
    'atleast_3d',
    'audio',
    'autocast',
    'autograd',
    'baddbmm',
    'baddbmm_',
    'bartlett_window',
    'base',
    'batch',
    'bernoulli',
    'bernoulli_',
    'bfloat16',
    'bincount',
    'binomial',
    'bitwise_and',
    'bitwise_and_',
    'bitwise_invert',
    'bitwise_invert_',
    'bitwise_left_shift',
    'bitwise_left_shift_',
    'bitwise_not',
    'bitwise_not_',
    'bitwise_or',
    'bitwise_or_',
    'bitwise_right_shift',
    'bitwise_right_shift_',
    'bitwise_xor',
    'bitwise_xor_',
    'blackman_window',
    'block_diag',
    'bmm',
    'bool',
    'broadcast_shape',
    'broadcast_shapes',
    'broadcast_tensors',
    'broadcast_to',
    'bucketize',
    'callbacks',
    'cartesian_prod',
    'cast',
    'cast_',
    'cat',
    'cauchy_',
    'cdist',
    'cdouble',
    'ceil',
    'cfloat',
    'check_shape',
    'cholesky',
    'chunk',
    'clamp',
    'clear_async_save_task_queue',
    'clip',
    'clone',
    'column_stack',
    'combinations',
    'common_ops_import',
    'compat',
    'complex',
    'complex128',
    'complex64',
    'concat',
    'concatenate',
    'conj',
    'conv1d',
    'conv2d',
    'conv3d',
    'copysign',
    'copysign_',
    'core',
    'cos',
    'cos_',
    'cosh',
    'cosh_',
    'count_nonzero',
    'create_parameter',
    'crop',
    'cross',
    'cuda',
    'cummax',
    'cummin',
    'cumprod',
    'cumprod_',
    'cumsum',
    'cumsum_',
    'cumulative_trapezoid',
    'dataset',
    'deg2rad',
    'device',
    'device_guard',
    'diag',
    'diag_embed',
    'diagflat',
    'diagonal',
    'diagonal_scatter',
    'diff',
    'digamma',
    'digamma_',
    'disable_compat',
    'disable_signal_handler',
    'disable_static',
    'dist',
    'distributed',
    'distribution',
    'div',
    'div_',
    'divide',
    'divide_',
    'dot',
    'double',
    'dsplit',
    'dstack',
    'dtype',
    'e',
    'eigvalsh',
    'einsum',
    'empty',
    'empty_like',
    'enable_compat',
    'enable_grad',
    'enable_static',
    'eq',
    'equal',
    'equal_',
    'equal_all',
    'erf',
    'erf_',
    'erfinv',
    'exp',
    'expand',
    'expand_as',
    'expm1',
    'expm1_',
    'extension',
    'eye',
    'fft',
    'finfo',
    'flatten',
    'flatten_',
    'flip',
    'float',
    'float16',
    'float32',
    'float64',
    'float8_e4m3fn',
    'float8_e5m2',
    'floor',
    'floor_divide',
    'floor_divide_',
    'floor_mod',
    'floor_mod_',
    'flops',
    'fmax',
    'fmin',
    'frac',
    'frac_',
    'framework',
    'frexp',
    'from_dlpack',
    'from_numpy',
    'full',
    'full_like',
    'functional',
    'gammainc',
    'gammainc_',
    'gammaincc',
    'gammaincc_',
    'gammaln',
    'gammaln_',
    'gather',
    'gather_nd',
    'gcd',
    'gcd_',
    'ge',
    'geometric',
    'geometric_',
    'ger',
    'get_autocast_cpu_dtype',
    'get_autocast_dtype',
    'get_autocast_gpu_dtype',
    'get_cuda_rng_state',
    'get_cudnn_version',
    'get_default_device',
    'get_default_dtype',
    'get_device',
    'get_device_module',
    'get_flags',
    'get_rng_state',
    'grad',
    'greater',
    'greater_equal',
    'greater_equal_',
    'greater_than',
    'greater_than_',
    'group_norm',
    'gt',
    'half',
    'hamming_window',
    'hann_window',
    'hapi',
    'heaviside',
    'histogram',
    'histogram_bin_edges',
    'histogramdd',
    'hsplit',
    'hstack',
    'hub',
    'hypot',
    'hypot_',
    'i0',
    'i0_',
    'i0e',
    'i1',
    'i1e',
    'iinfo',
    'imag',
    'in_dynamic_mode',
    'increment',
    'incubate',
    'index_add',
    'index_add_',
    'index_fill',
    'index_fill_',
    'index_put',
    'index_put_',
    'index_sample',
    'index_select',
    'inf',
    'inference',
    'inner',
    'int',
    'int16',
    'int32',
    'int64',
    'int8',
    'inverse',
    'io',
    'is_autocast_enabled',
    'is_compiled_with_cinn',
    'is_compiled_with_cuda',
    'is_compiled_with_custom_device',
    'is_compiled_with_distribute',
    'is_compiled_with_ipu',
    'is_compiled_with_rocm',
    'is_compiled_with_xpu',
    'is_complex',
    'is_empty',
    'is_floating_point',
    'is_grad_enabled',
    'is_integer',
    'is_tensor',
    'isclose',
    'isfinite',
    'isin',
    'isinf',
    'isnan',
    'isneginf',
    'isposinf',
    'isreal',
    'jit',
    'kaiser_window',
    'kron',
    'kthvalue',
    'layer_norm',
    'lcm',
    'lcm_',
    'ldexp',
    'ldexp_',
    'le',
    'lerp',
    'less',
    'less_',
    'less_equal',
    'less_equal_',
    'less_than',
    'less_than_',
    'lgamma',
    'lgamma_',
    'linalg',
    'linspace',
    'load',
    'log',
    'log10',
    'log10_',
    'log1p',
    'log1p_',
    'log2',
    'log2_',
    'log_',
    'log_normal',
    'log_normal_',
    'logaddexp',
    'logcumsumexp',
    'logical_and',
    'logical_and_',
    'logical_not',
    'logical_not_',
    'logical_or',
    'logical_or_',
    'logical_xor',
    'logical_xor_',
    'logit',
    'logit_',
    'logspace',
    'logsumexp',
    'long',
    'lt',
    'manual_seed',
    'masked_fill',
    'masked_fill_',
    'masked_scatter',
    'masked_scatter_',
    'masked_select',
    'matmul',
    'matrix_transpose',
    'max',
    'maximum',
    'mean',
    'median',
    'meshgrid',
    'metric',
    'min',
    'minimum',
    'mm',
    'mod',
    'mod_',
    'mode',
    'moveaxis',
    'msort',
    'mul',
    'multigammaln',
    'multigammaln_',
    'multinomial',
    'multiplex',
    'multiply',
    'multiply_',
    'mv',
    'nan',
    'nan_to_num',
    'nan_to_num_',
    'nanmean',
    'nanmedian',
    'nanquantile',
    'nansum',
    'narrow',
    'ne',
    'neg',
    'neg_',
    'negative',
    'newaxis',
    'nextafter',
    'nn',
    'no_grad',
    'nonzero',
    'norm',
    'normal',
    'normal_',
    'not_equal',
    'not_equal_',
    'numel',
    'ones',
    'ones_like',
    'onnx',
    'optimizer',
    'outer',
    'pdist',
    'permute',
    'pi',
    'pir',
    'poisson',
    'polar',
    'polygamma',
    'polygamma_',
    'positive',
    'pow',
    'pow_',
    'prod',
    'profiler',
    'put_along_axis',
    'quantile',
    'quantization',
    'rad2deg',
    'rand',
    'rand_like',
    'randint',
    'randint_like',
    'randn',
    'randn_like',
    'random',
    'randperm',
    'range',
    'rank',
    'ravel',
    'reader',
    'real',
    'reciprocal',
    'reduce_as',
    'regularizer',
    'remainder',
    'remainder_',
    'renorm',
    'renorm_',
    'repeat_interleave',
    'reshape',
    'reshape_',
    'reverse',
    'roll',
    'rot90',
    'round',
    'row_stack',
    'rsqrt',
    'save',
    'scale',
    'scatter',
    'scatter_',
    'scatter_add',
    'scatter_add_',
    'scatter_nd',
    'scatter_nd_add',
    'scatter_reduce',
    'searchsorted',
    'seed',
    'select_scatter',
    'set_cuda_rng_state',
    'set_default_device',
    'set_default_dtype',
    'set_device',
    'set_flags',
    'set_grad_enabled',
    'set_printoptions',
    'set_rng_state',
    'sgn',
    'shape',
    'shard_index',
    'short',
    'sigmoid',
    'sign',
    'signal',
    'signbit',
    'sin',
    'sin_',
    'sinc',
    'sinc_',
    'sinh',
    'sinh_',
    'slice',
    'slice_scatter',
    'softmax',
    'sort',
    'sparse',
    'special',
    'split',
    'sqrt',
    'square',
    'square_',
    'squeeze',
    'squeeze_',
    'stack',
    'standard_gamma',
    'standard_normal',
    'stanh',
    'static',
    'std',
    'strided_slice',
    'sub',
    'sub_',
    'subtract',
    'subtract_',
    'sum',
    'summary',
    'swapaxes',
    'swapdims',
    'sysconfig',
    't',
    't_',
    'take',
    'take_along_axis',
    'take_along_dim',
    'tan',
    'tan_',
    'tanh',
    'tanh_',
    'tensor',
    'tensor_split',
    'tensordot',
    'text',
    'tile',
    'to_dlpack',
    'to_tensor',
    'tolist',
    'topk',
    'trace',
    'transpose',
    'transpose_',
    'trapezoid',
    'tril',
    'tril_',
    'tril_indices',
    'triu',
    'triu_',
    'triu_indices',
    'true_divide',
    'trunc',
    'trunc_',
    'uint16',
    'uint32',
    'uint64',
    'uint8',
    'unbind',
    'unflatten',
    'unfold',
    'uniform',
    'unique',
    'unique_consecutive',
    'unsqueeze',
    'unsqueeze_',
    'unstack',
    'use_compat_guard',
    'utils',
    'vander',
    'var',
    'vecdot',
    'version',
    'view',
    'view_as',
    'view_as_complex',
    'view_as_real',
    'vision',
    'vsplit',
    'vstack',
    'where',
    'where_',
    'zeros',
    'zeros_like',
]
