"""Replication is exactly once, whenever a feed or its server dies (docs/replication.md)."""

import contextlib
import itertools
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import servers
from harness import MIB, PATIENCE, ROOT, command, flatbed, running, wait_until
from test_crashes import LIBRARY, STATUSES, is_sanitized
from workload import FIRST_PATTERNS, LATE, TABLES, Workload

from databases import PostgresqlDatabase
from replication import Published, assert_same, direct, from_files, to_files

SMALL_FILES = {"max_file_size": "40KB", "change_file_size": "20KB", "change_file_age": "300ms"}
FORMATS = {
    "csv": {"format": "delimited"},
    "gzip": {"format": "delimited", "compression": "gzip", "before_images": True},
    "json": {"format": "json", "before_images": True},
    "parquet": {"format": "parquet"},
}
SOME_TABLES = [table for table in TABLES if table != LATE]


class Witness:
    """Looks at out/ whenever its feed is not running, and remembers what was published."""

    def __init__(self):
        self.contents = {}

    def look(self):
        files = [path for path in Path("out").glob("[!.]*/[!.]*") if path.suffix != ".tmp"]
        contents = {path: hash(path.read_bytes()) for path in files}
        assert [path for path, content in self.contents.items() if contents.get(path) != content] == []
        newest = {path.parent: path.name for path in sorted(self.contents) if path.suffix != ".dfm"}
        for path in contents.keys() - self.contents.keys():
            if path.parent.name.endswith("__ct") and path.suffix != ".dfm":
                assert path.name > newest.get(path.parent, ""), path
        self.contents = contents

    def look_at_the_end(self, source, tables):
        self.look()
        assert list(Path("out").rglob("*.tmp")) == []
        for table in tables:
            assert_each_change_once(table)
            stamps = source.sql(f"select stamp from {TABLES[table]}")
            assert stamps_by_replaying(table) == sorted(stamp for (stamp,) in stamps), table


def stamps_by_replaying(table):
    """So that the files are known to be right by a reader other than Flatbed."""
    published, stamps = Published(table), defaultdict(list)
    for row in published.loaded + published.changes:
        operation, key = row.get("header__change_oper", "I"), row.get("id", row["stamp"])
        if operation == "T":
            stamps.clear()
        if operation in "BUD":
            del stamps[key][-1:]
        if operation in "IU":
            stamps[key].append(int(row["stamp"]))
    return sorted(itertools.chain(*stamps.values()))


def assert_each_change_once(table):
    """By the workload's own marks. A reload says all rows again, so a truncation starts the count anew."""
    published = Published(table)
    changes = published.changes
    numbers = [row["header__change_seq"] for row in changes]
    assert numbers == sorted(numbers), table
    assert len(set(zip(numbers, (row["header__change_oper"] for row in changes), strict=True))) == len(
        changes
    )
    seen = Counter()
    for row in published.loaded + changes:
        operation = row.get("header__change_oper", "I")
        if operation == "T":
            assert table != "journal", "it was reloaded without a cause"
            seen.clear()
        elif operation != "B":
            mark = ("gone", row.get("id", row["stamp"])) if operation == "D" else ("written", row["stamp"])
            seen[mark] += 1
            assert int(mark[1]) > 0, f"{table}: rolled back: {row}"
            assert seen[mark] <= int(row.get("copies", 1)), f"{table}: twice: {row}"


def feeds_through(route, source, replica):
    if route == "direct":
        return [direct(source, replica, FIRST_PATTERNS, segments=2)]
    Path("out").mkdir()
    return [
        to_files(source, FIRST_PATTERNS, {"segments": 2}, **SMALL_FILES, **FORMATS[route]),
        from_files(replica),
    ]


def is_killed(feed, chance):
    """A drain may end in time. A followed feed must not end."""
    follows = chance.random() < 0.7
    with tempfile.TemporaryFile() as log:
        with (
            running("run", feed.path, *["--follow"] * follows, stderr=log) as process,
            contextlib.suppress(subprocess.TimeoutExpired),
        ):
            process.wait(chance.uniform(0.02, chance.choice([0.3, 1, 3])))
        log.seek(0)
        assert process.returncode in (-signal.SIGKILL, *[0] * (not follows)), log.read().decode()
    return process.returncode != 0


def kill_repeatedly(feed, kills, seed, witness):
    chance = random.Random(f"{seed} {feed.path}")
    for kill in range(kills):
        if kill == kills // 2 and "tables" in feed.keys["source"]:
            feed.state(source={"tables": [*FIRST_PATTERNS, LATE]})
        while not is_killed(feed, chance):
            pass
        if "format" in feed.keys["target"]:
            witness.look()


def drain_and_compare(feeds, source, replica, witness, tables):
    for feed in feeds:
        feed.run()
    if len(feeds) > 1:
        witness.look_at_the_end(source, tables)
    assert_same(source, replica, *tables)
    for feed in feeds:
        feed.ask("verify")


def swept(*values):
    return pytest.param(*values, marks=pytest.mark.sweep)


