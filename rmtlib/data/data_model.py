"""Random features of given data, and the law that predicts their spectrum."""

from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from ..activations import Activation, ActivationLike, resolve
from ..integrals import Thetas, thetas
from ..laws.data_law import DataLaw
from ..model._forward import ForwardPass, Inputs
from ..model._simulator import Simulator
from ..model.layer import Layer
from ..tables import as_samples
from ..validation import EPS, Floats, flag, integer, require_memory
from .kernel import Kernel

MAX_SAMPLES = 10_000

_ROWS_IN_CACHE = 16  # so few rows of Φ stay in the cache through the whole series
_DUPLICATE = 1 - 1e-13  # a rough Φ is so steep at ±1 that rounding would tell duplicates apart


@dataclass(frozen=True, eq=False, init=False)
class DataModel(Simulator):
    """M = YY*/m with Y = f(WX/√n₀), for a given X, Gaussian W and f centred.

    Each sample is scaled to ``|x|² = n₀``. The rows of Y are then independent, with covariance
    ``Φ(X*X/n₀)``, and the predicted law is that of a sample covariance matrix with this
    population. The prediction is checked by simulation, not proved here. For samples used as
    they are, biases or several layers, see `Network`.

    Parameters
    ----------
    f : str or callable
        The activation: a name, ``"package.module:function"`` or a function.
    samples : array_like of shape (m, n0)
        One row a sample. At most 10,000 rows, since the law needs all the eigenvalues of the
        m × m matrix Φ.
    width : int
        n₁, the number of random features.
    center_samples : bool
        Subtract the mean sample first.

    Attributes
    ----------
    f : Activation
    samples : ndarray
        The samples as they are used: centred, if asked, and scaled.
    thetas : Thetas
        The θs of f.

    Examples
    --------
    >>> samples = np.random.default_rng(0).standard_normal((60, 20))
    >>> model = DataModel("tanh", samples, width=80)
    >>> model.law().atom, model.draws(3, rng=0).shape
    (0.25, (3, 80))
    """

    f: Activation
    samples: Floats = field(repr=False)
    width: int
    _: KW_ONLY
    center_samples: bool
    thetas: Thetas = field(init=False, repr=False)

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
        store("center_samples", flag("center_samples", center_samples))
        store("thetas", thetas(self.f))
        store("samples", _normalise(as_samples(samples), center_samples))

    @property
    def m(self) -> int:
        """The number of samples."""
        return len(self.samples)

    def kernel(self) -> Floats:
        """The covariance of a row of Y over the samples: ``Φ = Σ_k (d_k²/k!) (X*X/n₀)^∘k``.

        Returns
        -------
        ndarray of shape (m, m)
        """
        kernel, n0 = Kernel(self.f), self.samples.shape[1]
        Phi = self.samples @ self.samples.T
        for start in range(0, self.m, _ROWS_IN_CACHE):
            stop = start + _ROWS_IN_CACHE
            rho = Phi[start:stop, :stop] / n0
            rho = np.where(np.abs(rho) > _DUPLICATE, np.sign(rho), rho)
            Phi[start:stop, :stop] = values = kernel(rho)
            Phi[:stop, start:stop] = values.T
        return Phi

    def law(self) -> DataLaw:
        """The predicted law of the eigenvalues of M.

        Returns
        -------
        DataLaw
            That of n₁ independent rows whose covariance is Φ.
        """
        return DataLaw(self._tau, self.width / self.m)

    def _forward(self) -> ForwardPass:
        centred = Layer(self.width, self.f.rescaled(self.thetas.mean))
        return ForwardPass(
            Inputs.given(self.samples), [centred], rank=self._rank, advice="rescale f"
        )

    def _rank(self, layer: int) -> int:
        return int(np.count_nonzero(self._tau))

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
    null = np.flatnonzero((np.abs(samples) <= rounding).all(axis=1))
    if null.size:
        cause = "equals the mean sample" if center else "is all zeros"
        raise ValueError(
            f"row {null[0]} of samples (counted from 0) {cause}, so it cannot be normalised: "
            f"remove it, or pass center_samples={not center}"
        )
    samples = samples / np.abs(samples).max(axis=1, keepdims=True)  # squares must not overflow
    samples /= np.sqrt(np.mean(samples**2, axis=1, keepdims=True))
    samples.flags.writeable = False
    return samples
