"""The moments of a network's law, from the equations (1) to (5) as power series in y = 1/z.

A series is an array whose first axis is the order. Those of −g, −t and −δ are used, since all
their terms are positive: nothing cancels, at any order.
"""

import numpy as np

from ...validation import Floats
from .equations import Equations


def moment(equations: Equations, q: int) -> float:
    """tr(T^q)/m, which is the coefficient of y^q in −Σ ω_l t_{l+1}."""
    u = np.zeros((q + 1, equations.size))
    for _ in range(q):  # each round gets one more term of u right
        # Go down by (1), (2) and (4), collecting B = D + z.
        x, B, means = np.zeros((q + 1, 1)), np.zeros((q + 1, 1)), {}
        for l, stage in reversed(list(enumerate(equations.stages))):
            weights, points = stage.nodes(q)
            x[0] += equations.terms[l]
            delta = stage.shape * _product(x, u[:, [0, l]]) @ points
            means[l] = _geometric(delta) @ (weights * points).T
            B += _product(x, means[l][:, :1])
            x = _product(x, means[l][:, 1:])

        # Go up by (5), which reads −g = y/(1 − yB), and by (3).
        u[1:, :1] = _geometric(np.vstack([0, B[:-2]]))
        for l in sorted(means):
            u[:, l + 1] = _product(u[:, [0, l]], means[l]).sum(axis=1)
    return float(u[q, 1:] @ equations.terms)


def _product(a: Floats, b: Floats) -> Floats:
    """The product of two series, to as many terms as they have."""
    return np.array([(a[: k + 1] * b[k::-1]).sum(axis=0) for k in range(len(a))])


def _geometric(a: Floats) -> Floats:
    """1/(1 − a), for a series without a constant term."""
    result = np.ones_like(a)
    for k in range(1, len(a)):
        result[k] = (a[k:0:-1] * result[:k]).sum(axis=0)
    return result
