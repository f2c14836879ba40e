"""ProgramDesc models, whose legacy ops are translated to Paddle 3's by a table of rules.

`table` says how to write a rule, `call` is what a rule sees, and `translator` applies the rules. Every other
module holds the rules of one family of ops. The package `writing` goes the other way.
"""

import importlib
import pkgutil

from .translator import read_graph

__all__ = ["read_graph"]

for _module in pkgutil.iter_modules(__path__, f"{__name__}."):
    if not _module.ispkg:
        importlib.import_module(_module.name)
