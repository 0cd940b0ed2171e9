"""Laws of the entries of W and X, standardised to mean 0 and variance 1."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from .roots import leading
from .validation import Floats

_TOLERANCE = 1e-7  # of a computed moment; SciPy integrates some variances only to 1e-8 itself
_QUAD = {"epsabs": 1e-12, "epsrel": 1e-12, "limit": 200, "full_output": 1}  # options of `quad`


@dataclass(frozen=True)
class EntryLaw:
    """A law of mean 0 and variance 1.

    Attributes
    ----------
    name : str
        For titles and messages.
    sample : callable
        ``sample(rng, shape)`` fills row after row, so rows may be drawn in any blocks.
    moment : callable
        ``moment(k)`` is E[entry^k] as a Fraction. It is exact for the named laws. For a
        `scipy.stats` law it is within about 1e-7 of the absolute moment, or raises `ValueError`.
    """

    name: str
    sample: Callable[[np.random.Generator, int | tuple[int, ...]], Floats] = field(repr=False)
    moment: Callable[[int], Fraction] = field(repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle a named law by its name, since its lambdas cannot be."""
        if NAMED.get(self.name) is self:
            return entry_law, (self.name,)
        return EntryLaw, (self.name, self.sample, self.moment)


EntryLike: TypeAlias = str | EntryLaw | Any  # Any: a frozen scipy.stats distribution


def normal_moment(k: int) -> int:
    """E Z^k for a standard normal Z: 1·3·…·(k − 1), or 0 if k is odd."""
    return 0 if k % 2 else math.prod(range(1, k, 2))


def _two_point(name: str, high: Fraction) -> EntryLaw:
    """The standardised law on `high` and −1/`high`."""
    p, low = 1 / (1 + high**2), -1 / high
    return EntryLaw(
        name,
        lambda rng, shape: np.where(rng.random(shape) < float(p), float(high), float(low)),
        lambda k: p * high**k + (1 - p) * low**k,
    )


