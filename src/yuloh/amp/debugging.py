"""Finding where numbers stop being finite, and which dtypes ops run in."""

from __future__ import annotations

import contextlib
import enum
import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .._absent import explain_absent_names as _explain_absent_names
from .._engine.eager import EagerTensor
from .._engine.profiling import watching
from ..framework import _finite
from ..tensor._ops import from_numpy
from ..tensor._tensor import Tensor

__all__ = [
    "DebugMode",
    "TensorCheckerConfig",
    "check_layer_numerics",
    "check_numerics",
    "collect_operator_stats",
    "disable_operator_stats_collection",
    "disable_tensor_checker",
    "enable_operator_stats_collection",
    "enable_tensor_checker",
]

_COLUMNS = ("float16", "bfloat16", "float32", "other")
_calls: defaultdict[str, Counter[str]] = defaultdict(Counter)


class DebugMode(enum.Enum):
    """Whether NaN or infinity raises or is printed. The last two also print float16 overflow, or all."""

    CHECK_NAN_INF_AND_ABORT = 0
    CHECK_NAN_INF = 1
    CHECK_ALL_FOR_OVERFLOW = 2
    CHECK_ALL = 3


def check_numerics(
    tensor: Tensor, op_type: str, var_name: str, debug_mode: DebugMode = DebugMode.CHECK_NAN_INF_AND_ABORT
) -> tuple[Tensor, Tensor]:
    """Return a tensor's counts of NaN, infinity and zero, and its maximum, minimum and mean."""
    data = tensor.detach().astype("float64").numpy()
    counts, values = _finite.check(data, f"{var_name} of {op_type}", debug_mode.value)
    return from_numpy(counts), from_numpy(values)


def check_layer_numerics(func: Callable[..., Any]) -> Callable[..., Any]:
    """Make a layer's `forward` raise if a tensor that it takes or returns is not finite."""

    @functools.wraps(func)
    def checked(self: Any, *args: Any, **named: Any) -> Any:
        def check(role: str, items: Any) -> Any:
            for index, item in enumerate(items if isinstance(items, list | tuple) else [items]):
                if isinstance(item, Tensor) and item.is_floating_point():
                    check_numerics(item, type(self).__name__, f"{role} {index}")
            return items

        return check("output", func(self, *check("input", args), **named))

    return checked


class TensorCheckerConfig:
    """Which ops `enable_tensor_checker` checks, and how.

    Each call of that function is a step. They count from 1, and `debug_step` is a range [first, stop).
    """

    def __init__(
        self,
        enable: bool,
        debug_mode: DebugMode = DebugMode.CHECK_NAN_INF_AND_ABORT,
        output_dir: str | None = None,
        checked_op_list: Sequence[str] | None = None,
        skipped_op_list: Sequence[str] | None = None,
        debug_step: Sequence[int] | None = None,
        stack_height_limit: int = 1,
    ) -> None:
        if output_dir is not None:
            raise NotImplementedError("TensorCheckerConfig: reports are printed, so output_dir must be None.")
        self.enable, self.debug_mode, self.debug_step = enable, debug_mode, debug_step
        self.checked_op_list, self.skipped_op_list, self._step = checked_op_list, skipped_op_list, 0

    def _check(self, name: str, inputs: list[EagerTensor], results: list[EagerTensor]) -> None:
        if name in (self.skipped_op_list or ()) or name not in (self.checked_op_list or [name]):
            return
        _finite.check_results(self.debug_mode.value, name, inputs, results)


def enable_tensor_checker(checker_config: TensorCheckerConfig) -> None:
    """Check the results of each eager op from now on."""
    checker_config._step += 1
    steps = checker_config.debug_step
    is_due = checker_config.enable and (steps is None or checker_config._step in range(*steps))
    watching.watch("checker", checker_config._check if is_due else None)


def disable_tensor_checker() -> None:
    """Stop checking the results of ops."""
    watching.watch("checker", None)


def _count(name: str, inputs: list[EagerTensor], results: list[EagerTensor]) -> None:
    dtype = next((tensor.dtype.name for tensor in inputs + results), "other")
    _calls[name][dtype if dtype in _COLUMNS else "other"] += 1


def enable_operator_stats_collection() -> None:
    """Start counting eager ops by the dtype that they run in."""
    _calls.clear()
    watching.watch("counter", _count)


def disable_operator_stats_collection() -> None:
    """Stop counting ops, and print the counts."""
    watching.watch("counter", None)
    rows = [
        ("op", *_COLUMNS),
        *((name, *(_calls[name][kind] for kind in _COLUMNS)) for name in sorted(_calls)),
    ]
    for name, *counts in rows:
        print(f"{name:<40}" + "".join(f"{count:>10}" for count in counts))
    _calls.clear()


@contextlib.contextmanager
def collect_operator_stats() -> Iterator[None]:
    """Count the block's ops by the dtype that they run in, and print the counts."""
    enable_operator_stats_collection()
    try:
        yield
    finally:
        disable_operator_stats_collection()


_explain_absent_names(globals())
