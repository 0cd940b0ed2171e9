from fractions import Fraction

import numpy as np
import pytest

from rmtlib.replication import CheckFailed, Checks
from rmtlib.replication.checks import KEEP_GOING, RECORDS, read_records

check = Checks("Theorem 2.2")
NAN = float("nan")


@pytest.mark.parametrize(
    ("call", "printed"),
    [
        (lambda: check.close("c", 1.01234, 1, rtol=0.02), "1.012, predicted 1 (within 2%)"),
        (lambda: check.close("c", 3e-15, 0, atol=1e-10), "< 1e-10, predicted 0 (within 1e-10)"),
        (lambda: check.below("c", [1e-16, 2e-13], 1e-10), "< 1e-10, predicted below 1e-10"),
        (lambda: check.above("c", [3, 2], 1), "2, predicted above 1"),
        (lambda: check.differs("c", 2, 1, atol=0.5), "2, predicted not 1 (off by over 0.5)"),
        (lambda: check.equal("c", np.arange(2), (0, 1)), "[0, 1], predicted [0, 1] (exactly)"),
        (lambda: check.equal("c", Fraction(2, 6), Fraction(1, 3)), "1/3, predicted 1/3 (exactly)"),
    ],
)
def test_a_pass_prints_digits_that_do_not_depend_on_rounding(call, printed, capsys):
    call()
    assert capsys.readouterr().out == f"✓ c: measured {printed}\n"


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
    with pytest.raises(CheckFailed, match=r"Theorem 2\.2: c: measured .*, predicted"):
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
    check.below("first", 1, 2, correction="read θ₁")
    with pytest.raises(CheckFailed):
        check.below("second", 3, 2)
    monkeypatch.setenv(KEEP_GOING, "1")
    check.below("third", 4, 2)
    found = [(r.measured, r.passed, r.correction) for r in read_records(tmp_path / "records")]
    assert found == [("1", True, "read θ₁"), ("3", False, ""), ("4", False, "")]
