"""Folders as Qlik Replicate writes them, made by hand, as the source of replication."""

import gzip
import json
import os
import shutil
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from feeds import Feed
from harness import ROOT, fields

SAMPLES = ROOT.parent / "shared/corpus/qlik-dfm"
ITEMS = {"id": "INT4", "name": "STRING"}
USUAL = (
    "change_seq", "change_oper", "change_mask", "stream_position", "operation", "transaction_id", "timestamp"
)  # fmt: skip
DIALECT = {
    "fieldDelimiter": ",",
    "recordDelimiter": "\n",
    "nullValue": "",
    "quoteChar": '"',
    "escapeChar": "",
}


def feed_to(database, **source):
    return Feed(
        {"location": database.url}, {"layout": "replicate", "fields": None} | source, mode="replicate"
    )


def put(path, *lines):
    file = Path("in", path)
    file.parent.mkdir(parents=True, exist_ok=True)
    data = "".join(f"{line}\n" for line in lines).encode()
    file.write_bytes(gzip.compress(data) if file.suffix == ".gz" else data)
    return file


def describe(file, count, columns, table="items", key=("id",), dialect=DIALECT):
    """Writes a file's .dfm. A column is a type, or a type and its other keys."""
    listed = [
        {"ordinal": ordinal, "name": name, "length": 0, "precision": 0, "scale": 0}
        | {"primaryKeyPos": key.index(name) + 1 if name in key else 0}
        | ({"type": kind} if isinstance(kind, str) else kind)
        for ordinal, (name, kind) in enumerate(columns.items(), 1)
    ]
    is_json = ".json" in file.name
    metadata = {
        "dfmVersion": "1.1",
        "fileInfo": {"content": "data", "recordCount": count},
        "formatInfo": {"format": "json"} if is_json else {"format": "delimited", "options": dialect},
        "dataInfo": {"sourceSchema": "public", "sourceTable": table, "tableVersion": 1, "columns": listed},
    }
    file.with_name(file.name.split(".")[0] + ".dfm").write_text(json.dumps(metadata))
    return file


def load(*rows, name="LOAD00000001.csv", columns=ITEMS, table="items", **keys):
    return describe(put(f"public.{table}/{name}", *rows), len(rows), columns, table, **keys)


def stem(number):
    return f"20270309-{number:09}"


def change(number, *rows, header=("change_oper",), columns=ITEMS, table="items", path=None, **keys):
    file = put(path or f"public.{table}__ct/{stem(number)}.csv", *rows)
    return describe(
        file, len(rows), {f"header__{name}": "STRING" for name in header} | columns, table, **keys
    )


def remove(file):
    file.unlink()
    file.with_suffix(".dfm").unlink()


def faults(run):
    return [(error["line"], error["field"], error["code"]) for error in run.report["errors"]]


def test_a_load_and_its_changes_are_applied_once_and_in_order(database):
    feed = feed_to(database)
    load("1,a", '2,""', "3,")
    change(1, "I,4,d", "U,1,b", "D,3,")
    change(2, "U,1,c", "B,4,d", "U,5,d")
    put(f"public.items__ct/{stem(3)}.tmp", "D,1,")
    assert feed.run().written == 9
    assert database.rows("items") == [(1, "c"), (2, ""), (5, "d")]
    assert feed.run().written == 0
    change(3, "T,,", "I,6,")
    assert feed.run().written == 2
    assert database.rows("items") == [(6, None)]


@pytest.mark.skipif(not SAMPLES.exists(), reason=f"no corpus in {SAMPLES}")
def test_the_samples_of_replicate_keep_seven_digits(sqlite):
    feed_to(sqlite, location=str(SAMPLES)).run()
    rows = sqlite.rows("SAMPLE")
    assert [row[:2] for row in rows] == [
        (1, "Sample 1 🔥"), (2, "Sample 2 🔥🔥"), (3, "Sample 3"),
        (4, "Sample 4 🔥🔥🔥🔥"), (5, "Sample 5 🔥🔥🔥🔥🔥")
    ]  # fmt: skip
    assert all(time.endswith(".4444444") for row in rows for time in row[2:])


