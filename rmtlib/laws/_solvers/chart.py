"""The quartic of Theorem 2.3 near one edge of its law, solved in double precision.

The notation is that of `physical_root`, which builds the charts and gives the rule that singles
out the physical root.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...roots import companion_roots, newton
from ...validation import Complexes, Flags, Floats, Indices

_TINY = 1e-90  # a Δ whose cube, the smallest term of the equation, is still a float
_FEW = 32  # points of a bulk are solved by eigenvalues, and any others start from a guess
_CLEAR = 1e-4  # a relative distance that the rounding of a triple root, 1e-16^(1/3), cannot span
_REAL = 1e-9  # an Im τ/|τ| so small that its sign may be that of rounding
_STEPS = 8  # of Newton's method; a guess that needs more is left to a search
_CONVERGED = 1e-8  # after a relative Newton step this small, the error is its square


@dataclass(frozen=True, eq=False)
class Chart:
    """The equation z(u) = z, written about a real point u₀ at which z(u₀) = z₀.

    With τ = u − u₀ and Δ = (z − z₀)/unit, it reads left(τ) = Δ·right(τ). The coefficients were
    found in decimal arithmetic, so the lowest `order` ones of `left` are exactly 0, and a small τ
    keeps all its digits.
    """

    u0: float
    z0: float
    z0_rest: float  # what the rounding of z₀ left out
    unit: float
    order: int  # Δ vanishes like τ^order: 2 at a soft edge, 2 or 3 at a hard one, 1 elsewhere
    left: Floats  # coefficients, highest degree first
    right: Floats  # the same, of the product of u − pole over the poles of z(u)
    from_r: float  # u₀ − r
    from_zero: float  # u₀ − u(z = 0)
    clearance: float  # |u − r|² − r²√(φψ) at u₀; the physical root makes this positive

    def solve(self, z: NDArray[Any], *, on_bulk: bool) -> Complexes:
        """τ at the physical root. `on_bulk` promises real z inside a bulk."""
        offset, floor = (z.astype(complex) - self.z0) - self.z0_rest, _TINY * self.unit
        delta = offset / self.unit
        # Very near z₀ the equation underflows. There τ is an exact power of Δ, so solve farther
        # out in the same direction, and scale back.
        close, power = abs(offset) < floor, 1 / self.order
        delta[close] = _TINY * np.exp(1j * np.angle(offset[close]))
        tau = self._interpolate(delta.real) if on_bulk else self._search(delta)
        tau[close] *= abs(offset[close]) ** power / floor**power
        return tau

    def _interpolate(self, delta: Floats) -> Complexes:
        """Solve many points of a bulk: a few by a search, the rest by polishing a guess."""
        if delta.size <= _FEW:
            return self._search(delta)
        s = np.copysign(np.sqrt(abs(delta)), delta)  # τ/s is smooth in s, up to the edge
        nodes = np.sort(s)[np.linspace(0, s.size - 1, _FEW, dtype=int)]
        guess = s * np.interp(s, nodes, self._search(nodes * abs(nodes)) / nodes)
        tau = self._polish(guess, delta)
        # On a bulk there is a single conjugate pair, so a root clearly above the axis is right.
        if (doubtful := ~(tau.imag > _CLEAR * abs(tau.real))).any():
            tau[doubtful] = self._search(delta[doubtful])
        return tau

    @np.errstate(all="ignore")  # a root that is far larger than the others may come out infinite
    def _search(self, delta: NDArray[Any], power: int = -1) -> Complexes:
        """Solve each point alone, by choosing among all the roots of the equation.

        Eigenvalues lose a root that is far smaller than the others. So they are first taken for
        1/τ, which suits a point near z₀, and where that fails for τ itself.
        """
        polynomials = self.left - np.outer(delta, self.right)  # one row a point
        roots = companion_roots(polynomials[:, ::power]) ** power
        roots = self._polish(roots.ravel(), delta.repeat(roots.shape[1])).reshape(roots.shape)

        # A real root counts as above the axis if it rises with z: if dτ/dΔ = right/slope > 0.
        right = np.polyval(self.right, roots)
        real = abs(roots.imag) < _REAL * abs(roots)
        above = np.where(real, (right / self._slope(roots, delta[:, None])).real, roots.imag) > 0
        # Rounding scatters the roots that crowd round a pole; the physical one is never among them.
        apart = abs(right) > _CLEAR**2 * abs(self.right[-1])
        clearance = self.clearance + 2 * self.from_r * roots.real + abs(roots) ** 2
        clearance[~(above & apart)] = -np.inf

        # From a real start, Newton's method finds all the digits of a tiny imaginary part.
        starts = np.where(real, roots.real, roots)
        tau = self._polish(starts[np.arange(delta.size), clearance.argmax(axis=1)], delta)
        if (lost := clearance.max(axis=1) <= 0).any():
            if power == 1:
                raise RuntimeError("the physical root of the quartic was not found")
            tau[lost] = self._search(delta[lost], power=1)
        return tau

    def _polish(self, guess: Complexes, delta: NDArray[Any]) -> Complexes:
        """Newton's method on left(τ) − Δ·right(τ); NaN where it does not converge."""

        def improve(tau: Complexes, rows: Indices) -> tuple[Complexes, Flags]:
            miss = np.polyval(self.left, tau) - delta[rows] * np.polyval(self.right, tau)
            step = miss / self._slope(tau, delta[rows])
            return tau - step, abs(step) <= _CONVERGED * abs(tau)

        tau, converged = newton(improve, guess, _STEPS)
        return np.where(converged, tau, np.nan)

    def _slope(self, tau: Complexes, delta: NDArray[Any]) -> Complexes:
        """The derivative of left(τ) − Δ·right(τ)."""
        left, right = np.polyder(self.left), np.polyder(self.right)
        return np.polyval(left, tau) - delta * np.polyval(right, tau)
