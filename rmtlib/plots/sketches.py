"""What a picture of a graph, a matching or a tree is made of: fills, strokes and marks.

`layout` says where things go, this module says what they look like, and `diagrams` draws them.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from matplotlib.transforms import Bbox

from ..combinatorics import CoincidenceGraph, GraphPair, InducedGraph, Matching
from ..combinatorics.matchings import Graph
from ..validation import Complexes, integer
from .layout import BEAD, VERTEX, Layout, along, distances, lay_out

# Red, blue, green and orange are the paper's own words for the parts of a graph.
RED, BLUE, GREEN, ORANGE, GREY = "#C8281E", "#0072B2", "#009E73", "#E69F00", "#555555"


class Pen(NamedTuple):
    """A kind of line or of tint. The key shows a stroke of it beside its `meaning`."""

    color: str
    width: float
    meaning: str
    dashed: bool = False


class Mark(NamedTuple):
    """A vertex with its label inside. What follows an underscore in the label is a subscript."""

    centre: complex
    label: str
    color: str
    face: str = "white"
    shape: str = "o"  # one of Matplotlib's markers "o", "s" and "h"
    radius: float = VERTEX
    meaning: str = ""


class _Anchor(NamedTuple):
    """Where a link round a vertex meets a niche."""

    niche: int
    curve: Complexes  # the niche, read from that vertex
    bead: complex


@dataclass
class Sketch:
    """A picture, in the units of `layout`. Its three lists are drawn in this order.

    Attributes
    ----------
    fills : list of (Pen, rim)
        The tinted regions.
    strokes : list of (Pen, curve)
        The lines.
    marks : list of Mark
        The vertices, which cover the ends of the lines.
    """

    fills: list[tuple[Pen, Complexes]]
    strokes: list[tuple[Pen, Complexes]]
    marks: list[Mark]

    @property
    def bounds(self) -> Bbox:
        """The box round the picture, with a margin that holds a vertex."""
        z = np.concatenate([curve for _, curve in (*self.fills, *self.strokes)])
        xy = np.c_[z.real, z.imag]
        return Bbox([xy.min(axis=0), xy.max(axis=0)]).padded(VERTEX + 0.1)


SHORT_TINT = Pen("#FFF1C9", 0.25, "cycle of length 2")
LONG_TINT = Pen("#FBE3E0", 0.25, "longer cycle")
_PAD_TINT = Pen("#E2E2E2", 0.25, "nothing, or any cactus")
_NICHE = Pen(RED, 0.05, "niche: an entry of $Y$")
_CUT = Pen(RED, 0.05, "edge that we cut", dashed=True)
_LEFT_OVER = Pen("#B7A6E3", 0.3, "cycle that is left")
_LINK = Pen(BLUE, 0.04, "shared entry of $W$ or $X$")
_STUB = Pen(BLUE, 0.04, "link to the next niche", dashed=True)
_RAISED = Pen(ORANGE, 0.07, "entry with a power above 2")
_COMMON = Pen(ORANGE, 0.07, "entry that both walks use")
_PAIR = Pen(BLUE, 0.045, "pair in a niche, or an edge it induces")
_BRIDGE = Pen(GREEN, 0.06, "bridge, or an edge it induces")
_TIE = Pen(GREEN, 0.04, "bridges with one index", dashed=True)
_WALKS = Pen("#F6C9C4", 0.3, "first walk"), Pen("#D9D2EE", 0.3, "second walk")
_BRANCH = Pen(GREY, 0.05, "tree edge: a cycle, with its length")
_GLUED = Pen(GREY, 0.05, "glued tree edge: a cycle, with its length", dashed=True)


def sketch(thing: Any, *, layers: int = 1, numbered: bool = False) -> Sketch:
    """The picture of a red graph, a pair of them, a matching, an induced graph or a block tree.

    `draw_graph` and `draw_panels` call this for you. Call it yourself to set its options.

    Parameters
    ----------
    thing : CoincidenceGraph, GraphPair, Matching, InducedGraph, block tree or Sketch
        What to draw. It may have at most 500 vertices, the blue ones included.
    layers : 1 or 2
        With 2, a matching is that of the second layer: only entries of W are linked, and the
        bridges are green.
    numbered : bool
        Whether to name the vertices of an induced graph ℓ₁, ℓ₂, … and not after the letters of
        its matching, which soon run out.

    Returns
    -------
    Sketch

    Examples
    --------
    >>> [mark.label for mark in sketch(CoincidenceGraph.cycle(2)).marks]
    ['i_1', 'j_1', 'i_2', 'j_2']
    """
    layers = integer("layers", layers, most=2)
    match thing:
        case Sketch():
            return thing
        case nx.Graph():
            return _tree(thing)
        case Matching():
            return _matching(thing, layers, numbered)
        case GraphPair():
            return _skeleton(thing, lay_out(thing.edges))
        case CoincidenceGraph():
            return _tinted(thing, lay_out(thing.edges))
        case InducedGraph():
            picture = _skeleton(thing, layout := lay_out(thing.edges), numbered)
            pens = [_BRIDGE if ell in thing.bridges else _PAIR for (_, ell), _ in thing.edges]
            picture.strokes = list(zip(pens, layout.curves, strict=True))
            return picture
    kinds = "a CoincidenceGraph, a GraphPair, a Matching, an InducedGraph or a block tree"
    raise ValueError(f"graph must be {kinds}, got {thing!r}")


def sketch_niche(matching: Matching, niche: int = 0) -> Sketch:
    """One niche alone, as in Figure 5. A dashed stub stands for each link that leaves it.

    Parameters
    ----------
    matching : Matching
        The whole matching.
    niche : int
        The position of the niche in ``matching.words``.

    Returns
    -------
    Sketch
    """
    niche = integer("niche", niche, least=0, most=len(matching.words) - 1)
    edge, word = matching.graph.edges[niche], matching.words[niche]
    points, [curve], [centres] = lay_out([edge], [len(word)])
    picture = Sketch([], [(_NICHE, curve)], [_vertex(vertex, points[vertex]) for vertex in edge])
    letters = np.array(sorted(word, key=word.index))
    for ell in dict.fromkeys(word):
        beads = centres[letters == ell]
        _thread(picture, ell, _RAISED if len(beads) > 2 else _LINK, curve, beads)
        for vertex, start in zip(edge, beads[[0, -1]], strict=True):
            if matching.powers[vertex, ell] > len(beads):
                end = points[vertex] - 1j
                picture.strokes.append((_STUB, _link(start, -1j, end, np.sign((start - end).real))))
    return picture


def sketch_cut(graph: CoincidenceGraph) -> Sketch:
    """A red graph with the last edge of each of its `cycles` cut, as in Figure 6.

    The cut edges are dashed. Unless the graph is admissible a cycle is left, and a band marks it.

    Parameters
    ----------
    graph : CoincidenceGraph
        Any red graph.

    Returns
    -------
    Sketch
    """
    cut = [niches[-1] for niches in graph.cycle_niches]
    picture = _tinted(graph, layout := lay_out(graph.edges))
    kept = nx.MultiGraph((*edge, t, {}) for t, edge in enumerate(graph.edges) if t not in cut)
    left_over = [] if graph.is_admissible else nx.find_cycle(kept)
    picture.strokes = [(_LEFT_OVER, layout.curves[t]) for _, _, t in left_over]
    picture.strokes += [(_CUT if t in cut else _NICHE, z) for t, z in enumerate(layout.curves)]
    return picture


def sketch_recursion(graph: CoincidenceGraph) -> Sketch:
    """A red graph with a pad H_ψ growing from each i, and H_φ from each j, as in Figure 14.

    Parameters
    ----------
    graph : CoincidenceGraph
        An admissible graph.

    Returns
    -------
    Sketch
    """
    vertices = dict.fromkeys(graph.walk)
    # An edge to an extra vertex reserves room for each pad. It is not drawn.
    layout = lay_out([*graph.edges, *((vertex, ("H", vertex)) for vertex in vertices)])
    picture = _tinted(graph, layout)
    for vertex in vertices:
        base = layout.points[vertex]
        outward = np.sign(layout.points["H", vertex] - base)
        rim = _link(base, outward * np.exp(0.7j), base, outward * np.exp(-0.7j), reach=3)
        picture.fills.append((_PAD_TINT, rim))
        label = "H_ψ" if vertex[0] == "i" else "H_ϕ"
        picture.marks.append(
            Mark(base + 1.15 * outward, label, "none", _PAD_TINT.color, radius=0.46)
        )
    return picture


def _vertex(vertex: Any, centre: complex, color: str = BLUE) -> Mark:
    kind, name = vertex
    if kind == "l":
        meaning = r"index $\ell$: a row of the layer below"
        return Mark(centre, f"ℓ_{name}", color, shape="h", meaning=meaning)
    shape, meaning = ("o", "row $i$") if kind == "i" else ("s", "column $j$")
    return Mark(centre, f"{kind}_{name + 1}", RED, shape=shape, meaning=meaning)


def _skeleton(graph: Graph, layout: Layout, numbered: bool = False) -> Sketch:
    """The edges and vertices of a graph, without any blue vertices."""
    picture, numbers = Sketch([], [], []), count(1)
    curves = layout.curves[: len(graph.edges)]
    if isinstance(graph, GraphPair):
        picture.strokes += [(_WALKS[t >= 2 * graph.graphs[0].q], z) for t, z in enumerate(curves)]
    picture.strokes += [(_NICHE, curve) for curve in curves]
    for vertex in dict.fromkeys(vertex for edge in graph.edges for vertex in edge):
        shown = ("l", next(numbers)) if numbered and vertex[0] == "l" else vertex
        is_bridge = isinstance(graph, InducedGraph) and vertex[1] in graph.bridges
        picture.marks.append(_vertex(shown, layout.points[vertex], GREEN if is_bridge else BLUE))
    return picture


def _tinted(graph: CoincidenceGraph, layout: Layout) -> Sketch:
    """A red graph, with its cycles filled in if it is a cactus."""
    picture = _skeleton(graph, layout)
    for niches in graph.cycle_niches if graph.is_admissible else ():
        # The walk runs along the odd niches from j to i, against their curves.
        rim = np.concatenate([layout.curves[t][:: (-1) ** t] for t in niches])
        picture.fills.append((SHORT_TINT if len(niches) == 2 else LONG_TINT, rim))
    return picture


def _tree(tree: nx.Graph) -> Sketch:
    """A tree whose edges show the length of their ``"cycle"``, and are dashed if ``"glued"``."""
    edges = list(tree.edges(data=True))
    points, curves, middles = lay_out([edge[:2] for edge in edges], [1] * len(edges), root=0)
    picture = Sketch([], [], [])
    for (_, _, data), curve, [middle] in zip(edges, curves, middles, strict=True):
        picture.strokes.append((_GLUED if data.get("glued") else _BRANCH, curve))
        if length := len(data.get("cycle", ())):
            tint = SHORT_TINT if length == 2 else LONG_TINT
            picture.marks.append(Mark(middle, str(length), RED, tint.color, radius=0.26))
    for node, z in points.items():
        meaning = "where further cycles may hang" if node else "root of the tree"
        picture.marks.append(Mark(z, "", GREY, GREY if node else "white", "o", 0.14, meaning))
    return picture


def _matching(matching: Matching, layers: int, numbered: bool) -> Sketch:
    """A graph with blue vertices on its niches, and links between those that share an entry."""
    graph, powers = matching.graph, matching.powers
    # With two walks interleaved, a cycle made of both bounds a face, and its links cross nothing.
    walks = graph.graphs if isinstance(graph, GraphPair) else ()
    steps = [t for walk in walks for t in range(2 * walk.q)]
    layout = lay_out(graph.edges, matching.sizes, ranks=steps)
    picture = _skeleton(graph, layout, numbered)

    # The special entries are those that the picture is about. They get a pen of their own.
    if layers == 2:
        plain, accent, special = _PAIR, _BRIDGE, matching.bridges
    elif walks:
        plain, accent, special = _LINK, _COMMON, matching.shared_entries
    else:
        plain, accent, special = _LINK, _RAISED, tuple(x for x in powers if powers[x] > 2)

    anchors = defaultdict(list)  # for each entry, one in every niche that holds it
    for t, ((i, j), word) in enumerate(zip(graph.edges, matching.words, strict=True)):
        # Letters that are linked round i come first, and those linked round j last. Ties go by
        # the alphabet in every niche, which keeps the links nested.
        at_i, at_j = ({x for x in word if powers[end, x] > word.count(x)} for end in (i, j))
        letters = sorted(word, key=lambda x: (x in at_j and layers == 1, x not in at_i, x))
        for ell in dict.fromkeys(letters):
            curve, beads = layout.curves[t], layout.beads[t][np.array(letters) == ell]
            pen = accent if (i, ell) in special or (j, ell) in special else plain
            _thread(picture, ell, pen, curve, beads)
            anchors[i, ell].append(_Anchor(t, curve, beads[0]))
            if layers == 1:
                anchors[j, ell].append(_Anchor(t, curve[::-1], beads[-1]))

    # Parallel niches get one link for each letter. Special entries come last, so that theirs stays.
    links = {}
    for vertex, ell in sorted(anchors, key=special.__contains__):
        pen = accent if (vertex, ell) in special else plain
        for (t, first, a), (u, second, b) in _neighbours(anchors[vertex, ell]):
            curve = _link(a, _left(first, a), b, -_left(second, b))
            links[ell, frozenset((t, u))] = pen, _dodge(curve, picture.marks)
    picture.strokes += links.values()

    # Two bridges with one index share no entry, so a dashed line ties them.
    for ell in sorted(matching.induced.bridges) if layers == 2 else ():
        middles = [along(curve, 0.5) for (x, _), (_, curve) in links.items() if x == ell]
        for a, b in pairwise(middles):
            picture.strokes.append((_TIE, _dodge(np.linspace(a, b, 9), picture.marks)))
    return picture


def _thread(picture: Sketch, ell: str, pen: Pen, curve: Complexes, beads: Complexes) -> None:
    """Add the beads of one letter to a niche, and join them by arches on its outer side."""
    ink = GREEN if pen is _BRIDGE else BLUE
    label, meaning = f"{ell[0]}_{ell[1:]}", r"index $\ell$: same letter, same value"
    picture.marks += [Mark(z, label, ink, ink, "o", BEAD, meaning) for z in beads]
    turns_left = (_left(curve, curve[-1]) / _left(curve, curve[0])).imag > 1e-6
    side = -1 if turns_left else 1
    for a, b in pairwise(beads):
        arch = _link(a, side * _left(curve, a), b, side * _left(curve, b), reach=0.62)
        picture.strokes.append((pen, arch))


def _left(curve: Complexes, point: complex) -> complex:
    """The unit vector to the left of a curve, where it passes `point`."""
    return 1j * np.sign(np.gradient(curve)[np.abs(curve - point).argmin()])


def _neighbours(anchors: list[_Anchor]) -> list[tuple[_Anchor, _Anchor]]:
    """The pairs of anchors that follow each other anticlockwise round their vertex.

    A pair is left out if it is more than half a turn apart, since its link would go the long way.
    """

    def angle(anchor: _Anchor) -> float:
        return np.angle(along(anchor.curve, 0.25) - anchor.curve[0])

    ring = sorted(anchors, key=angle)
    pairs = pairwise([*ring, ring[0]])
    return [(a, b) for a, b in pairs if a is not b and np.sin(angle(b) - angle(a)) > -1e-6]


def _dodge(curve: Complexes, marks: list[Mark]) -> Complexes:
    """The curve, bowed sideways as little as will keep it off the most vertices."""
    centres, radii = np.array([m.centre for m in marks]), np.array([m.radius for m in marks])
    bow = 0.08j * np.sign(curve[-1] - curve[0]) * np.sin(np.linspace(0, np.pi, len(curve)))
    bowed = [curve + n * bow for n in sorted(range(9, -10, -1), key=abs)]
    return min(bowed, key=lambda z: np.sum(distances(centres, z) < radii + 0.08))


def _link(a: complex, from_a: complex, b: complex, from_b: complex, reach: float = 0) -> Complexes:
    """A cubic Bézier curve from `a` to `b`, which leaves each of them in the direction given."""
    s, reach = np.linspace(0, 1, 41), reach or 0.35 * abs(b - a)
    p, q = a + reach * from_a, b + reach * from_b
    return (1 - s) ** 3 * a + 3 * s * (1 - s) * ((1 - s) * p + s * q) + s**3 * b
