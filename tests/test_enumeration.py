from collections import Counter
from fractions import Fraction
from math import perm

import pytest

from rmtlib import finite_moment
from rmtlib.combinatorics.enumeration import contributing_matchings, typical_matchings
from rmtlib.combinatorics.graphs import (
    CoincidenceGraph,
    admissible_graphs,
    coincidence_graphs,
    set_partitions,
)
from rmtlib.combinatorics.matchings import Matching

C2, C4 = CoincidenceGraph.cycle(1), CoincidenceGraph.cycle(2)


@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize(
    ("graph", "sizes"),
    [
        (C2, (3, 3)),
        (C2, (2, 5)),
        (C4, (2, 2, 2, 2)),
        (C4, (3, 1, 2, 1)),
        (CoincidenceGraph((0, 0, 1), (0, 1, 0)), (1, 1, 2, 1, 1, 1)),
    ],
)
def test_against_every_partition_of_the_blue_vertices(graph, sizes, symmetric, layers):
    niche = [t for t, size in enumerate(sizes) for _ in range(size)]
    expected = Counter()
    for labels in set_partitions(len(niche)):
        beads = list(zip(niche, labels, strict=True))
        powers = Counter((v, ell) for t, ell in beads for v in graph.edges[t][: 3 - layers])
        if all(p % 2 == 0 if symmetric else p > 1 for p in powers.values()):
            words = [[ell for t, ell in beads if t == u] for u in range(len(sizes))]
            expected[Matching(graph, words)] += 1
    found = contributing_matchings(graph, sizes, symmetric=symmetric, layers=layers)
    assert len(found) == len(expected)
    assert {matching: matching.multiplicity for matching in found} == expected
    assert [m.order for m in found] == sorted((m.order for m in found), reverse=True)


@pytest.mark.parametrize(("q", "k"), [(1, 5), (2, 2), (2, 3), (3, 1)])
def test_the_matchings_of_a_graph_add_up_to_its_exact_moment(q, k):
    n0, n1, m = 7, 5, 4
    for graph in coincidence_graphs(q):
        total = sum(
            x.multiplicity * perm(n0, x.indices) * x.expectation("skewed", "skewed")
            for x in contributing_matchings(graph, k)
        )
        labellings = perm(n1, len(set(graph.i))) * perm(m, len(set(graph.j)))
        exact = finite_moment(
            [0] * k + [1], q, widths=(n0, n1), m=m, weights="skewed", data="skewed", graphs=graph
        )
        assert total * Fraction(labellings, n1 * m**q * n0 ** (k * q)) == exact


@pytest.mark.parametrize(
    ("graph", "k"),
    [(graph, k) for graph in admissible_graphs(2) for k in (1, 2, 3, (3, 1, 5, 3), (4, 2, 2, 2))]
    + [(graph, 1) for graph in admissible_graphs(4)[::5]]
    + [(CoincidenceGraph((0, 0), (0, 0)), 3), (C2, 6), (C4, (4, 3, 2, 3))],
)
def test_typical_matchings_are_the_best_of_all(graph, k):
    surviving = [x for x in contributing_matchings(graph, k) if x.survives_centring]
    best = {x for x in surviving if x.order == surviving[0].order}
    assert set(typical_matchings(graph, k)) == best


@pytest.mark.parametrize("least", [-3, -1, 0, 5])
def test_least_order_cuts_the_list_short(least):
    every = contributing_matchings(C4, 3, layers=2)
    cut = contributing_matchings(C4, 3, layers=2, least_order=least)
    assert cut == [matching for matching in every if matching.order >= least]


@pytest.mark.parametrize(("q", "k"), [(4, 1), (3, 3), (2, 5)])
def test_only_a_cactus_with_its_blue_cycles_reaches_order_zero(q, k):
    """The conclusion of the notebook's proof of Lemma 3.9, which Lemmas 3.7 and 3.10 use."""
    for graph in coincidence_graphs(q):
        found = contributing_matchings(graph, k, least_order=0)
        assert bool(found) == graph.is_admissible
        for matching in found:
            visits = {}
            for niche, word in enumerate(matching.words):
                for letter in word:
                    visits.setdefault(letter, []).append(niche)
            long_indices = sorted(niches for niches in visits.values() if len(niches) > 2)
            assert matching.order == 0
            assert long_indices == sorted(sorted(c) for c in graph.cycle_niches if len(c) > 2)


def test_a_graph_may_have_no_matching():
    assert contributing_matchings(C2, (1, 2), symmetric=True) == []
    assert typical_matchings(C4, (1, 1, 1, 2))[0].order == Fraction(-1, 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: contributing_matchings(CoincidenceGraph.cycle(5), 3), "too large to search"),
        (lambda: contributing_matchings(C4, 7), "limit is 100,000"),
        (lambda: contributing_matchings(C2, 3, layers=3), "^layers must be at most 2"),
        (lambda: contributing_matchings(C2, 0), "k must be"),
        (lambda: typical_matchings("C4", 3), "graph must be"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(("q", "k", "counted"), [(2, 15, 7), (2, 14, 6), (1, 100, 30)])
def test_a_long_list_is_refused_on_the_count_for_smaller_niches(q, k, counted):
    def count(size):
        with pytest.raises(ValueError, match="at least") as refusal:
            contributing_matchings(CoincidenceGraph.cycle(q), size)
        return str(refusal.value).split("at least")[1]

    assert count(k) == count(counted)
