import os
from pathlib import Path

import numpy as np
import pytest

from tests.formats.written import graph_of
from yuloh._cli import main
from yuloh._engine import formats
from yuloh._engine.ir import Builder, TensorType, ops
from yuloh._engine.runtime import Session

pytestmark = pytest.mark.usefixtures("folder")

X = np.arange(8, dtype=np.float32).reshape(2, 4)


def result_of(path):
    return Session(formats.load_model(*formats.locate(path)), reference=True).run([X])[0]


@pytest.mark.parametrize(
    ("flags", "program"),
    [
        ("-o out/net", "out/net.json"),
        ("--to json -o out/net.v1", "out/net.v1.json"),
        ("--to 2.x -o out/net", "out/net.pdmodel"),
        ("-o out/net.pdmodel", "out/net.pdmodel"),
        ("--to 1 -o out", "out/__model__"),
        ("--to 1 --separate-params -o out", "out/__model__"),
    ],
)
def test_converted_model_gives_the_same(flags, program, capsys):
    assert main(["convert", "linear", *flags.split()]) == 0
    assert capsys.readouterr().out.splitlines()[0] == os.path.normpath(program)
    assert Path("out/__params__").exists() == (flags == "--to 1 -o out")
    np.testing.assert_allclose(result_of("out"), result_of("linear"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("linear --to 2 -o out.json", "--to asks for 2.x"),
        ("linear --separate-params -o out", "needs --to 1"),
        ("linear --to 3 -o linear", "would replace"),
        ("missing -o out", "There is no model"),
    ],
)
def test_mistakes_write_nothing(line, message, capsys):
    before = sorted(Path().rglob("*"))
    assert main(["convert", *line.split()]) == 1
    assert message in capsys.readouterr().err
    assert sorted(Path().rglob("*")) == before


def test_what_the_format_lacks_is_named(capsys):
    builder = Builder()
    with builder.active():
        x = builder.argument(TensorType(X.shape, X.dtype), "x")
        graph = graph_of(builder, [x], [ops.cummax(x, 1)[0], ops.erfinv(x)])
    formats.save_model(graph, Path("new"), 2)
    assert main(["convert", "new", "--to", "1", "-o", "old"]) == 1
    assert "1.x format cannot express: cummax, erfinv." in capsys.readouterr().err
    assert not Path("old").exists()
