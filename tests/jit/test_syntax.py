"""Python control flow on tensors and open sizes gives what eager mode gives."""

import collections
import dataclasses
import functools
import math

import numpy as np
import pytest

import yuloh as paddle
from tests.jit.comparing import assert_same, graph_of, inputs, op_names, planned, replayed
from yuloh import nn
from yuloh.jit._syntax import flow
from yuloh.tensor._capturing import with_control_flow

CASES = []


def case(*ops):
    """Declare a function of one matrix, whose graph for open sizes must have these ops."""
    return lambda function: CASES.append(pytest.param(function, ops, id=function.__name__)) or function


@case("if")
def if_elif_else(x):
    if x.min() > 0:
        y, scale = x * 2, 1
    elif x.max() < 0:
        unused = x.sum(0)
        y, scale = x - unused, 2.5
    else:
        unused = "text"
        y, scale = x, 3
    return y * scale


@case("if")
def early_returns(x):
    if x.min() > 0:
        return x + 1, x.sum()
    if x.mean() < 0:
        if x.max() < 0:
            return x * x, x.mean()
        x = x * 3
    return -x, x.max()


@case("if")
def boolean_operators(x):
    y = x * 2 if x.min() > 0 or (x.max() < 0 and not x.sum() > 0) else x + 1
    return y, (x.sum() > 0) and (x.max() > 1), -1 < x.mean() < 0.1


@case("if")
def defined_on_one_side(x):
    mask = None
    if x.sum() > 0:
        y = x * x
        mask = x > 0.5
    if mask is not None:
        x = paddle.where(mask, y, x)
    return x


Pair = collections.namedtuple("Pair", "first second")


@dataclasses.dataclass
class Box:
    content: object
    label: str = "box"


@case("if", "while")
def nests(x):
    state = {"pair": Pair(x, [x.sum(), 1]), "box": Box(x)}
    if x.sum() > 0:
        state = {"pair": Pair(x * 2, [x.mean(), 2]), "box": Box(x + 1)}
    while state["box"].content.abs().sum() < 40:
        state["box"].content = state["box"].content * 2
        state["pair"].second[1] += 1
    return state["pair"], state["box"].content


@case("while")
def while_with_jumps(x):
    count = 0
    while x.abs().sum() < 100:
        count += 1
        x = x * 1.5
        if count % 2 == 0:
            continue
        if x.max() > 4:
            break
        x = x + 0.1
    else:
        x = -x
    return x, count


@case("while")
def while_true(x):
    while True:
        x = x * 2
        if x.abs().max() > 5:
            return x


@case("while")
def constant_counter(x):
    step = paddle.zeros([], "int64")
    while step < 6:
        x, step = x * 0.9 + 1, step + 1
    return x, step


@case("while")
def counter_in_place(x):
    step, out = paddle.zeros([1], "int64"), paddle.zeros([5])
    while step < 5:
        out[step] = x.sum() * step.astype("float32")
        step.add_(paddle.ones([1], "int64"))
    return out


@case("while")
def rows_of_a_tensor(x):
    total = 0
    for number, (row, other) in enumerate(zip(x, reversed(x), strict=True), 1):
        total = total + row * other * number
    return total


@case("while")
def ranges(x):
    for at in range(x.shape[0] - 1, 0, -2):
        x = x + x[at]
    for at in range((x > 0).sum()):
        x = x * 0.9 + at
    return x


@case("while")
def python_range_with_break(x):
    for step in range(1000):
        x = x * 1.3
        if x.abs().max() > 3 + step / 10:
            break
    return x, step


@case("if")
def python_list_with_break(x):
    functions = [paddle.tanh, paddle.exp, paddle.square]
    for at in range(3):
        x = functions[at](x)
        if x.min() > 0.6:
            break
    for function in functions:
        if x.max() > 1.2:
            return x
        x = function(x)
    return x * 2


@case("while")
def nested_loops(x):
    for row in x:
        for at in range(len(x)):
            if row.sum() * at > 2:
                return row * at
            if at > 1:
                break
    return x.mean(0)


@case("while")
def growing_lists(x):
    outs, sums, h = [], (x.sum(),), paddle.zeros([3])
    for row in x:
        h = paddle.tanh(row + (outs[-1] if outs else h))
        outs.append(h)
        if h.sum() > 0:
            sums += (h.sum() + sums[-1],)
    return paddle.stack(outs, 1), paddle.concat([*outs, h], -1), len(outs), outs[0], sum(sums), len(sums)


@case("while")
def comprehensions(x):
    squares = [row * row for row in x]
    return paddle.stack([row + 1 for row in squares[1:]]), sum(x[at] * at for at in range(len(x)))


@case("while")
def joined_sums(x):
    return paddle.concat([x.max(), *[row.sum() for row in x]])


@case("while")
def numbers_in_a_list(x):
    found = []
    for row in x:
        found.append(int(row.argmax()))
    return paddle.to_tensor(found)


def attend(token, cache):
    keys = token if cache is None else paddle.concat([cache["keys"], token])
    return paddle.tanh(keys.mean(0, keepdim=True) + token), {"keys": keys}


