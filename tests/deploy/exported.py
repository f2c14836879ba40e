"""Exporting a model as a C library, and calling that library through ctypes."""

import contextlib
import ctypes
import io
from ctypes import c_char_p, c_int32, c_size_t, c_uint64, c_void_p
from pathlib import Path

import numpy as np

from yuloh._cli import main

INVALID_ARGUMENT, BAD_MODEL, UNSUPPORTED = 1, 2, 3
_DTYPES = ["float32", "int32", "int64", "uint8", "int8", "float16", "bool", "float64"]


def export(model, folder, *shapes, target=None, params=None):
    """Run the command, and return the folder. Each of `shapes` is what follows a --shape, or a tuple."""
    texts = [shape if isinstance(shape, str) else ",".join(map(str, shape)) for shape in shapes]
    words = ["export", str(model), "--to", "c", "-o", str(folder), *(f"--shape={text}" for text in texts)]
    words += [f"--target={target}"] * bool(target) + [f"--params={params}"] * bool(params)
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as complaint:
        if main(words):
            raise Failure(complaint.getvalue())
    return Path(folder)


def library_in(folder):
    return folder / "lib" / "libpaddle_inference_c.so"


class Failure(Exception):
    def __init__(self, message, status=None):
        super().__init__(message)
        self.status = status


def _array_of(element):
    class Array(ctypes.Structure):
        _fields_ = (("size", c_size_t), ("data", ctypes.POINTER(element)))

    return ctypes.POINTER(Array)


_TEXTS, _SIZES = _array_of(c_char_p), _array_of(c_int32)


class Library:
    def __init__(self, folder):
        self._library = ctypes.CDLL(str(library_in(folder)))
        self._library.PD_GetLastError.restype = c_char_p

    def call(self, name, *arguments, returns=None):
        function = self._library[f"PD_{name}"]
        function.restype = returns
        self._library.PD_SetErrorLogging(0)
        result = function(*arguments)
        if not name.endswith("Destroy") and (status := self._library.PD_GetLastStatus()):
            raise Failure(self._library.PD_GetLastError().decode(), status)
        return c_void_p(result) if returns is c_void_p else result

    def create(self, threads=1, **settings):
        """Each setting names a function of the config, and gives its arguments."""
        config = self.call("ConfigCreate", returns=c_void_p)
        try:
            if threads:
                self.call("ConfigSetCpuMathLibraryNumThreads", config, threads)
            for name, arguments in settings.items():
                self.call(f"Config{name}", config, *map(_in_c, arguments))
            return Predictor(self, self.call("PredictorCreate", config, returns=c_void_p))
        finally:
            self.call("ConfigDestroy", config)


def _in_c(argument):
    return bytes(argument) if isinstance(argument, Path) else argument


class Predictor:
    def __init__(self, library, pointer):
        self.call, self._library, self.pointer = library.call, library, pointer
        self.inputs, self.outputs = self._handles("Input"), self._handles("Output")

    def _handles(self, side):
        listed = self.call(f"PredictorGet{side}Names", self.pointer, returns=_TEXTS)
        names = listed.contents.data[: listed.contents.size]
        self.call("OneDimArrayCstrDestroy", listed)
        return [
            self.call(f"PredictorGet{side}Handle", self.pointer, name, returns=c_void_p) for name in names
        ]

    def run(self, *inputs):
        for handle, data in zip(self.inputs, inputs, strict=True):
            data = np.asarray(data, order="C")
            self.call("TensorReshape", handle, c_size_t(data.ndim), (c_int32 * data.ndim)(*data.shape))
            self.call("TensorCopyFromCpu", handle, _DTYPES.index(data.dtype.name), c_void_p(data.ctypes.data))
        self.call("PredictorRun", self.pointer)
        return [*map(self._read, self.outputs)]

    def _read(self, handle):
        shape = self.call("TensorGetShape", handle, returns=_SIZES)
        dtype = self.call("TensorGetDataType", handle, returns=c_int32)
        data = np.empty(shape.contents.data[: shape.contents.size], _DTYPES[dtype])
        self.call("OneDimArrayInt32Destroy", shape)
        self.call("TensorCopyToCpu", handle, dtype, c_void_p(data.ctypes.data))
        return data

    def clone(self):
        return Predictor(self._library, self.call("PredictorClone", self.pointer, returns=c_void_p))

    def shrink(self):
        return self.call("PredictorTryShrinkMemory", self.pointer, returns=c_uint64)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for handle in self.inputs + self.outputs:
            self.call("TensorDestroy", handle)
        self.call("PredictorDestroy", self.pointer)
