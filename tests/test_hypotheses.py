import math

import numpy as np
import pytest
from scipy import stats

from rmtlib.activations import NAMED
from rmtlib.replication.hypotheses import has_light_tails, has_tame_derivatives, is_bounded

BOUNDED = {"tanh", "sigmoid", "erf", "sin", "cos", "sign", "two_sines"}
TAME = {"identity", "sin", "cos", "hermite2", "hermite3", "two_sines"}


@pytest.mark.parametrize("name", NAMED)
def test_named_activations(name):
    assert (is_bounded(name), has_tame_derivatives(name)) == (name in BOUNDED, name in TAME)


@pytest.mark.parametrize(
    ("f", "bounded", "tame"),
    [
        (lambda x: np.sin(x) + np.cos(2 * x), True, True),
        (lambda x: 1000 + np.cos(5 * x), True, True),
        (lambda x: np.cos(x / 3), True, True),
        (lambda x: x * np.sin(x), False, True),
        (lambda x: np.exp(-x * x), True, False),
        (lambda x: 1 / (1 + x * x), True, False),
        (lambda x: np.clip(x, -6, 6), True, False),
        (lambda x: np.log1p(x * x), False, False),
        (np.cosh, False, False),
        (math.cosh, False, False),
    ],
)
def test_a_readers_functions(f, bounded, tame):
    assert (is_bounded(f), has_tame_derivatives(f)) == (bounded, tame)


@pytest.mark.parametrize("law", ["gaussian", "rademacher", "uniform", "skewed", stats.gennorm(1.5)])
def test_light_tails(law):
    assert has_light_tails(law)


@pytest.mark.parametrize("law", ["laplace", stats.expon(), stats.t(9)])
def test_heavy_tails(law):
    assert not has_light_tails(law)
