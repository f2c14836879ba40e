"""The recursion of connectionist temporal classification."""

from __future__ import annotations

import math

from ...base.dtypes import FLOAT64, INT64
from .. import lang
from . import threads
from .kernel import THREADS, Call, Kernel, Size
from .lines import log_add_exp


@Kernel
def arrivals(call: Call, steps: Size, batch: Size, count: Size) -> None:
    """Write the log-probability of reaching each of `count` states, before it emits. A block has a sequence.

    A path stays, moves on by one, or skips the blank between two different labels. Further arguments: what is
    emitted, as [steps, batch, count]; the states' labels and their log-probabilities at the start, as
    [batch, count]; each sequence's first step; and the output.
    """
    emitted, labels, first, starts, out = map(call.pointer, (FLOAT64, INT64, FLOAT64, INT64, FLOAT64))
    sequence = threads.block_index()
    start, row = lang.load(starts + sequence), sequence * count
    for time in lang.loop(steps):
        for state in lang.loop(threads.thread_index(), count, THREADS):
            place, total = (
                time * batch * count + row + state,
                lang.Variable(lang.constant(-math.inf, lang.Type(FLOAT64))),
            )
            may_skip = lang.load(labels + (row + state)) != lang.load(
                labels + (row + lang.maximum(state - 2, 0))
            )
            for back, is_open in enumerate([time > 0, state > 0, (state > 1) & may_skip]):
                with lang.when(is_open & (time > 0)):
                    source = place - batch * count - back
                    total.value = log_add_exp(
                        total.value, lang.load(out + source) + lang.load(emitted + source)
                    )
            is_start = lang.cast(time, INT64) == start
            lang.store(out + place, lang.where(is_start, lang.load(first + (row + state)), total.value))
        threads.barrier()  # it orders a block's accesses to global memory too
