"""State in objects that are neither the program's nor ours is watched, or else the function runs eagerly."""

import ctypes
import importlib
import io
import logging
import operator
import re
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from types import MappingProxyType, SimpleNamespace

import numpy as np
import pytest
import scipy.sparse
from PIL import Image

import yuloh as paddle
from tests.jit.twins import agree, tensor, twins
from yuloh import nn
from yuloh.jit._walking import Walk

FACTOR = operator.attrgetter("factor")


def scaling(make, read, change):
    def program(static):
        state = make()
        function, x = static(lambda x: x * read(state)), tensor(2)
        yield function(x), function(x)
        change(state)
        yield function(x)

    return program


def matched(state):
    match state:
        case SimpleNamespace(factor=factor):
            return factor


@pytest.mark.parametrize(
    ("make", "read", "change"),
    [
        (threading.Event, lambda s: 1 + s.is_set(), lambda s: s.set()),
        (lambda: memoryview(bytearray(1)), lambda s: s[0], lambda s: s.__setitem__(0, 2)),
        (lambda: scipy.sparse.csr_matrix([[1.0]]), lambda s: s.toarray().item(), lambda s: s.data.fill(2)),
        (lambda: logging.Logger("own", 1), lambda s: s.getEffectiveLevel(), lambda s: s.setLevel(2)),
        (lambda: SimpleNamespace(factor=1), lambda s: FACTOR(s), lambda s: setattr(s, "factor", 2)),
        (lambda: SimpleNamespace(factor=1), matched, lambda s: setattr(s, "factor", 2)),
        (lambda: lambda a=1: a, lambda s: s(), lambda s: setattr(s, "__defaults__", (2,))),
        (lambda: lambda: 1, lambda s: s(), lambda s: setattr(s, "__code__", (lambda: 2).__code__)),
        (nn.Sigmoid, lambda s: s(paddle.ones([1])), lambda s: setattr(s, "__class__", nn.Tanh)),
    ],
)
def test_watched(make, read, change):
    agree(scaling(make, read, change), captures=2)


@pytest.mark.parametrize("view", [MappingProxyType, dict.keys])
def test_view_of_a_dict(view):
    table = {}
    agree(scaling(lambda: table.clear() or view(table), len, lambda s: table.update(a=1)), captures=2)


@pytest.mark.parametrize(
    ("make", "read", "change", "reason"),
    [
        (ctypes.c_float, lambda s: s.value, lambda s: setattr(s, "value", 2), "c_float"),
        (
            lambda: Image.new("L", (1, 1)),
            lambda s: s.getpixel((0, 0)),
            lambda s: s.paste(2, (0, 0, 1, 1)),
            "Pass",
        ),
        (io.StringIO, lambda s: len(s.getvalue()), lambda s: s.write("a"), "StringIO"),
        (
            lambda: sqlite3.connect(":memory:"),
            lambda s: s.in_transaction,
            lambda s: s.execute("begin"),
            "Connection",
        ),
    ],
)
def test_unwatchable(make, read, change, reason):
    agree(scaling(make, read, change), warns=reason)


def test_file(tmp_path):
    path = tmp_path / "factor"
    program = scaling(
        lambda: path.write_text("1"), lambda s: float(np.loadtxt(path)), lambda s: path.write_text("2")
    )
    agree(program, warns="loadtxt")


@twins(warns="thread")
def test_tensor_read_by_another_thread(static):
    weight = paddle.ones([2])

    @static
    def function(x):
        with ThreadPoolExecutor(1) as pool:
            return x * pool.submit(lambda: weight * 2).result()

    yield function(tensor(2))
    weight.fill_(3)
    yield function(tensor(2))


@twins(captures=1)
def test_harmless_objects(static):
    lock, pattern, dtype = threading.RLock(), re.compile("a"), np.dtype("float32")
    logger = logging.getLogger(__name__)

    @static
    def function(x):
        with lock:
            logger.debug("called")
            return x * len(pattern.findall("aa")) * dtype.itemsize

    yield [function(tensor(2)) for _ in range(3)]


def test_a_stream_that_is_only_written_to_does_not_stop_capture(tmp_path):
    with open(tmp_path / "log", "w") as stream:
        holder = SimpleNamespace(stream=stream, read=3)
        function = paddle.jit.to_static(lambda x: x * holder.read if holder.stream else x, full_graph=True)
        assert function(paddle.ones([1])).item() == 3


@pytest.mark.parametrize("functions", [10, 600])
def test_installed_libraries_are_followed_only_if_they_are_small(tmp_path, monkeypatch, functions):
    (folder := tmp_path / "site-packages").mkdir()
    chain = "".join(f"def f{at}(): return f{at + 1}()\n" for at in range(functions))
    name = f"library_of_{functions}"
    (folder / f"{name}.py").write_text(f"{chain}def f{functions}(): return STATE\nSTATE = [1]")
    monkeypatch.syspath_prepend(folder)
    library, own = importlib.import_module(name), [2]
    found = Walk([lambda: library.f0() + own]).found
    assert id(own) in found and (id(library.STATE) in found) == (functions == 10)


def test_an_object_of_a_sprawling_library_is_still_watched():
    Image.init()  # every format's reader is now within reach of an image's methods
    image = (lambda: Image.new("L", (1, 1)), lambda s: s.getpixel((0, 0)), lambda s: s.paste(2, (0, 0, 1, 1)))
    agree(scaling(*image), warns="cannot be watched")
