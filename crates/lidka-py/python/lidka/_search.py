"""Soup search."""

import os
import secrets
from collections.abc import Sequence

from lidka import _native
from lidka._arguments import count, memory_limit, optional_count, thread_count
from lidka._pattern import Pattern
from lidka._reports import Census
from lidka._rules import Folder, RuleLike, parse_rule


def search(
    soups: int,
    *,
    seed: str | None = None,
    rule: RuleLike = "B3/S23",
    symmetry: str = "C1",
    first_soup: int = 0,
    threads: int | None = None,
    max_generations: int | None = None,
    max_population: int | None = None,
    memory: int | None = None,
    rule_dir: Folder | Sequence[Folder] = (),
) -> Census:
    """Run random 16 x 16 soups until they settle, and count the objects that they leave.

    Args:
        soups: How many to run.
        seed: The soups are those that apgsearch makes from it. By default it is random, and the
            result records it.
        symmetry: By apgsearch's name, such as `"D4_+2"`.
        first_soup: The number of the first soup, to go on from an earlier search.
        threads: The most threads to use. The result is the same with any number.
        max_generations, max_population: A soup that passes either is unsettled. By default they
            are 120,000 and 30,000.
        memory: The most bytes to use. By default, half of the machine's.
        rule_dir: A folder, or several, in which to look for the `.rule` file of a named rule.
    """
    first = count("first_soup", first_soup)
    numbers = first, first + count("soups", soups)
    seed = secrets.token_hex(6) if seed is None else seed
    folders = [rule_dir] if isinstance(rule_dir, str | os.PathLike) else rule_dir
    limits = (
        optional_count("max_generations", max_generations),
        optional_count("max_population", max_population),
    )
    resources = thread_count(threads), memory_limit(memory)
    report = _native.search(parse_rule(rule, folders), seed, symmetry, numbers, limits, resources)
    return Census._from_json(*report)


def search_soup(
    seed: str, number: int = 0, *, rule: RuleLike = "B3/S23", symmetry: str = "C1"
) -> Pattern:
    """Return one of the soups of a `search`."""
    return Pattern._wrap(_native.soup(parse_rule(rule), seed, symmetry, count("number", number)))
