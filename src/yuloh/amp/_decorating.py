"""Preparing layers and optimizers for O2, where the weights themselves are in half precision."""

from __future__ import annotations

import functools
from typing import Any

from .._engine.base import dtypes
from .._engine.base.dtypes import FLOAT32, DType
from .._engine.eager import EagerTensor
from .._engine.ir import ops
from ..framework._dtypes import engine_dtype
from ..nn import Layer
from ..optimizer import Optimizer
from ..tensor._tensor import wrap
from ._casting import half_dtype, is_available

# Layers whose weights stay in float32, by a part of their class's name. Toolkits derive their own from these.
_KEPT = {dtypes.FLOAT16: ("BatchNorm", "InstanceNorm", "LayerNorm"), dtypes.BFLOAT16: ("BatchNorm",)}


def decorate(
    models: Any,
    optimizers: Any = None,
    level: str = "O1",
    dtype: Any = "float16",
    master_weight: bool | None = None,
    save_dtype: Any = None,
    master_grad: bool = False,
    excluded_layers: Any = None,
) -> Any:
    """At "O2", cast the models' weights to `dtype`. Return the models, and the optimizers if given.

    Norms and `excluded_layers` (layers or their classes) stay in float32. Unless `master_weight` is False,
    the optimizers update float32 copies of the weights. `master_grad` adds gradients up in float32, and
    `save_dtype` is the dtype of floats in the models' state dicts.
    """
    if level not in ("O1", "O2"):
        raise ValueError(f"decorate: level is {level!r}, but must be O1 or O2.")
    half = half_dtype("decorate", dtype)
    if level == "O2" and is_available():
        layers = _checked("models", models, Layer)
        updaters = _checked("optimizers", [*map(_unwrapped, _listed(optimizers))], Optimizer)
        if save_dtype is not None and engine_dtype(save_dtype) not in dtypes.FLOATS:
            raise ValueError(f"decorate: save_dtype is {save_dtype!r}, but must be a float dtype.")
        for model in layers:
            _cast_weights(model, half, _listed(excluded_layers), master_grad)
            if save_dtype is not None:
                model.register_state_dict_hook(functools.partial(_cast_state, engine_dtype(save_dtype)))
        for optimizer in updaters:
            optimizer._multi_precision = master_weight is not False
    return models if optimizers is None else (models, optimizers)


def _listed(items: Any) -> list[Any]:
    return [] if items is None else list(items) if isinstance(items, list | tuple) else [items]


def _unwrapped(optimizer: Any) -> Any:
    """Fleet's optimizers stand in for another."""
    return _unwrapped(optimizer._inner_opt) if hasattr(optimizer, "_inner_opt") else optimizer


def _checked(name: str, items: Any, kind: type) -> list[Any]:
    for item in _listed(items):
        if not isinstance(item, kind):
            raise TypeError(
                f"decorate: {name} must be a {kind.__name__} or a list, not {type(item).__name__}."
            )
    return _listed(items)


def _cast_weights(layer: Any, half: DType, excluded: list[Any], master_grad: bool) -> None:
    if any(isinstance(layer, item) if isinstance(item, type) else layer is item for item in excluded):
        return
    if not any(part in kind.__name__ for kind in type(layer).__mro__ for part in _KEPT[half]):
        for param in layer._parameters.values():
            if param is not None and (value := param._value).dtype == FLOAT32:
                param._value = EagerTensor(value.data.astype(half), needs_grad=value.needs_grad)
                param._value.hooks = value.hooks
                if master_grad:
                    param._value.gradient_hooks().functions[object()] = _widen
    for sublayer in filter(lambda item: item is not None, layer._sub_layers.values()):
        _cast_weights(sublayer, half, excluded, master_grad)


def _widen(grad: Any) -> Any:
    return ops.cast(grad, FLOAT32)


def _cast_state(dtype: DType, state: dict[str, Any]) -> dict[str, Any]:
    for key, tensor in state.items():
        if tensor._value.dtype in dtypes.FLOATS - {dtype}:
            state[key] = wrap(EagerTensor(tensor._value.data.astype(dtype)))
            state[key].name = tensor.name
    return state
