"""What remains of Paddle's first data API. The datasets themselves are in `vision.datasets`."""

from . import common

__all__ = ["common"]
