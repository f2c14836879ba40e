"""Loading a model in any format. Each format's reader is imported only when a file needs it."""

from __future__ import annotations

import functools
import io
from pathlib import Path

import numpy as np

from ..base.dtypes import Array
from ..base.errors import ModelError
from ..base.files import still_names
from ..ir import Graph
from . import weights
from .content import Content, identify, open_file
from .locating import Replaced, between_saves


def load_model(model: Path, params: Path | None) -> Graph:
    """Load a model file with its combined params file or, given None, with the variable files beside it."""
    label = f"The model file {model}"
    if params is None:
        load_weights = functools.partial(weights.read_folder, model.parent)
    else:
        load_weights = functools.partial(weights.read_file, params)
    return between_saves(model.parent, lambda: _load_unless_replaced(model, label, load_weights))


def _load_unless_replaced(model: Path, label: str, load_weights: weights.LoadWeights) -> Graph:
    """A save removes the old program first. If that is still there, so were the weights that go with it."""
    with open_file(model, label) as stream:
        try:
            return _load(stream.read(), label, load_weights)
        finally:
            if not still_names(model, stream):
                raise Replaced(f"{label} is being replaced faster than it can be read.")


def load_model_from_memory(program: bytes, params: bytes) -> Graph:
    load_weights = functools.partial(weights.read_combined, io.BytesIO(params), "The params buffer")
    return _load(bytes(program), "The model buffer", load_weights)


def load_program_alone(program: bytes) -> Graph:
    """Load a program whose parameters will come later. Until then they are zeros."""

    return _load(bytes(program), "The model buffer", _zeros)


def parameter_names(program: bytes) -> list[str]:
    """Return the names that a program declares, in the order of a combined params file."""
    names: list[str] = []

    def note(declared: weights.Declared) -> dict[str, Array]:
        names.extend(declared)
        return _zeros(declared)

    _load(program, "The model buffer", note)
    return sorted(names)


def _zeros(declared: weights.Declared) -> dict[str, Array]:
    return {name: np.zeros(*type) if type else np.zeros(0, np.float32) for name, type in declared.items()}


def _load(program: bytes, label: str, load_weights: weights.LoadWeights) -> Graph:
    content = identify(program)
    if content is Content.PIR:
        from .pir import read_graph
    elif content is Content.PROGRAM_DESC:
        from .legacy import read_graph
    else:
        raise content.error(label)
    try:
        return read_graph(program, load_weights)
    except weights.WeightsError:
        raise
    except ModelError as error:
        raise ModelError(f"{label} cannot be loaded. {error}") from error.__cause__
