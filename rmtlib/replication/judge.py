"""One way to judge a random measurement against a limit.

We draw at the reader's sizes and at a quarter of them, and take the noise from the differences
between draws. A limit *fits* if the error is not visible, and is within the noise or shrinks with
size. It **holds** if it fits and no rival does. It **fails** only if the draws have settled
somewhere else: the error does not shrink, and is several times what the draws still move with
size, also at larger sizes. Anything else is **inconclusive**.

Ready draws have no size to vary, so a miss cannot be blamed on the limit. They hold if the error
is not visible and the rivals are rejected, and are otherwise inconclusive.
"""

import itertools
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..distances import ks_distance
from ..laws.base import Law
from ..model import Model
from ..rounding import null_as_zero
from ..validation import Floats, Seed, generator, integer
from ._format import margin, show, two_numbers
from ._records import FAILS, HOLDS, INCONCLUSIVE

VISIBLE = 0.05  # a KS distance above this shows in a histogram, so it never holds
SMALLER = 4  # the sizes are compared with this fraction of them, drawn this many times as often
SHRINKS = 0.7  # what is left of an error that falls like n^(−1/4); we expect n^(−1/2) or faster
STILL_TO_GO = 3  # an error that falls like n^(−1/4) or faster is under 3 times its last step
STRETCH = 1.5  # the rival that every spectrum meets is its own law, stretched by this factor
TENTH = 0.1  # the rivals that every number meets are this much higher and lower
LARGEST = 4000  # sizes are doubled, twice at most, while none passes this: a draw takes seconds
CHANCE = 1e-3  # how often noise alone may take a mean past its bound

_IN_SIGHT = "the error or the noise is visible"

Distance: TypeAlias = Callable[[Floats], float]  # from pooled spectra to one candidate limit
Sizes: TypeAlias = Mapping[str, int | Sequence[int]]


class Finding(NamedTuple):
    """An outcome, with its numbers as text."""

    outcome: str
    summary: str  # the two numbers to compare
    details: str  # all the numbers, with their noise and the tolerance
    doubt: str = ""  # why it is inconclusive
    distance: float | None = None  # the KS distance, if a spectrum was judged


_UNTESTABLE = Finding(INCONCLUSIVE, "predicted inf", "", "no draws can confirm an infinite value")


class Draws:
    """Independent draws at any multiple of the reader's sizes, one a row, each made once.

    `source` is a `Model`, a function of a scale and a seed, or an array of ready draws.
    `scales` are the multiples that may be tried before a limit is accused.
    """

    def __init__(self, source: Any, count: int, rng: Seed, scales: Sequence[int]) -> None:
        self.ready = not (callable(source) or isinstance(source, Model))
        self.count = integer("the number of draws", len(source) if self.ready else count, least=2)
        self.source, self.scales, self.at = source, scales, cache(self._at)
        self.root = int(generator(rng).integers(2**63))

    def _at(self, scale: float) -> Floats:
        if self.ready:
            return values_of(self.source)
        count = self.count * SMALLER if scale < 1 else self.count
        seeds = np.random.SeedSequence([self.root, round(scale * SMALLER)]).generate_state(count)
        if callable(self.source):
            return values_of([self.source(scale, seed) for seed in seeds.tolist()])
        m, *widths = scaled(scale, self.source.m, *self.source.widths)
        # The reader's own model has given its warnings already.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            model = replace(self.source, widths=widths, m=m)
        return np.array([model.eigenvalues(seed) for seed in seeds.tolist()])

    def remark(self, smaller: str) -> str:
        """What the details add about the draws at the smaller sizes, if there are any."""
        return "" if self.ready else f" ({smaller} at a quarter of the size)"


@dataclass(frozen=True)
class _Reading:
    """How far draws are from a candidate limit. Fields are numbers, or arrays of one shape."""

    error: Any
    before: Any  # the error at the smaller sizes
    noise: Any  # the error that chance alone can give
    moved: Any  # how far the draws moved from the smaller sizes to these
    invisible: Any  # whether the error and the scatter are both too small to see
    at_rest: Any  # whether the draws are steady enough to accuse the limit

    @property
    def converging(self) -> bool:
        """Whether each visible error shrinks, and each other one shrinks or is only noise."""
        shrinks = self.error <= SHRINKS * self.before
        return bool(np.all(shrinks | (self.invisible & (self.error <= self.noise))))

    @property
    def settled_elsewhere(self) -> bool:
        return bool(np.any(self.at_rest & (self.error > STILL_TO_GO * self.moved + self.noise)))


