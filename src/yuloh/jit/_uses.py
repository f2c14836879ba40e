"""Which names a function's code reads, and which it only writes. In doubt, a name counts as read."""

from __future__ import annotations

import dis
import enum
import functools
import itertools
from collections.abc import Iterator, Sequence
from types import CodeType
from typing import NamedTuple


class Use(enum.IntEnum):
    """How much the code depends on what a name holds. Each takes in those before it."""

    NONE = 0
    STORE = 1  # a = 1
    UPDATE = 2  # a += 1
    FILL = 3  # a.append(1), a[0] = 1
    TALLY = 4  # a[0] += 1
    READ = 5


class Uses(NamedTuple):
    globals: dict[str, Use]
    cells: dict[str, Use]
    attributes: dict[str, Use]
    stored: set[str]  # attributes that are assigned to
    imports: set[str]


ANY_ATTRIBUTE = "*"  # among the attributes, if the code computes a name

_FILLERS = frozenset({"append", "extend", "add"})
_REFLECTION = frozenset({"vars", "__dict__", "attrgetter", "asdict", "astuple", "deepcopy"})
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR")
_SIMPLE_LOADS = ("LOAD_CONST", "LOAD_SMALL_INT", "LOAD_FAST", "LOAD_FAST_BORROW", "LOAD_DEREF", "LOAD_GLOBAL")
_PADDING = ("EXTENDED_ARG", "NOP", "PUSH_NULL")


def note(table: dict[str, Use], name: str, use: Use) -> None:
    table[name] = max(use, table.get(name, Use.NONE))


def _is_update(step: dis.Instruction) -> bool:
    return step.opname.startswith("INPLACE_") or (step.opname == "BINARY_OP" and step.argrepr.endswith("="))


def _use_of_load(before: dis.Instruction, load: dis.Instruction, after: Sequence[dis.Instruction]) -> Use:
    if len(after) < 3:
        return Use.READ
    first, second, third = after[:3]
    if load.opname == "LOAD_ATTR" and before.opname in ("COPY", "DUP_TOP"):
        return Use.UPDATE if _is_update(second) or _is_update(third) else Use.READ
    if first.opname in _ATTRIBUTE_LOADS and first.argval in _FILLERS:
        return Use.FILL
    if first.opname not in _SIMPLE_LOADS or first.argval == load.argval:
        return Use.READ
    if second.opname == "STORE_SUBSCR":
        return Use.FILL
    if second.opname == "DUP_TOP_TWO" or (second.opname == third.opname == "COPY" and second.arg == 2):
        return Use.TALLY
    is_stored_back = third.opname == load.opname.replace("LOAD", "STORE") and third.argval == load.argval
    return Use.UPDATE if _is_update(second) and is_stored_back else Use.READ


def _computes_name(step: dis.Instruction, after: Sequence[dis.Instruction]) -> bool:
    if step.argval not in ("getattr", "hasattr"):
        return step.argval in _REFLECTION
    rest = [*itertools.dropwhile(lambda item: item.opname == "LOAD_ATTR", after[1:])]
    if len(rest) < 3 or rest[0].opname != "LOAD_CONST":
        return True
    count = 3 if rest[1].opname in _SIMPLE_LOADS else 2  # there may be a default
    return not ("CALL" in rest[count - 1].opname and rest[count - 1].arg == count)


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    """From Python 3.13 on, one instruction may load two variables. It counts as two."""
    for step in dis.get_instructions(code):
        if step.opname.count("LOAD_FAST") == 2:
            yield from (step._replace(opname="LOAD_FAST", argval=name) for name in step.argval)
        elif step.opname not in _PADDING:
            yield step


@functools.lru_cache(maxsize=4096)
def uses_of(code: CodeType) -> Uses:
    """Return the uses in `code` and in the functions that are defined inside it."""
    uses = Uses({}, {}, {}, set(), set())
    steps = [*_steps(code)]
    tables = {"GLOBAL": uses.globals, "NAME": uses.globals, "DEREF": uses.cells, "CLASSDEREF": uses.cells}
    tables |= dict.fromkeys(("ATTR", "METHOD", "SUPER_ATTR", "FROM"), uses.attributes)
    for at, step in enumerate(steps):
        action, _, kind = step.opname.partition("_")
        if step.opname == "IMPORT_NAME":
            uses.imports.add(step.argval)
        elif step.opname == "MATCH_CLASS":
            uses.attributes[ANY_ATTRIBUTE] = Use.READ
        elif step.opname == "STORE_SUBSCR" and steps[at - 1].opname == "LOAD_CONST":
            note(uses.attributes, str(steps[at - 1].argval), Use.STORE)
        elif kind in tables and action in ("STORE", "DELETE"):
            if kind != "ATTR" or code.co_name != "__init__":  # which fills a new object
                note(tables[kind], step.argval, Use.STORE)
            uses.stored.update([step.argval] if kind == "ATTR" else ())
        elif kind in tables:
            note(tables[kind], step.argval, _use_of_load(steps[at - 1], step, steps[at + 1 : at + 4]))
            if _computes_name(step, steps[at + 1 : at + 8]):
                uses.attributes[ANY_ATTRIBUTE] = Use.READ
    is_reflective = not {"getattr", "hasattr", "setattr"}.isdisjoint(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, str) and is_reflective:
            uses.attributes[constant] = Use.READ
        elif isinstance(constant, CodeType):
            inner = uses_of(constant)
            for own, theirs in zip(uses[:3], inner[:3], strict=True):
                for name, use in theirs.items():
                    note(own, name, use)
            uses.stored.update(inner.stored)
            uses.imports.update(inner.imports)
    return uses
