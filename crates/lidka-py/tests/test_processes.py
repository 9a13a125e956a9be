"""Ctrl-C, the GIL and fork. Each runs in a process of its own, so that a fault cannot hang us."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and POSIX signals")

PREAMBLE = """
import os, signal, threading, time
import numpy as np
import lidka
soups = np.random.default_rng(1).integers(0, 2, (64, 128, 128), np.uint8)
boiling = lidka.Pattern.from_numpy(soups[0], rule='B34/S34', edges='wrap')
"""


def run(script: str) -> str:
    command = [sys.executable, "-c", PREAMBLE + script]
    return subprocess.run(
        command, stdout=subprocess.PIPE, text=True, timeout=120, check=True
    ).stdout


@pytest.mark.parametrize(
    "endless_call",
    [
        "lidka.step(soups, 10**30, rule='B34/S34', threads=1)",
        "lidka.step(soups, 10**30, rule='B34/S34', threads=3)",
        "lidka.step(np.resize(soups, (4000, 4000)), 10**30, "
        "rule='R500,C0,M1,S1..400000,B300000..400000,NC')",
        "boiling.advance(10**30)",
        "boiling.identify(max_generations=2**40)",
        "lidka.search(10**15)",
        "lidka.load(f'/dev/fd/{os.pipe()[0]}')",
    ],
)
def test_ctrl_c_stops_a_call_while_other_threads_run(endless_call: str) -> None:
    # The timer's thread can send the signal only if the call lets go of the GIL.
    script = f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    threading.Timer(0.2, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    {endless_call}
except KeyboardInterrupt:
    print("stopped", lidka.step([[1, 1, 1]]).tolist())
"""
    assert run(script) == "stopped [[0, 1, 0]]\n"


def test_threads_work_after_fork() -> None:
    script = """
import multiprocessing
def work(pattern):
    return pattern.advance(100, threads=2), lidka.step(soups, 1000, threads=2).tobytes()
pattern = lidka.Pattern.from_numpy(soups[0])
expected = work(pattern)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(work, [pattern] * 3) == [expected] * 3)
"""
    assert run(script) == "True\n"


def test_python_threads_step_parts_of_one_array() -> None:
    script = """
from concurrent.futures import ThreadPoolExecutor
expected = lidka.step(soups, 1000)
with ThreadPoolExecutor(4) as pool:
    list(pool.map(lambda part: lidka.step(part, 1000, out=part), np.split(soups, 8)))
print(np.array_equal(soups, expected))
"""
    assert run(script) == "True\n"
