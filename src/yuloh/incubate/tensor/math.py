"""The segment reductions of `geometric`, under their older path."""

from ...geometric import segment_max, segment_mean, segment_min, segment_sum

__all__ = ["segment_max", "segment_mean", "segment_min", "segment_sum"]
