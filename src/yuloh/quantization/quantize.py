"""Putting quanters into a model, and fixing their scales afterwards."""

from __future__ import annotations

import abc
import copy
from collections.abc import Callable

from ..nn import Layer
from ..nn.quant.format import ConvertibleQuantedLayer, LinearQuanterDequanter
from .base_quanter import BaseQuanter
from .config import QuantConfig
from .wrapper import ObserveWrapper


def replace_sublayers(
    model: Layer, replacement: Callable[[Layer], Layer | None], done: dict[Layer, Layer]
) -> None:
    """Swap sublayers, looking inside those that get no replacement. A shared layer stays shared."""
    for name, child in list(model._sub_layers.items()):
        if child is None:
            continue
        if child not in done:
            made = replacement(child)
            if made is None:
                replace_sublayers(child, replacement, done)
            elif not child.training:
                made.eval()
            done[child] = child if made is None else made
        if done[child] is not child:
            model.add_sublayer(name, done[child])


class Quantization(abc.ABC):
    """A way of quantising models, by a copy of `config`."""

    def __init__(self, config: QuantConfig) -> None:
        self._config = copy.deepcopy(config)

    @abc.abstractmethod
    def quantize(self, model: Layer, inplace: bool = False) -> Layer:
        """Return the model, or without `inplace` a copy of it, with quanters among its sublayers."""

    def convert(self, model: Layer, inplace: bool = False, remain_weight: bool = False) -> Layer:
        """Return a quantised model with fixed scales, ready for `jit.save`.

        Weights are replaced by their levels, unless `remain_weight` has them quantised when the model runs.
        """

        def fixed(layer: Layer) -> Layer | None:
            if isinstance(layer, ConvertibleQuantedLayer) and not layer.converted:
                layer._convert(remain_weight)
            return LinearQuanterDequanter.from_quanter(layer) if isinstance(layer, BaseQuanter) else None

        model = model if inplace else copy.deepcopy(model)
        fixed(model)
        replace_sublayers(model, fixed, {})
        return model

    def _with_quanters(self, model: Layer, inplace: bool) -> Layer:
        model, config = model if inplace else copy.deepcopy(model), self._config

        def quantised(layer: Layer, observes: bool = True) -> Layer | None:
            if isinstance(layer, ConvertibleQuantedLayer | ObserveWrapper | BaseQuanter):
                return layer
            if (own := config._get_config_by_layer(layer)) is None:
                return None
            if form := config.qat_layer_mappings.get(type(layer)):
                return form(layer, own)
            if observes and own.activation is not None and config._is_leaf(layer):
                replace_sublayers(layer, lambda inner: quantised(inner, observes=False), done)
                return ObserveWrapper(own.activation._instance(layer), layer)
            return None

        config._specify(model)
        done: dict[Layer, Layer] = {}
        replace_sublayers(model, quantised, done)
        return model

    def __repr__(self) -> str:
        return self._config.details()
