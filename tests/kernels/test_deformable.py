"""The kernels of deformable convolution against the reference, on seeded random shapes."""

import numpy as np
import pytest

from tests.kernels.test_random_shapes import Draw
from tests.support.programs import assert_paths_agree
from yuloh._engine.ops import ops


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
