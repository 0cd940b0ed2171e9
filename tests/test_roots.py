"""The shared root finders, on equations whose roots are known."""

from decimal import Context, Decimal, localcontext

import numpy as np
import pytest

from rmtlib.roots import bisect, decimal_root, newton


def test_bisection_ends_on_adjacent_floats_at_any_scale():
    targets = np.array([1e-200, np.pi, 1e200])
    left, right = bisect(lambda x: x < targets, np.zeros(3), np.full(3, 1e300), probes=3)
    assert right.tolist() == np.nextafter(left, np.inf).tolist() == targets.tolist()


def test_newton_drops_each_equation_as_it_converges_or_fails():
    # From 1, the first is solved at once, the third lands on 0, and the last has no real root.
    squares, sizes = np.array([1.0, 2, -1, -2]), []

    def improve(x, rows):
        sizes.append(rows.size)
        step = (x * x - squares[rows]) / (2 * x)
        return x - step, abs(step) < 1e-9

    x, converged = newton(improve, np.ones(4), steps=20)
    assert converged.tolist() == [True, True, False, False]
    assert x[:2] == pytest.approx([1, 2**0.5], rel=1e-15)
    assert (sizes[:2], sizes[-1], len(sizes)) == ([4, 3], 1, 20)


@pytest.mark.parametrize("with_steps", [False, True])
def test_a_decimal_root_has_two_thirds_of_the_digits(with_steps):
    def examine(x):
        return x * x < 2, (x * x - 2) / (2 * x) if with_steps else None

    with localcontext(Context(prec=90)):
        root = decimal_root(examine, Decimal(0), Decimal(1000))
        assert abs(root / Decimal(2).sqrt() - 1) < Decimal("1e-60")
