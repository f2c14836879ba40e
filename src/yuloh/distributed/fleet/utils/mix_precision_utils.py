"""Adding up the gradients of half-precision parameters in float32, as their `main_grad`."""

from __future__ import annotations

from typing import Any

from ...._engine import eager
from ...._engine.base.dtypes import FLOAT32
from ....nn import Layer
from ....tensor import Tensor
from ....tensor._ops import C
from ....tensor._tensor import wrap
from ..._gradients import Watch, gradient_of, has_main_grad, main_grads_as_grads
from ..._layer_wrapper import LayerWrapper
from .._wrappers import OptimizerWrapper
from ..scaler import distributed_scaler


def _move_gradient(parameter: Tensor) -> None:
    if not has_main_grad(parameter):  # it has been sharded since
        return
    value, attributes = parameter._value, vars(parameter)
    assert value.grad is not None
    grad, value.grad = C.cast(wrap(value.grad), FLOAT32), None
    main = attributes["main_grad"]
    attributes["main_grad"] = grad if main is None else C.add(main, grad)


class MixPrecisionLayer(LayerWrapper):
    """Has backward add each parameter's gradient to its `main_grad`, and leave `grad` as None.

    That holds for `layers` from now on, whether or not it is called through this wrapper.
    """

    def __init__(self, layers: Layer, dtype: str = "float16") -> None:
        if dtype not in ("float16", "bfloat16"):
            raise AssertionError(f"MixPrecisionLayer: dtype is {dtype!r}, but must be float16 or bfloat16.")
        super().__init__(layers, "mix_precision")
        fresh = [parameter for parameter in layers.parameters() if not has_main_grad(parameter)]
        for parameter in fresh:
            vars(parameter)["main_grad"] = None
        Watch(layers, fresh, reached=_move_gradient)


def clear_gradients(parameters: list[Tensor], set_to_zero: bool) -> None:
    for parameter in parameters:
        if not parameter._value.needs_grad or (grad := gradient_of(parameter)) is None:
            continue
        if set_to_zero:
            eager.clear(grad)
        else:
            parameter._value.grad = None
            if has_main_grad(parameter):
                vars(parameter)["main_grad"] = None


class MixPrecisionOptimizer(OptimizerWrapper):
    """Steps with each parameter's `main_grad`."""

    def __init__(self, optimizer: Any) -> None:
        super().__init__(optimizer)
        self._reads_main_grad = True

    def step(self) -> None:
        """Update each parameter that has a gradient."""
        with main_grads_as_grads(self._all_parameters()):
            self._inner_opt.step()

    def clear_grad(self, set_to_zero: bool = True) -> None:
        """Reset the gradients to zero or, without `set_to_zero`, remove them."""
        clear_gradients(self._all_parameters(), set_to_zero)


class MixPrecisionScaler:
    """Changes a GradScaler to unscale each `main_grad`, and to skip a step that overflows on any rank."""

    def __init__(self, scaler: Any) -> None:
        self._inner_scaler = distributed_scaler(scaler)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_inner_scaler"), name)
