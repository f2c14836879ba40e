"""Ways to damage bytes, numbers, shapes and JSON. Each takes a `random.Random`, and knows no format."""

import copy
import math

_SMALL = (0, 0, -1, -1, 1, 2, 3, 4, 5, -2, -3, 7, 8, 16, 17, -9)
_LARGE = (64, 255, 1000, 2**16, 10**6, 2**31 - 1, -(2**31))
_HUGE = (2**32, 2**40, 2**62, 2**63 - 1, -(2**63))
_FLOATS = (0.0, -0.0, -1.0, 0.5, 2.5, 1e-30, 1e4, 1e30, -1e30, math.inf, -math.inf, math.nan)
_WORDS = (
    ("NCHW", "NHWC", "NCDHW", "NDHWC", "AnyLayout"),
    ("SAME", "VALID", "EXPLICIT"),
    ("max", "avg", "sum", "mean", "add", "assign"),
    ("nearest", "bilinear", "bicubic", "linear", "trilinear"),
    ("constant", "reflect", "replicate", "circular", "zeros", "border"),
    ("LSTM", "GRU", "RNN_TANH", "RNN_RELU"),
    ("float16", "float32", "float64", "int8", "int64", "bool", "complex64", "bfloat16"),
    ("", "../x", "é\0", "%s{}"),
)
_ODD = (None, True, "", [], {}, [[]], [None], {"#": 1}, -1, 0.5, 10**30)


def integer(chance, old, *, wide=True):
    near = (old + 1, old - 1, -old, 2 * old)
    new = chance.choice(chance.choices([_SMALL, near, _LARGE, _HUGE], [10, 4, 3, 2 * wide])[0])
    most = 2**63 if wide else 2**31
    return min(max(new, -most), most - 1)


def like(chance, old, *, wide=True):
    """Return another value of the same type."""
    if isinstance(old, bool):
        return not old
    if isinstance(old, int):
        return integer(chance, old, wide=wide)
    if isinstance(old, float):
        return chance.choice(_FLOATS)
    return chance.choice(next((words for words in _WORDS if old and old in words), chance.choice(_WORDS)))


def items(chance, old, filler, *, wide=True):
    """Return a list with one item changed, all of them, or its length."""
    new, how = [*old], chance.randrange(8)
    if how == 0 or not new:
        new.insert(chance.randint(0, len(new)), like(chance, filler, wide=wide))
    elif how == 1:
        del new[chance.randrange(len(new)) :]
    elif how == 2:
        new = [like(chance, new[0], wide=wide)] * len(new)
    elif how == 3:
        chance.shuffle(new)
    else:
        at = chance.randrange(len(new))
        new[at] = like(chance, new[at], wide=wide)
    return new


def raw(chance, data):
    data, at, how = bytearray(data), chance.randrange(len(data) or 1), chance.randrange(8)
    if how == 0:
        del data[at:]
    elif how == 1:
        del data[at : at + chance.randint(1, 16)]
    elif how == 2:
        data[at : at + 4] = chance.randbytes(4)
    elif how == 3:
        start = chance.randrange(len(data) or 1)
        data[at:at] = data[start : start + chance.randint(1, 64)]
    elif how == 4:
        width = chance.choice([4, 8])
        data[at : at + width] = integer(chance, 1, wide=width == 8).to_bytes(width, "little", signed=True)
    elif data:
        data[at] ^= 1 << chance.randrange(8)
    return bytes(data)


def places(tree):
    """Yield each container in a JSON value, with each of its keys."""
    for key in tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ():
        yield tree, key
        yield from places(tree[key])


def json_tree(chance, tree):
    """Change one thing in a JSON value, in place."""
    if not (found := [*places(tree)]):
        return
    (home, key), how = chance.choice(found), chance.randrange(8)
    if how == 0:
        del home[key]
    elif how == 1:
        other, at = chance.choice(found)
        home[key] = copy.deepcopy(other[at])
    elif how == 2 or not isinstance(home[key], int | float | str):
        home[key] = copy.deepcopy(chance.choice(_ODD))
    else:
        home[key] = like(chance, home[key])
