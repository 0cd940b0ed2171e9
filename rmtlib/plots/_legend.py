"""A legend or a note in a corner of a panel, with room made for it above the data."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import StepPatch

from ..validation import Floats

_LABELS = np.array([0.7, 0.85])  # inches that ticks, labels and a title take from a panel
_X_LABELS = 38  # points from the x-axis to just under its label
_PAD = 0.12  # inches round a legend: its own offset from the corner, and some air
_SMALL = 2.3  # inches: narrower axes get fewer bins, fewer ticks and shorter lines of text
_HEADROOM = 3  # past this growth the data would be a sliver, and the legend goes underneath
_TIGHT: Any = {"handlelength": 1.4, "handletextpad": 0.5, "labelspacing": 0.2, "borderpad": 0.1}


def _inches(ax: Axes) -> Floats:
    """The width and height of the axes, or less if the figure's layout may yet shrink them."""
    size = np.array(ax.bbox.size) / ax.figure.dpi
    if (cell := ax.get_subplotspec()) is not None:
        rows, columns = cell.get_gridspec().get_geometry()
        part = np.array([len(cell.colspan) / columns, len(cell.rowspan) / rows])
        size = np.minimum(size, part * ax.figure.bbox.size / ax.figure.dpi - _LABELS)
    return np.maximum(size, 0.5)


def is_small(ax: Axes) -> bool:
    """Whether the panel is too narrow for the usual amount of detail."""
    return bool(_inches(ax)[0] < _SMALL)


def add_legend(ax: Axes) -> None:
    """Add a legend in an upper corner, and let the y-axis grow until it clears the data.

    If that would flatten the data, the legend goes under the axes instead.
    """
    # A narrow panel gets smaller type, down to 7.5 points. A wide one follows the user's settings.
    width = _inches(ax)[0]
    font_size = max(3.3 * width, 7.5) if width < 3 else None
    legend = ax.legend(loc="upper right", frameon=False, fontsize=font_size, **_TIGHT)
    side, growth = _corner(ax, legend)
    if growth <= _HEADROOM:
        ax.set_ylim(0, growth * ax.get_ylim()[1])
        legend.set(loc=f"upper {side}")
    else:
        legend.set(loc="upper center", bbox_to_anchor=(0.5, 0))
        legend.borderaxespad = _X_LABELS / legend.prop.get_size()


def add_note(ax: Axes, text: str) -> None:
    """Write `text` in an upper corner, and let the y-axis grow until it clears the data."""
    note = ax.text(0, 0.98, text, transform=ax.transAxes, va="top", size=7.5 if is_small(ax) else 9)
    side, growth = _corner(ax, note)
    note.set(x=0.98 if side == "right" else 0.03, ha=side, in_layout=False)
    ax.set_ylim(0, min(growth, _HEADROOM) * ax.get_ylim()[1])


def _corner(ax: Axes, artist: Artist) -> tuple[str, float]:
    """The upper corner with more room for `artist`, and the factor on the y-axis that frees it."""
    size = np.array(artist.get_window_extent().size) / ax.figure.dpi
    width, height = (size + _PAD) / _inches(ax)
    if width > 1.1 or height > 0.8:
        return "right", np.inf
    x, y = _outline(ax).T
    under = {"right": y[x > 1 - width], "left": y[x < width]}
    growth = {side: np.max(under[side] / (1 - height), initial=1) for side in under}
    side = min(growth, key=growth.__getitem__)
    return side, growth[side]


@np.errstate(invalid="ignore")  # The infinite density at a hard edge becomes NaN, in no corner.
def _outline(ax: Axes) -> Floats:
    """The points of the curves, markers and bars, as fractions of the width and the height."""
    ax.get_xlim()  # settles the limits, which the transforms do not do by themselves
    drawn: Any = [*ax.lines, *(patch for patch in ax.patches if isinstance(patch, StepPatch))]
    outlines = [artist.get_transform().transform(artist.get_path().vertices) for artist in drawn]
    return ax.transAxes.inverted().transform(np.vstack(outlines))
