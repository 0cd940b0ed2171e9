import re
from pathlib import Path

import pytest
from helpers import ROOT

from rmtlib.replication._records import Record
from rmtlib.replication._runner import pages, report
from rmtlib.replication._runner.commands import committed_rows
from rmtlib.replication.displays import DISPLAYS, WITHOUT_CHECK

NUMBERED = [
    *(f"Theorem {n}" for n in ("2.2", "2.3", "2.6", "3.5", "5.3")),
    *(f"Lemma {n}" for n in ("3.6", "3.7", "3.9", "3.10", "5.1", "5.2")),
    *(f"Remark {n}" for n in ("2.1", "2.4", "2.5", "2.7", "3.2", "3.3", "3.8")),
    *(f"Figure {n}" for n in range(1, 20)),
]


@pytest.fixture(scope="module")
def committed():
    return committed_rows(ROOT)


def test_every_statement_and_figure_of_the_paper_has_a_row_and_a_verdict(committed):
    verdicts = {row.statement: row.verdict for row in committed}
    assert set(NUMBERED) <= set(verdicts)
    assert [name for name, verdict in verdicts.items() if verdict not in report.GOOD] == []


def test_one_check_carries_each_statement(committed):
    keys = {row.statement: sum(r.key for _, r in row.checks) for row in committed if row.checks}
    assert {name: count for name, count in keys.items() if count != 1} == {}


def test_each_display_has_a_check_or_else_a_reason(committed):
    claimed = {n for row in committed for _, r in row.checks for n in r.displays.split()}
    checked = {number for number in claimed if pages.checks_of_display(committed, number)}
    assert len(DISPLAYS) == 46
    assert sorted([*checked, *WITHOUT_CHECK]) == sorted(DISPLAYS)


def test_the_committed_report_is_that_of_the_committed_notebooks(committed):
    for name, text in pages.markdown(committed, ROOT / "docs").items():
        assert (ROOT / "docs" / name).read_text("utf-8") == text, "run make accept"


def test_the_readme_gives_the_reports_counts_and_names_what_is_false(committed):
    readme = (ROOT / "README.md").read_text("utf-8")
    false = [row.statement for row in committed if row.verdict == "is false as stated"]
    assert [x for x in [*report.tally(committed).splitlines(), *false] if x not in readme] == []


def record(statement="Lemma 3.6", claim="c", passed=True, **more):
    return Record(statement, claim, "1.5", "2.5", "within 1%", passed, **more)


MISPRINT = record(claim="misprint", correction="read q")
GAP = record(claim="gap", correction="a step", grade="Gap", remedy="Repair: none")
FALSE = record(claim="false", correction="see x³", grade="False as stated", remedy="Repair: k²")


@pytest.mark.parametrize(
    ("records", "unfinished", "verdict", "headline"),
    [
        ([record(), record(claim="key", key=True)], [], "holds", "key"),
        ([record(), record(correction="by the way", grade="Note")], [], "holds", "c"),
        ([record(key=True), MISPRINT], [], "holds, with a misprint or convention", "misprint"),
        ([MISPRINT, GAP], [], "holds, with a gap in its proof", "gap"),
        ([MISPRINT, FALSE, GAP], [], "is false as stated", "false"),
        ([FALSE, record(passed=False)], ["Lemma 3.6"], report.FAILS, "c"),
        ([MISPRINT, record(withheld="inconclusive")], [], report.UNSETTLED, "c"),
        ([record(withheld="outside the hypotheses", on_purpose=True)], [], report.UNFINISHED, "c"),
        ([record()], ["Lemma 3.6"], report.UNFINISHED, "c"),
    ],
)
def test_verdicts_come_from_the_checks(records, unfinished, verdict, headline):
    rows = report.rows({Path("a.ipynb"): records}, unfinished)
    (row,) = (row for row in rows if row.statement == "Lemma 3.6")
    assert (row.verdict, row.headline[1].claim) == (verdict, headline)


def page(*records):
    rows = report.rows({Path("notebooks/a.ipynb"): records})
    return pages.markdown(rows, Path("docs"))["replication.md"]


def test_a_row_links_to_its_section_and_extensions_stand_apart():
    failure = record(claim="|x| of Y*Y", passed=False, section="One cycle (odd)")
    paper, ours = page(record(), failure, record("Ours", extension=True)).split("## Our extensions")
    (line,) = re.findall(r"^\| \*\*Lemma 3\.6.*", paper, re.MULTILINE)
    assert r"**FAILS** | [\|x\| of Y\*Y](../notebooks/a.ipynb#One-cycle-%28odd%29)" in line
    assert "**Ours**" in ours
    assert "**Ours**" not in paper


def test_the_first_screen_has_what_is_false_and_the_gaps_but_no_misprint():
    first = page(MISPRINT, GAP, FALSE).split("\n## ")[0]
    assert first.index("false as stated: 1") < first.index("see x³") < first.index("a step")
    assert "read q" not in first
