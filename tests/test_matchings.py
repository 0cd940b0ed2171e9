from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
import pytest

from rmtlib.combinatorics.graphs import CoincidenceGraph
from rmtlib.combinatorics.matchings import GraphPair, Matching, pair_up

C2, C4 = CoincidenceGraph.cycle(1), CoincidenceGraph.cycle(2)


@pytest.mark.parametrize(
    ("graph", "words", "order", "raised"),
    [
        (C4, "aaz bbz ccz ddz", 0, ()),
        (C4, "xyz xyz xyz xyz", -2, ()),
        (C2, "abc abc", 0, ()),
        (C2, "aab aab", -1, (("W", 4), ("X", 4))),
        (C2, "aa aaa", Fraction(-3, 2), (("W", 5), ("X", 5))),
        (C4, "aa bb cc dd", 1, ()),
        (C4, "aa bb bb aa", -1, (("W", 4), ("W", 4))),
        (C4, "aa aa bb bb", -1, (("X", 4), ("X", 4))),
        (CoincidenceGraph((0, 0), (0, 0)), "abc ade bdf cef", -1, ()),
        (CoincidenceGraph((0, 1, 0, 2), range(4)), "z z z z z z z z", -1, (("W", 4),)),
    ],
)
def test_order_and_raised_moments(graph, words, order, raised):
    matching = Matching(graph, words)
    assert (matching.contributes, matching.order, matching.raised_moments) == (True, order, raised)


def test_a_lone_entry_kills_the_term():
    matching = Matching(C4, "a a b b")
    assert not matching.contributes
    assert matching.expectation("skewed", "skewed") == 0


@pytest.mark.parametrize("words", ["aab aab", "aaa abb", "aaa bbb", "ab aab", "a b"])
def test_expectation_against_a_sum_over_all_values_of_the_entries(words):
    matching, law = (
        Matching(C2, words),
        {Fraction(3): Fraction(1, 10), Fraction(-1, 3): Fraction(9, 10)},
    )
    mean = sum(
        law[a] * law[b] * prod({"a": a, "b": b}[ell] for ell in words.replace(" ", ""))
        for a, b in product(law, repeat=2)
    )
    assert matching.expectation("skewed", "skewed") == mean**2


def test_only_a_niche_paired_with_itself_is_removed_by_centring():
    survives = {
        "aa bb cc dd": False,
        "aa aa bb cc": False,
        "aa aa bb bb": True,
        "ab ab ab ab": True,
    }
    assert {words: Matching(C4, words).survives_centring for words in survives} == survives


def test_names_and_positions_of_letters_do_not_matter():
    first = Matching(C2, "aab bcc")
    assert first == Matching(C2, "x1yy zx1z") == Matching(C2, np.array([[1, 2, 1], [3, 3, 2]]))
    assert first != Matching(C2, "abc abc")
    assert (first.multiplicity, first.indices, first.sizes) == (9, 3, (3, 3))


def test_pair_up_invents_enough_new_letters():
    matching = pair_up(CoincidenceGraph.cycle(5), "a " * 10, 9)
    assert (matching.indices, matching.order, matching.raised_moments) == (41, 0, ())
    assert Matching(matching.graph, str(matching)) == matching


def test_covariance_of_two_walks():
    touching = Matching(GraphPair(((0, 1), (0, 1)), ((0, 2), (2, 3))), "z " * 8)
    assert (touching.order, touching.shared_entries) == (-2, ((("i", 0), "z"),))
    assert (touching.covariance("gaussian"), touching.covariance("rademacher")) == (2, 0)
    apart = Matching(GraphPair(((0, 1), (0, 1)), ((2, 3), (2, 3))), "y y y y z z z z")
    assert (apart.order, apart.shared_entries, apart.covariance()) == (0, (), 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Matching(C4, "a a"), "4 non-empty words"),
        (lambda: Matching(C2, "a, a"), "letters and spaces"),
        (lambda: Matching(C2, 3), "words must be text"),
        (lambda: Matching((0, 0), "a a"), "graph must be"),
        (lambda: GraphPair((0, 1, 2), ((0,), (0,))), "first must be"),
        (lambda: Matching(C2, "a a").covariance(), "GraphPair"),
        (lambda: Matching(C2, "ab ab").two_layer_order, "odd k"),
        (lambda: pair_up(C2, "a a", 4), "one of 1, 3, 5"),
        (lambda: pair_up(C2, "a a", (3, 3, 3)), "one degree, or 2"),
        (lambda: pair_up(C2, "a a", 10**9 + 1), "at most"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
