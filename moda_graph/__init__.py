"""MODA: multi-omics analysis on a knowledge graph. Names are imported on first use, so that the command starts fast."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
