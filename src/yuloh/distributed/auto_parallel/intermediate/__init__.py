"""Plans for spreading a model. They are not supported."""

from . import parallelize

__all__ = ["parallelize"]
