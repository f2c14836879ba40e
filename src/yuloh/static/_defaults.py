"""Static mode, and the programs that it writes to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from .._engine.capture.cells import diverting
from .._engine.ir.schema import stand_in
from ..framework import _modes
from ._open_sizes import like_minus_one
from ._program import Program

_defaults = [(Program(), Program())]


def _select() -> None:
    main, startup = _defaults[-1]
    main._recorder.startup = startup._recorder
    stand_in(main._recorder)


def enable_static() -> None:
    """From now on, calling an op adds it to the default main program, for an `Executor` to run later."""
    if _modes.static_recorder() is None:
        _modes.static_mode.enter_context(diverting())
        _modes.static_mode.enter_context(like_minus_one())
        _select()


def default_main_program() -> Program:
    """Return the program that ops are added to."""
    return _defaults[-1][0]


def default_startup_program() -> Program:
    """Return the program that gives new parameters their first values."""
    return _defaults[-1][1]


@contextmanager
def program_guard(main_program: Program, startup_program: Program | None = None) -> Iterator[None]:
    """Make these the default programs inside the block."""
    pair = main_program, default_startup_program() if startup_program is None else startup_program
    for program in pair:
        if not isinstance(program, Program):
            raise TypeError(f"program_guard takes Programs, not {type(program).__name__}.")
    _defaults.append(pair)
    try:
        if _modes.static_recorder():
            _select()
        yield
    finally:
        _defaults.pop()
        if _modes.static_recorder():
            _select()


@contextmanager
def name_scope(prefix: str | None = None) -> Iterator[None]:
    """Group ops for the reader of the code. It changes no name and no result."""
    if not prefix:
        raise AssertionError("name_scope needs a prefix.")
    yield


@contextmanager
def device_guard(device: str | None = None) -> Iterator[None]:
    """Check the name of a device. The block's ops run where the `Executor` does, like all others."""
    if device and not re.fullmatch(r"cpu|gpu(:(\d+|all))?", str(device)):
        raise ValueError(
            f"device_guard: the device must be 'cpu', 'gpu', 'gpu:N' or 'gpu:all', not {device!r}."
        )
    yield
