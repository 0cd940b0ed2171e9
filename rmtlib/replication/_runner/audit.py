"""Show that the checks can fail, that they do not by chance, and that any values get the truth."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .._records import FAILS
from ..faults import IN_NOTEBOOK, Fault
from . import execution, notebooks, plans, sweep
from .execution import Job

PARTS = ("faults", "seeds", "sweep")
SEEDS = 10
ALLOWED = 0.01  # the share of checks that may fail or be inconclusive over other seeds
_UNDRAWN = {"MPLBACKEND": "agg"}  # Where only the checks count, rendering pictures wastes time.


def audit(root: Path, names: Sequence[str], parts: Sequence[str] = ()) -> bool:
    """The parts of the audit that are named, or all; on the notebooks that are named, or all."""
    if unknown := set(parts) - set(PARTS):
        raise ValueError(f"PARTS={' '.join(sorted(unknown))}: use any of {' '.join(PARTS)}")
    paths = notebooks.find(root, names)
    faults = [fault for path in paths for fault in plans.faults(root, path)]
    trials = [trial for path in paths for trial in plans.trials(root, path)]
    actions = {
        "faults": lambda: faults_are_caught(root, faults),
        "seeds": lambda: seeds_pass(paths),
        "sweep": lambda: sweep.sweep(trials),
    }
    results = [actions[part]() for part in parts or PARTS]
    return all(results)


def faults_are_caught(root: Path, faults: Sequence[Fault]) -> bool:
    """Whether a check of its statement fails for each fault. A crash or a doubt does not count."""
    print(f"Planting {len(faults)} faults, each in a copy of its own", flush=True)
    caught = 0
    with tempfile.TemporaryDirectory() as scratch:
        jobs = [plant(fault, root, Path(scratch, str(n))) for n, fault in enumerate(faults)]
        for run in execution.execute(jobs):
            fault = faults[jobs.index(run.job)]
            own = [record for record in run.records if fault.statement in ("", record.statement)]
            hits = [record.complaint() for record in own if record.outcome == FAILS]
            caught += bool(hits)
            print(f"{'caught' if hits else 'MISSED'}: {fault.name}, by {run.job.path.stem}")
            print(f"    {hits[0] if hits else run.strict_error or 'every check holds'}", flush=True)
    print(f"{caught} of {len(faults)} faults caught\n")
    return caught == len(faults)


def plant(fault: Fault, root: Path, folder: Path) -> Job:
    """The job that runs a notebook with the fault, which is planted in a copy in `folder`."""
    (path,) = notebooks.find(root, [fault.notebook])
    if fault.file != IN_NOTEBOOK:
        fault.plant(Path(shutil.copytree(root / "rmtlib", folder / "rmtlib")))
        return Job(path, formats="", env=_UNDRAWN | {"PYTHONPATH": str(folder)})
    notebook = notebooks.read(path)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell, source in zip(cells, fault.edit(*(cell.source for cell in cells)), strict=True):
        cell.source = source
    notebooks.write_whole(folder / path.name, notebooks.stored_form(notebook, []))
    return Job(folder / path.name, cwd=path.parent, formats="", env=_UNDRAWN)


def seeds_pass(paths: Sequence[Path]) -> bool:
    """Whether all but 1% of the checks hold, and no notebook crashes, under other seeds."""
    seeds = {path: notebooks.defaults(notebooks.read(path)).get("seed") for path in paths}
    jobs = [
        Job(path, {"seed": seed + step}, formats="", env=_UNDRAWN)
        for path, seed in seeds.items()
        if seed is not None
        for step in range(1, SEEDS + 1)
    ]
    print(f"Rerunning {len(jobs) // SEEDS} notebooks with {SEEDS} other seeds", flush=True)
    total = alarms = failed = crashed = 0
    for done, run in enumerate(execution.execute(jobs), start=1):
        total += len(run.records)
        alarms += sum(not record.acceptable for record in run.records)
        failed += sum(record.outcome == FAILS for record in run.records)
        crashed += bool(run.error) and not run.error.startswith("CheckFailed")
        if run.strict_error:
            print(
                f"ALARM {run.job.path.stem}, seed {run.job.overrides['seed']}: {run.strict_error}"
            )
        if done % SEEDS == 0:
            print(f"[{done:>3}/{len(jobs)}] {alarms} of {total} checks do not hold", flush=True)
    print(
        f"{alarms / max(total, 1):.2%} false alarms, of {ALLOWED:.0%} allowed: {failed} failed and "
        f"{alarms - failed} inconclusive; {crashed} runs crashed\n"
    )
    return alarms <= ALLOWED * total and not crashed
