import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import rmtlib as rmt

NET = rmt.Network([rmt.Layer(25, "relu"), rmt.Layer(40, "tanh")], n0=20, m=30)
SPECTRA = NET.draws(40, rng=0)


def leaves(result):
    return result.above.size + result.below.size > 0


@pytest.mark.parametrize("shape", [(50, 8), (8, 50), (9, 9), (2, 1)])
def test_feature_eigenvalues_are_those_of_the_covariance(shape):
    H = 3 + np.random.default_rng(0).standard_normal(shape)
    found = rmt.feature_eigenvalues(H)
    assert_allclose(found, np.linalg.eigvalsh(np.atleast_2d(np.cov(H.T, bias=True))), atol=1e-12)
    assert np.count_nonzero(found) == min(shape[0] - 1, shape[1])


@pytest.mark.parametrize(
    "save",
    [
        lambda H: H,
        lambda H: H.astype(np.float32),
        lambda H: H.astype(np.float32).astype(float),
        lambda H: H.astype(np.float32).tolist(),
        lambda H: pd.DataFrame(H.astype(np.float32)),
        lambda H: H.astype(np.float16),
    ],
    ids=["double", "single", "cast", "list", "frame", "half"],
)
def test_null_eigenvalues_are_exactly_zero_in_any_precision(save):
    rng = np.random.default_rng(0)
    H = 5 + rng.standard_normal((200, 12)) @ rng.standard_normal((12, 60))
    found = rmt.feature_eigenvalues(save(H))
    assert not found[:48].any()
    assert_allclose(found[48:], np.linalg.eigvalsh(np.cov(H.T, bias=True))[48:], rtol=1e-3)


def test_a_networks_own_features_give_its_eigenvalues():
    assert_allclose(rmt.feature_eigenvalues(NET.features(4).T), NET.eigenvalues(4), rtol=1e-9)


@pytest.mark.parametrize("features", [np.ones(5), np.ones((1, 5)), np.ones((4, 3, 2))])
def test_features_must_be_a_table(features):
    with pytest.raises(ValueError, match="one row a sample"):
        rmt.feature_eigenvalues(features)


@pytest.mark.parametrize(
    "spectra",
    [
        SPECTRA,
        rmt.Network([rmt.Layer(30, "tanh")], n0=20, m=60).draws(40, 0),
        rmt.Network([rmt.Layer(30, "relu", sigma_b=2)], n0=20, m=60).draws(40, 0),
        np.random.default_rng(0).integers(0, 6, (40, 10)),
    ],
    ids=["an atom", "no atom", "dead neurons", "ties"],
)
def test_the_level_is_exact(spectra):
    # Each row takes its turn as the measured one: of any 40 spectra, at most 4 raise an alarm.
    results = [rmt.compare(x, np.delete(spectra, i, 0), level=0.9) for i, x in enumerate(spectra)]
    p_values = np.sort([result.p_value for result in results])
    assert (p_values >= np.arange(1, 41) / 40).all()
    assert p_values[0] <= 0.1
    assert 2 <= sum(map(leaves, results)) <= 4
    assert all(result.high.max() < 3 * spectra.max() for result in results)


def test_the_distance_is_scipys_between_the_spectrum_and_the_pool():
    x = 1.3 * SPECTRA[0]
    expected = stats.ks_2samp(x, SPECTRA[1:].ravel()).statistic
    assert rmt.compare(x, SPECTRA[1:]).distance == pytest.approx(expected)


def test_it_rejects_a_wrong_gain_and_finds_a_planted_direction():
    null, wrong = (rmt.Network([rmt.Layer(100, "tanh", sigma_w=s)], n0=75, m=200) for s in (1, 1.2))
    draws, x = null.draws(99, 0), null.eigenvalues(1)
    assert rmt.compare(wrong.eigenvalues(1), draws).p_value == 0.01
    assert len(rmt.compare(0.7 * x, draws).below) > 50
    spike = 1.5 * x[-1]
    assert_array_equal(rmt.compare([*x[1:], spike], draws).above[-1:], [spike])
    assert_array_equal(rmt.compare([*x[:-1], 1e3], draws).above, [1e3])


@pytest.mark.parametrize("convert", [lambda x: x, lambda x: x.tolist()[::-1]])
def test_single_precision_zeros_tie_with_exact_ones(convert):
    C = np.cov(NET.features(7), bias=True)
    single = rmt.compare(convert(np.linalg.eigvalsh(C.astype(np.float32))), SPECTRA)
    double = rmt.compare(NET.eigenvalues(7), SPECTRA)
    assert (single.p_value, leaves(single)) == (double.p_value, leaves(double))
    assert np.count_nonzero(single.eigenvalues) == 29
    assert not single.high[:11].any()


@pytest.mark.parametrize(
    "null",
    [
        NET,
        rmt.Model("tanh", (9, 12), 15),
        rmt.DataModel("tanh", np.arange(30).reshape(10, 3) % 7, 8),
    ],
    ids=["Network", "Model", "DataModel"],
)
def test_a_model_stands_for_its_draws(null, capsys):
    x = null.eigenvalues(1)
    found = rmt.compare(x, null, draws=19, rng=0, progress=True)
    assert "19/19" in capsys.readouterr().err
    assert_array_equal(found.high, rmt.compare(x, null.draws(19, 0)).high)


@pytest.mark.parametrize(
    ("eigenvalues", "null", "options", "message"),
    [
        (np.ones(30), NET, {}, "number of samples.*transposed.*add 10 zeros"),
        (np.ones(29), NET, {}, "add 11 zeros"),
        (np.ones(25), NET, {}, "width of layer 1"),
        (np.ones(20), NET, {}, "dimension of the inputs"),
        (np.ones(80), SPECTRA, {}, "80 values and a spectrum of the null has 40"),
        (np.ones((30, 40)), NET, {}, "feature_eigenvalues"),
        ([np.nan] * 40, NET, {}, "finite"),
        (SPECTRA[0] - 0.1, SPECTRA, {}, "eigenvalues holds -0.1"),
        (SPECTRA[0], rmt.MarchenkoPastur(1), {}, "null must be a Network.*not a MarchenkoPastur"),
        (SPECTRA[0], SPECTRA[1], {}, "one a row"),
        (SPECTRA[0], SPECTRA, {"level": 0.99}, "needs 99 draws.*not 40"),
        (SPECTRA[0], NET, {"draws": 18}, "needs 19 draws"),
        (SPECTRA[0], NET, {"level": 95}, "between 0 and 1"),
    ],
)
def test_refusals(eigenvalues, null, options, message):
    with pytest.raises(ValueError, match=message):
        rmt.compare(eigenvalues, null, **options)


def test_the_plot_singles_out_what_is_above():
    _, ax = plt.subplots()
    result = rmt.compare([*NET.eigenvalues(1)[:-1], 50], SPECTRA)
    assert result.plot(ax=ax) is ax
    points = {line.get_label(): line.get_xydata().tolist() for line in ax.lines}
    assert points["1 above"] == [[1, 50]]
    assert sum(map(len, points.values())) == 40
    plt.close()