_LAWS = (
    EntryLaw(
        "gaussian",
        lambda rng, shape: rng.standard_normal(shape),
        lambda k: Fraction(normal_moment(k)),
    ),
    _two_point("rademacher", Fraction(1)),
    EntryLaw(
        "uniform",
        lambda rng, shape: rng.uniform(-math.sqrt(3), math.sqrt(3), shape),
        lambda k: Fraction(0 if k % 2 else 3 ** (k // 2), k + 1),
    ),
    EntryLaw(
        "laplace",
        lambda rng, shape: rng.laplace(0, math.sqrt(0.5), shape),
        lambda k: Fraction(0 if k % 2 else math.factorial(k), 2 ** (k // 2)),
    ),
    _two_point("skewed", Fraction(3)),  # Bernoulli(0.1)
)
NAMED = {law.name: law for law in _LAWS}


def entry_law(spec: EntryLike, argument: str = "weights") -> EntryLaw:
    """The law that a name or a frozen `scipy.stats` distribution stands for.

    A distribution x is standardised to (x − E x)/√Var x, so its location and scale do not matter.

    Parameters
    ----------
    spec : str, frozen scipy.stats distribution or EntryLaw
        The names are "gaussian", "rademacher", "uniform", "laplace" and "skewed", which is
        Bernoulli(0.1). A distribution may be continuous or discrete, and needs a finite variance.
    argument : str
        What to call `spec` in a refusal.

    Returns
    -------
    EntryLaw

    Examples
    --------
    >>> entry_law("uniform").moment(4)
    Fraction(9, 5)
    >>> from scipy import stats
    >>> round(float(entry_law(stats.expon(scale=1e-9)).moment(6)), 6)
    265.0
    """
    if isinstance(spec, EntryLaw):
        return spec
    if isinstance(spec, str) and spec.strip().lower() in NAMED:
        return NAMED[spec.strip().lower()]
    if not (hasattr(spec, "dist") and hasattr(spec, "rvs")):
        raise ValueError(
            f"{argument} = {spec!r} is not an entry law: give a frozen scipy.stats distribution, "
            f"such as stats.t(9), or one of {', '.join(NAMED)}"
        )
    law = _Standardized(spec, argument)
    return EntryLaw(law.name, law.sample, law.moment)


class _Standardized:
    """The law of z = (x − E x)/√Var x, for x from `spec`, which was given as `argument`."""

    def __init__(self, spec: Any, argument: str) -> None:
        given = [*map(str, spec.args), *(f"{key}={value}" for key, value in spec.kwds.items())]
        self.name, self.argument = f"{spec.dist.name}({', '.join(given)})", argument
        # At loc = 0 and scale = 1, no digits are lost to either.
        shapes = {key: value for key, value in spec.kwds.items() if key not in ("loc", "scale")}
        self.law = spec.dist(*spec.args[: spec.dist.numargs], **shapes)
        self.mean, self.deviation = self.law.mean(), self.law.std()
        lowest, _ = spec.support()  # NaN if loc or scale is invalid, an array if either is one
        if np.ndim(lowest) or np.isnan(lowest) or not 0 < self.deviation < math.inf:
            raise ValueError(
                f"{argument} = {self.name} has standard deviation {spec.std()}: "
                "the entries need a finite variance above 0"
            )

    def sample(self, rng: np.random.Generator, shape: int | tuple[int, ...]) -> Floats:
        """Row by row: some SciPy samplers use the stream in an order that depends on the size."""
        out = np.empty(shape)
        for row in out.reshape(-1, out.shape[-1]):
            row[:] = self.law.rvs(size=len(row), random_state=rng)
        return self._z(out)

    @lru_cache(maxsize=1024)  # noqa: B019 (the laws that it keeps alive are small)
    @np.errstate(all="ignore")
    def moment(self, k: int) -> Fraction:
        """E z^k. It is refused unless the same method gives back the mass and the variance."""
        if k <= 2:
            return Fraction(k != 1)
        expect = self._sum if hasattr(self.law.dist, "pmf") else self._integrate
        try:
            if abs(expect(0) - 1) + abs(expect(2) - 1) > _TOLERANCE:
                raise ArithmeticError("SciPy's density contradicts its own mean and variance")
            moment = expect(k)
        except ArithmeticError as error:
            raise ValueError(
                f"{self.argument} = {self.name} has no moment of order {k} that can be computed, "
                f"since {error}: choose another law"
            ) from None
        symmetric = k % 2 and abs(moment) < 1e-11 * self.moment(k - 1)
        return Fraction(0 if symmetric else moment)

    def _sum(self, k: int) -> float:
        """E z^k for a discrete law: SciPy's sum, carried on until its terms are negligible."""
        options = {"chunksize": min(1000 + 10 * int(self.deviation), 10**5), "maxcount": 4 * 10**6}

        def expect(tolerance: float) -> float:
            return self.law.expect(lambda x: self._z(x) ** k, tolerance=tolerance, **options)

        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                return expect(1e-14 * max(1, abs(expect(1e-9))))
        except RuntimeWarning:
            raise ArithmeticError("it spreads over too many points to sum") from None

    def _integrate(self, k: int) -> float:
        """E z^k for a continuous law.

        SciPy's `expect` will not serve here: it misses mass that lies far out, as in
        ``lognorm(2)``, and gives finite values for moments that diverge.
        """
        from scipy.integrate import quad

        def integrand(y: float, unit: float) -> float:
            density = self._density(unit * y)
            return density and unit * density * self._z(unit * y) ** k

        total = 0.0
        for side, end in zip((-1, 1), self.law.support(), strict=True):
            for start, stop in pairwise(self._cuts(k, side, end)):
                # `quad` expects an infinite tail to fall on the scale 1, so rescale x.
                unit = abs(start - self.mean) if math.isinf(stop) else 1
                ends = sorted([start / unit, stop / unit])
                value, error, *_ = quad(integrand, *ends, (unit,), **_QUAD)
                if not error <= _TOLERANCE * max(1, abs(value)):
                    raise ArithmeticError("its density is too rough to integrate")
                total += value
        return total

    def _cuts(self, k: int, side: int, end: float) -> list[float]:
        """Points at doubling distances from the mean towards `end`, as far as E z^k needs them."""
        cuts = self.mean + side * self.deviation * np.r_[0, 2.0 ** np.arange(200)]
        if math.isfinite(end):
            return [*cuts[side * cuts < side * end], end]
        # About what each doubling adds to E |z|^k, until the density is about to underflow.
        # Only near the mean is a density of 0 believed: far out, its formula may have overflowed.
        density = self.law.pdf(cuts)
        known = leading((density > 1e-250) | ((density == 0) & (abs(self._z(cuts)) < 1e6)))
        parts = abs(self._z(cuts) ** k * density * (cuts - self.mean))[:known]
        if (negligible := parts < 1e-14 * np.maximum.accumulate(parts)).any():
            return cuts[: negligible.argmax() + 1].tolist()
        if not parts[-1] < 0.999 * parts[-2]:
            raise ArithmeticError("its tails are too heavy")
        return [*cuts[: parts.argmax() + 6], end]  # a power tail, which `quad` can extrapolate

    @lru_cache(maxsize=2**14)  # noqa: B019
    def _density(self, x: float) -> float:
        """Every order asks for the same points, and SciPy is slow."""
        return self.law.pdf(x)

    def _z(self, x: Any) -> Any:
        return (x - self.mean) / self.deviation
