"""The report as Markdown: a page for a referee, and an appendix of every check."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from .._records import HOLDS
from ..displays import DISPLAYS, WITHOUT_CHECK
from ..grades import FalseAsStated, Gap, Misprint, Note
from ..statements import CLAIMS, NOT_CHECKABLE, READ_WITH
from .report import EXTENSIONS, FIGURES, STATEMENTS, Check, Row, label, tally

_OPENING = """\
# Replication report

Benigni and Péché, *Eigenvalue distribution of some nonlinear models of random matrices*
(arXiv 1904.03090). We read a scan of one arXiv version, without its pictures, so a point below may
be the scan's, or be mended in the journal. This page is generated from the notebooks' checks."""

_GRADES = """\
## The grades

A statement **holds** if all its checks do, which is exact or numerical evidence and not a proof.
It has a **misprint or convention** if the text must be read differently, and a **gap in its proof**
if a step does not go through although the result appears to be true. It is **false as stated** if
we have a counterexample that meets its printed hypotheses; the repair is then marked as proved,
checked exactly on cases, or only simulated. A statement takes the worst grade of any of its parts.
Only **not checkable** is declared rather than computed. An appendix lists
[every check](checks.md)."""

_EVERY_CHECK = """\
# Every check

The appendix of the [replication report](replication.md), generated from the notebooks."""


def markdown(table: Sequence[Row], folder: Path) -> dict[str, str]:
    """The pages by file name, with links that work from `folder`."""
    writer = _Writer(table, folder)
    return {"replication.md": _page(writer.report()), "checks.md": _page(writer.appendix())}


def checks_of_display(table: Sequence[Row], number: str) -> list[Check]:
    """The checks that test one of the paper's numbered displays."""
    return [
        (path, record)
        for row in table
        for path, record in row.checks
        if number in record.displays.split() and record.outcome == HOLDS
    ]


class _Writer:
    """Each method gives blocks of Markdown."""

    def __init__(self, table: Sequence[Row], folder: Path) -> None:
        self.table, self.folder = table, folder

    def report(self) -> list[str]:
        return [
            _OPENING,
            _bullets(tally(self.table).splitlines()),
            "**False as stated**",
            self._in_a_sentence(FalseAsStated.kind),
            "**Gaps in a proof**",
            self._in_a_sentence(Gap.kind),
            _GRADES,
            "## Statement by statement",
            self._verdicts(STATEMENTS),
            "## Counterexamples and repairs",
            *self._in_full(FalseAsStated.kind),
            "## Gaps and repairs",
            *self._in_full(Gap.kind),
            "## Misprints and conventions",
            self._findings(Misprint.kind, "The reading that works"),
            "## Notes",
            "These correct nothing.",
            self._findings(Note.kind, "Note"),
            "## The figures",
            "We have not seen the paper's pictures. Ours are reconstructed from their captions.",
            self._verdicts(FIGURES),
            "## The numbered displays",
            _table(("Display", "Where it goes"), map(self._display, DISPLAYS)),
            "## Our extensions",
            "The paper does not make these claims. Unless classical, they are derived and "
            "simulated, not proved.",
            self._verdicts(EXTENSIONS),
        ]

    def appendix(self) -> list[str]:
        blocks = [_EVERY_CHECK]
        for row in self.table:
            if row.checks:
                cells = [(self._evidence(check), check[1].outcome) for check in row.checks]
                blocks += [f"## {row.statement}", _table(("Check", "Outcome"), cells)]
        return blocks

    def _graded(self, kind: str) -> list[tuple[str, list[Check]]]:
        return [(row.statement, checks) for row in self.table for checks in row.findings(kind)]

    def _in_a_sentence(self, kind: str) -> str:
        return _bullets(
            f"[{name}](#{slug(name)}): {_escape(checks[0][1].correction)}"
            for name, checks in self._graded(kind)
        )

    def _in_full(self, kind: str) -> list[str]:
        blocks = []
        for name, checks in self._graded(kind):
            record = checks[0][1]
            blocks += [f"### {name}"] * (f"### {name}" not in blocks)
            blocks += [_escape(record.correction), _bullets(map(self._evidence, checks))]
            blocks.append(_escape(record.remedy))
        return blocks

    def _findings(self, kind: str, title: str) -> str:
        cells = [
            (name, _escape(checks[0][1].correction), "<br>".join(map(self._evidence, checks)))
            for name, checks in self._graded(kind)
        ]
        return _table(("Place", title, "What shows it"), cells)

    def _verdicts(self, group: str) -> str:
        titles = ("Statement", "Verdict", "The check that carries it")
        return _table(titles, (self._verdict(row) for row in self.table if row.group == group))

    def _verdict(self, row: Row) -> tuple[str, str, str]:
        statement = f"**{row.statement}**"
        if row.statement in CLAIMS:
            statement += f": {_escape(CLAIMS[row.statement])}"
        verdict = f"**{label(row.verdict)}**"
        if other := READ_WITH.get(row.statement):
            verdict += f"; read it with the correction of [{other}](#misprints-and-conventions)"
        if not row.headline:
            return statement, verdict, _escape(NOT_CHECKABLE.get(row.statement, "–"))
        # A flaw in one part must not hide the check of the statement's main claim.
        key = [check for check in row.checks if check[1].key and check != row.headline]
        return statement, verdict, "<br>".join(map(self._evidence, [row.headline, *key]))

    def _display(self, number: str) -> tuple[str, str]:
        if checks := checks_of_display(self.table, number):
            first = max(checks, key=lambda check: check[1].key)
            return f"({number})", f"{first[1].statement}: {self._link(first)}"
        return f"({number})", _escape(WITHOUT_CHECK.get(number, "NOT CHECKED"))

    def _evidence(self, check: Check) -> str:
        record = check[1]
        why = f"; {record.withheld}: {record.reason}" if record.withheld else ""
        return f"{self._link(check)}: {_escape(record.comparison() + why)}"

    def _link(self, check: Check) -> str:
        path, record = check
        anchor = f"#{quote(record.section.replace(' ', '-'))}" if record.section else ""
        return f"[{_escape(record.claim)}]({os.path.relpath(path, self.folder)}{anchor})"


def _page(blocks: Iterable[str]) -> str:
    return "\n\n".join(blocks) + "\n"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items) or "None."


def _table(titles: Sequence[str], cells: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in [titles, ["---"] * len(titles), *cells])


def slug(heading: str) -> str:
    """The anchor of a heading in a Markdown page."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _escape(cell: str) -> str:
    return re.sub(r"[\\|*_<$~`\[\]]", r"\\\g<0>", " ".join(cell.split()))
