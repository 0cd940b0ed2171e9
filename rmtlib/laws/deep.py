"""The limit law after any number of layers, for any θ₂."""

import operator
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..roots import decimal_root, leading
from ..validation import EPS, Complexes, Flags, Floats, Indices, as_numbers, positive, variances
from ._solvers.implicit import MAX_RATIO, ImplicitLaw, find_edges, free_step, lower_angle
from .base import allow_underflow

MAX_LAYERS = 200

_DIGITS = 93  # the origin is found to two thirds of these
_VANISHED = 1e-40  # a factor this small at the origin is the one that is exactly 0 there
_REACH = 1e60  # in p, relative to the pole: no edge lies farther, unless it is a hard one
_PROBES = 400  # trial points a round, in all: NumPy takes no longer for these than for one
_ROUNDING = 1e-13  # of an imaginary part, relatively, after many layers


class Step(NamedTuple):
    """Layer l of the recursion in `DeepLaw`: its constants, and its values at z = 0."""

    shape: float  # c_l = m/n_l
    weight: float  # ω_l
    a: float  # 1 + N_l
    y: float  # 1 + c_l N_l
    next_v: float  # v_{l+1}


class State(NamedTuple):
    """Layer l of the recursion at many values of p. Each array has the shape of p."""

    step: Step
    change: Complexes  # N_l, less its value at z = 0
    y: Complexes  # 1 + c_l N_l
    v: Complexes  # v_l
    dN: Complexes  # dN_l/dp
    dlog_v: Complexes  # d log v_l/dp


