import json
import subprocess
import sys

import pytest

import yuloh
from tests.inference.surface import NAMESPACES, RECORDS, answers, public_names

PADDLE = json.loads(RECORDS.read_text())
# The recorded build has no GPU. It lists these in `__all__`, and does not define them.
GPU_BUILDS_ONLY = {"empty_cache", "memory_allocated", "memory_reserved"}
OUR_OWN = {"extension"}


@pytest.mark.parametrize("namespace", NAMESPACES)
def test_every_public_name_is_one_of_paddles(namespace):
    extra = set(public_names(yuloh)[namespace].split()) - set(PADDLE["names"][namespace].split())
    assert extra == {"paddle.device": GPU_BUILDS_ONLY, "paddle": OUR_OWN}.get(namespace, set())


def test_defaults_switches_and_queries_answer_as_in_paddle():
    assert answers(yuloh) == PADDLE["answers"]


def test_unknown_names_raise():
    for owner in (yuloh, yuloh.inference, yuloh.device, yuloh.version, yuloh.inference.Config()):
        assert not hasattr(owner, "fluid")


def test_every_data_type_has_a_size():
    sizes = [yuloh.inference.get_num_bytes_of_data_type(dtype) for dtype in yuloh.inference.DataType]
    assert sizes == [4, 8, 4, 1, 1, 2, 1, 8, 2]


@pytest.mark.parametrize("device", ["gpu", "gpu:1", "xpu", "npu:0", "cpu:0", ""])
def test_set_device_refuses_what_is_not_there(device):
    with pytest.raises(ValueError, match=f"'{device}(:0)?' is not available"):
        yuloh.set_device(device)
    assert yuloh.get_device() == "cpu"


def test_import_is_lazy_and_changes_no_global_state():
    program = """
import os, signal, sys, threading, warnings

def state():
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    lists = sys.path[:], sys.meta_path[:], warnings.filters[:]
    return dict(os.environ), lists, handlers, threading.active_count()

before = state()
import yuloh
assert state() == before
assert not {"numpy", "paddle", "yuloh._engine.ir", "yuloh.inference"} & set(sys.modules)
yuloh.inference.Config()
assert not {"llvmlite", "scipy", "google.protobuf"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
