import json
from pathlib import Path

from yuloh._cli import main

DIGITS = Path(__file__).parents[2] / "examples/digits/model"


def test_profile_lists_kernels_and_trace_counts_their_arithmetic(tmp_path, capsys):
    trace = tmp_path / "trace.json"
    options = ["--shape", "4,1,8,8", "--threads", "1", "--runs", "2", "--profile", "--trace", str(trace)]
    assert main(["bench", str(DIGITS), *options]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert any("conv2d+add+relu" in line and "4x1x8x8" in line for line in lines)
    assert lines[-1].split()[1] == "100.0%"

    run, *kernels = [event for event in json.loads(trace.read_text())["traceEvents"] if event["ph"] == "X"]
    assert all(run["ts"] <= event["ts"] <= run["ts"] + run["dur"] for event in kernels)
    flops = {event["name"]: event["args"]["flops"] for event in kernels}
    # The products are as `yuloh inspect` counts them. Each epilogue's op adds one for each result.
    assert flops["gemm: conv2d+add+relu"] == 4 * (36_864 + 2 * 32 * 8 * 8)
    assert flops["gemm: matmul+add"] == 4 * (10_240 + 10)
