"""The activation f: by name, by `module:function`, or as any callable."""

import math
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
ActivationLike: TypeAlias = str | Callable[..., Any]


def identity(x: Array) -> Array:
    """x."""
    return +x


def sigmoid(x: Array) -> Array:
    """1/(1 + e⁻ˣ)."""
    return (1 + np.tanh(x / 2)) / 2


def softplus(x: Array) -> Array:
    """log(1 + eˣ)."""
    return np.log1p(np.exp(x)) if np.iscomplexobj(x) else np.logaddexp(0, x)


def relu(x: Array) -> Array:
    """max(x, 0)."""
    return np.maximum(x, 0)


def leaky_relu(x: Array) -> Array:
    """max(x, x/100)."""
    return np.maximum(x, 0.01 * x)


def elu(x: Array) -> Array:
    """x above 0, and eˣ − 1 below."""
    return np.maximum(x, 0) + np.expm1(np.minimum(x, 0))


def gelu(x: Array) -> Array:
    """x·P(Z ≤ x) for a standard normal Z."""
    from scipy import special

    return x * special.ndtr(x)


def silu(x: Array) -> Array:
    """x/(1 + e⁻ˣ)."""
    return x * sigmoid(x)


def erf(x: Array) -> Array:
    """The error function."""
    from scipy import special

    return special.erf(x)


def hermite2(x: Array) -> Array:
    """x² − 1."""
    return x * x - 1


def hermite3(x: Array) -> Array:
    """x³ − 3x."""
    return x * (x * x - 3)


def two_sines(x: Array) -> Array:
    """sin x − ½e^(3/2) sin 2x: bounded, odd and entire, with θ₂ = 0 at σ_w σ_x = 1."""
    return np.sin(x) - math.exp(1.5) / 2 * np.sin(2 * x)


NAMED: dict[str, Callable[..., Any]] = {
    "identity": identity,
    "tanh": np.tanh,
    "sigmoid": sigmoid,
    "softplus": softplus,
    "relu": relu,
    "leaky_relu": leaky_relu,
    "elu": elu,
    "gelu": gelu,
    "silu": silu,
    "erf": erf,
    "sin": np.sin,
    "cos": np.cos,
    "abs": np.abs,
    "sign": np.sign,
    "hermite2": hermite2,
    "hermite3": hermite3,
    "two_sines": two_sines,
}


_PROBE = (-1.3, 0.4, 2.1, -0.6)
# np.vectorize takes the type of all its values from the first, so try a first entry in each region.
_FIRST_ENTRIES = (-100.0, -12.0, -2.5, -0.7, -0.01, 0.01, 0.7, 2.5, 12.0, 100.0)


@dataclass(frozen=True, eq=False)
class Activation:
    """x ↦ (function(x) − shift)/scale, entry by entry, on real arrays of any shape.

    It can be called like the function, and ``str(f)`` is its name. It equals the name or the
    function that `resolve` was given, until it is rescaled.

    Attributes
    ----------
    name : str
        For titles and messages. A function without a name is called ``"custom"``.
    function : callable
        The function as it was given or imported.
    shift : float
        What is subtracted from the function's values, usually their Gaussian mean.
    scale : float
        What they are then divided by.
    takes_arrays : bool
        If not, `function` is called on one number at a time.
    by_name : bool
        Whether it was given as text. It then equals that text, and not the function.

    Examples
    --------
    >>> f = resolve("relu")
    >>> f([-1, 2]), f"{f} features", f == "relu"
    (array([0., 2.]), 'relu features', True)
    """

    name: str
    function: Callable[..., Any] = field(repr=False)
    shift: float = 0.0
    scale: float = 1.0
    takes_arrays: bool = field(default=True, repr=False)
    by_name: bool = field(default=False, repr=False)

    def __eq__(self, other: object) -> bool:
        return self._identity == (other._identity if isinstance(other, Activation) else other)

    def __hash__(self) -> int:
        return hash(self._identity)

    def __str__(self) -> str:
        return self.name

    @property
    def _identity(self) -> Any:
        source = self.name if self.by_name else self.function
        return source if (self.shift, self.scale) == (0, 1) else (source, self.shift, self.scale)

    def __call__(self, x: ArrayLike) -> Any:
        """f(x), in single precision if x is, and otherwise in double."""
        x = np.asarray(x)
        if x.dtype != np.float32:
            x = x.astype(float, copy=False)
        flat = x.ravel()
        if self.takes_arrays:
            values = np.asarray(self.function(flat))
        else:
            on_one = getattr(self.function, "pyfunc", self.function)  # inside np.vectorize
            values = np.asarray(list(map(on_one, flat.tolist())))
        if np.iscomplexobj(values):
            raise ValueError(f"f = {self.name} returns complex numbers; it must be real")
        if self.shift != 0:
            values = values - self.shift
        if self.scale != 1:
            values = values / self.scale
        return values.astype(x.dtype, copy=False).reshape(x.shape)[()]

    def rescaled(self, shift: float, scale: float = 1.0) -> "Activation":
        """The activation (f − shift)/scale.

        Parameters
        ----------
        shift : float
            What to subtract from the values of f.
        scale : float
            What to divide them by afterwards.

        Returns
        -------
        Activation
            It keeps the name.
        """
        return replace(self, shift=self.shift + shift * self.scale, scale=self.scale * scale)


