"""Where the vertices and edges of a multigraph go. Points of the plane are complex numbers.

A *block* is a part of the graph that no single vertex disconnects, such as one cycle of a cactus.
It is *tangled* if it is neither a cycle nor a bundle of parallel edges. The *forest* joins each
block to its vertices. A *bead* is a small disc on an edge. The layout has three steps:

1. `_shape` draws each block alone: a cycle as a circle, and any other block round a polygon.
2. `_fan` divides the free angle at a vertex among the blocks that hang from it.
3. `_branch` enlarges a block until all that hangs from it fits: nothing leaves the block's angle,
   no two fans cross, and no disc is crowded.
"""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import combinations, islice, permutations
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from ..validation import Complexes, Floats

VERTEX, BEAD = 0.36, 0.22  # the radii of the discs that must not meet
MAX_DISCS = 500
_PAD = 0.09  # the clear ring round a disc, which leaves room for an arch between two beads
_SHORTEST_EDGE = 1.6
_END_SPACINGS = 1.4  # from a vertex to the first bead, in spacings between beads
_BENDS = 0, -0.1, 0.15, -0.25, 0.25, -0.35, 0.35, -0.45, 0.45  # of a chord, the plainest first
_GROWTH = 1.07  # small steps keep a block tight


class Layout(NamedTuple):
    """A point for each vertex. For each edge, a curve from its first end, and its beads."""

    points: dict[Hashable, complex]
    curves: list[Complexes]
    beads: list[Complexes]


class _Disc(NamedTuple):
    centre: complex
    radius: float  # with the clear ring
    owner: Hashable  # the vertex that it is, or the edge that it lies on


class _Edge(NamedTuple):
    rank: int
    position: int  # tells parallel edges apart
    ends: tuple[Hashable, Hashable]
    beads: int


Block = tuple[_Edge, ...]
Drawing = dict[_Edge, Complexes]  # the curve of each edge
Route = list[tuple[_Edge, int]]  # each edge with 1 if it is taken from its first end, or else −1
Bundles = dict[tuple[Hashable, Hashable], list[Route]]  # the routes from one hub to another


def require_legible(vertices: int) -> None:
    """Refuse a picture of more than 500 vertices, before any work is done on it.

    Parameters
    ----------
    vertices : int
        How many it would have, the blue ones included.
    """
    if vertices > MAX_DISCS:
        raise ValueError(
            f"a picture of {vertices:,} vertices would not be legible: the limit is {MAX_DISCS}, "
            "so use a smaller graph or a smaller k"
        )


def lay_out(
    edges: Sequence[tuple[Hashable, Hashable]],
    beads: Sequence[int] | None = None,
    root: Hashable = None,
    ranks: Sequence[int] | None = None,
) -> Layout:
    """Place a multigraph so that no two discs overlap, and the edges of a cactus do not cross.

    Parameters
    ----------
    edges : sequence of pairs of vertices
        The graph, which may have no loop. Its connected parts will stand side by side.
    beads : sequence of int, optional
        How many beads to thread on each edge.
    root : hashable, optional
        A vertex from which its connected part should hang down.
    ranks : sequence of int, optional
        A number for each edge. Parallel edges are stacked by rank, and then as they are listed.

    Returns
    -------
    Layout
    """
    if not edges or any(a == b for a, b in edges):
        raise ValueError(f"a graph to draw needs at least one edge and no loop, got {edges!r}")
    graph = nx.Graph(list(edges))
    zeros = [0] * len(edges)
    listed = list(map(_Edge, ranks or zeros, range(len(edges)), edges, beads or zeros))
    require_legible(len(graph) + sum(beads or zeros))

    # Each connected part of the graph becomes one tree of the forest.
    blocks = sorted(
        tuple(edge for edge in sorted(listed) if vertices.issuperset(edge.ends))
        for vertices in nx.biconnected_components(graph)
    )
    forest = nx.Graph((block, vertex) for block in blocks for vertex in _degrees(block))

    drawing, left = Drawing(), 0.0
    for nodes in nx.connected_components(forest):
        if root in nodes:
            part = _moved(_fan(forest, root, None, 1), -1j)
        else:
            part = _lay_flat(_from_middle(forest, [block for block in blocks if block in nodes]))
        z = _outline(part)
        drawing |= _moved(part, 1, left - z.real.min() - 1j * z.imag.mean())
        left += np.ptp(z.real) + 4 * VERTEX
    curves = [drawing[edge] for edge in listed]
    return Layout(_points(drawing), curves, list(map(_beads, listed, curves)))


