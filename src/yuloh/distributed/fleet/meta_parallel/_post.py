"""Passing activations and gradients between stages."""

from __future__ import annotations

import pickle
from collections.abc import Hashable
from typing import Any

import numpy as np

from ...._engine.eager import EagerTensor
from ....tensor import Tensor
from ....tensor._placing import data_in
from ....tensor._tensor import wrap
from ....utils._nests import flatten, map_structure
from ..._collectives import channel_of
from ..._groups import Group


class _Shown:
    """Stands for a tensor in a message's header."""

    def __init__(self, tensor: Tensor) -> None:
        value = tensor._value
        self.shape, self.dtype, self.needs_grad = value.shape, value.dtype, value.needs_grad


class Post:
    """Each message describes itself, so shapes may change, and sending never waits for the receiver."""

    def __init__(self, group: Group) -> None:
        self._channel = channel_of(group)
        self._arrived: dict[Hashable, Any] = {}
        self._sending: list[Any] = []

    def send(self, stage: int, key: Hashable, contents: Any) -> None:
        """`contents` is a tensor or a nest of them, and of anything that can be pickled."""
        outline = map_structure(lambda item: _Shown(item) if isinstance(item, Tensor) else item, contents)
        tensors = [item for item in flatten(contents) if isinstance(item, Tensor)]
        arrays = [np.array(tensor._value.data, order="C") for tensor in tensors]
        if stage == self._channel.rank:
            self._arrived[key] = _filled(outline, arrays)
            return
        header = np.frombuffer(pickle.dumps((key, outline)), np.uint8)
        self._sending = [task for task in self._sending if not task.is_completed()]
        self._sending += [
            self._channel.send(data, stage) for data in (np.array([header.size], np.int64), header, *arrays)
        ]

    def receive(self, stage: int, key: Hashable) -> Any:
        """Return what was sent under `key`. Its tensors are leaves, which need gradients if theirs did."""
        while key not in self._arrived:
            found, outline = self._channel.receive_object(stage)
            arrays = [np.empty(item.shape, item.dtype) for item in flatten(outline) if type(item) is _Shown]
            for task in [self._channel.receive(array, stage) for array in arrays]:
                task.wait()
            self._arrived[found] = _filled(outline, arrays)
        return self._arrived.pop(key)

    def finish(self) -> None:
        while self._sending:
            self._sending.pop().wait()

    def clear_meta_cache(self) -> None:
        """Toolkits call this when shapes change. No shape is remembered here."""


def _filled(outline: Any, arrays: list[Any]) -> Any:
    supply = iter(arrays)

    def fill(item: Any) -> Any:
        if type(item) is not _Shown:
            return item
        return wrap(EagerTensor(data_in(None, next(supply), "A pipeline"), needs_grad=item.needs_grad))

    return map_structure(fill, outline)
