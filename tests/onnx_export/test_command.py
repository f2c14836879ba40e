"""`yuloh export --to onnx`."""

import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose

from tests.onnx_export.running import opset_of, session_of, shapes_of
from yuloh._cli import main

DIGITS = str(Path(__file__).parents[2] / "examples" / "digits" / "model")


def test_command_writes_the_shape_and_opset(tmp_path, capsys):
    path = tmp_path / "digits.onnx"
    command = ["export", DIGITS, "--to", "onnx", "-o", str(path)]
    assert main(command) == 0
    assert shapes_of(onnx.load(path).graph.input) == {"image": ["image_dim0", 1, 8, 8]}
    assert opset_of(path.read_bytes()) == 17 and not capsys.readouterr().err
    assert main([*command, "--opset", "9", "--shape", "image=2,1,8,8"]) == 0
    assert capsys.readouterr().err.startswith("yuloh export: ONNX opset 11 is used instead of 9")
    assert shapes_of(onnx.load(path).graph.output) == {"probabilities": [2, 10]}
    (probabilities,) = session_of(path.read_bytes())({"image": np.ones((2, 1, 8, 8), np.float32)})
    assert_allclose(probabilities.sum(1), 1, rtol=1e-5)


@pytest.mark.parametrize(
    "shape, message",
    [
        ("image=1,8,8", "has 4 dimensions"),
        ("image=1,a", "takes sizes or -1"),
        ("other=1", "no input named 'other'"),
        ("image=1,3,8,8", "conv2d"),
    ],
)
def test_command_refuses_a_wrong_shape(tmp_path, capsys, shape, message):
    assert main(["export", DIGITS, "--to", "onnx", "-o", str(tmp_path / "x.onnx"), "--shape", shape]) == 1
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_a_missing_package_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert main(["export", DIGITS, "--to", "onnx", "-o", str(tmp_path / "x.onnx")]) == 1
    assert "pip install 'yuloh[onnx]'" in capsys.readouterr().err
