"""Time int8 networks against their float32 originals, both in yuloh, and print a Markdown table.

`yuloh convert --int8` quantises networks of the wide benchmark. Their weights are random, so accuracy means
little, and every layer is quantised. The two forms take turns at short rounds, and the best time is kept.
"""

import argparse
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from wide.worker import predictor
from wide.workloads import TITLES, workload

NETWORKS = ("resnet50", "bert", "decoder")
SAMPLES = 4


def quantise(name: str, source: Path, folder: Path) -> None:
    """The decoder gets int8 weights alone."""
    flags = []
    if name != "decoder":
        for seed in range(1, 1 + SAMPLES):
            np.save(folder / f"{seed}.npy", workload(name, lambda inputs: inputs, seed)[0]())
        flags = ["--samples", folder, "--max-noise", "1"]
    command = [sys.executable, "-m", "yuloh", "convert", source, "--int8", *flags, "-o", folder / "inference"]
    subprocess.run(command, check=True, stdout=sys.stderr)


def measure(name: str, folders: list[Path], threads: int, rounds: int) -> list[float]:
    """Return the milliseconds of a step, for the network in each folder."""
    works = [workload(name, predictor("yuloh", folder, threads, onednn=False)) for folder in folders]
    best = [math.inf] * len(works)
    for _ in range(rounds):
        for index, (work, steps) in enumerate(works):
            for _ in range(2 if steps == 1 else 1):  # the first finds the other's weights in the caches
                start = time.perf_counter()
                work()
                best[index] = min(best[index], 1000 * (time.perf_counter() - start) / steps)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, metavar="PYTHON", help="the Python that has Paddle")
    parser.add_argument("--folder", type=Path, default=Path("build/wide"), help="for the float32 networks")
    parser.add_argument("--networks", nargs="+", choices=TITLES, default=NETWORKS)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=8)
    options = parser.parse_args()
    if not all((options.folder / name / "inference.json").exists() for name in options.networks):
        builder = Path(__file__).parent / "wide" / "networks.py"
        subprocess.run([options.peers, builder, options.folder], check=True, stdout=sys.stderr)
    lines = ["| Network | Threads | float32, ms | int8, ms | Speed-up |", "| --- | --: | --: | --: | --: |"]
    for name in options.networks:
        with tempfile.TemporaryDirectory() as scratch:
            folders = [options.folder / name, Path(scratch)]
            quantise(name, *folders)
            for threads in options.threads:
                wide, narrow = measure(name, folders, threads, options.rounds)
                lines.append(
                    f"| {TITLES[name]} | {threads} | {wide:.3g} | {narrow:.3g} | {wide / narrow:.2f}x |"
                )
    print(*lines, sep="\n")


if __name__ == "__main__":
    main()
