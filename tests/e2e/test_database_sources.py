"""PostgreSQL and SQLite as sources: tables, queries and their types."""

import datetime as dt
import math
import subprocess
import uuid
from decimal import Decimal
from pathlib import Path

import pytest
import yaml
from harness import LENIENT, define, fields, flatbed, listing, running, wait_until, write
from source_tables import ID, make, make_large, numbers_in, read

# Either database


def test_a_table_keeps_nulls_empty_text_and_odd_names(database):
    name = '"Pay ""2024"".x"'
    make(database, '"Emp#" integer, "a""b; --" text', "1, ''", "2, null", "null, 'Åse, \"x\"'", table=name)
    assert read(database, table=name, target="out.csv").bytes.decode() == (
        'Emp#,"a""b; --"\n1,""\n2,\n,"Åse, ""x"""\n'
    )


def test_an_empty_table_has_its_columns(database):
    make(database, "id bigint, day date")
    outcome = read(database)
    assert (outcome.types, outcome.rows) == (["int64", "date32[day]"], [])


@pytest.mark.parametrize("end", ["", ";\n", " -- a comment"])
def test_a_query_keeps_its_order_and_may_repeat_a_name(database, end):
    make(database, "id integer", "1", "3", "2")
    outcome = read(database, query=f"select id, id * 2 as id from t order by 1 desc{end}")
    assert outcome.rows == [(3, 6), (2, 4), (1, 2)]


@pytest.mark.parametrize(
    "query",
    [
        "delete from t",
        "delete from t returning id",
        "select 1; delete from t",
        "with gone as (delete from t returning id) select * from gone",
        "select * from t where id = $1",
        "select nothing from t",
    ],
)
def test_a_query_that_is_no_plain_select_is_a_mistake(database, query):
    make(database, "id integer", "1")
    read(database, query=query, status=2)
    assert database.rows("t") == [(1,)]


def test_a_missing_table_is_a_mistake_with_a_suggestion(database):
    make(database, "id integer", table="orders")
    assert 'did you mean "orders"' in read(database, table="ordrs", status=2).stderr
    assert "--in table=" in flatbed("copy", database.url, "out.csv", status=2).stderr


def test_a_definition_picks_converts_and_checks_columns(database):
    rows = ["1, '3/1/2024', 'x'", "2, '2/30/2024', 'y'", "null, '3/2/2024', 'z'"]
    make(database, "id integer, day text, other text", *rows)
    wanted = fields(DAY={"type": "date", "pattern": "M/d/yyyy"}, id={"type": "string", "mandatory": True})
    outcome = read(database, fields=wanted, extra_columns="ignore", status=4, **LENIENT)
    assert outcome.rows == [(dt.date(2024, 3, 1), "1")]
    assert outcome.errors == [(2, "DAY", "invalid_value"), (3, "id", "mandatory")]
    assert len(Path("t.rejects.jsonl").read_text().splitlines()) == 2
    assert read(database, fields=wanted, status=1).codes == ["extra_column"]


def test_text_is_typed_by_a_late_value(database):
    make(database, "unused integer")
    series = "with recursive s(n) as (select 1 union all select n + 1 from s where n < 20000)"
    query = f"{series} select case when n < 20000 then '1.5' else '1.125' end as x, '{'.' * 99}' as y from s"
    outcome = read(database, query=query, fields=fields(x="number", y="string"))
    assert (outcome.types[0], outcome.values[-1]) == ("decimal128(38, 3)", Decimal("1.125"))


def test_a_volatile_query_gives_each_pass_the_same_rows(database):
    make(database, "unused integer")
    series = "with recursive s(n) as (select 1 union all select n + 1 from s where n < 3000)"
    query = f"{series} select n % 2500 as id from s order by random()"
    outcome = read(database, query=query, fields=fields(id={"unique": True}), status=4, **LENIENT)
    assert sorted(outcome.values) == list(range(2500))


def test_check_infer_and_preview(database):
    make(database, "id bigint, pay decimal(8,2), hired date", "1, 12.5, '2024-02-29'", "2, null, null")
    source = (database.url, "--in", "table=t")
    assert "2 rows checked" in flatbed("check", *source).stderr
    assert b"12.50" in flatbed("preview", *source).stdout
    text = flatbed("infer", *source).stdout
    assert yaml.safe_load(text) == {
        "name": "t",
        "table": "t",
        "fields": fields(id="integer", pay="decimal(8,2)", hired="date"),
    }
    copied = flatbed("copy", database.url, "-", "-d", write("t.yaml", text))
    assert copied.stdout == b"id,pay,hired\n1,12.50,2024-02-29\n2,,\n"


