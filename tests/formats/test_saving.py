"""A save replaces a model's files as a set. `tests/faults` has the saves that something stops."""

import os
import threading

import numpy as np
import pytest

from tests.formats.written import graph_of
from yuloh._engine.formats import load_model, locate, save_model
from yuloh._engine.ir import Builder, TensorType, ops
from yuloh._engine.runtime import Session


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """Syncing matters only in a power cut."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


def model(number):
    """The program and both weights hold the number, so a mixed set gives a result that is no model's."""
    builder = Builder()
    with builder.active():
        x = builder.argument(TensorType((1,), np.dtype("float32")), "x")
        weights = [builder.constant(np.full(1, number, np.float32), name) for name in "ab"]
        return graph_of(builder, [x], [ops.concat([ops.scale(x, float(number)), *weights], 0)])


def number_in(prefix):
    [numbers] = Session(load_model(*locate(prefix)), reference=True).run([np.ones(1, np.float32)])
    assert len(set(numbers)) == 1, f"a mixed set: {numbers}"
    return int(numbers[0])


def test_savers_and_a_loader_at_once(tmp_path):
    prefix, failures = tmp_path / "net", []
    save_model(model(1), prefix, 2)

    def save(number):
        try:
            for _ in range(15):
                save_model(model(number), prefix, 2)
        except Exception as error:
            failures.append(error)

    savers = [threading.Thread(target=save, args=(number,)) for number in (2, 3)]
    for saver in savers:
        saver.start()
    while any(saver.is_alive() for saver in savers):
        assert number_in(prefix) in (1, 2, 3)
    assert not failures
    assert sorted(os.listdir(tmp_path)) == ["net.pdiparams", "net.pdiparams.info", "net.pdmodel"]


def test_the_other_format_goes_and_other_files_stay(tmp_path):
    prefix = tmp_path / "net"
    save_model(model(1), prefix, 2, {".note": b"old"})
    assert [path.name for path in save_model(model(2), prefix, 3, {".note": None})] == [
        "net.json",
        "net.pdiparams",
    ]
    assert sorted(os.listdir(tmp_path)) == ["net.json", "net.pdiparams"]
    (tmp_path / "net.json").write_text('{"labels": []}')
    save_model(model(3), prefix, 2)
    assert number_in(prefix) == number_in(tmp_path) == 3
    assert (tmp_path / "net.json").read_text() == '{"labels": []}'


def test_a_save_waits_for_a_program_that_has_a_file_open(tmp_path):
    """On Windows an open file cannot be removed."""
    save_model(model(1), tmp_path / "net", 2)
    with (tmp_path / "net.pdiparams").open("rb") as stream:
        threading.Timer(0.3, stream.close).start()
        save_model(model(2), tmp_path / "net", 2)
    assert number_in(tmp_path / "net") == 2


def test_read_only_files_are_replaced_and_stay_so(tmp_path):
    save_model(model(1), tmp_path / "net", 2)
    for path in (before := sorted(tmp_path.iterdir())):
        path.chmod(0o444)
    save_model(model(2), tmp_path / "net", 2)
    assert number_in(tmp_path / "net") == 2 and sorted(tmp_path.iterdir()) == before
    assert not any(path.stat().st_mode & 0o222 for path in before)
