"""Layers that have yet to be made, and how a list of them is cut into stages."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from .....nn import Layer
from ...utils.log_util import layer_to_str


class LayerDesc:
    """A layer's class and arguments. Only the stage that runs the layer makes it."""

    def __init__(self, layer_func_or_spec: type[Layer], *inputs: Any, **kwargs: Any) -> None:
        if not (isinstance(layer_func_or_spec, type) and issubclass(layer_func_or_spec, Layer)):
            raise TypeError(f"LayerDesc needs a subclass of Layer, not {layer_func_or_spec!r}.")
        self.layer_func, self.inputs, self.kwargs = layer_func_or_spec, inputs, kwargs

    def build_layer(self, **extra_kwargs: Any) -> Layer:
        """Make the layer."""
        return self.layer_func(*self.inputs, **self.kwargs | extra_kwargs)

    def __repr__(self) -> str:
        return layer_to_str(self.layer_func.__name__, *self.inputs, **self.kwargs)


class _KeyedDesc(LayerDesc):
    def __init__(
        self,
        key: str,
        layer_func: type[Layer],
        forward_func: Callable[..., Any] | None = None,
        shared_weight_attr: str | Sequence[str] = "weight",
        *inputs: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(layer_func, *inputs, **kwargs)
        self.layer_name, self.forward_func = key, forward_func
        names = shared_weight_attr
        self.shared_weight_attr = [names] if isinstance(names, str) else list(names)


class SharedLayerDesc(_KeyedDesc):
    """A layer that is used wherever its `key` appears, as `forward_func(layer, x)` if that is given.

    Each such stage has a copy, and the parameters named by `shared_weight_attr` stay equal in all.
    """


class LocalSharedLayerDesc(_KeyedDesc):
    """A layer that is used several times within one stage."""


def _name_of(item: Any) -> str:
    if isinstance(item, LayerDesc):
        return item.layer_func.__name__
    return type(item).__name__ if isinstance(item, Layer) else getattr(item, "__name__", "")


class SegmentLayers:
    """Cuts layers into parts. `method` is "uniform", the parts' starts, or "layer:PATTERN".

    The last gives each part equally many of the layers whose class's name has that pattern, in any case.
    """

    def __init__(
        self,
        layers_desc: Sequence[Any],
        num_parts: int,
        method: str | list[int] = "uniform",
        num_virtual_pipeline_stage: int | None = None,
    ) -> None:
        if len(layers_desc) < num_parts:
            raise AssertionError(f"{len(layers_desc)} layers are too few for {num_parts} stages.")
        self._layers_desc, self.num_parts, self.method = layers_desc, num_parts, method
        self.num_items, self.total_parts = len(layers_desc), num_parts * (num_virtual_pipeline_stage or 1)

    def do_segment(self) -> list[int]:
        """Return where each part starts, and then the number of layers."""
        method, count = self.method, self.num_items
        if isinstance(method, list):
            starts = [*method, count] if len(method) == self.num_parts else list(method)
            if (
                len(starts) != self.num_parts + 1
                or starts != sorted({0, count, *starts})
                or starts[-1] != count
            ):
                raise ValueError(
                    f"seg_method {method} must rise from 0 through the starts of {self.num_parts} stages, "
                    f"within {count} layers."
                )
            return starts
        if method == "uniform":
            return self.uniform(count, self.num_parts)
        if not method.startswith("layer:"):
            raise ValueError(f"seg_method is {method!r}, but must be 'uniform', 'layer:NAME' or a list.")
        pattern = re.compile(method.removeprefix("layer:"), re.IGNORECASE)
        ends = [at for at, item in enumerate(self._layers_desc, 1) if pattern.search(_name_of(item))]
        if not ends or len(ends) % self.total_parts:
            raise AssertionError(
                f"seg_method {method!r} finds {len(ends)} layers, which do not divide into "
                f"{self.total_parts} parts."
            )
        each = len(ends) // self.total_parts
        return [0, *ends[each - 1 : -1 : each], count]

    def uniform(self, num_items: int, num_parts: int) -> list[int]:
        """Return the bounds of parts of nearly one size. The later ones are the longer."""
        size, extra = divmod(num_items, num_parts)
        return [part * size + max(part - (num_parts - extra), 0) for part in range(num_parts + 1)]
