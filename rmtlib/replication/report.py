"""Verdicts on the paper's statements, from the records of the checks."""

import os
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .checks import Record
from .statements import CLAIMS, NOT_CHECKABLE

HOLDS, CORRECTED, UNCHECKABLE = "holds", "holds with a correction", "not checkable"
FAILS, UNFINISHED = "FAILS", "NOT CHECKED"

_INTRODUCTION = """\
# Replication report

Benigni and Péché, *Eigenvalue distribution of some nonlinear models of random matrices*
(arXiv 1904.03090), statement by statement. This page is generated from the notebooks' checks.

A statement **holds** if all its checks pass. That is numerical or exact evidence at the sizes in
the notebook, not a proof. It **holds with a correction** if a check shows that the printed text
must be read differently. We read one arXiv version, and the journal's may have mended some of these
points. Only **not checkable** is declared rather than computed. The figures are reconstructed from
their captions.

Each row gives the statement's first check; the rest are under "Every check", at the end.
"""


@dataclass(frozen=True)
class Row:
    """One statement, with its checks and the notebook of each."""

    statement: str
    checks: list[tuple[Path, Record]]
    unfinished: bool = False

    @property
    def verdict(self) -> str:
        if self.statement in NOT_CHECKABLE:
            return UNCHECKABLE
        if not all(record.passed for _, record in self.checks):
            return FAILS
        if self.unfinished or not self.checks:
            return UNFINISHED
        return CORRECTED if self.corrections else HOLDS

    @property
    def corrections(self) -> list[str]:
        return list(dict.fromkeys(r.correction for _, r in self.checks if r.correction))

    @property
    def headline(self) -> Record | None:
        """The first failure, or else the first check."""
        return min((r for _, r in self.checks), key=lambda r: r.passed, default=None)

    @property
    def extension(self) -> bool:
        return self.statement not in CLAIMS


def rows(records: Mapping[Path, Sequence[Record]], unfinished: Collection[str] = ()) -> list[Row]:
    """The paper's statements in its order, then our extensions.

    `unfinished` names the statements of notebooks that stopped before their end.
    """
    checks = [(path, record) for path in sorted(records) for record in records[path]]
    names = dict.fromkeys([*CLAIMS, *(record.statement for _, record in checks), *unfinished])
    table = []
    for name in names:
        own = re.sub(r"\W+", "_", name.lower())  # The statement's own notebook comes first.
        found = [(path, record) for path, record in checks if record.statement == name]
        found.sort(key=lambda check: not check[0].stem.startswith(own))
        table.append(Row(name, found, name in unfinished))
    return table


def tally(table: Sequence[Row]) -> str:
    """How many statements have each verdict."""
    lines = []
    for title, extension in (("The paper's statements", False), ("Our extensions", True)):
        part = [row for row in table if row.extension == extension]
        counts = Counter(row.verdict for row in part)
        order = (HOLDS, CORRECTED, UNCHECKABLE, FAILS, UNFINISHED)
        verdicts = "; ".join(f"{name}: {counts[name]}" for name in order if counts[name])
        if part:
            lines.append(f"{title} ({sum(len(row.checks) for row in part)} checks) – {verdicts}.")
    return "\n".join(lines)


def text(table: Sequence[Row]) -> str:
    """The table of verdicts, for a terminal."""
    width = max(len(row.statement) for row in table) + 2
    lines = []
    for title, extension in (("The paper", False), ("Our extensions", True)):
        lines += ["", f"{title:<{width}}Checks  Verdict", "-" * (width + 31)]
        lines += [
            f"{row.statement:<{width}}{len(row.checks):>6}  {row.verdict}"
            for row in table
            if row.extension == extension
        ]
    return "\n".join([*lines, "", tally(table)])


def markdown(table: Sequence[Row], folder: Path) -> str:
    """The full report, with links that work from `folder`."""
    columns = ("Predicted", "Measured", "Tolerance")
    summary = ("Statement", "Claim", *columns, "Notebook", "Verdict")
    lines = [_INTRODUCTION, *(f"- {line}" for line in tally(table).splitlines())]
    lines += ["", "## The paper's claims", "", *_head(summary)]
    lines += [_summary(row, folder) for row in table if not row.extension]

    lines += ["", "## Corrections", ""]
    lines += _head(("Statement", "Reading that works", "Evidence", "Notebook"))
    for row in table:
        for note in row.corrections:
            shown = [(path, r) for path, r in row.checks if r.correction == note]
            evidence = "<br>".join(_escape(f"{r.claim}: {r.comparison()}") for _, r in shown)
            lines.append(_line(row.statement, _escape(note), evidence, _links(shown, folder)))

    lines += ["", "## Our extensions", ""]
    lines += ["The paper does not make these claims. They are derived and simulated, not proved."]
    lines += ["", *_head(summary), *(_summary(row, folder) for row in table if row.extension)]

    lines += ["", "## Every check"]
    for row in table:
        if row.checks:
            lines += ["", f"### {row.statement}", "", f"From {_links(row.checks, folder)}.", ""]
            lines += _head(("Check", *columns, "Result"))
            for _, r in row.checks:
                lines.append(_line(_escape(r.claim), *_values(r), "passes" if r.passed else FAILS))
    return "\n".join(lines) + "\n"


def _summary(row: Row, folder: Path) -> str:
    claim = [_escape(CLAIMS[row.statement])] if not row.extension else []
    if first := row.headline:
        claim.append(f"*Check:* {_escape(first.claim)}")
    reasons = [NOT_CHECKABLE[row.statement]] if row.verdict == UNCHECKABLE else row.corrections
    verdict = "<br>".join([f"**{row.verdict}**", *map(_escape, reasons)])
    values = _values(first) if first else ["–"] * 3
    return _line(row.statement, "<br>".join(claim), *values, _links(row.checks, folder), verdict)


def _values(record: Record) -> list[str]:
    return [_escape(x) for x in (record.predicted, record.measured, record.tolerance or "a bound")]


def _links(checks: Sequence[tuple[Path, Record]], folder: Path) -> str:
    # The row names the statement already, so lemma_3_6_cycle is shown as "cycle".
    names = {p: re.sub(r"^[a-z]+(_\d+)+_", "", p.stem).replace("_", " ") for p, _ in checks}
    return ", ".join(f"[{name}]({os.path.relpath(p, folder)})" for p, name in names.items()) or "–"


def _head(titles: Sequence[str]) -> list[str]:
    return [_line(*titles), "|" + "---|" * len(titles)]


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _escape(cell: str) -> str:
    return re.sub(r"[\\|*_<$~`]|\](?=\()", r"\\\g<0>", " ".join(cell.split()))
