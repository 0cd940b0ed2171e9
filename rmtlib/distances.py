"""Distances between a sample of eigenvalues and a law that may have an atom."""

import numpy as np
from numpy.typing import ArrayLike

from .laws.base import Law
from .rounding import rounding_level
from .validation import SINGLE_EPS, Floats, as_numbers, flag

_VISIBLE = 0.02  # a fraction of the spectrum that matters in a distance


def ks_distance(eigenvalues: ArrayLike, law: Law, *, as_given: bool = False) -> float:
    """The Kolmogorov–Smirnov distance ``sup |Fₙ(x) − F(x)|``.

    Eigenvalues are dependent, so this is a distance and has no p-value. Those that differ from 0
    by rounding alone count as 0: up to 4e-15 of the largest, or 2e-6 if the values show single
    precision (see `rmtlib.rounding.rounding_level`). If the law has a bulk that close to 0, the
    sample's zeros may stand for that part of the bulk, since rounding cannot tell the two apart.

    Parameters
    ----------
    eigenvalues : array_like
        In any order, with the null ones. Several draws, one a row, are pooled, and masked
        values are left out.
    law : Law
        The law whose distribution function is F.
    as_given : bool
        Measure the distance even if the sample looks like a slip in the count of its zeros.

    Returns
    -------
    float
        From 0 to 1.

    Raises
    ------
    ValueError
        If the sample follows the law but for its number of zeros, as squared singular values do,
        or if it is a matrix and not its eigenvalues.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> Y = np.random.default_rng(0).standard_normal((400, 200))
    >>> ks_distance(np.linalg.eigvalsh(Y @ Y.T / 200), rmt.MarchenkoPastur(2)) < 0.02
    True
    """
    sample, level = checked_sample(eigenvalues, law, as_given)
    x, counts = np.unique(sample, return_counts=True)
    steps = np.append(0, np.cumsum(counts)) / counts.sum()  # Fₙ before and after each x
    at, is_null = law.cdf(x), x == law.atom_at
    before = at - law.atom * is_null
    at[is_null] = np.clip(steps[1:][is_null], law.atom, law.cdf(law.atom_at + level))
    return float(max(abs(steps[1:] - at).max(), abs(steps[:-1] - before).max()))


def wasserstein_distance(eigenvalues: ArrayLike, law: Law, *, as_given: bool = False) -> float:
    """The Wasserstein distance ``∫ |Fₙ(x) − F(x)| dx``, to about 10⁻⁷ of the mean of the law.

    Unlike `ks_distance`, it feels an outlier. It treats null eigenvalues in the same way, and
    refuses the same slips.

    Parameters
    ----------
    eigenvalues : array_like
        In any order, with the null ones. Several draws, one a row, are pooled, and masked
        values are left out.
    law : Law
        The law whose distribution function is F.
    as_given : bool
        Measure the distance even if the sample looks like a slip in the count of its zeros.

    Returns
    -------
    float
        In the units of the eigenvalues.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> round(wasserstein_distance([10.0], rmt.MarchenkoPastur(0.5)), 4)  # 10 less the mean
    9.0
    """
    sample, _ = checked_sample(eigenvalues, law, as_given)
    nodes, levels = _broken_line(law)
    # Cut also where F meets a level of Fₙ. Between two cuts, Fₙ − F is then linear and of one sign.
    crossings = np.interp(np.arange(sample.size) / sample.size, levels, nodes)
    cuts = np.unique(np.r_[sample, nodes, crossings])
    middles = (cuts[:-1] + cuts[1:]) / 2
    gaps = sample.searchsorted(middles) / sample.size - np.interp(middles, nodes, levels, left=0)
    return float(abs(gaps) @ np.diff(cuts))


def real_eigenvalues(name: str, values: ArrayLike) -> Floats:
    """Turn eigenvalues into floats, without the imaginary rounding that ``eigvals`` leaves.

    Parameters
    ----------
    name : str
        What a refusal calls them.
    values : array_like
        Real numbers, or complex numbers that are real but for rounding.

    Returns
    -------
    ndarray
        Of the same shape, with NaN for each masked value.
    """
    numbers = as_numbers(name, values, complex)
    if abs(numbers.imag).max(initial=0) > 100 * SINGLE_EPS * abs(numbers.real).max(initial=0):
        raise ValueError(f"{name} must be real: use np.linalg.eigvalsh, on a symmetric matrix")
    return numbers.real


def refuse_the_matrix_itself(array: Floats) -> None:
    """Refuse a symmetric matrix, which was surely given in place of its eigenvalues.

    Parameters
    ----------
    array : ndarray
        What a user gave as several spectra, or as features.
    """
    is_square = array.ndim == 2 and 1 < len(array) == array.shape[1] and array.dtype.kind in "iuf"
    varies = is_square and (array != array[0]).any()
    if varies and abs(array - array.T).max() <= 100 * SINGLE_EPS * abs(array).max():
        raise ValueError("eigenvalues is a symmetric matrix M: give np.linalg.eigvalsh(M) instead")


