"""Time data parallelism on two ranks, beside Paddle on gloo and PyTorch's DDP, and estimate larger jobs.

Each engine is a pair of processes with a thread each. They take turns at training the `resnet` workload
together, and at training it side by side with no communication. Run nothing else meanwhile.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from compare import HERE, processor, version
from measure_training import WORKLOADS
from processes import clean_environment, thread_variables

TITLES = {"yuloh": "yuloh, MPI", "paddle": "Paddle, gloo", "torch": "PyTorch DDP, gloo"}
# Paddle's store listens on every interface, so it gets a network that has only loopback.
ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
# Assumed, not measured: the seconds that a message takes, and bytes a second for each rank.
NETWORKS = {"100 Gb/s, 5 µs": (5e-6, 12.5e9), "10 Gb/s, 50 µs": (50e-6, 1.25e9)}
RANKS = (8, 64, 1024)


def measure(engine: str, python: str, options: argparse.Namespace) -> list[dict[str, Any]]:
    """Return each rank's figures."""
    print(f"Timing {TITLES[engine]}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        program = [
            str(HERE / "measure_distributed.py"),
            engine,
            folder,
            str(options.rounds),
            str(options.steps),
        ]
        if engine == "yuloh":
            command = [python, "-m", "yuloh", "launch", "--nproc_per_node", "2", *program]
        else:
            command = [*ISOLATED * (engine == "paddle"), python, *program]
        environment = clean_environment() | thread_variables(1)
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed with status {done.returncode}:\n{done.stdout}{done.stderr}")
        return [json.loads(Path(folder, f"{rank}.json").read_text()) for rank in range(2)]


def can_isolate() -> bool:
    try:
        return not subprocess.run([*ISOLATED, "true"], capture_output=True).returncode
    except FileNotFoundError:
        return False


def throughputs(ranks: list[dict[str, Any]], way: str) -> list[float]:
    """Return the samples a second of both processes, in each round."""
    batch = WORKLOADS["resnet"][0][0]
    return [
        sum(batch / seconds for seconds in both) for both in zip(*(own[way] for own in ranks), strict=True)
    ]


def speed_table(results: dict[str, list[dict[str, Any]]]) -> str:
    lines = ["| Samples a second | Two jobs | Two ranks | Ratio | Range |", "|---|--:|--:|--:|--:|"]
    for engine, ranks in results.items():
        apart, together = throughputs(ranks, "apart"), throughputs(ranks, "together")
        ratios = [joint / alone for joint, alone in zip(together, apart, strict=True)]
        speeds = f"{statistics.median(apart):.0f} | {statistics.median(together):.0f}"
        spread = f"{min(ratios):.0%} to {max(ratios):.0%}"
        lines.append(f"| {TITLES[engine]} | {speeds} | {statistics.median(ratios):.0%} | {spread} |")
    return "\n".join(lines)


def estimate(figures: dict[str, Any]) -> str:
    """Each all-reduce is a reduce-scatter and an all-gather by halves, and none overlaps computing."""
    step, sizes = statistics.median(figures["apart"]), figures["messages"]
    lines = [
        f"A step computes for {1e3 * step:.0f} ms, and all-reduces messages of {sizes} bytes.",
        f"Between two ranks here, an all-reduce takes {1e6 * figures['latency']:.0f} µs, and a large one "
        f"moves {figures['bandwidth'] / 1e9:.1f} GB/s.",
        "",
        f"| Estimated efficiency, not measured | {' | '.join(f'{count:,} ranks' for count in RANKS)} |",
        "|---|" + "--:|" * len(RANKS),
    ]
    for name, (latency, bandwidth) in NETWORKS.items():
        pace, cells = min(bandwidth, figures["bandwidth"]), []
        for count in RANKS:
            fixed = figures["latency"] + 2 * math.log2(count) * latency
            seconds = sum(fixed + 2 * (count - 1) / count * size / pace for size in sizes)
            cells.append(f"{step / (step + seconds):.0%}")
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON", help="the Python that has the peers")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--steps", type=int, default=8, help="in each round, for each way of training")
    options = parser.parse_args()
    pythons = {"yuloh": sys.executable}
    if options.peers:
        pythons |= dict.fromkeys(("paddle", "torch"), os.path.abspath(options.peers))
        if not can_isolate():
            print("Paddle is left out: it needs `unshare` and `ip` to keep it on loopback.", file=sys.stderr)
            del pythons["paddle"]
    results = {engine: measure(engine, python, options) for engine, python in pythons.items()}
    print(speed_table(results), estimate(results["yuloh"][0]), sep="\n\n", end="\n\n")
    print(f"{processor()}. {', '.join(version(engine, python) for engine, python in pythons.items())}.")
    print(f"Medians of {options.rounds} round(s) of {options.steps} step(s).")


if __name__ == "__main__":
    main()
