"""Products of a few rows with packed weights, whose speed is that of reading the weights.

A core reads memory about a quarter faster from several places at once, so several panels go side by side.
"""

from __future__ import annotations

from ...base.dtypes import FLOAT32
from .. import lang
from ..elements import Epilogue
from .epilogue import Output
from .gemm import Tile, vector_columns
from .kernel import Call, Floats, Kernel, Size


def streams_for(tile: Tile, rows: int) -> int:
    """Return how many panels have room for their sums in registers, up to as many as help."""
    return min(tile.rows // rows, 4)


@Kernel
def thin_gemm(
    call: Call,
    left: Floats,
    right: Floats,
    row_stride: Size,
    depth: Size,
    piece_length: Size,
    columns: Size,
    *,
    rows: int,
    tile: Tile,
    epilogue: Epilogue,
) -> None:
    """Each item is as many panels as there are streams. The last steps back to overlap the one before."""
    output, streams, width, lanes = Output(call, epilogue), streams_for(tile, rows), tile.width, tile.lanes
    cells = [(s, v, row) for s in range(streams) for v in range(tile.vectors) for row in range(rows)]
    totals, zero = lang.local_array(FLOAT32, len(cells) * lanes), lang.constant(0, lang.Type(FLOAT32, lanes))
    for item in call.items():
        first = lang.minimum(item * streams, (columns + (width - 1)) // width - streams)
        panels = [right + (first + stream) * depth * width for stream in range(streams)]
        for start in lang.loop(0, depth, piece_length):
            sums = {cell: lang.Variable(zero) for cell in cells}
            for at in lang.loop(start, lang.minimum(start + piece_length, depth)):
                elements = [lang.splat(lang.load(left + row * row_stride + at), lanes) for row in range(rows)]
                for (stream, vector, row), total in sums.items():
                    weight = lang.load(panels[stream] + at * width + vector * lanes, lanes)
                    total.value = lang.fma(elements[row], weight, total.value)
            with lang.when(start > 0):
                for index, total in enumerate(sums.values()):
                    total.value += lang.load(totals + index * lanes, lanes)
            for index, total in enumerate(sums.values()):
                lang.store(totals + index * lanes, total.value)
        for panel in lang.loop(streams):
            for vector, column in enumerate(vector_columns((first + panel) * width, columns, tile)):
                kept = totals + (panel * tile.vectors + vector) * (rows * lanes)
                results = [lang.load(kept + row * lanes, lanes) for row in range(rows)]
                output.write([lang.constant(row, lang.INDEX) for row in range(rows)], column, results)


@thin_gemm.flops
def _thin_gemm_flops(elements: int, depth: int) -> int:
    return 2 * elements * depth
