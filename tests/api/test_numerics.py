"""Linear algebra and transforms, where Paddle cannot judge: it is wrong, fails, or is not involved."""

import numpy as np
import pytest

import yuloh as paddle
from yuloh import fft, linalg
from yuloh.static import InputSpec

random = np.random.RandomState(0)


def normal(*shape, kind=float):
    return random.randn(*shape) + (1j * random.randn(*shape) if kind is complex else 0)


def projection(u, values, vh):
    return u[:, :1] @ vh[:1] + values.sum()


def unpacked(x):
    factors, pivots = x.lu(pivot=False)
    return linalg.lu_solve(x @ x, factors, pivots, "C")


@pytest.mark.parametrize(
    ("function", "x"),
    [
        (lambda x: x.eig()[1].abs(), normal(2, 4, 4)),
        (lambda x: linalg.eigh(x + x.mT)[1].abs(), normal(2, 3, 3)),
        (lambda x: x.householder_product(x[0]), normal(3, 2)),
        (lambda x: x.eig()[1].abs(), normal(3, 3, kind=complex)),
        (lambda x: projection(*linalg.svd(x)), normal(4, 3, kind=complex)),
        (linalg.pinv, normal(2, 3, kind=complex)),
        (lambda x: x.qr("r"), normal(4, 3)),
        (lambda x: x.qr()[0], normal(2, 3, kind=complex)),
        (unpacked, normal(3, 3, kind=complex)),
        (lambda x: fft.irfft(x, 9), normal(3, kind=complex)),
        (lambda x: paddle.grad(fft.rfft(x).abs().pow(3).sum(), x, create_graph=True)[0], normal(5)),
    ],
)
def test_gradient_matches_a_finite_difference(function, x):
    def loss(data):
        leaf = paddle.to_tensor(data, stop_gradient=False)
        result = function(leaf).flatten()
        total = (result * paddle.to_tensor(np.cos(np.arange(len(result))))).sum()
        return leaf, total.real() if total.is_complex() else total

    leaf, total = loss(x)
    total.backward()
    step = 1e-6 * x[::-1] ** 2
    slope = float(loss(x + step)[1] - loss(x - step)[1]) / 2
    assert np.vdot(leaf.grad.numpy(), step).real == pytest.approx(slope, rel=1e-5)


def test_pinv_of_complex_matrices():
    x = normal(3, 2, kind=complex)
    np.testing.assert_allclose(linalg.pinv(paddle.to_tensor(x)), np.linalg.pinv(x))
    square = x.conj().T @ x
    np.testing.assert_allclose(linalg.pinv(paddle.to_tensor(square), hermitian=True), np.linalg.inv(square))


@pytest.mark.parametrize("shape", [(70, 70), (2, 33, 50), (50, 33), (0, 3, 3), (3, 0)])
def test_lu_multiplies_back(shape):
    x = normal(*shape)
    permutation, lower, upper = linalg.lu_unpack(*linalg.lu(paddle.to_tensor(x)))
    np.testing.assert_allclose(permutation @ lower @ upper, x, atol=1e-12)
    assert (abs(lower.numpy()) <= 1).all()


def test_lu_solve_conjugates():
    x, b = normal(3, 3, kind=complex), normal(3, 2, kind=complex)
    solution = linalg.lu_solve(paddle.to_tensor(b), *paddle.to_tensor(x).lu(), "C")
    np.testing.assert_allclose(x.conj().T @ solution.numpy(), b)


@pytest.mark.parametrize("name", ["fftshift", "ifftshift"])
def test_shift_of_one_axis(name):
    x = normal(5, 3)
    np.testing.assert_array_equal(getattr(fft, name)(paddle.to_tensor(x), 0), getattr(np.fft, name)(x, 0))


def test_odd_frames_come_back():
    x = paddle.to_tensor(normal(2, 30))
    np.testing.assert_allclose(x.stft(9, 3).istft(9, 3, length=30), x)