@pytest.mark.parametrize("header", ["id,name", "id:INT4,name:STRING(9)", "INT4,STRING(9)", '"ID",Name'])
def test_a_header_is_told_by_its_names_or_types(sqlite, header):
    describe(put("public.items/LOAD1.csv.gz", header, "1,name"), 1, ITEMS)
    describe(put("public.items/LOAD2.csv", "name,id", "id,2"), 1, ITEMS)
    feed_to(sqlite).run()
    assert sqlite.rows("items") == [(1, "name"), (2, "id")]


def test_names_of_every_width_partitions_and_dialects(sqlite):
    for number, name in enumerate(["LOAD_1_00000009", "LOAD_1_0000000A", "LOAD_1_10", "LOAD_2_1"]):
        load(f"{number},x", name=f"{name}.csv")
    dialect = DIALECT | {"fieldDelimiter": "|", "nullValue": "NULL", "escapeChar": "\\"}
    change(0, "U,0,first", path="public.items__ct/20270309-1134010009.csv")
    partition = "public.items__ct/20270309T000000_20270310T000000"
    change(0, r'U|0|"a \"b\""', "U|1|NULL", path=f"{partition}/20270309-113401001.csv", dialect=dialect)
    feed = feed_to(sqlite)
    feed.run()
    assert sqlite.rows("items") == [(0, 'a "b"'), (1, None), (2, "x"), (3, "x")]


def test_a_load_goes_on_in_later_runs_and_segments(database):
    feed = feed_to(database)
    load("1,a", name="LOAD_2_00000001.csv")
    feed.run()
    load("2,b", name="LOAD_1_00000001.csv")
    feed.run()
    assert database.rows("items") == [(1, "a"), (2, "b")]


def test_json_beside_the_load_files_with_another_prefix(database):
    columns = {"id": "INT8", "name": "STRING", "sum": "NUMERIC", "ok": "BOOLEAN"}
    digits = "1" * 50 + ".50"
    load(f'{{ "id": 1, "name": "007", "sum": {digits}, "ok": true }}', name="LOAD1.json", columns=columns)
    load(name="LOAD2.json", columns=columns)
    row = '{ "id": 2, "name": "", "sum": null, "ok": false, "h_operation": "INSERT" }'
    describe(put(f"public.items/{stem(1)}.json", row), 1, columns | {"h_operation": "STRING"})
    feed_to(database, change_suffix="", header_prefix="h_").run()
    assert database.sql("select id, name, cast(sum as text), ok from items order by 1") == [
        (1, "007", digits, True),
        (2, "", None, False),
    ]


def test_other_spellings_arrive_as_their_values(postgresql):
    money = {"type": "NUMERIC", "precision": 5, "scale": 2}
    columns = {"id": "INT4", "sum": money, "ok": "BOOLEAN", "at": "DATETIME", "data": "BLOB"}
    load("007,.5,1,2024-02-29T10:00:00,0xff", '8,1.5E2,N,"",""', columns=columns)
    change(1, "U,7,+.25,1,2024-02-29T10:00:00Z,ab", columns=columns)
    feed_to(postgresql).run()
    assert postgresql.rows("items") == [
        (7, Decimal("0.25"), True, datetime(2024, 2, 29, 10), b"\xab"),
        (8, Decimal(150), False, None, b""),
    ]


