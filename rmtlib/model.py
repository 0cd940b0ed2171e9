"""The random network of (2.6) and (2.9): one object for both theory and simulation."""

from __future__ import annotations

import copy
import itertools
import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .activations import Activation, ActivationLike, Array, resolve
from .entries import EntryLike, entry_law
from .integrals import Thetas, hermite_coefficients, thetas, variance_slope
from .sampling import Gram, parallel_draws
from .validation import Floats, Seed, generator, integer, nonnegative, positive, require_memory

if TYPE_CHECKING:
    from .laws.base import Law
    from .ridge import RidgeErrors

BLOCK_SIZE = 8192


class UnstableVarianceWarning(UserWarning):
    """At finite width the samples' norms drift apart from layer to layer."""


@dataclass(frozen=True)
class Model:
    """M = YY*/m, where Y is what m random samples become in a random network.

    Y⁽¹⁾ = f(W⁽⁰⁾X/√n₀), and then Y⁽ᵖ⁺¹⁾ = f(σ_x/√θ₁ · W⁽ᵖ⁾Y⁽ᵖ⁾/√n_p) as in (2.9).

    Parameters
    ----------
    f : a name, "package.module:function" or a callable
    widths : (n₀, …, n_L)
    m : the number of samples
    weights, data : the entry laws of W and X, by name or as frozen `scipy.stats` distributions
    sigma_w, sigma_x : their standard deviations
    center : subtract the Gaussian mean of f, as (2.4) asks. Otherwise layers are rescaled
        by the mean square of f, which is (2.8) as printed.
    scale_first_layer : apply σ_x/√θ₁ at the first layer too, as (2.9) is printed
    normalize_columns : between layers, rescale each sample by its own norm instead of by √θ₁
    """

    f: ActivationLike
    widths: Sequence[int]
    m: int
    _: KW_ONLY
    weights: EntryLike = "gaussian"
    data: EntryLike = "gaussian"
    sigma_w: float = 1
    sigma_x: float = 1
    center: bool = True
    scale_first_layer: bool = False
    normalize_columns: bool = False
    thetas: Thetas = field(init=False, repr=False)
    _activation: Activation = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if np.ndim(self.widths) != 1 or len(self.widths) < 2:
            raise ValueError(f"widths must be (n0, n1, …), two or more, not {self.widths!r}")
        store = partial(object.__setattr__, self)
        store("widths", tuple(integer(f"widths[{p}]", n) for p, n in enumerate(self.widths)))
        store("m", integer("m", self.m))
        store("weights", entry_law(self.weights, "weights"))
        store("data", entry_law(self.data, "data"))
        store("sigma_w", positive("sigma_w", self.sigma_w))
        store("sigma_x", positive("sigma_x", self.sigma_x))
        f = resolve(self.f)
        store("thetas", thetas(f, sigma_w=self.sigma_w, sigma_x=self.sigma_x))
        store("_activation", f.rescaled(self.thetas.mean - self._mean))
        self._warn_if_unstable()

    @property
    def layers(self) -> int:
        """L."""
        return len(self.widths) - 1

    @property
    def phi(self) -> float:
        """n₀/m."""
        return self.widths[0] / self.m

    @property
    def psi(self) -> tuple[float, ...]:
        """n_p/n_{p+1} for each layer."""
        return tuple(a / b for a, b in itertools.pairwise(self.widths))

    def law(self, layer: int | None = None) -> Law:
        """The limit law of the spectrum at `layer` (1 to L; by default the last)."""
        from .laws.limit import limit_law

        layer = self.layers if layer is None else integer("layer", layer)
        if layer > self.layers:
            raise ValueError(f"layer must be between 1 and {self.layers}, not {layer}")
        self._require_unscaled_input()
        if layer > 1:
            self._require_centred("the law past the first layer")
        psi = self.psi[0] if layer == 1 else self.psi[:layer]
        return limit_law(self.f, self.phi, psi, sigma_w=self.sigma_w, sigma_x=self.sigma_x)

    def outliers(self) -> Floats:
        """The eigenvalues predicted outside the bulks, ascending. One layer only."""
        from .outliers import predict_outliers

        self._require_one_layer("outliers")
        self._require_unscaled_input()
        d = hermite_coefficients(self.f, 3, sigma_w=self.sigma_w, sigma_x=self.sigma_x)
        d[0] = self._mean
        theta, (n0, n1) = self.thetas, self.widths
        return predict_outliers(
            d,
            theta.theta1,
            theta.theta2,
            widths=(n0, n1),
            m=self.m,
            weights=self.weights,
            data=self.data,
        )

    def ridge_errors(self, gamma: ArrayLike, signal: float = 1, noise: float = 0) -> RidgeErrors:
        """Predicted training and test error of ridge regression on Y, for each γ ≥ 0.

        The target is b·x/σ_x plus noise of variance `noise`, with |b|² = `signal`.
        One layer only.
        """
        from .ridge import predict_ridge

        self._require_one_layer("ridge_errors")
        self._require_unscaled_input()
        self._require_centred("the ridge formula")
        theta1, theta2 = self.thetas.theta1, self.thetas.theta2
        return predict_ridge(
            gamma, theta1, theta2, self.phi, self.psi[0], signal=signal, noise=noise
        )

    def features(self, rng: Seed = None, *, dtype: DTypeLike = float) -> Array:
        """One draw of Y at the last layer: n_L × m."""
        blocks = self._propagate(rng, dtype, BLOCK_SIZE, 2 * self.widths[-1] * self.m)
        return np.hstack([Y for layer, Y in blocks if layer == self.layers])

    def preactivations(self, rng: Seed = None) -> Array:
        """What the last f acts on in the same draw: WX/√n₀ for one layer."""
        blocks = self._propagate(rng, float, BLOCK_SIZE, 2 * self.widths[-1] * self.m, linear=True)
        return np.hstack([Y for layer, Y in blocks if layer == self.layers])

    def eigenvalues(
        self, rng: Seed = None, *, dtype: DTypeLike = float, block_size: int = BLOCK_SIZE
    ) -> Floats:
        """The n_L eigenvalues of one draw of M, ascending, null ones exactly 0.

        Samples pass `block_size` at a time, so memory does not grow with m. Neither
        `block_size` nor `dtype` (float64 or float32) changes the draw, only its rounding.
        """
        return self._spectra([self.layers], rng, dtype, block_size)[0]

    def layer_eigenvalues(
        self, rng: Seed = None, *, dtype: DTypeLike = float, block_size: int = BLOCK_SIZE
    ) -> list[Floats]:
        """The eigenvalues at layers 1 to L of one draw, from one pass."""
        return self._spectra(range(1, self.layers + 1), rng, dtype, block_size)

    def draws(
        self,
        count: int,
        rng: Seed = None,
        *,
        n_jobs: int | None = None,
        dtype: DTypeLike = float,
        progress: bool | None = None,
    ) -> Floats:
        """`count` independent spectra, one a row, the same for any number of workers.

        `n_jobs` and the backend are joblib's. A progress bar shows in interactive use,
        unless `progress` decides.
        """
        count = integer("count", count)
        require_memory(f"count = {count}", count * (16 * self.widths[-1] + 1000))
        generators = generator(rng).spawn(count)
        return parallel_draws(partial(self.eigenvalues, dtype=dtype), generators, n_jobs, progress)

    def simulate_ridge(
        self,
        gamma: ArrayLike,
        signal: float = 1,
        noise: float = 0,
        *,
        rng: Seed = None,
        test_samples: int = 2000,
    ) -> RidgeErrors:
        """The errors that `ridge_errors` predicts, from real fits on one draw."""
        from .ridge import fit_ridge

        self._require_one_layer("simulate_ridge")
        signal, noise = nonnegative("signal", signal), nonnegative("noise", noise)
        total = self.m + integer("test_samples", test_samples)
        network, teacher = generator(rng).spawn(2)
        both = replace(self, m=total)._propagate(network, float, total, self.widths[1] * total)
        (_, X), (_, Y) = both
        b = teacher.standard_normal(len(X))
        b *= math.sqrt(signal) / np.linalg.norm(b)
        y = b @ X + math.sqrt(noise) * teacher.standard_normal(total)
        return fit_ridge(gamma, Y[:, : self.m], y[: self.m], Y[:, self.m :], y[self.m :])

    @property
    def _mean(self) -> float:
        """The Gaussian mean of the activation as it is applied."""
        return 0.0 if self.center else self.thetas.mean

    @property
    def _root_mean_square(self) -> float:
        return math.sqrt(self.thetas.theta1 + self._mean**2)

    def _spectra(
        self, layers: Sequence[int], rng: Seed, dtype: DTypeLike, block_size: int
    ) -> list[Floats]:
        grams = {layer: Gram(self.widths[layer], self.m) for layer in layers}
        sizes = [gram.n * min(gram.n, self.m) for gram in grams.values()]
        for layer, Y in self._propagate(rng, dtype, block_size, sum(sizes) + 2 * max(sizes)):
            if layer in grams:
                grams[layer].add(Y)
        return [gram.eigenvalues(self._rank(layer)) for layer, gram in grams.items()]

    def _rank(self, layer: int) -> int | None:
        """An affine f cannot widen a bottleneck, except by its constant."""
        if self.thetas.theta2 < self.thetas.theta1:
            return None
        return min(self.widths[:layer]) + (self._mean != 0)

    def _propagate(
        self, rng: Seed, dtype: DTypeLike, block_size: int, kept: int, linear: bool = False
    ) -> Iterator[tuple[int, Array]]:
        """(0, X/σ_x), (1, Y⁽¹⁾), …, (L, Y⁽ᴸ⁾) for each block of samples in turn.

        `kept` counts the numbers that the caller will hold; `linear` leaves out the last f.
        """
        if dtype not in (float, np.float64, np.float32, "float64", "float32"):
            raise ValueError(f"dtype must be float64 or float32, not {dtype!r}")
        block_size = min(integer("block_size", block_size), self.m)
        working = max(a * b + 2 * (a + b) * block_size for a, b in itertools.pairwise(self.widths))
        require_memory(f"a draw at widths = {self.widths}, m = {self.m}", 8 * (working + kept))

        data, weights = entry_law(self.data), entry_law(self.weights)
        # One generator a matrix, and X sample by sample: blocks cannot change the draw.
        for_data, *for_weights = generator(rng).spawn(1 + self.layers)
        for start in range(0, self.m, block_size):
            shape = (min(block_size, self.m - start), self.widths[0])
            Y = data.sample(for_data, shape).astype(dtype, copy=False).T
            yield 0, Y
            for layer, stream in enumerate(for_weights, start=1):
                # Drawing W again for each block costs little, and holds one W at a time.
                shape = (self.widths[layer], len(Y))
                W = weights.sample(copy.deepcopy(stream), shape).astype(dtype, copy=False)
                with np.errstate(all="ignore"):
                    Y = self._layer(W, Y, layer, linear and layer == self.layers)
                yield layer, Y

    def _layer(self, W: Array, Y: Array, layer: int, linear: bool) -> Array:
        """One step of (2.9), from W and X of variance 1."""
        H = W @ Y
        gain = self.sigma_w * self.sigma_x / math.sqrt(len(Y))
        if layer == 1:
            H *= gain * self._first_factor
        elif self.normalize_columns:
            H *= gain / np.sqrt(np.mean(Y * Y, axis=0))
        else:
            H *= gain / self._root_mean_square
        Y = H if linear else self._activation(H)
        if not np.isfinite(Y.sum()):
            raise OverflowError(
                f"f = {self._activation.name} left the range of {Y.dtype} at layer {layer}: "
                "use fewer or wider layers, or normalize_columns=True"
            )
        return Y

    @property
    def _first_factor(self) -> float:
        return self.sigma_x / self._root_mean_square if self.scale_first_layer else 1.0

    def _warn_if_unstable(self) -> None:
        if self.layers == 1 or self.normalize_columns or self.thetas.theta2 == self.thetas.theta1:
            return
        slope = variance_slope(
            self.f, sigma_w=self.sigma_w, sigma_x=self.sigma_x, center=self.center
        )
        if slope > 1 - 1e-6:
            warnings.warn(
                f"the variance map of f = {self._activation.name} has slope {slope:.2f}, not below "
                "1, so at finite width deep layers drift from the limit law; "
                "normalize_columns=True prevents it",
                UnstableVarianceWarning,
                stacklevel=4,
            )

    def _require_one_layer(self, method: str) -> None:
        if self.layers > 1:
            raise ValueError(
                f"{method} is defined for one layer only, and widths has {self.layers} layers: "
                "give widths=(n0, n1)"
            )

    def _require_centred(self, what: str) -> None:
        if self._mean:
            raise ValueError(
                f"{what} needs a centred f, and with center=False its mean is {self._mean:.3g}: "
                "use center=True"
            )

    def _require_unscaled_input(self) -> None:
        if not math.isclose(self._first_factor, 1):
            raise ValueError(
                f"scale_first_layer=True multiplies the first layer's input by "
                f"{self._first_factor:.3g}, so the θs of f and their limit law do not apply: "
                "use scale_first_layer=False"
            )
