"""The bases of what stands in for a model or for an optimizer."""

from __future__ import annotations

from typing import Any

from ...nn import Layer
from ...optimizer import Optimizer
from ...tensor import Tensor
from ...tensor._tensor import wrap
from .._gradients import gradient_of
from .._states import start_state


class LayerWrapper(Layer):
    def __init__(self, layers: Layer, kind: str) -> None:
        super().__init__(f"{layers.full_name()}_{kind}")
        self._layers = layers

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        return self._layers(*inputs, **kwargs)

    def _exported(self) -> Layer:
        return self._layers

    def state_dict(self, *args: Any, **named: Any) -> Any:
        """Return the inner layer's, so that a checkpoint loads with or without the wrapper."""
        return self._layers.state_dict(*args, **named)

    def set_state_dict(self, *args: Any, **named: Any) -> Any:
        """Load the inner layer's."""
        return self._layers.set_state_dict(*args, **named)

    set_dict = load_dict = set_state_dict


class OptimizerWrapper:
    """What a subclass does not define is the inner optimizer's. Every way to step goes through `step`."""

    def __init__(self, optimizer: Any) -> None:
        if not isinstance(optimizer, Optimizer) and not hasattr(optimizer, "_all_parameters"):
            raise TypeError(f"{type(self).__name__} needs an optimizer, not {type(optimizer).__name__}.")
        self._inner_opt: Any = optimizer

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_inner_opt"), name)

    def minimize(
        self, loss: Tensor, startup_program: Any = None, parameters: Any = None, no_grad_set: Any = None
    ) -> tuple[None, list[tuple[Tensor, Tensor]]]:
        """Step with the gradients that `loss.backward()` left. Return None and the (param, grad) pairs."""
        if parameters is not None or no_grad_set:
            raise NotImplementedError(
                f"{type(self).__name__}.minimize takes no parameters or no_grad_set. Use stop_gradient."
            )
        self.step()
        pairs = ((parameter, gradient_of(parameter)) for parameter in self._all_parameters())
        return None, [(parameter, wrap(grad)) for parameter, grad in pairs if grad is not None]

    def apply_gradients(self, params_grads: Any) -> None:
        """Raise an error, as these gradients would not be combined with the other ranks'."""
        raise NotImplementedError(f"{type(self).__name__} has no apply_gradients. Call step.")

    def state_dict(self) -> dict[str, Any]:
        """Return the inner optimizer's, with the state that its first step would make."""
        if isinstance(inner := innermost(self), Optimizer):
            start_state(inner, inner._all_parameters())
        return self._inner_opt.state_dict()

    def clear_gradients(self, set_to_zero: bool = True) -> None:
        """As `clear_grad`."""
        self.clear_grad(set_to_zero)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Remove the gradients or, without `set_to_none`, reset them to zero."""
        self.clear_grad(not set_to_none)


def innermost(optimizer: Any) -> Any:
    while "_inner_opt" in vars(optimizer):
        optimizer = optimizer._inner_opt
    return optimizer
