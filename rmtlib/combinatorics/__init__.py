"""The moment method: red graphs, blue matchings and exact moments."""

import lazy_loader

# Names load on first use, so drawing a graph does not pay for exact moments. The stub lists them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
