"""The copies that replication keeps in a database: their values, their changes and their columns."""

import random
import secrets

import pytest
from test_replicate_folder_source import change, load

from replication import assert_same, columns_of, direct, from_files

# Too large and too random to stay in its row, so that an update which leaves it alone does not send it.
LARGE = secrets.token_hex(3000)
DOCUMENTS = "create table t (id int primary key, n int, a text, b text)"

VALUES = {
    "smallint": ["-32768"],
    "bigint": ["9223372036854775807"],
    "real": ["0.1", "NaN", "-Infinity"],
    "double precision": ["0.1", "5e-324", "1.7976931348623157e308", "NaN", "Infinity"],
    "numeric": ["1.50", "NaN", "Infinity", "1" * 60],
    "numeric(38,10)": ["-" + "9" * 28 + ".0000000001", "NaN"],
    "boolean": ["true", "false"],
    "text": ["", "007", "\\N", "a\tb\r\n\\", "é🔥"],
    "character(3)": ["a"],
    "bytea": ["\\x", "\\x00ff5c"],
    "date": ["2024-02-29", "infinity", "0044-03-15 BC", "12345-01-01"],
    "time": ["24:00:00", "01:02:03.5"],
    "timestamp": ["2024-02-29 10:00:00.000001", "-infinity", "0044-03-15 12:00 BC"],
    "timestamptz": ["2024-03-31 02:30+02", "infinity", "0044-03-15 12:00+00 BC"],
    "money": ["-1234.56"],
    "uuid": ["00000000-0000-0000-0000-000000000001"],
    "json": ['{"a":  1, "a": 2}', "null"],
    "jsonb": ["1.50"],
    "text[]": ['{NULL,"NULL","a,b"}', "[2:3]={a,b}"],
    "bytea[]": ['{"\\\\x00"}'],
    "point": ["(0.1,2)"],
    "bit(3)": ["010"],
}


def started(source, replica, script):
    source.sql(script)
    feed = direct(source, replica)
    feed.run()
    return feed


def test_every_value_is_loaded_inserted_and_found_again(source, database):
    if database.kind == "postgresql":
        database.sql(f"alter database {database.name} set timezone = 'Asia/Tokyo'")
    columns = ", ".join(f'"{kind}" {kind}' for kind in VALUES)
    source.sql(f"create table t (id int, {columns}); alter table t replica identity full")

    def insert(first):
        for row in range(6):
            values = (each[row] if row < len(each) else None for each in VALUES.values())
            source.sql(f"insert into t values (%s{', %s' * len(VALUES)})", first + row, *values)

    insert(0)
    feed = direct(source, database)
    feed.run()
    insert(10)
    feed.run()
    assert_same(source, database, "t")
    source.sql("update t set id = id + 100")
    feed.run()
    assert_same(source, database, "t")


def test_an_interval_keeps_its_parts(source, database):
    started(
        source,
        database,
        "create table t (v interval primary key); insert into t values ('-1 year 2 days -0.5 s')",
    )
    spelled = "-1 years +2 days -00:00:00.5" if database.kind == "postgresql" else "P-1Y2DT-0.5S"
    assert database.sql("select cast(v as text) from t") == [(spelled,)]


def test_a_type_that_the_target_lacks_becomes_text(source, postgresql):
    script = (
        "create type mood as enum ('ok'); create table t (id mood primary key); insert into t values ('ok')"
    )
    started(source, postgresql, script)
    assert (columns_of(postgresql, "t"), postgresql.rows("t")) == ({"id": "text"}, [("ok",)])


def test_postgresql_refuses_a_seventh_decimal_unless_the_column_is_text(postgresql):
    load("1,2024-02-29 10:00:00.1234567", columns={"id": "INT4", "at": "DATETIME"})
    feed = from_files(postgresql, location="in/")
    assert feed.run(status=1).codes == [("LOAD00000001.csv", "precision_loss")]
    postgresql.sql("create table items (id int primary key, at text)")
    feed.run()
    assert postgresql.rows("items") == [(1, "2024-02-29 10:00:00.1234567")]


def test_unsent_values_last_through_chains(source, database):
    rows = f"insert into t select n, 0, n || '{LARGE}', '{LARGE}' || n from generate_series"
    feed = started(source, database, f"{DOCUMENTS}; {rows}(1, 8) n")
    source.sql(f"""
        {rows}(9, 9) n; update t set n = 1 where id = 9;
        update t set a = 'short' where id = 1; update t set n = 2 where id = 1;
        update t set id = 20 where id = 2; update t set id = 21 where id = 20;
        update t set id = 0 where id = 3; update t set id = 3 where id = 4; update t set id = 4 where id = 0;
        update t set id = 50 where id = 5; insert into t values (5, 5, null, 'new');
        delete from t where id = 7; update t set id = 7 where id = 6;
        update t set id = 80 where id = 8; update t set id = 8, b = null where id = 80""")
    feed.run()
    assert_same(source, database, "t")


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.sweep) for n in range(2, 22))])
def test_random_chains_of_changes(source, database, seed):
    chance = random.Random(seed)
    keyless = "create table u (id int, n int, a text, b text); alter table u replica identity full"
    feed = started(source, database, f"{DOCUMENTS}; {keyless}")

    def text():
        return chance.choice(["null", "''", f"'{chance.randrange(3)}{LARGE}'"])

    def statement():
        table, key, other = chance.choice("ttu"), chance.randrange(8), chance.randrange(8)
        one = f"ctid = (select min(ctid) from {table} where id = {key})"
        is_free = f"not exists (select from t where id = {other})"
        weights = {
            f"insert into {table} values ({key}, 0, {text()}, {text()}) on conflict do nothing": 30,
            f"update {table} set n = 1 - n where {one}": 20,
            f"update {table} set {chance.choice('ab')} = {text()} where {one}": 10,
            f"update {table} set id = {other} where {one} and {is_free}": 50,
            f"delete from {table} where {one}": 15,
            f"truncate {table}": 0.3,
        }
        return chance.choices(list(weights), list(weights.values()))[0]

    for count in (200, 15, 40, 15, 200):
        source.sql(";".join(statement() for _ in range(count)))
        feed.run()
        assert_same(source, database, "t", "u")


