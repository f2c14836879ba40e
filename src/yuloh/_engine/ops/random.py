"""Ops that draw random numbers.

They follow Paddle's distributions, not its numbers. A `seed` other than 0 gives the same numbers on every
call, and leaves the default generator where it was.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base import generator
from ..base.dtypes import COMPLEXES, FLOAT32, FLOAT64, FLOATS, INDICES, INEXACT, INT64, REALS, UINT8, UINT64
from .creation import batch_shape
from .declare import Array, DType, IntArray, Op, Scalar, Tensor, TensorType, composite, op, ops
from .rules import (
    broadcast_shapes,
    checked_shape,
    differ,
    known,
    require_choice,
    require_one_element,
    require_rank,
    same_as,
)
from .sampling import Make, Sample, Samples


def _reserve(count: int, seed: int) -> generator.State:
    return generator.State(seed) if seed else generator.default_generator.reserve(count)


def _words(shape: Sequence[int], seed: int = 0) -> Array:
    count = math.prod(shape)
    return generator.words(_reserve(count, seed), count).reshape(shape)


@op(infer=lambda: TensorType((5,), INT64), random=True)
def reserve_words(seed_tensor: Array | None, count: int, seed: int = 0) -> Array:
    """Return the key and first counter from which a tuned kernel computes `count` words. Not Paddle's."""
    state = _reserve(count, seed if seed_tensor is None else int(seed_tensor.item()))
    counter = [state.offset + 1 >> shift for shift in range(0, 256, 64)]
    return np.array([word % 2**64 for word in (state.seed, *counter)], UINT64).view(INT64)


@reserve_words.samples
def reserve_words_samples(make: Make) -> Samples:
    yield Sample("seeded", None, 9, 7).expecting(
        make.values([7, 1, 0, 0, 0], "int64"), "Paddle has no such op"
    )


def _fractions(shape: Sequence[int], seed: int = 0) -> Array:
    """Return float64s that are uniform between 0 and 1, and never equal to either."""
    return ((_words(shape, seed) >> np.uint64(12)) + 0.5) * 2.0**-52


def _drawn(label: str, *positional: Any, **named: Any) -> Sample:
    return Sample(label, *positional, **named).without_values("Paddle has another generator")


def _drawn_type(op: Op, shape: IntArray, dtype: DType, allowed: frozenset[DType]) -> TensorType:
    if dtype not in allowed:
        names = ", ".join(sorted(item.name for item in allowed))
        raise TypeError(f"{op.name}: dtype is {dtype.name}, but must be one of {names}.")
    return TensorType(checked_shape(op, shape), dtype)


def _inexact_type(op: Op, shape: IntArray, dtype: DType) -> TensorType:
    return _drawn_type(op, shape, dtype, INEXACT)


@op(infer=_inexact_type, random=True)
def uniform(shape: IntArray, dtype: DType, min: Scalar, max: Scalar, seed: int = 0) -> Array:
    if dtype in COMPLEXES:
        real, imaginary = min + (max - min) * _fractions((2, *shape), seed)
        return real + 1j * imaginary
    values = np.asarray(min + (max - min) * _fractions(shape, seed)).astype(dtype)
    # Rounding may reach max, which the range leaves out.
    return np.where(values == dtype.type(max), dtype.type(min), values)


@uniform.samples
def uniform_samples(make: Make) -> Samples:
    yield _drawn("matrix", [2, 3], "float32", -1.0, 1.0)
    yield _drawn("zero_dim", [], "float64", 0.0, 1.0, 7)
    yield _drawn("complex", [2], "complex64", 0.0, 1.0)
    yield Sample("empty", [0, 2], "float32", 0.0, 1.0)
    yield Sample("integers", [2], "int32", 0, 5).raises(TypeError, "dtype is int32")


