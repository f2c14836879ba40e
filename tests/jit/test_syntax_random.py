"""Random programs of branches, loops and jumps give the same results converted, captured and as written."""

import random
import runpy

import numpy as np
import pytest

import yuloh as paddle
from tests.jit.comparing import assert_same, graph_of, inputs, op_names, planned, replayed
from yuloh.jit._syntax import converted


class Writer:
    """`a` and `b` are vectors, `n` is a number, and `outs` is a list of vectors."""

    def __init__(self, seed):
        self.random, self.loops = random.Random(seed), 0

    def vector(self):
        pick = self.random.choice
        return pick(["paddle.tanh({} * {} + 0.3)", "({} - {} * 0.5)", "({} * 0.5 + n * 0.1 - {})"]).format(
            pick(["a", "b"]), pick(["a", "b", "x[0]", "state['v']", "outs[-1]"])
        )

    def condition(self, depth=1):
        pick = self.random.choice
        if depth and self.random.random() < 0.3:
            return pick(["({} and {})", "({} or not {})"]).format(self.condition(0), self.condition(0))
        return pick(["a.sum() > 0.11", "b[0] < a[1] + 0.013", "n % 2 == 0", "len(x) > 2", "len(outs) < 3"])

    def block(self, depth, in_loop):
        lines = [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, in_loop)]
        return ["    " + line for line in lines]

    def statement(self, depth, in_loop):
        kind = self.random.choice(["plain", "plain", "jump"] + ["if", "loop"] * bool(depth))
        if kind == "plain":
            forms = ["a = {}", "b = {}", "n += 1", "state['v'] = {}", "outs.append({})", "a, b = b, {}"]
            return [self.random.choice(forms).format(self.vector())]
        if kind == "jump":
            jump = self.random.choice([f"return {self.vector()}, n"] + ["break", "continue"] * in_loop)
            return [f"if {self.condition()}:", "    " + jump]
        if kind == "if":
            lines = [f"if {self.condition()}:", *self.block(depth - 1, in_loop)]
        else:
            self.loops += 1
            counter = f"k{self.loops}"
            lines = self.random.choice(
                [
                    ["for b in x:"],
                    ["for _ in range(2):"],
                    ["for n in range(len(x) - 2):"],
                    [f"{counter} = 0", f"while {counter} < 3 and {self.condition()}:", f"    {counter} += 1"],
                ]
            )
            lines += self.block(depth - 1, True)
        return lines + (["else:", *self.block(depth - 1, in_loop)] if self.random.random() < 0.4 else [])

    def function(self):
        start = ["def program(x):", "    a, b, n, state, outs = x[0], x[-1], 0, {'v': x[1]}, [x[0]]"]
        end = ["    return (a if a.sum() > 0 else b) + state['v'] + paddle.stack(outs).mean(0), n"]
        return "\n".join([*start, *self.block(2, False), *self.block(1, False), *end, ""])


def program(seed, folder):
    path = folder / f"program{seed}.py"
    path.write_text(Writer(seed).function())
    return runpy.run_path(str(path), {"paddle": paddle})["program"]


@pytest.mark.parametrize("seed", range(10))
def test_open_sizes(seed, tmp_path):
    function = program(seed, tmp_path)
    graph = graph_of(function, [None, 3])
    assert "if" in op_names(graph)
    assert_same(function, replayed(graph), inputs((2, 3), (4, 3)))


@pytest.mark.parametrize("seed", range(27, 29))
def test_plan(seed, tmp_path):
    function, arrays = program(seed, tmp_path), inputs((3, 3))
    assert_same(function, planned(function, arrays[0]), arrays)


@pytest.mark.parametrize("seed", range(30, 45))
def test_without_capture(seed, tmp_path):
    function = program(seed, tmp_path)
    for array in inputs((3, 3)):
        (got, count), (wanted, number) = (f(paddle.to_tensor(array)) for f in (converted(function), function))
        np.testing.assert_array_equal(got.numpy(), wanted.numpy())
        assert count == number
