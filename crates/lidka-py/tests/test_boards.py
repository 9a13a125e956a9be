"""Arrays of boards, against a stepper in plain NumPy."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
import pytest
from numpy.typing import NDArray
from plain import life, neighbours, soups

import lidka

DTYPES = ["?", "u1", "i1", "u2", "i2", ">i4", "u4", "i8", "u8", "f2", "f4", ">f8", "g"]


@pytest.mark.parametrize("edges", ["dead", "wrap"])
@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 9), (70, 1), (200, 8, 8), (2, 3, 17, 64), (9, 20, 65), (700, 900)]
)
def test_shapes(shape: tuple[int, ...], edges: Literal["dead", "wrap"]) -> None:
    boards = soups(*shape)
    assert np.array_equal(lidka.step(boards, 3, edges=edges), life(boards, 3, edges == "wrap"))
    assert np.array_equal(boards, soups(*shape))


@pytest.mark.parametrize("shape", [(0, 0), (0, 5), (5, 0), (0, 4, 4), (3, 0, 4)])
def test_no_cells(shape: tuple[int, ...]) -> None:
    assert lidka.step(np.zeros(shape), edges="wrap").shape == shape
    assert lidka.trajectory(np.zeros(shape, bool), 2).shape == (3, *shape)


@pytest.mark.parametrize("dtype", DTYPES)
def test_dtypes_and_strides(dtype: str) -> None:
    whole = soups(6, 20, 30).astype(dtype)
    for boards in whole, whole.T, whole[::2, ::-1, 3:], np.asfortranarray(whole):
        before, expected = boards.copy(), life(boards, 2)
        result = lidka.step(boards, 2)
        assert result.dtype == dtype and np.array_equal(result, expected)
        assert np.array_equal(boards, before)
        assert lidka.step(boards, 2, out=boards) is boards
        assert np.array_equal(boards, expected)


def test_things_that_act_as_arrays() -> None:
    class Tensor:
        def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[np.uint8]:
            return board

    board = soups(5, 7)
    read_only = np.broadcast_to(board, board.shape)
    true_as_255 = (board * np.uint8(255)).view(bool)
    for thing in Tensor(), board.tolist(), read_only, true_as_255:
        assert np.array_equal(lidka.step(thing), life(soups(5, 7)))
    assert np.array_equal(board, soups(5, 7))
    assert np.array_equal(lidka.step(board, 0), board)
    assert not np.shares_memory(lidka.step(board, 0), board)


def test_out_may_overlap_or_have_another_dtype() -> None:
    boards = soups(300, 8, 8)
    expected = life(boards[:-1])
    assert np.array_equal(lidka.step(boards[:-1], out=np.empty((299, 8, 8), "f4")), expected)
    lidka.step(boards[:-1], out=boards[1:])
    assert np.array_equal(boards[1:], expected)


def test_other_families(tmp_path: Path) -> None:
    boards = soups(20, 9, 11, states=3)
    live = boards == 1
    brain = np.where(live, 2, (boards == 0) & (neighbours(live, True) == 2))
    assert np.array_equal(lidka.step(boards, rule="/2/3", edges="wrap"), brain)

    counts = neighbours(live, False, reach=2) + live
    ranged = (counts >= np.where(live, 5, 7)) & (counts <= 9)
    assert np.array_equal(lidka.step(live, rule="R2,C0,M1,S5..9,B7..9,NM"), ranged)
    assert np.array_equal(lidka.step(live, rule="B0/S"), ~live & (neighbours(live, False) == 0))

    path = tmp_path / "Paint.rule"
    for states, state in (3, 2), (12, 11):
        path.write_text(
            f"@RULE Paint\n@TABLE\nn_states:{states}\nneighborhood:vonNeumann\n"
            f"symmetries:none\n1,0,0,0,0,{state}\n"
        )
        assert lidka.step([[1, 0, 1, 1]], rule=path).tolist() == [[state, 0, 1, 1]]


def test_a_huge_count() -> None:
    board = np.zeros((8, 8), np.uint8)
    board[:3, :3] = lidka.load("glider")
    assert np.array_equal(lidka.step(board, 10**100 + 5, edges="wrap"), life(board, 5, True))


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("u1", 2), ("i1", -1), ("i8", 256), ("i8", -255), (">u2", 256), ("u8", 2**63 + 1), ("i4", 2)]
    + [("f8", value) for value in (0.5, -1, 257, np.nan, np.inf, 1e300, 1e-300)],
)
def test_a_bad_cell_is_named_and_nothing_changes(dtype: str, value: float) -> None:
    boards = soups(50, 6, 7).astype(dtype)
    boards[49, 2, 3] = value
    before = boards.tobytes()
    with pytest.raises(ValueError, match=r"index \(49, 2, 3\)"):
        lidka.step(boards, out=boards)
    with pytest.raises(ValueError, match=r"index \(49, 2, 3\)"):
        lidka.trajectory(boards, 0)
    assert boards.tobytes() == before


def test_a_masked_cell_has_no_state() -> None:
    masked = np.ma.masked_array(np.ones((3, 3), np.uint8), np.eye(3, dtype=bool))
    calls: list[Any] = [lidka.step, lidka.game_of_life, lidka.Pattern.from_numpy]
    calls += [lambda board: lidka.trajectory(board, 2), lambda board: lidka.step([board, board])]
    for call in calls:
        with pytest.raises(ValueError, match="masked"):
            call(masked)
    assert masked.data.all()
    assert lidka.step(np.ma.masked_array([[1, 1, 1]], False)).tolist() == [[0, 1, 0]]


def test_a_negative_byte_is_no_high_state() -> None:
    with pytest.raises(ValueError, match=r"index \(0, 1\) is -1"):
        lidka.step(np.array([[0, -1]], "i1"), rule="/2/256", out=np.empty((1, 2), "u1"))


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"boards": [0, 1]}, ValueError, "shape"),
        ({"boards": [["0"]]}, TypeError, "cells must be"),
        ({"boards": [[1j]]}, TypeError, "cells must be"),
        ({"boards": [[True]], "rule": "/2/3"}, ValueError, "3 states"),
        ({"generations": -1}, ValueError, "at least 0"),
        ({"generations": 1.0}, TypeError, "integer"),
        ({"rule": "B9/S"}, ValueError, "character 2"),
        ({"rule": "B3/S23:T8,8"}, ValueError, "edges"),
        ({"rule": "Missing.rule"}, FileNotFoundError, "Missing"),
        ({"rule": 23}, TypeError, "rule must be"),
        ({"edges": "open"}, ValueError, "'dead' or 'wrap'"),
        ({"threads": 0}, ValueError, "at least 1"),
        ({"out": [[0]]}, TypeError, "NumPy array"),
        ({"out": np.zeros((2, 1, 1))}, ValueError, "shape"),
        ({"out": np.broadcast_to(0, (1, 1))}, ValueError, "read-only"),
    ],
)
def test_bad_arguments(arguments: dict[str, Any], error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        lidka.step(**{"boards": [[1]], **arguments})


@pytest.mark.parametrize("dtype", ["?", "f4"])
def test_trajectory(dtype: str) -> None:
    boards = soups(2, 5, 12, 9).astype(dtype)
    expected = np.stack([life(boards, generation, True) for generation in (0, 3, 6)])
    frames = lidka.trajectory(boards, 8, step=3, edges="wrap")
    assert frames.dtype == dtype and np.array_equal(frames, expected)
    frames[1:] = 0
    assert lidka.trajectory(frames[0], 6, step=3, edges="wrap", out=frames) is frames
    assert np.array_equal(frames, expected)


def test_the_classic_task_keeps_its_lists() -> None:
    board = soups(6, 9).tolist()
    first_row = board[0]
    lidka.game_of_life(board)
    assert board == life(soups(6, 9)).tolist() and board[0] is first_row
    assert type(first_row[0]) is int
    nothings: list[list[list[int]]] = [[], [[]], [[], []]]
    for nothing in nothings:
        lidka.game_of_life(nothing)
    assert nothings == [[], [[]], [[], []]]


@pytest.mark.parametrize(
    ("board", "words"),
    [([[1, 1], [1]], "row 1 has 1"), ([[1, 1], [1, 2]], r"\(1, 1\)"), ([[1, 0]] * 2, "same list")],
)
def test_the_classic_task_refuses_bad_boards(board: list[list[int]], words: str) -> None:
    before = repr(board)
    with pytest.raises(ValueError, match=words):
        lidka.game_of_life(board)
    assert repr(board) == before
