"""The judges, on draws whose limit is known by other means."""

import itertools
import re

import numpy as np
import pytest

import rmtlib as rmt
from rmtlib.replication import Verdict, judge, scaled


def judged(method, *arguments, **options):
    verdict = Verdict()
    getattr(verdict.on("Theorem 2.3"), method)("claim", *arguments, **options)
    (record,) = verdict._records.values()
    return record


def wishart(n, m, variance=1.0):
    def draw(scale, seed):
        Y = np.random.default_rng(seed).standard_normal(scaled(scale, n, m))
        return variance * np.linalg.eigvalsh(Y @ Y.T / Y.shape[1])

    return draw


def spectrum(n, m, variance=1.0, **options):
    law, sizes = rmt.MarchenkoPastur(n / m), {"n": n, "m": m}
    return judged("spectrum", wishart(n, m, variance), law, sizes=sizes, **options)


@pytest.mark.parametrize(("n", "m"), [(120, 240), (150, 150), (240, 120)])
def test_the_right_law_holds_under_every_seed(n, m):
    assert {spectrum(n, m, rng=seed).outcome for seed in range(15)} == {"holds"}


@pytest.mark.parametrize("variance", [0.5, 1.1, 3])
def test_a_wrong_law_fails_even_if_the_miss_is_too_small_to_see(variance):
    record = spectrum(240, 480, variance)
    assert record.outcome == "fails"
    assert (record.distance < judge.VISIBLE) == (variance == 1.1)


@pytest.mark.parametrize(
    ("f", "n0", "n1", "m"),
    [
        ("relu", 25, 300, 300),
        ("hermite2", 10, 200, 150),
        ("hermite3", 60, 70, 90),
        ("tanh", 4, 5, 5),
    ],
)
def test_slow_convergence_is_inconclusive_and_names_the_size(f, n0, n1, m):
    model = rmt.Model(f, (n0, n1), m)
    record = judged("spectrum", model, model.law(), sizes={"m": m, "n1": n1, "n0": n0})
    assert record.outcome == "inconclusive"
    assert "raise n0" in record.reason


def test_a_rival_that_passes_too_is_inconclusive_unless_it_is_the_law():
    near, same = rmt.MarchenkoPastur(0.5, 1.01), rmt.PenningtonWorah(1, 0, 1, 2)
    assert "cannot reject a near law" in spectrum(120, 240, rivals={"a near law": near}).reason
    assert spectrum(120, 240, rivals={"the same law": same}).outcome == "holds"


@pytest.mark.parametrize(("variance", "outcome"), [(1, "holds"), (1.3, "inconclusive")])
def test_ready_draws_cannot_accuse_the_law(variance, outcome):
    spectra = [wishart(120, 240, variance)(1, seed) for seed in range(3)]
    record = judged("spectrum", spectra, rmt.MarchenkoPastur(0.5), advice="raise n")
    assert record.outcome == outcome


def test_an_overflow_is_inconclusive():
    def draw(scale, seed):
        raise OverflowError

    record = judged("spectrum", draw, rmt.MarchenkoPastur(1), sizes={"n": 10})
    assert record.outcome == "inconclusive"


def limit(bias, noise, offset=0.0, rng=0):
    """A measurement that tends to 1 + offset, with a bias like n^(−1/2)."""

    def measure(scale, seed):
        return 1 + offset + (bias + noise * np.random.default_rng(seed).normal()) / scale**0.5

    return judged("limit", measure, 1, rtol=0.05, sizes={"n": 100}, rng=rng).outcome


@pytest.mark.parametrize(
    ("bias", "noise", "offset", "outcome"),
    [
        (0, 0, 0, "holds"),
        (0.03, 0.001, 0, "holds"),
        (0.3, 0.001, 0, "inconclusive"),
        (0, 0.5, 0, "inconclusive"),
        (0, 0.001, 0.02, "inconclusive"),
        (0.01, 0.01, 0.2, "fails"),
        (0, 0, np.nan, "fails"),
    ],
)
def test_a_limit_of_numbers(bias, noise, offset, outcome):
    assert limit(bias, noise, offset) == outcome


