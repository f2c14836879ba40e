"""Another name for `core`."""

import sys

from . import core

sys.modules[__name__] = core
