"""Rewrites a function's source, so that its control flow can depend on traced tensors.

`compiling` finds the source, and `jumps`, `statements` and `expressions` turn it into calls of the names in
`runtime`. Those run plain Python until a condition is traced. Then `state` finds what each path changes, and
`forms` turns that into the tensors that a graph's `if` or `while` carries.
"""

from ...tensor._capturing import set_converter
from .calls import converted, followed
from .ownership import ignore_module, not_to_static

__all__ = ["converted", "ignore_module", "not_to_static"]

set_converter(followed)
