"""What the GPU back end asks of a device. `driver` supplies it through CuPy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from ...base.dtypes import Array, DType
from ...kernels.gpu.target import Target


class Memory(Protocol):
    """Device memory, freed with the last reference to it."""

    @property
    def ptr(self) -> int: ...


class Address(int):
    """A kernel argument that is a pointer. Any other is a 32-bit integer."""


class Problem(Protocol):
    """Work for a library, with every size and layout."""

    def __hash__(self) -> int: ...

    @property
    def kind(self) -> str: ...

    @property
    def dtype(self) -> DType: ...


class Routine(Protocol):
    """A library's way to do one problem. A call only adds work to the stream, so a graph can hold it."""

    workspace: int  # bytes, whose address comes last

    def __call__(self, stream: int, addresses: Sequence[int]) -> None: ...


class Libraries(Protocol):
    def offers(self, kind: str, dtype: DType) -> bool: ...

    def routine(self, problem: Problem) -> Routine | None: ...


class Command(NamedTuple):
    function: Any  # from `Device.load` or, if there are no blocks, a Routine
    blocks: int
    threads: int
    arguments: Sequence[int]


class Properties(NamedTuple):
    name: str
    major: int
    minor: int
    total_memory: int
    multi_processor_count: int


class Event(Protocol):
    """A point in a queue's work."""

    @property
    def done(self) -> bool: ...

    def synchronize(self) -> None: ...


class Queue(Protocol):
    """Does its work in order. A host array must stay as it is until `wait` returns."""

    handle: int  # the driver's, by which other libraries know it. 0 is their default stream

    def upload(self, address: int, data: Array) -> None: ...

    def send(self, address: int, data: Array) -> None:
        """As `upload`, but `data` may change as soon as this returns. It does not wait for the queue."""
        ...

    def allocate(self, size: int) -> Memory:
        """As the device's, for this queue alone. It may be freed while work that uses it is queued."""
        ...

    def download(self, data: Array, address: int) -> None: ...

    def launch(self, commands: Sequence[Command]) -> None: ...

    def record(self, commands: Sequence[Command]) -> Callable[[], None]:
        """Return a function that launches the commands as one."""
        ...

    def wait(self) -> None: ...

    def is_idle(self) -> bool: ...

    def mark(self, *, is_timed: bool = False, blocks: bool = False) -> Event:
        """With `blocks`, a thread that waits for the event sleeps instead of spinning."""
        ...

    def follow(self, event: Event) -> None:
        """Hold later work back until the event, which may be another device's."""
        ...

    def order(self, earlier: int, later: int) -> None:
        """Given the handles of two of this device's streams, hold one back until the other's work so far."""
        ...


class Device(Protocol):
    target: Target
    toolchain: str  # changes whenever compiled code may
    properties: Properties
    is_hip: bool
    libraries: Libraries | None

    def compile(self, source: str) -> bytes: ...

    def load(self, code: bytes, name: str) -> Any: ...

    def allocate(self, size: int) -> Memory:
        """Return memory that is aligned for any vector, or raise MemoryError."""
        ...

    def trim(self) -> None:
        """Hand freed memory back to the driver."""
        ...

    def reserved(self) -> int:
        """Return how many bytes the pool has from the driver."""
        ...

    def free_memory(self) -> int: ...

    def allocate_pinned(self, size: int) -> Memory:
        """Return host memory that is never paged out."""
        ...

    def queue(self) -> Queue: ...

    def wait(self) -> None:
        """Wait for every stream, other libraries' too."""
        ...

    def milliseconds(self, start: Event, end: Event) -> float:
        """Both events are timed, and done."""
        ...