@composite(random=True)
def uniform_random_batch_size_like(
    input: Tensor,
    shape: tuple[int, ...],
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    min: float = -1.0,
    max: float = 1.0,
    seed: int = 0,
    diag_num: int = 0,
    diag_step: int = 0,
    diag_val: float = 1.0,
    dtype: DType = FLOAT32,
) -> Tensor:
    """The first `diag_num` of the elements that have `diag_step` others between them are `diag_val`."""
    shape = batch_shape(uniform_random_batch_size_like, input, shape, input_dim_idx, output_dim_idx)
    values = uniform(shape, dtype, min, max, seed)
    if diag_num <= 0:
        return values
    if diag_step < 0 or (diag_num - 1) * (diag_step + 1) >= values.size:
        raise ValueError(
            f"uniform_random_batch_size_like: {diag_num} elements, {diag_step} apart, do not fit the shape "
            f"{list(shape)}."
        )
    on_diagonal = np.zeros(shape, bool)
    on_diagonal.flat[: diag_num * (diag_step + 1) : diag_step + 1] = True
    return ops.where(on_diagonal, ops.full_like(values, diag_val), values)


@uniform_random_batch_size_like.samples
def uniform_random_batch_size_like_samples(make: Make) -> Samples:
    yield _drawn("batch", make([3, 2]), [4, -1], 0, 1)
    yield Sample("diagonal", make([3]), [-1, 3], min=2.0, max=2.0, diag_num=2, diag_step=3, diag_val=9.0)
    yield Sample("long_diagonal", make([1]), [-1], diag_num=2).raises(ValueError, "do not fit")


@op(infer=_inexact_type, random=True)
def gaussian(shape: IntArray, mean: float, std: float, seed: int, dtype: DType) -> Array:
    """The Box-Muller transform. As in Paddle, `mean` moves both parts of a complex number."""
    first, second = _fractions((2, *shape), seed)
    if dtype in COMPLEXES:
        return mean * (1 + 1j) + std * np.sqrt(-np.log(first)) * np.exp(2j * np.pi * second)
    return mean + std * np.sqrt(-2 * np.log(first)) * np.cos(2 * np.pi * second)


@gaussian.samples
def gaussian_samples(make: Make) -> Samples:
    yield _drawn("matrix", [2, 3], 0.0, 1.0, 0, "float32")
    yield _drawn("zero_dim", [], 0.0, 1.0, 7, "float64")
    yield _drawn("complex", [2], 0.0, 1.0, 0, "complex64")
    yield Sample("no_spread", [2], 1.5, 0.0, 0, "float32")
    yield Sample("negative_size", [-1], 0.0, 1.0, 0, "float32").raises(ValueError, "negative size")


def _truncated_type(
    op: Op, shape: tuple[int, ...], std: float, a: float, b: float, dtype: DType
) -> TensorType:
    if std < 0 or a > b:
        raise ValueError(f"{op.name}: needs std >= 0 and a <= b, but std is {std}, a is {a} and b is {b}.")
    return _drawn_type(op, shape, dtype, FLOATS)


@op(infer=_truncated_type, random=True)
def truncated_gaussian_random(
    shape: tuple[int, ...], mean: float, std: float, seed: int, a: float, b: float, dtype: DType = FLOAT32
) -> Array:
    """`a` and `b` bound the values themselves, and are not counted in standard deviations."""
    from scipy import special

    fractions = _fractions(shape, seed)
    if std == 0:
        return np.clip(np.full(shape, mean), a, b)
    # The distribution function is precise only in its lower tail, so an upper one is mirrored.
    scale = -std if a > mean else std
    at_a, at_b = special.log_ndtr((a - mean) / scale), special.log_ndtr((b - mean) / scale)
    between = np.logaddexp(at_a + np.log1p(-fractions), at_b + np.log(fractions))
    return np.clip(mean + scale * special.ndtri_exp(between), a, b)


@truncated_gaussian_random.samples
def truncated_gaussian_random_samples(make: Make) -> Samples:
    yield _drawn("matrix", [2, 3], 0.0, 1.0, 0, -2.0, 2.0)
    yield Sample("crossed", [2], 0.0, 1.0, 0, 2.0, -2.0).raises(ValueError, "a <= b")


