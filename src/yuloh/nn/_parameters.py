"""How parameters are described, named and given their first values."""

from __future__ import annotations

import contextvars
from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.eager import EagerTensor, placement
from .._engine.ir.schema import capturing, tracing
from ..framework._dtypes import default_dtype, engine_dtype
from ..framework._modes import static_recorder
from ..tensor._arguments import integers
from ..tensor._parameter import EagerParamBase, new_parameter
from ..utils import unique_name
from .initializer import Constant, Initializer, XavierUniform
from .initializer.initializer import _overrides

_is_lazy = contextvars.ContextVar("is_lazy", default=False)


class ParamAttr:
    """A parameter's name and initializer, and how an optimizer is to treat it.

    `learning_rate` multiplies the optimizer's, and `regularizer` replaces the optimizer's.
    """

    def __init__(
        self,
        name: str | None = None,
        initializer: Any = None,
        learning_rate: float = 1.0,
        regularizer: Any = None,
        trainable: bool = True,
        do_model_average: bool = True,
        need_clip: bool = True,
    ) -> None:
        self.name = name
        self.initializer = initializer
        self.learning_rate = learning_rate
        self.regularizer = regularizer
        self.trainable = trainable
        self.do_model_average = do_model_average
        self.need_clip = need_clip

    @staticmethod
    def _to_attr(arg: Any) -> Any:
        """Return the ParamAttr that `arg` is short for: False for no parameter, and a list for a list."""
        if arg is False or isinstance(arg, ParamAttr):
            return arg
        if arg is None or arg is True:
            return ParamAttr()
        if isinstance(arg, list | tuple):
            return [*map(ParamAttr._to_attr, arg)]
        if isinstance(arg, str):
            return ParamAttr(name=arg)
        if isinstance(arg, Initializer):
            return ParamAttr(initializer=arg)
        if _is_regularizer(arg):
            return ParamAttr(regularizer=arg)
        raise TypeError(f"{arg!r} is not a ParamAttr, a name, an initializer, a regularizer or a bool.")


def _is_regularizer(value: Any) -> bool:
    from ..regularizer import WeightDecayRegularizer

    return isinstance(value, WeightDecayRegularizer)


class LazyGuard:
    """Inside this block, new parameters stay zeros until their `initialize()` is called."""

    def __enter__(self) -> None:
        self._token = _is_lazy.set(True)

    def __exit__(self, *exception: object) -> None:
        _is_lazy.reset(self._token)


def make_parameter(
    owner: str, shape: Any, attr: Any, dtype: Any, is_bias: bool, default_initializer: Any
) -> EagerParamBase | None:
    """Return a new parameter that is named after `owner`, or None if `attr` is False."""
    attr = ParamAttr._to_attr(attr)
    if attr is False:
        return None
    sizes = integers(shape)
    if recorder := static_recorder():  # the startup program will initialise it
        with tracing(None), LazyGuard():
            declared: Any = make_parameter(owner, sizes, attr, dtype, is_bias, default_initializer)
        return recorder.declare(declared, vars(declared).pop("_init_func"))
    if tracer := capturing():  # a parameter is real, wherever it is made
        tracer.made_parameter = True
        with tracing(None):
            return make_parameter(owner, sizes, attr, dtype, is_bias, default_initializer)
    if min(sizes, default=0) < 0:
        raise ValueError(f"create_parameter: shape {sizes} has a negative size.")
    numpy = default_dtype() if dtype is None else engine_dtype(dtype)
    initializer = attr.initializer or _overrides["bias" if is_bias else "weight"] or default_initializer
    if initializer is None:
        if not is_bias and numpy not in dtypes.FLOATS:
            raise TypeError(f"create_parameter: a weight of dtype {numpy.name} needs an initializer.")
        initializer = Constant() if is_bias else XavierUniform()
    parameter = new_parameter(
        EagerTensor(placement.placed(np.zeros(sizes, numpy), placement.current())),
        attr.name or unique_name.generate(f"{owner}.{'b' if is_bias else 'w'}"),
        trainable=bool(attr.trainable),
        optimize_attr={"learning_rate": attr.learning_rate},
        regularizer=attr.regularizer,
        do_model_average=attr.do_model_average,
        need_clip=attr.need_clip,
    )
    if _is_lazy.get():
        parameter._init_func = initializer
    else:
        initializer(parameter, None)
    return parameter


def create_parameter(
    shape: Any,
    dtype: Any,
    name: str | None = None,
    attr: Any = None,
    is_bias: bool = False,
    default_initializer: Initializer | None = None,
) -> Any:
    """Return a parameter outside any layer. A bias starts at zero, and a weight by Xavier's rule."""
    owner = name or unique_name.generate("create_parameter")
    return make_parameter(
        owner, shape, ParamAttr(name) if attr is None else attr, dtype, is_bias, default_initializer
    )
