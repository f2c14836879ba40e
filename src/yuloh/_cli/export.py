"""`yuloh export`: write a model for other runtimes."""

from __future__ import annotations

import dataclasses
import re
import sys
import warnings
from argparse import Namespace
from pathlib import Path

from .._engine.formats import load_model, locate
from .._engine.formats.onnx import save_onnx
from .._engine.ir import Graph, Port
from .models import _once_each


def main(options: Namespace) -> None:
    model, params = locate(options.model)
    graph = load_model(model, Path(options.params) if options.params else params)
    shapes = _once_each("--shape", options.shape, [port.name for port in graph.inputs])
    graph.inputs = [_reshaped(graph, port, shapes.get(port.name)) for port in graph.inputs]
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", UserWarning)
        try:
            save_onnx(graph, Path(options.output), options.opset)
        except ImportError as error:
            raise RuntimeError(str(error)) from error
    for note in notes:
        print(f"yuloh export: {note.message}", file=sys.stderr)


def _reshaped(graph: Graph, port: Port, text: str | None) -> Port:
    if text is None:
        return port
    words = [word.strip() for word in text.split(",")] if text else []
    if not all(re.fullmatch("-1|[0-9]+", word) for word in words):
        raise ValueError(f"--shape takes sizes or -1, separated by commas, not {text!r}.")
    if len(words) != (ndim := graph.body.args[port.index].ndim):
        raise ValueError(f"--shape gives {len(words)} sizes, but input {port.name!r} has {ndim} dimensions.")
    return dataclasses.replace(port, shape=tuple(map(int, words)))
