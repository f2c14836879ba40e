"""Functions of collective mode that cannot work here."""

from __future__ import annotations

from typing import Any, NoReturn

from ..framework._modes import static_recorder
from ._refusals import refuse, refused_function

_KEPT = "a group keeps its communicator until the job ends"
restart_process_group = refused_function("restart_process_group", _KEPT, lambda group=None: None)
shutdown_process_group = refused_function("shutdown_process_group", _KEPT, lambda group=None: None)


def create_nccl_config(nccl_config: Any = None) -> None:
    """Return None, for NCCL's own settings. Others are refused."""
    if nccl_config is not None:
        refuse("create_nccl_config", "NCCL takes its settings only from its NCCL_* variables")


def split(
    x: Any,
    size: Any,
    operation: str,
    axis: int = 0,
    num_partitions: int = 1,
    gather_out: bool = True,
    weight_attr: Any = None,
    bias_attr: Any = None,
    name: str | None = None,
) -> NoReturn:
    """Raise an error. Paddle has this only for static programs, which here run on one rank."""
    advice = "Use fleet.meta_parallel's ColumnParallelLinear, RowParallelLinear or VocabParallelEmbedding"
    if static_recorder():
        refuse("split", f"static programs cannot be trained on several ranks. {advice}")
    raise ValueError(f"split is only for static programs. {advice}.")
