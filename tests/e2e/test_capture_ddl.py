"""Tables that are altered while they are replicated."""

import pytest
from harness import wait_until

from replication import Published, assert_same, direct, from_files, to_files

TABLE = """
    create table t (id int primary key, a varchar(5), b int);
    insert into t values (1, 'x', 10), (2, 'y', 20)"""
PARTITIONED = """
    create table t (id int primary key, a text) partition by range (id);
    create table low partition of t for values from (0) to (10);
    create table high (a text, id int not null);
    alter table t attach partition high for values from (10) to (20);
    insert into t values (1, 'x'), (11, 'y')"""
TOUCH = "update t set id = id + 2 where id = (select min(id) from t)"

FOLLOWED = {
    "added": ["alter table t add c text"],
    "added with a default": [
        "alter table t add c timestamptz default '2027-01-02 03:04+01', add d bool default true"
    ],
    "dropped": ["alter table t drop a"],
    "renamed": ["alter table t rename b to c"],
    "dropped and another added": ["alter table t drop b, add c int"],
    "retyped in place": ["alter table t alter a type text"],
    "one after another": [
        "alter table t add c int default 7",
        TOUCH,
        "alter table t rename a to z",
        TOUCH,
        "alter table t drop b",
    ],
}
RELOADED = {
    "retyped": ["alter table t alter b type numeric(8,2)"],
    "respelled without a rewrite": ["alter table t alter a type bpchar"],
    "recomputed": ["alter table t alter b type int using b * 100"],
    "retyped beyond a cast": ["alter table t alter a type int using ascii(a)"],
    "added with a volatile default": ["alter table t add c uuid default gen_random_uuid()"],
    "dropped and added again": ["alter table t drop b", "alter table t add b int"],
    "names swapped": [
        "alter table t rename id to z; alter table t rename b to id; alter table t rename z to b"
    ],
    "a name passes to a new column": [
        "alter table t drop b, add b int",
        "update t set b = 5",
        "alter table t rename b to c",
    ],
    "another key": ["alter table t drop constraint t_pkey, add primary key (b)"],
    "replaced": [
        "create table u as select id, -b as c from t; alter table u add primary key (id);"
        "drop table t; alter table u rename to t"
    ],
}


def replicate(source, postgresql, table, *rounds):
    """Each round is statements that are made before the feeds run. Returns the letters of the changes."""
    feeds = to_files(source), from_files(postgresql)
    for statements in ([table], *rounds):
        for statement in statements:
            source.sql(statement)
        for feed in feeds:
            feed.run()
        assert_same(source, postgresql, "t")
    return "".join(letter for (letter,) in Published("t").operations())


@pytest.mark.parametrize("case", FOLLOWED)
def test_a_change_of_columns_is_a_new_version_without_a_reload(source, postgresql, case):
    assert "T" not in replicate(source, postgresql, TABLE, [TOUCH, *FOLLOWED[case], TOUCH])
    versions = [file.dfm["dataInfo"]["tableVersion"] for file in Published("t").change_files]
    assert versions == list(range(1, (len(FOLLOWED[case]) + 1) // 2 + 2))


@pytest.mark.parametrize("case", RELOADED)
def test_what_the_stream_does_not_tell_is_reloaded(source, postgresql, case):
    letters = replicate(source, postgresql, TABLE, [TOUCH, *RELOADED[case], TOUCH], [TOUCH])
    assert letters.count("T") == 1
    assert letters.startswith("DI")


def test_ddl_arrives_without_a_later_change(source, postgresql):
    rounds = ["alter table t add c int default 7"], ["alter table t rename c to d"], RELOADED["recomputed"]
    assert replicate(source, postgresql, TABLE, *rounds) == "TII"


def test_truncate_and_vacuum_need_no_reload(source, postgresql):
    rounds = ["truncate t; insert into t values (5)"], ["vacuum full t", "analyze t", TOUCH]
    assert replicate(source, postgresql, TABLE, *rounds) == "TIDI"


def test_partitions_are_one_table(source, postgresql):
    changes = [
        "update t set id = 12 where id = 1",
        "create table later partition of t for values from (20) to (30); insert into t values (21, 'z')",
        "create table empty (like t); alter table t attach partition empty for values from (30) to (40)",
        "alter table t add c int default 7; update t set a = 'w' where id = 11",
    ]
    assert replicate(source, postgresql, PARTITIONED, changes, ["truncate t"]) == "DIIUT"
    assert sorted(path.name for path in Published("t").folder.parent.glob("public*")) == [
        "public.t",
        "public.t__ct",
    ]


@pytest.mark.parametrize(
    "statement",
    [
        "truncate low",
        "drop table low",
        "alter table t detach partition high; alter table high set schema information_schema",
        "create table more (like t); insert into more values (21, 'z');"
        "alter table t attach partition more for values from (20) to (30)",
    ],
)
def test_rows_that_come_or_go_with_a_partition(source, postgresql, statement):
    assert replicate(source, postgresql, PARTITIONED, [statement]).count("T") == 1


def test_on_rewrite_ignore_keeps_the_rows_of_a_dropped_partition(source, postgresql):
    source.sql(PARTITIONED)
    feed = direct(source, postgresql, on_rewrite="ignore")
    feed.run()
    source.sql("drop table low; insert into t values (12, 'z')")
    feed.run()
    assert postgresql.rows("t") == [(1, "x"), (11, "y"), (12, "z")]


def test_generated_and_inherited_rows(source, postgresql):
    source.sql("""create table t (id int primary key, kept int generated always as (id * 2) stored,
                                  computed int generated always as (id * 3) virtual);
                  create table child () inherits (t);
                  insert into t values (1); insert into child values (2)""")
    feed = direct(source, postgresql, ["t"])
    assert '"computed" is left out' in feed.run().stderr
    source.sql("insert into t values (3); update child set id = 4")
    feed.run()
    assert postgresql.rows("t") == [(1, 2), (3, 6)]


def test_a_followed_feed_finds_new_tables_and_ddl(source, postgresql):
    source.sql(TABLE)
    with direct(source, postgresql).following():
        wait_until(lambda: postgresql.has("t"))
        source.sql(
            "create table u (id int primary key); insert into u values (1); alter table t add c int default 7"
        )
        wait_until(lambda: postgresql.has("u") and postgresql.rows("t")[0] == (1, "x", 10, 7))
    assert_same(source, postgresql, "t", "u")
