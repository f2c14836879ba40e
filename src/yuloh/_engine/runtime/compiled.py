"""`Compiled`: a block that is called from eager code, which must know whose memory each result is."""

from __future__ import annotations

import bisect
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.addresses import span_of
from ..base.forking import cached_property
from ..eager import placement
from ..eager.device_array import DeviceArray
from ..ir import Block, Graph
from .cpu import Workspace
from .session import Session

OWN, SHARED = -1, -2

_MAX_LAYOUTS = 64


class Workspaces(threading.local):
    """Working memory for each thread. Code that runs inside a plan must not use that plan's."""

    def __init__(self) -> None:
        self.workspace = Workspace()


class Compiled:
    def __init__(self, block: Block, workspaces: Workspaces) -> None:
        self._graph, self._workspaces = Graph(block, [], []), workspaces
        self._on_devices: dict[Any, Any] = {}
        # By the inputs' shapes and strides, which decide the plan and so which results are views.
        self._shortcuts: dict[Any, Any] = {}

    @cached_property
    def _session(self) -> Session:
        return Session(self._graph)

    def run(self, arrays: Sequence[Any]) -> tuple[list[Any], list[int]]:
        """Return the results, and for each: OWN, the number of the input that it is a view of, or SHARED.

        SHARED is for a view of a constant or of an earlier result, or for memory unfit to be written to.
        """
        if placement.opened and (device := placement.device_among(arrays) if arrays else placement.current()):
            run = self._on_devices.get(device) or self._on_devices.setdefault(
                device, device.session(self._graph)
            )
            results = run(arrays)
            return results, _owners(arrays, results)
        layout = tuple(
            [type(item) is not list and item.flags.aligned and (item.shape, item.strides) for item in arrays]
        )
        if (shortcut := self._shortcuts.get(layout)) is not None:
            return shortcut[0](arrays, self._workspaces.workspace), shortcut[1]
        results = self._session.run(arrays, self._workspaces.workspace)
        owners = _owners(arrays, results)
        if False not in layout and (run := self._session.shortcut(arrays)) != self._session.run:
            if len(self._shortcuts) >= _MAX_LAYOUTS:
                self._shortcuts.clear()
            self._shortcuts[layout] = run, owners
        return results, owners


def _owners(inputs: Sequence[Any], results: Sequence[Any]) -> list[int]:
    tensors = ((number, array) for number, array in enumerate(inputs) if type(array) is not list)
    spans = sorted((*span_of(array), number) for number, array in tensors if array.size)
    owners = []
    for result in results:
        if not isinstance(result, np.ndarray | DeviceArray) or not result.size:
            owners.append(OWN)
            continue
        start, end = span_of(result)
        overlapping = (
            number for _, last, number in reversed(spans[: bisect.bisect(spans, (end,))]) if last > start
        )
        if (owner := next(overlapping, None)) is None:
            bisect.insort(spans, (start, end, SHARED))
            is_fit = (
                result.flags.writeable
                and end - start >= result.nbytes
                and min(result.strides, default=0) >= 0
            )
            owner = OWN if is_fit else SHARED
        owners.append(owner)
    return owners
