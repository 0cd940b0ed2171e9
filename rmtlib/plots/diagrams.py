"""Draw the graphs of the proof with Matplotlib, alone or as the panels of a figure."""

from collections.abc import Mapping
from functools import cache
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from ..validation import Complexes, Floats, integer
from .sketches import Mark, Pen, Sketch, sketch

# Lengths in inches.
_UNIT = 0.42  # one unit of a sketch, at which labels have the size of the text
_PAGE = 11.0  # the widest row of panels
_TOO_WIDE = 13.0  # a laptop shrinks a wider figure until its letters cannot be read
_LARGEST = 36.0  # bounds the size of one panel's image
_NARROWEST = 6.0  # leaves room for a key of two columns
_GAP = 0.3  # between panels

# The number of corners of each shape, and how far they reach, in radii of the vertex.
_POLYGONS = {"o": (48, 0.88), "s": (4, 1.0), "h": (6, 0.94)}
_HINT = (
    "At the width of a page these letters are too small to read.\n"
    "Open the image by itself and zoom in, or choose a smaller graph or a smaller $k$."
)


def draw_graph(graph: Any, *, ax: Axes | None = None, key: bool = True) -> Axes:
    """Draw one graph of the proof.

    An i is a circle, a j a square and an ℓ a hexagon. Vertices count from 1, as in the paper.

    Parameters
    ----------
    graph : CoincidenceGraph, GraphPair, Matching, InducedGraph, block tree or Sketch
        What to draw. It may have at most 500 vertices, the blue ones included.
    ax : matplotlib.axes.Axes, optional
        The axes to fill. By default `draw_panels` makes a new figure of the right size.
    key : bool
        Whether to explain, under the picture, each shape and colour that it uses.

    Returns
    -------
    matplotlib.axes.Axes
    """
    picture = sketch(graph)
    if ax is None:
        return draw_panels({"": picture}, key=key).axes[0]
    ax.set(xlim=picture.bounds.intervalx, ylim=picture.bounds.intervaly, aspect="equal")
    ax.set_axis_off()
    # One unit of the sketch, in points, which is how Matplotlib measures the width of a line.
    unit = 72 / ax.figure.dpi * min(np.divide(ax.bbox.size, ax.viewLim.size))
    for tint, rim in picture.fills:
        ax.fill(rim.real, rim.imag, facecolor=tint.color)
    for pen, curve in picture.strokes:
        ax.add_artist(_line(pen, curve, unit))
    for mark in picture.marks:
        _draw_mark(ax, mark, unit)
    if key:
        samples = _samples([picture])
        ax.legend(handles=samples, loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False)
    return ax


def draw_panels(
    panels: Mapping[str, Any], *, columns: int | None = None, key: bool = True
) -> Figure:
    """Draw graphs on a grid, all at one scale, on a figure that grows with them.

    A figure that is too wide to read on a laptop says so in a line at its top.

    Parameters
    ----------
    panels : dict
        ``{title: graph}``, for any graphs that `draw_graph` takes. To name a red graph in a
        title use its ``title``, which counts from 1 as the picture does.
    columns : int, optional
        The number of panels in a row. By default the grid is as full as a page's width allows.
    key : bool
        Whether to explain, under the panels, each shape and colour that they use.

    Returns
    -------
    matplotlib.figure.Figure
        With one axes for each panel.

    Raises
    ------
    ValueError
        If a panel would be more than 36 inches across, as a simple cycle is from q = 84.

    Examples
    --------
    >>> from rmtlib.combinatorics import admissible_graphs
    >>> fig = draw_panels({graph.title: graph for graph in admissible_graphs(2)})
    >>> len(fig.axes)
    3
    >>> plt.close(fig)
    """
    if not isinstance(panels, Mapping) or not panels:
        raise ValueError(f"panels must be a dict of titles and graphs, not empty, got {panels!r}")
    if columns is not None:
        columns = min(integer("columns", columns), len(panels))
    pictures = [sketch(graph) for graph in panels.values()]
    sizes = _UNIT * np.array([x.bounds.size for x in pictures])  # widths and heights
    if sizes.max() > _LARGEST:
        raise ValueError(
            f"a legible picture would be {sizes.max():.0f} inches across, and the limit is "
            f"{_LARGEST:.0f}: use a smaller graph or a smaller k"
        )

    # Measure the grid, in inches. Each row has a head for its titles, above its body.
    fig = plt.figure(layout="constrained")
    fig.set_layout_engine("none")  # set this way, it is not undone by savefig
    titles = [fig.text(0, 0, title, ha="center") for title in panels]
    title_sizes = np.array([title.get_window_extent().size for title in titles]) / fig.dpi
    needed = np.maximum(sizes[:, 0], title_sizes[:, 0]) + _GAP
    columns = columns or _fullest_grid(needed)
    widths = _grid(needed, columns).max(axis=0)
    heads = _grid(title_sizes[:, 1], columns).max(axis=1) + _GAP / 2
    bodies = _grid(sizes[:, 1], columns).max(axis=1) + _GAP / 2
    width = max(widths.sum(), _NARROWEST if key else 0)
    foot = _add_key(fig, pictures, width) if key else 0
    top = foot + heads.sum() + bodies.sum()
    page = np.array([width, top])
    if width > _TOO_WIDE:  # The hint grows with the figure, so that it stays legible.
        page[1] += width / 18
        fig.text(0.5, 0.995, _HINT, ha="center", va="top", size=1.2 * width, style="italic")
    fig.set_size_inches(*page)

    # Draw each panel in its cell. A short last row is centred.
    for n, (picture, title, size) in enumerate(zip(pictures, titles, sizes, strict=True)):
        row, column = divmod(n, columns)
        indent = (width - widths[: len(panels) - row * columns].sum()) / 2
        x = indent + widths[:column].sum() + widths[column] / 2
        y = top - heads[: row + 1].sum() - bodies[:row].sum()
        title.set_position((x / width, (y + _GAP / 6) / page[1]))
        corner = np.array([x, y - bodies[row] / 2]) - size / 2
        draw_graph(picture, ax=fig.add_axes((*corner / page, *size / page)), key=False)
    return fig


