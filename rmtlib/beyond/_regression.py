"""A regression on given samples: its targets, its test set, and its errors by width."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..ridge import RidgeErrors
from ..validation import Floats
from .tables import as_array, as_samples, column_names


class Regression(NamedTuple):
    """The m training samples stacked above the test samples, and the targets of each set."""

    samples: Floats  # (m + m′, n₀)
    targets: Floats  # (m, k)
    test_targets: Floats | None  # (m′, k)


def read_targets(name: str, targets: ArrayLike, count: int) -> Floats:
    """A matrix with a row for each of `count` samples."""
    array = targets if np.ma.isMaskedArray(targets) else as_array(targets)
    shape = np.shape(array)
    if len(shape) not in (1, 2) or shape[0] != count:
        raise ValueError(f"{name} must have a row for each of {count:,} samples, not shape {shape}")
    return as_samples(np.reshape(array, (count, -1)), name)


def column_order(name: str, table: Any, names: list[Any]) -> list[int] | slice:
    """The index that puts a test table's columns in the order of `names`, if both have names."""
    found = column_names(table)
    both_named = all(any(isinstance(x, str) for x in columns) for columns in (found, names))
    if found == names or len(found) == 1 or (set(found).isdisjoint(names) and not both_named):
        return slice(None)
    if set(found) != set(names) or len(set(found)) < max(len(found), len(names)):
        raise ValueError(f"{name} must have the training columns {names}, each once, not {found}")
    return [found.index(column) for column in names]


def by_width(rows: Sequence[Floats], shape: tuple[int, ...], method: str) -> RidgeErrors:
    """Join the errors at widths of this shape, each of the shape (1 or 2, *gamma.shape)."""
    train, *test = (part.reshape(shape + part.shape[1:])[()] for part in np.stack(rows, axis=1))
    return RidgeErrors(train, test[0] if test else None, method)
