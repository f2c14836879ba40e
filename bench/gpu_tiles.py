"""Time candidate GEMM tiles on the first GPU, and fit the costs in `runtime/gpu/tiling.py`.

Prints the best tile of each shape, and then the tables to put in that module. The timings are kept in the
JSON file that is named, and are read from it if it exists.
"""

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from scipy.optimize import nnls

from yuloh._engine.base.dtypes import FLOAT32
from yuloh._engine.ir.schema import using
from yuloh._engine.kernels.gpu.gemm import Tile
from yuloh._engine.ops import ops
from yuloh._engine.runtime.gpu import tiling
from yuloh._engine.runtime.gpu.backend import GpuBackend
from yuloh._engine.runtime.gpu.device import Address, Device
from yuloh._engine.runtime.gpu.driver import open_device
from yuloh._engine.runtime.gpu.plan import Segment, commands_of
from yuloh._engine.runtime.gpu.planner import Launch
from yuloh._engine.runtime.planning.views import Buffer, View, dense_strides

CANDIDATES = [
    Tile(128, 128, 16, 8, 8, 1, 2, 2),
    Tile(128, 128, 8, 8, 8, 1, 4, 2),
    Tile(128, 128, 16, 16, 8, 1, 2, 2),
    Tile(128, 64, 16, 8, 8, 1, 3, 3),
    Tile(128, 64, 16, 8, 8, 1, 3, 4),
    Tile(64, 128, 16, 8, 8, 1, 3, 3),
    Tile(64, 64, 16, 8, 4, 1, 4, 4),
    Tile(64, 64, 16, 8, 8, 2, 4, 3),
    Tile(64, 64, 32, 8, 8, 4, 2, 2),
    Tile(64, 64, 32, 8, 4, 2, 2, 2),
    Tile(64, 64, 32, 8, 8, 2, 2, 3),
    Tile(32, 64, 32, 8, 4, 4, 3, 2),
    Tile(32, 64, 32, 8, 8, 4, 3, 3),
    Tile(64, 32, 32, 8, 4, 4, 3, 2),
    Tile(32, 32, 32, 4, 4, 4, 4, 3),
    Tile(32, 32, 32, 8, 4, 4, 4, 4),
    Tile(32, 32, 64, 8, 4, 8, 2, 2),
    Tile(128, 32, 16, 8, 4, 1, 3, 4),
    Tile(64, 32, 16, 4, 4, 1, 4, 6),
    Tile(16, 32, 64, 4, 4, 8, 3, 3),
]

# Each is (images, pixels on a side, channels, filters, taps on a side).
SHAPES = [
    *(
        (batch, side, *layer)
        for batch in (1, 32)
        for side, width in ((56, 64), (28, 128), (14, 256), (7, 512))
        for layer in ((width, width, 3), (width, 4 * width, 1), (4 * width, width, 1))
    ),
    *(
        (rows, 1, *layer, 1)
        for rows in (128, 512, 4096)
        for layer in ((768, 768), (768, 2304), (768, 3072), (3072, 768))
    ),
    *((1, side, width, width, 1) for side, width in ((160, 48), (80, 96), (40, 192), (20, 384), (54, 240))),
    *((rows, 1, *layer, 1) for rows, *layer in ((1, 2048, 1000), (1, 96, 24), (240, 120, 360))),
    *((1536, 1, *layer, 1) for layer in ((64, 128), (128, 64))),
    *((1, 320, 16, 32, 1), (1, 160, 96, 24, 3), (1, 112, 4, 64, 7)),
]
REGION = 1 << 28  # bytes each for inputs, for weights and for results


