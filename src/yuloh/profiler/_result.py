"""A finished trace, and its events as a tree for each thread."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from .._engine.profiling import chrome
from .._engine.profiling.events import Event
from ._enums import TracerEventType


@dataclass(repr=False)
class Node:
    """An event, with the events that happened within it on the same thread."""

    _event: Event
    children_node: list[Node] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self._event.name

    @property
    def type(self) -> TracerEventType:
        return TracerEventType.__members__.get(self._event.category, TracerEventType.UserDefined)

    @property
    def start_ns(self) -> int:
        return self._event.start

    @property
    def end_ns(self) -> int:
        return self._event.end

    @property
    def thread_id(self) -> int:
        return self._event.thread

    def __repr__(self) -> str:
        return f"<{self._event.category} {self.name!r} of {self.end_ns - self.start_ns} ns>"


def outermost(node: Node, *categories: str) -> Iterator[Node]:
    """Yield the nodes of these categories below `node`, without looking inside them."""
    for child in node.children_node:
        if child._event.category in categories:
            yield child
        else:
            yield from outermost(child, *categories)


class ProfilerResult:
    """The events of one trace."""

    def __init__(self, events: list[Event], threads: dict[int, str], extra: dict[str, str]) -> None:
        self._events, self._threads, self._extra = events, threads, extra

    def get_data(self) -> dict[int, Node]:
        """Return the root of each thread's events, by the thread's id."""
        paths: dict[int, list[Node]] = {}
        for event in sorted(self._events, key=lambda event: (event.start, -event.end)):
            if event.thread not in paths:
                paths[event.thread] = [Node(Event("root node", "UserDefined", 0, 2**64 - 1, event.thread))]
            path = paths[event.thread]
            while event.end > path[-1].end_ns or event.start >= path[-1].end_ns:
                path.pop()
            path[-1].children_node.append(node := Node(event))
            path.append(node)
        return {thread: path[0] for thread, path in paths.items()}

    def get_extra_info(self) -> dict[str, str]:
        """Return the share of the processor that the process used, and the threads' names by their ids."""
        return self._extra | {str(thread): name for thread, name in self._threads.items()}

    def save(self, path: str | os.PathLike[str], format: str = "json") -> None:
        """Write a Chrome trace."""
        check_format(format)
        chrome.write(path, self._events, self._threads, self._extra)


def check_format(format: str) -> None:
    if format == "pb":
        raise NotImplementedError("yuloh does not write traces as protobuf. Use Chrome's format, 'json'.")
    if format != "json":
        raise ValueError(f"The format of a trace must be 'json', not {format!r}.")
