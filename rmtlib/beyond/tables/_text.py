"""Split a text file into cells, once we know its separator and its use of quotes."""

import csv
import io
import math
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple, TextIO

MAX_COLUMNS = 10**6
SEPARATORS = "\t;|,"  # in a tie the comma loses, since it may be the decimal mark
COMMENT = re.compile(r"\s*[#%]+ ")  # as `np.savetxt` starts its header
_TRUTHS = {"false": "0", "true": "1"}
_OTHER_MARK = {".": ",", ",": "."}


def to_number(cell: Any, decimal: str | None = None) -> float:
    """Return the number in a cell, or NaN. Unless `decimal` is given, either mark will do."""
    if isinstance(cell, str):
        # The other mark may separate thousands. And to `float`, a name such as 1_2 is twelve.
        if (decimal and _OTHER_MARK[decimal] in cell) or "_" in cell:
            return math.nan
        cell = _TRUTHS.get(cell.strip().lower(), cell).replace(",", ".").replace("−", "-")
    try:
        return float(cell)
    except (TypeError, ValueError):
        return math.nan


def is_number(cell: Any) -> bool:
    return math.isfinite(to_number(cell))


class Row(NamedTuple):
    """One of the first rows of a file."""

    number: int  # from 1
    line: str  # the file's line of that number: the row's own, unless a quoted cell spans lines
    cells: dict[int, str]  # the cells that are not empty, by their column, from 0


class Text:
    """An open file of text. `head` lists its first rows, in which the table is looked for.

    The first `skip` rows stay in `head`, but without cells, so that every row keeps its number.
    """

    def __init__(self, file: TextIO, skip: int, separator: str | None, decimal: str | None) -> None:
        self.file, self.skip = file, skip
        skipped, top = list(islice(file, skip)), [*file.readlines(20_000), *islice(file, 3)]
        if "\0" in "".join(top):
            raise ValueError("this is not UTF-8 text; save the table as UTF-8 CSV, or as .npy")
        if any(line.count(mark) >= MAX_COLUMNS for line in top for mark in SEPARATORS + " "):
            raise ValueError(f"a row is past the limit of {MAX_COLUMNS:,} columns; use .npy")

        numeric = [x for x in top if re.search(r"(?i)\d|true|false", x) and not COMMENT.match(x)]
        self.separator = separator or _choose_separator(numeric, decimal)
        self.dialect: dict[str, Any] = {
            "delimiter": self.separator,
            "quoting": csv.QUOTE_NONE if self._quotes_are_text(numeric) else csv.QUOTE_MINIMAL,
            "skipinitialspace": True,
        }

        # The first rows may be ragged, and in a wide table pandas takes long over even a few.
        reader = csv.reader(self.lines(), strict=True, **self.dialect)
        self.head: list[Row] = []
        try:
            for number, (line, cells) in enumerate(zip(skipped + top, reader, strict=False), 1):
                filled = {j: cell.strip() for j, cell in enumerate(cells) if cell.strip()}
                self.head.append(Row(number, line, filled))
        except csv.Error:
            fault = len(self.head) + 1
            raise ValueError(
                f"row {fault} has a stray quotation mark; "
                f"mend it, or pass skip_rows={fault} if it is a title"
            ) from None

    def tidy(self, line: str) -> str:
        """Drop the empty cells at the end of a line. If spaces separate cells, tabs do too."""
        line = line.replace("\t", " ") if self.separator == " " else line
        return line.rstrip(self.separator + " \t\xa0\n") + "\n"

    def lines(self) -> Iterator[str]:
        """Yield all lines, tidied. Those that are skipped come as empty."""
        self.file.seek(0)
        for i, line in enumerate(self.file):
            yield "\n" if i < self.skip else self.tidy(line)

    def read(self, start: int, decimal: str, ignored: str | None) -> Any:
        """Return the rows after the first `start` as a DataFrame, indexed by their numbers.

        Empty rows are left out, and so are the lines that equal `ignored`.
        """
        import pandas as pd

        last_column = max(j for row in self.head for j in row.cells)
        lines = ("\n" if i >= start and x == ignored else x for i, x in enumerate(self.lines()))
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                frame = pd.read_csv(
                    _LineByLine(lines),
                    **self.dialect,
                    decimal=decimal,
                    skiprows=start,
                    skip_blank_lines=False,
                    names=range(last_column + 2),  # a spare column shows a row that is too long
                    index_col=False,
                    keep_default_na=False,
                    na_values=[""],
                )
        except pd.errors.ParserError as error:
            message = re.sub(r".*fields in line (\d+).*", r"row \1 has too many cells", str(error))
            raise ValueError(message) from None
        frame.index += start + 1
        # The copy joins the columns into one array, so that a wide table is quick to work on.
        return frame.copy().dropna(how="all")

    def _quotes_are_text(self, numeric: list[str]) -> bool:
        """Whether quotation marks are part of words, such as `"Hello` among word vectors.

        An unpaired mark is either that, or the start or end of a quoted cell that spans lines.
        Such lines share one row, and so have too few cells. We therefore take the marks for text
        if every line with an unpaired one is as long as an ordinary line of `numeric`.
        """

        def length(line: str) -> int:
            return len(line.split() if self.separator == " " else line.split(self.separator))

        ordinary = [line for line in numeric if line.count('"') % 2 == 0]
        lengths = {length(line) for line in self.lines() if line.count('"') % 2}
        return bool(ordinary) and lengths == {length(self.tidy(ordinary[-1]))}


class _LineByLine(io.TextIOBase):
    """Lines in the form of a file. Given many short lines at once, pandas before 3.1 fails."""

    def __init__(self, lines: Iterator[str]) -> None:
        self.lines = lines

    def read(self, size: int | None = -1) -> str:
        return next(self.lines, "")


def _choose_separator(lines: list[str], decimal: str | None) -> str:
    """Of the separators in at least half of the lines, take the one that gives the most numbers.

    If none gives any, spaces separate the cells.
    """
    if decimal == ",":  # the commas of a line such as `1,5 2,25` separate nothing
        lines = ["" if all(map(is_number, line.split())) else line for line in lines]
    # Nor does a mark inside quotes, so a plain number or word stands in for each quoted cell.
    lines = [re.sub('"([^"]*)"', lambda x: "0" if is_number(x[1]) else "x", line) for line in lines]
    numbers = {" ": 0}
    for mark in SEPARATORS:
        if 2 * sum(mark in line for line in lines) >= len(lines):
            numbers[mark] = sum(is_number(cell) for line in lines for cell in line.split(mark))
    best = max(numbers, key=numbers.__getitem__)
    return " " if best == "\t" and _tabs_only_align(lines) else best


def _tabs_only_align(lines: list[str]) -> bool:
    """Whether rows differ in their number of tabs, or also have spaces between numbers."""
    rows = [line.split("\t") for line in lines]
    lengths = {len(row) for row in rows if any(map(is_number, row))}
    cells = (cell.split() for row in rows for cell in row)
    return len(lengths) > 1 or any(len(words) > 1 and all(map(is_number, words)) for words in cells)
