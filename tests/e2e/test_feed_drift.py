"""Files and tables change from day to day, and no value, row or receipt may suffer."""

import shutil
import zipfile
from decimal import Decimal
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from feeds import Feed, ids
from harness import LENIENT, define, fields, flatbed, write

INFERRED = {"fields": None}


@pytest.mark.parametrize(("first", "later"), [("1234", "01234"), ("1234", "+471"), ("true", "NO")])
def test_a_code_is_not_read_as_the_type_that_the_first_file_had(sqlite, first, later):
    feed = Feed(sqlite, INFERRED)
    feed.put("1.csv", f"1,{first}")
    feed.put("2.csv", f"2,{later}")
    assert feed.run(status=1).codes == [("2.csv", "invalid_value")]
    assert ids(sqlite) == [1]


def test_inferred_columns_reach_columns_of_text_as_they_are_written(database):
    database.sql("create table t (version text, day text, flag text, amount text, at text, n bigint)")
    rows = [
        ("1.1", "25/03/2024", "TRUE", "1e3", "2024-01-01T10:00:00+02:00", 1),
        ("1.25", "26/03/2024", "FALSE", "2.50", "2024-01-01T10:00:00Z", 2),
    ]
    write(
        "in.csv", "version,day,flag,amount,at,n\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
    )
    flatbed("copy", "in.csv", database.url, "--out", "table=t", "--mode", "append", "--filter", "n > 0")
    assert database.rows("t") == rows


TEXTS = "create table people (id bigint, name text, day text)"
HEADER = "id,name,day"


@pytest.mark.parametrize(
    "use",
    [
        ["--filter", "name < 10 and year(day) = 2024"],
        ["--filter", "name < 10", "--column", "id=id + 0", "--column", "day=day"],
        ["-d", "rules.yaml"],
        ["-d", "checks.yaml"],
        ["--to", "target.yaml", "-d", "lenient.yaml"],
    ],
)
def test_a_column_of_text_gets_the_text_of_what_is_computed_with(database, use):
    database.sql(TEXTS)
    define("rules.yaml", **LENIENT, rules=[{"check": "name < 10"}])
    open_fields = [{"name": "id"}, {"name": "name", "max": "10"}, {"name": "day"}]
    define("checks.yaml", **LENIENT, infer_types=True, fields=open_fields)
    define("lenient.yaml", **LENIENT)
    named = [{"name": "id"}, {"name": "name"}, {"name": "day", "type": "string"}]
    define("target.yaml", fields=named, rules=[{"check": "name < 10"}])
    write("in.csv", f"{HEADER}\n1,100,24/03/2024\n2,1.1,25/03/2024\n3,9.25,26/03/2024\n")
    flatbed("copy", "in.csv", database.url, "--out", "table=people", "--mode", "append", *use, status=(0, 4))
    assert database.rows("people") == [(2, "1.1", "25/03/2024"), (3, "9.25", "26/03/2024")]


def test_text_stays_with_its_row_when_a_late_value_changes_the_type(sqlite):
    sqlite.sql("create table people (id bigint, name text)")
    names = [str(row % 20) for row in range(200_000)] + ["1.5", "2.250"]
    write("in.csv", "id,name\n" + "".join(f"{row},{name}\n" for row, name in enumerate(names)))
    flatbed("copy", "in.csv", sqlite.url, "--out", "table=people", "--overwrite", "--filter", "name < 3")
    assert sqlite.rows("people") == [(row, name) for row, name in enumerate(names) if float(name) < 3]


def test_json_numbers_reach_a_column_of_text_as_they_are_written(sqlite):
    sqlite.sql("create table people (id bigint, name text)")
    write("in.jsonl", '{"id":1,"name":1.1}\n{"id":2,"name":10.25}\n{"id":3}\n{"id":4,"name":2e0}\n')
    to_table = [sqlite.url, "--out", "table=people", "--mode", "append"]
    flatbed("copy", "in.jsonl", *to_table, "--filter", "name < 9 or name is null")
    assert sqlite.rows("people") == [(1, "1.1"), (3, None), (4, "2e0")]


def test_every_file_of_a_feed_keeps_the_text_of_its_filter_and_watermark(database):
    database.sql(TEXTS)
    feed = Feed(database, INFERRED, filter="name < 10", watermark="day")
    feed.put("1.csv", "1,1.1,25/03/2024", "2,100.25,25/03/2024", header=HEADER)
    feed.run()
    feed.put("2.csv", "3,1,01/03/2024", "4,9.5,01/04/2024", "5,,02/04/2024", header=HEADER)
    feed.run()
    assert database.rows("people") == [(1, "1.1", "25/03/2024"), (4, "9.5", "01/04/2024")]


