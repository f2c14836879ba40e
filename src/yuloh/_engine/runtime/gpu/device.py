"""What the GPU back end asks of a device. `driver` supplies it through CuPy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from ...base.dtypes import Array
from ...kernels.gpu.target import Target


class Memory(Protocol):
    """Device memory, freed with the last reference to it."""

    @property
    def ptr(self) -> int: ...


class Address(int):
    """A kernel argument that is a pointer. Any other is a 32-bit integer."""


class Command(NamedTuple):
    function: Any  # from `Device.load`
    blocks: int
    threads: int
    arguments: Sequence[int]


class Queue(Protocol):
    """Does its work in order. A host array must stay as it is until `wait` returns."""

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


class Device(Protocol):
    target: Target
    toolchain: str  # changes whenever compiled code may

    def compile(self, source: str) -> bytes: ...

    def load(self, code: bytes, name: str) -> Any: ...

    def allocate(self, size: int) -> Memory:
        """Return memory that is aligned for any vector, or raise MemoryError."""
        ...

    def trim(self) -> None:
        """Hand freed memory back to the driver."""
        ...

    def queue(self) -> Queue: ...
