"""The networks that people build: biases, plain activations, norms, any inputs."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..laws.base import Law
from ..model._forward import GAUSSIAN, ForwardPass, Inputs
from ..model._simulator import Simulator
from ..model.layer import Layer
from ..ridge import RidgeErrors, fit_ridge, penalties
from ..validation import Floats, Seed, integer, one_of
from . import _choice as choice
from . import _regression as regression
from ._prediction import independent_law
from ._regression import Regression
from ._wide import is_wide
from .covariance import Covariance
from .kernel_ridge import KernelRidge
from .tables import as_samples, column_names


@dataclass(frozen=True, eq=False, init=False)
class Network(Simulator):
    """An untrained multilayer perceptron, and the covariance M of its features.

    With standard Gaussian W and b, and with nothing centred or rescaled on the way::

        Y_0 = X        Y_l = f(norm(σ_w W Y_{l−1}/√n_{l−1} + σ_b b))        M = CC*/m

    where C is Y_L minus each neuron's mean over the m samples. For the network of the paper,
    see `Model`.

    Parameters
    ----------
    layers : sequence of Layer
        From the first to the last. Each has weights of its own, even if it is listed twice.
    n0 : int, optional
        The dimension of an input, for inputs with independent standard Gaussian entries.
    m : int, optional
        The number of those inputs, at least 2.
    samples : array_like of shape (m, n0), optional
        Given inputs in place of `n0` and `m`, one row a sample. They are used as they are.

    Attributes
    ----------
    layers : tuple of Layer
        The layers, as they were given.
    n0 : int
        The dimension of an input, also when `samples` are given.
    m : int
        The number of inputs, also when `samples` are given.
    samples : ndarray or None
        A read-only copy of the given samples.

    Notes
    -----
    `law` and `ridge_errors` answer for these sizes and samples. By default they follow one rule:
    **draw until the mean has settled, and keep the formula only if the draws confirm it.** The
    draws have a fixed seed, so the same call gives the same answer. Two short cuts save time:

    - A formula is not tried for given samples that number over twice the width, since it would
      cost more than the draws.
    - No draw is made for a wide network on independent inputs. *Wide* means that n₀ and every
      width reach 1,000, 250 times the depth, and an eighth of the largest size; that each f is a
      named activation; that the neurons' offsets spread at most 2.2 times as far as a neuron's
      input does; and that the samples' squared lengths stay within 16% of their mean.

    Examples
    --------
    >>> net = Network([Layer(60, "relu", sigma_w=2**0.5)] * 3, n0=50, m=40)
    >>> eigenvalues = net.eigenvalues(rng=0)
    >>> len(eigenvalues), int((eigenvalues > 0).sum())
    (60, 39)
    """

    layers: tuple[Layer, ...]
    n0: int
    m: int
    samples: Floats | None = field(repr=False)
    _columns: list[Any] = field(init=False, repr=False)

    def __init__(
        self,
        layers: Iterable[Layer],
        *,
        n0: int | None = None,
        m: int | None = None,
        samples: ArrayLike | None = None,
    ) -> None:
        listed = tuple(layers) if isinstance(layers, Iterable) else ()
        if not listed or not all(isinstance(layer, Layer) for layer in listed):
            raise ValueError(f"layers must be a list such as [Layer(9, 'relu')], not {layers!r}")
        vars(self).update(layers=listed, _columns=column_names(samples))
        if samples is not None:
            samples = as_samples(samples)
            samples.flags.writeable = False
            if m not in (None, len(samples)) or n0 not in (None, samples.shape[1]):
                raise ValueError(f"samples has shape (m, n0) = {samples.shape}: give samples alone")
            m, n0 = samples.shape
        elif n0 is None or m is None:
            raise ValueError("give samples, or both n0 and m for independent inputs")
        # One sample has no covariance.
        vars(self).update(n0=integer("n0", n0), m=integer("m", m, least=2), samples=samples)
        Network._forward(self)  # It refuses a skip connection between unequal widths.

    @property
    def widths(self) -> tuple[int, ...]:
        """(n₀, …, n_L)."""
        return (self.n0, *(layer.width for layer in self.layers))

    def law(self, layer: int | None = None, *, method: str = "auto") -> Law:
        """The law of the eigenvalues of M, at these sizes and on these samples.

        By default it is within a KS distance of 0.04 of many independent draws, pooled. For given
        samples its top quantile, ``ppf(1 - 0.5/width)``, is also within 15% of the median of the
        draws' largest eigenvalues, unless those vary so widely that no one value is typical. The
        notes of `Network` say how the method is chosen.

        Parameters
        ----------
        layer : int, optional
            The layer whose features make M, from 1 to L. The default is the last.
        method : {"auto", "formula", "draws"}
            ``"formula"`` gives the theory alone, however far it is from draws. It exists for
            independent inputs, Gaussian weights, no skip connection and no RMS norm, and the
            notebook ``ordinary_networks`` derives it. ``"draws"`` never uses it.

        Returns
        -------
        Law
            Its attribute ``method`` says which was used. Draws give a `DrawnLaw`. The formula gives
            a `DeepLaw` where the network amounts to the paper's, and otherwise a `NetworkLaw`.

        Raises
        ------
        ValueError
            If the features do not vary, or if the formula is asked for where there is none.

        Examples
        --------
        >>> net = Network([Layer(1000, "relu", sigma_w=2**0.5)] * 3, n0=1000, m=2000)
        >>> law = net.law()
        >>> print(law.method, f"{law.mean():.4f} {law.median():.4f}")
        formula 0.3952 0.1146
        >>> Network([Layer(200, "relu")], n0=5, m=400).law().method
        'draws'
        """
        layers = self.layers
        if layer is not None:
            layers = layers[: integer("layer", layer, most=len(layers))]
        one_of("method", method, choice.METHODS)
        if method == "formula":
            return self._formula_law(layers)
        formula = None
        if method == "auto" and self._formula_is_cheap(layers[-1].width):
            formula = choice.attempt(partial(self._formula_law, layers))
        if formula is not None and self.samples is None and is_wide(layers, self.n0, self.m):
            return formula
        forward = replace(self._forward(), layers=layers)
        return choice.confirmed_law(formula, forward, with_top=self.samples is not None)

    def ridge_errors(
        self,
        gamma: ArrayLike,
        targets: ArrayLike,
        *,
        test_samples: ArrayLike | None = None,
        test_targets: ArrayLike | None = None,
        widths: ArrayLike | None = None,
        method: str = "auto",
    ) -> RidgeErrors:
        """The errors of ridge regression on the last layer's features, averaged over W and b.

        The fit minimises ``|y − B*Y|²/m + γ|B|²``, with the features Y of the given samples as
        they are, and no intercept. By default each error is within 10% of the mean of real fits.
        The notes of `Network` say how the method is chosen.

        Parameters
        ----------
        gamma : array_like
            Penalties γ ≥ 0; 0 gives the fit of least norm.
        targets : array_like of shape (m,) or (m, k)
            One row a sample, in the samples' order. The errors are means over the k columns.
        test_samples : array_like, optional
            New samples, in the units of the given ones. If both tables name their columns,
            their columns are matched by name, and otherwise by position.
        test_targets : array_like, optional
            Their targets, with columns matched in the same way.
        widths : int or list of int, optional
            Widths to try in place of the last layer's own.
        method : {"auto", "formula", "draws"}
            ``"formula"`` gives the theory alone, however far it is from real fits. It exists for
            one plain layer without batch norm and up to 10,000 samples in each set, and the
            notebook ``choosing_ridge`` derives it. ``"draws"`` never uses it.

        Returns
        -------
        RidgeErrors
            Mean squared errors, shaped like `gamma`, with a first axis more for a list of
            widths. Without a test set, ``test`` is None. ``method`` says which was used.

        Raises
        ------
        ValueError
            If rare fits err so much that 4,000 fits cannot settle the mean, as happens for tiny
            penalties at widths near m; or if the formula is asked for where there is none.

        Examples
        --------
        >>> X = np.random.default_rng(0).standard_normal((300, 20))
        >>> net, y = Network([Layer(100, "relu", sigma_b=0.5)], samples=X[:100]), X[:, 0]
        >>> test_set = {"test_samples": X[100:], "test_targets": y[100:]}
        >>> errors = net.ridge_errors([0.01, 1], y[:100], **test_set, widths=[100, 200, 400])
        >>> errors.test.shape, bool(errors.test[2, 0] < errors.test[0, 0])  # wider is better
        ((3, 2), True)
        """
        one_of("method", method, choice.METHODS)
        gamma, task = penalties(gamma), self._read_task(targets, test_samples, test_targets)
        listed, shape = self._read_widths(widths)
        if method == "formula":
            errors_at = self._kernel_ridge.errors(task)
            return regression.by_width([errors_at(gamma, n) for n in listed], shape, "formula")

        def fit(gamma: Floats, width: int, seed: int) -> Floats:
            return self._fit(gamma, self._features_of(task, width, seed), task)

        formula = None
        if method == "auto" and self._formula_is_cheap(max(listed)):
            formula = choice.attempt(lambda: self._kernel_ridge.errors(task))
        rows, used = choice.confirmed_errors(formula, fit, gamma, listed, task.targets)
        return regression.by_width(rows, shape, used)

    def simulate_ridge(
        self,
        gamma: ArrayLike,
        targets: ArrayLike,
        *,
        test_samples: ArrayLike | None = None,
        test_targets: ArrayLike | None = None,
        widths: ArrayLike | None = None,
        rng: Seed = None,
    ) -> RidgeErrors:
        """The errors of real fits on the last layer of one draw.

        A batch norm treats the test samples with the mean and variance of the training ones.

        Parameters
        ----------
        gamma : array_like
            Penalties γ ≥ 0; 0 gives the fit of least norm.
        targets : array_like of shape (m,) or (m, k)
            One row a sample, in the samples' order.
        test_samples : array_like, optional
            New samples, as for `ridge_errors`.
        test_targets : array_like, optional
            Their targets.
        widths : int or list of int, optional
            Widths to try in place of the last layer's own. If its neurons are independent, a
            narrower layer takes the first neurons of the widest.
        rng : int or Generator, optional
            The seed. With the same one, the features are those of `features`.

        Returns
        -------
        RidgeErrors
            Shaped as those of `ridge_errors`.
        """
        task, last = self._read_task(targets, test_samples, test_targets), self.layers[-1]
        listed, shape = self._read_widths(widths)
        features = cache(lambda width: self._features_of(task, width, rng))
        rows = [
            self._fit(gamma, features(width if last.couples_neurons else max(listed))[:width], task)
            for width in listed
        ]
        return regression.by_width(rows, shape, "draws")

    def _formula_is_cheap(self, width: int) -> bool:
        return self.samples is None or self.m <= choice.MOST_SAMPLES_A_NEURON * width

    def _formula_law(self, layers: tuple[Layer, ...]) -> Law:
        if self.samples is not None:
            raise ValueError(
                "there is no formula for the law of a Network's given samples: use method='auto', "
                "or a DataModel for the paper's layer"
            )
        _require_plain(layers)
        return independent_law(layers, self.n0, self.m)

    @cached_property
    def _kernel_ridge(self) -> KernelRidge:
        """The samples' kernel, diagonalised once for all later calls."""
        if len(self.layers) > 1 or self.layers[0].norm == "batch":
            raise ValueError("the formula is for one layer without batch norm: use method='auto'")
        _require_plain(self.layers)
        return KernelRidge(self.layers[0], np.asarray(self.samples))

    def _features_of(self, task: Regression, width: int, rng: Seed) -> Floats:
        """One draw of the last layer at this width, on the training and then the test samples."""
        layers = [*self.layers[:-1], replace(self.layers[-1], width=width)]
        inputs = Inputs(self.n0, len(task.samples), task.samples)
        return replace(self._forward(), inputs=inputs, layers=layers, batch=self.m).features(rng)

    def _fit(self, gamma: ArrayLike, features: Floats, task: Regression) -> Floats:
        """The training errors above any test errors, in the shape (1 or 2, *gamma.shape)."""
        Y, Y_test = np.hsplit(features, [self.m])
        errors = fit_ridge(gamma, Y, task.targets, Y_test, task.test_targets)
        return np.array([row for row in errors if row is not None])

    def _read_widths(self, widths: ArrayLike | None) -> tuple[list[int], tuple[int, ...]]:
        """The widths to try at the last layer, as a list, and the shape in which they came."""
        given = np.asarray(self.layers[-1].width if widths is None else widths)
        if not given.size:
            raise ValueError("widths must hold at least one width")
        return [integer("widths", width) for width in given.ravel().tolist()], given.shape

    def _read_task(
        self, targets: ArrayLike, test_samples: ArrayLike | None, test_targets: ArrayLike | None
    ) -> Regression:
        if self.samples is None:
            raise ValueError("a regression needs the targets' samples: Network(layers, samples=X)")
        y = regression.read_targets("targets", targets, self.m)
        if test_samples is None and test_targets is None:
            return Regression(self.samples, y, None)
        if test_samples is None or test_targets is None:
            raise ValueError("give both test_samples and test_targets, or neither")

        order = regression.column_order("test_samples", test_samples, self._columns)
        new = as_samples(test_samples, "test_samples")[:, order]
        if new.shape[1] != self.n0:
            raise ValueError(f"test_samples must have one row a sample, of {self.n0} columns")
        order = regression.column_order("test_targets", test_targets, column_names(targets))
        y_test = regression.read_targets("test_targets", test_targets, len(new))[:, order]
        if y_test.shape[1] != y.shape[1]:
            raise ValueError(f"test_targets has {y_test.shape[1]} columns and targets {y.shape[1]}")
        new = self._as_inputs(new, "test_samples")
        return Regression(np.vstack([self.samples, new]), y, y_test)

    def _as_inputs(self, samples: Floats, name: str) -> Floats:
        """What the first layer gets of these samples."""
        return samples

    def _forward(self) -> ForwardPass:
        inputs = Inputs(self.n0, self.m, GAUSSIAN if self.samples is None else self.samples)
        return ForwardPass(inputs, self.layers, matrix=Covariance)


def _require_plain(layers: Iterable[Layer]) -> None:
    if any(x.weights != "gaussian" or x.skip or x.norm == "rms" for x in layers):
        raise ValueError(
            "there is no formula for orthogonal weights, skip connections or an RMS norm: "
            "use method='auto'"
        )
