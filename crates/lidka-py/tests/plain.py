"""Random boards, and a stepper in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def soups(*shape: int, states: int = 2) -> NDArray[np.uint8]:
    return np.random.default_rng(shape).integers(0, states, shape, np.uint8)


def neighbours(live: NDArray[Any], wrap: bool, reach: int = 1) -> Any:
    margins = [(0, 0)] * (live.ndim - 2) + [(reach, reach)] * 2
    padded = np.pad(live.astype(int), margins, "wrap" if wrap else "constant")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (2 * reach + 1,) * 2, (-2, -1))  # type: ignore[call-overload, unused-ignore]
    return windows.sum((-2, -1)) - live


def life(boards: NDArray[Any], generations: int = 1, wrap: bool = False) -> NDArray[Any]:
    for _ in range(generations):
        counts = neighbours(boards == 1, wrap)
        boards = (counts == 3) | (counts == 2) & (boards == 1)
    return boards
