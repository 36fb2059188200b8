"""The results as Markdown."""

import platform
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

from bench import memory, peers, shapes, targets
from bench.features import Comparison
from bench.inputs import KB, MB, SMALL_SIZE
from bench.race import Result, Score, fastest

_MIB = 1 << 20


def setting(size: int, threads: int, runs: int) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    versions = ", ".join(f"{name} {version(name)}" for name in (*peers.NAMES, "fastavro", "deltalake"))
    return (
        f"{model[1] if model else platform.machine()}; threads: {threads}; inputs: {size // MB} MB; "
        f"runs: {runs}. {versions}, on Python {platform.python_version()}."
    )


def sections(
    results: Sequence[Result],
    comparisons: Sequence[Comparison],
    pairs: Sequence[Comparison],
    loads: Sequence[Comparison],
    peaks: Sequence[memory.Peak],
) -> Iterator[str]:
    if results:
        yield from _speed(results)
    if copies := [result for result in results if result.flatbed.size]:
        yield from _size(copies)
    if comparisons:
        yield from _features(comparisons)
    if pairs:
        yield from _leads("Other formats", pairs)
    if loads:
        yield from _leads("Databases, feeds, stores and the console", loads)
    if peaks:
        yield from _memory(peaks)


def _speed(results: Sequence[Result]) -> Iterator[str]:
    def row(result: Result) -> list[str]:
        ratio = result.peers[fastest(result.peers)].seconds / result.flatbed.seconds
        times = [f"{score.seconds:.3f}" if score else "not able" for score in _scores(result)]
        verdicts = _verdicts(ratio, targets.speed(result.shape, result.job))
        return [
            result.shape,
            result.job,
            *times,
            f"**{ratio:.2f}x**",
            *verdicts,
            f"{result.serial_share:.1%}",
        ]

    yield "## Speed"
    yield (
        "Median seconds, and the fastest peer's time over Flatbed's. Flatbed is timed as a whole process, "
        "each peer inside a warm one. Serial is the share of Flatbed's busy time that cannot overlap."
    )
    yield _table(
        ["Shape", "Job", "Flatbed", *peers.NAMES, "Ratio", "Required", "Goal", "Serial"], map(row, results)
    )
    notes = [f"- `{r.shape}`, {name}: {reason}." for r in results for name, reason in r.unable.items()]
    if any(result.shape == shapes.SMALL.name for result in results):
        notes.append(
            f"- `small` is {SMALL_SIZE // KB} KB, and each peer's time is a whole fresh Python process."
        )
    if notes:
        yield "\n".join(notes)


def _size(results: Sequence[Result]) -> Iterator[str]:
    def row(result: Result) -> list[str]:
        ratio = result.flatbed.size / min(score.size for score in result.peers.values())
        sizes = [f"{score.size / MB:.4g}" if score else "not able" for score in _scores(result)]
        verdicts = _verdicts(ratio, targets.size(result.shape, result.job))
        return [result.shape, result.job, *sizes, f"**{ratio:.3f}x**", *verdicts]

    yield "## Parquet size"
    yield "MB, and Flatbed's size over the smallest peer's. Its values equal the fastest peer's."
    yield _table(["Shape", "Job", "Flatbed", *peers.NAMES, "Ratio", "Required", "Goal"], map(row, results))


def _features(comparisons: Sequence[Comparison]) -> Iterator[str]:
    def row(each: Comparison) -> list[str]:
        times = [f"{each.seconds:.3f}", f"{each.other_seconds:.3f}", f"**{each.ratio:.2f}x**"]
        return [each.what, each.against, *times, _verdicts(each.ratio, each.target)[0]]

    yield "## Inference, rules and bad rows"
    yield "Median seconds. The ratio is the lead over DuckDB, and otherwise the time over the other's."
    yield _table(["Job", "Against", "Seconds", "The other", "Ratio", "Required"], map(row, comparisons))
    for each in comparisons:
        if each.peak_bytes:
            mib = each.peak_bytes / _MIB
            yield f"Peak memory of {each.what}: {mib:.0f} MiB ({_verdicts(mib, targets.MEMORY)[0]})."


def _leads(title: str, pairs: Sequence[Comparison]) -> Iterator[str]:
    def row(each: Comparison) -> list[str]:
        times = [f"{each.seconds:.3f}", f"{each.other_seconds:.3f}", f"**{each.ratio:.2f}x**"]
        peak = f"{each.peak_bytes / _MIB:.0f}" if each.peak_bytes else ""
        return [each.what, each.against, *times, *_verdicts(each.ratio, each.target), peak]

    yield f"## {title}"
    yield "Median seconds, the lead over the fastest peer, and Flatbed's peak memory."
    header = ["Job", "Fastest peer", "Flatbed", "The peer", "Lead", "Required", "Goal", "MiB"]
    yield _table(header, map(row, pairs))


def _memory(peaks: Sequence[memory.Peak]) -> Iterator[str]:
    def row(peak: memory.Peak) -> list[str]:
        mib = [size / _MIB for size in peak.by_job.values()]
        cells = [f"{value:.0f}" for value in mib]
        return [peak.shape, f"{peak.input_size // MB} MB", *cells, *_verdicts(max(mib), targets.MEMORY)]

    yield "## Peak memory"
    yield f"Flatbed's largest resident set in MiB, on {memory.THREADS} threads."
    yield _table(["Shape", "Input", *peaks[0].by_job, "Required", "Goal"], map(row, peaks))


def _scores(result: Result) -> list[Score | None]:
    return [result.flatbed, *(result.peers.get(name) for name in peers.NAMES)]


def _verdicts(value: float, target: targets.Target | None) -> list[str]:
    if not target:
        return ["", ""]
    bars = (target.required, target.goal)
    return [
        f"{bar:g}{target.unit} {'met' if target.met(value, bar) else 'missed'}" if bar else "" for bar in bars
    ]


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    """Two columns of labels, then figures aligned to the right."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * (width - 1) + ("-" if i < 2 else ":") for i, width in enumerate(widths)])
    template = " | ".join(f"{{:{'<' if i < 2 else '>'}{width}}}" for i, width in enumerate(widths))
    return "\n".join(f"| {template.format(*line)} |" for line in lines)
