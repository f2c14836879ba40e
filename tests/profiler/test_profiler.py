"""The expected states, step names and texts are those that Paddle 3.3 gave."""

import gc
import json
import re
import threading
from pathlib import Path

import numpy as np
import pytest

import yuloh as paddle
from yuloh import profiler
from yuloh.profiler import Profiler, ProfilerState, RecordEvent, SummaryView, make_scheduler

DIGITS = Path(__file__).parents[2] / "examples/digits/model"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def events_of(finished):
    finished.export("trace.json")
    return [
        event for event in json.loads(Path("trace.json").read_text())["traceEvents"] if event["ph"] == "X"
    ]


def names_of(finished, category):
    return [event["name"] for event in events_of(finished) if event["cat"] == category]


def test_make_scheduler_cycles():
    schedule = make_scheduler(closed=1, ready=1, record=2, repeat=2, skip_first=1)
    assert [schedule(step).value for step in range(12)] == [0, 0, 1, 2, 3, 0, 1, 2, 3, 0, 0, 0]


@pytest.mark.parametrize(
    ("scheduler", "states", "traces"),
    [
        (None, "2222222", [range(8)]),
        ((2, 4), "0123000", [(2, 3)]),
        ((1, 2), "1300000", [(1,)]),
        ((-1, 2), "2300000", [(0, 1)]),
        (make_scheduler(closed=1, ready=1, record=2), "0123012", [(2, 3), (6, 7)]),
        (make_scheduler(closed=0, ready=0, record=1), "3333333", [(step,) for step in range(8)]),
    ],
)
def test_schedule_decides_the_traces(scheduler, states, traces):
    got, seen = [], ""
    with Profiler(scheduler=scheduler, on_trace_ready=lambda p: got.append(names_of(p, "ProfileStep"))) as p:
        for _ in range(7):
            seen += str(p.current_state.value)
            p.step()
    assert seen == states
    assert got == [[f"ProfileStep#{step}" for step in steps] for steps in traces]


def test_leaving_record_without_returning_warns():
    with Profiler(scheduler=lambda step: ProfilerState(2 * (step == 0))) as p, pytest.warns(match="lost"):
        p.step()
    assert p.profiler_result is None


def test_training_trace_and_summary(capsys):
    net = paddle.nn.Linear(4, 3)
    optimizer = paddle.optimizer.SGD(parameters=net.parameters())
    loader = paddle.io.DataLoader(paddle.io.TensorDataset([paddle.ones([4, 4])]), batch_size=2)
    with Profiler(record_shapes=True, with_flops=True) as p:
        assert p.step_info() == ""
        for (x,) in loader:
            with RecordEvent("mine"):
                loss = net(x).mean()
            loss.backward()
            optimizer.step()
            p.step(2)
        assert re.fullmatch(
            r" reader_cost: [\d.]+ s batch_cost: [\d.]+ s ips: [\d.]+ img/s", p.step_info("img")
        )
        assert p.step_info() == ""
    (written,) = Path("profiler_log").iterdir()
    assert written.name.endswith(".paddle_trace.json")
    assert names_of(p, "Dataloader") == ["DataLoader"] * 3
    assert names_of(p, "Forward") == ["Linear"] * 2
    assert names_of(p, "Backward") == ["backward"] * 2
    assert names_of(p, "Optimization") == ["SGD.step"] * 2
    assert "mean_grad" in names_of(p, "Operator")
    product = next(event for event in events_of(p) if event["name"] == "matmul")
    assert product["args"] == {"shapes": "2x4 4x3", "flops": 48}

    (root,) = profiler.load_profiler_result(written).get_data().values()
    step = root.children_node[0]
    assert (step.name, step.type) == ("ProfileStep#0", profiler.TracerEventType.ProfileStep)
    assert [node.name for node in step.children_node if node.type.name != "Operator"] == [
        "DataLoader",
        "mine",
        "backward",
        "SGD.step",
    ]

    p.summary()
    titles = re.findall(r"^(\w+) Summary", capsys.readouterr().out, re.MULTILINE)
    assert titles == ["Device", "Overview", "Model", "Operator", "UserDefined"]
    p.summary(profiler.SortedKeys.CPUMax, op_detail=False, time_unit="ns", views=SummaryView.OperatorView)
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:]]
    longest = [float(row[3]) for row in rows]
    assert longest == sorted(longest, reverse=True)
    assert sum(int(row[6]) for row in rows if row[6] != "-" and not row[7].endswith("_grad")) == 96


def test_quick_paths_are_seen_and_come_back():
    small, large = paddle.ones([4]), paddle.ones([128, 256])
    call = vars(paddle.nn.Layer)["__call__"]
    for _ in range(3):
        small + small, large + large
    with Profiler() as p:
        small + small
        total = large + large
    assert (total.numpy() == 2).all()
    assert names_of(p, "Operator") == ["add", "add"]
    (kernel,) = [event for event in events_of(p) if event["cat"] == "Kernel"]
    assert (kernel["name"], kernel["args"]["flops"]) == ("elementwise: add", 128 * 256)
    assert vars(paddle.nn.Layer)["__call__"] is call
    assert not profiler.utils.in_profiler_mode()


