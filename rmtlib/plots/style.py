"""One style for every figure, and saving at the runner's request."""

import os
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from ..replication import FIGURE_FORMATS, FIGURE_PREFIX


def use_style() -> None:
    """Apply the project's style, whatever the user's own Matplotlib settings.

    It holds for every later figure. Its colour cycle is made of those in `rmtlib.plots.colors`.
    """
    plt.style.use(["default", Path(__file__).with_name("rmtlib.mplstyle")])
    plt.rcParams["font.family"] = plt.rcParams["font.serif"]  # a list falls back glyph by glyph


def save_figure(figure: Figure, name: str = "") -> None:
    """Save `figure` as ``<notebook>[-name].png`` if the runner asked for figures.

    Elsewhere this does nothing, so JupyterLab and nbval cannot overwrite a committed figure.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        The figure to save.
    name : str, optional
        Tells apart the figures of one notebook.
    """
    prefix = os.environ.get(FIGURE_PREFIX)
    if prefix:
        stem = f"{prefix}-{name}" if name else prefix
        for suffix in os.environ.get(FIGURE_FORMATS, "png").split():
            figure.savefig(f"{stem}.{suffix}")
