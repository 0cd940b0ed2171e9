"""Is a measured spectrum what chance gives, and which of its eigenvalues are signal?

Eigenvalues are dependent, so no table gives the answer. We put the measured spectrum among draws
of the null model, give every spectrum a score by one and the same rule, and see where the measured
one ranks. If it too is a draw of the null, every rank is as likely, whatever the sizes.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ..distances import real_eigenvalues, refuse_the_matrix_itself
from ..model._forward import ForwardPass
from ..model._simulator import Simulator
from ..sampling import Gram, parallel_draws
from ..validation import Floats, Seed, flag, integer, positive, require_memory, seed_sequence, spawn
from . import _envelope as envelope
from ._precision import ROUNDERS, SINGLE_ERROR, precision_of
from .covariance import Covariance
from .features import feature_eigenvalues
from .tables import as_array, as_samples

_NULLS = "a Network, Model or DataModel, or draws: spectra, one a row, or a list of features"


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` found.

    Attributes
    ----------
    distance : float
        The Kolmogorov–Smirnov distance from the spectrum to the pooled draws of the null.
    p_value : float
        The fraction of all the spectra, this one included, that lie as far from the others.
    level : float
        The chance, at least, that a draw of the null stays in the band at all ranks at once.
    eigenvalues : ndarray
        The measured spectrum, ascending, with the null ones exactly 0. If it was normalised, it
        and the band are in units of its mean.
    low : ndarray
        The bottom of the band: one value for each of `eigenvalues`.
    high : ndarray
        The top of the band.
    scale : float
        The mean eigenvalue over the null's median one, before any normalising.
    scale_p_value : float
        The fraction of all the spectra whose mean is as far from the median one, as a ratio.
    precision : str
        That to which the null's features were rounded, such as "float16". It is "float64" if
        they were not rounded.
    """

    distance: float
    p_value: float
    level: float
    eigenvalues: Floats = field(repr=False)
    low: Floats = field(repr=False)
    high: Floats = field(repr=False)
    scale: float
    scale_p_value: float
    precision: str

    @property
    def above(self) -> Floats:
        """The eigenvalues over the band, ascending."""
        return self.eigenvalues[self.eigenvalues > self.high]

    @property
    def below(self) -> Floats:
        """The eigenvalues under the band, ascending."""
        return self.eigenvalues[self.eigenvalues < self.low]

    @property
    def outliers(self) -> Floats:
        """Those of `above` that stand out, and were not just moved down to a lower rank.

        A new direction moves every smaller eigenvalue down a rank, where the band is lower. So we
        set aside the fewest from the top that leave the rest under the band, ranked among
        themselves. If k directions are added to a spectrum that is under the band, these are at
        most k, by Weyl's interlacing.
        """
        x, n = self.eigenvalues, len(self.high)
        rest = next(r for r in range(n, -1, -1) if (x[:r] <= self.high[n - r :]).all())
        return x[rest:][x[rest:] > self.high[rest:]]

    def plot(self, ax: Any = None) -> Any:
        """Draw the eigenvalues against their rank, over the band, on logarithmic axes.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default in a new figure.

        Returns
        -------
        matplotlib.axes.Axes
        """
        from ._band import plot_band

        return plot_band(self, ax)


