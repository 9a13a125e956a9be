"""Finding and reading patterns."""

import difflib
import errno
import os
import re
from typing import Literal

from lidka import _native
from lidka._pattern import Pattern
from lidka._rules import RuleLike, locate_rule

# A str with none of these is taken for a name, so that a mistyped one is never read as cells.
_MARKS_OF_TEXT = frozenset("\n\r$![=,")


def _names_file(text: str) -> bool:
    """Say whether `text` is the path of a file, or of something in a zip bundle."""
    bundle = re.match(r"(?i).*?\.zip(?=[/\\])", text)
    if bundle and os.path.isfile(bundle[0]):
        return True
    return os.path.exists(text) and not os.path.isdir(text)


def load(
    source: str | bytes | os.PathLike[str],
    *,
    rule: RuleLike | None = None,
    edges: Literal["dead", "wrap", "open"] | None = None,
) -> Pattern:
    """Read a pattern in any format, which is recognised from the content.

    Args:
        source: A path, the name of one of the `builtins`, an apgcode, or a file's text or bytes.
            A `str` that names a file is read as that file. One pattern of a zip bundle that has
            several is named as in `"ships.zip/glider.rle"`.
        rule: Replaces the pattern's own. It may have a grid, as in `"B3/S23:T64,64"`.
        edges: `"dead"` or `"wrap"` makes the pattern a board of its own size, and `"open"` puts it
            on the unbounded plane. A matrix, such as JSON or CSV, is a board unless told otherwise.

    Raises:
        FileNotFoundError: If there is no such file or built-in pattern.
        ValueError: If it is not a valid pattern. The message has the line and the cause.

    >>> load("glider") == load("bo$2bo$3o!")
    True
    """
    name, folders = (None, []) if rule is None else locate_rule(rule)
    reading = name, folders, edges
    if isinstance(source, bytes | bytearray | memoryview):
        return Pattern._wrap(_native.Document.read_bytes(bytes(source), reading))
    if not isinstance(source, str) or _names_file(source):
        path = os.fsdecode(source)
        folders.append(os.path.dirname(os.path.abspath(path)))
        try:
            document = _native.Document.read_file(path, reading)
        except OSError as error:
            error.filename = path
            raise
        except (ValueError, OverflowError) as error:
            raise type(error)(f"{path}: {error}") from None
        return Pattern._wrap(document)
    if named := _native.Document.read_name(source, reading):
        return Pattern._wrap(named)
    if not _MARKS_OF_TEXT.isdisjoint(source):
        return Pattern._wrap(_native.Document.read_bytes(source.encode(), reading))
    nearest = difflib.get_close_matches(source.lower(), builtins(), n=1, cutoff=0.75)
    advice = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    raise FileNotFoundError(errno.ENOENT, f"No such file or built-in pattern{advice}", source)


def builtins() -> dict[str, str]:
    """Return the names that `load` knows, each with a description."""
    return dict(_native.builtins())
