"""Numbers as text that is the same on every machine, since nbval compares it exactly."""

import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np


def digits_to_tell(a: Any, b: Any) -> int:
    return next((d for d in range(4, 17) if show(a, digits=d) != show(b, digits=d)), 17)


def margin(rtol: float, atol: float) -> str:
    relative = f"{100 * rtol:.3g}%" if rtol >= 1e-3 else f"{rtol:.2g} relative"
    return " + ".join([relative] * bool(rtol) + [_digits(atol, 2)] * bool(atol))


def _digits(x: Any, digits: int) -> str:
    if np.iscomplexobj(x):
        sign = "-" if x.imag < 0 else "+"
        return f"{_digits(x.real, digits)}{sign}{_digits(abs(x.imag), digits)}i"
    # Rounding twice keeps a tie such as 2.5415 from following the last bit.
    return f"{float(f'{float(x):.{digits + 5}g}'):z.{digits}g}"


def show(values: Iterable[Any], floor: float = 0, digits: int = 4) -> str:
    shown = [f"< {floor:.2g}" if abs(x) < floor else _digits(x, digits) for x in values]
    if len(shown) > 1 and len(set(shown)) == 1:
        return f"{shown[0]} ({len(shown)} times)"
    if len(shown) > 6:
        shown = [*shown[:3], "…", shown[-1]]
    return shown[0] if len(shown) == 1 else f"[{', '.join(shown)}]"


def plain(value: Any) -> Any:
    """Sequences as lists and NumPy numbers as Python's, so that they compare and print alike."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and np.isnan(value):
        return float("nan")  # a new object, since lists compare by identity first
    return [plain(x) for x in value] if isinstance(value, list | tuple | range) else value


def exact(value: Any, limit: int) -> str:
    text = _text(value)
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + " …"


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(map(_text, value)))}}}"
    if isinstance(value, dict):
        return f"{{{', '.join(sorted(f'{_text(k)}: {_text(v)}' for k, v in value.items()))}}}"
    inexact = isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational)
    return _digits(value, 4) if inexact else str(value)