def test_float8_product():
    x, y = (paddle.to_tensor(normal(4, 4)).astype("float8_e4m3fn") for _ in range(2))
    result = linalg.fp8_fp8_half_gemm_fused(x, y, False, True, paddle.ones([4], "float16"), 0.5, act="relu")
    expected = np.maximum(x.astype("float32").numpy() @ y.astype("float32").numpy().T / 2 + 1, 0)
    assert result.dtype == paddle.float16
    np.testing.assert_allclose(result, expected, rtol=1e-3)


def factorings(x):
    square = x.T @ x
    results = [*x.qr(), *linalg.lu_unpack(*x.lu())[1:], linalg.lu_solve(square, *square.lu()), x.lstsq(x)[0]]
    return [*results, linalg.eigh(square)[1], square.eigvalsh(), square.eig()[0].abs(), linalg.svdvals(x)]


def transforms(x):
    filtered = fft.irfft(fft.rfft(x, axis=0) ** 2, x.shape[0], axis=0)
    spectrum = x.T.stft(4)
    results = [
        filtered,
        fft.fftshift(fft.fft2(x, [6, 2])).abs(),
        fft.hfft(x),
        spectrum.abs(),
        spectrum.istft(4),
    ]
    return [*results, fft.fftfreq(x.shape[0], dtype="float64")]


def test_factorings_are_written_for_paddle_2(tmp_path):
    x = paddle.to_tensor(normal(5, 3))
    captured = paddle.jit.to_static(factorings, input_spec=[InputSpec([5, 3], "float64")], full_graph=True)
    paddle.jit.save(captured, str(tmp_path / "model"), format="pdmodel")
    for result, expected in zip(paddle.jit.load(str(tmp_path / "model"))(x), factorings(x), strict=True):
        np.testing.assert_allclose(result, expected, atol=1e-9)


@pytest.mark.parametrize("function", [factorings, transforms])
def test_captured_and_saved_functions_match_eager(function, tmp_path):
    captured = paddle.jit.to_static(function, input_spec=[InputSpec([None, 3], "float64")], full_graph=True)
    paddle.jit.save(captured, str(tmp_path / "model"))
    for rows in (5, 8):
        x = paddle.to_tensor(normal(rows, 3), stop_gradient=False)
        runs = [function(x), captured(x)]
        for results in runs:
            results += paddle.grad(sum(result.sin().sum() for result in results), x)
        for got in (runs[1], paddle.jit.load(str(tmp_path / "model"))(x)):
            for result, expected in zip(got, runs[0], strict=False):
                np.testing.assert_allclose(result, expected, atol=1e-9)


@pytest.mark.parametrize("shape", [[None, 3], [3, 3]])
def test_solve_with_an_open_batch(tmp_path, shape):
    specs = [paddle.static.InputSpec([None, 3, 3]), paddle.static.InputSpec(shape)]
    paddle.jit.save(lambda x, y: paddle.linalg.solve(x, y), str(tmp_path / "solve"), specs)
    x, y = paddle.rand([2, 3, 3]) + 3 * paddle.eye(3), paddle.rand([shape[0] or 2, 3])
    np.testing.assert_allclose(
        paddle.jit.load(str(tmp_path / "solve"))(x, y), paddle.linalg.solve(x, y), 1e-5
    )


@pytest.mark.parametrize("captured", [False, True])
@pytest.mark.parametrize("kind", [float, complex])
def test_the_determinants_gradient_is_the_cofactors_even_if_singular(kind, captured):
    data = normal(4, 3, 3, kind=kind)
    data[0, 1], data[1, :2], data[2, :, 2] = 0, 0, 0
    cofactors = np.cross(data[:, [1, 2, 0]], data[:, [2, 0, 1]])
    x = paddle.to_tensor(data, stop_gradient=False)
    function = paddle.jit.to_static(lambda x: linalg.det(x)) if captured else linalg.det
    result = function(x)
    result.backward(paddle.ones_like(result))
    np.testing.assert_allclose(x.grad.numpy(), cofactors.conj(), atol=1e-12)
