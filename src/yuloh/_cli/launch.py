"""`yuloh launch`: run a script as the ranks of a job, in which `import paddle` gives yuloh."""

from __future__ import annotations

from argparse import Namespace

from .._compat.alias import aliased_environment
from ..distributed.launch import _command


def main(options: Namespace) -> int:
    return _command.main(options.arguments, aliased_environment())
