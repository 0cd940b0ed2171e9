"""Eigenvalues outside the bulks at one layer, which Remark 2.5 leaves open.

The formula is derived heuristically and checked by simulation, not proved here.

References
----------
Benigni and Péché treat the largest eigenvalues in a later paper, arXiv:2201.04753.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .entries import EntryLike, entry_law
from .integrals import Thetas, hermite_coefficients
from .laws.quartic import Quartic
from .validation import Floats

_ROUNDING = 1e-12  # of a strength, relative to θ₁: the error of the Hermite coefficients


def limit_outliers(model: Any) -> Floats:
    """The outliers of a model in the limit of large sizes, however small its own sizes are.

    Parameters
    ----------
    model : Model
        The paper's network, with one layer.

    Returns
    -------
    ndarray
        At most three values, ascending.
    """
    model._require_one_layer("outliers")
    model._require_unscaled_input()
    d = hermite_coefficients(model.f, 3, sigma_w=model._sigma)
    d[0] = model._mean
    return predict_outliers(d, model.thetas, model.widths, model.m, model.weights, model.data)


def predict_outliers(
    d: Floats, theta: Thetas, widths: Sequence[int], m: int, weights: EntryLike, data: EntryLike
) -> Floats:
    """The outliers of M, ascending, from the Hermite coefficients d₀ to d₃ of f as it is applied.

    The norms and the means of the rows of W and the columns of X add a part of rank three to Y.
    Each of its strengths s gives an eigenvalue z(1/s), provided that t = 1/s lies on the physical
    branch of the quartic: above the bulks if s > θ₂, and in the gap if s < θ₂.

    With μ the third moment of an entry law, κ its fourth moment minus 1, and a = d₂/2, the
    strengths are the squared singular values of::

        [ √n₀·d₀ + μ_w μ_x d₃/6    a√(κ_x − μ_x²)    a μ_x ]
        [ a√(κ_w − μ_w²)           0                 0     ]
        [ a μ_w                    0                 d₁    ]

    For a centred f and symmetric entries they are θ₃κ_w and θ₃κ_x.

    Parameters
    ----------
    d : ndarray
        The Hermite coefficients d₀ to d₃.
    theta : Thetas
        The θs of f.
    widths : (int, int)
        The dimension n₀ and the number of neurons n₁.
    m : int
        The number of samples.
    weights : str or frozen scipy.stats distribution
        The law of the entries of W.
    data : str or frozen scipy.stats distribution
        The law of the entries of X.

    Returns
    -------
    ndarray
        At most three values.
    """
    n0, n1 = widths
    (skew_w, spread_w), (skew_x, spread_x), a = _shape(weights), _shape(data), d[2] / 2
    corner = math.sqrt(n0) * d[0] + skew_w * skew_x * d[3] / 6
    low_rank = [
        [corner, a * spread_x, a * skew_x],
        [a * spread_w, 0, 0],
        [a * skew_w, 0, d[1]],
    ]
    s = np.linalg.svdvals(low_rank) ** 2 / theta.theta1
    quartic = Quartic(1.0, theta.theta2 / theta.theta1, n0 / m, n0 / n1)
    # s = 0 is no direction at all, and s = θ₂ is one more direction of the linear part.
    t = 1 / s[(s > _ROUNDING) & (abs(s - quartic.theta2) > _ROUNDING)]
    t = t[(quartic.g1(t) > 0) & (quartic.g2(t) > 0)]
    return theta.theta1 * np.sort(quartic.z(t[quartic.e(t) < 0]))


def _shape(entries: EntryLike) -> tuple[float, float]:
    """The skewness, and the deviation of the part of entry² that is uncorrelated with the entry."""
    law = entry_law(entries)
    skew = law.moment(3)
    return float(skew), math.sqrt(max(float(law.moment(4) - 1 - skew**2), 0))
