"""Exact expectations through several layers, for Gaussian entries and a centred polynomial f.

Follow two samples, and let (a, b, c) = (K₁₁, K₂₂, K₁₂) be their Gram matrix K = Y*Y/(n θ₁) at a
layer of width n. Given K, the next Gram matrix is the mean of independent copies of
(f(x)², f(y)², f(x)f(y))/θ₁, where (x, y) is Gaussian with covariance K. So the expectation of a
polynomial in the next K is a polynomial in this one, and can be pulled back to the input.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb, lcm, log2, prod
from typing import TypeAlias

import numpy as np
from numpy.polynomial.polynomial import polypow

Powers: TypeAlias = tuple[int, int, int]  # of a, b and c
Terms: TypeAlias = dict[Powers, int]  # a polynomial in (a, b, c)

ONE, A, A_SQUARED, A_B, C_SQUARED = (0, 0, 0), (1, 0, 0), (2, 0, 0), (1, 1, 0), (0, 0, 2)

MAX_LAYERS = 200
MAX_SECONDS = 10
# CPython's cost of a product of two terms, and of each pair of their 30-bit digits. They are set
# for a slow core, and `make bench` times the dearest calls that they let through.
SECONDS_PER_TERM = 1e-6
SECONDS_PER_DIGIT_PAIR = 3e-9


def normal_moment(k: int) -> int:
    """E Z^k for a standard normal Z: 1·3·…·(k − 1), or 0 if k is odd.

    Parameters
    ----------
    k : int
        The order, 0 or above.

    Returns
    -------
    int
    """
    return 0 if k % 2 else prod(range(1, k, 2))


def gram_moments(
    f: Sequence[Fraction], wanted: Sequence[Powers], widths: Sequence[int]
) -> list[Fraction]:
    """E a^i b^j c^k for the Gram matrix Y*Y/n_L of two samples at the last layer.

    Parameters
    ----------
    f : sequence of Fraction
        The coefficients of 1, x, x², … in an activation of Gaussian mean 0.
    wanted : sequence of (i, j, k)
        The powers of the two squared norms and of the inner product.
    widths : sequence of int
        (n₀, …, n_L).

    Returns
    -------
    list of Fraction
        One for each of `wanted`. Y is not divided by √θ₁ at the last layer.

    Raises
    ------
    ValueError
        At once, if the work would take more than about ten seconds.
    """
    common = lcm(*(value.denominator for value in f))
    whole = tuple(int(value * common) for value in f)
    if len(widths) - 1 > MAX_LAYERS:
        raise ValueError(f"widths must describe at most {MAX_LAYERS} layers, not {len(widths) - 1}")
    if _too_slow(whole, wanted, widths):
        raise ValueError(
            f"an exact sum over {len(widths) - 1} layers with coefficients of degree {len(f) - 1} "
            f"would take over {MAX_SECONDS} seconds, since the degree multiplies at each layer: "
            "use fewer widths, a lower degree, or small whole coefficients"
        )

    layer = _Layer(whole)
    polynomials = [({powers: 1}, 1) for powers in wanted]
    for width in reversed(widths[1:]):
        polynomials = layer.pull_back(polynomials, width)
    theta1 = Fraction(layer.theta1, common**2)
    return [
        _input_mean(terms, widths[0]) / denominator * theta1 ** sum(powers)
        for powers, (terms, denominator) in zip(wanted, polynomials, strict=True)
    ]


class _Layer:
    """The step from one Gram matrix to the next, for an f with whole coefficients."""

    def __init__(self, f: tuple[int, ...]) -> None:
        self.power = cache(lambda p: polypow(np.array(f, dtype=object), p).tolist())
        self.neuron = cache(self._neuron)
        self.theta1 = sum(self.neuron(A).values())

    def pull_back(
        self, polynomials: list[tuple[Terms, int]], width: int
    ) -> list[tuple[Terms, int]]:
        """The means of these polynomials, given the layer below. Each has one denominator."""
        sums = {ONE: {ONE: 1}}
        for powers in _below(powers for terms, _ in polynomials for powers in terms):
            sums[powers] = self._sum_of_neurons(powers, width, sums)
        scale, pulled = width * self.theta1, []
        for terms, denominator in polynomials:
            degree, mean = max(map(sum, terms)), defaultdict[Powers, int](int)
            for powers, coefficient in terms.items():
                factor = coefficient * scale ** (degree - sum(powers))
                _add_product(mean, {ONE: factor}, sums[powers])
            pulled.append((dict(mean), denominator * scale**degree))
        return pulled

    def _neuron(self, powers: Powers) -> Terms:
        """E f(x)^2i f(y)^2j (f(x)f(y))^k by Wick's formula: r pairs join an x to a y."""
        i, j, k = powers
        terms: Terms = defaultdict(int)
        in_x, in_y = self.power(2 * i + k), self.power(2 * j + k)
        joined = 1  # r!, the ways to pair r chosen x with r chosen y
        for r in range(min(len(in_x), len(in_y))):
            for (s, left), (t, right) in product(_paired(in_x, r), _paired(in_y, r)):
                terms[s, t, r] = joined * left * right
            joined *= r + 1
        return terms

    def _sum_of_neurons(self, powers: Powers, width: int, known: dict[Powers, Terms]) -> Terms:
        """The same moment of the sum over `width` neurons, from the `known` lower ones.

        Its generating function is g^width, and g (g^width)′ = width g′ g^width is a recurrence.
        """
        axis = powers.index(max(powers))
        terms: Terms = defaultdict(int)
        for part, rest in _splits(powers):
            ways = prod(map(comb, powers, part))
            weight = ways * ((width + 1) * part[axis] - powers[axis]) // powers[axis]
            weighted = {key: weight * value for key, value in self.neuron(part).items()}
            _add_product(terms, weighted, known[rest])
        return terms


