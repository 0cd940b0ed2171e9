"""Small masses, their quantiles, and edges near 0, against closed forms in many digits."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from rmtlib import DataLaw, DeepLaw, MarchenkoPastur, PenningtonWorah

EPS = np.finfo(float).eps


def marchenko_pasturs(ratio):
    """One law, by each of the solvers."""
    return [
        MarchenkoPastur(ratio),
        MarchenkoPastur(1 / ratio, ratio).companion(),
        PenningtonWorah(1, 0, ratio, 1),
        DeepLaw(1, 0, 1, [1, 1 / ratio]),
        DataLaw([1, 1], ratio),
    ]


@mp.workdps(80)
def exact_masses(ratio, x):
    """The masses below and above x of a Marchenko–Pastur law, by a primitive of its density."""
    c = mp.mpf(ratio)
    angle = mp.acos((x - (1 + c)) / (2 * mp.sqrt(c)))
    turn = mp.arg(1 + mp.sqrt(c) * mp.expj(angle))
    above = (angle - mp.sin(angle) / mp.sqrt(c) + (1 - c) / c * turn) / mp.pi
    return float(1 - above), float(above)


@pytest.mark.parametrize("law", marchenko_pasturs(1), ids=repr)
def test_a_hard_edge_of_exponent_one_half(law):
    p = np.array([1e-150, 1e-60, 1e-17, 1e-12, 1e-8])
    assert_allclose(law.ppf(p), (np.pi * p / 2) ** 2, rtol=1e-10)
    assert_allclose(law.cdf((np.pi * p / 2) ** 2), p, rtol=1e-10)
    assert law.ppf(1e-200) == 0  # the nearest float


@pytest.mark.parametrize("layers", [1, 2, 9])
def test_the_steeper_hard_edges_of_linear_networks(layers):
    # Fuss–Catalan: F(x) ≈ (k/π) sin(π/k) x^(1/k), with k = layers + 2.
    law, k = DeepLaw(1, 1, 1, [1] * layers), layers + 2
    p = np.array([1e-25, 1e-17, 1e-12])
    x = (np.pi * p / (k * np.sin(np.pi / k))) ** k
    for same in [law, PenningtonWorah(1, 1, 1, 1)] if layers == 1 else [law]:
        assert_allclose(same.ppf(p), x, rtol=1e-8)
        assert_allclose(same.cdf(x), p, rtol=1e-9)


def test_the_mass_of_a_very_steep_edge_is_extrapolated_as_a_power():
    # The solver stops at 1e-250, where a hundred linear layers still have 0.35% of their mass.
    law, x = DeepLaw(1, 1, 1, [1] * 100), np.geomspace(1e-305, 1e-240, 14)
    F = 102 / np.pi * np.sin(np.pi / 102) * x ** (1 / 102)
    assert_allclose([law.cdf(x), 1 - law.sf(x)], [F, F], rtol=0.01)


@pytest.mark.parametrize("phi", [1 + 1e-10, 1 - 1e-10])
def test_a_steep_tail_whose_power_changes_far_below(phi):
    # The mass goes as x^(1/22) down to about 1e-220, where the unequal sizes begin to tell.
    law, x = DeepLaw(1, 1, phi, [1] * 20), np.geomspace(1e-130, 1e-105, 6)
    assert_allclose([law.cdf(point) for point in x], 1 - law.sf(x), rtol=0, atol=1e-13)


def test_a_density_that_overflows_does_not_pass_for_a_quantile():
    law = DeepLaw(1e-100, 1e-100, 1, [1] * 100)
    assert not law.ppf(10.0 ** -np.arange(205, 220)).any()


@pytest.mark.parametrize("ratio", [2**-10, 0.5, 1 - 2**-26])
def test_both_soft_tails_are_as_good_as_the_rounding_of_the_edges(ratio):
    for law in marchenko_pasturs(ratio):
        ((low, high),) = law.intervals
        for distance in (1e-13, 1e-11, 1e-8, 1e-5, 1e-2):
            rtol = max(1e-9, 50 * EPS / distance)
            x = low * (1 + distance)
            below = exact_masses(ratio, x)[0]
            assert law.cdf(x) == pytest.approx(below, rel=rtol, abs=0)
            assert law.ppf(below) == pytest.approx(x, rel=1e-11, abs=0)
            x = high * (1 - distance)
            assert law.sf(x) == pytest.approx(exact_masses(ratio, x)[1], rel=rtol, abs=0)


@pytest.mark.parametrize(
    "law",
    [
        PenningtonWorah(1, 1 - 1e-9, 1, 1),
        PenningtonWorah(1, 1 - 1e-7, 0.5, 1 - 1e-6),
        DeepLaw(1, 0.9, 0.5, [0.7, 0.8]),
        DataLaw([1e-3, 1, 2, 30], 1),
    ],
    ids=repr,
)
def test_the_thin_tail_joins_the_rest_and_inverts(law):
    p = np.geomspace(1e-9, 1e-3, 25)
    x = law.ppf(p)
    assert_allclose(law.cdf(x), p, rtol=1e-8)
    assert_allclose(law.sf(x), 1 - p, rtol=0, atol=1e-12)


def exact_lowest_edge(z, scale):
    """z at its critical point near s = scale."""
    return z(mp.findroot(lambda s: mp.diff(z, s), (scale, 1.1 * scale)))


@pytest.mark.parametrize("excess", [1e-6, -1e-9, 1e-12, -1e-14])
class TestNearlySquare:
    """The lowest edge goes as the square of n/m − 1, and so magnifies any rounding of n/m."""

    @mp.workdps(80)
    def test_at_depth(self, excess):
        law = DeepLaw(1, 0.6, 0.3, [0.7, 0.3 / 0.7 * (1 + excess)])
        r, shapes = mp.mpf(law.theta2), np.cumprod([1 / mp.mpf(law.phi), *law.psi])

        def recursion(w):
            v, N = w, 0
            for shape, weight in zip(shapes, [r**2, (1 - r) * r, 1 - r], strict=True):
                N += weight * v
                v /= 1 + shape * N
            return 1 + N, v

        origin = mp.findroot(lambda w: recursion(w)[0], (-0.35, -0.36))  # before any pole

        def z(s):
            a, v = recursion(origin + s)
            return a / v

        edge = exact_lowest_edge(z, excess) / shapes[-1]
        assert law.intervals[0][0] == pytest.approx(float(edge), rel=1e-13, abs=0)

    @mp.workdps(80)
    def test_on_data(self, excess):
        law = DataLaw([0, 0, 0, 0, 1, 2, 7], 3 / 7 * (1 + excess))
        edge = exact_lowest_edge(
            lambda zeta: zeta * (law.ratio + sum(tau / (zeta - tau) for tau in law.tau[4:]) / 7),
            excess,
        )
        assert law.intervals[0][0] == pytest.approx(float(edge), rel=1e-13, abs=0)
