"""Writing a graph as a ProgramDesc.

`forms` says how an op is spelled as steps, which are legacy ops on the graph's values. What has no form is
restated by `substitutes` or decomposed. `planning` keeps the steps that are needed, and `assembly` names
their variables.
"""

from __future__ import annotations

import functools
import pickle

from ....base.dtypes import Array
from ....base.errors import ExportError
from ....ir import Graph
from ....passes.lowering import lower
from . import arithmetic, indexing, layers, mirrored, movement, sequences  # noqa: F401  (these fill the table of forms)
from .assembly import Assembler
from .forms import refusal
from .planning import Unavailable, plan_graph
from .substitutes import substitutes

__all__ = ["write_program"]


def write_program(graph: Graph, version: int) -> tuple[bytes, dict[str, Array], bytes]:
    """Return the program in the format of Paddle 1 or 2, its parameters, and their `.pdiparams.info`."""
    target, avoided = f"the {version}.x format", dict[str, str]()
    while True:
        lowered = lower(
            graph, target, functools.partial(refusal, version, avoided), substitutes(version), version > 1
        )
        try:
            plan = plan_graph(lowered, version)
            break
        except Unavailable as error:
            # The op's decomposition may give the result that its legacy form does not.
            if error.reasons.keys() <= avoided.keys():
                raise ExportError(target, error.reasons) from None
            avoided |= error.reasons
    assembler = Assembler(lowered, version)
    program = assembler.assemble(plan)
    return program, assembler.parameters, pickle.dumps(assembler.info, protocol=2)
