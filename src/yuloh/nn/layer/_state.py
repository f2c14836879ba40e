"""Listing a layer's tensors, loading values into them, and changing their dtype."""

from __future__ import annotations

import warnings
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..._engine import eager
from ..._engine.base import dtypes
from ..._engine.base.dtypes import Array
from ..._engine.eager import placement
from ...device import current_device
from ...device._places import find_device
from ...framework._dtypes import dtype as DataType
from ...framework._dtypes import engine_dtype, public_dtype
from ...tensor._declare import aliases
from ...tensor._sparse import SparseTensor
from ...tensor._tensor import Tensor, wrap
from ._hooks import Hook, HookRemoveHelper
from ._tree import Tree

Self = TypeVar("Self", bound="Stateful")


class IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]


class Stateful(Tree):
    """The part of Layer that treats its tensors as a whole."""

    def __init__(self, dtype: Any) -> None:
        super().__init__()
        self._dtype = dtype
        self._state_dict_hooks: OrderedDict[int, Hook] = OrderedDict()

    # State dicts

    def register_state_dict_hook(self, hook: Hook) -> HookRemoveHelper:
        """Pass this layer's `state_dict()` through `hook`, which may edit it or return a replacement.

        In an enclosing layer's, the hook gets the entries up to this layer's last, and only edits count.
        """
        return HookRemoveHelper(self._state_dict_hooks, hook, False)

    def _collect(
        self,
        found: Any,
        recurse: bool,
        prefix: str,
        use_hook: bool,
        keep_vars: bool,
        everything: bool = False,
    ) -> Any:
        left_out = () if everything else self._non_persistable_buffer_names_set
        buffers = [(name, buffer) for name, buffer in self._buffers.items() if name not in left_out]
        for name, tensor in (*self._parameters.items(), *buffers):
            if tensor is not None:
                found[prefix + name] = tensor if keep_vars else wrap(tensor._value.alias())
        for name, layer in self._sub_layers.items() if recurse else ():
            if layer is not None:
                # As in Paddle, a sublayer's hook may edit the dict so far, but not replace it.
                layer._collect(found, True, f"{prefix}{name}.", use_hook, keep_vars, everything)
        for hook in self._state_dict_hooks.values() if use_hook else ():
            replacement = hook(found)
            found = found if replacement is None else replacement
        return found

    def state_dict(
        self,
        destination: Any = None,
        include_sublayers: Any = True,
        structured_name_prefix: Any = "",
        use_hook: bool = True,
        keep_vars: bool | None = None,
        *,
        prefix: str | None = None,
    ) -> Any:
        """Return the parameters and persistable buffers by path: each layer's own, then its sublayers'.

        PyTorch's `state_dict(destination, prefix, keep_vars)` works too, and detaches the tensors by default.
        """
        if isinstance(include_sublayers, str):
            prefix, include_sublayers = include_sublayers, True
            keep_vars = keep_vars or bool(structured_name_prefix)
        found = OrderedDict() if destination is None else destination
        keeps = prefix is None if keep_vars is None else keep_vars
        start = structured_name_prefix if prefix is None else prefix
        return self._collect(found, include_sublayers, start, use_hook, keeps)

    def to_static_state_dict(
        self,
        destination: Any = None,
        include_sublayers: bool = True,
        structured_name_prefix: str = "",
        use_hook: bool = True,
        keep_vars: bool = True,
    ) -> Any:
        """As `state_dict`, with the buffers that are not persistable too."""
        found = OrderedDict() if destination is None else destination
        return self._collect(found, include_sublayers, structured_name_prefix, use_hook, keep_vars, True)

    @aliases(stat_dict="state_dict")
    def set_state_dict(
        self, state_dict: Mapping[str, Any], use_structured_name: bool = True
    ) -> tuple[list[str], list[str]]:
        """Copy tensors or arrays in, by path or else by name. Return the missing and unexpected keys.

        An entry that is absent or has another shape is skipped with a warning. If one has another dtype,
        nothing is changed.
        """
        loads, missing = [], []
        for path, tensor in self._collect({}, True, "", False, True).items():
            key = path if use_structured_name else tensor.name
            if state_dict.get(key) is None:
                # PaddleNLP loads a checkpoint in parts, and knows this warning by its last words.
                problem = f"{key} is not found in the provided dict"
            else:
                values, target = _elements(key, state_dict[key]), tensor._value
                if values.shape == target.shape:
                    if values.dtype != target.dtype:
                        raise AssertionError(
                            f"set_state_dict: {key} is {values.dtype}, but the layer's is {target.dtype}."
                        )
                    loads.append((key, tensor, values))
                    continue
                problem = f"the given shape is {list(values.shape)}, and the layer's is {list(target.shape)}"
            missing.append(key)
            warnings.warn(f"set_state_dict leaves {path} as it was: {problem}.", stacklevel=3)
        targets = {tensor._value.storage for _, tensor, _ in loads}
        for position, (key, tensor, values) in enumerate(loads):
            # A value may be another of this layer's tensors, and must be read before that is written.
            source = given._value if isinstance(given := state_dict[key], Tensor) else tensor._value
            if source is not tensor._value and source.storage in targets:
                loads[position] = key, tensor, values.copy()
        for _, tensor, values in loads:
            eager.overwrite(tensor._value, values)
            vars(tensor).pop("_init_func", None)  # a parameter from LazyGuard has its values now
        loaded = {key for key, _, _ in loads}
        return missing, [key for key in state_dict if key not in loaded]

    set_dict = load_dict = set_state_dict

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> IncompatibleKeys:
        """As `set_state_dict`, but with `strict` any key that does not match is an error.

        The values are always copied into the layer's tensors, with or without `assign`.
        """
        keys = IncompatibleKeys(*self.set_state_dict(state_dict))
        if strict and any(keys):
            raise RuntimeError(
                f"load_state_dict: for {type(self).__name__}, the keys {keys.missing_keys} are missing and "
                f"the keys {keys.unexpected_keys} are unexpected."
            )
        return keys

    # Dtypes and devices

    def _transform(self, t: Tensor, device: Any, dtype: Any, blocking: bool | None) -> Tensor:
        """Convert a tensor and its gradient. It stays the same object, so optimizers still hold it."""
        if isinstance(t, SparseTensor):
            self._transform(t._entries, device, dtype, blocking)
            return t
        old = t._value
        own, wanted = placement.device_of(old.data), old.dtype if dtype is None else engine_dtype(dtype)
        target = own if device is None else find_device(device, "Layer.to")

        def converted(data: Any) -> eager.EagerTensor:
            return eager.EagerTensor(placement.placed(data.astype(wanted), target))

        if old.dtype != wanted or target is not own:
            t._value = new = converted(old.data)
            new.needs_grad, new.hooks = old.needs_grad, old.hooks
            new.grad = None if old.grad is None else converted(old.grad.data)
        return t

    def _apply(
        self,
        func: Callable[..., Any],
        device: Any,
        dtype: Any,
        blocking: bool | None,
        include_sublayers: bool = True,
    ) -> None:
        for layer in self.sublayers(include_self=True) if include_sublayers else [self]:
            for parameter in layer._parameters.values():
                if parameter is not None:
                    func(parameter, device, dtype, blocking)
            for name, buffer in layer._buffers.items():
                if buffer is not None:
                    layer._buffers[name] = func(buffer, device, dtype, blocking)
            if dtype is not None:
                layer._dtype = dtype

    def to(
        self: Self,
        device: Any = None,
        dtype: Any = None,
        blocking: bool | None = None,
        non_blocking: bool | None = None,
    ) -> Self:
        """Convert every parameter and buffer in place, integer ones too, and return the layer."""
        if isinstance(device, DataType) and dtype is None:
            device, dtype = None, device
        if device is not None:
            find_device(device, "Layer.to")
        if dtype is not None:
            engine_dtype(dtype)
        self._apply(self._transform, device, dtype, blocking)
        return self

    def astype(self: Self, dtype: Any = None) -> Self:
        """Convert every parameter and buffer in place, and return the layer."""
        try:
            wanted = public_dtype(dtype or "")
        except (TypeError, ValueError):
            raise ValueError(f"Layer.astype: {dtype!r} is not a dtype.") from None
        return self.to(dtype=wanted)

    def type(self: Self, dst_type: Any) -> Self:
        """The same as `astype`."""
        return self.astype(dst_type)

    def double(self: Self) -> Self:
        """The same as `astype('float64')`."""
        return self.astype("float64")

    def half(self: Self) -> Self:
        """The same as `astype('float16')`."""
        return self.astype("float16")

    def float(self: Self, excluded_layers: Any = None) -> Self:
        """Convert the floating tensors to float32, except those of the given layer classes."""
        return self._convert_floats("float32", excluded_layers)

    def _convert_floats(self: Self, name: str, excluded_layers: Any) -> Self:
        excluded = tuple(excluded_layers) if isinstance(excluded_layers, list) else excluded_layers or ()

        def convert(tensor: Tensor, *target: Any) -> Tensor:
            return self._transform(tensor, *target) if tensor._value.dtype in dtypes.FLOATS else tensor

        for layer in self.sublayers(include_self=True):
            if not isinstance(layer, excluded):
                layer._apply(convert, None, public_dtype(name), None, False)
        return self

    def float16(self: Self, excluded_layers: Any = None) -> Self:
        """As `float`, but to float16, and by default not in batch norms. It needs a GPU to be selected."""
        return self._narrow("float16", excluded_layers)

    def bfloat16(self: Self, excluded_layers: Any = None) -> Self:
        """As `float16`, but to bfloat16."""
        return self._narrow("bfloat16", excluded_layers)

    def _narrow(self: Self, name: str, excluded_layers: Any) -> Self:
        if placement.current() is None:
            warnings.warn(
                f"Layer.{name}() changes nothing on a CPU. To convert, call astype({name!r}).", stacklevel=3
            )
            return self
        if excluded_layers is None:
            kinds = {kind for layer in self.sublayers(include_self=True) for kind in type(layer).__mro__}
            excluded_layers = [kind for kind in kinds if "BatchNorm" in kind.__name__]
        return self._convert_floats(name, excluded_layers)

    def cpu(self: Self) -> Self:
        """The same as `to('cpu')`."""
        return self.to("cpu")

    def cuda(self: Self, device: Any = None) -> Self:
        """Move to a GPU, by default the selected or the first one."""
        return self.to(current_device() if device is None else device)


def _elements(key: str, value: Any) -> Array:
    if isinstance(value, Tensor):
        return value._value.data
    if not isinstance(value, np.ndarray | np.generic):
        raise AssertionError(
            f"set_state_dict: {key} is of type {type(value).__name__}, not a tensor or an array."
        )
    values = np.asarray(value)
    return values.view(dtypes.BFLOAT16) if values.dtype == dtypes.UINT16 else values
