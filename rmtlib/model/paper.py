"""The random network of (2.6) and (2.9): one object for both theory and simulation."""

import itertools
import math
import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from ..activations import ActivationLike, Array, resolve
from ..entries import EntryLike, entry_law
from ..integrals import Thetas, thetas
from ..laws.base import Law
from ..laws.limit import limit_law
from ..outliers import limit_outliers
from ..ridge import RidgeErrors, fit_ridge, predict_ridge
from ..validation import Floats, Seed, flag, integer, layer_widths, nonnegative, positive, spawn
from . import _finite_size as finite_size
from ._forward import ForwardPass, Inputs
from ._simulator import Simulator
from .layer import Layer

_ONLY_THE_PAPERS = (
    "Model is the paper's network, which centres f and rescales each layer. For an ordinary one "
    "(plain ReLU, biases, He's or a default initialiser), use rmtlib.Network"
)


class UnstableVarianceWarning(UserWarning):
    """The layers of a deep `Model` are so narrow that its draws drift from the limit law."""


@dataclass(frozen=True)
class Model(Simulator):
    """The paper's network: M = YY*/m, where Y is what m random samples become in it.

    As in (2.6) and (2.9), f is centred, there are no biases, and each layer is rescaled::

        Y⁽¹⁾ = f(W⁽⁰⁾X/√n₀)        Y⁽ᵖ⁺¹⁾ = f(σ_x/√θ₁ · W⁽ᵖ⁾Y⁽ᵖ⁾/√n_p)

    For the networks that people build, see `Network`.

    Parameters
    ----------
    f : str or callable
        The activation: a name, ``"package.module:function"`` or a function. The attribute is an
        `Activation`, which can be called.
    widths : sequence of int
        The dimension n₀ of a sample, and then the number of neurons n₁, …, n_L of each layer.
    m : int
        The number of samples.
    weights : str or frozen scipy.stats distribution
        The law of the entries of W: "gaussian", "rademacher", "uniform", "laplace", "skewed" or a
        distribution, which is standardised for you.
    data : str or frozen scipy.stats distribution
        The law of the entries of X, given in the same way.
    sigma_w : float
        The standard deviation of an entry of W.
    sigma_x : float
        The standard deviation of an entry of X.
    center : bool
        Subtract the Gaussian mean of f, as (2.4) asks. Otherwise layers are rescaled by the mean
        square of f, which is (2.8) as printed, and `law` raises past the first layer.
    scale_first_layer : bool
        Apply σ_x/√θ₁ at the first layer too, as (2.9) is printed. `law` then raises, unless that
        factor is 1.
    normalize_columns : bool
        Between layers, rescale each sample by its own norm instead of by √θ₁. The limit law is the
        same, and the samples' lengths cannot drift apart in deep layers.

    Attributes
    ----------
    thetas : Thetas
        The θs of f at σ = σ_w σ_x.

    Warns
    -----
    UnstableVarianceWarning
        If the layers are so narrow for their depth that draws lie farther than about KS 0.05 from
        the limit law. It is not given with `normalize_columns`.

    Examples
    --------
    >>> model = Model("tanh", widths=(200, 400), m=300)
    >>> model.law().atom, float((model.eigenvalues(rng=0) == 0).mean())
    (0.25, 0.25)
    """

    f: ActivationLike
    widths: Sequence[int]
    m: int
    _: KW_ONLY
    weights: EntryLike = "gaussian"
    data: EntryLike = "gaussian"
    sigma_w: float = 1
    sigma_x: float = 1
    center: bool = True
    scale_first_layer: bool = False
    normalize_columns: bool = False
    thetas: Thetas = field(init=False, repr=False)

    def __post_init__(self) -> None:
        vars(self).update(
            widths=layer_widths(self.widths),
            m=integer("m", self.m),
            weights=entry_law(self.weights, "weights"),
            data=entry_law(self.data, "data"),
            sigma_w=positive("sigma_w", self.sigma_w),
            sigma_x=positive("sigma_x", self.sigma_x),
            f=resolve(self.f),
        )
        for name in ("center", "scale_first_layer", "normalize_columns"):
            vars(self)[name] = flag(name, getattr(self, name))
        vars(self)["thetas"] = thetas(self.f, sigma_w=self._sigma)
        if problem := finite_size.drift_problem(self):
            message = f"draws of f = {self.f} will drift from the limit law, because {problem}"
            warnings.warn(f"{message}. {_ONLY_THE_PAPERS}", UnstableVarianceWarning, stacklevel=3)

    @property
    def layers(self) -> int:
        """L, the number of layers."""
        return len(self.widths) - 1

    @property
    def phi(self) -> float:
        """φ = n₀/m."""
        return self.widths[0] / self.m

    @property
    def psi(self) -> tuple[float, ...]:
        """ψ_p = n_p/n_{p+1} for each layer."""
        return tuple(a / b for a, b in itertools.pairwise(self.widths))

    def law(self, layer: int | None = None) -> Law:
        """The limit law of the spectrum: Theorem 2.3 at one layer, and its iteration at depth.

        Parameters
        ----------
        layer : int, optional
            From 1 to L; by default the last.

        Returns
        -------
        Law
            ``limit_law(f, φ, ψ)``, with the ψs of the layers up to `layer`.
        """
        layer = self.layers if layer is None else integer("layer", layer, most=self.layers)
        self._require_unscaled_input()
        if layer > 1:
            self._require_centred("the law past the first layer")
        return limit_law(self.f, self.phi, self.psi[:layer], sigma_w=self._sigma)

    def outliers(self) -> Floats:
        """The eigenvalues predicted outside the bulks, for one layer.

        They depend on the skewness and the kurtosis of the entries, which the law does not. The
        formula, in `rmtlib.outliers`, is derived heuristically and checked by simulation. Two
        nearly equal outliers repel each other in a draw, so compare the mean of the pair.

        Returns
        -------
        ndarray
            At most three values, ascending.

        Raises
        ------
        ValueError
            If the limit is no forecast at these sizes. Let s be the larger of 1 and the
            `variance_slope` of f, and κ the largest of 2 and the variances of a squared entry of
            W and X. A forecast needs n₀ ≥ 20κs², and n₁ and m of at least 10s². For an f whose
            nonlinear part is quadratic, min(n₁, m) must be below 15% of n₀²/2, and for a cubic one
            of n₀³/6. Nor may one squared entry of W or X exceed n₀.
            `rmtlib.outliers.limit_outliers` gives the limit at any sizes.
        """
        outliers = limit_outliers(self)
        if problem := finite_size.first_layer_problem(self) or finite_size.tail_problem(self):
            raise ValueError(
                f"the limit does not forecast these outliers, because {problem}. To simulate "
                "them, use model.draws(20); for the limit, rmtlib.outliers.limit_outliers(model)"
            )
        return outliers

    def ridge_errors(self, gamma: ArrayLike, signal: float = 1, noise: float = 0) -> RidgeErrors:
        """The predicted errors of ridge regression on the features of one layer.

        The fit B minimises ``|y − B*Y|²/m + γ|B|²``, for the target y = b·x/σ_x plus noise.

        Parameters
        ----------
        gamma : float or array_like
            The penalties γ ≥ 0.
        signal : float
            ``|b|²``, the variance of the target without its noise.
        noise : float
            The variance of the noise.

        Returns
        -------
        RidgeErrors
            The mean squared errors ``train`` and ``test``, each shaped like `gamma`.

        Raises
        ------
        ValueError
            If the limit is no forecast at these sizes. They must be large enough for `outliers`,
            and two effects must each stay below a tenth of the test error: that of one more
            sample, and that of the samples' unequal lengths, about signal·(d₃/d₁)²/(2n₀) for the
            Hermite coefficients d of f. `rmtlib.ridge.predict_ridge` gives the limit at any sizes.
        """
        self._require_one_layer("ridge_errors")
        self._require_unscaled_input()
        self._require_centred("the ridge formula")
        (n0, n1), theta = self.widths, self.thetas
        errors, with_one_more = (
            predict_ridge(
                gamma, theta.theta1, theta.theta2, n0 / m, n0 / n1, signal=signal, noise=noise
            )
            for m in (self.m, self.m + 1)
        )
        problem = finite_size.first_layer_problem(self) or finite_size.ridge_problem(
            self, signal, np.asarray(errors.test), np.asarray(with_one_more.test)
        )
        if problem:
            raise ValueError(
                f"the limit does not forecast these errors, because {problem}. To simulate them, "
                "average model.simulate_ridge over seeds; for the limit, rmtlib.ridge.predict_ridge"
            )
        return errors

    def preactivations(self, rng: Seed = None) -> Array:
        """What the last f acts on: WX/√n₀ for one layer.

        Parameters
        ----------
        rng : int, numpy.random.Generator or None
            The seed. It gives the same draw as in `features`.

        Returns
        -------
        ndarray of shape (n_L, m)
        """
        forward = self._forward()
        *earlier, last = forward.layers
        return replace(forward, layers=[*earlier, replace(last, f="identity")]).features(rng)

    def simulate_ridge(
        self,
        gamma: ArrayLike,
        signal: float = 1,
        noise: float = 0,
        *,
        rng: Seed = None,
        test_samples: int = 2000,
    ) -> RidgeErrors:
        """The errors that `ridge_errors` predicts, from real fits on one draw.

        Parameters
        ----------
        gamma : float or array_like
            The penalties γ ≥ 0.
        signal : float
            The variance of the target without its noise.
        noise : float
            The variance of the noise.
        rng : int, numpy.random.Generator or None
            The seed of the network, the samples and the target.
        test_samples : int
            The number of fresh samples on which the test error is measured.

        Returns
        -------
        RidgeErrors
            The mean squared errors ``train`` and ``test``, each shaped like `gamma`.
        """
        self._require_one_layer("simulate_ridge")
        signal, noise = nonnegative("signal", signal), nonnegative("noise", noise)
        total = self.m + integer("test_samples", test_samples)
        for_network, for_teacher = spawn(rng, 2)
        forward = replace(self, m=total)._forward()
        (_, X), (_, Y) = forward.run(for_network, float, total, kept=self.widths[1] * total)
        teacher = np.random.default_rng(for_teacher)
        b = teacher.standard_normal(len(X))
        b *= math.sqrt(signal) / np.linalg.norm(b)
        y = b @ X + math.sqrt(noise) * teacher.standard_normal(total)
        return fit_ridge(gamma, Y[:, : self.m], y[: self.m], Y[:, self.m :], y[self.m :])

    @property
    def _sigma(self) -> float:
        """σ = σ_w σ_x, the standard deviation of what each f acts on."""
        return self.sigma_w * self.sigma_x

    @property
    def _linear_share(self) -> float:
        """r = θ₂/θ₁."""
        return self.thetas.theta2 / self.thetas.theta1

    @property
    def _mean(self) -> float:
        """The Gaussian mean of the activation as it is applied."""
        return 0.0 if self.center else self.thetas.mean

    @property
    def _root_mean_square(self) -> float:
        return math.sqrt(self.thetas.theta1 + self._mean**2)

    def _forward(self) -> ForwardPass:
        f = resolve(self.f).rescaled(self.thetas.mean - self._mean)
        advice = "use fewer or wider layers, or normalize_columns=True"
        return ForwardPass(
            Inputs(self.widths[0], self.m, entry_law(self.data)),
            [Layer(width, f, sigma_w=self._sigma) for width in self.widths[1:]],
            weights=entry_law(self.weights),
            rescale=self._rescale,
            advice="rescale f" if self.normalize_columns or self.layers == 1 else advice,
        )

    def _rescale(self, layer: int, gain: float, Y: Array) -> float | Array:
        """The factor of (2.9), which gives the input Y of each layer a mean square of 1."""
        if layer == 1:
            return gain * self._first_factor
        if not self.normalize_columns:
            return gain / self._root_mean_square
        norms = np.sqrt(np.mean(Y * Y, axis=0))
        if not norms.all():
            raise ValueError(
                f"a sample is all zeros after layer {layer - 1}, so it has no norm to divide by: "
                "use wider layers, or normalize_columns=False"
            )
        return gain / norms

    @property
    def _first_factor(self) -> float:
        return self.sigma_x / self._root_mean_square if self.scale_first_layer else 1.0

    def _require_one_layer(self, method: str) -> None:
        if self.layers > 1:
            raise ValueError(
                f"{method} is defined for one layer only, and widths has {self.layers} layers: "
                "give widths=(n0, n1)"
            )

    def _require_centred(self, what: str) -> None:
        if self._mean:
            raise ValueError(
                f"{what} needs a centred f, and with center=False its mean is {self._mean:.3g}. "
                f"{_ONLY_THE_PAPERS}; for the paper's, center=True"
            )

    def _require_unscaled_input(self) -> None:
        if not math.isclose(self._first_factor, 1):
            raise ValueError(
                f"scale_first_layer=True multiplies the first layer's input by "
                f"{self._first_factor:.3g}, so the θs of f and their limit law do not apply: "
                f"use scale_first_layer=False. {_ONLY_THE_PAPERS}"
            )
