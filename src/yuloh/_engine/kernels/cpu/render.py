"""Renders a kernel-language function as LLVM IR, straight to text: `llvmlite.ir` is several times slower."""

from __future__ import annotations

import functools
import itertools
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from ...base.dtypes import BOOL, INT32, UINT8
from ..lang import VOID, Expr, Function, Type

# The instruction for floats, signed integers and unsigned integers.
_ARITHMETIC = {
    "add": ("fadd", "add", "add"),
    "subtract": ("fsub", "sub", "sub"),
    "multiply": ("fmul", "mul", "mul"),
    "divide": ("fdiv", "", ""),
    "quotient": ("", "sdiv", "udiv"),
    "remainder": ("frem", "srem", "urem"),
    "and": ("", "and", "and"),
    "or": ("", "or", "or"),
    "xor": ("", "xor", "xor"),
    "shift_left": ("", "shl", "shl"),
    "shift_right": ("", "ashr", "lshr"),
}
_COMPARISONS = {
    "<": ("fcmp olt", "icmp slt", "icmp ult"),
    "<=": ("fcmp ole", "icmp sle", "icmp ule"),
    ">": ("fcmp ogt", "icmp sgt", "icmp ugt"),
    ">=": ("fcmp oge", "icmp sge", "icmp uge"),
    "==": ("fcmp oeq", "icmp eq", "icmp eq"),
    "!=": ("fcmp une", "icmp ne", "icmp ne"),
}
_ROUNDINGS = {"floor", "ceil", "trunc", "rint", "round"}
_INTRINSICS = {"fabs", "sqrt", "copysign", *_ROUNDINGS}


class _Value(NamedTuple):
    type: str
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


@functools.cache
def _llvm_type(type: Type) -> str:
    if type == VOID:
        return "void"
    if type.is_pointer:
        return "ptr"
    if type.is_float:
        scalar = {4: "float", 8: "double"}[type.dtype.itemsize]
    else:
        scalar = f"i{1 if type.dtype == BOOL else 8 * type.dtype.itemsize}"
    return scalar if type.lanes == 1 else f"<{type.lanes} x {scalar}>"


def _stored(type: Type) -> Type:
    """A bool is one bit in a register and one byte in memory."""
    return type.of(UINT8) if type.dtype == BOOL else type


def _suffix(type: Type) -> str:
    scalar = ("f" if type.is_float else "i") + str(8 * type.dtype.itemsize)
    return scalar if type.lanes == 1 else f"v{type.lanes}{scalar}"


def _family(type: Type) -> int:
    """Return which entry of `_ARITHMETIC` or `_COMPARISONS` a type takes."""
    return 0 if type.is_float else 1 if type.dtype.kind == "i" else 2


def _literal(number: Any, type: str) -> str:
    if type == "float":  # written as the double of the same value
        (number,) = struct.unpack("f", struct.pack("f", number))
    return f"0x{struct.pack('>d', number).hex()}" if type in ("float", "double") else str(int(number))


def _constant(numbers: Any, type: Type) -> _Value:
    scalar = _llvm_type(Type(type.dtype))
    if type.lanes == 1:
        return _Value(scalar, _literal(numbers[0] if isinstance(numbers, tuple) else numbers, scalar))
    if not isinstance(numbers, tuple):
        return _Value(_llvm_type(type), f"splat ({scalar} {_literal(numbers, scalar)})")
    lanes = ", ".join([f"{scalar} {_literal(number, scalar)}" for number in numbers])
    return _Value(_llvm_type(type), f"<{lanes}>")


def _i32(number: int) -> _Value:
    return _Value("i32", str(number))


def _listed(values: Sequence[_Value]) -> str:
    return ", ".join(map(str, values))


def render(function: Function, triple: str, can_round: bool = True) -> str:
    """`can_round` says whether the processor has an instruction that rounds floats to whole ones."""
    return _Renderer(triple, can_round).module(function)


