"""What stands between a graph's nodes and the code of their ops, since a file may give any arguments."""

from __future__ import annotations

import math
import re
import reprlib
from collections.abc import Sequence
from typing import Any, NoReturn

from ..base import limits
from ..base.errors import IndexRangeError, TooLargeError
from .schema import Op
from .sizes import known
from .types import TensorType

# What shape rules, lowerings and kernels raise on arguments that they were not written for.
OP_FAULTS = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError, AssertionError, MemoryError)
_KEPT_CLASSES = {MemoryError: TooLargeError, IndexError: IndexRangeError, TypeError: TypeError}


def check_results(op: Op, types: Sequence[Any], *, is_on_host: bool = True) -> None:
    """Refuse results that cannot exist, before anything is allocated or scheduled for them."""
    for type in types:
        if isinstance(type, list):
            check_results(op, type, is_on_host=is_on_host)
        elif isinstance(type, TensorType) and type.shape and known(*type.shape):
            if min(type.shape) < 0 or isinstance(sum(type.shape), float):
                raise ValueError(f"{op.name}: its result would have the shape {list(type.shape)}.")
            # Tables are built for the other axes even if one is empty.
            size = math.prod(filter(None, type.shape)) * type.dtype.itemsize
            if size > limits.SMALL and is_on_host:
                limits.check_memory(size, f"{op.name}: its result, {type},")


def blame(op: Op, args: dict[str, Any], error: Exception) -> NoReturn:
    """Raise one of OP_FAULTS again, as an error that names the op."""
    is_named = isinstance(error, ValueError | TypeError | IndexError | MemoryError) and re.match(
        r"\w+: ", str(error)
    )
    if is_named or op.edition:  # A custom op's errors are its author's.
        raise error
    name = ", ".join(dict.fromkeys(step.op for step in args["recipe"].steps)) if "recipe" in args else op.name
    given = ", ".join(f"{key}={reprlib.repr(arg)}" for key, arg in args.items() if _is_plain(arg))
    kind = next((kept for base, kept in _KEPT_CLASSES.items() if isinstance(error, base)), ValueError)
    problem = "there is too little memory" if kind is TooLargeError else "it cannot work on these inputs"
    cause = str(error) if isinstance(error, ValueError | TypeError | MemoryError) else repr(error)
    raise kind(f"{name}: {problem}{given and ', with '}{given}. {cause}".rstrip()) from error


def _is_plain(arg: Any) -> bool:
    return (
        all(map(_is_plain, arg)) if isinstance(arg, tuple) else isinstance(arg, int | float | complex | str)
    )