@pytest.mark.parametrize(
    ("values", "outcome"),
    [([1.01, 1.03], "holds"), ([1.1, 1.11], "inconclusive"), ([0.5, 1.5], "inconclusive")],
)
def test_ready_numbers_hold_only_if_error_and_noise_are_small(values, outcome):
    assert judged("limit", values, 1, rtol=0.05, advice="raise draws").outcome == outcome


@pytest.mark.parametrize(("bias", "noise"), [(0, 0.02), (0.01, 0.02), (0.1, 0.1), (0.3, 0.05)])
def test_a_true_limit_never_fails(bias, noise):
    assert "fails" not in {limit(bias, noise, rng=seed) for seed in range(40)}


@pytest.mark.parametrize(
    ("exact", "rival", "outcome"), [(1, 2, "holds"), (1, 1.01, "inconclusive"), (1.5, 2, "fails")]
)
def test_a_mean_against_its_exact_value(exact, rival, outcome):
    samples = np.random.default_rng(0).exponential(size=1000)
    assert judged("mean", samples, exact, rival=rival).outcome == outcome


def test_heavy_tails_do_not_accuse_a_true_mean():
    draws = np.random.default_rng(0).lognormal(0, 4, (50, 100))
    assert "fails" not in {judged("mean", row, np.exp(8), rival=0).outcome for row in draws}


@pytest.mark.parametrize("offset", [-0.1, 0.1])
def test_a_prediction_a_tenth_off_fails_under_every_seed(offset):
    assert {limit(0.005, 0.015, offset, rng=seed) for seed in range(20)} == {"fails"}


@pytest.mark.parametrize("measure", [[1.001, 1.002], lambda scale, seed: 0.9 + seed % 101 / 500])
def test_a_test_that_would_pass_a_value_a_tenth_away_does_not_hold(measure):
    record = judged("limit", measure, 1, rtol=0.2, sizes={"n": 100})
    assert (record.outcome, "cannot reject" in record.reason) == ("inconclusive", True)


def test_steady_ready_draws_do_not_excuse_a_tolerance_wider_than_a_tenth():
    draws = np.random.default_rng(0).normal([1, 1.15], 0.001, (30, 2))
    assert judged("limit", draws, [1, 1], rtol=0.2, advice="lower rtol").outcome == "inconclusive"


@pytest.mark.parametrize(("noise", "outcome"), [(0.02, "fails"), (0.5, "inconclusive")])
def test_a_plateau_is_not_said_to_fall(noise, outcome):
    def measure(scale, seed):  # 0.355 at a quarter of the size, and 0.314 here
        return 0.3 + 0.0137 / scale + noise * (-1) ** next(calls)

    calls = itertools.count()
    record = judged("limit", measure, 0, atol=0.05, sizes={"n": 100})
    assert (record.outcome, "falls" in record.reason) == (outcome, False)


def test_rounding_does_not_spoil_a_limit_of_zero():
    record = judged("limit", lambda scale, seed: 8e-30 * scale, 0, atol=1e-9, sizes={"n": 100})
    assert record.outcome == "holds"


@pytest.mark.parametrize("per_decade", [False, True])
@pytest.mark.parametrize(("n", "m"), [(120, 240), (240, 120)])
@pytest.mark.parametrize(
    ("height", "outcome"), [(1, "holds"), (1.5, "fails"), (0.8, "fails"), (np.nan, "fails")]
)
def test_a_density_is_judged_as_drawn(n, m, per_decade, height, outcome):
    x, c = np.geomspace(0.05, 7, 300), n / m
    y = np.sqrt(np.maximum(4 * c - (x - 1 - c) ** 2, 0)) / (2 * np.pi * c * x)
    y *= height * (np.log(10) * x if per_decade else 1)
    record = judged("density", wishart(n, m), x, y, per_decade=per_decade, sizes={"n": n})
    assert record.outcome == outcome


