"""Ridge regression on one layer of random features: its errors, predicted and fitted.

The prediction is derived heuristically and checked by simulation, not proved here. For related
work see Louart, Liao and Couillet (2018), and Mei and Montanari (2019).
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .validation import EPS, Floats, as_numbers, nonnegative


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
    r, delta = theta2 / theta1, (theta1 - theta2) / theta1
    top = max(phi, psi, 0 if delta else 1)  # as γ falls to 0, h falls from 0 to −1/top

    def point(s: Floats) -> tuple[Floats, Floats, Floats]:
        """g₁, g₂ and x = −θ₁t where h = −v. The logit s keeps the digits at both ends."""
        v, rest = 1 / (top + top * np.exp(-s)), 1 / (top + top * np.exp(s))
        b = (top - r) / top + r * rest
        root = np.sqrt(b * b + 4 * delta * r * v)
        x = np.where(b > 0, 2 * v / (b + root), (root - b) / (2 * delta * r))
        return (top - psi) / top + psi * rest, (top - phi) / top + phi * rest, x

    with np.errstate(all="ignore"):  # in the branch of `where` that is not taken, and at γ = 0
        s = np.zeros(gamma.shape)
        for step in 170 * 0.5 ** np.arange(60):  # −z(t) falls as s grows: bisect
            g1, g2, x = point(s)
            s += np.where(g1 * g2 / (psi * x) > gamma / theta1, step, -step)
        g1, g2, x = point(np.where(gamma > 0, s, np.inf))
        u = 1 / (1 + r * x)
        w = delta * x + r * x * u * u
        test = noise * (psi * w + g1) + signal * u * (psi * w + g1 * u)
        test /= w * (phi * g1 + psi * g2) + g1 * g2
        train = g2**2 * test

    limits: tuple[Any, Any]
    if not delta and top == 1:  # t → −∞: least squares on X itself
        limits = noise * (1 - phi), noise / (1 - phi) if phi < 1 else math.inf if noise else 0
    elif phi == psi:
        limits = 0, math.inf if signal or noise else 0
    else:
        limits = train, test
    train, test = np.where(gamma > 0, train, limits[0]), np.where(gamma > 0, test, limits[1])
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
