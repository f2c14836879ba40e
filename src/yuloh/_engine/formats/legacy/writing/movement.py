"""The forms of the ops that reshape, cut and join tensors, and of tensor arrays."""

from __future__ import annotations

from typing import Any

from ....base.dtypes import INT32, INT64, DType
from ....ir import TensorType, Value, unknown
from ...program_writer import Typed
from ...type_codes import code_of
from .forms import Spelling, constant, dtype_or, form, is_computed, require


@form("assign", "share_data", "assign_array")
def assign(s: Spelling, x: Value) -> None:
    s.emit("share_data" if s.node.op.name == "share_data" and s.version == 2 else "assign", {"X": x})


@form("reshape")
def reshape(s: Spelling, x: Value, shape: Any) -> None:
    given, sizes = s.int_array(shape, "Shape", "ShapeTensor")
    if s.version == 1 and not sizes and not given:
        sizes = [1]
    s.emit("reshape2", {"X": x, **given}, "Out ~XShape", shape=sizes)


@form("flatten")
def flatten(s: Spelling, x: Value, start_axis: int, stop_axis: int) -> None:
    if x.type and not x.ndim:
        return s.emit("alias", {"X": s.vector(x, x.dtype)})
    s.emit("flatten_contiguous_range", {"X": x}, "Out ~XShape", start_axis=start_axis, stop_axis=stop_axis)


@form("squeeze", "drop_axes")
def squeeze(s: Spelling, x: Value, axis: Any = (), axes: Any = ()) -> None:
    axes = constant("axis", axis) or axes
    s.emit("squeeze2", {"X": x}, "Out ~XShape", axes=[*map(int, axes)])


@form("shape", "shape64")
def shape(s: Spelling, input: Value) -> None:
    sizes = s.make(TensorType((input.ndim if input.type else unknown(),), INT32), "shape", {"Input": input})
    s.emit("alias", {"X": s.cast(sizes, INT64 if s.node.op.name == "shape64" else INT32)})


@form("numel")
def numel(s: Spelling, x: Value) -> None:
    s.emit("size", {"Input": x})


@form("expand")
def expand(s: Spelling, x: Value, shape: Any) -> None:
    given, sizes = s.int_array(shape, "Shape", "expand_shapes_tensor")
    s.emit("expand_v2", {"X": s.ranked(x) if sizes or given else x, **given}, shape=sizes)


@form("tile")
def tile(s: Spelling, x: Value, repeat_times: Any) -> None:
    if s.version == 2:
        given, times = s.int_array(repeat_times, "RepeatTimes", "repeat_times_tensor")
        return s.emit("tile", {"X": x, **given}, repeat_times=times)
    given, times = s.int_array(repeat_times, "ExpandTimes", "expand_times_tensor")
    require((len(times) if times else repeat_times.size if given else 0) == x.ndim, "to another rank")
    s.emit("expand", {"X": x, **given}, expand_times=times)


@form("concat")
def concat(s: Spelling, x: list[Value], axis: Any) -> None:
    given, axis = s.scalar(axis, "AxisTensor", INT32, 0)
    s.emit("concat", {"X": x, **given}, axis=axis)


def from_the_front(x: Value, axis: Any) -> Any:
    """Several of Paddle's kernels crash or scramble their results on a negative axis."""
    return axis + x.ndim if not is_computed(axis) and axis < 0 else axis


@form("split", "split_with_num")
def split(s: Spelling, x: Value, axis: Any, sections: Any = (), num: int = 0) -> None:
    by_axis, axis = s.scalar(from_the_front(x, axis), "AxisTensor", INT32, 0)
    given, sections = s.int_array(sections, None, "SectionsTensorList")
    sections = sections or [-1] * len(given.get("SectionsTensorList", ()))
    s.emit("split", {"X": x, **given, **by_axis}, axis=axis, sections=sections, num=num)


@form("unstack", "unbind")
def unstack(s: Spelling, axis: int, x: Any = None, input: Any = None, num: int = 0) -> None:
    s.emit("unstack", {"X": input if x is None else x}, "Y", axis=axis, num=len(s.out))


@form("flip")
def flip(s: Spelling, x: Value, axis: tuple[int, ...]) -> None:
    require(axis, "of no axis")
    if s.version == 1:
        return s.emit("reverse", {"X": x}, axis=[item % x.ndim for item in axis])
    s.emit("flip", {"X": x}, axis=list(axis))


@form("tril", "triu")
def triangle(s: Spelling, x: Value, diagonal: int) -> None:
    s.emit("tril_triu", {"X": x}, diagonal=diagonal, lower=s.node.op.name == "tril")


@form("pad3d")
def pad3d(s: Spelling, x: Value, paddings: Any, mode: str, pad_value: float, data_format: str) -> None:
    given, numbers = s.int_array(paddings, "Paddings", None)
    numbers = [0] * 6 if given else numbers
    s.emit(
        "pad3d",
        {"X": x, **given},
        paddings=numbers,
        mode=mode,
        value=float(pad_value),
        data_format=data_format,
    )