def test_a_merge_does_not_respell_its_watermark_unasked(sqlite):
    sqlite.sql(TEXTS)
    feed = Feed(sqlite, INFERRED, watermark="day", primary_key=["id"], mode="merge")
    feed.put("1.csv", "1,a,25/03/2024", header=HEADER)
    assert "the merge orders rows by it; state its type" in feed.run(status=2).stderr
    assert sqlite.rows("people") == []


def test_a_json_string_stays_one_in_a_json_column(postgresql):
    postgresql.sql("create table t (v jsonb)")
    flatbed(
        "copy", write("in.jsonl", '{"v": "12"}\n'), postgresql.url, "--out", "table=t", "--mode", "append"
    )
    assert postgresql.sql("select v::text from t") == [('"12"',)]


def test_a_feed_is_advised_of_keys_and_not_of_flags(sqlite):
    feed = Feed(sqlite, {"delimiter": ","})
    feed.put("1.csv", "1;a", header="id;name")
    run = feed.run(status=1)
    for text in (run.stderr, str(run.report["errors"][0]["message"]), feed.ask("status")):
        assert "as in source: {delimiter: ';'}" in text and "--in" not in text


def test_a_sensitive_watermark_is_not_shown(sqlite):
    secret = fields(id={"type": "integer", "sensitive": True}, name="string")
    feed = Feed(sqlite, {"fields": secret}, watermark="ID")
    feed.put("1.csv", "987654321,a")
    feed.run()
    for text in (feed.ask("status"), feed.ask("reset", "--yes")):
        assert "(hidden)" in text and "987654321" not in text


def test_a_stray_spelling_does_not_displace_iso_dates(sqlite):
    feed = Feed(sqlite, {"fields": fields(id="integer", name="date")})
    for number, day in enumerate(["2024-03-24", "25/03/2024", "2024-03-26"]):
        feed.put(f"{number}.csv", f"{number},{day}")
    feed.run()
    assert [day for _, day in sqlite.rows("people")] == ["2024-03-24", "2024-03-25", "2024-03-26"]


def test_a_file_without_types_holds_up_no_other(sqlite):
    feed = Feed(sqlite, INFERRED, filter="name > 3")
    feed.put("1.csv")
    feed.put("2.csv", "2,")
    feed.put("3.csv", "3,4")
    assert feed.run(status=1).codes == [("2.csv", "ambiguous")]
    assert sqlite.rows("people") == [(3, 4)]


