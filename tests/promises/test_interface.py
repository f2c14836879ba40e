"""A program that was written for a release works in every later one."""

import subprocess
import sys

import pytest

import yuloh
from tests.api.generated import ROOT
from tests.promises import snapshot


def test_the_recorded_interface_is_kept_and_complete():
    # In a process of its own, where no test has patched Tensor.
    command = [sys.executable, "-m", "tests.promises.snapshot", "--check"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("(x, y=1)", "(x, y=1, z=2, *k=3, ~input)", True),
        ("(x, *k=1)", "(x=0, k=1)", True),
        ("(_, y)", "(x, y)", True),
        ("(x)", "(input, ~x)", True),
        ("", "(x)", True),
        ("(x, y=1)", "(x)", False),
        ("(x, y=1)", "(x, y)", False),
        ("(x, y=1)", "(x, y=2)", False),
        ("(x, y=1)", "(x, z=1)", False),
        ("(x, y=1)", "(x, z=0, y=1)", False),
        ("(x, y=1)", "(x, *y=1)", False),
        ("(x)", "(_)", False),
        ("(x)", "(x, *k)", False),
        ("(x, ~input)", "(x)", False),
        ("(x, *)", "(x, y=1, *)", False),
        ("(x, **)", "(x)", False),
        ("(x)", "", False),
        ("void (int32_t)", "void (int64_t)", False),
    ],
)
def test_what_counts_as_a_break(old, new, is_kept):
    assert any(snapshot.breaks({("nn", "f"): old}, {("nn", "f"): new})) != is_kept


def test_a_removal_is_a_break():
    assert [*snapshot.breaks({("nn", "f"): ""}, {("nn", "g"): ""})] == ["nn no longer has f"]


def test_released_calls_that_the_signatures_no_longer_show():
    assert yuloh.arange(0, 3, 1, "int64", "name").tolist() == [0, 1, 2]
    assert yuloh.range(0, 2, 1, "int64", "name").tolist() == [0, 1, 2]
    assert yuloh.cumprod_(input=yuloh.to_tensor([2, 3]), dim=0).tolist() == [2, 6]
