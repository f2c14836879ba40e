"""Sound: files, spectral features and datasets."""

from . import backends, datasets, features, functional
from .backends.wave_backend import info, load, save

__all__ = ["backends", "datasets", "features", "functional", "info", "load", "save"]
