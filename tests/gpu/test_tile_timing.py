"""`bench/gpu_tiles.py` builds launches from the back end's private parts, and must keep up with them."""

from unittest import mock

from bench import gpu_tiles
from tests.gpu.devices import device


def test_each_repeat_launches_the_plan_on_weights_of_its_own(monkeypatch):
    monkeypatch.setattr(gpu_tiles, "REGION", 1 << 16)
    bench = gpu_tiles.Bench(device())
    monkeypatch.setattr(bench.backend, "functions", lambda launches: [None] * len(launches))
    monkeypatch.setattr(bench._queue, "record", record := mock.Mock())
    launches = bench.plan((1, 4, 8, 8, 1), gpu_tiles.CANDIDATES[0], 1)
    bench.microseconds(launches, 2)
    first, second = (command.arguments for command in record.call_args.args[0])
    assert [place for place, word in enumerate(first) if word != second[place]] == [1]
