"""Turn a user's file, array or DataFrame into a matrix with one row a sample.

The rule throughout: leave out only what cannot be a sample or a feature, and where a row or a
column could be read in two ways, stop and name the option that decides.
"""

import csv
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .validation import Floats, integer

Columns = str | int | Sequence[str | int]
Cells = NDArray[np.object_]

_MISSING = re.compile(r"na|n/a|nan|null|none|[-+]?inf|\?|-|\.|#\S+[!?a]|", re.IGNORECASE)
_INDEX_NAME = re.compile(r"(.*[ _.])?(id|idx|index)|unnamed: \d+|row|no\.?", re.IGNORECASE)
_LABEL_NAME = re.compile(r"(class[ _])?labels?|target|class", re.IGNORECASE)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def load_samples(
    path: str | os.PathLike[str],
    *,
    header: bool | None = None,
    index_column: bool | None = None,
    skip_rows: int = 0,
    drop_columns: Columns | None = None,
    decimal: str | None = None,
) -> Floats:
    """Read a matrix of floats, one row a sample, from a `.npy`, `.csv`, `.tsv` or `.txt` file.

    Titles, a header of names, empty rows and columns, and the unnamed index that pandas and R
    write are left out. Anything ambiguous raises, and the message names the option to pass.
    Rows and columns are counted from 1, as in a spreadsheet.

    Parameters
    ----------
    path : a `.npy` file without pickles, or UTF-8 text separated by tabs, `;`, `,`, `|` or spaces
    header : whether the first row of the table names the columns; needed if names are numbers
    index_column : whether the first column names or numbers the samples. False also keeps any
        other column that looks like an index.
    skip_rows : how many rows to ignore at the top of the file
    drop_columns : names or numbers of the columns that are not features; -1 is the last.
        `[]` keeps a column that is called "label", "target" or "class".
    decimal : "." or ","; needed if a comma might separate thousands
    """
    file, skip_rows = Path(path).expanduser(), integer("skip_rows", skip_rows, least=0)
    for name, flag in (("header", header), ("index_column", index_column)):
        if flag is not None and not isinstance(flag, bool):
            raise ValueError(f"{name} must be True, False or None, not {flag!r}")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.', ',' or None, not {decimal!r}")
    try:
        if file.suffix.lower() == ".npy":
            with file.open("rb") as stream:
                array = np.lib.format.read_array(stream, allow_pickle=False)
            if array.ndim == 2:
                names = dict.fromkeys(range(array.shape[1]), "")
                dropped = _find_columns(drop_columns, names) + [0] * bool(index_column)
                array = np.delete(array[skip_rows + bool(header) :], dropped, axis=1)
            return as_samples(array)
        if file.suffix.lower() not in (".csv", ".tsv", ".txt"):
            raise ValueError("the suffix must be .npy, .csv, .tsv or .txt; save the table as one")
        table = _Table(*_read_cells(file, skip_rows), header, drop_columns)
        return table.numbers(table.features(index_column), decimal)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def as_samples(samples: ArrayLike) -> Floats:
    """Copy an array or DataFrame into a matrix of finite floats, or name the entry at fault."""
    array = np.asarray(samples)
    if array.ndim != 2 or array.size == 0:
        raise ValueError(
            f"samples must be a matrix with one row a sample, not of shape {array.shape}; "
            "flatten images with samples.reshape(len(samples), -1)"
        )
    if array.dtype.kind not in "biufOU":
        raise ValueError(f"samples must be real numbers, not {array.dtype}")
    values = array.astype(float) if array.dtype.kind in "biuf" else _floats(array)
    if np.ma.isMaskedArray(samples):
        values[np.ma.getmaskarray(samples)] = np.nan
    for i, j in np.argwhere(~np.isfinite(values))[:1]:
        raise ValueError(
            f"samples must be finite numbers, but row {i}, column {j} (counted from 0) "
            f"holds {array[i, j]}; fill it in, or remove the row or the column"
        )
    return values


