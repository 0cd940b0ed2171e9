"""The formula for the errors of ridge regression on given samples.

Let Φ be the kernel of the m training samples, with eigenvalues τ, and K the kernel between them
and the m′ test samples, whose own kernel is Φ′ and whose targets are y′. Then n₁ features with the
penalty γ act as Φ does with a larger penalty κ, plus a variance V::

    mγ = κ(n₁ − Σ τ/(τ+κ))        R = (Φ + κ)⁻¹        V = y*RΦRy / (n₁ − Σ τ²/(τ+κ)²)
    train = κ² (|Ry|² + V tr ΦR²) / m
    test = (|y′ − K*Ry|² + V (tr Φ′ − tr K*(R + κR²)K)) / m′

References
----------
Louart, Liao and Couillet (2018), *A random matrix approach to neural networks*.
"""

from collections.abc import Callable

import numpy as np

from ..model.layer import Layer
from ..roots import bisect
from ..rounding import null_as_zero
from ..validation import EPS, Flags, Floats
from ._regression import Regression
from .kernel import kernel_rows, training_kernel


class KernelRidge:
    """The kernel Φ of these samples in its eigenbasis, which serves every width and penalty."""

    def __init__(self, layer: Layer, samples: Floats) -> None:
        from scipy.linalg import eigh

        kernel = training_kernel(layer, samples).T  # in LAPACK's order, so that it is not copied
        tau, vectors = eigh(kernel, overwrite_a=True, check_finite=False, driver="evd")
        if not tau.any():
            raise ValueError("the features are 0 on every sample, so there is nothing to fit")
        self.layer, self.tau, self.vectors = layer, null_as_zero(tau), vectors

    def errors(self, task: Regression) -> Callable[[Floats, int], Floats]:
        """A function of the penalties and the width: its rows are the training and test errors."""
        m, live = len(self.tau), self.tau > 0
        y = self.vectors.T @ task.targets
        unreachable = np.sum(y[~live] ** 2)  # no feature has a part in Φ's null space
        tau, y = self.tau[live], y[live]
        power = np.sum(y**2, axis=1)  # of the targets, along each eigenvector
        if task.test_targets is not None:
            K, squares = kernel_rows(self.layer, task.samples, m, m)
            K, trace = (self.vectors.T @ K.T)[live], squares.sum()  # (rank, m′), and y is (rank, k)

        @np.errstate(under="ignore")
        def at(gamma: Floats, width: int) -> Floats:
            kappa = _effective_penalty(gamma.ravel(), width, tau, m)[:, None]
            # A row for each penalty. An eigenvector is fitted by τ/(τ+κ), and missed by the rest.
            R = 1 / (tau + kappa)
            fitted, missed = tau * R, kappa * R
            # V = spread/spare
            spread = (fitted * R) @ power  # y*RΦRy
            spare = width - len(tau) + np.sum(missed * (1 + fitted), axis=1)  # n₁ − Σ τ²/(τ+κ)²

            train = unreachable + missed**2 @ power + _variance(spread * (missed**2 @ tau), spare)
            rows = [train / task.targets.size]
            if task.test_targets is not None:
                bias = [np.sum((task.test_targets - K.T @ (r[:, None] * y)) ** 2) for r in R]
                # tr Φ′ − tr K*(R + κR²)K
                unseen = trace - (R * (1 + missed)) @ np.sum(K**2, axis=1)
                unseen[unseen < m * EPS * trace] = 0  # the training samples span the test ones
                rows.append((bias + _variance(spread * unseen, spare)) / task.test_targets.size)
            return np.reshape(rows, (len(rows), *gamma.shape))

        return at


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def _variance(numerator: Floats, spare: Floats) -> Floats:
    """V times its weight. With κ = 0 and n₁ = rank Φ, V is infinite, but may have no weight."""
    return np.where(numerator > 0, numerator / spare, 0)


@np.errstate(over="ignore")
def _effective_penalty(gamma: Floats, width: int, tau: Floats, m: int) -> Floats:
    """κ for each γ. It is 0 only if γ = 0 and the features can span all that Φ does."""

    def too_small(kappa: Floats) -> Flags:
        # n₁ − Σ τ/(τ+κ), in a form that keeps its digits when n₁ is the rank
        free = width - len(tau) + np.sum(kappa[..., None] / (tau + kappa[..., None]), axis=-1)
        return kappa * free / m < gamma

    return bisect(too_small, np.zeros_like(gamma), np.full_like(gamma, np.finfo(float).max / 2))[0]
