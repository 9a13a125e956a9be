"""Steps a batch of random boards with dead edges, by Lidka or by hand in NumPy.

    python_batch.py JOB BOARDS SIDE GENERATIONS

Each job leaves the input alone and returns a new array. Prints the seconds that the fastest run
took, and a checksum of the result, or its density if that is all that two runs can share.
"""

import sys
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from best_time import best_time
from numpy.typing import NDArray

import lidka

NOISE = 0.01


def by_numpy(boards: NDArray[np.uint8], generations: int, noise: float) -> NDArray[np.uint8]:
    count, height, width = boards.shape
    padded, random = np.zeros((count, height + 2, width + 2), np.uint8), np.random.default_rng(1)
    for _ in range(generations):
        padded[:, 1:-1, 1:-1] = boards
        columns = padded[:, :-2] + padded[:, 1:-1]
        columns += padded[:, 2:]
        windows = columns[..., :-2] + columns[..., 1:-1]
        windows += columns[..., 2:]
        boards = (windows == 3).view(np.uint8) | (windows == 4).view(np.uint8) & boards
        if noise:
            boards ^= (random.random(boards.shape, np.float32) < noise).view(np.uint8)
    return boards


def main() -> None:
    count, side, generations = map(int, sys.argv[2:])
    random = np.random.default_rng(1)
    boards = random.integers(0, 2, (count, side, side), np.uint8)
    rules = random.choice(2**18, (count, 1, 1), replace=False) >> np.arange(18).reshape(2, 9) & 1
    jobs: dict[str, Callable[[], NDArray[Any]]] = {
        "lidka": lambda: lidka.step(boards, generations, threads=1),
        "numpy": lambda: by_numpy(boards, generations, 0),
        "lidka-noise": lambda: lidka.step(boards, generations, threads=1, noise=NOISE, seed=1),
        "numpy-noise": lambda: by_numpy(boards, generations, NOISE),
        "series": lambda: lidka.series(boards, generations, threads=1).population,
        "rules": lambda: lidka.step(boards, generations, threads=1, rule=rules),
    }
    seconds, result = best_time(lambda: jobs[sys.argv[1]])
    print(
        seconds, f"{result.mean():.2f}" if "noise" in sys.argv[1] else zlib.crc32(result.tobytes())
    )


if __name__ == "__main__":
    main()
