"""Sampling parts of a graph."""

from .neighbors import sample_neighbors, weighted_sample_neighbors

__all__ = ["sample_neighbors", "weighted_sample_neighbors"]
