"""The mass just above a law's lowest edge, to full relative precision.

Formulas for F give it as 1 less the mass above, and so lose all of a value below 1e-16. The
density has no such trouble: here it is integrated in the logarithm of the distance d from the
edge, in which it is smooth whether the edge is soft, hard, or soft and almost at 0.
"""

from collections.abc import Callable

import numpy as np

from ...validation import EPS, Floats

# The density's singularities lie at d < 0, which is π off the axis of log d. On a panel that spans
# a factor of 16, twelve Gauss nodes then integrate to rounding.
_GROWTH = 16.0
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)
_HIGHEST_MODES = np.polynomial.legendre.legvander(_NODES, 11)[:, -2:]
_ROUGH = 1e-6  # the size of those modes at which the rule's error, about their square, may show


def mass_below(pdf: Callable[[Floats], Floats], low: float, high: float, x: Floats) -> Floats:
    """The mass between `low` and each x > low, for a law whose first bulk is (low, high).

    It is NaN past anything sharp: the other edge, or a gap that is about to open.
    """
    d = x - low
    # Nearer than this to a hard edge the density may overflow, and at a soft one floats run out.
    # No later start is safe: a steep edge keeps a share of its mass hundreds of decades below x.
    start = max(1e-280 * high, 1e-300, 500 * EPS * low)

    # Below `start` the mass is a power of d, and d·pdf is its derivative in log d.
    first, second = (point * pdf(np.array([low + point]))[0] for point in (start, 2 * start))
    power = 1.5 if low else np.log2(second / first)

    # From there on, Gauss's rule runs over panels that end at each d, and grow by at most 16.
    ladder = np.exp(np.arange(np.log(start), np.log(d.max()), np.log(_GROWTH)))
    cuts = np.unique(np.r_[start, ladder, d].clip(start))
    half = np.log(cuts[1:] / cuts[:-1])[:, None] / 2
    nodes = cuts[:-1, None] * np.exp(half * (1 + _NODES))
    terms = half * _WEIGHTS * nodes * pdf(low + nodes)
    panels = terms.sum(axis=1)
    rounding = 1000 * EPS * low / cuts[:-1]  # of the nodes and of the edge itself
    panels[abs(terms @ _HIGHEST_MODES).max(axis=1) > (_ROUGH + rounding) * panels + 1e-300] = np.nan
    masses = np.cumsum([first / power, *panels])
    return masses[cuts.searchsorted(d)] * (d.clip(max=start) / start) ** power
