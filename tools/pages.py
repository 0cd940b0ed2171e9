"""The verdicts, and the list of every check, as Markdown pages."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from rmtlib.replication._records import Record
from rmtlib.replication.statements import CLAIMS, NOT_CHECKABLE, RESTS_ON

from . import notebooks
from .displays import DISPLAYS, WITHOUT_CHECK
from .verdicts import GROUPS, Check, Row, tally

INTRODUCTION = """\
Use this page to see how each statement of the paper fared, and to reach the check behind it. The
[article](../docs/replication.md) explains the grades. The tables are made from the notebooks' own
checks; `make replicate` makes them afresh, and lists every check in `build/checks.md`."""


def markdown(table: Sequence[Row], root: Path = Path()) -> dict[str, str]:
    """The two pages by file name, with links that work from any folder beside `notebooks/`."""
    checks = [check for row in table for check in row.checks]
    links = _links(checks, root)

    verdicts = ["# The verdicts", INTRODUCTION]
    verdicts.append("\n".join(f"- {line}" for line in tally(table).splitlines()))
    for group in GROUPS:
        if cells := [_verdict(row, links) for row in table if row.group == group]:
            verdicts += [f"## {group}", _table(("Statement", "Verdict", "Main check"), cells)]
    cells = [_display(number, links) for number in DISPLAYS]
    verdicts += ["## The numbered displays", _table(("Display", "Where it is checked"), cells)]

    every = ["# Every check"]
    for row in table:
        if cells := [(links[check], *_details(check[1])) for check in row.checks]:
            every += [f"## {row.statement}", _table(("Check", "Numbers", "Outcome"), cells)]
    return {"replication.md": "\n\n".join(verdicts) + "\n", "checks.md": "\n\n".join(every) + "\n"}


def _links(checks: Sequence[Check], root: Path) -> dict[Check, str]:
    """Each check's claim, as a link to the cell of the committed notebook that prints it."""
    cells = {path: notebooks.read(root / path).cells for path in {path for path, _ in checks}}
    links = {}
    for path, record in checks:
        places = (
            f"#cell-id={cell.id}"
            for wanted in (record.line(), record.claim)  # a fresh run may print other numbers
            for cell in cells[path]
            if any(wanted in output.get("text", "") for output in cell.get("outputs", []))
        )
        links[path, record] = f"[{_escape(record.claim)}](../{path.as_posix()}{next(places, '')})"
    return links


def _verdict(row: Row, links: dict[Check, str]) -> tuple[str, ...]:
    name, verdict = row.statement, row.verdict
    statement = f"**{name}.** {_escape(CLAIMS.get(name, ''))}".strip()
    if name in RESTS_ON:
        verdict += f", through {', '.join(RESTS_ON[name])}"
    if not row.checks:
        return statement, verdict, NOT_CHECKABLE.get(name, "")
    path, main = max(row.checks, key=lambda check: (not check[1].acceptable, check[1].key))
    return statement, verdict, f"{links[path, main]}: {_escape(main.summary)}."


def _display(number: str, links: dict[Check, str]) -> tuple[str, ...]:
    found = (link for (_, record), link in links.items() if number in record.displays.split())
    return f"({number})", next(found, WITHOUT_CHECK.get(number, "NOT CHECKED"))


def _details(record: Record) -> tuple[str, str]:
    """All the numbers of a check, and its outcome with any reason or finding."""
    remark = record.reason or record.finding
    outcome = f"{record.outcome}. {remark}" if remark else record.outcome
    return _escape(record.details or record.summary), _escape(outcome)


def _table(titles: Sequence[str], cells: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in [titles, ["---"] * len(titles), *cells])


def _escape(cell: str) -> str:
    return re.sub(r"[\\|*_<$~`\[\]]", r"\\\g<0>", re.sub(r"\s+", " ", cell))
