"""PostgreSQL as the source of replication: loads, values, keys and the slot."""

import shutil
import signal
import threading

import pytest
import servers
from harness import wait_until

from databases import new_database
from replication import LARGE, Published, assert_same, direct, from_files, slots, to_files

# Too random to be compressed, so that it is stored out of line.
VALUES = {
    "smallint": ["-32768"],
    "bigint": ["9223372036854775807"],
    "real": ["1.1", "NaN", "-Infinity", "1e-45"],
    "double precision": ["0.1", "-0", "1.7976931348623157e308"],
    "numeric": ["1.10", "NaN", "Infinity", "1" + "0" * 60 + ".5"],
    "numeric(12,2)": ["-0.5"],
    "numeric(5,-2)": ["1234500"],
    "boolean": ["t", "f"],
    "bytea": ["\\x00ff5c0a", ""],
    "date": ["2027-03-09", "infinity", "0044-03-15 BC", "12345-01-01"],
    "time": ["24:00", "14:05:07.5"],
    "timetz": ["14:05:07+02"],
    "timestamp": ["2027-03-09 14:05:07.123456", "-infinity"],
    "timestamptz": ["2027-03-09 14:05:07.12+05:30", "0044-03-15 12:00+00 BC", "infinity"],
    "interval": ["-1 year 2 days 00:00:00.000001"],
    "text": ["", "\\N", 'a\tb\nc\r"d",\\ \b\f\v é🔥', " "],
    "char(4)": ["a"],
    "uuid": ["A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"],
    "json": ['{"a":  1,\n"a": 2}', "null"],
    "jsonb": ['{"b": [1.50, null]}'],
    "integer[]": ["{{1,NULL},{3,4}}", "[0:0]={1}"],
    "timestamptz[]": ['{"2027-03-09 14:05+01"}'],
    "money": ["-1234.5"],
    "inet": ["10.0.0.1/8"],
    "bit(3)": ["101"],
    "int4range": ["[1,5]"],
    "box": ["(1,1),(0,0)"],
    "mood": ["so so"],
    "moment": ["2027-03-09 14:05:07+01"],
}


def published(database):
    return sorted(name for (name,) in database.sql("select tablename from pg_publication_tables"))


def test_load_and_stream_give_identical_text_for_every_type(source):
    """Pitfall 34. The database's own settings must show in neither."""
    source.sql("create type mood as enum ('so so'); create domain moment as timestamptz")
    for setting in ("timezone = 'Asia/Kolkata'", "datestyle = 'German'", "bytea_output = 'escape'"):
        source.sql(f"alter database {source.name} set {setting}")
    source.sql(f"create table t (id int primary key, {', '.join(f'c{n} {t}' for n, t in enumerate(VALUES))})")
    with source.connect() as connection:
        for row in range(5):
            values = [each[row] if row < len(each) else None for each in VALUES.values()]
            connection.execute(f"insert into t values ({row}{', %s' * len(values)})", values)
    feed = to_files(source)
    feed.run()
    source.sql("with old as (delete from t returning *) insert into t select * from old")
    feed.run()

    loaded = Published("t").loaded
    inserted = [row for row in Published("t").changes if row["header__change_oper"] == "I"]
    assert [{name: row[name] for name in loaded[0]} for row in inserted] == loaded
    texts = {type: [row[f"c{n}"] for row in loaded][: len(VALUES[type])] for n, type in enumerate(VALUES)}
    assert texts["boolean"] == ["true", "false"]
    assert texts["bytea"] == ["00FF5C0A", ""]
    assert texts["timestamptz"] == ["2027-03-09 08:35:07.12", "0044-03-15 12:00:00 BC", "infinity"]
    assert texts["moment"] == ["2027-03-09 13:05:07"]
    for type in ("text", "json", "numeric", "date"):
        assert texts[type] == VALUES[type]


def test_load_and_changes_meet_while_writers_write(source):
    source.sql("create table t (id serial primary key, pad text default repeat('x', 200))")
    source.sql("insert into t (id) select -i from generate_series(1, 20000) i")
    is_done = threading.Event()

    def write():
        with source.connect() as connection:
            while not is_done.is_set():
                connection.execute("insert into t default values")

    writer = threading.Thread(target=write)
    writer.start()
    feed = to_files(source, source={"segments": 3})
    try:
        wait_until(lambda: source.sql("select 1 from t where id > 0 limit 1"))
        feed.run()
    finally:
        is_done.set()
        writer.join()
    feed.run()
    files = Published("t")
    assert [file.stem for file in files.load_files] == [f"LOAD_{n}_00000001" for n in (1, 2, 3)]
    assert all(len(file.rows) > 6000 for file in files.load_files)
    assert files.changes
    ids = sorted(int(row["id"]) for row in files.loaded + files.changes)
    assert ids == [id for (id,) in source.sql("select id from t order by id")]


