"""Random features of given data, and the law that predicts their spectrum."""

from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from .activations import Activation, ActivationLike, resolve
from .integrals import Thetas, thetas
from .kernel import Kernel
from .laws.data_law import DataLaw
from .sampling import gram_eigenvalues
from .tables import as_samples
from .validation import EPS, Floats, Seed, generator, integer, require_memory

MAX_SAMPLES = 10_000


@dataclass(frozen=True, eq=False, init=False)
class DataModel:
    """M = YY*/m with Y = f(WX/√n₀), for a given X, Gaussian W and f centred.

    Each sample is scaled to |x|² = n₀. The rows of Y are then independent, with covariance
    Φ(X*X/n₀), and the predicted law is that of a sample covariance matrix with this population.
    The prediction is checked by simulation, not proved here.

    Parameters
    ----------
    f : a name, "package.module:function" or a callable
    samples : array or DataFrame, m × n₀, one row a sample. At most 10,000 rows, since the law
        needs all the eigenvalues of the m × m matrix Φ.
    width : n₁, the number of random features
    center_samples : subtract the mean sample first

    Attributes
    ----------
    samples : the samples as they are used: centred, if asked, and scaled
    thetas : the θs of f
    """

    f: Activation
    samples: Floats = field(repr=False)
    width: int
    _: KW_ONLY
    center_samples: bool
    thetas: Thetas = field(repr=False)

    def __init__(
        self, f: ActivationLike, samples: ArrayLike, width: int, *, center_samples: bool = True
    ) -> None:
        shape = np.shape(samples)
        if len(shape) == 2:
            if shape[0] > MAX_SAMPLES:
                raise ValueError(
                    f"samples has {shape[0]:,} rows and the limit is {MAX_SAMPLES:,}, since the "
                    "law diagonalises an m × m matrix: pass a random subset of the rows"
                )
            require_memory(f"samples of shape {shape}", 8 * shape[0] * (4 * shape[1] + shape[0]))
        store = partial(object.__setattr__, self)
        store("f", resolve(f))
        store("width", integer("width", width))
        store("center_samples", center_samples)
        store("thetas", thetas(self.f))
        store("samples", _normalise(as_samples(samples), center_samples))

    @property
    def m(self) -> int:
        """The number of samples."""
        return len(self.samples)

    def kernel(self) -> Floats:
        """Φ = E[y y*] for a row y of Y: the m × m matrix Σ_k (d_k²/k!) (X*X/n₀)^∘k."""
        kernel, n0 = Kernel(self.f), self.samples.shape[1]
        Phi = self.samples @ self.samples.T
        # A few rows at a time stay in the cache through the whole series.
        for start in range(0, self.m, 16):
            stop = start + 16
            rho = Phi[start:stop, :stop] / n0
            # A rough Φ is so steep at ±1 that rounding would tell duplicates apart.
            rho = np.where(np.abs(rho) > 1 - 1e-13, np.sign(rho), rho)
            Phi[start:stop, :stop] = values = kernel(rho)
            Phi[:stop, start:stop] = values.T
        return Phi

    def law(self) -> DataLaw:
        """The predicted law of the eigenvalues of M."""
        return DataLaw(self._tau, self.width / self.m)

    def features(self, rng: Seed = None) -> Floats:
        """One draw of Y: n₁ × m."""
        n0 = self.samples.shape[1]
        require_memory(f"a draw at width = {self.width}", 8 * self.width * (n0 + 3 * self.m))
        W = generator(rng).standard_normal((self.width, n0))
        return self.f(W @ self.samples.T / np.sqrt(n0)) - self.thetas.mean

    def eigenvalues(self, rng: Seed = None) -> Floats:
        """The n₁ eigenvalues of one draw of M, ascending, null ones exactly 0."""
        return gram_eigenvalues(self.features(rng), rank=int(np.count_nonzero(self._tau)))

    @cached_property
    def _tau(self) -> Floats:
        """The eigenvalues of Φ, null ones exactly 0."""
        from scipy.linalg import eigvalsh

        tau = eigvalsh(self.kernel().T, overwrite_a=True, check_finite=False, driver="ev")
        return np.where(tau > self.m * EPS * tau[-1], tau, 0.0)


def _normalise(samples: Floats, center: bool) -> Floats:
    """Centre the samples, if asked, and scale each to mean square 1."""
    rounding = 0.0
    if center:
        rounding = 8 * EPS * np.abs(samples).max(axis=0)
        samples = samples - samples[0]  # makes a constant feature exactly 0, however large
        samples -= samples.mean(axis=0)
    for row in np.flatnonzero((np.abs(samples) <= rounding).all(axis=1))[:1]:
        cause = "equals the mean sample" if center else "is all zeros"
        raise ValueError(
            f"row {row} of samples (counted from 0) {cause}, so it cannot be normalised: "
            f"remove it, or pass center_samples={not center}"
        )
    samples = samples / np.abs(samples).max(axis=1, keepdims=True)  # squares must not overflow
    samples /= np.sqrt(np.mean(samples**2, axis=1, keepdims=True))
    samples.flags.writeable = False
    return samples
