"""Runs clang-tidy over every source of a build folder: python tools/tidy.py BUILD_FOLDER [REGEX].

Sources that are compiled in a group are checked in that group. Some checks and warnings look only at the main
file, so the group's texts are joined into one, and each finding is traced back to its own file and line.
REGEX chooses the groups that hold a matching path.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# readability-duplicate-include forgets the includes that it has seen when a macro changes.
SEPARATOR = "#undef FLATBED_NEXT_SOURCE\n"


@dataclass
class Unit:
    file: Path
    sources: list[Path]
    flags: list[str]
    directory: str


def unit_of(command: dict[str, str]) -> Unit:
    file, words = Path(command["file"]), shlex.split(command["command"])
    sources = [file]
    if file.parent.name == "Unity":
        sources = [Path(path) for path in re.findall(r'#include "(.*)"', file.read_text())]
    return Unit(file, sources, words[1 : words.index("-o")], command["directory"])


def passes(unit: Unit) -> bool:
    file, origins = unit.sources[0], []
    if len(unit.sources) > 1:
        file, texts = unit.file.with_suffix(".joined.cc"), []
        for source in unit.sources:
            texts.append(source.read_text() + SEPARATOR)
            origins += [f"{source}:{line + 1}:" for line in range(texts[-1].count("\n"))]
        file.write_text("".join(texts))
    done = subprocess.run(
        ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", file, "--", *unit.flags],
        cwd=unit.directory,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    said = done.stdout
    if origins:
        said = re.sub(rf"{re.escape(str(file))}:(\d+):", lambda at: origins[int(at[1]) - 1], said)
    print(re.sub(r"(?m)^\d+ warnings? generated\.\n", "", said), end="", flush=True)
    return done.returncode == 0


def main(folder: str, pattern: str = "") -> int:
    commands = json.loads(Path(folder, "compile_commands.json").read_text())
    units = [unit_of(command) for command in commands if "cmake_pch" not in command["file"]]
    built = {source.resolve() for unit in units for source in unit.sources}
    if unbuilt := {*ROOT.glob("src/**/*.cc"), *ROOT.glob("tests/**/*.cc")} - built:
        sys.exit(f"tidy: no target builds {', '.join(map(str, sorted(unbuilt)))}")
    units = [unit for unit in units if any(re.search(pattern, str(source)) for source in unit.sources)]
    units.sort(key=lambda unit: len(unit.sources), reverse=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(passes, units))) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
