"""What converted code calls in place of built-in functions that would need a traced value now."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

import yuloh

from ..._engine.base.dtypes import BOOL
from ..._engine.ir import Undecided, known
from ..._engine.ir.schema import capturing
from ..._engine.ir.sizes import Symbol, derived, larger, smaller
from ...tensor._tensor import Tensor
from . import sequences, text
from .branching import branch
from .comparing import combined, compare, has_sizes
from .looping import collected
from .state import require_own
from .values import Rows, has_rows, is_traced, kind_of, truth

Function = Callable[..., Any]


def _number(value: Any) -> Any:
    return capturing().size_of(value._value) if isinstance(value, Tensor) else value


def _unary(name: str) -> Function:
    return lambda size: derived(name, size)


def _as_float(size: Any) -> Any:
    return float(size) if known(size) else size if size.is_float else derived("float", size)


def _on_numbers(original: Function, symbolic: Function, arity: int = 1, *, tensors: bool = True) -> Function:
    """`symbolic` takes over when an argument is traced. Without `tensors`, that means a symbolic size."""

    def call(*args: Any, **named: Any) -> Any:
        applies = is_traced if tensors else lambda arg: not known(arg)
        if named or len(args) != arity or not any(map(applies, args)):
            return original(*args, **named)
        numbers = [*map(_number, args)]
        return (original if known(*numbers) else symbolic)(*numbers)

    return call


def _log(*args: Any) -> Any:
    natural = _on_numbers(math.log, _unary("log"))
    return (
        natural(args[0]) / natural(args[1])
        if len(args) == 2 and any(map(is_traced, args))
        else natural(*args)
    )


def _extreme(original: Function, of_sizes: Function, order: str) -> Function:
    def better(best: Any, item: Any) -> Any:
        if not isinstance(best, Tensor) and not isinstance(item, Tensor):
            return of_sizes(best, item)
        return branch(compare(order, item, best), lambda: item, lambda: best)

    def call(*args: Any, **named: Any) -> Any:
        if len(args) == 1:
            require_own(args[0])
            args = (list(args[0]),)
        items = args[0] if len(args) == 1 else args
        if has_rows(items):
            raise Undecided(Rows.reason)
        if "key" in named or not any(map(is_traced, items)):
            return original(*args, **named)
        return functools.reduce(better, items)

    return call


def _sum(items: Any, /, start: Any = 0) -> Any:
    if has_rows(items) or (isinstance(items, Tensor) and sequences.is_open(items)):
        return start + sequences.summed(items)
    require_own(items)
    return sum(items, start)


def _example(value: Any) -> Any:
    """Return an object of the class that `value` stands for."""
    if type(value) is Rows:
        value.refuse()
    is_stand_in = type(value) is Symbol or (isinstance(value, Tensor) and kind_of(value) is bool)
    return (kind_of(value) or object)() if is_stand_in else value


def _type(*args: Any, **named: Any) -> Any:
    return type(_example(args[0])) if len(args) == 1 else type(*args, **named)


def _product(x: Any, *args: Any, **named: Any) -> Any:
    if args or named or not has_sizes(x):
        return np.prod(x, *args, **named)
    return math.prod(map(_product, x)) if isinstance(x, list | tuple) else x


def _on_rows(original: Function, growing: Function) -> Function:
    def call(*args: Any, **named: Any) -> Any:
        items = args[0] if args else named.get("x", named.get("inputs", named.get("data")))
        return (growing if has_rows(items) else original)(*args, **named)

    return call


def _split(*args: Any, **named: Any) -> Any:
    sections = args[1] if len(args) > 1 else named.get("num_or_sections")
    return (sequences.split if has_rows(sections) else yuloh.split)(*args, **named)


def _rows_to_tensor(data: Any, dtype: Any = None, *args: Any, **named: Any) -> Any:
    rows = sequences.as_rows(data)
    dtype = yuloh.get_default_dtype() if dtype is None and rows.kind is float else dtype
    return yuloh.to_tensor(sequences.stacked([rows]), dtype, *args, **named)


def _textual(original: Function) -> Function:
    return lambda *args, **named: original(*text.shown(args), **text.shown(named))


def _consuming(original: Function) -> Function:
    def call(*args: Any, **named: Any) -> Any:
        for arg in args:
            require_own(arg)
        if original not in (list, tuple) and any(map(has_rows, args)):
            raise Undecided(Rows.reason)
        if original in (list, tuple) and len(args) == 1 and type(args[0]) is sequences.Steps:
            return original(collected(args[0], list))
        return original(*args, **named)

    return call


def _item(tensor: Tensor, original: Function, *args: Any) -> Any:
    if args or not is_traced(tensor):
        return original(*args)
    return truth(tensor) if tensor._value.dtype == BOOL else _number(tensor)


def _to_list(tensor: Any, original: Function) -> Any:
    if not is_traced(tensor) or not known(tensor._value.size) or tensor._value.size > 32:
        return original()
    return [_to_list(row, row.tolist) for row in tensor] if tensor.ndim else _item(tensor, original)


@functools.cache
def _table() -> dict[int, Function]:
    table: dict[Any, Function] = {
        int: _on_numbers(int, math.trunc),
        float: _on_numbers(float, _as_float),
        bool: lambda value=False, /: truth(value),
        divmod: _on_numbers(divmod, lambda x, y: (x // y, x % y), 2, tensors=False),
        min: _extreme(min, smaller, "Lt"),
        max: _extreme(max, larger, "Gt"),
        any: lambda items, /: combined(_consuming(iter)(items), decisive=True),
        all: lambda items, /: combined(_consuming(iter)(items), decisive=False),
        sum: _sum,
        len: sequences.length,
        range: sequences.range_,
        enumerate: sequences.enumerate_,
        zip: sequences.zip_,
        reversed: sequences.reversed_,
        isinstance: lambda value, classes, /: isinstance(_example(value), classes),
        type: _type,
        print: text.print_,
        math.log: _log,
        math.log2: _on_numbers(math.log2, lambda size: derived("log", size) / math.log(2)),
        math.log10: _on_numbers(math.log10, lambda size: derived("log", size) / math.log(10)),
        math.fabs: _on_numbers(math.fabs, lambda size: abs(_as_float(size))),
        math.pow: _on_numbers(math.pow, lambda x, y: _as_float(x) ** _as_float(y), 2),
        np.prod: _product,
        np.ceil: _on_numbers(np.ceil, lambda size: _as_float(math.ceil(size)), tensors=False),
        np.floor: _on_numbers(np.floor, lambda size: _as_float(math.floor(size)), tensors=False),
        np.sqrt: _on_numbers(np.sqrt, _unary("sqrt"), tensors=False),
        np.log: _on_numbers(np.log, _unary("log"), tensors=False),
        yuloh.stack: _on_rows(yuloh.stack, sequences.stacked),
        yuloh.concat: _on_rows(yuloh.concat, sequences.concatenated),
        yuloh.split: _split,
        yuloh.add_n: _on_rows(yuloh.add_n, lambda inputs, name=None: sequences.summed(inputs)),
        yuloh.to_tensor: _on_rows(yuloh.to_tensor, _rows_to_tensor),
    }
    table |= {function: _on_numbers(function, function) for function in (math.ceil, math.floor, math.trunc)}
    for name in ("sqrt", "exp", "sin", "cos"):
        table[getattr(math, name)] = _on_numbers(getattr(math, name), _unary(name))
    table |= {function: _textual(function) for function in (str, repr, format, ascii)}
    for function in (next, iter, list, tuple, set, dict, sorted, map, filter):
        table[function] = _consuming(function)
    return {id(original): substitute for original, substitute in table.items()}


def substitute(function: Any) -> Function | None:
    """Return what to call in place of a function or a bound method during capture, if anything."""
    if (found := _table().get(id(function))) is not None:
        return found
    if type(function).__name__ not in ("method", "builtin_function_or_method"):
        return None
    owner, name = function.__self__, getattr(function, "__name__", "")
    if isinstance(owner, Tensor) and name in ("item", "tolist"):
        return functools.partial(_item if name == "item" else _to_list, owner, function)
    if isinstance(owner, Tensor) and getattr(function, "__func__", None) is yuloh.split:
        return functools.partial(_split, owner)
    require_own(owner)
    if type(owner) is str and name == "format":
        return _textual(function)
    if has_rows(owner) and name not in ("append", "extend", "copy", "clear"):
        raise Undecided(Rows.reason)
    return None
