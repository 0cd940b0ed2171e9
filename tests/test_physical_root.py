"""The solver against Theorem 2.3 in 120-digit arithmetic, where it is hardest."""

from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rmtlib import PenningtonWorah


def exact(z, law):
    """G(z + i0) and F(Re z), from the one root whose G, G̃ and 1/t lie above the axis."""
    with mp.workdps(120):
        theta1, phi, psi = map(mp.mpf, (law.theta1, law.phi, law.psi))
        r, z = law.theta2 / theta1, (mp.mpc(z) + 1e-40j * abs(z)) / theta1
        top, bottom = np.array([r * r - r, 1, 0]), np.array([0, -r, 1])
        left = np.convolve(bottom + psi * top, bottom + phi * top)
        quartic = list(left - np.roll(np.convolve(bottom, bottom), -1) * (psi * z))
        while not quartic[0]:
            del quartic[0]
        matrix = mp.matrix([[-c / quartic[0] for c in quartic[1:]], *np.eye(len(quartic) - 1)[:-1]])
        found = []
        for t in mp.eig(matrix, right=False):
            h = (1 - r) * t + r * t / (1 - r * t)
            g1, g2 = 1 + psi * h, 1 + phi * h
            if t.imag < 0 and (g1 / z).imag < 0 and (g2 / z).imag < 0:
                primitive = 2 * h - (1 - r) * t - mp.log(g1) / psi - mp.log(g2) / phi
                tail = psi / mp.pi * (primitive + mp.log(1 - r * t)).imag
                found.append((complex(-g1 / z / theta1), float(1 - tail)))
        (physical,) = found
        return physical


def assert_exact_on_the_axis(law, x):
    G, F = exact(x, law)
    assert law.stieltjes(x) == pytest.approx(G, rel=1e-12, abs=0)
    assert np.pi * law.pdf(x) == pytest.approx(G.imag, rel=1e-12, abs=1e-25 * abs(G))
    assert law.cdf(x) == pytest.approx(F, abs=1e-12)


def powers(low, high):
    return st.floats(low, high).map(lambda exponent: 10**exponent)


@st.composite
def laws(draw):
    theta1, phi = draw(powers(-10, 10)), draw(powers(-4, 4))
    share = st.one_of(powers(-12, 0), powers(-15, 0).map(lambda x: 1 - x), st.sampled_from([0, 1]))
    psi = st.one_of(powers(-4, 4), powers(-17, -1).map(lambda x: phi * (1 + x)))
    return PenningtonWorah(theta1, theta1 * draw(share), phi, draw(psi))


@given(laws(), st.floats(0.01, 0.99), powers(-9, 7), st.floats(1e-9, np.pi))
@example(PenningtonWorah(1, 0.82, 3862.140082381, 3862.140082374), 0.5, 1e-24, 2.0)
def test_values_across_the_parameter_space(law, share, distance, angle):
    for low, high in law.intervals:
        for x in low + (high - low) * np.array([1e-6, share, 1 - 1e-6]):
            assert_exact_on_the_axis(law, x)
    z = law.intervals[0][0] + law.theta1 * distance * np.exp(1j * angle)
    assert law.stieltjes(z) == pytest.approx(exact(z, law)[0], rel=1e-12, abs=0)


@given(laws())
def test_the_density_starts_and_stops_at_the_edges(law):
    for edge, inwards in zip(np.ravel(law.intervals), [1, -1, 1, -1], strict=False):
        if edge:
            inside, outside = (exact(edge * (1 + s * inwards), law)[0] for s in (1e-12, -1e-12))
            assert outside.imag < 1e-10 * inside.imag


@pytest.mark.parametrize("x", [-1, 0.2, 0.4, 2, 30])
def test_a_tiny_imaginary_part_off_the_bulk_keeps_its_digits(x):
    law = PenningtonWorah(1, 0.999, 0.43, 10.3)
    for z in x + np.array([1e-8j, 1e-13j]):
        assert law.stieltjes(z).imag == pytest.approx(exact(z, law)[0].imag, rel=1e-12, abs=0)


def test_a_nearly_linear_f_spreads_the_atom_of_the_linear_one():
    law, linear = (PenningtonWorah(1, theta2, 0.3, 0.1) for theta2 in (1 - Fraction(1, 10**60), 1))
    z = np.outer(np.geomspace(1e-40, 1e3, 50), [1, -1, 1j])
    np.testing.assert_allclose(law.stieltjes(z), linear.stieltjes(z), rtol=1e-12)


def test_the_least_float_above_the_hard_edge_of_a_huge_law():
    scale, x = 1e100, 5e-324
    density = np.sqrt(3) / (2 * np.pi) / np.cbrt(scale) / np.cbrt(x) ** 2  # Fuss–Catalan's
    assert PenningtonWorah(scale, scale, 1, 1).pdf(x) == pytest.approx(density, rel=1e-12)


def test_a_gap_as_it_closes():
    closed, opened = 0.1, 0.99
    while closed < (middle := (closed + opened) / 2) < opened:
        split = len(PenningtonWorah(1, middle, 0.1, 0.2).intervals) == 2
        closed, opened = (closed, middle) if split else (middle, opened)
    cusp = PenningtonWorah(1, opened, 0.1, 0.2).intervals[0][1]
    for theta2 in (closed - 1e-4, closed - 1e-9, closed, opened, opened + 1e-6):
        for offset in (-1e-3, -1e-12, 1e-9, 1e-6):
            assert_exact_on_the_axis(PenningtonWorah(1, theta2, 0.1, 0.2), cusp + offset)


@pytest.mark.parametrize(
    "parameters",
    [
        (1, 2.4e-7, 1, 1),  # critical points near 1/θ₂ look like a gap that has closed
        (1, 2e-26, 0.65, 0.01),
        (761.8380841656979, 761.8380841656592, 0.31424750659647754, 0.31424750659647754),
        (1, 1 - 2e-16, 0.077, 2.8e-4),
        (1, 1, 1, 1),
    ],
)
def test_points_solved_together_agree_with_points_solved_alone(parameters):
    law = PenningtonWorah(*parameters)
    shares = np.r_[np.geomspace(1e-40, 0.1, 300), np.linspace(0.1, 1, 300)]
    x = np.concatenate([low + (high - low) * shares for low, high in law.intervals])
    x = np.random.default_rng(0).permutation(np.r_[x, x[:50]])
    np.testing.assert_allclose(np.pi * law.pdf(x), law.stieltjes(x).imag, rtol=1e-12)
    assert_exact_on_the_axis(law, law.intervals[-1][1] * (1 - 1e-9))
