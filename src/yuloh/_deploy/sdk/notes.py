"""Repeats on a `Config` the TensorRT calls that C has noted. `engine.h` describes the notes."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from ... import inference

_READERS: dict[bytes, Callable[[bytes], Any]] = {
    b"t": os.fsdecode,
    b"i": int,
    b"s": lambda text: [*map(int, text.split())],
}


def repeat(words: bytes, config: inference.Config) -> None:
    calls: list[tuple[str, list[Any]]] = []
    for word in words.split(b"\0")[:-1]:
        if word.startswith(b"m"):
            calls.append((word[1:].decode(), []))
        else:
            calls[-1][1].append(_READERS[word[:1]](word[1:]))
    for method, args in calls:
        if method == "set_trt_dynamic_shape_info":
            args = [dict(zip(args[::4], args[place::4], strict=True)) for place in (1, 2, 3)]
        elif method == "exp_disable_tensorrt_ops":
            args = [args]
        try:
            getattr(config, method)(*args)
        except RuntimeError as error:
            raise NotImplementedError(str(error)) from error
        except ValueError as error:  # which would be taken for a fault in the model
            raise TypeError(str(error)) from error
