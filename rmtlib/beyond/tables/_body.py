"""Turn the cells under the header into numbers, or name the first cell that is none."""

import re
from itertools import compress, islice
from typing import Any

import numpy as np

from ...validation import Floats, require_memory
from ._columns import Columns
from ._text import Row, Text, is_number, to_number

_MISSING = re.compile(r"None|(?i:na|n/a|nan|null|\?|-|\.|#\S+[!?a]|)")


def read_body(
    text: Text, start: int, columns: Columns, decimal: str | None, header: bool | None
) -> tuple[Floats, list[tuple[str, Any]]]:
    """Return the features of the rows after the first `start`, and each target with its name."""
    decimal = decimal or _decimal_mark(text.head[start:], columns.features + columns.targets)
    header_line = _header_line(text, start) if start and header is not False else None
    frame = text.read(start, decimal, ignored=header_line)
    if frame.empty:
        raise ValueError(f"there is no sample under the header in row {start}")

    misfits = frame.drop(columns=[*columns.names, *columns.dropped]).notna().any(axis=1)
    if text.separator == " ":  # a missing cell leaves no gap there, but shifts the rest to the left
        misfits |= frame[max(columns.names)].isna()
    if misfits.any():
        raise ValueError(
            f"row {misfits.idxmax()} has more or fewer cells than most; "
            "mend it, or pass the right separator"
        )

    samples, targets = _numbers(frame, columns.features, columns, decimal), []
    for j in columns.targets:
        if any(map(is_number, frame[j].unique())):
            targets.append((columns.name(j), _numbers(frame, [j], columns, decimal)))
        else:
            targets += _classes(frame[j], columns.name(j)).items()
    return samples, targets


def _decimal_mark(rows: list[Row], kept: list[int]) -> str:
    """Return the decimal mark that the first samples use in the `kept` columns."""
    cells = (row.cells.get(j, "") for row in rows for j in kept)
    commas = [cell for cell in cells if "," in cell and is_number(cell)]
    if commas and all(re.fullmatch(r"\D?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        raise ValueError(
            f"the comma of {commas[0]!r} may separate thousands; "
            "pass decimal=',' if it is a decimal mark, and else remove it"
        )
    return "," if commas else "."


def _header_line(text: Text, start: int) -> str:
    """Return the line over the samples, which comes again where batches were appended to the file.

    If it could be a sample, so could its repeats, and then we refuse to leave them out. It could
    be one if it is all numbers from the first column on, or if it was skipped and not looked at.
    """
    row = text.head[start - 1]
    line = text.tidy(row.line)
    like_a_sample = all(is_number(row.cells.get(j)) for j in range(len(row.cells)))
    if like_a_sample and line.strip() and line in islice(text.lines(), start, None):
        raise ValueError(
            f"row {start} comes again further down; write a header only once, or pass "
            f"skip_rows={start} and header=False if the later rows like it are samples"
        )
    return line


def _numbers(frame: Any, wanted: list[int], columns: Columns, decimal: str) -> Floats:
    """Return the `wanted` columns as a matrix of finite numbers."""
    cells = frame[wanted]
    # pandas leaves a column as text for one odd cell, be it only a typographic minus.
    for j in cells.select_dtypes(exclude=["number", "bool"]):
        cells[j] = frame[j].map(lambda cell: to_number(cell, decimal))
    values = cells.to_numpy(float)
    faults = ~np.isfinite(values)
    if not faults.any():
        return values

    # Name the first fault. The advice depends on whether it fills most of its column or its row.
    i, k = np.argwhere(faults)[0]
    j, text_columns = wanted[k], list(compress(wanted, faults.mean(axis=0) > 0.5))
    cell = str(frame[j].astype(object).fillna("").iloc[i]).strip()
    if re.fullmatch(r"[-+−]?\d[\d.,'’\s]*\d", cell):
        advice = "use one decimal mark, such as decimal=',', and no separator of thousands"
    elif j in text_columns:
        advice = f"if it is no feature, pass {columns.without(*text_columns)}"
    elif i == 0 and faults[i].mean() > 0.5:
        advice = f"mend the row, or pass skip_rows={frame.index[0]} if it is a title or holds units"
    else:
        advice = "mend the cell, or leave out its row or its column"
    cause = f"holds {cell!r}, not a finite number" if cell else "is empty"
    raise ValueError(f"row {frame.index[i]}, {columns.place(j)} {cause}; {advice}")


def _classes(cells: Any, name: str) -> Any:
    """Turn a column of text into a 0/1 column for each class, or just for the second of two."""
    import pandas as pd

    words = cells.astype(object).fillna("").str.strip()
    if (missing := words.str.fullmatch(_MISSING)).any():
        raise ValueError(f"row {missing.idxmax()} has no class in {name!r}; mend or remove it")
    classes = words.str.normalize("NFKC").str.casefold()
    count = classes.nunique()
    if count == 1:
        raise ValueError(
            f"{name!r} is always {words.iloc[0]!r}, which may be 0 or 1; "
            "write the classes as numbers, or read all rows from one file and split them"
        )
    require_memory(f"a column for each of {count:,} classes", 24 * count * len(classes))
    return pd.get_dummies(classes, prefix=name, prefix_sep=" is ", drop_first=count == 2)
