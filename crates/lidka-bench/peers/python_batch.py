"""Steps a batch of random boards with dead edges, by Lidka or by hand in NumPy.

    python_batch.py lidka|numpy BOARDS SIDE GENERATIONS

Both leave the input alone and return a new array. Prints the seconds that the fastest run took, and
a checksum of the result.
"""

import sys
import time
import zlib

import numpy as np
from numpy.typing import NDArray

LEAST_SECONDS = 0.3


def by_numpy(boards: NDArray[np.uint8], generations: int) -> NDArray[np.uint8]:
    count, height, width = boards.shape
    padded = np.zeros((count, height + 2, width + 2), np.uint8)
    for _ in range(generations):
        padded[:, 1:-1, 1:-1] = boards
        columns = padded[:, :-2] + padded[:, 1:-1]
        columns += padded[:, 2:]
        windows = columns[..., :-2] + columns[..., 1:-1]
        windows += columns[..., 2:]
        boards = (windows == 3).view(np.uint8) | (windows == 4).view(np.uint8) & boards
    return boards


def main() -> None:
    count, side, generations = map(int, sys.argv[2:])
    boards = np.random.default_rng(1).integers(0, 2, (count, side, side), np.uint8)
    step = by_numpy
    if sys.argv[1] == "lidka":
        import lidka

        def step(boards: NDArray[np.uint8], generations: int) -> NDArray[np.uint8]:
            return lidka.step(boards, generations, threads=1)

    times: list[float] = []
    while sum(times) < LEAST_SECONDS:
        started = time.perf_counter()
        result = step(boards, generations)
        times.append(time.perf_counter() - started)
    print(min(times), zlib.crc32(result.tobytes()))


if __name__ == "__main__":
    main()