def _randint_type(op: Op, low: int, high: int, shape: IntArray, dtype: DType) -> TensorType:
    out = _drawn_type(op, shape, dtype, INDICES)
    limits = np.iinfo(dtype)
    if not limits.min <= low < high <= limits.max + 1 or high - low == 2**64:
        raise ValueError(
            f"randint: low ({low}) must be less than high ({high}), and both must fit {dtype.name}."
        )
    return out


@op(infer=_randint_type, random=True)
def randint(low: int, high: int, shape: IntArray, dtype: DType = INT64) -> Array:
    """Taking a remainder favours some values, by at most one part in 2**64 / (high - low)."""
    return (_words(shape) % UINT64.type(high - low)).astype(INT64) + INT64.type(low)


@randint.samples
def randint_samples(make: Make) -> Samples:
    yield _drawn("matrix", -3, 4, [2, 3])
    yield _drawn("zero_dim", 0, 4, [], "int32")
    yield Sample("one_choice", 5, 6, [3])
    yield Sample("no_choice", 5, 5, [3]).raises(ValueError, "less than high")


def _randperm_type(op: Op, n: int, dtype: DType) -> TensorType:
    return _drawn_type(op, (n,), dtype, REALS)


@op(infer=_randperm_type, random=True)
def randperm(n: int, dtype: DType) -> Array:
    return np.argsort(_words((n,)))


@randperm.samples
def randperm_samples(make: Make) -> Samples:
    yield _drawn("int64", 5, "int64")
    yield Sample("one", 1, "float32")
    yield Sample("empty", 0, "int32")


@op(infer=same_as("x"), dtypes=FLOATS, random=True)
def bernoulli(x: Array) -> Array:
    if (outside := x[~((x >= 0) & (x <= 1))]).size:
        raise IndexError(f"bernoulli: x holds {outside[0]}, but a probability must be between 0 and 1.")
    return _fractions(x.shape) < x


@bernoulli.samples
def bernoulli_samples(make: Make) -> Samples:
    yield _drawn("matrix", make([2, 3], 0, 1))
    yield Sample("certain", make.values([0, 1, 1, 0], "float64"))
    yield Sample("above_one", make.values([2])).raises(IndexError, "between 0 and 1")


def _sampler() -> np.random.Generator:
    """Return NumPy's samplers on a stream of their own, for draws that use a varying number of words."""
    return np.random.Generator(np.random.Philox(key=int(_words(()))))


def _require_between(op: Op, name: str, values: Array, high: float = 2.0**62) -> None:
    if (outside := values[~((values >= 0) & (values <= high))]).size:
        raise ValueError(f"{op.name}: {name} holds {outside[0]}, but must be between 0 and {high:g}.")


@op(infer=same_as("x"), dtypes=FLOATS, random=True)
def poisson(x: Array) -> Array:
    _require_between(poisson, "x", x)
    return np.asarray(_sampler().poisson(x))


@op(infer=same_as("x"), dtypes=FLOATS, random=True)
def standard_gamma(x: Array) -> Array:
    _require_between(standard_gamma, "x", x)
    return np.asarray(_sampler().standard_gamma(x))


@poisson.samples
@standard_gamma.samples
def rate_samples(make: Make) -> Samples:
    yield _drawn("matrix", make([2, 3], 0.5, 4))
    yield _drawn("zero_dim", make.values(2.0, "float64"))
    yield Sample("negative", make.values([-1])).raises(ValueError, "x holds -1")


def _binomial_type(op: Op, count: TensorType, prob: TensorType) -> TensorType:
    return TensorType(broadcast_shapes(op, count.shape, prob.shape), INT64)


@op(infer=_binomial_type, dtypes=REALS, random=True)
def binomial(count: Array, prob: Array) -> Array:
    _require_between(binomial, "count", count)
    _require_between(binomial, "prob", prob, 1)
    return np.asarray(_sampler().binomial(count.astype(INT64), prob))


@binomial.samples
def binomial_samples(make: Make) -> Samples:
    yield _drawn("vector", make.values([3, 50]), make.values([0.5, 0.1]))
    yield Sample("certain", make.values([3, 4]), make.values([1, 0]))
    yield Sample("above_one", make.values([3]), make.values([2])).raises(ValueError, "between 0 and 1")


