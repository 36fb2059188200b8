"""Feeds, Delta and replication on remote stores: whole and once, whichever request is the last."""

import itertools
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.dataset as ds
import pytest
from deltalake import DeltaTable
from feeds import Feed, ids
from harness import flatbed, rows_of, running, write
from network import WRITE, cut

from replication import Published, assert_same, from_files, to_files
from stores import REMOTE, on_stores

in_clouds = on_stores("s3", "azure")
# Which of its writes a run dies before: some now, and each in the sweep.
strides = pytest.mark.parametrize("stride", [7, pytest.param(1, marks=pytest.mark.sweep)])


def is_killed_at(request, store, *words):
    """Whether the run came as far as that request to write, which never reaches the server."""
    with running(*words) as process:
        store.relay.after(request, WRITE, lambda: (process.kill(), cut()))
        status = process.wait()
        store.relay.after(1 << 60, WRITE, cut)
        assert status in (0, -9), process.stderr.read()
    return status == -9


def rows_in(store, folder, form):
    shutil.rmtree("got", ignore_errors=True)
    store.download(folder, "got")
    table = (
        DeltaTable("got").to_pyarrow_table()
        if form == "delta"
        else ds.dataset("got", partitioning="hive").to_table()
    )
    return sorted(rows_of(table))


@in_clouds
@strides
@pytest.mark.parametrize("form", ["parquet", "delta"])
def test_a_killed_feed_loads_once(store, form, stride):
    for request in itertools.count(stride, stride):
        store.put(f"{request}/in/1.csv", b"id,name\n1,a\n2,b\n")
        target = {"location": f"box:{request}/lake/", "format": form, "partition_by": ["name"]}
        feed = Feed(
            target, {"location": f"box:{request}/in/", "archive": f"{request}/done"}, name=f"f{request}"
        )
        was_killed = is_killed_at(request, store, "run", feed.path)
        feed.run()
        assert rows_in(store, f"{request}/lake/", form) == [(1, "a"), (2, "b")], request
        assert (store.files(f"{request}/in/"), list(store.files(f"{request}/done/"))) == ({}, ["1.csv"]), (
            request
        )
        if not was_killed:
            break
    assert request > 10


@on_stores("s3", "azure", "webhdfs", "dbfs")
@pytest.mark.parametrize("stride", [3, pytest.param(1, marks=pytest.mark.sweep)])
def test_a_killed_copy_of_a_folder_is_never_read_in_part_and_is_rolled_forward(store, stride):
    write("in.csv", "id,name\n1,a\n2,b\n3,c\n")
    rerun_statuses = set()
    for request in itertools.count(1, stride):
        words = ("copy", "in.csv", f"box:{request}.parquet", "--out", "partition_by=name")
        if not is_killed_at(request, store, *words):
            break
        read = flatbed("copy", f"box:{request}.parquet", "-", status=(0, 3))
        assert len(read.stdout.split()) == (4 if read.returncode == 0 else 0), request
        rerun_statuses.add(flatbed(*words, status=(0, 2)).returncode)
        assert rows_in(store, f"{request}.parquet/", "parquet") == [(1, "a"), (2, "b"), (3, "c")], request
        assert "_SUCCESS" in store.files(f"{request}.parquet/")
    assert rerun_statuses == {0, 2}


@in_clouds
def test_racing_appends_to_a_delta_table_all_arrive(store):
    def append(number):
        flatbed(
            "copy", "-", "box:table", "--out", "format=delta", "--mode", "append", stdin=b"id\n%d\n" % number
        )

    append(0)
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(append, range(1, 11)))
    assert rows_in(store, "table/", "delta") == [(number,) for number in range(11)]


