"""Pictures: spectra, the graphs of the proof, and the style they share."""

from .style import save_figure, use_style

__all__ = ["save_figure", "use_style"]
