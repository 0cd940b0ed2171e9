"""From matrices to spectra, and many draws at once."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from .activations import Array
from .validation import EPS, Floats


class Gram:
    """YY*/m for a Y of n rows and m columns, which arrive in blocks.

    It keeps the smaller of the two Gram matrices, so memory stops growing with m once m ≥ n
    and null eigenvalues are exact zeros, not rounding errors of either sign.
    """

    def __init__(self, n: int, m: int) -> None:
        self.n, self.m = n, m
        self._sum: Array | None = None
        self._blocks: list[Array] = []

    def add(self, block: Array) -> None:
        """Take the next columns of Y."""
        if self.m < self.n:
            self._blocks.append(block)
        else:
            self._sum = _square(block, self._sum)

    def eigenvalues(self, rank: int | None = None) -> Floats:
        """The n eigenvalues, ascending; all but the top `rank` are exactly 0."""
        from scipy.linalg import eigvalsh

        gram = (
            _square(np.hstack(self._blocks).T, None) if self._sum is None else self._sum.copy("F")
        )
        if not np.isfinite(np.trace(gram)):
            raise OverflowError(f"YY* overflows {gram.dtype}: rescale f, or use fewer layers")
        values = eigvalsh(gram, overwrite_a=True, check_finite=False, driver="ev")
        values = values[-(rank or self.n) :] / self.m
        values[values < 4 * EPS * values[-1]] = 0
        return np.concatenate([np.zeros(self.n - len(values), values.dtype), values])


def _square(block: Array, total: Array | None) -> Array:
    """The lower triangle of `total` + block·block*, in place and without copying the block."""
    from scipy.linalg.blas import get_blas_funcs

    syrk = get_blas_funcs("syrk", (block,))
    if total is None:
        total = np.zeros((len(block), len(block)), syrk.dtype, order="F")
    trans = not block.flags.f_contiguous
    return syrk(1, block.T if trans else block, 1, total, trans=trans, lower=True, overwrite_c=True)


def gram_eigenvalues(Y: Array, rank: int | None = None) -> Floats:
    """The eigenvalues of YY*/m, ascending, null ones exactly 0. `rank` bounds the rank of Y."""
    gram = Gram(*Y.shape)
    gram.add(Y)
    return gram.eigenvalues(rank)


def parallel_draws(
    draw: Callable[[np.random.Generator], Floats],
    generators: Sequence[np.random.Generator],
    n_jobs: int | None,
    progress: bool | None,
) -> Floats:
    """`draw` on each generator, through joblib; one row a draw."""
    from joblib import Parallel, delayed
    from tqdm import tqdm

    jobs = (delayed(_on_one_thread)(draw, generator) for generator in generators)
    rows = Parallel(n_jobs=n_jobs, return_as="generator")(jobs)
    if _someone_is_watching() if progress is None else progress:
        # An unasked-for bar waits a moment, so that short jobs leave no trace.
        rows = tqdm(rows, total=len(generators), unit="draw", delay=0 if progress else 0.5)
    return np.array(list(rows))


def _on_one_thread(
    draw: Callable[[np.random.Generator], Floats], rng: np.random.Generator
) -> Floats:
    # BLAS rounds differently on more threads, and draws must not depend on the workers.
    with _blas().limit(limits=1):
        return draw(rng)


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401 (the controller finds only the libraries already loaded)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _someone_is_watching() -> bool:
    """True at a terminal and in JupyterLab; false under papermill and nbval: they take no input."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):
        return bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
    return sys.stderr.isatty()
