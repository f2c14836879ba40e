"""`save` and `load`: checkpoints in Paddle's formats."""

from .loading import load
from .saving import async_save, clear_async_save_task_queue, save

__all__ = ["async_save", "clear_async_save_task_queue", "load", "save"]
