"""The base of what stands in for an optimizer."""

from __future__ import annotations

from typing import Any

from ...optimizer import Optimizer
from ...tensor import Tensor
from ...tensor._tensor import wrap
from .._gradients import gradient_of
from .._states import start_state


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
