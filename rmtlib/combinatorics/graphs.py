"""The red graphs of the moment method (Definitions 3.1 and 3.4)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import TYPE_CHECKING

from ..validation import integer

if TYPE_CHECKING:
    import networkx as nx

Vertex = tuple[str, int]

MAX_ADMISSIBLE_Q = 9  # 246,675 graphs; one more step gives 1.4 million
MAX_COINCIDENCE_Q = 6  # 41,209 graphs; one more step gives 769,129
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, init=False)
class CoincidenceGraph:
    """The multigraph traced by the closed walk i₁ j₁ i₂ j₂ … i_q j_q i₁.

    It records which indices coincide in a term Y[i₁,j₁] Y[i₂,j₁] … Y[i₁,j_q] of tr (YY*)^q.

    Parameters
    ----------
    i : sequence of q non-negative integers
        The rows along the walk. They are renumbered 0, 1, 2, … in order of first appearance, so
        two graphs are equal when the same indices coincide.
    j : sequence of q non-negative integers
        The columns along the walk, which are renumbered in the same way.

    Examples
    --------
    >>> graph = CoincidenceGraph((7, 3, 7), (0, 1, 2))
    >>> print(graph, graph.label)
    (0,1,0; 0,1,2) i₁ j₁ i₂ j₂ i₁ j₃
    >>> graph.is_admissible, graph.identifications, [len(c) for c in graph.cycles], graph.b
    (True, (1, 0), [4, 2], 1)
    """

    i: tuple[int, ...]
    j: tuple[int, ...]

    def __init__(self, i: Iterable[int], j: Iterable[int]) -> None:
        vars(self).update(i=_renumber("i", i), j=_renumber("j", j))
        if len(self.i) != len(self.j) or not self.i:
            raise ValueError(f"i and j must hold the same number q ≥ 1 of labels, got {i} and {j}")

    @classmethod
    def cycle(cls, q: int) -> CoincidenceGraph:
        """The simple cycle with 2q edges: no two indices coincide.

        Parameters
        ----------
        q : int
            The number of rows, and of columns.

        Returns
        -------
        CoincidenceGraph
        """
        labels = range(integer("q", q))
        return cls(labels, labels)

    def __str__(self) -> str:
        return f"({','.join(map(str, self.i))}; {','.join(map(str, self.j))})"

    @property
    def label(self) -> str:
        """The walk as the pictures name it, counting from 1: ``i₁ j₁ i₂ j₂``."""
        return " ".join(f"{kind}{n + 1}" for kind, n in self.walk).translate(_SUBSCRIPTS)

    @property
    def title(self) -> str:
        """The `label` as a formula, for the title of a picture."""
        return "$" + r"\,".join(f"{kind}_{{{n + 1}}}" for kind, n in self.walk) + "$"

    @property
    def q(self) -> int:
        """Half the number of edges."""
        return len(self.i)

    @property
    def walk(self) -> tuple[Vertex, ...]:
        """The 2q vertices i₁, j₁, i₂, …, j_q; niche t leads from ``walk[t]`` to the next one."""
        return tuple(v for a, b in zip(self.i, self.j, strict=True) for v in (("i", a), ("j", b)))

    @cached_property
    def edges(self) -> tuple[tuple[Vertex, Vertex], ...]:
        """The 2q niches i₁j₁, i₂j₁, i₂j₂, …, i₁j_q, each with its i-vertex first."""
        steps = pairwise((*self.walk, ("i", 0)))
        return tuple((min(step), max(step)) for step in steps)

    @property
    def identifications(self) -> tuple[int, int]:
        """(I_i, I_j): q minus the number of distinct i labels, and of distinct j labels."""
        return self.q - len(set(self.i)), self.q - len(set(self.j))

    @cached_property
    def cycle_niches(self) -> tuple[tuple[int, ...], ...]:
        """For each of `cycles`, the positions of its niches in `edges`."""
        path: list[Vertex] = []
        niches: list[int] = []
        closed = []
        for t, vertex in enumerate((*self.walk, ("i", 0))):
            if vertex in path:
                start = path.index(vertex)
                closed.append(tuple(niches[start:]))
                del path[start:], niches[start:]
            path.append(vertex)
            niches.append(t)
        return tuple(sorted(closed))

    @property
    def cycles(self) -> tuple[tuple[Vertex, ...], ...]:
        """The simple cycles that the walk closes, each as its vertices in walking order.

        They divide the 2q edges; a doubled edge is a cycle of length 2. In an admissible graph
        they are the only cycles, and each starts at i₁ or at a vertex of an earlier one. Any other
        graph splits into cycles in several ways, and this is one of them.
        """
        walk = self.walk
        return tuple(tuple(walk[t] for t in niches) for niches in self.cycle_niches)

    @property
    def b(self) -> int:
        """The number of `cycles` of length 2."""
        return sum(len(niches) == 2 for niches in self.cycle_niches)

    @property
    def is_admissible(self) -> bool:
        """Whether the graph is a cactus: every edge lies on exactly one cycle."""
        # The walk returns to a known vertex I_i + I_j + 1 times. A return that closes no cycle
        # has hit a finished one at a second point.
        return len(self.cycle_niches) == sum(self.identifications) + 1

    def block_tree(self) -> nx.DiGraph:
        """The rooted tree of Figure 2, with one edge for each cycle of an admissible graph.

        Node 0 is the root i₁. The edge into node c + 1 stands for ``cycles[c]``, which is its
        ``"cycle"`` attribute; it starts at the node of the cycle from which that one hangs.

        Returns
        -------
        networkx.DiGraph
            With I_i + I_j + 1 edges.
        """
        import networkx as nx

        if not self.is_admissible:
            raise ValueError(f"only an admissible graph has a block tree, and {self} is not one")
        tree = nx.DiGraph()
        owner = {("i", 0): 0}
        for node, cycle in enumerate(self.cycles, start=1):
            tree.add_edge(owner[cycle[0]], node, cycle=cycle)
            owner.update(dict.fromkeys(cycle[1:], node))
        return tree


def set_partitions(size: int) -> Iterator[tuple[int, ...]]:
    """Every partition of `size` items, as block labels numbered by first appearance.

    Parameters
    ----------
    size : int
        The number of items.

    Yields
    ------
    tuple of int
        The block of each item; there are Bell(size) such tuples.

    Examples
    --------
    >>> list(set_partitions(3))
    [(0, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 1), (0, 1, 2)]
    """
    if (size := integer("size", size, least=0)) == 0:
        yield ()
        return
    for labels in set_partitions(size - 1):
        for label in range(max(labels, default=-1) + 2):
            yield (*labels, label)


def coincidence_graphs(q: int) -> list[CoincidenceGraph]:
    """All Bell(q)² coincidence graphs with 2q edges, admissible or not.

    Parameters
    ----------
    q : int
        Half the number of edges, from 1 to 6.

    Returns
    -------
    list of CoincidenceGraph
    """
    partitions = list(set_partitions(integer("q", q, most=MAX_COINCIDENCE_Q)))
    return [CoincidenceGraph(i, j) for i, j in product(partitions, repeat=2)]


def admissible_graphs(q: int) -> list[CoincidenceGraph]:
    """The C(3q, q)/(2q + 1) admissible graphs with 2q edges.

    No graph is built and thrown away. At each step the walk either finds a new vertex, or closes
    a cycle at a vertex of the path still open behind it.

    Parameters
    ----------
    q : int
        Half the number of edges, from 1 to 9. `count_admissible` and `limit_moment` reach
        further, since they need no list.

    Returns
    -------
    list of CoincidenceGraph
        The simple cycle is first.

    Examples
    --------
    >>> [len(admissible_graphs(q)) for q in range(1, 6)]
    [1, 3, 12, 55, 273]
    """
    steps = 2 * integer("q", q, most=MAX_ADMISSIBLE_Q)

    # A vertex is named by the step that found it, so the parity of a name tells i from j.
    def extend(walk: list[int], path: list[int]) -> Iterator[CoincidenceGraph]:
        t = len(walk)
        if t == steps:
            yield CoincidenceGraph(walk[::2], walk[1::2])
            return
        yield from extend([*walk, t], [*path, t])
        for depth in range(len(path) - 2, -1, -2):
            yield from extend([*walk, path[depth]], path[: depth + 1])

    return list(extend([0], [0]))


def _renumber(name: str, labels: Iterable[int]) -> tuple[int, ...]:
    if not isinstance(labels, Iterable):
        raise ValueError(f"{name} must be a sequence of labels such as (0, 1, 0), got {labels!r}")
    seen: dict[int, int] = {}
    what = f"each label in {name}"
    return tuple(seen.setdefault(integer(what, label, least=0), len(seen)) for label in labels)
