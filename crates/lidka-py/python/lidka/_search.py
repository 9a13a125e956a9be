"""Soup search, and census files."""

import os
import secrets
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lidka import _native
from lidka._arguments import count, memory_limit, optional_count, thread_count
from lidka._pattern import Pattern
from lidka._reports import Census
from lidka._rules import Folder, RuleLike, locate_rule, parse_rule

File = str | os.PathLike[str]

_ADVICE = (
    "try a lower density, a smaller size or another rule; a lower max_population gives up on such"
    " soups sooner, and soups that are only slow need a higher one or more max_generations"
)


class _DefaultText(str):
    """A default that a census file or a pattern overrides, as it does no value that is given."""


class _DefaultNumber(int):
    """The same for a number."""


_LIFE, _C1, _ZERO = _DefaultText("B3/S23"), _DefaultText("C1"), _DefaultNumber(0)


def search(
    soups: int | None,
    *,
    seed: str | None = None,
    rule: RuleLike = _LIFE,
    symmetry: str = _C1,
    first_soup: int = _ZERO,
    threads: int | None = None,
    max_generations: int | None = None,
    max_population: int | None = None,
    memory: int | None = None,
    rule_dir: Folder | Sequence[Folder] = (),
    census: File | None = None,
    size: tuple[int, int] | None = None,
    density: float | None = None,
    from_: File | Iterable[Pattern] | None = None,
) -> Census:
    """Run random soups until they settle, and count the objects that they leave.

    It warns if the rule seems to explode.

    Args:
        soups: How many to run. `None` runs all the patterns, or adds to a census until Ctrl-C.
        seed: The soups are those that apgsearch makes from it. By default it is random, and the
            result records it.
        rule: Patterns keep their own unless it is given.
        symmetry: By apgsearch's name, such as `"D4_+2"`.
        first_soup: The number of the first soup. A census file goes on after its last.
        threads: The most threads to use. The result is the same with any number.
        max_generations, max_population: A soup that passes either is unsettled. By default they
            are 120,000 and 30,000.
        memory: The most bytes to use. By default, half of the machine's.
        rule_dir: A folder, or several, in which to look for the `.rule` file of a named rule.
        census: A file to add to, which is saved every minute and at any stop. What is left out
            here is as in that file. Objects that it lacked are announced on standard error.
        size, density: The width and height of a soup, and the chance that a cell is live. By
            default they are `(16, 16)` and 0.5.
        from_: Patterns to run in place of soups, or a file with one RLE after another.

    Raises:
        ValueError: If the census file is of another search. It is then left as it was.
    """
    if soups is None and census is None and from_ is None:
        raise TypeError("search() needs a number of soups, a census file or patterns")
    given_rule = None if rule is _LIFE else rule
    given_symmetry = None if symmetry is _C1 else symmetry
    if from_ is not None and (seed, given_symmetry, size, density) != (None,) * 4:
        raise ValueError("patterns have no seed, symmetry, size or density")
    folders = [rule_dir] if isinstance(rule_dir, str | os.PathLike) else rule_dir
    parsed_rule = None if given_rule is None else parse_rule(given_rule, folders)
    request = _request(seed, parsed_rule, given_symmetry, size, density)
    request["soups"] = optional_count("soups", soups)
    request["first_soup"] = None if first_soup is _ZERO else count("first_soup", first_soup)
    request["max_generations"] = optional_count("max_generations", max_generations)
    request["max_population"] = optional_count("max_population", max_population)
    patterns = None if from_ is None else _pattern_list(from_, given_rule, folders)
    path = None if census is None else os.fsdecode(census)
    earlier = _read_census(path) if path is not None and os.path.exists(path) else None

    def notify(text: str, is_warning: bool) -> None:
        if is_warning:
            warnings.warn(f"{text}; {_ADVICE}", stacklevel=3)
        elif path is not None:
            print(text, file=sys.stderr)

    resources = thread_count(threads), memory_limit(memory)
    new_seed = secrets.token_hex(6)
    found = _native.search(request, new_seed, patterns, (earlier, path), resources, notify)
    return Census._from_json(*found.report())


def census(file: File, *files: File) -> Census:
    """Merge the census files of one search, which have no soup in common.

    Raises:
        ValueError: If one is no census, or does not go with those before it.
    """

    def read(path: File) -> _native.Census:
        found = _read_census(path)
        if found is None:
            raise ValueError(f"{os.fsdecode(path)}: it is empty")
        return found

    total = read(file)
    for path in files:
        other = read(path)
        with _errors_about(path):
            total.merge(other)
    return Census._from_json(*total.report())


def search_soup(
    seed: str,
    number: int = 0,
    *,
    rule: RuleLike = "B3/S23",
    symmetry: str = "C1",
    size: tuple[int, int] | None = None,
    density: float | None = None,
) -> Pattern:
    """Return one of the soups of a `search`."""
    parsed_rule = parse_rule(rule)
    request = _request(seed, parsed_rule, symmetry, size, density)
    return Pattern._wrap(_native.soup(request, parsed_rule, count("number", number)))


def _request(
    seed: str | None,
    rule: _native.Rule | None,
    symmetry: str | None,
    size: tuple[int, int] | None,
    density: float | None,
) -> dict[str, object]:
    if size is not None:
        if not isinstance(size, Sequence) or isinstance(size, str) or len(size) != 2:
            raise TypeError(f"size must be a width and a height, like (32, 32), not {size!r}")
        size = count("width", size[0], 1), count("height", size[1], 1)
    unset = dict.fromkeys(["soups", "first_soup", "max_generations", "max_population"])
    return dict(unset, seed=seed, rule=rule, symmetry=symmetry, size=size, density=density)


@contextmanager
def _errors_about(path: File) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError) as error:
        raise type(error)(f"{os.fsdecode(path)}: {error}") from None


def _read_census(path: File) -> _native.Census | None:
    with _errors_about(path):
        return _native.Census.read(Path(path).read_bytes())


def _pattern_list(
    source: File | Iterable[Pattern], rule: RuleLike | None, folders: Sequence[Folder]
) -> _native.PatternList:
    if isinstance(source, str | os.PathLike):
        name, rule_folders = (None, []) if rule is None else locate_rule(rule)
        places = [os.path.dirname(os.path.abspath(source)), *rule_folders]
        places += [os.fsdecode(folder) for folder in folders]
        with _errors_about(source):
            patterns, notes = _native.PatternList.read(Path(source).read_bytes(), name, places)
        for note in notes:
            warnings.warn(f"{os.fsdecode(source)}: {note}", stacklevel=3)
        return patterns
    patterns = _native.PatternList()
    for pattern in source:
        if not isinstance(pattern, Pattern):
            raise TypeError(f"from_ must hold patterns, not {type(pattern).__name__}")
        patterns.add((pattern if rule is None else pattern.with_rule(rule))._document)
    return patterns
