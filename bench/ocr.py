"""Time RapidOCR from page to text on yuloh, Paddle and ONNX Runtime, and print a Markdown table.

Each edition runs unchanged in a process of its own; yuloh's is the Paddle edition under `yuloh exec`. They
take turns page by page. Every page has a new size and lines of random widths. Each round starts new
processes, and each page's best time is kept. All must read the same text. Run nothing else meanwhile.
"""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from processes import clean_environment, thread_variables

EDITIONS = {"yuloh": "yuloh", "paddle": "Paddle", "onnxruntime": "ONNX Runtime"}
WORDS = (
    "paddle river stern harbour anchor market garden number 247 between station paper current 1986 northern"
)


def render_pages(folder: Path, count: int) -> list[Path]:
    """The detector rounds sizes to multiples of 32, so pages differ by at least that much."""
    import numpy as np
    from PIL import Image, ImageDraw, ImageFont

    random, paths = np.random.default_rng(0), []
    sizes = [(width, height) for width in range(736, 1057, 32) for height in range(736, 1057, 32)]
    for number, (width, height) in enumerate(random.permutation(sizes)[:count].tolist()):
        page, lines = Image.new("RGB", (width, height), "white"), int(random.integers(5, 13))
        for line in range(lines):
            text = " ".join(random.choice(WORDS.split(), random.integers(3, 6)))
            font = ImageFont.load_default(int(random.integers(26, 34)))
            ImageDraw.Draw(page).text((40, height * (line + 0.4) / lines), text, "black", font)
        paths.append(folder / f"{number}.png")
        page.save(paths[-1])
    return paths


def serve(edition: str, threads: int) -> None:
    """Read each page whose path arrives, and answer with the seconds and the text."""
    # Engines print to standard output, so answers go to a copy of it.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    import cv2

    cv2.setNumThreads(threads)
    if edition == "onnxruntime":
        importlib.import_module("onnxruntime").disable_telemetry_events()
        reader = importlib.import_module("rapidocr_onnxruntime").RapidOCR(intra_op_num_threads=threads)
    else:
        reader = importlib.import_module("rapidocr_paddle").RapidOCR(cpu_math_library_num_threads=threads)
    for path in sys.stdin:
        page = cv2.imread(path.strip())
        start = time.perf_counter()
        lines, _ = reader(page)
        print(json.dumps([time.perf_counter() - start, [line[1] for line in lines or []]]), file=answers)


def one_round(peers: str, threads: int, pages: list[Path]) -> dict[str, list[float]]:
    environment = clean_environment() | thread_variables(threads)
    workers, times = {}, {edition: [] for edition in EDITIONS}
    with tempfile.TemporaryFile("w+") as log:
        for edition in EDITIONS:
            python = [sys.executable, "-m", "yuloh", "exec"] if edition == "yuloh" else [peers]
            command = [*python, __file__, "--serve", edition, "--threads", str(threads)]
            workers[edition] = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True, env=environment
            )
        for page in pages:
            texts = {}
            for edition, worker in workers.items():
                time.sleep(0.05)  # the last engine's threads stop spinning
                print(page, file=worker.stdin, flush=True)
                if not (answer := worker.stdout.readline()):
                    log.seek(0)
                    sys.exit(f"{EDITIONS[edition]} failed with status {worker.wait()}:\n{log.read()}")
                seconds, texts[edition] = json.loads(answer)
                times[edition].append(seconds)
            if not texts["yuloh"] or any(text != texts["yuloh"] for text in texts.values()):
                sys.exit(f"The editions read page {page.stem} differently, or not at all: {texts}")
        for worker in workers.values():
            worker.communicate()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON", help="the Python that has the peers")
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--pages", type=int, default=6, help="to time, after one that warms up")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--serve", choices=EDITIONS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.serve, options.threads[0])
        return
    if options.peers is None:
        parser.error("--peers is required")
    if min(options.rounds, options.pages, *options.threads) < 1 or options.pages > 100:
        parser.error("--rounds, --pages and --threads must be 1 or more, and --pages at most 100")
    if max(options.threads) > (os.cpu_count() or 1):
        parser.error("RapidOCR ignores a thread count above the number of processors")
    print(f"| RapidOCR, ms a page | {' | '.join(EDITIONS.values())} |\n| --- |{' --: |' * len(EDITIONS)}")
    with tempfile.TemporaryDirectory() as folder:
        pages = render_pages(Path(folder), 1 + options.pages)
        for threads in options.threads:
            rounds = [one_round(options.peers, threads, pages) for _ in range(options.rounds)]
            ours, *others = (
                1e3
                * sum(map(min, zip(*(times[edition][1:] for times in rounds), strict=True)))
                / options.pages
                for edition in EDITIONS
            )
            cells = [f"{ours:.0f}", *(f"{other:.0f} ({other / ours:.2f}x)" for other in others)]
            print(f"| {threads} thread{'s' * (threads > 1)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
