"""Runs a frozen program in this process, so that a test of its plans needs no C compiler."""

import numpy as np

from yuloh._engine.ir import Graph, Port, type_of
from yuloh._engine.kernels.cpu import pool, runner
from yuloh._engine.kernels.cpu.target import host
from yuloh._engine.runtime.frozen import freeze, planner


def graph_of(block):
    def ports(prefix, values):
        return [Port(f"{prefix}{index}", index) for index in range(len(values))]

    return Graph(block, ports("x", block.args), ports("out", block.results))


def run_frozen(graph, inputs, threads=1):
    """Return the outputs. A failed check raises ValueError."""
    program = freeze(graph, [[*map(type_of, inputs)]], host(), [threads])
    assert not program.setup
    (plan,) = program.plans
    (table,) = plan.tables
    stored, status = np.zeros(program.stored.size, np.uint8), np.zeros(2, np.int64)
    for start, memory in program.stored.pieces:
        stored[start : start + memory.size] = memory
    # Nothing may rely on memory being clear.
    arena, outputs = (np.full(size, 0xA5, np.uint8) for size in (table.arena_size, plan.outputs_size))
    slots = {planner.ARENA: arena, planner.STORED: stored, planner.STATUS: status, planner.OUTPUTS: outputs}
    slots |= {slot: data.copy(order="C") for slot, data in enumerate(inputs, planner.INPUTS)}
    bases = np.zeros(planner.INPUTS + len(inputs), np.uint64)
    bases[list(slots)] = [memory.ctypes.data for memory in slots.values()]
    words, call = table.words.copy(), 0
    while call < words.size:
        kernel, variant = program.kernels[words[call]]
        words[call] = kernel.address(host(), variant)
        call += runner.HEADER_WORDS + words[call + runner.ARGUMENT_COUNT]
    for segment in table.segments:
        pool.run_table(*(words.ctypes.data + 8 * word for word in segment), bases.ctypes.data, threads)
    if status[0]:
        before, after = program.checks[status[0] - 1]
        raise ValueError(before if after is None else f"{before}{status[1]}{after}")
    return [np.ndarray(*type, outputs, start) for type, start in plan.outputs]