def test_inserts_and_whole_updates_do_not_mind_what_is_there(database):
    load("1,a")
    change(1, "I,1,b", "U,2,c", "D,3,", "I,4,d")
    from_files(database, location="in/").run()
    assert database.rows("items") == [(1, "b"), (2, "c"), (4, "d")]


def test_an_unsent_value_of_a_missing_row_is_refused(source, database):
    feed = started(source, database, f"{DOCUMENTS}; insert into t values (1, 0, '{LARGE}')")
    database.sql("delete from t")
    source.sql("insert into t values (2); update t set n = 1")
    assert "--afresh" in feed.run(status=1).stderr
    assert database.rows("t") == []
    feed.run("--afresh")
    assert_same(source, database, "t")


def test_without_a_key_each_delete_takes_one_equal_row(source, database):
    script = """create table t (n numeric, s text); alter table t replica identity full;
                insert into t values (1.0, null), (1.00, null), (1.0, ''), (1.0, null), (1.0, null)"""
    feed = started(source, database, script)
    source.sql("delete from t where ctid in ('(0,1)', '(0,2)'); update t set n = 2 where ctid = '(0,4)'")
    feed.run()
    assert_same(source, database, "t")
    database.sql("delete from t where s = ''")
    source.sql("delete from t")
    assert "--afresh" in feed.run(status=1).stderr
    assert len(database.rows("t")) == 2


def test_columns_follow_without_a_reload(source, database):
    script = """create table t (id int primary key, a text, b text, c int, v varchar(3), d numeric(5,2));
                insert into t values (1, 'a', 'b', 3, 'v', 1.5)"""
    feed = started(source, database, script)
    for alteration in [
        "add x bytea default '\\x00', add y text default 'it''s \\', add z boolean default true",
        "alter x drop default, alter y drop default, alter z drop default",
        "rename a to spare",
        "rename b to a",
        "rename spare to b",
        "drop c",
        "add c text",
        "alter v type text, alter d type numeric(9,2)",
        "rename id to key",
    ]:
        source.sql(f"alter table t {alteration}; insert into t select count(*) + 1 from t")
        assert "loaded again" not in feed.run().stderr, alteration
        assert_same(source, database, "t")
    database.sql("insert into t (key) values (0)")
    assert database.sql("select x, y, z from t where key = 0") == [(None, None, None)]


def test_a_reload_can_change_names_types_and_the_key(source, database):
    feed = started(source, database, f"{DOCUMENTS}; insert into t values (1, 1, '5', 'b'), (2, 2, '6', 'c')")
    for script in [
        "alter table t alter a type int using a::int, alter id type text",
        "alter table t rename a to c; alter table t rename b to a; alter table t rename c to b",
        "alter table t drop id, add primary key (a, n); insert into t values (1, 7, 'c')",
        "alter table t drop constraint t_pkey, alter n drop not null, replica identity full",
        "insert into t values (null, 7, 'c'), (1, 7, 'c')",
    ]:
        source.sql(script)
        feed.run()
        assert_same(source, database, "t")


@pytest.mark.parametrize(("answer", "kept"), [("rename name to title", "a"), ("drop name", None)])
def test_files_that_may_mean_a_rename_stop_until_the_copy_says(database, answer, kept):
    load("1,a")
    change(1, "I,2,b", columns={"id": "INT4", "title": "STRING"})
    feed = from_files(database, location="in/")
    assert "rename" in feed.run(status=1).stderr
    assert database.rows("items") == [(1, "a")]
    database.sql(f"alter table items {answer}")
    feed.run()
    assert database.sql("select id, title from items order by 1") == [(1, kept), (2, "b")]


def test_a_new_type_rounds_no_old_value(database):
    load("1,1.25", columns={"id": "INT4", "sum": {"type": "NUMERIC", "precision": 5, "scale": 2}})
    change(1, "I,2,3", columns={"id": "INT4", "sum": "INT4"})
    from_files(database, location="in/").run(status=1)
    assert database.sql("select id, cast(sum as text) from items") == [(1, "1.25")]


def test_a_key_is_the_same_however_its_number_is_spelled(database):
    columns = {"id": {"type": "NUMERIC", "precision": 5, "scale": 2}, "name": "STRING"}
    load("1.50,a", "2.00,b", columns=columns)
    change(1, "U,1.5,c", "U,1.50,d", "D,2,", columns=columns)
    from_files(database, location="in/").run()
    assert database.sql("select cast(id as text), name from items") == [("1.50", "d")]


def test_schema_changes_can_be_refused(source, database):
    feed = started(source, database, f"{DOCUMENTS}; insert into t values (1, 2)")
    source.sql("alter table t add c int; insert into t values (2)")
    feed.state(target={"schema_changes": "refuse"}).run(status=1)
    assert database.rows("t") == [(1, 2, None, None)]


@pytest.mark.parametrize(("answer", "written"), [("--adopt", 1), ("--afresh", 2)])
def test_a_renamed_feed_of_a_folder_asks(database, answer, written):
    load("1,a")
    from_files(database, location="in/").run()
    change(1, "I,2,b")
    renamed = from_files(database, name="renamed", location="in/")
    assert answer in renamed.run(status=2).stderr
    assert renamed.run(answer).written == written
    assert database.rows("items") == [(1, "a"), (2, "b")]
