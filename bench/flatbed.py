"""Runs the Flatbed binary, always as a whole process, and measures it."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from bench.model import ROOT, BenchError, Job, Source

BINARY = ROOT / "build" / "bin" / "flatbed"

_TIMINGS = "timings: "


def remove(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


@dataclass(frozen=True)
class Timing:
    seconds: float
    serial_share: float  # of the busy time, which only one thread can work on at a time


@dataclass(frozen=True)
class Command:
    words: tuple[object, ...]
    outputs: tuple[Path, ...] = ()  # removed before each run
    status: int = 0

    @staticmethod
    def of(job: Job, source: Source, target: Path, threads: int) -> "Command":
        action = {
            "copy": ("copy", source.path, target),
            "compact": ("copy", source.path, target, "--out", "encodings=compact"),
            "check": ("check", source.path),
        }[job]
        return Command((*action, "-d", source.definition, "--threads", threads), (target,))

    def time(self) -> Timing:
        seconds, done = self._run()
        for line in done.stderr.splitlines():
            if line.startswith(_TIMINGS):
                timings: dict[str, float] = json.loads(line.removeprefix(_TIMINGS))
                return Timing(seconds, timings["serial"] / timings["busy"] if timings["busy"] else 0.0)
        raise BenchError(f"flatbed printed no timings for {self.words}")

    def seconds(self) -> float:
        return self._run()[0]

    def peak_bytes(self) -> int:
        launcher = (sys.executable, "-I", "-S", str(Path(__file__).with_name("peak.py")))
        return int(self._run(launcher)[1].stdout.splitlines()[-1])

    def remove_outputs(self) -> None:
        for output in self.outputs:
            remove(output)

    def _run(self, launcher: tuple[str, ...] = ()) -> tuple[float, subprocess.CompletedProcess[str]]:
        arguments = [str(word) for word in (BINARY, *self.words)]
        environment = {**os.environ, "FLATBED_TIMINGS": "1"}
        self.remove_outputs()
        start = time.perf_counter()
        done = subprocess.run([*launcher, *arguments], capture_output=True, text=True, env=environment)
        seconds = time.perf_counter() - start
        if done.returncode != self.status:
            raise BenchError(f"`{' '.join(arguments)}` ended with status {done.returncode}:\n{done.stderr}")
        return seconds, done
