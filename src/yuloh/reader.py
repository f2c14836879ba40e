"""Combining readers. A reader is Paddle 1's form of a dataset: a function that returns an iterator."""

from __future__ import annotations

import collections
import itertools
import random
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from ._absent import explain_absent_names as _explain_absent_names

__all__ = [
    "ComposeNotAligned",
    "buffered",
    "cache",
    "chain",
    "compose",
    "firstn",
    "map_readers",
    "shuffle",
    "xmap_readers",
]

Reader = Callable[[], Iterable[Any]]
_END = object()


class ComposeNotAligned(ValueError):
    """The readers given to `compose` differ in length."""


def cache(reader: Reader) -> Reader:
    """Read all the samples now, and return a reader of those."""
    return tuple(reader()).__iter__


def chain(*readers: Reader) -> Reader:
    """Return a reader of one reader's samples after another's."""
    return lambda: itertools.chain.from_iterable(reader() for reader in readers)


def firstn(reader: Reader, n: int) -> Reader:
    """Return a reader of the first `n` samples."""
    return lambda: itertools.islice(reader(), n)


def map_readers(func: Callable[..., Any], *readers: Reader) -> Reader:
    """Return a reader of `func`'s results for a sample from each reader."""
    return lambda: map(func, *(reader() for reader in readers))


def shuffle(reader: Reader, buf_size: int) -> Reader:
    """Return a reader that shuffles each run of `buf_size` samples, drawing from Python's `random`."""

    def shuffled() -> Iterator[Any]:
        samples = iter(reader())
        while run := list(itertools.islice(samples, max(buf_size, 1))):
            random.shuffle(run)
            yield from run

    return shuffled


def compose(*readers: Reader, check_alignment: bool = True) -> Reader:
    """Return a reader of flat tuples, with a sample from each reader. Unchecked, the shortest ends it."""

    def composed() -> Iterator[Any]:
        for parts in itertools.zip_longest(*(reader() for reader in readers), fillvalue=_END):
            if any(part is _END for part in parts):
                if check_alignment:
                    raise ComposeNotAligned("compose: one reader ended before the others.")
                return
            yield tuple(item for part in parts for item in (part if isinstance(part, tuple) else [part]))

    return composed


def _in_threads(
    function: Callable[[Any], Any], items: Iterable[Any], count: int, ahead: int
) -> Iterator[Any]:
    pool, pending = ThreadPoolExecutor(count), collections.deque[Future[Any]]()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    finally:
        pool.shutdown(cancel_futures=True)


def buffered(reader: Reader, size: int) -> Reader:
    """Return a reader for which a thread reads up to `size` samples ahead."""

    def ahead() -> Iterator[Any]:
        samples = _in_threads(lambda each: next(each, _END), itertools.repeat(iter(reader())), 1, size)
        return itertools.takewhile(lambda sample: sample is not _END, samples)

    return ahead


def xmap_readers(
    mapper: Callable[[Any], Any], reader: Reader, process_num: int, buffer_size: int, order: bool = False
) -> Reader:
    """Return a reader of `mapper`'s results, which `process_num` threads compute. They stay in order."""
    return lambda: _in_threads(mapper, reader(), process_num, max(buffer_size, process_num))


_explain_absent_names(globals())
