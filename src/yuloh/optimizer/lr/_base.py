"""The base of all schedulers."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from types import FunctionType
from typing import Any

from ...tensor import Tensor
from ...tensor._capturing import really_called, refuse_capture


class LRScheduler:
    """A learning rate that changes with each `step()`. A subclass defines `get_lr` from `last_epoch`."""

    def __init__(self, learning_rate: float = 0.1, last_epoch: int = -1, verbose: bool = False) -> None:
        self._check_rate(learning_rate)
        self.base_lr = self.last_lr = float(learning_rate)
        self.last_epoch, self.verbose = last_epoch, verbose
        self.step()

    def __init_subclass__(cls) -> None:
        if isinstance(step := vars(cls).get("step"), FunctionType):
            cls.step = really_called()(step)  # type: ignore[method-assign]

    def __call__(self) -> float:
        """Return the current rate."""
        refuse_capture("the learning rate is read as a number, and may change from call to call")
        return self.last_lr

    def get_lr(self) -> float:
        """Compute the rate for `last_epoch`."""
        raise NotImplementedError(f"{type(self).__name__} must define get_lr.")

    @really_called()
    def step(self, epoch: int | None = None) -> None:
        """Move on by one epoch, or to `epoch`."""
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        # A schedule that builds on the previous rate may also have a formula, for jumps.
        self.last_lr = (self.get_lr if epoch is None else getattr(self, "_get_closed_form_lr", self.get_lr))()
        self._report()

    def state_keys(self) -> None:
        """Set `keys` to the attributes that make up the state."""
        self.keys = ["last_epoch", "last_lr"]

    def state_dict(self) -> dict[str, Any]:
        """Return the attributes that `state_keys` names."""
        refuse_capture("a scheduler's state is read")
        self.state_keys()
        state = {key: vars(self)[key] for key in self.keys if key in vars(self)}
        return {key: float(v._value.data.item()) if isinstance(v, Tensor) else v for key, v in state.items()}

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Resume from a `state_dict()`."""
        refuse_capture("a scheduler's state is loaded")
        self.state_keys()
        if missing := [key for key in self.keys if key not in state_dict]:
            raise RuntimeError(f"{type(self).__name__}: the state dict lacks {', '.join(missing)}.")
        vars(self).update({key: state_dict[key] for key in self.keys})
        if unused := [key for key in state_dict if key not in self.keys]:
            warnings.warn(f"{type(self).__name__} does not use {', '.join(unused)}.", stacklevel=2)

    set_dict = set_state_dict

    def _report(self) -> None:
        if self.verbose:
            print(f"Epoch {self.last_epoch}: the learning rate of {type(self).__name__} is {self.last_lr}.")

    def _check_rate(self, rate: Any, name: str = "learning_rate") -> None:
        self._require(isinstance(rate, int | float), f"{name} must be a float", rate, TypeError)
        self._require(rate >= 0, f"{name} must not be negative", rate)

    def _require(self, holds: Any, rule: str, value: Any, error: type[Exception] = ValueError) -> None:
        if not holds:
            raise error(f"{type(self).__name__}: {rule}, but got {value!r}.")

    def _check_count(self, count: Any, name: str, error: type[Exception] = AssertionError) -> None:
        self._require(
            isinstance(count, int) and count > 0, f"{name} must be a positive integer", count, error
        )
