"""A load runs no code from the file, and says what is wrong with a bad one."""

import argparse
import collections
import io
import os
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

import yuloh
from tests.support.pickles import Call

DIGITS = Path(__file__).parents[2] / "examples/digits/model"


def load(contents, **options):
    return yuloh.load(io.BytesIO(contents), **options)


def saved(obj, **options):
    file = io.BytesIO()
    yuloh.save(obj, file, **options)
    return file.getvalue()


def test_calls_are_refused_by_name(tmp_path):
    target = str(tmp_path / "made")
    calls = {"mkdir": Call(os.mkdir, (target,)), "builtins.eval": Call(eval, (f"open({target!r}, 'w')", {}))}
    for name, call in calls.items():
        with pytest.raises(ValueError, match=f"refers to .*{name}"):
            load(pickle.dumps({"w": call}))
    assert not os.path.exists(target)


def test_a_dense_tensor_loads_without_eval():
    contents = pickle.dumps([Call(eval, ("data", {"data": np.arange(3)}))])
    assert load(contents)[0].numpy().tolist() == [0, 1, 2]


def test_the_caller_can_trust_a_class(monkeypatch):
    value = argparse.Namespace(rate=0.1)
    for trusted in (True, [argparse.Namespace], ["argparse.Namespace"]):
        assert load(saved(value), trusted=trusted) == value
    with pytest.raises(ValueError, match=r"trusted=\['argparse.Namespace'\]"):
        load(saved(value), trusted=["argparse.Other"])
    monkeypatch.setenv("YULOH_TRUSTED_CLASSES", "a.B, argparse.Namespace")
    assert load(saved(value)) == value


def test_forged_arrays_are_refused():
    rebuild, arguments, _ = np.empty(0).__reduce__()
    plain_objects = Call(np.dtype, ("O8", False, True), (3, "|", None, None, None, -1, -1, 0))
    forgeries = [
        Call(np.ndarray, ((1,), "O", b"A" * 8)),
        Call(rebuild, arguments, (1, (1,), plain_objects, False, b"A" * 8)),
        Call(rebuild, arguments, (1, (9,), np.dtype(object), False, [1])),
    ]
    for forgery in forgeries:
        with pytest.raises(ValueError, match="damaged"):
            load(pickle.dumps(forgery, 4))


@pytest.mark.parametrize("protocol", range(6))
def test_plain_pickles_load(protocol):
    plain = [{1, 2}, b"x", 1j, range(3), collections.defaultdict(list, a=[1]), np.float32(2), np.dtype("i2")]
    arrays = [np.array(["a"]), np.array([None]), np.zeros(2, "i4,f8"), np.eye(2, 3, dtype=">f4").T]
    got_plain, got = load(pickle.dumps([plain, arrays], protocol))
    assert got_plain == plain
    assert [array.tolist() for array in got] == [array.tolist() for array in arrays]
    assert got[3].dtype == yuloh.float32


def test_a_tensor_that_occurs_twice_loads_as_two():
    x = yuloh.zeros([500])
    first, second = load(saved([x, x]))
    first[0] = 1
    assert second.numpy()[0] == 0


@pytest.mark.parametrize("options", [{}, {"protocol": 2}, {"safetensors": True}, {"use_binary_format": True}])
def test_every_truncation_is_an_error(options):
    x = yuloh.ones([3])
    contents = saved(x if "use_binary_format" in options else {"x": x}, **options)
    for length in range(len(contents)):
        with pytest.raises(ValueError, match=r"truncated|empty|not in any"):
            load(contents[:length])


def test_damage_never_escapes_as_another_error():
    contents, chance, failures = saved({"x": yuloh.ones([3]), "n": [np.float32(1)]}), random.Random(0), 0
    for _ in range(500):
        damaged = bytearray(contents)
        damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        try:
            load(bytes(damaged))
        except ValueError as error:
            failures += str(error).startswith("The checkpoint")
    assert failures > 250


@pytest.mark.parametrize(
    ("contents", "message"),
    [(b"version https://git-lfs", "LFS"), (b"<!DOCTYPE html>", "HTML"), (b"PK\3\4", "PyTorch")],
)
def test_wrong_files_are_named(contents, message):
    with pytest.raises(ValueError, match=message):
        load(contents)


def test_an_exported_model_gives_its_parameters():
    by_prefix = yuloh.load(DIGITS / "inference", return_numpy=True)
    by_folder = yuloh.load(DIGITS, model_filename="inference.pdmodel", params_filename="inference.pdiparams")
    assert by_prefix and list(by_prefix) == list(by_folder)
    for key, array in by_prefix.items():
        np.testing.assert_array_equal(by_folder[key].numpy(), array)
    with pytest.raises(ValueError, match="several tensors"):
        yuloh.load(DIGITS / "inference.pdiparams")
