"""`Program`: a `.json` program as it is being written, op by op."""

from __future__ import annotations

import itertools
import zlib
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from ...base import dtypes
from ...base.dtypes import Array, DType
from ...ir import TensorType
from . import encoding
from .document import ABSENT
from .encoding import Record, attribute

# A literal with more elements goes into the params file, where it takes a tenth of the room.
_LARGEST_LITERAL = 256
_INEXACT_TAGS = {encoding.ELEMENT_TAGS[dtype] for dtype in dtypes.INEXACT}
_LISTABLE = (dtypes.BOOL, dtypes.INT32, dtypes.INT64, dtypes.FLOAT32, dtypes.FLOAT64)


class Slot(NamedTuple):
    """A value of the file."""

    number: int
    type: Record
    takes_gradient: bool
    formula: int = 0  # the same for values that are computed in the same way, and perhaps for others


def _is_inexact(type: Record) -> bool:
    return any(map(_is_inexact, type["D"])) if type["#"] == "0.t_vec" else type["D"][0]["#"] in _INEXACT_TAGS


def _formulas(slots: Sequence[Slot]) -> tuple[int, ...]:
    return tuple(slot.formula for slot in slots)


def _flags(name: str, flags: Sequence[bool]) -> Record:
    return attribute(name, "[bool]", flags)


