import numpy as np
import pytest
from scipy import stats

from rmtlib.entries import NAMED, entry_law

SCIPY = {
    "gaussian": stats.norm(),
    "rademacher": stats.bernoulli(0.5),
    "uniform": stats.uniform(),
    "laplace": stats.laplace(),
    "skewed": stats.bernoulli(0.1),
}
LAWS = [*NAMED, stats.t(20), stats.gamma(3, loc=5, scale=2), stats.poisson(2)]


@pytest.mark.parametrize("name", NAMED)
def test_exact_moments_are_those_of_the_standardised_distribution(name):
    frozen = SCIPY[name]
    for k in range(1, 9):
        expected = frozen.expect(lambda x, k=k: ((x - frozen.mean()) / frozen.std()) ** k)
        assert float(entry_law(name.upper()).moment(k)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("spec", LAWS)
def test_samples_have_the_stated_moments(spec):
    law = entry_law(spec)
    x = law.sample(np.random.default_rng(0), (20, 10_000))
    for k in range(1, 5):
        error = np.sqrt(float(law.moment(2 * k) - law.moment(k) ** 2) / x.size)
        assert abs(np.mean(x**k) - float(law.moment(k))) <= 5 * error


@pytest.mark.parametrize("spec", [*LAWS, stats.skewnorm(4)])
def test_rows_may_be_drawn_in_any_blocks(spec):
    law, rng = entry_law(spec), np.random.default_rng(1)
    blocks = [law.sample(rng, (rows, 7)) for rows in (1, 4, 5)]
    assert np.array_equal(np.vstack(blocks), law.sample(np.random.default_rng(1), (10, 7)))


@pytest.mark.parametrize("spec", [stats.cauchy(), stats.t(2), stats.pareto(1.5)])
def test_infinite_variance_is_refused(spec):
    with pytest.raises(ValueError, match=r"data = .*finite variance"):
        entry_law(spec, "data")


@pytest.mark.parametrize(("spec", "k"), [(stats.t(4), 4), (stats.t(5), 6), (stats.pareto(3), 3)])
def test_a_missing_moment_is_refused(spec, k):
    with pytest.raises(ValueError, match=f"no moment of order {k}"):
        entry_law(spec).moment(k)


@pytest.mark.parametrize("spec", ["gauss", stats.norm, None, 1.0])
def test_other_things_are_refused_with_the_choices(spec):
    with pytest.raises(ValueError, match="gaussian, rademacher"):
        entry_law(spec)
