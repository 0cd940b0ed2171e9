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
from ..validation import Floats, integer
from . import _histogram as histogram
from . import colors
from ._histogram import FAR, Scale
from ._legend import add_legend, add_note, is_small

_MAX_BINS = 10_000
_INVISIBLE = 0.02  # of the y-axis: a lower bar cannot be seen, so its eigenvalues are marked
_PEAK = 1.4  # a density may be unbounded: it is shown up to this many times its highest bin


def plot_spectrum(
    eigenvalues: ArrayLike | None = None,
    law: Law | None = None,
    *,
    ax: Axes | None = None,
    outliers: ArrayLike | None = None,
    bins: int | None = None,
    log: bool = False,
    label: str = "limit law",
    color: Any = None,
    legend: bool = True,
    sample_label: str = "simulation",
    rival: Law | None = None,
    rival_label: str = "wrong law",
) -> Axes:
    """Draw the histogram of `eigenvalues` under the density of `law`, on one scale.

    Both have the area 1 − atom. An atom has no height, so it is a marker at 0, with its predicted
    and observed mass in words. Eigenvalues outside the bulks are marked one by one, or left to
    the histogram if they are many. If some are very far, the axis turns logarithmic beyond the
    bulk. Where the density is a comb of peaks narrower than the bins, its mean over each bin is
    drawn.

    Parameters
    ----------
    eigenvalues : array_like or None
        One spectrum, or several (the rows of `Model.draws`), which are pooled. None draws the
        law alone.
    law : Law
        The limit law.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure. A panel of 2.25 inches is enough.
    outliers : array_like, optional
        Predicted outliers to mark, such as `Model.outliers()`.
    bins : int, optional
        The number of bins across the bulks, up to 10,000; by default it follows the sample's size.
    log : bool
        Use a logarithmic axis, with the density per decade of λ.
    label : str
        The legend's name for the law.
    color : color, optional
        The colour of the law; by default ``colors.THEORY``.
    legend : bool
        Add a legend, clear of the data. Without one, the atom's mass is a note in a corner.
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
    if not isinstance(law, Law):
        raise ValueError(f"law must be a law, such as model.law(), not a {type(law).__name__}")
    if not isinstance(rival, Law | None):
        raise ValueError(f"rival must be a law, not a {type(rival).__name__}")
    if bins is not None and (bins := integer("bins", bins)) > _MAX_BINS:
        raise ValueError(f"bins must be at most {_MAX_BINS:,}, not {bins:,}")
    sample = np.empty(0) if eigenvalues is None else checked_sample(eigenvalues, law)
    if sample.size and sample[0] < -1e-5 * abs(sample[-1]):  # beyond rounding, even in float32
        raise ValueError(f"eigenvalues of YY*/m are not negative, but one is {sample[0]:g}")

    ax = plt.subplots()[1] if ax is None else ax
    color = colors.THEORY if color is None else color
    draws = 1 if eigenvalues is None else len(np.atleast_2d(eigenvalues))
    picture = _Picture(ax, sample, law, Scale(bool(log)), bins, draws)
    if sample.size:
        picture.draw_histogram(sample_label)
    picture.draw_law(law, color=color, label=label, zorder=2.1)
    if rival is not None:
        picture.draw_law(rival, color=colors.WRONG, label=rival_label, linestyle="--", lw=1.3)
    picture.mark_eigenvalues()
    picture.mark_predictions(np.ravel([] if outliers is None else outliers), color)
    atom = _describe_atom(sample, law, rival, is_small(ax))
    if atom:
        picture.mark_atom(atom if legend else "atom at 0", color)
    picture.fit_axes()
    if legend:
        add_legend(ax, picture.skyline())
    elif atom:
        add_note(ax, atom, picture.skyline())
    return ax


def _describe_atom(sample: Floats, law: Law, rival: Law | None, narrow: bool) -> str:
    """The masses at 0, in words; empty if there are none."""
    masses = {"law": law.atom}
    if sample.size:
        masses["sample"] = float(np.mean(sample <= 0))
    if rival is not None and not math.isclose(rival.atom, law.atom):
        masses["dashed"] = rival.atom
    if not any(masses.values()):
        return ""
    if len(masses) == 1:
        return f"atom at 0: mass {_share(law.atom)}"
    words = [f"{name} {_share(mass)}" for name, mass in masses.items()]
    if len(words) > 2:
        return f"atom at 0: {words[0]},\n" + ", ".join(words[1:])
    return ("atom at 0:\n" if narrow else "atom at 0: ") + ", ".join(words)


def _share(mass: float) -> str:
    """Three digits, or as many as tell the mass from 1."""
    digits = 3 if mass <= 0.999 or mass == 1 else 2 - math.floor(math.log10(1 - mass))
    return f"{mass:.{digits}g}"


class _Picture:
    """One panel as it is drawn: its bins, and how far and high its contents reach."""

    def __init__(
        self, ax: Axes, sample: Floats, law: Law, scale: Scale, bins: int | None, draws: int
    ) -> None:
        self.ax, self.scale, self.positive = ax, scale, sample[sample > 0]
        self.u = scale.to_axis(self.positive)
        bulks = histogram.visible_bulks(law, self.positive, scale)
        self.body = histogram.body(law, bulks, scale)
        self.stray = histogram.strays(self.u, bulks, self.body)
        self.crowd = histogram.is_crowd(self.stray, draws)

        most = 35 if is_small(ax) else 70
        count = bins or (np.clip(1.5 * math.sqrt(self.u.size), 10, most) if sample.size else 25)
        self.edges = histogram.bin_edges(self.body, self.u, count, self.crowd, scale)
        self.heights = np.histogram(self.u, self.edges)[0] / np.diff(self.edges)
        self.heights /= max(sample.size, 1)

        self.top = float(self.heights.max())  # of the y-axis
        self.end = (
            self.edges[-1] if self.crowd else self.body[-1, 1]
        )  # of what must be seen well, in u
        self.largest = float(self.positive.max(initial=0))  # of all that is drawn, in λ
        self.outlines = [(self.edges.repeat(2), np.r_[0, self.heights.repeat(2), 0])]
        # Axes that are shared, or already drawn on, keep the height that they have.
        self.least_top = 0.0 if ax.get_autoscaley_on() else ax.get_ylim()[1]
        if scale.log:
            ax.set_xscale("log")

    def draw_histogram(self, label: str) -> None:
        edges, color = self.scale.from_axis(self.edges), colors.SIMULATION
        self.ax.stairs(self.heights, edges, fill=True, color=color, alpha=0.4, label=label)

    def draw_law(self, law: Law, **style: Any) -> None:
        """Draw the density of the law, or of a rival, and make room for it."""
        bulks = histogram.visible_bulks(law, self.positive, self.scale)
        body = histogram.body(law, bulks, self.scale)
        edges = self.edges
        if body[0, 0] < edges[0] or body[-1, 1] > edges[-1]:  # a rival may reach past the bins
            edges = histogram.bin_edges(body, self.u[:0], edges.size, False, self.scale)
        u, density = histogram.curve(law, bulks, edges, self.scale)
        self.ax.plot(self.scale.from_axis(u), density, **style)

        highest_bin = max(self.heights.max(), self.scale.averages(law, edges).max())
        top = max(highest_bin, min(np.nanmax(density), _PEAK * highest_bin))
        is_rival = len(self.outlines) > 1
        self.top = max(self.top, min(top, 2 * self.top) if is_rival else top)
        self.end = max(self.end, min(body[-1, 1], FAR * self.end))
        self.largest = max(self.largest, float(self.scale.from_axis(bulks[-1, 1])))
        drawn = ~np.isnan(u)
        self.outlines.append((u[drawn], np.minimum(density[drawn], 100 * top)))

    def mark_eigenvalues(self) -> None:
        """Mark outliers, and the eigenvalues in a far tail, which no bar shows."""
        bars = np.r_[0, self.heights, 0][np.searchsorted(self.edges, self.u, side="right")]
        unseen = bars < _INVISIBLE * self.top
        outside = self.stray & unseen if self.crowd else self.stray
        far = unseen & ~self.stray & (self.u > self.edges[-1])
        self._mark(self.positive[far], 0.03, "in the tail", "|", color=colors.SIMULATION, ms=6)
        self._mark(
            self.positive[outside], 0.03, "outside the bulk", "o", color=colors.OUTLIER, ms=4
        )

    def mark_predictions(self, outliers: Floats, color: Any) -> None:
        self._mark(outliers, 0.09, "predicted outlier", "v", color=color, ms=7, fillstyle="none")
        self.largest = float(np.max(outliers, initial=self.largest))

    def mark_atom(self, label: str, color: Any) -> None:
        """A marker at 0; on a logarithmic axis, where 0 has no place, one that points to it."""
        style = {"color": color, "clip_on": False, "zorder": 3}
        if self.scale.log:
            self._mark(np.zeros(1), 0, label, "<", transform=self.ax.transAxes, ms=7, **style)
        else:
            self._mark(np.zeros(1), 0, label, "D", ms=5, **style)

    def _mark(self, x: Floats, height: float, label: str, marker: str, **style: Any) -> None:
        """Markers at a given share of the axes' height."""
        if x.size:
            style = {"transform": self.ax.get_xaxis_transform(), "linestyle": "none", **style}
            self.ax.plot(x, np.full(x.size, height), marker=marker, label=label, **style)

    def fit_axes(self) -> None:
        self.ax.set_xlabel("eigenvalue $\\lambda$")
        if self.scale.log:
            _tick_log_axis(self.ax)
        elif self.largest > FAR * self.end:
            _compress_far_end(self.ax, self.end, self.largest)
        self.ax.set_ylim(0, max(1.08 * self.top, self.least_top))
        self.ax.set_ylabel("density per decade" if self.scale.log else "density")

    def skyline(self) -> tuple[Floats, Floats]:
        """Points (λ, height) along the top of all that is drawn."""
        u = np.unique(np.concatenate([u for u, _ in self.outlines]))
        heights = [np.interp(u, *outline, left=0, right=0) for outline in self.outlines]
        markers = 0.13 * self.top
        return self.scale.from_axis(u), np.max(heights, axis=0).clip(markers, None)