def test_each_bad_value_is_reported_and_only_its_table_is_held_back(database):
    bad = {
        "small": ("INT1", "128", "out_of_range"),
        "count": ("UINT4", "-1", "out_of_range"),
        "whole": ("INT8", "1.5", "invalid_value"),
        "ratio": ("REAL4", "1e60", "out_of_range"),
        "cents": ({"type": "NUMERIC", "precision": 4, "scale": 2}, "1.234", "precision_loss"),
        "sum": ({"type": "NUMERIC", "precision": 4, "scale": 2}, "100", "out_of_range"),
        "day": ("DATE", "2023-02-29", "invalid_value"),
        "hour": ("TIME", "24:00:01", "invalid_value"),
        "at": ({"type": "DATETIME", "scale": 3}, "2024-01-01 00:00:00.1234", "precision_loss"),
        "ok": ("BOOLEAN", "maybe", "invalid_value"),
        "data": ("BLOB", "0G", "invalid_value"),
        "code": ({"type": "STRING", "length": 2}, "abc", "max_length"),
    }
    columns = {"id": "INT4"} | {name: kind for name, (kind, _, _) in bad.items()}
    nulls = "," * len(bad)
    rows = [",".join(["I", "2", *(bad[name][1] * (name == one) for name in bad)]) for one in bad]
    load(f"1{nulls}", columns=columns, table="a")
    file = change(1, f"D,1{nulls}", *rows, f"X,3{nulls}", f"I,{nulls}", columns=columns, table="a")
    change(2, f"I,9{nulls}", columns=columns, table="a")
    load("1,a")
    feed = feed_to(database)
    assert faults(feed.run(status=1)) == [
        *((line, name, code) for line, (name, (_, _, code)) in enumerate(bad.items(), 2)),
        (len(bad) + 2, "header__change_oper", "one_of"),
        (len(bad) + 3, "id", "mandatory"),
    ]
    assert (database.sql("select id from a"), database.rows("items")) == ([(1,)], [(1, "a")])
    remove(file)
    feed.run()
    assert database.sql("select id from a order by 1") == [(1,), (9,)]


def test_rows_that_the_database_refuses_hold_back_only_their_table(postgresql):
    feed = feed_to(postgresql)
    load("1,a", table="a")
    load("1,a")
    feed.run()
    postgresql.sql("alter table a add check (name <> 'bad')")
    change(1, "I,2,good", table="a")
    change(2, "I,3,bad", table="a")
    change(3, "I,2,b")
    assert feed.run(status=1).codes == [(f"{stem(2)}.csv", "database")]
    assert postgresql.rows("a") == [(1, "a"), (2, "good")]
    assert postgresql.rows("items") == [(1, "a"), (2, "b")]


def test_a_cut_file_or_damaged_metadata_is_refused(sqlite):
    describe(put("public.items/LOAD1.csv", "1,a"), 2, ITEMS)
    load("1,a", table="other").with_suffix(".dfm").write_text("{")
    run = feed_to(sqlite).run(status=1)
    assert run.codes == [("LOAD1.csv", "control"), ("LOAD00000001.csv", "damaged_file")]
    assert not sqlite.has("items")


@pytest.mark.parametrize(
    ("order", "insert", "nothing", "name"),
    [("bytes", "8001", "80", "0001"), ("number", "180", "0080", "0100")],
)
def test_a_null_whose_bit_is_clear_was_not_sent(database, order, insert, nothing, name):
    load("1,a", "2,b")
    rows = [f",I,{insert},,,,,3,c", f",U,{nothing},,,,,1,", f",U,{name},,,,,2,"]
    change(1, *rows, ",B,,,,,,3,", f",U,{nothing},,,,,4,", header=USUAL)
    other = "number" if order == "bytes" else "bytes"
    assert f"mask_order: {order}" in feed_to(database, mask_order=other).run(status=1).stderr
    feed_to(database, mask_order=order).run()
    assert database.rows("items") == [(1, "a"), (2, None), (4, "c")]


def test_a_table_without_a_key_needs_before_images(database):
    feed = feed_to(database)
    load("1,a", "1,a", ",", key=())
    change(1, "B,1,a", "U,1,b", "D,,", key=())
    change(2, "U,1,c", key=())
    assert "without a key" in feed.run(status=1).stderr
    assert database.rows("items", "2") == [(1, "a"), (1, "b")]


