"""Builds Concurrent Collections graphs, and calls them on NumPy arrays.

>>> heat = cncc.load("stencil/heat2d.cnc")
>>> out = heat(initial=numpy.ones((100, 100)), T=50)
>>> out["result"], out.stats["seconds"]
"""

from ._error import Error
from ._graph import Explanation, Graph, Result, load, loads
from ._layout import BlockCyclic, Distributed

__all__ = ["BlockCyclic", "Distributed", "Error", "Explanation", "Graph", "Result", "load", "loads"]
