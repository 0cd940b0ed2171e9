"""Blue matchings: which summation indices ℓ coincide in a term of the expansion (3.5)."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import factorial, prod

from ..entries import EntryLike, entry_law
from ..validation import integer
from .graphs import CoincidenceGraph, Vertex
from .induced import InducedGraph

Entry = tuple[Vertex, str]  # W[i, ℓ] or X[ℓ, j], as its red vertex and its letter
MAX_K = 100
MATRIX = {"i": "W", "l": "W", "j": "X"}
Words = str | Iterable[Iterable[Hashable]]
_ALPHABET = "abcdefghmnopqrstuvwxyz"  # i, j, k and ℓ already have a meaning in every picture
LETTER = re.compile(r"[A-Za-z][0-9]*")


@dataclass(frozen=True, init=False)
class GraphPair:
    """The two walks in a term of Var m_q (section 3.4), drawn on common vertices.

    Parameters
    ----------
    first : (i labels, j labels)
        As for `CoincidenceGraph`, but not renumbered. Count from 0, since a picture names the
        label 0 as i₁ or j₁.
    second : (i labels, j labels)
        The other walk. A label that both use is a common vertex.

    Attributes
    ----------
    edges : tuple
        The niches of the first walk, then those of the second.
    graphs : (CoincidenceGraph, CoincidenceGraph)
        Each walk alone.
    """

    edges: tuple[tuple[Vertex, Vertex], ...]
    graphs: tuple[CoincidenceGraph, CoincidenceGraph]

    def __init__(self, first: Sequence[Sequence[int]], second: Sequence[Sequence[int]]) -> None:
        graphs, edges = [], []
        for name, walk in (("first", first), ("second", second)):
            if not isinstance(walk, Sequence) or len(walk) != 2:
                raise ValueError(f"{name} must be i and j labels, ((0, 1), (0, 1)), got {walk!r}")
            graphs.append(CoincidenceGraph(*walk))
            i, j = (list(dict.fromkeys(labels)) for labels in walk)
            edges += [(("i", i[a]), ("j", j[b])) for (_, a), (_, b) in graphs[-1].edges]
        vars(self).update(edges=tuple(edges), graphs=tuple(graphs))


Graph = CoincidenceGraph | GraphPair | InducedGraph


@dataclass(frozen=True, init=False)
class Matching:
    """A choice of which blue vertices of a red graph carry the same index ℓ.

    For f(x) = x^k, the niche ij holds k blue vertices, each a factor W[i,ℓ] X[ℓ,j] / √n₀.

    Parameters
    ----------
    graph : CoincidenceGraph, GraphPair or InducedGraph
        The red graph whose niches hold the blue vertices.
    words : str, or one sequence of labels for each niche
        One word for each of ``graph.edges``, one letter for each blue vertex; equal letters are
        equal indices, and a letter may be followed by digits. Words may differ in length.
        Matchings that differ only in the names of the letters, or in their order inside a word,
        are equal: `multiplicity` counts them.

    Examples
    --------
    >>> matching = Matching(CoincidenceGraph.cycle(2), "zaaaa zbbcc zddee zffgg")
    >>> matching.contributes, matching.raised_moments, int(matching.order)
    (True, (('W', 4), ('X', 4)), -1)
    """

    graph: Graph
    words: tuple[tuple[str, ...], ...] = field(compare=False)
    _counts: tuple[tuple[int, ...], ...] = field(repr=False)  # of each letter, niche by niche

    def __init__(self, graph: Graph, words: Words) -> None:
        if not isinstance(graph, Graph):
            raise ValueError(
                f"graph must be a CoincidenceGraph, a GraphPair or an InducedGraph, got {graph!r}"
            )
        spelt = _spell(words)
        if len(spelt) != len(graph.edges) or not all(spelt):
            raise ValueError(f"words must hold {len(graph.edges)} non-empty words, got {words!r}")
        letters = {letter for word in spelt for letter in word}
        counts = sorted(tuple(word.count(letter) for word in spelt) for letter in letters)
        vars(self).update(graph=graph, words=spelt, _counts=tuple(counts))

    def __str__(self) -> str:
        return " ".join("".join(word) for word in self.words)

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of blue vertices in each niche."""
        return tuple(map(len, self.words))

    @property
    def indices(self) -> int:
        """The number of distinct indices ℓ."""
        return len(self._counts)

    @property
    def multiplicity(self) -> int:
        """How many partitions of the blue vertices, told apart by position, equal this one.

        It is Π k! over the niches, divided by the ways to permute equal letters inside a word and
        the ways to exchange letters that occur alike in every word.
        """
        inside = prod(factorial(n) for counts in self._counts for n in counts)
        between = prod(map(factorial, Counter(self._counts).values()))
        return prod(map(factorial, self.sizes)) // (inside * between)

    @property
    def powers(self) -> Counter[Entry]:
        """The power of each matrix entry: ``(("i", 0), "a")`` is W[i₁,a], and likewise X[a,j]."""
        return self._powers(slice(None))

    @property
    def contributes(self) -> bool:
        """Whether no entry stands alone. Odd powers also need skewed laws: see `expectation`."""
        return 1 not in self.powers.values()

    @property
    def raised_moments(self) -> tuple[tuple[str, int], ...]:
        """The moments above the variance, one for each entry: ``("W", 4)`` is E W⁴."""
        return tuple(sorted((MATRIX[v[0]], p) for (v, _), p in self.powers.items() if p > 2))

    @property
    def survives_centring(self) -> bool:
        """Whether no niche is paired up within itself, on entries that appear nowhere else.

        Such a niche factors out as E Z^k, the constant that centring subtracts (section 3.2).
        """
        powers = self.powers
        return not any(
            all(word.count(ell) == powers[i, ell] == powers[j, ell] == 2 for ell in word)
            for (i, j), word in zip(self.graph.edges, self.words, strict=True)
        )

    @property
    def order(self) -> Fraction:
        """The power of n that the term has in m_q, or in Var m_q for a `GraphPair`.

        Each distinct i, j or ℓ is a free index. Each trace is divided by n₁m^q, and each blue
        vertex by √n₀. This is a count of indices: the coefficient may still vanish. On an
        `InducedGraph`, whose vertices are already counted, it is the power of n in E Π Y[ℓ,j].
        """
        if isinstance(self.graph, InducedGraph):
            return self.indices - Fraction(sum(self.sizes), 2)
        edges = self.graph.edges
        traces = 2 if isinstance(self.graph, GraphPair) else 1
        free = len({vertex for edge in edges for vertex in edge}) + self.indices
        return free - traces - Fraction(len(edges) + sum(self.sizes), 2)

    def expectation(
        self, weights: EntryLike = "gaussian", data: EntryLike = "gaussian"
    ) -> Fraction:
        """The mean of the product of all the entries of W and X, at unit variance.

        The entries are independent, so it is the product of ``E entry^power`` over `powers`.

        Parameters
        ----------
        weights : str or frozen scipy.stats distribution
            The law of the entries of W.
        data : str or frozen scipy.stats distribution
            The law of the entries of X.

        Returns
        -------
        Fraction
        """
        return _mean(self.powers, weights, data)

    @property
    def shared_entries(self) -> tuple[Entry, ...]:
        """The entries that occur in both walks of a `GraphPair`."""
        first, second = self._halves()
        return tuple(sorted(first & second))

    def covariance(self, weights: EntryLike = "gaussian", data: EntryLike = "gaussian") -> Fraction:
        """The covariance of the two products of entries on a `GraphPair`, at unit variance.

        It is `expectation`, minus the product of the means of the two walks.

        Parameters
        ----------
        weights : str or frozen scipy.stats distribution
            The law of the entries of W.
        data : str or frozen scipy.stats distribution
            The law of the entries of X.

        Returns
        -------
        Fraction
        """
        apart = prod(_mean(half, weights, data) for half in self._halves())
        return self.expectation(weights, data) - apart

    @cached_property
    def induced(self) -> InducedGraph:
        """The graph of section 5: with Y in place of X, a blue vertex is an edge Y[ℓ,j]."""
        niches = zip(self.graph.edges, self.words, strict=True)
        edges = tuple((("l", ell), j) for (_, j), word in niches for ell in word)
        return InducedGraph(edges, frozenset(ell for _, ell in self.bridges))

    @property
    def bridges(self) -> tuple[Entry, ...]:
        """The entries of W that occur in more than one niche (Lemma 5.1)."""
        niches = zip(self.graph.edges, self.words, strict=True)
        met = Counter((i, ell) for (i, _), word in niches for ell in set(word))
        return tuple(sorted(entry for entry, count in met.items() if count > 1))

    @property
    def two_layer_order(self) -> Fraction:
        """The power of n in m_q when this is the matching of the second of two layers.

        It is for an odd monomial f and symmetric entries, as in Lemma 5.1.
        """
        if not all(size % 2 for size in self.sizes):
            raise ValueError(f"two_layer_order needs an odd k in every niche, got k={self.sizes}")
        return self.order + self.induced.order

    def _powers(self, part: slice) -> Counter[Entry]:
        niches = zip(self.graph.edges[part], self.words[part], strict=True)
        return Counter((vertex, ell) for edge, word in niches for vertex in edge for ell in word)

    def _halves(self) -> tuple[Counter[Entry], Counter[Entry]]:
        if not isinstance(self.graph, GraphPair):
            raise ValueError(f"graph must be a GraphPair to compare two walks, got {self.graph}")
        split = 2 * self.graph.graphs[0].q
        return self._powers(slice(split)), self._powers(slice(split, None))


