"""Time eight kinds of network in yuloh, Paddle, ONNX Runtime and OpenVINO, and print Markdown tables.

Real Paddle builds and saves the networks, with random weights, and `yuloh export` makes their ONNX files.
Each engine holds a network in a process of its own. They take turns at many short rounds, and the best time
is kept. An engine that fails, or whose result differs from Paddle's, has no time. Run nothing else meanwhile.
"""

import argparse
import math
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from chart import draw
from worker import ENGINES
from workloads import TITLES

HERE = Path(__file__).parent
COLUMNS = {"Paddle": ("paddle", "paddle-onednn"), "ONNX Runtime": ("onnxruntime",), "OpenVINO": ("openvino",)}
TOLERANCE = 1e-3  # of the largest value
# These pin BLAS to an old kernel, and the last would switch yuloh's tuned path off.
UNWANTED = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "YULOH_DEBUG")


def prepare(peers: str, root: Path) -> None:
    if not all((root / name / "inference.json").exists() for name in TITLES):
        subprocess.run([peers, HERE / "networks.py", root], check=True, stdout=sys.stderr)
    for name in TITLES:
        if not (target := root / name / "model.onnx").exists():
            command = [sys.executable, "-m", "yuloh", "export", root / name, "--to", "onnx", "-o", target]
            subprocess.run(command, check=True, stdout=sys.stderr)


def start(engine: str, peers: str, threads: int, folder: Path) -> subprocess.Popen | None:
    command = [
        sys.executable if engine == "yuloh" else peers,
        HERE / "worker.py",
        engine,
        str(threads),
        folder,
    ]
    environment = {name: value for name, value in os.environ.items() if name not in UNWANTED}
    with (folder / f"{engine}.log").open("w") as log:
        worker = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True, env=environment
        )
    if worker.stdout.readline():
        return worker
    print(f"{engine} failed on {folder.name} with status {worker.wait()}. See {log.name}.", file=sys.stderr)
    return None


def agrees(engine: str, folder: Path) -> bool:
    got, expected = (np.load(folder / f"{name}.npy") for name in (engine, "paddle"))
    error = np.abs(got - expected).max() / np.abs(expected).max()
    if not error <= TOLERANCE:
        print(f"{engine} differs from Paddle on {folder.name} by {error:.1e}.", file=sys.stderr)
    return bool(error <= TOLERANCE)


def measure(folder: Path, peers: str, threads: int, rounds: int) -> dict[str, float]:
    workers = {engine: worker for engine in ENGINES if (worker := start(engine, peers, threads, folder))}
    best = {engine: math.inf for engine in workers if agrees(engine, folder)}
    for index in range(rounds):
        for engine in best:
            fastest_peer = min((best[peer] for peer in best if peer != "yuloh"), default=math.inf)
            if index < 2 or engine == "yuloh" or best[engine] < 1.5 * fastest_peer or index % 3 == 0:
                time.sleep(0.05)  # the last engine's threads stop spinning
                print(file=workers[engine].stdin, flush=True)
                best[engine] = min(best[engine], float(workers[engine].stdout.readline()))
    for worker in workers.values():
        worker.communicate()
    if "yuloh" not in best:
        sys.exit(f"yuloh gave no right result for {folder.name}.")
    return best


def table(threads: int, results: dict[str, dict[str, float]]) -> str:
    rows = [[f"{threads} thread{'s' * (threads > 1)}, ms", "yuloh", *COLUMNS, "Against the fastest"]]
    rows.append(["---", *["--:"] * (len(COLUMNS) + 2)])
    ratios = []
    for name, times in results.items():
        peers = [min(times.get(engine, math.inf) for engine in engines) for engines in COLUMNS.values()]
        ratios.append(min(peers) / times["yuloh"])
        cells = [f"{value:.1f}" if value < math.inf else "fails" for value in (times["yuloh"], *peers)]
        rows.append([TITLES[name], *cells, f"{ratios[-1]:.2f}x"])
    rows.append(
        ["Geometric mean", *[""] * (len(COLUMNS) + 1), f"{math.prod(ratios) ** (1 / len(ratios)):.2f}x"]
    )
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, metavar="PYTHON", help="the Python that has the peers")
    parser.add_argument(
        "--folder", type=Path, default=Path("build/wide"), help="for the networks and results"
    )
    parser.add_argument("--networks", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=8)
    options = parser.parse_args()
    prepare(options.peers, options.folder)
    results = {}
    for threads in options.threads:
        results[threads] = {
            name: measure(options.folder / name, options.peers, threads, options.rounds)
            for name in options.networks
        }
        print(table(threads, results[threads]), end="\n\n", flush=True)
    draw(results, options.folder / "chart.svg")


if __name__ == "__main__":
    main()
