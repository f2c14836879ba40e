"""Names for hardware and servers that yuloh does not have. Using one is an error."""

from __future__ import annotations

from typing import Any, NoReturn


def _refuse(name: str, needed: str) -> NoReturn:
    raise NotImplementedError(f"{name} needs {needed}, which yuloh does not support.")


def xpu_places(device_ids: Any = None) -> NoReturn:
    """Not supported: there is no back end for XPUs."""
    _refuse("xpu_places", "an XPU")


def ipu_shard_guard(index: int = -1, stage: int = -1) -> NoReturn:
    """Not supported: there is no back end for IPUs."""
    _refuse("ipu_shard_guard", "an IPU")


def set_ipu_shard(call_func: Any, index: int = -1, stage: int = -1) -> NoReturn:
    """Not supported: there is no back end for IPUs."""
    _refuse("set_ipu_shard", "an IPU")


class IpuStrategy:
    """Not supported: there is no back end for IPUs."""

    def __init__(self) -> None:
        _refuse("IpuStrategy", "an IPU")


class IpuCompiledProgram:
    """Not supported: there is no back end for IPUs."""

    def __init__(self, program: Any = None, scope: Any = None, ipu_strategy: Any = None) -> None:
        _refuse("IpuCompiledProgram", "an IPU")


def sparse_embedding(
    input: Any,
    size: Any,
    padding_idx: int | None = None,
    is_test: bool = False,
    entry: Any = None,
    table_class: str = "MemorySparseTable",
    param_attr: Any = None,
    dtype: Any = "float32",
    slot: Any = None,
) -> NoReturn:
    """Not supported: there is no parameter server. `embedding` keeps its table in the process."""
    _refuse("sparse_embedding", "a parameter server")
