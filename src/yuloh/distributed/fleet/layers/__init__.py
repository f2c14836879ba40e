"""Layers whose weights are shared out among ranks."""

from . import mpu

__all__ = ["mpu"]