def checked_sample(eigenvalues: ArrayLike, law: Law, as_given: bool) -> tuple[Floats, float]:
    """Prepare eigenvalues for a comparison with a law, and refuse the usual slips.

    Parameters
    ----------
    eigenvalues : array_like
        One spectrum or several.
    law : Law
        The law that they are to be compared with.
    as_given : bool
        Whether to accept a count of zeros that looks like a slip.

    Returns
    -------
    sample : ndarray
        Pooled and ascending, without masked values, the null ones exactly 0.
    level : float
        The level up to which rounding may have made zeros.
    """
    if not isinstance(law, Law):
        raise ValueError(f"law must be a law, such as model.law(), not a {type(law).__name__}")
    given = real_eigenvalues("eigenvalues", eigenvalues)
    raw = np.sort(given[~np.ma.getmaskarray(np.ma.asarray(eigenvalues))])
    if not raw.size:
        raise ValueError("eigenvalues is empty, or all masked: give at least one")
    if not (finite := np.isfinite(raw)).all():
        raise ValueError(f"eigenvalues must all be finite, but one is {raw[~finite][0]}")
    refuse_the_matrix_itself(given)
    if given.ndim > 1 and raw[0] < -_VISIBLE * raw[-1]:
        raise ValueError(
            f"eigenvalues is a table that holds {raw[0]:.3g}, so its rows are no spectra: for the "
            "features Y, give np.linalg.eigvalsh(Y @ Y.T / m)"
        )
    level = rounding_level(raw)
    sample = _snap_to_atom(raw, law, level)
    if not flag("as_given", as_given):
        _refuse_unrounded_zeros(sample, law)
        _refuse_miscounted_zeros(sample, law)
    return sample, level


def _snap_to_atom(x: Floats, law: Law, level: float) -> Floats:
    """Move to the atom those of the ascending eigenvalues x that only rounding keeps from it."""
    gap = x - law.atom_at
    within_rounding = abs(gap) <= level
    # A small eigenvalue where the law has a bulk may be a true one. It is moved only if the atom
    # is not yet full, or if an eigenvalue below the atom shows an error as large.
    below_the_bulks = gap <= (law.intervals[0][0] - law.atom_at) / 2
    in_the_atom = np.arange(x.size) < round(law.atom * x.size)
    proven_error = gap <= -gap[within_rounding].min(initial=0)
    return np.where(
        within_rounding & (below_the_bulks | in_the_atom | proven_error), law.atom_at, x
    )


def _refuse_unrounded_zeros(sample: Floats, law: Law) -> None:
    """Refuse tiny positive values that would fill the atom, but show no sign of rounding."""
    reach = min(rounding_level(sample, np.float32), law.intervals[0][0] / 2)
    tiny = np.mean((sample > 0) & (sample <= reach))
    if tiny > _VISIBLE and abs(np.mean(sample == 0) + tiny - law.atom) < _VISIBLE:
        raise ValueError(
            f"{tiny:.0%} of the eigenvalues are positive but below {reach:.0e}, and would fill the "
            "law's atom. If they come from float32, set them to 0; if they are true, pass "
            "as_given=True to the distance"
        )


def _refuse_miscounted_zeros(sample: Floats, law: Law) -> None:
    """Refuse a sample that has the law's bulks, but no zeros or the zeros of its companion."""
    positive = sample[sample > 0]
    zeros, mass = 1 - positive.size / sample.size, float(law.sf(0))
    mismatch = abs(zeros - (1 - mass))
    if mismatch < _VISIBLE or positive.size < 10:  # Fewer values would fit many a law.
        return
    as_companion = abs(zeros - law.companion().atom) < mismatch / 10
    if zeros and not as_companion:
        return
    # A wrong law of the same model has the sample's mean, whereas a miscount rescales the mean.
    mean = np.minimum(positive, law.intervals[-1][1]).sum() / sample.size
    if abs(mean - law.mean() * (1 - zeros) / mass) > abs(mean - law.mean()) / 3:
        return
    ranks = (np.arange(positive.size, 0, -1) - 0.5) / positive.size
    if abs(law.sf(positive) / mass - ranks).max() > min(0.1, mismatch / 2):
        return
    advice = "compare them with law.companion()" if as_companion else "put the zeros back"
    raise ValueError(
        f"the non-zero eigenvalues follow the law's bulks, but {zeros:.0%} are 0 where the law has "
        f"an atom of {law.atom:.0%}. The law is that of YY*/m, zeros included: if these are "
        f"squared singular values, or the eigenvalues of Y*Y/m, {advice}. Otherwise pass "
        "as_given=True to the distance"
    )


def _broken_line(law: Law) -> tuple[Floats, Floats]:
    """Points (x, F(x)) over the support, with cells halved until joining them up loses no area."""
    x = np.union1d(law.support(), [np.linspace(low, high, 8) for low, high in law.intervals])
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
