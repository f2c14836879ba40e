"""`fleet.util`: combining plain values over a job's ranks, and sharing out files."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._collectives import barrier
from ..._groups import get_rank, get_world_size
from ..._objects import all_gather_object
from ..._refusals import PARAMETER_SERVER, refuse, refused_function

__all__ = ["UtilBase"]

_MODES = {"sum": np.sum, "min": np.min, "max": np.max, "mean": np.mean}


def _has_others(comm_world: str) -> bool:
    if comm_world == "server":
        refuse("comm_world='server'", PARAMETER_SERVER)
    if comm_world not in ("worker", "all"):
        raise ValueError(f"comm_world is {comm_world!r}, but must be 'worker' or 'all'.")
    return get_world_size() > 1


class UtilBase:
    """Every rank is a worker, so the `comm_world` "all" is the same as "worker"."""

    def all_gather(self, input: Any, comm_world: str = "worker") -> list[Any]:
        """Return every rank's value."""
        values = [input]
        if _has_others(comm_world):
            all_gather_object(values, input)
        return values

    def all_reduce(self, input: Any, mode: str = "sum", comm_world: str = "worker") -> Any:
        """Return the "sum", "min", "max" or "mean" of the ranks' numbers or arrays."""
        if mode not in _MODES:
            raise ValueError(f"all_reduce: mode is {mode!r}, but must be one of {', '.join(_MODES)}.")
        combine: Any = _MODES[mode]
        return np.asarray(combine(self.all_gather(np.asarray(input), comm_world), axis=0))

    def barrier(self, comm_world: str = "worker") -> None:
        """Wait until every rank has come here."""
        if _has_others(comm_world):
            barrier()

    def get_file_shard(self, files: list[str]) -> list[str]:
        """Return this rank's run of the files. The first ranks' runs are the longer."""
        if not isinstance(files, list):
            raise TypeError(f"get_file_shard needs a list of files, not {type(files).__name__}.")
        size, extra = divmod(len(files), get_world_size())
        start, stop = (rank * size + min(rank, extra) for rank in (get_rank(), get_rank() + 1))
        return files[start:stop]

    def print_on_rank(self, message: str, rank_id: int) -> None:
        """Print on that rank alone."""
        if get_rank() == rank_id:
            print(message)

    get_heter_file_shard = refused_function(
        "get_heter_file_shard", PARAMETER_SERVER, lambda self, files: None
    )