@dataclass(frozen=True)
class DeepLaw(ImplicitLaw):
    """The limit law of ``YY*/m`` at the last of L layers of (2.9), with the first layer unscaled.

    With r = θ₂/θ₁ and c_l = m/n_l, the law ν_l of ``Y*Y/(n_l θ₁)`` at layer l obeys::

        ν₀ = MP(c₀),    ν_l = MP(c_l) ⊠ (1 − r + r ν_{l−1}).

    One layer gives Theorem 2.3, and θ₂ = 0 gives Theorem 2.6. The main theorem of
    ``notebooks/report/repairs.ipynb`` proves the general case at every fixed depth, for any
    activation of polynomial growth that is continuous almost everywhere. No person has refereed
    that proof.

    Parameters
    ----------
    theta1 : float
        The variance of the centred activation.
    theta2 : float or fractions.Fraction
        Its linear part, from 0 to θ₁. A fraction can lie nearer to θ₁ than any float.
    phi : float
        n₀/m.
    psi : sequence of float
        n_p/n_{p+1}, one for each of at most 200 layers. Every n_l/m must lie within 1e±12.

    Notes
    -----
    With the weights ω₀ = r^L and ω_l = (1 − r) r^(L−l), the whole recursion is a curve in one
    variable w. Start from v₀ = w and N = 0, and for each layer l = 0, …, L put::

        N_l = N_{l−1} + ω_l v_l        y_l = 1 + c_l N_l        v_{l+1} = v_l/y_l
        ζ_l = (1 + N_l)/v_l            z_l = ζ_l y_l

    An eigenvalue is λ = θ₁z/c_L, with z = z_L. The unknown is p = 1/w − 1/w₀, where z(w₀) = 0.
    On the real axis the distribution function is given by::

        1 − F(λ) = (c_L/π) Im[Σ_l (N_l + (1 − 1/c_l) log y_l) − log w].

    The atom is max(0, 1 − m/n_L), or 1 − min(m, n₀, …, n_L)/n_L for a linear f. Each layer narrower
    than m can open a gap in the wider ones after it, with n_l eigenvalues above it. Sizes that
    differ from m, or from the narrowest layer, only by rounding count as equal.
    An edge below about 1e-250·θ₁ is given as 0, and the law there is an extrapolated power.

    References
    ----------
    Z. Fan and Z. Wang, "Spectra of the conjugate kernel and neural tangent kernel for linear-width
    neural networks", arXiv:2005.11879, found this recursion. ``docs/references.md`` compares the
    hypotheses of the related results.

    Examples
    --------
    >>> law = DeepLaw(1, 1, phi=1, psi=[1, 1, 1])  # Fuss–Catalan moments
    >>> [round(law.moment(q)) for q in (1, 2, 3, 4)]
    [1, 5, 35, 285]
    >>> law = DeepLaw(1, 0.95, phi=0.001, psi=[0.1, 0.1, 0.2])  # widths 1 : 10 : 100 : 500
    >>> [round(500 * law.sf(low)) for low, high in law.intervals]
    [500, 100, 10, 1]
    """

    theta1: float
    theta2: Any
    phi: float
    psi: Sequence[float]
    _steps: list[Step] = field(init=False, repr=False, compare=False)
    _pole: float = field(init=False, repr=False, compare=False)  # the p at which w is infinite

    @allow_underflow
    def __post_init__(self) -> None:
        theta1, theta2 = variances(self.theta1, self.theta2)
        given = as_numbers("psi", self.psi)
        if given.ndim != 1 or not 1 <= given.size <= MAX_LAYERS:
            raise ValueError(
                f"psi must be a sequence of 1 to {MAX_LAYERS} ratios n_p/n_(p+1), one a layer, "
                f"such as [1, 0.5], not {np.array2string(given, threshold=6)}"
            )
        phi, psi = positive("phi", self.phi), tuple(positive("psi", x) for x in given.tolist())
        shapes = layer_shapes(phi, psi)
        steps, pole = solve_origin(theta1, theta2, shapes)

        # The rank of Y is the least of m and n_L and, for a linear f, of all the earlier widths.
        last = shapes[-1]
        m_over_rank = max(Decimal(1), *(shapes if theta2 == theta1 else [last]))
        with localcontext(Context(prec=_DIGITS)):
            self._set(_mass=float(last / m_over_rank), _exact_atom=float(1 - last / m_over_rank))
        self._set(theta1=theta1, theta2=theta2, phi=phi, psi=psi, ratio=1 / float(last))
        self._set(_steps=steps, _pole=pole)
        self._set_edges(self._find_edges(), theta1 / float(last))

        # V = θ₁²r²·var ν_{L−1}, and var ν_l = c_l + r²·var ν_{l−1}.
        variance = 0.0
        for step in steps[:-1]:
            variance = (theta2 / theta1) ** 2 * (step.shape + variance)
        self._set(_population_var=theta1**2 * variance)

    def _states(self, p: Complexes) -> Iterator[State]:
        """Run the recursion through the layers.

        N and v are carried as their changes since z = 0, so that a small z keeps its digits.
        """
        v = 1 / (p - self._pole)
        change = dN = np.zeros_like(p)
        dlog_v, change_of_v = -v, v * (p / self._pole)
        for step in self._steps:
            if step.weight:
                change = change + step.weight * change_of_v
                dN = dN + step.weight * v * dlog_v
            y = step.y + step.shape * change
            yield State(step, change, y, v, dN, dlog_v)
            with np.errstate(all="ignore"):  # v overflows where z underflows; N and y do not
                over_y = 1 / y
                v = v * over_y
                dlog_v = dlog_v - step.shape * dN * over_y
                change_of_v = (change_of_v - step.next_v * step.shape * change) * over_y

    def _curve(self, p: Complexes) -> tuple[Complexes, Complexes, Flags]:
        # Each layer is on its own physical branch if every ζ_l is above the axis.
        physical, rounding = p.imag > 0, _ROUNDING * p.imag / abs(p)
        for step, change, y, v, dN, dlog_v in self._states(p):  # noqa: B007
            a = step.a + change
            zeta = a / v
            physical &= zeta.imag > -rounding * abs(zeta.real)
        return zeta * y, dN / a + step.shape * dN / y - dlog_v, physical  # of the last layer

    def _change(self, p: Complexes) -> Complexes:
        (last,) = deque(self._states(p), maxlen=1)
        return last.change

    def _tail_at(self, p: Complexes) -> Floats:
        # The formula of the Notes, in which Σ log y_l − log w = log z − log(1 + N_L).
        total = np.zeros(p.size)
        for step, change, y, *_ in self._states(p):
            total += change.imag - lower_angle(y) / step.shape
        return (total - lower_angle(step.a + change)) / (np.pi * self.ratio)

    def _scaled_moments(self, q: int, top: float) -> Floats:
        # Scaled by r^(L−l), the map x ↦ 1 − r + rx of layer l is a shift by ω_l. The
        # Marchenko–Pastur step follows it.
        moments = np.eye(q + 1)[0]
        for step in self._steps:
            for j in range(q):  # in each moment of order above j, one more factor x becomes x + ω
                moments[j + 1 :] += step.weight / top * moments[j:-1]
            moments = free_step(moments, step.shape)
        return moments

    def _find_edges(self) -> Floats:
        """The values of p at the edges, ascending.

        There is a gap below all the bulks, and one above them, beyond the pole of w. Besides, a
        layer narrower than m has an atom, which the next layer spreads into a bulk. So each such
        layer may open one more gap, and the later the layer, the lower its gap.
        """
        last, linear = len(self._steps) - 1, self.theta1 == self.theta2
        narrow = [l for l in reversed(range(last)) if self._steps[l].shape > 1 and not linear]
        # The layer that opens each gap, with `last` for the two outer ones. It is listed twice,
        # since `find_edges` seeks the starts and the ends of all the gaps at once.
        owners = np.tile([last, *narrow, last], 2)
        low = self._pole * np.r_[np.full(1 + len(narrow), 1 / _REACH), 1]
        high = self._pole * np.r_[np.ones(1 + len(narrow)), _REACH]
        probes = max(3, _PROBES // owners.size)
        roots = find_edges(lambda p: self._place_in_gaps(p, owners), low, high, probes)
        if roots[0] == low[0]:  # no gap above 0: a hard edge
            roots[0] = 0.0
        return roots

    def _place_in_gaps(self, p: Floats, owners: Indices) -> tuple[Flags, Flags]:
        """Whether each p is in the gap that it seeks and, if not, whether that gap is to its right.

        Column k of p seeks the gap that layer ``owners[k]`` opens. A real p is in some gap if
        dz_l/dζ_l > 0 at every layer. The gap of layer l can lie only in that layer's window: from
        the p at which y_l turns negative, to the p at which dz_l/dζ_l stops being positive.
        """
        negative_y, positive_slope, rising_slope = self._signs(p)
        last = len(self._steps) - 1
        # A linear f passes an atom on as an atom, so no earlier layer opens a window.
        first_negative = last if self.theta1 == self.theta2 else leading(~negative_y[:-1])
        first_failure = leading(positive_slope)  # last + 1 if no layer fails

        before_window = np.minimum(first_negative, first_failure) > owners
        in_window = (first_negative == owners) & (first_failure > owners)
        # In the window each slope is concave in p, so the one that fails rises towards the gap.
        (rising,) = np.take_along_axis(rising_slope, first_failure.clip(max=last)[None], axis=0)
        rightwards = before_window | (in_window & rising)
        rightwards |= p > self._pole  # only the top gap is sought there, and it never ends
        return in_window & (first_failure > last), rightwards

    def _signs(self, p: Floats) -> Flags:
        """Whether y_l ≤ 0, whether dz_l/dζ_l > 0, and whether that slope rises with p.

        The result has the shape (3, layers, *p.shape). p gets a tiny imaginary part, so that the
        imaginary part of a slope has the sign of its derivative in p.
        """
        signs = []
        a_before, dN_before = np.ones_like(p, complex), np.zeros_like(p, complex)
        for step, change, y, _, dN, dlog_v in self._states(p.astype(complex) * (1 + 1e-30j)):
            a = step.a + change
            dzeta = dN_before - a_before * dlog_v  # v_l dζ_l/dp, as ζ_l = z_{l−1} + ω_l
            slope = y + step.shape * a * dN / dzeta
            signs.append([y.real <= 0, slope.real > 0, slope.imag > 0])
            a_before, dN_before = a, dN
        return np.swapaxes(signs, 0, 1)


def layer_shapes(phi: float, psi: Sequence[float]) -> list[Decimal]:
    """c_l = m/n_l for l = 0, …, L, with sizes that differ only by rounding made equal.

    The lowest edge goes as the square of c_L − 1, so the products are not rounded to floats.
    """
    with localcontext(Context(prec=_DIGITS)):
        shapes = list(accumulate(map(Decimal, psi), operator.mul, initial=1 / Decimal(phi)))
        for l, shape in enumerate(shapes):
            if not 1 / MAX_RATIO <= float(shape) <= MAX_RATIO:
                raise ValueError(
                    f"phi and psi must keep every n_l/m between {1 / MAX_RATIO:g} and "
                    f"{MAX_RATIO:g}, but give m/n_{l} = {float(shape):g}"
                )
        rounding = len(shapes) * EPS
        for size in (max(shapes), Decimal(1)):  # only these ties decide on an atom or a hard edge
            shapes = [size if abs(shape / size - 1) <= rounding else shape for shape in shapes]
    return shapes


def solve_origin(theta1: float, theta2: float, shapes: list[Decimal]) -> tuple[list[Step], float]:
    """The steps of the recursion at z = 0, and the p at which w is infinite.

    As w falls from 0, z first vanishes together with 1 + N_L or with one of the y_l, at some
    w₀ ≥ −1. The other factors can be as small as 1 − r, and they need all their digits: hence the
    decimal arithmetic.
    """
    with localcontext(Context(prec=_DIGITS)):
        share = Fraction(theta2) / Fraction(theta1)
        r, depth = Decimal(share.numerator) / share.denominator, len(shapes) - 1
        weights = [r**depth, *((1 - r) * (r**k if k else 1) for k in reversed(range(depth)))]

        def run(v: Decimal) -> Sequence[tuple[Decimal, ...]]:
            """The fields of each `Step` at w = v, up to the first layer where z changes sign."""
            N, rows = Decimal(0), []
            for shape, weight in zip(shapes, weights, strict=True):
                N += weight * v
                y = 1 + shape * N
                if y <= 0 or N <= -1:
                    break
                v /= y
                rows.append((shape, weight, 1 + N, y, v))
            return rows

        def examine(minus_w: Decimal) -> tuple[bool, None]:
            return len(run(-minus_w)) == len(shapes), None

        origin = -decimal_root(examine, Decimal(0), Decimal(1))
        steps = []
        for row in run(origin):
            shape, weight, a, y, v = map(float, row)
            a, y = (factor if factor > _VANISHED else 0.0 for factor in (a, y))
            # A linear network has no later weight that needs v, which may be infinite here.
            steps.append(Step(shape, weight, a, y, v if r < 1 else 0.0))
        return steps, float(-1 / origin)
