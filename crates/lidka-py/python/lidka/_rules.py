"""Rules as text, as files and as arrays, alone or one for each board."""

import os
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lidka import _native
from lidka._arguments import as_array

Folder: TypeAlias = str | os.PathLike[str]
RuleLike: TypeAlias = str | os.PathLike[str] | ArrayLike
RulesLike: TypeAlias = RuleLike | Sequence[RuleLike]

_CONDITIONS, _TABLE = (2, 9), (512,)
# Arrays of these dtypes hold a whole rule in each element.
_TEXT_KINDS = "OTU"
_CONDITION_BITS = 1 << np.arange(18, dtype=np.uint32)


def is_rule_file(rule: str | os.PathLike[str]) -> bool:
    return not isinstance(rule, str) or rule.endswith(".rule")


def locate_rule(rule: RuleLike) -> tuple[str, list[str]]:
    """The rule's name, and the folder of its file if it is one."""
    one = one_rule(rule)
    if one is None:
        raise ValueError("give one rule here; only boards can each have their own")
    if not is_rule_file(one):
        return str(one), []
    folder, name = os.path.split(os.path.abspath(one))
    if not name.endswith(".rule"):
        raise ValueError(f"the name of a rule's file ends in .rule, and {name!r} does not")
    # Without the file, a built-in rule of that name would be taken in its place.
    os.stat(one)
    return name.removesuffix(".rule"), [folder]


def parse_rule(rule: RuleLike, folders: Sequence[Folder] = ()) -> _native.Rule:
    name, own_folders = locate_rule(rule)
    return _native.Rule(name, [*own_folders, *map(os.fsdecode, folders)])


def one_rule(rule: RulesLike) -> str | os.PathLike[str] | None:
    """The rule's text or file, or None if there is one for each board."""
    if isinstance(rule, str | os.PathLike):
        return rule
    if _is_list_of_texts(rule):
        return None
    array = _as_rule_array(rule)
    if array.dtype.kind in _TEXT_KINDS or array.shape not in (_CONDITIONS, _TABLE):
        return None
    if array.shape == _TABLE:
        return str(_native.Rule.from_table(array.astype(np.uint8)))
    birth, survival = ("".join(map(str, np.flatnonzero(row))) for row in array)
    return f"B{birth}/S{survival}"


def board_rules(rules: Any, shape: tuple[int, ...]) -> _native.BoardRules:
    """A rule for each board, where the boards have this shape without their last two axes."""
    if _is_list_of_texts(rules) and shape == (len(rules),):
        return _native.BoardRules.from_texts(rules, parse_rule)
    array = _as_rule_array(rules)
    own = (
        ()
        if array.dtype.kind in _TEXT_KINDS
        else _TABLE
        if array.shape[-1:] == _TABLE
        else _CONDITIONS
    )
    try:
        array = np.broadcast_to(array, shape + own)
    except ValueError:
        found = array.shape[: array.ndim - len(own)]
        message = f"the rules have shape {found}, but the boards have {shape} before (h, w)"
        raise ValueError(message) from None
    if own == _TABLE:
        return _native.BoardRules.from_tables(array.astype(np.uint8, order="C").reshape(-1))
    if own == _CONDITIONS:
        conditions = array.reshape(-1, 18).astype(np.uint32) @ _CONDITION_BITS
        return _native.BoardRules.from_conditions(conditions)
    return _native.BoardRules.from_texts(array.reshape(-1).tolist(), parse_rule)


def _is_list_of_texts(rules: object) -> bool:
    """Making an array of them would take longer than stepping their boards."""
    return isinstance(rules, list | tuple) and (not rules or isinstance(rules[0], str))


def _form(rule: Any) -> object:
    """Only rules of one form make an ordinary array."""
    return None if isinstance(rule, str | os.PathLike) else np.shape(as_array(rule))


def _as_rule_array(rules: Any) -> NDArray[Any]:
    if isinstance(rules, list | tuple) and len(set(map(_form, rules))) > 1:
        return np.fromiter(rules, object)
    array = as_array(rules)
    if array.ndim == 0 or array.dtype.kind not in _TEXT_KINDS + "biuf":
        raise TypeError(f"rule must be a str, a path or an array, not {type(rules).__name__}")
    if array.dtype.kind in _TEXT_KINDS:
        return array
    if array.shape[-2:] != _CONDITIONS and array.shape[-1:] != _TABLE:
        raise ValueError(
            "a rule as an array has shape (2, 9), for birth and survival by the number of "
            f"neighbours, or (512,), for each window of 3 x 3 cells; not {array.shape}"
        )
    if array.dtype.kind != "b" and not ((array == 0) | (array == 1)).all():
        raise ValueError("a rule as an array holds only 0 and 1")
    return array.astype(bool)
