"""Show that the checks can fail, and that they do not fail by chance."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from . import notebooks, runner
from .checks import KEEP_GOING
from .faults import FAULTS, Fault
from .runner import Job

SEEDS = 10
ALLOWED = 0.01  # the share of checks that may fail over other seeds


def audit(root: Path, names: Sequence[str]) -> bool:
    """Both halves of the audit, on the notebooks named or on all."""
    paths = notebooks.find(root, names)
    faults = [fault for fault in FAULTS if notebooks.find(root, [fault.notebook])[0] in paths]
    return all([faults_are_caught(root, faults), seeds_pass(paths)])


def faults_are_caught(root: Path, faults: Sequence[Fault]) -> bool:
    """Whether a check fails for each fault. A crash does not count, and nbval takes no part."""
    if not faults:
        return True
    print(f"Planting {len(faults)} faults, each in its own copy of the library", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        planted = {str(Path(scratch, str(n))): fault for n, fault in enumerate(faults)}
        jobs = []
        for folder, fault in planted.items():
            fault.plant(Path(shutil.copytree(root / "rmtlib", Path(folder, "rmtlib"))))
            (path,) = notebooks.find(root, [fault.notebook])
            jobs.append(Job(path, formats="", env={"PYTHONPATH": folder}))
        caught = 0
        for outcome in runner.execute(jobs):
            hit = any(not record.passed for record in outcome.records)
            caught += hit
            name = planted[outcome.job.env["PYTHONPATH"]].name
            print(f"{'caught' if hit else 'MISSED'}: {name}, by {outcome.job.path.stem}")
            print(f"    {outcome.error or 'every check passed'}", flush=True)
    print(f"{caught} of {len(faults)} faults caught\n")
    return caught == len(faults)


def seeds_pass(paths: Sequence[Path]) -> bool:
    """Whether at most 1% of the checks fail, and no notebook crashes, under other seeds."""
    seeds = {path: notebooks.defaults(notebooks.read(path)).get("seed") for path in paths}
    jobs = [
        Job(path, {"seed": seed + step}, formats="", env={KEEP_GOING: "1"})
        for path, seed in seeds.items()
        if seed is not None
        for step in range(1, SEEDS + 1)
    ]
    if not jobs:
        return True
    print(f"Rerunning {len(jobs) // SEEDS} notebooks with {SEEDS} other seeds", flush=True)
    total = failed = crashed = 0
    for done, outcome in enumerate(runner.execute(jobs), start=1):
        problems = [f"{r.claim}: {r.comparison()}" for r in outcome.records if not r.passed]
        total, failed = total + len(outcome.records), failed + len(problems)
        crashed += bool(outcome.error)
        for problem in filter(None, [*problems, outcome.error]):
            print(
                f"FAILED {outcome.job.path.stem}, seed {outcome.job.overrides['seed']}: {problem}"
            )
        if done % SEEDS == 0:
            print(f"[{done:>3}/{len(jobs)}] {failed} of {total} checks failed", flush=True)
    print(f"{failed / max(total, 1):.2%} failed, of {ALLOWED:.0%} allowed; {crashed} runs crashed")
    return failed <= ALLOWED * total and not crashed
