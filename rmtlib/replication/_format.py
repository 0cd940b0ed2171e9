"""Numbers as text that is the same on every machine, since nbval compares it exactly."""

import numbers
from typing import Any

import numpy as np

ROUNDING = 1e-6  # the digits of a residual this small depend on the machine


def two_numbers(measured: Any, predicted: Any, allowed: Any, floor: float = 0) -> str:
    """The measured and the predicted value, of the entry that is nearest to failing."""
    a, b = worst_pair(measured, predicted, allowed, floor)
    among = f" (the worst of {np.size(measured)} values)" * (np.size(measured) > 1)
    return f"measured {a}, predicted {b}{among}"


def worst_pair(measured: Any, predicted: Any, allowed: Any, floor: float = 0) -> tuple[str, str]:
    """The two values, as text, whose gap is the largest part of the gap that is `allowed`."""
    a, b, allowed = (x.ravel() for x in np.broadcast_arrays(measured, predicted, allowed))
    with np.errstate(all="ignore"):
        gap = abs(a - b)
        # Gaps that are only rounding count as equal, so that all machines choose the same entry.
        only_rounding = (gap <= allowed) & (gap <= ROUNDING * abs(b) + floor)
        used = np.where(only_rounding, 0, np.round(gap / allowed, 6))
    worst = len(used) - 1 - np.argmax(used[::-1])  # the last of equals; a NaN wins
    x, y, digits = a[worst], b[worst], 4
    while gap[worst] > allowed[worst] and digits < 17 and _digits(x, digits) == _digits(y, digits):
        digits += 1  # a failure must not show two equal numbers
    return show(x, floor, digits), show(y, floor, digits) if y else "0"


def two_objects(measured: Any, predicted: Any) -> str:
    """Two exact values. Of two lists, the first entry that differs, or else what they share."""
    both_lists = isinstance(measured, list) and isinstance(predicted, list)
    if not (both_lists and len(measured) == len(predicted) > 0):
        limit = 60 if measured == predicted else 1000
        return f"measured {exact(measured, limit)}, predicted {exact(predicted, limit)}"
    for place, (a, b) in enumerate(zip(measured, predicted, strict=True), start=1):
        if a != b:
            return f"{two_objects(a, b)} (case {place} of {len(measured)})"
    if all(isinstance(x, numbers.Rational) and not isinstance(x, bool) for x in measured):
        return f"measured and predicted are both {exact(measured)}"
    cases = f"all {len(measured)} cases" if measured[1:] else "the one case"
    return f"measured and predicted agree in {cases}"


def margin(rtol: float, atol: float) -> str:
    relative = f"{100 * rtol:.3g}%" if rtol >= 1e-3 else f"{rtol:.2g} relative"
    return " + ".join([relative] * bool(rtol) + [_digits(atol, 2)] * bool(atol))


def _digits(x: Any, digits: int) -> str:
    if np.iscomplexobj(x):
        sign = "-" if x.imag < 0 else "+"
        return f"{_digits(x.real, digits)}{sign}{_digits(abs(x.imag), digits)}i"
    # Rounding twice keeps a tie such as 2.5415 from following the last bit.
    return f"{float(f'{float(x):.{digits + 5}g}'):z.{digits}g}"


def show(values: Any, floor: float = 0, digits: int = 4) -> str:
    shown = [f"< {floor:.2g}" if abs(x) < floor else _digits(x, digits) for x in np.ravel(values)]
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


def exact(value: Any, limit: int = 60) -> str:
    text = _text(value)
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + " …"


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(map(_text, value)))}}}"
    inexact = isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational)
    return _digits(value, 4) if inexact else str(value)
