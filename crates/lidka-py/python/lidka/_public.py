"""The names that the package offers. `lidka` imports them when the first is used."""

from lidka import _native
from lidka._boards import Series, game_of_life, series, step, trajectory
from lidka._load import builtins, load
from lidka._pattern import Pattern, Rect
from lidka._pictures import Animation
from lidka._reports import Census, Identification, Match, Object
from lidka._search import census, search, search_soup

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

_native.check_instruction_set()
