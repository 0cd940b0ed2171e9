"""The choice between a formula and draws: a formula stands only if draws confirm it."""

from collections.abc import Callable
from functools import cache, partial
from typing import TypeVar

import numpy as np

from ..laws.base import Law
from ..model._forward import ForwardPass
from ..validation import EPS, Floats
from ._settling import (
    ERROR_MARGIN,
    ERROR_PROMISED,
    settled_errors,
    settled_spectra,
    spectra_confirm,
)
from .drawn_law import DrawnLaw

METHODS = ("auto", "formula", "draws")
# A formula for m given samples diagonalises an m × m kernel. Past this many samples a neuron, that
# alone costs more than the draws.
MOST_SAMPLES_A_NEURON = 2
WIDEST_PILOT = 32  # neurons a sample, in the fits that test a formula

Answer = TypeVar("Answer")
ErrorsAt = Callable[[Floats, int], Floats]  # from the penalties and a width to rows of errors


def attempt(formula: Callable[[], Answer]) -> Answer | None:
    """What the formula gives, or None where it refuses."""
    try:
        return formula()
    except (ValueError, RuntimeError):
        return None


def confirmed_law(formula: Law | None, forward: ForwardPass, with_top: bool) -> Law:
    """The formula if settled draws confirm it, and otherwise the law of those draws."""
    spectra = settled_spectra(forward, with_top)
    if formula is not None and attempt(partial(spectra_confirm, formula, spectra, with_top)):
        return formula
    return DrawnLaw(spectra, forward.inputs.m)


def confirmed_errors(
    formula: ErrorsAt | None,
    fit: Callable[[Floats, int, int], Floats],
    gamma: Floats,
    widths: list[int],
    targets: Floats,
) -> tuple[list[Floats], str]:
    """The errors at each width, and their method: the formula if fits confirm all of it.

    `fit` takes the penalties, a width and a seed. It and `formula` give the training errors as one
    row, and any test errors as a second.
    """
    m, mean_square = len(targets), float(np.mean(targets**2))

    @cache
    def fitted(width: int, gamma_factor: float) -> tuple[Floats, Floats]:
        mean, margins = settled_errors(partial(fit, gamma_factor * gamma, width), mean_square)
        # Without a penalty, the mean test error of a nearly square system is infinite.
        peak = (margins > ERROR_MARGIN) & (gamma == 0) & (abs(width - m) <= 1)
        peak[0] = False  # the row of training errors
        return np.where(peak, np.inf, mean), np.where(peak, 0, margins)

    def confirms(formula: ErrorsAt, width: int) -> bool:
        # At a fixed γ/width, more neurons only bring a fit nearer to the formula. So a very wide
        # layer is confirmed on a narrower one.
        pilot = min(width, WIDEST_PILOT * m)
        predicted = formula(pilot / width * gamma, pilot)
        mean, margins = fitted(pilot, pilot / width)
        close = np.isclose(predicted, mean, rtol=ERROR_PROMISED - margins, atol=EPS * mean_square)
        return bool(close.all())

    if formula is not None and all(confirms(formula, width) for width in widths):
        return [formula(gamma, width) for width in widths], "formula"

    for width in widths:
        unsettled = (fitted(width, 1.0)[1] > ERROR_MARGIN).any(axis=0)
        if unsettled.any():
            raise ValueError(
                f"at width {width:,} and gamma = {gamma[unsettled].max():.3g}, a few fits err so "
                "much more than the rest that their mean does not settle: raise gamma, or look at "
                "single fits with simulate_ridge"
            )
    return [fitted(width, 1.0)[0] for width in widths], "draws"
