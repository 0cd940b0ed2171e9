"""The precisions in which features are stored, and which of them a table's values show."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from ..validation import Floats

# The relative error of a feature that was computed in single precision, through long sums.
SINGLE_ERROR = 2.0**-20
_LARGEST_HALF = 65504


def to_bits(values: Floats, bits: int) -> Floats:
    """Round to so many significant binary digits."""
    mantissa, exponent = np.frexp(values)
    return np.ldexp(np.rint(np.ldexp(mantissa, bits)), exponent - bits)


def _to_digits(values: Floats, digits: int) -> Floats:
    unit = 10 ** (np.floor(np.log10(abs(values) + 1e-290)) + 1 - digits)
    return np.rint(values / unit) * unit


@np.errstate(under="ignore")
def _to_half(values: Floats) -> Any:
    """Round to float16. A value past its range becomes the largest that it holds."""
    return values.clip(-_LARGEST_HALF, _LARGEST_HALF).astype(np.float16)


@cache
def _every_printed_half() -> Floats:
    """What each float16 becomes when it is printed and read back, in the order of its bits."""
    return np.arange(2**16, dtype=np.uint16).view(np.float16).astype(str).astype(float)


ROUNDERS: dict[str, Callable[[Floats], Any]] = {
    "float32": partial(to_bits, bits=24),
    "float16": lambda values: _to_half(values).astype(float),
    "bfloat16": partial(to_bits, bits=8),
    "float16 as text": lambda values: _every_printed_half()[_to_half(values).view(np.uint16)],
    **{f"{k} decimals": partial(np.round, decimals=k) for k in range(1, 10)},
    **{f"{k} digits": partial(_to_digits, digits=k) for k in range(2, 10)},
}


def precision_of(table: Floats) -> str:
    """The coarsest key of `ROUNDERS` that every value of the table already has, or "float64"."""
    values = table[table != 0]
    few = values[:: len(values) // 1000 + 1]  # They rule out most precisions at little cost.

    def holds(name: str, x: Floats) -> bool:
        return np.allclose(ROUNDERS[name](x), x, rtol=1e-14, atol=0)  # Reading text rounds too.

    def coarseness(name: str) -> float:
        off_the_grid = few * np.pi / 3  # an irrational factor near 1
        return float(abs(ROUNDERS[name](off_the_grid) - off_the_grid).sum())

    names = [name for name in ROUNDERS if holds(name, few) and holds(name, values)]
    return max(names, key=coarseness, default="float64")
