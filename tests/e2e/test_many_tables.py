"""Many tables of a database as one source."""

import json
import os
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from harness import define, flatbed, listing, rows_of, running, wait_until
from source_tables import make


def make_three(database):
    for number, table in enumerate(["orders", "order_lines", '"../odd"']):
        make(database, "id integer primary key", f"{number}", table=table)
    database.sql("create view order_view as select * from orders")


def test_many_tables_go_to_files_of_their_names(database):
    make_three(database)
    flatbed(
        "copy", database.url, "out", "--in", "tables=*", "--in", "parallel_tables=2", "--report", "r.json"
    )
    found = {name: rows_of(pq.read_table(f"out/{name}")) for name in os.listdir("out")}
    assert found == {"orders.parquet": [(0,)], "order_lines.parquet": [(1,)], "___odd.parquet": [(2,)]}
    assert json.loads(Path("r.json").read_text())["rows_written"] == 3
    keys = ("--out", "format=delimited", "--out", "table_prefix=raw_")
    flatbed("copy", database.url, "text/", "--in", "tables=['order?', orders, order_view]", *keys)
    assert sorted(os.listdir("text")) == ["raw_order_view.csv", "raw_orders.csv"]


def test_many_tables_are_checked_each_on_its_own(database):
    make_three(database)
    rule = define(rules=[{"check": "id <> 1"}])
    done = flatbed("check", database.url, "--in", "tables=order*", "-d", rule, status=1)
    assert "order_lines is refused" in done.stderr and "orders: 1 row checked" in done.stderr


@pytest.mark.parametrize(
    ("target", "tables", "message"),
    [("out/", "[orders, x*]", 'no table "x*"'), ("out.csv", "*", "is a file"), ("-", "*", "or a folder")],
)
def test_mistakes_with_many_tables_write_nothing(sqlite, target, tables, message):
    make_three(sqlite)
    assert message in flatbed("copy", sqlite.url, target, "--in", f"tables={tables}", status=2).stderr
    assert listing() == ["data.db"]


def test_two_tables_cannot_share_a_target(postgresql):
    postgresql.sql("create schema a; create table a.t (id int); create table t (id int)")
    assert (
        "would both go to" in flatbed("copy", postgresql.url, "out/", "--in", "tables=*.*", status=2).stderr
    )


@pytest.mark.parametrize(
    ("change", "is_readable"),
    [
        ("update b set id = 2", True),
        ("truncate b", False),
        ("drop table b; create table b as select 2 as id", False),
    ],
)
def test_many_tables_come_from_one_snapshot(postgresql, change, is_readable):
    postgresql.sql("create table a as select 1 as id; create table b as select 1 as id")
    with postgresql.connect() as blocker:
        blocker.execute("begin; lock table a")
        with running("copy", postgresql.url, "out/", "--in", "tables=*") as process:
            wait_until(lambda: postgresql.sql("select 1 from pg_locks where not granted"))
            postgresql.sql(change)
            blocker.execute("rollback")
            assert process.wait() == (0 if is_readable else 3)
    assert Path("out/b.parquet").exists() == is_readable
    assert not is_readable or rows_of(pq.read_table("out/b.parquet")) == [(1,)]


def test_many_tables_go_to_another_schema_and_merge_by_their_keys(postgresql):
    make_three(postgresql)
    args = ("copy", postgresql.url, postgresql.url, "--in", "tables=public.*", "--in", "parallel_tables=3")
    assert "both a source and a target" in flatbed(*args, "--overwrite", status=2).stderr
    args += ("--out", "schema=raw", "--mode", "merge")
    flatbed(*args)
    postgresql.sql("insert into orders values (7)")
    flatbed(*args)
    assert (postgresql.rows("raw.orders"), postgresql.rows('raw."../odd"')) == ([(0,), (7,)], [(2,)])


def test_many_tables_go_to_sqlite(database, sqlite):
    make_three(database)
    keys = ("--in", "tables=order*", "--in", "parallel_tables=2", "--out", "table_prefix=raw_")
    flatbed("copy", database.url, sqlite.url, *keys)
    assert (sqlite.rows("raw_orders"), sqlite.rows("raw_order_lines")) == ([(0,)], [(1,)])
