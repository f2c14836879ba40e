"""`Guard`: the check, before each run of a capture, that the Python state which it read is unchanged."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from itertools import chain, repeat
from operator import is_
from typing import Any, NamedTuple

from ._holders import MISSING, Closed, Elements, Holder, Items, Keyed, same_value
from ._uses import Use

Place = tuple[int, Any]  # the id of a holder's target, and a key


class _Part(NamedTuple):
    holder: Keyed
    expected: dict[Any, Any]
    is_whole: bool


class Guard:
    """It compares identities in bulk. Only if one differs does it look closer, for an equal number, say."""

    def __init__(
        self,
        holders: Iterable[Holder],
        skipped: Container[Place] = (),
        added: Iterable[Place] = (),
        counted: Iterable[Items] = (),
    ) -> None:
        self._lengths = [(holder.target, len(holder.before)) for holder in counted]
        self._skipped = skipped
        self._parts: list[_Part] = []
        self._lists: list[tuple[Any, list[Any]]] = []
        self._arrays: list[Elements] = []
        extra: dict[int, dict[Any, None]] = {}
        for number, key in added:
            extra.setdefault(number, {})[key] = None
        for holder in holders:
            if isinstance(holder, Keyed):
                own = extra.get(id(holder.target), {})
                expected = {
                    key: holder.before.get(key, MISSING)
                    for key in {**holder.before, **holder.items(), **own}
                    if self._reads(holder, key) or key in own
                }
                is_whole = holder.is_whole and expected.keys() == holder.before.keys()
                self._parts.append(_Part(holder, expected, is_whole))
            elif holder.use is Use.READ and isinstance(holder, Items):
                self._lists.append((holder.target, holder.before))
            elif holder.use is Use.READ and isinstance(holder, Elements):
                self._arrays.append(holder)
        self._bulk: Any = None  # made once the state has been seen to be as expected

    def _reads(self, holder: Keyed, key: Any) -> bool:
        return holder.use_of(key) >= Use.FILL and (id(holder.target), key) not in self._skipped

    def holds(self) -> bool:
        for array in self._arrays:
            if array.has_changed():
                return False
        for items, length in self._lengths:
            if len(items) != length:
                return False
        if self._bulk is not None:
            sized, sizes, views, getters, expected = self._bulk
            try:
                now = chain(*views, *[map(*getter) for getter in getters])
                if [*map(len, sized)] == sizes and all(map(is_, now, expected)):
                    return True
            except (ValueError, RuntimeError):  # a cell is empty, or another thread is changing a dict
                pass
        if next(self.differences(), None) is not None:
            return False
        self._gather()
        return True

    def differences(self) -> Iterator[tuple[Any, Any, Any]]:
        """Yield the target, the key and the expected value of each thing that has changed."""
        for holder, expected, is_whole in self._parts:
            for key, value in expected.items():
                if not same_value(holder.get(holder.source, key, MISSING), value):
                    yield holder.target, key, value
            keys = [*holder.items()] if holder.keys is None else []
            if is_whole and not same_value((*keys,), (*expected,)):
                yield holder.target, None, None
            for key in keys:
                if key not in expected and self._reads(holder, key):
                    yield holder.target, key, MISSING
        for target, items in self._lists:
            if not same_value((*target,), (*items,)):
                yield target, None, None

    def _gather(self) -> None:
        sized, views = [target for target, _ in self._lists], [target for target, _ in self._lists]
        columns: dict[Any, tuple[list[Any], list[Any]]] = {}
        for holder, expected, is_whole in self._parts:
            sized += [holder.source] if holder.keys is None else []
            if is_whole:
                views += [dict.values(holder.source)] if expected else []
                views += [holder.source] if expected and not holder.is_attributes else []
                continue
            for key, value in expected.items():
                get = getattr if type(holder) is Closed and value is not MISSING else holder.get
                sources, keys = columns.setdefault(get, ([], []))
                sources.append(holder.source)
                keys.append(key)
        getters = [(get, sources, keys, repeat(MISSING)) for get, (sources, keys) in columns.items()]
        now = [*chain(*views, *[map(*getter) for getter in getters])]
        self._bulk = sized, [*map(len, sized)], views, getters, now
