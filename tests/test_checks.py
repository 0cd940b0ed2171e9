import json
from fractions import Fraction

import numpy as np
import pytest

from rmtlib.replication import CheckFailed, Checks, Erratum, Gap, Misprint, Note, Overclaim, Verdict
from rmtlib.replication._records import RECORDS, Record

check = Checks("Theorem 2.2")
NAN = float("nan")


@pytest.mark.parametrize(
    ("call", "printed"),
    [
        (lambda: check.close("c", 1.01234, 1, rtol=0.02), "1.012, predicted 1"),
        (lambda: check.close("c", 3e-15, 0, atol=1e-10), "< 1e-10, predicted 0"),
        (lambda: check.below("c", [1e-16, 2e-13], 1e-10), "< 1e-10, which must be below 1e-10"),
        (lambda: check.above("c", [3, 2], 1), "2, which must be above 1"),
        (lambda: check.differs("c", 2, 1, atol=0.5), "2, which must differ from 1"),
        (lambda: check.equal("c", np.arange(2), (0, 1)), "and predicted are both [0, 1]"),
        (lambda: check.equal("c", Fraction(2, 6), Fraction(1, 3)), "1/3, predicted 1/3"),
        (
            lambda: check.equal("c", [True, False], [True, False]),
            "and predicted agree in all 2 cases",
        ),
        (
            lambda: check.close("c", [10.1, 1.015, 5], [10, 1, 5], rtol=0.02),
            "1.015, predicted 1 (the worst of 3 values)",
        ),
        (
            lambda: check.close("c", [1 + 1e-12, 2], [1, 2], rtol=1e-9),
            "2, predicted 2 (the worst of 2 values)",
        ),
    ],
)
def test_a_pass_prints_digits_that_do_not_depend_on_rounding(call, printed, capsys):
    call()
    assert capsys.readouterr().out == f"✓ c: measured {printed}.\n"


@pytest.mark.parametrize(
    "call",
    [
        lambda: check.close("c", [1, 1.03], 1, rtol=0.02),
        lambda: check.close("c", [1, NAN], 1, rtol=0.02),
        lambda: check.close("c", 1, NAN, atol=1),
        lambda: check.close("c", 1, np.inf, rtol=0.1),
        lambda: check.close("c", 1 + 1j, 1, atol=0.1),
        lambda: check.differs("c", 1.01, 1, rtol=0.02),
        lambda: check.differs("c", [5, NAN], 1, rtol=0.02),
        lambda: check.below("c", [0, 2], 1),
        lambda: check.below("c", [0, NAN], 1),
        lambda: check.below("c", 0, NAN),
        lambda: check.above("c", [0, 2], 1),
        lambda: check.above("c", [2, NAN], 1),
        lambda: check.equal("c", [1, 2], [1, 2, 3]),
        lambda: check.equal("c", [NAN], [NAN]),
    ],
)
def test_disagreement_and_nan_fail(call):
    with pytest.raises(CheckFailed, match=r"Theorem 2\.2: c: measured .*, (predicted|which must)"):
        call()


def test_a_failure_shows_enough_digits_to_tell_the_numbers_apart():
    with pytest.raises(CheckFailed, match=r"measured 1\.0000002, predicted 1 "):
        check.close("c", [5, 1.0000002], [5, 1], rtol=1e-9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: check.below("c", [], 1), "at least one value"),
        (lambda: check.close("c", 1, 2, atol=np.inf), "finite rtol or atol"),
        (lambda: check.close("c", 1, 1), "finite rtol or atol"),
        (lambda: Checks("Theorem 9.9"), "extension=True"),
        (lambda: Checks("Remark 2.7"), "not a checkable statement"),
    ],
)
def test_a_check_that_could_not_fail_or_has_no_row_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_passes_and_failures_are_recorded(tmp_path, monkeypatch):
    monkeypatch.setenv(RECORDS, str(tmp_path / "records"))
    check.below("first", 1, 2, grade=Misprint("read θ₁"))
    with pytest.raises(CheckFailed):
        check.below("second", 3, 2)
    Verdict().on("Theorem 2.2").below("third", 4, 2)
    records = [Record(**json.loads(x)) for x in (tmp_path / "records").read_text().splitlines()]
    found = [(r.summary.split(",")[0], r.passed, r.finding) for r in records]
    assert found == [
        ("measured 1", True, "Typo: read θ₁"),
        ("measured 3", False, ""),
        ("measured 4", False, ""),
    ]


