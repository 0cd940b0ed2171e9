"""A sampled spectrum against its limit law."""

import itertools
import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..distances import checked_sample
from ..laws.base import Law
from ..validation import Floats, integer

_EDGE_MARGIN = 0.04  # of the axis: an eigenvalue this near a bulk is not marked as an outlier
_CROWD = 30  # more eigenvalues than this outside the bulks, in one draw, are no longer outliers
_FAR = 3  # an outlier this many times beyond the edge would flatten the bulk on a linear axis


def plot_spectrum(
    eigenvalues: ArrayLike,
    law: Law,
    *,
    ax: Axes | None = None,
    outliers: ArrayLike | None = None,
    bins: int | None = None,
    log: bool = False,
    label: str = "limit law",
    color: Any = None,
    legend: bool = True,
) -> Axes:
    """Draw the histogram of `eigenvalues` under the density of `law`, on one scale.

    The atom at 0 is a stem whose label gives its mass, and eigenvalues outside the bulks are
    marked one by one, or left to the histogram if they are many. If one is very far, the axis
    turns logarithmic beyond the bulk.

    Parameters
    ----------
    eigenvalues : one spectrum, or several (the rows of `Model.draws`), which are pooled
    outliers : predicted outliers to mark, such as `Model.outliers()`
    bins : the number of bins across the bulks; by default it follows the sample's size
    log : use a logarithmic axis, with the density per decade of λ
    label, color : those of the law's curve

    Returns
    -------
    The axes.
    """
    values = checked_sample(eigenvalues, law)
    if values[0] < -1e-5 * abs(values[-1]):  # beyond rounding, even in float32
        raise ValueError(f"eigenvalues of YY*/m are not negative, but one is {values[0]:g}")
    ax = plt.subplots()[1] if ax is None else ax
    color = "C3" if color is None else color
    predicted = np.ravel([] if outliers is None else outliers)
    null = values <= 1e-14 * law.intervals[0][1]
    positive = values[~null]

    # Work in u, the coordinate along the axis.
    to_axis, from_axis = (np.log10, lambda u: 10.0**u) if log else (np.asarray, np.asarray)
    floor = _log_floor(positive, law) if log else 0
    bulks = to_axis(np.clip(law.intervals, floor, None))
    u = to_axis(positive)
    span = bulks[-1, 1] - bulks[0, 0]
    distance = np.abs(u[:, None] - np.clip(u[:, None], *bulks.T)).min(axis=1)
    stray = distance > _EDGE_MARGIN * span

    count = np.clip(1.5 * math.sqrt(len(u)), 10, 70) if bins is None else integer("bins", bins)
    crowd = stray.sum() > _CROWD * len(np.atleast_2d(eigenvalues))
    binned = u if crowd and log else u[distance < (_FAR - 1) * span]
    reach = np.ptp([*binned, *bulks.ravel()]) if crowd else span
    in_first = int(np.sum(u <= bulks[0, 1]))
    edges = _bin_edges(bulks, reach / count, binned, min(12, 1 + in_first // 10))
    heights = np.histogram(u, edges)[0] / (len(values) * np.diff(edges))
    ax.stairs(heights, from_axis(edges), fill=True, color="C0", alpha=0.4, label="simulation")

    arc = (1 - np.cos(np.linspace(0, np.pi, max(40, 400 // len(bulks))))) / 2
    x = from_axis(bulks[:, :1] + np.diff(bulks) * arc)
    density = law.pdf(x) * (x * math.log(10) if log else 1)
    # The density may be unbounded, so its averages over the bins set the height.
    averages = np.diff(law.cdf(from_axis(edges))) / np.diff(edges)
    top = max(heights.max(), averages.max())
    top = 1.08 * min(max(density.max(), top), 1.4 * top)
    breaks = ((0, 0), (0, 1))  # a NaN after each bulk lifts the pen
    curve = (np.pad(y, breaks, constant_values=np.nan).ravel() for y in (x, density))
    ax.plot(*curve, color=color, label=label)

    if crowd:  # A crowd shows in the histogram; mark only what a bar would hide.
        bars = np.append(heights, 0)[np.searchsorted(edges, u, side="right") - 1]
        stray &= bars < 0.02 * top
    _mark_outliers(ax, positive[stray], predicted, color)
    if law.atom or null.any():
        _mark_atom(ax, law.atom, float(null.mean()), color, log)
    if log:
        ax.set_xscale("log")
        if np.ptp(np.log10(ax.get_xlim())) < 2:  # too few powers of ten to label the axis
            ax.xaxis.set_major_locator(plt.LogLocator(subs=(1, 2, 5)))
            ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter("")
    else:
        _fit_linear_axis(ax, law.intervals[-1][1], max([values[-1], *predicted]))
    ax.set(ylim=(0, top), xlabel="eigenvalue $\\lambda$", ylabel="density" + " per decade" * log)
    if legend:
        ax.legend(loc="best" if log else "upper right", frameon=log, edgecolor="none")
    return ax


def _log_floor(positive: Floats, law: Law) -> float:
    """Where a logarithmic axis starts: at the lowest edge, or at the sample if that edge is 0."""
    return float(np.min(positive, initial=law.intervals[0][1] / 10)) / 2


def _bin_edges(bulks: Floats, width: float, sample: Floats, first: int) -> Floats:
    """Bins of about `width` that end where the bulks do, and reach as far as the sample.

    The lowest bulk gets at least `first` bins, so that it keeps a shape however narrow it is.
    """
    stops = [bulks[0, 0]]
    for low, high in bulks:
        if low - stops[-1] > width / 2:
            stops.append(low)
        if high - stops[-1] > width / 2 or (len(stops) == 1 and (first > 1 or len(bulks) == 1)):
            stops.append(high)
    least = [first if len(bulks) > 1 else 1] + [1] * len(stops)
    pieces = [
        np.linspace(a, b, max(fewest, round((b - a) / width)), endpoint=False)
        for (a, b), fewest in zip(itertools.pairwise(stops), least, strict=False)
    ]
    below = math.ceil((stops[0] - np.min(sample, initial=stops[0])) / width)
    above = math.ceil((np.max(sample, initial=stops[-1]) - stops[-1]) / width)
    left = stops[0] - width * np.arange(below, 0, -1)
    if below and sample.min() > 0:  # no bin reaches into negative eigenvalues
        left[0] = max(left[0], sample.min() / 2)
    return np.concatenate([left, *pieces, stops[-1] + width * np.arange(above + 1)])


def _mark_outliers(ax: Axes, sampled: Floats, predicted: Floats, color: Any) -> None:
    along_axis = {"transform": ax.get_xaxis_transform(), "linestyle": "none"}
    if len(sampled):
        style: dict[str, Any] = {"marker": "o", "ms": 4, "color": "C0", **along_axis}
        ax.plot(sampled, np.full(len(sampled), 0.03), label="outside the bulk", **style)
    if len(predicted):
        style = {"marker": "v", "ms": 7, "color": color, "fillstyle": "none", **along_axis}
        ax.plot(predicted, np.full(len(predicted), 0.09), label="predicted outlier", **style)


def _mark_atom(ax: Axes, mass: float, sampled: float, color: Any, log: bool) -> None:
    """A stem at 0, or at the left end of a logarithmic axis, where 0 has no place."""
    ax.plot(
        [0, 0],
        [0, 0.9],
        transform=ax.transAxes if log else ax.get_xaxis_transform(),
        color=color,
        linestyle=":",
        marker="^",
        markevery=[1],
        clip_on=False,
        label=f"atom at 0: law {mass:.3g}, sample {sampled:.3g}",
    )


def _fit_linear_axis(ax: Axes, edge: float, largest: float) -> None:
    if largest <= _FAR * edge:
        return
    decades = math.log10(largest / edge)
    ax.set_xscale("symlog", linthresh=1.1 * edge, linscale=3 * decades)
    ticks = [t for t in plt.MaxNLocator(4).tick_values(0, edge) if 0 <= t <= 1.02 * edge]
    ax.set_xticks([*ticks, largest], [f"{t:g}" for t in [*ticks, float(f"{largest:.3g}")]])
    ax.set_xlim(-0.04 * edge, largest * 10 ** (0.2 * decades))
    ax.axvspan(1.1 * edge, ax.get_xlim()[1], color="0.95", zorder=0, label="logarithmic axis")
