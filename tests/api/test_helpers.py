"""The readers of `dataset`, the flag that checks numbers, and what only refuses."""

import gzip
import os
import pickle
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import yuloh as paddle
from tests.api.cases.helpers import archive


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """Return a function that puts a file where the datasets look, so that none is downloaded."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr("yuloh.utils._fetching.fetch", lambda *args: pytest.fail("a download was tried"))

    def put(name, contents):
        (path := tmp_path / ".cache/paddle/dataset" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)

    return put


def test_old_readers_scale_their_samples(cached, tmp_path):
    cached(
        "mnist/t10k-images-idx3-ubyte.gz", gzip.compress(struct.pack(">4I", 2051, 2, 28, 28) + b"3" * 1568)
    )
    cached("mnist/t10k-labels-idx1-ubyte.gz", gzip.compress(struct.pack(">2I", 2049, 2) + bytes([3, 4])))
    batch = pickle.dumps({b"data": np.full((2, 3072), 51, "uint8"), b"labels": [1, 2]}, 2)
    cached("cifar/cifar-10-python.tar.gz", Path(archive(tmp_path, {"c/data_batch_1": batch})).read_bytes())
    cached("uci_housing/housing.data", " ".join(map(str, range(70))).encode())

    [(pixels, label), _] = paddle.dataset.mnist.test()()
    assert (pixels.shape, pixels.dtype, pixels[0], label) == ((784,), "float32", pytest.approx(-0.6), 3)
    pictures = list(paddle.reader.firstn(paddle.dataset.cifar.train10(cycle=True), 3)())
    assert [(pixels[0], label) for pixels, label in pictures] == [(np.float32(0.2), n) for n in (1, 2, 1)]
    [(features, price)] = paddle.dataset.uci_housing.test()()
    assert (features.tolist(), price.tolist()) == ([0.5] * 13, [69])


def test_a_damaged_text_dataset_is_named(cached):
    cached("uci_housing/housing.data", b"1 2 3")
    with pytest.raises(ValueError, match=r"housing\.data is damaged"):
        paddle.text.UCIHousing()


def test_an_error_in_a_threaded_reader_reaches_the_loop():
    with pytest.raises(ZeroDivisionError):
        list(paddle.reader.buffered(lambda: (1 / n for n in (1, 0)), 4)())


def test_the_flag_checks_each_op(capsys):
    x = paddle.to_tensor([-1.0])
    try:
        paddle.set_flags({"FLAGS_check_nan_inf": True})
        assert x.abs().item() == 1
        with pytest.raises(RuntimeError, match="of log has 1 NaN"):
            x.log()
        paddle.set_flags({"FLAGS_check_nan_inf_level": 1})
        x.sqrt()
    finally:
        paddle.set_flags({"FLAGS_check_nan_inf": False, "FLAGS_check_nan_inf_level": 0})
    x.log()
    [report] = capsys.readouterr().out.splitlines()
    assert "of sqrt has 1 NaN" in report


def test_the_flag_is_read_from_the_environment():
    program = [sys.executable, "-c", "import yuloh; yuloh.to_tensor([0.0]).log()"]
    run = subprocess.run(program, env={**os.environ, "FLAGS_check_nan_inf": "1"}, capture_output=True)
    assert b"of log has 0 NaN, 1 infinite" in run.stderr


def test_building_an_operator_points_to_the_guide():
    from yuloh.utils.cpp_extension import CppExtension, extension_utils, load

    for refused in (
        CppExtension,
        extension_utils.load_op_meta_info_and_register_op,
        lambda _: load("op", []),
    ):
        with pytest.raises(NotImplementedError, match=r"docs/guides/extend\.md"):
            refused("op.cc")


def test_the_headers_are_where_sysconfig_says():
    assert Path(paddle.sysconfig.get_include(), "paddle_inference_api.h").is_file()


def test_a_scopes_tensor_is_saved(tmp_path):
    paddle.enable_static()
    try:
        stored = paddle.static.Scope().var("weight").get_tensor()
        stored.set(np.arange(3.0), paddle.CPUPlace())
        paddle.save(stored, tmp_path / "weight")
        assert np.array(paddle.load(tmp_path / "weight")).tolist() == [0, 1, 2]
    finally:
        paddle.disable_static()
    assert paddle.load(tmp_path / "weight").tolist() == [0, 1, 2]
