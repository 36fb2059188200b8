"""What every store must do: the conformance suite."""

import hashlib
import random
from pathlib import Path

import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable
from feeds import Feed
from harness import MIB, define, fields, flatbed, rows_of, running, wait_until, write
from network import DOWN, UP, cut
from servers import ACCOUNT_KEY, PASSWORD, free_port

from stores import REMOTE, on_stores

everywhere = on_stores("local", "hdfs", *REMOTE)
BINARY = ("--in", "format=binary", "--out", "format=binary")
LARGE = random.Random(7).randbytes(17 * MIB + 3)  # three parts
PEOPLE = b"id,name,team\n1,Ann,a\n2,Bo,b\n3,Cy,a\n"
ROWS = [(1, "Ann", "a"), (2, "Bo", "b"), (3, "Cy", "a")]
ODD_NAMES = [
    "a b.csv",
    "c+d&e=f.csv",
    "100%25.csv",
    "ø/日本.csv",
    "it's #1?.csv",
    '<x>"y".csv',
    "semi;colon~.csv",
]


def digests(files):
    return {name: hashlib.sha1(data).hexdigest() for name, data in files.items()}


def assert_holds(store, files):
    assert digests(store.files()) == digests(files)
    assert store.uploads() == []


def listed(location):
    return [line.split(maxsplit=2)[2] for line in flatbed("ls", location).stdout.decode().splitlines()]


@everywhere
def test_rows_go_there_and_back_in_every_format(store):
    write("in.csv", PEOPLE)
    for name in ("a.parquet", "b.csv.gz", "c.avro", "d.orc", "e.jsonl"):
        flatbed("copy", "in.csv", f"box:{name}")
        assert flatbed("copy", f"box:{name}", "-").stdout == PEOPLE
    assert rows_of(pq.read_table(store.download("", "got") + "/a.parquet")) == ROWS
    assert flatbed("infer", "box:b.csv.gz").stdout.startswith(b"name: b\n")
    assert b"Ann" in flatbed("preview", "box:c.avro").stdout
    assert len(store.names()) == 5


@everywhere
def test_odd_names_and_empty_files_are_kept(store):
    files = {name: name.encode() for name in ODD_NAMES} | {"empty.csv": b""}
    store.fill({f"in/{name}": data for name, data in files.items()})
    flatbed("copy", "box:in", "box:out/", *BINARY)
    assert store.files("out/") == files
    assert sorted(listed("box:out")) == sorted({name.replace("日本.csv", "") for name in files})
    assert listed("box:out/*+*") == ["c+d&e=f.csv"]


@everywhere
def test_a_large_file_is_replaced_only_when_asked(store):
    store.put("a.bin", b"old")
    write("large.bin", LARGE)
    assert "exists; --overwrite" in flatbed("copy", "large.bin", "box:a.bin", *BINARY, status=2).stderr
    assert_holds(store, {"a.bin": b"old"})
    flatbed("copy", "large.bin", "box:a.bin", *BINARY, "--overwrite")
    assert_holds(store, {"a.bin": LARGE})
    assert flatbed("copy", "box:a.bin", "-", *BINARY).stdout == LARGE
    assert (
        "the same file"
        in flatbed("copy", "box:a.bin", "box:/./a.bin", *BINARY, "--overwrite", status=2).stderr
    )


@on_stores("s3", "sftp", "webhdfs", "dbfs", "volume", pytest.param("azure", marks=pytest.mark.sweep))
def test_a_listing_goes_past_its_first_page(store):
    count = {"s3": 1010, "azure": 5010}.get(store.kind, 120)
    store.fill({f"in/{number}.csv": b"id\n%d\n" % number for number in range(count)})
    assert flatbed("copy", "box:in/", "-").stdout.split()[1:] == [b"%d" % number for number in range(count)]


