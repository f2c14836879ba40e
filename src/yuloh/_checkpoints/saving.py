"""`save`."""

from __future__ import annotations

import io
import os
from pathlib import Path
from typing import Any, BinaryIO

from .._engine.base.replacing import replacing
from .._engine.eager.device_array import on_host
from .._engine.formats.tensor_stream import encode_tensor
from ..tensor._tensor import Tensor
from ..tensor._writing import DenseTensor
from . import layout, pickling, safetensors


def save(obj: Any, path: Any, protocol: int = 4, **configs: Any) -> None:
    """Write a state dict, a tensor, or any nesting of tensors and plain values to a path or a binary file.

    The file at `path` is replaced only once the new one is complete. `safetensors=True` writes a state dict
    in that format, and `use_binary_format=True` writes one tensor as the record of an inference model.
    """
    obj = obj._tensor if isinstance(obj, DenseTensor) else obj
    protocol = configs.pop("pickle_protocol", None) or protocol
    is_record, is_safetensors = configs.pop("use_binary_format", False), configs.pop("safetensors", False)
    if configs:
        raise ValueError(f"save has no option {', '.join(configs)}.")
    if not isinstance(is_record, bool):
        raise TypeError(f"save: use_binary_format must be True or False, not {is_record!r}.")
    check_protocol(protocol)
    if is_record and is_safetensors:
        raise ValueError("save: use_binary_format and safetensors are two formats. Choose one.")
    if is_record and not isinstance(obj, Tensor):
        raise NotImplementedError(f"save: use_binary_format holds one Tensor, not a {type(obj).__name__}.")

    def write(stream: BinaryIO) -> None:
        if is_record:
            stream.write(encode_tensor(on_host(obj._value.data)))
        elif is_safetensors:
            stream.write(safetensors.encode(obj))
        else:
            write_pickle(obj, protocol, stream)

    if isinstance(path, str | os.PathLike):
        if not os.path.basename(path):
            raise ValueError(f"save: the path {os.fspath(path)!r} has no file name.")
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with replacing(Path(path)) as stream:
            write(stream)
    elif hasattr(path, "write") and not isinstance(path, io.TextIOBase):
        contents = io.BytesIO()  # so that a failure leaves nothing in the caller's file
        write(contents)
        path.write(contents.getbuffer())
    else:
        raise ValueError(f"save: path must be a path or a binary file, not a {type(path).__name__}.")


def check_protocol(protocol: Any) -> None:
    if not isinstance(protocol, int) or not 2 <= protocol <= 4:
        raise ValueError(f"save: protocol must be 2, 3 or 4, not {protocol!r}.")


def write_pickle(obj: Any, protocol: int, stream: BinaryIO) -> None:
    pickling.dump(layout.pack(obj, protocol), stream, protocol)


def async_save(obj: Any, path: Any, protocol: int = 4, sync_other_task: bool = False, **configs: Any) -> None:
    """As `save`. The file is complete on return, so there is never another task to wait for."""
    save(obj, path, protocol, **configs)


def clear_async_save_task_queue() -> None:
    """Return once every `async_save` is complete, which each is as soon as it returns."""
