import math

import numpy as np
import pytest
from scipy import integrate, stats

from rmtlib import MarchenkoPastur, PenningtonWorah, ks_distance, wasserstein_distance

LAWS = [
    MarchenkoPastur(0.5),
    MarchenkoPastur(1, 1e-10),
    MarchenkoPastur(4),
    PenningtonWorah(1, 0.93, 0.3, 0.1),
    PenningtonWorah(1e10, 1e10, 1, 0.5),
]


def test_without_an_atom_ks_is_scipys():
    law = MarchenkoPastur(0.5)
    sample = MarchenkoPastur(0.7).rvs(300, rng=0)
    assert ks_distance(sample, law) == pytest.approx(stats.kstest(sample, law.cdf).statistic)


@pytest.mark.parametrize("law", LAWS, ids=repr)
def test_ks_is_the_largest_gap_on_either_side_of_any_step(law):
    sample = np.sort(np.r_[law.rvs(60, rng=0) * 1.1, 0, 0, -law.mean()])
    x = np.r_[sample, np.nextafter(sample, -np.inf)]
    gaps = np.searchsorted(sample, x, side="right") / sample.size - law.cdf(x)
    assert ks_distance(sample, law) == pytest.approx(abs(gaps).max())


def test_ks_sees_a_missing_atom_and_forgives_a_present_one():
    law = MarchenkoPastur(2)
    sample = law.ppf((np.arange(100) + 0.5) / 100)
    assert ks_distance(sample, law) == pytest.approx(0.005)
    assert ks_distance(sample[50:], law) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_null_eigenvalues_from_a_solver_count_as_zero(dtype):
    Y = np.random.default_rng(0).standard_normal((200, 100)).astype(dtype)
    raw = np.linalg.eigvalsh(Y @ Y.T / 100)
    assert raw[0] < 0 < raw[99]
    clean = np.r_[np.zeros(100), raw[100:]]
    assert ks_distance(raw, MarchenkoPastur(2)) == ks_distance(clean, MarchenkoPastur(2)) < 0.03


def test_a_tiny_bulk_is_not_mistaken_for_the_atom():
    law = PenningtonWorah(1, 1 - 1e-15, 0.3, 0.1)
    assert ks_distance(law.ppf((np.arange(300) + 0.5) / 300), law) == pytest.approx(1 / 600)


@pytest.mark.parametrize("law", LAWS, ids=repr)
def test_wasserstein_from_a_point_outside_the_support_is_the_shift_of_the_mean(law):
    mean, top = law.mean(), law.support()[1]
    for point in (0, -mean, 2 * top):
        assert wasserstein_distance([point], law) == pytest.approx(
            abs(point - mean), abs=1e-7 * mean
        )


def test_wasserstein_against_quadrature():
    law, sample = MarchenkoPastur(2), np.array([0, 0, 0.1, 1, 2, 2, 7])
    area = integrate.quad(
        lambda x: abs(np.mean(sample <= x) - law.cdf(x)),
        0,
        7,
        points=[0.1, 1, 2, *law.intervals[0]],
        limit=200,
    )[0]
    assert wasserstein_distance(sample, law) == pytest.approx(area, abs=2e-7)


@pytest.mark.parametrize("distance", [ks_distance, wasserstein_distance])
def test_order_shape_and_type_do_not_matter(distance):
    assert distance([[3, 0], [1, 2]], LAWS[2]) == distance(np.arange(4.0), LAWS[2])


@pytest.mark.parametrize("distance", [ks_distance, wasserstein_distance])
def test_bad_input_is_named(distance):
    for sample in ([], [1, math.nan], [math.inf], [1j], "1", None):
        with pytest.raises(ValueError, match="eigenvalues"):
            distance(sample, LAWS[0])
    with pytest.raises(ValueError, match="law must"):
        distance(LAWS[0], [1.0])
