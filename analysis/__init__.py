"""Runs in a DataFrame go in; statistics, tables, figures and the report come out.

Names load on first use, so that a summary does not wait for Matplotlib.
"""

import lazy_loader

# The names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
