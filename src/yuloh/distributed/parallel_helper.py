"""Whether this process has joined its job, under the name that older toolkits ask by."""

from ._groups import is_initialized as _is_parallel_ctx_initialized

__all__ = ["_is_parallel_ctx_initialized"]
