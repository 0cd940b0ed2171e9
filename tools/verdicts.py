"""Verdicts on the paper's statements, from the records of the checks."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rmtlib.replication import Erratum, Gap, Misprint, Overclaim, _records
from rmtlib.replication._records import HOLDS, STANDINGS, Record
from rmtlib.replication.statements import CLAIMS, NOT_CHECKABLE

UNCHECKABLE, FAILS, UNSETTLED, UNFINISHED = "not checkable", "FAILS", "UNSETTLED", "NOT CHECKED"
STATEMENTS, FIGURES, EXTENSIONS = "The paper's statements", "Its figures", "Our extensions"

# How the tally words each group, each flaw of a statement that holds, and each good verdict.
# A verb has its singular before the slash, and its plural after it.
GROUPS = {
    STATEMENTS: "the paper's {} statements",
    FIGURES: "its {} figures",
    EXTENSIONS: "our {} extensions",
}
FLAWS = {
    STANDINGS[Misprint.kind]: "a typo",
    STANDINGS[Erratum.kind]: "a local erratum",
    STANDINGS[Gap.kind]: "a gap that reading finds in the printed proof",
}
GOOD = {
    **dict.fromkeys([HOLDS, *FLAWS], "holds/hold"),
    "reconstructed": "is reconstructed/are reconstructed",
    STANDINGS[Overclaim.kind]: "claims too much/claim too much",
    UNCHECKABLE: "offers nothing to measure/offer nothing to measure",
}
BAD = "DOES NOT PASS/DO NOT PASS"

Check = tuple[Path, Record]  # with its notebook


class Row(NamedTuple):
    """One statement, with its checks."""

    statement: str
    group: str
    verdict: str
    checks: list[Check]


def rows(records: Mapping[Path, Sequence[Record]], unfinished: Collection[str] = ()) -> list[Row]:
    """The paper's statements in its order, then our extensions.

    `unfinished` names the statements of notebooks that stopped before their end.
    """
    checks = [(path, record) for path in sorted(records) for record in records[path]]
    table = []
    for name in dict.fromkeys([*CLAIMS, *(record.statement for _, record in checks), *unfinished]):
        own = [(path, record) for path, record in checks if record.statement == name]
        verdict = _verdict(name, [record for _, record in own], name in unfinished)
        table.append(Row(name, _group(name), verdict, own))
    return table


def _group(statement: str) -> str:
    if statement not in CLAIMS:
        return EXTENSIONS
    return FIGURES if statement.startswith("Figure ") else STATEMENTS


def _verdict(statement: str, records: Sequence[Record], unfinished: bool) -> str:
    """The verdict as a table words it, without a subject."""
    if statement in NOT_CHECKABLE:
        return UNCHECKABLE
    if any(record.outcome == _records.FAILS for record in records):
        return FAILS
    if not all(record.acceptable for record in records):
        return UNSETTLED
    held = [record for record in records if record.outcome == HOLDS]
    if unfinished or not held:
        return UNFINISHED
    return _records.standing(statement, held).removeprefix("is ")


def tally(table: Sequence[Row]) -> str:
    """The verdicts in sentences: a line for each group, and a last one for the checks."""
    lines = []
    for group, name in GROUPS.items():
        found = [row.verdict for row in table if row.group == group]
        lines.append(_sentence(name, [GOOD.get(verdict, BAD) for verdict in found]))
        if flaws := [f"{found.count(v)} with {flaw}" for v, flaw in FLAWS.items() if v in found]:
            lines[-1] += f" Those that hold include {_listed(flaws)}."
    checks = ["passes/pass" if r.acceptable else BAD for row in table for _, r in row.checks]
    return "\n".join(filter(None, [*lines, _sentence("the {} checks", checks)]))


def text(table: Sequence[Row]) -> str:
    """The table of verdicts and its tally, for a terminal."""
    width = max(len(row.statement) for row in table) + 2
    lines = []
    for group in GROUPS:
        lines += ["", f"{group:<{width}}Checks  Verdict", "-" * (width + 44)]
        lines += [
            f"{row.statement:<{width}}{len(row.checks):>6}  {row.verdict}"
            for row in table
            if row.group == group
        ]
    return "\n".join([*lines, "", tally(table)])


def _sentence(name: str, verbs: Sequence[str]) -> str:
    """Say how often each verb occurs, the commonest first; nothing if there is none."""
    whole, counts = name.format(len(verbs)), Counter(verbs).most_common()
    if len(counts) == 1:
        return f"All of {whole} {verbs[0].split('/')[1]}."
    parts = [f"{count} {verb.split('/')[count > 1]}" for verb, count in counts]
    return f"Of {whole}, {_listed(parts)}." if parts else ""


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
