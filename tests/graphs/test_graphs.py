"""Random graphs on the tuned path against the reference. `make test-graphs` runs thousands."""

import numpy as np
import pytest

from tests.graphs.checking import check
from yuloh._engine.passes import affine
from yuloh._engine.runtime.planning import planner

SEEDS = range(24)


@pytest.mark.parametrize("seed", SEEDS)
def test_paths_agree(seed):
    check(seed)


def fold_slightly_wrong(patch):
    combine = affine._if_finite
    patch.setattr(affine, "_if_finite", lambda *args: combine(*args) * np.float32(1.0001))


def free_a_step_early(patch):
    place = planner.place_buffers

    def hasty(buffers):
        buffers = [*buffers]
        for buffer in buffers:
            buffer.last_use = max(buffer.last_use - 1, buffer.first_use)
        return place(buffers)

    patch.setattr(planner, "place_buffers", hasty)


@pytest.mark.parametrize("plant", [fold_slightly_wrong, free_a_step_early])
def test_a_planted_fault_is_found(plant, monkeypatch):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=r"(guard|tuned) path.* is out by"):
        for seed in SEEDS:
            check(seed)
