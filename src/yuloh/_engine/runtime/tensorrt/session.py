"""`TensorRtSession`: runs a graph through TensorRT, and keeps its engines fit for the shapes that come."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Sequence
from typing import Any

from ...formats.shape_ranges import ShapeRange
from ...ir import Graph, Port
from .exporting import Shapes, check_shapes, export, input_name
from .indices import IndexChecks
from .opening import NeedsInnerRanges, explained, open_session
from .settings import Settings, profile_options

_Shape = tuple[int, ...]


class TensorRtSession:
    """Clones are one object, whose runs take turns: the provider has one execution context for an engine."""

    def __init__(self, graph: Graph, settings: Settings, threads: int) -> None:
        self._graph, self._settings, self.threads = graph, settings, threads
        self._lock = threading.Lock()
        self._checks = IndexChecks(graph.body)
        ranges = [] if settings.cuda_only else [_range_of(port, settings) for port in graph.inputs]
        # Without a range for every input, the provider builds engines for the shapes that it meets. Then
        # `_ranges` holds those shapes, and is empty until the first run.
        self._has_profile = not settings.cuda_only and None not in ranges
        self._ranges = [*filter(None, ranges)] if self._has_profile else []
        self._open([*map(_open_shape, self._ranges)] or [port.shape for port in graph.inputs], self._ranges)

    def _open(self, shapes: Shapes, ranges: list[ShapeRange]) -> None:
        settings = self._settings
        model = export(self._graph, shapes, settings.excluded_ops)
        if settings.precision == "Int8" and not model.is_quantised:
            raise NotImplementedError(
                "enable_tensorrt_engine: Int8 needs a model that was quantised with quantize_linear and "
                "dequantize_linear ops, in 8 bits. yuloh does not calibrate. Use Half or Float32."
            )
        named = {input_name(position): range for position, range in enumerate(ranges)}
        profile = profile_options(named) if self._has_profile else {}
        try:
            self._session = open_session(model, settings, profile, self.threads)
        except NeedsInnerRanges:
            warnings.warn(
                "TensorRT runs this model in parts, and the inputs' shape ranges do not give theirs. So "
                "engines are built during the first run, and again in any run with a new extreme of size.",
                stacklevel=1,
            )
            self._session = open_session(model, settings, {}, self.threads)
            self._has_profile = False
        self._shapes = shapes

    def run(self, args: Sequence[Any]) -> list[Any]:
        """Take data for the body's arguments, and return its results, with None for each LoD."""
        graph = self._graph
        for port in graph.inputs:
            if port.lod_index is not None and args[port.lod_index]:
                raise NotImplementedError(f"Input {port.name!r} has a LoD, which TensorRT cannot take.")
        feeds = {input_name(position): args[port.index] for position, port in enumerate(graph.inputs)}
        shapes = [data.shape for data in feeds.values()]
        with self._lock:
            if len(self._ranges) < len(shapes) or not all(map(ShapeRange.covers, self._ranges, shapes)):
                self._widen(shapes)
            self._checks.run(args)
            try:
                outputs = self._session.run(None, feeds)
            except Exception as error:  # ONNX Runtime's errors have no narrower base.
                failure = error
            else:
                results: list[Any] = [None] * len(graph.body.results)
                for port, output in zip(graph.outputs, outputs, strict=True):
                    results[port.index] = output
                return results
        check_shapes(graph, shapes)
        if type(failure).__name__ == "InvalidArgument":
            raise ValueError(str(failure)) from failure
        raise explained(failure, "TensorRT could not run the model") from failure

    def _widen(self, shapes: list[_Shape]) -> None:
        if not self._settings.may_rebuild:
            for port, range, shape in zip(self._graph.inputs, self._ranges, shapes, strict=True):
                if not range.covers(shape):
                    raise ValueError(
                        f"TensorRT's engine takes {port.name!r} from {list(range.least)} to "
                        f"{list(range.most)} only. Widen that in set_trt_dynamic_shape_info, or let it grow "
                        "with enable_tuned_tensorrt_dynamic_shape(path, allow_build_at_runtime=True)."
                    )
        # A shape that the model cannot take must not become part of a range.
        check_shapes(self._graph, shapes)
        known = self._ranges or [ShapeRange(shape, shape, shape) for shape in shapes]
        ranges = [*map(ShapeRange.including, known, shapes)]
        opened = [*map(_opened_for, self._shapes, shapes)]
        if self._has_profile or opened != self._shapes:
            self._open(opened, ranges)
        self._ranges = ranges

    def clone(self) -> TensorRtSession:
        return self

    def shrink(self) -> int:
        return 0


def _open_shape(range: ShapeRange) -> _Shape:
    return tuple(low if low == high else -1 for low, high in zip(range.least, range.most, strict=True))


def _opened_for(declared: _Shape | None, shape: _Shape) -> _Shape | None:
    return declared and tuple(size if size == new else -1 for size, new in zip(declared, shape, strict=True))


def _range_of(port: Port, settings: Settings) -> ShapeRange | None:
    declared = port.shape
    if (given := settings.ranges.get(port.name)) is not None:
        least, most, usual = given
        fits = len(least) == len(most) == len(usual) == len(least if declared is None else declared)
        if not (fits and given.covers(usual) and min(least, default=0) >= 0 and max(most, default=0) < 2**31):
            raise ValueError(
                f"The shape range of input {port.name!r} is wrong: min {list(least)}, opt {list(usual)}, max "
                f"{list(most)}. Each needs the rank of {list(declared or least)}, and on every axis "
                "0 <= min <= opt <= max < 2**31."
            )
        return given
    if declared is not None and -1 not in declared:
        return ShapeRange(declared, declared, declared)
    if not settings.may_rebuild:
        raise ValueError(
            f"Input {port.name!r} has open sizes, and TensorRT was given no shape range for it. The ranges "
            f"name {len(settings.ranges)} tensors, such as {list(settings.ranges)[:3]}."
        )
    if settings.largest_batch > 1 and declared is not None and -1 not in declared[1:]:
        most = (settings.largest_batch, *declared[1:])
        return ShapeRange((1, *declared[1:]), most, most)
    return None
