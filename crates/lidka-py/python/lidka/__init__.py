"""An exact and very fast engine for Conway's Game of Life and its relatives.

`step`, `trajectory` and `series` run arrays of boards. `load` gives a `Pattern`, which can be of
any size and run for any number of generations. `search` counts what random soups leave.

>>> import lidka
>>> lidka.step([[0, 1, 0], [0, 1, 0], [0, 1, 0]]).tolist()
[[0, 0, 0], [1, 1, 1], [0, 0, 0]]
>>> lidka.load("acorn").advance(5206).population
633
"""

import importlib as _importlib
import typing as _typing

from lidka import _native

__version__: str = _native.VERSION

# The command needs none of the names, and importing NumPy would take most of a short run's time.
if _typing.TYPE_CHECKING:
    from lidka._public import *  # noqa: F403
    from lidka._public import __all__ as __all__
else:

    def _import_names() -> dict[str, object]:
        public = _importlib.import_module("lidka._public")
        for name in [*public.__all__, "__all__"]:
            globals().setdefault(name, getattr(public, name))
        return globals()

    def __getattr__(name: str) -> object:
        # Python asks for a private module here before it imports it.
        if (name == "__all__" or not name.startswith("_")) and name in _import_names():
            return globals()[name]
        raise AttributeError(f"module 'lidka' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(_import_names())