def along(curve: Complexes, fractions: Any) -> Any:
    """The point at a fraction of the length of a curve, or the points at an array of them."""
    run = np.r_[0, np.abs(np.diff(curve)).cumsum()]
    return np.interp(fractions, run / run[-1], curve)


def distances(points: Complexes, curves: Complexes) -> Floats:
    """The distance from each point to a curve, or to the nearest of several, given one a row."""
    segments = np.diff(curves).ravel()
    offsets = points[:, None] - curves[..., :-1].ravel()
    nearest = np.clip((offsets / segments).real, 0, 1) * segments
    return np.abs(offsets - nearest).min(axis=1)


def _from_middle(forest: nx.Graph, blocks: list[Block]) -> Drawing:
    """Draw a connected part outward from its largest tangled block, or else from its centre."""
    # Every leaf of the tree is a vertex, so its diameter is even and it has just one centre.
    (middle,) = nx.center(forest.subgraph(nx.node_connected_component(forest, blocks[0])))
    if tangled := [block for block in blocks if len(block) > len(forest[block]) > 2]:
        middle = max(tangled, key=len)
    if middle not in blocks:  # The centre is a vertex. A lone long cycle there may stay round.
        long_blocks = [block for block in forest[middle] if len(block) > 2]
        if len(long_blocks) != 1:
            return _fan(forest, middle, None, np.pi)
        (middle,) = long_blocks
    [(busiest, _)] = _degrees(middle).most_common(1)
    return _branch(forest, middle, busiest, np.inf)


def _fan(forest: nx.Graph, vertex: Hashable, parent: Block | None, room: float) -> Drawing:
    """Draw all that hangs from `vertex`, which is put at 0, between the angles ±`room`."""
    blocks = [block for block in forest[vertex] if block != parent]
    shares = [2 if len(block) > 2 else 1 for block in blocks]
    fan, upper_side = Drawing(), room
    for block, share in zip(blocks, shares, strict=True):
        half = room * share / sum(shares)
        fan |= _moved(_branch(forest, block, vertex, half), np.exp(1j * (upper_side - half)))
        upper_side -= 2 * half
    return fan


def _branch(forest: nx.Graph, block: Block, root: Hashable, room: float) -> Drawing:
    """Draw a block and all that hangs from it, with `root` at 0, between the angles ±`room`.

    The block in the middle of the picture has no limit, and its `room` is infinite. Only that
    block draws what hangs from its own root.
    """
    own = _fitted(_shape(block, root))
    # If growing by half would not bring the block within its room, make it a petal.
    if (reach := _reach(_moved(own, 1.5))) > room:
        own = _narrowed(own, 0.8 * room / reach)
    fans = {}
    for vertex in forest[block]:
        if len(forest[vertex]) > 1 and (vertex != root or room == np.inf):
            heading, free = _free_angle(own, vertex)
            fans[vertex] = _moved(_fan(forest, vertex, block, free), heading)

    for _ in range(200):  # This allows a block to grow nearly a millionfold.
        points = _points(own)
        hung = [_moved(fan, 1, points[vertex]) for vertex, fan in fans.items()]
        whole = dict(ChainMap(own, *hung))
        if (
            _reach(whole) <= room
            and not any(_may_cross(a, b) for a, b in combinations(hung, 2))
            and _crowding(whole) < 1.01
        ):
            return whole
        own = _moved(own, _GROWTH)
    raise RuntimeError(f"found no room for the blocks that hang from {block}")


