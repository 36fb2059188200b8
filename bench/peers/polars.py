"""Polars on its streaming engine."""

import codecs
from pathlib import Path

import polars as pl

from bench.model import Field, Source

_TYPES: dict[str, pl.DataType] = {
    "string": pl.String(),
    "integer": pl.Int64(),
    "float": pl.Float64(),
    "boolean": pl.Boolean(),
    "date": pl.Date(),
    "datetime": pl.Datetime("us"),
}
_ROW_GROUP_ROWS = 50_000
_RECODE_BYTES = 256 * 1024


class Engine:
    def __init__(self, threads: int) -> None:
        assert pl.thread_pool_size() == threads, "POLARS_MAX_THREADS must be set before the import"

    def copy(self, source: Source, target: Path) -> None:
        sink(scan(source), target)

    def check(self, source: Source) -> list[int]:
        return list(scan(source).null_count().collect(engine="streaming").row(0))


def sink(rows: pl.LazyFrame, target: Path | str, login: dict[str, str] | None = None) -> None:
    rows.sink_parquet(target, compression="snappy", row_group_size=_ROW_GROUP_ROWS, storage_options=login)


def scan(source: Source, url: str = "", login: dict[str, str] | None = None) -> pl.LazyFrame:
    layout = source.layout
    if layout.fixed:
        cells = pl.scan_lines(source.path).select(_cut(field, offset) for field, offset in layout.offsets())
        return cells.select(parse(field) for field in layout.fields)
    # The reader knows no patterns, and is several times slower at datetimes than `to_datetime`.
    late = [field for field in layout.fields if field.pattern or field.kind == "datetime"]
    return pl.scan_csv(
        url or (source.path if layout.encoding == "utf-8" else _recode(source)),
        storage_options=login,
        schema={field.name: pl.String if field in late else type_of(field) for field in layout.fields},
        quote_char='"' if layout.quoted else None,
    ).with_columns(parse(field) for field in late)


def _recode(source: Source) -> bytes:
    """Polars streams only UTF-8. `read_csv(encoding=...)` also recodes the file in memory, but slower."""
    with source.path.open("rb") as file:
        blocks = iter(lambda: file.read(_RECODE_BYTES), b"")
        return b"".join(text.encode() for text in codecs.iterdecode(blocks, source.layout.encoding))


def _cut(field: Field, offset: int) -> pl.Expr:
    cell = pl.col("line").str.slice(offset, field.length)
    if field.kind == "string":
        cell = cell.str.strip_chars_end(" ")
    elif field.blank_padded:
        cell = cell.str.strip_chars_start(" ")
    return (pl.when(cell != "").then(cell) if field.nulls else cell).alias(field.name)


def parse(field: Field) -> pl.Expr:
    text = pl.col(field.name)
    if field.kind in ("date", "datetime"):
        return text.str.strptime(type_of(field), field.strptime, cache=False)  # type: ignore[arg-type]
    return text.cast(type_of(field))


def type_of(field: Field) -> pl.DataType:
    return pl.Decimal(field.precision, field.scale) if field.kind == "decimal" else _TYPES[field.kind]
