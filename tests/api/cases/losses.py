import numpy as np

from tests.api.catalog import outcome, parameters_of
from tests.api.gradients import differentiated, gradients_of
from tests.api.layers import layout, seeded

REDUCTIONS = ("mean", "sum", "none")


def each_reduction(paddle, make, layer, *args, varying=1, **options):
    options = {k: paddle.to_tensor(v) if isinstance(v, np.ndarray) else v for k, v in options.items()}
    return [
        differentiated(paddle, make, layer(reduction=reduction, **options), *args, varying=varying)
        for reduction in REDUCTIONS
    ]


def shares(make, shape, axis=-1):
    values = make(shape, 0.1, 1)
    return values / values.sum(axis, keepdims=True)


def signs(make, shape):
    return make.integers(shape, 0, 2, "float32") * 2 - 1


def case_signatures(paddle, make):
    functions = """adaptive_log_softmax_with_loss binary_cross_entropy binary_cross_entropy_with_logits
        cosine_embedding_loss cross_entropy ctc_loss dice_loss gaussian_nll_loss hinge_embedding_loss
        hsigmoid_loss kl_div l1_loss log_loss margin_cross_entropy margin_ranking_loss mse_loss
        multi_label_margin_loss multi_label_soft_margin_loss multi_margin_loss nll_loss npair_loss
        poisson_nll_loss rnnt_loss sigmoid_focal_loss smooth_l1_loss soft_margin_loss
        softmax_with_cross_entropy square_error_cost triplet_margin_loss triplet_margin_with_distance_loss"""
    layers = {name: getattr(paddle.nn, name) for name in dir(paddle.nn) if name.endswith("Loss")}
    return (
        {name: parameters_of(getattr(paddle.nn.functional, name)) for name in functions.split()},
        {
            name: [parameters_of(layer.__init__), parameters_of(layer.forward)]
            for name, layer in layers.items()
        },
    )


def case_attributes(paddle, make):
    nn = paddle.nn
    common = set(vars(nn.Layer()))
    layers = [
        getattr(nn, name)() for name in dir(nn) if name.endswith("Loss") and name[:2] not in ("Ad", "HS")
    ]
    return [
        [one.full_name(), {k: v for k, v in sorted(vars(one).items()) if k not in common}] for one in layers
    ]


def case_cross_entropy(paddle, make):
    layer, x, y = paddle.nn.CrossEntropyLoss, make([4, 3]), make.values([2, 0, 1, 2], "int64")
    images, pixels = make([2, 3, 2, 2]), make.integers([2, 2, 2], 0, 3)
    return [
        each_reduction(paddle, make, layer, x, y),
        each_reduction(paddle, make, layer, x, y[:, None].astype("int32"), ignore_index=2),
        each_reduction(paddle, make, layer, x, np.where(y == 1, -100, y), weight=make([3], 0.5)),
        layer()(paddle.to_tensor(x), paddle.to_tensor(y, "float32")),
        each_reduction(paddle, make, layer, x, np.where(y == 1, -100, y)),
        each_reduction(paddle, make, layer, images, pixels - 1, axis=1, ignore_index=-1),
        each_reduction(paddle, make, layer, x, y * 0, ignore_index=0),
        each_reduction(paddle, make, layer, x[0], y[0, ...]),
        each_reduction(paddle, make, layer, images, pixels, axis=1, weight=make([3], 0.5), ignore_index=1),
        each_reduction(paddle, make, layer, shares(make, [4, 3]), y, use_softmax=False),
        paddle.nn.functional.cross_entropy(input=paddle.to_tensor(x), target=paddle.to_tensor(y)),
    ]


def case_soft_cross_entropy(paddle, make):
    layer, x, y, weight = paddle.nn.CrossEntropyLoss, make([4, 3]), shares(make, [4, 3]), make([3], 0.5)
    ids = make.integers([4], 0, 3)
    return [
        each_reduction(paddle, make, layer, x, y, varying=2, soft_label=True),
        each_reduction(paddle, make, layer, x, y, soft_label=True, weight=weight),
        each_reduction(paddle, make, layer, x, shares(make, [4, 3], 0), soft_label=True, axis=0),
        each_reduction(paddle, make, layer, shares(make, [4, 3]), y, soft_label=True, use_softmax=False),
        each_reduction(paddle, make, layer, x, y, label_smoothing=0.2),
        each_reduction(paddle, make, layer, x, ids, label_smoothing=0.2),
        each_reduction(paddle, make, layer, x, ids, label_smoothing=0.2, weight=weight),
    ]


