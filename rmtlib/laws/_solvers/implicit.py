"""What the laws at depth and of given data share: both end with a Marchenko–Pastur step.

Let Y have n independent rows of length m, whose covariance has the spectrum H, and put c = m/n.
The eigenvalues z of Y*Y/n then follow the free multiplicative convolution MP(c) ⊠ H. It is given,
in terms of a parameter ζ above the real axis, by

    N = ∫ t/(ζ − t) dH(t),    z = ζ(1 + cN).

An eigenvalue of M = YY*/m is λ = z/c, and the Stieltjes transform of M is G = −(1 + cN)/λ.

Both laws take as their unknown the distance p from the solution at z = 0, and compute the change
in N from there. Sums that vanish with z are then never formed by cancellation.

References
----------
V. A. Marčenko and L. A. Pastur, "Distribution of eigenvalues in certain sets of random matrices",
Mat. Sb. 72 (1967), as cited by Benigni and Péché.
"""

import math
from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from ...roots import bisect
from ...validation import Complexes, Flags, Floats
from ..base import Law
from .continuation import FLOOR, NEAR, Inverse

MAX_RATIO = 1e12  # a bulk is then 4e-6 of its position wide, still far above `NEAR`


def free_step(moments: Floats, shape: float) -> Floats:
    """The moments of MP(c) ⊠ H from those s_j of H, with c the shape; both start at order 0.

    Moment q is the coefficient of u^q in (1 + c Σ_{j≥1} s_j u^j)^(q+1)/(c(q + 1)).
    """
    series = np.r_[1.0, shape * moments[1:]]
    power, result = series, np.ones_like(series)
    for q in range(1, series.size):
        power = np.convolve(power, series)[: series.size]
        result[q] = power[q] / (shape * (q + 1))
    return result


def lower_angle(values: Complexes) -> Floats:
    """The argument of numbers below the axis: −π for a negative one, however it was rounded."""
    return -abs(np.angle(values))


def find_edges(
    place: Callable[[Floats], tuple[Flags, Flags]], low: Floats, high: Floats, probes: int = 1
) -> Floats:
    """The values of p at the edges, given brackets from `low` to `high` of one gap at most each.

    The gaps must ascend, from the one below all the bulks to the one above them. Both ends of each
    are bisected at once: `place` gets a column of trial points for the start of each gap, and then
    one for each end. It says whether a point is in its column's gap and, if not, whether that gap
    could only lie to its right.
    """
    count = len(low)
    seeks_end = np.arange(2 * count) >= count

    def before(p: Floats) -> Flags:
        inside, rightwards = place(p)
        return np.where(inside, seeks_end, rightwards)

    with np.errstate(all="ignore"):  # a trial point may be a pole
        left, right = bisect(before, np.tile(low, 2), np.tile(high, 2), probes)
    starts, ends = right[:count], left[count:]
    exists = starts < ends
    exists[[0, -1]] = True
    return np.column_stack([starts, ends])[exists].ravel()[1:-1]  # the outermost ends are no edges


class ImplicitLaw(Law):
    """A law known through a curve z(p), with eigenvalues λ proportional to z."""

    _inverse: Inverse
    _max_order = 300  # the cost of a moment is the cube of its order, at each layer

    @abstractmethod
    def _curve(self, p: Complexes) -> tuple[Complexes, Complexes, Flags]:
        """z(p), d log z/dp and the test of the branch, as `Inverse` needs them."""

    @abstractmethod
    def _change(self, p: Complexes) -> Complexes:
        """N(p) − N(0)."""

    @abstractmethod
    def _tail_at(self, p: Complexes) -> Floats:
        """1 − F at a real z(p) > 0."""

    @abstractmethod
    def _scaled_moments(self, q: int, top: float) -> Floats:
        """The moments of z/top among the eigenvalues of Y*Y, of orders 0 to q."""

    def _set_edges(self, roots: Floats, unit: float) -> None:
        """Finish building the law, given the values of p at the edges and λ/z."""
        inverse = Inverse(self._curve, roots, unit)
        edges = (unit * inverse.edges).reshape(-1, 2).tolist()
        self._set(_inverse=inverse, intervals=tuple(map(tuple, edges)))
        middles_of_gaps = roots[1:-1].reshape(-1, 2).mean(axis=1)
        self._set(_gap_tails=self._tail_at(middles_of_gaps + 0j))

    @np.errstate(over="ignore")  # next to a hard edge, G can pass the largest float
    def _stieltjes(self, z: Complexes) -> Complexes:
        return -self._change(self._inverse(z)) / self.ratio / z

    @np.errstate(over="ignore")
    def _pdf(self, x: Floats) -> Floats:
        return -self._change(self._inverse(x)).imag / (np.pi * self.ratio) / x

    def _tail(self, x: Floats) -> Floats:
        p, least, top = self._inverse(x), FLOOR * self._inverse.unit, self.intervals[-1][1]
        tail = self._tail_at(p)
        # Below `least` the mass is extrapolated as a power of x, so it is proportional to x·pdf.
        if (below := x < least).any():
            last = self._inverse(np.array([least]))
            share = self._change(p[below]).imag / self._change(last).imag
            tail[below] = self._mass - share * (self._mass - self._tail_at(last))
        # This near the top, p is extrapolated and the tail cancels; the density is a square root.
        if (near := x > (1 - NEAR) * top).any():
            tail[near] = 2 / 3 * (top - x[near]) * self._pdf(x[near])
        return tail

    def _moment(self, q: int) -> float:
        # The moment of λ/top cannot overflow. Multiplying it back gives inf where ** would raise.
        scaled = self._scaled_moments(q, self._inverse.edges[-1])[q]
        return math.prod([float(scaled) / self.ratio, *[self.intervals[-1][1]] * q])
