"""Optimizers that keep running averages of the parameters. They work in eager mode only."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

from ...autograd import no_grad
from ...framework._modes import static_recorder
from ...optimizer import Optimizer
from ...tensor._capturing import really_called
from ...tensor._conversions import to_tensor
from ...tensor._ops import C
from ...tensor._tensor import Tensor

_CARRY_EVERY = 16384  # steps, after which a running sum moves to a second one, so that it stays accurate


class _Averaging(Optimizer):
    _kept_names: ClassVar[tuple[str, ...]]

    def __init__(self, parameters: Any, name: str | None, learning_rate: float = 0.0) -> None:
        if static_recorder():
            raise NotImplementedError(f"{type(self).__name__} works only in eager mode.")
        super().__init__(learning_rate, parameters, name=name)
        self._kept: dict[Tensor, dict[str, Tensor]] = {}

    def _trained(self) -> list[Tensor]:
        return [
            param for param in self._all_parameters() if not param.stop_gradient and param.grad is not None
        ]

    def minimize(
        self, loss: Tensor, startup_program: Any = None, parameters: Any = None, no_grad_set: Any = None
    ) -> Any:
        """Do a `step`."""
        if parameters is not None or no_grad_set:
            raise NotImplementedError(f"{type(self).__name__}.minimize takes no parameters or no_grad_set.")
        self.step()

    def state_dict(self) -> dict[str, Any]:
        """Return what is kept for each parameter, under Paddle's keys."""
        return {
            f"{param.name}_{name}_0": value
            for param, kept in self._kept.items()
            for name, value in kept.items()
        }

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Resume from a `state_dict()`."""
        keys = {
            param: {name: f"{param.name}_{name}_0" for name in self._kept_names}
            for param in self._all_parameters()
        }
        keys = {param: own for param, own in keys.items() if all(key in state_dict for key in own.values())}
        if stray := state_dict.keys() - {key for own in keys.values() for key in own.values()}:
            raise AssertionError(f"set_state_dict: {min(stray)} is not part of any parameter's whole state.")
        self._kept = {
            param: {name: to_tensor(state_dict[key]) for name, key in own.items()}
            for param, own in keys.items()
        }


class LookAhead(_Averaging):
    """Steps with `inner_optimizer`. Every `k` steps, slow weights move `alpha` of the way to the parameters,
    which then restart from there.
    """

    _kept_names = ("slow",)

    def __init__(
        self, inner_optimizer: Optimizer, alpha: float = 0.5, k: int = 5, name: str | None = None
    ) -> None:
        if inner_optimizer is None or not (0 <= alpha <= 1 and isinstance(k, int) and k > 0):
            raise AssertionError(
                f"LookAhead needs an optimizer, alpha in [0, 1] and a positive k, not {alpha} and {k}."
            )
        super().__init__(inner_optimizer._all_parameters(), name, float(alpha))
        self.inner_optimizer, self.alpha, self.k, self._steps = inner_optimizer, alpha, k, 0

    def step(self) -> None:
        """Take the inner optimizer's step, and on every `k`th the slow one."""
        self.inner_optimizer.step()
        self._follow()

    def minimize(
        self, loss: Tensor, startup_program: Any = None, parameters: Any = None, no_grad_set: Any = None
    ) -> Any:
        """As `step`, through the inner optimizer's `minimize`."""
        result = self.inner_optimizer.minimize(loss, startup_program, parameters, no_grad_set)
        self._follow()
        return result

    @really_called()
    def _follow(self) -> None:
        self._steps += 1
        with no_grad():
            for param in self._trained():
                if param not in self._kept:  # As in Paddle, slow weights start after the first step.
                    self._kept[param] = {"slow": C.assign(param)}
                if self._steps % self.k == 0:
                    kept = self._kept[param]
                    kept["slow"] = self.alpha * param + (1 - self.alpha) * kept["slow"]
                    param.set_value(kept["slow"])


class ModelAverage(_Averaging):
    """Sums the parameters at each `step`, so that `apply` can swap in their recent mean.

    The mean covers the current window and the one before. A window closes when it holds
    `average_window_rate` of all the steps so far, kept between the two limits.
    """

    _kept_names = (
        "sum_1",
        "sum_2",
        "sum_3",
        "restore",
        "num_accumulates",
        "old_num_accumulates",
        "num_updates",
    )

    def __init__(
        self,
        average_window_rate: float,
        parameters: Any = None,
        min_average_window: int = 10000,
        max_average_window: int = 10000,
        name: str | None = None,
    ) -> None:
        super().__init__(parameters, name)
        self.average_window = average_window_rate
        self.min_average_window, self.max_average_window = min_average_window, max_average_window
        self._replaced: list[Tensor] = []

    @really_called()
    def step(self) -> None:
        """Add the parameters that have gradients to the sums."""
        with no_grad():
            for param in self._trained():
                if param not in self._kept:
                    zeros = {
                        name: to_tensor([0]) if "num" in name else C.zeros_like(param)
                        for name in self._kept_names
                    }
                    self._kept[param] = zeros
                self._add(self._kept[param], param)

    def _add(self, kept: dict[str, Tensor], param: Tensor) -> None:
        steps, held = kept["num_updates"].item() + 1, kept["num_accumulates"].item() + 1
        kept["sum_1"] = kept["sum_1"] + param
        if steps % _CARRY_EVERY == 0:
            kept.update(sum_2=kept["sum_2"] + kept["sum_1"], sum_1=C.zeros_like(param))
        if held >= max(
            self.min_average_window, min(self.max_average_window, int(steps * self.average_window))
        ):
            kept.update(
                sum_3=kept["sum_1"] + kept["sum_2"], sum_1=C.zeros_like(param), sum_2=C.zeros_like(param)
            )
            kept["old_num_accumulates"], held = to_tensor([held]), 0
        kept.update(num_updates=to_tensor([steps]), num_accumulates=to_tensor([held]))

    @contextmanager
    def apply(self, executor: Any = None, need_restore: bool = True) -> Iterator[None]:
        """Give the parameters their means in a `with` block, or without `need_restore` until `restore`."""
        with no_grad():
            for param, kept in self._kept.items():
                kept["restore"] = C.assign(param)
                count = (kept["num_accumulates"] + kept["old_num_accumulates"]).item()
                param.set_value((kept["sum_1"] + kept["sum_2"] + kept["sum_3"]) / count)
        self._replaced = list(self._kept)
        try:
            yield
        finally:
            if need_restore:
                self.restore()

    def restore(self, executor: Any = None) -> None:
        """Give back the values that the last `apply` replaced."""
        for param in self._replaced:
            param.set_value(self._kept[param]["restore"])