@pytest.mark.parametrize(
    ("includes", "expected"), [("upper", ["ab", "cd", "e-"]), ("lower", ["a", "bc", "de-"])]
)
def test_segments_by_stated_ranges(source, includes, expected):
    source.sql("create table t (id serial primary key, k text)")
    source.sql("insert into t (k) values ('a'), ('b'), ('c'), ('d'), ('e'), (null)")
    to_files(source, source={"segment_ranges": {"t": {"k": ["b", "d"]}}, "range_includes": includes}).run()
    assert ["".join(row["k"] or "-" for row in file.rows) for file in Published("t").load_files] == expected


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        ({"t": {"id": [5, 2]}}, "must rise"),
        ({"t": {"id": ["1); drop table t; --"]}}, "invalid input syntax"),
        ({"t": {"di": [1]}}, 'no column "di"'),
        ({"u": {"id": [1]}}, "not among the tables"),
    ],
)
def test_wrong_ranges_are_a_mistake_and_leave_no_slot(source, ranges, message):
    source.sql("create table t (id int primary key)")
    assert message in to_files(source, source={"segment_ranges": ranges}).run(status=2).stderr
    assert slots(source) == published(source) == []


@pytest.mark.parametrize("identity", ["default", "full"])
def test_an_unchanged_large_value_reaches_the_copy(source, database, identity):
    """Pitfall 31."""
    source.sql("create table t (id int primary key, n int, body text, list text[])")
    source.sql(f"alter table t replica identity {identity}")
    source.sql(f"insert into t select i, 0, {LARGE}, array[{LARGE}] from generate_series(1, 3) i")
    feeds = to_files(source), from_files(database)
    for statements in (
        "select",
        "update t set n = 1 where id = 1; update t set id = 20, n = 2 where id = 2",
        "update t set id = 2 where id = 20; update t set body = null where id = 3",
    ):
        source.sql(statements)
        for feed in feeds:
            feed.run()
        assert_same(source, database, "t")
    first = Published("t").changes[0]
    assert (first["body"] is None) == (identity == "default")


def test_a_replica_identity_index_is_the_key(source, postgresql):
    source.sql("""create table t (id int primary key, b int not null, a int not null, "A" text);
                  create unique index by_pair on t (a, b) include (id);
                  alter table t replica identity using index by_pair;
                  insert into t values (1, 1, 1), (2, 2, 2)""")
    feed = to_files(source)
    feed.run()
    columns = Published("t").load_files[0].dfm["dataInfo"]["columns"]
    assert [column["primaryKeyPos"] for column in columns] == [0, 2, 1, 0]
    source.sql("delete from t where id = 1; update t set id = 3")
    feed.run()
    assert Published("t").operations("id", "a") == [("D", None, "1"), ("U", "3", "2")]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("create table bad (id int)", "REPLICA IDENTITY FULL"),
        ("create table bad (id int primary key deferrable)", "not deferrable"),
        (
            "create table bad (id int primary key); alter table bad replica identity nothing",
            "replica identity",
        ),
        (
            "create table bad (id int) partition by hash (id); alter table bad replica identity full;"
            "create table part partition of bad for values with (modulus 1, remainder 0)",
            "ALTER TABLE public.part",
        ),
        ("create unlogged table bad (id int primary key)", "unlogged"),
        (
            "create table bad (id int, twice int generated always as (id * 2) virtual);"
            "alter table bad replica identity full",
            "generated column",
        ),
    ],
)
def test_a_table_that_cannot_be_published_is_refused_first(source, table, message):
    source.sql(f"create table good (id int primary key); {table}")
    assert message in to_files(source).run(status=2).stderr
    assert slots(source) == published(source) == []
    source.sql("update bad set id = 1")


def test_a_table_that_loses_its_key_leaves_the_publication_until_it_has_one(source, postgresql):
    source.sql(
        "create table t (id int primary key); create table u (id int primary key); insert into t values (1)"
    )
    feed = direct(source, postgresql)
    feed.run()
    source.sql("alter table t drop constraint t_pkey; insert into u values (1)")
    assert "replica identity" in feed.run(status=1).stderr
    assert_same(source, postgresql, "u")
    source.sql("update t set id = 2; alter table t add primary key (id)")
    feed.run()
    assert_same(source, postgresql, "t", "u")


def test_tables_that_come_and_go(source, postgresql):
    source.sql("create table a (id int primary key); create table b (id int primary key)")
    feed = direct(source, postgresql, ["a"])
    for number, tables in enumerate([["a"], ["a", "b"], ["b"], ["a", "b"]]):
        source.sql(f"insert into a values ({number}); insert into b values ({number})")
        feed.state(source={"tables": tables}).run()
        assert_same(source, postgresql, *tables)
        assert published(source) == tables


def test_a_copy_in_the_source_itself_must_stay_out_of_tables(source):
    source.sql("create table t (id int primary key); insert into t values (1)")
    feed = direct(source, source).state(target={"location": source.url.replace("127.0.0.1", "localhost")})
    assert "both a source and a target" in feed.run("--overwrite", status=2).stderr
    assert "both a source and a target" in feed.state(target={"table_prefix": "x"}).run(status=2).stderr
    feed.state(target={"schema": "copy"}).run()
    assert source.rows("copy.xt") == [(1,)]


