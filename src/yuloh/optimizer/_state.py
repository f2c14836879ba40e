"""What an optimizer keeps for each parameter, and its form in a state dict."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._engine.base import dtypes
from .._engine.eager import EagerTensor, overwrite, placement
from .._engine.eager.moving import moved
from ..tensor import Tensor
from ..tensor._tensor import wrap
from ..utils import unique_name

MASTERS = "master_weights"


class Slot(NamedTuple):
    """One entry of a parameter's state, as a state dict shows it.

    A counter has one value in all its elements, and is kept as a plain number between steps.
    """

    name: str
    start: float = 0.0
    is_counter: bool = False
    shape: tuple[int, ...] | None = None  # by default, the parameter's
    dtype: dtypes.DType | None = None  # by default, the parameter's, but at least float32


def power(name: str, start: float) -> Slot:
    return Slot(name, start, is_counter=True, shape=(1,))


@dataclass(eq=False)
class State:
    slots: list[Slot]
    keys: list[str]  # each slot's name in a state dict
    dtype: dtypes.DType
    master: Tensor | None
    tensors: list[EagerTensor]
    counters: tuple[float, ...]

    @classmethod
    def fresh(cls, param: Tensor, slots: Iterable[Slot], master: Tensor | None) -> State:
        value = param._value
        dtype = dtypes.at_least_float32(value.dtype)
        slots = [
            slot._replace(shape=slot.shape or value.shape, dtype=dtype if slot.dtype is None else slot.dtype)
            for slot in slots
        ]
        return cls(
            slots,
            [unique_name.generate(f"{(param if master is None else master).name}_{s.name}") for s in slots],
            dtype,
            master,
            [
                moved(_filled(slot, slot.start), placement.device_of(value.data))
                for slot in slots
                if not slot.is_counter
            ],
            rounded([slot.start for slot in slots if slot.is_counter], dtype),
        )

    def entries(self) -> list[Tensor]:
        """Return a tensor for each slot. Those of counters are copies, and the others share memory."""
        tensors, counters = iter(self.tensors), iter(self.counters)
        return [
            named(_filled(slot, next(counters)) if slot.is_counter else next(tensors), key)
            for slot, key in zip(self.slots, self.keys, strict=True)
        ]

    def restore(self, arrays: Mapping[str, Any]) -> None:
        tensors = (arrays[slot.name] for slot in self.slots if not slot.is_counter)
        for tensor, array in zip(self.tensors, tensors, strict=True):
            overwrite(tensor, array)
        self.counters = tuple(
            float(arrays[slot.name].flat[0]) if arrays[slot.name].size else slot.start
            for slot in self.slots
            if slot.is_counter
        )


def _filled(slot: Slot, value: float) -> EagerTensor:
    return EagerTensor(np.full(slot.shape or (), value, slot.dtype))


def rounded(counters: Iterable[float], dtype: dtypes.DType) -> tuple[float, ...]:
    """Round floats. Counters are kept as a state dict has them, so that a resumed run repeats exactly."""
    return tuple([float(dtype.type(item)) if type(item) is float else item for item in counters])


def named(value: EagerTensor, name: str) -> Tensor:
    tensor = wrap(value)
    tensor.name = name
    return tensor


def marked(param: Tensor, entry: Tensor, is_single: bool = False) -> Tensor:
    """For distributed checkpoints, note on state where its parameter lies in a model that ranks share out."""
    attributes = vars(param)
    if "_place" in attributes:
        vars(entry)["_state_of"] = param.name, attributes["_place"]
    if is_single:
        return entry
    if attributes.get("is_distributed") and (axis := attributes.get("split_axis")) is not None:
        ndim = len(attributes["_slice_of"][0]) if "_slice_of" in attributes else param._value.ndim
        vars(entry).update(is_distributed=True, split_axis=axis % ndim - ndim)
    if "_slice_of" in attributes and entry._value.shape == param._value.shape:
        vars(entry)["_slice_of"] = attributes["_slice_of"]
    return entry


def stem_of(key: Any) -> str:
    """The numbers in a key only count how many optimizers the saving process had made."""
    return re.sub(r"_fp32_master_\d+(?=_)|_\d+$", "", str(key))


def new_master(param: Tensor) -> Tensor:
    value = EagerTensor(param._value.data.astype(dtypes.FLOAT32, order="C"))
    return named(value, unique_name.generate(f"{param.name}_fp32_master"))


def sort_entries(
    entries: Mapping[str, Any], slots: Mapping[Tensor, list[Slot]]
) -> dict[Tensor, dict[str, Any]]:
    """Return the arrays of a state dict by parameter and slot. Raise unless every one fits."""
    owners = {f"{param.name}_{slot.name}": (param, slot) for param in slots for slot in slots[param]}
    found: dict[Tensor, dict[str, Any]] = {}
    for key, entry in entries.items():
        if (stem := stem_of(key)) not in owners:
            raise _unknown(key, owners)
        param, slot = owners[stem]
        if slot.name in found.setdefault(param, {}):
            raise AssertionError(f"set_state_dict: {key} repeats the entry {slot.name} of {param.name}.")
        found[param][slot.name] = _array(key, entry, slot.shape or param._value.shape)
    for param, arrays in found.items():
        if missing := [slot.name for slot in slots[param] if slot.name not in arrays]:
            raise AssertionError(f"set_state_dict: the state dict lacks {param.name}_{missing[0]}_0.")
    return found


def sort_masters(entries: Mapping[str, Any], params: Iterable[Tensor]) -> dict[Tensor, Any]:
    owners = {param.name: param for param in params}
    for key in entries:
        if key not in owners:
            raise _unknown(f"{MASTERS}[{key}]", owners)
    return {
        owners[key]: _array(f"{MASTERS}[{key}]", entry, owners[key]._value.shape)
        for key, entry in entries.items()
    }


def _unknown(key: str, expected: Iterable[str]) -> AssertionError:
    example = next((f"Its own entries are named like {name}" for name in expected), "It keeps no state")
    return AssertionError(
        f"set_state_dict: {key} belongs to none of this optimizer's parameters. {example}. Use the same "
        "kind of optimizer, and build the model under paddle.utils.unique_name.guard() so that names repeat."
    )


def _array(key: str, entry: Any, shape: tuple[int, ...]) -> Any:
    array = np.asarray(entry._value.data) if isinstance(entry, Tensor) else entry
    if not isinstance(array, np.ndarray):
        raise TypeError(f"set_state_dict: {key} must be a Tensor or an array, not {type(entry).__name__}.")
    if array.shape != shape and (array.shape, shape) != ((), (1,)):
        raise AssertionError(f"set_state_dict: {key} has shape {list(array.shape)}, but needs {list(shape)}.")
    return array.view(dtypes.BFLOAT16) if array.dtype == dtypes.UINT16 else array
