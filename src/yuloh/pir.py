"""The classes of Paddle 3's static programs, for `isinstance` and annotations."""

from .static import Program
from .static import Variable as Value
from .static._program import Block

__all__ = ["Block", "Program", "Value"]
