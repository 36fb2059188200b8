"""The files that replication writes: their names, formats, metadata and ownership."""

import json
import math
import resource
import shutil
import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from harness import MIB, ROOT, command, wait_until, write
from test_replicate_crashes import own_databases

from replication import Published, assert_same, from_files, to_files

BOOKS = """create table books (book_id int primary key, title varchar(40),
                               price numeric(5,2), is_hardcover bool);
           insert into books values (123, 'Angels', 6.99, false), (456, 'The Fallen', 6.49, true)"""
NUMBERS = "create table t (id int primary key, v text); insert into t values (1, 'a')"


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def time_of(file):
    return datetime.strptime(file.stem, "%Y%m%d-%H%M%S%f").replace(tzinfo=UTC)


def test_json_has_the_spacing_of_the_reference_page(source):
    source.sql(BOOKS)
    source.sql("create table odd (id int primary key, f float8, n numeric, s text, d date)")
    source.sql(
        "insert into odd values (1, 'NaN', '-Infinity', e'\"\\n', 'infinity'), (2, 1e300, null, '', null)"
    )
    to_files(source, format="json").run()
    assert names("out/public.books") == ["LOAD00000001.dfm", "LOAD00000001.json"]
    assert Published("books").load_files[0].text == (
        '{ "book_id": 123, "title": "Angels", "price": 6.99, "is_hardcover": false }\n'
        '{ "book_id": 456, "title": "The Fallen", "price": 6.49, "is_hardcover": true }\n'
    )
    assert Published("odd").load_files[0].text == (
        '{ "id": 1, "f": "NaN", "n": "-Infinity", "s": "\\"\\n", "d": "infinity" }\n'
        '{ "id": 2, "f": 1e+300, "n": null, "s": "", "d": null }\n'
    )


DIALECTS = {
    "default": ({}, b'id,s,b,at\n1,"a,""\xc3\xa9",true,10:00:00.5\n2,"",false,10:00:00\n3,,,\n'),
    "hex": (
        {"delimiter": "0x1F1E", "row_delimiter": "0x02", "header": False, "null_values": ["NULL"]},
        b'1\x1f\x1e"a,""\xc3\xa9"\x1f\x1etrue\x1f\x1e10:00:00.5\x022\x1f\x1e""\x1f\x1efalse\x1f\x1e10:00:00\x02'
        b"3\x1f\x1eNULL\x1f\x1eNULL\x1f\x1eNULL\x02",
    ),
    "escape": (
        {"escape": "\\", "encoding": "latin1", "row_delimiter": "crlf", "header_types": True},
        b'id:INT4,s:STRING(9),b:BOOLEAN,at:TIME\r\n1,"a,\\"\xe9",true,10:00:00.5\r\n2,"",false,10:00:00\r\n3,,,\r\n',
    ),
    "spellings": (
        {"quote_values": "all", "quote": "'", "boolean_words": ["Y", "N"], "second_fractions": "padded"},
        b"id,s,b,at\n'1','a,\"\xc3\xa9','Y','10:00:00.500'\n'2','','N','10:00:00.000'\n'3',,,\n",
    ),
    "types": (
        {"header": False, "header_types": True, "quote_values": "strings", "delimiter": "|"},
        b'INT4|STRING(9)|BOOLEAN|TIME\n1|"a,""\xc3\xa9"|true|10:00:00.5\n2|""|false|10:00:00\n3|||\n',
    ),
}


@pytest.mark.parametrize("dialect", list(DIALECTS))
def test_a_dialect_is_the_same_in_load_and_change_files(source, dialect):
    keys, expected = DIALECTS[dialect]
    rows = """values (1, 'a,"é', true, '10:00:00.5'), (2, '', false, '10:00'), (3, null, null, null)"""
    source.sql("create table t (id int primary key, s varchar(9), b bool, at time(3))")
    source.sql(f"create table u (like t including all); insert into t {rows}")
    feed = to_files(source, changes="apply", **keys)
    feed.run()
    source.sql(f"insert into u {rows}")
    feed.run()
    assert Published("t").load_files[0].path.read_bytes() == expected
    assert [file.path.read_bytes() for file in Published("u", change_suffix="").change_files] == [expected]


