"""What a launcher has told this process about its job, before anything has connected."""

from __future__ import annotations

import os

# Ours and Paddle's, then MPICH's, Open MPI's and Slurm's. A batch script has a SLURM_PROCID too.
_RANKS = ("PADDLE_TRAINER_ID", "PMI_RANK", "OMPI_COMM_WORLD_RANK", "SLURM_PROCID")
_SIZES = ("PADDLE_TRAINERS_NUM", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")
_LOCAL_SIZES = ("PADDLE_LOCAL_SIZE", "MPI_LOCALNRANKS", "OMPI_COMM_WORLD_LOCAL_SIZE")

has_joined = False


def number(names: tuple[str, ...], default: int) -> int:
    """Return the value of the first of these variables that is set."""
    for name in names:
        if text := os.environ.get(name):
            if not text.isdecimal():
                raise ValueError(f"{name} is {text!r}, but must be a whole number.")
            return int(text)
    return default


def rank() -> int:
    return number(_RANKS if size() > 1 else _RANKS[:1], 0)


def size() -> int:
    return number(_SIZES, 1)


def is_one_job() -> bool:
    """Tell whether the ranks work together. `mpiexec` and `srun` also start independent programs."""
    return has_joined or "PADDLE_TRAINERS_NUM" in os.environ or "PADDLE_TRAINER_ID" in os.environ


def is_on_one_machine() -> bool:
    return size() in (1, number(_LOCAL_SIZES, 0))


def timeout_seconds() -> float:
    return number(("PADDLE_PG_TIMEOUT",), 1_800_000) / 1000