def scaled(scale: float, *sizes: int) -> list[int]:
    """Sizes multiplied by one factor, for the draws that a judge asks for.

    Parameters
    ----------
    scale : float
        The factor.
    *sizes : int
        The sizes at scale 1.

    Returns
    -------
    list of int
        The nearest whole sizes, each 1 or above.

    Examples
    --------
    >>> scaled(0.25, 240, 900, 1)
    [60, 225, 1]
    """
    return [max(1, round(scale * size)) for size in sizes]


def values_of(values: Any) -> Any:
    """An array of floats, or of complex numbers if there are any. It must not be empty."""
    array = np.asarray(values)
    if array.size == 0:
        raise ValueError("a check needs at least one value: an empty one could not fail")
    return array.astype(complex if np.iscomplexobj(array) else float)


def spectrum(law: Law, rivals: Mapping[str, Law], draws: Draws) -> Finding:
    """Judge spectra by their KS distance to a law, and to each rival that is not the law itself."""
    if not (miss := density_error(law)) <= VISIBLE:
        summary = f"the density is off by {miss:.0%}, which must be below {VISIBLE:.0%}"
        return Finding(FAILS, summary, summary)

    distances = {"the law stretched by half": _distance_to(law, STRETCH)}
    if rivals:
        count = 500  # quantiles, whose distance to their own law is 1/(2·count)
        quantiles = law.ppf((np.arange(count) + 0.5) / count)
        for name, rival in rivals.items():
            if _distance_to(rival)(quantiles) > 1 / count:
                distances[name] = _distance_to(rival)
    return _judge_spectra("law", _distance_to(law), distances, draws)


def density(x: Floats, y: Floats, per_decade: bool, draws: Draws) -> Finding:
    """Judge spectra by the largest gap between a curve's area and the eigenvalues' fraction."""
    if x.ndim != 1 or x.shape != y.shape or not np.all(np.diff(x) > 0):
        raise ValueError("x must be ascending, with one height in y for each of its points")
    widths = np.diff(np.log10(x) if per_decade else x)
    area = np.cumsum(widths * (y[:-1] + y[1:]) / 2)

    def distance(spectra: Floats, height: float = 1) -> float:
        if np.isnan(spectra).any():  # Sorting would hide them beyond the end of the curve.
            return np.nan
        below = _fraction_below(spectra, x)
        return float(abs(below[1:] - below[0] - height * area).max())

    rivals = {"the curve raised by half": partial(distance, height=STRETCH)}
    return _judge_spectra("curve", distance, rivals, draws)


def density_error(law: Law) -> float:
    """The mean relative gap between a law's density and the slope of its distribution function."""
    # Irrational levels, since bulks end at rational ones, and there the cdf has no slope to take.
    levels = (np.arange(20) + 0.5**0.5) / 20
    x = law.ppf(law.atom + (1 - law.atom) * levels)
    step = 1e-4 * np.minimum(x, np.ptp(x))
    slope = (law.cdf(x + step) - law.cdf(x - step)) / (2 * step)
    # The points are quantiles, so each stands for an equal part of the mass.
    rising = slope > 0
    return np.mean(abs(law.pdf(x[rising]) / slope[rising] - 1))


