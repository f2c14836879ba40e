"""Functions of three tensors."""

from __future__ import annotations

from ..tensor._sparse import SparseTensor
from ..tensor._tensor import Tensor
from .binary import add, matmul, multiply


def addmm(
    input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0, name: str | None = None
) -> Tensor:
    """Return `beta * input + alpha * matmul(x, y)`, which is sparse if all three tensors are."""
    product = matmul(x, y)
    if isinstance(input, SparseTensor) and isinstance(product, SparseTensor):
        return add(multiply(input, beta), multiply(product, alpha))
    return beta * input.to_dense() + alpha * product.to_dense()
