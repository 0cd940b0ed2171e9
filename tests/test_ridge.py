import pickle

import mpmath as mp
import numpy as np
import pytest
from helpers import reference
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rmtlib as rmt
from rmtlib.ridge import fit_ridge, predict_ridge

RATIOS = st.sampled_from([1e-4, 0.02, 0.5, 0.999, 1.0, 1.001, 3.0, 1e4])
SHARES = st.sampled_from([0.0, 1e-9, 0.3, 0.93, 1 - 1e-9, 1.0])


@pytest.mark.parametrize("row", reference("ridge"), ids=lambda row: str(row["widths"]))
def test_reference(row):
    model = rmt.Model(row["name"], row["widths"], row["m"])
    errors = model.ridge_errors(row["gamma"], signal=row["signal"], noise=row["noise"])
    assert_allclose(errors, [row["train"], row["test"]], rtol=1e-8)


@mp.workdps(120)
def by_bisection(gamma, r, phi, psi, signal, noise):
    """z(t) = −γ solved without the law, and the errors in their unsimplified form."""
    gamma, r, phi, psi = map(mp.mpf, (gamma, r, phi, psi))
    low, high = mp.mpf(-400), mp.mpf(400)
    for _ in range(330):
        t = -mp.exp(middle := (low + high) / 2)
        h = (1 - r) * t + r * t / (1 - r * t)
        g1, g2 = 1 + psi * h, 1 + phi * h
        short = min(g1, g2) > 0 and g1 * g2 / (psi * t) < -gamma
        low, high = (middle, high) if short else (low, middle)
    dh = 1 - r + r / (1 - r * t) ** 2
    P, dP, A = noise + signal / (1 - r * t), signal * r / (1 - r * t) ** 2, psi * dh - g1 / t
    test = (P * A - g1 * dP) / (phi * dh * g1 + g2 * A)
    return float(g2**2 * test), float(test)


@settings(max_examples=60)
@given(st.sampled_from([1e-30, 1e-12, 1e-5, 0.1, 30, 1e12]), SHARES, RATIOS, RATIOS)
@example(1e-30, 0.3, 0.5, 0.5)
@example(1e-30, 1.0, 1.0, 1.0)
def test_against_high_precision(gamma, r, phi, psi):
    errors = predict_ridge(8 * gamma, 8, 8 * r, phi, psi, signal=2, noise=0.5)
    assert_allclose(errors, by_bisection(gamma, r, phi, psi, 2, 0.5), rtol=1e-11)


@settings(max_examples=100)
@given(SHARES, RATIOS, RATIOS, st.sampled_from([0, 1]), st.sampled_from([0, 1]))
def test_no_penalty_is_the_limit_of_small_ones(r, phi, psi, signal, noise):
    train, test = predict_ridge([0, 1e-100], 1, r, phi, psi, signal=signal, noise=noise)
    assert train[0] == pytest.approx(train[1], abs=1e-9)
    assert test[1] > 1e4 if test[0] == np.inf else test[0] == pytest.approx(test[1], abs=1e-9)


def test_the_peak_is_where_features_and_samples_are_as_many():
    assert rmt.Model("tanh", (100, 300), 300).ridge_errors(0) == (0, np.inf)
    # A linear f has n₀ features however wide it is: this is ordinary least squares.
    errors = rmt.Model("identity", (100, 400), 400).ridge_errors(0, noise=1)
    assert errors == pytest.approx((3 / 4, 4 / 3))


@pytest.mark.parametrize(("phi", "psi"), [(0.5, 1), (0.5, 0.25), (1, 1)])
def test_least_squares_without_noise_is_exact(phi, psi):
    assert predict_ridge(0, 1, 1, phi, psi, signal=1, noise=0) == (0, 0)


def test_any_finite_penalty_is_answered():
    gamma = [1e-320, 1e-200, 1e200, 1e308]
    errors = rmt.Model("tanh", (100, 200), 300).ridge_errors([0, *gamma], noise=1)
    assert_allclose(errors.test[1:], [errors.test[0], errors.test[0], 2, 2])