class Program:
    def __init__(self, reserved: Set[str]) -> None:
        self.parameters: dict[str, Array] = {}
        self._parameter_slots: dict[str, Slot] = {}
        self._stored_literals: dict[int, str] = {}
        self._literal_names = (name for n in itertools.count() if (name := f"constant_{n}") not in reserved)
        self._numbers, self._argument_numbers = itertools.count(1), itertools.count(-1, -1)
        self._regions = itertools.count(1)
        self._results: set[int] = set()  # the formulas that the current region hands on
        self._lists: list[set[tuple[int, ...]]] = [set()]  # those of each open region, outermost first
        self._parameter_ops: list[Record] = []
        self._ops: list[Record] = []

    def document(self) -> Record:
        block = {"#": "block_0", "args": [], "ops": self._parameter_ops + self._ops}
        return {
            "base_code": {"magic": "pir", "trainable": True, "version": 4},
            "program": {"regions": [{"#": "region_0", "blocks": [block]}]},
        }

    def append(
        self,
        name: str,
        operands: Sequence[Slot | None],
        attributes: list[Record],
        types: Sequence[Record],
        *,
        is_constant: bool = False,
        regions: Sequence[Record] = (),
        also_reads: Sequence[Slot] = (),
    ) -> list[Slot]:
        """Add an op. A name without a dialect is one of Paddle's tensor ops."""
        flows = not is_constant and any(slot and slot.takes_gradient for slot in (*operands, *also_reads))
        flows = flows or name == "data"
        formula = zlib.crc32(repr([name, attributes, sorted(x.formula for x in operands if x)]).encode())
        slots = [
            Slot(next(self._numbers), type, flows and _is_inexact(type), formula + position)
            for position, type in enumerate(types)
        ]
        record = {
            "#": name if "." in name else f"1.{name}",
            "A": attributes,
            "I": [{"%": slot.number if slot else ABSENT} for slot in operands],
            "O": [{"%": slot.number, "TT": slot.type} for slot in slots],
            "OA": [_flags("stop_gradient", [not slot.takes_gradient for slot in slots])] if slots else [],
        }
        self._ops.append({**record, "regions": list(regions)} if regions else record)
        return slots

    def simple(
        self, name: str, operands: Sequence[Slot], type: TensorType, attributes: Sequence[Record] = ()
    ) -> Slot:
        return self.append(name, operands, list(attributes), [encoding.tensor_type(type)])[0]

    def cast(self, slot: Slot, type: TensorType) -> Slot:
        return self.simple("cast", [slot], type, [attribute("dtype", "dtype", type.dtype)])

    def copy(self, slot: Slot) -> Slot:
        name = "assign" if slot.type["#"] == "0.t_dtensor" else "assign_array"
        return self.append(name, [slot], [], [slot.type])[0]

    def distinct_copy(self, slot: Slot) -> Slot:
        """The predictor merges ops that compute the same, yet two results must never share a tensor."""
        slot = self.copy(slot)
        while slot.formula in self._results:
            slot = self.copy(slot)
        self._results.add(slot.formula)
        return slot

    def combine(self, slots: Sequence[Slot]) -> Slot:
        """Paddle would merge a list with an equal one outside its region, and a loop cannot read that."""
        while slots and any(_formulas(slots) in made for made in self._lists[:-1]):
            slots = [self.copy(slots[0]), *slots[1:]]
        self._lists[-1].add(_formulas(slots))
        return self.append("0.combine", slots, [], [encoding.list_type([slot.type for slot in slots])])[0]

    def split(self, slot: Slot) -> list[Slot]:
        return self.append("0.split", [slot], [], slot.type["D"])

    # Inputs, outputs and constants

    def input(self, name: str, type: TensorType) -> Slot:
        attributes = [
            attribute("name", "str", name),
            attribute("shape", "intarray", encoding.declared_shape(type.shape)),
            attribute("dtype", "dtype", type.dtype),
            attribute("place", "place", "any"),
        ]
        return self.simple("data", [], type, attributes)

    def output(self, name: str, column: int, slot: Slot) -> None:
        slot = self.distinct_copy(slot)
        attributes = [attribute("name", "str", name), attribute("col", "i32", column)]
        self.append("fetch", [slot], attributes, [slot.type])
        self._ops[-1]["OA"].insert(0, _flags("persistable", [True]))

    def parameter(self, name: str, data: Array, is_trained: bool) -> Slot:
        if name in self.parameters:
            stored = self.parameters[name]
            if stored is not data and (stored.shape, stored.tobytes()) != (data.shape, data.tobytes()):
                raise ValueError(f"Two different parameters are named {name}, and a file can hold only one.")
            return self._parameter_slots[name]
        is_trained = is_trained and data.dtype in dtypes.INEXACT
        slot = Slot(next(self._numbers), encoding.tensor_type(TensorType(data.shape, data.dtype)), is_trained)
        self.parameters[name], self._parameter_slots[name] = data, slot
        self._parameter_ops.append(
            {
                "#": "p",
                "A": [0, 1, 1, name],  # is_distributed, is_parameter, need_clip
                "DA": [],
                "O": {"%": slot.number, "TT": slot.type},
                "OA": [1, int(not is_trained), int(is_trained)],  # persistable, stop_gradient, trainable
                "QA": [],
            }
        )
        return slot

    def full(self, shape: tuple[int, ...], value: Any, dtype: DType, place: str = "any") -> Slot:
        attributes = [
            attribute("shape", "intarray", shape),
            attribute("value", "f64", value),
            attribute("dtype", "dtype", dtype),
            attribute("place", "place", place),
        ]
        return self.simple("full", [], TensorType(shape, dtype), attributes)

    def literal(self, data: Array, *, for_attribute: bool = False) -> Slot:
        """Each use gets an op of its own. An op reads its attributes on the CPU, wherever it runs."""
        type, place = TensorType(data.shape, data.dtype), "cpu" if for_attribute else "any"
        listed = [attribute("dtype", "dtype", data.dtype), attribute("place", "place", place)]
        if for_attribute and data.dtype == dtypes.INT64:
            return self.simple("full_int_array", [], type, [attribute("value", "[i64]", data), *listed])
        if _fits_doubles(data):
            first = data.ravel()[:1]
            if data.tobytes() == first.tobytes() * data.size:
                return self.full(data.shape, first[0].real if data.size else 0, data.dtype, place)
            if data.size <= _LARGEST_LITERAL and data.dtype in _LISTABLE and np.isfinite(data).all():
                values = [attribute("shape", "[i32]", data.shape), attribute("values", "[f64]", data.ravel())]
                return self.simple("assign_value", [], type, values + listed)
        if id(data) not in self._stored_literals:
            self._stored_literals[id(data)] = next(self._literal_names)
        return self.parameter(self._stored_literals[id(data)], data, is_trained=False)

    # Control flow

    def argument(self, type: Record) -> Slot:
        return Slot(next(self._argument_numbers), type, _is_inexact(type))

    @contextmanager
    def region(self, args: Sequence[Slot]) -> Iterator[Record]:
        """Put the ops that are added in this block into a region of their own."""
        outer, number = (self._ops, self._results), next(self._regions)
        self._ops, self._results = [], set()
        self._lists.append(set())
        declared = [{"#": slot.number, "TT": slot.type} for slot in args]
        yield {
            "#": f"region_{number}",
            "blocks": [{"#": f"block_{number}", "args": declared, "ops": self._ops}],
        }
        self._ops, self._results = outer
        self._lists.pop()


def _fits_doubles(data: Array) -> bool:
    """Tell whether attributes, which store numbers as doubles, can hold these exactly."""
    if data.dtype in dtypes.INEXACT and np.isnan(data).any():  # Paddle cannot read such an attribute
        return False
    if data.dtype == dtypes.INT64:
        return bool(((data >= -(2**53)) & (data <= 2**53)).all())
    return data.dtype not in dtypes.COMPLEXES or not np.any(data.imag)
