"""The order in which a stage runs its micro-batches forward and backward."""

from __future__ import annotations

from typing import NamedTuple


class Turn(NamedTuple):
    is_forward: bool
    batch: int
    chunk: int  # which of the stage's runs of layers


def forward_turns(stages: int, batches: int, chunks: int) -> list[Turn]:
    """As many micro-batches as there are stages go through a chunk, before those go on to the next."""
    size = stages if batches % stages == 0 else batches
    return [
        Turn(True, batch, chunk)
        for start in range(0, batches, size)
        for chunk in range(chunks)
        for batch in range(start, start + size)
    ]


def training_turns(stage: int, stages: int, batches: int, chunks: int, alternates: bool = True) -> list[Turn]:
    """1F1B (Narayanan and others, 2021): a stage runs ahead by enough to fill the later ones, and then
    alternates. So it holds the activations of no more micro-batches than that.
    """
    forth = forward_turns(stages, batches, chunks)
    back = [Turn(False, turn.batch, chunks - 1 - turn.chunk) for turn in forth]
    later = stages - 1 - stage
    if not alternates or (chunks > 1 and batches % stages):
        ahead = len(forth)
    else:
        ahead = min(later if chunks == 1 else 2 * later + (chunks - 1) * stages, len(forth))
    steady = [turn for pair in zip(forth[ahead:], back, strict=False) for turn in pair]
    return forth[:ahead] + steady + back[len(forth) - ahead :]
