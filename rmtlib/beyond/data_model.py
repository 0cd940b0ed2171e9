"""The paper's layer on given data: a `Network` with normalised samples and a centred f."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from ..activations import Activation, ActivationLike, resolve
from ..integrals import Thetas, thetas
from ..model._forward import ForwardPass
from ..model.layer import Layer
from ..rounding import null_as_zero
from ..sampling import Gram
from ..validation import EPS, Floats, flag, integer
from .data_law import DataLaw
from .kernel import training_kernel
from .network import Network


@dataclass(frozen=True, eq=False, init=False)
class DataModel(Network):
    """M = YY*/m with Y = f(WX/√n₀), for a given X, Gaussian W and f centred.

    Each sample is scaled to ``|x|² = n₀``. The rows of Y are then independent, with covariance
    ``Φ(X*X/n₀)``, and the formula for its law is `DataLaw`, that of a sample covariance matrix
    with this population. It is a `Network` of one layer whose M is not centred, so `law` and
    `ridge_errors` keep their formulas only where draws confirm them. Test samples are centred by
    the mean of the given ones, and scaled like them.

    Parameters
    ----------
    f : str or callable
        The activation: a name, ``"package.module:function"`` or a function.
    samples : array_like of shape (m, n0)
        One row a sample. The formulas take at most 10,000 rows, since they diagonalise the
        m × m matrix Φ; draws take any number.
    width : int
        n₁, the number of random features.
    center_samples : bool
        Subtract the mean sample first.

    Attributes
    ----------
    f : Activation
        As it was given, not centred.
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
    width: int
    center_samples: bool
    # These are scaled already, so `dataclasses.replace` must not pass them in again.
    samples: Floats = field(init=False, repr=False)
    thetas: Thetas = field(init=False, repr=False)
    layers: tuple[Layer, ...] = field(init=False, repr=False)
    n0: int = field(init=False, repr=False)
    m: int = field(init=False, repr=False)
    # Each of shape (n0,): the first sample, the mean's offset from it, and a column's rounding.
    _centre: tuple[Floats, Floats, Floats] = field(init=False, repr=False)

    def __init__(
        self, f: ActivationLike, samples: ArrayLike, width: int, *, center_samples: bool = True
    ) -> None:
        f, width = resolve(f), integer("width", width)
        vars(self).update(f=f, width=width, thetas=thetas(f))
        vars(self).update(center_samples=flag("center_samples", center_samples))
        super().__init__([Layer(width, f.rescaled(self.thetas.mean))], samples=samples)
        X = self.samples if center_samples else np.zeros((1, self.n0))  # whose mean is subtracted
        # Going by way of the first sample makes a constant feature exactly 0, however large.
        first, rounding = X[0].copy(), 8 * EPS * abs(X).max(axis=0)
        vars(self).update(_centre=(first, np.mean(X - first, axis=0), rounding))
        vars(self).update(samples=self._as_inputs(self.samples, "samples"))

    def kernel(self) -> Floats:
        """The covariance of a row of Y over the samples: ``Φ = Σ_k (d_k²/k!) (X*X/n₀)^∘k``.

        Returns
        -------
        ndarray of shape (m, m)
            The kernel Φ.
        """
        return training_kernel(self.layers[0], self.samples)

    def _formula_law(self, layers: tuple[Layer, ...]) -> DataLaw:
        tau = np.linalg.eigvalsh(self.kernel()).astype(float)
        return DataLaw(null_as_zero(tau), self.width / self.m)

    def _as_inputs(self, samples: Floats, name: str) -> Floats:
        first, mean, rounding = self._centre
        samples = samples - first - mean
        if (null := np.flatnonzero((abs(samples) <= rounding).all(axis=1))).size:
            cause = "equals the mean sample" if self.center_samples else "is all zeros"
            raise ValueError(
                f"row {null[0]} of {name} (counted from 0) {cause}, so it cannot be normalised: "
                f"remove it, or pass center_samples={not self.center_samples}"
            )
        samples /= abs(samples).max(axis=1, keepdims=True)  # squares must not overflow
        samples /= np.sqrt(np.mean(samples**2, axis=1, keepdims=True))
        samples.flags.writeable = False
        return samples

    def _forward(self) -> ForwardPass:
        return replace(super()._forward(), matrix=Gram, advice="rescale f")
