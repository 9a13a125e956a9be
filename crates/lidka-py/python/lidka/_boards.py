"""Stepping arrays of boards."""

import functools
import os
import secrets
from collections.abc import Callable, MutableSequence, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lidka import _native
from lidka._arguments import (
    as_array,
    as_bytes,
    check_states,
    count,
    from_dlpack,
    has_odd_truths,
    offers_only_dlpack,
    thread_count,
)
from lidka._rules import RulesLike, board_rules, is_rule_file, one_rule, parse_rule

_Bytes = NDArray[np.uint8]
_Result = TypeVar("_Result")


class Series(NamedTuple):
    """What `series` counts. Each array has a row for each generation, from 0.

    Attributes:
        population: The cells in any state but 0.
        births, deaths: The cells that have left state 0, or entered it, since the row before.
    """

    population: NDArray[np.int64]
    births: NDArray[np.int64]
    deaths: NDArray[np.int64]


def step(
    boards: ArrayLike,
    generations: int = 1,
    *,
    rule: RulesLike = "B3/S23",
    edges: Literal["dead", "wrap"] = "dead",
    threads: int | None = None,
    out: NDArray[Any] | None = None,
    noise: float = 0.0,
    seed: int | None = None,
) -> NDArray[Any]:
    """Return what a board, or each of many, becomes after some generations.

    Args:
        boards: Cell states of shape `(h, w)` or `(..., h, w)`: a bool, integer or float array,
            nested lists, or anything with `__array__` or DLPack. Contiguous `uint8` or bool is
            fastest.
        generations: Any integer from 0 up. Once a board repeats, its cycle is skipped.
        rule: A rule of any family, such as `"B36/S23"`, the path of a `.rule` file, or an array
            of 0s and 1s: of shape `(2, 9)` for birth and survival by the number of neighbours, or
            `(512,)` for each window of 3 x 3 cells. A list or array of such rules, shaped as the
            boards are before `(h, w)`, gives each board its own.
        edges: Whether cells beyond the edges are `"dead"`, or the board is a torus (`"wrap"`).
        threads: The most threads to use. By default, one for each core.
        out: An array of the same shape for the result. It may be `boards` itself. After Ctrl-C,
            each of its boards is either finished or untouched.
        noise: After each generation, each cell flips with this probability: a dead one gets state
            1, and any other dies.
        seed: For the noise, from 0 to 2**64 - 1. Calls with the same seed flip the same cells, on
            any machine and with any number of threads. By default each call has a new one.

    Returns:
        `out`, or a new array with the shape and dtype of `boards`.

    Raises:
        ValueError: If a cell is not a state of the rule. Nothing is changed then.

    >>> step([[1, 1], [1, 0]]).tolist()
    [[1, 1], [1, 1]]
    """
    array, generations = _as_boards(boards), count("generations", generations)
    batch, states = _batch(array, rule, edges, threads, noise, seed)

    def run(cells: _Bytes, target: _Bytes | None) -> _Bytes:
        if target is None:
            is_own_copy = not np.may_share_memory(cells, array)
            target = cells if is_own_copy else np.empty_like(cells)
        if not np.may_share_memory(cells, target):
            batch.step(cells, target, generations)
        elif cells is target or cells.ctypes.data == target.ctypes.data:
            batch.step_in_place(target, generations)
        else:
            batch.step(cells.copy(), target, generations)
        return target

    return _through_bytes(array, states, array.shape, out, run)


def trajectory(
    boards: ArrayLike,
    generations: int,
    *,
    step: int = 1,
    rule: RulesLike = "B3/S23",
    edges: Literal["dead", "wrap"] = "dead",
    threads: int | None = None,
    out: NDArray[Any] | None = None,
    noise: float = 0.0,
    seed: int | None = None,
) -> NDArray[Any]:
    """Return the boards at generations 0, `step`, `2 * step` and so on, up to `generations`.

    The result has shape `(generations // step + 1, ..., h, w)`, and its first frame equals
    `boards`. The other arguments are those of `lidka.step`.

    >>> trajectory([[1, 1, 1]], 2).tolist()
    [[[1, 1, 1]], [[0, 1, 0]], [[0, 0, 0]]]
    """
    array, step = _as_boards(boards), count("step", step, 1)
    frames = count("generations", generations) // step + 1
    batch, states = _batch(array, rule, edges, threads, noise, seed)

    def run(cells: _Bytes, target: _Bytes | None) -> _Bytes:
        if target is None:
            target = np.empty(frames * cells.size, np.uint8)
        batch.trajectory(
            cells.copy() if np.may_share_memory(cells, target) else cells, target, step
        )
        return target

    return _through_bytes(array, states, (frames, *array.shape), out, run)


def series(
    boards: ArrayLike,
    generations: int,
    *,
    rule: RulesLike = "B3/S23",
    edges: Literal["dead", "wrap"] = "dead",
    threads: int | None = None,
    noise: float = 0.0,
    seed: int | None = None,
) -> Series:
    """Return the population, births and deaths of each board in each generation, and no cells.

    Each of the three has shape `(generations + 1, ...)`, and starts with the boards as given. The
    arguments are those of `lidka.step`.

    >>> [counts.tolist() for counts in series([[1, 1, 1]], 2)]
    [[3, 1, 0], [0, 0, 0], [0, 2, 1]]
    """
    array, length = _as_boards(boards), count("generations", generations) + 1
    batch, states = _batch(array, rule, edges, threads, noise, seed)
    shape = (*array.shape[:-2], length, 3)
    try:
        counts = (np.empty if array.size else np.zeros)(shape, np.int64)
    except ValueError:
        raise MemoryError(f"the counts of {generations} generations do not fit in memory") from None
    if array.size:
        flat = counts.reshape(-1).view(np.uint64)
        _run_on_bytes(array, states, lambda cells: batch.series(cells, flat))
    return Series(*np.moveaxis(counts, (-1, -2), (0, 1)))


