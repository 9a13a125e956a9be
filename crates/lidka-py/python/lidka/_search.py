"""Soup search."""

import secrets

from lidka import _native
from lidka._arguments import RuleLike, count, parse_rule, thread_count
from lidka._pattern import Pattern
from lidka._reports import Census


def search(
    soups: int,
    *,
    seed: str | None = None,
    rule: RuleLike = "B3/S23",
    symmetry: str = "C1",
    first_soup: int = 0,
    threads: int | None = None,
) -> Census:
    """Run random 16 x 16 soups until they settle, and count the objects that they leave.

    Args:
        soups: How many to run.
        seed: The soups are those that apgsearch makes from it. By default it is random, and the
            result records it.
        symmetry: By apgsearch's name, such as `"D4_+2"`.
        first_soup: The number of the first soup, to go on from an earlier search.
        threads: The most threads to use. The result is the same with any number.
    """
    first = count("first_soup", first_soup)
    numbers = first, first + count("soups", soups)
    seed = secrets.token_hex(6) if seed is None else seed
    report = _native.search(parse_rule(rule), seed, symmetry, numbers, thread_count(threads))
    return Census._from_json(*report)


def search_soup(
    seed: str, number: int = 0, *, rule: RuleLike = "B3/S23", symmetry: str = "C1"
) -> Pattern:
    """Return one of the soups of a `search`."""
    return Pattern._wrap(_native.soup(parse_rule(rule), seed, symmetry, count("number", number)))
