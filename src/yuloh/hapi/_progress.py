"""Showing how far a run has come."""

from __future__ import annotations

import time
from numbers import Real
from typing import Any

import numpy as np

from ._callback import Callback, Logs

_BAR_WIDTH = 30


def _duration(seconds: float) -> str:
    if seconds >= 59.5:
        minutes, rest = divmod(round(seconds), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    return f"{seconds:.0f}s" if seconds >= 1 else f"{seconds * 1000:.0f}ms"


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return " ".join(map(_shown, np.ravel(value) if isinstance(value, np.ndarray) else value))
    if isinstance(value, Real):
        return f"{value:.4e}" if 0 < abs(float(value)) < 1e-3 else f"{value:.4f}"
    return str(value)


class _Progress:
    """One pass over a loader, of `total` steps if that is known."""

    def __init__(self, total: int | None, names: list[str], log_freq: int, verbose: int) -> None:
        self.total, self.names, self.log_freq, self.verbose = total, names, log_freq, verbose
        self.steps = self.samples = self.shown_steps = self.shown_width = 0
        self.start = time.monotonic()

    def advance(self, logs: Logs | None) -> None:
        self.steps += 1
        self.samples += (logs or {}).get("batch_size", 1)
        if self.steps % self.log_freq == 0:
            self._show(logs or {})

    def finish(self, logs: Logs | None) -> None:
        if self.steps != self.shown_steps:
            self._show(logs or {})
        if self.verbose == 1 and self.steps:
            print()

    def _show(self, logs: Logs) -> None:
        if not self.verbose:
            return
        step_time = (time.monotonic() - self.start) / self.steps
        head = (
            f"step {self.steps:{len(str(self.total))}}/{self.total}" if self.total else f"step {self.steps}"
        )
        if self.verbose == 1 and self.total:
            head += f" [{'=' * (_BAR_WIDTH * self.steps // self.total):.<{_BAR_WIDTH}}]"
        parts = [head, *(f"{name}: {_shown(logs[name])}" for name in self.names if name in logs)]
        if self.total and self.steps < self.total:
            parts.append(f"ETA: {_duration(step_time * (self.total - self.steps))}")
        parts.append(f"{_duration(step_time)}/step")
        if self.verbose > 2 and step_time:
            parts.append(f"{self.samples / self.steps / step_time:.1f} samples/s")
        line = " - ".join(parts)
        if self.verbose == 1:
            print("\r" + line.ljust(self.shown_width), end="", flush=True)
        else:
            print(line, flush=True)
        self.shown_steps, self.shown_width = self.steps, len(line)


class ProgBarLogger(Callback):
    """Prints the loss, the metrics and the time left every `log_freq` steps.

    `verbose` is 0 for nothing, 1 for a bar, 2 for a line each time, and 3 for lines with the throughput.
    """

    def __init__(self, log_freq: int = 1, verbose: int = 2) -> None:
        super().__init__()
        if log_freq < 1:
            raise ValueError(f"ProgBarLogger: log_freq is {log_freq}, but must be at least 1.")
        self.log_freq, self.verbose = log_freq, verbose
        self.epochs = self.steps = None

    def _say(self, text: str) -> None:
        if self.verbose:
            print(text, flush=True)

    def _begin(self, text: str, run: Logs) -> None:
        self._say(text)
        self._progress = _Progress(run.get("steps"), run.get("metrics", []), self.log_freq, self.verbose)

    def on_epoch_begin(self, epoch: int | None = None, logs: Logs | None = None) -> None:
        self.epochs, self.steps = self.params["epochs"], self.params["steps"]
        self._begin(f"Epoch {(epoch or 0) + 1}/{self.epochs}", self.params)

    def on_eval_begin(self, logs: Logs | None = None) -> None:
        self._begin("Eval begin...", logs or {})

    def on_predict_begin(self, logs: Logs | None = None) -> None:
        self._begin("Predict begin...", logs or {})

    def on_train_batch_end(self, step: int, logs: Logs | None = None) -> None:
        self._progress.advance(logs)

    on_eval_batch_end = on_predict_batch_end = on_train_batch_end

    def on_epoch_end(self, epoch: int, logs: Logs | None = None) -> None:
        self._progress.finish(logs)

    def on_eval_end(self, logs: Logs | None = None) -> None:
        self._progress.finish(logs)
        self._say(f"Eval samples: {self._progress.samples}")

    def on_predict_end(self, logs: Logs | None = None) -> None:
        self._progress.finish(logs)
        self._say(f"Predict samples: {self._progress.samples}")