@pytest.mark.parametrize(
    "keys",
    [
        DIALECTS["hex"][0] | {"mask_order": "number", "change_suffix": "", "compression": "gzip"},
        DIALECTS["types"][0] | {"encoding": "utf-16", "boolean_words": ["Y", "N"], "before_images": True},
        {"format": "json", "compression": "gzip", "header_prefix": "h_", "load_counter": "decimal"},
        {"format": "parquet", "compression": "zstd"},
    ],
    ids=["hex", "utf-16", "json", "parquet"],
)
def test_the_metadata_is_all_that_a_reader_needs(source, sqlite, keys):
    source.sql("create table t (id int primary key, s text, b bool, x bytea)")
    source.sql("insert into t select i, 'NULL', i > 1, '' from generate_series(1, 12) i")
    source.sql(
        "create table u (a int, b text); alter table u replica identity full; insert into u values (null)"
    )
    feed = to_files(source, max_file_rows=1, **keys)
    feed.run()
    source.sql("update t set id = 20, s = e'é\\n' where id = 1; update t set x = null, s = '' where id = 2")
    source.sql(
        "delete from t where id = 3; insert into u values (null), (1); update u set b = '' where a = 1"
    )
    feed.run()
    from_files(sqlite, change_suffix=keys.get("change_suffix", "__ct")).run()
    assert_same(source, sqlite, "t", "u")


def test_parquet_has_real_types(source):
    columns = {
        "int2": ("-3", "int16", -3),
        "int4": ("4", "int32", 4),
        "int8": ("9223372036854775807", "int64", 2**63 - 1),
        "real": ("1.5", "float", 1.5),
        "float8": ("-Infinity", "double", -math.inf),
        "numeric(5,2)": ("-1.5", "decimal128(5, 2)", Decimal("-1.50")),
        "numeric(38,1)": ("9" * 37, "decimal128(38, 1)", Decimal("9" * 37)),
        "numeric(39,0)": ("1", "string", "1"),
        "numeric": ("NaN", "string", "NaN"),
        "bool": ("t", "bool", True),
        "bytea": ("", "binary", b""),
        "date": ("2027-03-09", "date32[day]", date(2027, 3, 9)),
        "time": ("14:05:07.5", "time64[us]", time(14, 5, 7, 500000)),
        "timestamp": ("2027-03-09 14:05", "timestamp[us]", datetime(2027, 3, 9, 14, 5)),
        "timestamptz": (
            "2027-03-09 14:05+01",
            "timestamp[us, tz=UTC]",
            datetime(2027, 3, 9, 13, 5, tzinfo=UTC),
        ),
        "text": (" ", "string", " "),
    }
    source.sql(f"create table t (id int primary key, {', '.join(f'"{each}" {each}' for each in columns)})")
    texts = ", ".join(f"'{text}'" for text, _, _ in columns.values())
    source.sql(f"insert into t values (1, {texts}); insert into t values (2)")
    feed = to_files(source, format="parquet")
    feed.run()
    source.sql(f"insert into t values (3, {texts}); insert into t values (4)")
    feed.run()
    for file in Published("t").load_files + Published("t").change_files:
        table = pq.ParquetFile(file.path).read()
        found = {name: (str(table[name].type), table[name].to_pylist()) for name in columns}
        assert found == {name: (stored, [value, None]) for name, (_, stored, value) in columns.items()}
    assert Published("t").changes[0]["header__change_mask"] == bytes.fromhex("80FFFF")


@pytest.mark.parametrize("is_loaded", [False, True], ids=["load", "change"])
@pytest.mark.parametrize(
    ("keys", "column", "value"),
    [
        ({"format": "parquet"}, "date", "infinity"),
        ({"format": "parquet"}, "numeric(5,2)", "NaN"),
        ({"encoding": "latin1", "header_types": True}, "text", "🔥"),
        ({"quote": ""}, "text", ""),
    ],
)
def test_a_value_that_cannot_be_written_stops_the_feed(source, keys, column, value, is_loaded):
    source.sql(f"create table t (id int primary key, odd {column})")
    feed = to_files(source, **keys)
    if is_loaded:
        feed.run()
    source.sql(f"insert into t values (1, null), (2, '{value}')")
    told = feed.run(status=1).stderr
    assert "public.t" in told and '"odd"' in told
    assert list(Path("out").rglob("*.tmp")) == []
    to_files(source).run()
    rows = Published("t").changes if is_loaded else Published("t").loaded
    assert [row["odd"] for row in rows] == [None, value]