def _grid(lengths: Floats, columns: int) -> Floats:
    """One length for each panel, set out in rows. An empty cell has length 0."""
    return np.pad(lengths, (0, -len(lengths) % columns)).reshape(-1, columns)


def _fullest_grid(widths: Floats) -> int:
    """The number of columns that fits the page with the fewest rows and empty cells."""
    count = len(widths)
    fitting = [n for n in range(count, 1, -1) if _grid(widths, n).max(axis=0).sum() <= _PAGE]
    return min([*fitting, 1], key=lambda n: ceil(count / n) + (-count % n))  # rows + empty cells


def _add_key(fig: Figure, pictures: list[Sketch], width: float) -> float:
    """Put the key at the foot of the figure, in the fewest rows that fit. Return its height."""
    samples = _samples(pictures)
    for rows in range(1, len(samples) + 1):
        fig.legends.clear()
        columns = ceil(len(samples) / rows)
        legend = fig.legend(handles=samples, loc="lower center", ncols=columns, frameon=False)
        box = legend.get_window_extent()
        if box.width < width * fig.dpi:
            break
    return box.height / fig.dpi + _GAP / 2


def _samples(pictures: list[Sketch]) -> list[Any]:
    """A labelled sample of each kind of vertex, line and tint in the pictures, in that order."""
    marks = {mark.meaning: mark for x in pictures for mark in x.marks if mark.meaning}
    pens = dict.fromkeys(pen for x in pictures for pen, _ in x.strokes + x.fills)
    vertices = [
        Line2D(
            [], [], marker=x.shape, ms=5 + 14 * x.radius, c=x.color, mfc=x.face, lw=0, label=text
        )
        for text, x in marks.items()
    ]
    bands_last = sorted(pens, key=lambda pen: pen.width > 0.1)
    return vertices + [_line(pen, np.empty(0, complex), 72 * _UNIT) for pen in bands_last]


def _line(pen: Pen, z: Complexes, unit: float) -> Line2D:
    look: Any = {"ls": "--" if pen.dashed else "-", "solid_capstyle": "butt", "label": pen.meaning}
    return Line2D(z.real, z.imag, color=pen.color, lw=unit * pen.width, **look)


def _draw_mark(ax: Axes, mark: Mark, unit: float) -> None:
    # The polygon and the letters are given for a vertex of radius 1 at 0, and then moved.
    place = Affine2D().scale(mark.radius).translate(mark.centre.real, mark.centre.imag)
    corners, reach = _POLYGONS[mark.shape]
    turn = Affine2D().rotate(np.pi / corners).scale(reach)
    outline = Path.unit_regular_polygon(corners).transformed(turn + place)
    ax.add_artist(PathPatch(outline, ec=mark.color, fc=mark.face, lw=0.04 * unit, zorder=3))
    if mark.label:
        ink = "white" if mark.face == mark.color else "black"
        ax.add_artist(PathPatch(_lettering(mark.label).transformed(place), fc=ink, lw=0, zorder=3))


@cache
def _lettering(label: str) -> Path:
    """The outline of a label, centred on 0 and small enough for a square vertex of radius 1."""
    main, _, subscript = label.partition("_")
    font = FontProperties(size=1, math_fontfamily="stix")
    path = TextPath((0, 0), f"${main}_{{{subscript}}}$", prop=font)
    box = path.get_extents()
    scale = min(1.15 if subscript else 1.4, 1.36 / np.hypot(*box.size))
    return path.transformed(Affine2D().translate(*-box.get_points().mean(axis=0)).scale(scale))
