"""Moving tensors between a device and the host. Each copy is finished when its function returns."""

from __future__ import annotations

from ...device import get_device
from ...tensor._tensor import Tensor


class _Loader:
    """Paddle's loader owns a stream for the copies. These use the device's one queue."""


class _FinishedCopy:
    def is_completed(self) -> bool:
        return True

    def wait(self) -> None:
        """There is nothing left to wait for."""

    cpu_wait = cuda_wait = synchronize = wait


def create_async_load() -> _Loader:
    """Return the loader that the functions below take."""
    return _Loader()


def async_offload(src_tensor: Tensor, async_load: _Loader) -> tuple[Tensor, _FinishedCopy]:
    """Return a copy of a tensor on the host, and a task to wait on."""
    return src_tensor.detach().cpu().clone(), _FinishedCopy()


def async_reload(src_tensor: Tensor, async_load: _Loader) -> tuple[Tensor, _FinishedCopy]:
    """Return a copy of a tensor on the current device, and a task to wait on."""
    return src_tensor.detach().to(get_device()).clone(), _FinishedCopy()


def async_offload_with_offset(
    src_tensor: Tensor,
    dst_tensor: Tensor,
    src_offset: int,
    dst_offset: int,
    offload_size: int,
    async_loader: _Loader,
) -> _FinishedCopy:
    """Copy `offload_size` elements from one vector into another, and return a task to wait on."""
    for vector, offset in ((src_tensor, src_offset), (dst_tensor, dst_offset)):
        if vector.ndim != 1 or not 0 <= offset <= offset + offload_size <= vector.shape[0]:
            raise ValueError(
                f"{offload_size} elements from {offset} do not lie in a vector of shape {vector.shape}."
            )
    part = src_tensor.detach()[src_offset : src_offset + offload_size]
    dst_tensor.detach()[dst_offset : dst_offset + offload_size] = part.to(dst_tensor.place)
    return _FinishedCopy()
