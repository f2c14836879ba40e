"""The kernel that runs a stretch of its own table once for each item, all on the thread that took it."""

from __future__ import annotations

from ...base.dtypes import INT64
from .. import lang
from . import runner
from .kernel import Call, Kernel, Size

_MOST_OWN_BASES = 19  # with the kernel's other words, as many as can be places


@Kernel
def repeat(call: Call, distance: Size, length: Size, own_count: Size) -> None:
    """The stretch starts `distance` words before this call, and is `length` words long.

    Its places with the base numbers -1, -2… are its own. Further words give each of those: an address, and
    the bytes that it moves by for each item and for each thread.
    """
    header, bases = (lang.pointer_at(lang.load(call.words + word), INT64) for word in runner.CONTEXT)
    own = lang.local_array(INT64, _MOST_OWN_BASES) + _MOST_OWN_BASES
    for item in call.items():
        for number in lang.loop(own_count):
            start, by_item, by_thread = (lang.load(call.words + 3 * number + word) for word in (3, 4, 5))
            lang.store(own - 1 - number, start + item * by_item + call.thread * by_thread)
        runner.run_calls(header - distance, lang.address_of(header - distance + length), bases, own)
