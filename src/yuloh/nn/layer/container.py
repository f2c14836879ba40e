"""Layers that hold other layers, or parameters, by position or by key."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

from ...tensor._declare import aliases
from .layers import Layer

__all__ = ["LayerDict", "LayerList", "ParameterDict", "ParameterList", "Sequential"]

Self = TypeVar("Self", bound="_Layers")


def _position(container: Layer, index: int, count: int) -> int:
    if not -count <= index < count:
        raise IndexError(f"{type(container).__name__}: index {index} is out of range for {count} items.")
    return index % count


def _pairs(container: Layer, items: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(items, Iterable):
        raise AssertionError(
            f"{type(container).__name__}: {items!r} is neither a mapping nor a list of pairs."
        )
    for pair in items.items() if isinstance(items, Mapping | LayerDict) else items:
        if len(pair) != 2:
            raise ValueError(
                f"{type(container).__name__}: an item has {len(pair)} parts, not a key and a value."
            )
        yield pair[0], pair[1]


class _Layers(Layer):
    """What Sequential and LayerList share: sublayers in order, under their positions."""

    def __len__(self) -> int:
        return len(self._sub_layers)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._sub_layers.values())

    def _key(self, index: Any) -> str:
        if isinstance(index, str):
            return index
        return [*self._sub_layers][_position(self, int(index), len(self._sub_layers))]

    def __setitem__(self, index: Any, layer: Layer) -> None:
        self.add_sublayer(self._key(index), layer)

    def _renumber(self, layers: Iterable[Layer]) -> None:
        self._sub_layers = OrderedDict((str(index), layer) for index, layer in enumerate(layers))

    def append(self: Self, sublayer: Layer) -> Self:
        """Add a layer at the end."""
        number = len(self._sub_layers)
        while str(number) in self._sub_layers:
            number += 1
        self.add_sublayer(str(number), sublayer)
        return self

    def extend(self: Self, sublayers: Iterable[Layer]) -> Self:
        """Add layers at the end."""
        for layer in [*sublayers]:
            _Layers.append(self, layer)
        return self

    def _insert(self, index: int, layer: Layer) -> None:
        layers = [*self._sub_layers.values()]
        if not isinstance(layer, Layer):
            raise AssertionError(f"{type(self).__name__}: {layer!r} is not a Layer.")
        layers.insert(index if index == len(layers) else _position(self, index, len(layers)), layer)
        self._renumber(layers)


class Sequential(_Layers):
    """Calls layers in turn. It takes layers, (name, layer) pairs, or one OrderedDict."""

    def __init__(self, *layers: Any) -> None:
        super().__init__()
        if len(layers) == 1 and isinstance(layers[0], OrderedDict):
            layers = tuple(layers[0].items())
        for index, layer in enumerate(layers):
            pair = layer if isinstance(layer, list | tuple) else (str(index), layer)
            if len(pair) != 2 or isinstance(pair[0], Layer):
                raise ValueError(
                    "Sequential: a list must be (name, layer). For a list of layers, write *layers."
                )
            self.add_sublayer(*pair)

    def __getitem__(self, name: Any) -> Any:
        if isinstance(name, slice):
            return type(self)(*[*self._sub_layers.values()][name])
        return self._sub_layers[self._key(name)]

    def __delitem__(self, name: Any) -> None:
        del self._sub_layers[self._key(name)]

    @aliases(sublayer="module")
    def append(self, module: Layer) -> Sequential:
        """Add a layer at the end."""
        return super().append(module)

    @aliases(sublayers="sequential")
    def extend(self, sequential: Iterable[Layer]) -> Sequential:
        """Add layers at the end."""
        return super().extend(sequential)

    def insert(self, index: int, module: Layer) -> Sequential:
        """Put a layer before position `index`. Every layer is then named by its position."""
        self._insert(index, module)
        return self

    def forward(self, input: Any) -> Any:
        for layer in self._sub_layers.values():
            input = layer(input)
        return input


class LayerList(_Layers):
    """A list whose items are sublayers."""

    @aliases(modules="sublayers")
    def __init__(self, sublayers: Iterable[Layer] | None = None) -> None:
        super().__init__()
        _Layers.extend(self, () if sublayers is None else sublayers)

    def __getitem__(self, idx: Any) -> Any:
        if isinstance(idx, slice):
            return type(self)([*self._sub_layers.values()][idx])
        return self._sub_layers[self._key(idx)]

    def __delitem__(self, idx: Any) -> None:
        layers = [*self._sub_layers.values()]
        del layers[idx if isinstance(idx, slice) else _position(self, idx, len(layers))]
        self._renumber(layers)

    def __iadd__(self, sublayers: Iterable[Layer]) -> LayerList:
        return self.extend(sublayers)

    def __add__(self, other: Iterable[Layer]) -> LayerList:
        return LayerList([*self, *other])

    def insert(self, index: int, sublayer: Layer) -> None:
        """Put a layer before position `index`."""
        self._insert(index, sublayer)

    def pop(self, key: int | slice) -> Any:
        """Remove and return the layer at a position, or a slice of layers."""
        removed = self[key]
        del self[key]
        return removed


class LayerDict(Layer):
    """An ordered dict whose values are sublayers."""

    @aliases(modules="sublayers")
    def __init__(self, sublayers: Any = None) -> None:
        super().__init__()
        self.update(() if sublayers is None else sublayers)

    def __getitem__(self, key: str) -> Any:
        return self._sub_layers[key]

    def __setitem__(self, key: str, sublayer: Layer) -> None:
        self.add_sublayer(key, sublayer)

    def __delitem__(self, key: str) -> None:
        del self._sub_layers[key]

    def __len__(self) -> int:
        return len(self._sub_layers)

    def __iter__(self) -> Iterator[str]:
        return iter(self._sub_layers)

    def __contains__(self, key: str) -> bool:
        return key in self._sub_layers

    def clear(self) -> None:
        """Remove every layer."""
        self._sub_layers.clear()

    def pop(self, key: str) -> Any:
        """Remove and return a layer."""
        return self._sub_layers.pop(key)

    def keys(self) -> Iterable[str]:
        """Return the layers' names, in order."""
        return self._sub_layers.keys()

    def values(self) -> Iterable[Any]:
        """Return the layers, in order."""
        return self._sub_layers.values()

    def items(self) -> Iterable[tuple[str, Any]]:
        """Return pairs of a name and a layer, in order."""
        return self._sub_layers.items()

    def update(self, sublayers: Any) -> None:
        """Add or replace layers, from a mapping or from (key, layer) pairs."""
        for key, layer in _pairs(self, sublayers):
            self.add_sublayer(key, layer)