class Bench:
    def __init__(self, device: Device) -> None:
        self.backend, self._queue, self._memory = (
            GpuBackend(device),
            device.queue(),
            device.allocate(3 * REGION),
        )
        self._filters: dict[tuple[int, ...], Any] = {}
        noise = np.random.default_rng(0).standard_normal(2 * REGION // 4, np.float32)
        self._queue.upload(self._memory.ptr, noise)
        self._queue.wait()

    def plan(self, shape: Sequence[int], tile: Tile, parts: int) -> list[Launch]:
        images, side, channels, filters, taps = shape
        planner, x_shape = self.backend.planner(), (images, side, side, channels)
        key = (filters, channels, taps, taps)
        filter = planner.weight(self._filters.setdefault(key, np.zeros(key, np.float32)))
        with using(planner), mock.patch.object(tiling, "choose_tiling", lambda *sizes: (tile, parts)):
            x = View(x_shape, FLOAT32, Buffer(slot=1), dense_strides(x_shape))
            ops.conv2d(x, filter, paddings=[taps // 2] * 2, data_format="NHWC")
        planner.place()
        return planner.steps

    def microseconds(self, launches: list[Launch], repeats: int) -> float:
        """Each repeat has weights of its own, since a model's do not stay in the GPU's cache."""
        functions, commands = self.backend.functions(launches), []
        segment = Segment(launches, functions, checks=[], feeds=[], host_step=None)
        for repeat in range(repeats):

            def address_of(view: View, repeat: int = repeat) -> Address:
                if view.buffer.constant is not None:
                    return Address(self._memory.ptr + REGION + REGION // 1024 // repeats * 1024 * repeat)
                return Address(self._memory.ptr + (0 if view.buffer.slot else 2 * REGION + view.buffer.start))

            commands += commands_of(segment, address_of)
        replay, times = self._queue.record(commands), []
        for _ in range(3):
            start = time.perf_counter()
            replay()
            replay()
            self._queue.wait()
            times.append(time.perf_counter() - start)
        return 1e6 * min(times) / (2 * repeats)


def measure(device: Device) -> Iterator[dict[str, Any]]:
    bench, processors = Bench(device), device.target.processors
    variants = (bench.plan((1, 8, 64, 64, taps), tile, 2) for tile in CANDIDATES for taps in (1, 3))
    bench.backend.functions([launch for launches in variants for launch in launches])
    for shape in SHAPES:
        images, side, channels, columns, taps = shape
        rows, depth, times = images * side**2, channels * taps**2, []
        for index, tile in enumerate(CANDIDATES):
            tiles = -(-rows // tile.rows) * -(-columns // tile.columns)
            for parts in tiling.part_counts(depth):
                if parts == 1 or processors // 4 <= tiles * parts <= 8 * processors:
                    repeats = 3 if rows * columns * depth > 1e9 else 24
                    times.append((bench.microseconds(bench.plan(shape, tile, parts), repeats), index, parts))
        best, index, parts = min(times)
        rate = 2e-6 * rows * columns * depth / best
        choice = f"{CANDIDATES[index][:]} / {parts}"
        print(f"{rows} x {columns} x {depth}: {best:.1f} us, {rate:.0f} TFLOP/s, {choice}")
        yield {"processors": processors, "sizes": (rows, columns, depth), "times": sorted(times)}


def fit(records: Sequence[dict[str, Any]], count: int) -> tuple[dict[Tile, Any], Any]:
    """Fit every candidate's costs, and keep the `count` tiles with which the formula chooses best."""
    terms, equations, targets = [], [], []
    for record in records:
        (rows, columns, depth), processors = record["sizes"], record["processors"]
        terms.append(np.zeros((len(record["times"]), 4 * len(CANDIDATES) + 2)))
        for line, (taken, index, parts) in zip(terms[-1], record["times"], strict=True):
            tile = CANDIDATES[index]
            line[4 * index : 4 * index + 4] = tiling.tile_terms(
                tile, parts, processors, 1, rows, columns, depth
            )
            line[-2:] = tiling.part_terms(parts, processors, rows * columns)
            weight = min(1, 1.3 * record["times"][0][0] / taken) ** 2  # poor choices need only look poor
            equations.append(line / taken * weight)
            targets.append(weight)
    costs = nnls(np.array(equations), np.array(targets))[0]
    rankings = [
        [record["times"][position] for position in np.argsort(own @ costs)]
        for record, own in zip(records, terms, strict=True)
    ]

    def slowdown(kept: Sequence[int]) -> float:
        chosen = (next(taken for taken, index, _ in ranking if index in kept) for ranking in rankings)
        return np.mean([taken / record["times"][0][0] for taken, record in zip(chosen, records, strict=True)])

    kept: list[int] = []
    for _ in range(3 * count):  # add the most useful tile, and then reconsider each in turn
        kept = kept[1:] if len(kept) == count else kept
        others = (index for index in range(len(CANDIDATES)) if index not in kept)
        kept.append(min(others, key=lambda index: slowdown([*kept, index])))
    print(f"The formula's choices take {slowdown(kept):.3f} times as long as the best, on average.")
    rounded = [float(f"{cost:.3g}") for cost in costs]
    tiles = {CANDIDATES[index]: tuple(rounded[4 * index : 4 * index + 4]) for index in sorted(kept)}
    return tiles, tuple(rounded[-2:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timings", type=Path)
    parser.add_argument("--tiles", type=int, default=6, help="how many to keep; each costs compile time")
    args = parser.parse_args()
    if not args.timings.exists():
        args.timings.write_text(json.dumps(list(measure(open_device(0)))))
    tiles, part_costs = fit(json.loads(args.timings.read_text()), args.tiles)
    lines = (f"    Tile{tile[:]}: {costs}," for tile, costs in tiles.items())
    print("TILES = {", *lines, "}", f"PART_COSTS = {part_costs}", sep="\n")


if __name__ == "__main__":
    main()
