"""Finds gliders, or tabulates the two-glider collisions, by Lidka or by python-lifelib.

    python_parts.py lidka|lifelib find FILE
    python_parts.py lidka|lifelib collisions

Prints the seconds that the fastest run took, and the number of gliders or a checksum of the table.
lifelib remembers its results, so each run gets a new tree, which is made before the clock starts.
"""

import importlib
import sys
import zlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from best_time import best_time

import lidka

GLIDER = "bo$2bo$3o!"
# Each is whether the second glider comes head-on, how far it is ahead, and its x.
COLLISIONS = [(False, time, x) for x in (30, 31) for time in range(19)] + [
    (True, time, x) for x in range(13, 20) for time in range(3 if x == 19 else 5)
]
# The last collision settles before this, which lifelib's user has to know.
SETTLED = 1024
ROTATIONS = ["identity", "rot90", "rot180", "rot270"]


def checksum(table: list[dict[str, int]]) -> int:
    return zlib.crc32(str([sorted(census.items()) for census in table]).encode())


def collisions_by_lidka() -> int:
    glider, table = lidka.load(GLIDER), []
    for is_head_on, time, x in COLLISIONS:
        other = glider.rotate(2) if is_head_on else glider.flip()
        both = glider | other.advance(time).move(x, 20 * is_head_on)
        table.append(both.identify().census or {})
    return checksum(table)


def collisions_by_lifelib(tree: Any) -> int:
    glider, table = tree.pattern(GLIDER), list[dict[str, int]]()
    for is_head_on, time, x in COLLISIONS:
        other = glider("rot180" if is_head_on else "flip_x")
        both = glider + other[time](x, 20 * is_head_on)
        table.append(Counter(part.apgcode for part in both[SETTLED].components()))
    return checksum(table)


def gliders_by_lifelib(tree: Any, pattern: Any) -> int:
    # Four phases in four rotations are all of a glider's shapes.
    shapes = (tree.pattern(GLIDER)[time](turn) for time in range(4) for turn in ROTATIONS)
    return sum(len(pattern.match(shape, halo="3o$3o$3o!").coords()) for shape in shapes)


def main() -> None:
    library, job, *files = sys.argv[1:]
    if library == "lidka":

        def prepare() -> Callable[[], int]:
            if job == "collisions":
                return collisions_by_lidka
            pattern = lidka.load(Path(files[0]))
            return lambda: len(pattern.find(lidka.load(GLIDER)))
    else:
        session = importlib.import_module("lifelib").load_rules("b3s23")

        def prepare() -> Callable[[], int]:
            tree = session.lifetree(n_layers=1)
            if job == "collisions":
                return lambda: collisions_by_lifelib(tree)
            pattern = tree.load(files[0])
            return lambda: gliders_by_lifelib(tree, pattern)

    print(*best_time(prepare))


if __name__ == "__main__":
    main()
