"""The functions that layers are made of. Each module lists its public names in `__all__`."""

# ruff: noqa: F403
from ..._absent import explain_absent_names as _explain_absent_names
from ._sparse_attention import *
from .activation import *
from .common import *
from .conv import *
from .distance import *
from .extension import *
from .flash_attention import *
from .input import *
from .loss import *
from .norm import *
from .pooling import *
from .sdpa import *
from .vision import *

_explain_absent_names(globals())
