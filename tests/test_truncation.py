import math

import mpmath as mp
import numpy as np
import pytest
from numpy.polynomial import Polynomial

import rmtlib as rmt
from rmtlib import hermite_truncation, taylor_truncation, thetas

ANALYTIC = {
    "tanh": mp.tanh,
    "sigmoid": mp.sigmoid,
    "softplus": lambda x: mp.log(1 + mp.exp(x)),
    "gelu": lambda x: x * mp.ncdf(x),
    "silu": lambda x: x * mp.sigmoid(x),
    "erf": mp.erf,
    "sin": mp.sin,
    "cos": mp.cos,
    "identity": lambda x: x,
    "hermite3": lambda x: x**3 - 3 * x,
    "numpy:arctan": mp.atan,
    (lambda x: 1000 + np.tanh(x)): mp.tanh,
    (lambda x: 1e-20 * np.tanh(50 * x)): lambda x: 1e-20 * mp.tanh(50 * x),
    (lambda x: np.sin(x) / x): mp.sinc,
    (lambda x: np.cos(x) - 1): mp.cos,
    # On large circles the cosine hides the poles, which still rule the series.
    (lambda x: np.cos(x) + 1 / (1 + x * x)): lambda x: mp.cos(x) + 1 / (1 + x * x),
    (lambda x: complex(x) ** 3 if isinstance(x, complex) else math.pow(x, 3)): lambda x: x**3,
}


@pytest.mark.parametrize("f", ANALYTIC)
def test_taylor_coefficients_to_degree_35(f):
    with mp.workdps(120):
        exact = [float(c) * (abs(c) > 1e-70) for c in mp.taylor(ANALYTIC[f], 0, 35, chop=False)[1:]]
    np.testing.assert_allclose(taylor_truncation(f, 35).coef[1:], exact, rtol=1e-12)


def test_taylor_coefficients_to_the_last_degree_allowed():
    exact = [1 / math.factorial(j) for j in range(1, 101)]
    np.testing.assert_allclose(taylor_truncation(np.exp, 100).coef[1:], exact, rtol=1e-12)
    exact = [j % 2 * (-1) ** (j // 2) / j for j in range(1, 101)]
    np.testing.assert_allclose(taylor_truncation(np.arctan, 100).coef[1:], exact, rtol=1e-10)


def test_sigma_changes_only_the_centring_of_taylors_polynomial():
    P = taylor_truncation("cos", 4, sigma_w=4, sigma_x=0.5)
    np.testing.assert_allclose(P.coef, [4 / 2 - 3 * 16 / 24, 0, -1 / 2, 0, 1 / 24], atol=1e-14)


def test_a_standardised_activation_keeps_its_scale():
    P = taylor_truncation(rmt.standardize("cos"), 30)
    x = np.linspace(-4, 4, 9)
    np.testing.assert_allclose(P(x), rmt.standardize("cos")(x), atol=1e-12)


def test_taylors_series_of_tanh_diverges():
    assert thetas(taylor_truncation("tanh", 21)).theta1 > 1e16


@pytest.mark.parametrize(
    "f",
    [
        *("relu", "leaky_relu", "elu", "abs", "sign"),
        math.tanh,
        np.cbrt,
        lambda x: x * abs(x),
        lambda x: x / (1 + abs(x)),
        lambda x: 1 / x,
        lambda x: np.tanh(x.real),
        lambda x: np.tanh(np.asarray(x, dtype=float)),
        lambda x: np.cos(x) + np.maximum(x, 0) ** 5,
    ],
)
def test_what_has_no_taylor_series_is_sent_to_hermite(f):
    with pytest.raises(ValueError, match="hermite_truncation works"):
        taylor_truncation(f, 7)


def test_coefficients_that_overflow_are_refused():
    with pytest.raises(ValueError, match="lower degree"):
        taylor_truncation(lambda x: np.tanh(1e5 * x), 99, sigma_w=1e-5)


def test_hermite_coefficients_of_cos_and_relu():
    exact = [(j > 0) * math.cos(j * math.pi / 2) / math.factorial(j) for j in range(13)]
    coefficients = hermite_truncation("cos", 12).coef
    np.testing.assert_allclose(coefficients, np.exp(-0.5) * np.array(exact), atol=1e-15)
    peak = 1 / math.sqrt(2 * math.pi)
    coefficients = hermite_truncation("relu", 6).coef
    np.testing.assert_allclose(coefficients, [0, 0.5, peak / 2, 0, -peak / 24, 0, peak / 240])


def test_hermite_truncation_gives_back_a_centred_polynomial():
    P = hermite_truncation(lambda x: x**3 + x**2, 5, sigma_w=3).convert(kind=Polynomial)
    np.testing.assert_allclose(P.coef, [-9, 0, 1, 1], atol=1e-10)


@pytest.mark.parametrize("f", ["tanh", "softplus", "relu", "sign"])
def test_hermite_truncation_keeps_theta2_and_approaches_theta1(f):
    target = thetas(f, sigma_x=2)
    found = [thetas(hermite_truncation(f, k, sigma_x=2), sigma_x=2) for k in (1, 5, 30)]
    assert [t.theta2 for t in found] == pytest.approx([target.theta2] * 3)
    missing = [target.theta1 - t.theta1 for t in found]
    assert 0 < missing[2] < missing[1] < missing[0]
    assert missing[2] < missing[0] / 3


@pytest.mark.parametrize("truncation", [taylor_truncation, hermite_truncation])
def test_a_truncation_is_centred_and_drives_a_model(truncation):
    P = truncation(np.exp, 16, sigma_w=0.5)
    assert thetas(P, sigma_w=0.5).mean == 0
    spectra = [rmt.Model(f, (30, 20), 40, sigma_w=0.5).eigenvalues(rng=0) for f in (P, np.exp)]
    np.testing.assert_allclose(*spectra, rtol=1e-7)


@pytest.mark.parametrize("truncation", [taylor_truncation, hermite_truncation])
def test_bad_arguments_are_named(truncation):
    for degree in (0, -1, 2.5, "3", 1000):
        with pytest.raises(ValueError, match="degree must"):
            truncation("cos", degree)
    with pytest.raises(ValueError, match="sigma_w must"):
        truncation("cos", 2, sigma_w=0)