class ParameterList(Layer):
    """A list whose items are parameters."""

    def __init__(self, parameters: Iterable[Any] | None = None) -> None:
        super().__init__()
        for parameter in () if parameters is None else parameters:
            self.append(parameter)

    def __getitem__(self, idx: int) -> Any:
        return self._parameters[str(_position(self, int(idx), len(self)))]

    def __setitem__(self, idx: int, param: Any) -> None:
        self.add_parameter(str(idx if idx == len(self) else _position(self, idx, len(self))), param)

    def __len__(self) -> int:
        return len(self._parameters)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._parameters.values())

    def append(self, parameter: Any) -> ParameterList:
        """Add a parameter at the end."""
        self.add_parameter(str(len(self)), parameter)
        return self


class ParameterDict(Layer):
    """An ordered dict whose values are parameters."""

    def __init__(self, parameters: Any = None) -> None:
        super().__init__()
        self.update(() if parameters is None else parameters)

    def __getitem__(self, key: str) -> Any:
        return self._parameters[key]

    def __setitem__(self, key: str, param: Any) -> None:
        self.add_parameter(key, param)

    def __len__(self) -> int:
        return len(self._parameters)

    def __iter__(self) -> Iterator[str]:
        return iter(self._parameters)

    def update(self, parameters: Any) -> None:
        """Add or replace parameters, from a mapping or from (key, parameter) pairs."""
        source = parameters._parameters if isinstance(parameters, ParameterDict) else parameters
        for key, parameter in _pairs(self, source):
            self.add_parameter(key, parameter)
