"""`Shelf`: one device's libraries. Each is opened when first wanted, and must pass a trial for each use."""

from __future__ import annotations

import functools
import threading
import warnings
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from ....base import settings
from ....base.dtypes import DType
from ..device import Device, Problem, Routine
from .cublas import CublasLt
from .cudnn import Cudnn
from .loading import Absent
from .trials import TRIALS, agrees


def nvidia_libraries(cuda_major: int) -> dict[str, Callable[[], Any]]:
    if not settings.gpu_libraries():
        return {}
    return {"cuBLASLt": lambda: CublasLt.open(cuda_major), "cuDNN": lambda: Cudnn.open(cuda_major)}


class Shelf:
    """`current()` makes the device current. Threads may share a shelf."""

    def __init__(
        self,
        device: Device,
        openers: Mapping[str, Callable[[], Any]],
        current: Callable[[], AbstractContextManager[Any]],
    ) -> None:
        self._device, self._openers, self._current = device, dict(openers), current
        self._lock = threading.RLock()  # a trial comes back here for its own routines
        self.opened: dict[str, Any] = {}
        self.faults: dict[str, str] = {}  # why a library was given up
        self._verdicts: dict[tuple[str, DType], bool] = {}
        self._routine = functools.lru_cache(maxsize=4096)(lambda library, problem: library.routine(problem))
        self._refusals = 0

    def routine(self, problem: Problem) -> Routine | None:
        """Return None if our own kernels must do it."""
        with self._lock, self._current():
            if not self.offers(problem.kind, problem.dtype):
                return None
            routine = self._routine(self.opened[TRIALS[problem.kind].library], problem)
            self._refusals += routine is None
            return routine

    def offers(self, kind: str, dtype: DType) -> bool:
        """Tell whether a library is there for such problems, and has passed its trial."""
        name = TRIALS[kind].library
        with self._lock, self._current():
            try:
                if (opener := self._openers.pop(name, None)) is not None:
                    self.opened[name] = opener()
                return name in self.opened and self._passes(kind, dtype)
            except Absent:
                return False
            except MemoryError:  # not the library's fault, so it may try again
                raise
            except Exception as error:
                self.opened.pop(name, None)
                self.faults[name] = fault = str(error).rstrip(". \n") or type(error).__name__
        warnings.warn(
            f"{name} is not working ({fault}), so yuloh's own kernels take its place. Results are right, "
            "but mixed precision is slower.",
            RuntimeWarning,
            stacklevel=2,
        )
        return False

    def _passes(self, kind: str, dtype: DType) -> bool:
        if (key := (kind, dtype)) not in self._verdicts:
            self._verdicts[key], refusals = True, self._refusals
            try:
                if not agrees(self._device, kind, dtype):
                    raise RuntimeError(f"its {dtype.name} {kind} gave a wrong result")
            finally:
                del self._verdicts[key]
            # What declines its trial, as bfloat16 does on an old GPU, has proved nothing.
            self._verdicts[key] = self._refusals == refusals
        return self._verdicts[key]
