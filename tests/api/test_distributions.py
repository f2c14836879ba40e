"""Samples, which cannot be compared with Paddle's, and what yuloh adds to its distributions."""

import numpy as np
import pytest
from scipy import stats

import yuloh as paddle
from yuloh import distribution as D

COUNT = 4000  # small enough to need no compiled kernel


def tensor(values):
    return paddle.to_tensor(values, "float64", stop_gradient=False)


WITH_GRADIENTS = {
    "normal": (D.Normal, 1.0, 2.0),
    "uniform": (D.Uniform, 1.0, 2.0),
    "laplace": (D.Laplace, 1.0, 2.0),
    "gumbel": (D.Gumbel, 1.0, 2.0),
    "lognormal": (D.LogNormal, 0.2, 0.3),
    "exponential": (D.Exponential, 2.0),
    "gamma": (D.Gamma, 2.5, 3.0),
    "small_gamma": (D.Gamma, 0.3, 3.0),
    "chi2": (D.Chi2, 3.0),
    "beta": (D.Beta, 0.5, 2.0),
    "dirichlet": (D.Dirichlet, [0.5, 2.0, 1.0]),
    "student": (D.StudentT, 12.0, 1.0, 2.0),
    "continuous_bernoulli": (D.ContinuousBernoulli, [0.2, 0.5]),
    "multivariate": (
        lambda loc, root: D.MultivariateNormal(loc, root @ root.T),
        [1.0, 2],
        [[1, 0.5], [0, 2]],
    ),
}
OF_COUNTS = {
    "bernoulli": (D.Bernoulli, [0.3, 0.9]),
    "binomial": (lambda probs: D.Binomial(7, probs), [0.3, 0.9]),
    "geometric": (D.Geometric, [0.3, 0.9]),
    "poisson": (D.Poisson, [0.5, 20.0]),
    "multinomial": (lambda probs: D.Multinomial(5, probs), [[1.0, 3], [2, 1]]),
}


@pytest.fixture(autouse=True)
def seeded():
    paddle.seed(0)


def assert_mean_is(draws, expected):
    error = draws.std(0) / np.sqrt(len(draws))
    assert np.all(np.abs(draws.mean(0) - expected) <= 4.5 * error + 1e-9), (draws.mean(0), expected)


@pytest.mark.parametrize("name", WITH_GRADIENTS | OF_COUNTS)
def test_samples_have_the_moments_and_the_entropy(name):
    kind, *parameters = (WITH_GRADIENTS | OF_COUNTS)[name]
    made = kind(*map(tensor, parameters))
    draws = made.sample([COUNT]).detach()
    assert draws.dtype == paddle.float64
    assert_mean_is(draws.numpy(), made.mean.numpy())
    assert_mean_is((draws - made.mean).numpy() ** 2, made.variance.numpy())
    assert_mean_is(-made.log_prob(draws).numpy(), made.entropy().numpy())


@pytest.mark.parametrize("name", WITH_GRADIENTS)
def test_gradients_of_samples_are_those_of_the_moments(name):
    kind, *values = WITH_GRADIENTS[name]

    def slopes(second_moment):
        parameters = [*map(tensor, values)]
        grads = paddle.grad(second_moment(kind(*parameters)).sum(), parameters)
        return np.concatenate([grad.numpy().ravel() for grad in grads])

    estimates = [slopes(lambda made: made.rsample([400]).square().mean(0)) for _ in range(20)]
    assert_mean_is(np.array(estimates), slopes(lambda made: made.variance + made.mean.square()))


def test_a_gamma_draw_stays_at_its_quantile():
    shapes = np.array([0.05, 0.7, 3, 400])
    draws = D.Gamma(alpha := tensor(shapes), 1.0).rsample()
    quantiles, step = stats.gamma.cdf(draws.numpy(), shapes), 1e-6 * shapes
    moved = stats.gamma.ppf(quantiles, shapes + step) - stats.gamma.ppf(quantiles, shapes - step)
    np.testing.assert_allclose(paddle.grad(draws, alpha)[0].numpy(), moved / (2 * step), rtol=1e-5)


def test_a_gamma_draw_refuses_a_second_derivative_in_its_concentration_alone():
    draws = D.Gamma(alpha := tensor([2.0]), rate := tensor([4.0])).rsample()
    of_alpha, of_rate = paddle.grad(draws * draws, [alpha, rate], create_graph=True)
    mixed, twice = paddle.grad(of_rate, [alpha, rate], retain_graph=True)
    assert [mixed.item(), twice.item()] == pytest.approx([-of_alpha.item() / 2, 6 * draws.item() ** 2 / 16])
    with pytest.raises(NotImplementedError, match="no second derivative"):
        paddle.grad(of_alpha, alpha)


