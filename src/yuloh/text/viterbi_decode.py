"""The best sequence of tags under a linear-chain model."""

from __future__ import annotations

from ..nn.layer.layers import Layer
from ..tensor._ops import C
from ..tensor._tensor import Tensor


def viterbi_decode(
    potentials: Tensor,
    transition_params: Tensor,
    lengths: Tensor,
    include_bos_eos_tag: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Return each sequence's best score, and the tags that reach it, padded with zeros to the longest.

    `potentials` is [batch, steps, tags], and `transition_params[a, b]` scores tag b after tag a. With
    `include_bos_eos_tag`, its last row scores the first tag, and the row before that the last tag.
    """
    scores, path = C.viterbi_decode(potentials, transition_params, lengths, include_bos_eos_tag)
    return scores, path


class ViterbiDecoder(Layer):
    """`viterbi_decode` with fixed `transitions`."""

    def __init__(
        self, transitions: Tensor, include_bos_eos_tag: bool = True, name: str | None = None
    ) -> None:
        super().__init__()
        self.transitions, self.include_bos_eos_tag, self.name = transitions, include_bos_eos_tag, name

    def forward(self, potentials: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Return the best scores and their tags."""
        return viterbi_decode(potentials, self.transitions, lengths, self.include_bos_eos_tag)
