"""Timing a job from inside Python."""

import time
from collections.abc import Callable
from typing import TypeVar

LEAST_SECONDS = 0.3
Result = TypeVar("Result")


def best_time(prepare: Callable[[], Callable[[], Result]]) -> tuple[float, Result]:
    """The seconds that the fastest of some runs took, and the last one's result.

    `prepare` gives the job of each run, and is not timed.
    """
    times: list[float] = []
    end = time.perf_counter() + LEAST_SECONDS
    while not times or time.perf_counter() < end:
        job = prepare()
        started = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - started)
    return min(times), result
