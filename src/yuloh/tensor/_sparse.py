"""Sparse tensors, and the members that convert to and from them.

COO and CSR tensors are held alike: coordinates in an array on the host, and values in a dense tensor, which
is what gradients flow through. A CSR tensor's coordinates are in the order of its rows.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._engine.base.dtypes import INT64, Array, DType
from . import _gradients
from ._arguments import dtype_of, shape_of
from ._conversions import to_tensor
from ._declare import method
from ._extracting import to_numpy
from ._ops import C
from ._printing import _Layout
from ._shapes import Size
from ._tensor import Tensor


def grouped(coordinates: Array, sizes: Sequence[int]) -> tuple[Array, Array]:
    """Return the distinct columns in row-major order, and which of them each column is."""
    if not len(coordinates):
        return coordinates[:, :1], np.zeros(coordinates.shape[1], INT64)
    if not 0 < math.prod(sizes) < 2**63:
        distinct, groups = np.unique(coordinates, axis=1, return_inverse=True)
        return distinct, groups.ravel()
    keys, groups = np.unique(np.ravel_multi_index(tuple(coordinates), sizes), return_inverse=True)
    return np.stack(np.unravel_index(keys, sizes)), groups


def beside(array: Array, other: Tensor) -> Tensor:
    return to_tensor(array, place=other.place)


def rows_of(x: Tensor, index: Array) -> Tensor:
    return C.gather(x, beside(index, x), 0)


def summed_into(count: int, index: Array, rows: Tensor) -> Tensor:
    """Return `count` rows, each the sum of those of `rows` whose `index` names it."""
    zeros = beside(np.zeros((count, *shape_of(rows)[1:]), dtype_of(rows)), rows)
    return C.index_add(zeros, beside(index, rows), rows, 0)


def flattened(coordinates: Array, sizes: Sequence[int]) -> Array:
    """Return each column's position in row-major order."""
    if not len(coordinates) or not coordinates.size:
        return np.zeros(coordinates.shape[1], INT64)
    return np.asarray(np.ravel_multi_index(tuple(coordinates), sizes))


def elements_at(x: Tensor, coordinates: Array) -> Tensor:
    sizes, rest = shape_of(x)[: len(coordinates)], shape_of(x)[len(coordinates) :]
    return rows_of(shaped(x, [math.prod(sizes), *rest]), flattened(coordinates, sizes))


def shaped(x: Tensor, shape: Sequence[int]) -> Tensor:
    """Reshape, reading a 0 in `shape` as an empty axis, where the op would copy a size."""
    if 0 in shape:
        return C.expand(C.sum(x, [], dtype_of(x)), list(shape))
    return C.reshape(x, list(shape))


def _of_values(name: str) -> Callable[..., Any]:
    return lambda self, *args, **named: getattr(Tensor, name)(self._entries, *args, **named)


def _on_values(name: str) -> Callable[..., SparseTensor]:
    return lambda self, *args, **named: self._holding(getattr(Tensor, name)(self._entries, *args, **named))


def _from_values(name: str) -> Any:
    return property(
        lambda self: getattr(self._entries, name), lambda self, value: setattr(self._entries, name, value)
    )