def test_a_before_image_waits_for_its_update_in_the_next_file(sqlite):
    feed = feed_to(sqlite)
    load("1,a")
    change(1, "I,2,b", "B,1,a")
    assert "waits" in feed.run().stderr
    assert sqlite.rows("items") == [(1, "a")]
    change(2, "U,3,a")
    feed.run()
    assert sqlite.rows("items") == [(2, "b"), (3, "a")]


def test_null_rows_of_a_single_column(sqlite):
    load("", '""', "a", "", "", columns={"name": "STRING"})
    feed_to(sqlite).run()
    assert sqlite.rows("items") == [(None,), (None,), (None,), ("",), ("a",)]


def test_changes_without_an_operation_are_not_taken_for_inserts(sqlite):
    change(1, "1,1,", header=("change_seq",))
    assert feed_to(sqlite).run(status=1).codes == [(f"{stem(1)}.csv", "missing_column")]


def test_a_file_waits_for_its_metadata_and_holds_later_ones(sqlite):
    feed = feed_to(sqlite)
    load("1,a")
    put(f"public.items__ct/{stem(1)}.csv", "U,1,b")
    change(2, "U,1,c")
    assert "waits for its .dfm" in feed.run().stderr
    assert sqlite.rows("items") == [(1, "a")]
    assert "LOAD00000001" in feed.ask("status")
    change(1, "U,1,b")
    feed.run()
    assert sqlite.rows("items") == [(1, "c")]


def test_applied_files_may_go_and_a_late_one_stops_the_table(sqlite):
    feed = feed_to(sqlite)
    applied = [load("1,a"), change(2, "U,1,b"), change(4, "U,1,c"), change(6, "U,1,d")]
    feed.run()
    remove(applied[0])
    assert feed.run().written == 0
    remove(applied[1])
    os.utime(change(3, "U,1,late"), (0, 0))
    change(7, "I,2,e")
    assert feed.run(status=1).codes == [(f"{stem(3)}.csv", "late_file")]
    assert "--overwrite" in feed.run("--afresh", status=1).stderr
    assert sqlite.rows("items") == [(1, "d")]
    feed.run("--adopt")
    assert sqlite.rows("items") == [(1, "d"), (2, "e")]
    shutil.rmtree("in/public.items__ct")
    assert feed.run().written == 0


@pytest.mark.parametrize("name", ["LOAD00000001.csv", "LOAD00000002.csv"])
def test_a_reload_stops_the_table_until_it_starts_afresh(database, name):
    feed = feed_to(database)
    old = [load("1,a"), change(1, "I,2,b")]
    feed.run()
    for file in old:
        remove(file)
    load("3,c", name=name)
    run = feed.run(status=1)
    assert run.codes[0][0] == name and "--afresh" in run.stderr
    assert database.rows("items") == [(1, "a"), (2, "b")]
    feed.run("--afresh")
    assert database.rows("items") == [(3, "c")]
    assert feed.run().written == 0


def test_after_a_reset_the_folder_replaces_the_rows(sqlite):
    feed = feed_to(sqlite)
    load("1,a", key=())
    feed.run()
    feed.ask("reset")
    assert feed.run().written == 1
    assert sqlite.rows("items") == [(1, "a")]


def test_patterns_pick_tables(sqlite):
    for table in ("items", "item_notes", "other"):
        load("1,a", table=table)
    feed_to(sqlite, tables=["public.item*"]).run()
    assert [sqlite.has(table) for table in ("items", "item_notes", "other")] == [True, True, False]


