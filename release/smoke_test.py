"""Uses the archive and the wheel in dist/ as a new user would: outside the checkout, with no Rust.

The README's tour goes through the system's own shell, which is cmd.exe on Windows.
"""

import ctypes
import faulthandler
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LICENCES = ["LICENSE-APACHE", "LICENSE-MIT", "LICENSE-THIRD-PARTY"]
PATIENCE_SECONDS = 300


def expect(found: object, expected: object, what: str) -> None:
    if found != expected:
        sys.exit(f"error: {what} gave {found!r}, not {expected!r}")


def shell(command: str, code: int = 0) -> str:
    """The output of a command, which must end with `code`."""
    end = subprocess.run(
        command, shell=True, input="", capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )
    expect(end.returncode, code, f"{end.stderr}`{command}`")
    return end.stdout


def tour() -> Iterator[tuple[str, str]]:
    """Each command of the README's tour, with the output shown below it."""
    section = (ROOT / "README.md").read_text("utf-8").split("## A tour")[1].split("\n## ")[0]
    for language, block in re.findall(r"```(\w+)\n(.*?)```", section, re.S):
        if language == "console":
            yield from re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M)
        else:
            yield from ((line.split("  #")[0].strip(), "") for line in block.splitlines())


def check_viewer(command: str) -> None:
    if sys.platform == "win32":
        print(f"Skipped `{command}`: Python has no terminal to lend on Windows.")
    else:
        import fcntl
        import struct
        import termios

        near, far = os.openpty()
        fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
        viewer = subprocess.Popen(
            command, shell=True, stdin=far, stdout=far, start_new_session=True
        )
        os.close(far)
        with open(near, "r+b", buffering=0) as terminal:
            screen = b""
            while b"B3/S23" not in screen:
                screen += read_some(terminal.fileno()) or sys.exit(f"error: `{command}` ended")
            terminal.write(b"q")
            while read_some(terminal.fileno()):
                pass
            expect(viewer.wait(PATIENCE_SECONDS), 0, command)


def read_some(terminal: int) -> bytes:
    try:
        return os.read(terminal, 1 << 16)
    except OSError:
        # This is how Linux says that the other side has closed.
        return b""


def press_ctrl_c(process: int) -> None:
    if sys.platform == "win32":
        # Only a process that is attached to the program's console can send it.
        script = (
            "import ctypes; system = ctypes.windll.kernel32; system.FreeConsole();"
            f"assert system.AttachConsole({process}); system.SetConsoleCtrlHandler(None, True);"
            "assert system.GenerateConsoleCtrlEvent(0, 0)"
        )
        subprocess.run([sys.executable, "-c", script], check=True)
    else:
        os.kill(process, signal.SIGINT)


def check_interrupt(program: str) -> None:
    """Ctrl-C must save the last whole generation, say so, and end with 130."""
    endless = "run gosper-gun -g 1e15 --engine tiles --checkpoint saved.mc --checkpoint-every 0"
    first, *rest = f"{program} {endless} -o end.rle".split()
    flags = 0
    if sys.platform == "win32":
        # Ctrl-C goes to a whole console, so the program gets its own. It would inherit ignoring it.
        flags = subprocess.CREATE_NO_WINDOW
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
    command = [shutil.which(first) or first, *rest]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, creationflags=flags) as run:
        try:
            while not Path("saved.mc").exists() and run.poll() is None:
                time.sleep(0.01)
            press_ctrl_c(run.pid)
            errors = run.communicate(timeout=PATIENCE_SECONDS)[1]
        finally:
            run.kill()
    generation = Path("end.rle").read_text().split("Gen=")[1].split()[0]
    said = f"interrupted; saved generation {generation} to saved.mc and end.rle\n"
    expect((run.returncode, errors), (130, said), f"Ctrl-C in `{program}`")
    expected = shell(f"{program} run gosper-gun -g {generation}")
    expect(Path("end.rle").read_text(), expected, "the interrupted run")


def check_command(program: str, scratch: Path) -> None:
    os.chdir(tempfile.mkdtemp(prefix="Jörg's patterns ", dir=scratch))
    commands = [(line.replace("lidka ", f"{program} "), shown) for line, shown in tour()]
    expect(len(commands) > 5, True, "finding the tour")
    for command, shown in commands:
        if " view " in command:
            check_viewer(command)
        elif shown:
            expect(shell(command), shown, command)
        else:
            shell(command)
    expect(Path("oak.png").read_bytes()[1:4], b"PNG", "the tour's picture")
    for arguments, code in ("run absent.rle", 1), ("run --no", 2), ("soup 9999 --memory 1k", 3):
        shell(f"{program} {arguments}", code)
    check_interrupt(program)
    print(f"`{program}` passed, as {shutil.which(program.split()[0])}")


def only_file(*patterns: str) -> Path:
    files = [file for pattern in patterns for file in (ROOT / "dist").glob(pattern)]
    expect(len(files), 1, f"counting {' or '.join(patterns)} in dist/")
    return files[0]


def check_archive(scratch: Path) -> None:
    shutil.unpack_archive(only_file("lidka-*-*.tar.gz", "lidka-*-windows-*.zip"), scratch)
    [folder] = scratch.iterdir()
    for name in [*LICENCES, "man/lidka.1", "man/lidka-run.1", "completions/lidka.bash"]:
        expect((folder / name).stat().st_size > 0, True, f"looking for {name}")
    os.environ["PATH"] = str(folder)
    check_command("lidka", scratch)


def check_wheel(scratch: Path) -> None:
    folder = scratch / "venv"
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    os.environ["PATH"] = str(folder / ("Scripts" if os.name == "nt" else "bin"))
    shell(f'python -m pip install --only-binary :all: "{only_file("*.whl")}"')
    licences = sorted(it.name for it in folder.glob("**/lidka-*.dist-info/licenses/*"))
    expect(sorted(set(licences)), LICENCES, "looking for the wheel's licences")
    check_command("lidka", scratch)
    check_command("python -m lidka", scratch)
    script = "import lidka; print(lidka.load('acorn').advance(5206).population)"
    expect(shell(f'python -c "{script}"'), "633\n", script)


if __name__ == "__main__":
    # A program that hangs must fail the test, and show where.
    faulthandler.dump_traceback_later(3 * PATIENCE_SECONDS, exit=True)
    for check in check_archive, check_wheel:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                os.chdir(scratch)
                check(Path(scratch))
            finally:
                # Windows cannot remove a folder that a program is in.
                os.chdir(ROOT)
