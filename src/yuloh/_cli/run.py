"""`yuloh run`: run a model once."""

from __future__ import annotations

import zipfile
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from urllib.parse import quote

import numpy as np

from .._engine.base import dtypes
from .._engine.base.dtypes import Array
from .._engine.base.replacing import replacing
from .._engine.base.text import printable
from ..inference import create_predictor
from . import models


def main(options: Namespace) -> None:
    predictor = create_predictor(models.configure(options))
    models.feed(models.input_handles(predictor), options)
    predictor.run()
    names = predictor.get_output_names()
    handles = [predictor.get_output_handle(name) for name in names]
    arrays = [handle.copy_to_cpu() for handle in handles]
    if options.output:
        _save(Path(options.output), names, arrays)
    for name, handle, array in zip(names, handles, arrays, strict=True):
        lod = f", LoD {handle.lod()}" if handle.lod() else ""
        print(f"{printable(name)}: {models.describe(array.dtype, array.shape)}{lod}")
        if not options.output:
            print(np.array2string(array, threshold=100, precision=6))


def _member_name(name: str) -> str:
    """Return an output's name, percent-encoded if unzipping would otherwise follow or mangle it."""
    path = PureWindowsPath(name)  # which knows both separators, and drives
    is_plain = printable(name) == name and not path.anchor and ".." not in path.parts
    return name if is_plain else quote(name, safe="", errors="surrogatepass")


def _save(path: Path, names: Sequence[str], arrays: Sequence[Array]) -> None:
    keys = [*map(_member_name, names)]
    # `numpy.savez` takes names as keywords, so it cannot store one twice, or one called "file".
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for index, (name, array) in enumerate(zip(keys, arrays, strict=True)):
            key = f"{name}#{index}" if name in keys[:index] else name
            if array.dtype == dtypes.BFLOAT16:  # .npy has no such type, and float32 holds it exactly
                array = array.astype(np.float32)
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
