"""The one forward pass. It owns the seeds, the blocks, the dtype and the limits of a draw."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from ..activations import Array
from ..entries import EntryLaw, entry_law
from ..sampling import Gram
from ..validation import Floats, Seed, integer, require_memory, seed_sequence, spawn
from .layer import Layer, orthogonalised

BLOCK_SIZE = 8192
GAUSSIAN = entry_law("gaussian")

# Either limit of a draw is some hours of one core.
MAX_ENTRIES = 1e12  # of all its matrices
MAX_MULTIPLICATIONS = 5e14

# Given samples may come from the same seed, or from its first children. Nobody spawns this one.
_BRANCH_FOR_GIVEN_SAMPLES = 0x5EED_DA7A


@dataclass(frozen=True, eq=False)
class Inputs:
    """X, of n₀ rows and m columns: independent entries of one law, or given samples (m × n₀)."""

    n0: int
    m: int
    source: EntryLaw | Floats

    def blocks(self, seed: np.random.SeedSequence, size: int) -> Iterator[Array]:
        """The columns of X, `size` at a time. They are drawn one by one, whatever the size."""
        rng = np.random.default_rng(seed)
        for start in range(0, self.m, size):
            if isinstance(self.source, EntryLaw):
                yield self.source.sample(rng, (min(size, self.m - start), self.n0)).T
            else:
                yield self.source[start : start + size].T


@dataclass(frozen=True, eq=False)
class ForwardPass:
    """Inputs through layers, block by block. One seed gives one set of W and b, whatever X is.

    Attributes
    ----------
    inputs : Inputs
        The matrix X.
    layers : sequence of Layer
        From the first to the last.
    weights : EntryLaw
        The law of the entries of each W.
    matrix : type
        `Gram` for the spectrum of YY*/m, or its subclass for that of the covariance.
    rescale : callable, optional
        From a layer's number, its gain σ_w/√n and its input, it gives the gain to use instead.
    advice : str
        What the user can do about an overflow.
    batch : int, optional
        How many samples, from the first, give a batch norm its statistics. By default all do.
    """

    inputs: Inputs
    layers: Sequence[Layer]
    weights: EntryLaw = GAUSSIAN
    matrix: type[Gram] = Gram
    rescale: Callable[[int, float, Array], float | Array] | None = None
    advice: str = "use fewer layers, a smaller sigma_w or a norm"
    batch: int | None = None

    def __post_init__(self) -> None:
        for l, (inputs, layer) in enumerate(zip(self.widths, self.layers, strict=False), start=1):
            if layer.skip and layer.width != inputs:
                raise ValueError(
                    f"layer {l} has skip = {layer.skip:g}, but it cannot add its {inputs} inputs "
                    f"to its {layer.width} outputs: give it the width {inputs}, or skip=0"
                )

    @property
    def widths(self) -> tuple[int, ...]:
        return (self.inputs.n0, *(layer.width for layer in self.layers))

    @property
    def depth(self) -> int:
        return len(self.layers)

    def features(self, rng: Seed, dtype: DTypeLike = float) -> Array:
        """The output of the last layer, n_L × m."""
        blocks = self.run(rng, dtype, BLOCK_SIZE, kept=2 * self.widths[-1] * self.inputs.m)
        return np.hstack([Y for l, Y in blocks if l == self.depth])

    def spectra(
        self, layers: Sequence[int], rng: Seed, dtype: DTypeLike, block_size: int
    ) -> list[Floats]:
        """The eigenvalues at each of `layers`, counted from 1, in one draw.

        Squaring Y is fast, but it halves the digits of the small eigenvalues. Where that matters,
        the same draw is made again in double precision, and its singular values are taken.
        """
        seed, found = seed_sequence(rng), {}
        for precise in (False, True):
            left = [l for l in layers if l not in found]
            for l, gram in self._grams(left, seed, dtype, block_size, precise).items():
                f = self.layers[l - 1].f
                values = gram.eigenvalues(subtracted=f.shift / f.scale)
                if precise or gram.resolves(values):
                    found[l] = values.astype(dtype, copy=False)
        return [found[l] for l in layers]

    def spectrum(self, rng: Seed, dtype: DTypeLike, block_size: int = BLOCK_SIZE) -> Floats:
        """The eigenvalues at the last layer."""
        return self.spectra([self.depth], rng, dtype, block_size)[0]

    def run(
        self, rng: Seed, dtype: DTypeLike, block_size: int, kept: int
    ) -> Iterator[tuple[int, Array]]:
        """(0, X), (1, Y₁), …, (L, Y_L) for each block of samples in turn.

        `kept` counts the numbers that the caller will hold on to.
        """
        if dtype not in (float, np.float64, np.float32, "float64", "float32"):
            raise ValueError(f"dtype must be float64 or float32, not {dtype!r}")
        block_size = self._affordable_block(block_size, kept)
        branch = None if isinstance(self.inputs.source, EntryLaw) else _BRANCH_FOR_GIVEN_SAMPLES
        for_inputs, *for_layers = spawn(rng, 1 + self.depth, branch)
        for X in self.inputs.blocks(for_inputs, block_size):
            Y = X.astype(dtype, copy=False)
            yield 0, Y
            for l, seed in enumerate(for_layers, start=1):
                with np.errstate(all="ignore"):
                    U = self._preactivation(l, Y, seed)
                    layer = self.layers[l - 1]
                    Y = layer.skip * Y + layer.f(U) if layer.skip else layer.f(U)
                    del U
                    self._require_finite(Y, l)
                yield l, Y

    def _grams(
        self, layers: Sequence[int], seed: Seed, dtype: DTypeLike, block_size: int, precise: bool
    ) -> dict[int, Gram]:
        """Pass the samples once, and collect the output of each of `layers`."""
        grams = {l: self.matrix(self.widths[l], self.inputs.m, precise=precise) for l in layers}
        if grams:
            sizes = [gram.n * min(gram.n, gram.m) for gram in grams.values()]
            kept = sum(sizes) + 2 * max(sizes)
            for l, Y in self.run(seed, float if precise else dtype, block_size, kept):
                if l in grams:
                    grams[l].add(Y)
        return grams

    def _preactivation(self, l: int, Y: Array, seed: np.random.SeedSequence) -> Array:
        """What the f of layer l acts on, for its input Y."""
        # Drawing W again for each block costs little, and holds one W at a time.
        layer, rng = self.layers[l - 1], np.random.default_rng(seed)
        W = self.weights.sample(rng, (layer.width, len(Y)))
        if layer.weights == "orthogonal":
            W = orthogonalised(W)
        U = W.astype(Y.dtype, copy=False) @ Y
        gain = layer.sigma_w / math.sqrt(len(Y))
        U *= self.rescale(l, gain, Y) if self.rescale else gain
        if layer.sigma_b:
            U += layer.sigma_b * rng.standard_normal((layer.width, 1))
        if layer.norm:
            layer._normalise(U, self.batch)
            self._require_finite(U, l)
        return U

    def _require_finite(self, Y: Array, l: int) -> None:
        if not np.isfinite(Y.sum()):
            raise OverflowError(
                f"f = {self.layers[l - 1].f.name} left the range of {Y.dtype} at layer {l}: "
                f"{self.advice}"
            )

    def _affordable_block(self, block_size: int, kept: int) -> int:
        """The number of samples to pass at a time, unless the draw is past the limits."""
        m, what = self.inputs.m, f"a draw at widths = {self.widths}, m = {self.inputs.m}"
        block_size = min(integer("block_size", block_size), m)
        if any(layer.couples_samples for layer in self.layers):
            block_size, what = m, f"{what}, whose batch norm holds all the samples at once,"
        shapes = list(itertools.pairwise(self.widths))
        copies = 3 if self.matrix.centred else 2  # of a block, within one layer
        working = max(a * b + copies * (a + b) * block_size for a, b in shapes)
        require_memory(what, 8 * (working + kept))

        weights = sum(a * b for a, b in shapes)
        entries_a_sample = sum(self.widths) + weights / block_size
        most = min(MAX_ENTRIES / entries_a_sample, MAX_MULTIPLICATIONS / weights)
        if m > most:
            raise ValueError(
                f"{what} would take hours, past the limit on operations: at these widths and "
                f"block_size = {block_size}, take m below {most:.1e}"
            )
        return block_size
