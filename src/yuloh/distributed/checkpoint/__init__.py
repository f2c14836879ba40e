"""Checkpoints that a job's ranks write together, and that load at another number of ranks."""

from ._loading import load_merged_state_dict, load_state_dict
from ._saving import save_state_dict

__all__ = ["load_merged_state_dict", "load_state_dict", "save_state_dict"]
