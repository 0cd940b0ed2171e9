"""A quadrature rule for E g(Z), adapted to the kinks, jumps and bumps of one function."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from .validation import EPS, Floats

# Clenshaw–Curtis panels include their ends, so a jump cannot hide between two of them.
_NODES = chebyshev.chebpts2(17)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, 16))
_WEIGHTS = np.array([2 / (1 - k * k) if k % 2 == 0 else 0 for k in range(17)]) @ _TO_SERIES

_REACHES = (12, 20, 35, 50)  # in standard deviations; exp(−z²/4) underflows past 54
_OFFSET = math.pi / 1000  # keeps nodes off 0, where sin(x)/x and the like are undefined
_MAX_SPLITS = 80
_MAX_PANELS = 100_000

# All relative to the standard deviation of f, or its square, and well inside the 1e-9 we promise.
_NEGLIGIBLE_TAIL = 1e-11
_PANEL_ERROR = 1e-15  # small enough for all the panels together
_TOTAL_ERROR = 1e-10
_NOISY_ERROR = 1e-6  # the best that an f computed in single precision allows


class Rule(NamedTuple):
    """E g(Z) ≈ Σ root² g(z). Roots of the weights are kept so that squares do not overflow."""

    z: Floats
    root: Floats
    values: Floats

    def moments(self) -> tuple[float, float]:
        """The mean and the standard deviation of the values."""
        weights = self.root**2 / np.sum(self.root**2)
        mean = float(np.sum(weights * self.values))
        mean += float(np.sum(weights * (self.values - mean)))
        deviations = np.abs(self.root * (self.values - mean))
        top = float(deviations.max())
        return mean, top and top * math.sqrt(np.sum((deviations / top) ** 2))


def adapt(f: Callable[[Floats], Floats], sigma: float, name: str) -> Rule:
    """A rule for integrals of f(σZ), and its square, against polynomials in Z.

    Parameters
    ----------
    f : callable
        It takes arrays.
    sigma : float
        σ.
    name : str
        What to call f if it is refused.

    Returns
    -------
    Rule
        With the values of f(σz) at its nodes.
    """
    width = 1 / (16 * min(max(sigma, 1), 64))
    for reach in _REACHES:
        left = np.arange(-reach, reach, width) + _OFFSET
        rule = _refine(f, sigma, name, left, width)
        mean, deviation = rule.moments()
        outer = np.abs(rule.z) > reach - 1
        tail = np.abs(rule.values[outer] - mean) * np.exp(-(rule.z[outer] ** 2) / 4)
        if tail.max() <= _NEGLIGIBLE_TAIL * deviation:
            return rule
    raise ValueError(
        f"the Gaussian variance of f = {name} does not converge: |f(x)| must grow more slowly "
        f"than exp(x²/4σ²), where σ = {sigma:g}"
    )


def _refine(
    f: Callable[[Floats], Floats], sigma: float, name: str, left: Floats, width: float
) -> Rule:
    """Halve every panel on which f is not a polynomial to rounding."""
    settled: list[Rule] = []
    for splits in range(_MAX_SPLITS + 1):
        z = left[:, None] + width * (_NODES + 1) / 2
        envelope = np.exp(-z * z / 4)
        root = envelope * np.sqrt(width / 2 * _WEIGHTS / math.sqrt(2 * math.pi))
        panels = Rule(z, root, _finite_values(f, sigma * z, name))
        rule = _join([*settled, panels])
        mean, deviation = rule.moments()
        if deviation == 0:
            return rule

        centred = (panels.values - mean) / deviation
        roughness = np.abs(centred @ _TO_SERIES[-3:].T).max(axis=1)
        size = 1 + np.abs(centred * envelope).max(axis=1)
        error = roughness * envelope.max(axis=1) * size * width
        rounding = 8 * EPS * np.abs(panels.values).max(axis=1) / deviation
        rough = (error > _PANEL_ERROR) & (roughness > rounding)

        # Panels multiply when f is noisy (single precision, say); depth runs out at a pole.
        crowded = rough.sum() > _MAX_PANELS / 2
        if crowded or splits == _MAX_SPLITS or not rough.any():
            break
        settled.append(Rule(*(part[~rough] for part in panels)))
        width /= 2
        left = np.concatenate([left[rough], left[rough] + width])

    resolution = np.spacing(np.abs(rule.z).clip(min=width))
    spike = np.max(((rule.values - mean) / deviation * np.exp(-(rule.z**2) / 4)) ** 2 * resolution)
    if error[rough].sum() > (_NOISY_ERROR if crowded else _TOTAL_ERROR) or spike > _TOTAL_ERROR:
        worst = sigma * left[np.argmax(error)]
        raise ValueError(
            f"the Gaussian variance of f = {name} does not converge near x = {worst:z.3f}: "
            "f must be piecewise smooth, without poles or noise"
        )
    return rule


def _finite_values(f: Callable[[Floats], Floats], x: Floats, name: str) -> Floats:
    with np.errstate(all="ignore"):
        try:
            values = np.asarray(f(x.copy()), dtype=float)  # a copy, as f may work in place
        except ArithmeticError as error:
            raise ValueError(f"f = {name} must be finite on the real line: {error}") from error
    bad = ~np.isfinite(values)
    if bad.any():
        where = np.argmin(np.abs(x[bad]))
        raise ValueError(
            f"f = {name} is {values[bad][where]} at x = {x[bad][where]:z.3f}: it must be finite "
            "on the real line, with a Gaussian variance that converges"
        )
    return values


def _join(rules: list[Rule]) -> Rule:
    return Rule(*(np.concatenate(parts).ravel() for parts in zip(*rules, strict=True)))
