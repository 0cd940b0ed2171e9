"""Exact moments of M at finite size, for a polynomial f: one layer by graphs, or several."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import compress, permutations
from math import comb, factorial, perm, prod
from typing import Any

import numpy as np
import sympy
from numpy.polynomial.polynomial import polypow

from ..entries import NAMED, EntryLaw, EntryLike, entry_law, normal_moment
from ..validation import integer, layer_widths, positive
from .counting import fraction
from .deep_moments import A_B, A_SQUARED, C_SQUARED, A, gram_moments, over_one_denominator
from .graphs import CoincidenceGraph, coincidence_graphs

Exact = tuple[Fraction, ...]
Shape = tuple[tuple[int, ...], ...]  # edge multiplicities: a row for each i, a column for each j

# The highest degree of f for each q. The series of one graph has up to (degree + 1)^2q terms.
MAX_DEGREE = {1: 30, 2: 7, 3: 3, 4: 2, 5: 1}
FAMILIES = {"all": (True, False), "admissible": (True,), "non-admissible": (False,)}
# A Gaussian mean this small beside the terms that make it up is the rounding of float coefficients.
ROUNDING = Fraction(1, 10**12)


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
    """The expected moment E tr M^q / n_L of ``M = YY*/m``, exactly, at any size.

    For one layer, Y = f(WX/√n₀). Sorting the terms of (3.4) by their coincidence graph G gives,
    with falling factorials (n)_k::

        E tr M^q / n₁ = Σ_G (n₁)_{q−I_i} (m)_{q−I_j} E[Π_{ij in G} Y_ij] / (n₁ m^q)

    For several layers, Y is the last one of `Model`'s network. With (a, b, c) the two squared
    norms and the inner product of two columns of Y/√n_L, the moments are E a and::

        E tr M² / n_L = (n_L/m) E[a² + (m − 1) c²]

    That needs Gaussian entries, a centred f and q ≤ 2. Divide by θ₁^q for the matrix (5.5).

    Parameters
    ----------
    coefficients : sequence of numbers
        Those of 1, x, x², … in f, which is *not* centred for you. A float counts at its binary
        value: write ``Fraction(1, 10)`` to mean exactly 0.1.
    q : int
        From 1 to 5. The degree of f may then be at most 30, 7, 3, 2 and 1 respectively.
        With several layers it is 1 or 2. The degree may then be at most 19, 6 and 3 for two,
        three and four layers at q = 1, and 3, 2 and 1 at q = 2. The manual has the whole table.
    widths : sequence of int
        The dimension of a sample and the width of each layer: (n₀, n₁), or (n₀, …, n_L).
    m : int
        The number of samples.
    weights : str or frozen scipy.stats distribution
        The standardised law of the entries of W. The whole sum needs its moments up to order
        2q × degree, and a law that lacks one is refused. Those of a SciPy law are floats.
    data : str or frozen scipy.stats distribution
        The standardised law of the entries of X.
    sigma_w : number
        The standard deviation of the entries of W.
    sigma_x : number
        The standard deviation of the entries of X.
    graphs : "all", "admissible", "non-admissible" or CoincidenceGraph
        The part of the sum to keep, for one layer.

    Returns
    -------
    sympy.Expr
        A number a + b√n₀ with a and b rational. It is rational if f is odd or even, or if either
        entry law is symmetric.

    See Also
    --------
    first_moment_variance : The variance of tr M / n_L.

    Examples
    --------
    >>> finite_moment([0, 1], 2, widths=(10, 10), m=10)
    333/100
    >>> finite_moment([0, 1], 2, widths=(10, 10), m=10, graphs=CoincidenceGraph.cycle(2))
    81/100
    >>> finite_moment([-1, 0, 1], 1, widths=(10, 10, 10), m=10)
    55499/2500
    """
    q, m = integer("q", q), integer("m", m)
    widths, f = layer_widths(widths), _polynomial(coefficients, sigma_w, sigma_x)
    w_law, x_law = entry_law(weights, "weights"), entry_law(data, "data")
    if len(widths) == 2:
        return _one_layer(f, q, widths, m, w_law, x_law, graphs)

    for name, law in ("weights", w_law), ("data", x_law):
        if law is not NAMED["gaussian"]:
            raise ValueError(f"{name} must be 'gaussian' past one layer, not {law.name}")
    if graphs != "all":
        raise ValueError(f"graphs must be 'all' past one layer, got {graphs!r}")
    if q > 2:
        raise ValueError(f"q must be 1 or 2 past one layer, not {q}")
    if q == 1:
        return sympy.Rational(*gram_moments(_centred(f), [A], widths))
    same, different = gram_moments(_centred(f), [A_SQUARED, C_SQUARED], widths)
    return sympy.Rational(Fraction(widths[-1], m) * (same + (m - 1) * different))


def first_moment_variance(
    coefficients: Sequence[float | Fraction] | np.ndarray,
    *,
    widths: Sequence[int],
    m: int,
    sigma_w: float | Fraction = 1,
    sigma_x: float | Fraction = 1,
) -> sympy.Rational:
    """The variance of m₁ = tr M / n_L, exactly, for Gaussian entries and any number of layers.

    With a and b the squared norms of two columns of Y/√n_L::

        Var m₁ = E[a² + (m − 1) ab]/m − (E a)²

    It costs as much as `finite_moment` at q = 2, and has the same limits.

    Parameters
    ----------
    coefficients : sequence of numbers
        Those of 1, x, x², … in f, whose Gaussian mean must be 0.
    widths : sequence of int
        The dimension of a sample and the width of each layer, (n₀, …, n_L).
    m : int
        The number of samples.
    sigma_w : number
        The standard deviation of the entries of W.
    sigma_x : number
        The standard deviation of the entries of X.

    Returns
    -------
    sympy.Rational

    Examples
    --------
    >>> first_moment_variance([0, 1], widths=(10, 10), m=10)
    31/500
    """
    m, f = integer("m", m), _centred(_polynomial(coefficients, sigma_w, sigma_x))
    mean, same, different = gram_moments(f, [A, A_SQUARED, A_B], layer_widths(widths))
    return sympy.Rational((same + (m - 1) * different) / m - mean**2)


def _one_layer(
    f: Exact, q: int, widths: Sequence[int], m: int, w_law: EntryLaw, x_law: EntryLaw, graphs: Any
) -> sympy.Expr:
    """The sum over graphs."""
    n0, n1 = widths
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
    total = [Fraction(0), Fraction(0)]  # the coefficients of 1 and of √n₀
    for shape, count in shapes.items():
        labellings = count * perm(n1, len(shape)) * perm(m, len(shape[0]))
        for (r, d), term in _expectation(shape, f, w_law, x_law).items():
            total[d % 2] += term * Fraction(labellings * comb(n0, r), n0 ** ((d + 1) // 2))
    return (total[0] + total[1] * sympy.sqrt(n0)) / (n1 * m**q)


@lru_cache(maxsize=4096)
def _expectation(
    shape: Shape, f: Exact, w_law: EntryLaw, x_law: EntryLaw
) -> dict[tuple[int, int], Fraction]:
    """The numbers c[r, d], free of n₀, with E Π Y_ij = Σ c[r, d] C(n₀, r) / n₀^(d/2).

    The entries S = (WX)_ij on the edges are a sum of n₀ independent vectors, one for each index l.
    If 1 + g(t) is the moment generating function of one vector, that of S is Σ_r C(n₀, r) g^r.
    Here r counts the distinct indices l, and d the factors W_il X_lj.

    A series in t is an array of whole coefficients, with an axis for each distinct edge.
    """
    rows, columns = np.array(shape).nonzero()
    whole, unit = over_one_denominator(f)
    factors = [polypow(whole, n) for row in shape for n in row if n]  # of Π Y_ij, edge by edge
    exponents = np.indices([len(factor) for factor in factors], sparse=True)

    # The coefficient of t^a in g has 1/a! for each edge, and a moment for each vertex.
    edges = [(lambda k: Fraction(1, factorial(k)), a) for a in exponents]
    vertices = [
        (law.moment, sum(compress(exponents, ends == vertex)))
        for law, ends in ((w_law, rows), (x_law, columns))
        for vertex in set(ends)
    ]
    g, scale = np.array(1), 1
    for weight, orders in edges + vertices:
        weights, common = over_one_denominator([weight(k) for k in range(np.max(orders) + 1)])
        g, scale = g * weights[orders], scale * common
    g.flat[0] = 0

    terms: Counter[tuple[int, int]] = Counter()
    power, r = np.zeros_like(g), 0
    power.flat[0] = 1
    while power.any():
        following = np.zeros_like(g)
        for a in map(tuple, np.argwhere(power).tolist()):
            moment = power[a] * prod(map(factorial, a))  # the part of E S^a that has r indices
            terms[r, sum(a)] += moment * prod(p[k] for p, k in zip(factors, a, strict=True))
            room = tuple(slice(size - k) for size, k in zip(g.shape, a, strict=True))
            following[tuple(slice(k, None) for k in a)] += power[a] * g[room]
        power, r = following, r + 1
    denominator = unit ** sum(map(sum, shape))
    return {(r, d): Fraction(c, denominator * scale**r) for (r, d), c in terms.items() if c}


def _shape(graph: CoincidenceGraph) -> Shape:
    """The edge multiplicities, in an order that isomorphic graphs share: they weigh the same."""
    edges = Counter(graph.edges)
    columns = [[edges[("i", a), ("j", b)] for a in set(graph.i)] for b in set(graph.j)]
    return min(tuple(sorted(zip(*order, strict=True))) for order in permutations(columns))


@lru_cache
def _family(q: int, name: str) -> Counter[Shape]:
    return Counter(_shape(g) for g in coincidence_graphs(q) if g.is_admissible in FAMILIES[name])


def _centred(f: Exact) -> Exact:
    """f less the rounding in its Gaussian mean; a true mean is refused."""
    terms = [value * normal_moment(k) for k, value in enumerate(f)]
    mean = sum(terms, Fraction(0))
    size = sum(map(abs, terms), max(map(abs, f)))
    if abs(mean) > ROUNDING * size:
        raise ValueError(
            f"coefficients must be those of a centred f, and its Gaussian mean is {float(mean):g}: "
            "subtract that from the first of them"
        )
    return (f[0] - mean, *f[1:])


def _polynomial(coefficients: Any, sigma_w: Any, sigma_x: Any) -> Exact:
    """The coefficients of f(σ_w σ_x x), without trailing zeros."""
    positive("sigma_w", sigma_w)
    positive("sigma_x", sigma_x)
    sigma = fraction("sigma_w", sigma_w) * fraction("sigma_x", sigma_x)
    listed = coefficients if np.ndim(coefficients) == 1 else []
    f = [fraction("each of coefficients", c) for c in listed]
    degree = max((k for k, c in enumerate(f) if c), default=0)
    if degree == 0:
        raise ValueError(
            "coefficients must list those of 1, x, x², … in a polynomial that is not constant, "
            f"such as [-1, 0, 1] for x² − 1, got {coefficients!r}"
        )
    return tuple(f[k] * sigma**k for k in range(degree + 1))
