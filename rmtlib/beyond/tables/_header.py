"""Find the table among the first rows of a file: where it starts, and its columns' names."""

import re
from collections import Counter

import numpy as np

from ._text import COMMENT, SEPARATORS, Row, is_number, to_number

LABEL_NAME = re.compile(r"(?i)(class[ _])?labels?|target|class")
_ALL_QUOTED = re.compile(r'("[^",]*"\W?)+\s*')  # as R writes names, even if they are numbers

Layout = tuple[int, dict[int, str]]  # how many rows stand over the samples; the names, by column


def find_table(head: list[Row], header: bool | None, indexed: bool | None) -> Layout:
    """Return where the samples start, and the name of every column, which may be empty."""
    rows = _rows_with_numbers(head)
    filled = Counter(j for row in rows for j in row.cells)
    columns = sorted(j for j in filled if 2 * filled[j] >= len(rows))

    # First suppose that the first row with numbers is a sample, and look for a header above it.
    first, second = rows[0], rows[min(1, len(rows) - 1)]
    above = [row for row in head if row.cells and row.number < first.number]
    start, names = _header_among(above, first, columns, indexed)

    # Then ask whether that row holds names itself. Under a header it can be only the second level
    # of pandas' names: then the first level repeats a name, or both leave a gap over the index.
    cells, below = ([row.cells.get(j, "") for j in columns] for row in (first, second))
    two_levels = len(set(names.values())) < len(names) or not (cells[0] or columns[0] in names)
    if header is not False and (two_levels or not names):
        doubt = _doubt(cells, below)
        if doubt and not header and not _is_from_pandas(cells, below):
            raise ValueError(
                f"row {first.number} ({', '.join(cells[:4])}, …) {doubt}; pass header=True if it "
                f"is the header, skip_rows={first.number} if it is a title, or header=False if it "
                "is a sample"
            )
        if doubt or (header and not above):
            start, names = first.number, first.cells
        elif header and not names:
            raise ValueError(
                f"row {first.number} looks like a sample; pass header=False if it is one, "
                f"or skip_rows={start} if it is the header"
            )
    return start, {j: names.get(j, "") for j in sorted({*columns, *names})}


def _rows_with_numbers(head: list[Row]) -> list[Row]:
    """Return the rows that hold a number, except comments and a header that R has quoted."""
    rows = [r for r in head if any(map(is_number, r.cells.values())) and not COMMENT.match(r.line)]
    if not rows:
        raise ValueError("there is no row of numbers at the top; pass separator or skip_rows")
    top, bottom = rows[0].line, rows[-1].line
    return rows[1:] if _ALL_QUOTED.fullmatch(top) and top.count('"') > bottom.count('"') else rows


def _header_among(above: list[Row], first: Row, columns: list[int], indexed: bool | None) -> Layout:
    """Look for a header among the rows `above` the `first` sample. The others are titles."""
    start = first.number - 1
    if not above:
        return start, {}
    _, line, cells = above[-1]

    if COMMENT.match(line):  # `np.savetxt` does not care how these names are separated
        for words in (re.split(f"[{SEPARATORS}]", line.strip("#% \n")), line.split()[1:]):
            if len(words) == len(columns):
                return start, dict(zip(columns, map(str.strip, words), strict=True))
        return start, {}

    # R writes no cell over its index, and between spaces pandas writes only a space. Each name
    # then stands one column too far to the left.
    pandas_index = line.startswith(" ") and first.cells.get(0) == "0"
    if list(cells) == columns[:-1] and (indexed or pandas_index or _ALL_QUOTED.fullmatch(line)):
        return start, {j + 1: name for j, name in cells.items()}

    # Any other header names the last column, and has two names unless the table is too narrow.
    # Of several such rows, take the first of those whose filled cells fit the columns best.
    fewest = min(2, len(columns) - 1)
    fitting = [row for row in above if columns[-1] in row.cells and len(row.cells) >= fewest]
    if not fitting:
        return start, {}
    best = min(fitting, key=lambda row: len(row.cells.keys() ^ columns))
    return best.number, best.cells


def _doubt(cells: list[str], below: list[str]) -> str:
    """Return the reason why a row with numbers could hold names, given the row `below` it."""
    values, values_below = np.vectorize(to_number)([cells, below])
    numeric = np.isfinite(values)
    word_over_number = np.isfinite(values_below[~numeric]).any()
    if word_over_number or not cells[0] or any(map(LABEL_NAME.fullmatch, cells)):
        return "has a name or a gap among its numbers"
    if _is_in_order(values[numeric]):
        return "has its numbers in order"
    if not re.search("[.,]", "".join(cells)) and np.mean(values_below[numeric] % 1 > 0) > 0.5:
        return "has whole numbers over fractions"
    return ""


def _is_in_order(values: np.ndarray) -> bool:
    """Whether the numbers count from 0 or 1, go in equal steps, or rise or fall eight in a row."""
    if len(values) < 3:
        return values.tolist() in ([0, 1], [1, 2])
    steps = np.diff(values)
    one_way = all(steps > 0) or all(steps < 0)
    return one_way and (len(values) >= 8 or np.allclose(steps, steps[0], atol=0))


def _is_from_pandas(cells: list[str], below: list[str]) -> bool:
    """Whether a row in doubt is surely a header that pandas wrote.

    It is if it counts 0, 1, 2, … beside an index or a label, or leaves a gap over the index 0.
    """
    numbers = list(filter(is_number, cells))
    counts = numbers == list(map(str, range(len(numbers))))
    if below[0] and not cells[0]:
        return counts or below[0] == "0"
    return counts and any(map(LABEL_NAME.fullmatch, cells))
