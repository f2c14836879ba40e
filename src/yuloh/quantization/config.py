"""Which layers to quantise, and with what."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .. import nn
from ..nn import Layer
from ..nn.quant.qat import QuantedConv2D, QuantedLinear
from ..nn.quant.stub import QuanterStub, Stub
from .factory import QuanterFactory

DEFAULT_QAT_LAYER_MAPPINGS: dict[type, Any] = {
    Stub: QuanterStub,
    nn.Linear: QuantedLinear,
    nn.Conv2D: QuantedConv2D,
}
DEFAULT_LEAVES: list[type] = [nn.ReLU, nn.AvgPool2D]

Factory = QuanterFactory | None


class SingleLayerConfig:
    """The factories of the quanters for a layer's `activation` and `weight`. None leaves one in floats."""

    def __init__(self, activation: Factory, weight: Factory) -> None:
        for factory in (activation, weight):
            if factory is not None and not hasattr(factory, "_instance"):
                raise TypeError(
                    f"A configuration takes factories, such as AbsmaxObserver(), not {factory!r}."
                )
        self.activation, self.weight = activation, weight

    def __str__(self) -> str:
        return f"activation: {self.activation}\nweight: {self.weight}"


def _each(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]


def _require_layer_type(caller: str, kind: Any) -> None:
    if not (isinstance(kind, type) and issubclass(kind, Layer)):
        raise AssertionError(f"{caller}: needs a subclass of Layer, not {kind!r}.")


class QuantConfig:
    """The quanters for each layer. `activation` and `weight` are those for the whole model.

    A layer takes those given for itself or its name, else those for its type, else those of its parent.
    """

    def __init__(self, activation: Factory, weight: Factory) -> None:
        is_empty = activation is None and weight is None
        self._global_config = None if is_empty else SingleLayerConfig(activation, weight)
        self._prefix2config: dict[str, SingleLayerConfig] = {}
        self._type2config: dict[type, SingleLayerConfig] = {}
        self._layer2config: dict[Layer, SingleLayerConfig] = {}
        self._qat_layer_mapping = dict(DEFAULT_QAT_LAYER_MAPPINGS)
        self._customized_leaves: list[type] = []
        self._model: Layer | None = None

    def add_layer_config(self, layer: Any, activation: Factory = None, weight: Factory = None) -> None:
        """Set the quanters for a layer, or a list of layers."""
        self.add_name_config([one.full_name() for one in _each(layer)], activation, weight)

    def add_name_config(self, layer_name: Any, activation: Factory = None, weight: Factory = None) -> None:
        """Set the quanters for the layer with a `full_name()`, or for a list of names."""
        self._prefix2config.update(dict.fromkeys(_each(layer_name), SingleLayerConfig(activation, weight)))

    def add_type_config(self, layer_type: Any, activation: Factory = None, weight: Factory = None) -> None:
        """Set the quanters for all layers of exactly a class, or of a list of classes."""
        for kind in _each(layer_type):
            _require_layer_type("add_type_config", kind)
            self._type2config[kind] = SingleLayerConfig(activation, weight)

    def add_qat_layer_mapping(self, source: type, target: type) -> None:
        """Have each configured layer of the class `source` replaced by `target(layer, its_config)`."""
        _require_layer_type("add_qat_layer_mapping", source)
        _require_layer_type("add_qat_layer_mapping", target)
        self._qat_layer_mapping[source] = target

    def add_customized_leaf(self, layer_type: type) -> None:
        """Have layers of a class observed as a whole, though they have sublayers."""
        self._customized_leaves.append(layer_type)

    @property
    def customized_leaves(self) -> list[type]:
        """The classes given to `add_customized_leaf`."""
        return self._customized_leaves

    @property
    def qat_layer_mappings(self) -> dict[type, Any]:
        """The quantised form of each class that has one."""
        return self._qat_layer_mapping

    @property
    def default_qat_layer_mapping(self) -> dict[type, Any]:
        """The quantised forms that every configuration starts with."""
        return DEFAULT_QAT_LAYER_MAPPINGS

    @property
    def global_config(self) -> SingleLayerConfig | None:
        """The quanters for the whole model."""
        return self._global_config

    def _specify(self, model: Layer) -> None:
        """Settle the configuration of each layer within `model`."""
        self._model, self._layer2config = model, {}

        def settle(parent: Layer, inherited: SingleLayerConfig | None) -> None:
            for child in parent.children():
                config = self._prefix2config.get(
                    child.full_name(), self._type2config.get(type(child), inherited)
                )
                if config is not None:
                    self._layer2config[child] = config
                settle(child, config)

        settle(model, self._global_config)

    def _get_config_by_layer(self, layer: Layer) -> SingleLayerConfig | None:
        return self._layer2config.get(layer)

    def _is_leaf(self, layer: Layer) -> bool:
        return type(layer) in (*DEFAULT_LEAVES, *self._customized_leaves) or not layer._sub_layers

    def details(self) -> str:
        """Describe the configuration of each layer of the model that was last quantised."""
        if self._model is None:
            return str(self)
        named = [
            (name, layer) for name, layer in self._model.named_sublayers() if layer in self._layer2config
        ]
        return "\n".join(
            f"({name}): {type(layer).__name__}\n{self._layer2config[layer]}" for name, layer in named
        )

    def __str__(self) -> str:
        text = f"Global config:\n{self._global_config}\n"
        for title, table in (("Layer type", self._type2config), ("Layer prefix", self._prefix2config)):
            text += "".join(f"{title} config for {key}:\n{config}\n" for key, config in table.items())
        return text
