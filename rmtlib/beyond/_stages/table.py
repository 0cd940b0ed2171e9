"""Solve a network's equations along the real axis, on a grid that spans and resolves its law.

The grid serves twice: it gives the first guess at any other point, and its ends are the law's
edges. A point's *share* is the fraction of the non-zero eigenvalues that lie above it.
"""

import numpy as np

from .descent import ERROR, LIFT, Points, descend, solve
from .equations import Equations
from .stage import subdivide

NEGLIGIBLE = 1e-8  # the share that may lie beyond a soft edge
# The decades below its mean to which the law is followed, in turn. Squares of 1/z must stay floats.
_DEPTHS = (7, 14, 28, 56, 100)
_BEND = 0.004  # a cell is cut until log u keeps about this close to a straight line in log z
_ROUNDS, _MOST_PIECES = 3, 16  # so an edge is found to a 4,096th of a decade, which is 0.06%


def tabulate(equations: Equations, rank: float) -> tuple[Points, float]:
    """The table from the lower edge to the upper one, and the share below the lower edge.

    `rank` is the fraction of the m eigenvalues that are not 0.
    """
    # The non-zero eigenvalues have the mean 1/rank. By Markov's inequality, a negligible share
    # lies more than eight decades above it.
    for depth in _DEPTHS:
        z = 10.0 ** np.arange(-depth, 9) / rank * (1 + LIFT * 1j)
        table, share_below = _between_edges(equations, descend(equations, z), rank)
        if share_below <= NEGLIGIBLE:
            break

    for _ in range(_ROUNDS):
        places = np.log(table.z.real)
        bend = abs(np.diff(table.slope, axis=0)).max(axis=1) * np.diff(places) / 8
        pieces = np.ceil(np.sqrt(bend / _BEND)).clip(1, 4)
        pieces[[0, -1]] = _MOST_PIECES  # these two cells hold the edges
        z = np.exp(subdivide(places, pieces)) * (1 + LIFT * 1j)
        table, share_below = _between_edges(equations, solve(equations, z, table, ERROR), rank)
    return table, share_below


@np.errstate(all="ignore")  # a point that is not solved has no share
def _between_edges(equations: Equations, points: Points, rank: float) -> tuple[Points, float]:
    """The fewest of these points that span the law, and the share below the first of them."""
    # Far beyond the edges the equations may be too ill-conditioned to solve, and are not needed.
    shares = np.where(points.solved, equations.tail(points.z, points.u) / rank, np.nan)
    low = np.flatnonzero(shares >= 1 - NEGLIGIBLE).max(initial=0)
    high = np.flatnonzero(shares <= NEGLIGIBLE).min(initial=shares.size - 1)
    return points.take(slice(low, high + 1)).checked(), max(1 - shares[low], 0.0)
