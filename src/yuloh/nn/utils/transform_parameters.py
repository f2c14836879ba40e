"""Treating parameters as one vector."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ..._engine import eager
from ..._engine.eager import placement
from ..._engine.ir.schema import using
from ...tensor._ops import C, from_numpy
from ...tensor._tensor import Tensor


def parameters_to_vector(parameters: Iterable[Tensor], name: str | None = None) -> Tensor:
    """Return a copy of the parameters' elements, end to end. It is a new leaf: no gradient flows back."""
    arrays = [parameter._value.data.ravel() for parameter in parameters]
    if placement.device_among(arrays):
        if len({data.dtype for data in arrays}) > 1:
            raise TypeError("parameters_to_vector: the parameters must have one dtype.")
        with using(None):
            vector = C.concat([*map(from_numpy, arrays)], 0)
    else:
        vector = from_numpy(np.concatenate(arrays, dtype=arrays[0].dtype if arrays else None, casting="no"))
    vector.stop_gradient = False
    return vector


def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor], name: str | None = None) -> None:
    """Copy a vector, such as `parameters_to_vector` makes, into the parameters."""
    targets = [parameter._value for parameter in parameters]
    ends = np.cumsum([0] + [target.size for target in targets])
    if vec._value.shape != (ends[-1],):
        raise ValueError(
            f"vector_to_parameters: vec has shape {list(vec._value.shape)}, but must be [{ends[-1]}]."
        )
    for target, start in zip(targets, ends.tolist(), strict=False):
        eager.overwrite(target, vec._value.data[start : start + target.size].reshape(target.shape))
