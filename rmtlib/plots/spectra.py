"""A sampled spectrum against its limit law."""

import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike

from ..distances import checked_sample
from ..laws.base import Law
from ..rounding import rounding_level
from ..validation import Floats, integer
from . import colors
from ._histogram import FAR, Histogram
from ._legend import add_legend, add_note, is_small

_MAX_BINS = 10_000
_INVISIBLE = 0.02  # of the y-axis: a lower bar cannot be seen, so its eigenvalues are marked
_HEADROOM = 1.08  # the y-axis is this many times as high as what it must show
_PEAK = 1.4  # a density may be unbounded: it is shown up to this many times its highest bin


def plot_spectrum(
    eigenvalues: ArrayLike | None = None,
    law: Law | None = None,
    *,
    ax: Axes | None = None,
    outliers: ArrayLike | None = None,
    bins: int | None = None,
    log: bool | None = None,
    label: str | None = None,
    color: Any = None,
    legend: bool = True,
    sample_label: str = "simulation",
    rival: Law | None = None,
    rival_label: str = "wrong law",
) -> Axes:
    """Draw the histogram of `eigenvalues` under the density of `law`, on one scale.

    Both have the area 1 − atom. An atom has no height, so it is drawn as a marker, and the legend
    gives its mass in the law and in the sample. Eigenvalues clearly outside the bulks are orange
    dots. If a draw has more than 30 of them, or if more than a tenth of it lies outside the bulks,
    they are orange bars instead, and the legend gives their percentage. If some eigenvalues are
    very far out, a linear axis turns logarithmic beyond the bulk.

    A long faint tail of the law is cut where a thousandth of its bulk is left, unless the sample
    goes farther.

    Parameters
    ----------
    eigenvalues : array_like or None
        One spectrum, or several (the rows of `Model.draws`), which are pooled. None draws the
        law alone.
    law : Law
        The law to draw, such as ``model.law()``.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure. A panel of 2.25 inches is enough.
    outliers : array_like, optional
        Predicted outliers to mark, such as `Model.outliers()`.
    bins : int, optional
        The number of bins across the bulks, up to 10,000; by default it follows the sample's size.
    log : bool, optional
        Use a logarithmic axis, with the density per decade of λ. By default the axis is linear,
        unless the law comes from draws and most of it spreads over more than three decades.
    label : str, optional
        The legend's name for the law. By default it is ``law.label``, which says whether the law
        is a limit or comes from draws.
    color : color, optional
        The colour of the law; by default ``colors.THEORY``.
    legend : bool
        Add a legend, clear of the data, though not of curves that you add later. Without one, the
        atom's mass is a note in a corner.
    sample_label : str
        The legend's name for the eigenvalues.
    rival : Law, optional
        A second law, drawn grey and dashed.
    rival_label : str
        The legend's name for it.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> import rmtlib as rmt
    >>> model = rmt.Model("tanh", widths=(100, 400), m=200)
    >>> ax = plot_spectrum(model.eigenvalues(0), model.law(), rival=rmt.MarchenkoPastur(2, 0.39))
    >>> ax.get_legend_handles_labels()[1][:3]
    ['simulation', 'limit law', 'wrong law']
    >>> plt.close(ax.figure)
    """
    if isinstance(eigenvalues, Law):
        raise ValueError("eigenvalues come first, then the law; for a law alone, write law=")
    if not isinstance(law, Law) or not isinstance(rival, Law | None):
        name, kind = ("rival", type(rival)) if isinstance(law, Law) else ("law", type(law))
        raise ValueError(f"{name} must be a law, such as model.law(), not a {kind.__name__}")
    bins = None if bins is None else integer("bins", bins, most=_MAX_BINS)
    sample = np.empty(0) if eigenvalues is None else checked_sample(eigenvalues, law, False)[0]
    if sample.size and sample[0] < -rounding_level(sample, np.float32):
        raise ValueError(f"eigenvalues of YY*/m are not negative, but one is {sample[0]:g}")

    ax = plt.subplots()[1] if ax is None else ax
    color = colors.THEORY if color is None else color
    # Axes that are shared, or already drawn on, keep the height that they have.
    least_top = 0.0 if ax.get_autoscaley_on() else ax.get_ylim()[1]
    log = _needs_log_axis(law) if log is None else bool(log)
    if log:
        ax.set_xscale("log")

    # The sample and the law.
    draws = 1 if eigenvalues is None else len(np.atleast_2d(eigenvalues))
    most_bins = 35 if is_small(ax) else 70
    usual = np.clip(1.5 * math.sqrt(np.sum(sample > 0)), 10, most_bins)
    hist = Histogram(sample, law, log, bins or int(usual if sample.size else 25), draws)
    if sample.size:
        _draw_bars(ax, hist, sample_label)
    x, density = hist.curve(law, hist.bulks)
    label = law.label if label is None else label
    ax.plot(x, density, color=color, label=label, zorder=2.1)

    # The picture must show densities up to `top`, and eigenvalues up to `end` without squeezing.
    highest_bin = max(hist.heights.max(), hist.averages(law).max())
    top = np.clip(np.nanmax(density), highest_bin, _PEAK * highest_bin)
    end = hist.edges[-1] if hist.crowd else hist.body[-1, 1]
    if rival is not None:
        bulks, body = hist.extent(rival)
        x, density = hist.curve(rival, bulks)
        ax.plot(x, density, "--", color=colors.WRONG, label=rival_label, lw=1.3)
        end = np.clip(body[-1, 1], end, FAR * end)
        if top < np.nanmax(density) < 2 * top:  # a taller rival is cut off
            top = np.nanmax(density)

    # The markers: single eigenvalues, predicted outliers and the atom.
    _mark_eigenvalues(ax, hist, top)
    predicted = np.ravel([] if outliers is None else outliers)
    _mark(ax, predicted, 0.09, "predicted outlier", "v", color=color, ms=7, fillstyle="none")
    name, atom = f"atom at {hist.zero:.3g}", _describe_atom(sample, hist.zero, law, rival, ax)
    if atom:
        look: Any = {"marker": "D", "color": color, "clip_on": False, "zorder": 3}
        if log and not hist.zero:  # the axis has no place for 0, so the marker points to it
            look |= {"marker": "<", "ms": 7, "transform": ax.transAxes}
        _mark(ax, np.array([hist.zero]), 0, name + atom if legend else name, **look)

    # The axes and the legend.
    ax.set(xlabel="eigenvalue $\\lambda$", ylabel="density per decade" if log else "density")
    ax.set_ylim(0, max(_HEADROOM * top, least_top))
    if log:
        _tick_log_axis(ax)
    elif ax.dataLim.xmax > FAR * end:
        _compress_far_end(ax, end, ax.dataLim.xmax)
    if legend:
        add_legend(ax)
    elif atom:
        add_note(ax, name + atom)
    return ax


