"""`yuloh inspect`: describe a model as its file gives it, before any optimisation."""

from __future__ import annotations

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from .._engine.base.replacing import replacing
from .._engine.base.text import printable
from .._engine.ir import Graph, Port
from .._engine.passes import optimize
from .._engine.runtime.costs import count_flops
from ..inference._handles import Input, run_on
from . import models
from .drawing import draw


def main(options: Namespace) -> None:
    if options.fused and not options.graph:
        raise ValueError("--fused needs --graph FILE.svg.")
    graph = models.configure(options)._load()
    if options.graph:
        with replacing(Path(options.graph)) as stream:
            stream.write(draw(graph, optimize(graph.body) if options.fused else graph.body).encode())
    _section("Inputs", map(_port_row, graph.inputs))
    _section("Outputs", map(_port_row, graph.outputs))
    ops = Counter(node.op.name for node in graph.body.walk())
    _section(f"Ops: {ops.total():,}", ((name, f"{count:,}") for name, count in ops.most_common()))
    weights = graph.parameters().values()
    count, size = sum(weight.size for weight in weights), sum(weight.nbytes for weight in weights)
    tensors = f"{len(weights):,} tensor{'s' * (len(weights) != 1)}"
    print(f"Parameters: {count:,} in {tensors} ({size / 1e6:,.2f} MB)", flush=True)
    try:
        _print_flops(graph, options)
    except (ValueError, IndexError) as error:
        if options.input or options.shape or options.lod:
            raise
        print(f"FLOPs: not counted; give --shape or --input. {printable(str(error))}")


def _print_flops(graph: Graph, options: Namespace) -> None:
    handles = [Input(port) for port in graph.inputs]
    models.feed(handles, options)
    flops = run_on(handles, lambda args: count_flops(graph, args))
    shapes = ", ".join(f"{handle._port.name} {handle.shape()}" for handle in handles)
    title = f"FLOPs: {flops.total():,} ({flops.total() / 1e9:,.3f} G) for {shapes or 'one run'}"
    _section(title, ((name, f"{count:,}") for name, count in flops.most_common()))


def _port_row(port: Port) -> tuple[str, str]:
    return port.name, models.describe(port.dtype, port.shape) + ", may have a LoD" * (
        port.lod_index is not None
    )


def _section(title: str, rows: Iterable[Sequence[str]]) -> None:
    rows = [(printable(name), text) for name, text in rows]
    width = max((len(name) for name, _ in rows), default=0)
    print(printable(title), *(f"  {name:<{width}}  {text}" for name, text in rows), sep="\n")
