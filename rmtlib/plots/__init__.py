"""Pictures: spectra, the graphs of the proof, and the style and colours they share."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
