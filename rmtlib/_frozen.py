"""Moments of a frozen `scipy.stats` law, summed outward from its mean in its own units.

SciPy's `expect` looks for the mass near the origin, or in the first thousand points, and returns
what it found. Here the sum must give back the mass, the mean and the variance, or it is refused.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from .validation import Floats

TOLERANCE = 1e-7  # on the three checks; SciPy integrates some means and variances to 1e-8 itself
SETTLED = 1e-11  # two estimates in a row that are this close end the sum
SLOWEST_DECAY = 0.999  # shells that shrink more slowly cannot be told from a divergent sum
STEADY = 1e-9  # a decay that changes by less from shell to shell is that of a power tail
SMALLEST_MASS = 1e-250  # the next shells would underflow, and look like the end of the tail
MAX_SHELLS = 200
MAX_POINTS = 2_000_000  # in one half of a shell of a discrete law


def without_location(frozen: Any) -> Any:
    """The same law at loc = 0 and scale = 1, where no digits are lost to either."""
    shapes = {key: value for key, value in frozen.kwds.items() if key not in ("loc", "scale")}
    return frozen.dist(*frozen.args[: frozen.dist.numargs], **shapes)


@lru_cache(maxsize=1024)
def standard_moment(frozen: Any, mean: float, deviation: float, k: int) -> float:
    """E z^k for z = (x − mean)/deviation. Raises `ArithmeticError`, with the cause, if unsure.

    Each shell round the mean is twice as wide as the last. Under a power tail the shells' shares
    end as a geometric series, whose rest is added in closed form.
    """
    low, high = frozen.support()
    orders = np.array([0, 1, 2, k])
    total, size = np.zeros(4), np.zeros(4)  # of z^order, and of its absolute value
    inner, outer = 0.0, deviation
    previous, estimate = np.zeros(4), np.full(4, np.inf)
    last_decay = math.inf
    for _ in range(MAX_SHELLS):
        left = _part(frozen, mean - outer, mean - inner, mean, deviation, orders)
        right = _part(frozen, mean + inner, mean + outer, mean, deviation, orders)
        shell = abs(left) + abs(right)
        total, size = total + left + right, size + shell
        if not np.isfinite(size).all():
            break
        if mean - outer < low and high <= mean + outer:
            return _checked(total, size[-1])

        decay = np.divide(shell, previous, out=np.where(shell > 0, 1.0, 0.0), where=previous > 0)
        if decay.max() < SLOWEST_DECAY:
            # A bounded law ends, so its series is not continued.
            rest = decay / (1 - decay) if math.isinf(high - low) else np.zeros(4)
            settled = (abs(size + rest * shell - estimate) <= SETTLED * size).all()
            estimate = size + rest * shell
            if settled and estimate[2] > 1 - TOLERANCE:  # else this is a gap, with mass beyond
                return _checked(total + rest * (left + right), estimate[-1])
        elif math.isinf(high - low) and shell[0] > 0 and abs(decay[-1] / last_decay - 1) < STEADY:
            break
        if 0 < shell[0] < SMALLEST_MASS and shell[-1] > SETTLED * size[-1]:
            break
        if shell[0] > 0:
            previous, last_decay = shell, decay[-1]
        inner, outer = outer, 2 * outer
    raise ArithmeticError("its tails are too heavy, or SciPy's density is too rough in them")


def _checked(total: Floats, size: float) -> float:
    if abs(total[:3] - [1, 0, 1]).max() > TOLERANCE:
        raise ArithmeticError("SciPy's density does not give back its own mean and variance")
    return float(total[-1]) if abs(total[-1]) > SETTLED * size else 0.0  # as for a symmetric law


def _part(
    frozen: Any, start: float, stop: float, mean: float, deviation: float, orders: Any
) -> Floats:
    """E[z^order; start < x ≤ stop] for each order."""
    low, high = frozen.support()
    with np.errstate(all="ignore"):
        if hasattr(frozen.dist, "pmf"):
            x = _points(frozen, max(start, low - 1), min(stop, high))
            return frozen.pmf(x) @ ((x[:, None] - mean) / deviation) ** orders
        start, stop = max(start, low), min(stop, high)
        if start >= stop:
            return np.zeros(len(orders))
        return np.array([_integral(frozen, start, stop, mean, deviation, k) for k in orders])


def _points(frozen: Any, start: float, stop: float) -> Floats:
    if hasattr(frozen.dist, "xk"):  # given by a table of values, which need not be whole
        values = np.asarray(frozen.dist.xk, dtype=float)
        return values[(start < values) & (values <= stop)]
    if stop - start > MAX_POINTS:
        raise ArithmeticError("it spreads over too many points to sum")
    return np.arange(math.floor(start) + 1, math.floor(stop) + 1, dtype=float)


def _integral(
    frozen: Any, start: float, stop: float, mean: float, deviation: float, k: int
) -> float:
    from scipy import integrate

    def integrand(x: float) -> float:
        density = _density(frozen, x)
        return density and density * np.float64((x - mean) / deviation) ** k

    value, error, *_ = integrate.quad(
        integrand, start, stop, epsabs=SETTLED / 10, epsrel=SETTLED / 10, limit=200, full_output=1
    )
    if error > TOLERANCE * max(1, abs(value)):
        raise ArithmeticError("its density is too rough to integrate")
    return value


@lru_cache(maxsize=1 << 14)
def _density(frozen: Any, x: float) -> float:
    """Every order asks for the same points, and one call into SciPy is slow."""
    return float(frozen.pdf(x))
