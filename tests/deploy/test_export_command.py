"""What `yuloh export --to c` refuses."""

import os

import pytest

from tests.deploy.exported import Refused, export
from tests.inference import models
from yuloh._cli import main
from yuloh._engine.formats.program_writer import Operation, Variable


@pytest.mark.parametrize(
    ("shapes", "target", "message"),
    [
        ([], None, r"input 'b' has the open shape \[-1\]. Add --shape b=SIZES"),
        (["a=-1", "b=2"], None, "whole numbers"),
        (["a=1,2", "b=2"], None, "2 sizes, but input 'a' has 1"),
        (["c=2"], None, "no input named 'c'"),
        (["a=1", "a=2", "a=3", "b=1", "b=2"], None, "'b' 2 shapes, but another input 3"),
        (["a=2", "a=3", "b=2"], None, r"cannot run when b is float32\[2\]; a is float32\[3\]"),
        (["a=1", f"b={2**62}"], None, "over 4 TiB"),
        (["a=2", "b=2"], "riscv", "no target 'riscv'. The targets are native, x86-64, "),
        (["a=2", "b=2"], "windows-aarch64", "no target"),
    ],
)
def test_bad_arguments_write_nothing(tmp_path, shapes, target, message):
    with pytest.raises(Refused, match=message):
        export(models.sum_and_difference(tmp_path / "model"), tmp_path / "out", *shapes, target=target)
    assert os.listdir(tmp_path) == ["model"]


def test_an_op_that_cannot_be_compiled_is_named(tmp_path):
    ops = [Operation("where_index", {"Condition": "x"}, {"Out": "y"}, {})]
    files = models.save(tmp_path / "model", ops, [Variable("x", (3,))], ["x"], ["y"])
    with pytest.raises(Refused, match=r"nonzero \(its sizes or attributes depend on the data\)"):
        export(files, tmp_path / "out")
    assert os.listdir(tmp_path) == ["model"]


@pytest.mark.parametrize(
    ("target", "package"), [("windows", "gcc-mingw-w64-x86-64"), ("native", "GCC or Clang")]
)
def test_a_missing_compiler_is_named_with_its_package(linear_files, tmp_path, monkeypatch, target, package):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    with pytest.raises(Refused, match=package):
        export(linear_files, tmp_path / "out", (2, 4), target=target)


@pytest.mark.parametrize(("to", "flag"), [("c", "--opset=13"), ("onnx", "--target=aarch64")])
def test_the_other_formats_flags_are_refused(linear_files, tmp_path, capsys, to, flag):
    assert main(["export", linear_files[0], "--to", to, flag, "-o", str(tmp_path / "out")]) == 1
    assert f"{flag.partition('=')[0]} goes with" in capsys.readouterr().err
