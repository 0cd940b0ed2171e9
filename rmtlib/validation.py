"""Argument checks, type aliases and constants that the whole library shares."""

import copy
import math
import numbers
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]
Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None

EPS = float(np.finfo(float).eps)
MAX_SCALE = 1e100  # of a law's mean, so that its first moments are floats


def _number(value: Any) -> float:
    """`value` as a float, or NaN if it is no real number."""
    if isinstance(value, str | bytes | bool | complex):
        return math.nan
    try:
        return float(value)
    except (TypeError, OverflowError):
        return math.nan


def positive(name: str, value: Any) -> float:
    """Return `value` as a float, or refuse it unless it is finite and above 0."""
    if not 0 < _number(value) < math.inf:
        raise ValueError(f"{name} must be a finite number above 0, not {value!r}")
    return float(value)


def nonnegative(name: str, value: Any) -> float:
    """Return `value` as a float, or refuse it unless it is finite and at least 0."""
    if not 0 <= _number(value) < math.inf:
        raise ValueError(f"{name} must be a finite number, 0 or above, not {value!r}")
    return float(value)


def integer(name: str, value: Any, least: int = 1) -> int:
    """Return `value` as an int, or refuse it. A whole float such as 1e6 will do."""
    exact = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not (exact or _number(value).is_integer()) or value < least:
        raise ValueError(f"{name} must be a whole number, {least} or above, not {value!r}")
    return int(value)


def as_numbers(name: str, values: ArrayLike, dtype: type = float) -> NDArray[Any]:
    """`values` as an array of `dtype`; text is refused, and no imaginary part is dropped."""
    kinds, what = ("biufcO", "numbers") if dtype is complex else ("biufO", "real numbers")
    try:
        array = np.asarray(values)
        if values is not None and array.dtype.kind in kinds:
            return array.astype(dtype)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} must be a number or an array of {what}, not {values!r}")


def within(name: str, value: Any, limit: float) -> float:
    """`value` as a float, refused unless it lies between 1/limit and limit."""
    if not 1 / limit <= positive(name, value) <= limit:
        raise ValueError(f"{name} must lie between {1 / limit:g} and {limit:g}, not {value}")
    return float(value)


def variances(theta1: Any, theta2: Any) -> tuple[float, float]:
    """θ₁ and θ₂ as floats, refused unless 0 ≤ θ₂ ≤ θ₁."""
    theta1, theta2 = within("theta1", theta1, MAX_SCALE), nonnegative("theta2", theta2)
    if theta2 > theta1:
        raise ValueError(f"theta2 must be at most theta1 = {theta1}, not {theta2}")
    return theta1, theta2


def generator(rng: Seed) -> np.random.Generator:
    """The generator for `rng`. A seed always gives the same stream; a generator moves on."""
    if isinstance(rng, np.random.SeedSequence):
        rng = copy.deepcopy(rng)  # spawning would change the caller's
    try:
        if not isinstance(rng, np.random.RandomState):  # it cannot spawn
            return np.random.default_rng(rng)
    except (TypeError, ValueError):
        pass
    raise ValueError(
        f"rng must be a whole number, 0 or above, or a numpy.random.Generator, not {rng!r}"
    )


def require_memory(what: str, nbytes: float) -> None:
    """Refuse a computation that needs more memory than the machine has."""
    import psutil

    total = psutil.virtual_memory().total
    if nbytes > total:
        raise ValueError(
            f"{what} needs about {nbytes / 1e9:,.0f} GB of memory and this machine has "
            f"{total / 1e9:,.0f} GB: choose smaller sizes"
        )
