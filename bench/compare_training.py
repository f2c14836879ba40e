"""Time training steps, eager and captured, beside Paddle and PyTorch, in the manner of compare.py."""

import argparse
import json
import sys
import tempfile
from collections import defaultdict

from compare import HERE, compile_bytecode, processor, python, version
from measure_training import WORKLOADS

ROWS = {name: f"{name} {'x'.join(map(str, shape))}, ms a step" for name, (shape, _) in WORKLOADS.items()}
ROWS |= {"add_us": "Adding 4 floats, µs", "peak_mb": "Peak memory, MB"}


def table(pythons: dict[str, str], threads: int, rounds: int, cache: str) -> str:
    samples: dict[tuple[str, str], list[float]] = defaultdict(list)
    for index in range(rounds):
        for engine, executable in pythons.items():
            print(f"{threads} thread(s), round {index + 1} of {rounds}: {engine}", file=sys.stderr)
            figures = json.loads(
                python(executable, HERE / "measure_training.py", engine, threads, cache=cache)
            )
            for key, value in figures.items():
                samples[engine, key].append(value)
    lines = [
        f"| {threads} thread{'s' * (threads > 1)} | Paddle | PyTorch | yuloh | yuloh, captured |",
        "| --- | --: | --: | --: | --: |",
    ]
    for key, label in ROWS.items():
        values = [(max if key == "peak_mb" else min)(samples[engine, key]) for engine in pythons]
        cells = [f"{value:.3g}" if value < 1000 else f"{value:.0f}" for value in values]
        ours = [
            f"{cell} ({values[1] / value:.2f}x)" for cell, value in zip(cells[2:], values[2:], strict=True)
        ]
        ours[1] = "" if key == "add_us" else ours[1]
        lines.append(f"| {' | '.join([label, *cells[:2], *ours])} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, metavar="PYTHON", help="the Python that has the peers")
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    pythons = {
        "paddle": options.peers,
        "torch": options.peers,
        "yuloh": sys.executable,
        "captured": sys.executable,
    }
    compile_bytecode(sys.executable, HERE.parent / "src")
    compile_bytecode(options.peers)
    with tempfile.TemporaryDirectory() as cache:
        print(
            *(table(pythons, threads, options.rounds, cache) for threads in options.threads),
            sep="\n\n",
            end="\n\n",
        )
    print(f"{processor()}. {', '.join(version(engine, pythons[engine]) for engine in [*pythons][:3])}.")
    print(f"The best step of {options.rounds} round(s). A ratio is PyTorch over yuloh.")


if __name__ == "__main__":
    main()