def _read_cells(file: Path, skip_rows: int) -> tuple[Cells, list[int]]:
    """The rows that are not empty, as text padded to one length, and their line numbers."""
    # Numbers are ASCII, so a byte of another encoding can only spoil a name.
    lines = file.read_text("utf-8-sig", "replace").replace("−", "-").split("\n")[skip_rows:]
    sample = [line.strip() for line in lines if re.search(r"\d", line)]
    # The comma comes late, since it may be the decimal mark.
    usual = (mark for mark in "\t;,|" if 2 * sum(mark in line for line in sample) > len(sample))
    reader = csv.reader(lines, delimiter=next(usual, " "), skipinitialspace=True, strict=True)
    rows, last = {}, skip_rows
    try:
        for row in reader:
            if any(row := [cell.strip() for cell in row]):
                rows[last + 1] = row
            last = skip_rows + reader.line_num
    except csv.Error as error:
        raise ValueError(
            f"row {last + 1} has a stray quotation mark or is not text ({error}); "
            f"mend it, or pass skip_rows={last + 1} if it is a title"
        ) from None
    cells = np.full((len(rows), max(map(len, rows.values()), default=0)), "", dtype=object)
    for padded, row in zip(cells, rows.values(), strict=True):
        padded[: len(row)] = row
    return cells, list(rows)


class _Table:
    """The cells under the header, their values (NaN for text), and their places in the file."""

    def __init__(
        self, cells: Cells, rows: list[int], header: bool | None, drop: Columns | None
    ) -> None:
        values, filled = _floats(cells, comma="."), cells != ""
        numeric = np.isfinite(values).sum(axis=1) > 0
        if not numeric.any():
            raise ValueError(
                "there is no row of numbers; save the table as UTF-8 text, with commas, "
                "semicolons or tabs between the cells"
            )
        # A row of NA is a damaged sample, and must not pass for a header.
        start = next(
            i for i, row in enumerate(cells) if numeric[i] or all(map(_MISSING.fullmatch, row))
        )
        self.used = used = filled[start:].mean(axis=0) >= 0.5
        # Titles leave cells empty; a header may leave only the index without a name.
        headers = [i for i in range(start) if filled[i, used][1:].all() and cells[i, 0] != "#"]
        top = min(headers, key=lambda i: np.sum(filled[i] != used), default=None)
        if top is None and header is not False:
            top = start if header or _is_numbered(cells[start, used], rows[start]) else None
        if top is not None:
            start = top + (header is not False)
        if start == len(rows):
            raise ValueError(f"there is no sample under the header in row {rows[-1]}")
        self.cells, self.values, self.rows = cells[start:], values[start:], rows[start:]
        names = cells[top] if top is not None and header is not False else [""] * len(used)
        self.names = {j: name for j, name in enumerate(names) if name or filled[start:, j].any()}
        self.dropped, self.labels_settled = _find_columns(drop, self.names), drop is not None

    def features(self, index_column: bool | None) -> list[int]:
        """The columns that are features; raise at one that may be an index or a label."""
        first, *others = self.names
        unnamed = self.names[first] in ("", "Unnamed: 0") and any(self.names[j] for j in others)
        labels = not (self.values[:, first] % 1 > 0).any()  # whole numbers or words
        distinct = len(set(self.cells[:, first])) == len(self.cells)
        indexed = unnamed and labels and distinct if index_column is None else index_column
        kept = [j for j in (others if indexed else self.names) if j not in self.dropped]
        if not kept:
            raise ValueError("no column is left; check index_column and drop_columns")
        for j in kept:
            column, name = self.values[:, j], self.names[j]
            if j == first:  # filtered or shuffled, an index is still distinct whole numbers
                many = len(column) > (3 if (self.values % 1 > 0).any() else 30)
                index = unnamed or (labels and distinct and (many or _regular(np.sort(column))))
            else:
                index = len(column) > 3 and (np.diff(column) == 1).all()
            suspect = (index or _INDEX_NAME.fullmatch(name)) and not np.isnan(column).any()
            if suspect and index_column is None:
                raise ValueError(
                    f"{self._cell(0, j)} starts {', '.join(self.cells[:3, j])}, … and could be a "
                    f"feature or an index; pass {self._without(j)} to leave it out, "
                    "or index_column=False to keep it"
                )
            if not self.labels_settled and _LABEL_NAME.fullmatch(name):
                raise ValueError(
                    f"{self._cell(0, j)} is named like a label; pass drop_columns=[{j + 1}] "
                    "to leave the column out, or drop_columns=[] to keep it"
                )
        return kept

    def numbers(self, kept: list[int], decimal: str | None) -> Floats:
        """The values of the kept columns; raise at the first cell that is not a number."""
        cells, values = self.cells[:, kept], self.values[:, kept]
        bad = np.isnan(values)
        comma, point = ((np.frompyfunc(str.count, 2, 1)(cells, mark) > 0) & ~bad for mark in ",.")
        if decimal is None and not all(map(_THOUSANDS.fullmatch, cells[comma])):
            decimal = "," if comma.sum() > point.sum() else "."
        bad |= point if decimal == "," else comma
        # In a column that most rows do not reach, the fault lies with the rows that do.
        stray = ~self.used[kept] & [not self.names[j] for j in kept]
        bad[:, stray] = cells[:, stray] != ""
        for i, j in np.argwhere(bad)[:1]:
            raise ValueError(f"{self._cell(i, kept[j])} {self._fault(i, kept[j])}")
        return values

    def _fault(self, i: int, j: int) -> str:
        """What is wrong with a cell, and what would mend it."""
        cell, numeric = self.cells[i, j], ~np.isnan(self.values)
        cause = f"holds {cell!r}, not a finite number" if cell else "is empty"
        if cell and not self.used[j]:
            cause = f"holds {cell!r}, but most rows have no such column"
        elif re.fullmatch(r"[-+]?\d[\d.,'’\s]*\d", cell):
            return (
                f"holds {cell!r}; numbers must share one decimal mark and not group thousands "
                "(pass decimal=',' if the mark is a comma)"
            )
        # The table proper starts at the first row with as many numbers as most rows have.
        start = np.argmax(numeric.sum(axis=1) >= np.median(numeric.sum(axis=1)))
        if i < start:
            names = "" if any(self.names.values()) else ", or header=True if it names the columns"
            return (
                f"{cause}; mend it if the row is a sample, or pass "
                f"skip_rows={self.rows[start - 1]} if it is a title or a note{names}"
            )
        if numeric[:, j].mean() < 0.5:
            return f"{cause}; if the column is not a feature, pass {self._without(j)}"
        return f"{cause}; mend the cell or remove the row"

    def _cell(self, i: int, j: int) -> str:
        name = f" ({self.names[j]!r})" if self.names[j] else ""
        return f"row {self.rows[i]}, column {j + 1}{name}"

    def _without(self, j: int) -> str:
        columns = ",".join(str(k + 1) for k in sorted([*self.dropped, j]))
        return "index_column=True" if j == min(self.names) else f"drop_columns=[{columns}]"


