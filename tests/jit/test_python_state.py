"""A captured function never gives a stale result, whatever Python state it reads or changes."""

import dataclasses
import functools
import random
import time
from collections import Counter, deque, namedtuple
from types import SimpleNamespace

import numpy as np
import pytest

import yuloh as paddle
from tests.jit.twins import agree, tensor, twins
from yuloh import nn

SCALE = 1.0
CALLS = 0


class Settings:
    shared = 1.0

    def __init__(self):
        self.factor, self.table, self.array = 1.0, {"a": [1.0]}, np.ones(3, "float32")

    @property
    def doubled(self):
        return 2 * self.factor


class Slotted:
    __slots__ = ("factor",)


def scaled(x):
    return x * SCALE


@twins(captures=2)
def test_global_read_by_a_callee(static):
    global SCALE
    function, x = static(lambda x: scaled(x) + 1), tensor(3)
    for SCALE in (2.0, float("2"), 3.0, 2.0):  # noqa: B007
        yield function(x)


@pytest.mark.parametrize(
    ("read", "change"),
    [
        (lambda s: s.doubled, lambda s: setattr(s, "factor", 5.0)),
        (lambda s: s.shared, lambda s: setattr(s, "shared", 5.0)),
        (lambda s: s.shared, lambda s: setattr(type(s), "shared", 5.0)),
        (lambda s: getattr(s, "extra", 1.0), lambda s: setattr(s, "extra", 5.0)),
        (lambda s: getattr(s, "fac" + "tor".lower()), lambda s: setattr(s, "factor", 5.0)),
        (lambda s: getattr(s, "FACTOR".lower()), lambda s: setattr(s, "factor", 5.0)),
        (lambda s: (lambda o, n: getattr(o, n, 0))(s, "FACTOR".lower()), lambda s: setattr(s, "factor", 5.0)),
        (lambda s: s.table["a"][0], lambda s: s.table["a"].insert(0, 5.0)),
        (lambda s: s.table.get("b", [7.0])[0], lambda s: s.table.update(b=s.table.pop("a"))),
        (lambda s: len(s.table), lambda s: s.table.update(b=1)),
        (lambda s: paddle.to_tensor(s.array), lambda s: s.array.fill(5)),
    ],
)
def test_state_that_is_read(read, change):
    def program(static):
        settings = type("Own", (Settings,), {"__module__": __name__})()
        function, x = static(lambda x: x * read(settings)), tensor(3)
        yield function(x), function(x)
        change(settings)
        yield function(x), function(x)

    agree(program, captures=2)


@twins(captures=3)
def test_cells_and_slots(static):
    holder, offset = Slotted(), 0
    holder.factor = 2
    function, x = static(lambda x: x * holder.factor + offset), tensor(3)
    yield function(x)
    holder.factor = 3
    yield function(x)
    offset = 1
    yield function(x), function(x)


@twins(captures=7)
def test_changes_to_a_layer(static):
    net, x = static(nn.Sequential(nn.Linear(3, 3), nn.Dropout(0.5))), tensor(2, 3)
    yield net(x)
    net[0].weight.set_value(tensor(3, 3))
    yield net(x)
    net[1].eval()
    yield net(x)
    net[1].train()
    yield net(x)
    net[1].p = 0.2
    yield net(x)
    net[0].bias = net.create_parameter([3])
    yield net(x)
    hook = net[0].register_forward_post_hook(lambda layer, inputs, out: out + 1)
    yield net(x)
    hook.remove()
    yield net(x)
    net.append(nn.Tanh())
    yield net(x)
    net.to(dtype="float64")
    yield net(x.astype("float64"))


def test_counting_and_logging_do_not_recapture():
    calls, tally, state, count = [], {"n": 0}, SimpleNamespace(count=0), 0

    @paddle.jit.to_static
    def function(x):
        global CALLS
        nonlocal count
        calls.append(1)
        tally["n"] += 1
        state.count += 1
        count += 1
        CALLS += 1
        return x + 1

    for _ in range(3):
        function(tensor(2))
    assert (calls, tally["n"], state.count, count) == ([1], 1, 1, 1)


@twins(warns="step keeps changing")
def test_state_that_is_changed_and_read(static):
    state = SimpleNamespace(step=0)

    @static
    def function(x):
        state.step += 1
        return x + state.step

    for number in range(14):
        state.step *= number != 3
        yield function(paddle.ones([2])), state.step


@twins(captures=2)
def test_tensors_that_are_kept(static):
    state, losses, named, slots = SimpleNamespace(total=0), [], {}, [None]

    @static
    def function(x):
        state.last = named["y"] = slots[0] = y = x * 2
        state.total += y.sum()
        losses.append({"loss": y.mean(), "input": x})
        return y

    for _ in range(4):
        y = function(x := tensor(3))
        yield y, state.total, losses, y is state.last is named["y"] is slots[0], losses[-1]["input"] is x


class Averaging(nn.Layer):
    def __init__(self):
        super().__init__()
        self.register_buffer("mean", paddle.zeros([3]))
        self.mask = self.head = None

    def forward(self, x):
        if self.mask is None:
            self.mask = paddle.arange(3, dtype="float32")
        if self.head is None:
            self.head = nn.Linear(3, 3)
        self.mean = 0.9 * self.mean + 0.1 * x.mean(0)
        self.scores = self.head(nn.functional.dropout(x)) * self.mask
        return self.scores - self.mean


@twins(captures=1)
def test_lazy_members_and_a_rebound_buffer(static):
    net = static(Averaging())
    for _ in range(4):
        out = net(tensor(2, 3))
        (out.sum() + net.scores.mean()).backward()
        yield out, net.mean, net.scores, net.head.weight.grad, list(net.state_dict())