def _shape(block: Block, root: Hashable) -> Drawing:
    """Draw one block at any scale, with `root` at 0 and the rest to its right.

    The *hubs* are the root and the vertices at which the block branches. They stand round a circle.
    """
    degrees = _degrees(block)
    hubs = [root, *(v for v in degrees if v != root and (degrees[v] > 2 or len(degrees) == 2))]
    bundles = _bundles(block, hubs)
    if len(hubs) == 1:
        return _arc(bundles[root, root][0], 0, -1, np.pi)
    if len(hubs) <= 3:  # Such a polygon has no chords.
        return _polygon(hubs, bundles, 0)

    def crossings(order: Sequence[Hashable]) -> int:
        chords = sorted(sorted(map(order.index, ends)) for ends in bundles for _ in bundles[ends])
        return sum(a < c < b < d for (a, b), (c, d) in combinations(chords, 2))

    # Try every order of up to seven hubs, and then the bend that keeps the chords furthest apart.
    order = min(((root, *rest) for rest in islice(permutations(hubs[1:]), 720)), key=crossings)
    shapes = [_polygon(order, bundles, bend) for bend in _BENDS]
    return min(shapes, key=lambda shape: round(_least_scale(shape), 6))


def _bundles(block: Block, hubs: list[Hashable]) -> Bundles:
    """Split a block into routes that run from hub to hub, through vertices with two edges."""
    bundles, unused = defaultdict(list), list(block)
    for hub in hubs:
        while any(hub in edge.ends for edge in unused):
            here, route = hub, Route()
            while not route or here not in hubs:
                edge = next(edge for edge in unused if here in edge.ends)
                unused.remove(edge)
                direction = 1 if here == edge.ends[0] else -1
                route.append((edge, direction))
                _, here = edge.ends[::direction]
            bundles[hub, here].append(route)
    return bundles


def _polygon(order: Sequence[Hashable], bundles: Bundles, bend: float) -> Drawing:
    """Put the hubs on a regular polygon, and draw each route as an arc.

    An arc's *bow* is its angle with the straight line at either end. That of a chord is `bend`.
    """
    count, drawing = len(order), Drawing()
    corners = 1 - np.exp(2j * np.pi * np.arange(count) / count)
    for ends, routes in bundles.items():
        a, b = map(order.index, ends)
        if count == 2:  # a lens
            middle, spread = 0.0, 0.7 if len(routes) == 2 else 1.4
        else:  # The sides of the polygon bow outward.
            outward = {1: 1.5 / count, count - 1: -1.5 / count}
            middle, spread = outward.get((b - a) % count, bend), 1.8 / count
        spread = np.copysign(spread, middle) if len(routes) > 1 else 0
        bows = np.linspace(middle - spread, middle + spread, len(routes))
        for route, bow in zip(routes, bows, strict=True):
            bow = bow or 1e-9  # A straight line is an arc of a huge circle.
            radius = (corners[b] - corners[a]) / np.expm1(2j * bow)
            drawing |= _arc(route, corners[a], radius, bow)
    return drawing


def _arc(route: Route, start: complex, radius: complex, bow: float) -> Drawing:
    """Share an arc among a route's edges. Its centre is start − radius, and it turns by 2·bow."""
    turns = 2j * bow * np.add.outer(range(len(route)), np.linspace(0, 1, 21)) / len(route)
    curves = start + radius * np.expm1(turns)
    return {edge: z[::direction] for (edge, direction), z in zip(route, curves, strict=True)}


def _least_scale(drawing: Drawing) -> float:
    """The least factor by which to enlarge a block so that it is legible."""
    lengths = np.abs(np.diff(_outline(drawing))).sum(axis=1)
    factors = [_crowding(drawing), _SHORTEST_EDGE / lengths.min()]
    middles = {edge: along(curve, 0.5) for edge, curve in drawing.items()}
    for a, b in combinations(drawing, 2):
        if set(a.ends) & set(b.ends):  # Edges that meet must part, and links need more room.
            gap = 1.2 if a.beads and b.beads else 0.35
            factors.append(gap / (abs(middles[a] - middles[b]) + 1e-9))
    return max(factors)


