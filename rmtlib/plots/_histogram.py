"""The numbers behind the picture of a spectrum: its range, its bins and the law's curve.

All are in u, the coordinate along the axis: λ, or log₁₀ λ on a logarithmic axis.
"""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..laws.base import Law
from ..validation import Floats

FAR = 3  # anything this many times beyond the bulk would flatten it on a linear axis
# A linear axis is cut where this share of the bulks' mass would get under 1/factor of its length.
_SQUEEZES = ((0.85, 50), (0.97, FAR))
_FAINT = 1e-3  # the share of a bulk that may be cut off with a long tail, or at a hard edge
_EDGE_MARGIN = 0.04  # of the axis: an eigenvalue this near a bulk is not an outlier
_FAR_MARGIN = 0.25  # the same for a bulk far out on a linear axis, as a share of its position
_CROWD = 30  # more eigenvalues than this outside the bulks, in one draw, are no longer outliers
_RIPPLE = 1.5  # in bins: a peak narrower than this cannot be compared with the histogram
_SMALLEST = 1e-200  # where a logarithmic axis stops: Matplotlib's margins must stay floats


@dataclass(frozen=True)
class Scale:
    """A linear or a logarithmic axis."""

    log: bool

    def to_axis(self, x: Any) -> Floats:
        """u at the eigenvalues x."""
        return np.log10(x) if self.log else np.asarray(x, dtype=float)

    def from_axis(self, u: Any) -> Floats:
        """The eigenvalues at u."""
        return 10.0 ** np.asarray(u) if self.log else np.asarray(u, dtype=float)

    def density(self, law: Law, u: Floats) -> Floats:
        """The law's mass per unit of u."""
        x = self.from_axis(u)
        return law.pdf(x) * (x * math.log(10) if self.log else 1)

    def averages(self, law: Law, edges: Floats) -> Floats:
        """The mean of `density` over each bin."""
        above = law.sf(np.maximum(self.from_axis(edges), 0))  # so that no bin holds the atom
        return -np.diff(above) / np.diff(edges)


def visible_bulks(law: Law, positive: Floats, scale: Scale) -> Floats:
    """The bulks in u, one a row, without the faint ends that would take up most of the axis."""
    bulks = np.array(law.intervals)
    top = law.ppf(1 - _FAINT * law.sf(bulks[-1, 0]))
    bulks[-1, 1] = min(bulks[-1, 1], np.max(positive, initial=1.5 * top))
    if scale.log:
        first = law.cdf(bulks[0, 1]) - law.atom
        bottom, tenth = law.ppf(law.atom + first * np.array([_FAINT, 0.1]))
        if positive.size:  # at a hard edge, stop with the sample
            bottom = min(positive[0], tenth)
            bottom = bulks[0, 0] if bulks[0, 0] > bottom / 10 else bottom
        bulks[0, 0] = max(bulks[0, 0], bottom / 2)
        bulks = bulks.clip(min(_SMALLEST, bulks[0, 1] / 10), None)
    return scale.to_axis(bulks)


def body(law: Law, bulks: Floats, scale: Scale) -> Floats:
    """The part of `bulks` to be binned: all, unless a linear axis would flatten most of it."""
    if scale.log:
        return bulks
    for share, factor in _SQUEEZES:
        most = law.ppf(1 - (1 - share) * law.sf(0))
        if bulks[-1, 1] > factor * most:
            return bulks[bulks[:, 0] < 1.5 * most].clip(None, 1.5 * most)
    return bulks


def strays(u: Floats, bulks: Floats, binned: Floats) -> NDArray[np.bool_]:
    """Which eigenvalues lie clearly outside all the bulks, of which `binned` is the `body`."""
    margin = np.full(len(bulks), _EDGE_MARGIN * np.ptp(binned))
    far = bulks[:, 0] > binned[-1, 1]
    margin[far] = _FAR_MARGIN * bulks[far, 0]
    started = np.searchsorted(np.sort(bulks[:, 0] - margin), u, side="right")
    ended = np.searchsorted(np.sort(bulks[:, 1] + margin), u)
    return started == ended


def is_crowd(stray: NDArray[np.bool_], draws: int) -> bool:
    """Whether so many eigenvalues stray that the histogram must show them."""
    return bool(stray.sum() > _CROWD * draws)


