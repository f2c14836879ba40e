"""The random-shape tests of the CPU's kernels, on the GPU's."""

import numpy as np
import pytest

from tests.gpu.drawing import SEEDS, draw_for
from tests.kernels import test_random_shapes as shared
from tests.support.programs import assert_paths_agree
from yuloh._engine.ops import ops
from yuloh._engine.runtime.gpu import tiling

CHECKS = [function for name, function in vars(shared).items() if name.startswith("test_")]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__.removeprefix("test_"))
def test_kernels_match_the_reference(check, seed):
    check(draw_for(seed))


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 8 or 1])
@pytest.mark.parametrize("tile", tiling.TILES, ids=lambda tile: "-".join(map(str, tile)))
def test_every_tile_on_aligned_images(tile, seed, monkeypatch):
    draw = draw_for(seed + list(tiling.TILES).index(tile))
    parts = draw.pick(1, 3)
    monkeypatch.setattr(tiling, "choose_tiling", lambda *sizes: (tile, parts))
    x = draw.weights(2, *draw.sizes(2, 7, 12), 4 * draw.size(3, 9))
    filter = draw.weights(4 * draw.size(1, 40), x.shape[-1], *draw.pick((3, 3), (3, 3), (1, 1)))
    paddings = [size // 2 for size in filter.shape[2:]]
    draw.check(lambda x: ops.conv2d(x, filter, paddings=paddings, data_format="NHWC"), x, axis=-1)


@pytest.mark.parametrize("seed", SEEDS)
def test_gather_and_embedding(seed):
    draw = draw_for(seed)
    dtype = draw.pick("float32", "float16", "int64", "bool", "complex128")
    x = (draw.tensor(*draw.sizes(2, 2, 9), draw.pick(8, draw.size(1, 9))) * 9).astype(dtype)
    axis, table = draw.size(0, 2), draw.weights(9, draw.pick(12, 5))
    index = draw.random.randint(-x.shape[axis], x.shape[axis], draw.pick(3, 5000))
    index = index.astype(draw.pick(np.int32, np.int64))

    def program(x, index):
        return ops.gather(x, index, axis), ops.embedding(ops.maximum(index, -index - 1), table, 1)

    assert_paths_agree(program, x, index, backend=draw.backend, tolerance=0)


@pytest.mark.parametrize("seed", SEEDS)
def test_long_rows_and_other_dtypes(seed):
    draw = draw_for(seed)
    x = draw.tensor(draw.size(1, 40), draw.pick(768, draw.size(130, 7000)))
    dtype = draw.pick("int32", "int64", "float64")

    def program(x):
        wide = ops.cast(x * 100.0, dtype)
        return ops.softmax(x, -1), ops.layer_norm(x)[0], ops.sum(wide, [1]), ops.max(wide, [0]), ops.min(wide)

    assert_paths_agree(program, x, backend=draw.backend)


@pytest.mark.parametrize("seed", SEEDS)
def test_positions_of_extremes(seed):
    draw = draw_for(seed)
    x = draw.tensor(*draw.sizes(2, 1, 9), draw.size(1, 1500)).round()  # so that there are ties
    x[x == 1] = np.nan
    axis, dtype = draw.size(-1, 2), draw.pick("int32", "int64")

    def program(x):
        return ops.argmax(x, axis, dtype=dtype), ops.argmin(x, axis, True), ops.argmax(x, 0, flatten=True)

    assert_paths_agree(program, x, backend=draw.backend)
