"""The names that converted code uses."""

from typing import Any

from ..._engine.ir import Undecided
from .branching import asserted, both, branch, either, nothing
from .checks import Locals, catching, raised, read
from .comparing import chain, compare
from .looping import collected, for_, while_
from .sequences import indexed
from .state import Names
from .text import described, later, shown
from .values import ANY, negated, truth

__all__ = [
    "ANY",
    "Locals",
    "Names",
    "Undecided",
    "asserted",
    "both",
    "branch",
    "call",
    "catching",
    "chain",
    "collected",
    "compare",
    "described",
    "either",
    "for_",
    "indexed",
    "later",
    "negated",
    "nothing",
    "raised",
    "read",
    "shown",
    "truth",
    "while_",
]


def call(function: Any) -> Any:
    from .calls import followed  # which hands this module to the functions that it makes

    return followed(function)