@pytest.mark.parametrize("normalise", [nn.utils.weight_norm, nn.utils.spectral_norm])
@pytest.mark.parametrize("is_nested", [False, True])
def test_weights_that_a_hook_computes(normalise, is_nested):
    def program(static):
        inner = normalise(nn.Linear(3, 2))
        net = static(nn.Sequential(inner) if is_nested else inner)
        optimizer = paddle.optimizer.SGD(0.1, net.parameters())
        for _ in range(12):
            net(tensor(2, 3)).square().sum().backward()
            optimizer.step()
            optimizer.clear_grad()
            yield inner.weight

    agree(program)


@twins(captures=2)
def test_a_tensor_that_is_replaced_before_each_call(static):
    state = SimpleNamespace()
    function = static(lambda x: x * state.mask)
    for _ in range(12):
        state.mask = tensor(3)
        yield function(tensor(3))


@twins(captures=1)
def test_a_result_that_needs_a_gradient_in_a_closure(static):
    weight = tensor(3, grad=True)
    function = static(lambda x: x * hidden)
    for _ in range(2):
        hidden = weight.exp()
        function(tensor(3)).sum().backward()
        yield weight.grad


@twins(captures=1)
def test_arguments_changed_in_place(static):
    @static
    def function(x, y):
        x.add_(y.detach_())
        return x

    for _ in range(2):
        x, y = tensor(3), tensor(3, grad=True)
        yield function(x, y) is x, x, y, y.stop_gradient


@twins()
def test_arguments_that_share_memory(static):
    function = static(lambda x, y: x.add_(x * 0 + 1) + y)
    x = tensor(3)
    yield function(x, tensor(3)), function(x, x), function(x, x.detach()), x


@twins(captures=1)
def test_a_functools_cache(static):
    table = functools.cache(lambda size: paddle.arange(size, dtype="float32"))
    function = static(lambda x: x + table(3))
    yield function(tensor(3)), function(tensor(3)), table(3)


Pair = namedtuple("Pair", "first second")


@dataclasses.dataclass
class Record:
    value: object
    factor: float = 2.0


@twins(captures=2)
def test_structures_in_and_out(static):
    @static
    def function(record, pair):
        y = record.value * record.factor + pair.first
        return Record(y), Pair([y.shape], {"dtype": y.dtype, "array": np.zeros(2)})

    for factor in (2.0, 2.0, 3.0):
        record, pair = function(Record(tensor(2), factor), Pair(tensor(2), None))
        yield record.value, pair, pair.second["dtype"] is paddle.float32
        pair.first.append(1)
        pair.second["array"].fill(1)


@pytest.mark.parametrize(
    "draw", [random.random, np.random.rand, lambda: random.choice([1, 2, 3]), lambda: np.random.normal()]
)
def test_shared_random_generators(draw):
    def program(static):
        function = static(lambda x: x * draw())
        yield [function(paddle.ones([1])) for _ in range(3)]

    agree(program, warns="random numbers")


@twins(warns="random numbers")
def test_an_own_generator(static):
    generator = np.random.default_rng(0)
    function = static(lambda x: x * generator.random())
    yield [function(paddle.ones([1])) for _ in range(3)]


@pytest.mark.parametrize(
    "draw", [time.perf_counter, lambda: np.random.default_rng().random(), lambda: random.Random().random()]
)
def test_clocks_and_fresh_generators(draw):
    function, x = paddle.jit.to_static(lambda x: x * draw()), paddle.ones([1], "float64")
    with pytest.warns(UserWarning, match="clock|random numbers"):
        assert len({function(x).item() for _ in range(3)}) == 3


@twins(warns="takes values from")
def test_an_iterator(static):
    numbers = iter(range(9))
    function = static(lambda x: x + next(numbers))
    yield [function(paddle.ones([1])) for _ in range(3)]


@twins(warns="changes a list")
def test_an_argument_list_that_grows(static):
    function, cache = static(lambda x, cache: cache.append(x * 2)), []
    for _ in range(3):
        yield function(tensor(2), cache), cache


@twins(warns="deque")
def test_a_window_of_tensors(static):
    window = deque([None], maxlen=1)
    function = static(lambda x: window.append(x * 2))
    for _ in range(3):
        yield function(tensor(2)), list(window)


@twins(warns="elements")
def test_fallback_undoes_what_the_trace_did(static):
    state, log = SimpleNamespace(step=0), []

    @static
    def function(x):
        state.step += 1
        log.append(x)
        return x.numpy() * state.step

    for _ in range(3):
        yield function(tensor(2)), log


@twins(warns="elements")
def test_a_function_that_catches_the_refusal(static):
    @static
    def function(x):
        try:
            return x.numpy()
        except Exception:
            return None

    yield function(tensor(2))


@twins(warns="hook")
def test_a_gradient_hook_that_keeps_its_gradient(static):
    grads = []

    @static
    def function(x):
        hidden = x * 2
        hidden.register_hook(lambda grad: grads.append(grad))
        return hidden.square().sum()

    for _ in range(2):
        function(tensor(2, grad=True)).backward()
        yield grads


@twins(captures=2)
def test_a_tally_of_tensors(static):
    totals = Counter()

    @static
    def function(x):
        totals["loss"] += x.sum()

    for _ in range(4):
        yield function(tensor(2)), dict(totals)


@twins(captures=2)
def test_storing_what_is_there_already(static):
    state, table = SimpleNamespace(is_done=True), {"is_done": True, "step": 0}

    @static
    def function(x):
        state.is_done = table["is_done"] = True

    for _ in range(3):
        yield function(tensor(2)), state.is_done, dict(table)
        state.is_done = table["is_done"] = False
        table["step"] += 1