def test_load_files_roll_and_name_each_other(source):
    source.sql("create table t (id int primary key, v text); create table empty (id int primary key)")
    source.sql("insert into t select i, md5(i::text) from generate_series(1, 2000) i")
    ranges = {"segment_ranges": {"public.t": {"id": [1900]}}}
    to_files(source, source=ranges, max_file_size="5kB").run()
    files = Published("t").load_files
    stems = [file.stem for file in files]
    assert stems[8:11] == ["LOAD_1_00000009", "LOAD_1_0000000A", "LOAD_1_0000000B"]
    assert stems[-1] == "LOAD_2_00000001"
    assert max(file.path.stat().st_size for file in files) <= 5000
    assert [int(row["id"]) for row in Published("t").loaded] == list(range(1, 2001))
    assert [file.dfm["customInfo"]["previousFile"] for file in files] == [None, *stems[:-1]]
    assert {file.dfm["customInfo"]["loadFiles"] for file in files} == {len(files)}
    assert [file.dfm["fileInfo"]["recordCount"] for file in files] == [len(file.rows) for file in files]
    assert [file.text for file in Published("empty").load_files] == ["id\n"]


def test_names_follow_their_settings(source):
    source.sql(
        'create table "../a.b" (id int primary key); insert into "../a.b" select generate_series(1, 10)'
    )
    keys = {"load_counter": "decimal", "load_counter_digits": 5, "file_name_timezone": "Asia/Tokyo"}
    feed = to_files(source, max_file_rows=1, metadata_files=False, change_suffix="", **keys)
    feed.run()
    source.sql('insert into "../a.b" values (11)')
    start = datetime.now(UTC) - timedelta(milliseconds=1)
    feed.run()
    assert names("out") == [".flatbed-replica", "public.%2E%2E%2Fa%2Eb"]
    assert names("out/public.%2E%2E%2Fa%2Eb")[1:] == [f"LOAD{n:05}.csv" for n in range(1, 11)]
    (file,) = Published(("public", "../a.b"), change_suffix="").change_files
    assert start <= time_of(file) - timedelta(hours=9) <= datetime.now(UTC)


def test_change_files_rise_above_any_name_that_has_been_there(source):
    source.sql(NUMBERS)
    feed = to_files(source)
    feed.run()
    Path("out/public.t__ct").mkdir()
    write("out/public.t__ct/20991231-2359599995.csv", "")
    for expected in ("21000101-000000000", "21000101-000000001"):
        source.sql("update t set v = v || 'a'")
        feed.run()
        assert Published("t").change_files[-1].stem == expected
        shutil.rmtree("out/public.t__ct")


def test_a_metadata_file_has_replicates_keys(source):
    source.sql(BOOKS)
    feed = to_files(source, compression="gzip", header_columns=["timestamp", "change_oper"])
    feed.run()
    source.sql("delete from books")
    feed.run()
    (load,), (change,) = Published("books").load_files, Published("books").change_files
    assert list(load.dfm) == ["dfmVersion", "taskInfo", "fileInfo", "formatInfo", "dataInfo", "customInfo"]
    assert source.url.split("@")[0].split(":")[2] not in json.dumps(load.dfm)
    assert load.dfm["fileInfo"] | {"startWriteTimestamp": "", "endWriteTimestamp": ""} == {
        "name": "LOAD00000001.csv",
        "extension": "gz",
        "location": str(load.path.parent.resolve()),
        "startWriteTimestamp": "",
        "endWriteTimestamp": "",
        "firstTransactionTimestamp": None,
        "lastTransactionTimestamp": None,
        "content": "data",
        "recordCount": 2,
        "errorCount": 0,
    }
    options = {
        "fieldDelimiter": ",",
        "recordDelimiter": "\n",
        "nullValue": "",
        "quoteChar": '"',
        "escapeChar": "",
    }
    assert load.dfm["formatInfo"] == {"format": "delimited", "options": options}
    info, data = change.dfm["fileInfo"], change.dfm["dataInfo"]
    committed = change.rows[0]["header__timestamp"].replace(" ", "T")[:-3]
    assert info["firstTransactionTimestamp"] == info["lastTransactionTimestamp"] == committed
    assert committed <= info["startWriteTimestamp"] <= info["endWriteTimestamp"]
    assert (info["content"], data["sourceTable"], data["targetTable"]) == ("changes", "books", "books__ct")
    assert [tuple(column.values()) for column in data["columns"]] == [
        (1, "header__change_oper", "STRING", 1, 0, 0, 0),
        (2, "header__timestamp", "DATETIME", 0, 0, 6, 0),
        (3, "book_id", "INT4", 10, 0, 0, 1),
        (4, "title", "STRING", 40, 0, 0, 0),
        (5, "price", "NUMERIC", 0, 5, 2, 0),
        (6, "is_hardcover", "BOOLEAN", 1, 0, 0, 0),
    ]
    assert change.dfm["customInfo"]["previousFile"] == "LOAD00000001"