@everywhere
@pytest.mark.parametrize("size", [10, 9 * MIB])
def test_of_two_that_create_one_file_one_wins(store, size):
    """Both have found the name free, and have read more than a pipe holds, before either ends."""
    contents = [bytes([racer]) * (size + MIB // 2) for racer in range(2)]
    words = ("copy", "-", "box:a.bin", *BINARY)
    with running(*words) as first, running(*words) as second:
        for process, data in zip((first, second), contents, strict=True):
            process.stdin.write(data)
        for process in (first, second):
            process.stdin.close()
        statuses = [first.wait(), second.wait()]
        assert sorted(statuses) == [0, 2], first.stderr.read() + second.stderr.read()
    assert_holds(store, {"a.bin": contents[statuses.index(0)]})


def test_a_kill_during_an_upload_shows_nothing_and_the_next_run_clears_up(store):
    write("large.bin", LARGE)
    with running("copy", "large.bin", "box:a.bin", *BINARY) as process:
        store.data_relay.after(12 * MIB, UP, lambda: (process.kill(), cut()))
        assert process.wait() == -9
    assert store.visible() == []
    assert store.uploads() == (["a.bin"] if store.kind == "s3" else [])
    flatbed("copy", "-", "box:b.bin", *BINARY, stdin=b"next")
    assert_holds(store, {"b.bin": b"next"})


@pytest.mark.parametrize("position", [3 * MIB, 12 * MIB])
def test_a_cut_in_an_upload_is_mended_or_leaves_nothing(store, position):
    store.data_relay.after(position, UP, cut)
    # A block of DBFS has no offset, so it cannot be sent again.
    flatbed("copy", write("large.bin", LARGE), "box:a.bin", *BINARY, status=3 if store.kind == "dbfs" else 0)
    assert store.data_relay.has_acted.is_set()
    assert_holds(store, {} if store.kind == "dbfs" else {"a.bin": LARGE})


def test_a_cut_in_a_download_is_mended(store):
    store.put("a.bin", LARGE)
    store.data_relay.after(5 * MIB, DOWN, cut)
    assert flatbed("copy", "box:a.bin", "-", *BINARY).stdout == LARGE
    assert store.data_relay.has_acted.is_set()


def test_a_file_that_is_replaced_while_it_is_read_is_an_error(store):
    store.put("a.bin", LARGE)
    store.data_relay.after(MIB, DOWN, lambda: store.put("a.bin", LARGE[::-1] + b"more"))
    assert (
        "changed while it was being read" in flatbed("copy", "box:a.bin", "got.bin", *BINARY, status=3).stderr
    )
    assert not Path("got.bin").exists()


@everywhere
def test_a_refused_input_leaves_nothing(store):
    write("in.csv", "id,text\n" + f"1,{'x' * 1000}\n" * 20_000 + "bad,x\n")
    for target in ("box:a.csv", "box:folder.csv/"):
        flatbed("copy", "in.csv", target, "-d", define(fields=fields(id="integer", text="string")), status=1)
    assert_holds(store, {})
    assert listed("box:") == []


@everywhere
def test_a_partitioned_folder_is_written_replaced_and_read(store):
    words = ("box:lake.parquet", "--out", "partition_by=team")
    flatbed("copy", write("old.csv", "id,name,team\n9,Old,a\n8,Old,z\n"), *words)
    assert "not empty" in flatbed("copy", write("in.csv", PEOPLE), *words, status=2).stderr
    flatbed("copy", "in.csv", *words, "--overwrite")
    assert listed("box:lake.parquet") == ["_SUCCESS", "team=a/", "team=b/"]
    assert (
        sorted(rows_of(ds.dataset(store.download("lake.parquet/", "got"), partitioning="hive").to_table()))
        == ROWS
    )
    assert sorted(flatbed("copy", "box:lake.parquet", "-").stdout.split()) == sorted(PEOPLE.split())
    store.put("lake.parquet/notes.txt", b"mine")
    assert "notes.txt, which is no part" in flatbed("copy", "in.csv", *words, "--overwrite", status=2).stderr


@everywhere
def test_a_delta_table_takes_appends(store):
    for _ in range(2):
        flatbed("copy", write("in.csv", PEOPLE), "box:table", "--out", "format=delta", "--mode", "append")
    table = DeltaTable(store.download("table/", "got"))
    assert (table.version(), sorted(rows_of(table.to_pyarrow_table()))) == (1, sorted(2 * ROWS))
    assert len(flatbed("copy", "box:table", "-").stdout.split()) == 7


@everywhere
def test_a_feed_loads_each_file_once_and_puts_it_away(store):
    archive = {"local": "box:done"}.get(store.kind, "done")
    source = {"connection": "box", "location": "in/", "archive": archive, "quarantine": "box:bad"}
    feed = Feed({"location": "box:lake/"}, source)
    store.fill({"in/1.csv": b"id,name\n1,a\n", "in/2.csv": b"id,name\nx,b\n", "in/3.csv": b"id,name\n3,c\n"})
    assert feed.run(status=1).written == 2
    assert (store.files("in/"), sorted(store.files("done/")), sorted(store.files("bad/"))) == (
        {},
        ["1.csv", "3.csv"],
        ["2.csv"],
    )
    store.remove("bad/2.csv")
    assert feed.run().written == 0
    store.put("in/4.csv", b"id,name\n4,d\n")
    assert feed.run().written == 1
    assert sorted(rows_of(ds.dataset(store.download("lake/", "got")).to_table())) == [
        (1, "a"),
        (3, "c"),
        (4, "d"),
    ]
    assert "3 files as loaded" in feed.ask("verify")
    assert [name for name in store.names() if Path(name).name.startswith(".")] == []


def test_rejects_and_a_report_can_go_to_a_store(store):
    definition = define(fields=fields(id="integer"), on_error="reject_rows", max_rejects=1)
    words = ("--rejects", "box:bad.csv", "--report", "box:report.json")
    flatbed("copy", write("in.csv", "id\n1\nx\n"), "box:out.csv", "-d", definition, *words, status=4)
    assert store.names() == ["bad.csv", "bad.csv.reasons.jsonl", "out.csv", "report.json"]
    assert store.get("bad.csv") == b"id\nx\n"


def test_a_test_tells_the_address_from_the_login_from_the_folder(store):
    def failure(**keys):
        before = store.keys
        store.state(retries=0, **keys)
        said = (
            flatbed("connections", "test", "box", status=3).stderr
            + flatbed("connections", "list").stdout.decode()
        )
        assert not any(secret in said for secret in ("Zebra9", "WmVicmE5", PASSWORD, ACCOUNT_KEY))
        store.keys = before
        return said

    store.put("a.csv", PEOPLE)
    assert b"box works" in flatbed("connections", "test", "box").stdout
    assert "cannot be reached" in failure(**store.at(free_port()))
    assert "the credentials are refused" in failure(**dict(store.wrong_login))
    assert "no such file or folder" in failure(path=store.keys.get("path", "") + "/absent")
    if key := {"s3": "bucket", "azure": "container"}.get(store.kind):
        assert f'the {key} "absent" does not exist' in failure(**{key: "absent"})


def test_a_path_cannot_leave_the_connections_folder(store):
    assert "leads out" in flatbed("ls", "box:a/../../b", status=2).stderr
    assert store.relay.requests == 0


def test_a_server_that_is_down_is_no_missing_file(store):
    """An inbox that cannot be listed must not pass for an empty one."""
    store.state(retries=0, **store.at(free_port()))
    feed = Feed({"location": "lake/"}, {"connection": "box", "location": "in/"})
    assert "cannot be reached" in feed.run(status=3).stderr


@on_stores("s3", "sftp")
def test_a_followed_feed_starts_with_what_waits_in_a_store(store, sqlite):
    store.put("in/1.csv", b"id,name\n1,a\n")
    feed = Feed(sqlite, {"location": "box:in/", "after_load": "delete"})
    with running("run", feed.path, "--follow"):
        wait_until(lambda: store.names() == [])
    assert sqlite.rows("people") == [(1, "a")]
