"""Compares the built programs and packages with the listings beside this file.

Each listing is a sorted set of lines, and each line is one promise. So an addition only ever adds
lines, and a line that has gone is a broken promise.
"""

import argparse
import dataclasses
import importlib
import inspect
import json
import os
import re
import signal
import subprocess
import sys
import typing
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", FOLDER.parent / "target")).resolve()
LIDKA = str(TARGET / "debug" / "lidka")

# Between them, these give every field and every value of the fields in CHOICES.
JSON_SAMPLES = [
    ("info", "o!"),
    ("info", "x = 0, y = 0\n!"),
    ("identify", "2o$2o!"),
    ("identify", "3o!"),
    ("identify", "o!"),
    ("identify", "[[1,1],[1,0]]"),
    ("identify glider", ""),
    ("identify r-pentomino", ""),
    ("identify gosper-gun", ""),
    ("identify", "6bo$4bob2o$4bobo$4bo$2bo$obo!"),
    ("identify --rule /2/3", "3A$2.A!"),
    ("identify --rule /2/3", ".A$2A!"),
    ("identify --rule B12345678/S012345678", "o!"),
    ("identify acorn --max-generations 10", ""),
    ("identify acorn --rule B2/S --max-population 100", ""),
    ("objects r-pentomino -g 100", ""),
    ("find block gosper-gun", ""),
    ("search --soups 20 --seed a --max-generations 500", ""),
    ("search --from -", "x = 3, y = 1, rule = LifeHistory\n3A!"),
]
CHOICES = {"kind", "growth", "limit", "class"}
KEYED_BY_APGCODE = {"census", "emits", "names", "samples"}


def output(*command: str, text: str = "", **environment: str) -> str:
    return subprocess.check_output(
        command, input=text, text=True, cwd=FOLDER.parent, env=os.environ | environment
    )


def rust() -> Iterator[str]:
    # RUSTC_BOOTSTRAP invalidates what build scripts made, so this build has a folder of its own.
    folder = TARGET / "api"
    build = ["cargo", "rustdoc", "--locked", "-q", "-p", "lidka", "--target-dir", str(folder)]
    output(*build, "--", "-Zunstable-options", "--output-format=json", RUSTC_BOOTSTRAP="1")
    lister = ["cargo", "run", "--locked", "-q", "-p", "lidka-api"]
    is_in_trait_impl = False
    for line in output(*lister, str(folder / "doc" / "lidka.json")).splitlines():
        # The standard library's private paths and marker traits vary with the compiler.
        line = re.sub(r"\b(?:core|alloc|std)::(?:[a-z_]\w*::)*", short_path, line)
        if line.startswith(("impl", "unsafe impl")):
            is_in_trait_impl = " for " in line
            # To lack a trait is no promise.
            if is_in_trait_impl and not re.search(r"!|\b(Freeze|UnsafeUnpin|Structural\w+) ", line):
                yield line
        elif not (
            is_in_trait_impl and re.match(r"pub fn (?!lidka::([a-z_]+::)?[a-z_]+[(<])", line)
        ):
            yield line


def short_path(path: re.Match[str]) -> str:
    return "io::" if "::io::" in path[0] else ""


def flags(program: str, *words: str) -> Iterator[str]:
    name = " ".join([program, *words])
    text = output(str(TARGET / "debug" / program), *words, "--help")
    if words:
        # This has what is required, and the order of the positional arguments.
        yield re.findall(r"^Usage: (.*)", text, re.M)[0].replace(" [OPTIONS]", "")
    for table in re.findall(r"^Commands:\n(.*?)\n\n", text, re.M | re.S):
        for command in re.findall(r"^  (?!help )(\S+)", table, re.M):
            yield from flags(program, *words, command)
    entry = r"^ {2,6}(?:(-\w), )?(--[\w-]+|[<\[]\w+[>\]])( <\S+>)?(.*(?:\n+ {8,}.*)*)"
    for short, flag, value, about in re.findall(entry, text, re.M):
        yield f"{name} {flag}{' VALUE' if value else ''}"
        if short:
            yield f"{name} {flag}: also {short}"
        for default in re.findall(r"\[default: (\S+)\]", about):
            yield f"{name} {flag}: default {default}"
        for choices in re.findall(r"\[possible values: (.*?)\]", about):
            yield from (f"{name} {flag}: takes {choice}" for choice in choices.split(", "))


def fields(path: str, value: Any) -> Iterator[str]:
    kinds = {dict: "object", list: "array", str: "string", int: "integer", type(None): "null"}
    yield f"{path}: {kinds.get(type(value), type(value).__name__)}"
    name = path.rpartition(".")[2]
    if isinstance(value, dict):
        for key, item in value.items():
            yield from fields(f"{path}.{'APGCODE' if name in KEYED_BY_APGCODE else key}", item)
    elif isinstance(value, list):
        for item in value:
            yield from fields(f"{path}[]", item)
    elif name in CHOICES:
        yield f'{path}: "{value}"'


