"""Print the coefficients in the kernels' exp, log, tanh and erf, and in normal draws, lowest power first."""

import numpy as np
from numpy.polynomial.polynomial import polyval, polyvander
from scipy.special import erf, ndtri


def fit(points, values, numerator_degree, denominator_degree=0):
    """Fit a ratio of polynomials for least worst relative error, by reweighted least squares."""
    scale = np.abs(points).max()
    top, bottom = polyvander(points / scale, numerator_degree), polyvander(points / scale, denominator_degree)
    weights, denominator = np.ones_like(points), np.ones_like(points)
    for _ in range(200):
        rows = np.sqrt(weights) / (values * denominator)
        system = np.hstack([top, -values[:, None] * bottom[:, 1:]]) * rows[:, None]
        solution = np.linalg.lstsq(system, values * rows, rcond=None)[0]
        p, q = solution[: numerator_degree + 1], np.r_[1, solution[numerator_degree + 1 :]]
        denominator = bottom @ q
        weights *= np.abs(top @ p / denominator / values - 1) + 1e-12
        weights /= weights.sum()
    p, q = (c / scale ** np.arange(len(c)) for c in (p, q))
    error = np.abs(polyval(points, p) / polyval(points, q) / values - 1).max()
    return [float(f"{c:.9g}") for c in p], [float(f"{c:.9g}") for c in q], f"relative error {error:.1e}"


def span(low, high):
    return low + (high - low) * (1 - np.cos(np.linspace(0.001, np.pi, 2000))) / 2


if __name__ == "__main__":
    x = span(-0.3466, 0.3466)
    print("(exp(x) - 1 - x) / x^2:", *fit(x, (np.expm1(x) - x) / x**2, 4))
    x = span(0, 0.1716)
    print("2 atanh(x) / x, in x^2:", *fit(x**2, 2 * np.arctanh(x) / x, 3))
    x = span(0, 9.1)
    print("tanh(x) / x, in x^2:", *fit(x**2, np.tanh(x) / x, 4, 4))
    x = span(0, 3.95)
    print("erf(x) / x, in x^2:", *fit(x**2, erf(x) / x, 5, 5))
    w = span(0, 37)
    x = np.sqrt(-np.expm1(-w))
    print("sqrt(2) erfinv(x) / x, in -log(1 - x^2):", *fit(w, -ndtri(np.exp(-w) / 2 / (1 + x)) / x, 6, 5))
