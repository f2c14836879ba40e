"""Layers, and the functions and initializers that they are made of."""

# ruff: noqa: F403
from . import attention as attention
from . import functional as functional
from . import init as init
from . import initializer as initializer
from . import modules as modules
from . import utils as utils
from .clip import *
from .decode import *
from .layer import container as _container
from .layer import layers as _layers
from .layer import loss as loss
from .layer.activation import *
from .layer.common import *
from .layer.container import *
from .layer.conv import *
from .layer.distance import *
from .layer.layers import *
from .layer.loss import *
from .layer.norm import *
from .layer.pooling import *
from .layer.rnn import *
from .layer.transformer import *
from .layer.vision import *
from .parameter import Parameter as Parameter
from .utils import spectral_norm as spectral_norm

# PyTorch's names
Module, ModuleDict, ModuleList = _layers.Layer, _container.LayerDict, _container.LayerList


def __getattr__(name: str) -> object:
    if name != "quant":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import importlib

    return importlib.import_module(f"{__name__}.quant")  # few programs need it, so it loads on first use
