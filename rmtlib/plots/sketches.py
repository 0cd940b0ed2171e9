"""What a picture of a graph, a matching or a tree is made of: strokes, fills and marks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from ..combinatorics.graphs import CoincidenceGraph
from ..combinatorics.induced import InducedGraph
from ..combinatorics.matchings import Graph, GraphPair, Matching
from .layout import BEAD, VERTEX, Layout, Points, along, distances, lay_out

RED, BLUE, GREEN, ORANGE, GREY = "#C8281E", "#0072B2", "#009E73", "#E69F00", "#555555"
LONG_TINT, SHORT_TINT = "#FBE3E0", "#FFF1C9"  # cycles that weigh θ₂, and those that weigh θ₁
WALK_TINTS = "#F6C9C4", "#D9D2EE"  # the two walks of a pair


class Stroke(NamedTuple):
    curve: Points
    color: str
    width: float = 0.05
    dashed: bool = False


class Mark(NamedTuple):
    """A vertex with its label inside; what follows "_" in the label is a subscript."""

    centre: complex
    label: str
    color: str
    face: str = "white"
    shape: str = "circle"
    radius: float = VERTEX


@dataclass
class Sketch:
    """A picture in units of its own, so that no label outgrows its vertex at any size."""

    fills: list[tuple[Points, str]] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, right, bottom and top, with a margin."""
        z = np.concatenate([[mark.centre for mark in self.marks], *(s.curve for s in self.strokes)])
        pad = VERTEX + 0.1
        return z.real.min() - pad, z.real.max() + pad, z.imag.min() - pad, z.imag.max() + pad


def sketch(thing: Any, *, layers: int = 1) -> Sketch:
    """The picture of a red graph, a pair of them, a matching, an induced graph or a block tree.

    With ``layers=2`` a matching is that of the second layer: only entries of W are linked, and
    the bridges are green.
    """
    if layers not in (1, 2):
        raise ValueError(f"layers must be 1 or 2, got {layers!r}")
    if isinstance(thing, Sketch):
        return thing
    if isinstance(thing, nx.Graph):
        return _tree(thing)
    if isinstance(thing, Matching):
        layout = _lay_out(thing.graph, thing.sizes)
        return _decorate(_skeleton(thing.graph, layout), thing, layout, layers)
    if not isinstance(thing, Graph):
        raise ValueError(
            "graph must be a CoincidenceGraph, a GraphPair, a Matching, an InducedGraph or a "
            f"block tree, got {thing!r}"
        )
    layout = _lay_out(thing, [0] * len(thing.edges))
    picture = _skeleton(thing, layout)
    if isinstance(thing, CoincidenceGraph) and thing.is_admissible:
        picture.fills += _cycle_fills(thing, layout)
    if isinstance(thing, InducedGraph):
        colors = [GREEN if ell in thing.bridges else BLUE for (_, ell), _ in thing.edges]
        picture.strokes = [Stroke(layout.curves[t], color) for t, color in enumerate(colors)]
    return picture


def sketch_niche(matching: Matching, niche: int = 0) -> Sketch:
    """One niche alone (Figure 5). A dashed stub stands for each link that leaves it."""
    if niche not in range(len(matching.words)):
        raise ValueError(f"niche must be from 0 to {len(matching.words) - 1}, got {niche!r}")
    edge, word = matching.graph.edges[niche], matching.words[niche]
    layout = lay_out([edge], [len(word)])
    marks = [_vertex(vertex, layout.points[vertex]) for vertex in edge]
    picture = Sketch([], [Stroke(layout.curves[0], RED)], marks)
    inks = {ell: (BLUE, ORANGE if word.count(ell) > 2 else BLUE) for ell in word}
    for ell, beads in _thread(picture, sorted(word, key=word.index), inks, layout, 0).items():
        for vertex, bead in zip(edge, (beads[0], beads[-1]), strict=True):
            if matching.powers[vertex, ell] > len(beads):
                end = layout.points[vertex] - 1j
                stub = _link(bead.centre, -1j, end, np.sign((bead.centre - end).real))
                picture.strokes.append(Stroke(stub, BLUE, 0.04, dashed=True))
    return picture


