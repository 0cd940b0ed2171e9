"""What each colour means, in every figure. The hues are Okabe and Ito's, with a truer red."""

import numpy as np
from matplotlib.colors import to_hex, to_rgb

THEORY = "#C8281E"  # a limit law, or a prediction
SIMULATION = "#0072B2"  # what was drawn or measured
EXACT = "#000000"  # an exact value at finite size
WRONG = "#666666"  # a wrong law, drawn dashed
GUIDE = "#D0D0D0"  # reference lines and shading
OUTLIER = "#E69F00"  # eigenvalues singled out

_ENTRIES = {
    "gaussian": SIMULATION,
    "rademacher": "#009E73",
    "uniform": "#CC79A7",
    "laplace": "#56B4E9",
    "skewed": "#5D3A9B",
}
_OTHER_ENTRIES = "#8C510A"


def entry(name: str) -> str:
    """The colour of simulations whose entries follow a given law.

    Parameters
    ----------
    name : str
        The entry law's name. Laws other than the named ones share a colour.

    Returns
    -------
    str
        A colour, as ``#rrggbb``.
    """
    return _ENTRIES.get(name, _OTHER_ENTRIES)


def shades(color: str, count: int) -> list[str]:
    """Shades of one colour for an ordered family, such as the laws at several depths.

    Parameters
    ----------
    color : str
        What the family is: `THEORY`, `SIMULATION` and so on.
    count : int
        The number of members.

    Returns
    -------
    list of str
        From light to dark.
    """
    base = np.array(to_rgb(color))
    # Below 0 mix with white, above 0 with black; the ends stop short of losing the hue.
    steps = np.linspace(-0.6, 0.5, count) if count > 1 else np.zeros(count)
    return [to_hex(tuple(base + abs(step) * (float(step < 0) - base))) for step in steps]