def _crowding(drawing: Drawing) -> float:
    """The least factor by which to enlarge a drawing so that its discs keep clear of all else."""
    # Each margin is a distance divided by the least that it may be.
    discs = _discs(drawing)
    margins = [abs(a - b) / (r + s) for (a, r, _), (b, s, _) in combinations(discs, 2)]
    for edge, curve in drawing.items():
        passed = [disc for disc in discs if disc.owner not in (edge, *edge.ends)]
        gaps = distances(np.array([disc.centre for disc in passed]), curve)
        # A curve may enter half of a clear ring, or growing a block might never clear it.
        margins.extend(gaps / [disc.radius - _PAD / 2 for disc in passed])
    return 1 / max(min(margins), 1e-9)


def _fitted(drawing: Drawing) -> Drawing:
    return _moved(drawing, _least_scale(drawing))


def _narrowed(drawing: Drawing, factor: float) -> Drawing:
    """Shrink all angles at 0 by one factor, and enlarge the result until it is legible."""
    return _fitted({e: abs(z) * np.exp(1j * factor * np.angle(z)) for e, z in drawing.items()})


def _free_angle(drawing: Drawing, vertex: Hashable) -> tuple[complex, float]:
    """The direction of the widest gap between the edges at `vertex`, and the room on each side."""
    leaving = [
        z if vertex == e.ends[0] else z[::-1] for e, z in drawing.items() if vertex in e.ends
    ]
    angles = np.sort([np.angle(z[1] - z[0]) for z in leaving])
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    gap, start = gaps.max(), angles[gaps.argmax()]
    # Use a half-plane if one is free. Beyond 1.75 a fan would fold back over its parent.
    room = np.clip(0.4 * gap, np.pi / 2 if gap > np.pi else 0, 1.75)
    return np.exp(1j * (start + gap / 2)), room


def _reach(drawing: Drawing) -> float:
    """The widest angle from the positive axis of any curve, or of any disc but the one at 0."""
    rims = [abs(np.angle(z)) + np.arcsin(r / abs(z)) for z, r, _ in _discs(drawing) if abs(z) > r]
    angles = np.angle(_outline(drawing) + 1e-6)  # The shift gives the point 0 the angle 0.
    return max(*rims, np.abs(angles).max())


def _may_cross(a: Drawing, b: Drawing) -> bool:
    """Whether a point of `a` comes near `b`. If they cross, one is within half a step of it."""
    step = np.abs(np.diff(_outline(a))).max()
    return distances(_outline(a).ravel(), _outline(b)).min() < step / 2 + BEAD


def _lay_flat(drawing: Drawing) -> Drawing:
    """Turn a drawing by the plainest angle that brings it within a quarter of its least height."""
    turns = np.exp(1j * np.radians([0, 90, 45, 135, 30, 60, 120, 150]))
    heights = np.ptp(np.outer(turns, _outline(drawing)).imag, axis=1)
    return _moved(drawing, turns[np.argmax(heights < 1.25 * heights.min())])


def _degrees(block: Block) -> Counter[Hashable]:
    return Counter(vertex for edge in block for vertex in edge.ends)


def _moved(drawing: Drawing, factor: complex, shift: complex = 0) -> Drawing:
    return {edge: factor * z + shift for edge, z in drawing.items()}


def _outline(drawing: Drawing) -> Complexes:
    return np.array(list(drawing.values()))


def _points(drawing: Drawing) -> dict[Hashable, complex]:
    return {edge.ends[end]: z[end] for edge, z in drawing.items() for end in (0, -1)}


def _beads(edge: _Edge, curve: Complexes) -> Complexes:
    spacings = edge.beads - 1 + 2 * _END_SPACINGS
    return along(curve, (np.arange(edge.beads) + _END_SPACINGS) / spacings)


def _discs(drawing: Drawing) -> list[_Disc]:
    beads = [_Disc(z, BEAD + _PAD, edge) for edge in drawing for z in _beads(edge, drawing[edge])]
    return beads + [_Disc(z, VERTEX + _PAD, vertex) for vertex, z in _points(drawing).items()]
