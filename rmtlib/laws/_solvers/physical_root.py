"""The physical root of the quartic of Theorem 2.3, to nearly full precision for any parameters.

Put r = θ₂/θ₁, δ = 1 − r and u = 1/(θ₁t). Then the theorem gives z as a rational function of u,
whose zeros and poles are all real:

    z = (θ₁/ψ)·u·(1 + φh)(1 + ψh),    h = δ/u + r/(u − r).

For a given z this equation has four roots u. The physical root is the one that gives the law's
Stieltjes transform. Two facts let us find it.

1. For Im z > 0, it is the only root with Im u > 0 and |u − r|² > r²√(φψ). Indeed Im G > 0 and
   Im G̃ > 0 force |u − r|² > r²·max(φ, ψ). Any other root above the axis has
   arg(1 + φh) + arg(1 + ψh) + arg u = arg z − 2π, and hence |u − r|² < r²·min(φ, ψ).
2. Roots collide, and so lose digits, only where dz/du = 0. The law's edges are among those points.

So this file finds the points with dz/du = 0 once, in decimal arithmetic, and expands the equation
about each. Such an expansion is a `Chart`. Each z is then solved in the nearest chart, in floats.
"""

import math
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...roots import decimal_root
from .chart import Chart

_DIGITS = 54  # for parameters near 1; a third of them must still exceed a float's 17
_NECK = 0.1  # a d log z/d log u that stays below −_NECK keeps the roots well apart


class PhysicalRoot:
    """The bulks of the law of Theorem 2.3, and the physical root u as a function of z."""

    def __init__(self, theta1: float, theta2: float, phi: float, psi: float) -> None:
        share = Fraction(theta2) / Fraction(theta1)
        self.r, self.delta = float(share), float(1 - share)
        # A quartic's coefficients can cancel four times as many digits as its parameters span.
        decades = sum(abs(math.log10(x)) for x in (self.r, self.delta, phi, psi) if x)
        with localcontext(Context(prec=_DIGITS + 4 * round(decades))):
            r = Decimal(share.numerator) / share.denominator
            curve = _Curve(r, Decimal(theta1), Decimal(phi), Decimal(psi))
            self.charts = curve.charts()
            u = curve.zeros[0]  # the physical root at z = 0 is the lowest zero
            self._terms_at_zero = float((1 - r) / u) if self.delta else 0.0, float(r / (u - r))
        self._borders = [(one.z0 + other.z0) / 2 for one, other in pairwise(self.charts)]
        edges = [chart.z0 for chart in self.charts if chart.order > 1]
        self.intervals = tuple(zip(edges[::2], edges[1::2], strict=True))

    def __call__(self, z: NDArray[Any], *, on_bulk: bool = False) -> tuple[NDArray[Any], ...]:
        """u, u − r and h(z) − h(0), each to full relative precision, for a vector with Im z ≥ 0.

        `on_bulk` promises that every z is real and inside a bulk, which allows a quicker method.
        """
        u, from_r, from_zero = np.empty((3, z.size), complex)
        nearest = np.searchsorted(self._borders, z.real, side="right")
        for k, chart in enumerate(self.charts):
            if (rows := nearest == k).any():
                tau = chart.solve(z[rows], on_bulk=on_bulk)
                u[rows] = tau + chart.u0
                from_r[rows] = tau + chart.from_r
                from_zero[rows] = tau + chart.from_zero

        # Each of the two terms of h has changed since z = 0 by a multiple of u − u(0).
        first, second = self._terms_at_zero
        change = -from_zero * (first / u + second / from_r)
        change.imag = (self.delta / u + self.r / from_r).imag  # two terms of one sign
        return u, from_r, change


