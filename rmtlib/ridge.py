"""Ridge regression on one layer of random features: its errors, predicted and fitted.

The predictions are derived heuristically and checked by simulation, not proved here.

References
----------
Related formulas are in Louart, Liao and Couillet (2018), and in Mei and Montanari (2019).
"""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .laws.quartic import PenningtonWorah
from .validation import EPS, Floats, as_numbers, nonnegative

MAX_PENALTIES = 10_000
_REACH = 1e150  # beyond this γ/θ₁ or its inverse, the errors have reached their limits


class RidgeErrors(tuple[Any, Any]):
    """Mean squared errors of the B that minimises ``|y − B*Y|²/m + γ|B|²``, each shaped like γ.

    It unpacks as a pair: ``train, test = errors``.

    Parameters
    ----------
    train : float or ndarray
        The error on the training samples, without the penalty.
    test : float, ndarray or None
        The error on fresh samples, their noise included. None if there was no test set.
    method : {"formula", "draws"}
        Whether the errors come from the theory, or from real fits on drawn networks.
    """

    train: Any
    test: Any
    method: str

    def __new__(cls, train: Any, test: Any, method: str = "formula") -> Self:
        errors = super().__new__(cls, (train, test))
        errors.train, errors.test, errors.method = train, test, method
        return errors

    def __getnewargs__(self) -> tuple[Any, Any]:
        return self.train, self.test

    def __repr__(self) -> str:
        return f"RidgeErrors(train={self.train!r}, test={self.test!r}, method={self.method!r})"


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
    """The limit of the errors for a linear target and independent entries.

    Take g₁, g₂ and t of the quartic at z = −γ, and put u = 1/(1 − θ₂t) and w = −t·h′(t). Then::

        test = (σ²(ψw + g₁) + Su(ψw + g₁u)) / (w(φg₁ + ψg₂) + g₁g₂),     train = g₂²·test.

    Every term is positive, so nothing cancels. γ = 0 is the fit of least norm. The tests hold the
    result to 1e-11 of 120-digit arithmetic, for γ/θ₁ from 1e-30 to 1e12 and ratios within 1e±4.

    Parameters
    ----------
    gamma : array_like
        Penalties γ ≥ 0.
    theta1 : float
        The variance of the centred activation.
    theta2 : float
        Its linear part, from 0 to θ₁.
    phi : float
        The ratio φ = n₀/m, from 1e-8 to 1e8.
    psi : float
        The ratio ψ = n₀/n₁, in the same range.
    signal : float
        S, the variance of the target's linear part.
    noise : float
        σ², the variance of the target's noise.

    Returns
    -------
    RidgeErrors

    Examples
    --------
    Least squares on X itself, with four samples a dimension:

    >>> errors = predict_ridge(0, 1, 1, 1 / 4, 1 / 4, signal=1, noise=3)
    >>> float(errors.train), float(errors.test)
    (2.25, 4.0)
    """
    gamma = penalties(gamma)
    signal, noise = nonnegative("signal", signal), nonnegative("noise", noise)
    law = PenningtonWorah(theta1, theta2, phi, psi)
    r, delta = theta2 / theta1, (theta1 - theta2) / theta1  # the linear and the nonlinear share

    with np.errstate(all="ignore"):  # at γ = 0, and for a huge γ
        # g₁ = γG(−γ), g₂ is the same for the companion law, and x = −θ₁t.
        size = gamma.clip(theta1 / _REACH, theta1 * _REACH)
        g1, g2 = (size * side.stieltjes(-size).real for side in (law, law.companion()))
        x = g1 * g2 * theta1 / (psi * size)
        u = 1 / (1 + r * x)
        w = delta * x + r * x * u * u
        test = noise * (psi * w + g1) + signal * u * (psi * w + g1 * u)
        test /= w * (phi * g1 + psi * g2) + g1 * g2

        # The least `size` stands for γ = 0, except where the test error tends to 0 or to infinity.
        at_zero: Any = test
        if not delta and max(phi, psi) <= 1:  # t → −∞: least squares on X itself
            at_zero = noise / (1 - phi) if phi < 1 else math.inf if noise else 0
        elif phi == psi:
            at_zero = math.inf if signal or noise else 0
        test = np.where(gamma > 0, test, at_zero)
        g2 = np.where(gamma > 0, g2, law.companion().atom)
        train = np.where(g2 > 0, g2**2 * test, 0)  # At the peak the fit is exact.
    return RidgeErrors(train[()], test[()])


def fit_ridge(
    gamma: ArrayLike,
    Y: Floats,
    y: Floats,
    Y_test: Floats | None = None,
    y_test: Floats | None = None,
) -> RidgeErrors:
    """The errors of real fits of y on the columns of Y, for every γ from one decomposition.

    Parameters
    ----------
    gamma : array_like
        Penalties γ ≥ 0; 0 gives the fit of least norm.
    Y : ndarray
        Features, one column a sample.
    y : ndarray
        Targets: one value a sample, or one row a sample and one column a target.
    Y_test : ndarray, optional
        The features of test samples. Without them there is no test error.
    y_test : ndarray, optional
        Their targets.

    Returns
    -------
    RidgeErrors
        Averaged over the targets.
    """
    gamma, m = penalties(gamma), len(y)
    U, s, Vt = np.linalg.svd(Y, full_matrices=False)
    rank = np.count_nonzero(s > max(Y.shape) * EPS * s[0])
    U, s, Vt = U[:, :rank], s[:rank], Vt[:rank]
    along_V = Vt @ y.reshape(m, -1)

    def error(features: Floats, targets: Floats) -> Any:
        along_U, targets = features.T @ U, targets.reshape(len(targets), -1)
        errors = np.empty(gamma.shape)
        for index, penalty in np.ndenumerate(gamma):  # one at a time, so that memory stays small
            gains = s / m / (s**2 / m + penalty)
            errors[index] = np.mean((along_U @ (gains[:, None] * along_V) - targets) ** 2)
        return errors[()]

    test = None if Y_test is None or y_test is None else error(Y_test, y_test)
    return RidgeErrors(error(Y, y), test, "draws")


def penalties(gamma: ArrayLike) -> Floats:
    """Refuse `gamma` unless it holds at most 10,000 penalties, each finite and at least 0.

    Parameters
    ----------
    gamma : array_like
        The ridge penalties that a user gave.

    Returns
    -------
    ndarray
    """
    gamma = as_numbers("gamma", gamma)
    if gamma.size > MAX_PENALTIES:
        raise ValueError(
            f"gamma holds {gamma.size:,} penalties, and the limit is {MAX_PENALTIES:,}. The errors "
            "are smooth in log γ, so a grid such as np.geomspace(1e-6, 1e2, 100) shows them all"
        )
    for penalty in gamma.ravel().tolist():
        nonnegative("gamma", penalty)
    return gamma
