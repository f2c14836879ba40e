"""Plans a whole model for fixed shapes, as tables of kernel calls that need no Python to run."""

from .program import Program, freeze
from .tables import Constants, Table

__all__ = ["Constants", "Program", "Table", "freeze"]
