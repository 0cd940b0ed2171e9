"""The library's root finders: bisection, Newton's method, and eigenvalues for polynomials.

SciPy's `optimize.elementwise` takes neither complex nor decimal unknowns, and most of ours are one
or the other. Importing it for the rest would take a hundred times as long as building a law.
"""

from collections.abc import Callable
from decimal import Decimal, getcontext
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .validation import Complexes, Flags, Floats, Indices

Improve: TypeAlias = Callable[[NDArray[Any], Indices], tuple[NDArray[Any], Flags]]

_MOST_DECIMAL_STEPS = 2000  # bisection alone gains 600 digits in as many


def bisect(
    before: Callable[[Floats], Flags], low: ArrayLike, high: ArrayLike, probes: int = 1
) -> tuple[Floats, Floats]:
    """Narrow brackets of non-negative numbers to the adjacent floats that enclose a root.

    Floats are ordered like the integers that have the same bits. So those integers are bisected,
    which takes at most 64 rounds at any scale.

    Parameters
    ----------
    before : callable
        Takes trial points of shape (probes, n), one column for each bracket, and says of each
        point whether it lies to the left of that bracket's root.
    low : array_like of shape (n,)
        The left ends of the brackets.
    high : array_like of shape (n,)
        The right ends.
    probes : int
        The number of trial points in each bracket and round. More of them make fewer rounds,
        which is quicker if n is small.

    Returns
    -------
    tuple of two ndarrays of shape (n,)
        The last float before each root, and the next float after that one.

    Examples
    --------
    >>> bisect(lambda x: x * x < [4, 9], [0, 0], [10, 10])[1]
    array([2., 3.])
    """
    left, right = (np.array(end, dtype=float).view(np.int64) for end in (low, high))
    shares = np.arange(1, probes + 1)[:, None] / (probes + 1)
    columns = np.arange(left.size)
    while (right - left > 1).any():
        trials = left + ((right - left) * shares).astype(np.int64)
        passed = leading(before(trials.view(float)))
        points = np.vstack([left, trials, right])
        left, right = points[passed, columns], points[passed + 1, columns]
    return left.view(float), right.view(float)


@np.errstate(all="ignore")  # a wild step gives NaN, which counts as a failure
def newton(improve: Improve, guess: NDArray[Any], steps: int) -> tuple[NDArray[Any], Flags]:
    """Repeat a Newton step on many equations, and drop each one as it converges or fails.

    Parameters
    ----------
    improve : callable
        ``improve(x, rows)`` makes one step from the values x of the equations with these indices.
        It returns the new values, and whether each has converged. To give an equation up, it
        returns NaN for it.
    guess : ndarray of shape (n,) or (n, k)
        The starting values, real or complex: one row for each equation, or system of k equations.
    steps : int
        The largest number of steps.

    Returns
    -------
    tuple of two ndarrays
        The last values, and whether each row converged.

    Examples
    --------
    >>> squares = np.array([4.0, 9.0])
    >>> def improve(x, rows):
    ...     step = (x * x - squares[rows]) / (2 * x)
    ...     return x - step, abs(step) < 1e-9
    >>> newton(improve, np.ones(2), steps=10)
    (array([2., 3.]), array([ True,  True]))
    """
    x, converged = guess.copy(), np.zeros(len(guess), dtype=bool)
    rows = np.arange(len(guess))
    for _ in range(steps):
        if not rows.size:
            break
        better, done = improve(x[rows], rows)
        x[rows], converged[rows] = better, done
        failed = np.isnan(better).reshape(rows.size, -1).any(axis=1)
        rows = rows[~(done | failed)]
    return x, converged


def decimal_root(
    examine: Callable[[Decimal], tuple[bool, Decimal | None]], low: Decimal, high: Decimal
) -> Decimal:
    """One root in decimal arithmetic: by Newton's steps where they help, and else by bisection.

    Parameters
    ----------
    examine : callable
        Says of a point x whether it lies to the left of the root, and gives Newton's step
        f(x)/f′(x), or None if there is none.
    low : Decimal
        The left end of a bracket that holds the root.
    high : Decimal
        The right end.

    Returns
    -------
    Decimal
        The root, to two thirds of the current context's digits. If bisection alone found it, this
        is a point just to its left.
    """
    tolerance = Decimal(10) ** (-getcontext().prec // 3)  # a step this small leaves its square
    x = (low + high) / 2
    for _ in range(_MOST_DECIMAL_STEPS):
        if high - low <= tolerance * tolerance * abs(x):
            return low
        before, step = examine(x)
        if step is not None and abs(step) <= tolerance * abs(x):
            return x - step
        low, high = (x, high) if before else (low, x)
        x = x - step if step is not None and low < x - step < high else (low + high) / 2
    raise RuntimeError("an edge of the spectrum was not found")


def companion_roots(coefficients: NDArray[Any]) -> Complexes:
    """The roots of many polynomials at once, as the eigenvalues of their companion matrices.

    Parameters
    ----------
    coefficients : ndarray of shape (n, degree + 1)
        One polynomial a row, highest degree first.

    Returns
    -------
    ndarray of shape (n, degree)
        In no order.
    """
    count, degree = len(coefficients), coefficients.shape[1] - 1
    matrices = np.tile(np.eye(degree, k=-1, dtype=coefficients.dtype), (count, 1, 1))
    matrices[:, 0] = -coefficients[:, 1:] / coefficients[:, :1]
    return np.linalg.eigvals(matrices).astype(complex)


def leading(flags: Flags) -> Any:
    """How many rows of `flags` are true before the first false one, in each column.

    Parameters
    ----------
    flags : ndarray of bool
        The count runs along its first axis.

    Returns
    -------
    int or ndarray
    """
    return np.logical_and.accumulate(flags).sum(axis=0)
