"""The equation of Theorem 2.3: its rational parametrisation, and all its solutions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..validation import Complexes, as_numbers
from ._solvers.physical_root import companion_roots
from .pennington_worah import PenningtonWorah

_REACH = 1e50  # of z/θ₁ and its inverse: the coefficients hold its square, and the roots more


@dataclass(frozen=True)
class Quartic:
    """Theorem 2.3 solved for z, as a function of t = zGG̃/ψ.

    The physical branch is the one on which t ≈ 1/(ψz) for large z; it ends at the edges, e = 0.

    Parameters
    ----------
    theta1, theta2, phi, psi : float
        As for `PenningtonWorah`. They are not checked.

    Examples
    --------
    >>> curve = Quartic(1, 0, 1, 1)  # Marchenko–Pastur, whose upper edge is 4
    >>> curve.e(1.0), curve.z(1.0)
    (0.0, 4.0)
    """

    theta1: float
    theta2: float
    phi: float
    psi: float

    def h(self, t: Any) -> Any:
        """h = (θ₁ − θ₂)t + θ₂t/(1 − θ₂t).

        Parameters
        ----------
        t : complex or ndarray
            The parameter of the curve.

        Returns
        -------
        complex or ndarray
            H − 1, with H as in Theorem 2.3.
        """
        return (self.theta1 - self.theta2) * t + self.theta2 * t / (1 - self.theta2 * t)

    def dh(self, t: Any) -> Any:
        """h′ = θ₁ − θ₂ + θ₂/(1 − θ₂t)².

        Parameters
        ----------
        t : complex or ndarray
            The parameter of the curve.

        Returns
        -------
        complex or ndarray
            The derivative of `h`.
        """
        return self.theta1 - self.theta2 + self.theta2 / (1 - self.theta2 * t) ** 2

    def g1(self, t: Any) -> Any:
        """g₁ = 1 + ψh.

        Parameters
        ----------
        t : complex or ndarray
            The parameter of the curve.

        Returns
        -------
        complex or ndarray
            −zG.
        """
        return 1 + self.psi * self.h(t)

    def g2(self, t: Any) -> Any:
        """g₂ = 1 + φh.

        Parameters
        ----------
        t : complex or ndarray
            The parameter of the curve.

        Returns
        -------
        complex or ndarray
            −zG̃.
        """
        return 1 + self.phi * self.h(t)

    def z(self, t: Any) -> Any:
        """z = g₁g₂/(ψt).

        Parameters
        ----------
        t : complex or ndarray
            The parameter of the curve.

        Returns
        -------
        complex or ndarray
            The point at which t solves the equation.
        """
        return self.g1(t) * self.g2(t) / (self.psi * t)

    def e(self, t: Any) -> Any:
        """e = th′(ψ/g₁ + φ/g₂) − 1.

        Parameters
        ----------
        t : complex or ndarray
            The parameter of the curve.

        Returns
        -------
        complex or ndarray
            d log z/d log t, which is 0 at an edge.
        """
        return t * self.dh(t) * (self.psi / self.g1(t) + self.phi / self.g2(t)) - 1


def quartic_roots(z: ArrayLike, theta1: float, theta2: float, phi: float, psi: float) -> Complexes:
    """Every solution G of the equation of Theorem 2.3, the physical one first.

    Parameters
    ----------
    z : array_like
        Finite, non-zero points, real or complex. NaN gives NaN.
    theta1, theta2, phi, psi : float
        As for `PenningtonWorah`.

    Returns
    -------
    ndarray
        Of shape ``(*z.shape, degree)``. The degree is 4; it is 3 if θ₂ = θ₁, and 2 if θ₂ = 0.
        The first root is ``PenningtonWorah(...).stieltjes(z)``; the others are in order of
        distance from it.

    Examples
    --------
    >>> quartic_roots(4.5, 1, 0, 1, 1).real.round(4)
    array([-0.3333, -0.6667])
    """
    law = PenningtonWorah(theta1, theta2, phi, psi)
    z = as_numbers("z", z, complex)
    known = ~np.isnan(z)
    in_reach = (law.theta1 / _REACH <= abs(z)) & (abs(z) <= law.theta1 * _REACH)
    if (wrong := known & ~in_reach).any():
        raise ValueError(f"z must have a modulus between 1e-50·θ₁ and 1e50·θ₁, not {z[wrong][0]}")
    G = -_all_solutions(law, z[known]) / z[known][:, None]
    physical = law.stieltjes(z[known])
    G = np.take_along_axis(G, np.argsort(abs(G - physical[:, None]), axis=1), axis=1)
    G[:, 0] = physical
    roots = np.full((*z.shape, G.shape[1]), complex(np.nan, np.nan))
    roots[known] = G
    return roots


def _all_solutions(law: PenningtonWorah, z: Complexes) -> Complexes:
    """Every g₁ = −zG that solves the equation, one row a point, in no order."""
    r, delta, c, psi = law._root.r, law._root.delta, law.ratio, law.psi
    degree = 2 if r == 0 else 3 if delta == 0 else 4

    # In g = g₁, with θ₁t = k·g(cg + 1 − c), the equation is (g − 1)(1 − rt)/ψ = t − δrt².
    k = law.theta1 / (psi * z[:, None])
    coefficients = (
        delta * r * k**2 * np.array([c**2, 2 * c * (1 - c), (1 - c) ** 2, 0, 0])
        - r * k / psi * np.array([0, c, 1 - 2 * c, c - 1, 0])
        - k * np.array([0, 0, c, 1 - c, 0])
        + np.array([0, 0, 0, 1, -1]) / psi
    )
    g = companion_roots(coefficients[:, 4 - degree :])

    def newton_step(g: Complexes) -> Complexes:
        t, dt = k * g * (c * g + (1 - c)), k * (2 * c * g + (1 - c))
        value = (g - 1) * (1 - r * t) / psi - t + delta * r * t**2
        return value / ((1 - r * t) / psi - dt * (r * (g - 1) / psi + 1 - 2 * delta * r * t))

    with np.errstate(all="ignore"):  # at a double root a step is 0/0, and is not taken
        for _ in range(3):
            step = newton_step(g)
            g = np.where(abs(newton_step(g - step)) < abs(step), g - step, g)
    return g
