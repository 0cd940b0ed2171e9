import re
from pathlib import Path

import pytest
from helpers import ROOT

from rmtlib.replication import report
from rmtlib.replication.checks import Record
from rmtlib.replication.commands import committed_rows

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
    good = (report.HOLDS, report.CORRECTED, report.UNCHECKABLE)
    assert [name for name, verdict in verdicts.items() if verdict not in good] == []


def test_the_committed_report_is_that_of_the_committed_notebooks(committed):
    text = (ROOT / "docs" / "replication.md").read_text("utf-8")
    assert text == report.markdown(committed, ROOT / "docs"), "run make accept"


def test_the_readme_gives_the_reports_counts(committed):
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [line for line in report.tally(committed).splitlines() if line not in readme] == []


def record(statement="Lemma 3.6", claim="c", passed=True, **more):
    return Record(statement, claim, "1.5", "2.5", "within 1%", passed, **more)


@pytest.mark.parametrize(
    ("records", "unfinished", "verdict"),
    [
        ([record()], [], report.HOLDS),
        ([record(), record(correction="read q")], [], report.CORRECTED),
        ([record(correction="read q"), record(passed=False)], ["Lemma 3.6"], report.FAILS),
        ([record()], ["Lemma 3.6"], report.UNFINISHED),
        ([], [], report.UNFINISHED),
    ],
)
def test_verdicts_come_from_the_checks(records, unfinished, verdict):
    rows = report.rows({Path("a.ipynb"): records}, unfinished)
    assert {row.statement: row.verdict for row in rows}["Lemma 3.6"] == verdict


def test_a_row_shows_the_failure_and_extensions_stand_apart():
    records = [record(), record(claim="|x| of Y*Y", passed=False), record("Ours", extension=True)]
    rows = report.rows({Path("notebooks/a.ipynb"): records})
    paper, ours = report.markdown(rows, Path("docs")).split("## Our extensions")
    (line,) = re.findall(r"^\| Lemma 3\.6 .*", paper, re.MULTILINE)
    assert line.endswith(
        r"\|x\| of Y\*Y | 2.5 | 1.5 | within 1% | [a](../notebooks/a.ipynb) | **FAILS** |"
    )
    assert "| Ours |" in ours
    assert "| Ours |" not in paper
