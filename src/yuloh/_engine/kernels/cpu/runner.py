"""The generated code that runs a table of kernel calls on a team of threads.

A table is 64-bit words. Each call is a header (see below) and then its arguments. An argument whose bit is
set in the header's mask is a place: a base address's number, shifted up by OFFSET_BITS, plus a byte offset.

Every thread walks the whole table. A call's work is cut into chunks, and each thread has a share of them,
which keeps data in its own cache from one call to the next. A thread that finishes its share takes from the
others'. A call is over when its chunks are done, whoever did them, so a thread that wakes late or loses its
core holds nobody up unless it is inside a chunk.

In C, where every pointer is to `int64_t`, the functions are:

    run_alone(table, end, bases)
    start(team, size, walk, work)    `team` is `team_words(size)` zeroed words
    lead(table, end, bases, team)    by one thread at a time
    stop(team)                       joins the threads; never in a forked child, which has none of them
"""

from __future__ import annotations

import functools
from collections.abc import Callable

from ...base.dtypes import INT64
from .. import lang
from ..lang import Expr
from .threads import OBJECT_WORDS, System, system_of, wait_while

FUNCTION, ITEMS, CHUNKS, ARGUMENT_COUNT, PLACE_MASK, HEADER_WORDS = range(6)
MAX_ARGUMENTS = 128  # only the first 63 may be places
OFFSET_BITS = 42
CONTEXT = (-1, -2)  # where, before its arguments, a kernel finds the addresses of its call and of the bases

# A team is an array of words. Fields that different threads write lie a cache-line pair apart.
_LINE = 16
_SIZE, _WALK, _TABLE, _TABLE_END, _BASES, _STARTED = range(6)
_JOB, _OPEN, _INSIDE, _DONE, _SLEEPERS, _NEXT_MEMBER, _LOCK = range(_LINE, 8 * _LINE, _LINE)
_STOPPING = _JOB + 1  # workers read it with the job, so it costs them no other line
_CONDITION, _CURSORS = _LOCK + OBJECT_WORDS, _LOCK + 2 * OBJECT_WORDS

_SPINS_BEFORE_SLEEP = 20_000  # some hundreds of microseconds: longer than Python takes between segments
_WORDS = lang.pointer_to(INT64)


def functions(triple: str) -> dict[str, tuple[tuple[lang.Type, ...], Callable[..., None]]]:
    """Return each function's parameter types and builder for a target, by name."""
    system = system_of(triple)
    return {
        "run_alone": ((_WORDS, lang.INDEX, _WORDS), _run_alone),
        "start": ((_WORDS, lang.INDEX, lang.INDEX, lang.INDEX), functools.partial(_start, system)),
        "lead": ((_WORDS, lang.INDEX, _WORDS, _WORDS), functools.partial(_lead, system)),
        "stop": ((_WORDS,), functools.partial(_stop, system)),
        "walk": ((_WORDS, lang.INDEX), functools.partial(_walk, system)),
        "work": ((_WORDS,), functools.partial(_work, system)),
    }


def team_words(size: int) -> int:
    """Each member adds a line for its cursor and, after all the cursors, a word for its thread."""
    return _CURSORS + size * (_LINE + 1)


def _handles(team: Expr) -> Expr:
    return team + _CURSORS + lang.load(team + _SIZE) * _LINE


def _read(word: Expr) -> Expr:
    return lang.atomic("load", word)


def _resolve_arguments(call: Expr, bases: Expr, own: Expr | None, arguments: Expr) -> None:
    mask = lang.Variable(lang.load(call + PLACE_MASK))
    for index in lang.loop(lang.load(call + ARGUMENT_COUNT)):
        word = lang.Variable(lang.load(call + HEADER_WORDS + index))
        with lang.when((mask.value & 1) != 0):
            number = word.value >> OFFSET_BITS
            base = lang.load((bases if own is None else lang.where(number < 0, own, bases)) + number)
            word.value = base + (word.value & (1 << OFFSET_BITS) - 1)
        lang.store(arguments + index, word.value)
        mask.value >>= 1


def _each_call(
    table: Expr, end: Expr, bases: Expr, run: Callable[[Expr, Expr], None], own: Expr | None = None
) -> None:
    arguments = lang.local_array(INT64, len(CONTEXT) + MAX_ARGUMENTS) + len(CONTEXT)
    call = lang.Variable(table)
    with lang.while_(lambda: lang.address_of(call.value) < end):
        for word, pointer in zip(CONTEXT, (call.value, bases), strict=True):
            lang.store(arguments + word, lang.address_of(pointer))
        _resolve_arguments(call.value, bases, own, arguments)
        run(call.value, arguments)
        call.value += HEADER_WORDS + lang.load(call.value + ARGUMENT_COUNT)


def _run_alone(table: Expr, end: Expr, bases: Expr) -> None:
    """Run the calls from `table` up to the address `end` on this thread."""
    run_calls(table, end, bases, None)


def run_calls(table: Expr, end: Expr, bases: Expr, own: Expr | None) -> None:
    """As `_run_alone`. A place whose base has a negative number finds it at that index from `own`."""

    def run(call: Expr, arguments: Expr) -> None:
        zero = lang.constant(0, lang.INDEX)
        lang.call(lang.load(call + FUNCTION), lang.VOID, arguments, zero, lang.load(call + ITEMS), zero)

    _each_call(table, end, bases, run, own)


