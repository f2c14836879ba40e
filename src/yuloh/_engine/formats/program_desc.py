"""The ProgramDesc message. Its descriptor is built here at import, so any protobuf release can read it."""

from __future__ import annotations

from typing import Any

from google.protobuf.message import DecodeError

from ..base.errors import ModelError
from .messages import message_class

# Enums are read as integers, and fields that nothing here uses are left out: protobuf skips them.
_MESSAGES = {
    "Program": {1: ("blocks", "Block*"), 4: ("version", "Version")},
    "Version": {1: ("version", "int64")},
    "Block": {1: ("idx", "int32"), 2: ("parent_idx", "int32"), 3: ("vars", "Var*"), 4: ("ops", "Op*")},
    "Var": {
        1: ("name", "string"),
        2: ("type", "VarType"),
        3: ("persistable", "bool"),
        4: ("need_check_feed", "bool"),
        5: ("is_parameter", "bool"),
        6: ("stop_gradient", "bool"),
    },
    "VarType": {1: ("kind", "int32"), 3: ("dense", "Dense"), 4: ("array", "Dense")},
    "Dense": {1: ("tensor", "Tensor"), 2: ("lod_level", "int32")},
    "Tensor": {1: ("dtype", "int32"), 2: ("dims", "int64*")},
    "Op": {1: ("inputs", "Slot*"), 2: ("outputs", "Slot*"), 3: ("type", "string"), 4: ("attrs", "Attr*")},
    "Slot": {1: ("name", "string"), 2: ("vars", "string*")},
    "Attr": {
        1: ("name", "string"),
        2: ("type", "int32"),
        3: ("int32", "int32"),
        4: ("float32", "float"),
        5: ("string", "string"),
        6: ("int32s", "int32*"),
        7: ("float32s", "float*"),
        8: ("strings", "string*"),
        10: ("bool", "bool"),
        11: ("bools", "bool*"),
        12: ("block", "int32"),
        13: ("int64", "int64"),
        14: ("blocks", "int32*"),
        15: ("int64s", "int64*"),
        16: ("float64s", "double*"),
        17: ("var", "string"),
        18: ("vars", "string*"),
        19: ("float64", "double"),
        20: ("scalar", "Scalar"),
        21: ("scalars", "Scalar*"),
    },
    "Scalar": {
        1: ("kind", "int32"),
        2: ("bool", "bool"),
        3: ("int64", "int64"),
        4: ("float64", "double"),
        5: ("complex", "Complex"),
    },
    "Complex": {1: ("real", "double"), 2: ("imag", "double")},
}

# The field that holds an attribute's value, indexed by the attribute's type. Names of lists end in "s".
ATTRIBUTE_FIELDS = (
    *("int32", "float32", "string", "int32s", "float32s", "strings", "bool", "bools", "block", "int64"),
    *("blocks", "int64s", "float64s", "var", "vars", "float64", "scalar", "scalars"),
)
SCALAR_FIELDS = {1: "bool", 2: "int64", 3: "float64", 4: "complex"}
_NEWEST_MAJOR = 3

Program = message_class("program_desc", _MESSAGES, "Program")


def parse_program(data: bytes) -> Any:
    try:
        program = Program.FromString(data)
    except (DecodeError, UnicodeDecodeError):
        raise ModelError("Its ProgramDesc is truncated or damaged.") from None
    major, rest = divmod(program.version.version, 1_000_000)  # 2006002 is Paddle 2.6.2
    if major > _NEWEST_MAJOR:
        release = f"{major}.{rest // 1000}.{rest % 1000}"
        raise ModelError(
            f"The program has format version {release}, but yuloh reads up to {_NEWEST_MAJOR}.x."
        )
    return program


def attribute_value(attribute: Any) -> Any:
    """Return an attribute as plain data, with lists as tuples. A variable is given by its name."""
    if not 0 <= attribute.type < len(ATTRIBUTE_FIELDS):
        raise ModelError(f"The attribute {attribute.name} has the unknown type {attribute.type}.")
    field = ATTRIBUTE_FIELDS[attribute.type]
    value = getattr(attribute, field)
    if field == "scalar":
        return _scalar_value(value)
    if field == "scalars":
        return tuple(map(_scalar_value, value))
    return tuple(value) if field[-1] == "s" else value


def _scalar_value(scalar: Any) -> complex:
    if scalar.kind not in SCALAR_FIELDS:
        raise ModelError(f"A Scalar attribute has the unknown kind {scalar.kind}.")
    field = SCALAR_FIELDS[scalar.kind]
    return complex(scalar.complex.real, scalar.complex.imag) if field == "complex" else getattr(scalar, field)
