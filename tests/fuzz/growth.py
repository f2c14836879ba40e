"""Files that are each large in one way. To compare N with ten times N: python -m tests.fuzz.growth N"""

import functools
import gc
import io
import json
import pickle
import sys
import time
import tracemalloc

import numpy as np

import yuloh as paddle
from tests.formats.cases.control_flow import SCOPES, repeat
from tests.formats.pir_programs import Program, tensor, tensors
from tests.formats.programs import Case, op, weight
from tests.support.predictors import run_graph
from yuloh._engine.formats import load_model_from_memory
from yuloh._engine.formats.weights import encode_params
from yuloh._engine.runtime import Session

X = np.ones((2, 2), np.float32)
FILES = {}  # Each function takes a size, and returns one that loads such a file and runs it once.


def run(program, params=b""):
    graph = load_model_from_memory(program, params)
    return run_graph(graph, Session(graph, 1), {port.name: X for port in graph.inputs})


def encoded(build, *args):
    """`build` takes a program and its input, and returns the outputs."""
    program = Program()
    program.fetch(*build(program, program.input("x", X.shape), *args))
    return json.dumps(program.document()).encode(), encode_params(program.weights)


def _json(build):
    FILES[build.__name__] = lambda count: functools.partial(run, *encoded(build, count))
    return build


def _pdmodel(build):
    def make(count):
        case = Case("", *build(count), feeds={"x": X}, variables=SCOPES, fetch=["x"])
        return functools.partial(run, case.program, case.params)

    FILES[build.__name__] = make
    return build


def branch(program, cond, make_result, otherwise):
    with program.region() as (if_true, _):
        program.give(make_result())
    with program.region() as (if_false, _):
        program.give(otherwise)
    return program.op("if", cond, regions=[if_true, if_false])


def is_positive(program, x):
    return program.op("any", program.op("cast", x, dtype="bool"))


@_json
def layers(program, x, count):
    for index in range(count):
        x = program.op("relu", program.op("matmul", x, program.parameter(f"w{index}", X / 2)))
    return [x]


@_json
def elementwise_chain(program, x, count):
    return [functools.reduce(lambda x, _: program.op("abs", x), range(count), x)]


@_json
def ports(program, x, count):
    return [program.op("abs", program.input(f"x{index}", X.shape)) for index in range(count)]


@_json
def tensors_alive_at_once(program, x, count):
    parts = [program.op("softmax", x) for _ in range(count)]
    joined = program.op("0.combine", *parts, types=[tensors(count)])[0]
    return [program.op("concat", joined, program.number(0, "int32"))]


@_json
def sizes_made_of_sizes(program, x, count):
    for _ in range(count // 4):
        both = program.op("0.combine", x, x, types=[tensors(2)])[0]
        x = program.op("concat", both, program.number(0, "int32"))
        x = program.op("split_with_num", x, program.number(0, "int32"), num=2, types=[tensors(2)])[0]
        x = program.op("0.slice", x, index=0)
    return [x]


@_json
def foldable_scales(program, x, count):
    x = program.op("matmul", x, program.parameter("w", X))
    return [functools.reduce(lambda x, _: program.op("scale", x, scale=-1.0, bias=0.5), range(count), x)]


@_json
def branches(program, x, count):
    cond = is_positive(program, x)
    for _ in range(count):
        x = branch(program, cond, functools.partial(program.op, "abs", x), x)
    return [x]


@_json
def loop_values(program, x, count):
    """Each takes the rank of the one before it, and the first changes its own."""
    never = program.op("logical_not", is_positive(program, x))
    with program.region(count) as (body, args):
        program.give(never, program.op("unsqueeze", args[0], program.integers(0)), *args[:-1])
    return program.op("while", never, *[x] * count, regions=[body], types=[tensor()] * count)[-1:]


@_pdmodel
def legacy_layers(count):
    return [op("elementwise_add", {"X": "x", "Y": weight(X)}, {"Out": "x"}) for _ in range(count)]


@_pdmodel
def legacy_loops(count):
    return [item for _ in range(count // 4) for item in repeat(1, op("abs", {"X": "x"}, {"Out": "x"}))]


@_json
def appends_in_a_loop(program, x, count):
    array, end = program.op("create_array", dtype="float32"), program.number(count, "int64")
    start = program.number(0, "int64")
    with program.region(2) as (body, (i, so_far)):
        following = program.op("increment", i, value=1.0)
        program.give(
            program.op("less_than", following, end), following, program.op("array_write_", so_far, x, i)
        )
    goes = program.op("less_than", start, end)
    filled = program.op("while", goes, start, array, regions=[body], types=[tensor(), tensor()])[1]
    return [program.op("array_read", filled, start)]


def _checkpoint(count):
    data = pickle.dumps({f"w{index}": ("name", np.ones(2, np.float32)) for index in range(count)})
    return lambda: paddle.load(io.BytesIO(data))


FILES["checkpoint"] = _checkpoint


def _cost(work):
    """Return the seconds and the peak bytes."""
    gc.collect()
    start = time.process_time()
    work()
    seconds = time.process_time() - start
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak])


if __name__ == "__main__":
    size = int(sys.argv[1])
    for name in sys.argv[2:] or FILES:
        FILES[name](40)()
        small, large = _cost(FILES[name](size)), _cost(FILES[name](10 * size))
        print(f"{name:22} {large[0]:6.2f} s, {large[1] / 1e6:5.1f} MB; growth", *np.round(large / small, 1))