def _needs_log_axis(law: Law) -> bool:
    """Whether the law comes from draws, and the middle 80% of its bulk spans over three decades."""
    if law.method != "draws":
        return False
    low, high = law.ppf(1 - (1 - law.atom) * np.array([0.9, 0.1]))
    return bool(high > 1000 * low)


def _draw_bars(ax: Axes, hist: Histogram, label: str) -> None:
    """Draw the histogram. A crowd outside the bulks is stacked on the rest, in its own colour."""
    style: Any = {"edges": hist.from_axis(hist.edges), "fill": True, "alpha": 0.4}
    inside = hist.bars(hist.u[~hist.outside]) if hist.crowd else hist.heights
    ax.stairs(inside, color=colors.SIMULATION, label=label, **style)
    if hist.crowd:
        text = f"{100 * hist.outside.sum() / hist.size:.3g}% outside the bulk"
        ax.stairs(hist.heights, baseline=inside, color=colors.OUTLIER, label=text, **style)


def _mark_eigenvalues(ax: Axes, hist: Histogram, top: float) -> None:
    """Mark the eigenvalues outside the bulks, and those in a far tail, which no bar shows."""
    # The height of the bar over each eigenvalue, which is 0 beyond the bins.
    bars = np.r_[0, hist.heights, 0][np.searchsorted(hist.edges, hist.u, side="right")]
    unseen = bars < _INVISIBLE * top
    tail = hist.positive[~hist.clearly_outside & (hist.u > hist.edges[-1])]
    _mark(ax, tail, 0.03, "in the tail", "|", color=colors.SIMULATION, ms=6)
    # A crowd is in the legend already, and a label that starts with _ stays out of it.
    label = "_outside the bulk" if hist.crowd else "outside the bulk"
    dots = hist.clearly_outside & unseen if hist.crowd else hist.clearly_outside
    _mark(ax, hist.positive[dots], 0.03, label, "o", color=colors.OUTLIER, ms=4)