def _require_weights(op: Op, weights: Array, least: int) -> None:
    if not np.all(np.isfinite(weights) & (weights >= 0)):
        raise ValueError(f"{op.name}: the probabilities must be finite and not negative.")
    if np.any(np.count_nonzero(weights, axis=-1) < least):
        raise ValueError(f"{op.name}: each row needs at least {least} probabilities above 0.")


def _choose(weights: Array, fractions: Array) -> Array:
    """Return, for each fraction, an index into its row of weights."""
    totals = np.cumsum(weights, -1, FLOAT64)
    chosen = np.empty(fractions.shape, INT64)
    for row in np.ndindex(weights.shape[:-1]):
        chosen[row] = np.searchsorted(totals[row] / totals[row][-1], fractions[row])
    return chosen


def _multinomial_type(op: Op, x: TensorType, num_samples: Scalar) -> TensorType:
    require_rank(op, "x", x, 1, 2)
    return TensorType(
        checked_shape(op, (*x.shape[:-1], int(num_samples) if known(num_samples) else num_samples)), INT64
    )


@op(infer=_multinomial_type, dtypes=FLOATS, random=True)
def multinomial(x: Array, num_samples: Scalar = 1, replacement: bool = False) -> Array:
    count = int(num_samples)
    _require_weights(multinomial, x, 1 if replacement else count)
    if replacement or count == 1:
        return _choose(x, _fractions((*x.shape[:-1], count)))
    # Each category waits for an exponential time at the rate of its weight, and the earliest are drawn.
    return np.argsort(-np.log(_fractions(x.shape)) / np.abs(x), -1)[..., :count]


@multinomial.samples
def multinomial_samples(make: Make) -> Samples:
    yield _drawn("rows", make([2, 5], 0.1, 1), 3)
    yield Sample("certain", make.values([0, 3, 0]), 4, True)
    yield Sample("too_many", make.values([1, 0]), 2).raises(ValueError, "at least 2")
    yield Sample("negative", make.values([1, -1])).raises(ValueError, "not negative")


def _top_p_type(op: Op, x: TensorType, k: int, mode: str, **args: Any) -> tuple[TensorType | None, ...]:
    require_rank(op, "x", x, 2)
    require_choice(op, "mode", mode, "truncated", "truncate")
    rows, classes = x.shape
    for name in ("ps", "threshold", "topp_seed"):
        if args[name] is not None and differ(args[name].size, rows):
            raise ValueError(f"{op.name}: {name} has {args[name].size} elements, but x has {rows} rows.")
    if k < 0 or (known(classes) and k > classes):
        raise ValueError(f"{op.name}: k is {k}, but x has {classes} columns.")
    top = (TensorType((rows, k), x.dtype), TensorType((rows, k), INT64)) if k else (None, None)
    return TensorType((rows, 1), x.dtype), TensorType((rows, 1), INT64), *top


@op(infer=_top_p_type, outputs=["out", "ids", "topk_scores", "topk_ids"], dtypes=FLOATS, random=True)
def top_p_sampling(
    x: Array,
    ps: Array,
    threshold: Array | None,
    topp_seed: Array | None,
    seed: int = -1,
    k: int = 0,
    mode: str = "truncated",
) -> tuple[Array | None, ...]:
    """Draw from the fewest likeliest columns whose probabilities reach `ps`, less those below `threshold`."""
    _require_weights(top_p_sampling, x, 1)
    order = np.argsort(-x, -1, kind="stable")
    ranked = np.take_along_axis(x, order, -1)
    kept = np.cumsum(ranked, -1, FLOAT64) - ranked < ps.reshape(-1, 1)
    if threshold is not None:
        kept &= ranked >= threshold.reshape(-1, 1)
    kept[:, :1] = True
    if topp_seed is None:
        fractions = _fractions((len(x), 1), max(seed, 0))
    else:
        fractions = np.reshape([_fractions((), int(own)) for own in topp_seed.flat], (-1, 1))
    ids = np.take_along_axis(order, _choose(ranked * kept, fractions), -1)
    return np.take_along_axis(x, ids, -1), ids, *((ranked[:, :k], order[:, :k]) if k else (None, None))


