"""Ridge regression on one layer of random features: its errors, predicted and fitted.

The prediction is derived heuristically and checked by simulation, not proved here. For related
work see Louart, Liao and Couillet, arXiv:1702.05419, and Mei and Montanari (2019).
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .laws.base import EPS, as_numbers
from .laws.pennington_worah import PenningtonWorah
from .validation import Floats, nonnegative


class RidgeErrors(NamedTuple):
    """Mean squared errors of the B that minimises |y − B*Y|²/m + γ|B|², each shaped like γ.

    Attributes
    ----------
    train : on the training samples, without the penalty
    test : on fresh samples, their noise included
    """

    train: Any
    test: Any


def predict_ridge(
    gamma: ArrayLike,
    theta1: float,
    theta2: float,
    phi: float,
    psi: float,
    *,
    signal: float,
    noise: float,
) -> RidgeErrors:
    """The limit of the errors for a linear target of variance S = `signal`, with σ² = `noise`.

    Take g₁, g₂ and t of the quartic at z = −γ, and put u = 1/(1 − θ₂t) and w = −t·h′(t). Then

        test = (σ²(ψw + g₁) + Su(ψw + g₁u)) / (w(φg₁ + ψg₂) + g₁g₂),     train = g₂²·test.

    Every term is positive, so nothing cancels. γ = 0 is the fit of least norm.
    """
    gamma = _penalties(gamma)
    signal, noise = nonnegative("signal", signal), nonnegative("noise", noise)
    law, r = PenningtonWorah(1.0, theta2 / theta1, phi, psi), theta2 / theta1

    def errors(g1: Any, g2: Any, t: Any) -> tuple[Any, Any]:
        u = 1 / (1 - r * t)
        w = -t * (1 - r + r * u * u)
        test = noise * (psi * w + g1) + signal * u * (psi * w + g1 * u)
        test /= w * (phi * g1 + psi * g2) + g1 * g2
        return g2**2 * test, test

    if r == 1 and max(phi, psi) <= 1:  # t → −∞: least squares on X itself
        peak = math.inf if noise else 0.0
        at_zero = noise * (1 - phi), noise / (1 - phi) if phi < 1 else peak
    elif phi == psi:
        at_zero = 0.0, math.inf if signal or noise else 0.0
    else:
        at_zero = errors(law.atom, law.companion().atom, _ridgeless_root(r, max(phi, psi)))

    train, test = (np.full(gamma.shape, value, dtype=float) for value in at_zero)
    z = -gamma[gamma > 0] / theta1
    g1, g2 = (-z * side.stieltjes(z).real for side in (law, law.companion()))
    train[gamma > 0], test[gamma > 0] = errors(g1, g2, g1 * g2 / (psi * z))
    return RidgeErrors(train[()], test[()])


def fit_ridge(
    gamma: ArrayLike, Y: Floats, y: Floats, Y_test: Floats, y_test: Floats
) -> RidgeErrors:
    """The errors of real fits of y on the columns of Y, for every γ from one decomposition."""
    gamma = _penalties(gamma)
    U, s, Vt = np.linalg.svd(Y, full_matrices=False)
    rank = np.count_nonzero(s > max(Y.shape) * EPS * s[0])
    U, s, Vt = U[:, :rank], s[:rank], Vt[:rank]
    B = (Vt @ y * s / (s**2 + len(y) * gamma[..., None])) @ U.T
    return RidgeErrors(np.mean((B @ Y - y) ** 2, -1), np.mean((B @ Y_test - y_test) ** 2, -1))


def _penalties(gamma: ArrayLike) -> Floats:
    gamma = as_numbers("gamma", gamma)
    for value in gamma[~(np.isfinite(gamma) & (gamma >= 0))][:1].tolist():
        nonnegative("gamma", value)
    return gamma


def _ridgeless_root(r: float, ratio: float) -> float:
    """The t < 0 at which 1 + ratio·h(t) = 0, for θ₁ = 1 and θ₂ = r: a root of a quadratic."""
    a, b = ratio * r * (1 - r), ratio - r
    root = math.sqrt(b * b + 4 * a)
    return -2 / (b + root) if b > 0 else (b - root) / (2 * a)
