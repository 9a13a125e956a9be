"""The examples in the documentation and in docstrings."""

import doctest
import importlib
import pkgutil
from pathlib import Path

import pytest

import lidka


def test_the_manual(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    page = Path(__file__).resolve().parents[3] / "docs" / "python.md"
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert failed == 0 and attempted > 0


def test_docstrings() -> None:
    names = ["lidka", *(module.name for module in pkgutil.iter_modules(lidka.__path__, "lidka."))]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert not any(result.failed for result in results)
    assert any(result.attempted for result in results)
