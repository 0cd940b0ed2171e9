"""The audit's machinery, the completeness of its plans, and a quick part of its sweep."""

from dataclasses import replace

import pytest
from helpers import ROOT, add_notebook

from rmtlib.activations import NAMED
from rmtlib.replication._records import Record
from tests.audit import execution, parts, plans, sweep
from tests.audit.faults import Fault
from tools import commands, notebooks, parameters

PATHS = notebooks.find(ROOT)
FAULTS = [fault for path in PATHS for fault in plans.faults(path)]


def test_a_fault_is_caught_only_by_a_failure_of_its_own_statement(tmp_path, capsys, monkeypatch):
    cell = "theta1, resolved = rmtlib.thetas('sin').theta1, True\n"
    cell += "Checks('Lemma 3.7').needs(resolved, 'raise n').close('θ₁', theta1, 0.43, atol=0.01)"
    path = add_notebook(tmp_path, "sine", "", "import rmtlib", cell)
    slip = Fault("slip", "Lemma 3.7", "rmtlib.thetas", takes={"f": "'cos'"})
    crash = replace(slip, name="crash", returns="oops")
    other = replace(slip, name="other", statement="Lemma 3.6")
    doubt = Fault("doubt", "Lemma 3.7", right=", True", wrong=" + 1, False")
    monkeypatch.setattr(plans, "faults", lambda path: [slip, crash, other, doubt])
    assert not parts.faults([path], 1)
    lines = {line.split(",")[0] for line in capsys.readouterr().out.splitlines()}
    assert {"caught: slip", "MISSED: crash", "MISSED: other", "MISSED: doubt"} <= lines


@pytest.mark.parametrize(("rtol", "sharp"), [(0.05, True), (0.15, False)])
def test_a_check_that_passes_a_wrong_prediction_is_found(tmp_path, rtol, sharp):
    path = add_notebook(tmp_path, "n", "", f"Checks('Lemma 3.7').close('c', 2, 2, rtol={rtol})")
    assert parts.predictions([path], 1) == sharp


def test_failures_and_doubts_over_other_seeds_are_false_alarms(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(parts, "SEEDS", 2)
    cells = ["Checks('Lemma 3.7').needs(seed > 1, 'x').equal('a', 1, 1)"]
    cells.append("Checks('Lemma 3.7').below('b', seed, 1.5)")
    assert not parts.seeds([add_notebook(tmp_path, "lucky", "seed = 0", *cells)], 1)
    assert "2 of 4 checks do not hold" in capsys.readouterr().out


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_each_fault_still_has_its_place(path):
    cells = [cell.source for cell in notebooks.read(path).cells if cell.cell_type == "code"]
    for fault in plans.faults(path):
        assert fault.locate() if fault.function else fault.edit(cells) != cells


def test_every_statement_with_checks_has_a_fault_of_its_own():
    checked = {row.statement for row in commands.committed_rows(ROOT) if row.checks}
    assert checked == {fault.statement for fault in FAULTS}


def test_the_sweep_is_large_varied_and_repeatable():
    trials = [trial for path in PATHS for trial in plans.trials(path) if not trial.nonsense]
    assert len(trials) >= 200
    assert set(NAMED) <= {trial.values.get("activation") for trial in trials}
    sized = [trial.values for trial in trials if {"n1", "m"} <= set(trial.values)]
    assert any(values["n1"] == values["m"] for values in sized)
    assert {trial.large for trial in trials} == {True, False}
    assert plans.trials(PATHS[0]) == plans.trials(PATHS[0])


GOOD = Record("Lemma 3.6", "c", "measured 1, predicted 1", passed=True, distance=0.01)


@pytest.mark.parametrize(
    ("nonsense", "fields", "outcome"),
    [
        (False, {}, "holds"),
        (False, {"records": [GOOD, replace(GOOD, withheld="inconclusive")]}, "inconclusive"),
        (False, {"records": [replace(GOOD, distance=0.06)]}, sweep.WRONG),
        (False, {"records": []}, sweep.WRONG),
        (False, {"warned": "a warning"}, sweep.WRONG),
        (False, {"error": "ParameterError: n = 1"}, sweep.WRONG),
        (True, {"error": "ParameterError: n = 1"}, sweep.REFUSED),
        (True, {"error": "ZeroDivisionError: n"}, sweep.WRONG),
        (True, {}, sweep.WRONG),
    ],
)
def test_how_the_sweep_counts_a_run(nonsense, fields, outcome):
    run = execution.Run([GOOD])
    trial = plans.Trial(ROOT, {"n": 1}, nonsense=nonsense)
    assert sweep.classify(trial, replace(run, **fields))[0] == outcome


def outcome_of(trial):
    (run,) = execution.execute([execution.Job(trial.path, trial.values, render=True)])
    return sweep.classify(trial, run)


@pytest.mark.parametrize(
    ("name", "values", "outcome", "reason"),
    [
        ("theorem_2_3", "activation=relu n0=50 n1=1000 m=1000", "inconclusive", "raise n0"),
        ("double_descent", "activation=relu n0=40 m=320 noise=0", "inconclusive", "raise n0"),
        ("double_descent", "gammas=0", "holds", ""),
        ("theorem_2_6", "odd_activation=tanh", "outside the hypotheses", "θ₂"),
        ("theorem_2_6", "even_activation=abs", "outside the hypotheses", "bounded"),
    ],
)
def test_a_true_theorem_is_not_blamed_for_the_readers_values(name, values, outcome, reason):
    (path,) = notebooks.find(ROOT, [name])
    parsed = parameters.parse(values, notebooks.defaults(notebooks.read(path)))
    found, why = outcome_of(plans.Trial(path, parsed))
    assert (found, reason in why) == (outcome, True), why


@pytest.mark.parametrize("path", PATHS[::4], ids=lambda path: path.stem)
def test_a_quick_part_of_the_sweep(path):
    *_, trial = (trial for trial in plans.trials(path) if not (trial.nonsense or trial.large))
    outcome, why = outcome_of(trial)
    assert outcome != sweep.WRONG, f"{trial.command()}: {why}"


@pytest.mark.parametrize(
    ("activation", "layers", "n1", "m", "advice"),
    [
        ("relu", 3, 160, 80, "raise n1 and m together"),
        ("abs", 1, 80, 40, "raise n1 and m together"),
        ("relu", 2, 60, 150, "raise n1"),
    ],
)
def test_the_tangent_kernels_advice_helps_when_followed(activation, layers, n1, m, advice):
    def key_check(sizes):
        values = {"activations": [activation], "layers": layers, **sizes}
        (run,) = execution.execute([execution.Job(path, values)])
        return next(record for record in run.records if record.key)

    (path,) = notebooks.find(ROOT, ["tangent_kernel"])
    sizes = {"n1": n1, "m": m}
    before = key_check(sizes)
    assert before.reason.endswith(f"; {advice}")
    raised = {name: 4 * size for name, size in sizes.items() if name in advice.split()}
    assert key_check(sizes | raised).distance < 0.7 * before.distance