def _judge_spectra(
    noun: str, truth: Distance, rivals: Mapping[str, Distance], draws: Draws
) -> Finding:
    """Judge spectra against a law or a curve, as `noun` says, and against wrong ones by name."""

    @cache
    def read(distance: Distance, scale: int) -> _Reading:
        here, smaller = draws.at(scale), draws.at(scale / SMALLER)
        error = distance(here)
        noise = np.mean([_between(a, b) for a, b in itertools.pairwise(here)])
        # On ready draws, a rival is also rejected if it misses by twice the truth and the noise.
        bound = min(VISIBLE, 2 * np.maximum(truth(here), noise)) if draws.ready else VISIBLE
        return _Reading(
            error=error,
            before=distance(smaller),
            noise=noise,
            moved=_between(here, smaller),
            invisible=np.maximum(error, noise) <= bound,
            # Under a large atom the bulks can run far while the whole law hardly moves.
            at_rest=_between(_bulks(here), _bulks(smaller)) <= VISIBLE,
        )

    if draws.at(1).ndim != 2:
        raise ValueError("the noise is measured between spectra: give two or more, one a row")
    outcome, doubt = _decide(read, truth, rivals, draws)
    here = read(truth, 1)
    misses = {name: read(rival, 1).error for name, rival in rivals.items()}
    error, nearest = _short(here.error), _short(min(misses.values()))
    controls = ", ".join(f"KS {_short(miss)} to {name}" for name, miss in misses.items())
    return Finding(
        outcome,
        f"it is off by {error}, and a wrong {noun} by {nearest}",
        f"KS {error}{draws.remark(_short(here.before))}; noise {_short(here.noise)}; {controls}",
        doubt,
        here.error,
    )


def limit(
    predicted: Floats, rivals: Mapping[str, Any], rtol: float, atol: float, draws: Draws
) -> Finding:
    """Judge numbers against their predicted limit."""
    if np.isinf(predicted).any():
        return _UNTESTABLE
    visible = atol + rtol * abs(predicted)

    def read(value: Floats, scale: int) -> _Reading:
        here, smaller = draws.at(scale), draws.at(scale / SMALLER).mean(axis=0)
        mean, standard_error = here.mean(axis=0), _standard_error(here)
        error, moved = abs(mean - value), abs(mean - smaller)
        noise = _student(here, CHANCE) * standard_error + _rounding(abs(value) + visible)
        invisible = np.maximum(error, 2 * standard_error) <= visible
        # A small bias can stand still for a while, as two of its terms cancel.
        at_rest = (moved <= visible + 2 * standard_error) & (error > visible)
        # In an error too small to see, noise can hide the shrinking.
        before = abs(smaller - value) + invisible * 2 * standard_error
        return _Reading(error, before, noise, moved, invisible, at_rest)

    # A test must reject these two wrong values, or its holding says little.
    step = np.maximum(TENTH * abs(predicted), 3 * atol)
    others = {"a higher value": predicted + step, "a lower value": predicted - step}
    others |= {name: x for name, x in rivals.items() if not np.allclose(x, predicted, atol=0)}
    outcome, doubt = _decide(read, predicted, others, draws)
    smaller = show(draws.at(1 / SMALLER).mean(axis=0), digits=3)
    measured = _with_error(draws.at(1)) + draws.remark(smaller)
    summary = two_numbers(draws.at(1).mean(axis=0), predicted, visible)
    details = f"measured {measured}, predicted {show(predicted)} (within {margin(rtol, atol)})"
    return Finding(outcome, summary, details, doubt)


def mean(samples: Floats, exact: Floats, rival: Floats, deviation: Floats) -> Finding:
    """Judge the mean of independent draws against an exact expectation at the same size."""
    if np.isinf(exact).any():
        return _UNTESTABLE
    count, centre = integer("the number of draws", len(samples), least=2), samples.mean(axis=0)
    standard_error = np.maximum(_standard_error(samples), deviation / np.sqrt(count))
    # Here passing the bound is an accusation, with no second look, so it must be much rarer.
    width = _student(samples, CHANCE**2)
    noise = width * standard_error + _rounding(exact)
    off = ~(abs(centre - exact) <= noise)
    if np.any(off & ~_too_skewed(samples)):
        outcome, doubt = FAILS, ""
    elif np.any(off):
        outcome, doubt = INCONCLUSIVE, "a few large draws decide the mean"
    elif not np.any(abs(centre - rival) > noise):
        outcome, doubt = INCONCLUSIVE, f"the test cannot reject the wrong value {show(rival)}"
    else:
        outcome, doubt = HOLDS, ""
    tolerance = f"within {width:.1f} standard errors; rival {show(rival)}"
    details = f"measured {_with_error(samples)}, predicted {show(exact)} ({tolerance})"
    return Finding(outcome, two_numbers(centre, exact, noise), details, doubt)