@case("while")
def decoder_with_a_cache(x):
    token, cache, tokens = x[:1], None, [x]
    for _ in range(x.shape[0] + 2):
        token, cache = attend(token, cache)
        tokens.append(token)
        if token.min() > 0.93:
            break
    return paddle.concat(tokens), cache["keys"]


@case("while")
def best_so_far(x):
    best = None
    for row in x:
        if row.sum() > 0 and (best is None or row.sum() > best.sum()):
            best = row
    return x[0] * 0 if best is None else best


@case("if")
def compared_sizes(x):
    if x.shape[0] > 3 and x.shape != [5, 3]:
        x = x[:3]
    if x.shape[0] in (2, 7) or tuple(x.shape) == (5, 3):
        x = x * 2
    assert x.shape[0] == x.shape[0] and isinstance(x.shape[0], int) and type(len(x)) is int
    return x


@case("shape64")
def functions_of_sizes(x):
    n = x.shape[0]
    whole = [min(n, 3), max([n, 3, n - 1]), abs(2 - n), int(n / 2), round(n / 2), *divmod(n, 3), sum(x.shape)]
    whole += [math.ceil(n / 3), math.floor(-n / 3), np.prod(x.shape), int(np.ceil(n / 4)), bool(n - 2)]
    parts = [float(n), math.sqrt(n), np.sqrt(n), np.floor(n / 2), math.log(n, 2), math.exp(n), math.pow(n, 2)]
    return whole, parts, x * math.log2(n)


@case("if")
def numbers_from_tensors(x):
    count = (x > 0).sum().item()
    low, high = x.min(0).tolist()[:2]
    return paddle.ones([count + 1]), int(x.sum()), float(x.max()), low + high, max(x.sum(), x.mean())


class Base(nn.Layer):
    def forward(self, x):
        return x * 2 if x.sum() > 0 else x - 1


class Child(Base):
    def __init__(self):
        super().__init__()
        self.__offset = 3

    def forward(self, x):
        self.h = x
        for _ in range(x.shape[0]):
            self.h = super().forward(self.h) / self.__offset
        return self.h


@case("if", "while")
def layers_and_hooks(x):
    net = nn.Sequential(Child(), nn.Tanh())
    net.register_forward_post_hook(lambda layer, args, out: out if out.sum() > 0 else out * 3)
    return net(x)


def doubled(function):
    @functools.wraps(function)
    def call(*args, **named):
        return function(*args, **named) * 2

    return call


class Clamp:
    @doubled
    def __call__(self, x, *, limit=1):
        return x if x.max() < limit else x / x.max()


TOTAL = None


@case("if")
def callables_and_scopes(x):
    global TOTAL
    calls, TOTAL = 0, x.sum()

    def note():
        nonlocal calls
        global TOTAL
        calls, TOTAL = calls + 1, TOTAL * 2

    if x.sum() > 0:
        note()
    return functools.partial(Clamp(), limit=0.5)(x), calls, TOTAL


@case("if", "while")
def functional(x):
    x = flow.cond(x.sum() > 0, lambda: {"a": x * 2}, lambda: {"a": x - 1})["a"]
    start = [paddle.zeros([1], "int64"), [x, x.sum()]]
    return flow.while_loop(lambda i, _: i < x.shape[0], lambda i, v: (i + 1, [v[0] * 0.5, v[1] + 1]), start)


@case("while")
@with_control_flow
def marked(x):
    while x.abs().sum() < 20:
        x = x * 2
    return x


@pytest.mark.parametrize(("function", "ops"), CASES)
def test_open_sizes(function, ops):
    graph = graph_of(function, [None, 3])
    assert set(ops) <= set(op_names(graph))
    assert_same(function, replayed(graph), inputs((2, 3), (4, 3), (5, 3)))


@pytest.mark.parametrize(("function", "ops"), CASES)
def test_plan(function, ops):
    arrays = inputs((4, 3))
    assert_same(function, planned(function, arrays[0]), arrays)


class Recurrent(nn.Layer):
    def __init__(self):
        super().__init__()
        self.cell, self.gate = nn.GRUCell(3, 4), nn.Linear(4, 1)

    def forward(self, x):
        state, outs = None, []
        for row in x:
            out, state = self.cell(row[None], state)
            if out.sum() > 0:
                out = out * self.gate(out)
            outs.append(out)
        return paddle.concat(outs)


def test_to_static_trains_parameters_in_a_loop():
    paddle.seed(0)
    net = Recurrent()
    static = paddle.jit.to_static(net.forward, [paddle.static.InputSpec([None, 3])], full_graph=True)
    for array in inputs((2, 3), (5, 3)):
        found = []
        for function in (static, net):
            net.clear_gradients(set_to_zero=False)
            (out := function(paddle.to_tensor(array))).square().sum().backward()
            grads = [p * 0 if p.grad is None else p.grad for p in net.parameters()]
            found.append(np.concatenate([tensor.numpy().ravel() for tensor in (out, *grads)]))
        np.testing.assert_allclose(*found, rtol=1e-4, atol=1e-5)
    assert static.get_traced_count() == 1