def test_an_idle_feed_holds_back_no_log(source):
    """Pitfall 32."""
    source.sql("create table t (id int primary key)")
    feed = to_files(source, ["t"])
    feed.run()

    def write_elsewhere():
        source.sql("drop table if exists other; create table other as select generate_series(1, 10000)")
        return source.sql("select pg_current_wal_lsn()")[0][0]

    def has_passed(column, position):
        query = f"select {column} >= %s::pg_lsn from pg_replication_slots where database = current_database()"
        return source.sql(query, position)[0][0]

    position = write_elsewhere()
    source.sql("select pg_log_standby_snapshot()")
    feed.run()
    assert has_passed("restart_lsn", position)
    with feed.following():
        position = write_elsewhere()
        wait_until(lambda: has_passed("confirmed_flush_lsn", position))
    assert Published("t").changes == []


def test_a_run_drains_commits_that_are_not_yet_flushed(source):
    source.sql("create table t (id int primary key)")
    feed = to_files(source)
    feed.run()
    with source.connect() as unfinished:
        unfinished.execute("begin; insert into t values (1)")
        source.sql("set synchronous_commit = off; insert into t values (2)")
        unfinished.execute("insert into t values (3)")
        feed.run()
        assert Published("t").operations("id") == [("I", "2")]
        unfinished.execute("commit")
    feed.run()
    assert Published("t").operations("id") == [("I", "2"), ("I", "1"), ("I", "3")]


def test_a_run_that_dies_inside_a_transaction_resumes_at_its_start(source):
    """Pitfall 33."""
    source.sql("create table t (id int primary key)")
    feed = to_files(source, change_file_size="100KB")
    feed.run()
    source.sql("insert into t select generate_series(1, 150000)")
    files = Published("t")
    with feed.following() as process:
        wait_until(lambda: files.change_folder.exists() and any(files.change_folder.iterdir()))
        process.send_signal(signal.SIGKILL)
    feed.run()
    assert [int(row["id"]) for row in files.changes] == list(range(1, 150001))


@pytest.mark.parametrize("loss", ["is gone", "has moved on", "has lost its publication"])
def test_a_gap_is_named_and_afresh_reloads(source, postgresql, loss):
    """Pitfall 35."""
    source.sql("create table t (id int primary key); insert into t values (1), (2)")
    feed, back = to_files(source), from_files(postgresql)
    feed.run()
    back.run()
    source.sql("delete from t where id = 1; insert into t values (3)")
    [slot] = slots(source)
    if loss == "is gone":
        source.sql("select pg_drop_replication_slot(%s)", slot)
    elif loss == "has moved on":
        shutil.copytree("out", "backup")
        feed.run()
        shutil.rmtree("out")
        shutil.move("backup", "out")
    else:
        source.sql(f"drop publication {slot}")
    message = feed.run(status=2).stderr
    assert f"{slot} {loss}" in message
    assert "--afresh" in message
    feed.run("--afresh")
    assert Published("t").operations("id") == [("T", None), ("I", "2"), ("I", "3")]
    back.run()
    assert_same(source, postgresql, "t")


def test_a_slot_that_the_server_has_given_up_is_named():
    with (
        servers.postgresql(fsync="off", max_slot_wal_keep_size="1MB") as server,
        new_database(server) as source,
    ):
        source.sql("create table t (id int primary key)")
        feed = to_files(source)
        feed.run()
        for id in range(3):
            source.sql(f"insert into t values ({id}); select pg_switch_wal()")
        source.sql("checkpoint")
        assert "max_slot_wal_keep_size" in feed.run(status=2).stderr


def test_the_slot_of_another_is_left_alone(source):
    source.sql("create table t (id int primary key)")
    source.sql("select pg_create_logical_replication_slot(current_database(), 'pgoutput')")
    assert (
        "not this feed's" in to_files(source, source={"slot": source.name}).run("--afresh", status=2).stderr
    )
    assert slots(source) == [source.name]


def test_a_listed_table_that_is_dropped_does_not_stop_the_others(source, postgresql):
    source.sql(
        "create table t (id int primary key); create table u (id int primary key); insert into u values (1)"
    )
    feed = direct(source, postgresql, ["t", "public.u"])
    feed.run()
    source.sql("drop table u; insert into t values (1)")
    assert "public.u is gone" in feed.run().stderr
    assert_same(source, postgresql, "t")
    source.sql("create table u (id int primary key); insert into u values (2)")
    feed.run()
    assert_same(source, postgresql, "u")


def test_a_new_target_does_not_orphan_the_slot(source):
    source.sql("create table t (id int primary key)")
    feed = to_files(source)
    feed.run()
    [old] = slots(source)
    assert old in feed.state(target={"location": "moved/"}).run(status=2).stderr
    feed.run("--adopt")
    [new] = slots(source)
    assert new != old
