"""Seeding, under the module name that programs import."""

from ._random import get_cuda_rng_state, get_rng_state, seed, set_cuda_rng_state, set_rng_state

__all__ = ["get_cuda_rng_state", "get_rng_state", "seed", "set_cuda_rng_state", "set_rng_state"]

_manual_program_seed = seed  # static programs draw from the same generator
