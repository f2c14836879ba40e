"""A plan made of remembered pieces gives the bits that a plan made whole gives."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support.compare import assert_same
from tests.support.programs import trace, with_layout
from yuloh._engine.ir import Builder, Graph, TensorType, unknown
from yuloh._engine.ops import ops
from yuloh._engine.ops.sampling import Make
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.cpu import CpuBackend
from yuloh._engine.runtime.planning import cache, pieces
from yuloh._engine.runtime.planning.tasks import Task

make = Make("replanning")
LAYERS, HEADS, WIDTH = 3, 2, 16
WORDS, POSITIONS = make([20, WIDTH]), make([400, WIDTH])
WEIGHTS = [[make([WIDTH, 3 * WIDTH]) / 4, make([WIDTH, WIDTH]) / 4] for _ in range(LAYERS)]
SCALES = [0.25, 0.25, 0.5]  # the last layer differs from the others in a constant alone


class Whole(CpuBackend):
    compile_piece = None


def size_of(x, axis):
    return ops.slice(ops.shape(x), [0], [axis], [axis + 1])


def decoder(token, *caches):
    """Between its pieces pass views with offsets, values known from sizes, and a host step's results."""
    past, count = size_of(caches[0], 2), size_of(token, 1)
    x = ops.embedding(token, WORDS) + ops.slice(POSITIONS, [0], (past,), (past + count,))
    bias = ops.cast(ops.slice(np.arange(400), [0], [0], (past + count,)), "float32") * 0.01
    longer = []
    for layer, (project, join) in enumerate(WEIGHTS):
        heads = ops.reshape(ops.matmul(ops.tanh(x), project), [0, 0, 3 * HEADS, WIDTH // HEADS])
        query, *new = ops.split(ops.transpose(heads, [0, 2, 1, 3]), [HEADS] * 3, 1)
        keys, values = (ops.concat([caches[2 * layer + side], new[side]], 2) for side in range(2))
        scores = ops.matmul(query * SCALES[layer], keys, False, True) + bias
        mixed = ops.matmul(ops.cumsum(ops.softmax(scores), -1), values)
        x = x + ops.matmul(ops.flatten(ops.transpose(mixed, [0, 2, 1, 3]), 2, 3), join)
        x = ops.flip(ops.softmax(ops.matmul(ops.relu(ops.matmul(x, join)), join)), [2])
        x = ops.cumsum(ops.matmul(x, join), 2)
        longer += [keys, values]
    return x, query, caches[0], *longer


def inputs_for(batch, count, past, order=(0, 1, 2, 3)):
    caches = [with_layout(make([batch, HEADS, past, WIDTH // HEADS]), order) for _ in range(2 * LAYERS)]
    return [make.integers([batch, count], 0, len(WORDS)), *caches]


GRAPH = trace(decoder, *inputs_for(1, 1, 1))


@pytest.fixture
def planned(monkeypatch):
    """The names of the ops that have been planned."""
    names, plan = [], Task.plan

    def noting(task, planner, views):
        names.append((task.head or task.node).op.name)
        plan(task, planner, views)

    monkeypatch.setattr(Task, "plan", noting)
    return names


def assert_identical(results, expected):
    for got, wanted in zip(results, expected, strict=True):
        assert (got.shape, got.strides, got.dtype) == (wanted.shape, wanted.strides, wanted.dtype)
        assert got.tobytes() == wanted.tobytes()


@pytest.mark.parametrize("seed", range(4))
def test_results_do_not_depend_on_the_shapes_that_came_before(seed, planned):
    random, threads = np.random.RandomState(seed), 1 + seed % 2
    session, whole = Session(GRAPH, threads), Session(GRAPH, backend=Whole(threads))
    batch, count, past, order, saved = 1, 1, 0, (0, 1, 2, 3), 0
    for _ in range(40):
        past += 1
        if (event := random.rand()) < 0.1:
            batch, count = random.randint(1, 4, 2)
        elif event < 0.2:
            past = random.choice([0, random.randint(300)])
        elif event < 0.25:
            order = (0, 1, 2, 3) if order[1] == 2 else (0, 2, 1, 3)
        inputs = inputs_for(batch, count, past, order)
        start, expected, middle = len(planned), whole.run(inputs), len(planned)
        assert_identical(session.run(inputs), expected)
        saved += len(planned) - middle < (middle - start) / 2
    assert saved > 12
    assert_same(expected[0], Session(GRAPH, reference=True).run(inputs)[0], 1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_cuts_may_fall_anywhere(seed, monkeypatch):
    random, cut = np.random.RandomState(seed), pieces._cut
    monkeypatch.setattr(pieces, "_SHORT_RUN", 0)
    monkeypatch.setattr(
        pieces, "_cut", lambda tasks, _, results: cut(tasks, list(random.rand(len(tasks)) < 0.5), results)
    )
    session, whole = Session(GRAPH, 1), Session(GRAPH, backend=Whole(1))
    for past in (1, 2, 3, 0, 70):
        inputs = inputs_for(2, 1, past)
        assert_identical(session.run(inputs), whole.run(inputs))


def test_a_longer_cache_plans_only_attention_and_like_layers_once(planned):
    session = Session(GRAPH)
    for past in range(1, 5):
        planned.clear()
        session.run(inputs_for(1, 1, past))
    assert planned.count("concat") == 2 * len(set(SCALES))
    assert planned.count("matmul") == 2 * len(set(SCALES))


def test_cuts_that_stop_paying_are_made_afresh(planned):
    def chain(x):
        for _ in range(8):
            x = ops.softmax(ops.transpose(x, [1, 0]))
        return x

    def two_chains(x, y):
        return chain(x), chain(ops.flip(y, [0]))

    session = Session(trace(two_chains, make([2, 2]), make([2, 2])))
    for size in range(3, 7):
        session.run([make([size, 2]), make([2, 2])])
    for size in range(3, 12):
        planned.clear()
        session.run([make([2, 2]), make([size, 2])])
    assert planned.count("softmax") == 8


def test_a_loop_whose_cache_grows(planned):
    token, *caches = inputs_for(1, 1, 1)
    builder = Builder()
    with builder.active():

        def body(step, token, *caches):
            step.type = zero.type
            for value, type in zip([token, *caches], types, strict=True):
                value.type = type
            x, _, _, *longer = decoder(token, *caches)
            return step < 11, step + 1, ops.argmax(x, -1), *longer

        types = [TensorType(tuple(unknown() for _ in data.shape), data.dtype) for data in (token, *caches)]
        zero = builder.constant(np.array(0))
        builder.block.results = builder.loop(zero < 1, [zero, *map(builder.argument, types)], body)
    graph = Graph(builder.block, [], [])
    expected = Session(graph, backend=Whole(1)).run([token, *caches])
    whole_count = len(planned)
    assert_identical(Session(graph, 1).run([token, *caches]), expected)
    assert expected[-1].shape[2] == 13
    assert len(planned) - whole_count < 0.7 * whole_count


def test_clones_plan_at_once():
    session, whole = Session(GRAPH, 1), Session(GRAPH, backend=Whole(1))
    calls = [inputs_for(1 + index // 15, 1, index) for index in range(30)]
    with ThreadPoolExecutor(3) as pool:
        results = [*pool.map(lambda inputs: session.clone().run(inputs), calls)]
    for inputs, got in zip(calls, results, strict=True):
        assert_identical(got, whole.run(inputs))


def test_bad_input_raises_from_a_piece_and_the_next_run_works():
    session = Session(GRAPH)
    for past in range(1, 5):
        session.run(inputs := inputs_for(1, 1, past))
    expected = session.run(inputs)
    with pytest.raises(ValueError, match="concat"):
        session.run([*inputs[:-1], make([1, HEADS, 4, 3])])
    with pytest.raises((ValueError, IndexError), match="embedding"):
        session.run([inputs[0] + len(WORDS), *inputs_for(1, 1, 9)[1:]])
    assert_identical(session.run(inputs), expected)


def test_the_cache_keeps_many_small_plans_or_a_few_large_ones():
    small, large = cache.PlanCache(), cache.PlanCache()
    for number in range(1000):
        small.put(number, str(number), 16 << 10)
        large.put(number, str(number), 4 << 20)
        assert small.get(0) == large.get(0) == "0"
    assert (small.size, large.size) == (4 << 20, 32 << 20)
    assert (small.get(800), small.get(700), large.get(995), large.get(990)) == ("800", None, "995", None)
