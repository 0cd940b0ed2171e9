"""The article and its supplement are written by hand; these tests compare them with the checks."""

import re
from functools import cache

import pytest
from helpers import ROOT

from rmtlib.replication import Erratum, Gap, Misprint, Note, Overclaim
from tools import notebooks

DOCS = ROOT / "docs"
TEXT = "\n".join((DOCS / name).read_text("utf-8") for name in ("replication.md", "supplement.md"))
HEADINGS = {
    Overclaim.kind: ["Claims that change"],
    Gap.kind: ["Proofs that need repair"],
    Erratum.kind: ["Local errata", "Errata on vanishing terms"],
    Misprint.kind: ["Typos"],
    Note.kind: ["Notes"],
}
MEASURED = r"\*\*(−?\d+(?:\.(\d+))?)(?:\s×\s10([⁰¹²³⁴⁵⁶⁷⁸⁹]+))?\*\*"
PLAIN = str.maketrans("−⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def blocks(text):
    """Paragraphs, items of lists and rows of tables."""
    return re.split(r"\n\n+|\n(?=[-|] )", text.strip())


@cache
def records(path):
    return notebooks.records(notebooks.read(path))


def linked(block):
    targets = re.findall(r"\]\(([^)#]+\.ipynb)", block)
    return [record for target in targets for record in records((DOCS / target).resolve())]


def unsupported(block):
    """The bold numbers to which no number in the linked notebooks' records rounds."""
    said = " ".join(f"{record.claim} {record.summary} {record.details}" for record in linked(block))
    known = [float(x) for x in re.findall(r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?", said)]
    missing = []
    for digits, decimals, power in re.findall(MEASURED, block):
        value, unit = float(digits.translate(PLAIN)), 10 ** int(power.translate(PLAIN) or 0)
        if not any(abs(x / unit - value) <= 0.5001 * 10 ** -len(decimals) for x in known):
            missing.append(digits)
    return missing


def points(heading):
    """(statement, block) for each block under a heading that opens with a name in bold."""
    section = TEXT.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    openings = [
        (re.match(r"(?:[-|] )?\*\*(.+?)\.?\*\*", block), block) for block in blocks(section)
    ]
    return [(match[1], block) for match, block in openings if match]


def test_measured_numbers_are_in_the_records_of_the_linked_notebooks():
    assert re.search(MEASURED, TEXT)
    assert {block: missing for block in blocks(TEXT) if (missing := unsupported(block))} == {}


def test_a_number_that_drifts_or_loses_its_link_is_noticed():
    link = "[repairs](../notebooks/report/repairs.ipynb)"
    assert unsupported(f"**2.047** and **1.4 × 10⁴**, {link}") == []
    assert unsupported(f"**2.048** and **1.4 × 10⁵**, {link}") == ["2.048", "1.4"]
    assert unsupported("**2.047**") == ["2.047"]


def test_no_decimal_escapes_by_not_being_bold():
    targets, arxiv, displays = r"\]\([^)]*\)", r"arXiv:[\d.]+", r"\(\d\.\d+\)"
    statements = r"(?:Theorem|Lemma|Remark|Section)s?(?:(?:,|\sand)?\s+\[?\d\.\d+)+"
    text = re.sub(rf"{targets}|\\tag{{[\d.]+}}", "", TEXT)
    text = re.sub("|".join([MEASURED, arxiv, displays, statements]), "", text)
    assert re.findall(r"\d+\.\d+", text) == []


@pytest.mark.parametrize(("kind", "headings"), HEADINGS.items())
def test_the_headings_of_a_grade_list_its_statements(kind, headings):
    every = [record for path in notebooks.find(ROOT) for record in records(path.resolve())]
    graded = {record.statement for record in every if record.grade == kind}
    assert {statement for heading in headings for statement, _ in points(heading)} == graded


@pytest.mark.parametrize(("kind", "headings"), HEADINGS.items())
def test_each_point_links_to_a_check_of_its_grade(kind, headings):
    for statement, block in (point for heading in headings for point in points(heading)):
        assert (statement, kind) in {(record.statement, record.grade) for record in linked(block)}


def test_every_link_to_a_notebook_names_a_place_in_it():
    assert re.findall(r"\w+\.ipynb\)", TEXT) == []


def test_mathematics_is_in_latex():
    prose = re.sub(rf"\$\$.*?\$\$|\$.*?\$|\]\([^)]*\)|{MEASURED}", "", TEXT, flags=re.DOTALL)
    assert re.findall(r"[α-ωΑ-Ω₀-₉⁰¹²³⁴⁵⁶⁷⁸⁹√≤≥≠→^_=]", prose) == []


def test_the_references_are_the_works_that_are_cited():
    listed = re.findall(r"^## (.*)", (DOCS / "references.md").read_text("utf-8"), re.MULTILINE)
    cited = re.findall(r"references\.md#([^)]+)", TEXT)
    assert {title.replace(" ", "-") for title in listed} == set(cited)


def test_the_proofs_read_without_their_measurements():
    """The printed appendix leaves out the code, and the prose that is tagged as introducing it."""
    cells = notebooks.read(ROOT / "notebooks" / "report" / "repairs.ipynb").cells
    kept = "\n".join(
        cell.source
        for cell in cells
        if cell.cell_type == "markdown" and "measurement" not in cell.metadata.get("tags", [])
    )
    assert re.findall(r"[Ww]e (?:measure|check|try)|lopsided|[Tt]he code", kept) == []
    numbers = re.findall(r"\\tag\{(\d+)\}", kept)
    assert numbers == [str(number) for number in range(1, len(numbers) + 1)]
    assert set(re.findall(r"(?<=\s)\((\d+)\)", kept)) <= set(numbers)