def game_of_life(board: Sequence[MutableSequence[Any]] | NDArray[Any]) -> None:
    """Replace a list of lists of 0s and 1s by its next generation, with dead cells beyond it.

    The lists themselves are kept, so other references to the rows see the change.

    Raises:
        ValueError: If the rows differ in length, two of them are the same list, or a cell is not
            0 or 1. Nothing is changed then.

    >>> board = [[0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]]
    >>> game_of_life(board)
    >>> board
    [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]
    """
    if offers_only_dlpack(board):
        board = from_dlpack(board)
    if isinstance(board, np.ndarray):
        step(board, out=board)
        return
    first_use: dict[int, int] = {}
    for y, row in enumerate(board):
        if not isinstance(row, list):
            raise TypeError(f"row {y} must be a list, not {type(row).__name__}")
        if len(row) != len(board[0]):
            raise ValueError(f"row {y} has {len(row)} cells, but row 0 has {len(board[0])}")
        if row and first_use.setdefault(id(row), y) != y:
            raise ValueError(
                f"rows {first_use[id(row)]} and {y} are the same list, as in [[0] * w] * h; "
                "write [[0] * w for _ in range(h)]"
            )
    if board:
        for row, cells in zip(board, step(board).tolist(), strict=True):
            row[:] = cells


def _as_boards(boards: ArrayLike) -> NDArray[Any]:
    array = as_array(boards)
    if array.ndim < 2:
        raise ValueError(f"boards must have shape (h, w) or (..., h, w), not {array.shape}")
    return array


def _batch(
    array: NDArray[Any],
    rule: RulesLike,
    edges: str,
    threads: int | None,
    noise: float,
    seed: int | None,
) -> tuple[_native.Batch, int]:
    """The stepper for such boards, and the rule's number of states."""
    if edges not in ("dead", "wrap"):
        raise ValueError(f"edges must be 'dead' or 'wrap', not {edges!r}")
    one, file_version = one_rule(rule), None
    if one is not None and is_rule_file(one):
        status = os.stat(one)
        one, file_version = os.path.abspath(one), (status.st_mtime_ns, status.st_size)
    name = "B3/S23" if one is None else str(one)
    batch, states = _compile(
        array.shape[-1], array.shape[-2], name, file_version, edges, thread_count(threads)
    )
    if one is None:
        rules = board_rules(rule, array.shape[:-2])
        batch, states = batch.with_rules(rules), rules.states
    if seed is not None and count("seed", seed) >= 2**64:
        raise ValueError(f"seed must be below 2**64, not {seed}")
    if not isinstance(noise, float | int | np.number):
        raise TypeError(f"noise must be one number, not {type(noise).__name__}")
    if noise != 0:
        batch = batch.with_noise(noise, secrets.randbits(64) if seed is None else seed)
    return batch, states


@functools.lru_cache(maxsize=32)
def _compile(
    width: int, height: int, rule: str, _file_version: object, edges: str, threads: int
) -> tuple[_native.Batch, int]:
    parsed = parse_rule(rule)
    if parsed.parts()[2]:
        raise ValueError(f"the array is the grid, so leave it out of {rule!r} and set edges")
    return _native.Batch(width, height, parsed, edges, threads), parsed.states


def _check_dtype(dtype: np.dtype[Any], states: int) -> None:
    if dtype.kind not in "biuf":
        raise TypeError(f"cells must be bool, integer or float, not {dtype}")
    if dtype.itemsize == 1 and states > {"b": 2, "i": 128, "u": 256}[dtype.kind]:
        raise ValueError(f"{dtype} cannot hold the rule's {states} states; use uint8")


def _run_on_bytes(array: NDArray[Any], states: int, run: Callable[[_Bytes], _Result]) -> _Result:
    """Gives `run` the cells as flat bytes, and names any cell that it refuses by its index."""
    cells = as_bytes(array, states).reshape(-1)
    if array.dtype.kind == "b" and states > 2:
        cells = np.minimum(cells, 1)
    try:
        return run(cells)
    except ValueError:
        check_states(array, states)
        if not has_odd_truths(array):
            raise
        return run(np.minimum(cells, 1))


def _through_bytes(
    array: NDArray[Any],
    states: int,
    shape: tuple[int, ...],
    out: NDArray[Any] | None,
    run: Callable[[_Bytes, _Bytes | None], _Bytes],
) -> NDArray[Any]:
    """Gives `run` flat bytes, and `out` too if it can write there, and converts what it returns."""
    target = None
    if out is not None:
        if offers_only_dlpack(out):
            _through_bytes(array, states, shape, from_dlpack(out), run)
            return out
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
        if out.shape != shape:
            raise ValueError(f"out must have shape {shape}, not {out.shape}")
        if not out.flags.writeable:
            raise ValueError("out is read-only")
        if out.itemsize == 1 and out.flags.c_contiguous:
            target = np.asarray(out).view(np.uint8).reshape(-1)
    _check_dtype((array if out is None else out).dtype, states)

    result = _run_on_bytes(array, states, lambda cells: run(cells, target) if cells.size else cells)
    if out is None:
        result = result.reshape(shape)
        return result.view(array.dtype) if array.itemsize == 1 else result.astype(array.dtype)
    if target is None:
        np.copyto(out, result.reshape(shape), casting="unsafe")
    return out
