"""A graph as an SVG picture: a row for each op, in running order, with data flowing down lanes beside them.

Lines never cross text and the width does not grow with depth, so a large model reads like a small one.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

from .._engine.ir import IF, Block, Graph, Node, TensorType, Value, known
from .._engine.passes import FUSED

_ROW, _LANE, _LETTER, _INDENT, _MARGIN = 24, 14, 7.3, 18, 16  # pixels
_LONGEST_NOTE = 100
_LANE_COLOURS = ("#3b6fb6", "#d9822b", "#3a9a5b", "#b8508f", "#7d62c4", "#2a9da8")
_FILLS = {"port": "#d8f0dc", "weighted": "#d9e7fb", "fused": "#fde6c8", "control": "#ecdff8", "": "#eeeeee"}


@dataclass(eq=False)
class _Row:
    title: str
    kind: str
    depth: int
    result: str
    note: str
    reads: list[_Row] = field(default_factory=list)
    number: int = 0
    lane: int = 0


class _Listing:
    """The rows of a graph, and the first and last row of each nested block."""

    def __init__(self, graph: Graph, body: Block) -> None:
        self.rows: list[_Row] = []
        self.frames: list[tuple[_Row, _Row]] = []
        self._makers: dict[Value, _Row] = {}
        for port in graph.inputs:
            given = [body.args[index] for index in (port.index, port.lod_index) if index is not None]
            self._add(f"input {port.name}", "port", 0, [], given)
        self._block(body, 0)
        for port in graph.outputs:
            value = body.results[port.index]
            self._add(f"output {port.name}", "port", 0, [value], []).result = _type(value)

    def _add(self, title: str, kind: str, depth: int, reads: list[Value], makes: list[Value]) -> _Row:
        weights = [value for value in dict.fromkeys(reads) if value.data is not None]
        shown = [value for value in weights if value.name or value.size > 1]
        note = ", ".join(f"{value.name or 'constant'} {list(value.shape)}" for value in shown)
        result = _type(makes[0]) + f" +{len(makes) - 1}" * (len(makes) > 1) if makes else ""
        row = _Row(
            title, kind or ("weighted" if any(value.name for value in shown) else ""), depth, result, note
        )
        row.reads = [*dict.fromkeys(self._makers[value] for value in reads if value in self._makers)]
        row.number = len(self.rows)
        self.rows.append(row)
        self._makers.update(dict.fromkeys(makes, row))
        return row

    def _block(self, block: Block, depth: int) -> None:
        for node in block.nodes:
            if node.blocks:
                self._control(node, depth)
            elif node.op is FUSED:
                steps = " > ".join(step.op for step in node.args["recipe"].steps)
                self._add(_shortened(steps, 44), "fused", depth, node.operands(), node.outputs)
            else:
                self._add(node.op.name, "", depth, node.operands(), node.outputs)

    def _control(self, node: Node, depth: int) -> None:
        ends = []
        for title, block in zip(("if", "else") if node.op is IF else ("while",), node.blocks, strict=True):
            first = self._add(title, "control", depth + 1, node.operands(), block.args)
            self._block(block, depth + 1)
            ends.append(self._add("yield", "control", depth + 1, block.results, []))
            self.frames.append((first, ends[-1]))
        self._add(f"end of {node.op.name}", "control", depth, [], node.outputs).reads = ends


def _type(value: Value) -> str:
    if not isinstance(value.type, TensorType):
        return "?" if value.type is None else "array"
    return f"{value.dtype.name} [{', '.join(str(size) if known(size) else '?' for size in value.shape)}]"


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _xml(text: str) -> str:
    return escape("".join(letter if letter.isprintable() else "\ufffd" for letter in text))


def _assign_lanes(rows: list[_Row]) -> None:
    """Give each row a lane that is its own until its last reader."""
    last = {source: row for row in rows for source in row.reads}
    busy: set[int] = set()
    for row in rows:
        busy -= {source.lane for source in row.reads if last[source] is row}
        row.lane = next(lane for lane in itertools.count() if lane not in busy)
        if row in last:
            busy.add(row.lane)


def _point(row: _Row) -> tuple[int, int]:
    return _MARGIN + row.lane * _LANE, _MARGIN + row.number * _ROW + _ROW // 2


def _lines(rows: list[_Row]) -> list[str]:
    paths, dots = [], []
    for row in rows:
        x, y = _point(row)
        for source in row.reads:
            (from_x, from_y), colour = _point(source), _LANE_COLOURS[source.lane % len(_LANE_COLOURS)]
            path = f"M{from_x} {from_y}V{y - _ROW // 2}Q{from_x} {y} {x} {y}"
            paths.append(f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        dots.append(
            f'<circle cx="{x}" cy="{y}" r="4" fill="{_LANE_COLOURS[row.lane % len(_LANE_COLOURS)]}"/>'
        )
    return paths + dots


def draw(graph: Graph, body: Block) -> str:
    """Return the picture of `body`, which is the graph's own or an optimised form of it."""
    listing = _Listing(graph, body)
    rows = listing.rows
    _assign_lanes(rows)
    left = _MARGIN + (max(row.lane for row in rows) + 2) * _LANE
    results = left + round(max(row.depth * _INDENT + len(row.title) * _LETTER for row in rows)) + 2 * _MARGIN
    notes = results + round(max(len(row.result) for row in rows) * _LETTER) + _MARGIN
    width = notes + round(min(max(len(row.note) for row in rows), _LONGEST_NOTE) * _LETTER) + 2 * _MARGIN
    height = len(rows) * _ROW + 2 * _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="monospace" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for first, last in listing.frames:
        x, y = left + first.depth * _INDENT - 6, _point(first)[1] - _ROW // 2
        size = f'width="{width - x - 4 - 4 * first.depth}" height="{(last.number - first.number + 1) * _ROW}"'
        parts.append(f'<rect class="block" x="{x}" y="{y}" {size} rx="6" fill="none" stroke="#7d62c4"/>')
    for row in rows:
        (dot, y), x = _point(row), left + row.depth * _INDENT
        box = f'x="{x}" y="{y - 9}" width="{round(len(row.title) * _LETTER) + 12}" height="18" rx="4"'
        note = _xml(_shortened(row.note, _LONGEST_NOTE))
        parts += [
            f'<g class="row"><title>{_xml(f"{row.title} {row.note}")}</title>',
            f'<path d="M{dot} {y}H{x}" stroke="#e4e4e4"/><rect {box} fill="{_FILLS[row.kind]}"/>',
            f'<text x="{x + 6}" y="{y + 4}">{_xml(row.title)}</text>',
            f'<text x="{results}" y="{y + 4}" fill="#333333">{row.result}</text>',
            f'<text x="{notes}" y="{y + 4}" fill="#707070">{note}</text></g>',
        ]
    return "\n".join([*parts, *_lines(rows), "</svg>\n"])
