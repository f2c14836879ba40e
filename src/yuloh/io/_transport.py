"""Sending batches between processes.

Large arrays travel in a nameless memory file, whose descriptor follows the message and which the receiver
maps. With no name to remove, nothing outlasts a killed process, and the size of /dev/shm does not matter.
Where there are no such files, arrays travel in the message.
"""

from __future__ import annotations

import contextlib
import ctypes
import errno
import mmap
import os
import pickle
import socket
import struct
import sys
import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np

_LARGE = 1 << 16
_ALIGNMENT = 64
# A mapping holds a descriptor open. A program that keeps more batches than this gets copies.
_MAX_MAPPINGS = 32
_mappings: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()
_own_ends: weakref.WeakSet[Any] = weakref.WeakSet()
# Python has `os.memfd_create` only if it was built against a recent C library, and conda's is not.
_memfd_create = getattr(ctypes.CDLL(None), "memfd_create", None) if sys.platform == "linux" else None
_CLOSE_ON_EXEC = 1


def keep_from_forks(connection: Any) -> None:
    """Each side learns of the other's end when the connection closes, so no forked process may hold it."""
    _own_ends.add(connection)


def _close_inherited_ends() -> None:
    for connection in list(_own_ends):
        connection.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_inherited_ends)


@dataclass
class Parcel:
    """A pickled value, and where its large arrays lie in the memory file `descriptor`."""

    contents: bytes
    spans: list[slice]
    descriptor: int | None


def pack(value: Any, use_shared_memory: bool) -> Parcel:
    large: list[memoryview] = []

    def stays_in_message(buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes < _LARGE:
            return True
        large.append(buffer.raw())
        return False

    create = _memfd_create if use_shared_memory else None
    contents = pickle.dumps(value, 5, buffer_callback=stays_in_message if create else None)
    if not (create and large):
        return Parcel(contents, [], None)
    spans = []
    try:
        if (descriptor := create(b"yuloh-batch", _CLOSE_ON_EXEC)) < 0:
            raise OSError
        with open(descriptor, "wb") as file:
            for buffer in large:
                start = file.seek(-file.tell() % _ALIGNMENT, os.SEEK_CUR)
                spans.append(slice(start, start + file.write(buffer)))
            return Parcel(contents, spans, os.dup(file.fileno()))
    except OSError:  # a sandbox or a limit forbids the file
        return pack(value, use_shared_memory=False)


def send(connection: Any, parcel: Parcel) -> None:
    connection.send(parcel.spans)
    connection.send_bytes(parcel.contents)
    if parcel.descriptor is not None:
        with _Borrowed(connection) as channel:
            socket.send_fds(channel, [b"."], [parcel.descriptor])
        os.close(parcel.descriptor)


def receive(connection: Any) -> Parcel:
    spans, contents = connection.recv(), connection.recv_bytes()
    if not spans:
        return Parcel(contents, spans, None)
    with _Borrowed(connection) as channel:
        message, descriptors, _, _ = socket.recv_fds(channel, 1, 1)
    if not message:
        raise EOFError
    if not descriptors:
        raise OSError(
            errno.EMFILE,
            "DataLoader cannot take a batch, as this process has too many open files. Close some, raise "
            "`ulimit -n`, or pass use_shared_memory=False.",
        )
    return Parcel(contents, spans, descriptors[0])


def limit_silence(connection: Any, seconds: float) -> None:
    """On Linux, make `receive` raise BlockingIOError if a message stalls for so long. 0 is for ever."""
    if sys.platform == "linux":
        span = struct.pack("ll", *divmod(int(min(seconds, 1e9) * 1e6), 10**6))
        with _Borrowed(connection) as channel, contextlib.suppress(OSError):
            channel.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, span)


class _Borrowed(socket.socket):
    """A connection as a socket. The descriptor stays the connection's to close."""

    def __init__(self, connection: Any) -> None:
        # With this flag Python leaves the descriptor blocking, whatever `socket.setdefaulttimeout` says.
        super().__init__(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK, 0, connection.fileno())

    def close(self) -> None:
        self.detach()

    __del__ = socket.SocketType.detach  # not Python code, in which Ctrl-C would be lost


def unpack(parcel: Parcel) -> Any:
    if parcel.descriptor is None:
        return pickle.loads(parcel.contents)
    try:
        mapping = mmap.mmap(parcel.descriptor, 0, access=mmap.ACCESS_COPY)
    finally:
        os.close(parcel.descriptor)
    _mappings.add(mapping)
    memory = np.frombuffer(mapping, np.uint8)
    if len(_mappings) > _MAX_MAPPINGS:
        memory = memory.copy()
    return pickle.loads(parcel.contents, buffers=[memory[span].data for span in parcel.spans])