def compare(
    eigenvalues: Any,
    null: Any,
    *,
    draws: int = 199,
    level: float = 0.95,
    normalize: bool = False,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Test a spectrum against a null model, and find the eigenvalues that chance does not explain.

    The test feels a change in the bulk, and the band even one eigenvalue. Each, taken alone,
    raises a false alarm with a chance of at most 1 − `level`. With ``D_0`` the distance of the
    measured spectrum from the others, and ``D_i`` that of draw i::

        p = #{i = 0, …, draws : D_i ≥ D_0} / (draws + 1)

    Rounding lifts small eigenvalues, so the null's features are rounded to the coarsest precision
    that every measured value has. Eigenvalues alone do not show that precision. Against a model
    they raise an alarm only if they also do so with its features rounded to float32, float16 and
    bfloat16. Spectra that you give as the null are taken as they are.

    Parameters
    ----------
    eigenvalues : array_like, DataFrame, Arrow table or tensor
        Preferably the features themselves, with one row for each sample. Or one spectrum, in any
        order and with its zeros; masked values are left out.
    null : Network, Model, DataModel, array_like or iterable
        What chance is: a model with the same sizes, or your own draws. Those may be tables of
        features like the measured one, in a list or from a generator, or spectra, one a row.
        Features are centred, except against a `Model` or a `DataModel`, whose matrix is YY*/m.
    draws : int
        How many spectra to draw from a model. The least p-value is 1/(draws + 1).
    level : float
        The confidence of the band.
    normalize : bool
        Whether to divide every spectrum by its own mean, so that only its shape is tested.
    rng : int or numpy.random.Generator, optional
        The seed of the model's draws.
    n_jobs : int, optional
        The number of workers that make them.
    progress : bool, optional
        Whether to show a progress bar; by default, in interactive use.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import rmtlib as rmt
    >>> net = rmt.Network([rmt.Layer(40, "tanh")], n0=30, m=80)
    >>> features = net.features(rng=1).T
    >>> features[:, 0] *= 6  # one neuron unlike the rest
    >>> result = compare(features, net, rng=0)
    >>> len(result.above), result.p_value > 0.05
    (1, True)
    """
    if positive("level", level) >= 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level}")
    rank_among = partial(_rank_among, level=float(level), normalize=flag("normalize", normalize))
    measured = _features_or_spectrum(eigenvalues)
    if not isinstance(null, Simulator):
        return rank_among(*_with_own_draws(measured, null))

    forward, seed, draws = null._forward(), seed_sequence(rng), integer("draws", draws)
    _require_sizes(measured.shape, forward.widths, forward.inputs.m)
    _allowed_outside(draws, level)  # It refuses too few draws, before any is made.
    require_memory(f"draws = {draws}", 10 * 8 * draws * forward.widths[-1])  # ten such tables

    def against_rounded_null(spectrum: Floats, precision: str) -> Comparison:
        draw = partial(_rounded_draw, forward, precision)
        others = parallel_draws(draw, spawn(seed, draws), n_jobs, progress)
        return rank_among(spectrum, others, precision)

    if measured.ndim == 2:
        table = as_samples(measured, "features")
        precision = precision_of(table)
        return against_rounded_null(_spectrum(table, precision, forward.matrix), precision)

    # Eigenvalues do not show their precision, so an alarm stands only if every precision raises it.
    alarms = []
    for precision in "float64", "float32", "float16", "bfloat16":
        found = against_rounded_null(measured, precision)
        if not _is_alarm(found):
            return found
        alarms.append(found)
    return alarms[0]


def _rank_among(
    measured: Floats, others: Floats, precision: str, *, level: float, normalize: bool
) -> Comparison:
    """Put the measured spectrum on top of the others, and see where its two scores rank."""
    _require_sizes(measured.shape, others.shape[1:])
    dtype = np.float32 if np.float32 in (measured.dtype, others.dtype) else np.float64
    spectra = np.sort(np.vstack([measured, others], dtype=float))
    if precision != "float64" and not measured.any() and np.median(spectra[:, -1]) == 0:
        raise ValueError(
            f"with the precision {precision}, neither the features nor the null's vary by more "
            "than their rounding, so there is nothing to test: measure them more precisely"
        )
    means = spectra.mean(axis=1)
    with np.errstate(all="ignore"):  # The features of a null may all be constant.
        scale = float(means[0] / np.median(means[1:]))
        scores = np.nan_to_num(abs(np.log(means / np.median(means))))
    scale_p = float(np.mean(scores >= scores[0]))
    if normalize:
        spectra /= np.where(means > 0, means, 1)[:, None]
    spectra = envelope.with_exact_ties(spectra, dtype)
    distances = envelope.distances(spectra)
    p_value = float(np.mean(distances >= distances[0]))
    low, high = envelope.band(spectra, _allowed_outside(len(others), level))
    distance, own = float(distances[0]), spectra[0].copy()
    return Comparison(distance, p_value, level, own, low, high, scale, scale_p, precision)


def _is_alarm(found: Comparison) -> bool:
    return found.p_value <= round(1 - found.level, 9) or found.above.size + found.below.size > 0


def _spectrum(table: Floats, precision: str, matrix: type[Gram] = Covariance) -> Floats:
    """The eigenvalues of features, one row a sample, once they are rounded to `precision`."""
    if precision == "float64":
        return matrix.of(table.T)
    values = matrix.of(ROUNDERS[precision](table).T)
    # Such features were probably computed in single precision, whose errors no rounding imitates.
    m, n = table.shape
    noise = np.mean((SINGLE_ERROR * table) ** 2) * (1 + math.sqrt(n / m)) ** 2
    return np.where(values > noise, values, 0)


def _rounded_draw(forward: ForwardPass, precision: str, seed: Seed) -> Floats:
    if precision == "float64":
        return forward.spectrum(seed, float)
    return _spectrum(forward.features(seed).T, precision, forward.matrix)


def _with_own_draws(measured: Floats, null: Any) -> tuple[Floats, Floats, str]:
    """The measured spectrum, those of the user's own draws, and the precision of both."""
    table = as_samples(measured, "features") if measured.ndim == 2 else None
    precision = "float64" if table is None else precision_of(table)
    if not isinstance(null, Iterator | list | tuple):
        kind, null = type(null).__name__, as_array(null)
        if null.ndim not in (2, 3):
            found = f"an array of shape {null.shape}" if null.ndim else f"a {kind}"
            raise ValueError(f"null must be {_NULLS}, not {found}")
        if null.shape == measured.shape:
            raise ValueError(
                "null is one table, shaped like the features, and one draw cannot show what chance "
                "does: give a list of such tables. If its rows are spectra, give list(null)"
            )

    spectra, dimensions = [], set()
    for draw in map(as_array, null):
        dimensions.add(draw.ndim)
        if draw.ndim == 2 and table is not None:
            if draw.shape != table.shape:
                raise ValueError(f"features has shape {table.shape}, and the null's {draw.shape}")
            spectra.append(_spectrum(as_samples(draw, "null"), precision))
        else:
            spectra.append(feature_eigenvalues(draw) if draw.ndim == 2 else _finite("null", draw))
    if dimensions not in ({1}, {2}) or len({len(x) for x in spectra}) > 1:
        raise ValueError(f"null must be {_NULLS}, all of one shape")
    if table is None:
        return measured, np.array(spectra), precision
    if dimensions == {1}:  # Spectra cannot be rounded alike, so rounding must not matter.
        return feature_eigenvalues(measured), np.array(spectra), "float64"
    return _spectrum(table, precision), np.array(spectra), precision


def _features_or_spectrum(given: Any) -> Floats:
    """A table of features or one spectrum, as an array that keeps its precision."""
    array = as_array(given)
    if array.ndim == 1 and array.size:
        return _finite("eigenvalues", given.compressed() if np.ma.is_masked(given) else array)
    if array.ndim != 2 or len(array) < 2:
        raise ValueError(
            "eigenvalues must be one spectrum, or features with one row for each of two samples "
            f"or more, not an array of shape {array.shape}"
        )
    refuse_the_matrix_itself(array)
    return array


def _finite(name: str, spectrum: Floats) -> Floats:
    values = real_eigenvalues(name, spectrum)
    if not np.isfinite(values).all():
        raise ValueError(f"{name} must be finite, with no NaN and no masked value in a draw")
    return values.astype(np.float32) if spectrum.dtype in (np.float32, np.complex64) else values


def _allowed_outside(draws: int, level: float) -> int:
    """How many of the draws + 1 spectra may leave the band."""
    chance = (1 - level) * (1 + 1e-9)  # in floating point, 1 − 0.9 is below a tenth
    if chance * (draws + 1) < 1:
        fewest = math.ceil(1 / chance) - 1
        raise ValueError(f"level = {level} needs {fewest} draws of the null or more, not {draws}")
    return min(math.floor(chance * (draws + 1)), draws)


def _require_sizes(shape: tuple[int, ...], widths: tuple[int, ...], m: int = 0) -> None:
    """Refuse features or a spectrum unless they are of the null's last layer, and guess why."""
    length, n = shape[-1], widths[-1]
    if length != n:
        causes = {width: f"that is the width of layer {l}" for l, width in enumerate(widths)}
        causes[widths[0]] = "that is the dimension of the inputs"
        causes[m] = "that is the number of samples, so the features were probably transposed"
        cause = causes.get(length, "give the null the width of the measured layer")
        if len(shape) == 2:
            raise ValueError(f"features has {length} columns and the null {n} neurons: {cause}")
        if length < n:
            cause += f"; if null ones were left out or masked, add {n - length} zeros"
        raise ValueError(f"eigenvalues has {length} values and the null has {n}: {cause}")
    if len(shape) == 2 and shape[0] != m:
        raise ValueError(f"features has {shape[0]} rows and the null {m} samples: use the same")