def test_a_misspelt_mark_is_refused():
    with pytest.raises(TypeError, match="corection"):
        check.below("c", 1, 2, corection="read θ₁")


def test_a_failure_waits_for_the_verdict_and_raises_there(capsys):
    verdict = Verdict()
    verdict.on("Lemma 3.6").below("first", 3, 2)
    verdict.on("Lemma 3.7").below("second", 1, 2)
    assert [line[0] for line in capsys.readouterr().out.splitlines()] == ["✗", "✓"]
    with pytest.raises(
        CheckFailed, match=r"^Lemma 3\.6: first: measured 3, which must be below 2$"
    ):
        verdict.conclude()


def test_a_verdict_without_checks_is_no_success():
    with pytest.raises(CheckFailed, match="no check"):
        Verdict().conclude()


@pytest.mark.parametrize("measured", [1, 3, NAN])
@pytest.mark.parametrize(
    ("scope", "sentence"),
    [
        (lambda c: c.needs(False, "raise n0"), "is inconclusive in 1 check of 2 (raise n0)"),
        (lambda c: c.given(False, "odd f"), "is outside the hypotheses in 1 check of 2 (odd f)"),
        (
            lambda c: c.needs(False, "raise n0").given(False, "odd f").given(False, "bounded"),
            "is outside the hypotheses in 1 check of 2 (odd f)",
        ),
        (lambda c: c.given(False, "odd f", on_purpose=True), "holds (1 check)"),
    ],
)
def test_a_withheld_check_neither_holds_nor_fails(scope, sentence, measured, capsys):
    verdict = Verdict()
    plain = verdict.on("Lemma 3.6")
    scope(plain).below("withheld", measured, 2)
    plain.given(True, "odd f").needs(True, "raise n0").below("made", 1, 2)
    verdict.conclude()
    assert capsys.readouterr().out.splitlines()[-1] == f"Verdict: Lemma 3.6 {sentence}."


@pytest.mark.parametrize(
    ("statement", "marks", "standing"),
    [
        ("Lemma 3.6", {"grade": Note("n")}, "holds"),
        ("Lemma 3.6", {"grade": Misprint("m")}, "holds, with a typo"),
        ("Lemma 3.6", {"grade": Erratum("e")}, "holds, with a local erratum"),
        (
            "Lemma 3.6",
            {"grade": Overclaim("f", repair="r", support="exact")},
            "claims too much",
        ),
        ("Figure 3", {}, "is reconstructed"),
    ],
)
def test_the_verdict_gives_the_grade(statement, marks, standing, capsys):
    verdict = Verdict()
    verdict.on(statement).equal("c", 1, 1, **marks)
    verdict.conclude()
    assert capsys.readouterr().out.endswith(f"Verdict: {statement} {standing} (1 check).\n")


def test_a_repair_must_say_what_stands_behind_it():
    with pytest.raises(ValueError, match="'proved', 'exact', 'simulated'"):
        Overclaim("f", repair="r", support="obvious")


def test_a_gap_in_a_proof_is_not_credited_to_the_checks(capsys):
    verdict = Verdict()
    verdict.on("Lemma 3.6").equal("c", 1, 1, grade=Gap("g", repair="r"))
    verdict.conclude()
    assert capsys.readouterr().out.splitlines()[-2:] == [
        "Verdict: Lemma 3.6 holds (1 check).",
        "Separately, reading finds a gap in the printed proof of Lemma 3.6.",
    ]


def test_unequal_lists_show_the_first_case_that_differs(capsys):
    Verdict().on("Lemma 3.6").equal("c", [True, False, False], [True] * 3)
    assert capsys.readouterr().out == "✗ c: measured False, predicted True (case 2 of 3).\n"
