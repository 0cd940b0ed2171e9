"""The numbers behind the picture of a spectrum: its range, its bins and the law's curve.

All are in u, the coordinate along the axis: λ, or log₁₀ λ on a logarithmic axis.
"""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from ..laws.base import Law
from ..validation import Flags, Floats

FAR = 3  # anything this many times beyond the bulk would flatten it on a linear axis
_FAINT = 1e-3  # the fraction of a bulk that may be cut off with a long tail, or at a hard edge
_EDGE_MARGIN = 0.04  # of the axis: an eigenvalue this near a bulk is not an outlier
_FAR_MARGIN = 0.25  # the same for a bulk far out on a linear axis, as a fraction of its position
_SMALLEST = 1e-200  # where a logarithmic axis stops: Matplotlib's margins must stay floats
_SLIVER = 0.6  # of the usual width: in a narrower bin, a single eigenvalue would be a spike
_LOWEST_BINS = 12  # enough to show the shape of a bulk


class Histogram:
    """A sample, which may be empty, in about `count` bins that end where the law's bulks do.

    Attributes
    ----------
    positive : ndarray
        The eigenvalues above the atom, ascending.
    u : ndarray
        Their places on the axis.
    bulks : ndarray of shape (bulks, 2)
        The ends of each bulk, as far as it is drawn.
    body : ndarray of shape (bulks, 2), or fewer rows
        The part of the bulks that is binned. On a linear axis it leaves out a long tail.
    outside : ndarray of bool
        Which eigenvalues lie outside the bulks at all.
    clearly_outside : ndarray of bool
        Which of them lie clearly outside.
    crowd : bool
        Whether so many lie outside that they are no longer outliers, and need bars.
    edges : ndarray
        The ends of the bins.
    heights : ndarray
        The sample's density in each bin.
    """

    def __init__(self, sample: Floats, law: Law, log: bool, count: int, draws: int) -> None:
        self.zero = law.atom_at if law.atom else 0
        self.log, self.positive, self.size = log, sample[sample > self.zero], max(sample.size, 1)
        self.u = np.log10(self.positive) if log else self.positive
        self.bulks, self.body = self.extent(law)

        far = self.bulks[:, 0] > self.body[-1, 1]
        margin = np.where(far, _FAR_MARGIN * self.bulks[:, 0], _EDGE_MARGIN * np.ptp(self.body))
        self.clearly_outside = _outside(self.u, self.bulks, margin)
        self.outside = _outside(self.positive, np.array(law.intervals), 0)
        self.crowd = (
            self.clearly_outside.sum() > 30 * draws or self.outside.sum() > 5 + self.size / 10
        )
        self.edges = self._bin_edges(count)
        self.heights = self.bars(self.u)

    def from_axis(self, u: Any) -> Floats:
        """The eigenvalues at u."""
        return 10.0 ** np.asarray(u) if self.log else np.asarray(u)

    def bars(self, u: Floats) -> Floats:
        """The density, bin by bin, of these eigenvalues of the sample."""
        return np.histogram(u, self.edges)[0] / np.diff(self.edges) / self.size

    def averages(self, law: Law) -> Floats:
        """The law's mean density in each bin. No bin holds the atom."""
        return -np.diff(law.sf(self.from_axis(self.edges).clip(self.zero))) / np.diff(self.edges)

    def extent(self, law: Law) -> tuple[Floats, Floats]:
        """The `bulks` and the `body` of a law."""
        bulks = np.array(law.intervals)
        mass, last_mass = 1 - law.atom, law.sf(bulks[-1, 0])
        first_mass = mass - law.sf(bulks[0, 1])
        # Cut a faint upper tail, unless the sample goes farther.
        top = law.ppf(1 - _FAINT * last_mass)
        bulks[-1, 1] = min(bulks[-1, 1], np.max(self.positive, initial=1.5 * top))

        if self.log:  # a hard edge is at −∞, so start where the sample, or the mass, does
            start, tenth = law.ppf(law.atom + first_mass * np.array([_FAINT, 0.1]))
            if self.u.size:
                start = min(self.positive[0], tenth)
            if not (self.u.size and bulks[0, 0] > start / 10):  # an edge that is near is shown
                bulks[0, 0] = max(bulks[0, 0], start / 2, min(_SMALLEST, bulks[0, 1] / 10))
            return np.log10(bulks), np.log10(bulks)

        # End the body early if 85% of the mass would get under 1/50 of the axis, or 97% a third.
        most, nearly_all = law.ppf(1 - mass * np.array([0.15, 0.03]))
        for quantile, factor in (most, 50), (nearly_all, FAR):
            if bulks[-1, 1] > factor * quantile:
                end = 1.5 * quantile
                return bulks, bulks[bulks[:, 0] < end].clip(None, end)
        return bulks, bulks

    def _bin_edges(self, count: int) -> Floats:
        """Cut the axis at the ends of the bulks, and divide each piece into even bins."""
        low, high = self.body[0, 0], self.body[-1, 1]
        least, largest = self._range_to_bin(low, high)
        width = (largest - least if self.crowd else high - low) / count

        # The lowest bulk keeps a shape however narrow it is, with ten eigenvalues or so a bin.
        in_lowest = np.sum(self.u <= self.body[0, 1]) if self.u.size else math.inf
        lowest_bins = int(min(_LOWEST_BINS, 1 + in_lowest / 10))
        cuts = [low]
        for end in self.body.ravel()[1:]:
            if end - cuts[-1] > _SLIVER * width or (end == self.body[0, 1] and lowest_bins > 1):
                cuts.append(end)
        counts = np.round(np.diff(cuts) / width).astype(int)
        counts[:1] = counts[:1].clip(lowest_bins)
        pieces = [np.linspace(*ends, n + 1) for ends, n in zip(pairwise(cuts), counts, strict=True)]

        def whole_bins(distance: float) -> Any:
            """Multiples of the width from 0, until they pass the distance by more than rounding."""
            return np.arange(0, 1.001 * distance + width, width)

        below, above = low - whole_bins(low - least), cuts[-1] + whole_bins(largest - cuts[-1])
        edges = np.concatenate([below, *pieces, above])
        return np.unique(edges if self.log else edges.clip(0))

    def _range_to_bin(self, low: float, high: float) -> tuple[float, float]:
        """The body, from low to high, widened to the eigenvalues that are near it or in a crowd."""
        u, near = self.u, (FAR - 1) * (high - low)
        if not self.crowd:
            u = u[(low - near < u) & (u < high + near)]
        elif not self.log:  # even a crowd leaves out its farthest few, which would flatten it
            u = u[u < max(high + near, 1.5 * np.quantile(u, 0.9))]
        return np.min(u, initial=low), np.max(u, initial=high)

    def curve(self, law: Law, bulks: Floats) -> tuple[Floats, Floats]:
        """Points (λ, density) to join, with NaN where the pen lifts between two bulks."""
        pieces = []
        for low, high in bulks:
            # A bulk gets points by its width. They crowd at its edges, where the density is steep.
            count = np.clip(600 * (high - low) / np.ptp(self.edges), 5 + 200 / len(bulks), 600)
            shares = np.sin(np.linspace(0, np.pi / 2, int(count))) ** 2
            if not self.log and high > 1e5 * low > 0:  # the density changes on every scale
                shares = np.union1d(shares, np.geomspace(low / high, 1, 100))
            pieces += [low + (high - low) * shares, [np.nan]]
        x = self.from_axis(np.concatenate(pieces))
        return x, law.pdf(x) * (x * math.log(10) if self.log else 1)


def _outside(u: Floats, bulks: Floats, margin: Any) -> Flags:
    """Which points lie farther than `margin` from every bulk: as many have ended as have begun."""
    begun = np.searchsorted(np.sort(bulks[:, 0] - margin), u, side="right")
    return begun == np.searchsorted(np.sort(bulks[:, 1] + margin), u)
