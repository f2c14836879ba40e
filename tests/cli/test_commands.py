import os
import stat
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.inference import models
from yuloh._cli import main

X = np.arange(8, dtype=np.float32).reshape(2, 4)


@pytest.fixture
def yuloh(folder, capsys):
    """Run a command line in a folder that holds x.npy and the model `linear`, and return what it prints."""
    np.save("x.npy", X)

    def run(line, status=0):
        try:
            returned = main(line.split())
        except SystemExit as exit:
            returned = exit.code
        printed = capsys.readouterr()
        assert returned == status, printed.err
        assert printed.err.count("\n") == (status != 0), printed.err
        return printed.err if status else printed.out

    return run


def test_version(yuloh):
    assert yuloh("--version").startswith(f"yuloh {metadata.version('yuloh')} ")


@pytest.mark.parametrize(
    "command", ["run", "inspect", "bench", "convert", "export", "sdk", "exec", "launch", "alias", "doctor"]
)
def test_help(yuloh, command):
    assert command in yuloh("--help")
    assert yuloh(f"{command} --help").startswith(f"usage: yuloh {command}")


@pytest.mark.parametrize("model", ["linear", "linear/inference", "linear/inference.pdmodel"])
def test_run_takes_a_folder_a_prefix_or_a_file(yuloh, model):
    assert yuloh(f"run {model} --input x=x.npy -o out.npz") == "y: float32 [2, 3]\n"
    with np.load("out.npz") as outputs:
        assert_array_equal(outputs["y"], X @ models.WEIGHT, strict=True)


def test_run_prints_values_without_an_output_file(yuloh):
    Path("linear/inference.pdiparams").rename("weights")
    assert yuloh("run linear --params weights --random").startswith("y: float32 [1, 3]\n[[")
    assert "[28.5 34.  39.5]" in yuloh("run linear --params weights -i x.npy --threads 1")


def test_run_stores_outputs_in_order_whatever_their_names(yuloh, tmp_path):
    models.sum_and_difference(tmp_path / "pair", fetches=["z/sum", "file", "z/sum"])
    np.save("a.npy", np.float32([2]))
    np.save("b.npy", np.float32([5]))
    yuloh("run pair --input a=a.npy --input b=b.npy -o out")
    with np.load("out") as outputs:
        assert [(name, *data) for name, data in outputs.items()] == [
            ("z/sum", 7),
            ("file", 3),
            ("z/sum#2", 7),
        ]
    assert "say which input" in yuloh("run pair --input a.npy", status=1)


def test_run_takes_a_lod(yuloh, tmp_path):
    models.sequences(tmp_path / "sequences")
    np.save("ids.npy", np.int64([[0], [3], [1]]))
    printed = yuloh("run sequences -i ids.npy --lod ids=0,2,3 -o out.npz")
    assert "rows: float32 [3, 3], LoD [[0, 2, 3]]" in printed and "sums: float32 [2, 3]" in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent -i x.npy", "no model at absent"),
        ("linear", "input 'x' (float32 [-1, 4]) has no data"),
        ("linear -i y=x.npy", "no input named 'y'"),
        ("linear -i x.npy -i x=x.npy", "twice"),
        ("linear -i x.npy --shape 1,4", "both --input and --shape"),
        ("linear --shape 1,four", "whole numbers"),
        ("linear --shape 1,5", "input 'x' has shape [1, 5], but the model declares [-1, 4]"),
        ("linear -i absent.npy", "absent.npy: No such file"),
        ("linear -i linear/inference.pdmodel", "is not a .npy file"),
        ("linear -i cut.npy", "cut.npy cannot be read"),
        ("linear -i pickled.npy", "pickled.npy cannot be read"),
        ("linear -i double.npy", "'x' has dtype float64"),
        ("linear -i x.npy --params x.npy", "x.npy"),
        ("linear -i x.npy -o absent/out.npz", f"cannot write absent{os.sep}out.npz"),
        ("linear -i x.npy -o linear", "cannot write linear"),
    ],
)
def test_run_fails_in_one_line_and_keeps_the_old_output(yuloh, arguments, cause):
    Path("out.npz").write_text("old")
    Path("cut.npy").write_bytes(Path("x.npy").read_bytes()[:-5])
    np.save("pickled.npy", np.array([{}]))
    np.save("double.npy", X.astype(np.float64))
    before = sorted(os.listdir())
    assert cause in yuloh(f"run -o out.npz {arguments}", status=1)
    assert (Path("out.npz").read_text(), sorted(os.listdir())) == ("old", before)


def test_a_write_that_fails_midway_keeps_the_old_output(yuloh, monkeypatch):
    def fill_the_disk(descriptor):
        raise OSError(28, "No space left on device")

    yuloh("run linear -i x.npy -o out.npz")
    old, before = Path("out.npz").read_bytes(), sorted(os.listdir())
    monkeypatch.setattr(os, "fsync", fill_the_disk)
    assert "cannot write out.npz: No space left" in yuloh("run linear --random -o out.npz", status=1)
    assert (Path("out.npz").read_bytes(), sorted(os.listdir())) == (old, before)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_replacing_an_output_keeps_its_link_and_mode(yuloh):
    Path("real.npz").touch(0o600)
    Path("link.npz").symlink_to("real.npz")
    yuloh("run linear -i x.npy -o link.npz")
    assert Path("link.npz").is_symlink() and stat.S_IMODE(os.stat("real.npz").st_mode) == 0o600
    with np.load("real.npz") as outputs:
        assert outputs.files == ["y"]


@pytest.mark.parametrize("line", ["", "fly", "run", "exec", "alias maybe", "bench linear --runs 0"])
def test_bad_usage_is_one_line(yuloh, line):
    assert "--help" in yuloh(line, status=2)


def test_a_bad_setting_is_named(yuloh, monkeypatch):
    monkeypatch.setenv("YULOH_NUM_THREADS", "many")
    assert "YULOH_NUM_THREADS is 'many'" in yuloh("run linear -i x.npy", status=1)


def test_inspect(yuloh):
    assert [" ".join(line.split()) for line in yuloh("inspect linear --shape x=100,4").splitlines()] == [
        "Inputs",
        "x float32 [-1, 4]",
        "Outputs",
        "y float32 [-1, 3]",
        "Ops: 1",
        "matmul 1",
        "Parameters: 12 in 1 tensor (0.00 MB)",
        "FLOPs: 2,400 (0.000 G) for x [100, 4]",
        "matmul 2,400",
    ]
    assert "FLOPs: 24 " in yuloh("inspect linear")
    assert "'x' has rank 1" in yuloh("inspect linear --shape 4", status=1)


def test_bench(yuloh):
    printed = yuloh("bench linear --shape 64,4 --runs 3 --threads 2")
    rows = {line[:10].strip(): line[10:].strip() for line in printed.splitlines()}
    assert (rows["input"], rows["threads"], rows["runs"]) == ("x: float32 [64, 4]", "2", "3")
    best, median, worst = (float(rows[name].removesuffix(" ms")) for name in ("best", "median", "worst"))
    assert 0 < best <= median <= worst