def test_a_preview_of_an_endless_query_ends(postgresql):
    query = "query=with recursive s(n) as (select 1 union all select n + 1 from s) select n from s"
    assert b"20" in flatbed("preview", postgresql.url, "--in", query).stdout


@pytest.mark.sweep
def test_a_row_past_the_limit_is_a_row_error(database):
    make(database, "id integer")
    large = "zeroblob(70000000)" if database.kind == "sqlite" else "repeat('x', 70000000)::bytea"
    query = f"select 1 as id, null as x union all select 2, {large} union all select 3, null"
    outcome = read(database, query=query, status=4, **LENIENT)
    assert (outcome.values, outcome.codes) == ([1, 3], ["record_too_large"])


# PostgreSQL


def test_postgresql_types_reach_parquet(postgresql):
    postgresql.sql("create type mood as enum ('sad'); create domain price as numeric(6,2)")
    moment = dt.datetime(1969, 12, 31, 23, 59, 59, 999999)
    cases = [
        ("smallint", "-32768", "int16", -32768),
        ("int", "2147483647", "int32", 2**31 - 1),
        ("bigint", "-9223372036854775808", "int64", -(2**63)),
        ("real", "-Infinity", "float", -math.inf),
        ("float8", "5e-324", "double", 5e-324),
        ("bool", "t", "bool", True),
        ("price", "-0.05", "decimal128(6, 2)", Decimal("-0.05")),
        ("numeric", "12.3450", "decimal128(38, 4)", Decimal("12.345")),
        ("numeric(3,-2)", "12300", "decimal128(38, 0)", 12300),
        ("char(3)", "a", "string", "a  "),
        ("bytea", r"\x00ff", "binary", b"\0\xff"),
        ("date", "1999-12-31", "date32[day]", dt.date(1999, 12, 31)),
        ("time", "23:59:59.999999", "time64[us]", moment.time()),
        ("timestamp", moment, "timestamp[us]", moment),
        ("timestamptz", f"{moment}+00", "timestamp[us, tz=UTC]", moment.replace(tzinfo=dt.UTC)),
        ("uuid", ID, "extension<arrow.uuid>", uuid.UUID(ID)),
        ("jsonb", '{"a": 1.10}', "extension<arrow.json>", '{"a": 1.10}'),
        ("int[]", "{{1,NULL}}", "string", "{{1,NULL}}"),
        ("interval", "1 mon 2 hours", "string", "P1MT2H"),
        ("inet", "10.0.0.1", "string", "10.0.0.1"),
        ("mood", "sad", "string", "sad"),
    ]
    kinds, texts, types, values = zip(*cases, strict=True)
    columns = ", ".join(f"c{index} {kind}" for index, kind in enumerate(kinds))
    make(postgresql, columns, ", ".join(f"'{text}'" for text in texts), "null")
    outcome = read(postgresql)
    assert outcome.types == list(types)
    assert outcome.rows == [values, (None,) * len(cases)]


def test_the_catalogue_gives_decimals_their_type(postgresql):
    """Pitfall 6: whole numbers in the data must not make integers, nor all decimals share one type."""
    shapes = [(1, 0), (4, 4), (9, 3), (18, 0), (18, 7), (18, 18), (19, 1), (38, 0), (38, 13), (38, 38)]
    postgresql.sql(f"create table t ({', '.join(f'c{p}_{s} numeric({p},{s})' for p, s in shapes)})")
    for digits in ["9" * 38, "1" + "0" * 37, "1234567890" * 4, "0" * 38, "0" * 37 + "1"]:
        for sign in "+-":
            row = [
                Decimal(f"{sign}{digits[:p] if digits[0] != '0' else digits[-p:]}e-{s}") for p, s in shapes
            ]
            postgresql.sql(f"insert into t values ({', '.join(['%s'] * len(row))})", *row)
    outcome = read(postgresql)
    assert outcome.types == [f"decimal128({p}, {s})" for p, s in shapes]
    assert outcome.rows == postgresql.sql("select * from t")
    narrow = define("to.yaml", fields=fields(c9_3="decimal(9,1)"), extra_columns="ignore")
    assert read(postgresql, "--to", narrow, status=1).codes[0] == "precision_loss"


@pytest.mark.parametrize("odd", ["NaN", "-Infinity", "1" + "0" * 37])
def test_a_numeric_that_no_decimal_holds_stays_text(postgresql, odd):
    make(postgresql, "x numeric", "1.50", f"'{odd}'")
    outcome = read(postgresql)
    assert outcome.values == ["1.50", odd]
    assert '"x" stays text' in outcome.stderr


