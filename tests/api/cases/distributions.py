import numpy as np

from tests.api.catalog import outcome, parameters_of, tolerance
from tests.api.gradients import with_gradients
from tests.api.operands import leaves

ROUNDING = "Paddle takes differences of log gammas in float32"


def case_signatures(paddle, make):
    members = [
        "__init__",
        "sample",
        "log_prob",
        "entropy",
        "kl_divergence",
        "cdf",
        "icdf",
        "pmf",
        "forward",
        "inverse",
        "forward_shape",
    ]
    found = [getattr(paddle.distribution, name) for name in sorted(paddle.distribution.__all__)]
    functions = [one for one in found if not isinstance(one, type)]
    methods = [getattr(one, name, None) for one in found if isinstance(one, type) for name in members]
    return [parameters_of(one) for one in functions + methods if one]


def _report(paddle, first, second, value, parameters, names):
    """Return shapes, the named results, the density and the divergence, with their gradients."""
    results = [first.entropy(), first.log_prob(value), *(getattr(first, name) for name in names.split())]
    results += [paddle.distribution.kl_divergence(first, second)] if second else []
    sample = first.sample([3])
    described = first.batch_shape, first.event_shape, list(sample.shape), sample.dtype, sample.stop_gradient
    # Paddle crashes in backward if some of a distribution's broadcast parameters get no gradient.
    joined = paddle.concat([result.flatten() for result in results])
    results += [first.cdf(value).detach()] if hasattr(first, "cdf") else []
    return described, results, parameters and with_gradients(paddle, [joined], *parameters)


def _two_parameters(paddle, make, kind, names="mean variance", diverges=True):
    a, b, c, d, value = leaves(paddle, make, [2, 3], [2, 3], [2, 3], [2, 3], [4, 2, 3], low=0.2, high=0.9)
    kind = getattr(paddle.distribution, kind)
    return _report(paddle, kind(a, b), diverges and kind(c, d), value, [a, b, c, d, value], names)


def case_continuous(paddle, make):
    kinds = [_two_parameters(paddle, make, kind) for kind in ("Normal", "LogNormal", "Gamma", "Beta")]
    kinds += [_two_parameters(paddle, make, "Laplace", "mean variance stddev")]
    kinds += [_two_parameters(paddle, make, "Gumbel", "mean variance stddev", diverges=False)]
    return [*kinds, _two_parameters(paddle, make, "Cauchy", "")]


@tolerance(1e-3, "near a half, Paddle's float32 forms of ContinuousBernoulli cancel")
def case_one_parameter(paddle, make):
    reports = []
    for name in ("Exponential", "Chi2", "ContinuousBernoulli", "Bernoulli", "Dirichlet"):
        a, b = leaves(paddle, make, [2, 3], [2, 3], low=0.1, high=0.4)
        value, kind = (
            paddle.nn.functional.softmax(*leaves(paddle, make, [2, 3])),
            getattr(paddle.distribution, name),
        )
        reports.append(
            _report(
                paddle,
                kind(a),
                kind(b + 0.5),
                value,
                [] if name == "Bernoulli" else [a, b, value],
                "mean variance",
            )
        )
    near = paddle.distribution.ContinuousBernoulli(paddle.to_tensor([0.5, 0.5005, 0.8]))
    share = paddle.to_tensor([0.1, 0.6, 0.9])
    return reports, near.mean, near.variance, near.log_prob(share), near.cdf(share), near.icdf(share)


@tolerance(2e-4, ROUNDING)
def case_counts(paddle, make):
    D, (p, q) = paddle.distribution, leaves(paddle, make, [3], [3], low=0.2, high=0.8)
    counts, geometric = paddle.to_tensor([[0.0, 2, 3], [1, 4, 0]]), D.Geometric(p)
    of_geometric = [geometric.pmf(2), geometric.log_pmf(counts), geometric.cdf(3), geometric.entropy()]
    of_geometric += [geometric.mean, D.kl_divergence(geometric, D.Geometric(q))]
    return (
        _report(paddle, D.Binomial(5, p.detach()), D.Binomial(6, q.detach()), counts, [], "mean variance"),
        [
            result.detach()
            for result in (D.Poisson(9 * p).entropy(), D.Poisson(p).kl_divergence(D.Poisson(q)))
        ],
        geometric.stddev.detach(),
        with_gradients(paddle, [D.Poisson(p).log_prob(counts), *of_geometric], p, q),
        _report(paddle, D.Multinomial(5, p), None, counts, [], "mean variance"),
    )


