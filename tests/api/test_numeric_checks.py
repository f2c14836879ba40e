"""`amp.debugging`, and the flag that checks numbers."""

import os
import subprocess
import sys

import numpy as np
import pytest

import yuloh
from yuloh import nn
from yuloh.amp import debugging


def test_numerics_are_counted_and_raise():
    x = yuloh.to_tensor([1.0, 0, np.inf, -3, np.nan])
    counts, values = debugging.check_numerics(x, "a", "b", debugging.DebugMode.CHECK_NAN_INF)
    assert (counts.tolist(), values.tolist()[:2]) == ([1, 1, 1], [np.inf, -3])
    with pytest.raises(RuntimeError, match="input 0 of ReLU has 1 NaN"):
        debugging.check_layer_numerics(nn.ReLU.forward)(nn.ReLU(), x)


def test_the_checker_names_the_op_in_its_steps_alone():
    x, config = (
        yuloh.zeros([2]),
        debugging.TensorCheckerConfig(True, skipped_op_list=["log"], debug_step=[2, 3]),
    )
    try:
        debugging.enable_tensor_checker(config)
        assert (x / x).isnan().all()
        debugging.enable_tensor_checker(config)
        x.log()
        with pytest.raises(RuntimeError, match="of divide has 2 NaN"):
            x / x
    finally:
        debugging.disable_tensor_checker()
    assert (x / x).isnan().all()


def test_ops_are_counted_by_dtype(capsys):
    x, half = yuloh.ones([2]), yuloh.ones([2], "float16")
    with debugging.collect_operator_stats():
        x + x, x + x, half + half
    assert [line.split() for line in capsys.readouterr().out.splitlines()[1:]] == [
        ["add", "1", "0", "2", "0"]
    ]


def test_the_flag_checks_each_op(capsys):
    x = yuloh.to_tensor([-1.0])
    try:
        yuloh.set_flags({"FLAGS_check_nan_inf": True})
        assert x.abs().item() == 1
        with pytest.raises(RuntimeError, match="of log has 1 NaN"):
            x.log()
        yuloh.set_flags({"FLAGS_check_nan_inf_level": 1})
        x.sqrt()
    finally:
        yuloh.set_flags({"FLAGS_check_nan_inf": False, "FLAGS_check_nan_inf_level": 0})
    x.log()
    [report] = capsys.readouterr().out.splitlines()
    assert "of sqrt has 1 NaN" in report


def test_the_flag_is_read_from_the_environment():
    program = [sys.executable, "-c", "import yuloh; yuloh.to_tensor([0.0]).log()"]
    run = subprocess.run(program, env={**os.environ, "FLAGS_check_nan_inf": "1"}, capture_output=True)
    assert b"of log has 0 NaN, 1 infinite" in run.stderr