def exit_code(arguments: str, text: str = "") -> int:
    command = [LIDKA, *arguments.split()]
    return subprocess.run(command, input=text, text=True, capture_output=True).returncode


def exit_code_after(number: signal.Signals) -> int:
    # Under nohup, the command would ignore this too.
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with subprocess.Popen([LIDKA, "run"], stdin=subprocess.PIPE) as process:
        assert process.stdin
        # More than a pipe holds, so the command is under way once this returns.
        process.stdin.write(b"x = 1, y = 1\n" + b"b" * 2**21)
        process.stdin.flush()
        process.send_signal(number)
        return process.wait(60)


def results() -> Iterator[str]:
    for arguments, text in JSON_SAMPLES:
        words = arguments.split()
        yield from fields(
            f"json {words[0]}", json.loads(output(LIDKA, *words, "--json", text=text))
        )
    yield "csv info: " + output(LIDKA, "info", "glider", "-g", "1", "--csv").splitlines()[0]
    yield f"exit {exit_code('run glider')}: done"
    yield f"exit {exit_code('run', 'x = 1, y = 1, rule = B9')}: bad input"
    yield f"exit {exit_code('run absent/file.rle')}: a file cannot be read"
    yield f"exit {exit_code('run glider -o absent/file.rle')}: a file cannot be written"
    yield f"exit {exit_code('run --no-such-flag')}: wrong usage"
    yield f"exit {exit_code('soup 9999x9999 --memory 1k')}: the memory limit"
    yield f"exit {exit_code('run gosper-gun -g 2^40 --to json')}: a limit on size"
    yield f"exit {exit_code_after(signal.SIGINT)}: interrupted"
    yield f"exit {exit_code_after(signal.SIGTERM)}: SIGTERM"
    yield f"exit {exit_code_after(signal.SIGHUP)}: SIGHUP"


def choices(annotation: object) -> list[str]:
    literals = re.findall(r"Literal\[(.*?)\]", str(annotation))
    return [choice.strip("'\"") for literal in literals for choice in literal.split(", ")]


def arguments(name: str, function: Callable[..., Any]) -> Iterator[str]:
    every = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    yield f"{name}({', '.join(each.name for each in every if each.default is each.empty)})"
    for place, each in enumerate(every, 1):
        how = "by keyword" if each.kind is each.KEYWORD_ONLY else f"argument {place}"
        default = "" if each.default is each.empty else f", default {each.default!r}"
        yield f"{name} {each.name}: {how}{default}"
        yield from (f"{name} {each.name}: takes {choice}" for choice in choices(each.annotation))


def members(name: str, kind: Any) -> Iterator[str]:
    yield f"{name}: class"
    if dataclasses.is_dataclass(kind):
        for field, annotation in typing.get_type_hints(kind).items():
            if not field.startswith("_"):
                yield f"{name}.{field}: attribute"
                yield from (f"{name}.{field}: may be {choice}" for choice in choices(annotation))
    elif issubclass(kind, tuple):
        yield f"{name}: tuple of {', '.join(typing.get_type_hints(kind))}"
    else:
        for member, value in vars(kind).items():
            if isinstance(value, property) and not member.startswith("_"):
                yield f"{name}.{member}: attribute"
            elif not member.startswith("_"):
                yield from arguments(f"{name}.{member}", getattr(kind, member))
            elif member.endswith("_") and inspect.isfunction(value) and member != "__annotate__":
                yield f"{name}.{member}: special method"


def python() -> Iterator[str]:
    package = importlib.import_module("lidka")
    yield f"lidka.__version__: {type(package.__version__).__name__}"
    for name in package.__all__:
        value = getattr(package, name)
        yield from (members if inspect.isclass(value) else arguments)(f"lidka.{name}", value)
    restore = package.load("glider").__reduce__()[0]
    yield from arguments(f"pickle {restore.__module__}.{restore.__name__}", restore)


LISTINGS: dict[str, Callable[[], Iterator[str]]] = {
    "rust": rust,
    "lidka": lambda: flags("lidka"),
    "lidka-mpi": lambda: flags("lidka-mpi"),
    "results": results,
    "python": python,
}


def check(name: str, may_record: bool) -> bool:
    path = FOLDER / f"{name}.txt"
    listed, found = set(path.read_text().splitlines()), set(LISTINGS[name]())
    gone, new = sorted(listed - found), sorted(found - listed)
    for mark, lines in ("-", gone), ("+", new):
        for line in lines:
            print(mark, line)
    if gone:
        print(f"api/{path.name}: the entries marked - are gone or changed. Bring them back.")
    elif new and not may_record:
        print(f"api/{path.name}: to promise those marked + for good, run again with API_RECORD=1.")
    else:
        if new:
            path.write_text("".join(f"{line}\n" for line in sorted(found)))
        print(f"api/{path.name}: all {len(found)} entries hold.")
        return True
    return False


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("listing", nargs="+", choices=LISTINGS)
    may_record = os.environ.get("API_RECORD") == "1"
    verdicts = [check(name, may_record) for name in parser.parse_args().listing]
    sys.exit(0 if all(verdicts) else 1)