def test_a_numeric_keeps_its_digits_in_text_and_is_a_number_in_a_filter(postgresql):
    make(postgresql, "x numeric", "1.5", "10.250", "9")
    assert read(postgresql, target="out.csv").bytes == b"x\n1.5\n10.250\n9\n"
    assert read(postgresql, "--filter", "x > 2", target="out.csv").bytes == b"x\n10.250\n9.000\n"
    assert read(postgresql, target="out.jsonl").bytes.startswith(b'{"x":1.500}')


@pytest.mark.parametrize(
    ("kind", "odd"),
    [
        ("numeric(5,2)", "NaN"),
        ("date", "infinity"),
        ("timestamptz", "-infinity"),
        ("timestamp", "294276-12-31 00:00:00"),
        ("time", "24:00:00"),
    ],
)
def test_a_value_that_its_type_cannot_hold_is_a_row_error(postgresql, kind, odd):
    make(postgresql, f"x {kind}", "null", f"'{odd}'")
    assert read(postgresql, status=1).errors == [(2, "x", "out_of_range")]
    assert read(postgresql, fields=fields(x="string")).values == [None, odd]


def test_a_large_table_is_the_same_on_any_number_of_threads(postgresql):
    make_large(postgresql)
    postgresql.sql("delete from t where n between 10000 and 35000; update t set pad = 'y' where n % 7 = 0")
    expected = [n for (n,) in postgresql.sql("select n from t order by ctid")]
    for threads in (1, 4):
        assert numbers_in(read(postgresql, "--threads", threads, target="out.csv").bytes) == expected


def test_errors_of_a_large_table_have_their_row_numbers(postgresql):
    make_large(postgresql)
    postgresql.sql("insert into t values (5, 'again')")
    unique = fields(n={"unique": True}, pad="string")
    outcome = read(postgresql, "--threads", 3, target="out.csv", fields=unique, status=1)
    assert outcome.errors == [(60_001, "n", "unique")]


def test_partitions_children_and_views_give_all_their_rows(postgresql):
    make_large(postgresql, rows=20_000)
    postgresql.sql("""
        create table parted (like t) partition by range (n);
        create table low partition of parted for values from (0) to (10);
        create table high partition of parted default;
        insert into parted table t;
        create table parent as select * from t where n = 1;
        create table child () inherits (parent);
        insert into child select * from t where n > 1;
        create view plain as table t;
        create materialized view kept as table t""")
    for table in ("parted", "parent", "plain", "kept"):
        assert sorted(read(postgresql, table=table).values) == list(range(1, 20_001))


def test_a_function_in_a_query_cannot_write(postgresql):
    postgresql.sql("create sequence s")
    assert "read-only" in read(postgresql, query="select nextval('s')", status=3).stderr


def test_a_query_that_fails_midway_writes_nothing(postgresql):
    query = "select 1 / (50000 - n) from generate_series(1, 60000) n"
    assert "division by zero" in read(postgresql, query=query, status=3).stderr


def test_changes_during_a_copy_are_not_seen(postgresql):
    make_large(postgresql, rows=120_000)
    source = (postgresql.url, "-", "--in", "table=t", "--threads", 2)
    with running("copy", *source, stdout=subprocess.PIPE) as process:
        start = process.stdout.read(10)  # the rest waits for the pipe
        postgresql.sql("update t set n = -n where n % 100 = 0; delete from t where n > 119000")
        assert numbers_in(start + process.stdout.read()) == list(range(1, 120_001))
        assert process.wait() == 0


def test_a_lost_connection_is_a_failure(postgresql):
    query = "query=select n, pg_sleep(0.01)::text from generate_series(1, 5000) n"
    end = "select pg_terminate_backend(pid) from pg_stat_activity where query ^@ 'COPY' and datname = %s"
    with running("copy", postgresql.url, "out.csv", "--in", query) as process:
        wait_until(lambda: postgresql.sql(end, postgresql.name))
        assert process.wait() == 3
    assert listing() == []


# SQLite


def test_sqlite_declared_types(sqlite):
    moment = dt.datetime(2024, 2, 29, 12, 0, 0, 500000)
    cases = [
        ("unsigned big int", "9223372036854775807", "int64", 2**63 - 1),
        ("real", "9e999", "double", math.inf),
        ("varchar(3)", "'007'", "string", "007"),
        ("blob", "x'00ff'", "binary", b"\0\xff"),
        ("boolean", "1", "bool", True),
        ("decimal_text(38,2)", f"'{'9' * 36}.10'", "decimal128(38, 2)", Decimal(f"{'9' * 36}.10")),
        ("numeric(9,6)", "0.00001", "decimal128(9, 6)", Decimal("0.00001")),
        ("date", "'2024-02-29'", "date32[day]", moment.date()),
        ("time", "'12:00:00.5'", "time64[us]", moment.time()),
        ("datetime", "'2024-02-29 12:00:00.5'", "timestamp[us]", moment),
        (
            "timestamptz",
            "'2024-02-29T13:00:00.5+01:00'",
            "timestamp[us, tz=UTC]",
            moment.replace(tzinfo=dt.UTC),
        ),
        ("json_text", "'[1.10]'", "extension<arrow.json>", "[1.10]"),
        ("uuid_text", f"'{ID}'", "extension<arrow.uuid>", uuid.UUID(ID)),
    ]
    kinds, texts, types, values = zip(*cases, strict=True)
    columns = ", ".join(f"c{index} {kind}" for index, kind in enumerate(kinds))
    make(sqlite, columns, ", ".join(texts), ", ".join(["null"] * len(cases)))
    outcome = read(sqlite)
    assert outcome.types == list(types)
    assert outcome.rows == [values, (None,) * len(cases)]


