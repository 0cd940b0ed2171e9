"""Exact moments of M at finite size, for a polynomial f and any entry laws."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import permutations
from math import comb, factorial, isfinite, lcm, perm
from numbers import Rational, Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.polynomial.polynomial import polypow

from ..entries import EntryLike, entry_law
from ..validation import integer, positive
from .graphs import CoincidenceGraph, coincidence_graphs

if TYPE_CHECKING:
    import sympy

Exact = tuple[Fraction, ...]
Shape = tuple[tuple[int, ...], ...]  # edge multiplicities: a row for each i, a column for each j

# The highest degree of f for each q. The series of one graph has up to (degree + 1)^2q terms.
MAX_DEGREE = {1: 30, 2: 7, 3: 3, 4: 2, 5: 1}
FAMILIES = {"all": (True, False), "admissible": (True,), "non-admissible": (False,)}


def finite_moment(
    coefficients: Sequence[float | Fraction] | np.ndarray,
    q: int,
    *,
    widths: Sequence[int],
    m: int,
    weights: EntryLike = "gaussian",
    data: EntryLike = "gaussian",
    sigma_w: float | Fraction = 1,
    sigma_x: float | Fraction = 1,
    graphs: str | CoincidenceGraph = "all",
) -> sympy.Expr:
    """E tr M^q / n₁ for M = YY*/m and Y = f(WX/√n₀), exactly, at a cost independent of the sizes.

    Sorting the terms of (3.4) by their coincidence graph G gives, with falling factorials (n)_k::

        E tr M^q / n₁ = Σ_G (n₁)_{q−I_i} (m)_{q−I_j} E[Π_{ij in G} Y_ij] / (n₁ m^q)

    Parameters
    ----------
    coefficients : sequence of numbers
        Those of 1, x, x², … in f, which is *not* centred for you. A float counts at its binary
        value: write ``Fraction(1, 10)`` to mean exactly 0.1.
    q : int
        From 1 to 5. The degree of f may then be at most 30, 7, 3, 2 and 1 respectively.
    widths, m : (int, int) and int
        (n₀, n₁), and the number of samples.
    weights, data : str or frozen scipy.stats distribution
        The standardised laws of the entries of W and X. The whole sum needs their moments up to
        order 2q × degree.
    sigma_w, sigma_x : number
        The standard deviations of those entries.
    graphs : "all", "admissible", "non-admissible" or CoincidenceGraph
        The part of the sum to keep.

    Returns
    -------
    sympy.Expr
        A number a + b√n₀ with a and b rational. It is rational if f is odd or even, or if either
        entry law is symmetric.

    Examples
    --------
    >>> finite_moment([0, 1], 2, widths=(10, 10), m=10)
    333/100
    >>> finite_moment([0, 1], 2, widths=(10, 10), m=10, graphs=CoincidenceGraph.cycle(2))
    81/100
    """
    import sympy

    q, m = integer("q", q), integer("m", m)
    if np.shape(widths) != (2,):
        raise ValueError(f"widths must be (n0, n1), for one layer only, got {widths!r}")
    n0, n1 = (integer("widths", width) for width in widths)
    positive("sigma_w", sigma_w)
    positive("sigma_x", sigma_x)
    f = _polynomial(coefficients, _exact("sigma_w", sigma_w) * _exact("sigma_x", sigma_x))
    degree = len(f) - 1
    if degree > MAX_DEGREE.get(q, -1):
        limits = ", ".join(f"{top} at q={order}" for order, top in MAX_DEGREE.items())
        raise ValueError(
            f"q={q} with coefficients of degree {degree} is too large for an exact sum: "
            f"the degree may be at most {limits}"
        )
    if isinstance(graphs, CoincidenceGraph) and graphs.q == q:
        shapes = Counter([_shape(graphs)])
    elif isinstance(graphs, str) and graphs in FAMILIES:
        shapes = _family(q, graphs)
    else:
        raise ValueError(
            f"graphs must be one of {', '.join(map(repr, FAMILIES))} or a CoincidenceGraph "
            f"with q={q}, got {graphs!r}"
        )
    w_law, x_law = entry_law(weights, "weights"), entry_law(data, "data")
    w_order = degree * max((sum(row) for shape in shapes for row in shape), default=0)
    x_order = degree * max((int(np.sum(shape, axis=0).max()) for shape in shapes), default=0)
    w = tuple(w_law.moment(k) for k in range(w_order + 1))
    x = tuple(x_law.moment(k) for k in range(x_order + 1))

    parts = [Fraction(0), Fraction(0)]  # of 1 and of √n₀
    for shape, count in shapes.items():
        labellings = count * perm(n1, len(shape)) * perm(m, len(shape[0]))
        for (r, d), term in _expectation(shape, f, w, x).items():
            parts[d % 2] += term * Fraction(labellings * comb(n0, r), n0 ** ((d + 1) // 2))
    rational, surd = (sympy.Rational(part / (n1 * m**q)) for part in parts)
    return rational + surd * sympy.sqrt(n0)


@lru_cache(maxsize=4096)
def _expectation(shape: Shape, f: Exact, w: Exact, x: Exact) -> dict[tuple[int, int], Fraction]:
    """The numbers c[r, d], free of n₀, with E Π Y_ij = Σ c[r, d] C(n₀, r) / n₀^(d/2).

    The entries S = (WX)_ij on the edges are a sum of n₀ independent vectors, one for each index l.
    If 1 + g(t) is the moment generating function of one vector, that of S is Σ_r C(n₀, r) g^r.
    Here r counts the distinct indices l, and d the factors W_il X_lj.
    """
    rows, columns = np.array(shape).nonzero()
    factors = [
        polypow(np.array(f, dtype=object), shape[i][j]) for i, j in zip(rows, columns, strict=True)
    ]
    # Arrays of Python integers, each over one denominator, with an axis for each distinct edge.
    integrand, denominator = _integers(*(p * _factorials(len(p)) for p in factors))
    g, scale = _integers(*(Fraction(1) / _factorials(len(p)) for p in factors))
    exponents = np.indices(g.shape)
    for ends, moments in ((rows, w), (columns, x)):
        numerators, common = _integers(moments)
        for vertex in set(ends):
            g *= numerators[exponents[ends == vertex].sum(axis=0)]
            scale *= common
    g.flat[0] = 0

    terms: Counter[tuple[int, int]] = Counter()
    power, r = np.zeros_like(g), 0
    power.flat[0] = 1
    while power.any():
        following = np.zeros_like(g)
        for a in map(tuple, np.argwhere(power).tolist()):
            terms[r, sum(a)] += power[a] * integrand[a]
            room = tuple(slice(size - k) for size, k in zip(g.shape, a, strict=True))
            following[tuple(slice(k, None) for k in a)] += power[a] * g[room]
        power, r = following, r + 1
    return {(r, d): Fraction(c, denominator * scale**r) for (r, d), c in terms.items() if c}


def _integers(*vectors: Any) -> tuple[np.ndarray, int]:
    """The outer product of vectors of fractions, as numerators and their common denominator."""
    numerators, denominator = [], 1
    for vector in vectors:
        common = lcm(*(value.denominator for value in vector))
        numerators.append(np.array([int(value * common) for value in vector], dtype=object))
        denominator *= common
    return reduce(np.multiply.outer, numerators), denominator


def _factorials(count: int) -> np.ndarray:
    return np.array([factorial(k) for k in range(count)], dtype=object)


def _shape(graph: CoincidenceGraph) -> Shape:
    """The edge multiplicities, in an order that isomorphic graphs share: they weigh the same."""
    edges = Counter(graph.edges)
    columns = [[edges[("i", a), ("j", b)] for a in set(graph.i)] for b in set(graph.j)]
    return min(tuple(sorted(zip(*order, strict=True))) for order in permutations(columns))


@lru_cache
def _family(q: int, name: str) -> Counter[Shape]:
    return Counter(_shape(g) for g in coincidence_graphs(q) if g.is_admissible in FAMILIES[name])


def _polynomial(coefficients: Any, sigma: Fraction) -> Exact:
    """The coefficients of f(σx), without trailing zeros."""
    listed = coefficients if np.ndim(coefficients) == 1 else []
    f = [_exact("each of coefficients", c) for c in listed]
    degree = max((k for k, c in enumerate(f) if c), default=0)
    if degree == 0:
        raise ValueError(
            "coefficients must list those of 1, x, x², … in a polynomial that is not constant, "
            f"such as [-1, 0, 1] for x² − 1, got {coefficients!r}"
        )
    return tuple(f[k] * sigma**k for k in range(degree + 1))


def _exact(name: str, value: Any) -> Fraction:
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Real) and isfinite(value):
        return Fraction(float(value))
    raise ValueError(f"{name} must be an integer, a Fraction or a finite float, got {value!r}")
