"""Tables that are already in memory: arrays, DataFrames, Arrow tables, tensors, sparse matrices."""

import math
from typing import Any

import numpy as np

from ...validation import Floats, require_memory
from ._text import to_number


def as_samples(samples: Any, name: str = "samples") -> Floats:
    """Copy a table into a matrix of finite floats, or name the entry at fault.

    Parameters
    ----------
    samples : array_like, DataFrame, Arrow table, PyTorch tensor or sparse matrix
        The table, with one row a sample.
    name : str
        What the messages call the table.

    Returns
    -------
    ndarray
        A float64 copy, of the same shape.
    """
    array = as_array(samples)
    if array.ndim != 2 or array.size == 0:
        advice = f"; flatten images with {name}.reshape(len({name}), -1)" * (array.ndim > 2)
        raise ValueError(f"{name} must have one row a sample, not the shape {array.shape}{advice}")
    if array.dtype.kind not in "biufOU":
        raise ValueError(f"{name} must be real numbers, not {array.dtype}")
    numbers = np.frompyfunc(to_number, 2, 1)(array, ".") if array.dtype.kind in "OU" else array
    values = numbers.astype(float)
    if not np.isfinite(values).all():
        i, j = np.argwhere(~np.isfinite(values))[0]
        place = f"row {i}, column {j} (counted from 0)"
        raise ValueError(f"{name} must be finite numbers, but {place} holds {array[i, j]}")
    return values


def as_array(table: Any) -> np.ndarray:
    """Turn any table or vector into a NumPy array, without checking its shape or its entries.

    The precision is kept, except that bfloat16, which NumPy lacks, becomes float32. A masked
    entry becomes NaN.
    """
    if hasattr(table, "detach"):  # a PyTorch tensor
        tensor = table.detach().cpu().to_dense()
        return (tensor.float() if "bfloat16" in str(tensor.dtype) else tensor).numpy()
    if hasattr(table, "toarray"):
        require_memory("filling in a sparse matrix", 16 * math.prod(table.shape))
        return table.toarray()
    if np.ma.is_masked(table):
        return np.where(table.mask, np.nan, table.data)
    return np.asarray(table)


def column_names(table: Any) -> list[Any]:
    """Return the column names of a DataFrame or an Arrow table. Other tables have none."""
    return list(getattr(table, "column_names", getattr(table, "columns", [])))
