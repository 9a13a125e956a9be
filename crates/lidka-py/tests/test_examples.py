"""The examples in the documentation and in docstrings."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import pytest

import lidka

DOCS = Path(__file__).resolve().parents[3] / "docs"


@pytest.mark.parametrize("name", ["python.md", "classic.md"])
def test_the_manual(name: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(DOCS / name), module_relative=False, encoding="utf-8")
    assert failed == 0 and attempted > 0


def test_each_recipe_is_short_and_runs_alone(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    recipes = re.findall(r"```pycon\n(.*?)```", (DOCS / "recipes.md").read_text("utf-8"), re.S)
    assert len(recipes) == 4
    for recipe in recipes:
        assert len(recipe.strip().splitlines()) <= 10
        test = doctest.DocTestParser().get_doctest(recipe, {}, "recipe", None, 0)
        assert doctest.DocTestRunner().run(test).failed == 0


def test_docstrings() -> None:
    names = ["lidka", *(module.name for module in pkgutil.iter_modules(lidka.__path__, "lidka."))]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert not any(result.failed for result in results)
    assert any(result.attempted for result in results)
