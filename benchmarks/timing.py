"""What every benchmark shares: a timer, and a ratio held against its target."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """A ratio of two measurements of one run. Without a target it is only reported."""

    name: str
    ratio: float
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        return (self.at_least or 0) <= self.ratio <= (self.at_most or math.inf)

    @property
    def target(self) -> str:
        bounds = (("≥", self.at_least), ("≤", self.at_most))
        return " ".join(f"{sign} {bound:.3g}" for sign, bound in bounds if bound is not None)


def best_time(job: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of `job`, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def in_turns(*jobs: Callable[[], object], rounds: int = 5) -> list[float]:
    """The shortest time of each job. They alternate, so that a busy spell slows them all."""
    times = [[best_time(job, 1) for job in jobs] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]
