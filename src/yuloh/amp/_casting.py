"""`auto_cast`: a mode that casts each op's inputs and then runs the op eagerly."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from .._engine.base import dtypes, settings
from .._engine.base.dtypes import FLOAT32, Array, DType
from .._engine.eager import EAGER, EagerTensor, placement, tf32
from .._engine.ir import Op, TensorType, ops
from .._engine.ir.schema import capturing, special_mode, using
from ..device._places import DeviceError, find_device
from ..framework._dtypes import engine_dtype
from . import _lists

_CASTABLE = dtypes.HALVES | {FLOAT32}


@dataclass(frozen=True)
class _AutoCast:
    half: DType
    white: frozenset[str]
    black: frozenset[str]
    others: DType | None  # None: the widest of an op's inputs
    level: str

    def constant(self, data: Array) -> EagerTensor:
        return (capturing() or EAGER).constant(data)

    def size_as_tensor(self, size: Any, dtype: DType | None) -> EagerTensor:
        return capturing().size_as_tensor(size, dtype)

    def apply(self, op: Op, args: dict[str, Any]) -> Any:
        with using(None):  # the parts of a composite are not cast again
            if (dtype := self._dtype_for(op, args)) is not None:
                args = op.map_inputs(
                    lambda x: ops.cast(x, dtype) if _dtype_of(x) in _CASTABLE - {dtype} else x, args
                )
            return (capturing() or EAGER).apply(op, args)

    def _dtype_for(self, op: Op, args: dict[str, Any]) -> DType | None:
        if op.view_of or op.mutates or op.name in _lists.EXEMPT:
            return None
        if op.name in self.black:
            return FLOAT32
        if op.name in _lists.NORMS:
            return None
        if op.name in self.white:
            return self.half
        if self.others is not None:
            return self.others
        found: set[Any] = set()
        op.map_inputs(lambda x: found.add(_dtype_of(x)), args)
        return FLOAT32 if len(found & _CASTABLE) > 1 else None


def _dtype_of(tensor: Any) -> Any:
    return tensor.dtype if isinstance(getattr(tensor, "type", None), TensorType) else None


def is_available() -> bool:
    """As in Paddle, mixed precision acts when a GPU is the selected device."""
    return settings.cpu_amp() or placement.current() is not None


def half_dtype(caller: str, dtype: Any) -> DType:
    with contextlib.suppress(TypeError):
        if (half := engine_dtype(dtype.lower() if isinstance(dtype, str) else dtype)) in dtypes.HALVES:
            return half
    raise ValueError(f"{caller}: dtype is {dtype!r}, but must be 'float16' or 'bfloat16'.")


@contextlib.contextmanager
def auto_cast(
    enable: bool = True,
    custom_white_list: Iterable[str] | None = None,
    custom_black_list: Iterable[str] | None = None,
    level: str = "O1",
    dtype: Any = "float16",
    use_promote: bool = True,
) -> Iterator[None]:
    """Run matrix products and convolutions in `dtype`, and delicate ops in float32, inside the block.

    The custom lists name more ops to run in `dtype` (white) or in float32 (black). "O2" keeps fewer ops in
    float32 than "O1", and without `use_promote` runs the rest in `dtype`. "OD" runs the rest in float32.
    """
    if (level := level.upper()) not in ("O0", "OD", "O1", "O2"):
        raise ValueError(f"auto_cast: level is {level!r}, but must be O0, OD, O1 or O2.")
    white, black = _lists.op_names(custom_white_list), _lists.op_names(custom_black_list)
    if both := sorted({*(custom_white_list or ())} & {*(custom_black_list or ())}):
        raise ValueError(f"auto_cast: {', '.join(both)} cannot be in both custom lists.")
    mode = None if is_autocast_enabled() else special_mode(None)
    if enable:
        half = half_dtype("auto_cast", dtype)
        if level != "O0" and is_available():
            black |= {"O1": _lists.BLACK_AT_O1, "O2": _lists.BLACK_AT_O2, "OD": frozenset()}[level] - white
            others = FLOAT32 if level == "OD" else half if level == "O2" and not use_promote else None
            mode = _AutoCast(half, _lists.WHITE | white, black, others, level)
    # A product that the program asks to keep in float32 gets all of float32's digits.
    with using(mode), tf32.allowing(isinstance(mode, _AutoCast) and mode.black.isdisjoint(_lists.PRODUCTS)):
        yield


def autocast(
    device_type: str | None, dtype: Any = "float16", enabled: bool = True, cache_enabled: bool = True
) -> contextlib.AbstractContextManager[None]:
    """`auto_cast` at O1, under PyTorch's signature."""
    return auto_cast(enabled, dtype=dtype)


def is_autocast_enabled(device_type: str | None = None) -> bool:
    """Return whether ops are being cast here."""
    return isinstance(special_mode(None), _AutoCast)


def current_level() -> str:
    return mode.level if isinstance(mode := special_mode(None), _AutoCast) else "O0"


def current_lists() -> tuple[set[str], set[str]]:
    """Return the ops that run in half precision here, and those that run in float32."""
    mode = special_mode(None)
    return (set(mode.white - mode.black), set(mode.black)) if isinstance(mode, _AutoCast) else (set(), set())


def get_autocast_dtype(device_type: str | None = None) -> str:
    """Return the name of the dtype that ops are being cast to, or "float16" if they are not."""
    mode = special_mode(None)
    return mode.half.name if isinstance(mode, _AutoCast) else "float16"


def _works_on(device: Any) -> bool:
    if device is None:
        return is_available()
    try:
        return find_device(device, "amp") is not None or settings.cpu_amp()
    except DeviceError:
        return False


def is_float16_supported(device: str | None = None) -> bool:
    """Return whether `auto_cast` works in float16 on `device`, by default the selected one."""
    return _works_on(device)


def is_bfloat16_supported(device: str | None = None) -> bool:
    """Return whether `auto_cast` works in bfloat16 on `device`, by default the selected one."""
    return _works_on(device)
