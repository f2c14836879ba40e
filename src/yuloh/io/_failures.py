"""Carrying an error from a worker process to the loader's."""

from __future__ import annotations

import contextlib
import pickle
import traceback


class _WorkerTraceback(Exception):
    """Shows where in a worker an error was raised."""


class Failure:
    """The reply when making a batch raised an error."""

    def __init__(self, error: BaseException) -> None:
        self._trace = "".join(traceback.format_exception(error))
        self._stand_in = _nearest_builtin(error)
        self._pickled = b""
        with contextlib.suppress(Exception):
            if _is_an_error(type(error)) and str(pickle.loads(pickled := pickle.dumps(error))) == str(error):
                self._pickled = pickled

    def error(self, worker: int) -> Exception:
        """Return the error itself if this process can rebuild it, and otherwise one that describes it."""
        try:
            error = pickle.loads(self._pickled)
        except Exception:
            error = self._stand_in
        error.__cause__ = _WorkerTraceback(f"in DataLoader worker {worker}\n{self._trace}")
        return error


def _is_an_error(kind: type) -> bool:
    """The others would end the caller's loop, or its program, as if all were well."""
    return issubclass(kind, Exception) and not issubclass(kind, StopIteration)


def _nearest_builtin(error: BaseException) -> Exception:
    message = type(error).__name__
    with contextlib.suppress(Exception):
        message += f": {error}"
    for base in type(error).__mro__ if _is_an_error(type(error)) else ():
        if base.__module__ == "builtins" and issubclass(base, Exception):
            with contextlib.suppress(TypeError):
                return base(message)
    return RuntimeError(message)
