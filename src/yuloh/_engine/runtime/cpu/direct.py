"""Calls a kernel at once, on this thread and with no plan."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.addresses import address_of
from ...base.dtypes import INT64, Array
from ...kernels.cpu import guard
from ...kernels.cpu.kernel import Kernel
from ...kernels.cpu.target import Target

_FUNCTION = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


def call_now(
    kernel: Kernel,
    target: Target,
    items: int,
    words: Sequence[int | Array],
    fresh: Sequence[Array] = (),
    **variant: Any,
) -> None:
    """An array among `words` is passed as its address. `fresh` lists those that hold nothing yet."""
    function = _FUNCTION(kernel.address(target, variant))
    arrays = [word for word in words if isinstance(word, np.ndarray)]

    def call(addresses: list[int]) -> None:
        supply = iter(addresses)
        table = np.array([next(supply) if isinstance(word, np.ndarray) else word for word in words], INT64)
        function(address_of(table), 0, items, 0)

    if not guard.is_on():
        call([*map(address_of, arrays)])
        return
    for array in fresh:
        guard.poison(array)
    pointers = [guard.pointer_to(array, is_writable=array.flags.writeable) for array in arrays]
    guard.run(f"kernel {kernel.name}", pointers, call)
