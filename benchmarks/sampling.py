"""One draw against the textbook's, and two workers against one."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import rmtlib as rmt

from .timing import Result, in_turns


def textbook(n0: int, n1: int, m: int) -> None:
    rng = np.random.default_rng(0)
    Y = np.tanh(rng.standard_normal((n1, n0)) @ rng.standard_normal((n0, m)) / np.sqrt(n0))
    np.linalg.eigvalsh(Y @ Y.T / m)


def draw(n0: int, n1: int, m: int, dtype: type) -> None:
    rmt.Model("tanh", (n0, n1), m).eigenvalues(0, dtype=dtype)


def run() -> Iterator[Result]:
    square, tall = (2000, 2000, 2000), (2000, 4000, 1000)
    cases = ((square, np.float64, 1.0), (square, np.float32, 1.6), (tall, np.float64, 5.0))
    for sizes, dtype, target in cases:
        theirs, ours = in_turns(partial(textbook, *sizes), partial(draw, *sizes, dtype))
        name = f"tanh draw at {sizes}, {dtype.__name__}: textbook / ours"
        yield Result(name, theirs / ours, at_least=target, detail=f"{theirs:.2f} s, {ours:.2f} s")

    model = rmt.Model("tanh", (800, 800), 800)
    jobs = (partial(model.draws, 200, 0, n_jobs=n, progress=False) for n in (1, 2))
    one, two = in_turns(*jobs, rounds=2)
    name = "200 draws at size 800: one worker / two"
    yield Result(name, one / two, at_least=1.6, detail=f"{one:.1f} s, {two:.1f} s")
