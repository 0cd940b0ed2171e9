from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from rmtlib.combinatorics.graphs import CoincidenceGraph, admissible_graphs, coincidence_graphs
from rmtlib.plots.layout import BEAD, VERTEX, lay_out


def assert_legible(edges, beads):
    layout = lay_out(edges, beads)
    assert [len(layout.beads[t]) for t in range(len(edges))] == list(beads)
    z = np.concatenate([list(layout.points.values()), *layout.beads])
    radii = np.array([VERTEX] * len(layout.points) + [BEAD] * sum(beads))
    room = [a + b for a, b in combinations(radii, 2)]
    assert (pdist(np.c_[z.real, z.imag]) > room).all()
    assert np.abs(z).max() < 10 * len(z)
    for t, edge in enumerate(edges):
        curve = layout.curves[t]
        np.testing.assert_allclose(curve[[0, -1]], [layout.points[v] for v in edge], atol=1e-6)
        fine = np.interp(np.linspace(0, len(curve) - 1, 200), np.arange(len(curve)), curve)
        for vertex in layout.points.keys() - set(edge):
            assert np.abs(fine - layout.points[vertex]).min() > VERTEX
        for other in layout.beads[:t] + layout.beads[t + 1 :]:
            assert (np.abs(fine - other[:, None]) > BEAD).all()
    middles = np.array([curve[len(curve) // 2] for curve in layout.curves])
    for (t, a), (u, b) in combinations(enumerate(middles), 2):
        assert edges[t] != edges[u] or abs(a - b) > 0.3  # a doubled edge shows as two
    return layout


def cross(first, second):
    """Whether two polygonal lines meet, by solving for the meeting point of every two segments."""
    first, second = first[1:-1], second[1:-1]  # they may share an end
    a, da, b, db = first[:-1, None], np.diff(first)[:, None], second[:-1], np.diff(second)
    det = (da.conj() * db).imag + 1e-300
    s, t = (((b - a).conj() * d).imag / det for d in (db, da))
    return ((abs(det) > 1e-9) & (abs(s - 0.5) < 0.501) & (abs(t - 0.5) < 0.501)).any()


@st.composite
def walks(draw, admissible):
    q = draw(st.integers(5, 12))
    if not admissible:
        labels = st.lists(st.integers(0, q // 2), min_size=q, max_size=q)
        return CoincidenceGraph(draw(labels), draw(labels))
    walk, path = [0], [0]
    for t in range(1, 2 * q):
        depth = draw(st.sampled_from([None, None, *range(len(path) - 2, -1, -2)]))
        path = [*path, t] if depth is None else path[: depth + 1]
        walk.append(path[-1])
    return CoincidenceGraph(walk[::2], walk[1::2])


@pytest.mark.parametrize(("q", "k"), [(1, 0), (1, 9), (2, 1), (2, 7), (3, 0), (3, 3), (4, 2)])
def test_nothing_overlaps_in_any_small_graph(q, k):
    for graph in coincidence_graphs(q):
        assert_legible(graph.edges, [k] * 2 * q)


@settings(max_examples=40)
@given(walks(admissible=False), st.integers(0, 5))
def test_nothing_overlaps_in_large_tangled_graphs(graph, k):
    assert_legible(graph.edges, [k] * 2 * graph.q)


@settings(max_examples=40)
@given(walks(admissible=True), st.integers(0, 7))
def test_a_cactus_has_no_crossing(graph, k):
    curves = assert_legible(graph.edges, [k] * 2 * graph.q).curves
    assert not any(cross(a, b) for a, b in combinations(curves, 2))


def test_the_crossing_test_sees_a_graph_that_is_not_planar():
    curves = lay_out([(a, b) for a in "abc" for b in "xyz"]).curves
    assert any(cross(a, b) for a, b in combinations(curves, 2))


def test_long_cycles_are_circles():
    for graph in [*admissible_graphs(3), CoincidenceGraph((0, 1, 0, 2, 3), (0, 1, 2, 3, 3))]:
        layout = lay_out(graph.edges)
        for niches in (niches for niches in graph.cycle_niches if len(niches) > 2):
            centre = np.mean([layout.points[graph.walk[t]] for t in niches])
            radii = np.abs(np.array([layout.curves[t] for t in niches]) - centre)
            assert np.ptp(radii) < 1e-9


def test_a_long_edge_does_not_graze_a_vertex_between_its_sample_points():
    assert_legible(
        CoincidenceGraph((0, 0, 1, 1, 2, 2, 3, 4), (0, 0, 1, 2, 3, 4, 1, 2)).edges, [0] * 16
    )


def test_beads_near_the_tangent_of_a_parent_cycle_find_room():
    assert_legible(CoincidenceGraph((0, 0, 0, 1, 2), range(5)).edges, [4] * 10)


@pytest.mark.parametrize("k", [1, 3, 5])
def test_crossing_edges_pass_between_beads(k):
    assert_legible([(a, b) for a in "abc" for b in "xyz"], [k] * 9)


def test_two_crowded_cycles_at_one_vertex_stay_compact():
    graph = CoincidenceGraph((0, 1, 2, 3, 0, 4, 5, 6), range(8))
    width = np.ptp(np.real(assert_legible(graph.edges, [5] * 16).curves))
    assert width < 3.5 * np.ptp(np.real(lay_out(CoincidenceGraph.cycle(4).edges, [5] * 8).curves))


def test_a_rooted_tree_hangs_down():
    edges = [(0, 1), (0, 2), (2, 3), (2, 4), (2, 5), (5, 6)]
    points = lay_out(edges, root=0).points
    assert all(points[vertex].imag < points[0].imag for _, vertex in edges)


def test_forests_stars_and_unequal_niches():
    star = [(n, "hub") for n in range(27) for _ in range(2)]
    assert_legible([*star, ("a", "b"), ("b", "c"), ("b", "d")], [0] * 57)
    assert_legible(CoincidenceGraph.cycle(2).edges, [1, 9, 2, 14])


@pytest.mark.parametrize(
    ("edges", "beads", "message"),
    [([], None, "one edge"), ([(0, 0)], None, "loop"), ([(0, 1)], [499], "limit is 500")],
)
def test_refusals(edges, beads, message):
    with pytest.raises(ValueError, match=message):
        lay_out(edges, beads)
