"""Folders that Flatbed has written, as the source of replication."""

import json
import re
from pathlib import Path

import pytest

from replication import Published, assert_same, from_files, to_files

ODD_VALUES = {
    "numeric": ["NaN", "-Infinity", "1" * 60 + ".500", "0.000"],
    "numeric(6,2)": ["NaN", "-0.50", "1234"],
    "float8": ["NaN", "-Infinity", "1e-320", "0.1"],
    "float4": ["Infinity", "0.1", "1e-45", "3.4028235e38"],
    "int8": ["-9223372036854775808", "0"],
    "boolean": ["t", "f"],
    "date": ["infinity", "0045-02-29 BC", "5874897-12-31", "2024-02-29"],
    "time": ["24:00:00", "00:00:00.000001", "10:00:00.5"],
    "timestamp": ["-infinity", "0044-03-15 12:00:00.5 BC", "294276-12-31 23:59:59"],
    "timestamptz(3)": ["0044-03-15 12:00:00+00 BC", "2024-01-01 00:00:00.12+02"],
    "bytea": ["", r"\x00ff"],
    "text": ["", "007", ' a,"b"\r\n\\', "null"],
    "json": ['{ "a": 1.0,  "a": [] }', "null", '"s"', "1e2"],
    "char(3)": ["é", ""],
}
BEYOND_PARQUET = re.compile(r"infinity| BC|^24:|^\d{5,}-")
FORMATS = {
    "csv": {},
    "bare": {"header": False, "delimiter": "|", "null_values": ["NULL"], "escape": "\\"},
    "json": {"format": "json"},
    "parquet": {"format": "parquet"},
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_value_comes_back_unchanged(source, postgresql, name):
    columns = ", ".join(f"c{index} {kind}" for index, kind in enumerate(ODD_VALUES))
    source.sql(f"""create table odd ({columns}); alter table odd replica identity full;
                   create table one (v text); alter table one replica identity full;
                   create table names (" " int primary key, a text, "A" text, "b:INT4\n" text)""")

    def insert(key):
        for row in range(5):
            values = [each[row] if row < len(each) else None for each in ODD_VALUES.values()]
            if name == "parquet":
                values = [None if BEYOND_PARQUET.search(value or "") else value for value in values]
                values[1] = None if values[1] == "NaN" else values[1]
            source.sql(f"insert into odd values ({', '.join(['%s'] * len(values))})", *values)
        source.sql("insert into one values ('sep=;'), (null), (''), (null), ('v')")
        source.sql("insert into names values (%s, 'a', 'b', 'c')", key)

    out, back = to_files(source, **FORMATS[name]), from_files(postgresql)
    for key in (1, 2):
        insert(key)
        out.run()
        back.run()
        assert_same(source, postgresql, "odd", "one", "names")


@pytest.mark.parametrize("name", FORMATS)
def test_a_value_that_was_not_sent_stays(source, sqlite, name):
    source.sql("""create table t (id int primary key, large text, note text);
                  alter table t alter large set storage external;
                  insert into t values (1, repeat('x', 10000), 'a'), (2, repeat('y', 10000), 'b')""")
    out = to_files(source, **FORMATS[name])
    out.run()
    source.sql("update t set note = null where id = 1; update t set id = 3 where id = 2")
    out.run()
    from_files(sqlite).run()
    assert_same(source, sqlite, "t")


def test_a_missing_file_is_named_and_applied_ones_are_not_needed(source, sqlite):
    source.sql("create table t (id int primary key)")
    out, back = to_files(source), from_files(sqlite)
    out.run()
    back.run()
    for id in (1, 2, 3):
        source.sql("insert into t values (%s)", id)
        out.run()
    table = Published("t")
    second = table.change_files[1]
    kept = {path: path.read_bytes() for path in table.change_folder.glob(f"{second.stem}.*")}
    for path in [*kept, *table.folder.iterdir()]:
        path.unlink()
    assert f"{second.stem} is missing" in back.run(status=1).stderr
    assert sqlite.rows("t") == [(1,)]
    for path, data in kept.items():
        path.write_bytes(data)
    back.run()
    assert_same(source, sqlite, "t")


@pytest.mark.parametrize("kind", ["load", "transaction"])
def test_what_was_cut_into_several_files_waits_until_it_is_whole(source, sqlite, kind):
    fill = "insert into t select n, repeat('x', 100) from generate_series(1, 5000) n"
    source.sql("create table t (id int primary key, v text)")
    out, back = to_files(source, max_file_size=100_000, change_file_size=100_000), from_files(sqlite)
    if kind == "transaction":
        out.run()
    source.sql(fill)
    out.run()
    files = Published("t").load_files if kind == "load" else Published("t").change_files
    assert len(files) > 1
    last = [files[-1].path, files[-1].path.with_suffix(".dfm")]
    for path in last:
        path.rename(path.name)
    assert f"the rest of its {kind}" in back.run().stderr
    assert not sqlite.has("t") or sqlite.rows("t") == []
    for path in last:
        Path(path.name).rename(path)
    back.run()
    assert_same(source, sqlite, "t")


def test_plain_rows_are_inserts_and_a_later_format_is_refused(source, sqlite):
    source.sql("create table t (id int primary key); insert into t values (1)")
    out, back = to_files(source, changes="apply"), from_files(sqlite)
    out.run()
    for id in (2, 3):
        source.sql("insert into t values (%s)", id)
        out.run()
    last = Published("t", change_suffix="").change_files[-1]
    later = last.dfm | {"customInfo": {"flatbedFormat": 2}}
    last.path.with_suffix(".dfm").write_text(json.dumps(later))
    assert "later version" in back.run(status=1).stderr
    assert sqlite.rows("t") == [(1,), (2,)]
