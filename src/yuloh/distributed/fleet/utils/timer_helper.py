"""Named stopwatches. Fleet itself starts none of them."""

from __future__ import annotations

import time
from collections.abc import Iterable

from .... import device
from .log_util import logger


class _Timer:
    """Adds up the seconds between each `start` and `stop`, waiting for the device at both."""

    def __init__(self, name: str) -> None:
        self.name, self.elapsed_, self.started_ = name, 0.0, False

    def _now(self) -> float:
        if device.cuda.device_count():
            device.synchronize()
        return time.perf_counter()

    def start(self) -> None:
        if self.started_:
            raise AssertionError(f"The timer {self.name} is already running.")
        self.start_time, self.started_ = self._now(), True

    def stop(self) -> None:
        if not self.started_:
            raise AssertionError(f"The timer {self.name} is not running.")
        self.elapsed_, self.started_ = self.elapsed_ + self._now() - self.start_time, False

    def reset(self) -> None:
        self.elapsed_, self.started_ = 0.0, False

    def elapsed(self, reset: bool = True) -> float:
        if was_running := self.started_:
            self.stop()
        seconds = self.elapsed_
        if reset:
            self.reset()
        if was_running:
            self.start()
        return seconds


_GPUEventTimer = _Timer


class Timers:
    """Calling this with a name returns that timer, which is made if it is new."""

    def __init__(self) -> None:
        self.timers: dict[str, _Timer] = {}

    def __call__(self, name: str, use_event: bool = False) -> _Timer:
        return self.timers.setdefault(name, _Timer(name))

    def log(self, names: Iterable[str], normalizer: float = 1.0, reset: bool = True) -> None:
        """Log these timers' milliseconds, divided by `normalizer`."""
        times = (f"{name}: {self.timers[name].elapsed(reset) * 1000 / normalizer:.2f}" for name in names)
        logger.info(" | ".join(["time (ms)", *times]))


_timers: list[Timers] = []


def is_timer_initialized() -> bool:
    """Return whether `set_timers` has been called."""
    return bool(_timers)


def set_timers() -> None:
    """Make the process's timers."""
    if _timers:
        raise AssertionError("set_timers has already been called.")
    _timers.append(Timers())


def get_timers() -> Timers:
    """Return the process's timers."""
    if not _timers:
        raise AssertionError("There are no timers. Call set_timers first.")
    return _timers[0]
