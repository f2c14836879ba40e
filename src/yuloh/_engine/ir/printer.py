"""A graph as text, for `YULOH_DEBUG=ir` and for people."""

from __future__ import annotations

from collections.abc import Iterator

from ..base.text import printable
from .graph import Block, Value


class _Label(str):
    def __repr__(self) -> str:
        return str(self)


def format_block(block: Block) -> str:
    numbers: dict[Value, int] = {}

    def label(value: Value) -> _Label:
        if value.data is None:
            return _Label(f"%{numbers.setdefault(value, len(numbers))}")
        if value.name:
            return _Label(printable(value.name))
        return _Label(value.data.tolist() if value.data.size <= 4 else f"<{value.type}>")

    def typed(values: list[Value]) -> str:
        return ", ".join(f"{label(value)}: {value.type or '?'}" for value in values)

    def lines(block: Block, indent: str) -> Iterator[str]:
        yield f"{indent}block({typed(block.args)}):"
        for node in block.nodes:
            args = ", ".join(
                f"{name}={arg!r}" for name, arg in node.map_args(label).items() if arg is not None
            )
            yield f"{indent}  {typed(node.outputs)} = {node.op.name}({args})"
            for nested in node.blocks:
                yield from lines(nested, indent + "    ")
        yield f"{indent}  yield {', '.join(map(label, block.results))}"

    return "\n".join(lines(block, ""))
