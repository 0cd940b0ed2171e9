"""The law of pooled draws, smoothed so that it has a density."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval
from numpy.typing import ArrayLike

from ..laws.base import Law
from ..validation import EPS, Complexes, Floats, as_numbers, integer

BUMPS = 500  # so that the largest bump of a large pool holds about 0.3% of the mass
REACH = 16  # how many neighbours a bump may cover on either side
_POINTS_AT_ONCE = 256


class DrawnLaw(Law):
    """The distribution of the eigenvalues of several draws, as `Network.law` builds it.

    It has all the methods of `Law`. Null eigenvalues make the atom. The others are pooled, sorted
    and cut into up to 500 groups, which are smallest at both ends of the spectrum. Each group
    becomes a bump ``(15/16)(1 − u²)²/h`` with ``u = (x − centre)/h``, centred on the group's mean.
    The half-width h reaches at most 16 groups, so bumps are narrow where eigenvalues are dense.

    The mean is exactly that of the draws. `intervals` is the one interval that the bumps span,
    and a gap inside it shows as a density of 0.

    Parameters
    ----------
    spectra : array_like of shape (count, n)
        One draw a row, with the null eigenvalues exactly 0.
    m : int
        The number of samples in each draw.

    Attributes
    ----------
    count : int
        The number of draws.
    """

    count: int
    _weights: Floats
    _centres: Floats
    _half_widths: Floats
    _resolution = 1e-14

    def __init__(self, spectra: ArrayLike, m: int) -> None:
        spectra, m = as_numbers("spectra", spectra), integer("m", m)
        if spectra.ndim != 2 or not np.all(np.isfinite(spectra) & (spectra >= 0)):
            raise ValueError("spectra must have one draw a row, of finite eigenvalues of 0 or more")
        positive = np.sort(spectra[spectra > 0])
        if not positive.size:
            raise ValueError("the features are the same for all samples, so every eigenvalue is 0")
        sizes, centres = _groups(positive)
        h = _half_widths(centres, len(spectra))
        self._set(_weights=sizes / spectra.size, _centres=centres, _half_widths=h)
        self._set(intervals=((float(min(centres - h)), float(max(centres + h))),))
        self._set(count=len(spectra), ratio=spectra.shape[1] / m)
        self._set(_mass=positive.size / spectra.size, method="draws")
        self._set(label=f"law from {self.count:,} draws")
        self._set(_key=(m, spectra.shape, positive.tobytes()))

    def _pdf(self, x: Floats) -> Floats:
        return self._sum(_bump_density, x, self._weights / self._half_widths)

    def _tail(self, x: Floats) -> Floats:
        return self._sum(_bump_tail, x, self._weights)

    def _stieltjes(self, z: Complexes) -> Complexes:
        return self._sum(_bump_stieltjes, z, self._weights / self._half_widths)

    @np.errstate(over="ignore", under="ignore")
    def _moment(self, q: int) -> float:
        from scipy.special import roots_jacobi

        u, weights = roots_jacobi(q // 2 + 1, 2, 2)  # exact for degree q under (1 − u²)²
        x = self._centres[:, None] + self._half_widths[:, None] * u
        return self._weights @ x**q @ weights / weights.sum()

    @np.errstate(under="ignore")
    def _sum(self, bump: Callable[[Any], Any], x: Any, weights: Floats) -> Any:
        """Σ weight · bump((x − centre)/h) over the bumps, for each x."""
        blocks = np.array_split(x[:, None], 1 + x.size // _POINTS_AT_ONCE)
        return np.hstack([bump((y - self._centres) / self._half_widths) @ weights for y in blocks])


def _groups(values: Floats) -> tuple[Floats, Floats]:
    """The sizes and the means of consecutive groups of these ascending values."""
    fractions = np.sin(np.linspace(0, np.pi / 2, BUMPS + 1)) ** 2
    cuts = np.unique(np.round(fractions * values.size).astype(int))
    sizes = np.diff(cuts)
    return sizes, np.add.reduceat(values, cuts[:-1]) / sizes


def _half_widths(centres: Floats, count: int) -> Floats:
    """The distance from each centre to its neighbour REACH places away, on the nearer side."""
    place = np.arange(centres.size)
    # The top bumps reach over only half of the `count` largest eigenvalues, so that these do not
    # blend with the second largest.
    groups_above = place[::-1]
    reach = np.minimum(REACH, 1 + (count + groups_above) // 2)
    padded = np.pad(centres, REACH, constant_values=(-np.inf, np.inf))
    below, above = padded[REACH + place - reach], padded[REACH + place + reach]
    nearer = np.minimum(centres - below, above - centres)
    return np.clip(nearer, 4 * EPS * centres, centres / 2)  # never empty, and never down to 0


def _bump_density(u: Floats) -> Floats:
    return 15 / 16 * (1 - u.clip(-1, 1) ** 2) ** 2


def _bump_tail(u: Floats) -> Floats:
    """The mass of the standard bump above u."""
    u = u.clip(-1, 1)
    return (1 - u) ** 3 * (3 * u * u + 9 * u + 8) / 16


def _bump_stieltjes(w: Complexes) -> Complexes:
    """∫ bump(u) du/(u − w) for Im w ≥ 0."""
    from scipy.special import xlogy

    G, far = np.empty_like(w), abs(w) > 4
    # Far away the closed form cancels, so we sum −Σ E[u^k]/w^(k+1) over the even k.
    k = np.arange(0, 24, 2)
    inverse = 1 / w[far]
    G[far] = -inverse * polyval(inverse**2, 15 / ((k + 1) * (k + 3) * (k + 5)))
    w = w[~far]
    square = (1 - w * w) ** 2
    G[~far] = 15 / 16 * (xlogy(square, w - 1) - xlogy(square, w + 1) + 2 * w**3 - 10 / 3 * w)
    return G
