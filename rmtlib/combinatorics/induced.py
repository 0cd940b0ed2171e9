"""The graph on (ℓ, j) that a matching of one layer hands down to the layer below (section 5)."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import networkx as nx

from .graphs import CoincidenceGraph

Node = tuple[str, Any]
Edge = tuple[Node, Node]

MAX_TANGLED_EDGES = 24  # the search for the most cycles is exponential in their number


@dataclass(frozen=True)
class InducedGraph:
    """A multigraph with one edge for each factor Y[ℓ,j]. It is built by `Matching.induced`.

    Its ℓ-vertices index rows of Y, so for the layer below they play the part of i-vertices, and
    the graph can be matched in its turn.

    Attributes
    ----------
    edges : tuple
        One ``(("l", letter), ("j", number))`` for each blue vertex.
    bridges : frozenset of str
        The letters whose entry of W links two niches.
    """

    edges: tuple[Edge, ...]
    bridges: frozenset[str] = frozenset()

    def _require_even_degrees(self) -> None:
        degrees = Counter(vertex for edge in self.edges for vertex in edge)
        if odd := [vertex for vertex, degree in degrees.items() if degree % 2]:
            raise ValueError(
                f"the vertex {odd[0]} has odd degree, so the induced graph is not made of closed "
                "walks: use a matching in which every entry of W has an even power"
            )

    @cached_property
    def components(self) -> tuple[CoincidenceGraph, ...]:
        """Each connected part as a red graph of the layer below, with ℓ renamed i.

        A part must be a closed walk, which it is when every entry of W has an even power.
        """
        self._require_even_degrees()
        graph, parts = nx.MultiGraph(self.edges), []
        for vertices in nx.connected_components(graph):
            edges = [edge for edge in self.edges if edge[0] in vertices]
            walk = [vertex for vertex, _ in nx.eulerian_circuit(nx.MultiGraph(edges), edges[0][0])]
            labels = [walk.index(vertex) for vertex in walk]
            parts.append(CoincidenceGraph(labels[::2], labels[1::2]))
        return tuple(parts)

    @property
    def is_admissible(self) -> bool:
        """Whether every one of the `components` is admissible."""
        return all(part.is_admissible for part in self.components)

    @cached_property
    def cycle_lengths(self) -> tuple[int, ...]:
        """The lengths, descending, of the most cycles into which the edges can be split.

        If several splits have that many cycles, this is one of them.
        """
        self._require_even_degrees()
        return tuple(sorted(_most_cycles(self.edges), reverse=True))

    @property
    def order(self) -> int:
        """The power of n in E Π Y[ℓ,j], for an odd monomial f and symmetric entries.

        By Lemma 3.6 a cycle of length 2r weighs n^(1−r), and the best split into cycles leads.
        """
        return sum(1 - length // 2 for length in self.cycle_lengths)


def most_cycles(graph: CoincidenceGraph) -> tuple[int, ...]:
    """Split the edges of a red graph into as many cycles as possible.

    With c cycles, the graph adds a term of size n^(c − I_i − I_j − 1) to the moment of an odd
    monomial, for symmetric entries. Only an admissible graph reaches the power 0.

    Parameters
    ----------
    graph : CoincidenceGraph
        If it is not admissible, with at most 24 edges once parallel ones are paired off. A path
        without branches counts as one edge.

    Returns
    -------
    tuple of int
        The lengths of the cycles, descending.

    Examples
    --------
    >>> most_cycles(CoincidenceGraph((1, 2, 1, 2), (1, 2, 3, 4)))
    (4, 4)
    """
    return InducedGraph(graph.edges).cycle_lengths


def _most_cycles(edges: tuple[Edge, ...]) -> list[int]:
    """The lengths in a largest partition into cycles of a multigraph with even degrees.

    Each edge starts as a path of length 1, and paths are joined until all have closed into cycles.
    The search branches only if every vertex is the end of four paths or more, which never happens
    in an admissible graph.
    """
    best: list[int] = []
    unfinished = [(best, [(frozenset(edge), 1) for edge in edges])]
    while unfinished:
        cycles, paths = unfinished.pop()
        # Two paths with the same ends always do best as a cycle of their own.
        single: dict[frozenset[Node], int] = {}
        for ends, length in paths:
            if ends in single:
                cycles = [*cycles, length + single.pop(ends)]
            else:
                single[ends] = length
        if not single:
            best = max(best, cycles, key=len)
            continue

        # Where the fewest paths meet, one of them must go on along another. Try each.
        degrees = Counter(vertex for ends in single for vertex in ends)
        degree, vertex = min((degree, vertex) for vertex, degree in degrees.items())
        if degree > 2 and len(single) > MAX_TANGLED_EDGES:
            raise ValueError(
                f"a non-admissible graph with {len(single)} tangled edges is too large to "
                f"split into cycles: use a smaller one, with at most {MAX_TANGLED_EDGES}"
            )
        first, *others = (ends for ends in single if vertex in ends)
        for second in others:
            rest = dict(single)
            joined = first ^ second, rest.pop(first) + rest.pop(second)
            unfinished.append((cycles, [*rest.items(), joined]))
    return best
