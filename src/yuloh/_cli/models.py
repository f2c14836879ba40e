"""What the commands that read a model share: the model, and the data for its inputs."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator, Sequence

import numpy as np

from .._engine.base import dtypes
from .._engine.base.dtypes import Array
from .._engine.ir import Port
from ..inference import Config, Predictor, Tensor

# Most image models take this height and width.
_OPEN_SIZE = 224


def configure(options: Namespace) -> Config:
    config = Config(options.model)
    if options.params:
        config.set_params_file(options.params)
    if threads := getattr(options, "threads", None):
        config.set_cpu_math_library_num_threads(threads)
    return config


def input_handles(predictor: Predictor) -> list[Tensor]:
    return [predictor.get_input_handle(name) for name in predictor.get_input_names()]


def feed(handles: Sequence[Tensor], options: Namespace) -> None:
    """Set every input from --input, --shape and --lod. Under --random, the rest get made-up data."""
    names = [handle._port.name for handle in handles]
    files = once_each("--input", options.input, names)
    shapes = once_each("--shape", options.shape, names)
    lods = list(assignments("--lod", options.lod, names))
    for name, handle in zip(names, handles, strict=True):
        lod = [integers("--lod", text) for owner, text in lods if owner == name]
        if name in files and name in shapes:
            raise ValueError(f"input {name!r} has both --input and --shape. Give one of them.")
        if name in files:
            data = read_array(files[name])
        elif name in shapes or options.random:
            data = _random_data(handle._port, shapes.get(name))
            if not lod and handle._port.lod_index is not None and data.ndim:
                lod = [[0, len(data)]]
        else:
            declared = describe(handle._port.dtype, handle._port.shape)
            raise ValueError(f"input {name!r} ({declared}) has no data. Add --input {name}=FILE.npy.")
        handle.copy_from_cpu(data)
        handle.set_lod(lod)


def describe(dtype: dtypes.DType | None, shape: Sequence[int] | None) -> str:
    return f"{'any dtype' if dtype is None else dtype.name} {'any shape' if shape is None else list(shape)}"


def assignments(flag: str, texts: Sequence[str], names: Sequence[str]) -> Iterator[tuple[str, str]]:
    for text in texts:
        name, equals, _ = text.partition("=")
        if owners := [owner for owner in names if text.startswith(f"{owner}=")]:  # A name may hold an =.
            name = max(owners, key=len)
            yield name, text[len(name) + 1 :]
        elif equals:
            raise ValueError(f"{flag} {text}: the model has no input named {name!r}. Its inputs are {names}.")
        elif len(names) == 1:
            yield names[0], text
        else:
            raise ValueError(
                f"{flag} {text}: say which input this is, as NAME={text}. The inputs are {names}."
            )


def once_each(flag: str, texts: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in assignments(flag, texts, names):
        if name in values:
            raise ValueError(f"{flag} is given twice for input {name!r}.")
        values[name] = value
    return values


def integers(flag: str, text: str) -> list[int]:
    words = [word.strip() for word in text.split(",")] if text else []
    if not all(word.isdecimal() for word in words):
        raise ValueError(f"{flag} takes whole numbers separated by commas, not {text!r}.")
    return [int(word) for word in words]


def read_array(path: str) -> Array:
    with open(path, "rb") as stream:
        if not stream.peek(6).startswith(np.lib.format.MAGIC_PREFIX):
            raise ValueError(f"{path} is not a .npy file. Write one with numpy.save.")
        try:
            return np.lib.format.read_array(stream, allow_pickle=False)
        except Exception as error:  # a damaged header can fail in Python's tokenizer or parser
            raise ValueError(f"{path} cannot be read as an array of numbers: {error}") from error


def _random_data(port: Port, shape_text: str | None) -> Array:
    if shape_text is not None:
        shape = integers("--shape", shape_text)
    elif port.shape is None:
        raise ValueError(
            f"the model declares no shape for input {port.name!r}. Add --shape {port.name}=SIZES."
        )
    else:
        shape = [size if size >= 0 else _OPEN_SIZE if axis else 1 for axis, size in enumerate(port.shape)]
    dtype = dtypes.FLOAT32 if port.dtype is None else port.dtype
    if dtype not in dtypes.INEXACT:
        return np.zeros(shape, dtype)  # the one index that every table has
    return np.random.default_rng(0).random(shape, np.float32).astype(dtype, copy=False)
