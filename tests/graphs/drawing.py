"""Draws the program of a seed."""

import numpy as np

from tests.graphs import arithmetic, layers, movement
from tests.graphs.moves import MOVES, attempt
from tests.graphs.program import Program

# "batch" is for the planner's slices, "growing" for its pieces, and "training" goes through backward.
THEMES = {"image": 34, "sequence": 24, "any": 16, "rows": 2, "batch": 5, "growing": 4, "training": 15}


def draw(seed):
    """Return a program, and its theme."""
    random = np.random.RandomState(seed)
    theme = _weighted(random, [*THEMES], [*THEMES.values()])
    case_count = {"training": 1, "growing": 4, "batch": 2}.get(theme) or random.randint(1, 4)
    p = Program(
        random,
        case_count,
        is_open=theme != "training" and random.rand() < 0.25,
        is_differentiated=theme == "training",
        most_elements={"batch": 150_000, "growing": 6_000, "training": 15_000}.get(theme, 50_000),
    )
    if theme == "batch":
        _by_sample(p)
    elif theme == "growing":
        _grow(p, _root(p, [p.size(1, 3), p.size(1, 3), p.size(4, 20)]), 13)
        steady = p.tensors[-1]
        _grow(p, _root(p, [p.size(1, 3), _varying(p, 1, 12, 1), steady.dims[-1] if steady.ndim else 8]), 4)
        _grow(p, steady, 3)
    elif theme == "rows":
        x = _root(p, [_varying(p, 1, 4), p.pick(272, p.size(260, 400), p.size(4000, 9000))])
        _grow(p, attempt(layers.product, p, x), p.size(2, 4))
    else:
        dims = _dims(p, p.pick("image", "image", "sequence") if theme == "training" else theme)
        dtype = (
            p.pick(*["float32"] * 4, "float64", "int64", "int32", "uint8") if theme == "any" else "float32"
        )
        _grow(p, _root(p, dims, dtype), p.size(2, 5) if theme == "training" else p.size(3, 9))
    made = p.tensors[1:] or p.tensors
    p.outputs = [tensor for tensor in made if not tensor.is_read] or made[-1:]
    p.outputs += [p.pick(*p.tensors) for _ in range(p.pick(0, 0, 0, 1, 2))]
    return p, theme


def _weighted(random, choices, weights):
    return choices[random.choice(len(choices), p=np.divide(weights, sum(weights)))]


def _root(p, dims, dtype="float32"):
    p.tensors.append(p.fresh(dims, dtype, constant=0))
    return p.tensors[-1]


def _varying(p, low, high, probability=0.6):
    sizes = p.sizes(len(p.cases), low, high)
    return sizes if len(set(sizes)) > 1 and p.chance(probability) else sizes[0]


def _dims(p, theme):
    batch = _varying(p, 0 if p.chance(0.12) else 1, 3)
    if theme == "image":
        channels = p.pick(1, 3, p.size(2, 12), p.size(8, 36), 16, 32)
        most = p.pick(6, 12, 12, 26)
        sizes = [_varying(p, p.pick(1, most // 2), most) for _ in range(2)]
        sizes = [_varying(p, 1, 5) for _ in range(3)] if p.chance(0.1) else sizes
        return [batch, channels, *sizes] if p.chance(0.8) else [batch, *sizes, channels]
    if theme == "sequence":
        return [batch, _varying(p, 1, p.pick(8, 40, 130)), p.pick(p.size(1, 70), 16, 64)][p.pick(0, 0, 1) :]
    return [p.pick(1, _varying(p, 0 if p.chance(0.1) else 1, 7), p.size(2, 19)) for _ in range(p.size(0, 5))]


def _grow(p, x, count):
    """Make `count` moves, mostly each from the result of the last."""
    first = p.tensors.index(x) if p.chance(0.5) else 0
    for _ in range(5 * count):
        source = x if p.chance(0.75) else p.pick(*p.tensors[first:])
        moves = [move for move in MOVES if source.dtype in move.dtypes and source.ndim in move.ranks]
        if not moves:
            continue
        move = _weighted(p.random, moves, [move.weight for move in moves])
        if (result := attempt(move.grow, p, source)) is not source:
            x, count = result, count - 1
        if not count:
            return


def _by_sample(p):
    axis, channels = p.pick(1, 1, -1), p.pick(3, 8, 16)
    side = round((p.pick(12_500, 6_500) / channels) ** 0.5)
    sizes, batch = p.sizes(2, side, side + 3), tuple(p.pick(2, 3, 4, 4, 6) for _ in p.cases)
    x = _root(p, [batch, channels, *sizes] if axis == 1 else [batch, *sizes, channels])
    ways = [*[layers.convolution] * 4, layers.pool, layers.pool, layers.resize, layers.transposed_convolution]
    for _ in range(8):
        if x.ndim == 4 and len(p.steps) < 7:
            x = attempt(p.pick(*ways), p, x, axis)
            if p.chance(0.3):
                x = attempt(
                    p.pick(movement.concat, movement.split, arithmetic.softmax, arithmetic.binary), p, x
                )
    _grow(p, x, p.size(1, 2))