def _find(f: ActivationLike) -> Callable[..., Any]:
    """The callable that `f` stands for. Text is looked up or imported, never evaluated."""
    found: Any = f
    if isinstance(f, str) and ":" in f:
        try:
            found = pkgutil.resolve_name(f.strip())
        except (ImportError, AttributeError, ValueError) as error:
            raise ValueError(
                f"f = {f!r} cannot be imported ({error}); write 'package.module:function'"
            ) from error
    elif isinstance(f, str):
        found = NAMED.get(f.strip().lower())
    if not callable(found):
        raise ValueError(
            f"f = {f!r} is not an activation: give a callable, 'package.module:function' "
            f"or one of {', '.join(NAMED)}"
        )
    return found


def resolve(f: ActivationLike) -> Activation:
    """`f` as an `Activation`, whether it takes arrays or only scalars.

    Parameters
    ----------
    f : str or callable
        A name, ``"package.module:function"`` or a function that acts on each entry alone, without
        randomness. Wrap one that takes only tensors: ``lambda x: f(torch.as_tensor(x)).numpy()``.
        `numpy.vectorize` may cut values to integers, so its function is called directly; where
        arithmetic around it hides the cut, you are asked for ``otypes=[float]``.

    Returns
    -------
    Activation
    """
    if isinstance(f, Activation):
        return f
    function = _find(f)
    activation = Activation(_name(f), function, by_name=isinstance(f, str))
    if any(function is named for named in NAMED.values()):
        return activation
    with np.errstate(all="ignore"):
        return activation if _works_on_arrays(activation) else _on_scalars(activation)


def _name(f: ActivationLike) -> str:
    if isinstance(f, str):
        return f.strip()
    if isinstance(f, partial):
        return _name(f.func)
    name = getattr(f, "__name__", type(f).__name__)
    return "custom" if "<lambda>" in name else name


def _works_on_arrays(f: Activation) -> bool:
    """Whether f gives the right values on a whole array. An f that mixes entries is refused."""
    if isinstance(f.function, np.vectorize) and not f.function.otypes:
        return False
    arrays = [np.array([first, *_PROBE]) for first in _FIRST_ENTRIES]
    try:
        if len({np.asarray(f.function(x.copy())).dtype for x in arrays}) > 1:
            return False  # Some were cut to integers.
        alone, *after_another = f(np.array(_PROBE)), *(f(x)[1:] for x in arrays)
    except Exception:  # Scalar-only code fails on arrays in many ways.
        return False
    if not np.allclose(after_another, alone, rtol=1e-6, atol=0, equal_nan=True):
        raise ValueError(
            f"f = {f.name} must act on each entry alone, and without randomness "
            "(if it calls np.vectorize, give that otypes=[float])"
        )
    return True


def _on_scalars(f: Activation) -> Activation:
    f = replace(f, takes_arrays=False)
    try:
        f(_PROBE)
    except Exception as error:
        message = f"f = {f.name} must map a real number to one: {error}"
        if isinstance(error, TypeError | AttributeError):
            message += ". If f takes only tensors, wrap it: lambda x: f(torch.as_tensor(x)).numpy()"
        raise ValueError(message) from error
    return f
