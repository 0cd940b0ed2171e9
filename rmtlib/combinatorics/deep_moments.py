"""Exact expectations through several layers, for Gaussian entries and a centred polynomial f.

Follow two samples, and let (a, b, c) = (K₁₁, K₂₂, K₁₂) be their Gram matrix K = Y*Y/(n θ₁) at a
layer of width n. Given K, the next Gram matrix is the mean of independent copies of
(f(x)², f(y)², f(x)f(y))/θ₁, where (x, y) is Gaussian with covariance K. So the expectation of a
polynomial in the next K is a polynomial in this one, and can be pulled back to the input.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import accumulate, product
from math import comb, factorial, lcm, log10, prod
from operator import mul, sub

import numpy as np
from numpy.polynomial.polynomial import polypow
from sympy import ZZ, ring
from sympy.polys.rings import PolyElement

from ..entries import normal_moment
from ..validation import integer

Powers = tuple[int, int, int]  # of a, b and c
Polynomial, *_ = ring("a, b, c", ZZ)  # builds one from its whole coefficients, {powers: value}

A, A_SQUARED, A_B, C_SQUARED = (1, 0, 0), (2, 0, 0), (1, 1, 0), (0, 0, 2)

MAX_LAYERS = 200
# The highest degree of f for 1, 2, 3, … layers, at q = 1 and q = 2. Past its end, f must be linear.
MAX_DEGREES = {1: (599, 19, 6, 3, 2, 2, 2), 2: (30, 3, 2)}
MAX_MONOMIALS = {1: (599, 69, 15, 7, 3, 3), 2: (599, 7, 3)}  # a single power has far fewer terms
MAX_DIGITS = {1: 100_000, 2: 20_000}  # of the whole numbers in the sum


def over_one_denominator(values: Sequence[Fraction]) -> tuple[np.ndarray, int]:
    """Fractions as Python integers and their common denominator, since integers add far faster."""
    common = lcm(*(value.denominator for value in values))
    return np.array([int(value * common) for value in values], dtype=object), common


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
        If the degree of f is too high for so many layers, or the numbers would grow too long.
    """
    whole, unit = over_one_denominator(f)
    _require_reach(whole, max(map(sum, wanted)), widths)
    power_of_f = cache(lambda p: polypow(whole, p).tolist())

    @cache
    def neuron(powers: Powers) -> PolyElement:
        """E f(x)^2i f(y)^2j (f(x)f(y))^k by Wick's formula: r pairs join an x to a y."""
        i, j, k = powers
        in_x, in_y = power_of_f(2 * i + k), power_of_f(2 * j + k)
        terms = {
            (s, t, r): factorial(r) * left * right
            for r in range(min(len(in_x), len(in_y)))
            for (s, left), (t, right) in product(_paired(in_x, r), _paired(in_y, r))
        }
        return Polynomial(terms)

    @cache
    def layer(powers: Powers, width: int) -> PolyElement:
        """The same moment of the sum over `width` neurons, from the lower ones.

        Its generating function is g^width, and g (g^width)′ = width g′ g^width is a recurrence.
        """
        if not any(powers):
            return Polynomial(1)
        axis, total = powers.index(max(powers)), 0
        # Split the monomial in two in every way. The rest is small first, so recursion is shallow.
        for rest in product(*(range(power + 1) for power in powers)):
            if rest != powers:
                part = tuple(map(sub, powers, rest))
                ways = prod(map(comb, powers, part))
                weight = ways * ((width + 1) * part[axis] - powers[axis]) // powers[axis]
                total += weight * neuron(part) * layer(rest, width)
        return total

    # Pull each monomial back to the input, one layer at a time, and keep its denominator apart.
    theta1, means = int(sum(neuron(A).values())), []
    for powers in wanted:
        polynomial, denominator = Polynomial({powers: 1}), 1
        for width in reversed(widths[1:]):
            scale, degree = width * theta1, max(map(sum, polynomial))
            polynomial = sum(
                coefficient * scale ** (degree - sum(term)) * layer(term, width)
                for term, coefficient in polynomial.items()
            )
            denominator *= scale**degree
        mean = _input_mean(polynomial, widths[0]) / denominator
        means.append(mean * Fraction(theta1, unit**2) ** sum(powers))
    return means


def _paired(coefficients: list[int], r: int) -> list[tuple[int, int]]:
    """(s, weight): in a polynomial of x, set r factors aside and pair the rest into s pairs."""
    powers = (p for p in range(r, len(coefficients), 2) if coefficients[p])
    return [((p - r) // 2, coefficients[p] * comb(p, r) * normal_moment(p - r)) for p in powers]


def _input_mean(terms: PolyElement, n0: int) -> Fraction:
    """The mean of a polynomial in X*X/n₀. Two χ² norms and their angle are independent."""
    degree = max(map(sum, terms))
    # The moments of χ² with n₀ degrees of freedom.
    chi2 = list(accumulate(range(n0, n0 + 2 * degree, 2), mul, initial=1))
    total = 0
    for (i, j, k), coefficient in terms.items():
        moment = normal_moment(k) * chi2[i + k // 2] * (chi2[j + k // 2] // chi2[k // 2])
        total += coefficient * moment * n0 ** (degree - i - j - k)
    return Fraction(int(total), n0**degree)


def _require_reach(f: np.ndarray, q: int, widths: Sequence[int]) -> None:
    """Refuse a sum that would be too slow: each layer multiplies the degree by that of f."""
    degree, layers = len(f) - 1, integer("the number of layers", len(widths) - 1, most=MAX_LAYERS)
    limits = (MAX_DEGREES if any(f[:-1]) else MAX_MONOMIALS)[q]
    highest = limits[layers - 1] if layers <= len(limits) else 1
    if degree > highest:
        raise ValueError(
            f"an exact sum over {layers} layers allows coefficients of degree {highest} at most, "
            f"not {degree}: use fewer widths or a lower degree"
        )
    size = max(map(abs, f))
    if 2 * q * degree**layers * sum(log10(size * n) for n in widths) > MAX_DIGITS[q]:
        raise ValueError(
            f"the exact sum would need numbers of over {MAX_DIGITS[q]:,} digits: "
            "use smaller widths, or small whole coefficients"
        )
