import io
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest

from rmtlib.combinatorics.graphs import CoincidenceGraph, admissible_graphs
from rmtlib.combinatorics.matchings import pair_up
from rmtlib.plots.diagrams import _lettering, draw_graph, draw_panels

cycle = CoincidenceGraph.cycle


@pytest.mark.parametrize(
    "label", ["i_1", "j_12", "j_120", "ℓ_w", "ℓ_m14", "m_", "f_3", "H_ψ", "18"]
)
def test_a_label_fits_inside_its_vertex(label):
    ink = np.concatenate(_lettering(label).to_polygons())
    assert 0.3 < np.hypot(*ink.T).max() < 0.76  # a square vertex has half-side 0.76


def test_a_graph_is_drawn_whole_on_the_given_axes():
    _, ax = plt.subplots()
    assert draw_graph(pair_up(cycle(2), "z z z z", 5), ax=ax) is ax
    (shapes,) = ax.collections
    assert all(
        ax.viewLim.contains(*xy)
        for path in shapes.get_paths()
        for xy in path.get_extents().get_points()
    )
    assert draw_graph(cycle(2)).figure is not ax.figure


def test_panels_and_titles_share_one_scale_and_do_not_overlap():
    graphs = {f"the graph {graph}, with a long title": graph for graph in admissible_graphs(3)}
    fig = draw_panels({**graphs, "wide": pair_up(cycle(6), "z " * 12, 7)})
    boxes = [artist.get_window_extent() for artist in (*fig.axes, *fig.texts)]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(fig.bbox.contains(*xy) for box in boxes for xy in box.get_points())
    assert np.ptp([ax.bbox.width / ax.viewLim.width for ax in fig.axes]) < 1e-6


@pytest.mark.filterwarnings("error")
def test_saving_twice_gives_one_picture_under_a_style_with_automatic_layout():
    with plt.rc_context({"figure.constrained_layout.use": True}):
        fig, first, second = draw_panels({"a": cycle(2)}), io.BytesIO(), io.BytesIO()
        fig.savefig(first)
        fig.savefig(second)
    assert first.getvalue() == second.getvalue()


@pytest.mark.parametrize("panels", [{}, [cycle(2)]])
def test_panels_must_be_a_dict(panels):
    with pytest.raises(ValueError, match="panels must be"):
        draw_panels(panels)
