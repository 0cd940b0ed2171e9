"""One layer of a random network: its description, and its steps on a block of samples."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from ..activations import Array, resolve
from ..rounding import ROUNDINGS
from ..validation import Floats, integer, nonnegative, one_of, positive


@dataclass(frozen=True)
class Layer:
    """A dense layer with random weights W and standard Gaussian biases b.

    It maps a matrix Y of n rows, with one column for each sample, to::

        skip·Y + f(norm(σ_w WY/√n + σ_b b))

    Parameters
    ----------
    width : int
        The number of neurons.
    f : str or callable
        The activation: a name, ``"package.module:function"`` or a function. It is not centred.
    sigma_w : float
        The gain σ_w, so that a Gaussian weight has the variance σ_w²/n. He's initialiser has √2.
    sigma_b : float
        σ_b, the standard deviation of a bias.
    norm : {None, "batch", "layer", "rms"}
        What is done just before f. Batch norm standardises each neuron over all the samples, and
        layer norm each sample over the neurons. RMS norm divides each sample by its root mean
        square, without centring it. Values that a norm would divide by 0 become 0.
    eps : float
        What the norm adds to the variance, or to the mean square, before it takes the root.
        PyTorch's batch and layer norms add 1e-5.
    weights : {"gaussian", "orthogonal"}
        By default the entries of W are standard Gaussian. With ``"orthogonal"``, W/√n is replaced
        by a uniformly random matrix with orthonormal rows, or orthonormal columns if the layer
        widens, as ``torch.nn.init.orthogonal_`` gives. A layer that widens then keeps each
        sample's length, so the mean square of a neuron's input falls by the factor n/width.
    skip : float
        The multiple of the layer's input that is added to its output; a residual block has 1.
        Unless it is 0, the layer must be as wide as its input.

    Examples
    --------
    >>> layer = Layer(512, "relu", sigma_w=2**0.5)
    >>> layer.f.name, layer.sigma_b
    ('relu', 0.0)
    """

    width: int
    f: Any  # whatever `resolve` takes, stored as an Activation
    _: KW_ONLY
    sigma_w: float = 1
    sigma_b: float = 0
    norm: str | None = None
    eps: float = 0
    weights: str = "gaussian"
    skip: float = 0

    def __post_init__(self) -> None:
        one_of("norm", self.norm, (None, "batch", "layer", "rms"))
        one_of("weights", self.weights, ("gaussian", "orthogonal"))
        vars(self).update(
            width=integer("width", self.width),
            f=resolve(self.f),
            sigma_w=positive("sigma_w", self.sigma_w),
            sigma_b=nonnegative("sigma_b", self.sigma_b),
            eps=nonnegative("eps", self.eps),
            skip=nonnegative("skip", self.skip),
        )

    @property
    def couples_samples(self) -> bool:
        """Whether the output for one sample depends on the other samples."""
        return self.norm == "batch"

    @property
    def couples_neurons(self) -> bool:
        """Whether the first neurons of this layer differ in law from a narrower layer."""
        return self.norm in ("layer", "rms") or self.weights == "orthogonal" or self.skip > 0

    def _normalise(self, U: Array, batch: int | None) -> None:
        """Apply the norm in place to U, which has one row a neuron and one column a sample.

        A batch norm takes its statistics from the first `batch` samples.
        """
        # `measured` is a view, so it changes with U.
        measured, axis = (U[:, :batch], 1) if self.couples_samples else (U, 0)
        mean = 0 if self.norm == "rms" else measured.mean(axis, keepdims=True, dtype=float)
        U -= mean
        size = np.sqrt(np.mean(measured * measured, axis, keepdims=True))
        only_rounding = size <= ROUNDINGS * np.finfo(U.dtype).eps * abs(mean)
        U *= np.where(only_rounding, 0, 1 / np.hypot(size, math.sqrt(self.eps)))
        if not np.isfinite(size).all():  # Dividing by infinity would hide the overflow.
            U.fill(np.nan)


def orthogonalised(W: Floats) -> Floats:
    """Turn a Gaussian W of n columns into √n times a uniformly random isometry."""
    widens = len(W) >= W.shape[1]
    Q, R = np.linalg.qr(W if widens else W.T)
    Q *= np.copysign(math.sqrt(W.shape[1]), R.diagonal())  # LAPACK's own signs are not uniform
    return Q if widens else Q.T
