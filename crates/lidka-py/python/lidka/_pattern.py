"""Patterns of any size."""

from __future__ import annotations

import operator
import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from lidka import _native
from lidka._arguments import (
    as_array,
    as_bytes,
    check_states,
    count,
    memory_limit,
    offers_only_dlpack,
    optional_count,
    thread_count,
)
from lidka._pictures import Animation, Style
from lidka._reports import Identification, Match, Object
from lidka._rules import RuleLike, parse_rule

# `str` shows the cells of a pattern that is no larger.
_MOST_SHOWN_COLUMNS, _MOST_SHOWN_ROWS = 80, 50
_MOST_SERIES_STEPS = 10**8


class Rect(NamedTuple):
    """A rectangle of cells, from its top-left one. `y` grows downward."""

    x: int
    y: int
    width: int
    height: int


class Pattern:
    """Live cells at exact positions, with a rule, a grid and a generation.

    Get one from `load`, `Pattern.from_numpy` or `Pattern.from_cells`. A pattern never changes:
    its methods return new ones. Two are equal if they have the same cells at the same positions,
    whatever their rules and generations. `a | b`, `a & b`, `a - b` and `a ^ b` are the set
    operations, and take the rule, grid and generation of `a`, with a warning if `b` has another
    rule. `a <= b` says whether `b` has all the cells of `a`. `pattern[x, y]` is the state of a
    cell, and printing a small pattern shows them all.
    """

    __slots__ = ("_document",)
    __module__ = "lidka"
    _document: _native.Document

    def __init__(self, *_arguments: object, **_keywords: object) -> None:
        raise TypeError("use lidka.load, Pattern.from_numpy or Pattern.from_cells")

    @classmethod
    def _wrap(cls, document: _native.Document, *, is_news: bool = True) -> Pattern:
        if is_news:
            _warn(document.warnings, stacklevel=4)
        pattern = object.__new__(cls)
        pattern._document = document
        return pattern

    @classmethod
    def from_numpy(
        cls,
        board: ArrayLike,
        *,
        rule: RuleLike = "B3/S23",
        edges: Literal["dead", "wrap", "open"] = "open",
    ) -> Pattern:
        """Make a pattern in which cell `(x, y)` is `board[y, x]`.

        It lies on the unbounded plane, unless `edges` makes it a board of the array's size.
        """
        array, parsed = as_array(board), parse_rule(rule)
        if array.ndim != 2:
            raise ValueError(f"board must have shape (h, w), not {array.shape}")
        if edges != "open":
            if parsed.parts()[2]:
                raise ValueError("give either edges or a rule with a grid, not both")
            parsed = parsed.on_board(array.shape[1], array.shape[0], edges)
        cells = as_bytes(array, parsed.states)
        if array.dtype.kind == "b":
            cells = np.minimum(cells, 1)
        elif int(cells.max(initial=0)) >= parsed.states:
            check_states(array, parsed.states)
        return cls._wrap(_native.Document.from_states(cells, parsed))

    @classmethod
    def from_cells(
        cls, cells: Iterable[Sequence[int]] | NDArray[Any], *, rule: RuleLike = "B3/S23"
    ) -> Pattern:
        """Make a pattern from `(x, y)` pairs, or from `(x, y, state)` triples."""
        parsed = parse_rule(rule)
        is_array = isinstance(cells, np.ndarray) or offers_only_dlpack(cells)
        array = as_array(cells if is_array else list(cells))  # type: ignore[arg-type, unused-ignore]
        if array.size == 0:
            array = np.empty((0, 3), np.int64)
        if array.ndim != 2 or array.shape[1] not in (2, 3):
            raise ValueError("cells must be (x, y) pairs or (x, y, state) triples")
        if array.dtype.kind not in "iu" or int(array.max(initial=0)) >= 2**63:
            raise ValueError("cells must be integers that fit in 64 bits; use move to go further")
        triples = np.ones((len(array), 3), np.int64)
        triples[:, : array.shape[1]] = array
        check_states(triples[:, 2], parsed.states)
        return cls._wrap(_native.Document.from_cells(triples.reshape(-1), parsed))

    @property
    def population(self) -> int:
        """The number of cells in any state but 0."""
        return self._document.population

    @property
    def bounds(self) -> Rect | None:
        """The smallest rectangle that holds every live cell, or None if there is none."""
        sides = self._document.bounds
        return None if sides is None else Rect(*sides)

    @property
    def generation(self) -> int:
        """The generation that the cells are at."""
        return self._document.notes[0]

    @property
    def rule(self) -> str:
        """The rule in its canonical spelling, with its grid if that is not a board's own."""
        return str(self._document.rule)

    @property
    def edges(self) -> Literal["dead", "wrap", "open"] | None:
        """What lies beyond the edges, or None on a twisted, shifted or spherical grid."""
        return self._document.rule.edges

    @property
    def name(self) -> str | None:
        """The name that the file gave."""
        return self._document.notes[1]

    @property
    def author(self) -> str | None:
        """The author that the file gave."""
        return self._document.notes[2]

    @property
    def comments(self) -> list[str]:
        """The file's comments, one for each line."""
        return self._document.notes[3]

    def advance(
        self,
        generations: int = 1,
        *,
        engine: Literal["auto", "dense", "tiles", "hashlife"] = "auto",
        threads: int | None = None,
        memory: int | None = None,
    ) -> Pattern:
        """Return the pattern this many generations later. The number may be of any size.

        The other arguments change the time taken, never the result. By default every core and
        half of the memory may be used. A run that needs more than `memory` bytes raises
        `MemoryError`.
        """
        document = self._document.advance(
            count("generations", generations),
            engine,
            thread_count(threads),
            memory_limit(memory),
        )
        return self._wrap(document, is_news=False)

    def rewind(self, generations: int = 1, *, memory: int | None = None) -> Pattern:
        """Return a still life, oscillator or spaceship as it was this many generations ago.

        Its `generation` goes back too, but not below 0.

        Raises:
            ValueError: If the pattern does not repeat.
        """
        steps = count("generations", generations)
        return self._wrap(_native.rewind(self._document, steps, memory_limit(memory)))

    def series(
        self,
        generations: int,
        *,
        step: int = 1,
        engine: Literal["auto", "dense", "tiles", "hashlife"] = "auto",
        threads: int | None = None,
        memory: int | None = None,
    ) -> NDArray[Any]:
        """Return the population now, and after every `step` generations up to `generations`.

        The array holds `int64`, or Python's integers if that is too small. The other arguments are
        those of `advance`.
        """
        step = count("step", step, 1)
        steps = count("generations", generations) // step
        if steps > _MOST_SERIES_STEPS:
            raise OverflowError(f"a series takes at most {_MOST_SERIES_STEPS:,} steps; raise step")
        small, large = self._document.series(
            steps, step, engine, thread_count(threads), memory_limit(memory)
        )
        return np.array([*small.tolist(), *large], object) if large else small

    def identify(
        self, *, max_generations: int | None = None, max_population: int | None = None
    ) -> Identification:
        """Find out what the pattern is or becomes.

        By default it is followed for up to 1,000,000 generations and 500,000 cells.
        """
        report = _native.identify(
            self._document,
            optional_count("max_generations", max_generations),
            optional_count("max_population", max_population),
        )
        return Identification._from_json(*report)

    def objects(self, *, memory: int | None = None) -> list[Object]:
        """List the separate objects as they stand, in reading order, at any distance.

        An object repeats within 1,024 generations when it is alone. The other cells are listed as
        parts with no apgcode.

        Raises:
            OverflowError: If the pattern, or one part of it, has too many cells to take apart.
        """
        return list(map(Object._make, _native.objects(self._document, memory_limit(memory))))

    def find(self, part: Pattern, *, memory: int | None = None) -> list[Match]:
        """List each place where `part` stands with dead cells all around it, in reading order.

        It may be in any orientation and, if it repeats under this pattern's rule, in any phase.
        """
        found = _native.find(_document_of(part, "part"), self._document, memory_limit(memory))
        return list(map(Match._make, found))

    def replace(self, part: Pattern, new: Pattern, *, memory: int | None = None) -> Pattern:
        """Return the pattern with `new` in each place that `find` lists for `part`.

        Each copy is advanced and turned as the part is there, and stands to it as `new` does to
        `part`. An empty `new`, such as `part - part`, removes the part.
        """
        old, fresh = _document_of(part, "part"), _document_of(new, "new")
        return self._wrap(_native.replace(old, fresh, self._document, memory_limit(memory)))

    def with_rule(self, rule: RuleLike) -> Pattern:
        """Return the same cells under another rule, and on its grid if it names one."""
        return self._wrap(self._document.with_rule(parse_rule(rule)))

    def plain(self) -> Pattern:
        """Return the live cells of a History, Super or Investigator pattern, in its base rule."""
        return self._wrap(self._document.plain(), is_news=False)

    def to_numpy(self, region: Sequence[int] | None = None) -> NDArray[np.uint8]:
        """Return the states in `region`, `(x, y, width, height)`, as an array of rows.

        By default the region is the whole grid if that is finite, and else the `bounds`.
        """
        if region is None:
            region = self._document.area or self._document.bounds or (0, 0, 0, 0)
        rect = _as_rect(region)
        try:
            states = np.empty((rect.height, rect.width), np.uint8)
        except (ValueError, MemoryError):
            message = f"{rect.width} x {rect.height} cells do not fit in memory; give a region"
            raise MemoryError(message) from None
        if states.size:
            self._document.fill(rect, states.reshape(-1))
        return states

    def cells(self) -> NDArray[np.int64]:
        """Return a row of `x, y, state` for each live cell, in reading order."""
        return self._document.cells().reshape(-1, 3)

    def move(self, dx: int, dy: int) -> Pattern:
        """Return the pattern moved right by `dx` and down by `dy`.

        Cells that leave a bounded grid are dropped, with a warning.
        """
        return self._wrap(self._document.translate(dx, dy))

    def rotate(self, quarter_turns: int = 1, *, in_place: bool = False) -> Pattern:
        """Return the pattern turned clockwise about (0, 0). A bounded grid turns as a whole.

        With `in_place`, the top-left corner of its `bounds` stays where it is, and so does a grid.
        """
        axes = ("", "dx", "xy", "dy")[operator.index(quarter_turns) % 4]
        return self._wrap(self._document.mirror(axes, bool(in_place)))

    def flip(self, axis: Literal["x", "y", "diagonal"] = "x", *, in_place: bool = False) -> Pattern:
        """Return the mirror image: `"x"` negates x, `"y"` negates y, `"diagonal"` swaps them.

        A bounded grid is flipped as a whole. `in_place` is as for `rotate`.
        """
        if axis not in ("x", "y", "diagonal"):
            raise ValueError(f"axis must be 'x', 'y' or 'diagonal', not {axis!r}")
        return self._wrap(self._document.mirror(axis[0], bool(in_place)))

    def crop(self, region: Sequence[int]) -> Pattern:
        """Return the cells within `(x, y, width, height)`, where they are."""
        return self._wrap(self._document.crop(_as_rect(region)))

    def union(self, other: Pattern) -> Pattern:
        """Return the cells that are in either pattern: `self | other`."""
        return self._wrap(self._document.union(self._operand(other)))

    def intersection(self, other: Pattern) -> Pattern:
        """Return the cells that are in both patterns: `self & other`."""
        return self._wrap(self._document.intersection(self._operand(other)))

    def difference(self, other: Pattern) -> Pattern:
        """Return the cells that are not in `other`: `self - other`."""
        return self._wrap(self._document.difference(self._operand(other)))

    def symmetric_difference(self, other: Pattern) -> Pattern:
        """Return the cells that are in just one of the patterns: `self ^ other`."""
        return self._wrap(self._document.symmetric_difference(self._operand(other)))

    def is_subset(self, other: Pattern) -> bool:
        """Say whether each cell is in `other` too, in the same state: `self <= other`."""
        return self._document.is_subset(_document_of(other, "the other operand"))

    def to_text(self, format: str = "rle") -> str:
        """Return a file's text: rle, mc, cells, life106, json, csv, text or svg."""
        if format.lower() in ("pbm", "png", "gif") or format.endswith(".gz"):
            raise ValueError(f"{format} is not text; use save")
        data, notes = self._document.encode(format.lower(), Style())
        _warn(notes)
        return data.decode()

    def save(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        *,
        theme: Literal["dark", "light"] = "dark",
        cell_pixels: int | None = None,
        frames: int | None = None,
        step: int = 1,
        region: Sequence[int] | None = None,
        generations: int = 0,
        history: bool = False,
        counter: bool = False,
        escaped_ships: bool = False,
    ) -> None:
        """Write a pattern file or a picture. If that fails, an old file is left whole.

        Args:
            format: rle, mc, cells, life106, json, csv, text, pbm, png, svg or gif. By default it
                follows the extension. A pattern file whose name ends in `.gz` is compressed.
            theme, cell_pixels: For pictures. By default the size suits a screen.
            frames, step: For a GIF, its length and the generations between its frames.
            region: The cells that a picture frames, as `(x, y, width, height)`.
            generations: Advance this many before the picture, or before its first frame.
            history: Draw a faint trail on every cell that has been alive, from this pattern on.
            counter: Write the generation below the cells.
            escaped_ships: Frame the ships that have left the rest of the pattern. By default they
                are left out if they would more than double the width of the frame.
        """
        path = os.fsdecode(path)
        compression = ".gz" if path.lower().endswith(".gz") else ""
        format = format or os.path.splitext(path.lower().removesuffix(compression))[1][1:]
        if not format:
            raise ValueError(f"{path!r} has no extension, such as .rle, so give a format")
        area = None if region is None else _as_rect(region)
        style = Style(
            theme, cell_pixels, frames, step, area, generations, history, counter, escaped_ships
        ).checked()
        if generations and format.lower() not in ("png", "svg", "gif"):
            raise ValueError("generations is for pictures; use advance before saving a pattern")
        try:
            notes = self._document.save(path, format.lower() + compression, style)
        except OSError as error:
            error.filename = path
            raise
        if history and not generations and format.lower() in ("png", "svg"):
            notes.append("a trail starts at this pattern; give generations instead of advancing it")
        _warn(notes)

    def animate(
        self,
        *,
        theme: Literal["dark", "light"] = "dark",
        cell_pixels: int | None = None,
        frames: int | None = None,
        step: int = 1,
        region: Sequence[int] | None = None,
        generations: int = 0,
        history: bool = False,
        counter: bool = False,
        escaped_ships: bool = False,
    ) -> Animation:
        """Return a GIF that plays in a notebook. The arguments are those of `save`.

        Without `frames`, an oscillator, a spaceship or a gun gets one loop, and any other pattern
        gets 100 frames and a warning.
        """
        area = None if region is None else _as_rect(region)
        style = Style(
            theme, cell_pixels, frames, step, area, generations, history, counter, escaped_ships
        ).checked()
        gif, notes = self._document.encode("gif", style)
        _warn(notes)
        return Animation._wrap(gif)

    def _operand(self, other: object) -> _native.Document:
        document = _document_of(other, "the other operand")
        if not self._document.rule.is_same_rule(document.rule):
            message = f"the rules {self.rule} and {document.rule} differ; the result has the first"
            _warn([message], stacklevel=4)
        return document

    def __or__(self, other: Pattern) -> Pattern:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self._wrap(self._document.union(self._operand(other)))

    def __and__(self, other: Pattern) -> Pattern:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self._wrap(self._document.intersection(self._operand(other)))

    def __sub__(self, other: Pattern) -> Pattern:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self._wrap(self._document.difference(self._operand(other)))

    def __xor__(self, other: Pattern) -> Pattern:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self._wrap(self._document.symmetric_difference(self._operand(other)))

    def __le__(self, other: Pattern) -> bool:
        return self.is_subset(other) if isinstance(other, Pattern) else NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self._document.has_same_cells(other._document)

    def __hash__(self) -> int:
        return hash((self.population, self._document.bounds))

    def __bool__(self) -> bool:
        return self._document.bounds is not None

    def __getitem__(self, position: tuple[int, int]) -> int:
        if not isinstance(position, tuple) or len(position) != 2:
            raise TypeError("a cell is pattern[x, y]; cells() lists the live ones")
        return self._document.get(*position)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a pattern cannot be seen as an array without a copy")
        return np.asarray(self.to_numpy(), dtype)

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        population, generation = _short(self.population), _short(self.generation)
        return f"<Pattern{name}: {self.rule}, generation {generation}, population {population}>"

    def __str__(self) -> str:
        area = self._document.area or self._document.bounds
        if area is None or area[2] > _MOST_SHOWN_COLUMNS or area[3] > _MOST_SHOWN_ROWS:
            return repr(self)
        rows, states = self.to_numpy().tolist(), self._document.rule.states
        if states == 2:
            lines = ["".join(".O"[state] for state in row) for row in rows]
        else:
            width, gap = len(str(states - 1)), " " if states > 10 else ""
            lines = [gap.join(f"{state or '.':>{width}}" for state in row) for row in rows]
        return "\n".join([repr(self), *lines])

    def _repr_png_(self) -> bytes | None:
        area = self._document.area
        if area and not (area[2] and area[3]):
            return None
        return self._document.encode("png", Style())[0]

    def __copy__(self) -> Pattern:
        return self

    def __deepcopy__(self, _memo: object) -> Pattern:
        return self

    def __reduce__(self) -> tuple[Callable[..., Pattern], tuple[object, ...]]:
        document, rule = self._document, self._document.rule
        return _restore, (document.macrocell(), rule.parts(), rule.board, document.notes)


def _restore(
    macrocell: bytes,
    rule_parts: tuple[str, str | None, str],
    board: tuple[int, int, str] | None,
    notes: tuple[int, str | None, str | None, list[str]],
) -> Pattern:
    """Pickles name this function, so its name and arguments must stay."""
    rule = _native.Rule.from_parts(*rule_parts)
    rule = rule.on_board(*board) if board else rule
    return Pattern._wrap(_native.Document.restore(macrocell, rule, notes))


def _document_of(pattern: object, name: str) -> _native.Document:
    if not isinstance(pattern, Pattern):
        advice = "; lidka.load makes one" if isinstance(pattern, str) else ""
        raise TypeError(f"{name} must be a Pattern, not {type(pattern).__name__}{advice}")
    return pattern._document


def _as_rect(region: Sequence[int]) -> Rect:
    if len(region) != 4:
        raise ValueError("a region is (x, y, width, height)")
    x, y, width, height = map(operator.index, region)
    return Rect(x, y, count("width", width), count("height", height))


def _short(number: int) -> str:
    """Python refuses to print the longest integers."""
    return str(number) if number.bit_length() <= 256 else f"about 2**{number.bit_length() - 1}"


def _warn(messages: list[str], stacklevel: int = 3) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=stacklevel)