def test_samples_without_moments():
    assert stats.kstest(D.Cauchy(1.0, 2.0).sample([COUNT]).numpy(), stats.cauchy(1, 2).cdf).pvalue > 1e-3
    relaxed = D.Bernoulli(0.3).rsample([COUNT], temperature=2.0).numpy()
    assert stats.kstest(2 * relaxed, stats.logistic(np.log(3 / 7)).cdf).pvalue > 1e-3
    shares = np.array([[0.2, 0.8], [0.9, 0.1]])
    assert_mean_is(D.Categorical(np.log(shares)).sample([COUNT]).numpy(), shares[:, 1])
    assert_mean_is(np.abs(D.Normal(1j, 2.0).sample([COUNT]).numpy() - 1j) ** 2, 4)


@pytest.mark.parametrize("method", ["onion", "cvine"])
def test_every_lkj_correlation_has_its_beta_distribution(method):
    factors = D.LKJCholesky(4, 1.5, method).sample([1000]).numpy()
    matrices = factors @ factors.transpose(0, 2, 1)
    assert not np.triu(factors, 1).any()
    np.testing.assert_allclose(np.diagonal(matrices, 0, 1, 2), 1, atol=1e-5)
    for row, column in zip(*np.tril_indices(4, -1), strict=True):
        assert stats.kstest(matrices[:, row, column], stats.beta(2.5, 2.5, -1, 2).cdf).pvalue > 1e-3


def test_samples_follow_the_seed():
    def draw():
        paddle.seed(5)
        return [D.Gamma(2.0, 1.0).sample([2]).tolist(), D.Poisson(50.0).sample([2]).tolist()]

    assert draw() == draw() != [D.Gamma(2.0, 1.0).sample([2]).tolist(), D.Poisson(50.0).sample([2]).tolist()]


def test_edges_of_the_support():
    assert D.Binomial(3, 0.3).log_prob(paddle.to_tensor([-1.0, 4])).tolist() == [-np.inf] * 2
    assert D.Poisson(2.0).log_prob(-1).tolist() == [-np.inf]
    assert D.Multinomial(2, [0.0, 1, 1]).entropy().item() == pytest.approx(1.5 * np.log(2))
    assert D.Categorical([-np.inf, 0, 0]).entropy().item() == pytest.approx(np.log(2))
    assert D.kl_divergence(D.Uniform(0, 1), D.Uniform(-1, [2, 0.5])).tolist() == pytest.approx(
        [np.log(3), np.inf]
    )
    tiny = D.Dirichlet([1e-3, 1e-3])
    assert np.isfinite(tiny.log_prob(tiny.sample([50])).numpy()).all()


def test_a_constant_stretch_counts_once_for_each_element_of_an_event():
    doubled = D.AffineTransform(tensor(0.0), tensor(2.0))(D.Independent(D.Normal(tensor([0.0] * 3), 1), 1))
    assert doubled.log_prob(tensor([1.0] * 3)).item() == pytest.approx(3 * stats.norm(0, 2).logpdf(1))


def test_distributions_can_be_captured():
    def loss(loc):
        made = D.StudentT(3.0, loc, 2.0)
        return made.log_prob(loc * 2) + D.Beta(loc, 2.0).entropy() + 0 * made.rsample([4]).sum()

    loc = paddle.to_tensor([0.5, 2.0])
    captured = paddle.jit.to_static(loss, full_graph=True)
    np.testing.assert_allclose(captured(loc).numpy(), loss(loc).numpy(), rtol=1e-5)


def test_a_gamma_draw_of_a_parameter_is_exported(tmp_path):
    class Drawing(paddle.nn.Layer):
        def forward(self, x):
            return x * D.Gamma(self.alpha, 1.0).rsample()

    layer, x = Drawing(), paddle.ones([2])
    layer.alpha = paddle.nn.Parameter(paddle.full([2], 1e4))
    paddle.jit.save(layer, tmp_path / "model", [paddle.static.InputSpec([2])])
    np.testing.assert_allclose(paddle.jit.load(tmp_path / "model")(x).numpy(), 1e4, rtol=0.05)
