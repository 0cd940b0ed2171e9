"""Turn a user's file, array or DataFrame into a matrix with one row a sample.

The rule throughout: leave out only what cannot be a sample or a feature, and where a row or a
column could be read in two ways, stop and name the option that decides.
"""

import io
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .validation import Floats, integer

Columns = str | int | Sequence[str | int]

_MISSING = ("na", "n/a", "#n/a", "nan", "null", "none", "inf", "-inf", "?", "-")
_INDEX_NAME = re.compile(r"(.*[ _.])?(id|idx|index)|unnamed: \d+|row|no\.?", re.IGNORECASE)
_LABEL_NAME = re.compile(r"(class[ _])?labels?|target|class", re.IGNORECASE)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
# This many unrelated numbers come in increasing order once in 40,000 times.
_TOO_LONG_FOR_CHANCE = 8


def load_samples(
    path: str | os.PathLike[str],
    *,
    header: bool | None = None,
    index_column: bool | None = None,
    skip_rows: int = 0,
    drop_columns: Columns | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
) -> Floats:
    """Read a table of numbers, one row a sample, from a ``.npy``, ``.csv``, ``.tsv`` or ``.txt``.

    Titles, a header of names, empty rows and columns, and the unnamed index that pandas and R
    write are left out. Anything ambiguous raises, and the message names the option to pass.
    Rows and columns are counted from 1, as in a spreadsheet.

    Parameters
    ----------
    path
        The file. A ``.npy`` file that holds pickled objects is refused.
    header
        Whether the first row of the table names the columns; needed when the names are numbers.
    index_column
        Whether the first column names or numbers the samples. ``False`` also keeps any other
        column that looks like an index.
    skip_rows
        How many rows to ignore at the top of the file.
    drop_columns
        Names or numbers of the columns that are not features, such as a label; -1 is the last.
        ``[]`` keeps a column that is called ``label``, ``target`` or ``class``.
    separator
        One character. By default a tab, ``;``, ``,``, ``|`` or spaces, whichever the rows hold.
    decimal
        ``"."`` or ``","``; needed when a comma might separate thousands.
    encoding
        The encoding of a text file; by default UTF-8, with or without a byte-order mark.

    Returns
    -------
    ndarray of float, shape (samples, features)
    """
    file = Path(path).expanduser()
    skip_rows = integer("skip_rows", skip_rows, least=0)
    for name, flag in (("header", header), ("index_column", index_column)):
        if flag is not None and not isinstance(flag, bool):
            raise ValueError(f"{name} must be True, False or None, not {flag!r}")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.', ',' or None, not {decimal!r}")
    if separator is not None and not (isinstance(separator, str) and len(separator) == 1):
        raise ValueError(f"separator must be one character or None, not {separator!r}")
    try:
        if file.suffix.lower() == ".npy":
            return _read_array(file, skip_rows + bool(header), index_column, drop_columns)
        if file.suffix.lower() not in (".csv", ".tsv", ".txt"):
            raise ValueError("the suffix must be .npy, .csv, .tsv or .txt; save the table as one")
        table = _read_text(_decode(file, encoding), skip_rows, separator, header)
        return _numbers(table, _features(table, index_column, drop_columns), decimal)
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
    values[np.ma.getmask(samples) if np.ma.isMaskedArray(samples) else False] = np.nan
    for i, j in np.argwhere(~np.isfinite(values))[:1]:
        raise ValueError(
            f"samples must be finite numbers, but row {i}, column {j} (counted from 0) "
            f"holds {array[i, j]}; fill it in, or remove the row or the column"
        )
    return values


@dataclass(frozen=True)
class _Table:
    """The cells under the header, with their places in the file."""

    cells: NDArray[np.object_]
    values: Floats  # NaN where a cell is not a number
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    names: list[str]  # one a column, "" where there is none

    def column(self, j: int) -> str:
        return f"column {self.columns[j]}" + (f" ({self.names[j]!r})" if self.names[j] else "")

    def cell(self, i: int, j: int) -> str:
        return f"row {self.rows[i]}, {self.column(j)}"