@pytest.mark.parametrize("gamma", [1, [1, 2], np.ones((2, 3), int), []], ids=str)
def test_the_errors_are_shaped_like_gamma(gamma):
    model = rmt.Model("relu", (50, 20), 60)
    for error in (*model.ridge_errors(gamma), *model.simulate_ridge(gamma, rng=0)):
        assert np.shape(error) == np.shape(gamma)


@pytest.mark.parametrize("method", ["ridge_errors", "simulate_ridge"])
@pytest.mark.parametrize(
    "bad",
    [{"gamma": [1, -1]}, {"gamma": np.nan}, {"gamma": "1"}, {"signal": -1}, {"noise": np.inf}],
    ids=str,
)
def test_bad_input_is_named(method, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        getattr(rmt.Model("tanh", (10, 20), 30), method)(**{"gamma": 1, **bad})


@pytest.mark.parametrize("n1", [8, 30])
def test_the_fit_solves_the_normal_equations(n1):
    rng = np.random.default_rng(0)
    Y, y = rng.standard_normal((n1, 20)), rng.standard_normal(20)
    Y[0] = Y[1]  # singular, so that γ = 0 needs the least norm
    fresh = rng.standard_normal((n1, 50)), rng.standard_normal(50)
    fits = [np.linalg.pinv(Y.T) @ y, np.linalg.solve(Y @ Y.T / 20 + 0.3 * np.eye(n1), Y @ y / 20)]
    expected = [[np.mean((B @ A - a) ** 2) for B in fits] for A, a in [(Y, y), fresh]]
    assert_allclose(fit_ridge([0, 0.3], Y, y, *fresh), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("f", "n1", "options"),
    [
        ("tanh", 150, {}),
        ("relu", 800, {"weights": "uniform", "data": "rademacher"}),
        ("identity", 400, {}),
        ("erf", 800, {"sigma_w": 1.5, "sigma_x": 2}),
    ],
)
def test_against_real_fits(f, n1, options):
    model, gamma = rmt.Model(f, (200, n1), 400, **options), [0, 0.01, 1]
    fits = [model.simulate_ridge(gamma, 2, 0.5, rng=seed, test_samples=800) for seed in range(6)]
    assert_allclose(np.mean(fits, axis=0), model.ridge_errors(gamma, 2, 0.5), rtol=0.12, atol=1e-9)


def test_the_errors_say_where_they_come_from_and_still_unpack():
    model = rmt.Model("tanh", (200, 300), 400)
    fitted = pickle.loads(pickle.dumps(model.simulate_ridge(1, rng=0)))
    assert (model.ridge_errors(1).method, fitted.method) == ("formula", "draws")
    assert tuple(fitted) == (fitted.train, fitted.test) == (fitted[0], fitted[1])
    assert repr(fitted).endswith("method='draws')")


@pytest.mark.parametrize("method", ["ridge_errors", "simulate_ridge"])
def test_a_million_penalties_are_refused(method):
    with pytest.raises(ValueError, match="1,000,000 penalties, and the limit is 10,000"):
        getattr(rmt.Model("tanh", (200, 300), 400), method)(np.ones(10**6))


@pytest.mark.parametrize(
    ("f", "widths", "m", "gamma", "noise", "message"),
    [
        ("tanh", (10, 800), 400, 0.01, 0, "raise n0 to"),
        ("relu", (30, 800), 1000, 0.01, 0, "too few directions.*raise n0 to"),
        ("tanh", (50, 800), 800, 0.01, 0, "unequal lengths"),
        ("tanh", (100, 62), 60, 0, 1, "close to the peak"),
    ],
)
def test_a_forecast_is_refused_where_fits_are_far_from_it(f, widths, m, gamma, noise, message):
    model = rmt.Model(f, widths, m)
    with pytest.raises(ValueError, match=f"{message}.*simulate_ridge"):
        model.ridge_errors(gamma, noise=noise)
    theta = model.thetas
    limit = predict_ridge(
        gamma, theta.theta1, theta.theta2, model.phi, *model.psi, signal=1, noise=noise
    )
    seeds = range(2 if m > 100 else 200)
    fits = [model.simulate_ridge(gamma, 1, noise, rng=k, test_samples=300).test for k in seeds]
    assert np.mean(fits) != pytest.approx(limit.test, rel=0.25)
