"""`Layer`: the base of every network and every part of one."""

from __future__ import annotations

import re
import types
import warnings
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ..._engine.eager import placement
from ..._engine.ir.schema import capturing
from ...device._places import device_or_current
from ...framework._dtypes import engine_dtype, get_default_dtype
from ...framework._modes import in_to_static_mode
from ...tensor._capturing import traceable
from ...tensor._gradients import clear_gradient
from ...tensor._placing import on_selected_device
from ...tensor._tensor import Tensor
from ...utils import unique_name
from .._parameters import make_parameter
from ._hooks import Hook, HookRemoveHelper
from ._state import Stateful

__all__ = ["Layer"]

Self = TypeVar("Self", bound="Layer")

in_declarative_mode = in_to_static_mode  # programs import it from here

# Checkpoints hold names made by this rule: BatchNorm2D is batch_norm2d, and PReLU is p_re_lu.
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])")


class Layer(Stateful):
    """A part of a network. A subclass makes its members in `__init__`, and defines `forward`.

    A parameter, a layer or a tensor that is assigned to an attribute becomes a member. A tensor becomes a
    buffer that `state_dict()` leaves out; `register_buffer` makes one that it includes.
    """

    _helper = types.SimpleNamespace(get_default_dtype=get_default_dtype)  # toolkits' layers ask it

    def __init__(self, name_scope: str | None = None, dtype: Any = "float32") -> None:
        super().__init__(dtype)
        self.training = True
        self._full_name = unique_name.generate(
            name_scope or _WORD_START.sub("_", type(self).__name__).lower()
        )
        self._cast_to_low_precision = True
        self._forward_pre_hooks: OrderedDict[int, Hook] = OrderedDict()
        self._forward_post_hooks: OrderedDict[int, Hook] = OrderedDict()
        self._hooks_with_kwargs: set[int] = set()
        self._hooks_always_called: set[int] = set()

    def full_name(self) -> str:
        """Return the automatic name, such as `linear_0`, that its parameters' names start with."""
        return self._full_name

    # Making tensors

    def create_parameter(
        self,
        shape: Any,
        attr: Any = None,
        dtype: Any = None,
        is_bias: bool = False,
        default_initializer: Any = None,
        device: Any = None,
    ) -> Any:
        """Return a new parameter named after this layer, or None if `attr` is False. Assign it to keep it."""
        with placement.on(device_or_current(device, type(self).__name__)):
            return make_parameter(self._full_name, shape, attr, dtype, is_bias, default_initializer)

    def create_tensor(
        self, name: str | None = None, persistable: bool | None = None, dtype: Any = None
    ) -> Tensor:
        """Return an empty tensor named after this layer, for `paddle.assign` to fill."""
        tensor: Any = on_selected_device(np.empty(0, engine_dtype(dtype or "float32")))
        tensor.name = (
            f"{self._full_name}.{name}" if name else unique_name.generate(f"{self._full_name}._generated_var")
        )
        tensor.persistable = bool(persistable)
        return tensor

    create_variable = create_tensor

    # Calling

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        """Compute the layer's result. Call the layer itself, so that its hooks run."""
        raise NotImplementedError(f"{type(self).__name__} does not define forward.")

    def __call__(self, /, *inputs: Any, **kwargs: Any) -> Any:
        if self._forward_pre_hooks or self._forward_post_hooks:
            return self._call_with_hooks(inputs, kwargs)
        return (traceable(self.forward) if capturing() else self.forward)(*inputs, **kwargs)

    def _call_with_hooks(self, inputs: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        outputs, started = None, set()

        def after(key: int, hook: Hook) -> Any:
            started.add(key)
            seen = (inputs, kwargs) if key in self._hooks_with_kwargs else (inputs,)
            replacement = traceable(hook)(self, *seen, outputs)
            return outputs if replacement is None else replacement

        try:
            for key, hook in [*self._forward_pre_hooks.items()]:
                inputs, kwargs = self._before(key, hook, inputs, kwargs)
            outputs = traceable(self.forward)(*inputs, **kwargs)
            for key, hook in [*self._forward_post_hooks.items()]:
                outputs = after(key, hook)
        except Exception:
            for key, hook in [*self._forward_post_hooks.items()]:
                if key in self._hooks_always_called and key not in started:
                    try:
                        outputs = after(key, hook)
                    except Exception as error:
                        warnings.warn(f"A hook failed too, after an earlier error: {error!r}", stacklevel=3)
            raise
        return outputs

    def _before(self, key: int, hook: Hook, inputs: Any, kwargs: Any) -> Any:
        if key not in self._hooks_with_kwargs:
            new = traceable(hook)(self, inputs)
            return inputs if new is None else new if isinstance(new, tuple) else (new,), kwargs
        new = traceable(hook)(self, inputs, kwargs)
        if new is not None and not (isinstance(new, tuple) and len(new) == 2):
            raise RuntimeError(f"A hook with keywords must return None or (inputs, kwargs), not {new!r}.")
        return new or (inputs, kwargs)

    def register_forward_pre_hook(
        self, hook: Hook, *, prepend: bool = False, with_kwargs: bool = False
    ) -> HookRemoveHelper:
        """Call `hook(layer, inputs)` before `forward`. A result other than None replaces the inputs.

        With `with_kwargs` the call is `hook(layer, inputs, kwargs)`, and a result replaces both.
        """
        marks = [self._hooks_with_kwargs] if with_kwargs else []
        return HookRemoveHelper(self._forward_pre_hooks, hook, prepend, *marks)

    def register_forward_post_hook(
        self, hook: Hook, *, prepend: bool = False, with_kwargs: bool = False, always_call: bool = False
    ) -> HookRemoveHelper:
        """Call `hook(layer, inputs, outputs)` after `forward`. A result other than None replaces the outputs.

        `with_kwargs` passes the keywords after the inputs. `always_call` runs the hook even after an error.
        """
        marks = [self._hooks_with_kwargs] * with_kwargs + [self._hooks_always_called] * always_call
        return HookRemoveHelper(self._forward_post_hooks, hook, prepend, *marks)

    register_forward_hook = register_forward_post_hook

    # Acting on the whole tree

    def apply(self: Self, fn: Callable[[Any], Any]) -> Self:
        """Call `fn` on every sublayer, children before their parents, and last on this layer."""
        for layer in self.children():
            layer.apply(fn)
        fn(self)
        return self

    def train(self: Self, mode: bool = True) -> Self:
        """Set `training`, which dropout and batch norm read, here and in every sublayer."""
        if not isinstance(mode, bool):
            raise ValueError(f"Layer.train: mode must be True or False, not {mode!r}.")
        return self._set_training(mode)

    def eval(self: Self) -> Self:
        """Clear `training` here and in every sublayer. Gradients are still recorded."""
        return self._set_training(False)

    def _set_training(self: Self, mode: bool) -> Self:
        for layer in self.sublayers(include_self=True):
            layer.training = mode
        return self

    def requires_grad_(self: Self, requires_grad: bool = True) -> Self:
        """Freeze every parameter, or unfreeze it."""
        for parameter in self.parameters():
            parameter.stop_gradient = not requires_grad
        return self

    def clear_gradients(self, set_to_zero: bool = True) -> None:
        """Fill the parameters' gradients with zeros, or drop them."""
        for parameter in self.parameters():
            if parameter.trainable:
                clear_gradient(parameter, set_to_zero)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Drop the parameters' gradients, or fill them with zeros."""
        for parameter in self.parameters():
            clear_gradient(parameter, not set_to_none)

    # Printing

    def extra_repr(self) -> str:
        """Return what `repr` shows of this layer's own settings."""
        return ""

    def _get_name(self) -> str:
        return type(self).__name__

    def __repr__(self) -> str:
        own = self.extra_repr().split("\n")
        children = "\n".join(f"({name}): {layer!r}" for name, layer in self._sub_layers.items())
        text = own[0] if len(own) == 1 else "".join(f"\n  {line}" for line in own) + "\n"
        if children:
            text += "".join(f"\n  {line}" for line in children.split("\n")) + "\n"
        return f"{type(self).__name__}({text})"
