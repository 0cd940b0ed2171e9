"""The density at depth against the one-layer loop of `np.roots`, and its cost layer by layer."""

import rmtlib as rmt

from .laws import POINTS, points_inside, roots_loop
from .timing import Result, best_time

THETA1, THETA2, PHI = 1.0, 0.93, 0.5  # about tanh


def density_time(layers: int) -> float:
    """To build the law and evaluate it at points that all lie in its bulk."""
    parameters = THETA1, THETA2, PHI, [1.0] * layers
    x = points_inside(rmt.DeepLaw(*parameters))
    return best_time(lambda: rmt.DeepLaw(*parameters).pdf(x), repeats=5)


def run() -> list[Result]:
    x = points_inside(rmt.PenningtonWorah(THETA1, THETA2, PHI, 1))
    loop = best_time(lambda: roots_loop(x, THETA1, THETA2, PHI, 1))
    times = {layers: density_time(layers) for layers in (1, 10, 100)}
    results = [
        Result(
            f"one-layer np.roots loop / DeepLaw and its density, L = {layers}",
            loop / time,
            at_least=1 if layers == 10 else None,
            detail=f"{POINTS:,} points: {1e3 * loop:.0f} ms against {1e3 * time:.1f} ms",
        )
        for layers, time in times.items()
    ]
    return [*results, Result("DeepLaw, 100 layers / 10 layers", times[100] / times[10], at_most=12)]
