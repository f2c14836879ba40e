"""The structures of `engine.h` and `python.h`, as ctypes sees them.

Libraries that `yuloh sdk` has written outlive upgrades of yuloh, so a layout here may only change together
with `PROTOCOL`, and the bridge must then go on serving the old one.
"""

from __future__ import annotations

from ctypes import POINTER, Structure, c_char, c_char_p, c_int32, c_int64, c_size_t, c_uint64, c_void_p

PROTOCOL = 1
MESSAGE_BYTES = 4096
OK, INVALID_ARGUMENT, BAD_MODEL, UNSUPPORTED, OUT_OF_MEMORY, INTERNAL = range(6)
DTYPE_NAMES = ("float32", "int32", "int64", "uint8", "int8", "float16", "bool", "float64", "bfloat16")


class Reply(Structure):
    _fields_ = (("result", c_uint64), ("status", c_int32), ("message", c_char * MESSAGE_BYTES))


class Options(Structure):
    _fields_ = (
        ("model_dir", c_char_p),
        ("prog_file", c_char_p),
        ("params_file", c_char_p),
        ("prog_buffer", c_void_p),
        ("prog_size", c_size_t),
        ("params_buffer", c_void_p),
        ("params_size", c_size_t),
        ("threads", c_int32),
        ("gpu", c_int32),
        ("profile", c_int32),
        ("tensorrt", c_int32),
        ("tensorrt_calls", c_void_p),
        ("tensorrt_calls_size", c_size_t),
    )


class Port(Structure):
    _fields_ = (("name", c_char_p), ("dtype", c_int32), ("rank", c_int32), ("shape", POINTER(c_int64)))


class Model(Structure):
    _fields_ = (
        ("input_count", c_size_t),
        ("inputs", POINTER(Port)),
        ("output_count", c_size_t),
        ("outputs", POINTER(Port)),
    )


class Level(Structure):
    _fields_ = (("count", c_size_t), ("offsets", POINTER(c_size_t)))


class Value(Structure):
    _fields_ = (
        ("dtype", c_int32),
        ("rank", c_int32),
        ("shape", POINTER(c_int64)),
        ("data", c_void_p),
        ("level_count", c_size_t),
        ("levels", POINTER(Level)),
    )
