"""Runs a `Call` on a GPU."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from . import placement
from .calls import Call, owned
from .device_array import Accelerator, DeviceArray
from .replay import is_static
from .tensor import EagerTensor

_READ_ONLY_TYPES = frozenset({"shape", "shape64", "numel"})  # as in Paddle, their results are on the CPU
_MAX_VIEWS = 16


def run(call: Call, device: Accelerator, inputs: Sequence[EagerTensor]) -> list[EagerTensor] | None:
    """Return the op's flat results, or None if it is a composite that should run as its parts."""
    op = call.op
    if op.name in _READ_ONLY_TYPES:
        return call.run(call.kernel(), inputs)
    if op.view_of and (view := _view(call, inputs[0])) is not None:
        return [view]
    if call.types is None or (op.is_composite and not op.gradients):
        return None
    if device not in call.on_devices:
        call.on_devices[device] = device.compile(call.traced, call.input_types)
    if (program := call.on_devices[device]) is None:
        if op.is_composite:
            return None
        raise NotImplementedError(f"{op.name} cannot take these inputs on a GPU. Move them with .cpu().")
    arrays, outputs = [tensor.data for tensor in inputs], []
    for data, type in zip(program(arrays), call.output_types, strict=True):
        arrays.append(data := owned(data, arrays))
        outputs.append(EagerTensor(data, type if is_static([type]) else None))
    return outputs


def _view(call: Call, source: EagerTensor) -> EagerTensor | None:
    """Take the view that the reference kernel takes. Where that would copy, view a dense copy."""
    if (view := _remembered_view(call, source.settle())) is not None:
        return source.alias(view)
    if source.data.flags.c_contiguous or (view := _remembered_view(call, source.data.copy())) is None:
        return None
    return EagerTensor(view)


def _remembered_view(call: Call, data: DeviceArray) -> DeviceArray | None:
    def reference(stand_in: Any) -> Any:
        assert call.types is not None
        with placement.on(None):
            return call.op.run_inferred(call.arguments(iter([stand_in])), call.types)[0]

    key = data.strides, data.offset, data.base.size
    if (layout := call.views.get(key)) is None:
        if len(call.views) >= _MAX_VIEWS:
            call.views.clear()
        view = data.viewed(reference)
        layout = call.views[key] = () if view is None else (view.shape, view.dtype, view.strides, view.offset)
    if not layout:
        return None
    shape, dtype, strides, offset = layout
    return DeviceArray(data.base, shape, dtype, strides, offset, data.is_writeable)
