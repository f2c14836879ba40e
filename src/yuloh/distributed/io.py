"""Saving and loading the variables of a parameter server's program, which is not supported."""

from typing import Any

from ._refusals import PARAMETER_SERVER, refused_function

__all__ = ["is_persistable", "load_inference_model_distributed", "load_persistables", "save_persistables"]

load_inference_model_distributed = refused_function("load_inference_model_distributed", PARAMETER_SERVER)
load_persistables = refused_function("load_persistables", PARAMETER_SERVER)
save_persistables = refused_function("save_persistables", PARAMETER_SERVER)


def is_persistable(var: Any) -> bool:
    """Return whether a variable keeps its value between runs."""
    return bool(var.persistable)
