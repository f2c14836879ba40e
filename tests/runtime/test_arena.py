import itertools

import numpy as np
import pytest

from yuloh._engine.runtime.planning import storage
from yuloh._engine.runtime.planning.arena import ALIGNMENT, place_buffers
from yuloh._engine.runtime.planning.views import Buffer

MB = 1 << 20


def buffer(size, first_use, last_use):
    made = Buffer(size)
    made.first_use, made.last_use = first_use, last_use
    return made


@pytest.mark.parametrize("seed", range(20))
def test_buffers_that_live_at_once_never_meet(seed):
    rng = np.random.default_rng(seed)
    sizes, firsts, spans = (rng.integers(0, top, 60).tolist() for top in (4 << seed + 4, 50, 12))
    buffers = [
        buffer(size, first, first + span) for size, first, span in zip(sizes, firsts, spans, strict=True)
    ]
    size = place_buffers(buffers)
    assert all(item.start % ALIGNMENT == 0 and item.start + item.size <= size for item in buffers)
    for a, b in itertools.combinations(buffers, 2):
        if max(a.first_use, b.first_use) <= min(a.last_use, b.last_use):
            assert max(a.start, b.start) >= min(a.start + a.size, b.start + b.size)


def test_a_small_buffer_that_lives_long_does_not_split_the_arena():
    assert place_buffers([buffer(4 * MB, 0, 1), buffer(MB, 1, 3), buffer(8 * MB, 2, 3)]) == 9 * MB


def test_packed_weights_are_aligned_and_keep_their_values(monkeypatch):
    monkeypatch.setattr(storage, "_SLAB", 8 * MB)
    store, sizes = storage.WeightStore(), [3, MB, 0, 1001, 900_001, 2 * MB, 700_003, 800_000, 5]
    copies = [store.copy(np.full((size, 1), size, np.float32)) for size in sizes]
    for size, copy in zip(sizes, copies, strict=True):
        assert copy.shape == (size, 1) and (copy == size).all() and not (size and copy.ctypes.data % 64)
    assert copies[3].ctypes.data == copies[1].ctypes.data + 4 * MB
