"""Time yuloh beside Paddle, ONNX Runtime and OpenVINO on the PP-OCRv4 models, and print Markdown tables.

Every measurement is a new process. The engines take turns within a round, so that a slow spell of the
machine falls on all of them, and the best round is kept (for memory, the worst). Run nothing else meanwhile.
"""

import argparse
import json
import platform
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from measure import RUNS, SHAPES
from processes import clean_environment

HERE = Path(__file__).parent
TITLES = {
    "yuloh": "yuloh",
    "paddle": "Paddle (oneDNN)",
    "onnxruntime": "ONNX Runtime",
    "openvino": "OpenVINO",
}

Figures = dict[str, float]


def python(executable: str, *args: object, cache: str) -> str:
    """Run Python with a given kernel cache, and return the last line that it prints."""
    command = [executable, *map(str, args)]
    done = subprocess.run(
        command, env=clean_environment() | {"YULOH_CACHE_DIR": cache}, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout.strip().rpartition("\n")[2]


def compile_bytecode(executable: str, *folders: Path) -> None:
    site = "import sysconfig; print(sysconfig.get_path('purelib'))"
    packages = subprocess.check_output([executable, "-c", site], text=True).strip()
    # Some packages ship files that do not compile and are never imported, so the status says nothing.
    subprocess.run([executable, "-m", "compileall", "-qq", packages, *folders], capture_output=True)


def measure_all(pythons: dict[str, str], threads: int, rounds: int, cache: str) -> dict[str, Figures]:
    samples: dict[str, dict[str, list[float]]] = {engine: defaultdict(list) for engine in pythons}
    for index in range(rounds):
        for engine, executable in pythons.items():
            print(f"{threads} thread(s), round {index + 1} of {rounds}: {engine}", file=sys.stderr)
            figures = json.loads(python(executable, HERE / "measure.py", engine, threads, cache=cache))
            if engine == "yuloh":
                with tempfile.TemporaryDirectory() as empty:
                    cold = python(executable, HERE / "measure.py", engine, threads, "--first", cache=empty)
                figures["cold_s"] = json.loads(cold)["first_s"]
            for key, value in figures.items():
                samples[engine][key].append(value)
    return {
        engine: {key: (max if key == "peak_mb" else min)(values) for key, values in by_key.items()}
        for engine, by_key in samples.items()
    }


def table(threads: int, results: dict[str, Figures], arithmetic: Figures) -> str:
    ours = results["yuloh"]

    def row(label: str, key: str, peer_key: str, digits: int, share: str = "") -> list[str]:
        peers = [figures[peer_key] for engine, figures in results.items() if engine != "yuloh"]
        cells = [f"{value:.{digits}f} ({value / ours[key]:.2f}x)" for value in peers]
        return [label, f"{ours[key]:.{digits}f}", *cells, share]

    rows = [
        [f"{threads} thread{'s' * (threads > 1)}", *map(TITLES.get, results), "yuloh's share of FMA peak"],
        ["---", *["--:"] * (len(results) + 1)],
    ]
    for name, shape in SHAPES.items():
        share = arithmetic[name] / (ours[name] / 1e3) / (arithmetic["peak"] * threads)
        label = f"{name} {'x'.join(map(str, shape))}, ms"
        rows.append(row(label, name, name, 1, f"{share:.0%} ({arithmetic[name]:.2f} GFLOP)"))
    rows.append(row("Peak memory, MB", "peak_mb", "peak_mb", 0))
    rows.append(row("First result, warm kernel cache, s", "first_s", "first_s", 2))
    rows.append(row("First result, empty kernel cache, s", "cold_s", "first_s", 2))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def version(engine: str, executable: str) -> str:
    distribution = "paddlepaddle" if engine == "paddle" else engine
    query = f"from importlib import metadata; print(metadata.version({distribution!r}))"
    number = subprocess.check_output([executable, "-c", query], text=True).strip()
    return f"{TITLES.get(engine, 'PyTorch')} {number}"


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor() or platform.machine()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, metavar="PYTHON", help="the Python that has the peers")
    parser.add_argument("--against", nargs="*", choices=list(TITLES)[1:], default=list(TITLES)[1:])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if min(options.rounds, *options.threads) < 1:
        parser.error("--rounds and --threads must be 1 or more")
    pythons = {"yuloh": sys.executable} | dict.fromkeys(options.against, options.peers)

    print("Compiling bytecode", file=sys.stderr)
    compile_bytecode(sys.executable, HERE.parent / "src")
    compile_bytecode(options.peers)
    with tempfile.TemporaryDirectory() as cache:
        arithmetic = json.loads(python(sys.executable, HERE / "arithmetic.py", cache=cache))
        tables = []
        for threads in options.threads:
            python(sys.executable, HERE / "measure.py", "yuloh", threads, cache=cache)  # fills the cache
            tables.append(table(threads, measure_all(pythons, threads, options.rounds, cache), arithmetic))
    print(*tables, sep="\n\n", end="\n\n")
    print(f"{processor()}, with an FMA peak of {arithmetic['peak']:.1f} GFLOP/s a core.")
    print(", ".join(version(engine, executable) for engine, executable in pythons.items()) + ".")
    print(f"Best of {RUNS} runs in each of {options.rounds} round(s). A ratio is peer over yuloh.")


if __name__ == "__main__":
    main()
