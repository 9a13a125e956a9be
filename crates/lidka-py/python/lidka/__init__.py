"""An exact and very fast engine for Conway's Game of Life and its relatives.

`step`, `trajectory` and `series` run arrays of boards. `load` gives a `Pattern`, which can be of
any size and run for any number of generations. `search` counts what random soups leave.

>>> import lidka
>>> lidka.step([[0, 1, 0], [0, 1, 0], [0, 1, 0]]).tolist()
[[0, 0, 0], [1, 1, 1], [0, 0, 0]]
>>> lidka.load("acorn").advance(5206).population
633
"""

from lidka import _native
from lidka._boards import Series, game_of_life, series, step, trajectory
from lidka._load import builtins, load
from lidka._pattern import Pattern, Rect
from lidka._pictures import Animation
from lidka._reports import Census, Identification, Match, Object
from lidka._search import census, search, search_soup

__version__: str = _native.VERSION

__all__ = [
    "Animation",
    "Census",
    "Identification",
    "Match",
    "Object",
    "Pattern",
    "Rect",
    "Series",
    "builtins",
    "census",
    "game_of_life",
    "load",
    "search",
    "search_soup",
    "series",
    "step",
    "trajectory",
]