@pytest.mark.parametrize("keys", [{}, {"compression": "gzip"}, {"format": "parquet"}], ids=str)
def test_a_large_transaction_rolls_between_changes(source, keys):
    source.sql("create table t (id int primary key, v text)")
    source.sql("insert into t select i, md5(i::text) from generate_series(1, 1500) i")
    feed = to_files(source, change_file_size="20kB", **keys)
    feed.run()
    source.sql("update t set id = -id")
    feed.run()
    files = Published("t").change_files
    assert len(files) > 2
    # Parquet's footer comes on top.
    most = 40_000 if "format" in keys else 24_000
    assert all(20_000 <= file.path.stat().st_size < most for file in files[:-1])
    assert [file.dfm["customInfo"]["endsTransaction"] for file in files] == [False] * (len(files) - 1) + [
        True
    ]
    assert [file.dfm["customInfo"]["previousFile"] for file in files[1:]] == [
        file.stem for file in files[:-1]
    ]
    assert {file.rows[-1]["header__change_oper"] for file in files} == {"I"}
    assert [int(id) for _, id in Published("t").operations("id")] == [
        s * n for n in range(1, 1501) for s in (1, -1)
    ]


@pytest.mark.parametrize(
    "keys", [{"change_file_age": "100ms"}, {"change_file_idle": "100ms"}, {"change_file_size": 100}], ids=str
)
def test_a_followed_feed_closes_its_files(source, keys):
    source.sql(NUMBERS)
    with to_files(source, **{"change_file_age": "1h"} | keys).following():
        wait_until(lambda: Published("t").load_files)
        source.sql("insert into t values (2, 'b')")
        wait_until(lambda: Published("t").change_files)
    assert Published("t").operations("id") == [("I", "2")]


def test_an_open_file_is_temporary_and_a_restart_discards_it(source):
    source.sql(NUMBERS)
    feed = to_files(source, change_file_age="1h")
    feed.run()
    with feed.following():
        source.sql("insert into t values (2, 'b')")
        wait_until(lambda: list(Path("out").rglob("*.tmp")))
        assert Published("t").change_files == []
        assert "another run" in to_files(source, name="other").run(status=3).stderr
    write("out/public.t__ct/notes.tmp", "")
    feed.run()
    assert [path.name for path in Path("out").rglob("*.tmp")] == ["notes.tmp"]
    assert Published("t").operations("id") == [("I", "2")]


def test_a_new_version_starts_a_file_even_without_rows(source):
    source.sql(NUMBERS)
    feed = to_files(source, header_columns=["change_oper"])
    feed.run()
    source.sql("insert into t values (2, 'b'); alter table t add w int; insert into t values (3, 'c', 1)")
    feed.run()
    source.sql("alter table t drop v")
    feed.run()
    assert [(file.dfm["dataInfo"]["tableVersion"], file.text) for file in Published("t").change_files] == [
        (1, "header__change_oper,id,v\nI,2,b\n"),
        (2, "header__change_oper,id,v,w\nI,3,c,1\n"),
        (3, "header__change_oper,id,w\n"),
    ]


def test_many_tables_take_few_descriptors_and_an_idle_commit_is_small(source):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48))

    tables = [f"t{n}" for n in range(100)]
    source.sql(";".join(f"create table {table} (id int primary key, a text, b text)" for table in tables))
    feed = to_files(source)
    feed.run(preexec_fn=limit)
    for number in ("1", "2"):
        source.sql(";".join(f"insert into {table} values ({number})" for table in tables))
        feed.run(preexec_fn=limit)
        feed.run()
        assert Path("out/.flatbed-replica/manifest.json").stat().st_size < 10_000
    assert all(Published(table).operations("id") == [("I", "1"), ("I", "2")] for table in tables)


