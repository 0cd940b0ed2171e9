"""The quantiles inside a law's bulks: by Newton's method, or by bisection where that fails."""

from collections.abc import Callable

import numpy as np

from ...roots import bisect, newton
from ...validation import Flags, Floats, Indices

Function = Callable[[Floats], Floats]

_STEPS = 10  # of Newton's method; a guess that needs more is left to bisection
_POINTS = 60  # about as many points as a law evaluates in the time of one


def quantiles(cdf: Function, pdf: Function, p: Floats, bulks: Floats) -> Floats:
    """Solve cdf(x) = p. Row k of `bulks` holds the ends of the bulk in which root k lies."""
    low, high = bulks.T

    # The first guess comes from a table that is dense at the edges.
    _, first_rows = np.unique(low, return_index=True)
    distinct = bulks[first_rows]
    count = np.clip(max(p.size, _POINTS) // len(distinct), 4, 512)
    shares = np.sin(np.linspace(0, np.pi / 2, count)) ** 2
    nodes = (distinct @ [1 - shares, shares]).ravel()

    def improve(x: Floats, rows: Indices) -> tuple[Floats, Flags]:
        # The step is taken in log x, since a bulk may span hundreds of orders of magnitude. The
        # error after it is about its square over the distance to an edge.
        slope = x * pdf(x)
        better = x * np.exp((p[rows] - cdf(x)) / slope)
        done = abs(better - x) < 1e-7 * np.minimum(x - low[rows], high[rows] - x)
        return better, done & np.isfinite(slope)  # the density can overflow next to a hard edge

    x, found = newton(improve, np.interp(p, cdf(nodes), nodes), _STEPS)
    if (lost := ~found).any():
        probes = 1 + _POINTS // lost.sum()
        x[lost], _ = bisect(lambda x: cdf(x) < p[lost], low[lost], high[lost], probes)
    return x
