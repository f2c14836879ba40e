"""Checks mpi4py and the library under it, without opening a network port."""

from __future__ import annotations

import os
from collections.abc import Iterator

import numpy as np

from .findings import Finding, install

# As it starts, MPI listens on every transport that it has, even when alone. These leave it none but memory.
_NO_NETWORK = {"UCX_TLS": "self", "FI_PROVIDER": "shm"}
_LAUNCHERS = ("PMI_", "PMIX_", "HYDRA_")  # their variables would make this process join a job


def library() -> Iterator[Finding]:
    """This changes the environment and starts MPI, so it needs a process of its own."""
    for name in [
        name for name in os.environ if name.startswith(_LAUNCHERS) or name == "MPI4PY_RC_INITIALIZE"
    ]:
        del os.environ[name]
    os.environ.update(_NO_NETWORK)
    try:
        import mpi4py
    except ImportError:
        yield Finding("mpi", "missing", "mpi4py is not installed.", install("mpi"))
        return
    mpi4py.rc.initialize = False
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        reason = str(error).partition("\n")[0]
        fix = f"{install('mpi')}, or install the system's MPICH, Open MPI or Microsoft MPI."
        yield Finding("mpi", "unusable", f"mpi4py {mpi4py.__version__} has no library to use: {reason}", fix)
        return
    vendor, numbers = MPI.get_vendor()
    version = f"{vendor} {'.'.join(map(str, numbers))}"
    summary = f"mpi4py {mpi4py.__version__} on {version}"
    starts = vendor == "MPICH" and "ch4:" in MPI.Get_library_version()
    details = {"mpi4py": mpi4py.__version__, "library": version, "started": starts}
    if not starts:
        yield Finding(
            "mpi", "ok", f"{summary} loads. It was not started, as it might open a port.", "", details
        )
        return
    MPI.Init()
    values = np.arange(1000, dtype=np.float32)
    MPI.COMM_WORLD.Allreduce(values, total := np.zeros_like(values))
    MPI.SUM.Reduce_local(values, total)
    MPI.Finalize()
    if np.array_equal(total, 2 * values):
        yield Finding("mpi", "ok", f"{summary} started, and summed an array in one process.", "", details)
    else:
        fix = "pip install --force-reinstall mpi4py mpich"
        yield Finding("mpi", "failed", f"{summary} summed an array wrongly.", fix, details)
