"""Patterns: loading, running, changing, saving and identifying them."""

import errno
import operator
import os
import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import lidka
from lidka import Pattern

GLIDER = lidka.load("glider")
BOARD = np.random.default_rng(1).integers(0, 2, (6, 9), np.uint8)


def test_every_kind_of_source(tmp_path: Path) -> None:
    path = tmp_path / "g.rle"
    path.write_text("#N Mine\n#O Me\n#C Small.\nx = 3, y = 3\nbo$2bo$3o!")
    sources: list[Any] = [path, str(path), path.read_text(), path.read_bytes(), ".O.\n..O\nOOO"]
    for source in sources:
        assert np.array_equal(lidka.load(source), [[0, 1, 0], [0, 0, 1], [1, 1, 1]])
    loaded = lidka.load(path, rule="23/36:T8,8")
    assert (loaded.name, loaded.author, loaded.comments) == ("Mine", "Me", ["Small."])
    assert (loaded.rule, loaded.edges) == ("B36/S23:T8,8", "wrap")
    board = lidka.load("[[1,1,0],[1,1,0]]")
    assert (board.rule, board.identify().rule, board.edges) == ("B3/S23", "B3/S23", "dead")
    assert lidka.load("xs4_33").to_numpy().tolist() == [[1, 1], [1, 1]]
    assert all(lidka.load(name) for name in lidka.builtins())


def test_faults_in_loading_say_where(tmp_path: Path) -> None:
    path = tmp_path / "bad.rle"
    with pytest.raises(FileNotFoundError, match=r"bad\.rle") as absent:
        lidka.load(path)
    assert absent.value.errno == errno.ENOENT and "None" not in str(absent.value)
    with pytest.raises(OSError, match="NUL"):
        lidka.load(tmp_path / "a\0")
    path.write_text("x = 3, y = 3\nbo$2?o!")
    with pytest.raises(ValueError, match=r"bad\.rle: line 2"):
        lidka.load(path)
    with pytest.raises(FileNotFoundError, match="did you mean 'glider'"):
        lidka.load("glidr")
    with pytest.raises(PermissionError if os.name == "nt" else IsADirectoryError):
        lidka.load(tmp_path)


def test_numbers_of_any_size() -> None:
    assert GLIDER.bounds is not None
    far = GLIDER.advance(4 * 10**40)
    assert far == GLIDER.move(10**40, 10**40) != GLIDER
    assert (far.generation, far.population) == (4 * 10**40, 5)
    x, y, _, _ = GLIDER.bounds
    for shift in -(2**63), -(2**63) - 1, 2**63, -(2**127), 2**127:
        assert GLIDER.move(shift, 0).bounds == (x + shift, y, 3, 3)
    assert (far[x + 10**40 + 1, y + 10**40], far[x + 10**40, y + 10**40]) == (1, 0)
    assert np.array_equal(far, GLIDER)
    with pytest.raises(MemoryError, match="region"):
        (far | GLIDER).to_numpy()
    with pytest.raises(OverflowError):
        far.cells()
    assert repr(lidka.load("block").advance(2**20000)).count("about 2**20000") == 1


def test_boards_run_as_arrays_do() -> None:
    for rule in "B3/S23", "B03/S23":
        board = Pattern.from_numpy(BOARD, rule=rule, edges="wrap")
        assert np.array_equal(board.advance(5), lidka.step(BOARD, 5, rule=rule, edges="wrap"))


def test_arrays_and_cells() -> None:
    pattern = Pattern.from_numpy(np.asfortranarray(BOARD, "f4"))
    assert np.array_equal(pattern.to_numpy((-1, -1, 11, 8)), np.pad(BOARD, 1))
    assert np.array_equal(pattern.cells()[:, 1::-1], np.argwhere(BOARD))
    assert Pattern.from_cells(pattern.cells()) == pattern
    assert Pattern.from_cells({(5, -7)}).bounds == (5, -7, 1, 1)
    empty = Pattern.from_cells([])
    assert not empty and empty.bounds is None and empty.to_numpy().shape == (0, 0)
    with pytest.raises(ValueError, match=r"index \(0, 1\) is 2"):
        Pattern.from_numpy([[1, 2]])
    with pytest.raises(ValueError, match="is 257"):
        Pattern.from_cells([(0, 0, 257)])


