"""Copies in PostgreSQL and SQLite that follow PostgreSQL directly."""

import re

import pytest
from test_capture_ddl import FOLLOWED, RELOADED, TABLE, TOUCH

from replication import assert_same, direct, from_files, to_files

ONE_ROW = "create table t (id int primary key, v text); insert into t values (1, 'a')"


def test_a_copy_follows_each_alteration(source, database):
    cases = {f"t{number}": each for number, each in enumerate([*FOLLOWED.values(), *RELOADED.values()])}
    feed = direct(source, database)
    for statements_of in (
        lambda name: [TABLE],
        lambda name: [TOUCH, *cases[name], TOUCH],
        lambda name: [TOUCH],
    ):
        for name in cases:
            for statement in statements_of(name):
                source.sql(re.sub(r"\bt(?=\b|_pkey)", name, statement))
        feed.run()
        assert_same(source, database, *cases)


def test_a_table_that_is_there_already(source, database):
    source.sql(ONE_ROW)
    database.sql("create table t (id integer primary key, v text, mine text default 'kept')")
    database.sql("insert into t (id, v) values (9, 'old')")
    feed = direct(source, database)
    assert "--overwrite" in feed.run(status=2).stderr
    assert database.rows("t") == [(9, "old", "kept")]
    feed.run("--overwrite")
    source.sql("update t set v = 'b'")
    feed.run()
    assert database.rows("t") == [(1, "b", "kept")]


@pytest.mark.parametrize(
    ("column", "value", "narrow"),
    [
        ("numeric", "1.005", "numeric(5,2)"),
        ("text", "ab  ", "varchar(2)"),
        ("time", "01:02:03.5", "time(0)"),
        ("float8", "0.1", "real"),
    ],
)
def test_a_narrower_column_rounds_nothing(source, postgresql, column, value, narrow):
    source.sql(f"create table t (id int primary key, v {column}); insert into t values (1, '{value}')")
    postgresql.sql(f"create table t (id int primary key, v {narrow})")
    assert "precision_loss" in direct(source, postgresql).run(status=1).stderr
    assert postgresql.rows("t") == []


def test_odd_names_and_two_tables_of_one(source, database):
    source.sql("""create schema "s.x";
                  create table "s.x"."a/b""; --" ("select" int primary key, "c0 $1" text);
                  insert into "s.x"."a/b""; --" values (1, 'a')""")
    feed = direct(source, database, ['"s.x".*'])
    feed.run()
    source.sql("""update "s.x"."a/b""; --" set "c0 $1" = 'b' """)
    feed.run()
    assert_same(source, database, ("s.x", 'a/b"; --'))
    source.sql('create table "a/b""; --" (id int primary key)')
    feed.state(source={"tables": ["*.*"]}, target={"schema": "one"})
    assert "would both go to" in feed.run(status=2).stderr


def test_nulls_of_one_column_pass_through_files(source, database):
    source.sql("create table t (v text); alter table t replica identity full")
    source.sql("insert into t values (null), (''), (null), (null)")
    to_files(source).run()
    from_files(database).run()
    assert_same(source, database, "t")


def test_a_value_passes_between_rows_under_a_unique_index(source, database):
    source.sql(f"{ONE_ROW}, (2, 'b')")
    database.sql("create table t (id integer primary key, v text unique)")
    feed = direct(source, database)
    feed.run()
    source.sql("update t set v = case v when 'a' then 'b' else 'a' end")
    feed.run()
    assert_same(source, database, "t")


def test_a_reload_does_not_cascade(source, database):
    source.sql(ONE_ROW)
    feed = direct(source, database)
    feed.run()
    database.sql("create table child (id integer references t on delete cascade)")
    database.sql("insert into child values (1)")
    assert "ON DELETE NO ACTION" in feed.run("--afresh", status=2).stderr
    assert database.rows("child") == [(1,)]