def _walk(system: System, team: Expr, member: Expr) -> None:
    """One member's pass over the team's current table."""
    size = lang.load(team + _SIZE)
    # Chunks are numbered through the whole table, so cursors and the done count only ever rise.
    first = lang.Variable(0)

    def run(call: Expr, arguments: Expr) -> None:
        items, chunks = lang.load(call + ITEMS), lang.load(call + CHUNKS)
        finished = lang.Variable(0)
        for turn in lang.loop(lang.minimum(size, chunks)):
            sharers = lang.minimum(size, chunks)
            owner = (member + turn) % sharers
            cursor = team + _CURSORS + owner * _LINE
            start, stop = (first.value + chunks * index // sharers for index in (owner, owner + 1))
            # Members without a share leave small calls to those that have their data.
            seen = lang.Variable(lang.where(member < sharers, _read(cursor), stop))
            with lang.while_(lambda: seen.value < stop):
                claim = lang.maximum(seen.value, start)
                with lang.when(lang.atomic("compare_exchange", cursor, seen.value, claim + 1) == seen.value):
                    begin, end = (items * (chunk - first.value) // chunks for chunk in (claim, claim + 1))
                    lang.call(lang.load(call + FUNCTION), lang.VOID, arguments, begin, end, member)
                    finished.value += 1
                seen.value = _read(cursor)
        with lang.when(finished.value > 0):
            lang.atomic("add", team + _DONE, finished.value)
        first.value += chunks
        wait_while(system, lambda: _read(team + _DONE) < first.value)

    table, bases = (lang.pointer_at(lang.load(team + field), INT64) for field in (_TABLE, _BASES))
    _each_call(table, lang.load(team + _TABLE_END), bases, run)


def _announce_job(system: System, team: Expr) -> None:
    lang.atomic("add", team + _JOB, 1)
    with lang.when(_read(team + _SLEEPERS) > 0):
        system.lock(team + _LOCK)
        system.unlock(team + _LOCK)
        system.wake_all(team + _CONDITION)


def _lead(system: System, table: Expr, end: Expr, bases: Expr, team: Expr) -> None:
    """Run a table as member 0, with whichever workers turn up."""
    for field, word in (
        (_TABLE, lang.address_of(table)),
        (_TABLE_END, end),
        (_BASES, lang.address_of(bases)),
    ):
        lang.store(team + field, word)
    lang.store(team + _DONE, 0)
    for member in lang.loop(lang.load(team + _SIZE)):
        lang.store(team + _CURSORS + member * _LINE, 0)
    lang.atomic("exchange", team + _OPEN, 1)
    _announce_job(system, team)
    lang.call(lang.load(team + _WALK), lang.VOID, team, lang.constant(0, lang.INDEX))
    # The caller may free the table once nobody is inside it.
    lang.atomic("exchange", team + _OPEN, 0)
    wait_while(system, lambda: _read(team + _INSIDE) > 0)


def _work(system: System, team: Expr) -> None:
    """A worker thread's life: wait for a job, join in if it is still open, and wait again."""
    member = lang.atomic("add", team + _NEXT_MEMBER, 1) + 1
    last_job = lang.Variable(0)

    def idle() -> Expr:
        return _read(team + _JOB) == last_job.value

    with lang.while_(lambda: _read(team + _STOPPING) == 0):
        spins = lang.Variable(0)
        with lang.while_(lambda: idle() & (spins.value < _SPINS_BEFORE_SLEEP)):
            lang.spin_hint()
            spins.value += 1
        with lang.when(idle()):
            system.lock(team + _LOCK)
            lang.atomic("add", team + _SLEEPERS, 1)
            with lang.while_(idle):
                system.sleep(team + _CONDITION, team + _LOCK)
            lang.atomic("add", team + _SLEEPERS, -1)
            system.unlock(team + _LOCK)
        last_job.value = _read(team + _JOB)
        lang.atomic("add", team + _INSIDE, 1)
        with lang.when(_read(team + _OPEN) != 0):
            lang.call(lang.load(team + _WALK), lang.VOID, team, member)
        lang.atomic("add", team + _INSIDE, -1)


def _start(system: System, team: Expr, size: Expr, walk: Expr, work: Expr) -> None:
    lang.store(team + _SIZE, size)
    lang.store(team + _WALK, walk)
    system.prepare(team + _LOCK, team + _CONDITION)
    started = lang.Variable(0)
    for _ in lang.loop(size - 1):
        # If the system refuses a thread, the members that exist take its share.
        with lang.when(system.spawn(_handles(team) + started.value, work, team)):
            started.value += 1
    lang.store(team + _STARTED, started.value)


def _stop(system: System, team: Expr) -> None:
    lang.atomic("exchange", team + _STOPPING, 1)
    _announce_job(system, team)
    for index in lang.loop(lang.load(team + _STARTED)):
        system.join(lang.load(_handles(team) + index))
    system.dispose(team + _LOCK, team + _CONDITION)
