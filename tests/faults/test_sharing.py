"""Threads that share a predictor, a layer or a function each get their own answer, or a clear error."""

import gc
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import yuloh as paddle
from tests.faults import soak
from tests.inference import models
from tests.inference.models import WEIGHT
from yuloh import inference
from yuloh._engine.runtime.planning import cache
from yuloh.jit import _capture


@pytest.fixture(autouse=True)
def switching_often():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


def together(work, count=4):
    """Call `work(number, meet)` in each thread. `meet()` waits for the others."""
    barrier = threading.Barrier(count, timeout=120)

    def start(number):
        barrier.wait()
        try:
            return work(number, barrier.wait)
        except BaseException:
            barrier.abort()
            raise

    with ThreadPoolExecutor(count) as threads:
        futures = [threads.submit(start, number) for number in range(count)]
    futures_by_blame = sorted(futures, key=lambda f: isinstance(f.exception(), threading.BrokenBarrierError))
    futures_by_blame[0].result()
    return [future.result() for future in futures]


@pytest.fixture
def on():
    """`on(name, function, *args)` calls it in the long-lived thread of that name, and waits."""
    with ExitStack() as stack:
        threads = {name: stack.enter_context(ThreadPoolExecutor(1)) for name in "abc"}
        yield lambda name, *call: threads[name].submit(*call).result()


def in_a_new_thread(*call):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(*call).result()


def predictor_of(files):
    return inference.create_predictor(inference.Config(*files))


@pytest.fixture
def linear(tmp_path):
    predictor = predictor_of(models.linear(tmp_path))
    return predictor, predictor.get_input_handle("x"), predictor.get_output_handle("y")


def rows(number):
    return np.full((1 + number % 5, 4), number, np.float32)


@pytest.mark.parametrize("fetching", ["once", "per_call"])
@pytest.mark.parametrize("feeding", ["copy_from_cpu", "share_external_data"])
def test_threads_in_step_on_one_predictor_get_their_own_answers(linear, fetching, feeding):
    predictor, *handles = linear

    def work(number, meet):
        for turn in range(number, 40, 4):
            fetched = predictor.get_input_handle("x"), predictor.get_output_handle("y")
            x, y = handles if fetching == "once" else fetched
            x.reshape(rows(turn).shape)
            meet()
            getattr(x, feeding)(rows(turn))
            meet()
            predictor.run()
            meet()
            assert (x.shape(), y.shape()) == ([len(rows(turn)), 4], [len(rows(turn)), 3])
            for _ in range(2):
                assert_array_equal(y.copy_to_cpu(), rows(turn) @ WEIGHT)
            predictor.try_shrink_memory()
            predictor.clear_intermediate_tensor()

    together(work)


def interleavings(*lengths):
    if not any(lengths):
        yield ()
    for thread, length in enumerate(lengths):
        if length:
            for rest in interleavings(*lengths[:thread], length - 1, *lengths[thread + 1 :]):
                yield (thread, *rest)


def test_no_order_of_two_threads_calls_gives_one_the_others_answer(linear, on):
    """Each serves two requests: 924 orders."""
    refusals = 0
    for order in interleavings(6, 6):
        predictor, done = linear[0].clone(), [0, 0]
        x, y = predictor.get_input_handle("x"), predictor.get_output_handle("y")
        for thread in order:
            request, step = divmod(done[thread], 3)
            data, done[thread] = rows(1 + 2 * request + thread), done[thread] + 1
            try:
                result = on(
                    "ab"[thread], *[(x.copy_from_cpu, data), (predictor.run,), (y.copy_to_cpu,)][step]
                )
            except RuntimeError as error:
                assert step == 2 and "Output 'y'" in str(error) and "clone()" in str(error), order
                refusals += 1
            else:
                assert step != 2 or np.array_equal(result, data @ WEIGHT), order
    assert 0 < refusals < 924 / 3


def test_threads_may_take_turns_in_every_way(linear, on):
    """Every choice of threads to reshape, feed, run and read, after every other."""
    predictor, x, y = linear
    choices = np.random.default_rng(0).choice([*"abc"], (600, 5))
    for number, (shaper, feeder, runner, asker, reader) in enumerate(choices):
        on(shaper, x.reshape, rows(number).shape)
        on(feeder, x.copy_from_cpu, rows(number))
        on(runner, predictor.run)
        assert on(asker, y.shape) == [len(rows(number)), 3]
        assert_array_equal(on(reader, y.copy_to_cpu), rows(number) @ WEIGHT)