@pytest.mark.parametrize("grid", ["", ":T9,6", ":K9*,6", "board"])
def test_turning_and_flipping(grid: str) -> None:
    if grid == "board":
        pattern = Pattern.from_numpy(BOARD, edges="dead")
    else:
        text = Pattern.from_numpy(BOARD).move(-4, -3).to_text()
        pattern = lidka.load(text, rule="B3/S23" + grid)
    for turns in range(-1, 5):
        assert np.array_equal(pattern.rotate(turns), np.rot90(BOARD, -turns))
    assert np.array_equal(pattern.flip("x"), BOARD[:, ::-1])
    assert np.array_equal(pattern.flip("y"), BOARD[::-1])
    assert np.array_equal(pattern.flip("diagonal"), BOARD.T)
    assert pattern.rotate().advance(7) == pattern.advance(7).rotate()


def test_set_operations() -> None:
    other = BOARD[::-1]
    a, b = Pattern.from_numpy(BOARD), Pattern.from_numpy(other)
    assert a | b == a.union(b) == Pattern.from_numpy(BOARD | other)
    assert a & b == a.intersection(b) == Pattern.from_numpy(BOARD & other)
    assert a - b == a.difference(b) == Pattern.from_numpy(BOARD & ~other)
    assert a.crop((0, 0, 4, 2)) == Pattern.from_numpy(BOARD[:2, :4])
    assert len({a, b, a.move(1, 0).move(-1, 0)}) == 2
    with pytest.warns(UserWarning, match="dropped"):
        assert not Pattern.from_numpy(BOARD, edges="dead").move(9, 0)


def test_set_operations_warn_of_another_rule() -> None:
    high_life = lidka.load("glider", rule="HighLife")
    for operation in operator.or_, operator.and_, operator.sub, Pattern.union:
        with pytest.warns(UserWarning, match="B3/S23 and B36/S23 differ") as caught:
            assert operation(GLIDER, high_life).rule == "B3/S23"
        assert caught[0].filename == __file__
    assert GLIDER | lidka.load("glider", rule="23/3:T9,9").move(1, 1).move(-1, -1)


@pytest.mark.parametrize("grid", ["", ":T9,7"])
def test_a_table_that_came_with_the_pattern_stays_with_it(grid: str, tmp_path: Path) -> None:
    table = "@RULE Maze\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:permute\n"
    table += "0,1,0,0,0,1\n"
    start = lidka.load(f"x = 2, y = 1, rule = Maze{grid}\n2o!\n{table}")
    for pattern in [
        start.move(1, 1),
        start.crop((-9, -9, 20, 20)),
        start.rotate(),
        start.flip("x"),
        start | start,
        start.advance(0),
        pickle.loads(pickle.dumps(start)),
    ]:
        pattern.save(tmp_path / "a.rle")
        assert (tmp_path / "a.rle").read_text().endswith(table)
        assert lidka.load(tmp_path / "a.rle").advance(1).population == 8


def test_saving(tmp_path: Path) -> None:
    pattern = GLIDER.advance(41)
    for name in "a.rle", "a.mc", "a.RLE.gz":
        pattern.save(tmp_path / name)
        loaded = lidka.load(tmp_path / name)
        assert loaded == pattern and loaded.generation == 41
    starts = {"a.RLE.gz": b"\x1f\x8b", "a.png": b"\x89PNG", "a.svg": b"<", "a.gif": b"GIF89a"}
    for name, start in starts.items():
        pattern.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert pattern._repr_png_() == (tmp_path / "a.png").read_bytes()
    assert GLIDER.to_text("json") == "[[0,1,0],[0,0,1],[1,1,1]]\n"
    with pytest.warns(UserWarning, match="does not record the rule"):
        lidka.load("glider", rule="B36/S23").to_text("cells")

    with pytest.raises(OverflowError):
        (pattern | pattern.move(10**30, 10**30)).save(tmp_path / "a.rle", "csv")
    assert lidka.load(tmp_path / "a.rle") == pattern
    with pytest.raises(FileNotFoundError, match="nowhere"):
        pattern.save(tmp_path / "nowhere" / "a.rle")
    with pytest.raises(ValueError, match="not a format"):
        pattern.save(tmp_path / "a.doc")


