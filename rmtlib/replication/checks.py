"""Checks: compare, print digits for nbval to pin, record for the report, raise on failure."""

import json
import numbers
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .statements import CLAIMS, NOT_CHECKABLE

RECORDS = "RMTLIB_RECORDS"  # the variable that names the runner's file of records
KEEP_GOING = "RMTLIB_KEEP_GOING"  # set by the audit, which counts every failure of a run
_ROUNDING = 1e-6  # under a tolerance this small, a residual's digits depend on the machine


class CheckFailed(AssertionError):
    """A measured value did not agree with the prediction."""


@dataclass(frozen=True)
class Record:
    """One check as the report shows it."""

    statement: str
    claim: str
    measured: str
    predicted: str
    tolerance: str
    passed: bool
    correction: str = ""
    extension: bool = False

    def comparison(self) -> str:
        tolerance = f" ({self.tolerance})" if self.tolerance else ""
        return f"measured {self.measured}, predicted {self.predicted}{tolerance}"


def read_records(path: Path) -> list[Record]:
    """The records that one run of a notebook left in `path`."""
    return [Record(**json.loads(line)) for line in path.read_text("utf-8").splitlines()]


class Checks:
    """The checks of one statement of the paper, or of one extension of ours.

    Every method takes the claim in words, the measured value, and what to hold it against.
    NaN always fails. `correction` says how the printed text must be read: a statement
    with such a check holds "with a correction".
    """

    def __init__(self, statement: str, *, extension: bool = False) -> None:
        if not extension and (statement not in CLAIMS or statement in NOT_CHECKABLE):
            raise ValueError(
                f"statement = {statement!r} is not a checkable statement of the paper: "
                "use a name such as 'Lemma 3.6', or pass extension=True"
            )
        self.statement, self.extension = statement, extension

    def close(
        self,
        claim: str,
        measured: ArrayLike,
        predicted: ArrayLike,
        *,
        rtol: float = 0,
        atol: float = 0,
        correction: str = "",
    ) -> None:
        """Pass if |measured − predicted| ≤ atol + rtol·|predicted| in every entry."""
        a, b, excess = _compare(measured, predicted, rtol, atol)
        passed = bool(np.all(excess <= 0))
        if not passed:
            worst = [np.argmax(excess)]  # the first NaN, if there is one
            shown = _show(a[worst], digits=_digits_to_tell(a[worst], b[worst]))
            expected = _show(b[worst], digits=_digits_to_tell(a[worst], b[worst]))
        else:
            floor = atol if atol <= _ROUNDING else 0
            shown, expected = _show(a, floor), _show(b if np.ndim(predicted) else b[:1], floor)
            expected = "0" if not np.any(b) else expected
        self._record(claim, shown, expected, f"within {_margin(rtol, atol)}", passed, correction)

    def differs(
        self,
        claim: str,
        measured: ArrayLike,
        wrong: ArrayLike,
        *,
        rtol: float = 0,
        atol: float = 0,
        correction: str = "",
    ) -> None:
        """Pass if some entry is farther from `wrong` than `close` would allow."""
        a, b, excess = _compare(measured, wrong, rtol, atol)
        passed = bool(np.max(excess) > 0)
        expected = f"not {_show(b if np.ndim(wrong) else b[:1])}"
        margin = f"off by over {_margin(rtol, atol)}"
        self._record(claim, _show(a), expected, margin, passed, correction)

    def below(self, claim: str, measured: ArrayLike, bound: float, *, correction: str = "") -> None:
        """Pass if every entry is below `bound`."""
        worst = _numbers(measured).max()
        passed = bool(worst < bound)
        shown = _show([worst], float(bound) if passed and bound <= _ROUNDING else 0)
        self._record(claim, shown, f"below {_show([bound], digits=3)}", "", passed, correction)

    def above(self, claim: str, measured: ArrayLike, bound: float, *, correction: str = "") -> None:
        """Pass if every entry is above `bound`."""
        worst = _numbers(measured).min()
        expected = f"above {_show([bound], digits=3)}"
        self._record(claim, _show([worst]), expected, "", bool(worst > bound), correction)

    def equal(self, claim: str, measured: Any, predicted: Any, *, correction: str = "") -> None:
        """Pass if two exact objects (integers, fractions, formulas, lists of them) are equal."""
        a, b = _plain(measured), _plain(predicted)
        passed = bool(a == b)
        limit = 60 if passed else 1000
        self._record(claim, _exact(a, limit), _exact(b, limit), "exactly", passed, correction)

    def _record(
        self, claim: str, measured: str, predicted: str, tolerance: str, passed: bool, note: str
    ) -> None:
        record = Record(
            self.statement, claim, measured, predicted, tolerance, passed, note, self.extension
        )
        if path := os.environ.get(RECORDS):
            with open(path, "a", encoding="utf-8") as file:
                print(json.dumps(asdict(record)), file=file)
        if not passed and not (path and os.environ.get(KEEP_GOING)):
            raise CheckFailed(f"{self.statement}: {claim}: {record.comparison()}")
        print("✓" if passed else "✗", f"{claim}: {record.comparison()}")
        if note:
            print(f"  Correction: {note}")


