"""Loss scaling, which keeps small gradients from vanishing in float16."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._engine.base.dtypes import at_least_float32
from .._engine.ir.schema import using
from ..optimizer import Optimizer
from ..tensor import Tensor
from ..tensor._capturing import refuse_capture
from ..tensor._ops import C
from ._casting import is_available
from ._unscaling import unscale

_SETTINGS = (
    "incr_ratio",
    "decr_ratio",
    "incr_every_n_steps",
    "decr_every_n_nan_or_inf",
    "incr_count",
    "decr_count",
    "use_dynamic_loss_scaling",
)


class GradScaler:
    """Multiplies the loss by a scale, divides the gradients by it, and skips a step whose gradients overflow.

    The scale grows by `incr_ratio` after `incr_every_n_steps` good steps in a row, and shrinks by
    `decr_ratio` after `decr_every_n_nan_or_inf` bad ones.
    """

    _factor: float

    def __init__(
        self,
        enable: bool = True,
        init_loss_scaling: float = 65536.0,
        incr_ratio: float = 2.0,
        decr_ratio: float = 0.5,
        incr_every_n_steps: int = 2000,
        decr_every_n_nan_or_inf: int = 1,
        use_dynamic_loss_scaling: bool = True,
    ) -> None:
        self._enable = bool(enable) and is_available()
        self._use_dynamic_loss_scaling = self._enable and use_dynamic_loss_scaling
        self.set_init_loss_scaling(init_loss_scaling if self._enable else 1.0)
        self.set_incr_ratio(incr_ratio)
        self.set_decr_ratio(decr_ratio)
        self._incr_every_n_steps, self._decr_every_n_nan_or_inf = incr_every_n_steps, decr_every_n_nan_or_inf
        self._incr_count = self._decr_count = 0
        # Since the last update: whether each unscaled optimizer overflowed, and which have stepped.
        self._overflows: dict[Optimizer, bool] = {}
        self._stepped: set[Optimizer] = set()
        self._cache_founf_inf = False  # whether the last step was skipped; toolkits read it by this spelling

    def scale(self, var: Tensor) -> Tensor:
        """Return the loss times the scale, in at least float32."""
        if not isinstance(var, Tensor):
            raise TypeError(f"GradScaler.scale needs a Tensor, not {type(var).__name__}.")
        if not self._enable:
            return var
        with using(None):
            return C.scale(C.cast(var, at_least_float32(var._value.dtype)), self._factor)

    def unscale_(self, optimizer: Optimizer) -> None:
        """Divide the optimizer's gradients by the scale, to read or clip them before `step`."""
        if not self._enable:
            return
        refuse_capture("a GradScaler decides from the gradients whether to step")
        if optimizer in self._overflows:
            raise RuntimeError(
                "GradScaler: this optimizer's gradients are already unscaled. Call update() first."
            )
        grads = dict.fromkeys(param._value.grad for param in optimizer._all_parameters())
        self._overflows[optimizer] = not unscale([grad for grad in grads if grad is not None], self._factor)

    def step(self, optimizer: Optimizer) -> None:
        """Unscale the gradients, if that is still to do, and step unless one of them is infinite or NaN."""
        if self._may_step(optimizer):
            optimizer.step()

    def minimize(self, optimizer: Optimizer, *args: Any, **kwargs: Any) -> Any:
        """As `step` and then `update`, but through `optimizer.minimize`, whose result it returns."""
        result = optimizer.minimize(*args, **kwargs) if self._may_step(optimizer) else (None, None)
        self.update()
        return result

    def _may_step(self, optimizer: Optimizer) -> bool:
        if not self._enable:
            return True
        if optimizer in self._stepped:
            raise RuntimeError("GradScaler: this optimizer has already stepped. Call update() first.")
        if optimizer not in self._overflows:
            self.unscale_(optimizer)
        self._cache_founf_inf = self._overflows[optimizer]
        if self._use_dynamic_loss_scaling:
            self._stepped.add(optimizer)
        else:  # a fixed scale needs no update
            del self._overflows[optimizer]
        return not self._cache_founf_inf

    def update(self) -> None:
        """Adjust the scale, after every optimizer has stepped."""
        if not self._enable:
            return
        refuse_capture("a GradScaler decides from the gradients whether to step")
        if self._use_dynamic_loss_scaling and any(self._overflows.values()):
            self._incr_count, self._decr_count = 0, self._decr_count + 1
            if self._decr_count >= self._decr_every_n_nan_or_inf:
                self._factor, self._decr_count = self._factor * self._decr_ratio, 0
        elif self._use_dynamic_loss_scaling:
            self._incr_count, self._decr_count = self._incr_count + 1, 0
            if self._incr_count >= self._incr_every_n_steps:
                self._factor, self._incr_count = self._factor * self._incr_ratio, 0
        limits = np.finfo(np.float32)
        self._factor = float(np.float32(min(max(self._factor, float(limits.tiny)), float(limits.max))))
        self._overflows, self._stepped = {}, set()

    @property
    def _scale(self) -> Tensor | None:
        return C.full([1], self._factor, "float32") if self._enable else None

    def state_dict(self) -> dict[str, Any]:
        """Return the scale, the settings and the counts. It is empty if the scaler is off."""
        if not self._enable:
            return {}
        return {"scale": np.array([self._factor], np.float32)} | {
            key: getattr(self, f"_{key}") for key in _SETTINGS
        }

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Resume from a `state_dict()`."""
        if not self._enable:
            return
        if missing := [key for key in ("scale", *_SETTINGS) if key not in state_dict]:
            raise RuntimeError(
                f"GradScaler: the state dict lacks {missing[0]}. Was it saved with the scaler off?"
            )
        scale = state_dict["scale"]
        self.set_init_loss_scaling(
            np.asarray(scale._value.data if isinstance(scale, Tensor) else scale).item()
        )
        vars(self).update({f"_{key}": state_dict[key] for key in _SETTINGS})

    def is_enable(self) -> bool:
        """Tell whether the loss is scaled at all."""
        return self._enable

    def is_use_dynamic_loss_scaling(self) -> bool:
        """Tell whether the scale changes as training goes."""
        return self._use_dynamic_loss_scaling

    def get_init_loss_scaling(self) -> float:
        """Return the scale that training started from."""
        return self._init_loss_scaling

    def set_init_loss_scaling(self, new_init_loss_scaling: float) -> None:
        """Start again from this scale."""
        self._init_loss_scaling, self._factor = new_init_loss_scaling, float(new_init_loss_scaling)

    def get_incr_ratio(self) -> float:
        """Return the factor by which the scale grows."""
        return self._incr_ratio

    def set_incr_ratio(self, new_incr_ratio: float) -> None:
        """Set the factor by which the scale grows, which is above 1."""
        if self._enable and not new_incr_ratio > 1:
            raise AssertionError(f"GradScaler: incr_ratio is {new_incr_ratio}, but must be above 1.")
        self._incr_ratio = new_incr_ratio

    def get_decr_ratio(self) -> float:
        """Return the factor by which the scale shrinks."""
        return self._decr_ratio

    def set_decr_ratio(self, new_decr_ratio: float) -> None:
        """Set the factor by which the scale shrinks, which is between 0 and 1."""
        if self._enable and not 0 < new_decr_ratio < 1:
            raise AssertionError(f"GradScaler: decr_ratio is {new_decr_ratio}, but must be in (0, 1).")
        self._decr_ratio = new_decr_ratio

    def get_incr_every_n_steps(self) -> int:
        """Return how many steps in a row must have finite gradients for the scale to grow."""
        return self._incr_every_n_steps

    def set_incr_every_n_steps(self, new_incr_every_n_steps: int) -> None:
        """Set how many steps in a row must have finite gradients for the scale to grow."""
        self._incr_every_n_steps = new_incr_every_n_steps

    def get_decr_every_n_nan_or_inf(self) -> int:
        """Return how many steps in a row must overflow for the scale to shrink."""
        return self._decr_every_n_nan_or_inf

    def set_decr_every_n_nan_or_inf(self, new_decr_every_n_nan_or_inf: int) -> None:
        """Set how many steps in a row must overflow for the scale to shrink."""
        self._decr_every_n_nan_or_inf = new_decr_every_n_nan_or_inf
