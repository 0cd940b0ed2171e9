"""The solver of Theorem 2.3's quartic: in five lines first, and then with every digit.

With t = zGG̃/ψ, the theorem says that

    (1 + ψh)(1 + φh) = ψzt,    h = (θ₁ − θ₂)t + θ₂t/(1 − θ₂t),    −zG = 1 + ψh.

`plain_density` solves this at one point. `PenningtonWorah` is the whole law, far
faster and right at the edges too. `Quartic` reads the equation backwards, as z(t), and
`quartic_roots` gives the solutions that are not the law's.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..roots import companion_roots, newton
from ..validation import Complexes, Flags, Floats, Indices, as_numbers, variances, within
from ._solvers.physical_root import PhysicalRoot
from .base import Law, allow_underflow

MAX_RATIO = 1e8  # of φ and ψ, so that φ/ψ is a ratio that `MarchenkoPastur` takes
_NEGLIGIBLE = 1e-30  # a smaller θ₂/θ₁ is below rounding even when divided by ψ
_REACH = 1e50  # of z/θ₁ and its inverse: the coefficients hold its square, and the roots more


def plain_density(x: float, theta1: float, theta2: float, phi: float, psi: float) -> float:
    """The limit density Im G(x)/π, from the root t of the quartic that lies below the axis.

    This is the plain form of the solver, and it does not check its arguments.

    Parameters
    ----------
    x : float
        A point above 0.
    theta1 : float
        The Gaussian variance of f.
    theta2 : float
        The part of θ₁ that is linear, from 0 to θ₁.
    phi : float
        The limit of n₀/m.
    psi : float
        The limit of n₀/n₁.

    Returns
    -------
    float
        0 off the bulks, where every root is real. It loses digits at an edge and for a tiny θ₂.

    Examples
    --------
    >>> parameters = 1, 0.6, 0.5, 2
    >>> print(f"{plain_density(1, *parameters):.9f} {PenningtonWorah(*parameters).pdf(1):.9f}")
    0.467148604 0.467148604
    """
    t: Any = np.polynomial.Polynomial([0, 1])
    top, bottom = (theta1 - theta2) * t * (1 - theta2 * t) + theta2 * t, 1 - theta2 * t  # of h
    quartic = (bottom + psi * top) * (bottom + phi * top) - psi * x * t * bottom**2
    root = min(quartic.roots(), key=lambda root: root.imag / abs(root))
    return float(-psi * (top(root) / bottom(root)).imag / (np.pi * x))


@dataclass(frozen=True)
class PenningtonWorah(Law):
    """The limit law of ``M = YY*/m`` for Y = f(WX/√n₀), by Theorem 2.3.

    Its Stieltjes transform G solves, with G̃ that of the companion law::

        H/z = 1/z + GG̃(θ₁ − θ₂)/ψ + GG̃θ₂/(ψ − zGG̃θ₂),    H = (ψ − 1 − zG)/ψ.

    It has one bulk or two, and an atom at 0 of mass 1 − min(1, ψ/φ), or 1 − min(1, ψ/φ, ψ) for
    a linear f. It is Marchenko–Pastur at θ₂ = 0, and a product of two such laws at θ₂ = θ₁.

    Parameters
    ----------
    theta1 : float
        The Gaussian variance of f, which is the mean of the law; from 1e-100 to 1e100.
    theta2 : float or fractions.Fraction
        The part of θ₁ that is linear, from 0 to θ₁. Below 1e-30·θ₁ it has no effect. A fraction
        can lie nearer to θ₁ than any float.
    phi : float
        The limit of n₀/m, from 1e-8 to 1e8.
    psi : float
        The limit of n₀/n₁, in the same range.

    Notes
    -----
    The variance is (θ₁²φ + θ₂²)/ψ. Of two bulks, the upper has mass ψ. There is a hard edge at 0 if
    φ = ψ or, for a linear f, if the two smallest of n₀, n₁ and m are equal. At an edge G has a
    square-root singularity, so the rounding of that edge moves it by about 1e-8, and by more where
    a gap is closing.

    References
    ----------
    L. Benigni and S. Péché, "Eigenvalue distribution of some nonlinear models of random matrices",
    arXiv:1904.03090, Theorem 2.3. They credit the equation, for Gaussian W and X, to J. Pennington
    and P. Worah, "Nonlinear random matrix theory for deep learning", NIPS 2017.

    Examples
    --------
    >>> law = PenningtonWorah(1, 1, 1, 1)
    >>> law.intervals, [law.moment(q) for q in range(5)]
    (((0.0, 6.75),), [1.0, 1.0, 3.0, 12.0, 55.0])
    """

    theta1: float
    theta2: Any
    phi: float
    psi: float
    _root: PhysicalRoot = field(init=False, repr=False, compare=False)
    _n0_over_rank: float = field(init=False, repr=False)

    @allow_underflow
    def __post_init__(self) -> None:
        theta1, theta2 = variances(self.theta1, self.theta2)
        phi, psi = within("phi", self.phi, MAX_RATIO), within("psi", self.psi, MAX_RATIO)
        root = PhysicalRoot(theta1, theta2 if theta2 >= _NEGLIGIBLE * theta1 else 0.0, phi, psi)
        self._set(theta1=theta1, theta2=theta2, phi=phi, psi=psi, ratio=phi / psi, _root=root)
        # The rank of Y is the least of m, n₁ and, for a linear f, n₀.
        k = max(phi, psi, 1.0 if theta2 == theta1 else 0.0)
        self._set(_n0_over_rank=k, _mass=psi / k, _exact_atom=(k - psi) / k)
        # An upper bulk holds n₀ eigenvalues, the rank of WX.
        self._set(intervals=root.intervals, _gap_tails=[psi] * (len(root.intervals) - 1))
        self._set(_population_var=theta2**2 / phi)

    def _pdf(self, x: Floats) -> Floats:
        *_, change = self._root(x, on_bulk=True)
        return -self.psi / np.pi * change.imag / x

    def _tail(self, x: Floats) -> Floats:
        # A primitive of G gives, with g₁ = 1 + ψh and g₂ = 1 + φh,
        #     1 − F = (ψ/π) Im[2h − (θ₁ − θ₂)t + log(1 − θ₂t) − log(g₁)/ψ − log(g₂)/φ].
        # Here u = 1/(θ₁t), from_r = u − θ₂/θ₁, and change = h − h(0).
        u, from_r, change = self._root(x, on_bulk=True)
        total = (2 * change - self._root.delta / u).imag
        total += np.arctan2(self._root.r * u.imag, (from_r * u.conj()).real)  # arg (u − r)/u
        k = self._n0_over_rank
        for c in (self.phi, self.psi):  # h + 1/c has the argument of 1 + ch, and h(0) = −1/k
            total -= np.angle(change + (k - c) / (k * c)) / c
        return self.psi / np.pi * total

    def _stieltjes(self, z: Complexes) -> Complexes:
        *_, change = self._root(z)  # −zG = 1 + ψh, and 1 + ψh(0) is the atom
        return -self.psi * change / z

    def _moment(self, q: int) -> float:
        # With s = ψt we have z = g₁g₂/s. By Lagrange inversion, m_q is the coefficient of s^(q−1)
        # in g₁′·(g₁g₂)^q/q. Each array below holds the first coefficients of a series in s.
        with np.errstate(over="ignore", invalid="ignore"):
            g1 = np.r_[1, self.theta1, self.theta2 * (self.theta2 / self.psi) ** np.arange(1, q)]
            g2 = np.append(1, self.ratio * g1[1:])
            series, product = g1[1:] * np.arange(1, q + 1), np.convolve(g1, g2)[:q]
            for _ in range(q):
                series = np.convolve(series, product)[:q]
        return series[-1] / q if np.isfinite(series[-1]) else math.inf


@dataclass(frozen=True)
class Quartic:
    """Theorem 2.3 solved for z, as a function of t = zGG̃/ψ.

    The physical branch is the one on which t ≈ 1/(ψz) for large z; it ends at the edges, e = 0.
    The parameters are not checked.

    Parameters
    ----------
    theta1 : float
        The Gaussian variance of f.
    theta2 : float
        The part of θ₁ that is linear, from 0 to θ₁.
    phi : float
        The limit of n₀/m.
    psi : float
        The limit of n₀/n₁.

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


