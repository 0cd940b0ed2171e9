"""The limit law of one layer (Theorem 2.3)."""

import math
from dataclasses import dataclass, field

import numpy as np

from ..validation import Complexes, Floats, variances, within
from ._solvers.physical_root import PhysicalRoot
from .base import Law

MAX_RATIO = 1e8  # of φ and ψ, so that φ/ψ is a ratio that `MarchenkoPastur` takes
_NEGLIGIBLE = 1e-30  # a smaller θ₂/θ₁ is below rounding even when divided by ψ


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
    theta2 : float
        The part of θ₁ that is linear, from 0 to θ₁. Below 1e-30·θ₁ it has no effect.
    phi, psi : float
        The limits of n₀/m and n₀/n₁, from 1e-8 to 1e8.

    Examples
    --------
    >>> law = PenningtonWorah(1, 1, 1, 1)
    >>> law.intervals, [law.moment(q) for q in range(5)]
    (((0.0, 6.75),), [1.0, 1.0, 3.0, 12.0, 55.0])
    """

    theta1: float
    theta2: float
    phi: float
    psi: float
    _root: PhysicalRoot = field(init=False, repr=False, compare=False)
    _top: float = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        theta1, theta2 = variances(self.theta1, self.theta2)
        self._set(phi=within("phi", self.phi, MAX_RATIO), psi=within("psi", self.psi, MAX_RATIO))
        linear_part = theta2 if theta2 >= _NEGLIGIBLE * theta1 else 0.0
        root = PhysicalRoot(theta1, linear_part, self.phi, self.psi)
        top = max(self.phi, self.psi, 1.0 if theta2 == theta1 else 0.0)  # h = −1/top at z = 0
        self._set(
            theta1=theta1,
            theta2=theta2,
            ratio=self.phi / self.psi,
            intervals=root.intervals,
            _root=root,
            _top=top,
            _mass=self.psi / top,
            _residue=(top - self.psi) / top,
        )

    def var(self) -> float:
        """The variance, (θ₁²φ + θ₂²)/ψ."""
        return (self.theta1**2 * self.phi + self.theta2**2) / self.psi

    def _companion_var(self) -> float:
        return self.ratio * (self.theta1**2 + self.theta2**2 / self.psi)

    def _pdf(self, x: Floats) -> Floats:
        u, from_r, _ = self._root(x, on_bulk=True)
        return -self.psi / np.pi * self._root.h_imag(u, from_r) / x

    def _tail(self, x: Floats) -> Floats:
        # (ψ/π) Im[2h − (θ₁ − θ₂)t − log(g₁)/ψ − log(g₂)/φ + log(1 − θ₂t)] is a primitive of G.
        u, from_r, from_zero = self._root(x, on_bulk=True)
        h = self._root.h_shifted(u, from_r, from_zero)
        total = 2 * h.imag + self._root.delta * u.imag / abs(u) ** 2
        total += np.arctan2(self._root.r * u.imag, (from_r * u.conj()).real)
        for c in (self.phi, self.psi):
            total -= np.angle(h + (self._top - c) / (self._top * c)) / c
        return self.psi / np.pi * total

    def _gap_tails(self) -> Floats:
        return np.array([self.psi])  # the upper bulk holds n₀ eigenvalues, the rank of WX

    def _stieltjes(self, z: Complexes) -> Complexes:
        return -self.psi * self._root.h_shifted(*self._root(z)) / z

    def _moment(self, q: int) -> float:
        # Lagrange inversion of z = g₁g₂/s, s = ψt: m_q = [s^(q−1)] g₁′(g₁g₂)^q / q.
        with np.errstate(over="ignore", invalid="ignore"):
            g1 = np.append(
                [1, self.theta1], self.theta2 * (self.theta2 / self.psi) ** np.arange(1, q)
            )
            power = np.convolve(g1, np.append(1, self.ratio * g1[1:]))[:q]
            series = g1[1:] * np.arange(1, q + 1)
            for bit in reversed(f"{q:b}"):  # the power q, by repeated squaring
                if bit == "1":
                    series = np.convolve(series, power)[:q]
                power = np.convolve(power, power)[:q]
        return series[-1] / q if np.isfinite(series[-1]) else math.inf