def test_threads_that_have_ended_hand_on_their_inputs_and_results(linear):
    predictor, x, y = linear

    def serve(data):
        x.copy_from_cpu(data)
        predictor.run()

    serve(rows(0))  # a warm-up, which nobody reads
    in_a_new_thread(serve, rows(1))
    assert_array_equal(y.copy_to_cpu(), rows(1) @ WEIGHT)
    in_a_new_thread(x.copy_from_cpu, rows(2))
    predictor.run()
    assert_array_equal(in_a_new_thread(y.copy_to_cpu), rows(2) @ WEIGHT)


def test_a_thread_that_feeds_gets_the_result_from_the_thread_that_runs(linear, on):
    predictor, x, y = linear
    x.copy_from_cpu(rows(0))
    predictor.run()
    for number in (1, 2):
        x.copy_from_cpu(rows(number))
        on("a", predictor.run)
        assert_array_equal(y.copy_to_cpu(), rows(number) @ WEIGHT)


@pytest.mark.parametrize("is_common", [True, False], ids=["by_the_main_thread", "by_each"])
def test_an_input_that_is_set_once_serves_every_request(tmp_path, is_common):
    predictor = predictor_of(models.sum_and_difference(tmp_path))
    a, b, total = *map(predictor.get_input_handle, "ab"), predictor.get_output_handle("z/sum")
    a.copy_from_cpu(np.float32([100]))

    def work(number, meet):
        if not is_common:
            a.copy_from_cpu(np.float32([100 * number]))
        for turn in range(number, 20, 4):
            b.copy_from_cpu(np.float32([turn]))
            meet()
            predictor.run()
            meet()
            assert total.copy_to_cpu() == turn + (100 if is_common else 100 * number)

    together(work)


def test_a_thread_that_errs_neither_gets_nor_spoils_anothers_answer(tmp_path):
    predictor = predictor_of(models.sum_and_difference(tmp_path))
    a, b, total = *map(predictor.get_input_handle, "ab"), predictor.get_output_handle("z/sum")

    def work(number, meet):
        b.copy_from_cpu(np.float32([number]))
        if number:
            a.copy_from_cpu(np.float32([10 * number]))
        meet()
        if number:
            predictor.run()
        meet()
        if not number:
            with pytest.raises(ValueError, match="'a' has not been set"):
                predictor.run()
            with pytest.raises(RuntimeError, match="'z/sum' holds no data"):
                total.copy_to_cpu()
        meet()
        return number and total.copy_to_cpu().item()

    assert together(work) == [0, 11, 22, 33]


def test_each_thread_keeps_its_own_lod(tmp_path):
    predictor = predictor_of(models.sequences(tmp_path))
    ids, looked_up = predictor.get_input_handle("ids"), predictor.get_output_handle("rows")

    def work(number, meet):
        ids.copy_from_cpu(np.full((5, 1), number, np.int64))
        ids.set_lod([[0, number + 1, 5]])
        meet()
        predictor.run()
        meet()
        assert_array_equal(looked_up.copy_to_cpu(), WEIGHT[[number] * 5])
        return looked_up.lod()

    assert together(work) == [[[0, number + 1, 5]] for number in range(4)]


def test_a_threads_data_goes_when_it_ends(linear):
    predictor, x, _ = linear

    def serve():
        x.share_external_data(data := rows(1))
        predictor.run()
        return weakref.ref(data)

    gc.disable()
    try:
        shared = [in_a_new_thread(serve) for _ in range(3)]
        assert [data() is None for data in shared] == [True, True, False]
    finally:
        gc.enable()


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    return [*soak.built_services(tmp_path_factory.mktemp("models"), 24)]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_short_soak_in_which_plans_are_evicted(services, monkeypatch):
    monkeypatch.setattr(cache, "_FEW", 2)
    monkeypatch.setattr(cache, "_BYTES", 0)
    counts, samples = soak.soak(services, 3)
    assert counts["calls"] and counts["plans"] and not counts["wrong"]
    assert soak.growth(samples) < 4 * soak.MOST_GROWTH  # so short a run has not warmed up


def test_the_soak_would_notice_a_wrong_answer_and_a_leak(services):
    results = services[0].ask("clone", 0, 0)
    assert services[0].is_right(0, results) and not services[0].is_right(1, results)
    results[0].flat[-1] += 0.01
    assert not services[0].is_right(0, results)
    assert soak.growth([*range(40)]) > soak.MOST_GROWTH > soak.growth([*range(0, 100, 10), *[100] * 30])