def advice(sizes: Sizes) -> str:
    """Which sizes to raise.

    Raising one size alone changes the law, and can make the fit worse, so as a rule all must grow.
    The exception is a small n₀: the laws of a layer need n₀² far above min(n₁, m).
    """
    names = sorted(sizes, key=lambda name: np.min(sizes[name]))
    if len(names) == 1:
        return f"raise {names[0]}"
    if names[0] == "n0" and np.min(sizes["n0"]) ** 2 < 10 * np.min(sizes[names[1]]):
        return "raise n0"
    return f"raise {', '.join(names[:-1])} and {names[-1]} together"


def _decide(
    read: Callable[[Any, int], _Reading], truth: Any, rivals: Mapping[str, Any], draws: Draws
) -> tuple[str, str]:
    """The outcome, and the doubt if there is one. `read` takes a candidate limit and a scale."""
    here = read(truth, 1)

    def fits(reading: _Reading) -> bool:
        return bool(np.all(reading.invisible)) and (draws.ready or reading.converging)

    if np.isnan(here.error).any():
        return FAILS, ""
    if fits(here):
        near = " or ".join(name for name, rival in rivals.items() if fits(read(rival, 1)))
        return (INCONCLUSIVE, f"the test cannot reject {near}") if near else (HOLDS, "")
    if draws.ready:
        return INCONCLUSIVE, _IN_SIGHT
    if here.converging:
        return INCONCLUSIVE, f"{_IN_SIGHT}, but falls with size"
    for scale in draws.scales or [1]:
        larger = read(truth, scale)
        if larger.converging:
            return INCONCLUSIVE, f"the error falls only from {scale} times these sizes"
        if larger.settled_elsewhere:
            return FAILS, ""
    if np.all(larger.error <= larger.noise):
        return INCONCLUSIVE, "the draws scatter as much as they miss"
    return INCONCLUSIVE, "the draws have not settled at these sizes"


def _distance_to(law: Law, stretch: float = 1) -> Distance:
    # A wrong law must get a distance, even if it looks like a slip that `ks_distance` refuses.
    return lambda spectra: ks_distance(spectra / stretch, law, as_given=True)


def _between(first: Floats, second: Floats) -> float:
    """The KS distance between two samples."""
    if not (first.size and second.size):
        return 1.0
    x = np.append(null_as_zero(first), null_as_zero(second))
    return abs(_fraction_below(first, x) - _fraction_below(second, x)).max()


def _fraction_below(spectra: Floats, x: Floats) -> Floats:
    """The distribution function of the pooled spectra, at the points x."""
    return np.sort(null_as_zero(spectra), axis=None).searchsorted(x, "right") / spectra.size


def _bulks(spectra: Floats) -> Floats:
    return spectra[null_as_zero(spectra) != 0]


def _rounding(value: Any) -> Any:
    """What a long computation in float64 may lose."""
    return 1e-13 * abs(value)


def _standard_error(samples: Floats) -> Floats:
    return samples.std(axis=0, ddof=1) / np.sqrt(len(samples))


def _student(samples: Floats, chance: float) -> float:
    """The number of standard errors that some entry of the mean passes with this chance."""
    from scipy.special import stdtrit

    return float(-stdtrit(len(samples) - 1, chance / (2 * samples[0].size)))


def _too_skewed(samples: Floats) -> Any:
    """Whether a mean is too far from normal for Student's bound: under 25·skewness² draws."""
    centred = samples - samples.mean(axis=0)
    variance, third = np.mean(centred**2, axis=0), np.mean(centred**3, axis=0)
    return len(samples) * variance**3 < 25 * third**2


def _with_error(samples: Floats) -> str:
    centre = samples.mean(axis=0)
    error = np.where(_standard_error(samples) > _rounding(centre), _standard_error(samples), 0)
    return f"{show(centre)} ± {_short(error)}"


def _short(values: Any) -> str:
    return show(values, digits=2)
