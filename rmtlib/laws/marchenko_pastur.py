"""The Marchenko–Pastur law, in closed form."""

import math
from dataclasses import dataclass

import numpy as np

from ..validation import MAX_SCALE, Complexes, Floats, within
from .base import Law

MAX_RATIO = 1e16  # the bulk is then 4e-8 of its position wide, and half of the digits are left


@dataclass(frozen=True)
class MarchenkoPastur(Law):
    """The limit law of ``YY*/m`` for an n₁ × m matrix Y of independent centred entries.

    With c the ratio and scale 1, the density is √((b − x)(x − a))/(2πcx) between
    a = (1 − √c)² and b = (1 + √c)², and there is an atom of mass 1 − 1/c at 0 if c > 1.
    The variance is ratio·scale².

    Parameters
    ----------
    ratio : float
        The shape n₁/m, which is φ/ψ; from 1e-16 to 1e16.
    scale : float
        The variance of an entry, which is the mean of the law; from 1e-100 to 1e100.

    References
    ----------
    V. A. Marčenko and L. A. Pastur, "Distribution of eigenvalues in certain sets of random
    matrices", Mat. Sb. 72 (1967), as cited by Benigni and Péché.

    Examples
    --------
    >>> law = MarchenkoPastur(4)
    >>> law.atom, law.intervals
    (0.75, ((1.0, 9.0),))
    """

    ratio: float
    scale: float = 1.0

    def __post_init__(self) -> None:
        c, scale = within("ratio", self.ratio, MAX_RATIO), within("scale", self.scale, MAX_SCALE)
        wide = 1 + math.sqrt(c)
        edges = (scale * ((1 - c) / wide) ** 2, scale * wide**2)
        self._set(ratio=c, scale=scale, intervals=(edges,), _mass=min(1.0, 1 / c))
        self._set(_exact_atom=max(0.0, (c - 1) / c), _population_var=0.0)

    def _pdf(self, x: Floats) -> Floats:
        ((a, b),) = self.intervals
        return np.sqrt(b - x) / (2 * np.pi * self.ratio * self.scale) * (np.sqrt(x - a) / x)

    def _tail(self, x: Floats) -> Floats:
        # Above ratio 1 the bulk is that of ratio 1/c, stretched. With c ≤ 1, in the angle α of
        # x ∝ 1 + c + 2√c cos α, the density is (2/π) sin²α/(1 + c + 2√c cos α).
        ((a, b),) = self.intervals
        c = min(self.ratio, 1 / self.ratio)
        # Its integral is 1 − F = (α − sin α/√c + (1/c − 1)·arg(1 + √c e^{iα}))/π.
        alpha = 2 * np.arctan2(np.sqrt(b - x), np.sqrt(x - a))
        root = math.sqrt(c)
        real = (1 - root) + 2 * root * ((x - a) / (b - a))  # of 1 + √c e^{iα}, without cancelling
        sine = 2 * np.sqrt(b - x) * np.sqrt(x - a) / (b - a)
        turn = np.arctan2(root * sine, real)
        return self._mass * (alpha - sine / root + (1 - c) / c * turn) / np.pi

    def _stieltjes(self, z: Complexes) -> Complexes:
        # A product of two principal roots has its cut on the bulk and nowhere else.
        ((a, b),) = self.intervals
        root = np.sqrt(z - a) * np.sqrt(z - b)
        return -2 * self._mass / (z - abs(1 - self.ratio) * self.scale + root)

    def _moment(self, q: int) -> float:
        # The moments are Narayana polynomials in the ratio. Their three-term recurrence is run on
        # growth = m_k/m_{k−1}, which cannot overflow.
        plus, minus = (1 + self.ratio) * self.scale, (1 - self.ratio) * self.scale
        moment, growth = self.scale, math.inf
        for k in range(2, q + 1):
            growth = ((2 * k - 1) * plus - (k - 2) * minus * (minus / growth)) / (k + 1)
            moment *= growth
        return moment
