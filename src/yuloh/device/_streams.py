"""Streams and events. All streams of a GPU are its one queue, which keeps any order that they ask for."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, cast

from ._places import CUDAPlace, find_device, gpu_meant

if TYPE_CHECKING:
    from .._engine.runtime.gpu.accelerator import Gpu


class _Current(threading.local):
    def __init__(self) -> None:
        self.streams: dict[Gpu, Stream] = {}


_current = _Current()
_defaults: dict[Gpu, Stream] = {}


def _checked(caller: str, item: Any, kind: type) -> None:
    if not isinstance(item, kind):
        raise TypeError(f"{caller}: needs a device.{kind.__name__}, not {type(item).__name__}.")


class Event:
    """A point in a GPU's work. With `blocking`, a thread that waits for it sleeps instead of spinning."""

    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> None:
        if interprocess:
            raise NotImplementedError("Event: events cannot be shared between processes.")
        self.enable_timing, self._blocks = bool(enable_timing), bool(blocking)
        self._gpu, self._mark = gpu_meant(None, "Event"), cast("Any", None)

    @property
    def device(self) -> CUDAPlace:
        """The place of the event's GPU."""
        return CUDAPlace(self._gpu.index)

    def record(self, stream: Stream | None = None) -> None:
        """Stand for the work so far in a stream, by default the current one."""
        _checked("Event.record", stream := current_stream() if stream is None else stream, Stream)
        with stream._gpu.locked() as queue:
            self._gpu, self._mark = stream._gpu, queue.mark(is_timed=self.enable_timing, blocks=self._blocks)

    def query(self) -> bool:
        """Tell whether that work is done. It is if the event was never recorded."""
        with self._gpu.locked():
            return self._mark is None or bool(self._mark.done)

    def synchronize(self) -> None:
        """Wait until that work is done."""
        if not self.query():
            self._mark.synchronize()

    def elapsed_time(self, end_event: Event) -> float:
        """Wait for both events, and return the milliseconds from this one to the other."""
        _checked("Event.elapsed_time", end_event, Event)
        for event in (self, end_event):
            if not event.enable_timing or event._mark is None:
                raise RuntimeError("elapsed_time: both events need enable_timing=True, and to be recorded.")
            event.synchronize()
        if end_event._gpu is not self._gpu:
            raise RuntimeError(f"elapsed_time: the events are on {self.device} and {end_event.device}.")
        return self._gpu.device.milliseconds(self._mark, end_event._mark)


class Stream:
    """A sequence of work on a GPU. Streams do not overlap, so `priority` has no effect."""

    def __init__(self, device: Any = None, priority: int = 2, stream_base: Stream | None = None) -> None:
        if priority not in (1, 2):
            raise ValueError(f"Stream: priority is 1 for high or 2 for normal, not {priority!r}.")
        if stream_base is not None:
            _checked("Stream", stream_base, Stream)
        self._gpu: Gpu = gpu_meant(device, "Stream") if stream_base is None else stream_base._gpu
        self._identity: object = object() if stream_base is None else stream_base._identity

    @property
    def device(self) -> CUDAPlace:
        """The place of the stream's GPU."""
        return CUDAPlace(self._gpu.index)

    @property
    def cuda_stream(self) -> int:
        """The driver's handle. What another library launches on it is in order with tensors' work."""
        return self._gpu.queue.handle

    @property
    def stream_base(self) -> Stream:
        """The stream itself: nothing lies beneath it."""
        return self

    place = device

    def wait_event(self, event: Event) -> None:
        """Hold later work back until the event. The host does not wait."""
        _checked("Stream.wait_event", event, Event)
        if event._mark is not None and event._gpu is not self._gpu:
            with self._gpu.locked() as queue:
                queue.follow(event._mark)

    def wait_stream(self, stream: Stream) -> None:
        """Hold later work back until another stream's work so far."""
        _checked("Stream.wait_stream", stream, Stream)
        if stream._gpu is not self._gpu:
            self.wait_event(stream.record_event())

    def record_event(self, event: Event | None = None) -> Event:
        """Record an event, or a new one, and return it."""
        with device_guard(self.device):
            _checked("Stream.record_event", event := Event() if event is None else event, Event)
        event.record(self)
        return event

    def query(self) -> bool:
        """Tell whether the GPU has done all its work."""
        with self._gpu.locked() as queue:
            return queue.is_idle()

    def synchronize(self) -> None:
        """Wait until the GPU has done all its work, and raise any error in that."""
        self._gpu.wait()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and self._identity is other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        return f"<Stream on gpu:{self._gpu.index}>"


def current_stream(device: Any = None) -> Stream:
    """Return this thread's stream on a GPU."""
    gpu = gpu_meant(device, "current_stream")
    if gpu not in _defaults:
        _defaults.setdefault(gpu, Stream(gpu.index))
    return _current.streams.get(gpu, _defaults[gpu])


def set_stream(stream: Stream) -> Stream:
    """Make a stream this thread's on its GPU, and return the one that was."""
    _checked("set_stream", stream, Stream)
    earlier, _current.streams[stream._gpu] = current_stream(stream.device), stream
    return earlier


@contextmanager
def device_guard(device: Any = None) -> Iterator[None]:
    """Inside the block, this thread makes new tensors on `device`."""
    from .._engine.eager import placement

    with nullcontext() if device is None else placement.on(find_device(device, "device_guard")):
        yield


@contextmanager
def stream_guard(stream: Stream | None = None) -> Iterator[None]:
    """Inside the block, a stream is current. If another GPU was selected, the stream's takes its place."""
    from .._engine.eager import placement

    if stream is None:
        yield
        return
    earlier = set_stream(stream)
    try:
        with device_guard(None if placement.current() in (None, stream._gpu) else stream.device):
            yield
    finally:
        set_stream(earlier)
