"""Argument checks and type aliases that the whole library shares."""

import math
import numbers
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None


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


def require_memory(what: str, nbytes: float) -> None:
    """Refuse a computation that needs more memory than the machine has."""
    import psutil

    total = psutil.virtual_memory().total
    if nbytes > total:
        raise ValueError(
            f"{what} needs about {nbytes / 1e9:,.0f} GB of memory and this machine has "
            f"{total / 1e9:,.0f} GB: choose smaller sizes"
        )