@pytest.mark.parametrize("members", [{}, {"a.csv": "id,name\n1,a\n", "readme.pdf": "%PDF-1.4"}])
def test_an_odd_zip_holds_up_no_other_file(sqlite, members):
    feed = Feed(sqlite, INFERRED | {"quarantine": "refused/"})
    with zipfile.ZipFile("in/1.zip", "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    feed.put("2.csv", "2,b")
    assert [code for _, code in feed.run(status=1).codes] == ["wrong_format"]
    assert ids(sqlite) == [2] and Path("refused/1.zip").exists()


def test_verify_allows_for_a_column_that_came_later(sqlite):
    feed = Feed(sqlite, INFERRED)
    feed.put("1.csv", "1", header="id")
    feed.put("2.csv", "2,b")
    feed.run()
    assert "has the values of 2 rows" in feed.ask("verify")


def test_a_folder_takes_a_growing_scale_and_never_a_smaller_one():
    feed = Feed({"location": "out/"}, {"fields": fields(id="integer", name="number")})
    for number, amount in enumerate(["1.5", "1.255", "2"]):
        feed.put(f"{number}.csv", f"{number},{amount}")
    feed.run()
    amounts = [pq.read_table(file)["name"] for file in sorted(Path("out").glob("*.parquet"))]
    assert [column.type.scale for column in amounts] == [1, 3, 3]
    assert [column[0].as_py() for column in amounts] == [Decimal("1.5"), Decimal("1.255"), 2]


def test_a_renamed_table_keeps_its_receipts(database):
    feed = Feed(database)
    feed.put("1.csv", "1,a")
    feed.run()
    database.sql("alter table people rename to staff")
    feed.state(target={"location": database.url, "table": "staff"}).put("2.csv", "2,b")
    assert "--adopt" in feed.run(status=2).stderr
    feed.run("--adopt")
    assert database.rows("staff") == [(1, "a"), (2, "b")]
    database.sql("alter table staff rename to crew")
    feed.state(target={"location": database.url, "table": "crew"}).put("3.csv", "3,c")
    feed.run("--adopt")
    assert database.rows("crew") == [(1, "a"), (2, "b"), (3, "c")]


def test_rows_without_their_receipts_stop_an_append(database):
    feed = Feed(database)
    feed.put("1.csv", "1,a")
    feed.run()
    database.sql("drop table flatbed_receipts")
    for _ in range(2):
        assert "loaded twice" in feed.run(status=2).stderr
    database.sql("delete from people")
    feed.run()
    assert ids(database) == [1]


@pytest.mark.parametrize("keys", [{"primary_key": ["id"]}, {"mode": "replace"}])
def test_a_restore_loses_no_load_that_is_like_an_earlier_one(sqlite, keys):
    feed = Feed(sqlite, {"archive": "done/"}, **keys)
    for name in "aba":
        if sqlite.path.exists():
            shutil.copy(sqlite.path, "backup")
        feed.put("daily.csv", f"1,{name}")
        feed.run()
    shutil.copy("backup", sqlite.path)
    feed.run()
    assert sqlite.rows("people") == [(1, "a")]


def test_lost_loads_come_back_in_their_old_order(sqlite):
    feed = Feed(sqlite, {"on_late": "load"}, primary_key=["id"])
    for name in "ba":
        feed.put(f"{name}.csv", f"1,{name}")
        feed.run()
    sqlite.path.unlink()
    feed.run()
    assert sqlite.rows("people") == [(1, "a")]


@pytest.mark.parametrize(("rule", "loaded"), [("hold", [1]), ("load", [1, 1])])
def test_the_same_delivery_again_is_told_of_or_loaded(sqlite, rule, loaded):
    feed = Feed(sqlite, {"after_load": "delete", "on_duplicate": rule})
    for _ in range(2):
        feed.put("daily.csv", "1,a")
        said = feed.run().stderr
    assert ids(sqlite) == loaded and ("is skipped" in said) == (rule == "hold")


def table_feed(database, **keys):
    return Feed(database, **keys).state(source={"location": database.url, "table": "s"})


def test_a_row_is_known_again_whether_it_travels_as_text_or_typed(postgresql):
    postgresql.sql(
        "create table s (id int, n numeric, m numeric(5,1), seen timestamptz, day date, at timestamptz)"
    )
    postgresql.sql("insert into s values (1, 1.50, 2.5, now(), current_date, now())")
    feed = table_feed(postgresql, watermark="at")
    feed.run()
    assert "has the values of 1 row" in feed.ask("verify")
    postgresql.sql("alter table s alter m type numeric(8,3), alter id type numeric")
    assert feed.run().written == 0
    assert feed.state(filter="n > 0 and m > 0 and seen is not null and day is not null").run().written == 0


def test_a_date_in_the_future_can_be_corrected(database):
    database.sql("create table s (id bigint, name text, at timestamp)")
    database.sql("insert into s values (1, 'typo', '2220-01-01 00:00:00')")
    feed = table_feed(database, watermark="at", primary_key=["id"])
    feed.run()
    database.sql("update s set name = 'mended', at = '2020-01-01 00:00:00'")
    feed.run()
    assert database.sql("select name from people") == [("mended",)]


def test_an_empty_table_is_copied_but_empties_none(database):
    database.sql("create table s (id bigint)")
    feed = table_feed(database, mode="replace")
    feed.run()
    database.sql("insert into s values (1)")
    feed.run()
    database.sql("delete from s")
    assert feed.run(status=1).codes[0][1] == "shrink"
    assert ids(database) == [1]


def test_overwrite_leaves_the_columns_of_a_hand_made_table(database):
    database.sql("create table t (id bigint, note text)")
    done = flatbed("copy", write("t.csv", "id,extra\n1,2\n"), database.url, "--overwrite", status=1)
    assert "schema_changes: allow" in done.stderr
    assert database.sql("select id, note from t") == []


def test_a_connection_string_that_is_no_url_is_refused_unquoted():
    define("connections.yaml", hr={"type": "postgresql", "url": "host=127.0.0.1 port=1 password=Zebra9://"})
    said = flatbed("connections", "test", "hr", status=2).stderr
    assert "postgresql://" in said and "Zebra9" not in said


@pytest.mark.parametrize("keys", [{}, {"on_error": "reject_rows", "max_rejects": 1}])
def test_a_table_gives_up_the_rows_of_a_superseded_file(database, keys):
    feed = Feed(database, {"on_changed": "supersede"} | keys)
    if keys:
        database.sql("create table people (id bigint check (id < 9), name text)")
    feed.put("a.csv", "1,a", "2,b", *(["9,refused"] if keys else []))
    feed.put("b.csv", "3,c")
    feed.run(status=4 if keys else 0)
    for id in (4, 5):
        feed.put("a.csv", f"{id},d")
        feed.run()
        assert ids(database) == [3, id]
