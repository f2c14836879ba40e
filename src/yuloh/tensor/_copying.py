"""`copy`, `deepcopy` and `pickle` for tensors. A copy is a leaf with no gradient.

A pickle names no device, and opens on the selected one.

Stored pickles name the classes `yuloh.Tensor` and `yuloh.tensor._parameter.EagerParamBase`, and hold the
state below, so these must keep working.
"""

from __future__ import annotations

import copy
from typing import Any

from .._engine.eager import EagerTensor
from ..utils import unique_name
from ._conversions import as_array
from ._declare import method
from ._extracting import to_numpy
from ._placing import data_in
from ._tensor import Tensor


def _attributes(x: Tensor) -> dict[str, Any]:
    return {name: item for name, item in vars(x).items() if name not in ("_value", "_is_gradient")}


@method
def __getstate__(self: Tensor) -> tuple[Any, ...]:
    return to_numpy(self), self._value.dtype.name, self._value.needs_grad, _attributes(self)


@method
def __setstate__(self: Tensor, state: tuple[Any, ...]) -> None:
    data, dtype, needs_grad, attributes = state
    vars(self).update(attributes)
    self._value = EagerTensor(data_in(None, as_array(data, dtype), "pickle"), needs_grad=needs_grad)


@method
def __deepcopy__(self: Tensor, memo: dict[int, Any]) -> Tensor:
    twin = memo[id(self)] = object.__new__(type(self))
    twin._value = EagerTensor(self._value.data.copy(), needs_grad=self._value.needs_grad)
    vars(twin).update(copy.deepcopy(_attributes(self), memo))
    # Optimizers file their state under the name, so a copy needs its own.
    twin.name = self.name + unique_name.generate("_deepcopy")
    return twin