def _float(cell: object) -> float:
    try:
        return float(cell)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return np.nan


def _floats(cells: NDArray) -> Floats:
    return np.frompyfunc(_float, 1, 1)(cells).astype(float)


def _read_array(file: Path, skip: int, index_column: bool | None, drop: Columns | None) -> Floats:
    with file.open("rb") as stream:
        try:
            array = np.lib.format.read_array(stream, allow_pickle=False)
        except ValueError as error:
            raise ValueError(f"not an array of numbers written by numpy.save ({error})") from None
    if array.ndim == 2:
        width = array.shape[1]
        dropped = _find_columns(drop, [""] * width, np.arange(1, width + 1))
        array = np.delete(array[skip:], dropped + [0] * bool(index_column), axis=1)
    return as_samples(array)


def _decode(file: Path, encoding: str) -> str:
    try:
        return file.read_text(encoding=encoding)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"the text cannot be read with encoding={encoding!r} ({error}); save it as UTF-8, "
            "or pass its encoding, such as encoding='cp1252' or encoding='utf-16'"
        ) from None


def _parse(lines: list[str], separator: str | None) -> NDArray[np.object_]:
    """Split lines into cells of text, one row a record, padded with empty cells."""
    try:
        import pandas as pd
    except ImportError as error:
        raise ImportError("reading a text table needs pandas: pip install pandas") from error
    numeric = [line.strip() for line in lines if re.search(r"\d", line)]
    if not numeric:
        raise ValueError("there is no row of numbers")
    # The comma comes late, since it may be the decimal mark.
    usual = (mark for mark in "\t;,|" if 2 * sum(mark in line for line in numeric) > len(numeric))
    mark = separator or next(usual, " ")
    fields = 1 + max(len(line.split()) if mark == " " else line.count(mark) for line in lines)
    frame = pd.read_csv(
        io.StringIO("\n".join(lines)),
        sep=r"\s+" if mark == " " else mark,
        names=range(fields),
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    return np.frompyfunc(str.strip, 1, 1)(frame.to_numpy())


def _read_text(text: str, skip_rows: int, separator: str | None, header: bool | None) -> _Table:
    """Find where the samples start, and what their columns are called."""
    cells = _parse(text.replace("−", "-").split("\n")[skip_rows:], separator)
    rows = np.flatnonzero((cells != "").any(axis=1))
    cells, rows = cells[rows], rows + skip_rows + 1
    values = _floats(np.frompyfunc(lambda cell: cell.replace(",", "."), 1, 1)(cells))
    start = next((i for i in range(len(rows)) if _may_be_sample(cells[i], values[i])), None)
    if start is None:
        raise ValueError("there is no row of numbers; if they share a cell, pass separator=")

    # Titles and notes leave cells empty; a header may leave only the index without a name.
    used = (cells[start:] != "").mean(axis=0) > 0.5
    headers = [i for i in range(start) if (cells[i, used] != "").all()]
    headers = headers or [i for i in range(start) if (cells[i, used][1:] != "").sum() > 0][-1:]
    complete = bool(headers) and (cells[headers[-1], used][1:] != "").all()
    if header is False:
        start, headers = (headers[0] if complete else start), []
    elif not complete and (header or _names_by_number(cells[start:, used], rows[start])):
        start, headers = start + 1, [start]
    if start == len(rows):
        raise ValueError(f"there is no sample under the header in row {rows[-1]}")

    # Of several, the first that fits the table: a title may be wider, and units come later.
    top = min(headers, key=lambda i: ((cells[i] != "") != used).sum(), default=None)
    named = top is not None and not cells[top, 0].startswith("#")
    top_cells = cells[top] if named else np.full(len(used), "", dtype=object)
    kept = np.flatnonzero((cells[start:] != "").any(axis=0) | (top_cells != ""))
    names = list(top_cells[kept])
    cells, values = cells[start:, kept], values[start:, kept]
    short = len(names) > 2 and all(names[:-1]) and not names[-1]
    if short and (_counts(values[:, 0]) or np.isnan(values[:, 0]).all()):
        names = ["", *names[:-1]]  # R's write.table leaves out the cell above the index
    return _Table(cells, values, rows[start:], kept + 1, names)


def _may_be_sample(cells: NDArray[np.object_], values: Floats) -> bool:
    missing = all(cell.lower() in _MISSING for cell in cells if cell)
    return missing or not np.isnan(values).all()


def _counts(values: Floats) -> bool:
    """Whether the values run k, k + 1, k + 2, … from a whole number k."""
    return len(values) > 1 and bool((values == np.floor(values[0]) + np.arange(len(values))).all())


def _ordered(values: Floats) -> bool:
    """Whether the values increase more regularly than measurements would by chance."""
    if len(values) < 3 or not np.isfinite(values).all():
        return _counts(values)
    steps = np.diff(values)
    even = np.allclose(steps, steps[0]) and (values == np.round(values)).all()
    return bool((steps > 0).all() and (even or len(values) >= _TOO_LONG_FOR_CHANCE))


def _names_by_number(cells: NDArray[np.object_], row: int) -> bool:
    """Whether the first row is the ``,0,1,2`` of pandas; raise if it only might be a header."""
    first = _floats(cells[0])
    distinct = len(set(cells[:, 0])) == len(cells)
    if cells[0, 0] == "" and _counts(first[1:]) and first[1] == 0 and distinct:
        return True
    if _ordered(first) or (len(first) > 2 and np.isnan(first[0]) and _ordered(first[1:])):
        raise ValueError(
            f"row {row} ({', '.join(cells[0, :4])}, …) could be a sample or the columns' names; "
            "pass header=True if it names the columns, or header=False if it is a sample"
        )
    return False


def _find_columns(drop: Columns | None, names: list[str], numbers: NDArray[np.intp]) -> list[int]:
    found: list[int] = []
    for key in [] if drop is None else [drop] if isinstance(drop, str | int) else drop:
        matches = [
            j
            for j, (name, number) in enumerate(zip(names, numbers, strict=True))
            if key in (name, number, j - len(names))
        ]
        if not matches:
            known = [repr(name) for name in names if name]
            raise ValueError(
                f"drop_columns holds {key!r}, which is not a column; give a number from "
                f"{numbers[0]} to {numbers[-1]}"
                + (f" or a name, such as {known[0]} or {known[-1]}" if known else "")
            )
        found += matches
    return found


def _features(table: _Table, index_column: bool | None, drop: Columns | None) -> list[int]:
    """The columns that are features; raise at one that may be an index or a label."""
    dropped = _find_columns(drop, table.names, table.columns)
    if index_column or (index_column is None and 0 not in dropped and _unnamed_index(table)):
        dropped.append(0)
    kept = [j for j in range(len(table.names)) if j not in dropped]
    if not kept:
        raise ValueError("no column is left; check index_column and drop_columns")
    for j in kept:
        drop_it = f"drop_columns={sorted({int(table.columns[k]) for k in [*dropped, j]})}"
        if index_column is None and _may_be_index(table, j):
            raise ValueError(
                f"{table.column(j)}, from row {table.rows[0]} on "
                f"({', '.join(table.cells[:3, j])}, …), could be a feature or an index; pass "
                f"{drop_it if j else 'index_column=True'} to leave it out, "
                "or index_column=False to keep it"
            )
        if drop is None and _LABEL_NAME.fullmatch(table.names[j]):
            raise ValueError(
                f"{table.column(j)}, from row {table.rows[0]} on, is named like a label; pass "
                f"drop_columns={[table.names[j]]} to leave it out, or drop_columns=[] to keep it"
            )
    return kept


def _unnamed_index(table: _Table) -> bool:
    """Whether the first column is an index as pandas and R write it, under no name of its own."""
    names, first = table.names, table.values[:, 0]
    labels = np.isnan(first).all() or (first == np.round(first)).all()
    distinct = len(set(table.cells[:, 0])) == len(first)
    unnamed = names[0] in ("", "Unnamed: 0") and len(names) > 1 and all(names[1:])
    return bool(unnamed and labels and distinct)


def _may_be_index(table: _Table, j: int) -> bool:
    values = table.values[:, j]
    if not np.isfinite(values).all():
        return False
    if _INDEX_NAME.fullmatch(table.names[j]):
        return True
    if j > 0:
        return len(values) > 3 and _counts(values)
    if not table.names[0] and len(table.names) > 1 and all(table.names[1:]):
        return True
    # A filtered or shuffled index: distinct whole numbers, in order, many, or beside fractions.
    whole = table.values == np.round(table.values)
    distinct = whole[:, 0].all() and len(np.unique(values)) == len(values)
    stands_out = len(values) > (30 if whole.all() else 3)
    return bool(distinct and (stands_out or _ordered(values) or _counts(np.sort(values))))


def _numbers(table: _Table, kept: list[int], decimal: str | None) -> Floats:
    """The values of the kept columns; raise at the first cell that is not a number."""
    cells, values = table.cells[:, kept], table.values[:, kept]
    comma, point = (np.frompyfunc(str.count, 2, 1)(cells, mark) > 0 for mark in ",.")
    bad = ~np.isfinite(values)
    comma, point = comma & ~bad, point & ~bad
    if decimal is None and comma.any() and not point.any():
        if all(_THOUSANDS.fullmatch(cell) for cell in cells[comma]):
            i, j = np.argwhere(comma)[0]
            raise ValueError(
                f"{table.cell(i, kept[j])} holds {cells[i, j]!r}; pass decimal=',' if the comma "
                "is a decimal mark, or save the table without thousands separators"
            )
        decimal = ","
    bad |= point if decimal == "," else comma
    # In a column that most rows do not reach, the fault lies with the rows that do.
    stray = ((cells != "").mean(axis=0) < 0.5) & [not table.names[j] for j in kept]
    bad[:, stray] = cells[:, stray] != ""
    if bad.any():
        i, j = np.argwhere(bad)[0]
        raise ValueError(f"{table.cell(i, kept[j])} {_fault(table, i, kept[j], stray[j])}")
    return values


def _fault(table: _Table, i: int, j: int, stray: bool) -> str:
    """What is wrong with a cell, and what would mend it."""
    cell, numeric = table.cells[i, j], np.isfinite(table.values)
    drop_it = f"drop_columns=[{table.columns[j]}]" if j else "index_column=True"
    if stray:
        cause = f"holds {cell!r}, but most rows have no such column"
    elif cell == "":
        cause = "is empty"
    elif re.fullmatch(r"[-+]?\d[\d.,'\s]*\d", cell):
        cause = f"holds {cell!r}, but numbers must share one decimal mark and not group thousands"
    else:
        cause = f"holds {cell!r}, not a finite number"
    if stray or not numeric[:, j].any():
        return f"{cause}; if the column is not a feature, pass {drop_it}"
    # The table proper starts at the first row with as many numbers as most rows have.
    usual = np.median(numeric.sum(axis=1))
    start = int(np.argmax(numeric.sum(axis=1) >= usual))
    if i < start and not (all(table.names) and numeric[i].any()):
        skip = f"pass skip_rows={table.rows[start - 1]} if it is a title or a note"
        name = "" if all(table.names) else ", or header=True if it names the columns"
        return f"{cause}; mend it if the row is a sample, or {skip}{name}"
    return f"{cause}; mend the cell or remove the row"
