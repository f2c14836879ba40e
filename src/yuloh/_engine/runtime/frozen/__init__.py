"""Plans a whole model for fixed shapes, as tables of kernel calls that need no Python to run."""

from .program import Program, Table, freeze

__all__ = ["Program", "Table", "freeze"]
