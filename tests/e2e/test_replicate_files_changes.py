"""The rows that stand for changes in replication's files."""

import re

import pytest

from replication import LARGE, Published, to_files

# Too random to be compressed, so that it is stored out of line.
MASK = "header__change_mask"


def started(source, identity="default", name="'a'", **keys):
    source.sql(
        f"create table t (id int primary key, name text, qty int); insert into t values (1, {name}, 5)"
    )
    source.sql(f"alter table t replica identity {identity}")
    feed = to_files(source, **keys)
    feed.run()
    return feed


def test_the_seven_header_columns(source):
    feed = started(source)
    with source.connect() as connection, connection.transaction():
        connection.execute(
            "insert into t values (2, 'b', 6); update t set qty = 7 where id = 2; delete from t"
        )
        (transaction,) = connection.execute("select pg_current_xact_id()::xid::text::int8").fetchone()
    feed.run()
    rows = [list(row.values()) for row in Published("t").changes]
    headers = "change_seq change_oper change_mask stream_position operation transaction_id timestamp"
    assert list(Published("t").changes[0]) == [
        *(f"header__{name}" for name in headers.split()),
        "id",
        "name",
        "qty",
    ]
    assert [(row[1], row[2], row[4], *row[7:]) for row in rows] == [
        ("I", "8003", "INSERT", "2", "b", "6"),
        ("U", "8003", "UPDATE", "2", "b", "7"),
        ("D", "80", "DELETE", "1", None, None),
        ("D", "80", "DELETE", "2", None, None),
    ]
    for number, (sequence, _, _, position, _, of_transaction, time, *_) in enumerate(rows, 1):
        assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6}", time)
        assert sequence == re.sub(r"\D", "", time)[:16] + f"{number:019}"
        assert re.fullmatch("[0-9A-F]{8}/[0-9A-F]{8}", position)
        assert int(of_transaction, 16) == transaction


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, [("U", "0002", "1", "6"), ("D", "80", "1", "6"), ("I", "8003", "2", "6")]),
        (
            {"before_images": True, "mask_order": "number"},
            [("B", None, "1", "5"), ("U", "0200", "1", "6"), ("B", None, "1", "6"), ("U", "80", "2", "6")],
        ),
        (
            {"header_columns": ["change_seq", "change_oper", "change_mask"]},
            [("U", "20", "1", "6"), ("D", "08", "1", "6"), ("I", "38", "2", "6")],
        ),
    ],
)
def test_with_a_whole_old_row_the_mask_has_what_changed(source, keys, expected):
    feed = started(source, "full", **keys)
    source.sql("update t set qty = 6; update t set qty = 6; update t set id = 2")
    feed.run()
    assert Published("t").operations(MASK, "id", "qty") == expected
    assert len({row["header__change_seq"] for row in Published("t").changes}) == 2


def test_an_update_that_changes_nothing_makes_no_file(source):
    feed = started(source, "full")
    source.sql("update t set qty = qty")
    feed.run()
    assert Published("t").change_files == []


def test_a_value_that_was_not_sent_needs_the_mask(source):
    """Pitfall 31."""
    feed = started(source, name=LARGE, header_columns=["change_oper"])
    source.sql("update t set qty = 6; update t set id = 2; update t set name = null")
    told = feed.run(status=1).stderr
    assert "public.t" in told and '"name"' in told and "change_mask" in told
    to_files(source).run()
    assert Published("t").operations(MASK, "id", "name") == [
        ("U", "8002", "1", None),
        ("B", None, "1", None),
        ("U", "8002", "2", None),
        ("D", "80", "1", None),
        ("U", "8003", "2", None),
    ]


def test_an_update_without_a_key_is_a_delete_and_an_insert(source):
    source.sql("create table t (a int, b int); alter table t replica identity full; insert into t values (1)")
    feed = to_files(source)
    feed.run()
    source.sql("update t set b = 2")
    feed.run()
    assert Published("t").operations(MASK, "a", "b") == [("D", "8001", "1", None), ("I", "8001", "1", "2")]


@pytest.mark.parametrize(
    ("keys", "change", "letter", "words"),
    [
        ({"changes": "apply"}, "update t set qty = 6 where id = 1", "U", "apply cannot express an update"),
        ({"changes": "apply"}, "delete from t where id = 1", "D", "apply cannot express a delete"),
        ({"changes": "apply"}, "truncate t", "T", "apply cannot express a truncation"),
        ({"header_columns": ["change_seq"]}, "delete from t where id = 1", "D", "add change_oper"),
        ({"on_truncate": "stop"}, "truncate t", "T", "on_truncate is stop"),
    ],
)
def test_a_change_that_cannot_be_expressed_stops_the_feed_and_is_not_lost(
    source, keys, change, letter, words
):
    feed = started(source, **keys)
    source.sql(f"insert into t values (2); {change}; insert into t values (3)")
    for _ in range(2):
        told = feed.run(status=1).stderr
        assert words in told and "public.t" in told
    to_files(source).run()
    assert Published("t", change_suffix="").change_files == []
    assert Published("t").operations() == [("I",), (letter,), ("I",)]


def test_an_ignored_truncation_is_left_out_but_not_that_of_a_reload(source):
    feed = started(source, on_truncate="ignore")
    source.sql("truncate t; insert into t values (2)")
    feed.run()
    feed.run("--afresh")
    assert Published("t").operations(MASK, "id") == [
        ("I", "8003", "2"),
        ("T", None, None),
        ("I", "8003", "2"),
    ]
