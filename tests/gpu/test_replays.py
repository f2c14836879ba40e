"""A captured function holds its memory so as to replay as a graph. No result may suffer from that."""

import numpy as np
import pytest

import yuloh as paddle
from tests.gpu.devices import MODE
from yuloh._engine.runtime.gpu import steady

pytestmark = [pytest.mark.usefixtures("gpu"), pytest.mark.filterwarnings("error:.* has no GPU kernel")]


def outputs(x):
    return [x[1:], *(x + shift for shift in np.arange(8.0).tolist())]


def held():
    return sum(len(memory._blocks) > 0 for memory in steady._all)


@pytest.mark.parametrize("kept", [slice(0), slice(2), slice(None)], ids=["none", "a few", "all"])
def test_results_that_are_kept_are_not_overwritten(gpu, kept):
    function, seen = paddle.jit.to_static(outputs, full_graph=True), []
    inputs = [np.arange(8, dtype=np.float32) * step for step in range(7)]
    for data in inputs:
        replays = getattr(gpu.queue, "replays", 0)
        seen.append((x := paddle.to_tensor(data, place="gpu"), function(x)[kept]))
    assert MODE == "device" or kept == slice(None) or gpu.queue.replays == replays + 1
    for (_, results), data in zip(seen, inputs, strict=True):
        assert [result.tolist() for result in results] == [item.tolist() for item in outputs(data)[kept]]


def test_a_result_can_be_the_next_input():
    function, x = paddle.jit.to_static(outputs, full_graph=True), paddle.zeros([8], device="gpu")
    for _ in range(6):
        x = function(x)[3]
    assert x.tolist() == [12] * 8


def test_memory_that_was_lent_is_not_used_again(gpu):
    function, addresses = paddle.jit.to_static(outputs, full_graph=True), []
    for step in range(4):
        data = function(paddle.ones([8], device="gpu"))[1]._value.data
        addresses.append(data.address)
        if step == 2:
            gpu.lend(data, None)
        del data
    assert addresses[1] == addresses[2] != addresses[3]


def test_only_shapes_that_recur_hold_memory():
    steady.release_steady_memory()
    function = paddle.jit.to_static(outputs, [paddle.static.InputSpec([None])], full_graph=True)
    counts = []
    for size in (8, 8, 12, 16, 20, 24):
        function(paddle.zeros([size], device="gpu"))
        counts.append(held())
    assert counts == [0, 1, 1, 1, 1, 0]


def test_held_memory_gives_way_when_the_device_is_full(gpu, monkeypatch):
    function, allocate = paddle.jit.to_static(outputs, full_graph=True), gpu.queue.allocate
    for _ in range(3):
        results = function(paddle.ones([8], device="gpu"))

    def allocate_if_none_is_held(size):
        if held():
            raise MemoryError
        return allocate(size)

    assert held()
    monkeypatch.setattr(gpu.queue, "allocate", allocate_if_none_is_held)
    assert (results[2] + results[3]).tolist() == [5] * 8
