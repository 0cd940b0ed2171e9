"""One check as data: what a notebook prints, stores in its metadata, and hands to the report."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from .grades import Erratum, Gap, Misprint, Overclaim
from .statements import RESTS_ON

RECORDS = "RMTLIB_RECORDS"  # the variable that names Make's file of records

HOLDS, INCONCLUSIVE, OUTSIDE, FAILS = "holds", "inconclusive", "outside the hypotheses", "fails"
SIGNS = {HOLDS: "✓", INCONCLUSIVE: "?", OUTSIDE: "○", FAILS: "✗"}

RECONSTRUCTED = "is reconstructed"
# What a statement is called when all its checks hold, by its worst grade.
STANDINGS = {
    Overclaim.kind: "claims too much",
    Gap.kind: "holds; reading finds a gap in its printed proof",
    Erratum.kind: "holds, with a local erratum",
    Misprint.kind: "holds, with a typo",
}


@dataclass(frozen=True)
class Record:
    """One check. Numbers are kept as the text that was printed."""

    statement: str
    claim: str
    summary: str  # the two numbers to compare, as the notebook prints them
    details: str = ""  # all the numbers and the tolerance, if the summary leaves some out
    passed: bool = False
    extension: bool = False
    withheld: str = ""  # INCONCLUSIVE or OUTSIDE, which overrules `passed`
    reason: str = ""  # the advice, or the hypothesis
    on_purpose: bool = False
    grade: str = ""  # its kind
    finding: str = ""  # the grade in words, with any repair on a second line
    key: bool = False
    displays: str = ""
    distance: float | None = None  # the KS distance, if a spectrum was judged

    @property
    def outcome(self) -> str:
        return self.withheld or (HOLDS if self.passed else FAILS)

    @property
    def acceptable(self) -> bool:
        """Whether a notebook may end like this at its committed parameters."""
        return self.outcome == HOLDS or self.on_purpose

    def line(self) -> str:
        return f"{SIGNS[self.outcome]} {self.claim}: {self.summary}."

    def printed(self) -> str:
        """The line, and under it why the verdict is withheld, or else what the check shows."""
        remark = self.finding if self.passed else ""
        if self.withheld:
            remark = f"{self.withheld.capitalize()}: {self.reason}"
        return "\n  ".join([self.line(), *remark.splitlines()])

    def complaint(self) -> str:
        why = f" – {self.withheld}: {self.reason}" if self.withheld else ""
        return f"{self.statement}: {self.claim}: {self.summary}{why}"

    def log(self) -> None:
        """Hand the record to Make, if it is running the notebook."""
        if path := os.environ.get(RECORDS):
            with open(path, "a", encoding="utf-8") as file:
                print(json.dumps(asdict(self)), file=file)


def standing(statement: str, records: Sequence[Record]) -> str:
    """What to call a statement whose checks hold."""
    if statement.startswith("Figure "):
        return RECONSTRUCTED
    kinds = {record.grade for record in records} | ({Gap.kind} if statement in RESTS_ON else set())
    return next((words for kind, words in STANDINGS.items() if kind in kinds), HOLDS)
