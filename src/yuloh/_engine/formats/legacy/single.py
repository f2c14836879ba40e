"""One legacy op on its own, as programs that call such ops by name ask for it."""

from __future__ import annotations

from collections.abc import Mapping

from ...base.dtypes import DType
from ...ir import Block, TensorType, unknown
from ..program_desc import parse_program
from ..program_writer import Operation, Variable, encode_program
from .scope import Binding, Scope
from .translator import Translator


def translate_op(op: Operation, inputs: Mapping[str, tuple[int, DType]]) -> tuple[Block, list[str]]:
    """Return a block that takes `inputs`, given by rank and dtype, and the variables that its results are."""
    variables = [Variable(name, (-1,) * rank, dtype) for name, (rank, dtype) in inputs.items()]
    blocks = parse_program(encode_program([op], variables, [], [])).blocks
    translator, scope = Translator(blocks, tracks_lod=False), Scope(blocks[0])
    for name, (rank, dtype) in inputs.items():
        type = TensorType(tuple(unknown() for _ in range(rank)), dtype)
        scope.bindings[name] = Binding(translator.builder.argument(type))
    with translator.builder.active():
        translator.translate_block(scope)
    names = [name for name in scope.bindings if name not in inputs]
    block = translator.builder.block
    block.results = [scope.bindings[name].value for name in names]
    return block, names
