"""DataLaw against its own equation in 50 digits, special cases and sampling."""

import math

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rmtlib as rmt


@mp.workdps(50)
def exact(law, x):
    """G(x) and F(x), from the one root above the axis of the polynomial that ζ solves."""
    values, counts = np.unique([tau for tau in law.tau if tau], return_counts=True)
    shape, scale = 1 / mp.mpf(law.ratio), mp.mpf(values[-1])
    tau, weights = values / scale, counts / mp.mpf(len(law.tau))
    x = mp.mpc(x) + 1e-30j * abs(x)
    z = shape * x / scale
    # z = ζ + γΣwτ + γΣwτ²/(ζ − τ) says that ζ is an eigenvalue of an arrowhead matrix.
    arrow = mp.diag([z - shape * (weights @ tau), *tau])
    for j, (t, w) in enumerate(zip(tau, weights, strict=True), start=1):
        arrow[0, j], arrow[j, 0] = -shape * w * t, t
    (zeta,) = [root for root in mp.eig(arrow, right=False) if root.imag > 0 or not root]
    y = z / zeta
    logs = weights @ [mp.log(z - t * y) for t in tau] + (1 - sum(weights)) * mp.log(z)
    tail = (shape * logs + y - mp.log(y)).imag / mp.pi
    return complex(-y / x), float(1 - tail)


def decades(reach):
    return st.floats(-reach, reach).map(lambda exponent: 10 ** round(exponent, 2))


spectra = st.lists(st.tuples(decades(3), st.integers(1, 40)), min_size=1, max_size=4).map(
    lambda pairs: [tau for tau, count in pairs for _ in range(count)]
)


@given(spectra, st.sampled_from([0, 1, 50]), decades(3), st.floats(1e-4, 0.99))
def test_any_law_solves_its_equation(tau, zeros, ratio, place):
    law = rmt.DataLaw(tau + [0] * zeros, ratio)
    low, high = np.transpose(law.intervals)
    for x in [*(low + place * (high - low)), *np.sqrt(low[1:] * high[:-1]), 2 * high[-1]]:
        G, F = exact(law, x)
        assert law.stieltjes(x) == pytest.approx(G, rel=1e-8, abs=0)
        assert law.pdf(x) == pytest.approx(G.imag / np.pi, rel=1e-8, abs=1e-18 * abs(G))
        assert law.cdf(x) == pytest.approx(F, abs=1e-10)
    z = high[-1] * np.exp(3j * place - 5 * place)
    assert law.stieltjes(z) == pytest.approx(exact(law, z)[0], rel=1e-9, abs=0)


def test_each_isolated_value_has_a_bulk_with_its_share_and_exact_edges():
    law = rmt.DataLaw([1] * 97 + [40, 40, 5000], 2)
    assert_allclose(200 * (1 - law.cdf([low for low, _ in law.intervals])), [100, 3, 1], rtol=1e-11)
    for edge, inwards in zip(np.ravel(law.intervals), [1e-10, -1e-10] * 3, strict=True):
        inside, outside = (exact(law, edge * (1 + step))[0] for step in (inwards, -inwards))
        assert inside.imag > 1e6 * outside.imag


@pytest.mark.parametrize("ratio", [1e-4, 0.25, 0.3, 1, 3, 1e4])
@pytest.mark.parametrize("zeros", [0, 30])
@pytest.mark.parametrize("jitter", [0, 1e-15])
def test_equal_values_give_marchenko_pastur(ratio, zeros, jitter):
    law = rmt.DataLaw([*(2 + jitter * np.arange(10)), *[0] * zeros], ratio)
    share = 10 / (10 + zeros)
    other = rmt.MarchenkoPastur(ratio / share, 2 * share)
    x = np.linspace(*other.intervals[0], 30)[1:-1]
    assert_allclose(law.intervals, other.intervals, rtol=1e-12)
    assert_allclose(law.pdf(x), other.pdf(x), rtol=1e-10)
    assert_allclose(law.cdf(x), other.cdf(x), rtol=0, atol=1e-11)
    assert law.atom == pytest.approx(other.atom, abs=1e-15)
    assert law.moment(6) == pytest.approx(other.moment(6), rel=1e-12)


