"""The activation f: by name, by `module:function`, or as any callable."""

import math
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
ActivationLike: TypeAlias = str | Callable[..., Any]


def identity(x: Array) -> Array:
    return +x


def sigmoid(x: Array) -> Array:
    return (1 + np.tanh(x / 2)) / 2


def softplus(x: Array) -> Array:
    return np.log1p(np.exp(x)) if np.iscomplexobj(x) else np.logaddexp(0, x)


def relu(x: Array) -> Array:
    return np.maximum(x, 0)


def leaky_relu(x: Array) -> Array:
    return np.maximum(x, 0.01 * x)


def elu(x: Array) -> Array:
    return np.maximum(x, 0) + np.expm1(np.minimum(x, 0))


def gelu(x: Array) -> Array:
    from scipy import special

    return x * special.ndtr(x)


def silu(x: Array) -> Array:
    return x * sigmoid(x)


def erf(x: Array) -> Array:
    from scipy import special

    return special.erf(x)


def hermite2(x: Array) -> Array:
    return x * x - 1


def hermite3(x: Array) -> Array:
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


@dataclass(frozen=True)
class Activation:
    """x ↦ (function(x) − shift)/scale, entry by entry, on real arrays of any shape."""

    name: str
    function: Callable[..., Any] = field(repr=False)
    shift: float = 0.0
    scale: float = 1.0
    takes_arrays: bool = field(default=True, repr=False)

    def __call__(self, x: ArrayLike) -> Any:
        x = np.asarray(x)
        if x.dtype != np.float32:
            x = x.astype(float, copy=False)
        flat = x.ravel()
        values = np.asarray(
            self.function(flat) if self.takes_arrays else list(map(self.function, flat.tolist()))
        )
        if np.iscomplexobj(values):
            raise ValueError(f"f = {self.name} returns complex numbers; it must be real")
        if self.shift != 0:
            values = values - self.shift
        if self.scale != 1:
            values = values / self.scale
        return values.astype(x.dtype, copy=False).reshape(x.shape)[()]

    def rescaled(self, shift: float, scale: float = 1.0) -> "Activation":
        """(f − shift)/scale."""
        return replace(self, shift=self.shift + shift * self.scale, scale=self.scale * scale)


def find(f: ActivationLike) -> Callable[..., Any]:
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
    """`f` as an `Activation`, whether it takes arrays or only scalars."""
    if isinstance(f, Activation):
        return f
    function = find(f)
    name = f.strip() if isinstance(f, str) else getattr(f, "__name__", type(f).__name__)
    on_arrays = Activation(name, function)
    probe = np.array([-1.3, 0.4, 2.1, -0.6])
    with np.errstate(all="ignore"):
        try:
            whole, half = on_arrays(probe.copy()), on_arrays(probe[:2].copy())
        except Exception:  # Scalar-only code fails on arrays in many ways.
            return _on_scalars(on_arrays, probe)
    if not np.allclose(whole[:2], half, rtol=1e-6, atol=0, equal_nan=True):
        raise ValueError(f"f = {name} must act on each entry alone, and without randomness")
    return on_arrays


def _on_scalars(f: Activation, probe: Array) -> Activation:
    f = replace(f, takes_arrays=False)
    try:
        f(probe)
    except Exception as error:
        raise ValueError(f"f = {f.name} must map a real number to one: {error}") from error
    return f
