"""The class `Law`: the methods that every law has, and the hooks that a new law must write."""

import math
from abc import ABC, abstractmethod
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..validation import (
    Complexes,
    Flags,
    Floats,
    Indices,
    Seed,
    as_numbers,
    generator,
    integer,
    require_memory,
)
from ._solvers.lower_tail import mass_below
from ._solvers.quantiles import quantiles

Intervals = tuple[tuple[float, float], ...]

# Far tails underflow to 0 by design, whatever the caller has told `np.seterr`.
allow_underflow = np.errstate(under="ignore")

_THIN = 1e-5  # of the bulks' mass: below this, 1 − (the mass above) has lost five digits
_BYTES_A_DRAW = 400  # the working arrays of `ppf`

# Formulas for G cancel near 0 and near infinity, so there G is summed as a series. Within low/8 of
# 0, with Cauchy's formula on the circle of radius low/2, term 20 is 8⁻²⁰ and the aliasing of 2·28
# nodes is 2⁻⁵⁶. Beyond 10⁶·high, the fourth moment's term is 10⁻²⁴.
_NEAR_ZERO, _TERMS, _NODES = 1 / 8, 20, 28
_NEAR_INFINITY = 1e6


class Law(ABC):
    """A law of the eigenvalues of ``YY*/m``: one atom, and a density on finitely many bulks.

    Its methods take scalars, lists and arrays of any shape, and return the same shape. NaN gives
    NaN.

    Attributes
    ----------
    atom : float
        The mass of the atom, which may be 0.
    atom_at : float
        The place of the atom, below which the law has no mass. It is 0 except for the tangent
        kernel.
    intervals : tuple of (low, high)
        The bulks, ascending. A bulk that starts exactly at the atom has a hard edge there, where
        the density is unbounded.
    ratio : float
        The shape of Y: its rows over its columns.
    method : {"formula", "draws"}
        Whether the law comes from theory, or was estimated from simulated spectra.
    label : str
        What a legend calls the law.

    Notes
    -----
    A subclass is a frozen dataclass. Its ``__post_init__`` checks the parameters, and gives
    ``ratio``, ``intervals`` and ``_mass`` to `_set`. It then writes the four hooks `_pdf`, `_tail`,
    `_stieltjes` and `_moment`. A law of several bulks also sets `_gap_tails`.

    The hooks get non-empty, finite, one-dimensional arrays, and measure x and z from `atom_at`.
    They describe the bulks alone, without the atom, so that the companion law is a rescaling and
    loses no digits.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> law = rmt.MarchenkoPastur(4)  # three quarters of the eigenvalues are 0
    >>> print(law.cdf(0), law.sf(0), law.median(), law.std())
    0.75 0.25 0.0 2.0
    >>> law.companion().atom
    0.0
    """

    ratio: float
    intervals: Intervals
    atom_at = 0.0
    method = "formula"
    label = "limit law"
    _mass: float  # of all the bulks together: 1 − atom
    _gap_tails: Any = ()  # 1 − F in each gap between two bulks
    _key: Any  # what tells two laws apart, if they are no dataclasses
    # A law whose density is approximate names the least mass that it resolves. Smaller values of F
    # are then not sought by integrating that density.
    _resolution = 0.0
    _max_order = 1000  # of a moment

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
        """The moment of order q ≥ 1, about the atom."""

    def _set(self, **attributes: Any) -> None:
        """Store attributes while the law is being built."""
        self.__dict__.update(attributes)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a law is immutable: build a new one instead of setting {name}")

    def __repr__(self) -> str:
        name = type(self).__name__
        return f"<{name}, a {self.label}: mean {self.mean():.4g}, atom {self.atom:.4g}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def atom(self) -> float:
        """The mass at `atom_at`."""
        return 1.0 - self._mass

    def support(self) -> tuple[float, float]:
        """The smallest interval that holds the atom and the bulks.

        Returns
        -------
        tuple of float
            (low, high); `low` is `atom_at` if there is an atom.
        """
        return (self.atom_at if self.atom else self.intervals[0][0], self.intervals[-1][1])

    @allow_underflow
    def pdf(self, x: ArrayLike) -> Any:
        """The density of the bulks, Im G(x + i0)/π, whose integral is 1 − atom.

        Parameters
        ----------
        x : array_like
            Real numbers.

        Returns
        -------
        float or ndarray
            0 off the bulks, and inf at a hard edge.
        """
        return self._density(self._from_atom(x))[()]

    @allow_underflow
    def cdf(self, x: ArrayLike) -> Any:
        """The distribution function F(x): the mass at or below x, atom included.

        Parameters
        ----------
        x : array_like
            Real numbers.

        Returns
        -------
        float or ndarray
            From 0 to 1. In the laws of the paper's model and in `DataLaw`, even tiny values keep
            their digits. The other laws compute 1 − `sf`, so they give 0 for values below 1e-16.
        """
        return self._cdf(self._from_atom(x))[()]

    @allow_underflow
    def sf(self, x: ArrayLike) -> Any:
        """The survival function 1 − F(x): the mass above x.

        Parameters
        ----------
        x : array_like
            Real numbers.

        Returns
        -------
        float or ndarray
            From 0 to 1. Small values keep their digits, which ``1 - cdf(x)`` would lose.
        """
        x = self._from_atom(x)
        return np.select([np.isnan(x), x < 0], [np.nan, 1.0], self._mass_above(x))[()]

    @allow_underflow
    def ppf(self, p: ArrayLike) -> Any:
        """The quantile function: the least x with F(x) ≥ p.

        Parameters
        ----------
        p : array_like
            Probabilities, from 0 to 1.

        Returns
        -------
        float or ndarray
            The atom's place for p up to its mass; at p = 0, the lower end of the support.

        Examples
        --------
        >>> import rmtlib as rmt
        >>> print(f"{rmt.MarchenkoPastur(1).ppf(1e-17):.3g}")  # (πp/2)², at a hard edge
        2.47e-34
        """
        p = _probabilities("p", p)
        # F is flat at these levels: after the atom, and after each bulk.
        levels = 1.0 - self._tails
        first_reached = np.array([self.support()[0], *(high for _, high in self.intervals)])
        level = np.searchsorted(levels[:-1], p)
        x = np.where(np.isnan(p), np.nan, first_reached[level])
        inside = (level > 0) & (p < levels[level])
        if self._edges[0] == 0 and (inside & (p < self.atom + self._resolution)).any():
            raise ValueError(
                f"p must pass the atom by at least {self._resolution:g}, the least mass that this "
                "law resolves"
            )
        if inside.any():
            bulks = self._edges.reshape(-1, 2)[level[inside] - 1]
            mass = partial(self._cdf, less=self.atom)
            x[inside] = self.atom_at + quantiles(mass, self._density, p[inside] - self.atom, bulks)
        return x[()]

    def median(self) -> float:
        """The least x with F(x) ≥ 1/2.

        Returns
        -------
        float
            It is `atom_at` if the atom holds half of the mass or more.
        """
        return float(self.ppf(0.5))

    def interval(self, confidence: ArrayLike) -> tuple[Any, Any]:
        """The central interval, between the quantiles (1 − confidence)/2 and (1 + confidence)/2.

        Parameters
        ----------
        confidence : array_like
            The mass to hold, from 0 to 1.

        Returns
        -------
        tuple of float or ndarray
            The ends, both included. An interval that starts at the atom holds all of it, and so
            more than `confidence`.
        """
        confidence = _probabilities("confidence", confidence)
        return self.ppf((1 - confidence) / 2), self.ppf((1 + confidence) / 2)

    def rvs(
        self,
        size: int | tuple[int, ...] | None = None,
        *,
        rng: Seed = None,
        random_state: Seed | np.random.RandomState = None,
    ) -> Any:
        """Independent draws from the law, unlike the eigenvalues of one matrix, which repel.

        Parameters
        ----------
        size : int or tuple of int, optional
            The shape of the result; by default, one number.
        rng : int or numpy.random.Generator, optional
            A seed or a generator.
        random_state : int, numpy.random.Generator or numpy.random.RandomState, optional
            The same, by its name in `scipy.stats`. Give one of the two.

        Returns
        -------
        float or ndarray
            The quantiles of uniform draws.
        """
        if rng is not None and random_state is not None:
            raise ValueError("rng and random_state are two names for the seed: give only one")
        shape = [] if size is None else [integer("size", n, 0) for n in np.ravel(size).tolist()]
        require_memory(f"size={size}", _BYTES_A_DRAW * np.prod(shape, dtype=float))
        if isinstance(random_state, np.random.RandomState):
            return self.ppf(random_state.random(shape))
        return self.ppf(generator(rng if random_state is None else random_state).random(shape))

    @allow_underflow
    def stieltjes(self, z: ArrayLike) -> Any:
        """The Stieltjes transform G(z) = ∫ dμ(x)/(x − z), atom included.

        Parameters
        ----------
        z : array_like
            Real or complex numbers.

        Returns
        -------
        complex or ndarray
            On a bulk, the limit from above, so that Im G = π·pdf. Elsewhere on the real axis
            Im G is exactly 0, except at an atom or a hard edge, where G is given as i∞.
        """
        z = as_numbers("z", z, complex) - self.atom_at
        pole = (z == 0) & (self.atom > 0 or self._edges[0] == 0)
        G = np.select([np.isnan(z), pole], [complex(np.nan, np.nan), complex(0, np.inf)], 0j)

        # Compute above the axis, and reflect: G(z̄) is the conjugate of G(z).
        regular, above = np.isfinite(z) & ~pole, np.array(z)
        above.imag = abs(z.imag)
        G[regular] = self._bulk_stieltjes(above[regular])
        if self.atom:
            G[regular] -= self._exact_atom / above[regular]
        _, on_bulk = self._locate(z.real)
        G.imag[regular & (z.imag == 0) & ~on_bulk] = 0.0
        return np.where(z.imag < 0, G.conj(), G)[()]

    @allow_underflow
    def moment(self, q: int) -> float:
        """The moment ∫ x^q dμ(x), which is the limit of tr M^q over the size of M.

        Parameters
        ----------
        q : int
            The order, from 0 to 1,000. `DeepLaw` and `DataLaw` stop at 300, and the formulas for
            a `Network` and a tangent kernel at 30.

        Returns
        -------
        float
            inf if it is too large for a float.
        """
        q = integer("q", q, least=0, most=self._max_order)
        if not self.atom_at:
            return float(self._moment(q)) if q else 1.0
        with np.errstate(over="ignore"):  # expand (atom_at + distance)^q by the binomial theorem
            powers = np.float64(self.atom_at) ** np.arange(q, -1, -1)
            terms = (math.comb(q, k) * powers[k] * self._moment(k) for k in range(1, q + 1))
            return float(powers[0] + sum(terms))

    def mean(self) -> float:
        """The mean, ∫ x dμ(x).

        Returns
        -------
        float
            The first moment.
        """
        return self.moment(1)

    def var(self) -> float:
        """The variance, ∫ (x − mean)² dμ(x).

        Returns
        -------
        float
            With the atom's part.
        """
        return self.ratio * (self.mean() ** 2 + self._population_var)

    def std(self) -> float:
        """The standard deviation.

        Returns
        -------
        float
            The square root of `var`.
        """
        return math.sqrt(self.var())

    def companion(self) -> "Law":
        """The law of ``Y*Y/m``: the same non-zero eigenvalues, among m instead of among the rows.

        Returns
        -------
        Law
            Its density is ``ratio`` times this one's, and its atom holds the rest.
        """
        from .companion import Companion  # a subclass, so it cannot be imported first

        return Companion(self)

    @cached_property
    def _exact_atom(self) -> float:
        """The atom's mass. A law may `_set` it with the digits that 1 − _mass would lose."""
        return self.atom

    @cached_property
    def _population_var(self) -> float:
        """V, the variance of the eigenvalues of a row's covariance: var = ratio·(mean² + V).

        This general form cancels at extreme ratios, so a law that knows V should `_set` it.
        """
        return self.moment(2) / self.ratio - (1 + 1 / self.ratio) * self.mean() ** 2

    @cached_property
    def _edges(self) -> Floats:
        """The ends of all the bulks, ascending, measured from the atom."""
        return np.ravel(self.intervals) - self.atom_at

    @cached_property
    def _tails(self) -> Floats:
        """The mass of bulks k, k + 1, …, for k from 0 to the number of bulks."""
        return np.minimum.accumulate(np.maximum([self._mass, *self._gap_tails, 0.0], 0.0))

    def _from_atom(self, x: ArrayLike) -> Floats:
        """x − atom_at, with rounding kept from moving the ends of the bulks inside them."""
        x = as_numbers("x", x)
        if not self.atom_at:
            return x
        at_ends = [x == self.intervals[-1][1], x == self.intervals[0][0]]
        return np.select(at_ends, [self._edges[-1], self._edges[0]], x - self.atom_at)

    def _locate(self, x: Floats) -> tuple[Indices, Flags]:
        """How many bulks end at or below x, and whether x is strictly inside the next one."""
        passed = np.searchsorted(self._edges, x, side="right")
        # An odd count of edges means inside. Bit operations are much quicker than // and %.
        return passed >> 1, (passed & 1 == 1) & (x > self._edges[passed - 1])

    def _density(self, x: Floats) -> Floats:
        """`_pdf`, extended to every x."""
        density = np.where(np.isnan(x), np.nan, 0.0)
        _, inside = self._locate(x)
        if inside.any():
            density[inside] = np.maximum(self._pdf(x[inside]), 0.0)
        if self._edges[0] == 0:
            density[x == 0] = np.inf
        return density

    def _mass_above(self, x: Floats) -> Floats:
        """`_tail`, extended to every x, and kept between its values at the ends of x's bulk."""
        bulk, inside = self._locate(x)
        tail = np.array(self._tails[bulk])
        if inside.any():
            k = np.asarray(bulk)[inside]
            tail[inside] = np.clip(self._tail(x[inside]), self._tails[k + 1], self._tails[k])
        return tail

    def _cdf(self, x: Floats, less: float = 0.0) -> Floats:
        """F − less, with x measured from the atom. Subtracting the atom here saves digits."""
        above = self._mass_above(x)
        F = np.select([np.isnan(x), x < 0], [np.nan, 0.0], 1.0 - less - above)
        # Where F barely passes the atom, 1 − above has lost its digits: integrate the density.
        low, high = self._edges[:2]
        thin = (low < x) & (x < high) & (above > (1 - _THIN) * self._mass)
        if thin.any() and not self._resolution:
            integral = mass_below(self._density, low, high, x[thin])
            F[thin] = np.where(np.isnan(integral), F[thin], self.atom - less + integral)
        return F

    def _bulk_stieltjes(self, z: Complexes) -> Complexes:
        """`_stieltjes`, replaced by its series near 0 and ∞, where formulas for G cancel."""
        G = np.empty_like(z)
        low, high = self._edges[0], self._edges[-1]
        near, far = abs(z) <= _NEAR_ZERO * low, abs(z) >= _NEAR_INFINITY * high
        if near.any():
            G[near] = np.polynomial.polynomial.polyval(z[near] / (low / 2), self._series_at_zero)
        if far.any():  # G = −Σ m_q/z^(q+1)
            series = [0.0, self._mass, *map(self._moment, (1, 2, 3))]
            G[far] = -np.polynomial.polynomial.polyval(1 / z[far], series)
        if (rest := ~(near | far)).any():
            G[rest] = self._stieltjes(z[rest])
        return G

    @cached_property
    def _series_at_zero(self) -> Floats:
        """Taylor coefficients in z/r, r = low/2, by Cauchy's formula on the circle |z| = r."""
        angle = np.pi * (np.arange(_NODES) + 0.5) / _NODES
        values = self._stieltjes(self._edges[0] / 2 * np.exp(1j * angle))
        return (np.exp(-1j * np.outer(np.arange(_TERMS), angle)) * values).real.mean(axis=1)


def _probabilities(name: str, values: ArrayLike) -> Floats:
    p = as_numbers(name, values)
    if (wrong := (p < 0) | (p > 1)).any():
        raise ValueError(f"{name} must be a probability, between 0 and 1, not {p[wrong][0]}")
    return p
