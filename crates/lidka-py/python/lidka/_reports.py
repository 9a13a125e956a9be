"""What `Pattern.identify` and `search` find."""

import json
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

_Self = TypeVar("_Self", bound="_Report")


@dataclass(frozen=True, kw_only=True)
class _Report:
    _text: str = field(default="", repr=False, compare=False)

    @classmethod
    def _from_json(cls: type[_Self], json_text: str, text: str) -> _Self:
        known = {each.name for each in fields(cls)}
        return cls(_text=text, **{k: v for k, v in json.loads(json_text).items() if k in known})

    def __str__(self) -> str:
        return self._text

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        printer.text(self._text)


@dataclass(frozen=True, kw_only=True)
class Identification(_Report):
    """What a pattern is or becomes. It prints as a few lines; what does not apply is None.

    Attributes:
        kind: The verdict. `"unknown"` means that a limit was reached, and `seen` says more.
        period: Of an object that repeats, of linear growth, or of a cycle on a bounded grid.
        dx, dy: How far it moves in a period, to the right and down.
        speed: A spaceship's, such as `"c/4 diagonal"`.
        lifespan: The first generation from which it is dead or settled.
        cycle_start: On a bounded grid, the generation at which it enters its cycle.
        census: How many of each object it leaves, by apgcode, commonest first.
    """

    kind: Literal["still-life", "oscillator", "spaceship", "dies", "settles", "grows", "unknown"]
    rule: str
    population: int
    name: str | None = None
    apgcode: str | None = None
    period: int | None = None
    dx: int | None = None
    dy: int | None = None
    speed: str | None = None
    growth: Literal["linear", "quadratic"] | None = None
    lifespan: int | None = None
    cycle_start: int | None = None
    final_population: int | None = None
    census: dict[str, int] | None = None
    seen: dict[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class Census(_Report):
    """What the soups of a search left. It prints as a table.

    Attributes:
        census: How many of each object there were, by apgcode, commonest first.
        names: The names of the common objects, by apgcode.
        samples: The number of the first soup that leaves each object, for `search_soup`.
        longest_lived: The `"soup"` and `"lifespan"` of the five that took longest to settle.
        unsettled: How many reached a limit first. Their objects are not counted.
        unsettled_soups: The numbers of the first ten of those.
    """

    rule: str
    seed: str
    symmetry: str
    soups: int
    first_soup: int
    next_soup: int
    census: dict[str, int]
    names: dict[str, str]
    samples: dict[str, int]
    longest_lived: list[dict[str, int]]
    unsettled: int
    unsettled_soups: list[int]