def _floats(cells: NDArray[Any], comma: str = ",") -> Floats:
    """Each cell as a finite float, or NaN. A comma is read as `comma`."""

    def number(cell: Any) -> float:
        if isinstance(cell, str):  # to `float`, a name such as 1_2 is twelve
            cell = cell.replace(",", comma).replace("_", " ")
        try:
            return float(cell)
        except (TypeError, ValueError):
            return np.nan

    values = np.frompyfunc(number, 1, 1)(cells).astype(float)
    return np.where(np.isfinite(values), values, np.nan)


def _regular(values: Floats) -> bool:
    """Whether the values increase more regularly than measurements would by chance."""
    steps = np.diff(values)
    if len(values) < 3:
        return steps.tolist() == [1] and values[0] in (0, 1)
    even = (steps == steps[0]).all() and values[0] % 1 == 0
    return bool((steps > 0).all() and (even or len(values) >= 8))  # 8: once in 40,000 times


def _is_numbered(cells: Cells, row: int) -> bool:
    """Whether a row is the header `,0,1,2` of pandas; raise if it only might be a header."""
    if len(cells) > 1 and list(cells) == ["", *map(str, range(len(cells) - 1))]:
        return True
    values = _floats(cells, comma=".")
    if _regular(values[1:] if np.isnan(values[:1]).all() else values):
        raise ValueError(
            f"row {row} ({', '.join(cells[:4])}, …) could be a sample or the columns' names; "
            "pass header=True if it names the columns, or header=False if it is a sample"
        )
    return False


def _find_columns(drop: Columns | None, names: dict[int, str]) -> list[int]:
    found: list[int] = []
    for key in [] if drop is None else np.ravel(np.array(drop, dtype=object)):
        matches = [j for j, name in names.items() if key in (name, j + 1, j - max(names) - 1)]
        if not matches:
            raise ValueError(
                f"drop_columns holds {key!r}, which is not a column; give a name from the header "
                f"or a number from 1 to {max(names, default=0) + 1}"
            )
        found += matches
    return found
