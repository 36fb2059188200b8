"""A table as the source of a feed with a watermark."""

import json
from pathlib import Path

import pytest
from harness import define, flatbed
from source_tables import make

from databases import SqliteDatabase


def run_feed(database, target, **keys):
    """The rows that the source gave, and those that were new."""
    ends = {
        "source": {"location": database.url, "table": "t"},
        "target": {"location": target.url, "table": "u"},
    }
    flatbed(
        "run",
        define("feed.yaml", name="feed", watermark="mark", **ends, **keys),
        "--report",
        "r.json",
        "--overwrite",
    )
    report = json.loads(Path("r.json").read_text())
    return report["rows_read"], report["rows_written"]


@pytest.mark.parametrize(
    ("kind", "old", "top", "new"),
    [
        ("bigint", "1", "50", "51"),
        ("date", "'2020-01-01'", "'2020-02-01'", "'2020-02-02'"),
        ("timestamp", "'2020-01-01 00:00:00'", "'2020-02-01T00:00:00'", "'2020-02-01 00:00:01'"),
        ("timestamptz", "'2020-01-01T00:00:00Z'", "'2020-02-01T00:00:00Z'", "'2020-01-31T13:00:00-12:00'"),
    ],
)
def test_rows_below_a_watermark_stay_in_the_database(database, tmp_path, kind, old, top, new):
    target = SqliteDatabase(tmp_path / "target.db")
    make(database, f"id integer, mark {kind}", f"1, {old}", f"2, {old}", f"3, {top}")
    assert run_feed(database, target, null_watermark="include") == (3, 3)
    database.sql(f"insert into t values (4, {top}), (5, {new}), (6, null)")
    assert run_feed(database, target, null_watermark="include") == (4, 3)
    assert [row[0] for row in target.rows("u")] == [1, 2, 3, 4, 5, 6]


def test_an_odd_value_does_not_make_delivered_rows_look_new(postgresql):
    make(postgresql, "mark int, due date, amount numeric", "1, '2024-01-01', 1.5")
    run_feed(postgresql, postgresql)
    postgresql.sql("insert into t values (1, 'infinity', 'NaN')")
    assert run_feed(postgresql, postgresql) == (2, 1)
    assert postgresql.sql("select u::text from u order by due") == [
        ("(1,2024-01-01,1.5)",),
        ("(1,infinity,NaN)",),
    ]


def test_a_first_fraction_does_not_make_delivered_rows_look_new(sqlite):
    make(sqlite, "mark integer, amount numeric", "1, 5")
    run_feed(sqlite, sqlite)
    sqlite.sql("insert into t values (1, 5.5)")
    assert run_feed(sqlite, sqlite) == (2, 1)
