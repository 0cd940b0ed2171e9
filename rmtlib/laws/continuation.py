"""The name under which version 0.1 documented `_solvers.continuation`; it stays importable."""

from ._solvers.continuation import Inverse, bisect, find_edges

__all__ = ["Inverse", "bisect", "find_edges"]