class _Curve:
    """z(u) = unit·Π(u − zero)/Π(u − pole), in the decimal arithmetic of the caller's context.

    Put S_k(u) = Σ 1/(u − zero)^k − Σ 1/(u − pole)^k. Then S₁ is d log z/du, so the edges are
    among its roots. The derivative of S_k is −k·S_{k+1}.
    """

    def __init__(self, r: Decimal, theta1: Decimal, phi: Decimal, psi: Decimal) -> None:
        self.r, self.unit, self.root_phi_psi = r, theta1 / psi, (phi * psi).sqrt()
        self.zeros, self.poles = _zeros_and_poles(self.r, phi, psi)
        self.bound = 2 * (self.r * (1 + phi + psi) + self.root_phi_psi + 1)  # on any critical u

    def charts(self) -> list[Chart]:
        """A chart for each edge, ascending, and one of order 1 where a gap has just closed."""
        # The lowest edge lies between the first two zeros. If these coincide, it is a hard edge.
        first = self._root_of_sum(1, self.zeros[0], self.zeros[1], rising=False)
        last = self._root_of_sum(1, self.r, self.bound, rising=True)
        lowest, highest = self._chart(first, max(2, self.zeros.count(first))), self._chart(last, 2)
        if len(self.zeros) < 4:  # f is linear, or has no linear part: there is one bulk
            return [lowest, highest]

        # Between 0 and the next zero, S₁ rises from −∞ to one summit, and falls back to −∞.
        # (There is only one, since u·S₁ is concave.) Where S₁ is positive, z(u) is in a gap.
        origin, zero = Decimal(0), self.zeros[2]
        summit = self._root_of_sum(2, origin, zero, rising=True)
        height = summit * self._sum(1, summit)  # d log z/d log u
        if height > 0:
            start = self._chart(self._root_of_sum(1, origin, summit, rising=True), 2)
            end = self._chart(self._root_of_sum(1, summit, zero, rising=False), 2)
            if start.z0 < end.z0:  # or else the gap is narrower than rounding
                return [lowest, start, end, highest]

        # If S₁ falls just short of 0, the bulk has a neck, where two roots almost meet.
        neck = self._chart(summit, 1)
        if height > -_NECK and neck.clearance > 0 and lowest.z0 < neck.z0 < highest.z0:
            return [lowest, neck, highest]
        return [lowest, highest]

    def _sum(self, k: int, u: Decimal) -> Any:
        """S_k(u)."""
        over_zeros = sum(1 / (u - zero) ** k for zero in self.zeros)
        return over_zeros - sum(1 / (u - pole) ** k for pole in self.poles)

    def _root_of_sum(self, k: int, low: Decimal, high: Decimal, *, rising: bool) -> Decimal:
        """The one u between low and high at which S_k rises, or falls, through 0."""

        def examine(u: Decimal) -> tuple[bool, Decimal | None]:
            value, slope = self._sum(k, u), -k * self._sum(k + 1, u)
            return (value < 0) == rising, value / slope if slope else None

        return decimal_root(examine, low, high)

    def _chart(self, u: Decimal, order: int) -> Chart:
        """Expand z/unit = top/bottom in powers of τ about u, where z − z₀ has this order."""
        top = np.poly(np.array(self.zeros) - u)
        bottom = np.append(0, np.poly(np.array(self.poles) - u))
        value = top[-1] / bottom[-1]
        left = top - value * bottom
        left[-order:] = 0
        z0 = float(self.unit * value) + 0.0  # a hard edge is 0, not −0
        return Chart(
            u0=float(u),
            z0=z0,
            z0_rest=float(self.unit * value - Decimal(z0)),
            unit=float(self.unit),
            order=order,
            left=left.astype(float),
            right=bottom.astype(float),
            from_r=float(u - self.r),
            from_zero=float(u - self.zeros[0]),
            clearance=float((u - self.r) ** 2 - self.r * self.r * self.root_phi_psi),
        )


def _zeros_and_poles(r: Decimal, phi: Decimal, psi: Decimal) -> tuple[list[Decimal], list[Decimal]]:
    """Those of z(u), ascending. At r = 0 and r = 1 some cancel."""
    origin = Decimal(0)
    if r == 0:
        return sorted([-phi, -psi]), [origin]
    if r == 1:
        return sorted([1 - phi, 1 - psi, origin]), [r, r]
    zeros = []
    for c in (phi, psi):  # 1 + ch = 0 is u² + (c − r)u − c(1 − r)r = 0
        spread = ((r - c) ** 2 + 4 * c * (1 - r) * r).sqrt()
        zeros += [(r - c - spread) / 2, (r - c + spread) / 2]
    return sorted(zeros), [origin, r, r]
