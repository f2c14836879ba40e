"""The kernels of deformable convolution and region pooling against the reference, on seeded random shapes."""

import numpy as np
import pytest

from tests.kernels.drawing import Draw
from tests.support.programs import assert_paths_agree
from yuloh._engine.eager.parts import tuned_parts
from yuloh._engine.ops import ops, regions


@pytest.mark.parametrize("seed", range(6))
def test_sampling_and_its_gradient(seed):
    draw = Draw(seed)
    images, parts, kernel, grid = draw.size(1, 3), draw.size(1, 3), draw.sizes(2, 1, 3), draw.sizes(2, 1, 7)
    x, shifts = (
        draw.tensor(images, parts * draw.pick(3, 16, 24), *draw.sizes(2, 1, 9)),
        parts * np.prod(kernel),
    )
    offset = np.round(8 * draw.weights(images, 2 * shifts, *grid)) / 4  # many are whole pixels
    offset.flat[:2] = np.nan, 1e30
    masks = [draw.tensor(images, shifts, *grid)] if seed % 2 else []
    window = kernel, draw.sizes(2, 1, 2), draw.sizes(2, 0, 2), draw.sizes(2, 1, 2), parts

    def both(x, offset, mask=None):
        taps = ops.deformable_taps(x, offset, mask, *window)
        return taps, *ops.deformable_taps_grad(x, offset, mask, taps, *window)

    assert_paths_agree(both, x, offset, *masks, backend=draw.backend)


@pytest.mark.parametrize("seed", range(4))
def test_pooling_over_bins_and_its_gradient(seed):
    draw, planes = Draw(seed), [None, 2][seed % 2]
    x = np.round(2 * draw.tensor(2, 24 if planes else draw.pick(3, 32), 9, 11))  # with ties
    x[0, 0, 4, 4], x[1, 1] = np.nan, -np.inf
    boxes, counts = 8 + 12 * draw.weights(48, 4), np.array([20, 28])
    bins = regions._bins(
        ops.roi_pool, x, boxes, counts, 0.5, pooled_height=3, pooled_width=4, output_channels=planes
    )
    grad = draw.tensor(*bins.result_shape(x))
    for part, more in ((regions.pool_bins, ()), (regions.spread_bins, (grad,))):
        with tuned_parts(False), np.errstate(all="ignore"):
            expected = part(x, bins, *more)
        np.testing.assert_allclose(part._tuned(x, bins, *more), expected, 1e-6, 1e-6)
