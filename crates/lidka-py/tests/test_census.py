"""Census files, and searches of other soups than apgsearch's."""

from pathlib import Path

import pytest

import lidka


def test_going_on_gives_the_census_of_one_search(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    file = tmp_path / "census.json"
    lidka.search(20, seed="s", rule="B38/S23", size=(9, 12), density=0.4, census=file)
    found = lidka.search(80, census=file)
    assert found == lidka.search(100, seed="s", rule="B38/S23", size=(9, 12), density=0.4)
    assert found == lidka.census(file)
    assert capsys.readouterr().err.count("new in soup") == len(found.census)

    text = file.read_text()
    with pytest.raises(ValueError, match="another rule"):
        lidka.search(1, rule="B3/S23", census=file)
    assert file.read_text() == text


def test_census_merges_files(tmp_path: Path) -> None:
    lidka.search(10, seed="s", census=tmp_path / "a")
    lidka.search(15, seed="s", first_soup=10, census=tmp_path / "b")
    assert lidka.census(tmp_path / "b", tmp_path / "a") == lidka.search(25, seed="s")
    with pytest.raises(ValueError, match="soup 0"):
        lidka.census(tmp_path / "a", tmp_path / "a")


def test_patterns_come_as_a_file_or_a_list(tmp_path: Path) -> None:
    soups = [lidka.search_soup("s", number, size=(8, 8)) for number in range(9)]
    expected = lidka.search(9, seed="s", size=(8, 8)).census
    assert lidka.search(None, from_=soups).census == expected
    (tmp_path / "own.rle").write_text("3o!\nbo$2bo$3o!\n")
    assert lidka.search(None, from_=tmp_path / "own.rle").census == {"xp2_7": 1, "xq4_153": 1}


def test_a_rule_that_explodes_gets_a_warning() -> None:
    with pytest.warns(UserWarning, match="seems to explode"):
        assert lidka.search(10, seed="s", rule="B2/S").unsettled == 10