def pair_up(graph: Graph, words: Words, k: int | Sequence[int]) -> Matching:
    """Fill each word to k letters with new indices, each used twice inside its own niche.

    Parameters
    ----------
    graph : CoincidenceGraph, GraphPair or InducedGraph
        The red graph whose niches hold the blue vertices.
    words : str, or one sequence of labels for each niche
        The start of each word, as for `Matching`.
    k : int or sequence of int
        The size of every niche, or of each; at most 100.

    Returns
    -------
    Matching

    Examples
    --------
    >>> print(pair_up(CoincidenceGraph.cycle(2), "z z z z", 3))
    zaa zbb zcc zdd
    """
    begun = Matching(graph, words).words
    sizes = niche_sizes(k, len(begun))
    used = {letter for word in begun for letter in word}
    fresh = (ell for ell in map(_letter, range(sum(sizes))) if ell not in used)
    filled = []
    for word, size in zip(begun, sizes, strict=True):
        if size < len(word) or (size - len(word)) % 2:
            raise ValueError(
                f"pairs cannot fill the word {''.join(word)!r} to k={size} letters: "
                f"use one of {len(word)}, {len(word) + 2}, {len(word) + 4}, …"
            )
        pairs = (2 * next(fresh) for _ in range((size - len(word)) // 2))
        filled.append("".join((*word, *pairs)))
    return Matching(graph, " ".join(filled))


def niche_sizes(k: int | Sequence[int], niches: int) -> tuple[int, ...]:
    """One size for each niche, from a common degree or from a list of them."""
    sizes = tuple(k) if isinstance(k, Iterable) else (k,) * niches
    if len(sizes) != niches:
        raise ValueError(f"k must be one degree, or {niches} of them, one a niche, got {k!r}")
    return tuple(integer("k", size, most=MAX_K) for size in sizes)


def _mean(powers: Counter[Entry], weights: EntryLike, data: EntryLike) -> Fraction:
    laws = {"W": entry_law(weights, "weights"), "X": entry_law(data, "data")}
    return prod((laws[MATRIX[v[0]]].moment(p) for (v, _), p in powers.items()), start=Fraction(1))


def _letter(number: int) -> str:
    lap, place = divmod(number, len(_ALPHABET))
    return f"{_ALPHABET[place]}{lap or ''}"


def _spell(words: Words) -> tuple[tuple[str, ...], ...]:
    """The letters of each word: those of the text, or one for each distinct label."""
    seen: dict[Hashable, int] = {}
    if not isinstance(words, str):
        with suppress(TypeError):
            return tuple(tuple(_letter(seen.setdefault(x, len(seen))) for x in w) for w in words)
    elif not LETTER.sub("", words).strip():
        return tuple(tuple(LETTER.findall(word)) for word in words.split())
    raise ValueError(f"words must be text of letters and spaces, or lists of labels: {words!r}")
