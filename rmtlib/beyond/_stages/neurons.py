"""Sort the neurons of one layer into the groups of a `Stage`, by their offsets.

Over the samples, a neuron's input is b + σZ, with an offset b ~ N(0, β²) of its own. Its output
has a variance θ₂(b) that is linear in the input, and a rest v(b) = θ₁(b) − θ₂(b). A group is an
interval of offsets, and (v, θ₂) is computed at five nodes in each. So an array of weights has the
shape (groups, 5), and one of variances the shape (2, groups, 5).
"""

import math
from statistics import NormalDist

import numpy as np

from ...activations import Activation
from ...quadrature import Quadrature, finite_values
from ...roots import bisect
from ...validation import EPS, Flags, Floats
from .stage import Stage, subdivide

# The first cuts between groups, in units of β. They crowd outwards, so that the Gaussian's density
# changes by a like factor across each group.
_OUTWARDS = np.r_[0, 1, np.sqrt(np.linspace(4, 64, 11))]
_FIRST_CUTS = np.r_[-_OUTWARDS[:0:-1], _OUTWARDS]
# Lobatto's rule on [0, 1] includes the ends, where the neurons near a kink of f would hide.
_NODES = (1 + np.array([-1, -math.sqrt(3 / 7), 0, math.sqrt(3 / 7), 1])) / 2
_WEIGHTS = np.array([9, 49, 64, 49, 9]) / 180

_NARROWEST = 1e-7  # σ/β. Below it rounding swamps θ₁, and f is as good as linear for each neuron.
_NOISE = (8 * EPS) ** 2  # of a variance, relative to the mean square of f
_MISFIT = 2e-7  # what one group may add to the error of the Stieltjes transform
_COARSE = 3e-4  # the same for the far lower tail, of which only the cdf is promised
_CUSHION = 3e-3  # variances below this fraction of the mean belong to that tail
_LENIENCE = 0.2  # a group that is only just too wide is not worth doubling
_MAX_ROUNDS = 12
_MAX_GROUPS = 10_000


def group_neurons(
    f: Activation, beta: float, sigma: float, m: int, shape: float, grain: float
) -> tuple[Stage, float]:
    """The stage of a layer, with pairs (v, θ₂), and the mean square of its neurons' means.

    The layer has the activation f and m/`shape` neurons, and sees m samples. `grain` is the least
    fraction of the neurons that a group is cut down to merely because the layer is narrow.
    """
    if sigma < _NARROWEST * beta:  # compute at a larger σ, as the variances then go as σ²
        stage, square = group_neurons(f, beta, _NARROWEST * beta, m, shape, grain)
        return stage.scaled((sigma / (_NARROWEST * beta)) ** 2), square

    reach = _FIRST_CUTS[-1] * beta
    quadrature = Quadrature(f, sigma, reach)
    # A neuron is dead if all m samples most likely fall on a flat end of f: if b < low or b > high.
    # The largest of m standard normals has its median at the x where P(Z ≤ x)^m = 1/2.
    margin = -sigma * NormalDist().inv_cdf(-math.expm1(-math.log(2) / m))
    end = quadrature.radius
    low, high = _flat_until(f, -end) - margin, _flat_until(f, end) + margin
    if not max(low, -reach) <= min(high, reach):
        raise ValueError(f"f = {f.name} is constant over the samples in every neuron")
    if beta < _NARROWEST * sigma:  # no offsets: all the neurons are alike
        mean, variances, affine = _statistics(quadrature, np.zeros(1))
        v, theta2 = variances.ravel()
        return Stage.alike(shape, 0 if affine else v, theta2), mean.item() ** 2

    cuts = np.unique(_FIRST_CUTS.clip(low / beta, high / beta))
    weight, mean, variances = _split_groups(quadrature, beta, cuts, shape, grain)
    dead = np.array([NormalDist().cdf(low / beta), NormalDist().cdf(-high / beta)])  # at each end
    if dead.sum() < 0.5:  # make the fractions add up exactly, unless the subtraction cancels
        weight *= (1 - dead.sum()) / weight.sum()
    square = np.sum(weight * mean**2) + dead @ f(np.array([-end, end])) ** 2
    return Stage(shape, weight.sum(axis=1), *_semicircles(weight, variances)), float(square)


def _flat_until(f: Activation, end: float) -> float:
    """How far inwards f keeps the very value that it has at `end`; ±inf if it does not at all."""
    level = finite_values(f, np.array([end]))

    def is_flat(t: Floats) -> Flags:
        return finite_values(f, end * (3 - 2 * t)) == level

    # As t goes from 1 to 2, x goes from `end` to −`end`. Floats are evenly spaced in that range.
    t = bisect(is_flat, [1], [2], probes=127)[0].item()
    return end * (3 - 2 * t) if t >= 1 + 1 / 128 else end * math.inf


