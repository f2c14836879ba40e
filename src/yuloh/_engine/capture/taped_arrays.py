"""Gradients through tensor arrays, for a graph that is replayed eagerly.

An array holds bare data, so the tensors that were written to it are kept beside it, and reads take those.
"""

from __future__ import annotations

import weakref
from typing import Any

from ..eager import EagerTensor, is_recording
from ..eager.device_array import on_host
from ..ir import Op, Undecided, ops

_written: weakref.WeakKeyDictionary[EagerTensor, list[EagerTensor]] = weakref.WeakKeyDictionary()


class NeedsReplay(Undecided):
    """A graph must run op by op to give its gradients. No change to the caller's code would avoid that."""


def carries_gradient(op: Op, args: dict[str, Any]) -> bool:
    """Tell whether an op writes a tensor that needs a gradient, or takes an array that holds one."""
    if not op.inputs or not is_recording():
        return False
    if op.name == "array_write" and args["x"].needs_grad:
        return True
    return bool(_written) and type(array := args[op.inputs[0]]) is EagerTensor and array in _written


def taped(op: Op, args: dict[str, Any], results: Any) -> Any:
    """Return the results of such an op, made again from the tensors that were written."""
    array = args[op.inputs[0]]
    items = [*(_written[array] if array in _written else map(EagerTensor, array.data))]
    match op.name:
        case "array_write":
            items += map(EagerTensor, results.data[len(items) :])
            items[_number(args["i"])] = ops.assign(args["x"])  # it may be a weight that is updated later
            _written[results] = items
        case "assign_array":
            _written[results] = items
        case "slice_array":
            _written[results] = items[_number(args["starts"]) : _number(args["ends"])]
        case "array_pop":
            _written[results[0]] = items
            return results[0], ops.assign(items.pop(args["index"]))
        case "array_read" | "slice_array_dense":
            return ops.assign(items[_number(args["i" if op.name == "array_read" else "starts"])])
        case "array_to_tensor":
            return (ops.stack if args["use_stack"] else ops.concat)(items, args["axis"]), results[1]
    return results


def _number(arg: Any) -> int:
    (item,) = arg if type(arg) is tuple else (arg,)
    return int(on_host([item.data])[0].item() if type(item) is EagerTensor else item)
