"""Show how time and memory follow the work, in the predictor and in eager mode, and print Markdown tables.

The first table takes each network to ten times the batch and ten times the image area. Its memory is the
peak of what Python and NumPy allocate for a run, beyond the network. The second follows a process's resident
memory through 1,000 different shapes. The status is 1 if memory grows too much. Run nothing else meanwhile.
"""

import argparse
import gc
import json
import os
import resource
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
from measure import load_predictor
from processes import clean_environment, peak_mb, thread_variables

# A shape, and one with ten times its area.
SHAPES = {
    "det": ((1, 3, 256, 256), (1, 3, 640, 1024)),
    "rec": ((2, 3, 48, 320), (2, 3, 48, 3200)),
    "cls": ((6, 3, 48, 192), (6, 3, 48, 1920)),
    "eager": ((4, 3, 64, 64), (4, 3, 160, 256)),
}
TITLES = {
    "det": "PP-OCRv4 det",
    "rec": "PP-OCRv4 rec",
    "cls": "PP-OCRv4 cls",
    "eager": "Eager training step",
}
MARKS = (250, 500, 750, 1000)  # counts of shapes
MOST_GROWTH = 15  # of memory, for ten times the work
MOST_DRIFT = 1.05  # of resident memory, from the first mark to any other


def load(name: str) -> Callable[[Any], Any]:
    if name != "eager":
        return load_predictor("yuloh", name, 1)
    import yuloh as paddle
    from yuloh import nn

    paddle.seed(0)
    network = nn.Sequential(
        *(nn.Conv2D(3, 16, 3, padding=1), nn.BatchNorm2D(16), nn.ReLU(), nn.MaxPool2D(2)),
        *(nn.Conv2D(16, 16, 3, padding=1, groups=16), nn.Conv2D(16, 32, 1), nn.Hardswish()),
        *(nn.AdaptiveAvgPool2D(1), nn.Flatten(), nn.Linear(32, 10)),
    )
    optimizer = paddle.optimizer.Momentum(1e-3, parameters=network.parameters())

    def step(images: Any) -> None:
        labels = paddle.to_tensor(np.arange(len(images)) % 10)
        nn.functional.cross_entropy(network(paddle.to_tensor(images)), labels).backward()
        optimizer.step()
        optimizer.clear_grad()

    return step


def images(shape: tuple[int, ...]) -> Any:
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def shapes_of(name: str) -> list[tuple[int, ...]]:
    (batch, *rest), wide = SHAPES[name]
    return [(batch, *rest), (10 * batch, *rest), wide]


def times(name: str) -> list[float]:
    """The shapes take turns, so that a slow spell of the machine falls on all of them."""
    run, batches = load(name), [*map(images, shapes_of(name))]
    best = [float("inf")] * len(batches)
    for _ in range(4):
        for index, batch in enumerate(batches):
            for _ in range(1 if index else 4):
                start = time.process_time()
                run(batch)
                best[index] = min(best[index], 1e3 * (time.process_time() - start))
    return best


def peak(name: str, index: int) -> float:
    run, batch = load(name), images(shapes_of(name)[index])
    run(images((2, 3, 64, 64) if name == "det" else (2, 3, 48, 32)))  # loads kernels and packs weights
    tracemalloc.start()
    run(batch)
    return tracemalloc.get_traced_memory()[1] / 2**20


def resident() -> float:
    """In MB. Where the system does not say, the peak stands in for it."""
    if os.path.exists("/proc/self/statm"):
        with open("/proc/self/statm") as file:
            return int(file.read().split()[1]) * resource.getpagesize() / 2**20
    return peak_mb()


def drift(name: str) -> list[float]:
    """Return the resident memory at each mark, and then the milliseconds that a new shape took."""
    if name == "eager":
        shapes = [(2, 3, height, width) for height in range(48, 73) for width in range(48, 88)]
    else:
        shapes = [(batch, 3, 48, width) for batch in (1, 2) for width in range(16, 516)]
    run, figures, start = load(name), [], time.process_time()
    order = [shapes[-1], *map(tuple, np.random.default_rng(0).permutation(shapes[:-1]).tolist())]
    for count, shape in enumerate(order, 1):
        run(images(shape))
        if count in MARKS:
            gc.collect()
            figures.append(resident())
    return [*figures, 1e3 * (time.process_time() - start) / len(order)]


def measured(function: Callable[..., Any], *args: Any) -> Any:
    """Call one of the functions above in a new process, on one thread."""
    environment = clean_environment() | thread_variables(1)
    command = [sys.executable, __file__, "--call", json.dumps([function.__name__, *args])]
    return json.loads(subprocess.check_output(command, env=environment))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--call", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.call:
        function, *args = options.call
        print(json.dumps({"times": times, "peak": peak, "drift": drift}[function](*args)))
        return
    faults = []
    print_row("1 thread", "Base", "10x the batch", "10x the area")
    print_row("---", *["--:"] * 3)
    for name in options.networks:
        figures = {"ms": measured(times, name), "MB": [measured(peak, name, index) for index in range(3)]}
        for unit, (base, *larger) in figures.items():
            title = f"{TITLES[name]} {'x'.join(map(str, SHAPES[name][0]))}, {unit}"
            print_row(title, f"{base:.1f}", *(f"{value:.1f} ({value / base:.1f}x)" for value in larger))
            faults += [title] * (unit == "MB" and max(larger) > MOST_GROWTH * base)
    print()
    print_row("Resident MB after", *(f"{count} shapes" for count in MARKS), "ms a shape")
    print_row("---", *["--:"] * (len(MARKS) + 1))
    for name in (name for name in ("rec", "eager") if name in options.networks):
        *marks, milliseconds = measured(drift, name)
        print_row(TITLES[name], *(f"{mark:.0f}" for mark in marks), f"{milliseconds:.1f}")
        faults += [f"{TITLES[name]}, resident MB"] * (max(marks) > MOST_DRIFT * marks[0])
    if faults:
        sys.exit(f"These grow too much: {'; '.join(faults)}.")


if __name__ == "__main__":
    main()
