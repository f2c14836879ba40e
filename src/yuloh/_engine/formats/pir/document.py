"""Parses a `.json` program into plain records, checking its structure on the way."""

from __future__ import annotations

import json
import math
import reprlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from ...base import dtypes, limits
from ...base.dtypes import DType
from ...base.errors import ModelError
from ...ir import TensorType

T = TypeVar("T")

# A tensor's type has -1 for an open size. A list of tensors has a list of types, and anything else None.
Declared: TypeAlias = "TensorType | list[Declared] | None"

VERSIONS = range(1, 5)
ABSENT = 0  # the operand that stands for an optional input left out
_DIALECTS = {"0": "builtin.", "1": "", "2": "cf.", "3": "custom_op.", "4": "distributed."}
_NON_FINITE = {"INF": math.inf, "-INF": -math.inf, "NaN": math.nan}
RESPELLED = {("mish", "lambda"): "threshold"}  # attributes whose name in a file is a keyword of Python
ELEMENTS = {
    "0.t_bool": dtypes.BOOL,
    "0.t_i8": dtypes.INT8,
    "0.t_ui8": dtypes.UINT8,
    "0.t_i16": dtypes.INT16,
    "0.t_i32": dtypes.INT32,
    "0.t_i64": dtypes.INT64,
    "0.t_f8e4m3fn": dtypes.FLOAT8_E4M3FN,
    "0.t_f8e5m2": dtypes.FLOAT8_E5M2,
    "0.t_bf16": dtypes.BFLOAT16,
    "0.t_f16": dtypes.FLOAT16,
    "0.t_f32": dtypes.FLOAT32,
    "0.t_f64": dtypes.FLOAT64,
    "0.t_c64": dtypes.COMPLEX64,
    "0.t_c128": dtypes.COMPLEX128,
}


@dataclass
class Operation:
    """An op as the file has it. Operands and results are the numbers of values."""

    name: str
    operands: list[int]
    results: list[int]
    types: list[Declared]
    attributes: dict[str, Any]
    regions: list[Region] = field(default_factory=list)
    stops: Sequence[bool] = ()  # each result's stop_gradient, if the file has them

    def attribute(self, name: str, kind: type[T]) -> T:
        return _expect(self.attributes.get(name), kind, f"the attribute {name} of {self.name}")

    def expect(self, operands: int | None = None, results: int | None = None, regions: int = 0) -> None:
        """Check how many parts the op has. None allows any number."""
        counts = {"operands": operands, "results": results, "regions": regions}
        for part, wanted in counts.items():
            if wanted not in (None, found := len(getattr(self, part))):
                raise damaged(f"{self.name} has {found} {part}, but should have {wanted}")


@dataclass
class Region:
    args: list[int]
    operations: list[Operation]

    def walk(self) -> Iterator[Operation]:
        """Yield every op, nested ones too."""
        for operation in self.operations:
            yield operation
            for region in operation.regions:
                yield from region.walk()


def damaged(cause: str) -> ModelError:
    return ModelError(f"The program is damaged: {cause}.")


def parse(program: bytes) -> Region:
    """Return the program's outermost region."""
    try:
        document = json.loads(program)
        return _parse_document(document)
    except ModelError:
        raise
    except RecursionError:
        raise damaged("its JSON is nested too deeply") from None
    except (ValueError, OverflowError) as error:
        raise ModelError(f"The program is not valid JSON, and may be cut short: {error}.") from None


def _parse_document(document: Any) -> Region:
    header = document.get("base_code") if isinstance(document, dict) else None
    if not isinstance(header, dict) or header.get("magic") != "pir":
        raise ModelError('This JSON is not a Paddle program: it has no "base_code" whose "magic" is "pir".')
    if (version := _field(header, "version", int)) not in VERSIONS:
        raise ModelError(
            f"The program has format version {version}, but yuloh reads {VERSIONS[0]} to {VERSIONS[-1]}."
        )
    body = _region(_only(_field(document, "program", dict), "regions"), 0)
    defined = {ABSENT, *body.args}
    for operation in body.walk():
        for number in [*operation.results, *(arg for region in operation.regions for arg in region.args)]:
            if number in defined:
                raise damaged(f"{operation.name} defines value {number}, which exists already")
            defined.add(number)
    return body


def _expect(value: Any, kind: type[T], what: str) -> T:
    if type(value) is not kind:
        found = "missing" if value is None else reprlib.repr(value)
        raise damaged(f"{what} should be of type {kind.__name__}, but is {found}")
    return value


def _field(record: Any, key: str, kind: type[T]) -> T:
    if type(record) is dict and type(value := record.get(key)) is kind:
        return value
    record = _expect(record, dict, f'a record with "{key}"')
    return _expect(record.get(key), kind, f'"{key}" of {reprlib.repr(record.get("#", "a record"))}')


def _only(record: Any, key: str) -> Any:
    items = _field(record, key, list)
    if len(items) != 1:
        raise damaged(f"there are {len(items)} {key} where one is expected")
    return items[0]


