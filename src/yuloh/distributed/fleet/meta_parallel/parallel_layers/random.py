"""The tracker of random sequences, under its other path."""

from ...layers.mpu.random import RNGStatesTracker, dropout, get_rng_state_tracker, model_parallel_random_seed

__all__ = ["RNGStatesTracker", "dropout", "get_rng_state_tracker", "model_parallel_random_seed"]
