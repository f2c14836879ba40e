import numpy as np

from tests.api.catalog import outcome
from tests.api.gradients import with_gradients
from tests.api.operands import leaves, typed


def case_extremes(paddle, make):
    (x,) = leaves(paddle, make, [3, 4])
    best = x.topk(paddle.to_tensor(2), axis=0, largest=False)
    places = (
        x.argmax(),
        x.argmax(keepdim=True),
        x.argmin(dim=1, dtype="int32"),
        best.indices,
        x.kthvalue(2)[1],
    )
    values = [best.values, x.topk(1)[0], x.kthvalue(2)[0], x.sort(), x.sort(0, True), x.msort()]
    refused = outcome(x.max, dim=1), outcome(x.sort, dim=1), outcome(x.argmax, dtype=None)
    return [*map(np.array, places)], x.detach().argsort(0), with_gradients(paddle, values, x), refused


def case_sorted_sequences(paddle, make):
    ordered, x = typed(paddle, [1, 3, 3, 7], "float32"), typed(paddle, [[3, 0], [9, 4]], "float32")
    shuffled = ordered.flip(0)
    return (
        paddle.searchsorted(ordered, x),
        paddle.searchsorted(shuffled, x, side="right", sorter=shuffled.argsort()),
        x.bucketize(ordered, out_int32=True, right=True),
        x.isin(shuffled),
        x.isin(shuffled, invert=True),
        ordered.mode(),
    )


def case_where(paddle, make):
    x, y = leaves(paddle, make, [2, 3], [3])
    mask = paddle.to_tensor([[True, False, True], [False, False, True]])
    chosen = [paddle.where(mask, x, y), paddle.where(mask, x, 0.5), x.masked_select(mask)]
    target = paddle.zeros([2, 3])
    paddle.where_(mask, target, paddle.ones([2, 3]))
    found = paddle.where(mask), mask.nonzero(), mask.nonzero(as_tuple=True), mask.argwhere()
    refused = outcome(paddle.where, mask, x), outcome(paddle.where, x, x, x)
    return with_gradients(paddle, chosen, x, y), paddle.where(mask, 1, 0), target, found, refused


def case_unique(paddle, make):
    x = paddle.to_tensor([[2, 2, 1], [3, 1, 1], [2, 2, 1]])
    return (
        x.unique(),
        x.unique(True, True, True, dtype="int32"),
        x.unique(return_inverse=True, axis=0),
        x.unique_consecutive(True, True),
        x.unique_consecutive(return_counts=True, axis=1),
    )


def case_histograms(paddle, make):
    x, weights = paddle.to_tensor(make([12, 2])), paddle.to_tensor(make([12], low=0))
    ids, edges = paddle.to_tensor(make.integers([12], 0, 4)), paddle.to_tensor([-1.0, 0.0, 2.0])
    return (
        ids.bincount(minlength=6),
        ids.bincount(weights),
        x.histogram(3),
        x.histogram(2, -1, 1, density=True),
        x.histogram_bin_edges(3),
        x.histogramdd(2),
        x.histogramdd([2, 3], [-1.0, 1.0, -2.0, 2.0], True),
        x.histogramdd((edges, edges), weights=weights),
    )


def case_spreads(paddle, make):
    (x,) = leaves(paddle, make, [3, 4])
    results = [x.var(), x.var(1, False, True), x.var(dim=0, correction=2), x.std([0, 1]), x.std(0, False)]
    return with_gradients(paddle, results, x), outcome(x.var, unbiased=True, correction=0)


def case_medians(paddle, make):
    x, gaps = paddle.to_tensor(make([3, 4])), typed(paddle, [[1, np.nan, 4, 2], [5, 3, 9, 7]], "float32")
    medians = x.median(), x.median(1, True), x.median(1, mode="min"), x.median(dim=1), x.median(mode="min")
    skipping = gaps.nanmedian(1), gaps.nanmedian(1, mode="min"), gaps.nanmedian([0, 1], mode="min")
    return medians, paddle.to_tensor([1, 4]).median(), skipping, outcome(gaps.nanmedian, [])


def case_quantiles(paddle, make):
    (x,) = leaves(paddle, make, [2, 3, 4])
    results = [x.quantile(0.3), x.quantile([0.3], 1), x.quantile([0.0, 0.6, 1.0], [0, 2], True)]
    ways = ("lower", "higher", "nearest", "midpoint")
    results += [x.quantile([0.25, 0.75], 1, interpolation=way) for way in ways]
    gaps = typed(paddle, [[1, np.nan, 4], [np.nan] * 3, [3, 2, 1]], "float64")
    return (
        with_gradients(paddle, results, x),
        gaps.quantile(0.4, 1),
        gaps.nanquantile(0.4, 1),
        outcome(x.quantile, 2),
    )
