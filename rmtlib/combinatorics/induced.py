"""The graph on (ℓ, j) that a matching of one layer hands down to the layer below (section 5)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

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
    edges : one (("l", letter), ("j", number)) for each blue vertex
    bridges : the letters whose entry of W links two niches
    """

    edges: tuple[Edge, ...]
    bridges: frozenset[str] = frozenset()

    @cached_property
    def components(self) -> tuple[CoincidenceGraph, ...]:
        """Each connected part as a red graph of the layer below, with ℓ renamed i.

        A part must be a closed walk, which it is when every entry of W has an even power.
        """
        around: dict[Node, list[Node]] = {}
        for ell, j in self.edges:
            around.setdefault(ell, []).append(j)
            around.setdefault(j, []).append(ell)
        if odd := [vertex for vertex, others in around.items() if len(others) % 2]:
            raise ValueError(
                f"the vertex {odd[0]} has odd degree, so the induced graph is not made of closed "
                "walks: use a matching in which every entry of W has an even power"
            )
        number = {vertex: n for n, vertex in enumerate(around)}
        parts = []
        for start, _ in self.edges:
            # Hierholzer's walk: go on while an edge is left, and note vertices on the way back.
            path, walk = [start], []
            while path:
                if around[path[-1]]:
                    path.append(around[path[-1]].pop())
                    around[path[-1]].remove(path[-2])
                else:
                    walk.append(number[path.pop()])
            if len(walk) > 1:
                parts.append(CoincidenceGraph(walk[:-1:2], walk[1::2]))
        return tuple(parts)

    @property
    def is_admissible(self) -> bool:
        """Whether every one of the `components` is admissible."""
        return all(part.is_admissible for part in self.components)

    @property
    def cycle_lengths(self) -> tuple[int, ...]:
        """The lengths, descending, of the most cycles into which the edges can be shared out."""
        lengths: list[int] = []
        for part in self.components:
            if part.is_admissible:
                lengths += map(len, part.cycle_niches)
                continue
            # Two parallel edges always do best as a cycle of their own.
            single = frozenset(edge for edge, n in Counter(part.edges).items() if n % 2)
            if len(single) > MAX_TANGLED_EDGES:
                raise ValueError(
                    f"a non-admissible induced graph with {len(single)} single edges is too large "
                    f"to split into cycles: use fewer bridges, for at most {MAX_TANGLED_EDGES}"
                )
            lengths += [*_most_cycles(single), *[2] * (part.q - len(single) // 2)]
        return tuple(sorted(lengths, reverse=True))

    @property
    def order(self) -> int:
        """The power of n in E Π Y[ℓ,j], for an odd monomial f and symmetric entries.

        By Lemma 3.6 a cycle of length 2r weighs n^(1−r), and the best split into cycles leads.
        """
        return sum(1 - length // 2 for length in self.cycle_lengths)


@lru_cache(maxsize=1 << 16)
def _most_cycles(edges: frozenset[Edge]) -> tuple[int, ...]:
    """The lengths in a largest partition into cycles of a simple graph with even degrees."""
    if not edges:
        return ()
    first = min(edges)

    def cycles(path: list[Node], used: frozenset[Edge]) -> Iterator[frozenset[Edge]]:
        for edge in sorted(edges - used):
            if path[-1] in edge:
                following = edge[edge[0] == path[-1]]
                if following == path[0]:
                    yield used | {edge}
                elif following not in path:
                    yield from cycles([*path, following], used | {edge})

    through_first = cycles(list(first), frozenset([first]))
    return max(((len(cycle), *_most_cycles(edges - cycle)) for cycle in through_first), key=len)
