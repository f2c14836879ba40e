"""`python -m paddle.distributed.launch`: run a script as the ranks of a job."""

from ._command import launch

__all__ = ["launch"]
