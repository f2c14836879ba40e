"""Params files: tensor records, matched to the parameters that a model declares."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO, TypeAlias

from ..base import dtypes
from ..base.dtypes import Array
from ..base.errors import ModelError
from ..ir import TensorType, known
from .content import HEAD_SIZE, Content, identify, open_file
from .tensor_stream import TensorReader, encode_tensor

Declared: TypeAlias = dict[str, TensorType | None]
LoadWeights: TypeAlias = Callable[[Declared], dict[str, Array]]


class WeightsError(ModelError):
    """A fault in the parameters. Its message already names their file."""


def encode_params(weights: Mapping[str, Array]) -> bytes:
    """Return a combined params file. It holds no names: the records are in the order of theirs."""
    return b"".join(encode_tensor(weights[name]) for name in sorted(weights))


def read_file(path: Path, declared: Declared) -> dict[str, Array]:
    if not declared and not path.is_file():
        return {}
    return _read_path(path, f"The params file {path}", declared)


def read_folder(folder: Path, declared: Declared) -> dict[str, Array]:
    """Read a file per variable. A slash in a variable's name is a subfolder."""
    weights: dict[str, Array] = {}
    for name, type in declared.items():
        if Path(name).anchor or ".." in Path(name).parts:
            raise ModelError(f"The parameter name {name!r} leads out of the model's folder.")
        open_label = f"No combined params file was given, and the parameter file {folder / name}"
        weights |= _read_path(folder / name, f"The parameter file {folder / name}", {name: type}, open_label)
    return weights


def read_combined(stream: BinaryIO, label: str, declared: Declared) -> dict[str, Array]:
    content = identify(stream.read(HEAD_SIZE))
    if content is not Content.TENSORS and (declared or content is not Content.EMPTY):
        raise WeightsError(*content.error(label).args)
    reader = TensorReader(stream)
    weights: dict[str, Array] = {}
    # Python orders strings by code point, which is also the bytewise order of their UTF-8.
    for name in sorted(declared):
        if not reader.remaining:
            raise WeightsError(
                f"{label} ends after {len(weights)} of the model's {len(declared)} parameters, before "
                f"{name}. It is truncated, or belongs to another model."
            )
        try:
            stored, wanted = reader.read_type(), declared[name]
            if wanted is not None and not _fits(stored, wanted):
                raise ModelError(
                    f"It holds {stored} where the model declares {wanted}, so it may belong to another model."
                )
            weights[name] = reader.read_elements(stored)
        except ModelError as error:
            raise WeightsError(f"{label} cannot supply the parameter {name}. {error}") from None
    if reader.remaining:
        raise WeightsError(
            f"{label} has {reader.remaining} bytes left over after the model's {len(declared)} parameters, "
            "so it may belong to another model."
        )
    return weights


def _read_path(path: Path, label: str, declared: Declared, open_label: str = "") -> dict[str, Array]:
    try:
        stream = open_file(path, open_label or label)
    except ModelError as error:
        raise WeightsError(*error.args) from None
    with stream:
        return read_combined(stream, label, declared)


def _fits(stored: TensorType, declared: TensorType) -> bool:
    # Quantisation tools store a weight as int8 and leave its declaration as it was.
    if stored.dtype != declared.dtype and not (
        stored.dtype == dtypes.INT8 and declared.dtype in dtypes.FLOATS
    ):
        return False
    if stored.ndim == 2 and declared.ndim == 1:
        # Paddle 2's post-training quantisation stores each weight's scales as one row.
        return known(*declared.shape) and stored.shape == (1, *declared.shape)
    if stored.ndim != declared.ndim:
        # Scalars were [1] before Paddle had 0-D tensors, and files from around that change mix the two.
        return known(*declared.shape) and {stored.shape, declared.shape} == {(), (1,)}
    pairs = zip(stored.shape, declared.shape, strict=True)
    return all(not known(wanted) or wanted in (size, -1) for size, wanted in pairs)
