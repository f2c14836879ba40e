"""How a CPU kernel is declared and called.

A kernel does items [begin, end) of its work, so that threads can share it, and reads its run-time arguments
from an array of 64-bit words. Sizes are always such arguments: a new input shape compiles nothing.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from ...base.dtypes import FLOAT32, INT64, DType
from .. import lang
from ..lang import Expr
from . import compiler
from .target import Target

# A positional parameter's annotation says how its word is read.
Size: TypeAlias = Expr
Floats: TypeAlias = Expr
Indices: TypeAlias = Expr

LINE_FLOATS = 16  # in a cache line
SIGNATURE = (lang.pointer_to(INT64), lang.INDEX, lang.INDEX, lang.INDEX)


class Call:
    """A kernel's view of one call: its share of the work, and the words after its named arguments."""

    def __init__(self, target: Target, words: Expr, begin: Expr, end: Expr, thread: Expr) -> None:
        self.target = target
        self.begin, self.end = begin, end
        self.thread = thread  # counts from 0, for a kernel that needs memory of its own
        self.words = words
        self._position = 0

    def size(self) -> Expr:
        self._position += 1
        return lang.load(self.words + (self._position - 1))

    def sizes(self, count: int) -> list[Expr]:
        return [self.size() for _ in range(count)]

    def pointer(self, dtype: DType) -> Expr:
        return lang.pointer_at(self.size(), dtype)

    def items(self) -> Iterator[Expr]:
        return lang.loop(self.begin, self.end)


class Kernel:
    """Wraps `build(call, *run_time_arguments, **variant)`. Keyword-only parameters specialise the code."""

    def __init__(self, build: Callable[..., None]) -> None:
        self.build = build
        self.name = build.__name__
        self.counters: dict[str, Callable[..., int]] = {}
        self._addresses: dict[Any, int] = {}

    def flops(self, count: Callable[..., int]) -> Callable[..., int]:
        """Tell the profiler how much arithmetic a launch does, apart from its formula or epilogue.

        `count` takes any of the kernel's parameters, `items`, `words` and `elements`, by name. The last is
        the size of the epilogue's output, or else of the largest tensor. By default each costs one operation.
        """
        return self.counters.setdefault("flops", count)

    def bytes(self, count: Callable[..., int]) -> Callable[..., int]:
        """Like `flops`, for memory read and written. The default is all of every tensor but scratch space."""
        return self.counters.setdefault("bytes", count)

    def address(self, target: Target, variant: dict[str, Any]) -> int:
        key = (target, *variant.items())
        if key not in self._addresses:
            body = self.body(target, variant)
            self._addresses[key] = compiler.function_address(self.name, variant, target, SIGNATURE, body)
        return self._addresses[key]

    def loaded(self, target: Target, variant: dict[str, Any]) -> int | None:
        return self._addresses.get((target, *variant.items()))

    def body(self, target: Target, variant: dict[str, Any]) -> Callable[..., None]:
        def build(words: Expr, begin: Expr, end: Expr, thread: Expr) -> None:
            call = Call(target, words, begin, end, thread)
            readers: dict[str, Callable[[], Expr]] = {
                "Size": call.size,
                "Floats": lambda: call.pointer(FLOAT32),
                "Indices": lambda: call.pointer(INT64),
            }
            parameters = list(inspect.signature(self.build).parameters.values())[1:]
            positional = [item for item in parameters if item.kind is not item.KEYWORD_ONLY]
            self.build(call, *(readers[item.annotation]() for item in positional), **variant)

        return build


def load_together(target: Target, variants: Iterable[tuple[Kernel, dict[str, Any]]]) -> None:
    """Load or compile, side by side, those of the kernels that are not loaded yet."""
    new = {
        (kernel, key): variant
        for kernel, variant in variants
        if (key := (target, *variant.items())) not in kernel._addresses
    }
    requests = [
        compiler.Request(kernel.name, variant, SIGNATURE, kernel.body(target, variant))
        for (kernel, _), variant in new.items()
    ]
    for (kernel, key), address in zip(new, compiler.function_addresses(requests, target), strict=True):
        kernel._addresses[key] = address


def split_index(index: Expr, *sizes: Expr) -> list[Expr]:
    """Turn a flat index into coordinates. `sizes` are those of every axis but the first."""
    coordinates = []
    for size in reversed(sizes):
        quotient = index // size
        coordinates.append(index - quotient * size)
        index = quotient
    return [index, *reversed(coordinates)]


def vector_starts(count: Expr, lanes: int, start: Any = 0, stop: Expr | None = None) -> Iterator[Expr]:
    """Loop over `count` >= `lanes` elements a vector at a time.

    The last vector steps back to overlap the one before, so no kernel needs masks: some targets lack them,
    and others store through them slowly. In return, a kernel's output must not be one of its inputs.
    """
    for position in lang.loop(start, count if stop is None else stop, lanes):
        yield position if lanes == 1 else lang.minimum(position, count - lanes)


def each_lane_or_vector(call: Call, start: Any, stop: Expr) -> Iterator[tuple[Expr, int]]:
    """Loop over positions with their widths: whole vectors, then single lanes. Safe for work in place."""
    lanes = call.target.lanes
    whole = stop - (stop - start) % lanes
    for position in lang.loop(start, whole, lanes):
        yield position, lanes
    for position in lang.loop(whole, stop):
        yield position, 1
