"""Writes a frozen program as the C data that `c/program.h` declares, and as one blob of bytes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

import numpy as np

from ..._engine.base.dtypes import Array, DType
from ..._engine.ir import Graph, Port, TensorType
from ..._engine.kernels.cpu import runner
from ..._engine.runtime.frozen import Constants, Program, Table
from ..sdk.structures import DTYPE_NAMES
from .identity import Fingerprint, Identity
from .toolchains import FEATURES, Toolchain

_MAX_RANK = 32  # YL_MAX_RANK


def write_description(
    graph: Graph,
    identity: Identity,
    program: Program,
    toolchain: Toolchain,
    symbols: Sequence[str],
    runner_symbols: dict[str, str],
    blob: BinaryIO,
) -> str:
    """Fill `blob`, and return the C source. `symbols` are those of the program's kernels."""
    writer = _Writer(blob)
    writer.constants(program.stored)
    plans = []
    for plan in program.plans:
        inputs = [writer.tensor(port, type, 0) for port, type in zip(graph.inputs, plan.inputs, strict=True)]
        outputs = [writer.tensor(port, *item) for port, item in zip(graph.outputs, plan.outputs, strict=True)]
        plans.append(
            _struct(
                inputs=writer.array("yl_tensor", inputs),
                outputs=writer.array("yl_tensor", outputs),
                outputs_size=plan.outputs_size,
                tables=writer.array("yl_table", writer.tables(plan.tables)),
            )
        )
    example = program.plans[0]
    inputs = [writer.port(port, type.dtype) for port, type in zip(graph.inputs, example.inputs, strict=True)]
    outputs = [
        writer.port(port, item[0].dtype) for port, item in zip(graph.outputs, example.outputs, strict=True)
    ]
    teams = [_struct(threads=count, words=runner.team_words(count)) for count in program.thread_counts]
    checks = [_struct(before=_text(before), after=_text(after)) for before, after in program.checks]
    needs = [_struct(name=_text(name), **FEATURES[name]._asdict()) for name in toolchain.needs]
    fields = _struct(
        model=_struct(
            **writer.counted("input", "yl_port", inputs), **writer.counted("output", "yl_port", outputs)
        ),
        takes_lod=writer.array("char", [int(port.lod_index is not None) for port in graph.inputs]),
        **writer.counted("plan", "yl_plan", plans),
        **writer.counted("team", "yl_team", teams),
        checks=writer.array("yl_check", checks),
        kernels=writer.array("yl_function", symbols),
        runner=_struct(**runner_symbols),
        stored_size=program.stored.size,
        planned_size=program.planned_size,
        made_size=program.made_size,
        **writer.counted("setup", "yl_table", writer.tables(program.setup)),
        target=_text(toolchain.name),
        **writer.counted("feature", "yl_feature", needs),
        name=_text(identity.name),
        program=_fingerprint(identity.program),
        params=_fingerprint(identity.params),
        **writer.counted("parameter_file", "char *const", [*map(_text, identity.parameter_files)]),
    )
    declarations = [f"void {symbol}(void);" for symbol in (*symbols, *runner_symbols.values())]
    lines = [
        '#include "program.h"',
        *declarations,
        *writer.lines,
        f"const yl_program yl_compiled = {fields};",
    ]
    return "\n".join([*lines, ""])


def check_port(port: Port, type: TensorType) -> None:
    if type.dtype.name not in DTYPE_NAMES or type.ndim > _MAX_RANK:
        raise NotImplementedError(f"{port.name!r} is {type}, which the C interface has no tensor for.")


class _Writer:
    def __init__(self, blob: BinaryIO) -> None:
        self.lines: list[str] = []
        self._blob = blob
        self._names: dict[tuple[str, str], str] = {}

    def array(self, type: str, items: Iterable[Any]) -> str:
        """Define a constant array, and return its name."""
        if not (text := ", ".join(map(str, items))):
            return "NULL"
        if (type, text) not in self._names:
            name = self._names[type, text] = f"array{len(self._names)}"
            self.lines.append(f"static const {type} {name}[] = {{{text}}};")
        return self._names[type, text]

    def counted(self, noun: str, type: str, items: Sequence[Any]) -> dict[str, Any]:
        return {f"{noun}_count": len(items), f"{noun}s": self.array(type, items)}

    def port(self, port: Port, dtype: DType) -> str:
        rank = -1 if port.shape is None else len(port.shape)
        shape = self.array("int64_t", port.shape or [0])
        return _struct(name=_text(port.name), dtype=f"PD_DATA_{dtype.name.upper()}", rank=rank, shape=shape)

    def tensor(self, port: Port, type: TensorType, start: int) -> str:
        check_port(port, type)
        shape = self.array("int64_t", type.shape or [0])
        return _struct(dtype=f"PD_DATA_{type.dtype.name.upper()}", rank=type.ndim, shape=shape, start=start)

    def constants(self, constants: Constants) -> None:
        """These start the blob."""
        for start, memory in [*constants.pieces, (constants.size, np.empty(0, np.uint8))]:
            self._blob.write(bytes(start - self._blob.tell()))
            self._blob.write(memory.data)

    def tables(self, tables: Sequence[Table]) -> list[str]:
        """Store each table as its differences from the one before, which are few."""
        structs, previous = [], np.zeros(0, np.uint64)
        for words, segments, arena_size in tables:
            current = np.append(words, np.array(segments, np.int64)).view(np.uint64)
            changes = np.zeros(max(previous.size, current.size), np.uint64)
            changes[: previous.size] = previous
            changes[: current.size] ^= current
            patch = _struct(start=self._blob.tell(), size=self._blob.write(_patch(changes)))
            structs.append(
                _struct(patch=patch, words=words.size, segments=len(segments), arena_size=arena_size)
            )
            previous = current
        return structs


def _patch(changes: Array) -> bytes:
    """For each word that is not 0, how many to skip and then that word, both seven bits to a byte."""
    positions = np.flatnonzero(changes)
    encoded = bytearray()
    for pair in zip((np.diff(positions, prepend=-1) - 1).tolist(), changes[positions].tolist(), strict=True):
        for number in pair:
            while number >= 0x80:
                encoded.append(number & 0x7F | 0x80)
                number >>= 7
            encoded.append(number)
    return bytes(encoded)


def _struct(**fields: Any) -> str:
    return "{" + ", ".join(f".{name} = {value}" for name, value in fields.items()) + "}"


def _fingerprint(fingerprint: Fingerprint) -> str:
    return _struct(size=fingerprint.size, hash=f"{fingerprint.hash}u")


def _text(text: str | None) -> str:
    return "NULL" if text is None else quoted(text)


def quoted(text: str) -> str:
    """Return a string literal that suits both C and the assembler."""
    data = text.encode(errors="surrogateescape")
    return (
        '"'
        + "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}" for byte in data)
        + '"'
    )
