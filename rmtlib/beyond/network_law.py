"""The laws that come from the equations of a network's stages."""

from collections.abc import Sequence

import numpy as np

from ..laws.base import Law, allow_underflow
from ..laws.deep import MAX_LAYERS
from ..validation import Complexes, Floats
from ._stages import series
from ._stages.descent import ERROR, LIFT, Points, solve
from ._stages.equations import Equations
from ._stages.stage import Stage
from ._stages.table import NEGLIGIBLE, tabulate

DENSITY_ERROR = 1e-7  # in x·pdf: below that of the mixture, and mostly met by one Newton step
MAX_SHAPE = 1e5  # of m/n_l and n_l/m: the cdf is a sum of terms this large


def check_sizes(layers: int, m: int, widths: Sequence[int]) -> None:
    """Refuse a network that is too deep, or too unevenly sized, for these laws."""
    if layers > MAX_LAYERS:
        raise ValueError(f"the law takes at most {MAX_LAYERS} layers, not {layers}")
    for width in widths:
        if max(m, width) > MAX_SHAPE * min(m, width):
            raise ValueError(f"a width must be within a factor {MAX_SHAPE:g} of m, not {width:,}")


class StageLaw(Law):
    """The law of a matrix whose non-zero eigenvalues are those of T = Σ ω_l K_l, times `unit`.

    `_stages.equations` defines T. The matrix has ``ratio``·m rows, and its rank is ``rank``·m.
    """

    _resolution = 1e-12
    _max_order = 30
    _equations: Equations
    _unit: float
    _table: Points
    # Below `_least`, the least x that is solved, the mass is taken to be _below·(x/_least)^_power.
    _least: float
    _below: float
    _power: float

    @allow_underflow
    def __init__(self, equations: Equations, unit: float, ratio: float, rank: float) -> None:
        mass = 1.0 if rank / ratio > 1 - 1e-13 else rank / ratio  # rounding must not leave an atom
        table, share_below = tabulate(equations, mass * ratio)
        self._set(_equations=equations, _unit=unit, ratio=ratio, _mass=mass, _table=table)
        self._set(_key=(unit, ratio, table.u.tobytes()))

        # If the table stopped short of the lower edge, and the mass there grows as a power of x
        # below 1, then the density diverges at 0: the edge is hard.
        least, most = (unit * table.z.real[[0, -1]]).tolist()
        below, density = share_below * mass, self._x_times_density(table)[0]
        hard = share_below > NEGLIGIBLE / 2 and density < below
        self._set(intervals=((0.0 if hard else least, most),), _least=least, _below=below)
        self._set(_power=max(density / below, 1e-4) if hard else 1.0)

    def _solve(self, x: Floats | Complexes, error: float = ERROR) -> Points:
        z = np.array(x / self._unit, dtype=complex)
        z.imag = np.maximum(z.imag, LIFT * z.real)
        return solve(self._equations, z, self._table, error)

    def _x_times_density(self, points: Points) -> Floats:
        """x·pdf(x), from 1 + zg = tr(TQ)/m = Σ ω_l t_{l+1}."""
        return points.u[:, 1:].imag @ self._equations.terms / (np.pi * self.ratio)

    def _extrapolated_mass(self, x: Floats) -> Floats:
        return self._below * (np.minimum(x, self._least) / self._least) ** self._power

    def _pdf(self, x: Floats) -> Floats:
        solved = self._x_times_density(self._solve(np.maximum(x, self._least), DENSITY_ERROR))
        return np.where(x < self._least, self._power * self._extrapolated_mass(x), solved) / x

    def _tail(self, x: Floats) -> Floats:
        z, u, *_ = self._solve(np.maximum(x, self._least))
        solved = self._equations.tail(z, u) / self.ratio
        return np.where(x < self._least, self._mass - self._extrapolated_mass(x), solved)

    def _moment(self, q: int) -> float:
        return series.moment(self._equations, q) * np.float64(self._unit) ** q / self.ratio


class NetworkLaw(StageLaw):
    """The law of the covariance of a wide network's features, for independent inputs.

    `Network.law` builds it, and it has all the methods of `Law`. Its formulas are derived and
    checked by simulation, but not proved. Away from the bulk `stieltjes` is good to 1e-6, and `cdf`
    is good to 1e-4. The edges are soft: `intervals` is one interval, which leaves out a mass of at
    most 1e-8 on either side, and in a gap inside it the density is 0 to rounding. A point that
    cannot be solved raises RuntimeError.

    Parameters
    ----------
    stages : sequence of Stage
        The inputs and then each layer, in units in which its neurons have the mean variance 1.
    scale : float
        The true mean variance of the last layer's neurons, which is the mean of the law.
    """

    def __init__(self, stages: Sequence[Stage], scale: float) -> None:
        rank = 1.0  # over m. Dead neurons add nothing to it, and a linear layer cannot raise it.
        for stage in stages:
            linear = not stage.centre[0].any()
            rank = min(float(stage.weight.sum()) / stage.shape, rank if linear else 1.0)
        shape, only_the_last = stages[-1].shape, np.eye(len(stages))[-1]
        super().__init__(Equations(stages, only_the_last), scale / shape, 1 / shape, rank)

    def _stieltjes(self, z: Complexes) -> Complexes:
        # A live neuron adds −1/(1 + δ) to zG, and a dead one −1.
        u, last = self._solve(z).u, self._equations.stages[-1]
        inverse = last.potential(np.ones_like(u[:, :1]), u[:, [0, -2]])[0]
        return (last.weight.sum() - self._mass - inverse) / z
