"""The law of one layer of random features of given data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..laws._solvers.implicit import MAX_RATIO, ImplicitLaw, find_edges, free_step, lower_angle
from ..laws.base import allow_underflow
from ..roots import bisect
from ..validation import EPS, MAX_SCALE, Complexes, Flags, Floats, as_numbers, within

_BLOCK = 2**14  # complex numbers that fit in a processor's cache


@dataclass(frozen=True, repr=False)
class DataLaw(ImplicitLaw):
    """The law of ``YY*/m`` when the n₁ rows of Y are independent, with an m × m covariance Φ.

    With c = m/n₁ and τ the eigenvalues of Φ, an eigenvalue λ of M and G(λ) = −y/λ are given by::

        cλ = ζy,    y = 1 + c·mean(τ/(ζ − τ)),    Im ζ > 0.

    For random features of given data this is checked by simulation, but not proved here.

    Parameters
    ----------
    tau : array_like
        The m eigenvalues of Φ, in any order, the null ones exactly 0.
    ratio : float
        n₁/m, from 1e-12 to 1e12.

    Notes
    -----
    The code measures τ and ζ in units of the largest τ. Its unknown is p = ζ + origin, which is 0
    where λ = 0. With N = mean(τ/(ζ − τ)), the value of y = 1 + cN at that point is the atom.

    References
    ----------
    The equation is Marčenko and Pastur's (1967). For its use with random features, Benigni and
    Péché cite C. Louart, Z. Liao and R. Couillet, "A random matrix approach to neural networks",
    Ann. Appl. Probab. 28 (2018).

    Examples
    --------
    An isolated eigenvalue makes a bulk of its own, and a singular Φ can make an atom.

    >>> law = DataLaw([0] * 50 + [1] * 49 + [30], ratio=2)
    >>> len(law.intervals), law.atom
    (2, 0.75)
    """

    tau: ArrayLike
    ratio: float
    _values: Floats = field(init=False, compare=False)  # the distinct τ > 0, over the largest
    _weights: Floats = field(init=False, compare=False)  # the fraction of the τ at each value
    _origin: float = field(init=False, compare=False)

    @allow_underflow
    def __post_init__(self) -> None:
        tau, ratio = _checked_spectrum(self.tau), within("ratio", self.ratio, MAX_RATIO)
        values, counts = np.unique(tau[tau > 0] / tau[-1], return_counts=True)
        weights = counts / tau.size
        # The lowest edge goes as the square of this excess, so it is formed without rounding.
        rank_over_n1 = Fraction(int(counts.sum()), tau.size) / Fraction(ratio)  # the rank is Φ's
        if abs(rank_over_n1 - 1) <= 4 * EPS:  # n₁/m itself was rounded
            rank_over_n1 = Fraction(1)
        excess = float(rank_over_n1 - 1)
        origin = _find_origin(values, weights, excess) if excess > 0 else 0.0
        self._set(tau=tuple(tau.tolist()), ratio=ratio, _population_var=float(tau.var()))
        self._set(_mass=min(1.0, float(rank_over_n1)), _exact_atom=max(0.0, -excess))
        self._set(_values=values, _weights=weights, _origin=origin)
        self._set_edges(self._find_edges(hard=excess == 0), tau[-1] * ratio)

    def __repr__(self) -> str:
        return f"DataLaw(tau=<{np.size(self.tau)} eigenvalues>, ratio={self.ratio!r})"

    def _sums(self, p: NDArray[Any], terms: Callable[[NDArray[Any]], Any]) -> NDArray[Any]:
        """Apply `terms` to the matrix ζ − τ, which has a row for each p and a column for each τ.

        `terms` must sum over the columns. It gets blocks of rows that fit in the cache.
        """
        zeta = (p - self._origin).reshape(-1, 1)
        blocks = np.array_split(zeta, 1 + p.size * self._values.size // _BLOCK)
        return np.hstack([terms(block - self._values) for block in blocks])

    def _derivatives(self, p: NDArray[Any], order: int) -> NDArray[Any]:
        """N(p) − N(0), and then the means of τ/(ζ − τ)^k for k from 2 to `order`, one a row.

        The first is summed as p·mean(τ/((ζ − τ)(τ + origin))), which does not cancel.
        """
        moment = (self._weights * self._values).astype(p.dtype)
        share = moment / (self._values + self._origin)

        def terms(distance: NDArray[Any]) -> list[NDArray[Any]]:
            power = inverse = np.reciprocal(distance, out=distance)
            sums = [inverse @ share]
            for _ in range(order - 1):
                power = power * inverse
                sums.append(power @ moment)
            return sums

        sums = self._sums(p, terms).reshape(order, *p.shape)
        sums[0] *= p
        return sums

    def _change(self, p: Complexes) -> Complexes:
        return self._derivatives(p, 1)[0]

    def _curve(self, p: Complexes) -> tuple[Complexes, Complexes, Flags]:
        change, second = self._derivatives(p, 2) / self.ratio
        zeta, y = p - self._origin, self._exact_atom + change
        return zeta * y, 1 / zeta - second / y, p.imag > 0

    def _tail_at(self, p: Complexes) -> Floats:
        # A primitive of G gives π(1 − F) = Im[c·mean(log(1 − τ/ζ)) + y − log y].
        zeta, y = p - self._origin, self._exact_atom + self._change(p) / self.ratio
        of_distances = self._sums(p, lambda distance: lower_angle(distance) @ self._weights)
        mean_angle = lower_angle(zeta) * self._weights.sum() - of_distances
        return (mean_angle / self.ratio + y.imag - lower_angle(y)) / np.pi

    def _scaled_moments(self, q: int, top: float) -> Floats:
        powers = np.vander(self._values / top, q + 1, increasing=True)
        return free_step(self._weights @ powers, 1 / self.ratio)

    def _find_edges(self, hard: bool) -> Floats:
        """The values of p at the edges.

        The gaps are where dz/dζ = 1 − c·mean(τ²/(ζ − τ)²) is positive. Between two neighbouring τ
        it is concave, so there is one gap at most. Mostly the terms of these two alone exceed 1
        all the way between them, and only the other pairs are searched.
        """
        values, poles = self._values, self._values + self._origin
        # The least of A/x² + B/(d − x)² over x is (∛A + ∛B)³/d².
        pull = np.cbrt(self._weights * values**2 / self.ratio)
        apart = np.flatnonzero((pull[1:] + pull[:-1]) ** 1.5 < np.diff(values))

        def place(p: Floats) -> tuple[Flags, Flags]:
            """Whether dz/dζ is positive, and whether it is rising."""
            change, second, third = self._derivatives(p, 3) / self.ratio
            zeta = p - self._origin
            return self._exact_atom + change > zeta * second, zeta * third > second

        # A rank that differs from n₁ by more than rounding keeps the first root above this bound.
        low = np.r_[1e-30 * poles[0], poles[apart], poles[-1]]
        high = np.r_[poles[0], poles[apart + 1], 2 * poles[-1] + self.ratio**-0.5]
        roots = find_edges(place, low, high)
        if hard:
            roots[0] = 0.0
        return roots


def _find_origin(values: Floats, weights: Floats, excess: float) -> float:
    """−ζ where z = 0, if the rank of Φ is (1 + excess)·n₁ and above n₁. It is where y = 0.

    There the sum of x/(x + τ) is `excess` times that of τ/(x + τ), since the second is n₁ and
    they add up to the rank. This form keeps its digits whether the excess is tiny or huge.
    """

    def before(x: Floats) -> Flags:
        return (excess * values - x) / (x + values) @ weights[:, None] > 0

    return bisect(before, [0], [1 + excess])[0].item()


def _checked_spectrum(given: ArrayLike) -> Floats:
    """The eigenvalues of a covariance that is not zero, ascending."""
    tau = as_numbers("tau", given)
    if tau.ndim != 1 or not tau.size:
        raise ValueError(f"tau must be a list of the eigenvalues of Φ, not of shape {tau.shape}")
    if (wrong := np.flatnonzero(~np.isfinite(tau) | (tau < 0))).size:
        raise ValueError(
            f"tau must be finite and not negative, with null eigenvalues set to exactly 0, "
            f"but tau[{wrong[0]}] is {tau[wrong[0]]}"
        )
    within("the largest of tau", float(tau.max()), MAX_SCALE)
    if (least := tau[tau > 0].min()) < tau.max() / MAX_SCALE:
        raise ValueError(
            f"tau must span a factor of at most {MAX_SCALE:g}, not {least:g} to {tau.max():g}: "
            "set null eigenvalues to exactly 0"
        )
    return np.sort(tau)
