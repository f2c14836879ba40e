"""Runs one long kernel call a part at a time, so that Python sees Ctrl-C in between."""

from __future__ import annotations

import array

from ...base.dtypes import INT64
from ...kernels import lang
from ...kernels.cpu import pool, runner
from ...kernels.cpu.kernel import Call, Kernel
from ...kernels.cpu.target import host


@Kernel
def later_items(call: Call) -> None:
    """Run another kernel on its words, which are followed by its address and the item to count from."""
    header = lang.pointer_at(lang.load(call.words + runner.CONTEXT[0]), INT64)
    end = call.words + lang.load(header + runner.ARGUMENT_COUNT)
    first = lang.load(end - 1)
    lang.call(lang.load(end - 2), lang.VOID, call.words, first + call.begin, first + call.end, call.thread)


def run_in_parts(call: array.array[int], share: float, bases: int, threads: int) -> bool:
    """Run a call of a table, about `share` of it at a time, if it can be cut. Tell whether it was run."""
    function, items, chunks, count, mask = call[: runner.HEADER_WORDS]
    step = max(int(items * share / threads), 1) * threads
    if step >= items or count + 2 > runner.MAX_ARGUMENTS:
        return False
    address = later_items.address(host(), {})
    for first in range(0, items, step):
        size = min(step, items - first)
        part = array.array("q", [address, size, min(chunks, size), count + 2, mask])
        part.extend([*call[runner.HEADER_WORDS :], function, first])
        start = part.buffer_info()[0]
        pool.run_table(start, start + 8 * len(part), bases, threads)
    return True
