"""Race Flatbed against Polars, DuckDB and PyArrow, and print the results as Markdown."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from bench import flatbed, formats, memory, report, shapes
from bench.console import Console
from bench.databases_in import DatabasesIn
from bench.databases_out import DatabasesOut
from bench.features import Comparison, Features
from bench.feeds import Feeds
from bench.inputs import MB, SMALL_SIZE, provide
from bench.model import JOBS, BenchError, Job
from bench.race import Race, Result
from bench.replication import Replication
from bench.stores import Stores

_TMPFS = Path("/dev/shm")
_WARM_UP_SIZE = 1 * MB
_FEATURES, _FORMATS, _MEMORY = "features", "formats", "memory"
# Each is made of the size, the folders, the threads and the runs, and its `measure` yields comparisons.
_LOADS: dict[str, Callable[[int, Path, Path, int, int], "_Load"]] = {
    "databases-in": DatabasesIn,
    "databases-out": DatabasesOut,
    "feeds": Feeds,
    "replication": Replication,
    "stores": Stores,
    "console": Console,
}
_PAIRS = [f"{given}-{wanted}" for given, wanted in formats.JOBS]
_MEMORY_PERCENTS = (30, 300)  # of --size


class _Load(Protocol):
    def measure(self) -> Iterator[Comparison]: ...


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _some_of(choices: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = text.split(",")
        if unknown := [name for name in names if name not in choices]:
            raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(choices)}")
        return [choice for choice in choices if choice in names]

    return parse


def _options(cpus: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    sections = [*(shape.name for shape in shapes.ALL), _FEATURES, _FORMATS, *_LOADS, _MEMORY]
    for flag, choices in (("--only", sections), ("--jobs", JOBS), ("--pairs", _PAIRS)):
        add(flag, type=_some_of(choices), default=choices, metavar="NAME,...", help=", ".join(choices))
    add("--size", type=_positive, default=1000, metavar="MB", help="of each input (default: %(default)s)")
    add("--runs", type=_positive, default=5, metavar="N", help="timed rounds (default: %(default)s)")
    add("--threads", type=_positive, default=cpus, metavar="N", help="for everyone (default: %(default)s)")
    add(
        "--folder", type=Path, metavar="DIR", help="keep and reuse inputs here (default: temporary, on tmpfs)"
    )
    return parser.parse_args()


def _races(options: argparse.Namespace, folder: Path, scratch: Path) -> Iterator[Result]:
    for shape in shapes.ALL:
        groups: list[list[Job]] = [["copy", "compact"], ["check"]] if shape in shapes.MAIN else [["copy"]]
        groups = [chosen for group in groups if (chosen := [job for job in group if job in options.jobs])]
        if shape.name not in options.only or not groups:
            continue
        _progress(f"{shape.name}: preparing the input")
        small = shape is shapes.SMALL
        source = provide(shape, SMALL_SIZE if small else options.size * MB, folder)
        warm_up = None if small else provide(shape, _WARM_UP_SIZE, scratch)
        race = Race(shape.name, source, warm_up, scratch, options.threads, options.runs)
        for jobs in groups:
            _progress(f"{shape.name}: {', '.join(jobs)}")
            yield from race.run(jobs)
        if folder == scratch:
            source.path.unlink()


def _peaks(options: argparse.Namespace, scratch: Path) -> Iterator[memory.Peak]:
    for shape in [shape for shape in shapes.MAIN if shape.name in options.only] or shapes.MAIN:
        for percent in _MEMORY_PERCENTS:
            size = options.size * MB * percent // 100
            _progress(f"{shape.name}: memory at {size / MB:g} MB")
            yield memory.measure(shape, size, options.jobs, scratch)


def _progress(message: str) -> None:
    print(message, file=sys.stderr)


def main() -> None:
    cpus = sorted(os.sched_getaffinity(0))
    options = _options(len(cpus))
    if not flatbed.BINARY.exists():
        raise BenchError(f"{flatbed.BINARY} is missing: run ./dev build")
    # Children inherit this, so nobody gains from background threads beyond the count.
    os.sched_setaffinity(0, cpus[: options.threads])
    folder = options.folder and options.folder.resolve()
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="flatbed-bench-", dir=folder or _TMPFS) as name:
        scratch = Path(name)
        results = list(_races(options, folder or scratch, scratch))
        features = Features(options.size * MB, folder or scratch, scratch, options.threads, options.runs)
        comparisons = list(features.measure()) if _FEATURES in options.only else []
        others = formats.Formats(options.size * MB, folder or scratch, scratch, options.threads, options.runs)
        pairs = list(others.measure(options.pairs)) if _FORMATS in options.only else []
        given = (options.size * MB, folder or scratch, scratch, options.threads, options.runs)
        loads = [
            each for name, kind in _LOADS.items() if name in options.only for each in kind(*given).measure()
        ]
        os.sched_setaffinity(0, cpus)
        peaks = list(_peaks(options, scratch)) if _MEMORY in options.only else []
    setting = report.setting(options.size * MB, options.threads, options.runs)
    print(setting, *report.sections(results, comparisons, pairs, loads, peaks), sep="\n\n")


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
