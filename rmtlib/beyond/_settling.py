"""Repeat seeded draws or fits until their mean has settled, and hold a formula against it.

The *margin* of a mean is three standard errors. An estimate has settled once its margin is inside
what `Network` promises. A formula is confirmed if its miss and the margin together are inside it.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ..laws.base import Law
from ..model._forward import ForwardPass
from ..sampling import someone_is_watching
from ..validation import EPS, Floats

KS_ALLOWED = 0.035  # for a formula; 0.04 is promised, and F is compared only on a grid
TOP_PROMISED, ERROR_PROMISED = 0.15, 0.1
# These two margins must be smaller still: smoothing adds to KS, and errors have a long tail.
KS_MARGIN, ERROR_MARGIN = 0.03, 0.06

MOST_DRAWS = 4000  # by then the margin in KS is under 0.024, however the draws scatter
FEWEST_FITS = 12
_SEED = 0x5E77_1ED5_EED5  # no user's seed, so that the user's own draws are independent of ours
_MEDIAN_OVER_MEAN = math.sqrt(math.pi / 2)  # the ratio of their standard errors, for normal data


def settled_spectra(forward: ForwardPass, with_top: bool) -> Floats:
    """Draw ascending spectra, one a row, until their pooled distribution has settled.

    `with_top` says whether the largest eigenvalue matters too.
    """
    # A narrow layer needs many draws to fill a density, and to show its rare accidents.
    widths = np.array(forward.widths[1:])
    wanted = 5000 / widths.min()
    if with_top:  # its variance grows like Σ 1/n_l, and a few draws may hide that by chance
        wanted = max(wanted, 2500 * np.sum(1 / widths))
    fewest = int(np.clip(wanted, 4, 200))
    for spectra in _ever_more(lambda seed: forward.spectrum(seed, float), fewest, "draws"):
        _, F = _distributions(spectra)
        if margin(F).max() <= KS_MARGIN and (not with_top or _top_has_settled(spectra)):
            break
    return spectra


def spectra_confirm(law: Law, spectra: Floats, with_top: bool) -> bool:
    """Whether the law keeps the promise for these settled spectra."""
    x, F = _distributions(spectra)
    if np.max(abs(law.cdf(x) - F.mean(axis=0)) + margin(F)) > KS_ALLOWED:
        return False
    if not with_top:
        return True
    drawn, top_margin, level = _top(spectra)
    return abs(law.ppf(level) - drawn) <= (TOP_PROMISED - top_margin) * drawn


def settled_errors(fit: Callable[[int], Floats], mean_square: float) -> tuple[Floats, Floats]:
    """The means of the errors that `fit` gives for many seeds, and their relative margins.

    A margin above ERROR_MARGIN marks a mean that will not settle. Errors that are only the
    rounding of the targets' `mean_square` count as 0.
    """
    for errors in _ever_more(fit, FEWEST_FITS, "fits"):
        errors[errors < EPS * mean_square] = 0
        mean = errors.mean(axis=0)
        margins = margin(errors / np.where(mean > 0, mean, 1))  # divided first, or squares overflow
        needed = len(errors) * (margins / ERROR_MARGIN) ** 2  # fits, for each mean
        hopeless = (needed > 2 * MOST_DRAWS) & (len(errors) >= MOST_DRAWS / 10)
        if np.all((margins <= ERROR_MARGIN) | hopeless):
            break
    return mean, margins


def margin(values: Floats) -> Floats:
    """Three standard errors of the mean over the first axis."""
    return 3 * values.std(axis=0, ddof=1) / math.sqrt(len(values))


def _distributions(spectra: Floats) -> tuple[Floats, Floats]:
    """Points x that span the spectra, and each one's F(x) as a row."""
    x = np.quantile(spectra, np.linspace(0, 1, 401), method="lower")
    counts = [np.searchsorted(spectrum, x, side="right") for spectrum in spectra]
    return x, np.divide(counts, spectra.shape[1])


def _top(spectra: Floats) -> tuple[float, float, float]:
    """The median largest eigenvalue, its relative margin, and the level of F that it stands for."""
    tops = spectra[:, -1]
    logs = np.log(tops[tops > 0])
    top_margin = math.expm1(_MEDIAN_OVER_MEAN * margin(logs)) if logs.size > 1 else 0
    return np.median(tops), top_margin, 1 - 0.5 / spectra.shape[1]


def _top_has_settled(spectra: Floats) -> bool:
    # If draws differ much in scale, the second eigenvalues of some pass the largest of others.
    # That lifts the pooled top quantile, and leaves less of the promise to chance.
    median, top_margin, level = _top(spectra)
    lift = np.quantile(spectra, level, method="hazen") / median - 1 if median else 0
    return top_margin <= max(TOP_PROMISED - lift, TOP_PROMISED / 3)


def _ever_more(draw: Callable[[int], Floats], fewest: int, unit: str) -> Iterator[Floats]:
    """The results so far, one a row: `fewest` at first, then one or about 1% more each time."""
    from tqdm import tqdm

    results, next_look = [], fewest
    with tqdm(unit=f" {unit}", delay=2, leave=False, disable=not someone_is_watching()) as bar:
        for count in range(1, MOST_DRAWS + 1):
            results.append(draw(_SEED + count))
            bar.update()
            if count in (next_look, MOST_DRAWS):
                yield np.array(results)
                next_look += 1 + count // 100
