"""Reading a table, against `np.loadtxt`, which inspects nothing."""

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from rmtlib import load_samples

from .timing import Result, in_turns

SHAPE = 20_000, 100


def peak_bytes(job: Callable[[], object]) -> int:
    """The most memory that Python and NumPy held at once during `job`."""
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def run() -> Iterator[Result]:
    rng = np.random.default_rng(0)
    # Short cells are the hard case: `np.loadtxt` reads them fastest.
    tables = [
        ("floats", rng.standard_normal(SHAPE), "%.18e", {}),
        ("pixels and a label", rng.integers(256, size=SHAPE), "%d", {"drop_columns": 1}),
    ]
    for name, table, form, options in tables:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            np.savetxt(path, table, fmt=form, delimiter=",")
            jobs = partial(load_samples, path, **options), partial(np.loadtxt, path, delimiter=",")
            seconds = in_turns(*jobs, rounds=3)
            megabytes = [peak_bytes(job) / 1e6 for job in jobs]
        for what, unit, (ours, theirs) in [("time", "s", seconds), ("memory", "MB", megabytes)]:
            label = f"load_samples, 20,000 × 100 {name}: {what} / np.loadtxt's"
            detail = f"{ours:.3g} {unit}, {theirs:.3g} {unit}"
            yield Result(label, ours / theirs, at_most=3, detail=detail)