def _mark(ax: Axes, x: Floats, height: float, label: str, marker: str, **style: Any) -> None:
    """Markers at a given fraction of the axes' height."""
    if x.size:
        style = {"transform": ax.get_xaxis_transform(), "linestyle": "none", **style}
        ax.plot(x, np.full(x.size, height), marker=marker, label=label, **style)


def _describe_atom(sample: Floats, zero: float, law: Law, rival: Law | None, ax: Axes) -> str:
    """The masses at `zero`, in the words that follow the atom's name; empty if there are none."""
    masses = {"law": law.atom}
    if sample.size:
        masses["sample"] = float(np.mean(sample <= zero))
    if rival is not None and not math.isclose(rival.atom, law.atom):
        masses["dashed"] = rival.atom
    if not any(masses.values()):
        return ""
    if len(masses) == 1:
        return f": mass {_digits(law.atom)}"
    first, *others = (f"{name} {_digits(mass)}" for name, mass in masses.items())
    if len(others) == 2:
        return f": {first},\n{', '.join(others)}"
    return (":\n" if is_small(ax) else ": ") + f"{first}, {others[0]}"


def _digits(mass: float) -> str:
    """Three digits, or as many as tell the mass from 1."""
    digits = 3 if mass <= 0.999 or mass == 1 else 2 - math.floor(math.log10(1 - mass))
    return f"{mass:.{digits}g}"


def _tick_log_axis(ax: Axes) -> None:
    """Label a logarithmic axis that holds too few powers of ten to be read by them."""
    decades = np.ptp(np.log10(ax.get_xlim()))
    if decades < 2:
        count, subs = (3, [1, 3]) if is_small(ax) else (5, [1, 2, 5])
        ax.xaxis.set_major_locator(MaxNLocator(count) if decades < 0.7 else LogLocator(subs=subs))
        ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter("")


def _compress_far_end(ax: Axes, end: float, largest: float) -> None:
    """Keep the axis linear up to `end`, and give the last quarter, shaded, to a logarithmic one."""
    decades = math.log10(largest / end)
    ax.set_xscale("symlog", linthresh=1.1 * end, linscale=3 * decades)
    ticks = MaxNLocator(2 if is_small(ax) else 4).tick_values(0, end)
    ax.set_xticks([tick for tick in ticks if tick <= 1.02 * end] + [float(f"{largest:.3g}")])
    ax.xaxis.set_major_formatter("{x:g}")
    ax.set_xlim(-0.04 * end, largest * 10 ** (0.2 * decades))
    ax.minorticks_off()
    ax.axvspan(1.1 * end, ax.get_xlim()[1], color=colors.GUIDE, alpha=0.3, lw=0, zorder=0)
    name = "$\\lambda$" if is_small(ax) else "eigenvalue $\\lambda$"
    ax.set_xlabel(f"{name} (shaded: log scale)")
