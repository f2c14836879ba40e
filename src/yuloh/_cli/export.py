"""`yuloh export`: write a model for other runtimes."""

from __future__ import annotations

import dataclasses
import re
import sys
import warnings
from argparse import Namespace
from pathlib import Path

from .._engine.base.text import printable
from .._engine.formats import load_model, locate
from .._engine.ir import Graph, Port
from .models import assignments, integers, once_each


def main(options: Namespace) -> None:
    model, params = locate(options.model)
    params = Path(options.params) if options.params else params
    if options.to == "c":
        _to_c(options, model, params)
        return
    if options.target is not None:
        raise ValueError("--target goes with --to c. An ONNX file is the same for every processor.")
    from .._engine.formats.onnx import save_onnx

    graph = load_model(model, params)
    shapes = once_each("--shape", options.shape, [port.name for port in graph.inputs])
    graph.inputs = [_reshaped(graph, port, shapes.get(port.name)) for port in graph.inputs]
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", UserWarning)
        try:
            save_onnx(graph, Path(options.output), options.opset)
        except ImportError as error:
            raise RuntimeError(str(error)) from error
    for note in notes:
        print(f"yuloh export: {printable(str(note.message))}", file=sys.stderr)


def _to_c(options: Namespace, model: Path, params: Path | None) -> None:
    from .._deploy import ahead

    if options.opset is not None:
        raise ValueError("--opset goes with --to onnx.")
    toolchain = ahead.find_toolchain(options.target or "native")
    graph, identity = ahead.load_identified(model, params)
    shapes = _shape_sets(graph, options.shape)
    print(ahead.export_library(graph, identity, shapes, toolchain, Path(options.output)))


def _shape_sets(graph: Graph, texts: list[str]) -> list[tuple[tuple[int, ...], ...]]:
    """The n-th shape of each input goes into the n-th set. An input with one shape has it in every set."""
    given: dict[str, list[tuple[int, ...]]] = {port.name: [] for port in graph.inputs}
    for name, text in assignments("--shape", texts, list(given)):
        given[name].append(tuple(integers("--shape", text)))
    count = max([1, *map(len, given.values())])
    columns = []
    for port in graph.inputs:
        if not (shapes := given[port.name]):
            if port.shape is None or -1 in port.shape:
                declared = "no shape" if port.shape is None else f"the open shape {list(port.shape)}"
                raise ValueError(f"input {port.name!r} has {declared}. Add --shape {port.name}=SIZES.")
            shapes = [port.shape]
        if len(shapes) not in (1, count):
            raise ValueError(
                f"--shape gives input {port.name!r} {len(shapes)} shapes, but another input {count}. Give "
                f"each input {count}, to be paired in order, or just one."
            )
        for shape in shapes:
            if port.shape is not None and len(shape) != len(port.shape):
                raise _wrong_rank(port, len(shape), len(port.shape))
        columns.append(shapes * (count // len(shapes)))
    return list(dict.fromkeys(zip(*columns, strict=True))) or [()]


def _reshaped(graph: Graph, port: Port, text: str | None) -> Port:
    if text is None:
        return port
    words = [word.strip() for word in text.split(",")] if text else []
    if not all(re.fullmatch("-1|[0-9]+", word) for word in words):
        raise ValueError(f"--shape takes sizes or -1, separated by commas, not {text!r}.")
    if len(words) != (ndim := graph.body.args[port.index].ndim):
        raise _wrong_rank(port, len(words), ndim)
    return dataclasses.replace(port, shape=tuple(map(int, words)))


def _wrong_rank(port: Port, given: int, wanted: int) -> ValueError:
    return ValueError(f"--shape gives {given} sizes, but input {port.name!r} has {wanted} dimensions.")
