"""Random networks: the paper's `Model` and an ordinary `Network`, over one forward pass."""

from ._forward import RoundingWarning
from .layer import Layer
from .network import Network
from .paper import Model, UnstableVarianceWarning

__all__ = ["Layer", "Model", "Network", "RoundingWarning", "UnstableVarianceWarning"]
