"""How many admissible graphs there are, and the limit moments that they add up to."""

from fractions import Fraction
from math import comb, inf, isfinite, log10, prod
from numbers import Rational, Real
from sys import float_info
from typing import Any

from ..validation import integer, nonnegative, positive

MAX_Q = 50  # the sum (3.20) has about q³/12 terms
# Exact arithmetic slows faster than its numbers grow. At this length it takes a few seconds.
MAX_DIGITS = 100_000


def count_admissible(q: int, i: int, j: int, b: int) -> int:
    """A(q, I_i, I_j, b) of Definition 3.4, in closed form.

    An admissible graph has c = i + j + 1 cycles. Lagrange inversion of the recursion of
    section 3.7 gives::

        A = C(q,i) C(q,j) C(c,b) C(q−c−1, c−b−1) / c     if b < c < q
        A = C(q,i) C(q,j) / q                            if b = c = q

    and A = 0 in every other case.

    Parameters
    ----------
    q : int
        Half the number of edges.
    i : int
        The number of i-identifications, I_i.
    j : int
        The number of j-identifications, I_j.
    b : int
        The number of cycles of length 2.

    Returns
    -------
    int
        The number of admissible graphs of this kind.

    Raises
    ------
    ValueError
        If the count could have over 100,000 digits, as for q = 10⁶ with i = j = 10⁵.

    Examples
    --------
    >>> count_admissible(4, 1, 1, 2)
    16
    """
    q = integer("q", q)
    i, j, b = integer("i", i, least=0), integer("j", j, least=0), integer("b", b, least=0)
    c = i + j + 1
    if b < c < q:
        binomials = [(q, i), (q, j), (c, b), (q - c - 1, c - b - 1)]
    elif b == c == q:
        binomials = [(q, i), (q, j)]
    else:
        return 0
    if any(k > n for n, k in binomials):  # too few edges are left for the longer cycles
        return 0
    # C(n, k) is at most n to the power min(k, n − k).
    if sum(min(k, n - k) for n, k in binomials) > MAX_DIGITS / log10(q + 1):
        raise ValueError(
            f"this count could have over {MAX_DIGITS:,} digits, which is the limit: "
            "use a smaller q, or fewer identifications i and j"
        )
    return prod(comb(n, k) for n, k in binomials) // c


def limit_moment(q: int, theta1: Any, theta2: Any, phi: Any, psi: Any) -> Any:
    """The limit of E tr M^q / n₁, equation (3.20), for 0 ≤ q ≤ 50.

    ::

        m_q = Σ A(q, I_i, I_j, b) θ₁^b θ₂^(q−b) ψ^(I_i+1−q) φ^I_j

    Parameters
    ----------
    q : int
        The order of the moment.
    theta1 : number or SymPy expression
        The Gaussian variance of f.
    theta2 : number or SymPy expression
        Its linear part, from 0 to θ₁.
    phi : number or SymPy expression
        The ratio n₀/m.
    psi : number or SymPy expression
        The ratio n₀/n₁.

    Returns
    -------
    Fraction, float or sympy.Expr
        Integers and fractions give an exact `Fraction`, floats give the float nearest to the
        exact sum, and SymPy symbols give a polynomial in θ₁, θ₂, φ and 1/ψ.

    Raises
    ------
    ValueError
        If q is above 50, if the exact sum would have over about 100,000 digits (floats never
        reach that), or if floats are given and the moment is too large for one.

    Examples
    --------
    >>> limit_moment(2, 3, 1, Fraction(1, 2), 2)
    Fraction(47, 4)
    >>> import sympy
    >>> limit_moment(2, *sympy.symbols("theta1 theta2 phi psi"))
    phi*theta1**2/psi + theta1**2 + theta2**2/psi
    """
    q = integer("q", q, least=0, most=MAX_Q)
    given = {"theta1": theta1, "theta2": theta2, "phi": phi, "psi": psi}
    numbers = {name: x for name, x in given.items() if not getattr(x, "free_symbols", None)}
    known = {n: (nonnegative if n == "theta2" else positive)(n, x) for n, x in numbers.items()}
    if known.get("theta2", 0) > known.get("theta1", inf):
        raise ValueError(f"theta2 must be at most theta1={theta1}, got {theta2}")
    exact = {name: fraction(name, x) for name, x in given.items() if isinstance(x, Rational)}
    if q * sum(log10(max(x.as_integer_ratio())) for x in exact.values()) > MAX_DIGITS:
        raise ValueError(
            f"the exact moment q={q} would have over about {MAX_DIGITS:,} digits, which is the "
            "limit: give theta1, theta2, phi and psi as floats or as shorter fractions"
        )
    if len(known) < len(given):
        import sympy

        return sympy.expand_mul(_sum(q, **given | exact))
    # Floats too are summed exactly: a power of ψ can overflow where the moment does not.
    total = _sum(q, **{name: Fraction(value) for name, value in known.items()} | exact)
    if len(exact) == len(given):
        return total
    if total > float_info.max:
        raise ValueError(
            f"the moment q={q} is too large for a float: divide theta1 and theta2 by a common "
            "factor, or give integers and fractions for an exact result"
        )
    return float(total)


def fraction(name: str, value: Any) -> Fraction:
    """The exact value of a number, over Python's own integers, whose powers do not wrap around."""
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Real) and isfinite(value):
        return Fraction(float(value))
    raise ValueError(f"{name} must be an integer, a Fraction or a finite float, got {value!r}")


def _sum(q: int, theta1: Any, theta2: Any, phi: Any, psi: Any) -> Any:
    """(3.20), over one denominator: adding fractions would take a gcd for each term."""
    if q == 0:
        return Fraction(1)
    theta1s, theta2s, phis, inverse_psis = (_powers(x, q) for x in (theta1, theta2, phi, 1 / psi))
    cycles = [theta1s[b] * theta2s[q - b] for b in range(q + 1)]

    total = Fraction(0)
    for i in range(q):
        # The long powers of φ and ψ multiply whole sums, and not each term.
        row = sum(
            phis[j] * sum(count_admissible(q, i, j, b) * cycles[b] for b in range(i + j + 2))
            for j in range(q - i)
        )
        total += inverse_psis[q - 1 - i] * row
    return total / (theta1s[0] * theta2s[0] * phis[0] * inverse_psis[0])


def _powers(x: Any, q: int) -> list[Any]:
    """1, x, …, x^q. Those of a fraction are multiplied by its denominator^q, to make them whole."""
    top, bottom = x.as_integer_ratio() if isinstance(x, Fraction) else (x, 1)
    return [top**k * bottom ** (q - k) for k in range(q + 1)]
