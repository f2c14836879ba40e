"""`ExponentialMovingAverage`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ..tensor._writing import assign
from ._defaults import default_main_program
from ._scope import DenseTensor, global_scope
from ._variables import create_training_state


def _elements(variable: Any) -> DenseTensor:
    return DenseTensor(global_scope()._holder(variable)._value)


class ExponentialMovingAverage:
    """Averages of the default program's trainable parameters, in which each step's weight falls by `decay`.

    With `thres_steps`, a variable that counts steps, the decay is at most `(1 + steps) / (10 + steps)`.
    """

    def __init__(
        self, decay: float = 0.999, thres_steps: Tensor | None = None, name: str | None = None
    ) -> None:
        self._decay, self._thres_steps, self._name = decay, thres_steps, name or ""
        self._steps = create_training_state(f"{self._name}ema_steps", [1], "int64")
        self._last_decay = create_training_state(f"{self._name}ema_decay", [1], "float32")
        self._averages = {
            parameter: create_training_state(
                f"{self._name}{parameter.name}_ema", parameter.shape, parameter.dtype
            )
            for parameter in default_main_program().all_parameters()
            if parameter.do_model_average is not False and parameter.trainable
        }
        self._kept: dict[Tensor, Any] = {}

    def update(self) -> None:
        """Add the averaging to the program. Call this after `minimize`."""
        decay = C.full([], self._decay, "float32")
        if self._thres_steps is not None:
            steps = C.cast(C.reshape(self._thres_steps, []), "float32")
            decay = C.minimum(decay, (steps + 1.0) / (steps + 10.0))
        assign(self._steps + 1, self._steps)
        assign(C.reshape(decay, [1]), self._last_decay)
        for parameter, average in self._averages.items():
            share = C.cast(decay, average.dtype)
            assign(average * share + C.share_data(parameter) * (1.0 - share), average)

    @contextmanager
    def apply(self, executor: Any, need_restore: bool = True) -> Iterator[None]:
        """Give the parameters their averages, corrected for having started at zero, inside the block."""
        steps, decay = (np.array(_elements(item)).item() for item in (self._steps, self._last_decay))
        self._kept = {parameter: np.array(_elements(parameter)) for parameter in self._averages}
        for parameter, average in self._averages.items():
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
