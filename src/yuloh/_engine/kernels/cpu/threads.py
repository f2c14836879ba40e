"""Each operating system's threads, locks and condition variables, as calls in the kernel language.

A lock and a condition variable get OBJECT_WORDS zeroed words each. The largest are macOS's lock, at 64 bytes,
and the 48 bytes of glibc's and macOS's condition variables. None needs more than a word's alignment.
"""

from __future__ import annotations

from collections.abc import Callable

from ...base.dtypes import INT32
from .. import lang
from ..lang import Expr

OBJECT_WORDS = 16

_SPINS_BEFORE_YIELD = 2_000
_INT = lang.Type(INT32)


def _word(number: int) -> Expr:
    return lang.constant(number, lang.INDEX)


def _int(number: int) -> Expr:
    return lang.constant(number, _INT)


class Posix:
    def prepare(self, lock: Expr, condition: Expr) -> None:
        lang.call("pthread_mutex_init", _INT, lock, _word(0))
        lang.call("pthread_cond_init", _INT, condition, _word(0))

    def dispose(self, lock: Expr, condition: Expr) -> None:
        lang.call("pthread_cond_destroy", _INT, condition)
        lang.call("pthread_mutex_destroy", _INT, lock)

    def lock(self, lock: Expr) -> None:
        lang.call("pthread_mutex_lock", _INT, lock)

    def unlock(self, lock: Expr) -> None:
        lang.call("pthread_mutex_unlock", _INT, lock)

    def sleep(self, condition: Expr, lock: Expr) -> None:
        lang.call("pthread_cond_wait", _INT, condition, lock)

    def wake_all(self, condition: Expr) -> None:
        lang.call("pthread_cond_broadcast", _INT, condition)

    def yield_core(self) -> None:
        lang.call("sched_yield", _INT)

    def spawn(self, handle: Expr, function: Expr, argument: Expr) -> Expr:
        """Start a thread, store it at `handle`, and return whether the system allowed it."""
        return lang.call("pthread_create", _INT, handle, _word(0), function, argument) == 0

    def join(self, thread: Expr) -> None:
        lang.call("pthread_join", _INT, thread, _word(0))


class Windows:
    _FOR_EVER = -1

    def prepare(self, lock: Expr, condition: Expr) -> None:
        lang.call("InitializeSRWLock", lang.VOID, lock)
        lang.call("InitializeConditionVariable", lang.VOID, condition)

    def dispose(self, lock: Expr, condition: Expr) -> None:
        """Neither holds any resource."""

    def lock(self, lock: Expr) -> None:
        lang.call("AcquireSRWLockExclusive", lang.VOID, lock)

    def unlock(self, lock: Expr) -> None:
        lang.call("ReleaseSRWLockExclusive", lang.VOID, lock)

    def sleep(self, condition: Expr, lock: Expr) -> None:
        lang.call("SleepConditionVariableSRW", _INT, condition, lock, _int(self._FOR_EVER), _int(0))

    def wake_all(self, condition: Expr) -> None:
        lang.call("WakeAllConditionVariable", lang.VOID, condition)

    def yield_core(self) -> None:
        lang.call("SwitchToThread", _INT)

    def spawn(self, handle: Expr, function: Expr, argument: Expr) -> Expr:
        thread = lang.call(
            "CreateThread", lang.INDEX, _word(0), _word(0), function, argument, _int(0), _word(0)
        )
        lang.store(handle, thread)
        return thread != 0

    def join(self, thread: Expr) -> None:
        lang.call("WaitForSingleObject", _INT, thread, _int(self._FOR_EVER))
        lang.call("CloseHandle", _INT, thread)


System = Posix | Windows


def system_of(triple: str) -> System:
    return Windows() if "windows" in triple or "mingw" in triple else Posix()


def wait_while(system: System, condition: Callable[[], Expr]) -> None:
    spins = lang.Variable(0)
    with lang.while_(condition):
        lang.spin_hint()
        spins.value += 1
        with lang.when(spins.value > _SPINS_BEFORE_YIELD):
            system.yield_core()