def case_softmax_with_cross_entropy(paddle, make):
    function, x = paddle.nn.functional.softmax_with_cross_entropy, make([2, 3, 2])
    y = make.integers([2, 1, 2], 0, 3)
    return [
        differentiated(paddle, make, function, x, y, axis=1, ignore_index=1),
        function(paddle.to_tensor(x), paddle.to_tensor(shares(make, x.shape)), True, return_softmax=True),
    ]


def case_nll(paddle, make):
    layer, y = paddle.nn.NLLLoss, make.values([2, 0, 1], "int64")
    return [
        each_reduction(paddle, make, layer, make([3, 3]), y[:, None], weight=make([3], 0.5), ignore_index=1),
        each_reduction(paddle, make, layer, make([2, 3, 2]), make.integers([2, 2], 0, 3)),
    ]


def case_regression(paddle, make):
    nn, x, y = paddle.nn, make([2, 3]), make([2, 3])
    counts = make.values([[0, 1, 3], [2, 0.5, 4]])
    return [
        each_reduction(paddle, make, nn.L1Loss, x, y[0], varying=2),
        each_reduction(paddle, make, nn.MSELoss, x, y[:, :1], varying=2),
        each_reduction(paddle, make, nn.SmoothL1Loss, x, y, varying=2, delta=1.5),
        each_reduction(paddle, make, nn.SmoothL1Loss, x, y, delta=0.5, is_huber=False),
        each_reduction(paddle, make, nn.PoissonNLLLoss, x, counts, full=True),
        each_reduction(paddle, make, nn.PoissonNLLLoss, abs(x), counts, log_input=False, epsilon=0.1),
        each_reduction(paddle, make, nn.GaussianNLLLoss, x, y, make([2], 0.1), varying=2, full=True),
        each_reduction(paddle, make, nn.GaussianNLLLoss, x, y, make([2, 3], 0, 1), epsilon=0.5),
        differentiated(paddle, make, nn.functional.square_error_cost, x, y, varying=2),
    ]


def case_binary(paddle, make):
    nn, x, p, y, weight = (
        paddle.nn,
        make([2, 3], -9, 9),
        make([2, 3], 0, 1),
        make([2, 3], 0, 1),
        make([3], 0.5),
    )
    focal = nn.functional.sigmoid_focal_loss
    return [
        each_reduction(paddle, make, nn.BCELoss, p, y, varying=2, weight=weight),
        each_reduction(paddle, make, nn.BCELoss, make.values([1, 0]), make.values([1, 0])),
        each_reduction(paddle, make, nn.BCEWithLogitsLoss, x, np.where(x > 4, -100, y), varying=2),
        each_reduction(paddle, make, nn.BCEWithLogitsLoss, x, y, weight=weight, pos_weight=make([3], 0.5)),
        each_reduction(paddle, make, nn.MultiLabelSoftMarginLoss, x, y.round(), weight=weight),
        each_reduction(paddle, make, nn.SoftMarginLoss, x, signs(make, [2, 3]).astype("int64")),
        differentiated(paddle, make, nn.functional.log_loss, p[:, :1], y[:, :1], 0.01, varying=2),
        differentiated(paddle, make, focal, x, y.round()),
        differentiated(paddle, make, focal, x / 4, y, make([1], 1), 0.6, 1.5, "none"),
        differentiated(paddle, make, focal, x, y, gamma=0.0, reduction="mean"),
    ]


def case_kl_div(paddle, make):
    function, x, y = paddle.nn.functional.kl_div, make([2, 3]), make([2, 3], -0.3, 1)
    return [
        each_reduction(paddle, make, paddle.nn.KLDivLoss, x, y, varying=2),
        differentiated(paddle, make, function, x, y, "batchmean", True),
        differentiated(paddle, make, function, x, y.astype("float64")),
    ]


def case_margins(paddle, make):
    nn, x, y = paddle.nn, make([3, 4]), make.values([3, 0, 1], "int64")
    listed = make.values([[1, -1, 2, 0], [0, 2, 3, -1], [-1, 0, 0, 0]], "int64")
    return [
        each_reduction(paddle, make, nn.HingeEmbeddingLoss, x, signs(make, [3, 4]), margin=0.5),
        each_reduction(
            paddle, make, nn.MarginRankingLoss, x, make([3, 4]), signs(make, [3, 4]), varying=2, margin=1.0
        ),
        each_reduction(paddle, make, nn.MultiMarginLoss, x, y),
        each_reduction(paddle, make, nn.MultiMarginLoss, x, y, p=2, margin=1.5, weight=make([4], 0.5)),
        each_reduction(paddle, make, nn.MultiLabelMarginLoss, x, listed),
        differentiated(
            paddle, make, nn.functional.dice_loss, shares(make, [2, 3, 4]), make.integers([2, 3, 1], 0, 4)
        ),
    ]