def _statistics(quadrature: Quadrature, b: Floats) -> tuple[Floats, Floats, bool]:
    """At the offsets b: the neurons' means, their (v, θ₂), and whether every v is only rounding.

    Variances below their rounding error are raised to it, so that their noise splits no group.
    """
    thetas = [rule.thetas() for rule in quadrature.rules(b, quadrature.sigma)]
    mean, v, theta2 = np.hstack(thetas).reshape(3, *b.shape)
    noise = _NOISE * (mean**2 + v + theta2 * (1 + (b / quadrature.sigma) ** 2))
    return mean, np.maximum([v, theta2], noise + 1e-300), bool((v <= noise).all())


def _split_groups(
    quadrature: Quadrature, beta: float, cuts: Floats, shape: float, grain: float
) -> tuple[Floats, Floats, Floats]:
    """Split the groups between `cuts` until each is fine. Give weights, means and variances."""
    for _ in range(_MAX_ROUNDS):
        width = np.diff(cuts)[:, None]
        z = cuts[:-1, None] + width * _NODES  # offsets in units of β, like the cuts
        weight = width * _WEIGHTS * np.exp(z * z / -2) / math.sqrt(2 * math.pi)
        mean, (v, theta2), affine = _statistics(quadrature, beta * z)
        parts = weight * (v + theta2)
        if parts[abs(z) > _OUTWARDS[-2]].sum() > 1e-6 * parts.sum():
            raise ValueError(
                f"f = {quadrature.f.name} leaves the variance to rare neurons, over "
                f"{_OUTWARDS[-2]:.1f} standard deviations out, which no real layer has: lower "
                "sigma_w and sigma_b, or add a norm"
            )
        mean_variance = parts.sum() / weight.sum()
        variances = np.maximum([v, theta2], _NOISE * mean_variance)
        pieces = _pieces(weight, variances / mean_variance, shape, grain)
        if pieces.max() == 1 or pieces.sum() > _MAX_GROUPS:
            break
        cuts = subdivide(cuts, pieces)
    if affine:
        variances[0] = 0
    return weight, mean, variances


def _pieces(weight: Floats, variances: Floats, shape: float, grain: float) -> Floats:
    """Into how many pieces, up to 16, each group should be cut. The variances have the mean 1."""
    mass = weight.sum(axis=1)
    centre = _average(weight, variances)
    deviations, theta1 = variances - centre[..., None], centre.sum(axis=0)

    # First, a semicircle must stand in well for the group. Its misfit is judged on the scale of
    # the whole layer, and more leniently on the group's own, which shows in the far lower tail.
    # Cutting a group in k divides each piece's misfit by k⁵.
    fine = _misfit(weight, deviations, centre + _CUSHION * (1 + theta1)) / _MISFIT
    coarse = _misfit(weight, deviations, centre) / _COARSE
    for_accuracy = (mass * np.maximum(fine, coarse)) ** (1 / 5)

    # Second, the group's outline must not show in the density. Sampling blurs the group by the
    # relative variance mass/shape, which should exceed the relative variance of its θ₁.
    spread = _average(weight, deviations.sum(axis=0) ** 2) / theta1**2
    for_smoothness = np.minimum(shape * spread / mass, mass / grain)

    return np.ceil(np.maximum(for_accuracy, for_smoothness) - _LENIENCE).clip(1, 16)


def _misfit(weight: Floats, deviations: Floats, scale: Floats) -> Floats:
    """How far each group is from a semicircle along a straight line, in units of `scale`.

    The semicircle has the group's means and variances. It misses the third and fourth moments,
    and takes v and θ₂ to be perfectly correlated, which they are not if their curve bends.
    """
    x = deviations / scale[..., None]
    squares = x * x
    third, fourth = _average(weight, squares * x), _average(weight, squares * squares)
    bend = np.sqrt(_average(weight, squares).prod(axis=0)) - abs(_average(weight, x[0] * x[1]))
    return bend + (abs(third) + fourth).max(axis=0)


def _semicircles(weight: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """The centre and the radius that give each group's v and θ₂ their means and variances."""
    centre = _average(weight, variances)
    deviations = variances - centre[..., None]
    # A semicircle's radius is twice its deviation; it must not reach a negative variance.
    radius = np.minimum(2 * np.sqrt(_average(weight, deviations**2)), 0.999 * centre)
    opposed = _average(weight, deviations[0] * deviations[1]) < 0  # θ₂ falls as v rises
    radius[1, opposed] *= -1
    return centre, radius


def _average(weight: Floats, values: Floats) -> Floats:
    """The mean within each group."""
    return np.vecdot(weight, values) / weight.sum(axis=1)
