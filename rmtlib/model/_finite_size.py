"""Whether the limit describes a `Model` at its own sizes.

Each function estimates one effect that vanishes in the limit. The form of each estimate is derived
heuristically. The bounds are measured, by ``python -m benchmarks forecasts``.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from ..activations import resolve
from ..entries import EntryLike, entry_law
from ..integrals import gaussian_rule, hermite_coefficients, variance_slope
from ..validation import Floats

if TYPE_CHECKING:
    from .paper import Model

MOST_SCATTER = 0.05  # the relative variance of the squared lengths of a layer's outputs
_MOST_CROWDING = 0.15  # eigenvalues for each polynomial that makes up the nonlinear part of f
_LEAST_SIZE = 10  # of n₁ and of m, for an f that grows no faster than x
_MOST_SHARE = 0.1  # of the test error, that one neglected effect may change
_MOST_DRIFT = 0.05  # in KS distance
_MOST_ENTRIES = 10**7  # that are drawn to see the tail of their law


def first_layer_problem(model: "Model") -> str | None:
    """Why one layer is too small to act as a linear layer plus noise, if it is."""
    (n0, n1), m = model.widths, model.m
    gain = max(1, _slope(model) ** 2)  # how f magnifies the variance of a squared length
    scatter = gain * max(2, _kappa(model.weights), _kappa(model.data)) / n0

    # The terms of degree k in f are noise only while polynomials of that degree are plentiful.
    d, noise = _hermite(model), model.thetas.nonlinear
    shares = {k: d[k] ** 2 / math.factorial(k) / noise for k in (2, 3) if noise}
    crowding = sum(x * min(n1, m) / math.comb(n0 + k - 1, k) for k, x in shares.items())

    growth = max(scatter / MOST_SCATTER, math.sqrt(crowding / _MOST_CROWDING))
    if growth > 1 + 1e-6:
        cause = "the samples or the neurons differ too much in length"
        if crowding > _MOST_CROWDING:
            cause = "the nonlinear part of f has too few directions to pass for noise"
        return f"at n0 = {n0}, {cause}: raise n0 to {math.ceil(n0 * growth) + 1:,} or more"
    if min(n1, m) < (least := round(_LEAST_SIZE * gain)):
        return f"n1 = {n1} and m = {m} are too few to average over: raise both to {least} or more"
    return None


def tail_problem(model: "Model") -> str | None:
    """Why one huge entry of W or X would make an outlier of its own, if it would."""
    n0, n1 = model.widths
    for name, rows in (("weights", n1), ("data", model.m)):
        law = entry_law(getattr(model, name))
        if law.moment(4) > 3:
            entries = law.sample(np.random.default_rng(0), min(n0 * rows, _MOST_ENTRIES))
            if (square := abs(entries).max() ** 2) > n0:
                return (
                    f"one entry of {name} = {law.name} can outweigh all the other {n0 - 1} of its "
                    f"vector: raise n0 well above {square:,.0f}"
                )
    return None


def ridge_problem(model: "Model", signal: float, test: Floats, next_test: Floats) -> str | None:
    """Why a predicted `test` error is not to be trusted. `next_test` has one more sample."""
    (n0, n1), m, theta = model.widths, model.m, model.thetas
    # The slope of f depends on a sample's length, which leaves an error that no fit removes.
    learnable = theta.theta2 + theta.nonlinear * n0 / min(n1, m)
    floor = signal * _hermite(model)[3] ** 2 / (4 * learnable) * max(2, _kappa(model.data)) / n0
    if np.any(floor > _MOST_SHARE * test):
        return (
            f"at n0 = {n0}, the samples' unequal lengths add about {floor:.2g} to a test error of "
            f"{np.min(test):.2g}: raise n0, or the noise"
        )
    finite = np.isfinite(test)
    if np.any(abs(next_test[finite] - test[finite]) > _MOST_SHARE * test[finite]):
        return (
            "this close to the peak, one more sample changes the test error by over a tenth: "
            "raise n0, n1 and m together, or the least penalty"
        )
    return None


def length_scatter(model: "Model") -> float:
    """The relative variance of the samples' squared lengths that the last layer inherits."""
    slope, variance = _slope(model), 2 / model.widths[0]
    if model.layers > 1 and not model.normalize_columns:
        rule = gaussian_rule(resolve(model.f), model._sigma)
        _, u = rule.centred()
        with np.errstate(all="ignore"):  # An f that grows very fast has an infinite kurtosis.
            kurtosis = float(np.nansum(((u / np.linalg.norm(u)) ** 2 / rule.root) ** 2))
        for width in model.widths[1:-1]:  # Each layer scales the variance, and adds its own.
            variance = min(slope**2 * variance + (kurtosis - 1) / width, 1e100)
    return slope**2 * variance


def drift_problem(model: "Model") -> str | None:
    """Why draws of a deep model lie farther than KS 0.05 from its law, if they do."""
    r = model._linear_share
    if model.layers == 1 or model.normalize_columns or r == 1:
        return None
    of_lengths = (1 - r) * length_scatter(model) / 2
    of_directions = 0.0  # 1 over the number of directions in which the last layer's inputs vary
    for width in model.widths[:-1]:
        of_directions = r**2 * of_directions + 1 / width
    sampling_noise = 2 / min(model.widths[-1], model.m)
    if of_lengths + of_directions <= max(_MOST_DRIFT, sampling_noise):
        return None
    if of_directions < _MOST_DRIFT / 2:
        return "the samples' lengths drift apart: use normalize_columns=True, or wider layers"
    advice = ", and normalize_columns=True" if of_lengths > _MOST_DRIFT / 2 else ""
    return (
        f"the samples keep only about {1 / of_directions:.0f} directions: use wider layers{advice}"
    )


def _slope(model: "Model") -> float:
    return variance_slope(model.f, sigma_w=model._sigma)


def _hermite(model: "Model") -> Floats:
    return hermite_coefficients(model.f, 3, sigma_w=model._sigma)


def _kappa(entries: EntryLike) -> float:
    """The variance of a squared entry."""
    return float(entry_law(entries).moment(4)) - 1
