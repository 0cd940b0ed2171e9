import math
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest

from rmtlib import MarchenkoPastur, ks_distance

RATIOS = [1e-8, 1e-4, 0.3, 1 - 1e-9, 1, 1 + 1e-12, 2, 1e4, 1e8]


def test_the_atom_is_part_of_the_law():
    law = MarchenkoPastur(2)
    assert (law.cdf(0.1), law.ppf(0.25), law.mean()) == (0.5, 0, 1)
    assert (law.cdf(-1e-300), law.cdf(0), law.ppf(0.5)) == (0, 0.5, 0)


def test_the_transform_takes_the_root_that_vanishes_at_infinity():
    assert MarchenkoPastur(0.5).stieltjes(5.0) == pytest.approx(-0.2597, abs=5e-5)


def test_draws_at_ratio_one_obey_their_seed():
    law = MarchenkoPastur(1)
    sample = law.rvs(4000, rng=1)
    np.testing.assert_array_equal(sample, law.rvs(4000, rng=np.random.default_rng(1)))
    assert not np.array_equal(sample, law.rvs(4000, rng=2))
    assert ks_distance(sample, law) < 0.04 < ks_distance(sample, MarchenkoPastur(0.5))


def test_density_is_zero_off_the_support_and_infinite_at_a_hard_edge():
    assert MarchenkoPastur(1).pdf([-1, 0, 4, 5]).tolist() == [0, math.inf, 0, 0]


@pytest.mark.parametrize("ratio", RATIOS)
def test_density_and_distribution_against_quadrature(ratio):
    law = MarchenkoPastur(ratio, 3)
    with mp.workdps(30):
        c = mp.mpf(ratio)
        a, b = 3 * (1 - mp.sqrt(c)) ** 2, 3 * (1 + mp.sqrt(c)) ** 2

        def density(x):
            return mp.sqrt(abs((b - x) * (x - a))) / (6 * mp.pi * c * x)

        np.testing.assert_allclose(law.intervals, [[float(a), float(b)]], rtol=1e-14)
        for x in (float(a + (b - a) * share) for share in (1e-3, 0.4, 0.999)):
            assert law.pdf(x) == pytest.approx(float(density(x)), rel=1e-8, abs=0)
            assert law.cdf(x) == pytest.approx(float(1 - mp.quad(density, [x, b])), abs=1e-10)


@pytest.mark.parametrize("ratio", RATIOS)
def test_transform_against_its_own_quadratic(ratio):
    law = MarchenkoPastur(ratio)
    for z in (-1e-30, 1e-9j, -2, 1 + 1e-3j, ratio + 1j, 3e9, 1e20j):
        with mp.workdps(150):
            c, w = mp.mpf(ratio), mp.mpc(z) + 1e-70j
            root = mp.sqrt((w + c - 1) ** 2 - 4 * c * w)  # of czG² + (z + c − 1)G + 1
            roots = [(1 - c - w + sign * root) / (2 * c * w) for sign in (1, -1)]
            (G,) = (complex(G) for G in roots if G.imag > 0 and (w * G).imag > 0)
        assert law.stieltjes(z) == pytest.approx(G, rel=1e-12, abs=0)


@pytest.mark.parametrize("q", [1, 2, 3, 10, 100])
@pytest.mark.parametrize("ratio", [Fraction(1, 1000), Fraction(1), Fraction(7, 2)])
def test_moments_are_narayana_polynomials(ratio, q):
    exact = sum(math.comb(q, k) * math.comb(q, k + 1) * ratio**k for k in range(q)) * 2**q / q
    assert MarchenkoPastur(ratio, 2).moment(q) == pytest.approx(float(exact), rel=1e-12)


@pytest.mark.parametrize("value", [0, -1, math.nan, math.inf, "2", None, 1j, [1, 2], 1e-200])
@pytest.mark.parametrize("name", ["ratio", "scale"])
def test_bad_parameters_are_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must"):
        MarchenkoPastur(**{"ratio": 1, name: value})
