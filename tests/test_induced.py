from collections import Counter
from functools import cache

import networkx as nx
import pytest

from rmtlib.combinatorics.enumeration import contributing_matchings
from rmtlib.combinatorics.graphs import CoincidenceGraph, coincidence_graphs
from rmtlib.combinatorics.induced import most_cycles
from rmtlib.combinatorics.matchings import Matching

cycle = CoincidenceGraph.cycle


def second_layer(q, k):
    return contributing_matchings(cycle(q), k, symmetric=True, layers=2)


@pytest.mark.parametrize(
    ("q", "words", "lengths", "admissible", "order"),
    [
        (3, "xaa ybb ycc zdd zee xff", (6, *[2] * 6), True, 0),
        (3, "xaa xbb xcc zdd zee xff", (4, *[2] * 7), True, 0),
        (2, "abc xdd xee abc", (4, 4, 2, 2), False, -1),
        (4, "a b b a a b b a", (4, 4), False, -1),
        (1, "abc abc", (2, 2, 2), True, 0),
    ],
)
def test_cycles_and_order(q, words, lengths, admissible, order):
    matching = Matching(cycle(q), words)
    assert matching.induced.cycle_lengths == lengths
    assert (matching.induced.is_admissible, matching.two_layer_order) == (admissible, order)


def test_admissible_means_that_every_block_is_a_cycle():
    for matching in second_layer(2, 3) + second_layer(5, 1):
        edges = matching.induced.edges
        blocks = nx.biconnected_components(nx.Graph(edges))
        cactus = all(sum(block.issuperset(e) for e in edges) == len(block) for block in blocks)
        assert matching.induced.is_admissible == cactus == (matching.two_layer_order == 0)


@pytest.mark.parametrize(("q", "k", "below"), [(4, 1, 1), (2, 1, 3), (1, 3, 1), (2, 3, 1)])
def test_order_is_that_of_the_best_matching_of_the_layer_below(q, k, below):
    for matching in second_layer(q, k)[:: 1 if k == 1 else 70]:
        (part,) = matching.induced.components
        indices = contributing_matchings(part, below, symmetric=True)[0].indices
        assert matching.induced.order == indices - below * part.q


@pytest.mark.parametrize(("q", "bell", "catalan"), [(3, 5, 5), (4, 15, 14), (6, 203, 132)])
def test_only_non_crossing_identifications_of_bridges_lead(q, bell, catalan):
    orders = Counter(matching.two_layer_order for matching in second_layer(q, 1))
    assert (orders.total(), orders[0], max(orders)) == (bell, catalan, 0)


@cache
def most_cycles_of_simple_graph(edges):
    """Try every cycle through one edge."""
    if not edges:
        return 0
    first = min(edges)
    paths = nx.all_simple_edge_paths(nx.Graph(edges - {first}), *first)
    cycles = ({first, *((max(edge), min(edge)) for edge in path)} for path in paths)
    return 1 + max(most_cycles_of_simple_graph(edges - cycle) for cycle in cycles)


def test_the_shortcuts_lose_no_cycle():
    for matching in second_layer(2, 3) + second_layer(6, 1):
        edges = Counter(matching.induced.edges)
        single = frozenset(edge for edge, n in edges.items() if n % 2)
        most = most_cycles_of_simple_graph(single) + (edges.total() - len(single)) // 2
        assert len(matching.induced.cycle_lengths) == most


def test_a_long_cycle_needs_no_search():
    long = Matching(cycle(40), [[i] for i, _ in cycle(40).edges])
    assert (long.induced.cycle_lengths, long.two_layer_order) == ((80,), 0)


def test_a_forest_of_stars_is_matched_in_its_turn():
    stars = Matching(CoincidenceGraph((0, 0, 1), (0, 1, 1)), "ab ab cd ef ef cd").induced
    assert [(part.q, part.b) for part in stars.components] == [(2, 2), (4, 4)]
    again = Matching(stars, [[(edge, n) for n in range(3)] for edge in stars.edges])
    assert (again.order, again.expectation(), again.induced.cycle_lengths) == (0, 1, (2,) * 18)


def test_refusals():
    with pytest.raises(ValueError, match="odd degree"):
        _ = Matching(cycle(1), "aab abb").induced.components
    with pytest.raises(ValueError, match="odd degree"):
        _ = Matching(cycle(1), "aab abb").induced.cycle_lengths
    with pytest.raises(ValueError, match="too large"):
        # Seven rows and seven columns, each on four edges, of which no two are parallel.
        most_cycles(CoincidenceGraph([*range(7)] * 2, [*range(7), 2, 3, 4, 5, 6, 0, 1]))


def test_a_path_without_branches_counts_as_one_edge():
    necklace = Matching(cycle(14), [[i % 7] for (_, i), _ in cycle(14).edges]).induced
    assert necklace.cycle_lengths == (4,) * 7


def test_the_search_goes_on_where_no_two_paths_have_the_same_ends():
    graph = CoincidenceGraph([*range(5)] * 2, [*range(5), 2, 3, 4, 0, 1])
    edges = frozenset((j, i) for i, j in graph.edges)
    assert (len(edges), len(most_cycles(graph))) == (20, most_cycles_of_simple_graph(edges))


@pytest.mark.parametrize("q", [1, 2, 3])
def test_the_most_cycles_give_the_order_of_the_best_matching(q):
    for graph in coincidence_graphs(q):
        order = len(most_cycles(graph)) - sum(graph.identifications) - 1
        assert order == contributing_matchings(graph, 1)[0].order


def test_a_long_cycle_with_extra_bridges_needs_no_search():
    graph = CoincidenceGraph.cycle(30)
    words = [range(30, 33) if i == 0 else [i] for (_, i), _ in graph.edges]
    assert Matching(graph, words).induced.cycle_lengths == (60, 4)
