"""Execute notebooks with papermill, and validate them with nbval, in parallel."""

import multiprocessing
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import joblib

from .. import FIGURE_FORMATS, FIGURE_PREFIX
from .._records import RECORDS, Record, read_records
from . import forking, isolation, notebooks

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
class Run:
    """What a job made. Nothing is on disk yet. `error` is empty if the notebook ran through."""

    job: Job
    notebook: bytes
    printed: str
    warned: bool
    figures: dict[str, bytes]
    records: list[Record]
    error: str
    seconds: float

    @property
    def strict_error(self) -> str:
        """`error`, or else the checks that do not hold, as all must at the committed parameters."""
        return self.error or "\n".join(r.complaint() for r in self.records if not r.acceptable)

    def save_figures(self, folder: Path) -> None:
        """Write the figures, and remove those that the notebook no longer makes."""
        for name, content in self.figures.items():
            notebooks.write_whole(folder / name, content)
        for path in [*folder.glob("*.png"), *folder.glob("*.pdf")]:
            if path.stem.split("-")[0] == self.job.path.stem and path.name not in self.figures:
                path.unlink()


def execute(jobs: Sequence[Job]) -> Iterator[Run]:
    """Run every job, whether or not others fail, and yield each run as it comes."""
    if not jobs:
        return
    # Processes, not threads: papermill changes the working directory.
    context = multiprocessing.get_context("spawn")
    with isolation.isolated(), ProcessPoolExecutor(_workers(jobs), context, _obey_parent) as pool:
        try:
            for future in as_completed([pool.submit(_execute, job, len(jobs) > 1) for job in jobs]):
                yield future.result()
        except BaseException:
            isolation.kill_trees(
                child.pid for child in multiprocessing.active_children() if child.pid
            )
            raise


def validate(paths: Sequence[Path], root: Path) -> bool:
    """Whether nbval, in strict mode, reproduces every stored output."""
    options = ["--nbval", "--nbval-current-env", f"--nbval-cell-timeout={CELL_TIMEOUT}"]
    options.append(f"--nbval-sanitize-with={Path(__file__).with_name('nbval.cfg')}")
    plugins = ["-p", isolation.__name__, "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
    parallel = ["-n", str(_workers(paths)), "--dist=loadfile"] if len(paths) > 1 else []
    files = [str(path.relative_to(root)) for path in paths]
    command = [sys.executable, "-m", "pytest", "-q", *options, *plugins, *parallel, *files]
    # In a session of its own, so that on Ctrl-C it lives until its kernels have been found.
    with isolation.isolated(), subprocess.Popen(command, cwd=root, start_new_session=True) as nbval:
        try:
            return nbval.wait() == 0
        except BaseException:
            isolation.kill_trees([nbval.pid])
            raise


def _workers(tasks: Sequence[Any]) -> int:
    # One more than the cores, since a worker idles while its kernel starts and stops.
    return min(len(tasks), joblib.cpu_count() + 1, MAX_WORKERS)


def _obey_parent() -> None:
    """Leave Ctrl-C to the parent, and die with it even if it is killed outright."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    forking.die_with_parent()  # A kernel then exits too.


def _execute(job: Job, one_of_many: bool) -> Run:
    start = time.perf_counter()
    folder = Path(tempfile.mkdtemp(dir=isolation.scratch()))
    log = folder / "records"
    log.touch()
    prefix = folder / job.path.stem
    wishes = {FIGURE_PREFIX: str(prefix), FIGURE_FORMATS: job.formats, RECORDS: str(log)}
    fork = one_of_many and "PYTHONPATH" not in job.env
    kernels = isolation.ForkedPapermillKernels if fork else isolation.PapermillKernels
    with isolation.environment(wishes | job.env):
        notebook, error = _papermill(job, folder / "output.ipynb", kernels)
    records = notebooks.with_sections(notebook, read_records(log))
    return Run(
        job,
        notebooks.stored_form(notebook, records),
        "".join(map(notebooks.printed, notebook.cells)),
        any(output.get("name") == "stderr" for output in _outputs(notebook)),
        {path.name: path.read_bytes() for path in folder.glob(f"{job.path.stem}*")},
        records,
        error,
        time.perf_counter() - start,
    )


def _outputs(notebook: Any) -> list[Any]:
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def _adapt_papermill() -> None:
    from papermill.engines import NBClientEngine, papermill_engines
    from papermill.translators import PythonTranslator, papermill_translators

    class Literals(PythonTranslator):
        translate = staticmethod(repr)  # papermill's own turns a tuple into text

    class SavesAtTheEnd(NBClientEngine):
        """Saves however the run ends, but not twice a cell, which takes as long as the cells."""

        @classmethod
        def execute_managed_notebook(cls, manager: Any, *args: Any, **options: Any) -> None:
            path, manager.output_path = manager.output_path, None
            try:
                super().execute_managed_notebook(manager, *args, **options)
            finally:
                manager.output_path = path

    papermill_translators.register("python3", Literals)
    papermill_engines.register(None, SavesAtTheEnd)


def _papermill(job: Job, output: Path, kernels: type) -> tuple[Any, str]:
    """The executed notebook, and the error that stopped it."""
    import papermill

    _adapt_papermill()
    notebook = notebooks.read(job.path)
    for cell in notebook.cells:
        if cell.cell_type == "code":  # A run that stops must not show the last one's outputs.
            cell.outputs, cell.execution_count = [], None
    try:
        notebook = papermill.execute_notebook(
            notebook,
            output,
            job.overrides,
            cwd=job.cwd or job.path.parent,
            kernel_name="python3",
            kernel_manager_class=kernels,
            execution_timeout=None if job.overrides else CELL_TIMEOUT,
            shutdown_kernel="immediate",
            progress_bar=False,
        )
    except papermill.PapermillExecutionError as error:
        return notebooks.read(output), f"{error.ename}: {error.evalue}"
    except (RuntimeError, TimeoutError) as error:  # The kernel died or hung.
        so_far = notebooks.read(output) if output.exists() else notebook
        return so_far, f"{type(error).__name__}: {error}"
    # papermill takes sys.exit(0) for success, although the cells after it never ran.
    if any(output.output_type == "error" for output in _outputs(notebook)):
        return notebook, "SystemExit: some code called sys.exit() before the notebook's end"
    return notebook, ""
