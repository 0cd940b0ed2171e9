"""Refuse a notebook's parameters by their own names, saying what would work.

Each function takes the parameters as keywords, as in ``expect.whole(n0=n0, m=m, least=4)``.
"""

import contextlib
import math
import numbers
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .. import validation
from ..activations import Activation, resolve
from ..entries import EntryLaw, entry_law
from ..integrals import thetas

_SEQUENCES = list | tuple | range | np.ndarray


class ParameterError(ValueError):
    """A notebook was given a value that makes no sense."""

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows: the message, with no frames."""
        return [f"ParameterError: {self}"]


def that(condition: Any, message: str) -> None:
    """Refuse unless a condition is true.

    Parameters
    ----------
    condition : bool
        Whether the parameters are acceptable.
    message : str
        The parameters at fault, the cause, and what would work.
    """
    if not condition:
        raise ParameterError(message)


def whole(
    *,
    least: int = 1,
    most: float = math.inf,
    parity: str = "",
    each: bool = False,
    why: str = "",
    **parameters: Any,
) -> None:
    """Refuse anything but whole numbers in a range.

    Parameters
    ----------
    least : int
        The smallest that is allowed.
    most : int
        The largest that is allowed.
    parity : {"", "odd", "even"}
        Whether the numbers must be odd or even; by default, either will do.
    each : bool
        Whether the parameters are sequences, to be checked item by item.
    why : str
        The reason for the limits, to end the message.
    **parameters
        The numbers.

    Examples
    --------
    >>> whole(c=2, most=7, parity="odd")
    Traceback (most recent call last):
    rmtlib.replication.expect.ParameterError: c = 2 will not do: give an odd number from 1 to 7
    """
    remainders = {"": (0, 1), "even": (0,), "odd": (1,)}[parity]
    kind = f"an {parity} number" if parity else "a whole number"
    span = f"{kind}, {least} or above" if most == math.inf else f"{kind} from {least} to {most}"

    def good(x: Any) -> bool:
        # The library would convert 1e3, but the notebook goes on to use the float itself.
        in_range = _accepts(validation.integer, x, least, most)
        return in_range and isinstance(x, int | np.integer) and x % 2 in remainders

    for name, value in parameters.items():
        point = ", with no decimal point" if isinstance(value, float) and value.is_integer() else ""
        _require(name, value, good, span + point, each, why)


def number(
    *,
    above: float = -math.inf,
    least: float = -math.inf,
    most: float = math.inf,
    below: float = math.inf,
    each: bool = False,
    why: str = "",
    **parameters: Any,
) -> None:
    """Refuse anything but finite real numbers in a range.

    Parameters
    ----------
    above : float
        A lower end of the range, itself left out.
    least : float
        A lower end, itself allowed.
    most : float
        An upper end, itself allowed.
    below : float
        An upper end, itself left out.
    each : bool
        Whether the parameters are sequences, to be checked item by item.
    why : str
        The reason for the limits, to end the message.
    **parameters
        The numbers.
    """
    ends = {"above": above, "at least": least, "at most": most, "below": below}
    span = " and ".join(f"{word} {end:g}" for word, end in ends.items() if math.isfinite(end))

    def good(x: Any) -> bool:
        is_number = isinstance(x, numbers.Real) and not isinstance(x, bool)
        return is_number and above < x < below and least <= x <= most

    for name, value in parameters.items():
        _require(name, value, good, f"a finite number{', ' * bool(span)}{span}", each, why)


def flag(**parameters: Any) -> None:
    """Refuse anything but True and False.

    Parameters
    ----------
    **parameters
        The switches.
    """
    for name, value in parameters.items():
        that(_accepts(validation.flag, value), _refusal(name, value, "True or False"))


def several(*, fewest: int = 1, most: float = math.inf, **parameter: Any) -> list[Any]:
    """A parameter as a list, even if the reader gave a single value.

    Parameters
    ----------
    fewest : int
        The least number of values that it may hold.
    most : int
        The greatest number.
    **parameter
        One parameter.

    Returns
    -------
    list
        The values, in their order.
    """
    ((name, value),) = parameter.items()
    values = value.tolist() if isinstance(value, np.ndarray) else value
    values = list(values) if isinstance(values, _SEQUENCES) else [values]
    count = f"{fewest} or more" if most == math.inf else f"from {fewest} to {most}"
    count = str(most) if most == fewest else count
    that(fewest <= len(values) <= most, _refusal(name, value, f"{count} values"))
    return values


def activation(**parameter: Any) -> Activation:
    """The activation that a parameter stands for, if it has θ-integrals.

    Parameters
    ----------
    **parameter
        One parameter: a name, ``"module:function"`` or a function.

    Returns
    -------
    Activation
        A callable whose ``name`` can go in a title.
    """
    ((name, value),) = parameter.items()
    try:
        f = resolve(value)
        thetas(f)
    except ValueError as error:
        message = str(error)
        named = message.replace("f", name, 1) if message.startswith("f = ") else f"{name}: {error}"
        raise ParameterError(named) from None
    return f


def entries(**parameter: Any) -> EntryLaw:
    """The entry law that a parameter stands for.

    Parameters
    ----------
    **parameter
        One parameter: a name, or a frozen `scipy.stats` distribution.

    Returns
    -------
    EntryLaw
        The law, scaled to mean 0 and variance 1.
    """
    ((name, value),) = parameter.items()
    try:
        return entry_law(value, name)
    except ValueError as error:
        raise ParameterError(str(error)) from None


def file(**parameter: Any) -> Path:
    """The file that a parameter names.

    A relative path starts in the working folder. JupyterLab runs a notebook in its own folder but
    uploads to the one that its file browser shows, so ``notebooks/`` is searched too from below it.

    Parameters
    ----------
    **parameter
        One parameter.

    Returns
    -------
    pathlib.Path
        Where the file is.
    """
    ((name, value),) = parameter.items()
    that(isinstance(value, str | os.PathLike), _refusal(name, value, "a file's name, in quotes"))
    path, here = Path(os.path.expanduser(value)), Path.cwd()
    starts = [here, here.parent] if here.parent.name == "notebooks" else [here]
    places = list(dict.fromkeys(start / path for start in starts))
    for place in places:
        if place.is_file():
            return place
    folders = " or ".join(str(place.parent) for place in places)
    raise ParameterError(
        f"{name} = {str(value)!r} will not do: there is no file {path.name} in {folders}. "
        "Put the file there, or give its full path"
    )


@contextlib.contextmanager
def blame(**parameters: Any) -> Iterator[None]:
    """Turn the library's refusals inside a ``with`` block into refusals of these parameters.

    Parameters
    ----------
    **parameters
        Those that the block reads.
    """
    try:
        yield
    except ParameterError:
        raise
    except (ValueError, TypeError, OverflowError) as error:
        given = ", ".join(f"{name} = {_shown(value)}" for name, value in parameters.items())
        raise ParameterError(f"{given} will not do: {error}") from None


def _accepts(validator: Callable[..., Any], value: Any, *limits: float) -> bool:
    """Whether one of the library's validators takes this value."""
    try:
        validator("value", value, *limits)
    except ValueError:
        return False
    return True


def _require(
    name: str, value: Any, good: Callable[[Any], bool], wanted: str, each: bool, why: str
) -> None:
    if each:
        fine = isinstance(value, _SEQUENCES) and all(map(good, value))
        that(fine, _refusal(name, value, f"a list, and for each value {wanted}", why))
    else:
        that(good(value), _refusal(name, value, wanted, why))


def _refusal(name: str, value: Any, wanted: str, why: str = "") -> str:
    return f"{name} = {_shown(value)} will not do: give {wanted}" + (f" ({why})" if why else "")


def _shown(value: Any) -> str:
    return resolve(value).name if callable(value) else repr(value)
