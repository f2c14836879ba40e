"""The containers, under PyTorch's names."""

from ..layer.container import LayerDict as ModuleDict
from ..layer.container import LayerList as ModuleList
from ..layer.container import ParameterDict, ParameterList, Sequential

__all__ = ["ModuleDict", "ModuleList", "ParameterDict", "ParameterList", "Sequential"]