def test_pickles_keep_everything(tmp_path: Path) -> None:
    rule_file = tmp_path / "Fade.rule"
    rule_file.write_text(
        "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n2,0,0,0,0,1\n"
    )
    patterns = [
        GLIDER.advance(10**30),
        Pattern.from_cells([]),
        Pattern.from_numpy(BOARD, rule="B03/S23", edges="dead").advance(1),
        Pattern.from_numpy(BOARD * 255, rule="/2/256"),
        Pattern.from_numpy(np.zeros((0, 4)), edges="wrap"),
        Pattern.from_numpy([[2, 0, 2, 2]], rule=rule_file),
        lidka.load("glider", rule="B3/S23:K10*,8"),
    ]
    rule_file.unlink()
    for pattern in patterns:
        data = pickle.dumps(pattern)
        copy = pickle.loads(data)
        assert b"[M2]" in data
        assert copy == pattern and repr(copy) == repr(pattern)
        assert copy.advance(30) == pattern.advance(30)


def test_a_zip_bundle_opens_by_its_path(tmp_path: Path) -> None:
    path = tmp_path / "ships.zip"
    with zipfile.ZipFile(path, "w") as bundle:
        bundle.writestr("a.rle", "x = 3, y = 3\nbo$2bo$3o!")
        bundle.writestr("more/b.rle", "x = 2, y = 1, rule = B2o/S2m34HSuper\nAI!")
    with pytest.raises(ValueError, match="2 patterns"):
        lidka.load(path)
    assert lidka.load(path / "a.rle") == GLIDER
    pattern = lidka.load(f"{path}/more/b.rle")
    assert pattern.rule == "B2o/S2m34HSuper"
    assert pickle.loads(pickle.dumps(pattern)) == pattern


def test_limits_are_exceptions() -> None:
    with pytest.raises(MemoryError):
        Pattern.from_numpy(np.tile(BOARD, (200, 200))).advance(100, memory=1000)
    with pytest.raises(ValueError, match="unbounded plane"):
        Pattern.from_numpy(BOARD, edges="wrap").advance(engine="hashlife")
    with pytest.raises(ValueError, match="at least 0"):
        GLIDER.advance(-1)


def test_identify() -> None:
    report = GLIDER.identify()
    assert (report.kind, report.period, report.dx, report.dy) == ("spaceship", 4, 1, 1)
    assert "xq4_153" in str(report) and pickle.loads(pickle.dumps(report)) == report
    r_pentomino = lidka.load("b2o$2o$bo!")
    census = r_pentomino.identify().census
    assert census is not None and (census["xs4_33"], census["xq4_153"]) == (8, 6)
    assert r_pentomino.identify(max_generations=50).kind == "unknown"


def test_a_search_is_the_sum_of_its_soups() -> None:
    found = lidka.search(6, seed="test", first_soup=3, symmetry="C2_4", threads=2)
    expected: dict[str, int] = {}
    for number in range(3, 9):
        census = lidka.search_soup("test", number, symmetry="C2_4").identify().census or {}
        for apgcode, count in census.items():
            expected[apgcode] = expected.get(apgcode, 0) + count
    assert found.census == expected and expected
    assert (found.soups, found.next_soup) == (6, 9)
    assert lidka.search(1).seed != lidka.search(1).seed
    with pytest.raises(ValueError, match="symmetry"):
        lidka.search(1, symmetry="C3")
