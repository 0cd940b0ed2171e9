"""How many admissible graphs there are, and the limit moments that they add up to."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import comb
from numbers import Rational
from typing import Any

from ..validation import integer, nonnegative, positive

MAX_Q = 50  # the sum (3.20) has about q³/12 terms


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
    i, j : int
        The numbers of i- and of j-identifications.
    b : int
        The number of cycles of length 2.

    Examples
    --------
    >>> count_admissible(4, 1, 1, 2)
    16
    """
    q = integer("q", q)
    i, j, b = integer("i", i, least=0), integer("j", j, least=0), integer("b", b, least=0)
    c = i + j + 1
    if b < c < q:
        return comb(q, i) * comb(q, j) * comb(c, b) * comb(q - c - 1, c - b - 1) // c
    if b == c == q:
        return comb(q, i) * comb(q, j) // q
    return 0


def limit_moment(q: int, theta1: Any, theta2: Any, phi: Any, psi: Any) -> Any:
    """The limit of E tr M^q / n₁, equation (3.20), for 0 ≤ q ≤ 50.

    ::

        m_q = Σ A(q, I_i, I_j, b) θ₁^b θ₂^(q−b) ψ^(I_i+1−q) φ^I_j

    Integers and fractions give an exact `Fraction`, floats give the float nearest to the exact
    sum, and SymPy symbols give a polynomial in θ₁, θ₂, φ and 1/ψ.

    Examples
    --------
    >>> limit_moment(2, 3, 1, Fraction(1, 2), 2)
    Fraction(47, 4)
    >>> import sympy
    >>> limit_moment(2, *sympy.symbols("theta1 theta2 phi psi"))
    phi*theta1**2/psi + theta1**2 + theta2**2/psi
    """
    q = integer("q", q, least=0)
    if q > MAX_Q:
        raise ValueError(f"q={q} gives too many terms to add up: use q ≤ {MAX_Q}")
    given = {"theta1": theta1, "theta2": theta2, "phi": phi, "psi": psi}
    known = {
        name: (nonnegative if name == "theta2" else positive)(name, value)
        for name, value in given.items()
        if not getattr(value, "free_symbols", None)
    }
    if known.get("theta2", 0) > known.get("theta1", float("inf")):
        raise ValueError(f"theta2 must be at most theta1={theta1}, got {theta2}")
    # A negative power of an int is a float, and a positive power of a NumPy int wraps around.
    exact = {
        name: Fraction(int(value.numerator), int(value.denominator))
        for name, value in given.items()
        if isinstance(value, Rational)
    }
    if len(known) < len(given):
        import sympy

        return sympy.Add(*_terms(q, **given | exact))  # `sum` would sort again after each term
    # Floats too are summed exactly: a power of ψ can overflow where the moment does not.
    total = sum(_terms(q, **{name: Fraction(value) for name, value in known.items()} | exact))
    return total if len(exact) == len(given) else float(total)


def _terms(q: int, theta1: Any, theta2: Any, phi: Any, psi: Any) -> Iterator[Any]:
    if q == 0:
        yield theta1**0
    cycles = [theta1**b * theta2 ** (q - b) for b in range(q + 1)]
    for i in range(q):
        for j in range(q - i):
            ratios = psi ** (i + 1 - q) * phi**j
            for b in range(i + j + 2):
                if count := count_admissible(q, i, j, b):
                    yield count * cycles[b] * ratios
