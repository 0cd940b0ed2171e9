"""The one-layer density against the usual way to get it: `np.roots` at every point."""

import numpy as np

import rmtlib as rmt
from rmtlib.laws.base import Law
from rmtlib.validation import Floats

from .timing import Result, in_turns

POINTS = 10_000
CASES = {  # θ₁, θ₂, φ, ψ
    "one bulk": (1.0, 0.6, 0.5, 2.0),
    "two bulks": (1.0, 0.93, 0.1, 0.2),
    "hard edge": (1.0, 0.73, 1.0, 1.0),
}


def roots_loop(x: Floats, theta1: float, theta2: float, phi: float, psi: float) -> Floats:
    """The density of Theorem 2.3 at each x > 0, from one call of `np.roots` a point."""
    # With h = top/bottom, the quartic in t is (bottom + ψ·top)(bottom + φ·top) = ψxt·bottom².
    top = np.array([-(theta1 - theta2) * theta2, theta1, 0])
    bottom = np.array([0, -theta2, 1])
    left = np.convolve(bottom + psi * top, bottom + phi * top)
    right = psi * np.roll(np.convolve(bottom, bottom), -1)
    t = np.array([min(np.roots(left - point * right), key=np.imag) for point in x])
    return -psi * np.imag(np.polyval(top, t) / np.polyval(bottom, t)) / (np.pi * x)


def points_inside(law: Law) -> Floats:
    """Points that all lie in a bulk, where the law has work to do."""
    bulks = law.intervals
    return np.concatenate([np.linspace(*bulk, POINTS // len(bulks) + 2)[1:-1] for bulk in bulks])


def against_loop(name: str, parameters: tuple[float, ...]) -> Result:
    """Time the law and the loop on the same points."""
    x = points_inside(rmt.PenningtonWorah(*parameters))
    np.testing.assert_allclose(
        rmt.PenningtonWorah(*parameters).pdf(x), roots_loop(x, *parameters), rtol=1e-6
    )
    repeats = [lambda: rmt.PenningtonWorah(*parameters).pdf(x)] * 10  # it is too short for one
    loop, *times = in_turns(lambda: roots_loop(x, *parameters), *repeats)
    ours = min(times)
    return Result(
        f"np.roots loop / building a law and its density, {name}",
        loop / ours,
        at_least=50,
        detail=f"{POINTS:,} points: {1e3 * loop:.0f} ms against {1e3 * ours:.2f} ms",
    )


def run() -> list[Result]:
    return [against_loop(name, parameters) for name, parameters in CASES.items()]