class _Renderer:
    """Has a method for each opcode, which takes the expression and its rendered operands."""

    def __init__(self, triple: str, can_round: bool) -> None:
        self.triple, self.can_round = triple, can_round
        self.numbers = itertools.count()
        self.values: dict[Expr, Any] = {}
        self.declarations: dict[str, str] = {}
        self.blocks: dict[str, list[str]] = {}
        self.entry, self.lines = self.blocks[self.label()], self.blocks[self.label()]

    def module(self, function: Function) -> str:
        parameters = [self.fresh(_llvm_type(item.type)) for item in function.parameters]
        self.values.update(zip(function.parameters, parameters, strict=True))
        self.block(function.body)
        self.entry.append("br label %b1")
        self.lines.append("ret void")
        head = f'define void @"{function.name}"({_listed(parameters)}) nounwind {{'
        body = [head, *itertools.chain(*self.blocks.values()), "}"]
        return "\n".join([f'target triple = "{self.triple}"', *body, *self.declarations.values(), ""])

    def block(self, body: list[Expr]) -> None:
        for expr in body:
            if expr.opcode == "while":  # its condition is computed inside it
                self.while_(expr)
            else:
                method = self.arithmetic if expr.opcode in _ARITHMETIC else getattr(self, f"on_{expr.opcode}")
                self.values[expr] = method(expr, *map(self.value, expr.operands))

    def value(self, expr: Expr) -> _Value:
        return _constant(expr.detail, expr.type) if expr.opcode == "constant" else self.values[expr]

    def fresh(self, type: str) -> _Value:
        return _Value(type, f"%v{next(self.numbers)}")

    def emit(self, type: str, instruction: str) -> _Value:
        result = self.fresh(type)
        self.lines.append(instruction if type == "void" else f"{result.name} = {instruction}")
        return result

    def convert(self, instruction: str, value: _Value, type: str) -> _Value:
        return value if value.type == type else self.emit(type, f"{instruction} {value} to {type}")

    def external(self, name: str, returns: str, arguments: Sequence[_Value]) -> _Value:
        if name not in self.declarations:
            types = ", ".join(item.type for item in arguments)
            self.declarations[name] = f'declare {returns} @"{name}"({types})'
        return self.emit(returns, f'call {returns} @"{name}"({_listed(arguments)})')

    def allocate(self, layout: str) -> _Value:
        cell = self.fresh("ptr")
        self.entry.append(f"{cell.name} = alloca {layout}")
        return cell

    # Values

    def arithmetic(self, expr: Expr, left: _Value, right: _Value) -> _Value:
        return self.emit(left.type, f"{_ARITHMETIC[expr.opcode][_family(expr.type)]} {left}, {right.name}")

    def on_negate(self, expr: Expr, value: _Value) -> _Value:
        return self.emit(value.type, f"fneg {value}")

    def on_compare(self, expr: Expr, left: _Value, right: _Value) -> _Value:
        instruction = _COMPARISONS[expr.detail][_family(expr.operands[0].type)]
        return self.emit(_llvm_type(expr.type), f"{instruction} {left}, {right.name}")

    def on_select(self, expr: Expr, condition: _Value, first: _Value, second: _Value) -> _Value:
        return self.emit(first.type, f"select {condition}, {first}, {second}")

    def on_cast(self, expr: Expr, value: _Value) -> _Value:
        source, type = expr.operands[0].dtype, _llvm_type(expr.type)
        widens = source == BOOL or expr.dtype.itemsize > source.itemsize
        if source.kind == "f" and expr.type.is_float:
            return self.convert("fpext" if widens else "fptrunc", value, type)
        if source.kind == "f":
            # Narrow integers wrap, as they do in C compilers, so convert through a wide one.
            wide = expr.type if expr.dtype.itemsize >= 4 else expr.type.of(INT32)
            return self.convert("trunc", self.convert("fptosi", value, _llvm_type(wide)), type)
        if expr.type.is_float:
            return self.convert("sitofp" if source.kind == "i" else "uitofp", value, type)
        return self.convert("trunc" if not widens else "sext" if source.kind == "i" else "zext", value, type)

    def on_bitcast(self, expr: Expr, value: _Value) -> _Value:
        return self.convert("bitcast", value, _llvm_type(expr.type))

    def on_fma(self, expr: Expr, *operands: _Value) -> _Value:
        return self.external(f"llvm.fmuladd.{_suffix(expr.type)}", _llvm_type(expr.type), operands)

    def on_math(self, expr: Expr, *operands: _Value) -> _Value:
        if expr.detail in _ROUNDINGS and not self.can_round:
            return self.rounded(expr.detail, expr.type, operands[0])
        if expr.detail in _INTRINSICS:
            return self.external(f"llvm.{expr.detail}.{_suffix(expr.type)}", _llvm_type(expr.type), operands)
        name, scalar = expr.detail + "f" * (expr.dtype.itemsize == 4), _llvm_type(Type(expr.dtype))
        if expr.type.lanes == 1:
            return self.external(name, scalar, operands)
        lanes = [
            [self.emit(scalar, f"extractelement {item}, i32 {lane}") for item in operands]
            for lane in range(expr.type.lanes)
        ]
        return self.on_vector(expr, *[self.external(name, scalar, arguments) for arguments in lanes])

    def rounded(self, kind: str, type: Type, x: _Value) -> _Value:
        """Round by adding a number so large that no fraction is left. LLVM would call C for each lane."""
        flags, one = _llvm_type(type.of(BOOL)), _constant(1.0, type)
        large = _constant(2.0 ** {4: 23, 8: 52}[type.dtype.itemsize], type)

        def apply(instruction: str, left: _Value, right: _Value) -> _Value:
            return self.emit(flags if "cmp" in instruction else x.type, f"{instruction} {left}, {right.name}")

        def where(condition: _Value, first: _Value, second: _Value) -> _Value:
            return self.emit(x.type, f"select {condition}, {first}, {second}")

        def signed(value: _Value) -> _Value:
            return self.external(f"llvm.copysign.{_suffix(type)}", x.type, [value, x])

        size = self.external(f"llvm.fabs.{_suffix(type)}", x.type, [x])
        result = apply("fsub", apply("fadd", size, large), large)
        if kind == "round":  # a tie that went to the even number below must go up
            is_tie = apply("fcmp oeq", apply("fsub", size, result), _constant(0.5, type))
            result = where(is_tie, apply("fadd", result, one), result)
        elif kind != "rint":
            result, exact = (result, size) if kind == "trunc" else (signed(result), x)
            comparison, step = ("fcmp olt", "fadd") if kind == "ceil" else ("fcmp ogt", "fsub")
            result = where(apply(comparison, result, exact), apply(step, result, one), result)
        return where(apply("fcmp olt", size, large), signed(result), x)

    def on_vector(self, expr: Expr, *scalars: _Value) -> _Value:
        vector = _Value(_llvm_type(expr.type), "poison")
        for index, scalar in enumerate(scalars):
            vector = self.emit(vector.type, f"insertelement {vector}, {scalar}, i32 {index}")
        return vector

    def on_splat(self, expr: Expr, scalar: _Value) -> _Value:
        vector, picks = self.on_vector(expr, scalar), f"<{expr.type.lanes} x i32> zeroinitializer"
        return self.emit(vector.type, f"shufflevector {vector}, {vector.type} poison, {picks}")

    def on_shuffle(self, expr: Expr, first: _Value, second: _Value) -> _Value:
        picks = f"<{len(expr.detail)} x i32> <{_listed([*map(_i32, expr.detail)])}>"
        return self.emit(_llvm_type(expr.type), f"shufflevector {first}, {second}, {picks}")

    def on_lane(self, expr: Expr, vector: _Value) -> _Value:
        return self.emit(_llvm_type(expr.type), f"extractelement {vector}, i32 {expr.detail}")

    # Memory

    def on_offset(self, expr: Expr, pointer: _Value, count: _Value) -> _Value:
        return self.emit("ptr", f"getelementptr {_llvm_type(_stored(Type(expr.dtype)))}, {pointer}, {count}")

    def on_load(self, expr: Expr, pointer: _Value) -> _Value:
        stored = _llvm_type(_stored(expr.type))
        value = self.emit(stored, f"load {stored}, {pointer}, align {expr.dtype.itemsize}")
        if expr.dtype == BOOL:
            return self.emit(_llvm_type(expr.type), f"icmp ne {value}, zeroinitializer")
        return value

    def on_store(self, expr: Expr, pointer: _Value, value: _Value) -> None:
        type = expr.operands[1].type
        value = self.convert("zext", value, _llvm_type(_stored(type)))
        self.lines.append(f"store {value}, {pointer}, align {type.dtype.itemsize}")

    def on_prefetch(self, expr: Expr, pointer: _Value) -> None:
        self.external("llvm.prefetch.p0", "void", [pointer, _i32(0), _i32(3), _i32(1)])

    def on_local_array(self, expr: Expr) -> _Value:
        return self.allocate(f"[{expr.detail} x {_llvm_type(_stored(Type(expr.dtype)))}], align 64")

    def on_address(self, expr: Expr, pointer: _Value) -> _Value:
        return self.convert("ptrtoint", pointer, "i64")

    def on_pointer(self, expr: Expr, address: _Value) -> _Value:
        return self.convert("inttoptr", address, "ptr")

    def on_atomic(self, expr: Expr, *operands: _Value) -> _Value:
        type, listed = _llvm_type(expr.type), _listed(operands)
        if expr.detail == "load":
            return self.emit(type, f"load atomic {type}, {listed} seq_cst, align {expr.dtype.itemsize}")
        if expr.detail == "compare_exchange":
            pair = self.emit(f"{{{type}, i1}}", f"cmpxchg {listed} seq_cst seq_cst")
            return self.emit(type, f"extractvalue {pair}, 0")
        operation = "xchg" if expr.detail == "exchange" else expr.detail
        return self.emit(type, f"atomicrmw {operation} {listed} seq_cst")

    def on_variable(self, expr: Expr, initial: _Value) -> _Value:
        cell = self.allocate(initial.type)
        self.on_assign(expr, cell, initial)
        return cell

    def on_read(self, expr: Expr, cell: _Value) -> _Value:
        type = _llvm_type(expr.type)
        return self.emit(type, f"load {type}, {cell}")

    def on_assign(self, expr: Expr, cell: _Value, value: _Value) -> None:
        self.lines.append(f"store {value}, {cell}")

    # Control

    def on_call(self, expr: Expr, *operands: _Value) -> _Value:
        returns = _llvm_type(expr.type)
        if expr.detail:
            return self.external(expr.detail, returns, operands)
        function = self.on_pointer(expr, operands[0])
        return self.emit(returns, f"call {returns} {function.name}({_listed(operands[1:])})")

    def on_spin_hint(self, expr: Expr) -> None:
        if self.triple.startswith("x86"):
            self.external("llvm.x86.sse2.pause", "void", [])
        elif self.triple.startswith(("aarch64", "arm64")):
            self.external("llvm.aarch64.hint", "void", [_i32(1)])

    def on_if(self, expr: Expr, condition: _Value) -> None:
        first, second, end = self.label(), self.label(), self.label()
        self.lines.append(f"br {condition}, label %{first}, label %{second}")
        for label, body in zip((first, second), [*expr.bodies, []], strict=False):
            self.lines = self.blocks[label]
            self.block(body)
            self.lines.append(f"br label %{end}")
        self.lines = self.blocks[end]

    def on_loop(self, expr: Expr, start: _Value, stop: _Value, step: _Value) -> None:
        counter = self.on_variable(expr, start)
        with self.repeating() as exit:
            self.values[expr] = index = self.on_read(expr, counter)
            self.leave_unless(self.emit("i1", f"icmp slt {index}, {stop.name}"), exit)
            self.block(expr.bodies[0])
            self.on_assign(expr, counter, self.emit(index.type, f"add nsw {index}, {step.name}"))

    def while_(self, expr: Expr) -> None:
        with self.repeating() as exit:
            self.block(expr.bodies[0])
            self.leave_unless(self.value(expr.operands[0]), exit)
            self.block(expr.bodies[1])

    def label(self) -> str:
        """Add an empty block, and return its name."""
        name = f"b{len(self.blocks)}"
        self.blocks[name] = [f"{name}:"]
        return name

    def end_block(self, branch: str, following: str) -> None:
        self.lines.append(branch)
        self.lines = self.blocks[following]

    @contextmanager
    def repeating(self) -> Iterator[str]:
        head, exit = self.label(), self.label()
        self.end_block(f"br label %{head}", head)
        yield exit
        self.end_block(f"br label %{head}", exit)

    def leave_unless(self, condition: _Value, exit: str) -> None:
        rest = self.label()
        self.end_block(f"br {condition}, label %{rest}, label %{exit}", rest)
