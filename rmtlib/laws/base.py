"""The contract that every limit law obeys, written once."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..validation import (
    EPS,
    Complexes,
    Floats,
    Seed,
    as_numbers,
    generator,
    integer,
    require_memory,
)

Intervals = tuple[tuple[float, float], ...]


class Law(ABC):
    """The limit law of the eigenvalues of YY*/m: an atom at 0 and finitely many bulks.

    Scalars, lists and arrays of any shape go in, the same shape comes out, and NaN gives NaN.

    Attributes
    ----------
    atom : float
        The mass at 0.
    intervals : tuple of (low, high)
        The bulks, ascending. A bulk that starts at exactly 0 has a hard edge there.
    ratio : float
        The shape of Y: its rows over its columns.

    Notes
    -----
    A subclass is a frozen dataclass. Its ``__post_init__`` checks the parameters and gives
    ``ratio``, ``intervals`` and ``_mass`` to `_set` (or these are cached properties). It then
    writes `_pdf`, `_tail`, `_stieltjes` and `_moment`, and may write `_gap_tails`. The hooks get
    non-empty, finite, one-dimensional arrays. They describe the *bulks alone*, without the atom,
    so that the companion law is a rescaling and loses no digits.
    """

    ratio: float
    intervals: Intervals
    _mass: float  # of all the bulks together: 1 − atom

    @abstractmethod
    def _pdf(self, x: Floats) -> Floats:
        """The density, for x strictly inside the bulks."""

    @abstractmethod
    def _tail(self, x: Floats) -> Floats:
        """1 − F(x), for x strictly inside the bulks."""

    @abstractmethod
    def _stieltjes(self, z: Complexes) -> Complexes:
        """G(z) + atom/z, for Im z ≥ 0; on the axis, edges included, the limit from above.

        Only asked for where low/8 < |z| < 10⁶·high, with low and high the outermost edges.
        """

    @abstractmethod
    def _moment(self, q: int) -> float:
        """The moment of order q ≥ 1."""

    def _gap_tails(self) -> Floats:
        """1 − F in each gap between two bulks. By default, `_tail` in the middle of the gap."""
        return self._tail(self._edges[1:-1].reshape(-1, 2).mean(axis=1))

    def _set(self, **attributes: Any) -> None:
        """Store attributes while the law is being built."""
        self.__dict__.update(attributes)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a law is immutable: build a new one instead of setting {name}")

    @property
    def atom(self) -> float:
        """The mass at 0."""
        return 1.0 - self._mass

    def support(self) -> tuple[float, float]:
        """The smallest interval that holds the atom and the bulks."""
        return (0.0 if self.atom else self.intervals[0][0], self.intervals[-1][1])

    def pdf(self, x: ArrayLike) -> Any:
        """The density of the bulks, of mass 1 − atom: 0 off them, and inf at a hard edge."""
        x = as_numbers("x", x)
        density = np.where(np.isnan(x), np.nan, 0.0)
        inside = self._locate(x)[1]
        if inside.any():
            density[inside] = np.maximum(self._pdf(x[inside]), 0.0)
        if self._edges[0] == 0:
            density[x == 0] = np.inf
        return density[()]

    def cdf(self, x: ArrayLike) -> Any:
        """F(x), the mass at or below x, atom included."""
        x = as_numbers("x", x)
        return np.select([np.isnan(x), x < 0], [np.nan, 0.0], 1.0 - self._mass_above(x))[()]

    def sf(self, x: ArrayLike) -> Any:
        """1 − F(x), the mass above x."""
        x = as_numbers("x", x)
        return np.select([np.isnan(x), x < 0], [np.nan, 1.0], self._mass_above(x))[()]

    def ppf(self, p: ArrayLike) -> Any:
        """The least x with F(x) ≥ p; at p = 0, the lower end of the support."""
        p = _probabilities("p", p)
        levels = 1.0 - self._tails
        level = np.searchsorted(levels[:-1], p)
        at_level = np.array([self.support()[0], *self._edges[1::2]])
        x = np.where(np.isnan(p), np.nan, at_level[level])
        inside = (level > 0) & (p < levels[level])
        if inside.any():
            x[inside] = self._invert(1.0 - p[inside], level[inside] - 1)
        return x[()]

    def median(self) -> float:
        """The quantile 1/2."""
        return float(self.ppf(0.5))

    def interval(self, confidence: ArrayLike) -> tuple[Any, Any]:
        """The quantiles (1 ∓ confidence)/2."""
        confidence = _probabilities("confidence", confidence)
        return self.ppf((1 - confidence) / 2), self.ppf((1 + confidence) / 2)

    def rvs(
        self,
        size: int | tuple[int, ...] | None = None,
        *,
        rng: Seed = None,
        random_state: Seed | np.random.RandomState = None,
    ) -> Any:
        """Independent draws from the law. `rng` is a seed or a NumPy generator."""
        if rng is not None and random_state is not None:
            raise ValueError("rng and random_state are two names for the seed: give only one")
        shape = [] if size is None else [integer("size", n, 0) for n in np.ravel(size).tolist()]
        require_memory(f"size={size}", 400 * np.prod(shape, dtype=float))
        if isinstance(random_state, np.random.RandomState):
            return self.ppf(random_state.random(shape))
        return self.ppf(generator(rng if random_state is None else random_state).random(shape))

    def stieltjes(self, z: ArrayLike) -> Any:
        """G(z) = ∫ dμ(x)/(x − z), atom included, as complex numbers.

        On a bulk this is the limit from above, so that Im G = π·pdf. Elsewhere on the real axis
        Im G is exactly 0, except at an atom or a hard edge, where G is given as i∞.
        """
        z = as_numbers("z", z, complex)
        above = z.copy()
        above.imag = abs(z.imag)
        finite = np.isfinite(z)
        pole = (z == 0) & (self.support()[0] == 0)
        regular = finite & ~pole
        G = np.select([np.isnan(z), pole], [complex(np.nan, np.nan), complex(0, np.inf)], 0j)
        G[regular] = self._bulk_stieltjes(above[regular])
        if self.atom:
            G[regular] -= self._residue / above[regular]
        G.imag[regular & (z.imag == 0) & ~self._locate(z.real)[1]] = 0.0
        return np.where(z.imag < 0, G.conj(), G)[()]

    def moment(self, q: int) -> float:
        """∫ x^q dμ(x), for an integer q from 0 to 1,000."""
        if (q := integer("q", q, 0)) > 1000:
            raise ValueError(f"q must be at most 1000, not {q}")
        return float(self._moment(q)) if q else 1.0

    def mean(self) -> float:
        """The first moment."""
        return self.moment(1)

    def var(self) -> float:
        """The variance."""
        return self.moment(2) - self.mean() ** 2

    def std(self) -> float:
        """The standard deviation."""
        return math.sqrt(self.var())

    def companion(self) -> "Law":
        """The law of Y*Y/m: the same non-zero eigenvalues, among m instead of among the rows."""
        return Companion(self)

    @cached_property
    def _residue(self) -> float:
        """The atom again. A law may `_set` it with all its digits, which G shows near z = 0."""
        return self.atom

    @cached_property
    def _edges(self) -> Floats:
        return np.ravel(self.intervals)

    @cached_property
    def _tails(self) -> Floats:
        """The mass of bulks k, k + 1, …, for k from 0 to the number of bulks."""
        gaps = self._gap_tails() if len(self.intervals) > 1 else ()
        return np.minimum.accumulate(np.maximum([self._mass, *gaps, 0.0], 0.0))

    def _locate(self, x: Floats) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """How many bulks end at or below x, and whether x is strictly inside the next one."""
        passed = np.searchsorted(self._edges, x, side="right")
        return passed // 2, (passed % 2 == 1) & (x > self._edges[passed - 1])

    def _mass_above(self, x: Floats) -> Floats:
        bulk, inside = self._locate(x)
        tail = np.array(self._tails[bulk])
        if inside.any():
            k = np.asarray(bulk)[inside]
            tail[inside] = np.clip(self._tail(x[inside]), self._tails[k + 1], self._tails[k])
        return tail

    def _bulk_stieltjes(self, z: Complexes) -> Complexes:
        """`_stieltjes`, replaced by its series near 0 and ∞, where formulas for G cancel."""
        G = np.empty_like(z)
        low, high = self._edges[0], self._edges[-1]
        near, far = abs(z) <= low / 8, abs(z) >= 1e6 * high
        if near.any():
            G[near] = np.polynomial.polynomial.polyval(z[near] / (low / 2), self._series_at_zero)
        if far.any():
            series = [0.0, self._mass, *(self.moment(q) for q in (1, 2, 3))]
            G[far] = -np.polynomial.polynomial.polyval(1 / z[far], series)
        if (rest := ~(near | far)).any():
            G[rest] = self._stieltjes(z[rest])
        return G

    @cached_property
    def _series_at_zero(self) -> Floats:
        """Taylor coefficients in z/r, r = low/2, by Cauchy's formula on the circle |z| = r."""
        angle = np.pi * (np.arange(28) + 0.5) / 28
        values = self._stieltjes(self._edges[0] / 2 * np.exp(1j * angle))
        return (np.exp(-1j * np.outer(np.arange(20), angle)) * values).real.mean(axis=1)

    def _invert(self, tail: Floats, bulk: NDArray[np.intp]) -> Floats:
        """Solve 1 − F(x) = tail in the given bulks: a table, then Newton inside a bracket.

        The unknown is log x, since a bulk may span hundreds of orders of magnitude.
        """
        low, high = self._edges.reshape(-1, 2)[bulk].T
        low = np.maximum(low, 1e-280 * high)
        ends = self._edges.reshape(-1, 2)[np.unique(bulk)]
        steps = np.sin(np.linspace(0, np.pi / 2, np.clip(tail.size // len(ends), 4, 512))) ** 2
        nodes = (ends[:, :1] * (1 - steps) + ends[:, 1:] * steps).ravel()
        x = np.clip(np.interp(-tail, -self._mass_above(nodes), nodes), low, high)
        left, right, todo = low.copy(), high.copy(), np.arange(x.size)
        for iteration in range(100):
            at = x[todo]
            excess = self._mass_above(at) - tail[todo]
            left[todo] = a = np.where(excess > 0, at, left[todo])
            right[todo] = b = np.where(excess > 0, right[todo], at)
            with np.errstate(all="ignore"):  # a vanishing density falls back on bisection
                newton = at * np.exp(excess / (at * self.pdf(at)))
            usable = (a <= newton) & (newton <= b) & (iteration < 30)
            x[todo] = np.where(usable, newton, np.sqrt(a) * np.sqrt(b))
            # The error after a Newton step is about its square over the distance to an edge.
            settled = usable & (
                abs(newton - at) <= 1e-7 * np.minimum(at - low[todo], high[todo] - at)
            )
            exact = (abs(excess) <= 2 * EPS * self._mass) | (b - a <= 4 * EPS * b)
            x[todo[exact]] = at[exact]
            todo = todo[~(settled | exact)]
            if not todo.size:
                return x
        raise RuntimeError(f"the quantile {1 - tail[todo[0]]} of {self!r} was not found")


@dataclass(frozen=True, repr=False)
class Companion(Law):
    """The law of Y*Y/m, given that of YY*/m: the same bulks, weighted by the shape of Y."""

    law: Law

    def __post_init__(self) -> None:
        mass = self.law.ratio * self.law._mass
        self._set(
            ratio=1 / self.law.ratio,
            intervals=self.law.intervals,
            _mass=1.0 if mass > 1 - 8 * EPS else mass,  # rounding must not leave an atom
        )

    def __repr__(self) -> str:
        return f"{self.law!r}.companion()"

    def companion(self) -> Law:
        return self.law

    def _pdf(self, x: Floats) -> Floats:
        return self.law.ratio * self.law._pdf(x)

    def _tail(self, x: Floats) -> Floats:
        return self.law.ratio * self.law._tail(x)

    def _gap_tails(self) -> Floats:
        return self.law.ratio * self.law._tails[1:-1]

    def _stieltjes(self, z: Complexes) -> Complexes:
        return self.law.ratio * self.law._stieltjes(z)

    def _moment(self, q: int) -> float:
        return self.law.ratio * self.law._moment(q)


def _probabilities(name: str, values: ArrayLike) -> Floats:
    p = as_numbers(name, values)
    if (wrong := (p < 0) | (p > 1)).any():
        raise ValueError(f"{name} must be a probability, between 0 and 1, not {p[wrong][0]}")
    return p
