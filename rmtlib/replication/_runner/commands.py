"""What the Make targets do. Each returns whether it succeeded."""

import contextlib
import fcntl
import itertools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import execution, notebooks, overrides, pages, report
from .execution import Job, Run


def replicate(root: Path) -> bool:
    """Run every notebook afresh, validate the committed ones, and give the verdicts."""
    paths = notebooks.find(root)
    runs = []
    for run in _with_progress(paths):
        runs.append(run)
        notebooks.write_whole(_in_build(root, run), run.notebook)
        if not run.strict_error:
            run.save_figures(root / "figures")

    print("\nValidating the committed outputs with nbval", flush=True)
    valid = execution.validate(paths, root)

    unfinished = [
        record.statement
        for run in runs
        if run.error
        for record in run.records + notebooks.records(notebooks.read(run.job.path))
    ]
    table = report.rows({run.job.path: run.records for run in runs}, unfinished)
    _write_report(table, root / "build")
    print(report.text(table), "The full report is build/replication.md.", sep="\n", flush=True)
    failed = [run for run in runs if run.strict_error]
    _complain(failed)
    if not valid:
        print("FAILED nbval: outputs differ from the committed ones; see above", file=sys.stderr)
    return valid and not failed


def accept(root: Path, names: Sequence[str]) -> bool:
    """Make a fresh run the reference. If one check does not hold, no tracked file changes."""
    runs = list(_with_progress(notebooks.find(root, names)))
    if failed := [run for run in runs if run.strict_error]:
        for run in failed:
            notebooks.write_whole(_in_build(root, run), run.notebook)
        _complain(failed)
        print("Nothing was accepted. The notebooks are in build/notebooks/.", file=sys.stderr)
        return False
    for run in runs:
        notebooks.write_whole(run.job.path, run.notebook)
        run.save_figures(root / "figures")
    table = committed_rows(root)
    _write_report(table, root / "docs")
    print(report.tally(table))
    return True


def validate(root: Path, names: Sequence[str]) -> bool:
    """Strict nbval alone."""
    return execution.validate(notebooks.find(root, names), root)


def run(root: Path, names: Sequence[str], parameters: str, cwd: Path) -> bool:
    """One notebook with overrides. It runs in `cwd`, so the user's relative paths work."""
    if len(names) != 1:
        raise ValueError('name one notebook, as in: make run NB=theorem_2_2 P="activation=gelu"')
    (path,) = notebooks.find(root, names)
    values = overrides.parse(parameters, notebooks.defaults(notebooks.read(path)))
    print(f"Running {path.stem}", *(f"{k}={v!r}" for k, v in values.items()), flush=True)
    with _own_folder(root / "build", path.stem) as folder:
        (result,) = execution.execute([Job(path, values, cwd, formats="png pdf")])
        notebooks.write_whole(folder / path.name, result.notebook)
        result.save_figures(folder)
    print(result.printed)
    print(f"In {folder}:", path.name, *sorted(result.figures), sep="\n  ", flush=True)
    _complain([result] if result.error else [])
    return not result.error


def committed_rows(root: Path) -> list[report.Row]:
    """The verdicts that the committed notebooks show."""
    paths = notebooks.find(root)
    return report.rows({path: notebooks.records(notebooks.read(path)) for path in paths})


@contextlib.contextmanager
def _own_folder(build: Path, stem: str) -> Iterator[Path]:
    """build/custom; or a new folder under it, while another run of the notebook has that one."""
    custom = build / "custom"
    custom.mkdir(parents=True, exist_ok=True)
    with open(build / f".{stem}.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            folder = custom
        except BlockingIOError:
            folder = _new_folder(custom)
        yield folder


def _new_folder(parent: Path) -> Path:
    for number in itertools.count(2):
        folder = parent / f"run-{number}"
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def _with_progress(paths: Sequence[Path]) -> Iterator[Run]:
    # Simulations first: the short notebooks then fill the cores to the end.
    paths = sorted(paths, key=lambda path: "seed" not in notebooks.defaults(notebooks.read(path)))
    for done, run in enumerate(execution.execute([Job(path) for path in paths]), start=1):
        state = "FAILED" if run.strict_error else f"{len(run.records):>2} checks pass"
        name = run.job.path.stem
        print(f"[{done:>2}/{len(paths)}] {name:<30}{run.seconds:5.1f} s  {state}", flush=True)
        yield run


def _in_build(root: Path, run: Run) -> Path:
    return root / "build" / run.job.path.relative_to(root)


def _write_report(table: list[report.Row], folder: Path) -> None:
    for name, text in pages.markdown(table, folder).items():
        notebooks.write_whole(folder / name, text.encode())


def _complain(failed: Sequence[Run]) -> None:
    for run in failed:
        print(f"FAILED {run.job.path.stem}: {run.strict_error}", file=sys.stderr)
