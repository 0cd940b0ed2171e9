"""Mehler's series Σ c_k(σ_i) c_k(σ_j) ρ^k, with an estimate of the terms past its last degree.

Those terms matter only for |ρ| near 1. Their sum at ρ = ±1 is known exactly, since it is what the
computed terms leave of the variance of f. How they fade away from there depends on the decay of
c_k²: as k^(−3/2) if f has a jump, and as k^(−5/2) if it has a kink.
"""

from typing import Any

import numpy as np

from ..activations import Activation
from ..quadrature import Quadrature
from ..validation import EPS, Floats

# The degrees to try in turn. Equal σ share one set of coefficients, so they can afford more.
_DEGREES, _DEGREES_FOR_EQUAL_SIGMA = (150, 1500), (1500, 15_000)
# By these factors the variance that is left over falls when the degree doubles.
_JUMP, _KINK = 2**0.5, 2**1.5
_SMALL_TAIL = 1e-2  # of the variance: then its shape hardly matters


class MehlerSeries:
    """The series of f for inputs of these deviations σ, one for each of m samples.

    `mean` has the shape (m,). Row k − 1 of `terms`, of shape (degree, m), holds c_k. The rows of
    `rest`, of shape (2, m), are the norms of the even and the odd part of f that `terms` leaves.
    """

    def __init__(self, f: Activation, sigma: Floats) -> None:
        equal = np.ptp(sigma) <= 1e-9 * sigma.max()
        for degree in _DEGREES_FOR_EQUAL_SIGMA if equal else _DEGREES:
            self.mean, self.terms, self.rest = _coefficients(f, sigma, degree)
            self.power = np.mean(self.terms**2, axis=1)  # the variance in each degree
            self.decay, self.tail_is_known = self._study_tail()
            if self.tail_is_known:
                break

    def __call__(self, rho: Floats, i: Any, j: Any) -> Floats:
        degrees = np.arange(1, len(self.terms) + 1)
        # A degree counts only if both ρ^k and c_k² are above rounding.
        reached = abs(rho).max() ** degrees > EPS
        felt = self.power > EPS * self.power.sum()
        total = np.zeros_like(rho)
        for k in range(degrees[reached & felt].max(initial=0))[::-1]:  # Horner's rule
            if felt[k]:
                total += self.terms[k].take(i) * self.terms[k].take(j)
            total *= rho
        if reached[-1]:
            even, odd = (part[i] * part[j] for part in self.rest)
            total += (even + odd * np.sign(rho)) * self._fading(abs(rho))
        return total

    def _study_tail(self) -> tuple[float, bool]:
        """How fast the variance left over falls with the degree, and whether we can extrapolate."""
        degree = len(self.power)
        past_end = np.mean(self.rest**2, axis=1).sum()
        past_half = past_end + self.power[degree // 2 :].sum()
        past_quarter = past_end + self.power[degree // 4 :].sum()
        decay = past_half / past_end if past_end else _KINK

        # Over one doubling of the degree a narrow bump can pass for a jump, but not over two.
        # At the highest degree of all, one doubling is accepted.
        steady = abs(past_quarter - decay * past_half) < 0.05 * past_quarter
        is_highest = degree == _DEGREES_FOR_EQUAL_SIGMA[-1]
        is_a_jump = (steady or is_highest) and 0.88 < decay / _JUMP < 1.3
        return decay, is_a_jump or past_end <= _SMALL_TAIL * self.power.sum()

    def _fading(self, rho: Floats) -> Floats:
        """The mean of ρ^k over the degrees past the last, weighted by c_k², for ρ ≥ 0."""
        from scipy.special import erfc

        x = -len(self.terms) * np.log(rho.clip(EPS))  # ρ^degree = exp(−x)
        if not self.tail_is_known and np.any((x > 0) & (x < 10)):
            raise RuntimeError(
                "f varies too fast for its kernel between nearly parallel samples: "
                "use a smoother f, or scale the samples down"
            )
        # The means of exp(−xt) over t = k/degree > 1, with the weights t^(−3/2) and t^(−5/2).
        for_a_jump = np.exp(-x) - np.sqrt(np.pi * x) * erfc(np.sqrt(x))
        for_a_kink = np.exp(-x) - 2 * x * for_a_jump
        share_of_jump = np.interp(self.decay, [_JUMP, _KINK], [1, 0])
        return for_a_kink + share_of_jump * (for_a_jump - for_a_kink)


@np.errstate(under="ignore")
def _coefficients(f: Activation, sigma: Floats, degree: int) -> list[Floats]:
    """The `mean`, `terms` and `rest` of a `MehlerSeries` of this degree."""
    distinct, place = np.unique(sigma, return_inverse=True)
    blocks = []
    for rule in Quadrature(f, distinct[-1] or 1).rules(0, distinct, degree):
        c, (_, u) = rule.hermite(degree), rule.centred()
        mirrored = u[:, ::-1]  # the nodes are symmetric about 0
        whole = np.sum([(u + mirrored) ** 2, (u - mirrored) ** 2], axis=2) / 4
        rest = whole - [np.sum(c[2::2] ** 2, axis=0), np.sum(c[1::2] ** 2, axis=0)]
        rest[rest <= 64 * EPS * whole.sum(axis=0)] = 0  # only the rounding of the subtraction
        blocks.append((c[0], c[1:], np.sqrt(rest)))
    return [np.hstack(parts).take(place, axis=-1) for parts in zip(*blocks, strict=True)]