class SparseTensor(Tensor):
    """A tensor that stores only some of its elements. The others are 0."""

    def __init__(
        self,
        coordinates: Array,
        entries: Tensor,
        shape: Sequence[int],
        is_csr: bool,
        index_dtype: DType = INT64,
    ) -> None:
        self._coordinates, self._entries, self._sizes = coordinates, entries, tuple(map(int, shape))
        self._is_csr, self._index_dtype, self._is_coalesced = is_csr, index_dtype, False

    @property
    def _value(self) -> Any:
        raise TypeError(
            "This operation needs a dense tensor, but got a sparse one. Use the functions of paddle.sparse, "
            "or call to_dense() or values() first."
        )

    @_value.setter
    def _value(self, value: Any) -> None:
        raise TypeError("A sparse tensor cannot be overwritten with a dense one.")

    def _holding(self, entries: Tensor) -> SparseTensor:
        """Return a tensor that has other values in the same places."""
        shape = [*self._sparse_sizes, *shape_of(entries)[1:]]
        made = SparseTensor(self._coordinates, entries, shape, self._is_csr, self._index_dtype)
        made._is_coalesced = self._is_coalesced
        return made

    def _rebuilt(self, coordinates: Array, entries: Tensor, shape: Sequence[int]) -> SparseTensor:
        """Return a tensor in the same format. `coordinates` may be in any order."""
        made = SparseTensor(coordinates, entries, shape, False, self._index_dtype)
        return made.to_sparse_csr() if self._is_csr else made

    @property
    def _sparse_sizes(self) -> tuple[int, ...]:
        return self._sizes[: len(self._coordinates)]

    def _spread(self) -> SparseTensor:
        """Return the tensor with coordinates for its dense axes too."""
        if not (dense := shape_of(self._entries)[1:]):
            return self
        inner = np.indices(dense).reshape(len(dense), -1)
        parts = np.repeat(self._coordinates, inner.shape[1], 1), np.tile(inner, self.nnz())
        return self._rebuilt(np.concatenate(parts), C.flatten(self._entries, 0, -1), self._sizes)

    def _merged(self) -> SparseTensor:
        """Return the tensor with its coordinates in order, and the values of repeated ones added up."""
        if self._is_coalesced:
            return self._holding(C.assign(self._entries))
        distinct, groups = grouped(self._coordinates, self._sparse_sizes)
        if distinct.shape[1] == len(groups):
            entries = rows_of(self._entries, np.argsort(groups))
        else:
            entries = summed_into(distinct.shape[1], groups, self._entries)
        made = SparseTensor(distinct, entries, self._sizes, self._is_csr, self._index_dtype)
        made._is_coalesced = True
        return made

    shape: Any = property(lambda self: Size(self._sizes))
    ndim: Any = property(lambda self: len(self._sizes))
    size = property(lambda self: math.prod(self._sizes))
    dtype, place, device, is_cuda, is_leaf = map(
        _from_values, ("dtype", "place", "device", "is_cuda", "is_leaf")
    )
    stop_gradient, requires_grad = map(_from_values, ("stop_gradient", "requires_grad"))
    detach, clone, astype, cast, to, cpu, cuda = map(
        _on_values, ("detach", "clone", "astype", "cast", "to", "cpu", "cuda")
    )
    clear_gradient, clear_grad, retain_grads, _is_initialized = map(
        _of_values, ("clear_gradient", "clear_grad", "retain_grads", "_is_initialized")
    )
    element_size, is_floating_point, is_complex = map(
        _of_values, ("element_size", "is_floating_point", "is_complex")
    )

    def dim(self) -> int:
        return len(self._sizes)

    ndimension = dim

    def __len__(self) -> int:
        return self._sizes[0]

    @property  # type: ignore[misc]
    def grad(self) -> SparseTensor | None:  # type: ignore[override]
        """The gradient of the stored elements, as a sparse tensor with the same coordinates."""
        return None if (grad := self._entries.grad) is None else self._holding(grad)

    def backward(self, grad_tensor: Tensor | None = None, retain_graph: bool = False, **named: Any) -> None:
        """Run backward from the stored elements. `grad_tensor` may be sparse or dense."""
        grad = None if grad_tensor is None else self._sampled(grad_tensor)
        _gradients.backward(self._entries, grad, retain_graph, **named)

    def _sampled(self, other: Tensor) -> Tensor:
        """Return the elements of a tensor of the same shape, at this one's coordinates."""
        if list(other.shape) != list(self._sizes):
            raise ValueError(f"The shapes {list(other.shape)} and {list(self._sizes)} must be the same.")
        if not isinstance(other, SparseTensor):
            return elements_at(other, self._coordinates)
        if len(other._coordinates) != len(self._coordinates):
            raise ValueError(
                f"The tensors have {len(other._coordinates)} and {len(self._coordinates)} sparse axes."
            )
        if np.array_equal(other._coordinates, self._coordinates):
            return other._entries
        distinct, groups = grouped(np.hstack([self._coordinates, other._coordinates]), self._sparse_sizes)
        return rows_of(
            summed_into(distinct.shape[1], groups[self.nnz() :], other._entries), groups[: self.nnz()]
        )

    def is_sparse(self) -> bool:
        return True

    def is_dense(self) -> bool:
        return False

    def is_sparse_coo(self) -> bool:
        return not self._is_csr

    def is_sparse_csr(self) -> bool:
        return self._is_csr

    def sparse_dim(self) -> int:
        return 2 if self._is_csr else len(self._coordinates)

    def dense_dim(self) -> int:
        return len(self._sizes) - len(self._coordinates)

    def nnz(self) -> int:
        return self._coordinates.shape[1]

    def values(self) -> Tensor:
        return self._entries

    def _require_format(self, member: str, is_csr: bool) -> None:
        if self._is_csr != is_csr:
            wanted = "csr" if is_csr else "coo"
            raise TypeError(f"{member} needs a {wanted.upper()} tensor. Call to_sparse_{wanted} first.")

    def _as_index(self, array: Array) -> Tensor:
        is_narrow = array.max(initial=0) <= np.iinfo(self._index_dtype).max
        return beside(array.astype(self._index_dtype if is_narrow else INT64), self._entries)

    def indices(self) -> Tensor:
        self._require_format("indices", is_csr=False)
        return self._as_index(self._coordinates)

    def cols(self) -> Tensor:
        self._require_format("cols", is_csr=True)
        return self._as_index(self._coordinates[-1])

    def crows(self) -> Tensor:
        self._require_format("crows", is_csr=True)
        rows = self._sizes[:-1]
        counts = np.bincount(flattened(self._coordinates[:-1], rows), minlength=math.prod(rows)).reshape(rows)
        return self._as_index(np.insert(counts.cumsum(-1), 0, 0, -1).ravel())

    def is_coalesced(self) -> bool:
        self._require_format("is_coalesced", is_csr=False)
        return self._is_coalesced

    def coalesce(self, name: str | None = None) -> SparseTensor:
        return self._merged()

    def to_dense(self) -> Tensor:
        sizes = self._sparse_sizes
        return shaped(
            summed_into(math.prod(sizes), flattened(self._coordinates, sizes), self._entries), self._sizes
        )

    def to_sparse_coo(self, sparse_dim: int) -> SparseTensor:
        if not self._is_csr:
            return self
        made = self._holding(C.assign(self._entries))
        made._is_csr = False
        return made

    def to_sparse_csr(self) -> SparseTensor:
        if self._is_csr:
            return self
        if len(self._sizes) not in (2, 3):
            raise ValueError(f"A CSR tensor has 2 or 3 axes, but the shape is {list(self._sizes)}.")
        made = self._spread()._merged()
        made._is_csr = True
        return made

    def __repr__(self) -> str:
        members = ("crows", "cols", "values") if self._is_csr else ("indices", "values")
        parts = [
            f"Tensor(shape={list(self._sizes)}, dtype={self.dtype}, place={self.place}, "
            f"stop_gradient={self.stop_gradient}"
        ]
        for member in members:
            data, title = np.array(getattr(self, member)()._value.data), f"       {member}="
            parts.append(title + _Layout(data).render(data, len(title)))
        return ", \n".join(parts) + ")"

    def __format__(self, style: str) -> str:
        return object.__format__(self, style)

    def __reduce__(self) -> tuple[Any, ...]:
        """Stored pickles name `_restored` and hold these arguments, so both must keep working."""
        return _restored, (
            self._coordinates,
            self._entries,
            self._sizes,
            self._is_csr,
            self._index_dtype.name,
        )

    def __deepcopy__(self, memo: dict[int, Any]) -> SparseTensor:
        return self._holding(self._entries.__deepcopy__(memo))


