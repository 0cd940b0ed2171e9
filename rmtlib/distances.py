"""Distances between a sample of eigenvalues and a law that may have an atom."""

import numpy as np
from numpy.typing import ArrayLike

from .laws.base import Law
from .validation import Floats, as_numbers


def ks_distance(eigenvalues: ArrayLike, law: Law) -> float:
    """The Kolmogorov–Smirnov distance sup |Fₙ(x) − F(x)|.

    Eigenvalues are dependent, so this is a distance and has no p-value. If the law has an atom,
    eigenvalues that differ from 0 by rounding alone count as 0.

    Parameters
    ----------
    eigenvalues : array_like
        In any order. Several draws, one a row, are pooled.
    law : Law
    """
    sample = checked_sample(eigenvalues, law)
    if law.atom:
        sample = _snap_to_atom(sample, eigenvalues, law)
    x, counts = np.unique(sample, return_counts=True)
    steps = np.append(0, np.cumsum(counts)) / counts.sum()
    at = law.cdf(x)
    before = at - law.atom * (x == 0)
    return float(max(abs(steps[1:] - at).max(), abs(steps[:-1] - before).max()))


def wasserstein_distance(eigenvalues: ArrayLike, law: Law) -> float:
    """The Wasserstein distance ∫ |Fₙ(x) − F(x)| dx, to about 10⁻⁷ of the mean of the law.

    It is in the units of the eigenvalues and, unlike `ks_distance`, it feels an outlier.

    Parameters
    ----------
    eigenvalues : array_like
        In any order. Several draws, one a row, are pooled.
    law : Law
    """
    sample = checked_sample(eigenvalues, law)
    nodes, levels = _broken_line(law)
    x = np.union1d(sample, nodes)
    steps = np.searchsorted(sample, x[:-1], side="right") / sample.size
    F = np.interp(x, nodes, levels)
    # Between neighbouring points F − Fₙ is linear, from `start` to `end`.
    start, end = np.where(x[:-1] < 0, 0, [F[:-1], F[1:]]) - steps
    height = abs(start) + abs(end)
    crossing = start * end < 0
    height[crossing] = (start**2 + end**2)[crossing] / height[crossing]
    return float(height @ np.diff(x) / 2)


def checked_sample(eigenvalues: ArrayLike, law: Law) -> Floats:
    """The eigenvalues, pooled and sorted, once they and the law have been checked."""
    if not isinstance(law, Law):
        raise ValueError(f"law must be a law, such as model.law(), not a {type(law).__name__}")
    sample = np.sort(as_numbers("eigenvalues", eigenvalues), axis=None)
    if not sample.size:
        raise ValueError("eigenvalues is empty: give at least one")
    if not (finite := np.isfinite(sample)).all():
        raise ValueError(f"eigenvalues must all be finite, but one is {sample[~finite][0]}")
    return sample


def _snap_to_atom(x: Floats, eigenvalues: ArrayLike, law: Law) -> Floats:
    """Zero the values that a solver leaves on either side of 0, short of the lowest bulk."""
    single = np.asarray(eigenvalues).dtype == np.float32
    noise = 32 * float(np.finfo(np.float32 if single else float).eps) * abs(x).max()
    return np.where((abs(x) <= noise) & (x <= (law.intervals[0][0] / 2 or noise)), 0.0, x)


def _broken_line(law: Law) -> tuple[Floats, Floats]:
    """Points (x, F(x)) from x = 0 on, with cells halved until joining them up loses no area."""
    x = np.union1d([0.0], [np.linspace(low, high, 8) for low, high in law.intervals])
    F = law.cdf(x)
    rough = np.arange(x.size - 1)
    while rough.size:
        middle = (x[rough] + x[rough + 1]) / 2
        level = law.cdf(middle)
        area = abs(level - (F[rough] + F[rough + 1]) / 2) * (x[rough + 1] - x[rough])
        x, F = np.insert(x, rough + 1, middle), np.insert(F, rough + 1, level)
        halved = (rough + np.arange(rough.size))[area > 1e-10 * law.mean()]
        rough = np.union1d(halved, halved + 1)
    return x, F
