"""Export to ONNX. This needs the optional `onnx` package, which is imported on first use.

`control_flow` types every value, the mappings in the op families' modules restate each op as ONNX nodes, and
`writing` names and serialises them.
"""

from __future__ import annotations

from pathlib import Path

from ...base.replacing import replacing
from ...ir import Graph

__all__ = ["encode_onnx", "save_onnx"]


def encode_onnx(graph: Graph, opset: int | None = None) -> bytes:
    """Return an ONNX file's bytes. If the model needs a later opset than `opset`, it warns and uses that."""
    try:
        import onnx  # noqa: F401
    except ImportError as error:
        raise ImportError("ONNX export needs the onnx package. Run: pip install 'yuloh[onnx]'") from error
    from .exporting import encode

    return encode(graph, opset)


def save_onnx(graph: Graph, path: Path, opset: int | None = None) -> None:
    data = encode_onnx(graph, opset)
    with replacing(path) as stream:
        stream.write(data)