def _restored(
    coordinates: Array, entries: Tensor, shape: Sequence[int], is_csr: bool, index_dtype: str
) -> Tensor:
    return SparseTensor(coordinates, entries, shape, is_csr, np.dtype(index_dtype))


@method
def to_sparse_coo(self: Tensor, sparse_dim: int) -> SparseTensor:
    """Return a COO tensor of the slices that are not all 0, indexed by the first `sparse_dim` axes."""
    shape = shape_of(self)
    if not 0 < sparse_dim <= len(shape):
        raise ValueError(f"to_sparse_coo: sparse_dim must be from 1 to {len(shape)}, but is {sparse_dim}.")
    is_stored = to_numpy(C.cast(_gradients.detach(self), "bool")).any(tuple(range(sparse_dim, len(shape))))
    coordinates = np.stack(np.nonzero(is_stored))
    made = SparseTensor(coordinates, elements_at(self, coordinates), shape, is_csr=False)
    made._is_coalesced = True
    return made


@method
def to_sparse_csr(self: Tensor) -> SparseTensor:
    """Return a matrix, or a batch of matrices, as a CSR tensor."""
    return to_sparse_coo(self, self.ndim).to_sparse_csr()


@method
def to_dense(self: Tensor) -> Tensor:
    """Return a sparse tensor with all its elements, adding up any that are stored twice."""
    return self


@method
def sparse_dim(self: Tensor) -> int:
    """Return how many axes are indexed by coordinates."""
    return 0


@method
def dense_dim(self: Tensor) -> int:
    """Return how many axes are stored whole."""
    return self.ndim


@method
def is_same_shape(self: Tensor, y: Tensor) -> bool:
    """Return whether two tensors, dense or sparse, have one shape."""
    return list(self.shape) == list(y.shape)


def _only_for_sparse(name: str, description: str) -> None:
    def refuse(self: Tensor) -> Any:
        raise TypeError(f"{name} needs a sparse tensor. Call to_sparse_coo or to_sparse_csr first.")

    refuse.__name__ = refuse.__qualname__ = name
    refuse.__doc__ = description
    method(refuse)


_only_for_sparse("nnz", "Return how many elements, or dense slices, a sparse tensor stores.")
_only_for_sparse("values", "Return the elements that a sparse tensor stores.")
_only_for_sparse("indices", "Return a COO tensor's coordinates, with a column for each of its values.")
_only_for_sparse("crows", "Return where each row of a CSR tensor starts, counted from 0 in each matrix.")
_only_for_sparse("cols", "Return the column of each of a CSR tensor's values.")
_only_for_sparse(
    "is_coalesced", "Return whether a COO tensor's coordinates are known to be sorted and distinct."
)


@method
def coalesce(self: Tensor, name: str | None = None) -> Tensor:
    """Return a sparse tensor with its coordinates sorted, and the values of repeated ones added up."""
    raise TypeError("coalesce needs a sparse tensor. Call to_sparse_coo first.")