@top_p_sampling.samples
def top_p_sampling_samples(make: Make) -> Samples:
    x, reason = make.values([[0.125, 0.625, 0.25]]), "Paddle has no CPU kernel"
    likeliest = make.values([[0.625]]), make.values([[1]], "int64")
    top_two = make.values([[0.625, 0.25]]), make.values([[1, 2]], "int64")
    yield Sample("small_p", x, make.values([0.5]), None, None, k=2).expecting(likeliest + top_two, reason)
    yield Sample("threshold", x, make.values([1]), make.values([0.9]), make.values([3], "int64")).expecting(
        (*likeliest, None, None), reason
    )
    yield Sample("rows", x, make([2]), None, None).raises(ValueError, "ps has 2 elements")


def _dropout_mask_type(op: Op, x: TensorType, seed_tensor: TensorType | None, p: Scalar) -> TensorType:
    if known(p) and not 0 <= p <= 1:
        raise ValueError(f"{op.name}: p is {p}, but must be between 0 and 1.")
    if seed_tensor is not None:
        require_one_element(op, seed_tensor=seed_tensor)
    return TensorType(x.shape, UINT8)


@op(infer=_dropout_mask_type, random=True)
def dropout_mask(x: Array, seed_tensor: Array | None, p: Scalar, seed: int = 0) -> Array:
    """The random part of dropout, and no op of Paddle's: 1 for each element of x that stays."""
    return _fractions(x.shape, seed if seed_tensor is None else int(seed_tensor.item())) >= p


@dropout_mask.samples
def dropout_mask_samples(make: Make) -> Samples:
    yield Sample("keep_all", make([3]), None, 0.0).expecting(np.ones(3, UINT8), "Paddle has no such op")
    yield Sample("drop_all", make([3]), None, 1.0).expecting(np.zeros(3, UINT8), "Paddle has no such op")


def _dropout_type(
    op: Op, x: TensorType, seed_tensor: TensorType | None, p: Scalar, is_test: bool, mode: str
) -> tuple[TensorType, TensorType | None]:
    require_choice(op, "mode", mode, "downgrade_in_infer", "upscale_in_train")
    mask = _dropout_mask_type(op, x, seed_tensor, p)
    return x, None if is_test else mask


@composite(infer=_dropout_type, outputs=["out", "mask"], dtypes=FLOATS, random=True)
def dropout(
    x: Tensor,
    seed_tensor: Tensor | None,
    p: Scalar = 0.5,
    is_test: bool = False,
    mode: str = "downgrade_in_infer",
    seed: int = 0,
    fix_seed: bool = False,
) -> tuple[Tensor, Tensor | None]:
    upscales = mode == "upscale_in_train"
    if is_test:
        return ops.assign(x) if upscales else ops.scale(x, 1 - p), None
    mask = dropout_mask(x, seed_tensor, p, seed if fix_seed else 0)
    kept = ops.where(ops.cast(mask, "bool"), x, np.zeros((), x.dtype))
    if not upscales or p == 1:
        return kept, mask
    # Eager mode generates code for a product, but a narrower dtype would round the factor.
    return kept * (1 / (1 - p)) if x.dtype == FLOAT32 else ops.scale(kept, 1 / (1 - p)), mask


@dropout.samples
def dropout_samples(make: Make) -> Samples:
    for mode in ("downgrade_in_infer", "upscale_in_train"):
        yield Sample(f"inference_{mode}", make([2, 3]), None, 0.25, True, mode)
        yield _drawn(f"training_{mode}", make([2, 3]), None, 0.25, False, mode)
        yield Sample(f"keep_all_{mode}", make([2, 3]), None, 0.0, False, mode)
        yield Sample(f"drop_all_{mode}", make.values([[1, np.inf]]), None, 1.0, False, mode)
    yield Sample("bad_p", make([2]), None, 1.5).raises(ValueError, "between 0 and 1")
    yield Sample("bad_mode", make([2]), None, mode="upscale").raises(ValueError, "mode is 'upscale'")
