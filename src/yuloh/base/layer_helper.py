"""`LayerHelper`: how older programs call a legacy op by name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._compat.legacy_calls import run_legacy
from ..framework._dtypes import default_dtype, engine_dtype
from ..framework._modes import static_recorder
from ..nn._parameters import make_parameter
from ..tensor._ops import from_numpy
from ..tensor._tensor import Tensor
from ..utils import unique_name


def _listed(slots: Mapping[str, Any] | None) -> dict[str, list[Any]]:
    given = {slot: item for slot, item in (slots or {}).items() if item is not None}
    return {slot: list(item) if isinstance(item, list | tuple) else [item] for slot, item in given.items()}


class LayerHelper:
    """Makes an op's outputs and parameters, and applies it: at once, or to the program being built."""

    def __init__(self, layer_type: str, /, **kwargs: Any) -> None:
        self.layer_type, self.kwargs = layer_type, kwargs

    @property
    def name(self) -> str:
        """The prefix of its parameters' names."""
        self.kwargs["name"] = self.kwargs.get("name") or unique_name.generate(self.layer_type)
        return self.kwargs["name"]

    def create_variable_for_type_inference(
        self, dtype: Any, stop_gradient: bool = False, shape: Any = None
    ) -> Tensor:
        """Return an empty tensor, which `append_op` fills with a result.

        As in Paddle, `stop_gradient` counts only in a static program.
        """
        variable = from_numpy(np.zeros(0, default_dtype() if dtype is None else engine_dtype(dtype)))
        if stop_gradient and static_recorder():
            vars(variable)["_stops_gradient"] = True
        return variable

    def create_parameter(
        self,
        attr: Any,
        shape: Any,
        dtype: Any = None,
        is_bias: bool = False,
        default_initializer: Any = None,
        stop_gradient: bool = False,
    ) -> Any:
        """Return a parameter, or None if `attr` is False."""
        parameter = make_parameter(self.name, shape, attr, dtype, is_bias, default_initializer)
        if stop_gradient and parameter is not None:
            parameter.stop_gradient = True
        return parameter

    def input(self, input_param_name: str = "input") -> Tensor:
        """Return the one tensor that was given under this name."""
        (tensor,) = _listed(self.kwargs)[input_param_name]
        return tensor

    def input_dtype(self, input_param_name: str = "input") -> Any:
        """Return the dtype of the tensors that were given under this name."""
        found = {tensor.dtype for tensor in _listed(self.kwargs)[input_param_name]}
        if len(found) != 1:
            raise ValueError(f"{self.layer_type}: the tensors of {input_param_name} differ in dtype.")
        return found.pop()

    def append_op(
        self,
        type: str,
        inputs: Mapping[str, Any] | None = None,
        outputs: Mapping[str, Any] | None = None,
        attrs: Mapping[str, Any] | None = None,
        stop_gradient: bool = False,
    ) -> None:
        """Apply a legacy op, and make the tensors in `outputs` stand for its results."""
        targets = _listed(outputs)
        counts = {slot: len(tensors) for slot, tensors in targets.items()}
        for slot, results in run_legacy(type, _listed(inputs), counts, attrs or {}).items():
            for target, result in zip(targets[slot], results, strict=False):
                target._value = result._value
                if stop_gradient or "_stops_gradient" in vars(target):
                    target.stop_gradient = True

    def append_activation(self, input_var: Tensor) -> Tensor:
        """Apply the op that was given as `act`, if any."""
        if (name := self.kwargs.get("act")) is None:
            return input_var
        return run_legacy(name, {"X": [input_var]}, {"Out": 1}, {})["Out"][0]
