import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from helpers import ROOT

import rmtlib as rmt
from rmtlib.plots import colors, use_style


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
    assert list(line(ax, "atom").get_ydata()) == [0]  # a mass has no height


@pytest.mark.parametrize("hand_on", [np.asarray, np.float64, np.ndarray.tolist])
def test_the_atom_is_counted_through_single_precision(hand_on):
    Y = np.random.default_rng(0).standard_normal((80, 40), dtype=np.float32)
    x = hand_on(np.linalg.eigvalsh(Y @ Y.T / 40))
    ax = rmt.plot_spectrum(x, rmt.MarchenkoPastur(2), log=True, legend=False)
    assert [text.get_text() for text in ax.texts] == ["atom at 0: law 0.5, sample 0.5"]
    assert ax.get_xlim()[0] > 0.01


@pytest.mark.parametrize("log", [False, True])
def test_a_law_alone_and_a_rival(log):
    law, rival = rmt.MarchenkoPastur(0.1), rmt.MarchenkoPastur(2)
    ax = rmt.plot_spectrum(law=law, rival=rival, rival_label="other", log=log)
    assert not ax.patches
    x, y = (values[:-1] for values in line(ax, "other").get_data())
    assert np.trapezoid(y, np.log10(x) if log else x) == pytest.approx(0.5, abs=1e-3)
    assert ax.get_xlim()[0] < x[0] < x[-1] < ax.get_xlim()[1]
    assert line(ax, "atom").get_label() == "atom at 0: law 0, dashed 0.5"


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("size", [(2.25, 2.25), (4, 3)])
@pytest.mark.parametrize("shape", [(40, 200, 100), (100, 100, 100), (400, 40, 4000)])
def test_the_legend_is_in_the_figure_and_off_the_data(shape, size, log):
    model = rmt.Model("tanh", shape[:2], shape[2])
    with plt.rc_context():
        use_style()
        figure, ax = plt.subplots(figsize=size)
        rmt.plot_spectrum(model.eigenvalues(0), model.law(), ax=ax, log=log, sample_label="mine")
        ax.set_title("title")
        figure.draw_without_rendering()
    assert ax.get_legend().get_texts()[0].get_text() == "mine"
    box = ax.get_legend().get_window_extent()
    assert figure.bbox.count_contains(box.corners()) == 4
    assert ax.bbox.height > 0.5 * figure.bbox.height
    for artist in [*ax.lines, *ax.patches]:
        path = artist.get_transform().transform_path(artist.get_path())
        assert not path.intersects_bbox(box, filled=False)


def test_the_legend_clears_a_curve_that_was_there_before():
    _, ax = plt.subplots()
    (curve,) = ax.plot(np.linspace(0, 3), np.full(50, 0.9))
    rmt.plot_spectrum(law=rmt.MarchenkoPastur(0.5), ax=ax)
    ax.figure.draw_without_rendering()
    assert ax.get_legend().get_window_extent().y0 > curve.get_window_extent().y1


def test_a_comb_of_tiny_bulks_is_drawn_as_it_is_and_keeps_its_area():
    law = rmt.DataLaw([1] * 160 + list(np.geomspace(10, 1e4, 40)), ratio=100).companion()
    assert len(law.intervals) > 30
    x, y = line(rmt.plot_spectrum(law=law, log=True), "limit law").get_data()
    assert np.nansum(np.diff(np.log10(x)) * (y[1:] + y[:-1]) / 2) == pytest.approx(1, abs=0.01)
    np.testing.assert_allclose(y, law.pdf(x) * x * np.log(10))


def test_panels_that_share_an_axis_keep_the_tallest_in_view():
    _, axes = plt.subplots(1, 2, sharey=True)
    for ax, ratio in zip(axes, [0.01, 0.3], strict=True):
        rmt.plot_spectrum(law=rmt.MarchenkoPastur(ratio), ax=ax)
    assert axes[0].get_ylim()[1] > rmt.MarchenkoPastur(0.01).pdf(1)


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


def test_the_style_overrides_the_users_settings():
    with plt.rc_context({"axes.grid": True}):
        use_style()
        assert not plt.rcParams["axes.grid"]


def test_the_styles_cycle_is_made_of_the_named_colours():
    with plt.rc_context():
        use_style()
        cycle = [color.upper() for color in plt.rcParams["axes.prop_cycle"].by_key()["color"]]
    entries = [colors.entry(name) for name in ("rademacher", "uniform", "laplace")]
    named = [colors.SIMULATION, colors.OUTLIER, colors.THEORY, colors.WRONG]
    assert sorted(cycle) == sorted(named + entries)


def test_subpackages_load_on_first_use_and_stay_out_of_a_star_import():
    code = """if True:
        import sys, rmtlib
        assert rmtlib.laws.Law is rmtlib.Law and "matplotlib" not in sys.modules
        rmtlib.plots.use_style()
        data = model = 1
        from rmtlib import *
        assert data == model == 1
    """
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


def test_one_eigenvalue_in_a_tiny_bulk_is_not_a_spike():
    law = rmt.DataLaw([0.01, 1, 100], ratio=3000)
    x = np.r_[np.zeros(8997), np.mean(law.intervals, axis=1)]
    heights = rmt.plot_spectrum(x, law, log=True).patches[0].get_data().values
    assert heights.max() < 3 * heights[heights > 0].min()


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(("size", "beyond"), [(60, 0.02), (1000, 0.02), (1000, 1)])
def test_a_crowd_outside_the_bulk_is_coloured_and_counted(size, beyond, log):
    law, strays = rmt.MarchenkoPastur(0.25), 35 * size // 100
    x = np.r_[law.rvs(size - strays, rng=0), np.linspace(2.251, 2.25 + beyond, strays - 1), 4]
    ax = rmt.plot_spectrum(x, law, log=log)
    assert "35% outside the bulk" in [text.get_text() for text in ax.get_legend().get_texts()]
    tops, edges, bottoms = ax.patches[1].get_data()
    heights = tops - bottoms
    assert heights @ np.diff(np.log10(edges) if log else edges) == pytest.approx(0.35)
    assert edges[:-1][heights > 0].min() == pytest.approx(2.25)


def test_drawing_a_matching_loads_no_heavy_library():
    code = """if True:
        import sys, rmtlib.combinatorics as c, rmtlib.plots as p
        p.draw_graph(c.pair_up(c.CoincidenceGraph.cycle(2), "z z z z", 3))
        assert not {"scipy", "sympy"} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


@pytest.mark.parametrize("log", [None, False, True])
def test_a_law_from_draws_over_twelve_decades_says_so_and_is_drawn_whole(log):
    spectra = 10 ** np.random.default_rng(0).uniform(-10, 2, (12, 300))
    spectra[:, :60] = 0
    ax = rmt.plot_spectrum(spectra[0], rmt.beyond.DrawnLaw(spectra, m=400), log=log)
    x, y = (values[:-1] for values in line(ax, "law from 12 draws").get_data())
    assert (ax.get_xscale() == "log") == (log is not False)
    assert ax.get_xlim()[1] > spectra[0].max()
    area = np.trapezoid(y, x if log is False else np.log10(x))
    assert area == pytest.approx(0.8, abs=0.03)
    assert len(set(y)) > 0.9 * len(y)  # a curve, and no staircase