@pytest.mark.sweep
@pytest.mark.parametrize("file_format", ["delimited", "parquet"])
def test_a_transaction_over_a_thousand_tables_takes_little_memory(file_format):
    columns = ", ".join(f"c{n} text default md5(random()::text)" for n in range(15))
    with own_databases(max_wal_size="4GB") as (source, _):
        for n in range(1000):
            source.sql(f"create table t{n} (id int primary key, {columns})")
        feed = to_files(source, format=file_format)
        feed.run()
        source.sql("""do $$ begin for round in 0 .. 19 loop for n in 0 .. 999 loop
            execute format('insert into t%s select %s + generate_series(1, 25)', n, 25 * round);
            end loop; end loop; end $$""")
        line = [sys.executable, "-I", "-S", ROOT / "bench/peak.py", *command("run", feed.path)]
        peak = int(subprocess.run(line, capture_output=True, check=True).stdout.splitlines()[-1]) / MIB
    print(f"{peak:.0f} MiB")
    assert peak < 256
    for table in ("t0", "t999"):
        assert [int(row["id"]) for row in Published(table).changes] == list(range(1, 501))


def test_files_of_another_writer_are_replaced_only_on_request(source):
    source.sql(NUMBERS)
    old = ["public.t/LOAD00000002.csv", "public.t__ct/20200101-000000000.csv.gz", "public.t/notes.csv"]
    for path in (Path("out", name) for name in old):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("old")
    feed = to_files(source)
    assert "--overwrite" in feed.run(status=2).stderr
    assert all(Path("out", name).exists() for name in old)
    feed.run("--overwrite")
    feed.run("--overwrite")
    assert names("out/public.t") == ["LOAD00000001.csv", "LOAD00000001.dfm", "notes.csv"]
    assert names("out/public.t__ct") == []


def test_another_feed_has_to_adopt_the_folder(source):
    source.sql(NUMBERS)
    to_files(source).run()
    source.sql("insert into t values (2, 'b')")
    renamed = to_files(source, name="renamed")
    told = renamed.run(status=2).stderr
    assert '"shop"' in told and "--adopt" in told
    renamed.run("--adopt")
    renamed.run()
    assert Published("t").operations("id") == [("I", "2")]
    assert '"renamed"' in to_files(source).run(status=2).stderr


@pytest.mark.parametrize(
    ("text", "status", "words"), [("{", 3, "is damaged"), ('{"format": 2}', 2, "later version")]
)
def test_a_manifest_that_cannot_be_read_stops_the_feed(source, text, status, words):
    source.sql(NUMBERS)
    Path("out/.flatbed-replica").mkdir(parents=True)
    write("out/.flatbed-replica/manifest.json", text)
    assert words in to_files(source).run(status=status).stderr


def test_names_that_would_collide_are_mistakes(source):
    source.sql("create table t (id int primary key, header__timestamp int)")
    source.sql("create table t__ct (like t including all)")
    assert "would share the folder public.t__ct" in to_files(source).run(status=2).stderr
    assert "header_prefix" in to_files(source, change_suffix="_changes").run(status=2).stderr
    to_files(source, change_suffix="_changes", header_prefix="h_").run()
    assert names("out") == [".flatbed-replica", "public.t", "public.t__ct"]


def test_mistaken_keys_make_nothing(source):
    source.sql(NUMBERS)
    for keys, words in [
        ({"format": "avro"}, "delimited, json or parquet"),
        ({"compression": "zstd"}, "gzip or none"),
        ({"partition_by": ["id"]}, "partition_by"),
        ({"delimiter": "|", "row_delimiter": "||"}, "delimiter"),
        ({"header_columns": ["change_op"]}, "change_oper"),
        ({"change_suffix": "/../x"}, "change_suffix"),
        ({"boolean_words": ["1"]}, "boolean_words"),
        ({"quote_values": "all", "quote": ""}, "needs a quote"),
        ({"file_name_timezone": "Mars"}, "file_name_timezone"),
        ({"after_command": "delete"}, "needs a post_command"),
        ({"post_command": ["true"], "after_command": "archive"}, "archive_folder"),
        (
            {"post_command": ["true"], "after_command": "archive", "archive_folder": "out"},
            "the target itself",
        ),
        ({"post_command": ["true"], "after_command": "delete", "reference_file": True}, "reference_file"),
    ]:
        assert words in to_files(source, **keys).run(status=2).stderr
        assert not Path("out").exists()