@pytest.mark.parametrize(
    ("kind", "stored", "expected"),
    [
        ("integer", ["1", "''", "'n/a'"], ["1", "", "n/a"]),
        ("integer", ["1", "1.5"], [1.0, 1.5]),
        ("", ["9007199254740993", "1.5"], ["9007199254740993", "1.5"]),
        ("", ["1", "null"], [1, None]),
        ("boolean", ["1", "2"], [1, 2]),
        ("decimal(5,2)", ["1.25", "0.1 + 0.2"], [1.25, 0.1 + 0.2]),
        ("date", ["'2024-01-01'", "'2023-02-29'"], ["2024-01-01", "2023-02-29"]),
        ("datetime", ["1700000000"], [1700000000]),
        ("datetime", ["'2024-01-01T00:00:00+02:00'"], ["2024-01-01T00:00:00+02:00"]),
        ("json", ["'{'"], ["{"]),
        ("text", ["'a' || char(0) || 'b'"], ["a\0b"]),
    ],
)
def test_sqlite_values_are_never_changed_to_fit(sqlite, kind, stored, expected):
    make(sqlite, f"x {kind}", *stored)
    values = read(sqlite).values
    assert [(value, type(value)) for value in values] == [(value, type(value)) for value in expected]


def test_a_sqlite_column_that_is_computed_with_keeps_its_type(sqlite):
    make(sqlite, "x integer", "1", "'n/a'", "3")
    outcome = read(sqlite, "--filter", "x > 1", status=4, **LENIENT)
    assert (outcome.values, outcome.errors) == ([3], [(2, "x", "invalid_value")])


def test_bytes_in_a_sqlite_text_column_need_a_binary_field(sqlite):
    make(sqlite, "x text", "'a'", "x'ff'")
    assert read(sqlite, status=1).errors == [(2, "x", "invalid_encoding")]
    assert read(sqlite, fields=fields(x="binary")).values == [b"a", b"\xff"]


def test_a_sqlite_file_that_is_missing_or_is_none(sqlite):
    read(sqlite, status=3)
    assert not sqlite.path.exists()
    write(sqlite.path, "id,name\n" * 100)
    assert read(sqlite, status=1).codes == ["damaged_file"]


@pytest.mark.parametrize(
    "args",
    [
        ("sqlite://data.db", "data.db", "--out", "format=delimited"),
        ("sqlite://data.db", "out.csv", "--report", "data.db"),
        ("data.db", "out.csv", "--rejects", "./data.db"),
        ("named:t", "out.csv", "--report", "data.db"),
        ("data.db", "data.db"),
    ],
)
def test_no_output_destroys_a_sqlite_source(sqlite, args):
    make(sqlite, "id integer", "1")
    write("connections.yaml", "named: {type: sqlite, path: data.db}")
    before = sqlite.path.read_bytes()
    flatbed("copy", *args, "--in", "table=t", "--overwrite", status=2)
    assert sqlite.path.read_bytes() == before


def test_a_file_is_not_overwritten_by_its_own_copy():
    write("a.csv", "id\n1\n")
    for target in ("./a.csv", "sqlite://a.csv"):
        flatbed("copy", "a.csv", target, "--overwrite", status=2)
    assert Path("a.csv").read_text() == "id\n1\n"


def test_a_table_copies_to_another_of_the_same_database(database):
    series = "with recursive s(n) as (select 1 union all select n + 1 from s where n < 60000)"
    database.sql(f"create table t as {series} select n, '{'.' * 200}' as pad from s")
    flatbed("copy", database.url, database.url, "--in", "table=t", "--out", "table=u")
    assert database.rows("u") == database.rows("t")
    # Reading a table must not keep its own replacement waiting.
    query = "query=select * from u where n < 3"
    flatbed("copy", database.url, database.url, "--in", query, "--out", "table=u", "--overwrite")
    assert [n for n, _ in database.rows("u")] == [1, 2]
