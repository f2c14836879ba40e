"""The C interface through ctypes, with the signatures that its header declares."""

import ctypes as c
import re

import numpy as np

from yuloh._deploy.package import HEADERS

INVALID_ARGUMENT, BAD_MODEL, UNSUPPORTED, OUT_OF_MEMORY, INTERNAL = range(1, 6)
DTYPES = ["float32", "int32", "int64", "uint8", "int8", "float16", "bool", "float64", "bfloat16"]
_SCALARS = {"void": None, "PD_Bool": c.c_int8, "size_t": c.c_size_t, "float": c.c_float}
_SCALARS |= {"int64_t": c.c_int64, "uint64_t": c.c_uint64}


class Array(c.Structure):
    _fields_ = (("size", c.c_size_t), ("data", c.c_void_p))


class Info(c.Structure):
    _fields_ = (("name", c.c_void_p), ("shape", c.c_void_p), ("dtype", c.c_int32))


class CallError(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


def declarations():
    """Return each function's result and parameters, as C text."""
    text = (HEADERS / "pd_inference_api.h").read_text()
    found = re.findall(r"^PD_API ([\w *]+?)(PD_\w+)\(([^)]*)\);", text, re.MULTILINE)
    return {name: (result, [] if given == "void" else given.split(",")) for result, name, given in found}


def _ctype(text):
    return c.c_void_p if "*" in text else _SCALARS.get(text.split()[0], c.c_int32)


def elements(address, kind):
    array = Array.from_address(address)
    return list((kind * array.size).from_address(array.data))


class Interface:
    """`pd.ConfigCreate()` calls PD_ConfigCreate, and raises if it fails. `pd.raw` never raises."""

    def __init__(self, library):
        self.raw = c.CDLL(str(library))
        for name, (result, parameters) in declarations().items():
            function = getattr(self.raw, name)
            function.restype = c.c_char_p if result.startswith("const char") else _ctype(result)
            function.argtypes = [*map(_ctype, parameters)]

    def __getattr__(self, name):
        def call(*arguments):
            result = getattr(self.raw, f"PD_{name}")(*map(_to_c, arguments))
            if not name.endswith("Destroy") and (status := self.raw.PD_GetLastStatus()):
                raise CallError(status, self.raw.PD_GetLastError().decode(errors="replace"))
            return result

        return call

    def config(self, files):
        config = self.ConfigCreate()
        self.ConfigSetModel(config, *files)
        return config

    def reshape(self, tensor, shape):
        self.TensorReshape(tensor, len(shape), np.array(shape, np.int32))

    def feed(self, tensor, data):
        self.reshape(tensor, data.shape)
        self.TensorCopyFromCpu(tensor, DTYPES.index(data.dtype.name), np.array(data, order="C"))

    def shape(self, tensor):
        return elements(self.TensorGetShape(tensor), c.c_int32)

    def fetch(self, tensor):
        data = np.empty(self.shape(tensor), DTYPES[code := self.TensorGetDataType(tensor)])
        self.TensorCopyToCpu(tensor, code, data)
        return data

    def set_lod(self, tensor, lod):
        offsets = [np.array(level, np.uint64) for level in lod]
        levels = [Array(len(level), level.ctypes.data) for level in offsets]
        pointers = np.array([*map(c.addressof, levels)], np.uintp)
        self.TensorSetLod(tensor, c.byref(Array(len(lod), pointers.ctypes.data)))

    def lod(self, tensor):
        return [elements(level, c.c_size_t) for level in elements(self.TensorGetLod(tensor), c.c_void_p)]

    def text(self, address):
        return c.string_at(Array.from_address(address).data).decode()

    def texts(self, address):
        return [text.decode() for text in elements(address, c.c_char_p)]

    def infos(self, address):
        infos = map(Info.from_address, elements(address, c.c_void_p))
        return [(self.text(info.name), elements(info.shape, c.c_int64), info.dtype) for info in infos]


def _to_c(argument):
    if isinstance(argument, np.ndarray):
        return argument.ctypes.data
    return argument.encode(errors="surrogateescape") if isinstance(argument, str) else argument
