"""Finding, listing and changing the parts of a pattern, and the figures of its report."""

from collections.abc import Callable
from pathlib import Path

import pytest

import lidka
from lidka import Match, Object, Pattern

GLIDER, BLOCK, GUN = (lidka.load(name) for name in ["glider", "block", "gosper-gun"])


def cell_set(pattern: Pattern) -> set[tuple[int, ...]]:
    return set(map(tuple, pattern.cells().tolist()))


def test_objects_and_matches_have_exact_places() -> None:
    far = 10**40
    scene = BLOCK | GLIDER.advance(1).rotate(in_place=True).move(far, 8)
    assert scene.objects() == [
        Object("xs4_33", "block", 0, 0, 2, 2, 1, 0, 0, None),
        Object("xq4_153", "glider", far, 9, 3, 3, 4, -1, 1, far + 10),
    ]
    assert scene.find(GLIDER) == [Match(far, 9, "rotate-90", 1)]
    assert scene.replace(GLIDER, GLIDER - GLIDER) == BLOCK
    with pytest.raises(TypeError, match=r"lidka\.load"):
        scene.find("glider")  # type: ignore[arg-type]
    with pytest.raises(OverflowError, match="crop"):
        GUN.advance(2**40).objects()


@pytest.mark.parametrize(
    "call",
    [
        lambda stream: stream.objects(memory=50_000),
        lambda stream: stream.find(GLIDER, memory=50_000),
        lambda stream: stream.replace(GLIDER, BLOCK, memory=50_000),
    ],
)
def test_the_memory_limit_holds(call: Callable[[Pattern], object]) -> None:
    with pytest.raises(MemoryError):
        call(GUN.advance(10**6))


def test_set_operations_and_rules() -> None:
    later = GUN.advance(7)
    assert cell_set(GUN ^ later) == cell_set(GUN) ^ cell_set(later)
    assert GUN.advance(60) >= GUN and not later >= GUN and (GUN - GUN).is_subset(BLOCK)
    seeds = BLOCK.with_rule("B2/S")
    assert (seeds == BLOCK, seeds.rule, seeds.advance().population) == (True, "B2/S", 8)
    marked = GLIDER.with_rule("LifeHistory").advance(40)
    assert marked.population > 5 and marked.identify().name == "glider"
    assert (marked.plain(), marked.plain().rule) == (GLIDER.move(10, 10), "B3/S23")
    with pytest.raises(ValueError, match="state"):
        marked.with_rule("B3/S23")


def test_rewind() -> None:
    assert GLIDER.rewind(4 * 10**20 + 3).advance(3) == GLIDER.move(-(10**20), -(10**20))
    with pytest.raises(ValueError, match="repeat"):
        GUN.rewind()


def test_printing_shows_the_cells_of_a_small_pattern() -> None:
    assert str(GLIDER).splitlines() == [repr(GLIDER), ".O.", "..O", "OOO"]
    assert str(lidka.load("A.B$C!", rule="345/2/4")).splitlines()[1:] == ["1.2", "3.."]
    large = GUN.advance(10**9)
    assert str(large) == repr(large)


def test_reports_have_the_figures() -> None:
    pulsar, gun = lidka.load("pulsar").identify(), GUN.identify()
    assert (pulsar.rotor, pulsar.stator, pulsar.mod, pulsar.max_population) == (64, 24, 3, 72)
    assert pulsar.volatility == pulsar.strict_volatility == 64 / 88
    assert GLIDER.identify().min_rule == "B3aijn/S2ae3jnr"
    assert (gun.class_, gun.emits, gun.speed, gun.heat) == ("gun", {"xq4_153": 1}, None, None)


def test_search_takes_the_commands_options(tmp_path: Path) -> None:
    assert lidka.search(20, seed="a").unsettled == 0
    with pytest.warns(UserWarning, match="100 generations"):
        assert lidka.search(20, seed="a", max_generations=100).unsettled > 5
    with pytest.warns(UserWarning, match="20 cells"):
        assert lidka.search(20, seed="a", max_population=20).unsettled > 5
    with pytest.raises(MemoryError):
        lidka.search(20, seed="a", memory=100)
    table = "@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:permute\n1,0,0,0,0,0\n"
    (tmp_path / "Lonely.rule").write_text(f"@RULE Lonely\n{table}")
    assert lidka.search(2, seed="a", rule="Lonely", rule_dir=tmp_path).rule == "Lonely"
