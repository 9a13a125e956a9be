"""Steps a board as one would by hand in NumPy: shifted sums of bytes, with dead edges.

    numpy_step.py FILE SIDE STEPS

FILE holds SIDE x SIDE cells, a byte each. Prints the seconds that the fastest step took, and the
final population.
"""

import sys
import time

import numpy as np
from numpy.typing import NDArray


def step(board: NDArray[np.uint8]) -> None:
    padded = np.pad(board, 1)
    neighbours = padded[:-2, :-2] + padded[:-2, 1:-1]
    neighbours += padded[:-2, 2:]
    neighbours += padded[1:-1, :-2]
    neighbours += padded[1:-1, 2:]
    neighbours += padded[2:, :-2]
    neighbours += padded[2:, 1:-1]
    neighbours += padded[2:, 2:]
    board[...] = (neighbours == 3) | ((neighbours == 2) & (board == 1))


def main() -> None:
    side, steps = int(sys.argv[2]), int(sys.argv[3])
    board = np.fromfile(sys.argv[1], dtype=np.uint8).reshape(side, side)
    fastest = float("inf")
    for _ in range(steps):
        started = time.perf_counter()
        step(board)
        fastest = min(fastest, time.perf_counter() - started)
    print(fastest, np.count_nonzero(board))


if __name__ == "__main__":
    main()
