"""Where Paddle keeps the declarations of inputs."""

from ..jit._input_spec import InputSpec
from ._variables import data

__all__ = ["InputSpec", "data"]
