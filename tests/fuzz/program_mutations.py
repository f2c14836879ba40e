"""Changes to what a program means. The file stays well formed, so the damage reaches passes and kernels."""

import contextlib
import copy
import io
import json
import math

import numpy as np

from tests.fuzz import damage
from yuloh._engine.formats.legacy.table import RULES
from yuloh._engine.formats.pir.document import ELEMENTS
from yuloh._engine.formats.program_desc import ATTRIBUTE_FIELDS, parse_program
from yuloh._engine.formats.tensor_stream import TensorReader
from yuloh._engine.formats.type_codes import dtype_of
from yuloh._engine.formats.weights import encode_params
from yuloh._engine.ir import registry

_FILLERS = {"int32s": 1, "int64s": 1, "float32s": 1.0, "float64s": 1.0, "bools": True, "strings": ""}


def refitted(array, shape, dtype):
    """Return data for a declaration. Where that is open or far too large, the data keeps its sizes."""
    own = array.shape if array.ndim == len(shape) else (2,) * len(shape)
    sizes = [old if size < 0 else size for size, old in zip(shape, own, strict=True)]
    if math.prod(max(size, 1) for size in sizes) <= 20_000:
        array = np.resize(array, sizes)
    return array.astype(dtype)


def _with_parameter(params, names, name, shape, dtype):
    """Return a params file that fits a new declaration, or else the loader would refuse them all."""
    reader, weights = TensorReader(io.BytesIO(params)), {}
    for key in sorted(names):
        if reader.remaining:
            weights[key] = reader.read_elements(reader.read_type())
    if name in weights:
        weights[name] = refitted(weights[name], shape, dtype)
    return encode_params(weights)


def program_desc(chance, program, params):
    message = parse_program(program)
    for _ in range(chance.choice([1, 1, 1, 2])):
        if (how := chance.randrange(10)) < 6 and _change_attribute(chance, message):
            continue
        if how < 9:
            params = _change_variable(chance, message, params)
        else:
            _change_op(chance, message)
    return message.SerializeToString(), params


def _change_attribute(chance, message):
    ops = [op for block in message.blocks for op in block.ops if op.type not in ("feed", "fetch")]
    if not (attributes := [item for op in ops for item in op.attrs]):
        return False
    attribute = chance.choice(attributes)
    if chance.random() < 0.05:
        attribute.type = chance.randrange(len(ATTRIBUTE_FIELDS))
    field = ATTRIBUTE_FIELDS[attribute.type]
    old, wide = getattr(attribute, field), "64" in field
    if field in _FILLERS:
        old[:] = damage.items(chance, old, _FILLERS[field], wide=wide)
    elif field == "scalar":
        old.int64, old.float64 = damage.like(chance, old.int64), damage.like(chance, old.float64)
    elif not field.endswith("s"):
        setattr(attribute, field, damage.like(chance, old, wide=wide))
    return True


def _change_variable(chance, message, params):
    variables = [item for block in message.blocks for item in block.vars if item.type.HasField("dense")]
    fed = {name for op in message.blocks[0].ops if op.type == "feed" for name in op.outputs[0].vars}
    if not variables:
        return params
    variable = chance.choice(
        [item for item in variables if item.persistable or item.name in fed] or variables
    )
    tensor = variable.type.dense.tensor
    if chance.random() < 0.2:
        tensor.dtype = chance.choice([0, 1, 2, 3, 4, 5, 6, 20, 21, 22, 23])
    else:
        tensor.dims[:] = damage.items(chance, tensor.dims, 1)
    stored = {item.name for item in variables if item.persistable}
    return _with_parameter(params, stored, variable.name, tensor.dims, dtype_of(tensor.dtype))


