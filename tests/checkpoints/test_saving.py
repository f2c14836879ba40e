"""A save is all or nothing, and writes only what Paddle can read."""

import io
import os
import pickle
import pickletools
import signal
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest

import yuloh
from yuloh._checkpoints import layout


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "model.pdparams"
    yuloh.save({"w": yuloh.to_tensor([1.0, 2.0])}, path)
    return path


def assert_whole(path):
    assert yuloh.load(path)["w"].numpy().tolist() == [1, 2]


def test_an_unpicklable_value_leaves_the_old_checkpoint(old):
    with pytest.raises(TypeError, match="generator"):
        yuloh.save([yuloh.ones([100_000]), (n for n in ())], old)
    assert_whole(old)
    assert os.listdir(old.parent) == [old.name]


def test_a_failure_writes_nothing_to_a_file_object():
    file = io.BytesIO()
    with pytest.raises(TypeError):
        yuloh.save([yuloh.ones([100_000]), (n for n in ())], file)
    assert file.getvalue() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and signals")
def test_a_full_disk_and_a_kill_leave_the_old_checkpoint(old):
    script = """
import os, resource, sys, numpy, yuloh
big, save = numpy.ones(100_000), yuloh.save
limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
try:
    save([big], sys.argv[1])
except OSError as error:
    print(error, os.listdir(os.path.dirname(sys.argv[1])), flush=True)
resource.setrlimit(resource.RLIMIT_FSIZE, limits)
class Fatal:
    def __reduce__(self):
        os.kill(os.getpid(), 9)
save([big, Fatal()], sys.argv[1])
"""
    run = subprocess.run([sys.executable, "-c", script, old], capture_output=True, text=True, timeout=60)
    assert run.returncode == -signal.SIGKILL
    assert run.stdout.startswith(f"cannot write {old}") and f"['{old.name}']" in run.stdout
    assert_whole(old)


@pytest.mark.parametrize("protocol", [2, 3, 4])
def test_pickles_name_only_modules_that_numpy_1_and_paddle_have(protocol):
    file, x = io.BytesIO(), yuloh.ones([2], "bfloat16")
    yuloh.save([x, x.shape, np.float32(1), np.ones(2, ml_dtypes.bfloat16), np.eye(2).T], file, protocol)
    text = " ".join(str(argument) for _, argument, _ in pickletools.genops(file.getvalue()))
    assert "numpy.core.multiarray" in text
    assert not any(word in text for word in ("_core", "yuloh", "ml_dtypes"))


def test_our_own_classes_are_never_pickled():
    class Net(yuloh.nn.Layer):
        pass

    for value in (Net(), yuloh.float32, yuloh.nn.Linear, yuloh.io.SequenceSampler([])):
        with pytest.raises(ValueError, match="cannot hold"):
            yuloh.save({"value": value}, io.BytesIO())


def test_large_tensors_are_cut_under_old_protocols(monkeypatch, tmp_path):
    monkeypatch.setattr(layout, "PIECE_BYTES", 20)
    data = np.arange(12, dtype="float32").reshape(3, 4)
    yuloh.save({"w": yuloh.to_tensor(data)}, tmp_path / "w", protocol=2)
    assert b"w@@.2" in (tmp_path / "w").read_bytes()
    np.testing.assert_array_equal(yuloh.load(tmp_path / "w")["w"].numpy(), data)


def test_safetensors_keeps_every_shape_and_refuses_other_values():
    state = {"scalar": yuloh.to_tensor(2.0), "empty": yuloh.ones([0, 3]), "view": yuloh.ones([2, 3])[:, ::2]}
    file = io.BytesIO()
    yuloh.save(state, file, safetensors=True)
    loaded = yuloh.load(io.BytesIO(file.getvalue()))
    assert {key: x.shape for key, x in loaded.items()} == {key: x.shape for key, x in state.items()}
    with pytest.raises(ValueError, match="'epoch' is of type int"):
        yuloh.save({"epoch": 1}, file, safetensors=True)


@pytest.mark.parametrize("protocol", [2, 4])
def test_a_saved_random_state_repeats_its_numbers(tmp_path, protocol):
    yuloh.rand([5])
    yuloh.save({"random": yuloh.get_rng_state()}, path := tmp_path / "state", protocol)
    expected = yuloh.rand([3]).tolist()
    yuloh.set_rng_state(yuloh.load(path)["random"])
    assert yuloh.rand([3]).tolist() == expected


def test_a_random_state_of_paddles_starts_other_numbers_than_its_seed_did(tmp_path):
    fields = pickle.dumps((-1, 7, 0, list(b"5 " * 312 + b"3")), 2)[2:-1]
    (path := tmp_path / "state").write_bytes(
        b"cpaddle.base.libpaddle\nGeneratorState\n)\x81" + fields + b"b."
    )
    yuloh.set_rng_state([state := yuloh.load(path)])
    resumed = yuloh.rand([3]).tolist()
    yuloh.seed(7)
    assert state.current_seed() == 7 and resumed != yuloh.rand([3]).tolist()


def test_the_handle_on_a_tensors_elements_is_saved_as_the_tensor(tmp_path):
    yuloh.save(yuloh.ones([2]).get_tensor(), path := str(tmp_path / "one.pdtensor"))
    assert yuloh.load(path).tolist() == [1, 1]


def test_async_save_is_complete_on_return(tmp_path):
    yuloh.async_save({"x": yuloh.ones([2])}, path := str(tmp_path / "state.pdparams"))
    assert yuloh.load(path)["x"].tolist() == [1, 1]
