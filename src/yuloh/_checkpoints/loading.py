"""`load`."""

from __future__ import annotations

import io
import os
import pickle
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from .._engine.base import dtypes
from .._engine.base.dtypes import Array
from .._engine.base.errors import ModelError
from .._engine.base.file_sets import finish_saving_of
from .._engine.formats.content import HEAD_SIZE, Content, identify, open_file
from .._engine.formats.locating import from_one_save, locate
from .._engine.formats.tensor_stream import TensorReader
from ..tensor._placing import on_selected_device
from . import layout, safetensors
from .unpickling import RefusedGlobalError, read_pickle

_TRUST_SETTING = "YULOH_TRUSTED_CLASSES"
_WRONG_CONTENT = {
    Content.ARCHIVE: "is an archive or a PyTorch checkpoint, not a Paddle checkpoint",
    Content.PIR: "holds JSON, not a checkpoint",
    Content.PROGRAM_DESC: "holds a program, not a checkpoint",
}


@dataclass
class _Options:
    return_numpy: bool = False
    keep_name_table: bool = False
    safetensors: bool = False
    trusted: Any = ()
    model_filename: str | None = None
    params_filename: str | None = None

    def result(self, array: Array) -> Any:
        if self.return_numpy:
            return array.view(dtypes.UINT16) if array.dtype == dtypes.BFLOAT16 else array
        return on_selected_device(array)

    def trusted_names(self) -> set[str]:
        given = ["*"] if self.trusted is True else self.trusted or []
        given = [given] if isinstance(given, str) or callable(given) else given
        names = {
            item if isinstance(item, str) else f"{item.__module__}.{item.__qualname__}" for item in given
        }
        return names | set(os.environ.get(_TRUST_SETTING, "").replace(",", " ").split())


def load(path: Any, **configs: Any) -> Any:
    """Read what `save` wrote, from a path or a binary file. The format is told from the contents.

    `return_numpy=True` gives arrays in place of tensors, and `keep_name_table=True` keeps a state dict's
    table of tensor names. The file may hold only tensors, arrays and plain values, unless `trusted` lists
    further classes or their dotted names, or is True, which lets the file run any code.

    The prefix or folder of an exported model gives its parameters. `model_filename` and `params_filename`
    name the files in such a folder.
    """
    if unknown := [name for name in configs if name not in _Options.__annotations__]:
        raise ValueError(f"load has no option {', '.join(unknown)}.")
    options = _Options(**configs)
    if isinstance(path, str | os.PathLike):
        label = f"The checkpoint {os.fspath(path)}"
        finish_saving_of(Path(path))
        if not os.path.isfile(path):
            weights = from_one_save(Path(path), lambda: _exported_weights(Path(path), options))
            if weights is not None:
                return weights
        with open_file(Path(path), label) as stream:
            return _read(stream, label, options, is_whole=True)
    if not hasattr(path, "read") or isinstance(path, io.TextIOBase):
        raise ValueError(f"load: path must be a path or a binary file, not a {type(path).__name__}.")
    can_seek = hasattr(path, "seekable") and path.seekable()
    return _read(path if can_seek else io.BytesIO(path.read()), "The checkpoint", options, is_whole=False)


def _exported_weights(path: Path, options: _Options) -> dict[str, Any] | None:
    """Return the parameters of the model that `path` is the prefix or the folder of."""
    if not path.is_dir() and not any(os.path.isfile(f"{path}{suffix}") for suffix in (".json", ".pdmodel")):
        return None
    if (options.model_filename or options.params_filename) and not path.is_dir():
        raise ValueError(f"load: model_filename and params_filename need a folder, but {path} is a prefix.")
    model, params = locate(path / (options.model_filename or ""))
    return _model_weights(
        model, path / options.params_filename if options.params_filename else params, options
    )


def _model_weights(model: Path, params: Path | None, options: _Options) -> dict[str, Any]:
    """Return a model's parameters, under their state dict keys if the export recorded those."""
    from .._engine.formats.loading import load_model

    info = load_info(f"{params}.info")
    weights = {}
    for name, array in sorted(load_model(model, params).parameters().items()):
        value = weights[info.get(name, {}).get("structured_name", name)] = options.result(array.copy())
        if not options.return_numpy:
            value.name = name
    return weights


def load_info(path: str) -> dict[str, dict[str, Any]]:
    """Return what an export's .pdiparams.info says about each parameter, if there is such a file."""
    info = load(path) if os.path.isfile(path) else {}
    if not isinstance(info, dict) or not all(isinstance(entry, dict) for entry in info.values()):
        raise ModelError(f"The file {path} does not describe a model's parameters. It can be left out.")
    return info


def _read(stream: BinaryIO, label: str, options: _Options, *, is_whole: bool) -> Any:
    start, trusted = stream.tell(), options.trusted_names()
    head = stream.read(HEAD_SIZE)
    stream.seek(start)
    content, is_safetensors = identify(head), safetensors.is_safetensors(head)
    if not head and start:
        raise ModelError(f"{label} has nothing after position {start}. Call seek(0) on the file first.")
    # Protocols 0 and 1 have no signature, so an unknown file is tried as a pickle.
    if not is_safetensors and content not in (Content.PICKLE, Content.TENSORS, Content.UNKNOWN):
        raise ModelError(f"{label} {_WRONG_CONTENT.get(content, content.value)}.")
    if content is Content.PICKLE and not is_safetensors and head[1] > pickle.HIGHEST_PROTOCOL:
        raise ModelError(
            f"{label} has pickle protocol {head[1]}, but yuloh reads up to {pickle.HIGHEST_PROTOCOL}."
        )
    if options.safetensors and not is_safetensors:
        raise ModelError(f"{label} is not a safetensors file. Load it without safetensors=True.")
    try:
        if is_safetensors:
            return {key: options.result(array) for key, array in safetensors.decode(stream.read()).items()}
        if content is Content.TENSORS:
            return options.result(_read_record(stream, is_whole))
        stored = read_pickle(stream, trusted)
        return layout.unpack(
            stored, return_numpy=options.return_numpy, keep_name_table=options.keep_name_table
        )
    except RefusedGlobalError as error:
        raise ModelError(
            f"{label} refers to {error}, and loading that could run any code. If you trust the file, pass "
            f"trusted=[{str(error)!r}] to load, or add the name to {_TRUST_SETTING}."
        ) from None
    except ModelError as error:
        raise ModelError(f"{label} cannot be loaded. {error}") from None
    except (OSError, ImportError):
        raise
    except Exception as error:  # a damaged pickle can fail in any way
        if content is Content.UNKNOWN and not is_safetensors:
            raise content.error(label) from error
        if isinstance(error, MemoryError):
            raise ModelError(f"{label} is damaged, or too large for the memory that is free.") from error
        detail = "it ends early" if isinstance(error, EOFError | struct.error) else error
        raise ModelError(f"{label} is truncated or damaged: {detail}.") from error


def _read_record(stream: BinaryIO, is_whole: bool) -> Array:
    reader = TensorReader(stream if is_whole else io.BytesIO(stream.read()))
    array = reader.read_elements(reader.read_type()).copy()
    if is_whole and reader.remaining:
        raise ModelError("It holds several tensors without names. Give the path of their model instead.")
    stream.seek(-reader.remaining, io.SEEK_END)
    return array