def _numbers(values: Any) -> Any:
    array = np.asarray(values)
    if array.size == 0:
        raise ValueError("a check needs at least one value: an empty one could not fail")
    return array.astype(complex if np.iscomplexobj(array) else float)


def _compare(measured: Any, predicted: Any, rtol: float, atol: float) -> tuple[Any, Any, Any]:
    """Both sides, flattened, and by how much each entry exceeds the tolerance."""
    if not (0 <= rtol < np.inf and 0 <= atol < np.inf and rtol + atol > 0):
        raise ValueError(f"give a finite rtol or atol above 0, not rtol={rtol}, atol={atol}")
    a, b = (x.ravel() for x in np.broadcast_arrays(_numbers(measured), _numbers(predicted)))
    with np.errstate(invalid="ignore"):
        return a, b, np.abs(a - b) - (atol + rtol * np.abs(b))


def _digits_to_tell(a: Any, b: Any) -> int:
    return next((d for d in range(4, 17) if _show(a, digits=d) != _show(b, digits=d)), 17)


def _margin(rtol: float, atol: float) -> str:
    relative = f"{100 * rtol:.3g}%" if rtol >= 1e-3 else f"{rtol:.2g} relative"
    return " + ".join([relative] * bool(rtol) + [_digits(atol, 2)] * bool(atol))


def _digits(x: Any, digits: int) -> str:
    if np.iscomplexobj(x):
        sign = "-" if x.imag < 0 else "+"
        return f"{_digits(x.real, digits)}{sign}{_digits(abs(x.imag), digits)}i"
    # Rounding twice keeps a tie such as 2.5415 from following the last bit.
    return f"{float(f'{float(x):.{digits + 5}g}'):z.{digits}g}"


def _show(values: Iterable[Any], floor: float = 0, digits: int = 4) -> str:
    shown = [f"< {floor:.2g}" if abs(x) < floor else _digits(x, digits) for x in values]
    if len(shown) > 1 and len(set(shown)) == 1:
        return f"{shown[0]} ({len(shown)} times)"
    if len(shown) > 6:
        shown = [*shown[:3], "…", shown[-1]]
    return shown[0] if len(shown) == 1 else f"[{', '.join(shown)}]"


def _plain(value: Any) -> Any:
    """Sequences as lists and NumPy numbers as Python's, so that they compare and print alike."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and np.isnan(value):
        return float("nan")  # a new object, since lists compare by identity first
    return [_plain(x) for x in value] if isinstance(value, list | tuple | range) else value


def _exact(value: Any, limit: int) -> str:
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
