"""A socket that carries lines of text, as PMI and the launchers' own protocol both do."""

from __future__ import annotations

import contextlib
import json
import socket
from typing import Any

_LONGEST = 64 << 20


class Lines:
    def __init__(self, connection: socket.socket) -> None:
        self.connection, self._rest = connection, b""

    def fileno(self) -> int:
        return self.connection.fileno()

    def read(self) -> list[str] | None:
        """Return the whole lines that have come, or None if the other end has gone. Call it when readable."""
        try:
            data = self.connection.recv(1 << 16)
        except OSError:
            return None
        *lines, self._rest = (self._rest + data).split(b"\n")
        return (
            [line.decode(errors="replace") for line in lines] if data and len(self._rest) < _LONGEST else None
        )

    def write(self, line: str) -> None:
        with contextlib.suppress(OSError):  # the next read finds that it has gone
            self.connection.sendall(f"{line}\n".encode())

    def tell(self, kind: str, **fields: Any) -> None:
        self.write(json.dumps({"kind": kind, **fields}))

    def close(self) -> None:
        self.connection.close()
