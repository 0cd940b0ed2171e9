"""Decide which columns are features, which are targets, and which are left out."""

import re

import numpy as np

from ._header import LABEL_NAME

_UNNAMED = re.compile(r"(Unnamed: 0(\.\d+)*)?")  # pandas' index, also when it is saved again
_INDEX_NAME = re.compile(r"(?i)(.*[ _.])?(id|idx|index)|unnamed: \d+|row([ _.]?names?)?|no\.?")


class Columns:
    """The part that each column plays. Columns are counted from 0, except in the user's options.

    `names` has every column of the table, but not the empty ones beside it. `indexed`, `drop` and
    `target` are the options ``index_column``, ``drop_columns`` and ``target``.
    """

    def __init__(
        self, names: dict[int, str], indexed: bool | None, drop: list, target: list
    ) -> None:
        self.names, self.first = names, min(names)
        self.dropped = [j for key in drop for j in self._find("drop_columns", key)]
        self.targets = [j for key in target for j in self._find("target", key)]
        left_out = {*self.dropped, *self.targets}
        if indexed:
            left_out.add(self.first)
        named = [j for j in names if not _UNNAMED.fullmatch(names[j])]
        if named and indexed is not False:  # the columns before the first name are an index
            left_out.update(range(named[0]))
        self.features = [j for j in names if j not in left_out]
        if not self.features:
            raise ValueError("no column is left; check index_column, drop_columns and target")

    def name(self, j: int) -> str:
        return self.names.get(j) or f"column {j + 1}"

    def place(self, j: int) -> str:
        return f"column {j + 1}" + (f" ({self.names[j]!r})" if self.names.get(j) else "")

    def without(self, *columns: int) -> str:
        """Return the option that leaves out these columns too."""
        keys = [self.names.get(j) or j + 1 for j in sorted({*self.dropped, *columns})]
        return f"drop_columns={keys}"

    def refuse_labels(self) -> None:
        """Raise at a feature that is named like a label."""
        for j in self.features:
            if LABEL_NAME.fullmatch(self.names[j]):
                keep = "rename it" if self.dropped else "pass drop_columns=[]"
                raise ValueError(
                    f"{self.place(j)} is named like a label; "
                    f"pass {self.without(j)} or make it the target; to keep it, {keep}"
                )

    def refuse_indices(self, samples: np.ndarray) -> None:
        """Raise at a feature that could be an index."""
        steps_of_one = np.count_nonzero(samples[1:] == samples[:-1] + 1, axis=0)
        for j, steps in zip(self.features, steps_of_one, strict=True):
            counts = steps >= max(3, 0.7 * (len(samples) - 1))  # it may skip rows, or restart
            shuffled = j == self.first and _starts_with_identifiers(samples)
            if counts or shuffled or _INDEX_NAME.fullmatch(self.names[j]):
                drop = "index_column=True" if j == self.first else self.without(j)
                raise ValueError(
                    f"{self.place(j)} could be an index; "
                    f"pass {drop} to leave it out, or index_column=False to keep it"
                )

    def _find(self, option: str, key: str | int) -> list[int]:
        """Return the columns of this number or name, or else of this name in another case."""
        names, count = self.names, max(self.names) + 1
        # Column j is number j + 1 from the left, and j - count from the right. True is no number.
        by_place = [j for j in range(count) if key in (j + 1, j - count) and key is not True]
        by_name = [j for j in names if names[j] == str(key)]
        if by_place and by_name and by_place != by_name:
            raise ValueError(
                f"{option}={key} is ambiguous; pass '{key}' in quotes for the name, "
                f"or {by_place[0] - count} for {self.place(by_place[0])}"
            )
        found = by_place or by_name or [j for j in names if names[j].lower() == str(key).lower()]
        if not found:
            known = [name for name in names.values() if name][:20]
            raise ValueError(f"{option} holds {key!r}, not 1 to {count} or a name among {known}")
        return found


def _starts_with_identifiers(samples: np.ndarray) -> bool:
    """Whether the first column holds distinct whole numbers, and too many of them for chance.

    Beside fractions, four are enough. In a table of whole numbers it takes more than 30.
    """
    column, has_fractions = samples[:, 0], (samples[:30] % 1).any()
    distinct = not (column % 1).any() and len(set(column)) == len(column)
    return distinct and len(column) > (3 if has_fractions else 30)