def _change_op(chance, message):
    block = chance.choice(message.blocks)
    inner = [at for at, op in enumerate(block.ops) if op.type not in ("feed", "fetch")]
    if not inner:
        return
    op, how = block.ops[at := chance.choice(inner)], chance.randrange(8)
    names = [item.name for item in (*block.vars, *message.blocks[0].vars)]
    if how == 0:
        op.type = chance.choice(sorted(RULES))
    elif how == 1:
        del block.ops[at]
    elif how == 2:
        block.ops.insert(chance.choice(inner), op)
    elif how == 3 and (parts := chance.choice([op.inputs, op.outputs, op.attrs, block.vars])):
        del parts[chance.randrange(len(parts))]
    elif slots := [*op.inputs, *op.inputs, *op.outputs]:
        chance.choice(slots).vars[:] = chance.choices(names, k=chance.choice([0, 1, 1, 1, 2]))


def pir(chance, program, params):
    document = json.loads(program)
    lists = [home[key] for home, key in damage.places(document) if key == "ops"]
    for _ in range(chance.choice([1, 1, 1, 2])):
        ops, how = [op for block in lists for op in block], chance.randrange(10)
        if how < 6 and _change_pir_attribute(chance, ops):
            continue
        if how < 9:
            params = _change_pir_type(chance, ops, params)
        else:
            _change_pir_op(chance, chance.choice(lists), ops)
    if chance.random() < 0.06:
        damage.json_tree(chance, document)
    return json.dumps(document).encode(), params


def _change_pir_attribute(chance, ops):
    inner = [op for op in ops if op["#"] not in ("p", "1.data", "1.fetch")]
    attributes = [item["AT"] for op in inner for item in op["A"] if item["N"] not in ("place", "dtype")]
    attributes += [item["AT"] for op in inner for item in op["A"] if item["N"] == "dtype"][:1]
    if not attributes:
        return False
    attribute = chance.choice(attributes)
    tag, old = attribute["#"], attribute.get("D", 0.0)
    if tag == "0.a_array":
        kind = old[0]["#"] if old else "0.a_i32"
        numbers = damage.items(chance, [item.get("D", 0.0) for item in old], 1)
        attribute["D"] = [{"#": kind, "D": number} for number in numbers]
    elif tag == "1.a_dtype":
        attribute["D"] = chance.choice([*ELEMENTS.values()]).name
    elif tag == "1.a_scalar":
        old[-1] = damage.like(chance, old[-1])
    elif isinstance(old, list):
        attribute["D"] = damage.items(chance, old, 1)
    else:
        attribute["D"] = damage.like(chance, old)
    return True


def _change_pir_type(chance, ops, params):
    if not (declaring := [op for op in ops if op["#"] in ("p", "1.data")]):
        return params
    op = chance.choice(declaring)
    declared = (op["O"] if op["#"] == "p" else op["O"][0])["TT"]["D"]
    if chance.random() < 0.2:
        declared[0]["#"] = chance.choice([*ELEMENTS])
    else:
        declared[1] = damage.items(chance, declared[1], 1)
    if op["#"] != "p":
        return params
    stored = {item["A"][3] for item in ops if item["#"] == "p"}
    return _with_parameter(params, stored, op["A"][3], declared[1], ELEMENTS[declared[0]["#"]])


def _change_pir_op(chance, block, ops):
    if not (inner := [at for at, op in enumerate(block) if op["#"] not in ("p", "1.data", "1.fetch")]):
        return
    op, how = block[at := chance.choice(inner)], chance.randrange(8)
    if how < 2:
        with contextlib.suppress(KeyError, IndexError):
            wanted = registry[op["#"][2:]].parameters.keys() if how else None
            kin = [name for name in registry if wanted in (None, registry[name].parameters.keys())]
            op["#"] = f"1.{chance.choice(sorted(kin))}"
    elif how == 2:
        block.insert(chance.choice(inner), block.pop(at))
    elif how == 3 and (parts := op[chance.choice("AAIO")]):
        parts[chance.randrange(len(parts)) :] = copy.deepcopy(parts[: chance.randrange(2)])
    elif op["I"]:
        used = [operand["%"] for other in ops for operand in other.get("I", ())]
        chance.choice(op["I"])["%"] = chance.choice([0, *used[: len(used) * 2 // 3 + 1]])
