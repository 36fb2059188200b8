"""PyArrow's streaming CSV reader. It and the writer use one thread each, so the stages are overlapped."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, fs, parquet

from bench.model import Field, Layout, Source
from bench.overlap import overlapped

_TYPES = {
    "string": pa.string(),
    "integer": pa.int64(),
    "float": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "datetime": pa.timestamp("us"),
}
_CHECK_BLOCK_BYTES = 1 << 20
_COPY_BLOCK_BYTES = 8 << 20  # each block becomes a row group


class Engine:
    def __init__(self, threads: int, store: fs.FileSystem | None = None) -> None:
        pa.set_cpu_count(threads)
        self._store = store
        self._threads = threads

    def copy(self, source: Source, target: Path) -> None:
        fields = source.layout.fields
        with parquet.ParquetWriter(
            str(target),
            pa.schema((field.name, type_of(field)) for field in fields),
            filesystem=self._store,
            compression="snappy",
            use_dictionary=[field.name for field in fields if field.kind in ("string", "date")],
            store_decimal_as_integer=True,
        ) as writer:
            deque(overlapped(writer.write_batch, self.batches(source, _COPY_BLOCK_BYTES), 1), maxlen=0)

    def check(self, source: Source) -> list[int]:
        batches = self.batches(source, _CHECK_BLOCK_BYTES)
        counts = ([column.null_count for column in batch.columns] for batch in batches)
        return [sum(column) for column in zip(*counts, strict=True)]

    def batches(self, source: Source, block_bytes: int) -> Iterator[pa.RecordBatch]:
        file = self._store.open_input_stream(str(source.path)) if self._store else source.path
        return overlapped(
            partial(_typed, source.layout), _open(file, source.layout, block_bytes), self._threads
        )


def _open(file: Path | pa.NativeFile, layout: Layout, block_bytes: int) -> csv.CSVStreamingReader:
    # Patterned dates are parsed later, on the other threads.
    types = {field.name: pa.string() if field.pattern else type_of(field) for field in layout.fields}
    return csv.open_csv(
        file,
        csv.ReadOptions(
            block_size=block_bytes, encoding=layout.encoding, column_names=["line"] if layout.fixed else None
        ),
        csv.ParseOptions(quote_char='"' if layout.quoted else False, newlines_in_values=layout.quoted),
        csv.ConvertOptions(
            column_types={"line": pa.string()} if layout.fixed else types,
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )


def _typed(layout: Layout, batch: pa.RecordBatch) -> pa.RecordBatch:
    cells = [_cut(batch["line"], *place) for place in layout.offsets()] if layout.fixed else batch.columns
    return pa.record_batch({f.name: _parse(cell, f) for f, cell in zip(layout.fields, cells, strict=True)})


def _cut(lines: pa.Array, field: Field, offset: int) -> pa.Array:
    cell = pc.binary_slice(lines.view(pa.binary()), offset, offset + field.length).view(pa.string())
    if field.kind == "string":
        cell = pc.ascii_rtrim_whitespace(cell)
    elif field.blank_padded:
        cell = pc.ascii_ltrim_whitespace(cell)
    return pc.if_else(pc.equal(cell, ""), None, cell) if field.nulls else cell


def _parse(cell: pa.Array, field: Field) -> pa.Array:
    if not field.pattern:
        return cell.cast(type_of(field))
    distinct = cell.dictionary_encode()  # strptime is slow, and dates repeat
    return pc.strptime(distinct.dictionary, field.strptime, "s").cast(type_of(field)).take(distinct.indices)


def type_of(field: Field) -> pa.DataType:
    return pa.decimal128(field.precision, field.scale) if field.kind == "decimal" else _TYPES[field.kind]
