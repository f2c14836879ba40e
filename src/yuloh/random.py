"""What PyTorch keeps in `torch.random`."""

from .device._generator import generator as _generator

__all__ = ["initial_seed"]


def initial_seed() -> int:
    """Return the seed that the random numbers started from."""
    return _generator.initial_seed()
