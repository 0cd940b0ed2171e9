"""The audit's machinery, the completeness of its plans, and a quick part of its sweep."""

import ast
from dataclasses import replace

import pytest
from helpers import ROOT, add_notebook

from rmtlib.activations import NAMED
from rmtlib.replication._records import Record
from rmtlib.replication._runner import (
    audit,
    commands,
    execution,
    notebooks,
    overrides,
    plans,
    sweep,
)
from rmtlib.replication.faults import IN_NOTEBOOK, Fault

PATHS = notebooks.find(ROOT)
FAULTS = [fault for path in PATHS for fault in plans.faults(ROOT, path)]


def test_a_fault_is_caught_only_by_a_failure_of_its_own_statement(tmp_path, capsys):
    (tmp_path / "rmtlib").symlink_to(ROOT / "rmtlib")
    cell = "theta1, resolved = rmtlib.thetas('sin').theta1, True\n"
    cell += "Checks('Lemma 3.7').needs(resolved, 'raise n').close('θ₁', theta1, 0.43, atol=0.01)"
    add_notebook(tmp_path, "sine", "", "import rmtlib", cell)
    slip = Fault("slip", "sine", "activations.py", "np.sin,", "np.cos,", "Lemma 3.7")
    crash = replace(slip, name="crash", wrong="oops,")
    other = replace(slip, name="other", statement="Lemma 3.6")
    doubt = replace(slip, name="doubt", file=IN_NOTEBOOK, right=", True", wrong=" + 1, False")
    assert not audit.faults_are_caught(tmp_path, [slip, crash, other, doubt])
    lines = {line.split(",")[0] for line in capsys.readouterr().out.splitlines()}
    assert {"caught: slip", "MISSED: crash", "MISSED: other", "MISSED: doubt"} <= lines


def test_failures_and_doubts_over_other_seeds_are_false_alarms(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(audit, "SEEDS", 2)
    cells = ["Checks('Lemma 3.7').needs(seed > 1, 'x').equal('a', 1, 1)"]
    cells.append("Checks('Lemma 3.7').below('b', seed, 1.5)")
    assert not audit.seeds_pass([add_notebook(tmp_path, "lucky", "seed = 0", *cells)])
    assert "2 of 4 checks do not hold" in capsys.readouterr().out


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.notebook}: {fault.name}")
def test_each_fault_still_applies(fault):
    if fault.file == IN_NOTEBOOK:
        cells = notebooks.read(notebooks.find(ROOT, [fault.notebook])[0]).cells
        sources = [cell.source for cell in cells if cell.cell_type == "code"]
    else:
        sources = [(ROOT / "rmtlib" / fault.file).read_text("utf-8")]
    before, after = (ast.dump(ast.parse("\n".join(x))) for x in (sources, fault.edit(*sources)))
    assert before != after


def test_every_statement_with_checks_has_a_fault_of_its_own():
    checked = {row.statement for row in commands.committed_rows(ROOT) if row.checks}
    assert checked == {fault.statement for fault in FAULTS}


def test_the_sweep_is_large_varied_and_repeatable():
    trials = [trial for path in PATHS for trial in plans.trials(ROOT, path) if not trial.nonsense]
    assert len(trials) >= 200
    assert set(NAMED) <= {trial.values.get("activation") for trial in trials}
    sized = [trial.values for trial in trials if {"n1", "m"} <= set(trial.values)]
    assert any(values["n1"] == values["m"] for values in sized)
    assert {trial.large for trial in trials} == {True, False}
    assert plans.trials(ROOT, PATHS[0]) == plans.trials(ROOT, PATHS[0])


GOOD = Record("Lemma 3.6", "c", "1", "1", "", passed=True, distance=0.01)


@pytest.mark.parametrize(
    ("nonsense", "fields", "outcome"),
    [
        (False, {}, "holds"),
        (False, {"records": [GOOD, replace(GOOD, withheld="inconclusive")]}, "inconclusive"),
        (False, {"records": [replace(GOOD, distance=0.06)]}, sweep.WRONG),
        (False, {"records": []}, sweep.WRONG),
        (False, {"warned": True}, sweep.WRONG),
        (False, {"error": "ParameterError: n = 1"}, sweep.WRONG),
        (True, {"error": "ParameterError: n = 1"}, sweep.REFUSED),
        (True, {"error": "ZeroDivisionError: n"}, sweep.WRONG),
        (True, {}, sweep.WRONG),
    ],
)
def test_how_the_sweep_counts_a_run(nonsense, fields, outcome):
    run = execution.Run(execution.Job(ROOT), b"", "", False, {}, [GOOD], "", 0)
    trial = plans.Trial(ROOT, {"n": 1}, nonsense=nonsense)
    assert sweep.classify(trial, replace(run, **fields))[0] == outcome


def outcome_of(trial):
    (run,) = execution.execute([execution.Job(trial.path, trial.values, formats="")])
    return sweep.classify(trial, run)


@pytest.mark.parametrize(
    ("name", "values", "outcome", "reason"),
    [
        ("theorem_2_3", "activation=relu n0=50 n1=1000 m=1000", "inconclusive", "raise n0"),
        ("theorem_2_6", "odd_activation=tanh", "outside the hypotheses", "θ₂"),
        ("theorem_2_6", "even_activation=abs", "outside the hypotheses", "bounded"),
    ],
)
def test_a_true_theorem_is_not_blamed_for_the_readers_values(name, values, outcome, reason):
    (path,) = notebooks.find(ROOT, [name])
    parsed = overrides.parse(values, notebooks.defaults(notebooks.read(path)))
    found, why = outcome_of(plans.Trial(path, parsed))
    assert (found, reason in why) == (outcome, True), why


@pytest.mark.parametrize("path", PATHS[::4], ids=lambda path: path.stem)
def test_a_quick_part_of_the_sweep(path):
    *_, trial = (trial for trial in plans.trials(ROOT, path) if not (trial.nonsense or trial.large))
    outcome, why = outcome_of(trial)
    assert outcome != sweep.WRONG, f"{trial.command()}: {why}"
