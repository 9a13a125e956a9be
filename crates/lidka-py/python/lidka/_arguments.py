"""Checking and converting what callers pass: counts and arrays of cells."""

import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MOST_THREADS = 1024
_MOST_MEMORY = 2**64 - 1


def count(name: str, value: SupportsIndex, least: int = 0) -> int:
    """An integer argument of at least `least`."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if number < least:
        raise ValueError(f"{name} must be at least {least}, not {number}")
    return number


def optional_count(name: str, value: SupportsIndex | None, least: int = 0) -> int | None:
    return None if value is None else count(name, value, least)


def thread_count(threads: int | None) -> int:
    """For the library, where 0 means every core."""
    return 0 if threads is None else min(count("threads", threads, 1), _MOST_THREADS)


def memory_limit(memory: SupportsIndex | None) -> int | None:
    return None if memory is None else min(count("memory", memory), _MOST_MEMORY)


def offers_only_dlpack(array: object) -> bool:
    others = ("__array__", "__array_interface__", "__array_struct__")
    return hasattr(array, "__dlpack__") and not any(hasattr(array, name) for name in others)


def from_dlpack(array: Any) -> NDArray[Any]:
    try:
        return np.from_dlpack(array)
    except (BufferError, RuntimeError) as error:
        raise ValueError(f"an array must be in the CPU's memory for NumPy: {error}") from error


def as_array(cells: ArrayLike) -> NDArray[Any]:
    """Like `np.asarray`, which would drop a mask, and does not know DLPack."""
    if offers_only_dlpack(cells):
        return from_dlpack(cells)
    if isinstance(cells, list | tuple) and cells and offers_only_dlpack(cells[0]):
        return np.asarray([as_array(part) for part in cells])
    parts = cells if isinstance(cells, list | tuple) else [cells]
    if any(isinstance(part, np.ma.MaskedArray) and np.ma.is_masked(part) for part in parts):
        raise ValueError("some cells are masked; give them a state, as with array.filled(0)")
    return np.asarray(cells)


def check_states(array: NDArray[Any], states: int) -> None:
    """Raises an error that names the first cell whose value is not a state."""
    if array.dtype.kind == "b":
        return
    with np.errstate(invalid="ignore"):
        is_state = (array >= 0) & (array <= states - 1)
        if array.dtype.kind == "f":
            is_state &= array == np.floor(array)
    if not is_state.all():
        index = tuple(map(int, np.unravel_index(np.argmin(is_state), array.shape)))
        allowed = "0 or 1" if states == 2 else f"a whole number from 0 to {states - 1}"
        message = f"the cell at index {index} is {array[index]}, but must be {allowed}"
        raise ValueError(message) from None


def as_bytes(array: NDArray[Any], states: int) -> NDArray[np.uint8]:
    """The cells as bytes in C order, in the same memory if they are that already.

    A value that no byte holds is refused. Whether each byte is a state is left to the library.
    """
    kind = array.dtype.kind
    if kind not in "biuf":
        raise TypeError(f"cells must be bool, integer or float, not {array.dtype}")
    if array.itemsize == 1 and (kind == "u" or states <= 128):
        return np.ascontiguousarray(array).view(np.uint8)
    with np.errstate(invalid="ignore"):
        cells = array.astype(np.uint8, order="C")
        if kind == "f":
            is_exact = np.array_equal(cells, array)
        else:
            unsigned = array.view(array.dtype.str.replace("i", "u"))
            is_exact = unsigned.max(initial=0) <= (127 if array.itemsize == 1 else 255)
    if not is_exact:
        check_states(array, states)
    return cells


def has_odd_truths(array: NDArray[Any]) -> bool:
    """Whether a bool array holds True as another byte than 1, as Pillow's do."""
    return array.dtype.kind == "b" and bool(array.view(np.uint8).max(initial=0) > 1)
