"""Gaussian integrals of an activation: the θs of (2.8) and the Hermite coefficients."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .activations import Activation, ActivationLike, resolve
from .quadrature import adapt
from .validation import EPS, Floats, flag, integer, positive

MAX_DEGREE = 150  # 171! is no float
_QUADRATURE_ERROR = 1e-12  # relative; a variation or a coefficient below it is rounding


@dataclass(frozen=True)
class Thetas:
    """What the spectrum knows of f, from d_k = E[f(σZ) He_k(Z)] with σ = σ_w σ_x.

    Attributes
    ----------
    mean : float
        d₀.
    theta1 : float
        Var f(σZ), which is (2.8) once f is centred.
    theta2 : float
        d₁², the part of θ₁ that is linear in Z.
    theta3 : float
        d₂²/4, of section 3.2.
    """

    mean: float
    theta1: float
    theta2: float
    theta3: float


class _Profile:
    """f(σZ) = mean + deviation·u(Z), with u held on a quadrature rule."""

    def __init__(self, f: ActivationLike, sigma_w: float, sigma_x: float) -> None:
        f = resolve(f)
        rule = adapt(f, positive("sigma_w", sigma_w) * positive("sigma_x", sigma_x), f.name)
        mean, self.deviation = rule.moments()
        if self.deviation <= _QUADRATURE_ERROR * abs(mean):
            raise ValueError(f"f = {f.name} is constant ({mean:g}); it must vary with x")
        if not 1e-150 < self.deviation < 1e150:
            raise ValueError(
                f"f = {f.name} has standard deviation {self.deviation:.3g}: rescale it to lie "
                "between 1e-150 and 1e150, so that θ₁ is a float"
            )
        self.z, self.root = rule.z, rule.root
        self.u = rule.root * (rule.values - mean) / self.deviation
        self.noise = _QUADRATURE_ERROR + 4 * EPS * abs(mean) / self.deviation
        self.mean = mean if abs(mean) > self.noise * self.deviation else 0.0

    def projections(self, degree: int) -> Floats:
        """E[u He_k]/√k! for k = 0..degree; those at rounding level are exactly 0."""
        projections = np.zeros(degree + 1)
        before, h = np.zeros_like(self.root), self.root
        for k in range(1, degree + 1):
            before, h = h, (self.z * h - math.sqrt(k - 1) * before) / math.sqrt(k)
            projections[k] = np.sum(self.u * h)
        return np.where(np.abs(projections) > self.noise, projections, 0.0)


def thetas(f: ActivationLike, *, sigma_w: float = 1, sigma_x: float = 1) -> Thetas:
    """The mean, θ₁, θ₂ and θ₃ of f. With Z standard normal::

        θ₁ = Var f(σZ)        θ₂ = (E[Z f(σZ)])²        θ₃ = (E[(Z² − 1) f(σZ)])²/4

    The error is below 1e-9·θ₁ at any scale of f, with undeclared kinks, jumps, and bumps
    at least 0.02 wide (σ/3000 for σ > 64), and an offset of up to 1e4 standard deviations.
    θ₂ is exactly 0 for an even f and exactly θ₁ for an affine one.

    Parameters
    ----------
    f : str or callable
        The activation.
    sigma_w, sigma_x : float
        The standard deviations of the weights and of the data; only σ = σ_w σ_x matters.

    Returns
    -------
    Thetas

    Examples
    --------
    >>> theta = thetas("relu")
    >>> round(theta.theta1, 4), round(theta.theta2, 4)
    (0.3408, 0.25)
    """
    profile = _Profile(f, sigma_w, sigma_x)
    _, linear, quadratic = profile.projections(2).tolist()
    share = linear**2
    if share > 0.5:  # From the nonlinear remainder, so that rounding cannot give θ₂ > θ₁.
        remainder = float(np.sum((profile.u - linear * profile.root * profile.z) ** 2))
        share = 1 - remainder if remainder > profile.noise**2 else 1.0
    theta1 = profile.deviation**2
    return Thetas(profile.mean, theta1, theta1 * share, theta1 * quadratic**2 / 2)


def standardize(f: ActivationLike, *, sigma_w: float = 1, sigma_x: float = 1) -> Activation:
    """f centred and scaled to θ₁ = 1: x ↦ (f(x) − E f(σZ))/√θ₁.

    Parameters
    ----------
    f : str or callable
        The activation.
    sigma_w, sigma_x : float
        The standard deviations of the weights and of the data; only σ = σ_w σ_x matters.

    Returns
    -------
    Activation

    Examples
    --------
    >>> standardize(lambda x: 3 * x + 7)([-1, 2]).round(9)
    array([-1.,  2.])
    """
    f = resolve(f)
    profile = _Profile(f, sigma_w, sigma_x)
    return f.rescaled(profile.mean, profile.deviation)


def hermite_coefficients(
    f: ActivationLike, degree: int, *, sigma_w: float = 1, sigma_x: float = 1
) -> Floats:
    """The coefficients d_k = E[f(σZ) He_k(Z)], so that f(σz) = Σ d_k He_k(z)/k!.

    Parameters
    ----------
    f : str or callable
        The activation.
    degree : int
        The last k, at most 150.
    sigma_w, sigma_x : float
        The standard deviations of the weights and of the data; only σ = σ_w σ_x matters.

    Returns
    -------
    ndarray of shape (degree + 1,)
        Each to about 1e-12·√(k! θ₁). Those at rounding level are exactly 0.

    Examples
    --------
    >>> hermite_coefficients(lambda x: x**3, 3).round(9)
    array([0., 3., 0., 6.])
    """
    degree = integer("degree", degree, least=0)
    if degree > MAX_DEGREE:
        raise ValueError(f"degree must be at most {MAX_DEGREE}, not {degree}")
    profile = _Profile(f, sigma_w, sigma_x)
    norms = np.sqrt([float(math.factorial(k)) for k in range(degree + 1)])
    d = profile.deviation * norms * profile.projections(degree)
    d[0] = profile.mean
    return d


def variance_slope(
    f: ActivationLike, *, sigma_w: float = 1, sigma_x: float = 1, center: bool = True
) -> float:
    """The slope at q = 1 of q ↦ E f(σ√q Z)²/E f(σZ)², the variance map of (2.9).

    Below 1, a layer shrinks the fluctuations of each sample's norm; above 1 it feeds them.

    Parameters
    ----------
    f : str or callable
        The activation.
    sigma_w, sigma_x : float
        The standard deviations of the weights and of the data; only σ = σ_w σ_x matters.
    center : bool
        Subtract the Gaussian mean of f first.

    Returns
    -------
    float
    """
    profile = _Profile(f, sigma_w, sigma_x)
    offset = 0.0 if flag("center", center) else profile.mean / profile.deviation
    u = profile.u + profile.root * offset
    return float(np.sum(u**2 * (profile.z**2 - 1)) / (2 * np.sum(u**2)))


def gaussian_mean(g: Callable[[Floats], Floats]) -> float:
    """E g(Z) for a standard normal Z.

    Parameters
    ----------
    g : callable
        Piecewise smooth, and with a finite Gaussian variance.

    Returns
    -------
    float
    """
    g = resolve(g)
    return adapt(g, 1.0, g.name).moments()[0]
