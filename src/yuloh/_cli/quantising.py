"""`yuloh convert --int8`: quantises a model on a folder of samples, and measures what that costs."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.base.dtypes import Array
from .._engine.ir import Graph
from .._engine.runtime import Session, calibration
from ..inference._handles import Input, run_on
from .models import read_array


def quantise(graph: Graph, folder: str | None, max_noise: float | None) -> tuple[Graph, list[str]]:
    """Return the quantised graph, and the lines of a report. Without samples, only weights are quantised."""
    if folder is None:
        result = calibration.quantise_weights(graph)
        if not result.weights_only:
            raise ValueError(
                "the model has no matrix product with a float32 weight. Convolutions need --samples FOLDER."
            )
        return result.graph, [f"Products with int8 weights: {result.weights_only}"]
    paths = _sample_paths(Path(folder))
    original = Session(graph)
    for path in paths:  # so that a sample that the model refuses is named, before any long work
        _run(original, graph, path)
    noise = calibration.MAX_NOISE if max_noise is None else max_noise
    result = calibration.quantise_layers(graph, (_arguments(graph, path) for path in paths), noise)
    if not result.whole + result.weights_only:
        raise ValueError(
            f"none of the model's {result.too_noisy} layers stays within --max-noise {noise}."
            if result.too_noisy
            else "the model has no convolution or matrix product that can run on integers."
        )
    counts = {
        "Layers in int8": result.whole,
        "Products in control flow, with int8 weights alone": result.weights_only,
        "Layers left in float32 for accuracy": result.too_noisy,
    }
    report = [f"{label}: {count}" for label, count in counts.items() if count]
    return result.graph, [*report, *_errors(original, Session(result.graph), graph, paths)]


def _sample_paths(folder: Path) -> list[Path]:
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".npy", ".npz"))
    if not paths:
        raise ValueError(f"--samples {folder} holds no .npy or .npz file.")
    return paths


def _read_sample(path: Path, names: Sequence[str]) -> dict[str, Array]:
    if path.suffix == ".npy":
        if len(names) != 1:
            raise ValueError(
                f"{path} is one array, but the inputs are {names}. Use .npz files with those names."
            )
        return {names[0]: read_array(str(path))}
    if not zipfile.is_zipfile(path):
        raise ValueError(f"{path} is not a .npz file. Write one with numpy.savez.")
    try:
        with np.load(path, allow_pickle=False) as archive:
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
    except Exception as error:  # damage can surface in zipfile, zlib or the header's parser
        raise ValueError(f"{path} cannot be read as arrays of numbers: {error}") from error
    if len(arrays) == len(names) == 1:
        return dict(zip(names, arrays.values(), strict=True))
    if set(arrays) != set(names):
        raise ValueError(f"{path} holds {list(arrays)}, but the model's inputs are {names}.")
    return arrays


def _handles(graph: Graph, path: Path) -> list[Input]:
    arrays = _read_sample(path, [port.name for port in graph.inputs])
    handles = [Input(port) for port in graph.inputs]
    for port, handle in zip(graph.inputs, handles, strict=True):
        data = arrays[port.name]
        if data.dtype in dtypes.INEXACT and np.isnan(data).any():
            raise ValueError(f"{path} holds NaN, which has no int8 level.")
        try:
            handle.copy_from_cpu(data)
        except (ValueError, TypeError) as error:
            raise ValueError(f"{path}: {error}") from error
        if port.lod_index is not None and data.ndim:
            handle.set_lod([[0, len(data)]])
    return handles


def _arguments(graph: Graph, path: Path) -> list[Any]:
    return run_on(_handles(graph, path), list)


def _run(session: Session, graph: Graph, path: Path) -> list[Any]:
    handles = _handles(graph, path)
    try:
        results = run_on(handles, session.run)
    except (ValueError, TypeError, IndexError, RuntimeError) as error:
        raise ValueError(f"{path}: {error}") from error
    return [results[port.index] for port in graph.outputs]


def _errors(original: Session, quantised: Session, graph: Graph, paths: Sequence[Path]) -> Iterator[str]:
    errors = [_Error() for _ in graph.outputs]
    for path in paths:
        for error, *pair in zip(
            errors, _run(original, graph, path), _run(quantised, graph, path), strict=True
        ):
            error.add(*pair)
    yield f"Against float32, on the {len(paths)} sample files:"
    for port, error in zip(graph.outputs, errors, strict=True):
        yield f"  {port.name}: {error}"


class _Error:
    """How one output differs from float32's, over all samples."""

    def __init__(self) -> None:
        self._squares = self._squared_errors = self._largest = 0.0
        self._rows = self._same_rows = self._other_shapes = 0

    def add(self, expected: Any, got: Any) -> None:
        if isinstance(expected, list):  # a tensor array
            expected, got = (np.concatenate([[], *map(np.ravel, parts)]) for parts in (expected, got))
        if expected.shape != got.shape:
            self._other_shapes += 1
            return
        wide = np.complex128 if expected.dtype in dtypes.COMPLEXES else np.float64
        is_compared = np.isfinite(expected)
        values = expected[is_compared].astype(wide)
        difference = np.abs(values - got[is_compared])
        self._squares += float(np.square(np.abs(values)).sum())
        self._squared_errors += float(np.square(difference).sum())
        self._largest = max(self._largest, float(difference.max(initial=0)))
        if expected.dtype in dtypes.FLOATS and expected.ndim in (2, 3) and expected.shape[-1] > 1:
            is_same = expected.argmax(-1) == got.argmax(-1)
            self._rows, self._same_rows = self._rows + is_same.size, self._same_rows + int(is_same.sum())

    def __str__(self) -> str:
        share = (self._squared_errors / self._squares) ** 0.5 if self._squares else None
        parts = [] if share is None else [f"RMS error {share:.2%}"]
        parts += [f"largest error {self._largest:.3g}"] if parts or not self._other_shapes else []
        parts += [f"same argmax in {self._same_rows} of {self._rows} rows"] if self._rows else []
        parts += [f"another shape on {self._other_shapes} samples"] if self._other_shapes else []
        return ", ".join(parts)