def test_plan_first_used_while_recording_is_not_timed_afterwards():
    from yuloh._engine.profiling import events

    x = paddle.ones([129, 257])
    with Profiler():
        x + x, x + x
    with events.Recording([]) as recording:
        assert ((x + x).numpy() == 2).all()
    assert recording.events == []


def test_captured_function_is_not_captured_again():
    layer = paddle.nn.ReLU()

    @paddle.jit.to_static(full_graph=True)
    def shifted(x):
        with RecordEvent("inner"):
            return layer(x) + 1

    x = paddle.ones([3])
    shifted(x)
    with Profiler() as p:
        assert shifted(x).tolist() == [2, 2, 2]
    assert [name.split(".")[-1] for name in names_of(p, "Captured")] == ["shifted"]
    assert names_of(p, "Forward") == []
    assert names_of(p, "Kernel") == ["elementwise: relu+add"]
    with Profiler() as p:
        assert shifted(paddle.ones([2])).tolist() == [2, 2]
    assert names_of(p, "PythonUserDefined") == ["inner"]


def test_each_thread_has_its_own_events(capsys):
    @RecordEvent("nested")
    def recurse(depth):
        return depth and recurse(depth - 1)

    predictor = paddle.inference.create_predictor(paddle.inference.Config(str(DIGITS)))
    image = np.ones((1, 1, 8, 8), np.float32)
    expected, got = predictor.run([image]), []
    with Profiler() as p:
        recurse(2)
        thread = threading.Thread(target=lambda: got.extend(predictor.run([image])), name="server")
        thread.start()
        thread.join()
    np.testing.assert_array_equal(got, expected)
    assert names_of(p, "PythonUserDefined") == ["nested"] * 3
    (run,) = p.profiler_result.get_data()[thread.native_id].children_node
    assert run.name == "Predictor.run"
    assert {"plan", "gemm", "softmax"} <= {node.name for node in run.children_node}
    p.summary(thread_sep=True, views=[SummaryView.KernelView])
    assert capsys.readouterr().out.startswith("Kernel Summary (ms, thread server)")


def test_timer_only_writes_nothing_and_prints_speeds(capsys):
    with Profiler(timer_only=True) as p:
        p.step()
        assert re.fullmatch(r" batch_cost: [\d.]+ s ips: [\d.]+ steps/s", p.step_info())
    assert "Perf Summary" in capsys.readouterr().out
    assert p.profiler_result is None
    assert not list(Path().iterdir())


def test_enable_profile_reports_when_the_last_clone_goes(capsys):
    config = paddle.inference.Config(str(DIGITS))
    config.enable_profile()
    predictor = paddle.inference.create_predictor(config)
    clone, image = predictor.clone(), np.ones((1, 1, 8, 8), np.float32)
    predictor.run([image])
    del predictor
    clone.run([image])
    assert capsys.readouterr().out == ""
    del clone
    gc.collect()
    lines = capsys.readouterr().out.splitlines()
    assert lines[1].startswith("2 runs")
    assert next(line for line in lines if "gemm: conv2d" in line).split()[0] == "2"


def test_refusals():
    Path("other.json").write_text("[1]")
    for action, error, text in [
        (lambda: Profiler(profile_memory=True), NotImplementedError, "profile_memory"),
        (lambda: Profiler(emit_nvtx=True), NotImplementedError, "emit_nvtx"),
        (lambda: Profiler().export("a.pb", "pb"), NotImplementedError, "protobuf"),
        (lambda: profiler.export_protobuf("out"), NotImplementedError, "protobuf"),
        (lambda: Profiler(scheduler=(3, 3)), AssertionError, "at least one step"),
        (lambda: make_scheduler(closed=0, ready=1, record=0), AssertionError, "record"),
        (lambda: Profiler().stop(), RuntimeError, "not running"),
        (lambda: Profiler().summary(time_unit="h"), ValueError, "time_unit"),
        (lambda: profiler.load_profiler_result("other.json"), ValueError, "not a JSON trace"),
    ]:
        with pytest.raises(error, match=text):
            action()
    with pytest.warns(match="GPU"):
        assert Profiler(targets=list(profiler.ProfilerTarget)[:2]).targets == {profiler.ProfilerTarget.CPU}
    with Profiler(), pytest.raises(RuntimeError, match="already running"):
        Profiler().start()


@pytest.mark.parametrize(("options", "count"), [({"timer_only": True}, 0), ({"scheduler": (0, 1)}, 1)])
def test_a_loop_may_go_on_after_stopping_its_profiler(options, count):
    traces = []
    with Profiler(on_trace_ready=traces.append, **options) as recorder:
        recorder.step()
        recorder.stop()
        recorder.step()
    assert len(traces) == count
