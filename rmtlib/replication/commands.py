"""What the Make targets do. Each returns whether it succeeded."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import notebooks, overrides, report, runner
from .runner import Job, Outcome


def replicate(root: Path) -> bool:
    """Run every notebook afresh, validate the committed ones, and give the verdicts."""
    paths = notebooks.find(root)
    outcomes = []
    for outcome in _with_progress(paths):
        outcomes.append(outcome)
        notebooks.write_whole(_in_build(root, outcome), outcome.notebook)
        if not outcome.error:
            outcome.save_figures(root / "figures")

    print("\nValidating the committed outputs with nbval", flush=True)
    valid = runner.validate(paths, root)

    failed = [outcome for outcome in outcomes if outcome.error]
    unfinished = [
        record.statement
        for outcome in failed
        for record in outcome.records + notebooks.records(notebooks.read(outcome.job.path))
    ]
    table = report.rows({outcome.job.path: outcome.records for outcome in outcomes}, unfinished)
    _write_report(table, root / "build")
    print(report.text(table), "The full report is build/replication.md.", sep="\n", flush=True)
    _complain(failed)
    if not valid:
        print("FAILED nbval: outputs differ from the committed ones; see above", file=sys.stderr)
    return valid and not failed


def accept(root: Path, names: Sequence[str]) -> bool:
    """Make a fresh run the reference. If one notebook fails, no tracked file changes."""
    outcomes = list(_with_progress(notebooks.find(root, names)))
    if failed := [outcome for outcome in outcomes if outcome.error]:
        for outcome in failed:
            notebooks.write_whole(_in_build(root, outcome), outcome.notebook)
        _complain(failed)
        print("Nothing was accepted. The tracebacks are in build/notebooks/.", file=sys.stderr)
        return False
    for outcome in outcomes:
        notebooks.write_whole(outcome.job.path, outcome.notebook)
        outcome.save_figures(root / "figures")
    table = committed_rows(root)
    _write_report(table, root / "docs")
    print(report.tally(table))
    return True


def validate(root: Path, names: Sequence[str]) -> bool:
    """Strict nbval alone."""
    return runner.validate(notebooks.find(root, names), root)


def run(root: Path, names: Sequence[str], parameters: str, cwd: Path) -> bool:
    """One notebook with overrides. It runs in `cwd`, so the user's relative paths work."""
    if len(names) != 1:
        raise ValueError('name one notebook, as in: make run NB=theorem_2_2 P="activation=gelu"')
    (path,) = notebooks.find(root, names)
    values = overrides.parse(parameters, notebooks.defaults(notebooks.read(path)))
    print(f"Running {path.stem}", *(f"{k}={v!r}" for k, v in values.items()), flush=True)
    (outcome,) = runner.execute([Job(path, values, cwd, formats="png pdf")])
    folder = root / "build" / "custom"
    notebooks.write_whole(folder / path.name, outcome.notebook)
    outcome.save_figures(folder)
    print(outcome.printed)
    print(f"In {folder}:", path.name, *sorted(outcome.figures), sep="\n  ", flush=True)
    _complain([outcome] if outcome.error else [])
    return not outcome.error


def committed_rows(root: Path) -> list[report.Row]:
    """The verdicts that the committed notebooks show."""
    paths = notebooks.find(root)
    return report.rows({path: notebooks.records(notebooks.read(path)) for path in paths})


def _with_progress(paths: Sequence[Path]) -> Iterator[Outcome]:
    # Simulations first: the short notebooks then fill the cores to the end.
    paths = sorted(paths, key=lambda path: "seed" not in notebooks.defaults(notebooks.read(path)))
    for done, outcome in enumerate(runner.execute([Job(path) for path in paths]), start=1):
        state = "FAILED" if outcome.error else f"{len(outcome.records):>2} checks pass"
        name, seconds = outcome.job.path.stem, outcome.seconds
        print(f"[{done:>2}/{len(paths)}] {name:<30}{seconds:5.1f} s  {state}", flush=True)
        yield outcome


def _in_build(root: Path, outcome: Outcome) -> Path:
    return root / "build" / outcome.job.path.relative_to(root)


def _write_report(table: list[report.Row], folder: Path) -> None:
    notebooks.write_whole(folder / "replication.md", report.markdown(table, folder).encode())


def _complain(failed: Sequence[Outcome]) -> None:
    for outcome in failed:
        print(f"FAILED {outcome.job.path.stem}: {outcome.error}", file=sys.stderr)
