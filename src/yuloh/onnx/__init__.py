"""Export to ONNX."""

from __future__ import annotations

import os as _os
import typing as _typing
from pathlib import Path as _Path

from .._engine.formats import onnx as _format

__all__ = ["export"]


class _Unset(int):
    """Paddle's default opset, told apart from a 9 that a caller passes."""


_UNSET = _Unset(9)


def export(
    layer: _typing.Any,
    path: str | _os.PathLike[str] | _typing.BinaryIO | None,
    input_spec: _typing.Any = None,
    opset_version: int = _UNSET,
    **configs: _typing.Any,
) -> bytes | None:
    """Write a layer or a function as the ONNX model `path` + ".onnx".

    A binary stream given as `path` is written to, and with None the model's bytes are returned. By default
    the opset is 17, or the first later one that the model needs. `input_spec`, and `output_spec` and
    `output_names` in `configs`, are as for `jit.save`.
    """
    from ..jit._saving import forward_graph

    if unknown := sorted(configs.keys() - {"output_spec", "output_names"}):
        raise ValueError(
            f"onnx.export: the options are output_spec and output_names, but got {', '.join(unknown)}."
        )
    if isinstance(path, str | _os.PathLike):
        if not _os.path.basename(path):
            raise ValueError(f"onnx.export: path is {path!r}, but must end in a prefix for the file's name.")
    elif path is not None and not hasattr(path, "write"):
        raise TypeError(
            f"onnx.export: path must be a prefix, a binary stream or None, not {type(path).__name__}."
        )
    graph = forward_graph(layer, input_spec, **configs)
    opset = None if opset_version is _UNSET else opset_version
    if path is None:
        return _format.encode_onnx(graph, opset)
    if isinstance(path, str | _os.PathLike):
        file = _Path(f"{_os.fspath(path)}.onnx")
        file.parent.mkdir(parents=True, exist_ok=True)
        _format.save_onnx(graph, file, opset)
    else:
        path.write(_format.encode_onnx(graph, opset))
    return None