@pytest.mark.parametrize("height", [0.9, 1.5])
def test_a_law_fails_if_only_its_density_is_wrong(height, monkeypatch):
    right = rmt.Law.pdf
    monkeypatch.setattr(rmt.Law, "pdf", lambda law, x: height * right(law, x))
    assert spectrum(120, 240).outcome == "fails"


def test_a_spectrum_prints_its_miss_beside_that_of_a_wrong_law():
    record = spectrum(120, 240)
    sentence = r"✓ claim: it is off by (\S+), and a wrong law by (\S+)\."
    ours, rivals = map(float, re.fullmatch(sentence, record.line()).groups())
    assert ours == pytest.approx(record.distance, rel=0.05)
    assert rivals > 5 * ours


@pytest.mark.parametrize(
    ("f", "sizes", "advice"),
    [
        ("relu", {"n0": 20, "n1": 300, "m": 300}, "raise n0"),
        ("tanh", {"n0": 10, "n1": 200, "m": 100}, "raise n0"),
        ("tanh", {"n0": 200, "n1": 20, "m": 30}, "raise n1, m and n0 together"),
        ("hermite3", {"n0": 60, "n1": 70, "m": 90}, "raise n0, n1 and m together"),
        ("abs", {"n0": 40, "n1": 40, "m": 20}, "raise m, n0 and n1 together"),
    ],
)
def test_following_the_advice_lowers_the_error(f, sizes, advice):
    def judged_at(sizes):
        model = rmt.Model(f, (sizes["n0"], sizes["n1"]), sizes["m"])
        return judged("spectrum", model, model.law(), sizes=sizes, draws=8)

    before = judged_at(sizes)
    assert before.reason.endswith(f"; {advice}")
    named = re.findall(r"\w+", advice)
    after = judged_at({name: size * (3 if name in named else 1) for name, size in sizes.items()})
    assert after.distance < 0.7 * before.distance


def test_a_quantile_on_the_edge_of_a_narrow_bulk_is_no_wrong_density():
    """Each of these 40 eigenvalues has a bulk, so the levels 1/40, 3/40, … each end one."""
    law = rmt.DataLaw(np.geomspace(1, 1e8, 40), 1000)
    assert judge.density_error(law) < judge.VISIBLE


@pytest.mark.parametrize("measure", [np.full(3, 1 + 5j), lambda scale, seed: np.complex128(1 + 5j)])
def test_the_imaginary_part_of_a_draw_counts(measure):
    assert judged("limit", measure, 1 + 5j, rtol=0.05, sizes={"n": 100}).outcome == "holds"
    assert judged("limit", measure, 1, rtol=0.05, sizes={"n": 100}).outcome != "holds"


@pytest.mark.parametrize("measure", [[[], []], lambda scale, seed: []])
def test_empty_draws_are_refused(measure):
    with pytest.raises(ValueError, match="at least one value"):
        judged("limit", measure, 1, rtol=0.05, sizes={"n": 100})


@pytest.mark.parametrize(
    ("method", "options"), [("limit", {"rtol": 0.05, "advice": "raise n"}), ("mean", {"rival": 2})]
)
def test_an_infinite_prediction_does_not_hide_among_finite_ones(method, options):
    draws = np.random.default_rng(0).normal(1, 1e-3, (80, 2))
    assert judged(method, draws, [1, 1], **options).outcome == "holds"
    assert judged(method, draws, [np.inf, 1], **options).outcome == "inconclusive"


def test_a_rival_that_is_no_number_is_not_rejected():
    draws = np.random.default_rng(0).normal(1, 1e-3, 80)
    assert judged("mean", draws, 1, rival=np.nan).outcome == "inconclusive"


def test_an_eigenvalue_that_is_no_number_fails_a_density():
    spectra = np.array([wishart(120, 240)(1, seed) for seed in range(3)])
    x = np.linspace(0.01, 4, 300)
    y = rmt.MarchenkoPastur(0.5).pdf(x)
    assert judged("density", spectra, x, y, advice="raise n").outcome == "holds"
    spectra[0, -1] = np.nan
    assert judged("density", spectra, x, y, advice="raise n").outcome == "fails"
