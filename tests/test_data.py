import dataclasses
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits

import rmtlib as rmt

DIGITS = load_digits().data
FEW = DIGITS[:150]


@pytest.mark.parametrize("f", ["tanh", "relu"])
def test_on_the_digits_the_law_fits_and_theorem_2_3_does_not(f):
    model, (m, n0) = rmt.DataModel(f, DIGITS, 1000), DIGITS.shape
    eigenvalues = model.eigenvalues(rng=0)
    assert rmt.ks_distance(eigenvalues, model.law(method="formula")) < 0.04
    assert rmt.ks_distance(eigenvalues, rmt.limit_law(f, n0 / m, n0 / 1000)) > 0.25


def test_on_independent_entries_it_is_theorem_2_3():
    law = rmt.DataModel("relu", np.random.default_rng(0).standard_normal((600, 300)), 450).law(
        method="formula"
    )
    x = np.linspace(0, law.support()[1], 200)
    assert_allclose(law.cdf(x), rmt.limit_law("relu", 300 / 600, 300 / 450).cdf(x), atol=0.01)


@pytest.mark.parametrize("f", ["gelu", "sign"])
def test_the_kernel_is_the_covariance_of_the_features(f):
    samples = np.vstack([FEW[:20], FEW[:1], -FEW[:1], FEW[:1] + 1])
    model = rmt.DataModel(f, samples, 50_000, center_samples=False)
    Y, theta1 = model.features(rng=0), model.thetas.theta1
    assert_allclose(Y.T @ Y / len(Y), model.kernel(), atol=0.05 * theta1)
    assert_allclose(np.diag(model.kernel()), theta1)
    assert model.law(method="formula").mean() == pytest.approx(theta1)


@pytest.mark.parametrize(
    "samples",
    [
        FEW.astype(np.uint8),
        FEW.astype(np.float32),
        FEW.tolist(),
        pd.DataFrame(FEW),
        pd.DataFrame(FEW).astype("Int64"),
        1e200 * FEW,
        1e-200 * FEW,
        FEW + np.eye(64)[0] * 1e30,  # a constant feature
    ],
    ids=range(8),
)
def test_types_units_and_constant_features_do_not_matter(samples):
    expected = rmt.DataModel("tanh", FEW, 50).samples
    assert_allclose(rmt.DataModel("tanh", samples, 50).samples, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("f", "samples", "rank"),
    [
        ("relu", np.repeat(FEW, 2, axis=0), 150),
        ("sign", np.repeat(FEW, 2, axis=0), 150),
        ("tanh", np.vstack([FEW, -FEW]), 150),
        ("identity", FEW, np.linalg.matrix_rank(FEW - FEW.mean(axis=0))),
        ("hermite2", FEW[:, 26:31], 15),  # the quadratics in five variables
    ],
)
def test_the_atom_counts_the_null_eigenvalues(f, samples, rank):
    model = rmt.DataModel(f, samples, 400)
    eigenvalues, law = model.eigenvalues(rng=0), model.law(method="formula")
    assert law.atom == pytest.approx(1 - rank / 400)
    assert np.count_nonzero(eigenvalues) == rank
    assert rmt.ks_distance(eigenvalues, law) < 0.02


def test_a_draw_obeys_its_seed_and_leaves_the_samples_alone():
    samples = FEW.copy()
    model = rmt.DataModel("tanh", samples, 40)
    Y = model.features(rng=3)
    assert_allclose(model.eigenvalues(rng=3), np.linalg.eigvalsh(Y @ Y.T / 150), atol=1e-12)
    assert not np.allclose(Y, model.features(rng=4))
    assert_array_equal(samples, FEW)


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        ([[1, 2], [3, 5], [np.nan, 0]], {}, "row 2, column 0 .* holds nan"),
        ([[1, 2], [3, np.inf]], {}, "row 1, column 1 .* holds inf"),
        (pd.DataFrame({"a": [1, 2], "b": [3, None]}, dtype="Int64"), {}, "row 1, column 1"),
        (pd.DataFrame({"a": [1, 2], "pet": ["cat", "dog"]}), {}, "row 0, column 1 .* cat"),
        (np.ma.masked_equal([[1, 2], [3, 9]], 9), {}, "row 1, column 1"),
        ([[0.1, 0.7], [0.2, 0.8], [0.3, 0.9]], {}, "row 1 .* equals the mean sample"),
        ([[1, 2], [0, 0]], {"center_samples": False}, "row 1 .* all zeros"),
        ([[1, 2], [3, 5]], {"center_samples": "False"}, "center_samples must be True or False"),
        ([1, 2, 3], {}, "one row a sample"),
        (np.ones((5, 2, 2)), {}, "reshape"),
        (np.ones((0, 3)), {}, r"shape \(0, 3\)"),
    ],
)
def test_bad_samples_are_named(samples, options, message):
    with pytest.raises(ValueError, match=message):
        rmt.DataModel("tanh", samples, 10, **options)


def test_sizes_past_the_limit_are_refused_before_allocating():
    model = rmt.DataModel("tanh", FEW, 10**12)
    tall = rmt.DataModel("tanh", np.random.default_rng(0).random((10_001, 2)), 10)
    tracemalloc.start()
    with pytest.raises(ValueError, match="10,001 rows and the formula's limit is 10,000"):
        tall.law(method="formula")
    with pytest.raises(ValueError, match=r"1000000000000.* GB of memory"):
        model.eigenvalues()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e7


@pytest.mark.parametrize(
    "source", [np.random.default_rng(0), *np.random.default_rng(0).spawn(2)], ids=range(3)
)
def test_samples_drawn_from_the_same_seed_are_independent_of_the_weights(source):
    X = source.standard_normal((200, 80))
    model = rmt.DataModel("tanh", X, 200)
    for rng in (0, np.random.default_rng(0)):
        assert rmt.ks_distance(model.eigenvalues(rng), model.law(method="formula")) < 0.04
    # If W were X, each neuron would answer its own sample with √80.
    linear = rmt.Network([rmt.Layer(200, "identity")], samples=X)
    assert abs(np.diag(linear.features(0)).mean()) < 0.3


def test_a_copy_cannot_take_the_scaled_samples_for_raw_ones():
    with pytest.raises(TypeError, match="samples"):
        dataclasses.replace(rmt.DataModel("tanh", FEW, 50), width=20)


def test_draws_follow_the_law():
    model = rmt.DataModel("relu", FEW, 100)
    draws = model.draws(5, rng=0)
    assert len(set(draws[:, -1])) == 5
    assert rmt.ks_distance(draws, model.law(method="formula")) < 0.04
