"""The options of pictures, and animations."""

import base64
import doctest
import pickle
import re
from pathlib import Path
from typing import Any

import pytest

import lidka


def saved(pattern: lidka.Pattern, path: Path, **options: Any) -> bytes:
    pattern.save(path, **options)
    return path.read_bytes()


def svg_size(svg: bytes) -> tuple[int, int]:
    found = re.search(rb'width="(\d+)" height="(\d+)"', svg)
    assert found
    return int(found[1]), int(found[2])


def test_the_manual(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    page = Path(__file__).resolve().parents[3] / "docs" / "pictures.md"
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert failed == 0 and attempted > 0


def test_an_animation_is_the_gif_that_save_writes(tmp_path: Path) -> None:
    acorn = lidka.load("acorn")
    choices: list[dict[str, Any]] = [
        {},
        {"theme": "light"},
        {"cell_pixels": 3},
        {"step": 5},
        {"region": (-4, -4, 20, 10)},
        {"generations": 7},
        {"history": True},
        {"counter": True},
    ]
    gifs = [bytes(acorn.animate(frames=3, **options)) for options in choices]
    assert gifs == [saved(acorn, tmp_path / "a.gif", frames=3, **options) for options in choices]
    assert len(set(gifs)) == len(choices)


def test_a_notebook_gets_the_whole_gif(tmp_path: Path) -> None:
    animation = lidka.load("gosper-gun").animate(region=(0, 0, 40, 20), cell_pixels=2)
    found = re.search(r'<img src="data:image/gif;base64,([^"]+)"', animation._repr_html_())
    assert found and base64.b64decode(found[1]) == bytes(animation)
    assert repr(animation).startswith("<Animation: 80 x 40 pixels")
    assert bytes(pickle.loads(pickle.dumps(animation))) == bytes(animation)
    animation.save(tmp_path / "gun.GIF")
    assert (tmp_path / "gun.GIF").read_bytes() == bytes(animation)


def test_what_does_not_loop_warns_at_the_callers_line() -> None:
    with pytest.warns(UserWarning, match="not seen to repeat") as caught:
        lidka.load("r-pentomino").animate(cell_pixels=1)
    assert caught[0].filename == __file__


def test_escaped_ships_are_left_out_without_a_warning(tmp_path: Path) -> None:
    oak, path = lidka.load("acorn").advance(5206), tmp_path / "oak.svg"
    assert max(svg_size(saved(oak, path, cell_pixels=1))) < 260
    assert min(svg_size(saved(oak, path, cell_pixels=1, escaped_ships=True))) > 2000


def test_the_counter_starts_from_the_patterns_generation(tmp_path: Path) -> None:
    later = lidka.load("glider").advance(1000)
    assert b"Gen 1,234" in saved(later, tmp_path / "a.svg", generations=234, counter=True)


def test_a_trail_needs_generations(tmp_path: Path) -> None:
    glider, path = lidka.load("glider"), tmp_path / "a.png"
    with pytest.warns(UserWarning, match="give generations"):
        bare = saved(glider.advance(8), path, history=True)
    assert bare == saved(glider, path, generations=8)
    assert bare != saved(glider, path, generations=8, history=True)


def test_refusals_leave_the_old_file(tmp_path: Path) -> None:
    glider, old = lidka.load("glider"), tmp_path / "old.png"
    old.write_text("old")
    with pytest.raises(OverflowError, match="history trail"):
        glider.save(old, generations=10**12, history=True)
    with pytest.raises(ValueError, match="generations must be at least 0"):
        glider.save(old, generations=-1)
    with pytest.raises(ValueError, match="not both"):
        glider.save(old, region=(0, 0, 5, 5), escaped_ships=True)
    with pytest.raises(ValueError, match="use advance"):
        glider.save(old, "rle", generations=4)
    with pytest.raises(ValueError, match=r"should end in \.gif"):
        glider.animate().save(old)
    with pytest.raises(FileNotFoundError, match="missing"):
        glider.animate().save(tmp_path / "missing" / "a.gif")
    with pytest.raises(TypeError, match=r"Pattern\.animate"):
        lidka.Animation()
    assert old.read_text() == "old"