@allow_underflow
def quartic_roots(z: ArrayLike, theta1: float, theta2: float, phi: float, psi: float) -> Complexes:
    """Every solution G of the equation of Theorem 2.3, the physical one first.

    Parameters
    ----------
    z : array_like
        Finite, non-zero points, real or complex. NaN gives NaN.
    theta1 : float
        The Gaussian variance of f.
    theta2 : float
        The part of θ₁ that is linear, from 0 to θ₁.
    phi : float
        The limit of n₀/m.
    psi : float
        The limit of n₀/n₁.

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
    guesses = companion_roots(coefficients[:, 4 - degree :]).ravel()

    # Expanding the equation cost digits, which Newton's method on the unexpanded form wins back.
    def improve(g: Complexes, rows: Indices) -> tuple[Complexes, Flags]:
        scale = k[rows // degree, 0]
        t, dt = scale * g * (c * g + (1 - c)), scale * (2 * c * g + (1 - c))
        miss = (g - 1) * (1 - r * t) / psi - t + delta * r * t**2
        step = miss / ((1 - r * t) / psi - dt * (r * (g - 1) / psi + 1 - 2 * delta * r * t))
        return g - step, abs(step) <= 1e-10 * abs(g)

    polished, converged = newton(improve, guesses, steps=6)
    return np.where(converged, polished, guesses).reshape(-1, degree)  # a double root may not