def test_the_limit_spectrum_of_independent_data_gives_theorem_2_3():
    inputs = rmt.MarchenkoPastur(2).ppf((np.arange(2000) + 0.5) / 2000)  # X*X/n₀ at φ = 1/2
    law, limit = rmt.DataLaw(0.4 + 0.6 * inputs, 0.25), rmt.PenningtonWorah(1, 0.6, 0.5, 2)
    x = np.linspace(0, 4, 100)
    assert_allclose(law.cdf(x), limit.cdf(x), rtol=0, atol=1e-4)


@pytest.mark.parametrize("width", [200, 500, 900])
def test_sampled_covariance_with_a_power_law_and_zeros(width):
    tau = np.r_[np.arange(1, 501) ** -2.0, np.zeros(100)]
    Y = np.random.default_rng(0).standard_normal((width, 600)) * np.sqrt(tau)
    sample = np.linalg.svd(Y[:, :500], compute_uv=False) ** 2 / 600
    sample = np.pad(sample, (0, width - sample.size))
    assert rmt.ks_distance(sample, rmt.DataLaw(tau, width / 600)) < 0.02
    assert rmt.ks_distance(sample, rmt.DataLaw(tau, width / 400)) > 0.04


def test_hundreds_of_bulks_over_sixty_decades_each_hold_one_eigenvalue():
    law = rmt.DataLaw(np.geomspace(1e-60, 1, 200), 10)
    low, high = np.transpose(law.intervals)
    assert_allclose(2000 * (law.cdf(high) - law.cdf(low)), np.ones(200), rtol=1e-9)
    levels = 0.9 + (np.arange(200) + 0.3) / 2000
    assert_allclose(law.cdf(law.ppf(levels)), levels, rtol=0, atol=1e-13)


def test_the_law_survives_the_closing_of_a_gap():
    # With τ = 1 and t in equal shares, the gap closes where γ(1 + t^(2/3))³ = 2(t − 1)².
    ratio, x = 125 / 98, np.array([-1e-8, -1e-11, -1e-14, 0, 1e-14, 1e-11, 1e-8])
    cusp = rmt.DataLaw([1, 8], ratio * (1 + 1e-11)).intervals[0][1]
    for change in (-1e-9, -1e-13, 0, 1e-13, 1e-9):
        law = rmt.DataLaw([1, 8], ratio * (1 + change))
        assert_allclose(law.cdf(cusp * (1 + x)), 1 - 0.5 / law.ratio, rtol=0, atol=1e-10)
        if abs(change) > 1e-10:
            assert len(law.intervals) == 1 + (change > 0)


def test_the_order_and_type_of_tau_do_not_matter_and_it_is_copied():
    tau = np.array([3, 0, 1])
    law = rmt.DataLaw(tau, 2)
    tau[0] = 7
    assert law == rmt.DataLaw([0.0, 1.0, 3.0], 2.0)
    assert repr(law) == "DataLaw(tau=<3 eigenvalues>, ratio=2.0)"


@pytest.mark.parametrize(
    ("tau", "ratio", "message"),
    [
        ([], 1, "tau must be a list"),
        (np.eye(2), 1, r"shape \(2, 2\)"),
        ([1, -1e-17], 1, r"exactly 0, but tau\[1\]"),
        ([1, 2, math.nan], 1, r"tau\[2\] is nan"),
        ([0, 0], 1, "largest of tau"),
        ([1e200], 1, "largest of tau"),
        ([1e-200, 1], 1, "tau must span"),
        ([1], 0, "ratio"),
        ([1], 1e13, "ratio"),
    ],
)
def test_bad_input(tau, ratio, message):
    with pytest.raises(ValueError, match=message):
        rmt.DataLaw(tau, ratio)
