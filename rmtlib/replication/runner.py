"""Execute notebooks with papermill, and validate them with nbval, in parallel."""

import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import joblib

from . import FIGURE_FORMATS, FIGURE_PREFIX, kernels, notebooks
from .checks import RECORDS, Record, read_records

CELL_TIMEOUT = 900  # seconds, at the default parameters
MAX_WORKERS = 8


@dataclass(frozen=True)
class Job:
    """One run of one notebook. `cwd` is by default the notebook's folder, as in JupyterLab."""

    path: Path
    overrides: dict[str, Any] = field(default_factory=dict)
    cwd: Path | None = None
    formats: str = "png"
    env: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """What a job made. Nothing is on disk yet. `error` is empty if the notebook ran through."""

    job: Job
    notebook: bytes
    printed: str
    figures: dict[str, bytes]
    records: list[Record]
    error: str
    seconds: float

    def save_figures(self, folder: Path) -> None:
        """Write the figures, and remove those that the notebook no longer makes."""
        for name, content in self.figures.items():
            notebooks.write_whole(folder / name, content)
        for path in [*folder.glob("*.png"), *folder.glob("*.pdf")]:
            if path.stem.split("-")[0] == self.job.path.stem and path.name not in self.figures:
                path.unlink()


def execute(jobs: Sequence[Job]) -> Iterator[Outcome]:
    """Run every job, whether or not others fail, and yield each outcome as it comes."""
    # Processes, not threads: papermill changes the working directory.
    context = multiprocessing.get_context("spawn")
    with kernels.isolated(), ProcessPoolExecutor(_workers(jobs), context, _obey_parent) as pool:
        try:
            for future in as_completed([pool.submit(_execute, job) for job in jobs]):
                yield future.result()
        except BaseException:
            kernels.kill_trees(
                child.pid for child in multiprocessing.active_children() if child.pid
            )
            raise


def validate(paths: Sequence[Path], root: Path) -> bool:
    """Whether nbval, in strict mode, reproduces every stored output."""
    options = ["--nbval", "--nbval-current-env", f"--nbval-cell-timeout={CELL_TIMEOUT}"]
    options.append(f"--nbval-sanitize-with={Path(__file__).with_name('nbval.cfg')}")
    plugins = ["-p", kernels.__name__, "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
    parallel = ["-n", str(_workers(paths)), "--dist=loadfile"] if len(paths) > 1 else []
    files = [str(path.relative_to(root)) for path in paths]
    command = [sys.executable, "-m", "pytest", "-q", *options, *plugins, *parallel, *files]
    # In a session of its own, so that on Ctrl-C it lives until its kernels have been found.
    with kernels.isolated(), subprocess.Popen(command, cwd=root, start_new_session=True) as nbval:
        try:
            return nbval.wait() == 0
        except BaseException:
            kernels.kill_trees([nbval.pid])
            raise


def _workers(tasks: Sequence[Any]) -> int:
    return min(len(tasks), joblib.cpu_count(), MAX_WORKERS)


def _obey_parent() -> None:
    """Leave Ctrl-C to the parent, and die with it even if it is killed outright."""

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)  # A kernel exits when its parent does.

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _execute(job: Job) -> Outcome:
    start = time.perf_counter()
    folder = Path(tempfile.mkdtemp(dir=kernels.scratch()))
    log = folder / "records"
    log.touch()
    prefix = folder / job.path.stem
    wishes = {FIGURE_PREFIX: str(prefix), FIGURE_FORMATS: job.formats, RECORDS: str(log)}
    with kernels.environment(wishes | job.env):
        notebook, error = _papermill(job, folder / "output.ipynb")
    records = read_records(log)
    return Outcome(
        job,
        notebooks.stored_form(notebook, records),
        "".join(output.text for cell in notebook.cells for output in _streams(cell)),
        {path.name: path.read_bytes() for path in folder.glob(f"{job.path.stem}*")},
        records,
        error,
        time.perf_counter() - start,
    )


def _streams(cell: Any) -> list[Any]:
    return [output for output in cell.get("outputs", []) if output.output_type == "stream"]


def _papermill(job: Job, output: Path) -> tuple[Any, str]:
    """The executed notebook, and the error that stopped it."""
    import papermill
    from papermill.translators import PythonTranslator, papermill_translators

    class Literals(PythonTranslator):
        translate = staticmethod(repr)  # papermill's own turns a tuple into text

    papermill_translators.register("python3", Literals)
    notebook = notebooks.read(job.path)
    for cell in notebook.cells:
        if cell.cell_type == "code":  # A run that stops must not show the last one's outputs.
            cell.outputs, cell.execution_count = [], None
    try:
        return papermill.execute_notebook(
            notebook,
            output,
            job.overrides,
            cwd=job.cwd or job.path.parent,
            kernel_name="python3",
            kernel_manager_class=kernels.PapermillKernels,
            execution_timeout=None if job.overrides else CELL_TIMEOUT,
            shutdown_kernel="immediate",
            request_save_on_cell_execute=False,
            progress_bar=False,
        ), ""
    except papermill.PapermillExecutionError as error:
        return notebooks.read(output), f"{error.ename}: {error.evalue}"
    except (RuntimeError, TimeoutError) as error:  # The kernel died or hung.
        return notebook, f"{type(error).__name__}: {error}"
