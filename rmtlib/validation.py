"""Argument checks, type aliases and constants that the whole library shares.

A check takes the argument's name and its value. It returns the value in its proper type, or raises
a `ValueError` that names both and says what would work.
"""

import copy
import math
import numbers
import os
import reprlib
from collections.abc import Collection, Iterator
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]
Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None

EPS = float(np.finfo(float).eps)
SINGLE_EPS = float(np.finfo(np.float32).eps)
MAX_SCALE = 1e100  # of a law's mean, so that its first moments are floats
_ALWAYS_AFFORDABLE = 1e7  # bytes; looking the limits up would slow such small jobs down


def _number(value: Any) -> float:
    """`value` as a float, or NaN if it is no real number."""
    if isinstance(value, str | bytes | bool | complex):
        return math.nan
    try:
        return float(value)
    except (TypeError, OverflowError):
        return math.nan


def positive(name: str, value: Any) -> float:
    """Refuse `value` unless it is finite and above 0.

    Parameters
    ----------
    name : str
        The argument's name, for the message.
    value : object
        What the caller gave.

    Returns
    -------
    float
    """
    if not 0 < _number(value) < math.inf:
        raise ValueError(f"{name} must be a finite number above 0, not {value!r}")
    return float(value)


def nonnegative(name: str, value: Any) -> float:
    """Refuse `value` unless it is finite and at least 0.

    Parameters
    ----------
    name : str
        The argument's name, for the message.
    value : object
        What the caller gave.

    Returns
    -------
    float
    """
    if not 0 <= _number(value) < math.inf:
        raise ValueError(f"{name} must be a finite number, 0 or above, not {value!r}")
    return float(value)


def integer(name: str, value: Any, least: int = 1, most: float = math.inf) -> int:
    """Refuse `value` unless it is a whole number. A whole float such as 1e6 will do.

    Parameters
    ----------
    name : str
        The argument's name, for the message.
    value : object
        What the caller gave.
    least : int
        The smallest that is allowed.
    most : int
        The largest that is allowed.

    Returns
    -------
    int
    """
    exact = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not (exact or _number(value).is_integer()) or value < least:
        raise ValueError(f"{name} must be a whole number, {least} or above, not {value!r}")
    if value > most:
        raise ValueError(f"{name} must be at most {most:,}, not {value}")
    return int(value)


def layer_widths(widths: Any) -> tuple[int, ...]:
    """Refuse `widths` unless they are those of the inputs and of one layer or more.

    Parameters
    ----------
    widths : object
        What the caller gave for (n₀, n₁, …).

    Returns
    -------
    tuple of int
    """
    if np.ndim(widths) != 1 or len(widths) < 2:
        raise ValueError(f"widths must be (n0, n1, …), two or more, not {widths!r}")
    return tuple(integer(f"widths[{p}]", n) for p, n in enumerate(widths))


def flag(name: str, value: Any) -> bool:
    """Refuse `value` unless it is True or False: the text "False" would count as true.

    Parameters
    ----------
    name : str
        The argument's name, for the message.
    value : object
        What the caller gave.

    Returns
    -------
    bool
    """
    if not isinstance(value, numbers.Integral | np.bool_) or value not in (0, 1):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def one_of(name: str, value: Any, choices: Collection[Any]) -> None:
    """Refuse `value` unless it is one of a few words, or None if that is among them.

    Parameters
    ----------
    name : str
        The argument's name, for the message.
    value : object
        What the caller gave.
    choices : collection
        What is allowed.
    """
    if not isinstance(value, str | None) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def as_numbers(name: str, values: ArrayLike, dtype: type = float) -> NDArray[Any]:
    """Refuse `values` unless they are numbers; no imaginary part is dropped.

    Parameters
    ----------
    name : str
        The argument's name, for the message.
    values : array_like
        What the caller gave.
    dtype : {float, complex}
        The type of the result.

    Returns
    -------
    ndarray
        A copy, of that type, with NaN for each masked value.
    """
    kinds, what = ("biufcO", "numbers") if dtype is complex else ("biufO", "real numbers")
    try:
        array: Any = np.ma.asarray(values)
        if values is not None and array.dtype.kind in kinds:
            return np.asarray(array.astype(dtype).filled(np.nan))
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} must be a number or an array of {what}, not {reprlib.repr(values)}")


def within(name: str, value: Any, limit: float) -> float:
    """Refuse `value` unless it lies between 1/limit and limit.

    Parameters
    ----------
    name : str
        The argument's name, for the message.
    value : object
        What the caller gave.
    limit : float
        The largest value that is allowed.

    Returns
    -------
    float
    """
    if not 1 / limit <= positive(name, value) <= limit:
        raise ValueError(f"{name} must lie between {1 / limit:g} and {limit:g}, not {value}")
    return float(value)


