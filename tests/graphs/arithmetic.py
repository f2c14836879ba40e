"""Moves that compute element by element, reduce, or choose a path."""

from tests.graphs.moves import ANY, FLOATS, INTEGERS, NUMBERS, any_axis, move, partner
from tests.graphs.program import Refused
from yuloh._engine.ir import Value
from yuloh._engine.ir.schema import special_mode
from yuloh._engine.ops import ops


@move(7, FLOATS)
def activation(p, x):
    exact = [ops.relu, ops.relu, ops.relu, ops.relu6, ops.abs, lambda x: ops.clip(x, -0.5, 1.25)]
    if p.chance(0.5):
        return p.add(p.pick(*exact), x, exact=True, kinked=True)
    if p.chance(0.4):
        return p.add(p.pick(ops.hardswish, ops.hardsigmoid, ops.leaky_relu), x, kinked=True)
    if p.chance(0.4):
        return p.add(p.pick(ops.gelu, lambda x: ops.gelu(x, True), ops.softplus), x, cancels=True)
    return p.add(p.pick(ops.sigmoid, ops.tanh, ops.silu), x)


@move(2, FLOATS)
def function(p, x):
    if p.chance(0.5):
        return p.add(p.pick(ops.exp, ops.erf, ops.sin, ops.cos, ops.square, ops.atan), x)
    outer = p.pick(ops.sqrt, ops.log, ops.rsqrt, ops.reciprocal, lambda x: ops.pow(x, 1.5))
    return p.add(outer, p.add(lambda x: x * x + 0.5, x))


@move(2, FLOATS)
def scale(p, x):
    numbers = p.pick(1.0, -1.0, 0.37, 2.0, 0.0), p.pick(0.0, 0.0, 1.0, -0.3), p.chance(0.6)
    return p.add(lambda x: ops.scale(x, *numbers), x)


@move(8, NUMBERS)
def binary(p, x):
    op = p.pick(ops.add, ops.add, ops.multiply, ops.multiply, ops.subtract, ops.maximum, ops.minimum, None)
    if op is None:
        is_float = x.dtype in FLOATS
        op = ops.divide if is_float else p.pick(ops.remainder, ops.floor_divide, ops.bitwise_xor)
        return p.add(op, x, partner(p, x, between=(1, 4)))
    other = partner(p, x, p.pick(*FLOATS) if x.dtype in FLOATS and p.chance(0.05) else None)
    selects = op in (ops.maximum, ops.minimum)
    return p.add(op, *p.pick((x, other), (x, other), (other, x)), exact=selects, kinked=selects)


@move(2, NUMBERS)
def comparison(p, x):
    op = p.pick(ops.less_than, ops.greater_equal, ops.greater_than, ops.equal, ops.not_equal)
    return p.add(op, x, partner(p, x), exact=True, jumps=True)


@move(8, ("bool",))
def logic(p, x):
    if p.chance(0.3):
        return p.add(p.pick(ops.logical_and, ops.logical_or, ops.logical_xor), x, partner(p, x))
    return p.add(ops.where, x, partner(p, x, "float32"), partner(p, x, "float32"), exact=True)


@move(1, NUMBERS)
def masked(p, x):
    return p.add(ops.where, partner(p, x, "bool"), x, partner(p, x), exact=True)


@move(2, FLOATS)
def cast_float(p, x):
    dtype = p.pick("float32", "float64", "float64", "int64", "int32", "bool", "float16", None)
    if dtype in FLOATS:
        return p.add(lambda x: ops.cast(x, dtype), x, exact=dtype in (x.dtype, "float64"))
    if dtype == "float16" and p.is_differentiated:
        raise Refused
    convert = (lambda x: ops.cast(x, dtype)) if dtype else p.pick(ops.floor, ops.ceil, ops.sign, ops.rint)
    return p.add(convert, x, exact=True, jumps=True)


@move(12, [dtype for dtype in ANY if dtype != "float32"])
def cast_other(p, x):
    dtype = p.pick("float32", "float32", "float32", *["int64", "uint8", "int8"] * (x.dtype in INTEGERS))
    return p.add(lambda x: ops.cast(x, dtype), x, exact=x.dtype != "float64")


@move(5, NUMBERS)
def reduction(p, x):
    axes, keepdim = [axis - p.pick(0, x.ndim) for axis in range(x.ndim) if p.chance(0.4)], p.chance(0.6)
    op = p.pick(
        ops.sum, ops.max, ops.min, *[ops.sum, ops.mean, ops.mean, ops.logsumexp] * (x.dtype in FLOATS)
    )
    selects = op in (ops.max, ops.min)
    return p.add(
        lambda x: op(x, axes, keepdim=keepdim), x, exact=selects, kinked=selects, cancels=op is ops.logsumexp
    )


@move(3, ranks=range(1, 7))
def softmax(p, x):
    op, axis = p.pick(ops.softmax, ops.softmax, ops.log_softmax), any_axis(p, x)
    return p.add(lambda x: op(x, axis), x, cancels=op is ops.log_softmax)


@move(1, NUMBERS, range(1, 7))
def running_sum(p, x):
    options = any_axis(p, x), False, p.chance(0.3), p.chance(0.3)
    return p.add(lambda x: ops.cumsum(x, *options), x)


@move(1.5, ranks=range(1, 7))
def selection(p, x):
    axis, flag, count = any_axis(p, x), p.chance(0.5), p.size(1, 3)
    if p.chance(0.5):
        op = p.pick(ops.argmax, ops.argmin)
        return p.add(lambda x: op(x, axis, flag), x, exact=True, jumps=True)
    if p.chance(0.5):
        return p.add(lambda x: ops.topk(x, count, axis, flag)[1], x, exact=True, jumps=True)
    return p.add(lambda x: ops.topk(x, count, axis, flag)[0], x, exact=True, kinked=True)


@move(1)
def branch(p, x):
    if p.is_differentiated:
        raise Refused
    cond = p.add(ops.greater_than, p.add(ops.mean, x), p.fresh((), scale=0.2), exact=True, jumps=True)
    paths = [p.pick(_blend, _normalised, lambda x, y: x) for _ in range(2)]

    def run(x, y, cond):
        if isinstance(cond, Value):
            return special_mode().branch(cond, lambda: [paths[0](x, y)], lambda: [paths[1](x, y)])
        return paths[0 if cond.data else 1](x, y)

    return p.add(run, x, p.fresh([p.pick(size, 1) for size in x.dims]), cond)


@move(1)
def loop(p, x):
    if p.is_differentiated:
        raise Refused
    body = p.pick(_blend, _normalised)

    def run(x, y, count):
        def turn(x, done):
            done = ops.scale(done, 1.0, 1.0)
            return done < count, body(x, y), done

        done = count * 0
        if isinstance(x, Value):
            return special_mode().loop(done < count, [x, done], turn)[0]
        for _ in range(int(count.data)):
            x = body(x, y)
        return x

    return p.add(run, x, p.fresh([p.pick(size, 1) for size in x.dims]), p.fresh((), "int64", between=(0, 4)))


def _blend(x, y):
    return ops.tanh(x * y) + x


def _normalised(x, y):
    return ops.softmax(x, -1) - y
