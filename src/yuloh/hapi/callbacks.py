"""The callbacks that save, schedule and stop training."""

from __future__ import annotations

import math
import os
import warnings
from typing import Any

import numpy as np

from ..optimizer import lr as _lr
from ._callback import Callback
from ._callback import Logs as _Logs
from ._dashboards import VisualDL, WandbCallback
from ._progress import ProgBarLogger

__all__ = [
    "Callback",
    "EarlyStopping",
    "LRScheduler",
    "ModelCheckpoint",
    "ProgBarLogger",
    "ReduceLROnPlateau",
    "VisualDL",
    "WandbCallback",
]


class ModelCheckpoint(Callback):
    """Saves as `save_dir`/EPOCH every `save_freq` epochs from epoch 0, and at last as `save_dir`/final."""

    def __init__(self, save_freq: int = 1, save_dir: str | None = None) -> None:
        super().__init__()
        if save_dir and save_freq < 1:
            raise ValueError(f"ModelCheckpoint: save_freq is {save_freq}, but must be at least 1.")
        self.save_freq, self.save_dir = save_freq, save_dir

    def on_epoch_begin(self, epoch: int | None = None, logs: _Logs | None = None) -> None:
        self.epoch = epoch

    def on_epoch_end(self, epoch: int, logs: _Logs | None = None) -> None:
        if self.save_dir and epoch % self.save_freq == 0:
            self._save(os.path.join(self.save_dir, str(epoch)))

    def on_train_end(self, logs: _Logs | None = None) -> None:
        if self.save_dir:
            self._save(os.path.join(self.save_dir, "final"))

    def _save(self, path: str) -> None:
        self.model.save(path)
        print(f"Saved {os.path.abspath(path)}")


class LRScheduler(Callback):
    """Steps the optimizer's scheduler, if it has one, after each batch or else after each epoch."""

    def __init__(self, by_step: bool = True, by_epoch: bool = False) -> None:
        super().__init__()
        if by_step and by_epoch:
            raise ValueError("LRScheduler: by_step and by_epoch are both set. Pass by_step=False.")
        self.by_step, self.by_epoch = by_step, by_epoch

    def on_train_batch_end(self, step: int, logs: _Logs | None = None) -> None:
        if self.by_step:
            self._step()

    def on_epoch_end(self, epoch: int, logs: _Logs | None = None) -> None:
        if self.by_epoch:
            self._step()

    def _step(self) -> None:
        if isinstance(rate := getattr(self.model._optimizer, "_learning_rate", None), _lr.LRScheduler):
            rate.step()


class _Watcher(Callback):
    """Follows one value of the evaluations' logs."""

    def __init__(self, monitor: str, mode: str, min_delta: float, patience: int, verbose: int) -> None:
        super().__init__()
        if mode not in ("auto", "min", "max"):
            warnings.warn(f"{type(self).__name__} has no mode {mode!r}, and uses 'auto'.", stacklevel=3)
            mode = "auto"
        self.monitor, self.mode, self.min_delta = monitor, mode, min_delta
        self.patience, self.verbose = patience, verbose
        self._sign = 1 if mode == "max" or (mode == "auto" and "acc" in monitor) else -1

    def _read(self, logs: _Logs | None) -> float | None:
        if logs and self.monitor in logs:
            return float(np.ravel(logs[self.monitor])[0])
        warnings.warn(
            f"{type(self).__name__} watches {self.monitor!r}, but the logs have only {[*(logs or ())]}.",
            stacklevel=2,
        )
        return None

    def _improves(self, value: float, best: float) -> bool:
        return self._sign * value - self.min_delta > self._sign * best


class EarlyStopping(_Watcher):
    """Stops training when `monitor` has gone `patience` evaluations without gaining more than `min_delta`.

    `mode` is "min", "max", or "auto", which maximises names that contain "acc". The first value to beat is
    `baseline`. If `fit` has a `save_dir`, the best model so far is kept there as best_model.
    """

    def __init__(
        self,
        monitor: str = "loss",
        mode: str = "auto",
        patience: int = 0,
        verbose: int = 1,
        min_delta: float = 0,
        baseline: float | None = None,
        save_best_model: bool = True,
    ) -> None:
        super().__init__(monitor, mode, abs(min_delta), patience, verbose)
        self.baseline, self.save_best_model = baseline, save_best_model
        self.save_dir: Any = None
        self.stopped_epoch = 0
        self._reset()

    def _reset(self) -> None:
        self.wait_epoch = 0
        self.best_value = -self._sign * math.inf if self.baseline is None else self.baseline

    def on_train_begin(self, logs: _Logs | None = None) -> None:
        self._reset()

    def on_eval_end(self, logs: _Logs | None = None) -> None:
        if (value := self._read(logs)) is None:
            return
        self.wait_epoch += 1
        self.stopped_epoch += 1
        if self._improves(value, self.best_value):
            self.best_value, self.wait_epoch = value, 0
            if self.save_best_model and self.save_dir is not None:
                self.model.save(os.path.join(self.save_dir, "best_model"))
        if self.wait_epoch >= self.patience:
            self.model.stop_training = True
            if self.verbose:
                print(f"Stopping early. The best {self.monitor} was {self.best_value:g}.")


class ReduceLROnPlateau(_Watcher):
    """Multiplies the learning rate by `factor` when `monitor` has not improved for `patience` evaluations.

    It then waits `cooldown` evaluations before it counts again. The rate must be a number, not a scheduler.
    """

    def __init__(
        self,
        monitor: str = "loss",
        factor: float = 0.1,
        patience: int = 10,
        verbose: int = 1,
        mode: str = "auto",
        min_delta: float = 0.0001,
        cooldown: int = 0,
        min_lr: float = 0,
    ) -> None:
        super().__init__(monitor, mode, min_delta, patience, verbose)
        if factor >= 1:
            raise ValueError(f"ReduceLROnPlateau: factor is {factor}, but must be less than 1.")
        self.factor, self.cooldown, self.min_lr, self.epoch = factor, cooldown, min_lr, 0
        self._reset()

    def _reset(self) -> None:
        self.best, self.cooldown_counter, self.wait = -self._sign * math.inf, 0, 0

    def on_train_begin(self, logs: _Logs | None = None) -> None:
        self._reset()

    def in_cooldown(self) -> bool:
        """Return whether the rate was lowered too recently to count evaluations."""
        return self.cooldown_counter > 0

    def on_eval_end(self, logs: _Logs | None = None) -> None:
        if (value := self._read(logs)) is None:
            return
        optimizer = self.model._optimizer
        if isinstance(optimizer._learning_rate, _lr.LRScheduler):
            warnings.warn("ReduceLROnPlateau does nothing, because a scheduler sets the rate.", stacklevel=2)
            return
        self.epoch += 1
        self.cooldown_counter = max(0, self.cooldown_counter - 1)
        if self._improves(value, self.best):
            self.best, self.wait = value, 0
        elif not self.in_cooldown():
            self.wait += 1
            if self.wait >= self.patience and optimizer.get_lr() > self.min_lr:
                optimizer.set_lr(max(optimizer.get_lr() * self.factor, self.min_lr))
                self.cooldown_counter, self.wait = self.cooldown, 0
                if self.verbose:
                    print(f"The learning rate is {optimizer.get_lr():g} after evaluation {self.epoch}.")
