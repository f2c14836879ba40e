"""Keeping a signal from one thread for a while. The host's handlers stay as they are."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def blocked(name: str) -> Iterator[None]:
    """A process that is forked meanwhile starts with the signal blocked."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.Signals[name]])
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def without_sigpipe() -> Iterator[None]:
    """Make a write to a dead process an error, even in a host that does not ignore SIGPIPE."""
    if sys.platform == "win32" or signal.getsignal(signal.SIGPIPE) == signal.SIG_IGN:
        yield
        return
    with blocked("SIGPIPE"):
        try:
            yield
        finally:
            if signal.SIGPIPE in signal.sigpending():
                signal.sigwait([signal.SIGPIPE])
