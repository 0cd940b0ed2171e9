"""Checks for the notebooks, the runner that executes them, and the report of verdicts."""

from .checks import CheckFailed, Checks

# Environment variables through which the runner asks a kernel for its figures.
FIGURE_PREFIX = "RMTLIB_FIGURE_PREFIX"
FIGURE_FORMATS = "RMTLIB_FIGURE_FORMATS"

__all__ = ["CheckFailed", "Checks"]
