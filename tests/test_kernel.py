import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr, owens_t

from rmtlib.beyond.kernel import Kernel

CLOSE = 1 - np.logspace(-12, -0.5, 60)
RHO = np.concatenate([np.linspace(-1, 1, 201), CLOSE, -CLOSE])


def arc_cosine(rho):
    return (np.sqrt(1 - rho**2) + rho * (np.pi - np.arccos(rho)) - 1) / (2 * np.pi)


def step(rho, at=0.7):
    with np.errstate(divide="ignore"):
        return ndtr(-at) - 2 * owens_t(at, np.sqrt((1 - rho) / (1 + rho))) - ndtr(-at) ** 2


def bump(rho, a=1 / 0.02**2):
    return 1 / np.sqrt(1 + 2 * a + a**2 * (1 - rho**2)) - 1 / (1 + a)


CASES = {
    "identity": ("identity", lambda rho: rho, 1e-13),
    "hermite3": ("hermite3", lambda rho: 6 * rho**3, 1e-13),
    "erf": ("erf", lambda rho: 2 / np.pi * np.arcsin(2 * rho / 3), 1e-10),
    "exp": (np.exp, lambda rho: np.e * np.expm1(rho), 1e-10),
    "relu": ("relu", arc_cosine, 1e-12),
    "abs": ("abs", lambda rho: 4 * arc_cosine(rho) - rho, 1e-12),
    "large relu": (lambda x: 1e6 * (np.maximum(x, 0) + 50), lambda r: 1e12 * arc_cosine(r), 3e-8),
    "sign": ("sign", lambda rho: 2 / np.pi * np.arcsin(rho), 1e-7),
    "step": (lambda x: x > 0.7, step, 1e-4),
    "bump": (lambda x: np.exp(-((x / 0.02) ** 2) / 2), bump, 1e-4),
    "fast sine": (
        lambda x: np.sin(15 * x),
        lambda rho: (np.exp(225 * (rho - 1)) - np.exp(-225 * (rho + 1))) / 2,
        1e-10,
    ),
}


@pytest.mark.parametrize(("f", "exact", "tolerance"), CASES.values(), ids=CASES)
def test_against_closed_forms_up_to_the_ends(f, exact, tolerance):
    kernel, ends = Kernel(f), np.array([-1.0, 1.0])
    theta1 = exact(ends)[1]
    assert_allclose(kernel(RHO), exact(RHO), rtol=0, atol=tolerance * theta1)
    assert_allclose(kernel(ends), exact(ends), rtol=0, atol=1e-10 * theta1)


def test_unequal_deviations_against_the_closed_form_for_erf():
    sigma, (i, j) = np.array([0.01, 0.5, 1, 3]), np.indices((4, 4))[..., None]
    rho, stretch = np.broadcast_to(RHO, (4, 4, RHO.size)), sigma / np.sqrt(0.5 + sigma**2)
    exact = 2 / np.pi * np.arcsin(rho * stretch[i] * stretch[j])
    assert_allclose(Kernel("erf", sigma)(rho, i, j), exact, atol=1e-6)


def test_indices_of_different_dimensions_broadcast():
    kernel, rho = Kernel("tanh", [0.5, 1, 2]), np.full((3, 3), 0.999)
    i, j = np.indices((3, 3))
    assert_allclose(kernel(rho, i[:, :1], j[0]), kernel(rho, i, j))
    assert_allclose(kernel(rho[0], j[0]), kernel(rho, i, j)[0])


def test_an_f_too_fast_for_the_series_is_refused_where_that_matters():
    kernel = Kernel(lambda x: np.sin(400 * x))
    assert_allclose(kernel(np.array([0.9, 1])), [0, 0.5], atol=1e-10)
    with pytest.raises(RuntimeError, match="smoother f"):
        kernel(np.array([0.99999]))


@pytest.mark.parametrize("width", [0.05, 0.06, 0.07, 0.08, 0.1])
def test_a_narrow_bump_is_not_taken_for_a_jump(width):
    kernel, a = Kernel(lambda x: np.exp(-((x / width) ** 2) / 2), [1, 1.001]), width**-2
    assert_allclose(kernel(RHO), bump(RHO, a), rtol=0, atol=3e-3 * bump(1, a))
