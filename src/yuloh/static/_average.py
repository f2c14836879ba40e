"""`ExponentialMovingAverage`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .._engine.base.dtypes import FLOATS
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ..tensor._writing import assign
from ._defaults import default_main_program
from ._scope import DenseTensor, global_scope
from ._variables import create_training_state


def _elements(variable: Any) -> DenseTensor:
    return DenseTensor(global_scope()._holder(variable)._value)


class ExponentialMovingAverage:
    """Averages of the default program's parameters, in which each step's weight falls by `decay`.

    With `thres_steps`, a variable that counts steps, the decay is at most `(1 + steps) / (10 + steps)`.
    Untrained parameters, such as a batch norm's statistics, count too, unless `do_model_average` is off.
    """

    def __init__(
        self, decay: float = 0.999, thres_steps: Tensor | None = None, name: str | None = None
    ) -> None:
        self._decay, self._thres_steps, self._name = decay, thres_steps, name or ""
        self._steps = create_training_state(f"{self._name}ema_steps", [1], "int64")
        self._last_decay = create_training_state(f"{self._name}ema_decay", [1], "float32")
        self._averages: dict[Tensor, Tensor] = {}
        self._untrained: set[Tensor] = set()
        for parameter in default_main_program().all_parameters():
            if parameter.do_model_average is False or parameter._value.dtype not in FLOATS:
                continue
            if not parameter.trainable:
                self._untrained.add(parameter)
            self._averages[parameter] = create_training_state(
                f"{self._name}{parameter.name}_ema",
                parameter.shape,
                parameter.dtype,
                None if parameter.trainable else self._steps.name,
            )
        # Older checkpoints have no averages of untrained parameters, which then start later than the rest.
        self._untrained_steps = create_training_state(
            f"{self._name}ema_untrained_steps", [1], "int64", self._steps.name
        )
        self._kept: dict[Tensor, Any] = {}

    def update(self) -> None:
        """Add the averaging to the program. Call this after `minimize`."""
        decay = C.full([], self._decay, "float32")
        if self._thres_steps is not None:
            steps = C.cast(C.reshape(self._thres_steps, []), "float32")
            decay = C.minimum(decay, (steps + 1.0) / (steps + 10.0))
        for count in (self._steps, self._untrained_steps):
            assign(count + 1, count)
        assign(C.reshape(decay, [1]), self._last_decay)
        for parameter, average in self._averages.items():
            share = C.cast(decay, average.dtype)
            assign(average * share + C.share_data(parameter) * (1.0 - share), average)

    @contextmanager
    def apply(self, executor: Any, need_restore: bool = True) -> Iterator[None]:
        """Give the parameters their averages, corrected for having started at zero, inside the block."""
        trained_steps, untrained_steps, decay = (
            np.array(_elements(item)).item()
            for item in (self._steps, self._untrained_steps, self._last_decay)
        )
        self._kept = {parameter: np.array(_elements(parameter)) for parameter in self._averages}
        for parameter, average in self._averages.items():
            if parameter in self._untrained and not untrained_steps:
                continue
            steps = untrained_steps if parameter in self._untrained else trained_steps
            data = np.array(_elements(average))
            _elements(parameter).set((data / (1 - decay**steps if steps else 1)).astype(data.dtype))
        try:
            yield
        finally:
            if need_restore:
                self.restore(executor)

    def restore(self, executor: Any) -> None:
        """Give the parameters back what they held before `apply`."""
        for parameter, data in self._kept.items():
            _elements(parameter).set(data)
