"""One layer's neurons as a mixture of groups, and the averages over them that the law needs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...validation import Complexes, Floats


@dataclass(frozen=True, eq=False)
class Stage:
    """One layer, as groups of similar neurons.

    A neuron is described by a pair y = (v, s): the variance of its own noise, and the gain with
    which it passes on the previous layer. Within a group, y = centre + τ·radius, where τ follows
    the semicircle law on [−1, 1]. Neighbouring groups overlap, so the mixture is continuous, and
    opens no gap in the law as the nodes of a quadrature would.

    Below, E is the sum over the groups, with their weights, of the average over τ.
    """

    shape: float  # c_l = m/n_l
    weight: Floats  # (groups,): each one's fraction of the neurons; dead neurons are in none
    centre: Floats  # (2, groups): a row of v and a row of s
    radius: Floats  # (2, groups)

    @classmethod
    def alike(cls, shape: float, v: float, s: float) -> "Stage":
        """A layer whose neurons all have the same pair. The inputs are one, with v = 1, s = 0."""
        return cls(shape, np.ones(1), np.array([[v], [s]], dtype=float), np.zeros((2, 1)))

    def scaled(self, factor: float) -> "Stage":
        """The same layer with every v and s multiplied by `factor`."""
        return replace(self, centre=factor * self.centre, radius=factor * self.radius)

    def nodes(self, degree: int) -> tuple[Floats, Floats]:
        """Weights, and columns (v, s), that average any polynomial of this degree exactly."""
        angles = np.linspace(0, np.pi, degree // 2 + 3)[1:-1]  # Gauss's rule for the semicircle
        shares = np.sin(angles) ** 2
        points = self.centre[..., None] + self.radius[..., None] * np.cos(angles)
        return np.outer(self.weight, shares / shares.sum()).ravel(), points.reshape(2, -1)

    def averages(self, pair: Complexes) -> tuple[Complexes, Complexes]:
        """E y/(1 + δ) and E yy*/(1 + δ)², where δ = pair·y.

        `pair` has the shape (points, 2), and the results (points, 2) and (points, 2, 2).
        """
        inverse, square, tilt = self._over_tau(pair)
        constant, linear, quadratic = self._coefficients
        second = square @ constant + square * tilt @ linear + square * tilt * tilt @ quadratic
        return self._means(inverse, tilt), second.reshape(-1, 2, 2)

    def potential(self, x: Complexes, traces: Complexes) -> tuple[Complexes, Floats, Complexes]:
        """E 1/(1 + δ), E arg(1 + δ) and E y/(1 + δ) at each point, where δ = c_l·x·(traces·y).

        `x` has the shape (points, 1), and `traces` (points, 2). The argument is taken from those
        of x and x/(1 + δ), neither of which can cross the real axis.
        """
        inverse, _, tilt = self._over_tau(self.shape * x * traces)
        # Over τ, the mean of log(1 + δ) is −log(inverse) + tilt²/2.
        angle = abs(np.angle(x * inverse)) - abs(np.angle(x)) + tilt.real * tilt.imag
        return inverse @ self.weight, angle @ self.weight, self._means(inverse, tilt)

    def _over_tau(self, pair: Complexes) -> tuple[Complexes, Complexes, Complexes]:
        """Three closed forms, each of shape (points, groups), for the semicircle law of τ.

        Write 1 + δ = a + τd and R = √(a² − d²). Then they are::

            inverse = mean of 1/(1 + δ) = 2/(a + R)
            square = mean of 1/(1 + δ)² = inverse/R
            tilt = d/(a + R)
        """
        over_a = np.reciprocal(1 + pair @ self.centre)
        spread = pair @ self.radius * over_a  # d/a
        root = np.sqrt(1 - spread * spread)  # R/a
        factor = np.reciprocal(1 + root)
        inverse = 2 * factor * over_a
        return inverse, inverse * over_a * np.reciprocal(root), spread * factor

    def _means(self, inverse: Complexes, tilt: Complexes) -> Complexes:
        """The mean of y/(1 + δ) over τ is inverse·(centre − tilt·radius/2)."""
        weighted = inverse * self.weight
        return weighted @ self.centre.T - weighted * tilt @ self.radius.T / 2

    @cached_property
    def _coefficients(self) -> Complexes:
        """The mean of yy*/(1 + δ)² is square·(cc* + rr*/4 − tilt·(cr* + rc*) + ¾·tilt²·rr*)."""
        c, r = self.centre, self.radius
        cc, cr, rc, rr = (
            (left[:, None] * right).reshape(4, -1) for left in (c, r) for right in (c, r)
        )
        return (self.weight * np.array([cc + rr / 4, -cr - rc, 0.75 * rr], dtype=complex)).mT


def subdivide(cuts: Floats, pieces: Floats) -> Floats:
    """The cuts that divide each cell between two of these into its number of equal pieces."""
    numbers = np.r_[0, pieces.cumsum()]  # of the old cuts, among the new ones
    return np.interp(np.arange(numbers[-1] + 1), numbers, cuts)
