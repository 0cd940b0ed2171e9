"""The kernel of given samples: what one infinitely wide layer makes of their inner products."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..activations import NAMED, ActivationLike, resolve
from ..model.layer import Layer
from ..validation import Floats, require_memory
from ._mehler import MehlerSeries

MAX_SAMPLES = 10_000
_ROWS = 16  # so many rows of a kernel stay in the cache through a whole series
_DUPLICATE = 1 - 1e-13  # a larger ρ is 1, or a jump in f would turn rounding into a difference
# f(x) = a·x + b·|x| has a closed form. These are its values of (a, b).
_SLOPES = {"identity": (1, 0), "abs": (0, 1), "relu": (0.5, 0.5), "leaky_relu": (0.505, 0.495)}


class Kernel:
    """The covariance of f(σ_i Z) and f(σ_j Z′), for standard normals of correlation ρ.

    By Mehler's formula it is ``Σ_{k≥1} c_k(σ_i) c_k(σ_j) ρ^k``, with c_k = d_k/√k!. ReLU and its
    relatives have a closed form. Otherwise the series is summed, and its tail is taken to be that
    of a kink or a jump. The tail is felt only at ``0.85 < |ρ| < 1``, where the error is about
    1e-5·θ₁ with kinks and 1e-3·θ₁ with jumps; if the σ_i are equal, 1e-7·θ₁ and 1e-4·θ₁.

    Parameters
    ----------
    f : str or callable
        The activation.
    sigma : array_like
        The σ_i, the standard deviations of f's input on each sample.

    Attributes
    ----------
    mean : ndarray
        E f(σ_i Z) for each sample.

    Examples
    --------
    >>> Kernel("hermite2")(np.array([0.5, 1])).round(9)  # 2ρ²
    array([0.5, 2. ])
    """

    def __init__(self, f: ActivationLike, sigma: ArrayLike = 1.0) -> None:
        f, self._sigma = resolve(f), np.atleast_1d(sigma)
        name = next((name for name in _SLOPES if f.function is NAMED[name]), None)
        self._series = None
        if name:
            self._a, self._b = np.divide(_SLOPES[name], f.scale)
            self.mean = self._b * self._sigma * math.sqrt(2 / math.pi) - f.shift / f.scale
        else:
            self._series = MehlerSeries(f, self._sigma)
            self.mean = self._series.mean

    @np.errstate(under="ignore")
    def __call__(self, rho: Floats, i: Any = 0, j: Any = 0) -> Floats:
        """The covariances at these ρ, for indices i and j that broadcast against them."""
        if self._series:
            return self._series(rho, i, j)
        of_abs = (np.sqrt((1 - rho) * (1 + rho)) + rho * np.arcsin(rho) - 1) * (2 / np.pi)
        return (self._a**2 * rho + self._b**2 * of_abs) * self._sigma[i] * self._sigma[j]


def training_kernel(layer: Layer, samples: Floats) -> Floats:
    """Φ, of shape (m, m): E y_i y_j for the outputs y of one neuron on the samples, one a row."""
    products, squares = kernel_rows(layer, samples, 0, len(samples))
    kernel = np.tril(products, -1)
    kernel += kernel.T
    np.fill_diagonal(kernel, squares)
    return kernel


def kernel_rows(layer: Layer, samples: Floats, first: int, m: int) -> tuple[Floats, Floats]:
    """E y_i y_j and E y_i², for one neuron of a layer without batch norm.

    There is a row for each sample i from `first` on, and a column for each sample j below m. Only
    the entries with j < i are valid: the diagonal's series is the longest, so it is summed apart.
    """
    total, n0 = samples.shape
    _require_few("test_samples" if first else "samples", total - first, m)
    # The input on a sample is the product of its row here with a standard normal vector.
    vectors = np.c_[layer.sigma_w / math.sqrt(n0) * samples, np.full(total, layer.sigma_b)]
    length = np.linalg.norm(vectors, axis=1)
    divisor = np.where(length > 0, length, np.inf)  # so that a null vector gives 0
    directions = vectors / divisor[:, None]
    # A layer norm divides the input by √(its variance + eps).
    sigma = length / np.hypot(divisor, math.sqrt(layer.eps)) if layer.norm else length
    kernel, rows = Kernel(layer.f, sigma), np.arange(first, total)

    products = np.zeros((rows.size, m))
    for block in np.array_split(rows, 1 + rows.size // _ROWS):
        i, j = block[:, None], np.arange(min(block[-1] + 1, m))
        rho = directions[block] @ directions[: j.size].T * (i != j)
        rho = np.where(abs(rho) > _DUPLICATE, np.sign(rho), rho)
        products[block - first, : j.size] = kernel(rho, i, j) + kernel.mean[i] * kernel.mean[j]
    return products, kernel(np.ones(rows.size), rows, rows) + kernel.mean[rows] ** 2


def _require_few(name: str, rows: int, m: int) -> None:
    if rows > MAX_SAMPLES:
        raise ValueError(
            f"{name} has {rows:,} rows and the formula's limit is {MAX_SAMPLES:,}, since its "
            "kernel has an entry for each pair: use method='auto', or a random subset of the rows"
        )
    require_memory(f"the kernel of {rows:,} {name}", 8 * 3 * m * rows)