@pytest.mark.parametrize(
    ("seed", "route", "kind", "kills"),
    [
        (1, "csv", "postgresql", 8),
        (2, "direct", "sqlite", 3),
        swept(3, "csv", "postgresql", 60),
        swept(4, "gzip", "sqlite", 40),
        swept(5, "json", "postgresql", 40),
        swept(6, "parquet", "postgresql", 40),
        swept(7, "direct", "postgresql", 20),
        swept(8, "direct", "sqlite", 20),
    ],
)
def test_the_copy_equals_the_source_however_the_feeds_are_killed(request, source, seed, route, kind, kills):
    replica = request.getfixturevalue(kind)
    workload, witness = Workload(source, seed), Witness()
    feeds = feeds_through(route, source, replica)
    with workload.running(seconds_between_alterations=0.25), ThreadPoolExecutor() as pool:
        list(pool.map(lambda feed: kill_repeatedly(feed, kills // len(feeds), seed, witness), feeds))
    drain_and_compare(feeds, source, replica, witness, TABLES)


def spoil_each_step(feed, fault, prepare, check, stride):
    """Goes on until a run is over before its fault is due."""
    if is_sanitized():
        pytest.skip("a sanitizer intercepts the same calls as the fault library")
    assert LIBRARY.exists(), "build the target flatbed_faults"
    for step in itertools.count(1, stride):
        prepare()
        settings = {"LD_PRELOAD": str(LIBRARY), "FAULT": fault, "FAULT_STEP": str(step)}
        spoiled = flatbed("run", feed.path, status=STATUSES[fault], env=os.environ | settings)
        print(step, spoiled.stderr)
        assert servers.PASSWORD not in spoiled.stderr
        check()
        if not re.search(r"fault: \w+", spoiled.stderr):
            break
    assert step > 1 and spoiled.returncode == 0


@pytest.mark.parametrize(("fault", "stride"), [("kill", 13), *(swept(fault, 1) for fault in STATUSES)])
def test_changes_are_published_once_whichever_step_is_spoiled(source, sqlite, fault, stride):
    tables = ["journal", "documents"]
    workload, witness = Workload(source, seed=0), Witness()
    feed = to_files(source, [f"public.{table}" for table in tables])
    feed.run()

    def recover():
        witness.look()
        feed.run()
        witness.look()
        assert list(Path("out").rglob("*.tmp")) == []

    spoil_each_step(feed, fault, lambda: workload.write(transactions=8), recover, stride)
    drain_and_compare([feed, from_files(sqlite)], source, sqlite, witness, tables)


@pytest.mark.sweep
@pytest.mark.parametrize("fault", list(STATUSES))
def test_so_is_a_full_load(source, monkeypatch, tmp_path, fault):
    source.sql("create table t (id integer primary key); insert into t select generate_series(1, 1000)")
    feed, numbers = to_files(source, source={"segments": 2}), itertools.count()

    def start_anew():
        monkeypatch.chdir(tempfile.mkdtemp(dir=tmp_path))
        feed.state()

    def recover():
        witness = Witness()
        witness.look()
        source.sql("insert into t values (%s)", -next(numbers))
        feed.run()
        witness.look()
        assert list(Path("out").rglob("*.tmp")) == []
        published = sorted(int(row["id"]) for row in Published("t").loaded + Published("t").changes)
        assert [(id,) for id in published] == source.rows("t")
        feed.ask("reset")

    spoil_each_step(feed, fault, start_anew, recover, stride=1)


@pytest.mark.sweep
@pytest.mark.parametrize("route", ["csv", "direct"])
def test_a_server_that_crashes_under_the_feeds_loses_and_doubles_nothing(route):
    """Its slots then fall back to their last checkpoint, and send again what was confirmed."""
    with own_databases() as (source, replica):
        workload, witness = Workload(source, seed=9), Witness()
        feeds = feeds_through(route, source, replica)
        drain_and_compare(feeds, source, replica, witness, SOME_TABLES)
        with contextlib.ExitStack() as stack:
            for feed in feeds:
                stack.enter_context(feed.following(stderr=None))
            for _ in range(4):
                workload.write(transactions=100, alterations=4)
                source.server.kill()
                source.server.start()
            source.sql("insert into journal (stamp) values (1)")
            wait_until(lambda: replica.sql("select 1 from journal where stamp = 1"))
        drain_and_compare(feeds, source, replica, witness, SOME_TABLES)


@contextlib.contextmanager
def own_databases(**settings):
    with servers.postgresql(fsync="off", **settings) as server:
        source = PostgresqlDatabase(server, "postgres")
        source.sql("create database replica")
        yield source, PostgresqlDatabase(server, "replica")


@pytest.mark.sweep
def test_a_transaction_of_ten_million_rows_takes_little_memory():
    with own_databases(max_wal_size="4GB") as (source, replica):
        source.sql("create table t (id integer primary key)")
        feeds = [to_files(source), from_files(replica)]
        for feed in feeds:
            feed.run()
        source.sql("insert into t select generate_series(1, 10000000)")
        for feed in feeds:
            line = [sys.executable, "-I", "-S", ROOT / "bench/peak.py", *command("run", feed.path)]
            done = subprocess.run(line, capture_output=True, text=True, timeout=5 * PATIENCE)
            assert done.returncode == 0, done.stderr
            peak = int(done.stdout.splitlines()[-1]) / MIB
            print(f"{feed.path}: {peak:.0f} MiB")
            assert peak < 256
        assert replica.sql("select count(*), sum(id) from t") == [(10_000_000, 50_000_005_000_000)]
