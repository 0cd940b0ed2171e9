"""Lists of blue matchings: all that contribute, and the typical ones."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from math import inf, prod

import numpy as np

from ..validation import flag, integer
from .graphs import CoincidenceGraph
from .matchings import MAX_K, Matching, niche_sizes, pair_up

Counts = tuple[int, ...]  # how many blue vertices of each niche

MAX_STATES = 4**8  # Π (k + 1) over the niches, here for q = 4 and k = 3
MAX_MATCHINGS = 100_000


def contributing_matchings(
    graph: CoincidenceGraph,
    k: int | Sequence[int],
    *,
    symmetric: bool = False,
    layers: int = 1,
    least_order: float = -inf,
) -> list[Matching]:
    """Every matching in which no independent entry stands alone, highest `order` first.

    Equal matchings are listed once: weigh each by its `multiplicity`.

    Parameters
    ----------
    graph : CoincidenceGraph
        The red graph whose niches hold the blue vertices.
    k : int or sequence of int
        The degree of the monomial, or the size of each niche.
    symmetric : bool
        Keep only even powers, since a symmetric law has no odd moments.
    layers : 1 or 2
        With 2, list the matchings of the second layer. They constrain W alone, because the
        entries of Y that it multiplies are not independent (section 5).
    least_order : number
        Leave out the matchings of lower `order`. They are by far the most numerous.

    Returns
    -------
    list of Matching

    Raises
    ------
    ValueError
        If Π (k + 1) over the niches exceeds 65,536, or the list would exceed 100,000 matchings.

    Examples
    --------
    >>> found = contributing_matchings(CoincidenceGraph.cycle(1), 2)
    >>> [(str(matching), matching.multiplicity) for matching in found]
    [('aa bb', 1), ('ab ab', 2), ('aa aa', 1)]
    """
    constrained = "ij" if integer("layers", layers, most=2) == 1 else "i"
    full = _sizes(graph, k)
    # Adding a pair to a word keeps the order. So smaller niches never have more matchings, and
    # counting theirs first refuses most long lists at once.
    for most in (6, 30, MAX_K):
        sizes = tuple(min(size, most + size % 2) for size in full)
        search = _Search(graph, sizes, flag("symmetric", symmetric), constrained)
        single = Matching(graph, [[0] * size for size in sizes])  # each more index adds 1
        wanted = [indices for indices in search.totals if single.order + indices - 1 >= least_order]
        _refuse_long(sum(search.totals[indices] for indices in wanted), graph, k)
        if sizes == full:
            break
    return [matching for indices in wanted for matching in search.using(indices)]


def typical_matchings(graph: CoincidenceGraph, k: int | Sequence[int]) -> list[Matching]:
    """The matchings of highest `order` among those that contribute and survive centring.

    On an admissible graph they are written down directly if every niche is odd (Lemma 3.7), or if
    k is even and every cycle has length 2. Any other case is searched, within the limits of
    `contributing_matchings`.

    Parameters
    ----------
    graph : CoincidenceGraph
        The red graph whose niches hold the blue vertices.
    k : int or sequence of int
        The degree of the monomial, or the size of each niche.

    Returns
    -------
    list of Matching
        Empty if no matching contributes.

    Examples
    --------
    >>> print(*typical_matchings(CoincidenceGraph.cycle(2), 3))
    abb acc add aee
    """
    sizes = _sizes(graph, k)
    even_tree = graph.b == graph.q and not any(size % 2 for size in sizes)
    if graph.is_admissible and (all(size % 2 for size in sizes) or even_tree):
        return _cycle_by_cycle(graph, sizes)
    search, visited = _Search(graph, sizes, False, "ij"), 0.0
    for indices, count in search.totals.items():
        visited += count
        _refuse_long(visited, graph, k)
        if found := [matching for matching in search.using(indices) if matching.survives_centring]:
            return found
    return []


def _cycle_by_cycle(graph: CoincidenceGraph, sizes: Counts) -> list[Matching]:
    """One index runs round each long cycle, any number across each 2-cycle; the rest pair up."""
    cycles = graph.cycle_niches
    choices = [
        range(min(sizes[t] for t in cycle), 0, -2) if len(cycle) == 2 else [1] for cycle in cycles
    ]
    _refuse_long(prod(map(len, choices)), graph, sizes)
    found = []
    for shared in product(*choices):
        words = {
            t: [(cycle, n) for n in range(count)]
            for cycle, count in zip(cycles, shared, strict=True)
            for t in cycle
        }
        found.append(pair_up(graph, [words[t] for t in sorted(words)], sizes))
    return found


class _Search:
    """Partitions of the blue vertices into indices, counted before they are listed."""

    def __init__(self, graph: CoincidenceGraph, sizes: Counts, symmetric: bool, kinds: str) -> None:
        shape = tuple(size + 1 for size in sizes)
        if prod(shape) > MAX_STATES:
            raise ValueError(
                f"k is too large to search on the graph {graph}: the product of k + 1 over "
                f"the niches may be at most {MAX_STATES:,}, as for q = 4 with k = 3"
            )
        self.graph, self.sizes = graph, sizes
        # What one index may take from each niche, in descending lexicographic order.
        takes = np.indices(shape).reshape(len(shape), -1).T[:0:-1]
        for vertex in {vertex for vertex in graph.walk if vertex[0] in kinds}:
            power = takes @ [vertex in edge for edge in graph.edges]
            takes = takes[power % 2 == 0 if symmetric else power != 1]
        self.takes = takes

        # ways[counts][r] is the coefficient of x^counts u^r in Π_takes 1/(1 − u x^take).
        most = sum(sizes) // 2
        self.ways = np.zeros((*shape, most + 1))
        self.ways.flat[0] = 1
        for take in takes.tolist():
            # 1/(1 − y) = (1 + y)(1 + y²)(1 + y⁴)…, until the power no longer fits.
            step = [*take, 1]
            while all(n < size for n, size in zip(step, self.ways.shape, strict=True)):
                source = self.ways[tuple(slice(-n or None) for n in step)]
                self.ways[tuple(slice(n, None) for n in step)] += source
                step = [2 * n for n in step]
        self.totals = {r: n for r in range(most, 0, -1) if (n := self.ways[sizes][r])}

    def using(self, indices: int) -> Iterator[Matching]:
        """The matchings with this many distinct indices."""

        @cache
        def options(left: Counts, r: int) -> list[tuple[Counts, Counts]]:
            # The next index serves the first niche not yet used up, and leaves a feasible rest.
            first = next(t for t, n in enumerate(left) if n)
            takes = self.takes[(self.takes[:, first] > 0) & (self.takes <= left).all(axis=1)]
            takes = takes[self.ways[(*(left - takes).T, r - 1)] > 0]
            return [(tuple(t), tuple(map(int.__sub__, left, t))) for t in takes.tolist()]

        def split(left: Counts, r: int, bound: Counts) -> Iterator[tuple[Counts, ...]]:
            if r == 0:
                yield ()
                return
            for take, rest in options(left, r):
                if take <= bound:
                    yield from ((take, *others) for others in split(rest, r - 1, take))

        for takes in split(self.sizes, indices, self.sizes):
            niches = zip(*takes, strict=True)
            words = [[ell for ell, n in enumerate(niche) for _ in range(n)] for niche in niches]
            yield Matching(self.graph, words)


def _sizes(graph: CoincidenceGraph, k: int | Sequence[int]) -> Counts:
    if not isinstance(graph, CoincidenceGraph):
        raise ValueError(f"graph must be a CoincidenceGraph, got {graph!r}")
    return niche_sizes(k, 2 * graph.q)


def _refuse_long(count: float, graph: CoincidenceGraph, k: int | Sequence[int]) -> None:
    if count > MAX_MATCHINGS:
        raise ValueError(
            f"k={k} on the graph {graph} has at least {count:,.0f} matchings to go through, and "
            f"the limit is {MAX_MATCHINGS:,}: use a smaller k or a graph with fewer edges"
        )