def sketch_recursion(graph: CoincidenceGraph) -> Sketch:
    """A red graph with H_ψ hanging from each i and H_φ from each j (Figure 14)."""
    hanging = [(vertex, ("H", vertex)) for vertex in dict.fromkeys(graph.walk)]
    layout = lay_out([*graph.edges, *hanging])
    picture = _skeleton(graph, layout)
    picture.fills += _cycle_fills(graph, layout)
    for t, (vertex, end) in enumerate(hanging, start=len(graph.edges)):
        label = "H_ψ" if vertex[0] == "i" else "H_ϕ"
        picture.strokes.append(Stroke(layout.curves[t], GREY, 0.035, dashed=True))
        picture.marks.append(Mark(layout.points[end], label, GREY, "#EEEEEE", radius=VERTEX + 0.08))
    return picture


def _lay_out(graph: Graph, sizes: Sequence[int]) -> Layout:
    order = list(range(len(sizes)))
    if isinstance(graph, GraphPair):
        # With the walks interleaved, a cycle made of both bounds a face: its links cross nothing.
        second = 2 * graph.graphs[0].q
        order.sort(key=lambda t: t - second * (t >= second))
    layout = lay_out([graph.edges[t] for t in order], [sizes[t] for t in order])
    curves = {order[n]: curve for n, curve in layout.curves.items()}
    return Layout(layout.points, curves, {order[n]: z for n, z in layout.beads.items()})


def _vertex(vertex: Any, centre: complex, bridges: frozenset[str] = frozenset()) -> Mark:
    kind, name = vertex
    if kind == "l":
        return Mark(centre, f"ℓ_{name}", GREEN if name in bridges else BLUE, shape="hexagon")
    return Mark(centre, f"{kind}_{name + 1}", RED, shape="circle" if kind == "i" else "square")


def _skeleton(graph: Graph, layout: Layout) -> Sketch:
    curves = [layout.curves[t] for t in range(len(graph.edges))]
    strokes = [Stroke(curve, RED) for curve in curves]
    if isinstance(graph, GraphPair):
        second = 2 * graph.graphs[0].q
        strokes[:0] = [Stroke(c, WALK_TINTS[t >= second], 0.3) for t, c in enumerate(curves)]
    bridges = graph.bridges if isinstance(graph, InducedGraph) else frozenset()
    vertices = dict.fromkeys(vertex for edge in graph.edges for vertex in edge)
    return Sketch([], strokes, [_vertex(v, layout.points[v], bridges) for v in vertices])


def _cycle_fills(graph: CoincidenceGraph, layout: Layout) -> Iterator[tuple[Points, str]]:
    for niches in graph.cycle_niches:
        # The walk runs along the odd niches from j to i, against their curves.
        rim = np.concatenate([layout.curves[t][:: -1 if t % 2 else 1] for t in niches])
        yield rim, SHORT_TINT if len(niches) == 2 else LONG_TINT


def _tree(tree: nx.Graph) -> Sketch:
    """Edges show the length of their ``"cycle"``, and are dashed if they are ``"glued"``."""
    edges = list(tree.edges(data=True))
    layout = lay_out([edge[:2] for edge in edges], [1] * len(edges), root=0)
    picture = Sketch()
    for t, (_, _, data) in enumerate(edges):
        picture.strokes.append(Stroke(layout.curves[t], GREY, dashed=data.get("glued", False)))
        if length := len(data.get("cycle", ())):
            tint = SHORT_TINT if length == 2 else LONG_TINT
            picture.marks.append(Mark(layout.beads[t][0], str(length), RED, tint, radius=0.26))
    for node, z in layout.points.items():
        picture.marks.append(Mark(z, "", GREY, "white" if node == 0 else GREY, radius=0.14))
    return picture


class _Bead(NamedTuple):
    centre: complex
    left: complex  # the unit normal, on the left of the way from the niche's i to its j