@form("repeat_interleave", "repeat_interleave_with_tensor_index")
def repeat_interleave(s: Spelling, x: Value, repeats: Any, axis: int, output_size: int) -> None:
    """`output_size` only spares a device from adding up the repeats."""
    given, count = ({"RepeatsTensor": repeats}, 0) if is_computed(repeats) else ({}, repeats)
    s.emit("repeat_interleave", {"X": x, **given}, Repeats=count, dim=from_the_front(x, axis))


# Slices


def _bounds(s: Spelling, count: int, *, lists_only: bool = False, **bounds: Any) -> tuple[Any, Any]:
    """Return the inputs and the attributes for some of starts, ends, strides and steps."""
    inputs: dict[str, Any] = {}
    attrs = {}
    for name, numbers in bounds.items():
        whole = None if lists_only else f"{name.title()}Tensor"
        # A computed bound may be the largest int64.
        given, attribute = s.int_array(
            numbers, whole, f"{name.title()}TensorList", INT64 if s.version == 2 else INT32
        )
        inputs, attrs[name] = inputs | given, attribute or [-1] * count
    return inputs, attrs


def _axes(x: Value, axes: Any) -> list[int]:
    return [axis + x.ndim if axis < 0 else axis for axis in axes]


@form("slice")
def slice_(
    s: Spelling, input: Value, axes: Any, starts: Any, ends: Any, infer_flags: Any, decrease_axis: Any
) -> None:
    if not axes:
        return s.emit("assign", {"X": input})
    if not is_computed(starts) and not is_computed(ends):
        # This is how the last element is asked for.
        bounds = zip(axes, starts, ends, strict=True)
        ends = [
            2**31 if (start, end) == (-1, 0) and axis in decrease_axis else end for axis, start, end in bounds
        ]
    inputs, attrs = _bounds(s, len(axes), starts=starts, ends=ends)
    attrs |= {"axes": _axes(input, axes), "decrease_axis": _axes(input, decrease_axis)}
    s.emit("slice", {"Input": input, **inputs}, infer_flags=[-1 if inputs else 1] * len(axes), **attrs)


def _require_forwards(steps: Any) -> None:
    """Paddle 2 and 3 disagree on where a backward slice ends."""
    require(all(step > 0 for step in constant("step", steps)), "with a negative step")


@form("strided_slice")
def strided_slice(s: Spelling, x: Value, axes: Any, starts: Any, ends: Any, strides: Any) -> None:
    _require_forwards(strides)
    inputs, attrs = _bounds(s, len(axes), starts=starts, ends=ends, strides=strides)
    flags = [-1 if inputs else 1] * len(axes)
    s.emit(
        "strided_slice",
        {"Input": x, **inputs},
        axes=_axes(x, axes),
        infer_flags=flags,
        decrease_axis=[],
        **attrs,
    )


@form("set_value_with_tensor")
def set_value(
    s: Spelling, x: Value, values: Value, starts: Any, ends: Any, steps: Any, **axes: tuple[int, ...]
) -> None:
    _require_forwards(steps)
    require(not axes["none_axes"] or values.ndim == 0, "with new axes")
    inputs, attrs = _bounds(s, len(axes["axes"]), lists_only=True, starts=starts, ends=ends, steps=steps)
    attrs = {name: Typed("int64s", list(numbers)) for name, numbers in (attrs | axes).items()}
    s.emit("set_value", {"Input": x, "ValueTensor": values, **inputs}, dtype=code_of(dtype_or(x)), **attrs)


# Tensor arrays


@form("create_array")
def create_array(s: Spelling, dtype: DType | None) -> None:
    s.emit("create_array", {})


@form("array_read")
def array_read(s: Spelling, array: Value, i: Any) -> None:
    s.emit("read_from_array", {"X": array, "I": s.vector(i, INT64)})


@form("array_write")
def array_write(s: Spelling, array: Value, x: Value, i: Any) -> None:
    position = s.vector(i, INT64)
    s.emit("assign", {"X": array})
    s.emit("write_to_array", {"X": x, "I": position})


@form("slice_array", "slice_array_dense")
def slice_array(s: Spelling, input: Value, starts: Any, ends: Any = None) -> None:
    if ends is None:
        one = TensorType((1,), INT64)
        position, length = s.vector(starts, INT64), s.make(one, "lod_array_length", {"X": input})
        position = s.make(one, "elementwise_mod", {"X": position, "Y": length}, axis=-1)
        return s.emit("read_from_array", {"X": input, "I": position})
    inputs, attrs = _bounds(s, 1, starts=starts, ends=ends)
    s.emit("slice", {"Input": input, **inputs}, axes=[0], infer_flags=[-1], decrease_axis=[], **attrs)
