"""Distributed checkpoints in one process: what they hold, and what happens to damaged ones."""

import json
import os

import numpy as np
import pytest

import yuloh as paddle
from yuloh.distributed import load_merged_state_dict, load_state_dict, save_state_dict


def state(value):
    return {"weight": paddle.full([2, 3], float(value)), "inner": {"bias": paddle.full([], value), 7: value}}


def loaded(folder, **options):
    load_state_dict(found := state(0), folder, **options)
    assert found["weight"][1, 2] == found["inner"]["bias"] == found["inner"][7]
    return found["inner"][7]


def test_every_kind_of_value_comes_back(tmp_path):
    tensors = {name: paddle.ones([2, 3]).astype(name).T for name in ("bool", "bfloat16", "complex128")}
    plain = {"none": None, "text": "é", "list": [1, (2.5, True)], "inf": float("inf"), "big": 2**70}
    save_state_dict(tensors | plain | {"empty": paddle.ones([0, 2]), "array": np.arange(3)}, tmp_path)
    load_state_dict(found := {}, tmp_path)
    assert {key: found[key] for key in plain} == plain and found["empty"].shape == [0, 2]
    assert type(found["array"]) is np.ndarray and found["array"].tolist() == [0, 1, 2]
    for name, tensor in tensors.items():
        assert found[name].dtype == tensor.dtype and found[name].tolist() == tensor.tolist()


def test_a_checkpoint_is_read_without_a_model(tmp_path):
    save_state_dict(state(3), tmp_path)
    merged = load_merged_state_dict(tmp_path)
    assert [*merged] == ["weight", "inner.bias", "inner.7"] and merged["weight"].tolist() == [[3] * 3] * 2
    assert load_merged_state_dict(tmp_path, "inner") == {"bias": 3, "7": 3}


def test_saves_are_numbered(tmp_path):
    for value, number in ((1, None), (2, None), (3, 0)):
        save_state_dict(state(value), tmp_path, unique_id=number)
    assert (loaded(tmp_path), loaded(tmp_path, unique_id=0), len([*tmp_path.iterdir()])) == (2, 3, 4)
    with pytest.raises(FileNotFoundError, match=r"unique_id 5, only \[0, 1\]"):
        loaded(tmp_path, unique_id=5)


def test_a_save_that_stops_at_any_step_leaves_the_old_or_the_new(tmp_path, monkeypatch):
    seen, sync = [], os.fsync
    save_state_dict(state(1), tmp_path)
    monkeypatch.setattr(os, "fsync", lambda descriptor: (seen.append(loaded(tmp_path)), sync(descriptor)))
    save_state_dict(state(2), tmp_path, unique_id=0)
    assert seen == sorted(seen) and seen[:2] == [1, 1] and loaded(tmp_path) == 2


def newer(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))


@pytest.mark.parametrize(
    ("pattern", "damage", "words"),
    [
        ("*.data", lambda path: path.unlink(), "is missing"),
        ("*.data", lambda path: path.write_bytes(path.read_bytes()[:-1]), "ends before"),
        (
            "*.data",
            lambda path: path.write_bytes(path.read_bytes()[:-1] + b"x"),
            "checksum of .'inner'..'bias'.",
        ),
        ("*.json", lambda path: path.unlink(), "no complete checkpoint"),
        ("*.json", lambda path: path.rename(path.with_suffix(".metadata")), "of Paddle's"),
        ("*.json", lambda path: path.write_text(path.read_text()[:-9]), "is damaged"),
        ("*.json", lambda path: path.write_text(path.read_text().replace("[2, 3]", "[3, 2]")), "checksum"),
        ("*.json", newer, "version 2"),
    ],
)
def test_damage_is_named_and_nothing_changes(tmp_path, pattern, damage, words):
    save_state_dict(state(1), tmp_path)
    damage(next(tmp_path.glob(pattern)))
    with pytest.raises((ValueError, FileNotFoundError), match=words):
        load_state_dict(found := state(0), tmp_path)
    assert not found["weight"].sum()


def test_what_does_not_fit_is_refused(tmp_path):
    save_state_dict(state(1), tmp_path)
    for wanted, words in [
        ({"weight": paddle.ones([3, 2])}, r"float32\[3, 2\], but the checkpoint has float32\[2, 3\]"),
        ({"weight": paddle.ones([2, 3], "int32")}, "is int32"),
        ({"inner": {7: paddle.ones([])}}, "has no tensor"),
        ({"other": 1}, "lacks .'other'."),
    ]:
        with pytest.raises((ValueError, KeyError), match=words):
            load_state_dict(wanted, tmp_path)
    with pytest.raises(TypeError, match="holds a set"):
        save_state_dict({"code": {1}}, tmp_path)
    assert loaded(tmp_path) == 1