def _tick_log_axis(ax: Axes) -> None:
    """Label a logarithmic axis that holds too few powers of ten to be read by them."""
    decades = np.ptp(np.log10(ax.get_xlim()))
    if decades < 0.7:
        ax.xaxis.set_major_locator(MaxNLocator(3 if is_small(ax) else 5))
    elif decades < 2:
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3) if is_small(ax) else (1, 2, 5)))
    if decades < 2:
        ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter("")


def _compress_far_end(ax: Axes, end: float, largest: float) -> None:
    """Keep the axis linear up to `end`, and give the last quarter, shaded, to a logarithmic one."""
    decades = math.log10(largest / end)
    ax.set_xscale("symlog", linthresh=1.1 * end, linscale=3 * decades)
    ticks = MaxNLocator(2 if is_small(ax) else 4).tick_values(0, end)
    ticks = [tick for tick in ticks if 0 <= tick <= 1.02 * end]
    labels = [f"{tick:g}" for tick in [*ticks, float(f"{largest:.3g}")]]
    ax.set_xticks([*ticks, largest], labels)
    ax.set_xlim(-0.04 * end, largest * 10 ** (0.2 * decades))
    ax.set_xticks([], minor=True)
    ax.axvspan(1.1 * end, ax.get_xlim()[1], color=colors.GUIDE, alpha=0.3, lw=0, zorder=0)
    name = "$\\lambda$" if is_small(ax) else "eigenvalue $\\lambda$"
    ax.set_xlabel(f"{name} (shaded: log scale)")
