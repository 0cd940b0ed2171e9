"""Draw the graphs of the proof: red graphs, blue matchings, induced graphs and block trees."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from .layout import Points, along
from .sketches import Mark, Stroke, sketch

_INCHES = 0.42  # for one unit of a sketch: labels then have the size of the text
_PAGE, _LARGEST, _GAP = 10.0, 24.0, 0.3  # inches
_CORNERS = {"circle": (48, 0.88), "square": (4, 1.08), "hexagon": (6, 1.0)}  # count and reach


def draw_graph(graph: Any, *, ax: Axes | None = None) -> Axes:
    """Draw a graph of the proof so that it fills `ax`, or on a new figure of the right size.

    An i is a circle, a j a square and an ℓ a hexagon, numbered from 1 as in the paper. The cycles
    of an admissible graph are tinted: yellow for length 2, pink for longer ones.

    Parameters
    ----------
    graph : CoincidenceGraph, GraphPair, Matching, InducedGraph, block tree or Sketch
        With at most 500 vertices, the blue ones included.
    """
    picture = sketch(graph)
    if ax is None:
        return draw_panels({"": picture}).axes[0]
    shapes = [(_polygon(rim), tint) for rim, tint in picture.fills]
    shapes += [(_ribbon(stroke), stroke.color) for stroke in picture.strokes]
    for mark in picture.marks:
        shapes += [(_outline(mark, 0), mark.color), (_outline(mark, 0.04), mark.face)]
        if mark.label:
            place = Affine2D().scale(mark.radius).translate(mark.centre.real, mark.centre.imag)
            ink = "white" if mark.face == mark.color else "black"
            shapes.append((_lettering(mark.label).transformed(place), ink))
    paths, colors = zip(*shapes, strict=True)
    ax.add_collection(PathCollection(paths, facecolors=colors, linewidths=0), autolim=False)
    left, right, bottom, top = picture.bounds
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
    return ax


def draw_panels(panels: Mapping[str, Any]) -> Figure:
    """Draw ``{title: graph}`` in rows, all at one scale, on a figure that grows with them."""
    if not isinstance(panels, Mapping) or not panels:
        raise ValueError(f"panels must be a dict of titles and graphs, not empty, got {panels!r}")
    pictures = [sketch(graph) for graph in panels.values()]
    sizes = np.array([np.diff(picture.bounds)[::2] for picture in pictures])
    sizes *= min(_INCHES, _LARGEST / sizes.max())
    fig = plt.figure(layout="constrained")
    fig.set_layout_engine("none")  # set this way, it is not undone by savefig
    titles = [fig.text(0, 0, title, ha="center", va="top") for title in panels]
    extents = np.array([title.get_window_extent().size for title in titles]) / fig.dpi
    widths = np.maximum(sizes[:, 0], extents[:, 0]) + _GAP

    rows: list[list[int]] = [[]]
    for n, width in enumerate(widths):
        if rows[-1] and widths[rows[-1]].sum() + width > max(_PAGE, widths.max()):
            rows.append([])
        rows[-1].append(n)
    heads = [extents[row, 1].max() + _GAP / 2 for row in rows]
    bodies = [sizes[row, 1].max() + _GAP / 2 for row in rows]
    page = np.array([max(widths[row].sum() for row in rows), sum(heads) + sum(bodies)])
    fig.set_size_inches(*page)

    top = page[1]
    for row, head, body in zip(rows, heads, bodies, strict=True):
        middles = (page[0] - widths[row].sum()) / 2 + widths[row].cumsum() - widths[row] / 2
        for n, x in zip(row, middles, strict=True):
            titles[n].set_position((x / page[0], (top - _GAP / 3) / page[1]))
            corner = np.array([x, top - head - body / 2]) - sizes[n] / 2
            draw_graph(pictures[n], ax=fig.add_axes((*corner / page, *sizes[n] / page)))
        top -= head + body
    return fig


# Lines and letters are filled shapes in data units, so that a picture scales as a whole.
def _polygon(z: Points) -> Path:
    return Path(_xy(np.append(z, z[0])), closed=True)


def _xy(z: Points) -> NDArray[np.float64]:
    return np.column_stack([z.real, z.imag])


def _ribbon(stroke: Stroke) -> Path:
    pieces = [stroke.curve]
    if stroke.dashed:
        count = 1 + int(np.abs(np.diff(stroke.curve)).sum() / 0.24)
        pieces = [along(stroke.curve, (n + np.linspace(0, 0.6, 3)) / count) for n in range(count)]
    ribbons = []
    for z in pieces:
        side = 0.5j * stroke.width * np.exp(1j * np.angle(np.gradient(z)))
        ribbons.append(_polygon(np.concatenate([z + side, (z - side)[::-1]])))
    return Path.make_compound_path(*ribbons)


def _outline(mark: Mark, inset: float) -> Path:
    count, reach = _CORNERS[mark.shape]
    reach = reach if mark.face != mark.color else 1
    radius = reach * mark.radius - inset / np.cos(np.pi / count)
    return _polygon(mark.centre + radius * np.exp(1j * np.pi * (2 * np.arange(count) + 1) / count))


@cache
def _lettering(label: str) -> Path:
    """A label centred in the unit disc. Mathtext would take longer than all the rest."""
    main, _, subscript = label.partition("_")
    parts = [_glyphs(main, (0, 0), 1.0)]
    if subscript:
        parts.append(_glyphs(subscript, (_ink(parts[0])[:, 0].max() + 0.04, -0.2), 0.72))
    path = Path.make_compound_path(*parts)
    low, high = _ink(path).min(axis=0), _ink(path).max(axis=0)
    scale = min(1.15 if subscript else 1.4, 1.45 / np.hypot(*(high - low)))
    return path.transformed(Affine2D().translate(*-(low + high) / 2).scale(scale))


def _ink(path: Path) -> NDArray[np.float64]:
    return np.asarray(path.vertices, dtype=float)[np.asarray(path.codes) != Path.CLOSEPOLY]


def _glyphs(text: str, corner: tuple[float, float], size: float) -> Path:
    font = FontProperties(family=["STIXGeneral"], style="normal" if text.isdigit() else "italic")
    return TextPath(corner, text, size=size, prop=font)
