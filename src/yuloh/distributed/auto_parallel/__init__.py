"""Paddle's auto-parallel API. Its names can be imported and derived from, and raise an error when used."""

from . import api, interface, intermediate, local_layer, moe_utils, placement_type
from .api import ProcessMesh, Strategy, get_mesh, set_mesh

__all__ = [
    "ProcessMesh",
    "Strategy",
    "api",
    "get_mesh",
    "interface",
    "intermediate",
    "local_layer",
    "moe_utils",
    "placement_type",
    "set_mesh",
]
