"""What TensorRT's predictors write to disk."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.inference import models
from tests.inference.tensorrt.configs import assert_linear, from_memory, ranged
from tests.support.hosts import ROOT
from yuloh import inference
from yuloh._engine.runtime.tensorrt import discovery


def test_a_model_from_memory_touches_no_file(linear, tmp_path):
    program = """
import os, sys, numpy, pytest
from tests.inference.tensorrt import configs, provider
from yuloh import inference

runtime = provider.install(pytest.MonkeyPatch())
config = configs.from_memory(sys.argv[1:3])
config.set_optim_cache_dir(sys.argv[3])

def watch(event, args):
    writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("os.mkdir", "tempfile.mkstemp"):
        os._exit(print(event, args, flush=True) or 1)

sys.addaudithook(watch)
predictor = inference.create_predictor(config)
print(predictor.run([numpy.ones((3, 4), "float32")])[0].shape)
print([name for opened in runtime.opened for name in opened.providers[provider.TENSORRT] if "cache" in name])
"""
    command = [sys.executable, "-B", "-c", program, *linear, str(tmp_path / "cache")]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert (done.returncode, done.stdout) == (0, "(3, 3)\n[]\n"), done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["linear"]


def test_a_cached_engine_serves_one_model_and_one_setting(runtime, linear, tmp_path, monkeypatch):
    def folder(files=linear, most=4, level=3, **engine):
        config = ranged(from_memory(files, use_static=True, **engine), most=most)
        config.set_optim_cache_dir(str(tmp_path / "cache"))
        config.set_tensorrt_optimization_level(level)
        inference.create_predictor(config)
        assert runtime.options["trt_engine_cache_enable"] == "True"
        return Path(runtime.options["trt_engine_cache_path"])

    folders = [folder(), folder(most=5), folder(level=1), folder(precision_mode=2), folder(device=1)]
    assert folder() == folders[0]
    monkeypatch.setattr(models, "WEIGHT", models.WEIGHT + 1)
    folders.append(folder(models.linear(tmp_path / "retrained")))
    monkeypatch.setattr(discovery, "tensorrt_version", lambda: (10, 15, 1))
    folders.append(folder())
    assert sorted(folders) == sorted((tmp_path / "cache").iterdir())


def test_the_cache_lies_beside_a_model_file_and_survives_damage(runtime, linear):
    config = inference.Config(*linear)
    config.enable_tensorrt_engine(use_static=True)
    config.enable_use_gpu(100)
    inference.create_predictor(config)
    folder = Path(runtime.options["trt_engine_cache_path"])
    assert folder.parent == Path(linear[0]).with_name("_opt_cache")
    (folder / "half.engine").write_bytes(b"cut short")
    runtime.failures.append(Exception("EP_FAIL : TensorRT EP could not deserialize engine from cache: half"))
    assert_linear(inference.create_predictor(config), 1)
    assert list(folder.iterdir()) == []
    config.set_optim_cache_dir(linear[0])
    with pytest.raises(OSError, match="Choose another folder with set_optim_cache_dir"):
        inference.create_predictor(config)
