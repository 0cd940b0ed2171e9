import matplotlib.pyplot as plt
import numpy as np
import pytest

import rmtlib as rmt
from rmtlib.plots import save_figure, use_style
from rmtlib.replication import FIGURE_FORMATS, FIGURE_PREFIX


def line(ax, label):
    (found,) = (line for line in ax.lines if line.get_label().startswith(label))
    return found


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "shape", [(100, 200, 400), (200, 300, 150), (300, 600, 3000), (99, 99, 99)]
)
def test_histogram_and_density_share_one_scale(shape, log):
    model = rmt.Model("tanh", shape[:2], shape[2])
    law = model.law()
    ax = rmt.plot_spectrum(model.draws(2, rng=0), law, log=log)
    heights, edges, _ = ax.patches[0].get_data()
    masses = heights * np.diff(np.log10(edges) if log else edges)
    assert masses.sum() == pytest.approx(1 - law.atom)
    np.testing.assert_allclose(masses, np.diff(law.cdf(edges)), atol=0.02)
    x, y = (values[~np.isnan(values)] for values in line(ax, "limit law").get_data())
    np.testing.assert_allclose(y, law.pdf(x) * (x * np.log(10) if log else 1))


def test_the_atom_is_shown_with_its_mass():
    model = rmt.Model("tanh", (50, 80), 60)
    ax = rmt.plot_spectrum(model.eigenvalues(0), model.law())
    assert line(ax, "atom").get_label() == "atom at 0: law 0.25, sample 0.25"


@pytest.mark.parametrize("log", [False, True])
def test_a_giant_outlier_is_in_view_and_the_bulk_keeps_its_room(log):
    model = rmt.Model("sigmoid", (100, 100), 200, center=False)
    x, law = model.eigenvalues(0), model.law()
    ax = rmt.plot_spectrum(x, law, outliers=model.outliers(), log=log)
    assert x[-1] in line(ax, "outside").get_xdata()
    assert list(line(ax, "predicted").get_xdata()) == list(model.outliers())
    ax.figure.canvas.draw()
    points = [(law.intervals[0][0], 0), (law.support()[1], 0), (x[-1], 0)]
    low, edge, top = (ax.transData + ax.transAxes.inverted()).transform(points)[:, 0]
    assert edge - low > 0.4
    assert top < 1


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("scale", [1e-4, 0.3, 2, 50])
def test_a_sample_far_from_the_law_is_all_shown(scale, log):
    x = scale * rmt.MarchenkoPastur(0.5).rvs(300, rng=0)
    ax = rmt.plot_spectrum(x, rmt.MarchenkoPastur(0.1), log=log)
    edges = ax.patches[0].get_data().edges
    marked = [v for mark in ax.lines if "outside" in mark.get_label() for v in mark.get_xdata()]
    assert np.all(((edges[0] <= x) & (x <= edges[-1])) | np.isin(x, marked))


def test_it_draws_on_the_axes_given():
    _, ax = plt.subplots()
    assert rmt.plot_spectrum([1, 2], rmt.MarchenkoPastur(0.5), ax=ax) is ax


@pytest.mark.parametrize("sample", [[], [1, np.nan], [-1, 2], rmt.MarchenkoPastur(1)])
def test_a_bad_sample_is_refused(sample):
    with pytest.raises(ValueError, match="eigenvalues"):
        rmt.plot_spectrum(sample, rmt.MarchenkoPastur(0.5))


def test_figures_are_saved_only_when_the_runner_asks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    figure = plt.figure(figsize=(1, 1))
    save_figure(figure)
    assert list(tmp_path.iterdir()) == []
    monkeypatch.setenv(FIGURE_PREFIX, str(tmp_path / "lemma"))
    monkeypatch.setenv(FIGURE_FORMATS, "png pdf")
    save_figure(figure, "rate")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lemma-rate.pdf", "lemma-rate.png"]


def test_the_style_overrides_the_users_settings():
    with plt.rc_context({"axes.grid": True}):
        use_style()
        assert not plt.rcParams["axes.grid"]


def test_one_eigenvalue_in_a_tiny_bulk_is_not_a_spike():
    law = rmt.DataLaw([0.01, 1, 100], ratio=3000)
    x = np.r_[np.zeros(8997), np.mean(law.intervals, axis=1)]
    heights = rmt.plot_spectrum(x, law, log=True).patches[0].get_data().values
    assert heights.max() < 3 * heights[heights > 0].min()
