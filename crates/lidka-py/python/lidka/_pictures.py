"""The options of a picture, and an animation that plays in a notebook."""

from __future__ import annotations

import base64
import os
from typing import NamedTuple

from lidka import _native
from lidka._arguments import count, optional_count


class Style(NamedTuple):
    """What the library needs to know about a picture."""

    theme: str = "dark"
    cell_pixels: int | None = None
    frames: int | None = None
    step: int = 1
    region: tuple[int, int, int, int] | None = None
    generations: int = 0
    history: bool = False
    counter: bool = False
    escaped_ships: bool = False

    def checked(self) -> Style:
        if self.escaped_ships and self.region is not None:
            raise ValueError("give either region or escaped_ships, not both")
        checked = self._replace(
            cell_pixels=optional_count("cell_pixels", self.cell_pixels, 1),
            frames=optional_count("frames", self.frames, 1),
            step=count("step", self.step, 1),
            generations=count("generations", self.generations),
            history=bool(self.history),
            counter=bool(self.counter),
            escaped_ships=bool(self.escaped_ships),
        )
        if (checked.cell_pixels or 0) >= 2**32 or (checked.frames or 0) >= 2**64:
            raise OverflowError("cell_pixels must be below 2**32, and frames below 2**64")
        return checked


class Animation:
    """A GIF from `Pattern.animate`. A notebook plays it, and `bytes(animation)` is its file.

    >>> import lidka
    >>> bytes(lidka.load("pulsar").animate())[:6]
    b'GIF89a'
    """

    __slots__ = ("_gif",)
    __module__ = "lidka"
    _gif: bytes

    def __init__(self, *_arguments: object, **_keywords: object) -> None:
        raise TypeError("use Pattern.animate")

    @classmethod
    def _wrap(cls, gif: bytes) -> Animation:
        animation = object.__new__(cls)
        animation._gif = gif
        return animation

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the GIF to a file. If that fails, an old file is left whole."""
        path = os.fsdecode(path)
        if os.path.splitext(path)[1].lower() not in (".gif", ""):
            raise ValueError(f"an animation is a GIF, so {path!r} should end in .gif")
        try:
            _native.save_bytes(path, self._gif)
        except OSError as error:
            error.filename = path
            raise

    def __bytes__(self) -> bytes:
        return self._gif

    def __repr__(self) -> str:
        width, height = (int.from_bytes(self._gif[at : at + 2], "little") for at in (6, 8))
        return f"<Animation: {width} x {height} pixels, {len(self._gif)} bytes>"

    def _repr_html_(self) -> str:
        # Every notebook shows HTML, but not all of them show image/gif.
        data = base64.b64encode(self._gif).decode()
        return f'<img src="data:image/gif;base64,{data}" alt="An animated pattern">'