def _paired(coefficients: list[int], r: int) -> list[tuple[int, int]]:
    """(s, weight): in a polynomial of x, set r factors aside and pair the rest into s pairs."""
    return [
        ((p - r) // 2, coefficients[p] * comb(p, r) * normal_moment(p - r))
        for p in range(r, len(coefficients), 2)
        if coefficients[p]
    ]


def _input_mean(terms: Terms, n0: int) -> Fraction:
    """The mean of a polynomial in X*X/n₀. Two χ² norms and their angle are independent."""
    degree = max(map(sum, terms))
    chi2 = [1]  # the moments of χ² with n₀ degrees of freedom
    for p in range(degree):
        chi2.append(chi2[-1] * (n0 + 2 * p))
    total = 0
    for (i, j, k), coefficient in terms.items():
        moment = normal_moment(k) * chi2[i + k // 2] * (chi2[j + k // 2] // chi2[k // 2])
        total += coefficient * moment * n0 ** (degree - i - j - k)
    return Fraction(total, n0**degree)


def _add_product(total: Terms, left: Terms, right: Terms) -> None:
    for (i, j, k), u in left.items():
        for (p, q, r), v in right.items():
            total[i + p, j + q, k + r] += u * v


def _splits(powers: Powers) -> Iterator[tuple[Powers, Powers]]:
    """Every way to write a monomial as a product of two, the first of which is not 1."""
    i, j, k = powers
    for p, q, r in product(range(i + 1), range(j + 1), range(k + 1)):
        if p or q or r:
            yield (p, q, r), (i - p, j - q, k - r)


def _below(monomials: Iterable[Powers]) -> list[Powers]:
    """The divisors of these monomials other than 1, each after its own divisors."""
    return sorted({part for powers in monomials for part, _ in _splits(powers)})


def _too_slow(f: tuple[int, ...], wanted: Sequence[Powers], widths: Sequence[int]) -> bool:
    """Count the products of `pull_back` without making them, until they pass the limit."""
    used = [p for p, value in enumerate(f) if value]
    step = 2 if len({p % 2 for p in used}) == 1 else 1  # an odd or even f fills every other power
    degree = used[-1]

    @cache
    def size(powers: Powers) -> int:
        """How many terms this monomial has after one layer."""
        i, j, k = powers
        in_x, in_y = (range(used[0] * p, degree * p + 1, step) for p in (2 * i + k, 2 * j + k))
        return sum(
            _count_pairable(in_x, r) * _count_pairable(in_y, r)
            for r in range(min(in_x[-1], in_y[-1]) + 1)
        )

    # The degrees in the two samples: a has (2, 0), b has (0, 2) and c has (1, 1).
    reach = {(2 * i + k, 2 * j + k) for i, j, k in wanted}
    top, seconds, carried = max(map(sum, reach)) // 2, 0.0, 0.0
    for width in reversed(widths[1:]):
        # The digits that one more power of a, b or c adds: by Wick's formula, and by the sum.
        own = (2 * log2(max(map(abs, f))) + degree * log2(2 * degree * top)) / 30
        summed = own + log2(width) / 30
        for powers in _within(reach):
            for part, rest in _splits(powers):
                seconds += size(part) * size(rest) * _product(sum(part) * own, sum(rest) * summed)
                if seconds > MAX_SECONDS:
                    return True
            seconds += size(powers) * _product(carried, top * summed)
        carried += top * summed
        reach, top = {(degree * x, degree * y) for x, y in reach}, degree * top
    # `_input_mean` spends a few products on each term.
    last = top * log2(widths[0] + top) / 30
    terms = sum((x // 2 + 1) * (y // 2 + 1) * (min(x, y) // 3 + 1) for x, y in reach)
    return seconds + terms * 3 * _product(carried + last, last) > MAX_SECONDS


def _within(reach: set[tuple[int, int]]) -> Iterator[Powers]:
    """The monomials of at most one of these pairs of degrees, the dearest first."""
    for x, y in reach:
        for k in range(min(x, y) + 1):
            for i in range((x - k) // 2, -1, -1):
                for j in range((y - k) // 2, -1, -1):
                    yield i, j, k


def _count_pairable(powers: range, r: int) -> int:
    """How many of these powers of x leave whole pairs when r factors are set aside."""
    first = max(powers.start, r)
    if powers.step == 2 and (powers.start - r) % 2:
        return 0
    return len(range(first + (first - r) % 2, powers.stop, 2))


def _product(digits: float, other_digits: float) -> float:
    return SECONDS_PER_TERM + SECONDS_PER_DIGIT_PAIR * (digits + 1) * (other_digits + 1)
