"""Series, noise, rules as arrays and DLPack."""

from typing import Any

import numpy as np
import pytest
from plain import life, neighbours, soups

import lidka


@pytest.mark.parametrize("shape", [(9, 9), (50, 64, 64), (2, 3, 17, 70), (0, 4, 4), (3, 0, 4)])
@pytest.mark.parametrize("rule", ["B3/S23", "345/2/4"])
def test_a_series_counts_the_trajectory(shape: tuple[int, ...], rule: str) -> None:
    arguments: dict[str, Any] = {"rule": rule, "edges": "wrap", "noise": 0.02, "seed": 3}
    live = lidka.trajectory(soups(*shape), 7, **arguments) != 0
    before = np.concatenate([live[:1], live[:-1]])
    counts = lidka.series(soups(*shape), 7, **arguments)
    for found, cells in zip(counts, [live, live & ~before, before & ~live], strict=True):
        assert np.array_equal(found, cells.sum((-2, -1)))


def test_a_pattern_gives_its_populations() -> None:
    acorn = lidka.load("acorn")
    assert acorn.series(50, step=7).tolist() == [
        acorn.advance(time).population for time in range(0, 51, 7)
    ]
    far = lidka.load("gosper-gun").series(60 * 10**30, step=30 * 10**30)
    assert far.tolist() == [36, 36 + 5 * 10**30, 36 + 10**31]


def test_noise_depends_on_the_seed_alone() -> None:
    boards = soups(600, 64, 64)
    once = lidka.step(boards, noise=0.1, seed=5)
    assert abs((once != life(boards)).mean() - 0.1) < 0.002
    results = [lidka.step(boards, 30, noise=0.1, seed=5, threads=count) for count in (1, 2, 7)]
    assert all(np.array_equal(result, results[0]) for result in results)
    assert not np.array_equal(lidka.step(boards, noise=0.1, seed=6), once)
    assert not np.array_equal(lidka.step(boards, noise=0.1), lidka.step(boards, noise=0.1))


def test_each_board_may_have_its_own_rule() -> None:
    boards, rules = soups(4, 25, 20, 33), soups(4, 25, 2, 9)
    first, second = np.indices(boards.shape)[:2]
    expected = rules[first, second, boards, neighbours(boards, wrap=False)]
    assert np.array_equal(lidka.step(boards, rule=rules), expected)
    texts = [
        [
            f"B{''.join(map(str, b.nonzero()[0]))}/S{''.join(map(str, s.nonzero()[0]))}"
            for b, s in row
        ]
        for row in rules
    ]
    assert np.array_equal(lidka.step(boards, rule=texts), expected)
    assert np.array_equal(lidka.step(boards[0], rule=texts[0]), expected[0])
    assert np.array_equal(lidka.step(boards, rule=rules[:, :1])[:, 0], expected[:, 0])


def test_rules_of_several_forms_may_be_mixed() -> None:
    boards, highlife = soups(2, 3, 9, 9), np.zeros((2, 9), bool)
    highlife[0, [3, 6]] = highlife[1, [2, 3]] = True
    rules: list[Any] = [highlife, "B2/S", soups(512)]
    expected = [lidka.step(boards[:, index], rule=rule) for index, rule in enumerate(rules)]
    assert np.array_equal(lidka.step(boards, rule=rules), np.stack(expected, 1))


def test_a_table_is_indexed_by_the_window_in_reading_order() -> None:
    boards, tables = soups(3, 12, 15), soups(3, 512)
    padded = np.pad(boards.astype(int), [(0, 0), (1, 1), (1, 1)], "wrap")
    index = sum(padded[:, i // 3 :][:, :12, i % 3 :][..., :15] << (8 - i) for i in range(9))
    assert np.array_equal(lidka.step(boards, rule=tables[0], edges="wrap"), tables[0][index])
    own = tables[np.arange(3)[:, None, None], index]
    assert np.array_equal(lidka.step(boards, rule=tables, edges="wrap"), own)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ({"noise": 1.5}, "from 0 to 1"),
        ({"noise": float("nan")}, "from 0 to 1"),
        ({"noise": 0.1, "seed": -1}, "seed"),
        ({"noise": 0.1, "seed": 2**64}, "seed"),
        ({"rule": ["B3/S23", "B36/S23"]}, r"shape \(2,\)"),
        ({"rule": ["B3/S23", "B9", "B3/S23"]}, "B9"),
        ({"rule": np.ones((2, 8))}, r"\(2, 9\)"),
        ({"rule": np.full((2, 9), 2)}, "only 0 and 1"),
    ],
)
def test_bad_arguments_are_named(arguments: dict[str, Any], phrase: str) -> None:
    with pytest.raises(ValueError, match=phrase):
        lidka.series(soups(3, 5, 5), 2, **arguments)


class Tensor:
    """An array that offers nothing but DLPack."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __dlpack__(self, **keywords: Any) -> Any:
        return self.array.__dlpack__(**keywords)

    def __dlpack_device__(self) -> Any:
        return self.array.__dlpack_device__()


@pytest.mark.parametrize("dtype", ["?", "u1", "f4"])
def test_dlpack(dtype: str) -> None:
    boards = soups(5, 9, 12).astype(dtype)[:, :, ::2]
    tensor: Any = Tensor(boards)
    result = lidka.step(tensor)
    assert result.dtype == dtype and np.array_equal(result, life(boards))
    first: Any = Tensor(boards[0])
    assert np.array_equal(lidka.Pattern.from_numpy(first, edges="dead"), boards[0])
    assert lidka.step(tensor, out=tensor) is tensor and np.array_equal(boards, result)
