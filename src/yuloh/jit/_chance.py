"""Noticing that a function drew on chance, the time, a file or a thread, which a capture would freeze."""

from __future__ import annotations

import os
import pickle
import random
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np

from .._engine.ir import Undecided
from ._errors import is_users_file

_CLOCKS = ("time", "perf_counter", "monotonic", "process_time", "thread_time", "clock_gettime")
_CLOCK_NAMES = frozenset({*_CLOCKS, *(f"{name}_ns" for name in _CLOCKS)})
_CLOCK_NAMES |= {"now", "utcnow", "today", "localtime", "gmtime", "ctime"}
_INPUTS = frozenset({"input", "open"})
_SUSPECTS = _CLOCK_NAMES | _INPUTS | {"default_rng", "RandomState", "Random", "SystemRandom", "SeedSequence"}
_FILE_READERS = frozenset({"load", "loadtxt", "genfromtxt", "fromfile", "read_text", "read_bytes"})
_FILE_READERS |= {"exists", "isfile", "is_file", "listdir", "glob"}
_SUSPECTS |= _FILE_READERS | {"Thread", "ThreadPoolExecutor", "ThreadPool"}
_SUSPECTS |= {"urandom", "uuid4", "secrets", "randbelow", "randbits", "token_bytes", "token_hex"}


class Generators:
    """The states of Python's and NumPy's generators: the shared ones, and `others`."""

    def __init__(self, others: Iterable[Any]) -> None:
        everyone = [random, np.random, *others]
        self._states = [(own, state_of(own)) for own in everyone if not isinstance(own, random.SystemRandom)]

    def _moved(self) -> list[tuple[Any, Any]]:
        return [pair for pair in self._states if pickle.dumps(state_of(pair[0])) != pickle.dumps(pair[1])]

    def have_moved(self) -> bool:
        return bool(self._moved())

    def restore(self) -> None:
        for generator, state in self._moved():
            if isinstance(generator, np.random.Generator):
                generator.bit_generator.state = state
            else:
                (generator.setstate if hasattr(generator, "setstate") else generator.set_state)(state)


def state_of(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    return generator.getstate() if hasattr(generator, "getstate") else generator.get_state(legacy=False)


def _refuse(frame: FrameType, event: str, called: Any) -> None:
    if event == "call" and frame.f_back and not is_users_file(frame.f_code.co_filename):
        if frame.f_code is threading.Thread.start.__code__:
            raise Undecided("it starts a thread")
        if frame.f_code.co_name in _FILE_READERS and is_users_file(frame.f_back.f_code.co_filename):
            raise Undecided(f"it calls {frame.f_code.co_name}")
    if event != "c_call":
        return
    name, is_direct = called.__name__, is_users_file(frame.f_code.co_filename)
    owner = getattr(called.__self__, "__name__", None)
    if is_direct and name in _CLOCK_NAMES and owner in ("time", "datetime", "date"):
        raise Undecided("it reads the clock")
    if is_direct and (name in _FILE_READERS or (name in _INPUTS and owner in ("builtins", "io", "_io"))):
        raise Undecided(f"it calls {name}")
    is_unseeded = frame.f_code.co_name == "seed" == name and frame.f_locals.get("a", 0) is None
    if called is os.urandom or is_unseeded:
        raise Undecided("it draws random numbers from outside Paddle")


@contextmanager
def refusing(names: Iterable[str]) -> Iterator[None]:
    """Raise where a clock or a new generator is used. That is slow, so `names` must give cause."""
    if not (suspects := _SUSPECTS.intersection(names)):
        yield
        return
    if sys.getprofile() is not None:
        raise Undecided(f"it mentions {min(suspects)}, which cannot be watched while a profiler runs")
    sys.setprofile(_refuse)
    try:
        yield
    finally:
        sys.setprofile(None)