def _region(record: Any, depth: int) -> Region:
    limits.check_nesting(depth)
    if depth and not _field(record, "blocks", list):
        return Region([], [])
    block = _only(record, "blocks")
    limits.check_ops(len(_field(block, "ops", list)))
    return Region(
        [_field(arg, "#", int) for arg in _field(block, "args", list)],
        [_operation(item, depth) for item in _field(block, "ops", list)],
    )


def _operation(record: Any, depth: int) -> Operation:
    tag = _field(record, "#", str)
    if tag == "p":
        return _parameter(record)
    dialect, _, name = tag.partition(".")
    results = _field(record, "O", list)
    attributes = {_field(item, "N", str): _field(item, "AT", dict) for item in _field(record, "A", list)}
    return Operation(
        _DIALECTS[dialect] + name if dialect in _DIALECTS else tag,
        [_field(item, "%", int) for item in _field(record, "I", list)],
        [_field(item, "%", int) for item in results],
        [_type(_field(item, "TT", dict)) for item in results],
        {RESPELLED.get((name, key), key): _attribute(item) for key, item in attributes.items()},
        [_region(item, depth + 1) for item in _expect(record.get("regions", []), list, '"regions"')],
        _stops(record.get("OA")),
    )


def _stops(flags: Any) -> list[bool]:
    """Inference reads none of these, so it must not fail on what it does not expect here."""
    for item in flags if type(flags) is list else ():
        match item:
            case {"N": "stop_gradient", "AT": {"D": [*values]}}:
                return [type(value) is dict and value.get("D") is True for value in values]
    return []


def _parameter(record: dict[str, Any]) -> Operation:
    flags_and_name, result = _field(record, "A", list), _field(record, "O", dict)
    name = flags_and_name[3] if len(flags_and_name) > 3 else None
    number, declared = _field(result, "%", int), _type(_field(result, "TT", dict))
    # Files that are not trainable have no flags here, and store every parameter.
    flags = _expect(record.get("OA", []), list, '"OA" of a parameter')
    is_frozen = flags[1:2] == [1] or flags[2:3] == [0]  # its stop_gradient, and its trainable
    attributes = {"parameter_name": name, "persistable": flags[:1] != [0], "trainable": not is_frozen}
    return Operation("builtin.parameter", [], [number], [declared], attributes, stops=[is_frozen])


def _type(record: Any) -> Declared:
    tag = _field(record, "#", str)
    if tag == "0.t_vec":
        return [_type(item) for item in _field(record, "D", list)]
    if tag != "0.t_dtensor":
        return None
    element, sizes, *_ = [*_field(record, "D", list), None, None]
    shape = tuple(_expect(size, int, "a tensor's size") for size in _expect(sizes, list, "a tensor's shape"))
    dtype = ELEMENTS.get(_field(element, "#", str))
    return None if dtype is None else TensorType(shape, dtype)


_PLAIN: dict[str, type] = {"0.a_bool": bool, "0.a_i32": int, "0.a_i64": int, "0.a_index": int, "0.a_str": str}


def _attribute(record: Any) -> Any:
    tag = _field(record, "#", str)
    if tag in _PLAIN:
        return _field(record, "D", _PLAIN[tag])
    if tag in ("0.a_f32", "0.a_f64"):
        return _float(record.get("VD", record.get("D")))
    if tag in ("0.a_c64", "0.a_c128"):
        return _complex(_field(record, "D", list))
    if tag == "0.a_array":
        return tuple(_attribute(item) for item in _field(record, "D", list))
    if tag == "1.a_intarray":
        return tuple(_expect(item, int, "an item of an integer array") for item in _field(record, "D", list))
    if tag == "1.a_scalar":
        return _scalar(_field(record, "D", list))
    if tag == "1.a_dtype":
        return _dtype(_field(record, "D", str))
    if tag == "1.a_layout":
        return _field(record, "D", str)
    return Opaque(tag)


@dataclass(frozen=True)
class Opaque:
    """An attribute that no kernel takes, such as a place."""

    tag: str


def _float(value: Any) -> float:
    if type(value) is str and value in _NON_FINITE:
        return _NON_FINITE[value]
    return float(value) if type(value) is int else _expect(value, float, "a float attribute")


def _complex(parts: list[Any]) -> complex:
    if len(parts) != 2:
        raise damaged(f"a complex number has {len(parts)} parts")
    return complex(*map(_float, parts))


def _scalar(parts: list[Any]) -> Any:
    """A Scalar is its dtype's name, and then one number, or two for a complex one."""
    if len(parts) != 2:
        return _complex(parts[1:])
    return parts[1] if type(parts[1]) in (bool, int) else _float(parts[1])


def _dtype(name: str) -> DType | None:
    if name.startswith("Undefined"):
        return None
    try:
        return dtypes.as_dtype(name)
    except TypeError:
        raise damaged(f"{reprlib.repr(name)} is not a dtype") from None
