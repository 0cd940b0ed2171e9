"""Exact moments cost the same at any size, and the largest allowed cases take seconds."""

import time
import timeit
from collections.abc import Iterator

from rmtlib.combinatorics import finite
from rmtlib.combinatorics.graphs import admissible_graphs, coincidence_graphs

from .timing import Result, best_time


def cold_time(q: int, degree: int, n: int, law: str = "gaussian", repeats: int = 3) -> float:
    """CPU seconds for one `finite_moment` at n₀ = n₁ = m = n, with nothing cached."""

    def job() -> None:
        finite._expectation.cache_clear()
        finite._family.cache_clear()
        finite.finite_moment([1] * (degree + 1), q, widths=(n, n), m=n, weights=law, data=law)

    return min(timeit.repeat(job, timer=time.process_time, repeat=repeats, number=1))


def run() -> Iterator[Result]:
    small, large = (cold_time(3, 3, n, repeats=7) for n in (10, 10**12))
    # Skewed laws are the slowest named ones, since none of their moments vanishes.
    limits = ", ".join(
        f"{cold_time(q, degree, 1000, 'skewed', 1):.2f} s at ({q}, {degree})"
        for q, degree in finite.MAX_DEGREE.items()
    )
    yield Result(
        "finite_moment, q = 3, cubic f: time at n = 10¹² over n = 10",
        large / small,
        at_most=1.5,
        detail=f"{large:.3f} s and {small:.3f} s; skewed entries at the top (q, degree): {limits}",
    )

    direct = best_time(lambda: admissible_graphs(6))
    sifted = best_time(lambda: [g for g in coincidence_graphs(6) if g.is_admissible], 1)
    seventh = best_time(lambda: admissible_graphs(7))
    yield Result(
        "admissible_graphs(6): speed-up over sifting all coincidence graphs",
        sifted / direct,
        at_least=10,
        detail=f"{direct:.3f} s against {sifted:.2f} s; the 7,752 graphs of q = 7: {seventh:.2f} s",
    )
