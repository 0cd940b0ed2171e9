"""`load_samples`: its options, its limit, and the choice of a reader."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...validation import integer, one_of, require_memory
from ._body import read_body
from ._columns import Columns
from ._header import find_table
from ._text import Text
from .arrays import as_samples
from .summary import describe_table

MAX_TEXT_BYTES = 10**9  # a cell takes 2 bytes of text or more, so at most 4 GB of numbers


def load_samples(
    path: str | os.PathLike[str],
    *,
    header: bool | None = None,
    index_column: bool | None = None,
    skip_rows: int = 0,
    drop_columns: str | int | Sequence[str | int] | None = None,
    decimal: str | None = None,
    target: str | int | Sequence[str | int] | None = None,
    separator: str | None = None,
    show: bool = False,
) -> Any:
    """Read a matrix of floats, with one row a sample, from a text file or a .npy file.

    pandas reads the cells of a text file. These rules find the table among them, whichever options
    you pass. Where they leave a doubt, the message names the option that settles it. Rows and
    columns are counted from 1, as in a spreadsheet.

    1. The table starts at the first row that holds a number. A row above it that names the
       columns is the header. Other rows above it, empty rows and empty columns are left out, and
       so is the header when it comes again.
    2. Without a header, that first row is in doubt if it has a name or a gap among its numbers, if
       its numbers are in order, or if they are whole numbers over fractions.
    3. Leading columns that the header leaves unnamed are an index, and are left out. A column is
       in doubt if it is named like an index or a label, if it counts the rows, or if it comes
       first and holds distinct whole numbers.
    4. Every other cell must be a finite number. True and False are 1 and 0.

    Parameters
    ----------
    path : str or path
        A .npy file without pickles, or UTF-8 text of any suffix, up to 1 GB and a million columns.
    header : bool, optional
        Whether the first row of the table names the columns. It is needed if the names are numbers.
    index_column : bool, optional
        Whether the first column names or numbers the samples. False also keeps every other column
        that looks like an index.
    skip_rows : int
        How many rows to ignore at the top of the file.
    drop_columns : str, int or list of them, optional
        The names or numbers of the columns that are not features; -1 is the last. ``[]`` keeps a
        column that is called "label", "target" or "class".
    decimal : {".", ","}, optional
        The decimal mark. It is needed if a comma could also separate thousands or cells.
    target : str, int or list of them, optional
        The names or numbers of columns to return apart from the features. The classes of a column
        of text are put in the alphabet's order, ignoring case. Two classes become 0 and 1. Three
        or more become a column each, which is 1 for the samples of that class.
    separator : str, optional
        The character between cells; " " stands for any run of spaces and tabs. By default it is
        whichever of a tab, a semicolon, a bar and a comma gives the most numbers, or else spaces.
    show : bool
        Whether to print what was read: the shape, and each column's name and range.

    Returns
    -------
    samples : ndarray
        One row a sample, and one column a feature.
    targets : ndarray
        Only if `target` is given. It is a matrix for a list or for three or more classes, and
        otherwise a vector.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "flats.csv")
    ...     _ = path.write_text("area;rooms;price\\n41,5;2;180\\n77,0;3;295\\n")
    ...     samples, prices = load_samples(path, target="price")
    >>> samples.tolist(), prices.tolist()
    ([[41.5, 2.0], [77.0, 3.0]], [180.0, 295.0])
    """
    file = Path(path).expanduser().absolute()  # so that a missing file shows its folder
    skip_rows = integer("skip_rows", skip_rows, least=0)
    if not all(isinstance(option, bool | None) for option in (header, index_column)):
        raise ValueError("header and index_column must each be True, False or None")
    one_of("decimal", decimal, (".", ",", None))
    separator = "\t" if separator == r"\t" else separator  # as it arrives from a command line
    if separator is not None and not (isinstance(separator, str) and len(separator) == 1):
        raise ValueError(
            f"separator must be one character, such as ';' or a tab, not {separator!r}"
        )
    drop, wanted = _keys(drop_columns), _keys(target)

    try:
        if file.suffix.lower() == ".npy":
            require_memory("reading it", 3 * file.stat().st_size)
            stored = np.lib.format.open_memmap(file, "r")  # which takes no pickle
            array = as_samples(stored[skip_rows + bool(header) :])
            columns = Columns(dict.fromkeys(range(array.shape[1]), ""), index_column, drop, wanted)
            samples = array[:, columns.features]
            targets = [(columns.name(j), array[:, j]) for j in columns.targets]
        elif (size := file.stat().st_size) > MAX_TEXT_BYTES:
            raise ValueError(f"it has {size / 1e9:.2f} GB and the limit for text is 1 GB; use .npy")
        else:
            # Numbers are ASCII, so a byte of another encoding can only spoil a name.
            with file.open(encoding="utf-8-sig", errors="replace") as stream:
                text = Text(stream, skip_rows, separator, decimal)
                start, names = find_table(text.head, header, index_column)
                columns = Columns(names, index_column, drop, wanted)
                if drop or drop_columns is None:  # an empty list says that labels are features
                    columns.refuse_labels()
                samples, targets = read_body(text, start, columns, decimal, header)
            if index_column is not False:
                columns.refuse_indices(samples)
    except ValueError as error:
        raise ValueError(f"{path}: {str(error).strip()}") from None

    if show:
        print(describe_table(samples, [columns.name(j) for j in columns.features]))
    if target is None:
        return samples
    no_columns = samples[:, :0]  # the answer to an empty list
    matrix = np.column_stack([no_columns, *(values for _, values in targets)])
    if show and targets:
        print(describe_table(matrix, [name for name, _ in targets], "target"))
    return samples, matrix[:, 0] if np.isscalar(target) and len(targets) == 1 else matrix


def _keys(columns: Any) -> list[str | int]:
    """The names and numbers in an option that takes one or several."""
    return [] if columns is None else np.ravel(np.array(columns, dtype=object)).tolist()