def case_embeddings(paddle, make):
    nn, (a, b, c), y = paddle.nn, make([3, 4, 3]), make.values([1, -1, -1, 1], "int64")
    with_distance = nn.TripletMarginWithDistanceLoss

    def distance(x, y):
        return (x - y).abs().sum(-1)

    return [
        each_reduction(paddle, make, nn.CosineEmbeddingLoss, a, b, y, varying=2, margin=-0.5),
        each_reduction(paddle, make, nn.CosineEmbeddingLoss, a[0], b[0], y[:1]),
        each_reduction(paddle, make, nn.TripletMarginLoss, a, b, c, varying=3, p=3.0, epsilon=0.1, swap=True),
        each_reduction(paddle, make, with_distance, a, b, c, varying=3, margin=2.0),
        differentiated(
            paddle, make, nn.functional.triplet_margin_with_distance_loss, a, b, c, distance, 1.0, True
        ),
        differentiated(paddle, make, nn.functional.npair_loss, a, b, y.astype("float32"), 0.1, varying=2),
    ]


def case_alignments(paddle, make):
    nn, x, y = paddle.nn, make([6, 3, 4]), make.values([[1, 2, 1], [3, 3, 0], [2, 0, 0]], "int32")
    steps, counts = make.values([6, 2, 5], "int64"), make.values([3, 2, 1], "int64")
    short = steps.astype("int32") // 2, counts.astype("int32")
    return [
        each_reduction(paddle, make, nn.CTCLoss, x, y, steps, counts),
        each_reduction(paddle, make, nn.CTCLoss, x, y - 1, steps, counts, True, blank=3, zero_infinity=True),
        each_reduction(paddle, make, nn.RNNTLoss, make([3, 3, 4, 4], -3, 0), y, *short, fastemit_lambda=0.2),
    ]


def case_hsigmoid(paddle, make):
    default, custom = (
        paddle.nn.HSigmoidLoss(2, 6),
        paddle.nn.HSigmoidLoss(2, 4, is_custom=True, bias_attr=False),
    )
    x, y = make([3, 2]), make.values([0, 5, 3], "int64")
    path = make.values([[0, 1, -1], [0, 2, 3], [0, -1, -1]], "int64")
    return [
        layout(default),
        layout(custom),
        differentiated(paddle, make, seeded(default, make), x, y),
        differentiated(paddle, make, seeded(custom, make), x, y, path, make.integers([3, 3], 0, 2)),
    ]


def case_adaptive_softmax(paddle, make):
    layer = seeded(paddle.nn.AdaptiveLogSoftmaxWithLoss(8, 7, [2, 4], div_value=2.0, head_bias=True), make)
    tails = [weight for pair in layer.tail_weights for weight in pair]
    for weight in tails:
        weight.set_value(make(weight.shape, -1, 1))
    x = make([5, 8])
    result = differentiated(paddle, make, layer, x, make.values([0, 6, 2, 1, 4], "int64"))
    x = paddle.to_tensor(x)
    return (
        layout(layer),
        result,
        gradients_of(tails),
        layer.log_prob(x),
        layer.predict(x).numpy().astype("int64"),
    )


def case_errors(paddle, make):
    nn, F = paddle.nn, paddle.nn.functional
    x, y = paddle.to_tensor(make([2, 3])), paddle.to_tensor([0, 3])
    return [
        outcome(F.cross_entropy, x, y),
        outcome(F.cross_entropy, x, x),
        outcome(F.cross_entropy, x, x, soft_label=True, ignore_index=1),
        outcome(F.cross_entropy, x, y // 2, x[:, 0]),
        outcome(F.cross_entropy, x, y // 2, reduction="max"),
        outcome(F.binary_cross_entropy, x * 9, x),
        outcome(F.binary_cross_entropy_with_logits, x, x[:, :1]),
        outcome(F.smooth_l1_loss, x, x[0]),
        outcome(F.gaussian_nll_loss, x, x, -x * x),
        outcome(F.gaussian_nll_loss, x, x, x[0] * x[0]),
        outcome(F.triplet_margin_loss, x, x, x, -1),
        outcome(F.poisson_nll_loss, x, x, epsilon=0),
        outcome(F.dice_loss, x, y),
        outcome(nn.L1Loss, "max"),
        outcome(nn.CosineEmbeddingLoss, 2),
        outcome(nn.HSigmoidLoss, 3, 1),
        outcome(nn.AdaptiveLogSoftmaxWithLoss, 4, 5, [3, 2]),
    ]
