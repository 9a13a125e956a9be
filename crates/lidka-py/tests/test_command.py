"""The command in the wheel. `.ci/steps/python` also gives it the native command's tests."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import lidka


def python(*arguments: str, **environment: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_the_command_runs_without_importing_numpy() -> None:
    run = python("-X", "importtime", "-m", "lidka", "identify", "diehard")
    assert (run.returncode, run.stdout) == (0, "Dies out at generation 130.\n")
    assert "lidka._native" in run.stderr and "numpy" not in run.stderr


def test_the_names_are_there_before_their_first_use() -> None:
    for script in "from lidka import *; step", "import lidka; assert 'load' in dir(lidka)":
        assert python("-c", script).returncode == 0
    assert not hasattr(lidka, "absent") and not hasattr(lidka, "_absent")


def test_a_name_that_the_user_has_replaced_stays_so() -> None:
    script = "import lidka; lidka.step = 1; lidka.load; dir(lidka); print(lidka.step)"
    assert python("-c", script).stdout == "1\n"


def test_a_wrong_instruction_set_is_wrong_usage_or_an_exception() -> None:
    run = python("-m", "lidka", "run", "glider", LIDKA_SIMD="mmx")
    assert run.returncode == 2 and run.stderr.startswith("error: LIDKA_SIMD")
    run = python("-c", "from lidka import step", LIDKA_SIMD="mmx")
    assert "ValueError: LIDKA_SIMD" in run.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not Unicode")
def test_a_name_may_be_any_bytes(tmp_path: Path) -> None:
    path = tmp_path / os.fsdecode(b"caf\xe9.rle")
    assert python("-m", "lidka", "run", "glider", "-g", "0", "-o", str(path)).returncode == 0
    assert lidka.load(path.read_bytes()) == lidka.load("glider")


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
def test_closed_streams_are_as_good_as_the_null_device() -> None:
    command = ["sh", "-c", '"$0" -m lidka run <&-', sys.executable]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert run.returncode == 1 and "empty" in run.stderr