def test_a_header_with_types_is_enough(sqlite):
    put("public.a%2Eb/LOAD1.csv", "id:INT4;name:STRING(5)", "1;a", "2;b")
    put(f"public.a%2Eb__ct/{stem(1)}.csv", "header__change_oper:STRING(1);id:INT4;name:STRING(5)", "U;1;c")
    put("public.bare/LOAD1.csv", "id,name", "1,a")
    assert feed_to(sqlite).state(primary_key=["id"]).run(status=1).codes == [("LOAD1.csv", "no_header")]
    assert sqlite.rows('"a.b"') == [(1, "c"), (2, "b")]


def test_a_definition_describes_files_without_metadata(postgresql):
    declared = fields(
        id={"type": "integer", "unique": True},
        day={"type": "date", "pattern": "M/d/yyyy", "mandatory": True},
        at="datetime",
    )
    put("public.items/LOAD1.csv", "day,id,at", "1/31/2024,1,2024-01-01 10:00:00.5", "2/1/2024,2,")
    put(
        f"public.items__ct/{stem(1)}.csv",
        ",D,80,,,,,2,,",
        ",I,8003,,,,,3,3/4/2024,",
        ",U,0001,,,,,1,5/6/2024,",
    )
    put(f"public.items__ct/{stem(2)}.json", '{"header__change_oper": "I", "id": 4, "day": null, "at": null}')
    assert faults(feed_to(postgresql, fields=declared).run(status=1)) == [(1, "day", "mandatory")]
    assert postgresql.rows("items") == [
        (1, date(2024, 5, 6), datetime(2024, 1, 1, 10, 0, 0, 500_000)),
        (3, date(2024, 3, 4), None),
    ]


def test_a_header_of_types_alone_is_no_row(sqlite):
    put("public.items/LOAD1.csv", "STRING(5),NCLOB", "a,b")
    feed_to(sqlite, fields=fields(code="string", name="string")).run()
    assert sqlite.rows("items") == [("a", "b")]


def test_plain_change_rows_of_one_table(sqlite):
    put("day9.csv", "INSERT,1,a", "insert,2,b")
    put("day10.csv", "UPDATE,1,c", "DELETE,2,")
    declared = fields(id="integer", name="string")
    feed = feed_to(sqlite, fields=declared, table="items", change_columns=["operation"])
    feed.state(primary_key=["id"]).run()
    assert sqlite.rows("items") == [(1, "c")]


def test_plain_change_rows_of_several_tables(sqlite):
    key = {"type": "integer", "unique": True}
    tables = [
        {"name": "orders", "fields": fields(id=key, city="string")},
        {"name": "notes", "fields": fields(id=key, text="string", rank="integer")},
    ]
    put("orders/LOAD1.csv", "41,Oslo", "42,Rome")
    when = "2027-03-09 14:05:07,ana"
    put("1.csv", f"DELETE,orders,{when},41,Oslo", f'INSERT,"notes",{when},1,"a\nDELETE,orders,",2')
    put("2.csv", f"UPDATE,orders,{when},42,Bern", f"INSERT,notes,{when},2,b,high")
    feed = feed_to(sqlite, records=tables, change_columns=["operation", "table", "timestamp", "user"])
    assert faults(feed.run(status=1)) == [(2, "rank", "invalid_value")]
    assert sqlite.rows("orders") == [(42, "Bern")]
    assert sqlite.rows("notes") == [(1, "a\nDELETE,orders,", 2)]
    put("3.csv", f"INSERT,others,{when},1")
    assert ("3.csv", "record_type") in feed.run(status=1).codes


def test_a_file_too_large_to_hold_is_still_whole_or_absent(sqlite):
    feed = feed_to(sqlite)
    load("0,a")
    wide = "x" * 1000
    rows = [row for id in range(30_000) for row in (f"B,{id},{wide}", f"U,{id + 1},{wide}")]
    change(1, *rows, "I,bad,")
    assert faults(feed.run(status=1)) == [(60_001, "id", "invalid_value")]
    assert sqlite.rows("items") == [(0, "a")]
    file = change(1, *rows)
    feed.run()
    assert sqlite.rows("items") == [(30_000, wide)]
    file.unlink()