def case_categorical(paddle, make):
    D, (a, b) = paddle.distribution, leaves(paddle, make, [2, 4], [2, 4], low=0.1)
    rows, one, index = D.Categorical(a), D.Categorical(a[0]), paddle.to_tensor([[3, 0], [1, 1]])
    results = [rows.entropy(), one.entropy(), rows.kl_divergence(D.Categorical(b)), one.probs(index)]
    results += [rows.probs(index), rows.probs(index[0]), rows.log_prob(index[:1]), one.log_prob(index[0, 0])]
    shapes = [list(sample.shape) for sample in (rows.sample([3, 5]), one.sample([]), one.sample([2]))]
    return with_gradients(paddle, results, a, b), shapes, outcome(rows.probs, index[0, 0])


def case_uniform_and_student(paddle, make):
    D, (a, b, c) = paddle.distribution, leaves(paddle, make, [3], [3], [3], low=0.5, high=1.5)
    uniform, value = D.Uniform(a, a + b), paddle.to_tensor([[0.0], [1.4], [1.6], [4]])
    edges = D.StudentT(paddle.to_tensor([0.5, 1.5, 3]), paddle.ones([3]), paddle.ones([3]))
    return (
        [uniform.log_prob(value).detach(), uniform.probs(value).detach(), uniform.entropy()],
        _report(paddle, D.StudentT(a + 2, b, c), None, value, [a, b, c], "mean"),
        [edges.mean, edges.variance],
    )


@tolerance(1e-4, "the factorisations round differently")
def case_multivariate_normal(paddle, make):
    kind, reports = paddle.distribution.MultivariateNormal, []
    for form in ("covariance_matrix", "precision_matrix", "scale_tril"):
        loc, root, value = leaves(paddle, make, [2, 3], [3, 3], [4, 2, 3], low=-0.5, high=0.5)
        matrix = paddle.eye(3) + (root.tril() if form == "scale_tril" else root @ root.T)
        first, second = kind(loc, **{form: matrix}), kind(-loc, 2 * paddle.eye(3) + 0.5)
        reports.append(_report(paddle, first, second, value, [], "mean variance"))
    return reports, outcome(kind, loc), outcome(kind, loc, matrix, matrix)


def case_lkj(paddle, make):
    root = make([2, 4, 4], low=0.2) * np.tri(4, dtype="float32")
    factor = paddle.to_tensor(root / np.linalg.norm(root, axis=-1, keepdims=True))
    kind = paddle.distribution.LKJCholesky
    refused = [outcome(kind, *args) for args in ((1,), (2.0,), (2, -1.0), (2, 1.0, "other"))]
    return kind(4, 0.7).log_prob(factor), kind(4, paddle.to_tensor([2.0, 1])).log_prob(factor), refused


def case_parameters_of_every_type(paddle, make):
    D = paddle.distribution
    made = [
        D.Normal(0, 2.0),
        D.Normal(0.0, [2, 3]),
        D.Normal(np.array([1.0]), np.array([2.0, 3])),
        D.Uniform(0, [2]),
    ]
    made += [D.Poisson(3.0), D.ContinuousBernoulli(0.3), D.Binomial(3, 0.3), D.Laplace(1, 2), D.Chi2(3.0)]
    made += [D.Beta(paddle.to_tensor([0.3]), 2.0), D.Independent(D.Normal([1.0, 2], [1.0, 1]), 1)]
    return [
        (
            one.batch_shape,
            list(one.sample([2]).shape),
            one.sample([]).dtype,
            one.mean if type(one) is not D.Uniform else None,
        )
        for one in made
    ]


