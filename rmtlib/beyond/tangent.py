"""The law of the neural tangent kernel of the paper's network, after Fan and Wang."""

import math
from dataclasses import dataclass

import numpy as np

from ..activations import resolve
from ..laws.base import Law, allow_underflow
from ..laws.companion import SameBulks
from ..laws.marchenko_pastur import MarchenkoPastur
from ..model.paper import Model
from ..quadrature import Quadrature
from ..validation import EPS, Complexes, Floats
from ._stages.equations import Equations
from ._stages.stage import Stage
from .network_law import StageLaw, check_sizes
from .spike import linear_fraction

_STEP = 1e-6  # of a difference quotient: rounding and a kink then cost about 1e-9 each
_SETTLED = 1e-4  # E f′² may change by this fraction when the step doubles; across a jump it halves


@allow_underflow
def tangent_law(model: Model) -> "TangentLaw":
    """The limit law of the m × m tangent kernel JJ*, which sets the speed of gradient descent.

    Row j of J is the gradient of output j in all the weights. With g the model's f, standardised
    at σ = σ_w σ_x, and X, W_l and w of unit variance, the outputs are w*X_L, where::

        X₀ = X/√n₀        X_l = g(W_l X_{l−1})/√n_l

    With K_l = X_l*X_l, r = θ₂/θ₁ and a = E g′(Z)², the law is that of::

        ρI + Σ_{l=0..L} r^(L−l) K_l,        ρ = Σ_{k=1..L} (a^k − r^k).

    The formula is checked here by simulation, but not proved.

    Parameters
    ----------
    model : Model
        Of at most 200 layers, with every width within a factor 1e5 of m. Its f may have kinks,
        but no jump.

    Returns
    -------
    TangentLaw
        A `Law` whose atom, if it has one, lies at ρ.

    References
    ----------
    Z. Fan and Z. Wang, "Spectra of the conjugate kernel and neural tangent kernel for linear-width
    neural networks", arXiv:2005.11879, show that the kernel has the law of such a sum.

    Examples
    --------
    >>> law = tangent_law(Model("tanh", widths=(400, 800), m=600))
    >>> print(f"{law.shift:.3f} {law.mean():.3f} {law.median():.3f}")
    0.247 2.178 1.067
    """
    r = linear_fraction(model, "the tangent kernel's law")
    check_sizes(model.layers, model.m, model.widths)
    shapes = model.m / np.array(model.widths, dtype=float)
    a = r + _variance_of_slope(model) if r < 1 else 1.0
    if model.layers * math.log10(a) > 300:
        raise ValueError(f"the kernel grows {a:.3g}-fold a layer and overflows: use fewer layers")
    shift = sum(a**k - r**k for k in range(1, model.layers + 1))

    terms = np.array([r**k for k in range(model.layers, -1, -1)])
    shapes, terms = shapes[terms > EPS], terms[terms > EPS]  # the rest vanish when ρ is added
    excess = _SumOfGrams(shapes, terms, r) if terms.size > 1 else MarchenkoPastur(shapes[0])
    return TangentLaw(shift, excess)


def _variance_of_slope(model: Model) -> float:
    """Var g′(Z) = a − r, from difference quotients. The Hermite series is too slow for a kink."""
    f, sigma = resolve(model.f), model._sigma
    quadrature = Quadrature(f, sigma, width=sigma / 64, most=50_000)
    rule, step = next(quadrature.rules(0, sigma)), _STEP * min(sigma, 1)

    def slope(x: Floats, h: float) -> Floats:
        return (f(x + h) - f(x - h)) / (2 * h) * sigma / math.sqrt(model.thetas.theta1)

    def variance(h: float) -> float:
        _, deviations = rule._replace(values=slope(sigma * rule.z, h)).centred()
        return float(np.sum(deviations**2))

    fine, coarse = variance(step), variance(2 * step)
    # A jump may lie on a cut between two panels, where no node sees it. This is what it would add.
    cuts = quadrature.cuts
    hidden = slope(cuts, step) ** 2 * np.exp((cuts / sigma) ** 2 / -2) * step / sigma
    if not max(abs(fine - coarse), hidden.max()) <= _SETTLED * (1 + fine):
        raise ValueError(
            f"f = {f.name} has a jump or an infinite slope, or is too coarsely rounded, so E f′² "
            "does not converge. The tangent kernel needs gradients: give a continuous f"
        )
    return max(2 * fine - coarse, 0.0)  # a kink's error is proportional to the step


class _SumOfGrams(StageLaw):
    """The law of Σ terms[l]·K_l, for layers of the shapes m/n_l whose neurons are all alike."""

    def __init__(self, shapes: Floats, terms: Floats, r: float) -> None:
        stages = [Stage.alike(shapes[0], 1, 0), *(Stage.alike(c, 1 - r, r) for c in shapes[1:])]
        # The ranks of the K_l add up, unless a linear f keeps them all in the range of K₀.
        rank = float(np.sum(1 / shapes) if r < 1 else 1 / shapes[0])
        super().__init__(Equations(stages, terms / terms.sum()), terms.sum(), ratio=1.0, rank=rank)

    def _stieltjes(self, z: Complexes) -> Complexes:
        return self._solve(z).u[:, 0] / self._unit + self.atom / z


@dataclass(frozen=True)
class TangentLaw(SameBulks):
    """The law of the tangent kernel, as `tangent_law` builds it: that of ρ plus an excess.

    It has all the methods of `Law`, but its atom lies at ρ and not at 0. For θ₂ > 0, `intervals`
    is one interval, whose ends are found to about 0.1% of the excess; in a gap inside it the
    density is 0 to rounding.

    Attributes
    ----------
    shift : float
        ρ, below which nothing lies. It is 0 only for a linear f.
    excess : Law
        The law of Σ r^(L−l) K_l. It keeps the digits that adding a large ρ rounds away.
    atom : float
        The mass at ρ, if the K_l together lack rank. Terms below 2e-16 count as absent.
    """

    shift: float
    excess: Law

    def __post_init__(self) -> None:
        self._copy_bulks(self.excess, weight=1.0, atom_at=self.shift, ratio=1.0)

    def var(self) -> float:
        """The variance, which is that of the excess."""
        return self.excess.var()

    def companion(self) -> Law:
        """This law again: J*J, with a row for each weight, would be all atom."""
        return self
