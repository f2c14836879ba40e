"""Tensors that are trained."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._engine.eager import EagerTensor
from ..framework._dtypes import engine_dtype
from ..utils import unique_name
from ._placing import data_in
from ._tensor import Tensor


class EagerParamBase(Tensor):
    """A layer's weight. Its attributes tell an optimizer how to treat it."""

    name: str
    optimize_attr: dict[str, float]  # "learning_rate" multiplies the optimizer's
    regularizer: Any
    need_clip: bool
    do_model_average: bool | None
    is_distributed: bool
    persistable: bool

    _init_func: Any = None  # the initializer that has yet to run, for a parameter made under LazyGuard

    def __init__(
        self, shape: Any = (0,), dtype: Any = None, name: str | None = None, **attributes: Any
    ) -> None:
        """Make zeros. As `nn.Parameter` it takes `(data, requires_grad=True)`, without a copy."""
        data = attributes.pop("data", shape)
        if isinstance(data, Tensor):
            trainable = attributes.pop("requires_grad", dtype is not False)
            _fill_in(self, data._value.alias(), name, **{"trainable": trainable} | attributes)
        else:
            zeros = np.zeros(shape, engine_dtype("float32" if dtype is None else dtype))
            _fill_in(self, EagerTensor(data_in(None, zeros, "Parameter")), name, **attributes)

    @classmethod
    def from_tensor(cls, tensor: Tensor, name: str | None = None, **attributes: Any) -> EagerParamBase:
        """Return a parameter on the memory of `tensor`."""
        return _fill_in(object.__new__(cls), tensor._value.alias(), name, **attributes)

    def initialize(self) -> None:
        """Run the initializer that LazyGuard put off."""
        if (initializer := vars(self).pop("_init_func", None)) is None:
            raise AssertionError(f"initialize: {self.name} has no initializer that is waiting to run.")
        initializer(self, None)

    @property
    def trainable(self) -> bool:
        """Whether the parameter gets gradients: the opposite of `stop_gradient`."""
        return self._value.needs_grad

    @trainable.setter
    def trainable(self, trainable: bool) -> None:
        self._value.needs_grad = trainable


def new_parameter(value: EagerTensor, name: str, **attributes: Any) -> EagerParamBase:
    return _fill_in(object.__new__(EagerParamBase), value, name, **attributes)


def _fill_in(
    parameter: EagerParamBase, value: EagerTensor, name: str | None, trainable: bool = True, **attributes: Any
) -> EagerParamBase:
    parameter._value, parameter.trainable = value, trainable
    parameter.name = name or unique_name.generate("_eager_param_base")
    defaults = {"optimize_attr": {"learning_rate": 1.0}, "regularizer": None, "need_clip": True}
    defaults |= {"do_model_average": None, "is_distributed": False, "persistable": True}
    for key, attribute in (defaults | attributes).items():
        setattr(parameter, key, attribute)
    return parameter