def bin_edges(bulks: Floats, u: Floats, count: float, crowd: bool, scale: Scale) -> Floats:
    """About `count` bins that end where the bulks do, and go on as far as the sample is near."""
    low, high = bulks[0, 0], bulks[-1, 1]
    if not (crowd and scale.log):
        near = (FAR - 1) * (high - low)
        reach = max(high + near, 1.5 * np.quantile(u, 0.9)) if crowd else high + near
        u = u[((low - near < u) | crowd) & (u < reach)]
    least, largest = np.min(u, initial=low), np.max(u, initial=high)
    width = (largest - least if crowd else high - low) / count

    # The lowest bulk keeps a shape however narrow it is, if it holds enough eigenvalues.
    in_first = min(12, 1 + int(np.sum(u <= bulks[0, 1])) // 10) if u.size else 12
    stops = _stops(bulks, width, keep_first=in_first > 1 or len(bulks) == 1)
    counts = np.maximum(1, np.round(np.diff(stops) / width)).astype(int)
    if len(bulks) > 1 and counts.size:
        counts[0] = max(counts[0], in_first)
    pieces = [
        np.linspace(start, stop, n, endpoint=False)
        for (start, stop), n in zip(itertools.pairwise(stops), counts, strict=True)
    ]
    left = low - width * np.arange(math.ceil((low - least) / width), 0, -1)
    if left.size and not scale.log:  # no bin reaches into negative eigenvalues
        left[0] = max(left[0], least / 2)
    right = stops[-1] + width * np.arange(math.ceil((largest - stops[-1]) / width) + 1)
    return np.concatenate([left, *pieces, right])


def _stops(bulks: Floats, width: float, keep_first: bool) -> list[float]:
    """The ends of the bulks, less those that would make a sliver of a bin."""
    stops = list(bulks[0] if keep_first else bulks[0, :1])
    ends = bulks.flatten()
    # Between two narrow bulks, cut mid-gap: bins that took a gap or not by turns would zigzag.
    gaps = ends[1:-1].reshape(-1, 2)
    narrow = np.diff(bulks)[:, 0] < width
    crowded = narrow[:-1] & narrow[1:] & (np.diff(gaps)[:, 0] < width)
    gaps[crowded] = gaps[crowded].mean(axis=1, keepdims=True)
    for end in ends:
        if end - stops[-1] > width / 2:
            stops.append(end)
    return stops


def curve(law: Law, bulks: Floats, edges: Floats, scale: Scale) -> tuple[Floats, Floats]:
    """Points (u, density) to join, with NaN where the pen lifts between two bulks.

    Where the density is a comb of narrow peaks, as in the tail of a `DataLaw`, the points trace
    its mean over each of the bins between `edges` instead.
    """
    span = edges[-1] - edges[0]
    pieces = []
    for low, high in bulks:
        # The points crowd towards the edges, where the density is steep.
        points = int(np.clip(600 * (high - low) / span, max(5, 200 // len(bulks)), 600))
        pieces.append(low + (high - low) * np.sin(np.linspace(0, np.pi / 2, points)) ** 2)
    u = np.concatenate(pieces)
    density = scale.density(law, u)
    comb = _comb(u, density, edges)

    lifts = np.cumsum([piece.size for piece in pieces])
    u, density = np.insert(u, lifts, bulks[:, 1]), np.insert(density, lifts, np.nan)
    if comb.any():
        kept = ~np.r_[False, comb, False][np.searchsorted(edges, u)]
        kept &= ~(comb[0] & (u <= edges[0]))
        corners = np.column_stack([edges[:-1], edges[1:]])[comb].ravel()
        u = np.r_[u[kept], corners]
        density = np.r_[density[kept], scale.averages(law, edges)[comb].repeat(2)]
        order = np.argsort(u, kind="stable")
        u, density = u[order], density[order]
    return np.where(np.isnan(density), np.nan, u), density


def _comb(u: Floats, density: Floats, edges: Floats) -> NDArray[np.bool_]:
    """Which bins lie under narrow peaks, or between them; none, unless there are three or more."""
    place = np.interp(u, edges, np.arange(edges.size))  # in bins
    slope = np.sign(np.diff(density))
    moving = np.flatnonzero(slope)
    turns = np.diff(slope[moving])
    peaks, valleys = moving[1:][turns < 0], moving[1:][turns > 0]
    # A peak runs from one valley to the next, or to where the density has all but vanished.
    vanished = np.flatnonzero(density < 1e-4 * np.median(density))
    feet = np.union1d([0, *valleys, u.size - 1], vanished)
    after = np.searchsorted(feet, peaks)
    starts, ends = place[feet[after - 1]], place[feet[after]]
    narrow = (starts < ends) & (ends < starts + _RIPPLE)

    comb = np.zeros(edges.size - 1, dtype=bool)
    if narrow.sum() >= 3:
        starts, ends = starts[narrow], ends[narrow]
        # Bridge short stretches between peaks, so that the curve does not flit between two styles.
        close = starts[1:] - ends[:-1] < comb.size / 5
        ends[:-1] = np.where(close, starts[1:], ends[:-1])
        for start, end in zip(starts, ends, strict=True):
            comb[math.floor(start) : math.ceil(end)] = True
    return comb