def case_complex_normal(paddle, make):
    first, second = paddle.distribution.Normal(1 + 1j, 2.0), paddle.distribution.Normal(2 + 3j, 3.0)
    value = paddle.to_tensor([2 + 0j])
    return (
        first.entropy(),
        first.log_prob(value),
        first.probs(value),
        first.kl_divergence(second),
        first.variance,
    )


def case_transforms(paddle, make):
    D, (x, loc, scale) = paddle.distribution, leaves(paddle, make, [2, 3], [3], [3], low=0.2, high=0.9)
    affine, sticks, exp = D.AffineTransform(loc, -scale), D.StickBreakingTransform(), D.ExpTransform()
    reports = []
    for transform in (
        *(affine, sticks, exp, D.PowerTransform(scale), D.SigmoidTransform(), D.TanhTransform()),
        *(D.ChainTransform([affine, exp]), D.ChainTransform([exp, sticks]), D.IndependentTransform(exp, 1)),
        *(D.StackTransform([exp, D.TanhTransform()]), D.ReshapeTransform([2, 3], [3, 2])),
    ):
        y = transform.forward(x)
        results = [y, transform.inverse(y), transform.forward_log_det_jacobian(x)]
        results += [transform.inverse_log_det_jacobian(y)]
        shapes = list(transform.forward_shape([2, 3])), list(transform.inverse_shape(y.shape))
        slopes = [
            paddle.grad((one * one).sum(), x, retain_graph=True, allow_unused=True)[0] for one in results[:1]
        ]
        reports.append([[one.detach() for one in results], shapes, slopes])
    absolute, softmax = D.AbsTransform(), D.SoftmaxTransform()
    others = [
        absolute(-x),
        absolute.inverse(x)[0],
        softmax(x),
        softmax.inverse(x),
        absolute.inverse_log_det_jacobian(x),
    ]
    refused = [
        outcome(softmax.forward_log_det_jacobian, x),
        outcome(exp.forward, 1.0),
        outcome(D.AffineTransform, 1, 2),
    ]
    return reports, others, refused, type(exp(exp)).__name__


def case_transformed(paddle, make):
    D, (loc, scale) = paddle.distribution, leaves(paddle, make, [2, 3], [2, 3], low=0.5, high=1.0)
    reports = []
    for transforms in ([D.AffineTransform(scale, loc), D.TanhTransform()], [D.StickBreakingTransform()], []):
        made = D.TransformedDistribution(D.Normal(loc, scale), transforms)
        value = (
            D.ChainTransform(transforms).forward(scale.detach()).detach() if transforms else scale.detach()
        )
        shapes = made.batch_shape, made.event_shape, list(made.rsample([5]).shape)
        reports.append([shapes, with_gradients(paddle, [made.log_prob(value)], loc, scale)])
    return reports


def case_registered_divergences(paddle, make):
    D = paddle.distribution

    class Narrow(D.Normal):
        pass

    class Waits(D.ExponentialFamily):
        def __init__(self, rate):
            super().__init__(rate.shape)
            self.rate = rate

        _natural_parameters = property(lambda self: (-self.rate,))
        _mean_carrier_measure = 0.0

        def _log_normalizer(self, natural):
            return -paddle.log(-natural)

    before = D.kl_divergence(Narrow(0.0, 1.0), D.Normal(1.0, 2.0))
    D.register_kl(Narrow, Narrow)(lambda p, q: 2 * p.kl_divergence(q))
    first, second = Waits(paddle.to_tensor([1.0, 2])), Waits(paddle.to_tensor([3.0, 0.5]))
    return (
        [before, D.kl_divergence(Narrow(0.0, 1.0), Narrow(1.0, 2.0))],
        [first.entropy().detach(), D.kl_divergence(first, second).detach()],
        [outcome(D.kl_divergence, D.Normal(0.0, 1.0), D.Laplace(0.0, 1.0)), outcome(D.register_kl, int, int)],
    )
