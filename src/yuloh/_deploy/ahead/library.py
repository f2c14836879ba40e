"""Compiles a model's kernels, and links them with its tables, its weights and the C runtime."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..._engine.ir import Graph, TensorType
from ..._engine.kernels.cpu import compiler, native, runner
from ..._engine.kernels.cpu.kernel import SIGNATURE
from ..._engine.runtime.frozen import Program, freeze, planner
from ..package import write_package
from .description import check_port, quoted, write_description
from .identity import Identity
from .toolchains import Toolchain

_RUNTIME = Path(__file__).parent / "c"
_LARGEST_BLOB = 2_000_000_000  # code reaches its data with 32-bit offsets
_LAYOUT = {
    "FUNCTION": runner.FUNCTION,
    "ARGUMENT_COUNT": runner.ARGUMENT_COUNT,
    "HEADER_WORDS": runner.HEADER_WORDS,
    **{
        f"SLOT_{name}": getattr(planner, name)
        for name in ("ARENA", "STORED", "MADE", "STATUS", "OUTPUTS", "INPUTS")
    },
}
_SECTIONS = {"elf": ".section .rodata", "macos": ".const", "windows": '.section .rdata,"dr"'}


class Report(NamedTuple):
    """What was written. Sizes are in bytes."""

    library: Path
    size: int
    model_weights: int
    stored_weights: int
    loaded_weights: int
    kernels: int
    needs: Sequence[str]

    def __str__(self) -> str:
        size, model, stored, loaded = (f"{size / 1e6:.2f} MB" for size in self[1:5])
        needs = f" It needs a processor with {', '.join(self.needs)}." if self.needs else ""
        return (
            f"Wrote {self.library} ({size}), with {self.kernels} kernels. The model's {model} of weights "
            f"take {stored} in it, and {loaded} in memory.{needs}"
        )


def export_library(
    graph: Graph,
    identity: Identity,
    shape_sets: Sequence[Sequence[tuple[int, ...]]],
    toolchain: Toolchain,
    directory: Path,
) -> Report:
    """Write the package. Each of `shape_sets` has a shape for every input."""
    program = freeze(graph, [_input_types(graph, shapes) for shapes in shape_sets], toolchain.target)
    stored = program.stored.size
    if stored > _LARGEST_BLOB:
        raise NotImplementedError(
            f"The weights take {stored / 1e9:.1f} GB, but a library holds {_LARGEST_BLOB / 1e9:g} GB at most."
        )
    objects = _compile(program)
    symbols = [symbol for symbol, _ in objects]
    runner_symbols = dict(
        zip(runner.functions(program.target.triple), symbols[len(program.kernels) :], strict=True)
    )
    system = toolchain.compiler.system
    with tempfile.TemporaryDirectory(prefix="yuloh-") as scratch:
        blob, description, assembly = (Path(scratch, name) for name in ("blob.bin", "model.c", "blob.s"))
        with blob.open("wb") as stream:
            text = write_description(
                graph, identity, program, toolchain, symbols[: len(program.kernels)], runner_symbols, stream
            )
        description.write_text(text)
        assembly.write_text(_blob_assembly(blob, system))
        codes = dict(objects).values()  # Two variants may come to the same code, and so the same symbol.
        paths = [Path(scratch, f"{number}.o") for number in range(len(codes))]
        for path, code in zip(paths, codes, strict=True):
            path.write_bytes(code)
        library = write_package(
            directory,
            toolchain.compiler,
            [*sorted(_RUNTIME.glob("*.c")), description, *paths, assembly],
            flags=["-I", str(_RUNTIME), *(f"-DYL_{name}={value}" for name, value in _LAYOUT.items())],
            libraries=["-lm"],
        )
    loaded = program.planned_size + program.made_size
    return Report(
        library,
        library.stat().st_size,
        identity.params.size,
        stored,
        loaded,
        len(program.kernels),
        toolchain.needs,
    )


def _input_types(graph: Graph, shapes: Sequence[tuple[int, ...]]) -> list[TensorType]:
    types = []
    for port, shape in zip(graph.inputs, shapes, strict=True):
        if port.dtype is None:
            raise NotImplementedError(f"The model declares no dtype for its input {port.name!r}.")
        types.append(TensorType(shape, port.dtype))
        check_port(port, types[-1])
    return types


def _compile(program: Program) -> list[tuple[str, bytes]]:
    """Return the symbols and objects of the program's kernels, and then of the runner's functions."""
    target = program.target
    requests = [
        compiler.Request(kernel.name, variant, SIGNATURE, kernel.body(target, variant))
        for kernel, variant in program.kernels
    ]
    requests += [
        compiler.Request(name, None, *parts) for name, parts in runner.functions(target.triple).items()
    ]
    with native.blaming_llvm():
        return compiler.linkable_objects(requests, target)


def _blob_assembly(blob: Path, system: str) -> str:
    symbol = "_yl_blob" if system == "macos" else "yl_blob"
    lines = [
        _SECTIONS[system],
        f".globl {symbol}",
        ".p2align 6",
        f"{symbol}:",
        f".incbin {quoted(str(blob))}",
    ]
    if system == "elf":
        lines.append('.section .note.GNU-stack,"",%progbits')
    return "\n".join([*lines, ""])
