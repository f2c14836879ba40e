"""The cache of optimised graphs, and what a start with a warm cache leaves unloaded."""

import gc
import os
import platform
import subprocess
import sys

import numpy as np
import pytest

from tests.formats.written import graph_of
from yuloh import inference
from yuloh._engine.formats import save_model, snapshot
from yuloh._engine.ir import Builder, TensorType, ops
from yuloh._engine.runtime import opening


def save(prefix, weight=1.0, scale=1.0, size=4):
    builder = Builder()
    with builder.active():
        x = builder.argument(TensorType((1, size), np.dtype("float32")), "x")
        weights = builder.constant(np.full((size, size), weight, np.float32), "w")
        save_model(graph_of(builder, [x], [ops.relu(ops.scale(ops.matmul(x, weights), scale))]), prefix, 2)


def result(source, size=4):
    predictor = inference.create_predictor(inference.Config(source))
    return predictor.run([np.ones((1, size), np.float32)])[0][0, 0]


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("YULOH_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    save(tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture
def loads(monkeypatch):
    calls, load = [], opening.load_model
    monkeypatch.setattr(opening, "load_model", lambda *paths: calls.append(paths) or load(*paths))
    return calls


def entries(model):
    return list(model.parent.glob("cache/graphs/*"))


def test_a_model_is_read_and_optimised_once(model, loads):
    assert [result(model), result(model), len(loads)] == [4, 4, 1]


@pytest.mark.parametrize(("suffix", "change"), [(".pdiparams", "weight"), (".pdmodel", "scale")])
def test_a_change_is_seen_though_size_and_time_are_the_same(model, suffix, change):
    save(model, **{change: 3.0})
    assert result(model) == 12
    save(model.with_name("other"), **{change: 2.0})
    file = model.with_suffix(suffix)
    before = file.stat()
    file.write_bytes(model.with_name("other" + suffix).read_bytes())
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size and result(model) == 8


def test_a_model_that_changes_while_it_loads_is_not_kept(model, monkeypatch):
    load = opening.load_model
    monkeypatch.setattr(opening, "load_model", lambda *paths: save(model, weight=2.0) or load(*paths))
    assert result(model) == 8 and not entries(model)


@pytest.mark.parametrize("keep", [slice(0), slice(-1), slice(1, None), None])
def test_a_damaged_graph_is_rebuilt_and_replaced(model, loads, keep):
    result(model)
    (file,) = entries(model)
    data = file.read_bytes()
    gc.collect()  # Windows cannot remove a file that is still mapped
    file.unlink()
    file.write_bytes(data[keep] if keep else data.replace(np.float32(1).tobytes(), bytes(4)))
    assert [result(model), result(model), len(loads)] == [4, 4, 2]


def test_a_cache_that_cannot_be_written_only_costs_time(model, loads):
    (model.parent / "cache").write_text("a file is in the way")
    assert [result(model), result(model), len(loads)] == [4, 4, 2]


def test_a_graph_that_no_snapshot_can_hold_still_runs(model, monkeypatch):
    monkeypatch.setattr(snapshot, "Recipe", None)
    assert result(model) == 4 and not entries(model)


def test_a_predictor_outlives_its_cache_entry(model):
    predictor = inference.create_predictor(inference.Config(model))
    if os.name == "posix":
        entries(model)[0].unlink()
    assert predictor.run([np.ones((1, 4), np.float32)])[0][0, 0] == 4


def test_a_model_from_memory_never_reaches_the_disk(model):
    config = inference.Config()
    program, params = (model.with_suffix(suffix).read_bytes() for suffix in (".pdmodel", ".pdiparams"))
    config.set_model_buffer(program, len(program), params, len(params))
    assert result(config) == 4 and not entries(model)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_weights_take_no_memory_once_they_are_packed(model):
    save(model, size=1024)
    predictor = inference.create_predictor(inference.Config(model))
    assert predictor.run([np.ones((1, 1024), np.float32)])[0][0, 0] == 1024
    with open("/proc/self/smaps") as stream:
        mapping = stream.read().split(str(entries(model)[0]))[1]
    assert int(mapping.split("Rss:")[1].split()[0]) < 1024  # kB, of 4096


@pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="LLVM loads code elsewhere"
)
def test_a_warm_start_needs_no_llvm_protobuf_or_unused_ops(model):
    code = f"""if True:
        import sys, numpy
        from yuloh import inference
        predictor = inference.create_predictor(inference.Config({str(model)!r}))
        print(predictor.run([numpy.ones((1, 4), "f")])[0][0, 0])
        heavy = "llvmlite.binding", "google.protobuf", "yuloh._engine.ops.einsum"
        print(*[name in sys.modules for name in heavy])
    """
    cold, warm = (subprocess.check_output([sys.executable, "-c", code], text=True) for _ in range(2))
    assert (cold, warm) == ("4.0\nTrue True False\n", "4.0\nFalse False False\n")
