"""Moves that rearrange elements."""

from tests.graphs.moves import ANY, any_axis, fixed, least, move
from tests.graphs.program import Refused
from yuloh._engine.ops import ops

AXES = range(1, 7)


@move(4, ANY, range(2, 7))
def transpose(p, x):
    last, first = [0, *range(2, x.ndim), 1], [0, x.ndim - 1, *range(1, x.ndim - 1)]
    perm = p.pick(last, first, p.random.permutation(x.ndim).tolist())
    return p.add(lambda x: ops.transpose(x, perm), x, exact=True)


@move(3, ANY, range(2, 7))
def flatten(p, x):
    start = p.size(0, x.ndim - 2)
    stop = p.size(start + 1, min(start + 2, x.ndim - 1))
    return p.add(lambda x: ops.flatten(x, start, stop), x, exact=True)


@move(3, ANY, range(5))
def add_axis(p, x):
    axis = p.size(0, x.ndim)
    if not x.ndim or p.chance(0.3):
        return p.add(lambda x: ops.unsqueeze(x, [axis]), x, exact=True)
    axis = min(axis, x.ndim - 1)
    size = fixed(x.dims[axis])
    part = p.pick(*(part for part in range(1, min(size, 8) + 1) if size % part == 0))
    shape = (
        [0] * axis + [part, size // part] + [-1 if type(dim) is tuple else dim for dim in x.dims[axis + 1 :]]
    )
    return p.add(lambda x: ops.reshape(x, shape), x, exact=True)


@move(1, ANY, AXES)
def squeeze(p, x):
    if not (axes := [axis for axis, size in enumerate(x.dims) if size == 1]):
        raise Refused
    return p.add(lambda x: ops.squeeze(x, axes[-1:]), x, exact=True)


@move(1, ANY, range(2, 5))
def reshape_by_computed_sizes(p, x):
    axis = p.size(0, x.ndim - 1)

    def run(x):
        return ops.reshape(x, [-1, ops.slice(ops.shape64(x), [0], [axis], [axis + 1])])

    return p.add(run, x, exact=True)


@move(4, ANY, AXES)
def part(p, x):
    axis = p.size(0, x.ndim - 1)
    size, step = least(x.dims[axis]), p.pick(1, 1, 1, 2, 3, -1, -2)
    start, end = p.size(0, size // 2), p.pick(10**6, 10**6, -1, p.size(size // 2, size))
    if p.chance(0.15):
        return p.add(lambda x: ops.slice(x, [axis], [start], [start + 1], (), [axis]), x, exact=True)
    if step == 1:
        return p.add(lambda x: ops.slice(x, [axis], [start], [end]), x, exact=True)
    bounds = ([start], [end]) if step > 0 else ([-1 - start], [-(10**6)])
    return p.add(lambda x: ops.strided_slice(x, [axis], *bounds, [step]), x, exact=True)


@move(2, ANY, AXES)
def split(p, x):
    axis = any_axis(p, x)
    sections = [*p.sizes(p.size(1, 2), 1, least(x.dims[axis]) // 2), -1]
    p.add(lambda x: ops.split(x, sections, axis), x, exact=True)
    return p.pick(*p.steps[-1].results)


@move(4, ANY, AXES)
def concat(p, x):
    axis = p.size(0, x.ndim - 1)

    def others(dims):
        return dims[:axis] + dims[axis + 1 :]

    def another():
        like = [
            y for y in p.tensors if (y.dtype, y.ndim, others(y.dims)) == (x.dtype, x.ndim, others(x.dims))
        ]
        if p.chance(0.6):
            return p.pick(x, *like)
        return p.fresh([*x.dims[:axis], p.pick(0, 1, *p.sizes(4, 1, 9)), *x.dims[axis + 1 :]], x.dtype)

    parts = [another() for _ in range(p.size(1, 3))]
    parts.insert(p.size(0, len(parts)), x)
    join = (
        ops.stack if len({part.dims for part in parts}) == 1 and x.ndim < 5 and p.chance(0.3) else ops.concat
    )
    return p.add(lambda *parts: join([*parts], axis), *parts, exact=True)


@move(2, ANY, AXES)
def pad(p, x):
    paddings, value = [p.pick(0, 0, 1, 2) for _ in range(2 * x.ndim)], p.pick(0, 0, 1)
    if x.ndim in (4, 5) and p.chance(0.4):
        mode = p.pick("reflect", "replicate", "circular", "constant")

        def run(x):
            if x.ndim == 5:
                return ops.pad3d(x, paddings[:6], mode, value)
            return ops.squeeze(ops.pad3d(ops.unsqueeze(x, [2]), [*paddings[:4], 0, 0], mode, value), [2])

        return p.add(run, x, exact=True)
    return p.add(lambda x: ops.pad(x, paddings, value), x, exact=True)


@move(3, ANY, AXES)
def rearrangement(p, x):
    axis, count = any_axis(p, x), p.size(1, 3)
    wider = [count if size == 1 else -1 for size in x.dims]
    ways = [
        lambda x: ops.flip(x, [axis]),
        lambda x: ops.roll(x, [count], [axis]),
        lambda x: ops.tile(x, [count, 1]),
        lambda x: ops.expand(x, [2] * (x.ndim < 4) + wider),
        ops.assign,
    ]
    ways += [lambda x: ops.tril(x, count - 2), lambda x: ops.diagonal(x, count - 2, -2, -1)] * (x.ndim > 1)
    ways += [lambda x: ops.pixel_shuffle(x, 2), lambda x: ops.channel_shuffle(x, 2)] * (x.ndim == 4)
    return p.add(p.pick(*ways), x, exact=True)


@move(0.5, ANY)
def filled(p, x):
    return p.add(lambda x: ops.full_like(x, 1), x, exact=True)


@move(3, ANY, AXES)
def gather(p, x):
    axis = p.size(0, x.ndim - 1)
    if not (size := least(x.dims[axis])):
        raise Refused
    dtype, way = p.pick("int64", "int32"), p.pick("gather", "gather", "along", "embedding", "add")
    count = p.pick(p.size(1, 2 * size), p.size(0, 12), 1100 if x.size <= 20 * size else 5)
    if way == "along":
        index = p.fresh([*x.dims[:axis], p.size(1, 4), *x.dims[axis + 1 :]], dtype, between=(0, size))
        return p.add(lambda x, index: ops.take_along_axis(x, index, axis), x, index, exact=True)
    if way == "embedding" and x.ndim == 2 and least(x.dims[0]):
        ids, padding = p.fresh(p.sizes(2, 1, 9), dtype, between=(0, least(x.dims[0]))), p.pick(-1, 0)
        return p.add(lambda table, ids: ops.embedding(ids, table, padding), x, ids, exact=True)
    index = p.fresh([count], dtype, between=(0, size))
    if way == "add" and x.dtype == "float32":
        rows = p.fresh([*x.dims[:axis], count, *x.dims[axis + 1 :]])
        return p.add(lambda x, index, rows: ops.index_add(x, index, rows, axis), x, index, rows)
    return p.add(lambda x, index: ops.gather(x, index, axis), x, index, exact=True)
