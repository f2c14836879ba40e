"""The base of the layers that only keep a function's options."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from ...tensor._declare import aliases
from .layers import Layer


class FunctionLayer(Layer):
    """A subclass gets its `__init__`, `forward` and `extra_repr` from these class arguments.

    calls    the function. Its `training` is the layer's, and the rest after its inputs are options.
    takes    the options that `__init__` takes, in order, if they are not just the function's
    inputs   how many tensors `forward` takes
    operand  what `forward` calls its one tensor, "x" or "input". The other name works too.
    prefix   what comes before an option's name to make the attribute that holds it
    stored   the attributes that are named otherwise
    shows    the options that `repr` lists
    also     other names for options, which work as keywords and as attributes
    """

    _called: ClassVar[tuple[Callable[..., Any], dict[str, str]]]  # the function, and where its options are
    _shown: ClassVar[dict[str, str]]

    def __init__(self, *args: Any, **named: Any) -> None:
        super().__init__()

    def __init_subclass__(
        cls,
        calls: Callable[..., Any] | None = None,
        takes: str | None = None,
        inputs: int = 1,
        operand: str = "x",
        prefix: str = "",
        stored: Mapping[str, str] = {},
        shows: str | None = None,
        also: Mapping[str, str] = {},
    ) -> None:
        if calls is None:
            return
        parameters = inspect.signature(calls).parameters
        names = [name for name in (takes.split() if takes else [*parameters][inputs:]) if name != "training"]
        attributes = {name: stored.get(name, prefix + name) for name in names}
        passed = {name: attribute for name, attribute in attributes.items() if name != "name"}
        cls._called = calls, passed | ({"training": "training"} if "training" in parameters else {})
        shown = names if shows is None else shows.split()
        cls._shown = {name: attributes.get(name) or stored.get(name, name) for name in shown}
        members: dict[str, Any] = {other: _view_of(attributes[name]) for other, name in also.items()}
        members["__init__"] = aliases(**also)(
            _constructor(cls, [parameters[name] for name in names], attributes)
        )
        members["forward"] = _forward if operand == "x" else _forward_input
        for name, member in members.items():
            if name not in vars(cls):
                setattr(cls, name, member)

    def _call(self, *inputs: Any, **options: Any) -> Any:
        function, passed = self._called
        for name, attribute in passed.items():
            options.setdefault(name, getattr(self, attribute))
        return function(*inputs, **options)

    def extra_repr(self) -> str:
        return describe(**{name: getattr(self, attribute) for name, attribute in self._shown.items()})


def describe(**options: Any) -> str:
    """Return options as `extra_repr` lists them. `name` appears only if it is set."""
    return ", ".join(f"{name}={value}" for name, value in options.items() if name != "name" or value)


@aliases(input="x")
def _forward(self: FunctionLayer, x: Any) -> Any:
    return self._call(x)


@aliases(x="input")
def _forward_input(self: FunctionLayer, input: Any) -> Any:
    return self._call(input)


def _view_of(attribute: str) -> property:
    return property(
        lambda self: getattr(self, attribute),
        lambda self, value: setattr(self, attribute, value),
        doc="A setting, under the name that PyTorch gives it.",
    )


def _constructor(
    cls: type[FunctionLayer], options: list[inspect.Parameter], attributes: dict[str, str]
) -> Callable[..., None]:
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    signature = inspect.Signature([own, *options])

    def __init__(self: FunctionLayer, *args: Any, **named: Any) -> None:
        try:
            bound = signature.bind(self, *args, **named)
        except TypeError as error:
            raise TypeError(f"{cls.__name__}: {error}") from None
        bound.apply_defaults()
        super(cls, self).__init__()
        for name, attribute in attributes.items():
            object.__setattr__(self, attribute, bound.arguments[name])

    vars(__init__)["__signature__"] = signature
    return __init__
