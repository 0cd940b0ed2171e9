"""From the notebooks' records to the verdicts, and the pages in build/."""

import re
from pathlib import Path

import nbformat
import pytest
from helpers import ROOT

from rmtlib.replication import Erratum, Gap, Misprint, Note, Overclaim
from rmtlib.replication._records import STANDINGS, Record
from tools import notebooks, pages, verdicts
from tools.commands import committed_rows
from tools.displays import DISPLAYS, WITHOUT_CHECK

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
    found = {row.statement: row.verdict for row in committed}
    assert set(NUMBERED) <= set(found)
    assert [name for name, verdict in found.items() if verdict not in verdicts.GOOD] == []


def test_one_check_carries_each_statement(committed):
    keys = {row.statement: sum(r.key for _, r in row.checks) for row in committed if row.checks}
    assert {name: count for name, count in keys.items() if count != 1} == {}


def test_each_display_has_a_check_or_else_a_reason(committed):
    held = [r for row in committed for _, r in row.checks if r.outcome == "holds"]
    checked = {number for record in held for number in record.displays.split()}
    assert len(DISPLAYS) == 46
    assert sorted([*checked, *WITHOUT_CHECK]) == sorted(DISPLAYS)


def test_the_readme_gives_the_counts_and_names_what_claims_too_much(committed):
    readme = (ROOT / "README.md").read_text("utf-8")
    names = [row.statement for row in committed if row.verdict == "claims too much"]
    assert [x for x in [*verdicts.tally(committed).splitlines(), *names] if x not in readme] == []


def test_the_committed_table_is_that_of_the_committed_notebooks(committed):
    """`make accept` writes it."""
    table = (ROOT / "docs" / "verdicts.md").read_text("utf-8")
    assert table == pages.markdown(committed, ROOT)["replication.md"]


def record(statement="Lemma 3.6", claim="c", passed=True, **more):
    return Record(statement, claim, "measured 1.5, predicted 2.5", passed=passed, **more)


TYPO = record(grade=Misprint.kind)
NOTE, ERRATUM, GAP, FALSE = (record(grade=grade.kind) for grade in (Note, Erratum, Gap, Overclaim))


@pytest.mark.parametrize(
    ("records", "unfinished", "verdict"),
    [
        ([record(), NOTE], [], "holds"),
        ([record(), TYPO], [], "holds, with a typo"),
        ([ERRATUM, TYPO], [], "holds, with a local erratum"),
        ([ERRATUM, GAP], [], STANDINGS[Gap.kind]),
        ([TYPO, FALSE, GAP], [], "claims too much"),
        ([FALSE, record(passed=False)], ["Lemma 3.6"], verdicts.FAILS),
        ([TYPO, record(withheld="inconclusive")], [], verdicts.UNSETTLED),
        ([record(withheld="outside the hypotheses", on_purpose=True)], [], verdicts.UNFINISHED),
        ([record()], ["Lemma 3.6"], verdicts.UNFINISHED),
    ],
)
def test_verdicts_come_from_the_checks(records, unfinished, verdict):
    rows = verdicts.rows({Path("a.ipynb"): records}, unfinished)
    assert [row.verdict for row in rows if row.statement == "Lemma 3.6"] == [verdict]


def test_a_theorem_whose_proof_passes_through_a_gap_does_not_simply_hold():
    rows = verdicts.rows({Path("a.ipynb"): [record("Theorem 2.2")]})
    (row,) = (row for row in rows if row.checks)
    assert row.verdict == STANDINGS[Gap.kind]


def test_the_tally_counts_statements_and_checks_in_sentences_of_their_own():
    records = [TYPO, record(), record("Lemma 3.7", passed=False), record("Ours"), record("More")]
    records += [record(f"Figure {n}") for n in range(1, 20) for _ in "ab"]
    table = verdicts.rows({Path("a.ipynb"): records})
    wanted = [row for row in table if row.checks or row.statement in ("Remark 2.7", "Remark 3.2")]
    assert verdicts.tally(wanted).splitlines() == [
        "Of the paper's 4 statements, 2 offer nothing to measure, 1 holds and 1 DOES NOT PASS. "
        "Those that hold include 1 with a typo.",
        "All of its 19 figures are reconstructed.",
        "All of our 2 extensions hold.",
        "Of the 43 checks, 42 pass and 1 DOES NOT PASS.",
    ]


def test_a_failure_stands_in_its_row_as_plain_text_with_a_link_to_its_cell(tmp_path):
    records = [record(claim="the mean", key=True), record(claim="|x| of Y*Y", passed=False)]
    cells = [nbformat.v4.new_code_cell(id=name) for name in ("first", "second")]
    for cell, check in zip(cells, records, strict=True):
        cell.outputs = [nbformat.v4.new_output("stream", text=check.line())]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "a.ipynb")
    page = pages.markdown(verdicts.rows({Path("a.ipynb"): records}), tmp_path)["replication.md"]
    (line,) = (line for line in page.splitlines() if "**Lemma 3.6" in line)
    assert "| FAILS |" in line
    assert r"[\|x\| of Y\*Y](../a.ipynb#cell-id=second)" in line


def test_every_check_is_listed_in_full_with_a_link_to_the_cell_that_prints_it(committed):
    page = pages.markdown(committed, ROOT)["checks.md"]
    lines = [line for line in page.splitlines() if ".ipynb" in line]
    checks = [check for row in committed for check in row.checks]
    cells = {path: notebooks.read(ROOT / path).cells for path in {path for path, _ in checks}}
    for line, (path, check) in zip(lines, checks, strict=True):
        (name,) = re.findall(rf"\(\.\./{path.as_posix()}#cell-id=([\w-]+)\)", line)
        (cell,) = (cell for cell in cells[path] if cell.id == name)
        assert check.line() in "".join(output.get("text", "") for output in cell.outputs)
        assert " ".join((check.details or check.summary).split()) in re.sub(r"\\(.)", r"\1", line)