def variances(theta1: Any, theta2: Any) -> tuple[float, Any]:
    """Refuse θ₁ and θ₂ unless 0 ≤ θ₂ ≤ θ₁.

    Parameters
    ----------
    theta1 : object
        The Gaussian variance of an activation.
    theta2 : object
        Its linear part.

    Returns
    -------
    tuple
        Both as floats. A θ₂ that is a `Fraction` stays one if it is so near θ₁ that rounding it
        would spoil θ₁ − θ₂.
    """
    theta1, rounded = within("theta1", theta1, MAX_SCALE), nonnegative("theta2", theta2)
    if rounded > theta1:
        raise ValueError(f"theta2 must be at most theta1 = {theta1}, not {rounded}")
    nearly_linear = isinstance(theta2, Fraction) and (1 - 1e-8) * theta1 < theta2 < theta1
    return theta1, theta2 if nearly_linear else rounded


def generator(rng: Seed) -> np.random.Generator:
    """The generator for `rng`. A seed gives the same stream each time.

    Parameters
    ----------
    rng : int, numpy.random.SeedSequence, numpy.random.Generator or None
        A seed, a generator, or None for fresh random numbers.

    Returns
    -------
    numpy.random.Generator
    """
    try:
        if not isinstance(rng, np.random.RandomState):  # only some NumPy versions take one
            return np.random.default_rng(rng)
    except (TypeError, ValueError):
        pass
    raise ValueError(
        f"rng must be a whole number, 0 or above, or a numpy.random.Generator, not {rng!r}"
    )


def seed_sequence(rng: Seed) -> np.random.SeedSequence:
    """A seed that gives the draw of `rng`, as often as it is used.

    Parameters
    ----------
    rng : int, numpy.random.SeedSequence, numpy.random.Generator or None
        A seed gives the same result each time. From a generator new random numbers are taken, so
        two calls give different results.

    Returns
    -------
    numpy.random.SeedSequence
    """
    source: Any = generator(rng)
    if isinstance(rng, np.random.Generator | np.random.BitGenerator):
        return np.random.SeedSequence(source.integers(2**32, size=4).tolist())
    return copy.deepcopy(source.bit_generator.seed_seq)  # Spawning would change the caller's.


def spawn(rng: Seed, count: int, branch: int | None = None) -> list[np.random.SeedSequence]:
    """Independent seeds. Use this and not ``Generator.spawn``, which ignores the state.

    Parameters
    ----------
    rng : int, numpy.random.SeedSequence, numpy.random.Generator or None
        A seed gives the same result each time. From a generator new random numbers are taken, so
        two calls give different results.
    count : int
        The number of seeds.
    branch : int, optional
        Different branches give independent families of seeds from the same `rng`.

    Returns
    -------
    list of numpy.random.SeedSequence
    """
    root = seed_sequence(rng)
    if branch is not None:
        root = np.random.SeedSequence(root.entropy, spawn_key=(*root.spawn_key, branch))
    return root.spawn(count)


def require_memory(what: str, nbytes: float) -> None:
    """Refuse a computation that needs more memory than this process may have.

    That is the least of the machine's memory, the limit of its container, and what ``ulimit``
    leaves.

    Parameters
    ----------
    what : str
        The computation, for the message.
    nbytes : float
        The memory that it needs, in bytes.
    """
    if nbytes < _ALWAYS_AFFORDABLE:
        return
    limit, holder = min(_memory_limits())
    if nbytes > limit:
        raise ValueError(
            f"{what} needs about {min(nbytes, 1e300) / 1e9:.3g} GB of memory and {holder} "
            f"{max(limit, 0) / 1e9:.3g} GB: choose smaller sizes"
        )


def _memory_limits() -> Iterator[tuple[int, str]]:
    """Each limit in bytes, with the words that say whose it is."""
    import psutil

    yield psutil.virtual_memory().total, "this machine has"
    for limit in _container_limits(Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")):
        yield limit, "this container or job may use"
    if psutil.LINUX:
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken, option in (
            (psutil.RLIMIT_AS, used.vms, "-v"),
            (psutil.RLIMIT_DATA, used.data, "-d"),
        ):
            limit, _ = process.rlimit(kind)
            if limit != psutil.RLIM_INFINITY:
                yield limit - taken, f"ulimit {option} leaves"


@cache
def _container_limits(membership: Path, mount: Path) -> list[int]:
    """The memory limits of this process's control groups and their parents, in both versions."""
    files = []
    for line in membership.read_text("utf-8").splitlines() if membership.exists() else []:
        _, controllers, name = line.split(":", 2)
        group = Path(name.lstrip("/"))
        for folder in (group, *group.parents):
            if not controllers:
                files.append(mount / folder / "memory.max")
            elif "memory" in controllers.split(","):
                files.append(mount / "memory" / folder / "memory.limit_in_bytes")
    texts = [file.read_text("utf-8").strip() for file in files if os.access(file, os.R_OK)]
    return [int(text) for text in texts if text.isdigit()]  # no limit reads "max"
