import math
from fractions import Fraction

import numpy as np
import pytest
from helpers import reference

import rmtlib as rmt
from rmtlib import MarchenkoPastur, PenningtonWorah

NAMES = ("theta1", "theta2", "phi", "psi")


@pytest.mark.parametrize("row", reference("one_layer"), ids=lambda r: str([r[k] for k in NAMES]))
def test_reference_values(row):
    theta1, theta2, phi, psi = (row[name] for name in NAMES)
    laws = [PenningtonWorah(theta1, theta2, phi, psi)]
    if theta2 == 0:
        laws.append(MarchenkoPastur(phi / psi, theta1))
    z, G = (np.array(row[key]) @ [1, 1j] for key in ("z", "stieltjes"))
    for law in laws:
        np.testing.assert_allclose(law.pdf(row["x"]), row["pdf"], rtol=1e-8)
        np.testing.assert_allclose(law.cdf(row["x"]), row["cdf"], rtol=0, atol=1e-10)
        np.testing.assert_allclose(law.stieltjes(z), G, rtol=1e-8)
        np.testing.assert_allclose(law.intervals, row["intervals"], rtol=1e-8)
        np.testing.assert_allclose([law.moment(q) for q in range(1, 9)], row["moments"], rtol=1e-12)
        assert law.atom == pytest.approx(row["atom"], abs=1e-15)


@pytest.mark.parametrize("theta2", [0, 1e-300, 1e-25, 1e-13])
@pytest.mark.parametrize(("phi", "psi"), [(0.5, 2), (3, 3), (40, 0.01)])
def test_without_a_linear_part_it_is_marchenko_pastur(theta2, phi, psi):
    law, limit = PenningtonWorah(2, theta2, phi, psi), MarchenkoPastur(phi / psi, 2)
    x = np.linspace(*limit.intervals[0], 200)[1:-1]
    np.testing.assert_allclose(law.pdf(x), limit.pdf(x), rtol=1e-10)
    np.testing.assert_allclose(law.cdf(x), limit.cdf(x), rtol=0, atol=1e-12)


def test_a_square_linear_model_has_the_fuss_catalan_density():
    x = np.geomspace(1e-200, 6.7, 300)
    root = np.cbrt(27 + 3 * np.sqrt(81 - 12 * x))
    exact = (np.cbrt(2) * root**2 - 6 * np.cbrt(x)) / (np.cbrt(x) ** 2 * root)
    exact *= np.cbrt(2) * math.sqrt(3) / (12 * math.pi)
    np.testing.assert_allclose(PenningtonWorah(1, 1, 1, 1).pdf(x), exact, rtol=1e-12)


@pytest.mark.parametrize(
    ("theta2", "phi", "psi", "atom", "hard"),
    [
        (0.5, 0.25, 0.5, 0, False),
        (0.5, 2, 0.5, 0.75, False),
        (0.5, 0.5, 0.5, 0, True),
        (1 - 1e-15, 0.25, 0.5, 0, False),
        (1, 0.25, 0.5, 0.5, False),  # n₀ is the smallest size
        (1, 0.5, 0.5, 0.5, False),  # n₁ = m, but they are not the two smallest
        (1, 1, 0.25, 0.75, True),  # n₀ = m < n₁
        (1, 0.5, 1, 0, True),  # n₀ = n₁ < m
        (1, 2, 2, 0, True),  # n₁ = m < n₀
    ],
)
def test_atom_and_hard_edge_follow_the_rank(theta2, phi, psi, atom, hard):
    law = PenningtonWorah(1, theta2, phi, psi)
    assert (law.atom, law.intervals[0][0] == 0, law.pdf(0) == math.inf) == (atom, hard, hard)


def test_high_moments_are_the_sums_over_admissible_graphs():
    parameters = (Fraction(3, 2), Fraction(1, 3), Fraction(5, 4), Fraction(2, 7))
    for q in (2, 5, 17):
        exact = float(rmt.limit_moment(q, *parameters))
        assert PenningtonWorah(*parameters).moment(q) == pytest.approx(exact, rel=1e-13)
    assert PenningtonWorah(1e10, 1e9, 1, 1).moment(1000) == math.inf


def test_the_variance_of_a_narrow_law_does_not_cancel():
    assert PenningtonWorah(1, 0, 1e-8, 1e8).var() == pytest.approx(1e-16, rel=1e-14, abs=0)


def test_a_simulation_with_two_bulks_and_an_atom_tells_phi_from_psi():
    model = rmt.Model("tanh", widths=(100, 600), m=400)
    law, eigenvalues = model.law(), model.eigenvalues(rng=0)
    assert len(law.intervals) == 2
    swapped = PenningtonWorah(law.theta1, law.theta2, law.psi, law.phi)
    assert rmt.ks_distance(eigenvalues, law) < 0.04 < 0.3 < rmt.ks_distance(eigenvalues, swapped)


@pytest.mark.parametrize("value", [-1, math.nan, math.inf, "1", None, 1e200])
@pytest.mark.parametrize("name", NAMES)
def test_bad_parameters_are_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must"):
        PenningtonWorah(**{**dict.fromkeys(NAMES, 1), name: value})


def test_theta2_above_theta1_is_refused_with_both_values():
    with pytest.raises(ValueError, match=r"theta2 .* theta1 = 1.0, not 1.5"):
        PenningtonWorah(1, 1.5, 1, 1)


def test_a_hard_edge_prints_as_zero():
    assert str(rmt.PenningtonWorah(1, 0.98, 0.625, 0.625).intervals[0][0]) == "0.0"