def _decorate(picture: Sketch, matching: Matching, layout: Layout, layers: int) -> Sketch:
    """Thread the blue vertices on their niches, and link those that share an entry."""
    edges, powers = matching.graph.edges, matching.powers
    if layers == 2:
        accent, special = GREEN, set(matching.bridges)
    elif isinstance(matching.graph, GraphPair):
        accent, special = ORANGE, set(matching.shared_entries)
    else:
        accent, special = ORANGE, {entry for entry, power in powers.items() if power > 2}
    niches = []
    for t, ((i, j), word) in enumerate(zip(edges, matching.words, strict=True)):
        inks, place = {}, {}
        for ell in word:
            ink = accent if special & {(i, ell), (j, ell)} else BLUE
            inks[ell] = (ink if layers == 2 else BLUE), ink
            # A letter sits near the end that its link goes round; one order keeps links nested.
            at_i, at_j = (powers[vertex, ell] > word.count(ell) for vertex in (i, j))
            place[ell] = at_j and layers == 1, not at_i, ell
        niches.append(_thread(picture, sorted(word, key=place.__getitem__), inks, layout, t))
    links: dict[tuple[frozenset[int], str], Stroke] = {}
    for vertex, ell in powers:
        if layers == 2 and vertex[0] == "j":
            continue
        met = [t for t, edge in enumerate(edges) if vertex in edge and ell in niches[t]]
        end, way = (-1, -1) if vertex[0] == "j" else (0, 1)
        for t, u in _neighbours(met, layout, end):
            key = frozenset((t, u)), ell  # parallel niches would be linked round both ends
            a, b = niches[t][ell][end], niches[u][ell][end]
            curve = _dodge(_link(a.centre, way * a.left, b.centre, -way * b.left), picture.marks)
            if (vertex, ell) in special:
                links[key] = Stroke(curve, accent, 0.07)
            links.setdefault(key, Stroke(curve, BLUE, 0.04))
    picture.strokes += links.values()
    if layers == 2:  # bridges with one index share no entry, so a dashed line ties them
        for ell in sorted(matching.induced.bridges):
            middles = [along(link.curve, 0.5) for key, link in links.items() if key[1] == ell]
            ties = (np.linspace(a, b, 9, dtype=np.complex128) for a, b in pairwise(middles))
            picture.strokes += [Stroke(_dodge(z, picture.marks), GREEN, 0.04, True) for z in ties]
    return picture


def _thread(
    picture: Sketch, word: Sequence[str], inks: dict[str, tuple[str, str]], layout: Layout, t: int
) -> dict[str, list[_Bead]]:
    """Put a word on niche t and join equal letters on the outer side, in (bead, arch) inks."""
    curve, groups = layout.curves[t], defaultdict(list)
    tangents = np.gradient(curve)
    for ell, z in zip(word, layout.beads[t], strict=True):
        tangent = tangents[np.abs(curve - z).argmin()]
        groups[ell].append(_Bead(z, 1j * tangent / abs(tangent)))
        ink = inks[ell][0]
        picture.marks.append(Mark(z, f"{ell[0]}_{ell[1:]}", ink, ink, radius=BEAD))
    outer = -1 if (tangents[-1] / tangents[0]).imag > 1e-6 else 1
    for ell, beads in groups.items():
        for a, b in pairwise(beads):
            arch = _link(a.centre, outer * a.left, b.centre, outer * b.left, 0.62)
            picture.strokes.append(
                Stroke(arch, inks[ell][1], 0.04 if inks[ell][1] == BLUE else 0.07)
            )
    return dict(groups)


def _neighbours(niches: list[int], layout: Layout, end: int) -> list[tuple[int, int]]:
    """The pairs of these niches that follow each other anticlockwise round their common end."""
    curves = {t: layout.curves[t] for t in niches}
    angle = {t: np.angle(along(c, 0.75 if end else 0.25) - c[end]) for t, c in curves.items()}
    ring = sorted(niches, key=angle.__getitem__)
    gaps = {(t, u): (angle[u] - angle[t]) % (2 * np.pi) for t, u in pairwise([*ring, ring[0]])}
    widest = max(gaps, key=gaps.__getitem__)
    if len(ring) < 3 or gaps[widest] > np.pi:
        del gaps[widest]
    return list(gaps)


def _dodge(curve: Points, marks: list[Mark]) -> Points:
    """The curve, bowed sideways as little as will keep it off the vertices that it passes."""
    others = [mark for mark in marks if np.abs(curve[[0, -1]] - mark.centre).min() > 1e-6]
    centres, radii = np.array([m.centre for m in others]), np.array([m.radius for m in others])
    chord = curve[-1] - curve[0]
    bow = 1j * np.exp(1j * np.angle(chord)) * np.sin(np.linspace(0, np.pi, len(curve)))
    bowed = (curve + 0.08 * sign * n * bow for n in range(10) for sign in (1, -1))
    return next((z for z in bowed if (distances(centres, z) > radii + 0.08).all()), curve)


def _link(a: complex, leave: complex, b: complex, back: complex, reach: float = 0) -> Points:
    """A cubic Bézier curve that leaves `a` in one direction, and `b` in another."""
    s, reach = np.linspace(0, 1, 25), reach or 0.35 * abs(b - a)
    p, q = a + reach * leave, b + reach * back
    return (1 - s) ** 3 * a + 3 * s * (1 - s) * ((1 - s) * p + s * q) + s**3 * b
