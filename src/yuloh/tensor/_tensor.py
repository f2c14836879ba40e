"""`Tensor`: the handle that programs hold on one of the engine's tensors."""

from __future__ import annotations

import functools
import itertools
from typing import TYPE_CHECKING, Any

from .._engine.eager import EagerTensor
from ..framework._dtypes import PUBLIC, dtype
from ..framework._modes import naming_hooks
from ._shapes import Size

if TYPE_CHECKING:
    from ._attached import Attached
else:
    Attached = object

_numbers = itertools.count()


class Tensor(Attached):
    """An array of numbers of one dtype, which remembers how it was computed unless `stop_gradient` is set.

    Most methods are the functions of `paddle`, attached by `@public`. Programs may replace any of them, so
    yuloh's own code calls functions and reads `_value`, and never calls a method.
    """

    _value: EagerTensor
    _is_gradient = False  # True for what `grad` gives, which may be changed in place though it is a leaf
    persistable = False

    __module__ = "yuloh"
    __array_ufunc__ = None  # so `array + tensor` is left to the tensor

    if TYPE_CHECKING:

        def __init__(self, *args: Any, **named: Any) -> None: ...
        def __getattr__(self, name: str) -> Any: ...
        def __getitem__(self, index: Any) -> Tensor: ...
        def __setitem__(self, index: Any, value: Any) -> None: ...
        def __neg__(self) -> Tensor: ...
        def __invert__(self) -> Tensor: ...
        def __add__(self, other: Any) -> Tensor: ...

        __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __add__
        __floordiv__ = __mod__ = __pow__ = __rpow__ = __matmul__ = __and__ = __or__ = __xor__ = __add__
        __lt__ = __le__ = __gt__ = __ge__ = __add__

    @functools.cached_property
    def name(self) -> str:
        """The tensor's name, which is made up when first read unless one was assigned."""
        name = f"generated_tensor_{next(_numbers)}"
        for hook in naming_hooks:
            hook(self, name)
        return name

    @property
    def shape(self) -> Size:
        """The size of each axis."""
        return Size(self._value.shape)

    @property
    def dtype(self) -> dtype:
        """The type of the elements."""
        return PUBLIC[self._value.dtype]

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self._value.ndim

    @property
    def stop_gradient(self) -> bool:
        """Whether backward stops here."""
        return not self._value.needs_grad

    @stop_gradient.setter
    def stop_gradient(self, stop: bool) -> None:
        self._value.needs_grad = not stop

    def __hash__(self) -> int:
        return id(self)


_new = object.__new__


def wrap(value: Any) -> Tensor:
    tensor = _new(Tensor)
    tensor._value = value
    return tensor
