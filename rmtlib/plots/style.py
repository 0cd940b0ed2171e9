"""One style for every figure, and saving where the reader asks."""

import os
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.figure import Figure


def use_style() -> None:
    """Apply the project's style, whatever the user's own Matplotlib settings.

    It holds for every later figure. Its colour cycle is made of those in `rmtlib.plots.colors`.
    """
    plt.style.use(["default", Path(__file__).with_name("rmtlib.mplstyle")])


def save_figure(figure: Figure, name: str = "figure", folder: str | Path | None = None) -> None:
    """Save a figure as ``<folder>/<name>.png``. By default there is no folder, and no file.

    The environment variable ``RMTLIB_FIGURE_FORMATS`` may list other formats. ``make run`` sets it
    to ``png pdf``.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        The figure to save.
    name : str, optional
        The file's name, without its suffix.
    folder : str or pathlib.Path, optional
        A notebook's parameter ``figure_folder``. It is made if it is missing.
    """
    if folder is None:
        return
    path = Path(str(folder), name).expanduser()  # papermill reads a folder called 2024 as a number
    path.parent.mkdir(parents=True, exist_ok=True)
    for suffix in os.environ.get("RMTLIB_FIGURE_FORMATS", "png").split():
        figure.savefig(f"{path}.{suffix}")
