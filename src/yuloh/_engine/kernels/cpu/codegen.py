"""LLVM IR to machine code. Run as a script, this is a compile worker, so it imports nothing from yuloh."""

from __future__ import annotations

import functools
import os
import sys
from typing import IO, Any

Processor = tuple[str, ...]  # triple, name and features, and then LINKED if the code is not for the JIT
LINKED = "linked"


def object_code(source: str, processor: Processor) -> bytes:
    with _optimised(source, processor) as module:
        return _machine(processor).emit_object(module)


def assembly(source: str, processor: Processor) -> str:
    with _optimised(source, processor) as module:
        return _machine(processor).emit_assembly(module)


def _optimised(source: str, processor: Processor) -> Any:
    """Return a module for the caller to close. Ctrl-C would be lost while a finaliser freed it."""
    import llvmlite.binding as llvm

    machine = _machine(processor)
    module = llvm.parse_assembly(source)
    module.data_layout = str(machine.target_data)
    # Kernels are already unrolled and vectorised as they should be.
    options = llvm.PipelineTuningOptions(speed_level=1)
    options.loop_unrolling = options.loop_vectorization = options.loop_interleaving = False
    with (
        options,
        llvm.create_pass_builder(machine, options) as builder,
        builder.getModulePassManager() as passes,
    ):
        passes.run(module, builder)
    return module


def new_machine(processor: Processor) -> Any:
    import llvmlite.binding as llvm

    triple, name, features, *purpose = processor
    if triple == llvm.get_process_triple():
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
    else:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
    if LINKED in purpose:
        return llvm.Target.from_triple(triple).create_target_machine(
            name, features, opt=2, reloc="pic", codemodel="small"
        )
    # The JIT may map an object's sections far apart, which only its default, large code model allows.
    reloc = "static" if triple.startswith("x86") else "default"
    return llvm.Target.from_triple(triple).create_target_machine(name, features, opt=2, reloc=reloc, jit=True)


_machine = functools.cache(new_machine)


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(8, "little") + message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    header = stream.read(8)
    length = int.from_bytes(header, "little")
    if len(header) < 8 or length >> 32 or len(message := stream.read(length)) < length:
        raise EOFError
    return message


def _serve(llvmlite_folder: str, *processor: str) -> None:
    """Say when ready, then answer each source with its code. The input ends when the parent does."""
    sys.path.append(llvmlite_folder)
    # Whatever LLVM may print must not get among the answers.
    with open(os.dup(1), "wb") as answers:
        os.dup2(2, 1)
        _machine(processor)
        send(answers, b"")
        while True:
            send(answers, object_code(receive(sys.stdin.buffer).decode(), processor))


if __name__ == "__main__":
    _serve(*sys.argv[1:])
