"""Solve a network's equations at given points z, on their physical branch.

Each unknown is the Stieltjes transform of a positive measure on [0, ∞), so its argument lies
between 0 and π − arg z. Newton's method counts as a success only if it ends there. It starts from
a table of solved points if it can, and otherwise from far away, where the solution is known.
"""

from typing import NamedTuple

import numpy as np

from ...roots import newton
from ...validation import Complexes, Flags, Indices
from .equations import Equations

LIFT = 1e-10  # arg z for a real point: in a gap, Im u of this order tells the branches apart
ERROR = 1e-10  # relative, in each unknown
ROUGH = 1e-5  # the same, for a point that only leads to others
_ROUNDING = 1e-14  # of an argument
_WILD = 10  # after a longer step in log u, Newton's method is given up
# In log |z| and log arg z, a path keeps about π/2 from any singularity. So if a stride this short
# fails, rounding is the cause, and shorter ones would not help.
_LEAST_STRIDE = 0.2


class Points(NamedTuple):
    """The solution at some values of z, one row each."""

    z: Complexes  # (points,)
    u: Complexes  # (points, unknowns)
    slope: Complexes  # (points, unknowns): d log u/d log z
    solved: Flags  # (points,); where it is false, u and the slope mean nothing

    def take(self, rows: Indices | Flags | slice) -> "Points":
        """These rows."""
        return Points._make(part[rows] for part in self)

    def put(self, rows: Indices | Flags, other: "Points") -> None:
        """Overwrite these rows."""
        for part, new in zip(self, other, strict=True):
            part[rows] = new

    def checked(self) -> "Points":
        """These points, if they are all solved."""
        if not self.solved.all():
            lost = self.z[~self.solved][0]
            raise RuntimeError(f"the law of this network could not be solved at z = {lost:.6g}")
        return self


def solve(equations: Equations, z: Complexes, table: Points, error: float) -> Points:
    """Polish a guess from the table; where that fails, descend from far away."""
    points = _polish(equations, z, interpolate(table, z), error, steps=12)
    if not points.solved.all():
        points.put(~points.solved, descend(equations, z[~points.solved]))
    return points.checked()


def interpolate(table: Points, z: Complexes) -> Complexes:
    """A guess of u, by the cubic in log |z| that fits log u and its slopes at a cell's ends.

    Next to an edge the slopes are huge and the cubic would swing, so there the guess is linear.
    """
    places, logs = np.log(abs(table.z)), np.log(table.u)
    at = np.log(abs(z)).clip(places[0], places[-1])
    left = np.searchsorted(places, at).clip(1) - 1
    width = (places[left + 1] - places[left])[:, None]
    t = (at - places[left])[:, None] / width  # from 0 to 1 across the cell
    rise = logs[left + 1] - logs[left]
    # By how much the slope at each end exceeds that of the chord:
    start, end = table.slope[left] * width - rise, table.slope[left + 1] * width - rise
    bend = t * (1 - t) * ((1 - t) * start - t * end)
    smooth = abs(start + end).max(axis=1) < abs(rise).max(axis=1) / 4
    return np.exp(logs[left] + t * rise + smooth[:, None] * bend)


def descend(equations: Equations, z: Complexes) -> Points:
    """Follow the root down the imaginary axis to ``i|z|``, and then round the circle to each z."""
    reach = 10 * sum(1 + stage.shape for stage in equations.stages)
    far = 1j * np.maximum(abs(z), reach)  # where δ is small for most neurons
    guess = np.outer(-1 / far, np.ones(equations.size))  # since T and each K_l have the mean 1
    start = _polish(equations, far, guess, ROUGH, steps=12)
    above = _walk(equations, start, abs(z).astype(complex) * 1j, ROUGH)
    return _walk(equations, above, z, ERROR)


@np.errstate(all="ignore")  # a wild guess overflows, and is then not verified
def _walk(equations: Equations, start: Points, goal: Complexes, error: float) -> Points:
    """Move each point to its goal in one stride along its tangent, or else by way of the middle.

    The path is a straight line in ``log |z|`` and log arg z.
    """
    guess = start.u * (goal / start.z)[:, None] ** start.slope
    found = _polish(equations, goal, guess, error, steps=6)

    here, there = (np.log([abs(z), np.angle(z)]) for z in (start.z, goal))
    retry = start.solved & ~found.solved & (abs(there - here).sum(axis=0) > _LEAST_STRIDE)
    if retry.any():
        radius, angle = np.exp((here + there)[:, retry] / 2)
        middle = _walk(equations, start.take(retry), radius * np.exp(1j * angle), ROUGH)
        found.put(retry, _walk(equations, middle, goal[retry], error))
    return found


def _polish(
    equations: Equations, z: Complexes, guess: Complexes, error: float, steps: int
) -> Points:
    """Newton's method in log u, until the relative error is below `error` on the right branch."""
    slopes = np.zeros_like(guess)

    def improve(u: Complexes, rows: Indices) -> tuple[Complexes, Flags]:
        u.imag = abs(u.imag)  # next to an edge, the other root is the mirror image of ours
        step, slopes[rows] = np.moveaxis(equations.newton_step(z[rows], u), -1, 0)
        u = u * np.exp(step)

        # The error left is about the step squared, times a slope that is large at an edge.
        size = abs(step).max(axis=1)
        settled = size**2 * (1 + abs(slopes[rows]).max(axis=1)) < error
        # Each argument must be inside its sector by clearly more than the step has turned it.
        margin = np.minimum(np.angle(u), np.pi - np.angle(z[rows, None]) - np.angle(u))
        physical = (margin + _ROUNDING >= 4 * abs(step.imag)).all(axis=1)
        u[size > _WILD] = np.nan
        return u, settled & physical

    u, solved = newton(improve, guess, steps)
    return Points(z.copy(), u, slopes, solved)
