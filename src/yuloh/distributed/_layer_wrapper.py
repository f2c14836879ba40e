"""The base of what stands in for a model."""

from __future__ import annotations

from typing import Any

from ..nn import Layer


class LayerWrapper(Layer):
    def __init__(self, layers: Layer, kind: str) -> None:
        super().__init__(f"{layers.full_name()}_{kind}")
        self._layers = layers

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        return self._layers(*inputs, **kwargs)

    def _exported(self) -> Layer:
        return self._layers

    def state_dict(self, *args: Any, **named: Any) -> Any:
        """Return the inner layer's, so that a checkpoint loads with or without the wrapper."""
        return self._layers.state_dict(*args, **named)

    def set_state_dict(self, *args: Any, **named: Any) -> Any:
        """Load the inner layer's."""
        return self._layers.set_state_dict(*args, **named)

    set_dict = load_dict = set_state_dict
