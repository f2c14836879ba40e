import gc
import inspect
import time

import numpy as np
import pytest

from yuloh._engine.ir import Builder, Graph, TensorType, ops
from yuloh._engine.kernels.cpu import clock, dot, peak, target
from yuloh._engine.kernels.cpu.kernel import Kernel
from yuloh._engine.profiling import events, plans, report, roofline
from yuloh._engine.profiling.events import Event, Work
from yuloh._engine.runtime import Session


def kernel_events(function, x, threads=1):
    builder = Builder()
    with builder.active():
        builder.block.results = [function(builder.argument(TensorType(x.shape, x.dtype)), builder.constant)]
    session = Session(Graph(builder.block, [], []), threads)
    with events.Recording(plans.PROBES) as recording:
        timed = session.run([x])
    np.testing.assert_array_equal(timed, session.run([x]))
    return [event for event in recording.events if event.work]


def test_winograd_counts_less_than_the_definition():
    x, filter = np.ones((1, 16, 16, 32), np.float32), np.ones((32, 32, 3, 3), np.float32)
    (event,) = kernel_events(
        lambda x, constant: ops.conv2d(x, constant(filter), paddings=(1, 1)),
        x.transpose(0, 3, 1, 2),
        threads=2,
    )
    work, by_definition = event.work, 2 * 16 * 16 * filter.size
    assert (work.kernel, work.threads) == ("winograd", 2)
    assert by_definition / 4 < work.flops < by_definition / 2
    assert work.bytes - work.weight_bytes == pytest.approx(2 * x.nbytes, rel=0.01)


@pytest.mark.parametrize("is_native", [True, False])
def test_host_steps_and_kernels_follow_each_other_on_pythons_clock(is_native, monkeypatch):
    with monkeypatch.context() as patch:
        if not is_native:
            patch.setattr(time, "perf_counter_ns", lambda: 0)
        source = clock.source.__wrapped__()
    monkeypatch.setattr(clock, "source", lambda: source)
    start = time.perf_counter_ns()
    host, kernel = kernel_events(lambda x, _: ops.relu(ops.i0(x)), np.ones(8, np.float32))
    assert (host.name, host.work.ops, kernel.work.ops) == ("host", "i0", "relu")
    assert start <= host.start <= host.end == kernel.start <= kernel.end <= time.perf_counter_ns()


def test_counters_name_their_kernels_parameters():
    kernels = [item for item in gc.get_objects() if type(item) is Kernel and item.counters]
    assert kernels
    for kernel in kernels:
        known = {"items", "words", "elements", *inspect.signature(kernel.build).parameters}
        for count in kernel.counters.values():
            assert set(inspect.signature(count).parameters) <= known, kernel.name


@pytest.mark.parametrize("taps", [1, 3])
def test_integer_sums_are_rated_against_the_integer_peak(monkeypatch, taps):
    def layer(x, constant):
        levels = ops.minimum(ops.maximum(ops.rint(x), -127.0), 127.0)
        weight = ops.cast(constant(np.ones((32, 32, taps, taps), np.int8)), "float32")
        return ops.relu(ops.conv2d(levels, weight))

    if not target.host().dot:
        pytest.skip("this processor has no integer kernels")
    work = kernel_events(layer, np.ones((1, 32, 10, 10), np.float32))[-1].work
    assert work.kernel.startswith("int8_") and 0.9 * work.flops < work.integer_ops < work.flops
    monkeypatch.setattr(roofline, "peak_flops", lambda threads, dot="": {"": 1e9, work.dot: 4e9}[dot])
    monkeypatch.setattr(roofline, "bandwidth", lambda size, threads: 1e15)
    best = report.BestTimes()
    least = work.integer_ops / 4 + work.flops - work.integer_ops
    best.add_run([Event("", "", 0, round(2 * least), 0, work)])
    assert best.tallies(lambda _: ())[()].rates()[2:] == ["50%", "integer"]


@pytest.mark.parametrize("name", dot.INTEGER_DOTS)
def test_each_integer_peak_can_be_measured(name):
    # A loop that the compiler had emptied would seem far faster than any core.
    assert 0 < peak.measure_gflops(1, 50_000, 2, dot.INTEGER_DOTS[name]) < 5000


def test_report_takes_each_launchs_best_and_its_tighter_bound(monkeypatch):
    monkeypatch.setattr(roofline, "peak_flops", lambda threads: 100e9)
    monkeypatch.setattr(roofline, "bandwidth", lambda size, threads: 10e9)
    product, copy = Work("gemm", "matmul", "", flops=50_000, bytes=1000), Work("copy", "", "", bytes=1000)
    best = report.BestTimes()
    for times in ((1000, 3000, 400), (2000, 1000, 900)):
        best.add_run(
            Event("", "", 0, ns, 0, work) for ns, work in zip(times, (product, product, copy), strict=True)
        )
    assert [
        (names, tally.calls, tally.rates()) for names, tally in best.tallies(lambda w: w[:1]).items()
    ] == [
        (("gemm",), 2, ["50.0", "1.0", "50%", "FMA"]),
        (("copy",), 1, ["-", "2.5", "25%", "memory"]),
    ]