@on_stores(*REMOTE)
def test_one_run_at_a_time_writes_a_folder_and_a_dead_one_does_not_keep_it(store, source):
    source.sql("create table t (id int primary key)")
    feed = to_files(source, location="box:out/")
    with feed.following() as process:
        assert b"t" in process.stderr.readline()
        process.send_signal(signal.SIGSTOP)
        assert "another run is replicating" in feed.run("--state", "elsewhere", status=3).stderr
    source.sql("insert into t values (1)")
    feed.run()
    files = Published("t", store.download("out/", "got"))
    assert [row["id"] for row in files.loaded + files.changes] == ["1"]


@on_stores("sftp")
def test_another_machines_lease_holds_for_a_minute(store):
    feed = Feed({"location": "box:lake/"})
    feed.put("1.csv", "1,a")
    lease = "lake/_flatbed/.flatbed-000000000000-1-0000000000000000.lease"
    store.put(lease, b"\n")
    assert "another run is loading" in feed.run(status=3).stderr
    path = store.folder / lease
    old = path.stat().st_mtime - 70
    os.utime(path, (old, old))
    assert feed.run().written == 1
    assert not path.exists()


@on_stores("sftp", "volume")
@pytest.mark.parametrize("after_load", ["delete", "archive"])
def test_a_new_file_with_the_size_and_time_of_a_loaded_one_is_loaded(store, sqlite, after_load):
    feed = Feed(sqlite, {"location": "box:in/", "after_load": after_load})
    for number in (1, 2):
        store.put("in/day.csv", b"id,name\n%d,a\n" % number)
        os.utime(store.folder / "in/day.csv", (1e9, 1e9))
        feed.run()
    assert ids(sqlite) == [1, 2]


@on_stores("sftp")
def test_a_file_that_grows_after_it_was_fetched_ahead_is_not_loaded_in_part(store, sqlite):
    store.fill({f"in/{number}.csv": b"id,name\n%d,a\n" % number for number in range(12)})
    feed = Feed(sqlite, {"location": "box:in/"})
    store.relay.delay = 0.02
    with running("run", feed.path) as process:
        assert b"0.csv" in process.stderr.readline()
        store.put("in/11.csv", b"id,name\n11,a\n12,b\n")
        store.relay.delay = 0
        assert process.wait() in (0, 1)
    feed.run()
    assert ids(sqlite) == list(range(13))


@on_stores("azure")
def test_names_that_other_tools_leave_are_never_dropped_unsaid(store):
    store.fill({"in/sub": b"", "in/sub/a.csv": b"id\n1\n"})
    assert flatbed("copy", "box:in/", "-").stdout == b"id\n1\n"
    store.put("in//b.csv", b"id\n2\n")
    assert "two slashes" in flatbed("copy", "box:in/", "-", status=3).stderr
    assert "or its name is wrong" in Feed({"location": "lake/"}, {"location": "box:typo/"}).run().stderr


@in_clouds
def test_a_replica_goes_through_a_store_and_back(store, source, postgresql):
    source.sql("create table t (id int primary key, name text); insert into t values (1, 'a'), (2, 'b')")
    out, back = to_files(source, location="box:out/"), from_files(postgresql, location="box:out/")
    for change in (
        "select 1",
        "update t set name = 'c' where id = 1",
        "delete from t where id = 2",
        "select 1",
    ):
        source.sql(change)
        out.run()
        back.run()
        assert_same(source, postgresql, "t")
    assert Published("t", store.download("out/", "got")).operations("id") == [("U", "1"), ("D", "2")]
    assert not [name for name in store.names() if name.endswith((".tmp", ".lease", ".part"))]


@in_clouds
@strides
def test_killed_replication_publishes_each_change_once(store, source, stride):
    source.sql("create table t (id int primary key)")
    feed = to_files(source, location="box:out/")
    feed.run()
    for count, request in enumerate(itertools.count(stride, stride), 1):
        source.sql("insert into t values (%s)", count)
        was_killed = is_killed_at(request, store, "run", feed.path)
        feed.run()
        if not was_killed:
            break
    changes = Published("t", store.download("out/", Path("got"))).operations("id")
    assert changes == [("I", str(number + 1)) for number in range(count)] and count > 1
