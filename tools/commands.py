"""The steps before and after Make's own rules. Each returns whether it succeeded."""

import fcntl
import itertools
import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import psutil
import yaml

from . import files, notebooks, pages, parameters, verdicts
from .runs import Run

BUILD, FIGURES = Path("build"), Path("figures")
RUNS = BUILD / "runs"


def check(targets: Sequence[str]) -> bool:
    """Refuse an NB= or a P= that these targets cannot use. Both come through the environment."""
    names = os.environ["USER_NB"].split()
    if os.environ["USER_P"] and "run" not in targets:
        raise ValueError(f"{targets[-1]} uses the default parameters; P= is for make run")
    if names and "replicate" in targets:
        raise ValueError("replicate runs every notebook; NB= is for the other targets")
    if len(names) != 1 and "run" in targets:
        raise ValueError('name one notebook, as in: make run NB=theorem_2_2 P="activation=gelu"')
    for path in notebooks.find(Path(), names):
        if not re.fullmatch(r"notebooks(/[\w-]+){1,2}\.ipynb", path.as_posix(), re.ASCII):
            rule = "in notebooks/ or a folder of it, named with letters, digits, _ and - alone"
            raise ValueError(f"move or rename {path}: Make needs a notebook {rule}")
    return True


def held(paths: Sequence[Path]) -> bool:
    """Whether the last runs finished, and all their checks hold."""
    return _all_held(_last_runs(paths))


def figures(paths: Sequence[Path]) -> bool:
    """Bring `figures/` up to date from the last runs."""
    runs = _last_runs(paths)
    _publish(runs, {})
    return _all_held(runs)


def replicate(paths: Sequence[Path]) -> bool:
    """Redraw the figures, and give the verdicts of the fresh runs."""
    runs = _last_runs(paths)
    _publish(runs, {BUILD / run.path: run.stored() for run in runs})
    unfinished = [
        record.statement
        for run in runs
        if run.error  # its committed notebook knows the statements that this run did not reach
        for record in run.records + notebooks.records(notebooks.read(run.path))
    ]
    table = verdicts.rows({run.path: run.records for run in runs}, unfinished)
    files.replace_all({BUILD / name: text.encode() for name, text in pages.markdown(table).items()})
    print(verdicts.text(table), "Details: build/replication.md and build/checks.md.", sep="\n")
    return all([_all_held(runs), validated(paths)])


def accept(paths: Sequence[Path]) -> bool:
    """Make the fresh runs the reference. If one check does not hold, no tracked file changes."""
    runs = _last_runs(paths)
    if not _all_held(runs):
        print("Nothing was accepted. Each run is in build/runs/NAME/output.ipynb.", file=sys.stderr)
        return False
    _publish(runs, {run.path: run.stored() for run in runs})
    for run in runs:
        (run.folder / "ran").touch()  # or `make figures` takes the new outputs for new source
    table = committed_rows(Path())
    files.replace_all({Path("docs/verdicts.md"): pages.markdown(table)["replication.md"].encode()})
    print(verdicts.tally(table))
    return True


def validated(paths: Sequence[Path]) -> bool:
    """Whether every cell has stored outputs, and nbval reproduced them. If not, show where."""
    faults = {}
    for path in paths:
        stem = path.stem
        if not (RUNS / f"{stem}.valid").exists():
            print((RUNS / f"{stem}.nbval").read_text("utf-8", "replace"))
            faults[path] = "nbval did not reproduce its outputs; see above"
        elif notebooks.has_unrun_cell(notebooks.read(path)):  # nbval calls such a cell a pass
            faults[path] = (
                "a cell has no stored outputs to compare; "
                f"restore the file, or run make accept NB={stem}"
            )
    if not faults:
        print(f"nbval has reproduced the outputs of {len(paths)} notebook(s).")
    return _report(faults)


def prepare(paths: Sequence[Path]) -> bool:
    """Put the notebook, and `P=` as papermill's file of parameters, in the folder of a new run."""
    (path,), folder = paths, Path(os.environ["RUN"])
    defaults = notebooks.defaults(notebooks.read(path))
    values = parameters.parse(os.environ["USER_P"], defaults)
    print(f"Running {path.stem}", *(f"{k}={v!r}" for k, v in values.items()), file=sys.stderr)
    processes = psutil.process_iter(["status"])
    running = {f"custom-{x.pid}" for x in processes if x.info["status"] != psutil.STATUS_ZOMBIE}
    for other in RUNS.glob("custom-*"):  # a run that was killed could not remove its folder
        if other.name not in running or other == folder:
            shutil.rmtree(other, ignore_errors=True)
    folder.mkdir(parents=True)
    values.setdefault("figure_folder", str(folder.resolve() / "figures"))
    (folder / "parameters.yaml").write_text(yaml.safe_dump(values, sort_keys=False), "utf-8")
    shutil.copy(path, folder / "input.ipynb")
    return True


def finish(paths: Sequence[Path]) -> bool:
    """Move a run with other parameters to `build/custom/`, and show what it printed."""
    (path,), work = paths, Path(os.environ["RUN"])
    run, began = Run(path, work), (work / "input.ipynb").stat().st_mtime
    with open(RUNS / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        folder = BUILD / "custom"
        last = folder / path.name
        if last.exists() and last.stat().st_mtime > began:  # from a run beside this one
            others = (folder / f"run-{number}" for number in itertools.count(2))
            folder = next(other for other in others if not other.exists())
        figures = run.figures(folder, ".png") | run.figures(folder, ".pdf")
        files.replace_all({folder / path.name: run.stored(as_run=True), **figures})
        (folder / path.name).touch()
    print(*(output.get("text", "") for output in run.outputs), sep="")
    drawn = sorted(figure.name for figure in (work / "figures").glob("*"))
    print(f"In {folder.resolve()}:", path.name, *drawn, sep="\n  ")
    return not run.error or _all_held([run])


def committed_rows(root: Path) -> list[verdicts.Row]:
    """The verdicts that the committed notebooks show."""
    paths = notebooks.find(root)
    return verdicts.rows({p.relative_to(root): notebooks.records(notebooks.read(p)) for p in paths})


def _last_runs(paths: Sequence[Path]) -> list[Run]:
    return [Run(path, RUNS / path.stem) for path in paths]


def _publish(runs: Sequence[Run], others: files.Changes) -> None:
    """Write the figures of the runs whose checks hold, together with the `others`."""
    changes = dict(others)
    for run in runs:
        if not run.strict_error:
            for path, png in run.figures(FIGURES, ".png").items():
                news = "differs visibly" if path.exists() else "is new"
                print(path, news if png else "is no longer drawn")  # nbval looks into no picture
                changes[path] = png
    files.replace_all(changes)


def _all_held(runs: Sequence[Run]) -> bool:
    return _report({run.path: run.strict_error for run in runs if run.strict_error})


def _report(faults: dict[Path, str]) -> bool:
    """Print why each of these notebooks failed. Return whether there is none."""
    for path, fault in faults.items():
        print(f"FAILED {path.stem}: {fault}", file=sys.stderr)
    return not faults