def test_a_pool_whose_members_all_plan_and_pack_at_once(tmp_path):
    layer, prefix = soak.Convolutions(), str(tmp_path / "model")
    layer.eval()
    paddle.jit.save(layer, prefix, [paddle.static.InputSpec([-1, 3, -1, -1])])
    pool = inference.PredictorPool(inference.Config(prefix), 4)
    images = [soak.NOISE[number:][: 3 * 64 * (8 + number // 2)].reshape(4, 3, 16, -1) for number in range(12)]

    def work(number, meet):
        return [(meet(), pool.retrieve(number).run([image]))[1][0] for image in images[number::4]]

    for number, results in enumerate(together(work)):
        for image, result in zip(images[number::4], results, strict=True):
            assert_allclose(result, layer(paddle.to_tensor(image))[0].numpy(), atol=1e-5)


@pytest.mark.parametrize("is_static", [False, True], ids=["eager", "to_static"])
@pytest.mark.filterwarnings("error")
def test_threads_call_one_layer_with_and_without_gradients(is_static):
    paddle.seed(0)
    layer = soak.Branches()
    inputs = [soak.NOISE[9 * number :][: 16 * (1 + number % 3)].reshape(-1, 16) for number in range(24)]

    def call(function, number):
        x = paddle.to_tensor(inputs[number], stop_gradient=False)
        with paddle.set_grad_enabled(number % 2 == 0):
            y = function(x)
        return [y.numpy()] if y.stop_gradient else [y.numpy(), paddle.grad(y.sum(), x)[0].numpy()]

    expected = [call(layer, number) for number in range(24)]
    function = paddle.jit.to_static(layer) if is_static else layer

    def work(first, meet):
        for number in range(first, 24, 4):
            meet()
            for result, wanted in zip(call(function, number), expected[number], strict=True):
                assert_allclose(result, wanted, atol=1e-5)

    together(work)


def test_a_trace_that_is_made_again_keeps_what_another_thread_changed_meanwhile(on, monkeypatch):
    class Server:
        def answer(self, x):
            self.total = self.total + x  # this takes a second trace
            return self.total

    server, check = Server(), _capture._check_given
    server.served, server.total = 0, paddle.zeros([1])
    visits = []

    def meanwhile(*args):
        visits.append(on("a", setattr, server, "served", server.served + 1))
        check(*args)

    monkeypatch.setattr(_capture, "_check_given", meanwhile)
    answer = paddle.jit.to_static(server.answer, full_graph=True)
    assert [answer(paddle.ones([1])).item() for _ in range(3)] == [1, 2, 3]
    assert server.served == len(visits) > 1


def test_gradients_from_several_threads_all_reach_a_shared_leaf():
    for _ in range(5):
        weight = paddle.to_tensor(np.ones(1 << 18, np.float32), stop_gradient=False)

        def work(number, meet, weight=weight):
            for _ in range(5):
                loss = (weight * 2).sum()
                meet()
                loss.backward()

        together(work)
        assert_array_equal(weight.grad.numpy(), 40)


def test_one_no_grad_object_gives_each_thread_its_own_mode_back(on):
    guard = paddle.no_grad()
    on("b", paddle.set_grad_enabled, False)
    on("a", guard.__enter__)
    on("b", guard.__enter__)
    on("a", guard.__exit__)
    on("b", guard.__exit__)
    assert [on(name, paddle.is_grad_enabled) for name in "abc"] == [True, False, True]


@pytest.mark.parametrize("is_static", [False, True], ids=["eager", "to_static"])
def test_auto_cast_holds_for_one_thread(monkeypatch, is_static):
    monkeypatch.setenv("YULOH_CPU_AMP", "1")
    function = paddle.jit.to_static(lambda x: x @ x, full_graph=True) if is_static else lambda x: x @ x

    def work(number, meet):
        with paddle.amp.auto_cast(number < 2, dtype=["float16", "bfloat16"][number % 2]):
            meet()
            result = function(paddle.ones([2, 2]))
            meet()
        return result.dtype

    assert together(work) == [paddle.float16, paddle.bfloat16, paddle.float32, paddle.float32]


def test_threads_draw_different_random_numbers():
    draws = together(lambda number, meet: [paddle.rand([4], "float64").numpy() for _ in range(50)])
    assert len(np.unique(draws)) == 800
