"""The random generator's state as Paddle pickles it, so that either resumes from the other's checkpoint.

Paddle's is a device, a seed, an offset, and the text of a Mersenne Twister's words and position. The two
generators differ, so a state that crosses over starts new numbers, and only one that stays repeats its own.
"""

from __future__ import annotations

import pickle
import zlib
from typing import Any

from .._engine.base.generator import State, words
from ..device._generator import GeneratorState

MODULE, NAME = "paddle.base.libpaddle", "GeneratorState"
_TWISTER_WORDS = 312


def _twister(seed: int, offset: int) -> bytes:
    numbers = [*words(State(seed, offset), _TWISTER_WORDS).tolist(), _TWISTER_WORDS]
    return " ".join(map(str, numbers)).encode()


def fields_of(state: GeneratorState) -> tuple[int, int, int, list[int]]:
    return -1, state.seed % 2**64, state.offset, list(_twister(*state))


class PendingState:
    """Stands for Paddle's class until its fields arrive."""

    def finish(self, fields: Any) -> GeneratorState:
        if type(fields) is not tuple or [*map(type, fields)] != [int, int, int, list] or fields[2] < 0:
            raise pickle.UnpicklingError("a random generator's state is damaged")
        _, seed, offset, characters = fields
        # Paddle's offset stays 0 on a CPU, and a run that resumed there would repeat its first draws.
        is_ours = bytes(characters) == _twister(seed, offset)
        return GeneratorState(seed, offset if is_ours else zlib.crc32(bytes(characters)) << 24)
