"""Chooses the tile of a matrix product, and how many parts to cut its inner dimension in.

The choice comes from a formula and never from a timing, so that results repeat. `bench/gpu_tiles.py` fits it.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterator

from ...kernels.gpu.gemm import Tile

# The microseconds that each of `tile_terms` costs, and each of `part_terms`, on an NVIDIA H200.
TILES = {
    Tile(64, 128, 16, 8, 8, 1, 3, 3): (0.748, 0.191, 0.933, 1.0),
    Tile(64, 64, 32, 8, 8, 2, 2, 3): (0.748, 0.243, 0.817, 0.753),
    Tile(32, 64, 32, 8, 4, 4, 3, 2): (0.365, 0.238, 0.398, 0.602),
    Tile(32, 64, 32, 8, 8, 4, 3, 3): (0.395, 0.19, 0.449, 0.701),
    Tile(32, 32, 32, 4, 4, 4, 4, 3): (0.225, 0.172, 0.0338, 0.919),
    Tile(128, 32, 16, 8, 4, 1, 3, 4): (0.393, 0.275, 0.764, 0.0),
}
PART_COSTS = (2.25, 3.88e-05)


def part_counts(depth: int) -> Iterator[int]:
    yield from (parts for parts in (1, 2, 3, 4, 5, 6, 8, 11, 16, 22, 32) if parts == 1 or depth >= 32 * parts)
    yield from (parts for parts in (64, 128, 256) if depth >= 256 * parts)  # a gradient's sum over pixels


def part_depth(tile: Tile, parts: int, depth: int) -> int:
    """Return the length of each part but the last, which is a whole number of slabs."""
    return -(-depth // (parts * tile.depth)) * tile.depth


def tile_terms(
    tile: Tile, parts: int, processors: int, products: int, rows: int, columns: int, depth: int
) -> tuple[int, ...]:
    """Count the work of the busiest processor. Its blocks share its arithmetic, and wait in waves."""
    length = part_depth(tile, parts, depth)
    blocks = products * -(-rows // tile.rows) * -(-columns // tile.columns) * -(-depth // length)
    blocks = -(-blocks // processors)
    waves, slabs = -(-blocks // tile.resident), length // tile.depth
    return blocks * slabs, waves * slabs, blocks, waves


def part_terms(parts: int, processors: int, results: int) -> tuple[float, ...]:
    """Count the work of adding up the parts: a launch, and the elements that each processor reads."""
    return (1, parts * results / processors) if parts > 1 else (0, 0)


@functools.lru_cache(maxsize=4096)
def choose_tiling(processors: int, products: int, rows: int, columns: int, depth: int) -> tuple[Tile, int]:
    def cost(choice: tuple[Tile, int]) -> float:
        tile, parts = choice
        terms = tile_terms(tile, parts, processors, products, rows, columns, depth)
        adding = part_terms(parts, processors, products * rows * columns)
        return sum(map(operator.mul, (*terms, *adding), (*TILES[tile], *PART_COSTS)))

    return min(((tile, parts) for tile in TILES for parts in part_counts(depth)), key=cost)
