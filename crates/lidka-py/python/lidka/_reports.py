"""What `Pattern.identify`, `Pattern.objects`, `Pattern.find` and `search` find."""

import json
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, TypeVar

_Self = TypeVar("_Self", bound="_Report")


@dataclass(frozen=True, kw_only=True)
class _Report:
    _text: str = field(default="", repr=False, compare=False)

    @classmethod
    def _from_json(cls: type[_Self], json_text: str, text: str) -> _Self:
        # A name that is a keyword has an underscore after it.
        names = {each.name.removesuffix("_"): each.name for each in fields(cls)}
        found = json.loads(json_text).items()
        return cls(_text=text, **{names[key]: value for key, value in found if key in names})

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
        speed: A spaceship's, or a puffer's or the like, such as `"c/4 diagonal"`.
        lifespan: The first generation from which it is dead or settled.
        cycle_start: On a bounded grid, the generation at which it enters its cycle.
        census: How many of each object it leaves, by apgcode, commonest first.
        class_, emits: What makes it grow linearly, and the census of one period's output.
        heat: The mean number of an oscillator's or spaceship's cells that change in a generation.
        mod: The generations until it is itself again, perhaps turned or mirrored.
        rotor, stator: How many of an oscillator's cells ever change, and how many never do.
        volatility, strict_volatility: The share of those that change, and that have the whole
            period.
        min_rule, max_rule: It has the same phases under every isotropic rule between these.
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
    class_: Literal["gun", "puffer", "rake", "wickstretcher"] | None = None
    emits: dict[str, int] | None = None
    heat: float | None = None
    min_population: int | None = None
    max_population: int | None = None
    mod: int | None = None
    rotor: int | None = None
    stator: int | None = None
    volatility: float | None = None
    strict_volatility: float | None = None
    min_rule: str | None = None
    max_rule: str | None = None


class Object(NamedTuple):
    """A still life, oscillator or spaceship where it stands, or a part that does not repeat.

    Attributes:
        apgcode, period, dx, dy: None for a part that does not repeat.
        x, y, width, height: The bounds of its cells now.
        lane: A spaceship's line, which is the same in every generation: the least `x - y` of any
            cell that it ever has if it flies south-east or north-west, `x + y` on the other
            diagonal, `y` if east or west, and `x` if north or south.
    """

    apgcode: str | None
    name: str | None
    x: int
    y: int
    width: int
    height: int
    period: int | None
    dx: int | None
    dy: int | None
    lane: int | None


class Match(NamedTuple):
    """One place where `Pattern.find` found a part.

    Attributes:
        x, y: The top-left corner of its cells' bounds.
        orientation: How the part is turned there, such as `"identity"` or `"rotate-90"`.
        phase: How many generations the part has been advanced.
    """

    x: int
    y: int
    orientation: str
    phase: int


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
        size, density: The width and height of a soup, and the chance that a cell is live.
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
    size: list[int] = field(default_factory=lambda: [16, 16])
    density: float = 0.5
