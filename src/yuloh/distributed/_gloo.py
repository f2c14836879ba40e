"""A barrier for processes that no launcher started. Paddle has it on gloo. It carries no data."""

from __future__ import annotations

import socket
import time

from .._engine.ranks import environment

_links: list[dict[int, socket.socket]] = []  # rank 0 has one to each other rank, and those one to it


def gloo_init_parallel_env(rank_id: int, rank_num: int, server_endpoint: str) -> None:
    """Meet the other processes, for `gloo_barrier`. Rank 0 listens at "HOST:PORT" until all have come."""
    host, _, port = server_endpoint.rpartition(":")
    if not 0 <= rank_id < rank_num or not host or not port.isdecimal():
        raise ValueError(
            f"gloo_init_parallel_env needs a rank below {rank_num} and HOST:PORT, not {rank_id} and "
            f"{server_endpoint!r}."
        )
    gloo_release()
    address, seconds, links = (host, int(port)), environment.timeout_seconds(), {}
    if rank_id:
        links[0] = _connection(address, seconds)
        links[0].sendall(rank_id.to_bytes(4, "little"))
    elif rank_num > 1:
        with socket.create_server(address, backlog=rank_num) as server:
            server.settimeout(seconds)
            while len(links) < rank_num - 1:
                (link := server.accept()[0]).settimeout(seconds)
                with link.makefile("rb", buffering=0) as stream:
                    rank = int.from_bytes(stream.read(4), "little")
                if rank in links or not 0 < rank < rank_num:
                    raise ValueError(f"gloo_init_parallel_env: rank {rank} came twice, or is out of range.")
                links[rank] = link
    _links.append(links)
    gloo_barrier()


def _connection(address: tuple[str, int], seconds: float) -> socket.socket:
    deadline = time.monotonic() + seconds
    while True:
        try:
            return socket.create_connection(address, seconds)
        except ConnectionRefusedError:
            if time.monotonic() > deadline:
                raise TimeoutError(f"gloo_init_parallel_env: rank 0 is not listening at {address}.") from None
            time.sleep(0.05)


def gloo_barrier() -> None:
    """Wait until all the processes that met in `gloo_init_parallel_env` have come here."""
    if not _links:
        raise AssertionError("gloo_barrier: call gloo_init_parallel_env first.")
    if 0 in (links := _links[0]):
        links[0].sendall(b".")
    for rank, link in links.items():
        try:
            if not link.recv(1):
                raise ConnectionError("it has left")
        except OSError as error:
            raise RuntimeError(f"gloo_barrier: rank {rank} did not come: {error}.") from error
    for link in () if 0 in links else links.values():
        link.sendall(b".")


def gloo_release() -> None:
    """Close what `gloo_init_parallel_env` opened."""
    for link in _links.pop().values() if _links else ():
        link.close()
