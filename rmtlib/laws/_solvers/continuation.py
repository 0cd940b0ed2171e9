"""Invert a curve z(p) on its physical branch.

The laws at depth and of given data are known through a rational function z(p). It maps one
region of the upper half plane, the physical one, onto the whole upper half plane, with z(0) = 0
and z ≈ p at infinity. That region meets the real axis in intervals on which z increases. Their
images are the gaps of the law, and their ends give its edges.

To find p for a given z, we interpolate a guess in a table, polish it by Newton's method, and verify
that the root is physical. Where that fails, we follow the root down from far above the axis, which
is slow but needs no guess.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ...roots import newton
from ...validation import EPS, Complexes, Flags, Floats, Indices

Curve = Callable[[Complexes], tuple[Complexes, Complexes, Flags]]

FLOOR = 1e-250  # below this z, products of many small factors would underflow
CLOSE = 1e-5  # closer than this to an edge, relatively, doubles are not enough
NEAR = 1e-11  # closer than this to an edge, rounding in z(p) hides the root from Newton's method

_ROUNDING = 1e-13  # the relative error of z(p) after many layers: no miss can be smaller
_CONVERGED = 1e-7  # after a relative Newton step this small, the error is its square
_STEPS = 10  # of Newton's method; a guess that needs more is left to the descent
_DENSITY = 32  # points of the table for each unit of a bulk's span
_LEAST_STRIDE = 1e-6  # in log height: a descent that needs shorter strides is stuck


class Inverse:
    """The physical solution p of unit·z(p) = λ, for Im λ ≥ 0.

    Parameters
    ----------
    curve : callable
        Gives z(p), d log z/dp, and whether p is physical provided that z(p) is not below the axis.
    roots : ndarray
        The values of p at the edges, ascending.
    unit : float
        λ/z.
    """

    def __init__(self, curve: Curve, roots: Floats, unit: float) -> None:
        self.curve, self.unit = curve, unit
        with np.errstate(all="ignore"):
            edges = curve(roots.astype(np.clongdouble))[0].real.astype(float)
        if not edges[0] > FLOOR:  # treat it as a hard edge
            edges[0], roots = 0.0, np.r_[0.0, roots[1:]]
        # The ends of a gap that is about to close can be equal, or swapped, by rounding.
        self.roots, self.edges = roots, np.maximum.accumulate(edges)
        self.low, self.high = np.maximum(self.edges[::2], FLOOR), self.edges[1::2]  # of each bulk
        self.span = np.log1p(np.log(self.high / self.low))  # see `_table`

    def __call__(self, x: Floats | Complexes) -> Complexes:
        """p at each λ of the vector x."""
        z = np.asarray(x / self.unit, dtype=complex)
        nearest = self._nearest_edge(z)
        edge, root = self.edges[nearest], self.roots[nearest]

        # A point that is too near an edge to be solved is first moved straight away from it.
        reach = np.maximum(NEAR * edge, FLOOR)
        beyond = x - self.unit * edge  # unlike z − edge, this neither underflows nor changes sign
        near = abs(z - edge) < reach
        moved = np.where(near, edge + reach * np.exp(1j * np.angle(beyond)), z)
        p = self._solve(moved, self._interpolate(moved))

        # An edge magnifies the rounding of z(p), so make one more Newton step with more digits.
        if (close := abs(z - edge) < CLOSE * edge).any():
            value, slope, _ = self.curve(p[close].astype(np.clongdouble))
            p[close] -= (value / moved[close] - 1) / slope

        # Move back. So near an edge, p − root is a power of z − edge: 1/2 if the edge is soft.
        if near.any():
            offset, (_, slope, _) = p[near] - root[near], self.curve(p[near])
            power = ((1 - edge[near] / moved[near]) / (offset * slope)).real
            share = abs(beyond[near]) / reach[near] / self.unit
            p[near] = root[near] + offset * share ** power.clip(1e-4, 1)
        return p

    def _nearest_edge(self, z: Complexes) -> Indices:
        return np.searchsorted((self.edges[1:] + self.edges[:-1]) / 2, z.real)

    @cached_property
    def _table(self) -> tuple[Floats, Complexes]:
        """Places along the bulks, and log p at each.

        A point z of bulk k has the place 2k + s, where s runs from 0 to 1 and::

            log(1 + log(high/z)) = span·cos²(πs/2).

        The double logarithm tames a bulk that spans many orders of magnitude, and the cosine makes
        p a smooth function of s at a soft edge. The edges have the places 0, 1, 2 and so on.
        """
        ends = self.roots + 0j
        if self.edges[0] == 0:
            ends[:1] = self._descend(np.array([FLOOR + 0j]))
        counts = 3 + (_DENSITY * self.span).astype(int)
        bulk = np.repeat(np.arange(counts.size), counts)
        s = np.concatenate([np.linspace(0, 1, count) for count in counts])
        depth = np.expm1(self.span[bulk] * np.cos(np.pi / 2 * s) ** 2)  # log(high/z)

        # As a guess, |p| is a power of z, and p makes an arch like Marchenko–Pastur's half circle.
        start, end = ends[2 * bulk], ends[2 * bulk + 1]
        arch = np.sin(np.pi * s) * (end - start) / (end + start)
        p = end * (start / end) ** (depth / np.expm1(self.span[bulk])) * np.exp(1j * arch)
        inside, z = (s > 0) & (s < 1), self.high[bulk] / np.exp(depth) + 0j
        p[inside] = self._solve(z[inside], p[inside])
        return 2 * bulk + s, np.log(p)

    def _interpolate(self, z: Complexes) -> Complexes:
        """A guess of p: the table's value at the nearest point x of the bulks, plus z − x."""
        bulk = self._nearest_edge(z) // 2
        x = z.real.clip(self.low[bulk], self.high[bulk])
        cosine_squared = np.log1p(np.log(self.high[bulk] / x)) / self.span[bulk]
        s = np.arccos(np.sqrt(cosine_squared.clip(0, 1))) / (np.pi / 2)
        return np.exp(np.interp(2 * bulk + s, *self._table)) + (z - x)

    def _solve(self, z: Complexes, guess: Complexes) -> Complexes:
        p, verified = self._polish(z, guess)
        if not verified.all():
            p[~verified] = self._descend(z[~verified])
        return p

    def _polish(self, z: Complexes, guess: Complexes) -> tuple[Complexes, Flags]:
        """Newton's method for log z as a function of log p, and where its root is physical."""

        def improve(p: Complexes, rows: Indices) -> tuple[Complexes, Flags]:
            value, slope, physical = self.curve(p)
            log_ratio = np.log(value / z[rows])
            step = log_ratio / slope

            # The root must be clearly above the axis, or else on it and in a gap: many of the
            # other roots are real, and rounding could lift one of them.
            solved = abs(log_ratio) < _ROUNDING
            above = (abs(step) < _CONVERGED * p.imag) | (solved & (abs(step.imag) < p.imag / 10))
            on_axis = solved & (abs(p.imag) <= _ROUNDING * abs(p.real))
            in_gap = np.searchsorted(self.roots, p.real) % 2 == 0
            return p * np.exp(-step / p), (above & physical) | (on_axis & in_gap)

        return newton(improve, guess, _STEPS)

    def _descend(self, z: Complexes) -> Complexes:
        """Follow the root from z + i·height down to z, starting so high that p ≈ z + i·height.

        Each point has its own stride, in log height. It doubles when Newton's method succeeds, and
        is quartered when it fails.
        """
        height = abs(z) + 4 * self.roots[-1]
        p, stride, todo = z + 1j * height, np.ones(z.size), np.arange(z.size)
        while todo.size:
            lower = height[todo] * np.exp(-stride[todo])
            lower[lower < EPS * abs(z[todo])] = 0.0  # the rest is lost in rounding z
            found, verified = self._polish(z[todo] + 1j * lower, p[todo])
            p[todo[verified]], height[todo[verified]] = found[verified], lower[verified]
            stride[todo] *= np.where(verified, 2, 0.25)

            # Only at a cusp, where a gap is just closing, may the descent stop a hair short.
            stuck = stride[todo] < _LEAST_STRIDE
            if (lost := stuck & (height[todo] > NEAR * abs(z[todo]))).any():
                raise RuntimeError(
                    f"the physical root was lost on the way to z = {z[todo][lost][0]}"
                )
            todo = todo[~stuck & (height[todo] > 0)]
        return p
