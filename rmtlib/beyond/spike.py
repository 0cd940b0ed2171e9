"""What the paper's network does to a signal in its samples, after Wang, Wu and Fan."""

import math
from typing import NamedTuple

import numpy as np

from ..integrals import gaussian_rule, standardize
from ..model._finite_size import MOST_SCATTER, length_scatter
from ..model.paper import Model
from ..validation import Floats, nonnegative

_LEAST_SIZE = 100  # Below it, draws blur the threshold of the spike beyond use.
_MOST_BENDING = 0.1  # the share of the signal that the nonlinear part of f may add or remove
_DEGREE = 12  # of the Hermite series in a correlation, which is at most 1/2 at the inputs


class Spike(NamedTuple):
    """The signal's eigenvalue and eigenvector at the layers l = 0, …, L, from `follow_spike`.

    Attributes
    ----------
    eigenvalues : ndarray of shape (L + 1,)
        The spike of the Gram matrix K_l. It is NaN once the spike is lost in the bulk.
    overlaps : ndarray of shape (L + 1,)
        (u·y)²/m, for the unit eigenvector u and the labels y. 0 once the spike is lost.
    """

    eigenvalues: Floats
    overlaps: Floats


def follow_spike(model: Model, strength: float) -> Spike:
    """Forecast the spike that two clusters of samples put in each layer's spectrum.

    This is `limit_spike`, for the models and strengths whose draws follow it. Find a drawn spike by
    its overlap and not by its rank, since an f with θ₃ ≠ 0 can add a larger outlier.

    Parameters
    ----------
    model : Model
        The network.
    strength : float
        ``|μ|²``, where the clusters are standard Gaussian around μ and −μ.

    Returns
    -------
    Spike
        Its ``eigenvalues`` and ``overlaps``.

    Raises
    ------
    ValueError
        If m or a width is below 100, if the squared lengths of the samples reach a relative
        variance of 0.05, or if the signal is so strong that f bends it. That is, at some layer the
        signal of an infinitely wide network differs by over a tenth from its linear estimate.

    Examples
    --------
    >>> spike = follow_spike(Model("sin", widths=(300, 600, 600), m=900), strength=1.5)
    >>> spike.eigenvalues.round(2), spike.overlaps.round(2)
    (array([ 9.17, 10.88,   nan]), array([0.51, 0.19, 0.  ]))
    """
    spike = limit_spike(model, strength)
    if min(*model.widths, model.m) < _LEAST_SIZE:
        problem = f"the sizes are too small: raise m and every width to {_LEAST_SIZE} or more"
    elif length_scatter(model) > MOST_SCATTER:
        problem = (
            "the samples' lengths drift apart: raise the widths, or set normalize_columns=True"
        )
    elif _bends_the_signal(model, float(strength)):
        problem = f"f bends a signal of strength {strength:g}: raise n0, or lower the strength"
    else:
        return spike
    raise ValueError(
        f"the limit does not forecast this spike, because {problem}. To simulate it, draw as the "
        "notebook signal_through_depth does; for the limit, rmtlib.beyond.spike.limit_spike"
    )


def limit_spike(model: Model, strength: float) -> Spike:
    """The spike of two clusters at each layer, in the limit of large sizes at a fixed strength.

    Sample j is σ_x(y_j μ + standard noise), with a label y_j = ±1. The matrices are the m × m
    K_l = Y_l*Y_l/(n_l θ₁), from K₀ = X*X/(n₀σ_x²) on. A layer turns a spike ζ of its neurons'
    covariance, whose other eigenvalues are t, into::

        z = ζ(1 + cN),        c = m/n_l,        N = mean of t/(ζ − t).

    It multiplies the overlap by ζz′/z, with z′ = dz/dζ, and the next layer has ζ = 1 − r + rz,
    with r = θ₂/θ₁. Its t are 1 − r + rx, for the x in the bulk of K_l, so its N is::

        N + g·(1 − r)/r,        g = mean of 1/(z − x) = (1 + N)/z.

    Once z′ ≤ 0 the spike is lost for good: at l = 0 this is the transition of Baik, Ben Arous and
    Péché.

    Parameters
    ----------
    model : Model
        The network. Only the ratios of its sizes matter.
    strength : float
        ``|μ|²``, from 0 to 1e100.

    Returns
    -------
    Spike
        Its ``eigenvalues`` and ``overlaps``.

    References
    ----------
    The result is that of Wang, Wu and Fan, arXiv:2402.10127. It is checked here by simulation.
    """
    r = linear_fraction(model, "the spike's recursion")
    if (strength := nonnegative("strength", strength)) > 1e100:
        raise ValueError(f"strength must be at most 1e100, not {strength:g}")
    signal = np.float64(strength) * model.m / model.widths[0]
    eigenvalues, overlaps = np.full(model.layers + 1, np.nan), np.zeros(model.layers + 1)
    with np.errstate(all="ignore"):  # with no signal, or with r = 0, z′ is −inf or NaN
        zeta, N, dN, overlap = 1 + signal, 1 / signal, -1 / signal**2, 1.0  # dN is dN/dζ
        for l, width in enumerate(model.widths):
            shape = model.m / width
            z, dz = zeta * (1 + shape * N), 1 + shape * (N + zeta * dN)
            if not dz > 0:
                break
            overlap *= zeta * dz / z
            eigenvalues[l], overlaps[l] = z, overlap
            g = (1 + N) / z  # the mean of 1/(z − x) over the bulk x of K_l
            dg = (dN / dz - g) / z
            # The next t is 1 − r + rx, so t/(ζ − t) = (odds + x)/(z − x), with the mean N + odds·g.
            odds = np.divide(1 - r, r)
            zeta, N, dN = 1 - r + r * z, N + odds * g, (dN / dz + odds * dg) / r
    return Spike(eigenvalues, overlaps)


def _bends_the_signal(model: Model, strength: float) -> bool:
    """Whether an infinitely wide network's kernel has another signal than the linear one."""
    r, sigma = model._linear_share, model._sigma
    if r == 1 or strength > model.widths[0]:
        return r < 1
    g = standardize(model.f, sigma_w=sigma)
    at_inputs = strength / model.widths[0]  # the signal in the kernel of the samples
    # The kernel of a sample with itself, and with another of the same and of the opposite cluster.
    variance, kernels = 1 + at_inputs, np.array([at_inputs, -at_inputs])
    for l, width in enumerate(model.widths[1:], start=1):
        scale = sigma if model.normalize_columns and l > 1 else sigma * math.sqrt(variance)
        rule = gaussian_rule(g, scale)
        kernels = np.polynomial.polynomial.polyval(kernels / variance, rule.hermite(_DEGREE) ** 2)
        variance = float(np.sum((rule.root * rule.values) ** 2))
        signal, linear = (kernels[0] - kernels[1]) / 2, r**l * at_inputs
        detectable = 1 / math.sqrt(model.m * width)
        if abs(signal - linear) > _MOST_BENDING * max(linear, detectable):
            return True
    return False


def linear_fraction(model: Model, what: str) -> float:
    """r = θ₂/θ₁, if `model` is the paper's network as both sequels take it."""
    if not isinstance(model, Model):
        raise ValueError(
            f"model must be a Model, the paper's network, not a {type(model).__name__}: "
            f"{what} is known for no other"
        )
    model._require_unscaled_input()
    model._require_centred(what)
    return model._linear_share
