"""Builds the files of a release for this machine, into dist/."""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "dist"
LICENCES = ["LICENSE-APACHE", "LICENSE-MIT"]
THIRD_PARTY_LICENCES = "LICENSE-THIRD-PARTY"
# The oldest that Rust supports. It is that of CentOS 7, and of manylinux2014.
GLIBC = "2.17"
ZIG_LINKER = ROOT / "release/zig-linker"


def command(program: str | Path, *arguments: str | Path) -> list[str | Path]:
    # Windows would look in its own folders before PATH, and find WSL's bash there.
    found = shutil.which(str(program))
    if not found:
        sys.exit(f"error: {program} is needed, and is not on PATH")
    return [found, *arguments]


def run(*words: str | Path, **environment: str) -> None:
    subprocess.run(command(*words), cwd=ROOT, env=os.environ | environment, check=True)


def output(*words: str) -> str:
    return subprocess.check_output(command(*words), cwd=ROOT, encoding="utf-8").strip()


class Release:
    def __init__(self) -> None:
        metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version=1"))
        self.crates = metadata["packages"]
        self.target_folder = Path(metadata["target_directory"])
        # The page's build uses another linker, and in one folder each would replace the other's.
        self.build_folder = self.target_folder / "dist"
        self.target = output("rustc", "--print", "host-tuple")
        self.needs_zig = self.target.endswith("-linux-gnu")
        self.is_for_windows = "-windows-" in self.target
        version = next(crate["version"] for crate in self.crates if crate["name"] == "lidka")
        self.name = f"lidka-{version}"

    def install_tools(self) -> None:
        """Puts the tools of requirements.txt first on PATH, in an environment of their own."""
        folder = self.target_folder / "release-tools"
        programs = folder / ("Scripts" if os.name == "nt" else "bin")
        if not shutil.which("pip", path=programs):
            venv.create(folder, clear=True, with_pip=True)
        os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
        run("pip", "install", "-q", "--disable-pip-version-check", "-r", "release/requirements.txt")

    def compile(self, *words: str) -> None:
        """Runs cargo or maturin, on Linux with the linker for an old glibc."""
        linker = {
            f"CARGO_TARGET_{self.target.upper().replace('-', '_')}_LINKER": str(ZIG_LINKER),
            "LIDKA_ZIG_TARGET": f"{self.target.replace('-unknown', '')}.{GLIBC}",
        }
        options = ["--locked", "--release", "--target", self.target]
        options += ["--target-dir", str(self.build_folder)]
        run(*words, *options, **(linker if self.needs_zig else {}))

    def archive(self) -> None:
        """The command, with its completions and its manual."""
        strip = "profile.release.package.lidka-cli.strip=true"
        # Naming the wheel's package too keeps its features, so the library is compiled only once.
        packages = ["-p", "lidka-cli", "-p", "lidka-manual", "-p", "lidka-py"]
        self.compile("cargo", "build", "--bins", *packages, "--config", strip)
        programs = self.build_folder / self.target / "release"
        suffix, kind = (".exe", "zip") if self.is_for_windows else ("", "gztar")
        with packed(f"{self.name}-{self.target}", kind) as folder:
            shutil.copy(programs / f"lidka{suffix}", folder)
            run(programs / f"lidka-manual{suffix}", folder)
            shutil.copy(ROOT / "README.md", folder)
            shutil.copytree(ROOT / "docs", folder / "docs")
            write_third_party_licences(folder, self.dependencies("lidka-cli", self.target))

    def wheel(self) -> None:
        """The Python package, which has the command too."""
        old_linux = ["--compatibility", f"manylinux_{GLIBC.replace('.', '_')}"]
        # pyproject.toml takes every licence file of the root.
        write_third_party_licences(ROOT, self.dependencies("lidka-py", self.target))
        try:
            self.compile(
                "maturin", "build", "--out", str(DIST), *(old_linux if self.needs_zig else [])
            )
        finally:
            (ROOT / THIRD_PARTY_LICENCES).unlink()

    def source(self) -> None:
        """The Python package as source."""
        run("maturin", "sdist", "--out", DIST)

    def page(self) -> None:
        """The web page, as static files."""
        run("bash", "web/build")
        used = self.dependencies("lidka-wasm", "wasm32-unknown-unknown")
        for name in json.loads((ROOT / "web/package.json").read_bytes())["dependencies"]:
            folder = ROOT / "web/node_modules" / name
            package = json.loads((folder / "package.json").read_bytes())
            used[f"{name} {package['version']} ({package['license']})"] = folder
        with packed(f"{self.name}-page", "zip") as folder:
            shutil.copytree(ROOT / "web/dist", folder, dirs_exist_ok=True)
            write_third_party_licences(folder, used)

    def dependencies(self, package: str, target: str) -> dict[str, Path]:
        """The folders of other people's crates that are compiled into `package`, by their title."""
        options = ["--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--color=never"]
        tree = output("cargo", "tree", *options, "-p", package, "--target", target)
        used = {tuple(line.split()[:2]) for line in tree.splitlines()}
        return {
            f"{it['name']} {it['version']} ({it['license']})": Path(it["manifest_path"]).parent
            for it in self.crates
            if it["source"] and (it["name"], f"v{it['version']}") in used
        }


def write_third_party_licences(folder: Path, dependencies: dict[str, Path]) -> None:
    """Most licences ask for their text to go with every copy. Each text is written once."""
    users: dict[str, list[str]] = {}
    for title, source in sorted(dependencies.items()):
        starts = ("LICEN", "COPYING", "COPYRIGHT", "NOTICE")
        files = [it for it in source.iterdir() if it.name.upper().startswith(starts)]
        texts = [it.read_text("utf-8").strip() for it in sorted(files) if it.is_file()]
        for text in texts or ["These packages name their licence, and carry no text of it."]:
            users.setdefault(text, []).append(title)
    parts = ["Lidka contains Rust's standard library (MIT OR Apache-2.0) and the packages below."]
    parts += ["\n".join(["=" * 80, *titles, "=" * 80, "", text]) for text, titles in users.items()]
    (folder / THIRD_PARTY_LICENCES).write_text("\n\n".join(parts) + "\n", "utf-8")


@contextlib.contextmanager
def packed(name: str, kind: str) -> Iterator[Path]:
    """Gives a folder of this name with Lidka's licences, and then archives it in dist/."""
    with tempfile.TemporaryDirectory(dir=DIST) as scratch:
        folder = Path(scratch, name)
        folder.mkdir()
        for licence in LICENCES:
            shutil.copy(ROOT / licence, folder)
        yield folder
        archive = Path(shutil.make_archive(str(folder), kind, scratch, name))
        print("Built", archive.replace(DIST / archive.name))


PARTS = {
    part.__name__: part for part in (Release.archive, Release.wheel, Release.source, Release.page)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--tag", help="stop unless this is `v` and the version")
    arguments = parser.parse_args()
    try:
        release = Release()
        if arguments.tag and arguments.tag != release.name.replace("lidka-", "v"):
            sys.exit(f"error: the tag is {arguments.tag}, but Cargo.toml has {release.name}")
        release.install_tools()
        # What is left of another version must not be taken for a part of this one.
        shutil.rmtree(DIST, ignore_errors=True)
        DIST.mkdir()
        for name in arguments.only:
            PARTS[name](release)
    except subprocess.CalledProcessError as error:
        sys.exit(f"error: {Path(error.cmd[0]).name} failed with exit code {error.returncode}")
