"""The equations of the law of a network whose neurons differ from one another.

Stage 0 is the inputs, and stages 1 to L are the layers. Let C_l hold the centred features of stage
l, one neuron a row, and put K_l = C_l*C_l/n_l. Over the samples, a row of C_l has the covariance
v·I + s·K_{l−1}, with a pair (v, s) of the neuron's own.

We want the law of the m × m matrix T = Σ ω_l K_l. For a network's features only ω_L = 1; the
tangent kernel has every term. With Q = (T − z)⁻¹, the L + 2 unknowns are the traces

    u = (g, t_1, …, t_{L+1}),    g = tr(Q)/m,    t_l = tr(K_{l−1} Q)/m.

Let E average over the neurons of stage l, and c_l = m/n_l. From x_L = ω_L downwards, they obey

    (1)  δ_l = c_l x_l (v g + s t_l)
    (2)  (V_l, S_l) = E (v, s)/(1 + δ_l)
    (3)  t_{l+1} = V_l g + S_l t_l
    (4)  x_{l−1} = ω_{l−1} + x_l S_l
    (5)  g = 1/D,    D = Σ x_l V_l − z.

Stage 0 has s = 0, so it needs no t_0. These equations are derived, and checked by simulation, but
not proved.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...validation import Complexes, Floats
from .stage import Stage

_CACHE = 2**12  # entries of a complex array, a dozen of which fit in a processor's cache
_MEMORY = 2**19  # entries of the Jacobians of one block of points


class Equations:
    """The equations above. Their methods take z of shape (points,) and u of (points, unknowns).

    Parameters
    ----------
    stages : sequence of Stage
        From the inputs on. In each, v + s has the mean 1.
    terms : ndarray
        The ω_l of each stage. They add up to 1, and the last is not 0.
    """

    def __init__(self, stages: Sequence[Stage], terms: Floats) -> None:
        self.stages, self.terms, self.size = stages, terms, len(stages) + 1
        groups = max(stage.weight.size for stage in stages)
        self._block = 1 + min(_CACHE // groups, _MEMORY // self.size**2)

    def newton_step(self, z: Complexes, u: Complexes) -> Complexes:
        """Newton's step in log u, and the slope d log u/d log z, stacked along a last axis."""
        return self._in_blocks(self._newton_step, z, u)

    def tail(self, z: Complexes, u: Complexes) -> Floats:
        """The fraction of the m eigenvalues of T above Re z, for a solution next to the axis."""
        return self._in_blocks(self._tail, z, u)

    def _in_blocks(self, method: Callable[..., Any], z: Complexes, u: Complexes) -> NDArray[Any]:
        blocks = (slice(start, start + self._block) for start in range(0, z.size, self._block))
        return np.concatenate([method(z[rows], u[rows]) for rows in blocks])

    def _tail(self, z: Complexes, u: Complexes) -> Floats:
        # A primitive of g gives π·tail = arg(−D) − arg z + Σ E[arg(1 + δ_l) + Im 1/(1 + δ_l)]/c_l.
        total, x = abs(np.angle(-u[:, 0])) - np.angle(z), np.zeros_like(u[:, :1])
        for l, stage in reversed(list(enumerate(self.stages))):
            x = x + self.terms[l]
            inverse, angle, means = stage.potential(x, u[:, [0, l]])
            total += (angle + inverse.imag) / stage.shape
            x = x * means[:, 1:]
        return total / np.pi

    def _newton_step(self, z: Complexes, u: Complexes) -> NDArray[Any]:
        values, jacobian = self._sweep(z, u)
        drift = np.zeros_like(u)  # ∂ log values/∂ log z: only (5) holds z
        drift[:, 0] = z * values[:, 0]
        right_sides = np.stack([np.log(values / u), drift], axis=-1)
        try:
            return np.linalg.solve(np.eye(self.size) - jacobian, right_sides)
        except np.linalg.LinAlgError:
            return np.full_like(right_sides, np.nan)

    def _sweep(self, z: Complexes, u: Complexes) -> tuple[Complexes, Complexes]:
        """The right-hand sides of (5) and (3), and the Jacobian of their logarithms in log u.

        We evaluate (1) to (5) from the last stage down, and differentiate each line. A name that
        starts with d is a gradient in log u, and so has one more axis, of the unknowns.
        """
        values, dvalues = np.empty_like(u), np.empty((*u.shape, self.size), dtype=complex)
        x, dx = np.zeros_like(u[:, :1]), np.zeros_like(u)
        D, dD = -z[:, None], np.zeros_like(u)
        identity = np.eye(self.size)
        for l, stage in reversed(list(enumerate(self.stages))):
            x = x + self.terms[l]
            traces = u[:, [0, l]]  # g and t_l
            dlog_traces = identity[[0, l]]

            # (1): δ = pair·(v, s).
            pair = stage.shape * x * traces
            dpair = stage.shape * traces[..., None] * (dx[:, None] + x[..., None] * dlog_traces)
            # (2): means = (V, S), whose derivative in the pair is −E yy*/(1 + δ)², y = (v, s).
            means, squares = stage.averages(pair)
            dmeans = -squares @ dpair
            # (3)
            values[:, l + 1] = (traces * means).sum(axis=1)
            dvalues[:, l + 1] = (traces[:, None] @ dmeans)[:, 0] + (traces * means) @ dlog_traces
            # (4), and this stage's term of D.
            V, S = means[:, :1], means[:, 1:]
            D, dD = D + x * V, dD + V * dx + x * dmeans[:, 0]
            x, dx = x * S, S * dx + x * dmeans[:, 1]
        # (5)
        values[:, :1], dvalues[:, 0] = 1 / D, -dD / D / D
        return values, dvalues / values[..., None]
