"""Random features of given data: `DataModel` and its kernel."""

from .data_model import MAX_SAMPLES, DataModel
from .kernel import Kernel

__all__ = ["MAX_SAMPLES", "DataModel", "Kernel"]
