"""Where the copies in a database go, whose they are, and what becomes of their progress."""

import pytest
from harness import flatbed, wait_until

from replication import Feed, assert_same, direct

TABLE = "create table t (id int primary key, v text); insert into t values (1, 'a')"


@pytest.fixture
def shop(source):
    source.sql(TABLE)
    return source


def test_any_name_is_a_name(source, database):
    table = '"s.""/"."a.b/\'""; --"'
    source.sql(f"""create schema "s.""/"; create table {table} ("k""$1" int primary key, "%s {{}}" text);
                   insert into {table} values (1), (2)""")
    feed = direct(source, database, ['"s.""/".*'])
    feed.run()
    source.sql(f'update {table} set "k""$1" = 3 where "k""$1" = 1; update {table} set "%s {{}}" = \'x\'')
    feed.run()
    assert_same(source, database, ('s."/', "a.b/'\"; --"))


def test_schema_and_prefix_say_where_copies_go(shop, database):
    direct(shop, database).state(target={"schema": "raw", "table_prefix": "shop_"}).run()
    assert database.rows("raw.shop_t" if database.kind == "postgresql" else '"raw.shop_t"') == [(1, "a")]


def test_two_tables_cannot_share_a_name(shop, sqlite):
    shop.sql('create schema other; create table other."T" (id int primary key)')
    assert "would both go to" in direct(shop, sqlite, ["public.*", "other.*"]).run(status=2).stderr
    assert not sqlite.has("t")


def test_an_existing_table_is_used_if_empty_or_overwritten(shop, database):
    database.sql("create table t (v text, id integer primary key, mine text default 'x')")
    database.sql("insert into t (id) values (9)")
    feed = direct(shop, database)
    assert "--overwrite" in feed.run(status=2).stderr
    assert database.rows("t") == [(None, 9, "x")]
    feed.run("--overwrite")
    database.sql("update t set mine = 'y'")
    shop.sql("update t set v = 'b'")
    feed.run()
    assert database.rows("t") == [("b", 1, "y")]


@pytest.mark.parametrize("is_made_again", [False, True])
def test_a_dropped_copy_is_loaded_again(shop, database, is_made_again):
    feed = direct(shop, database)
    feed.run()
    database.sql("drop table t")
    if is_made_again:
        database.sql("create table t (id integer primary key, v text)")
    assert feed.run().written == 1
    assert_same(shop, database, "t")


def test_feeds_share_a_database_and_patterns_pass_over_their_progress(shop, postgresql, sqlite):
    shop.sql("create table u (id int primary key)")
    feeds = [direct(shop, postgresql, [f"public.{table}"], name=table) for table in "tu"]
    for key in (2, 3):
        shop.sql(f"insert into t values ({key}); insert into u values ({key})")
        for feed in feeds:
            feed.run()
    assert_same(shop, postgresql, "t", "u")
    direct(postgresql, sqlite, name="onward").run()
    assert sqlite.sql("select distinct feed from flatbed_replicas") == [("onward",)]
    assert_same(shop, sqlite, "t", "u")


@pytest.mark.parametrize(("answer", "written"), [("--adopt", 1), ("--afresh", 2)])
def test_a_renamed_feed_asks(shop, database, answer, written):
    direct(shop, database).run()
    shop.sql("insert into t values (2)")
    renamed = direct(shop, database, name="renamed")
    assert answer in renamed.run(status=2).stderr
    assert renamed.run(answer).written == written
    assert_same(shop, database, "t")
    assert '"renamed"' in direct(shop, database).run(status=2).stderr


def test_the_table_of_an_ordinary_feed_is_not_overwritten(shop, database):
    Feed("plain", {"location": shop.url, "table": "t"}, {"location": database.url, "table": "t"}).state(
        mode="replace"
    ).run()
    shop.sql("delete from t")
    assert "feed" in direct(shop, database).run("--overwrite", status=2).stderr
    assert database.rows("t") == [(1, "a")]


def test_two_runs_do_not_overlap(shop, database):
    feed = direct(shop, database)
    feed.run()
    with feed.following():
        shop.sql("insert into t values (2)")
        wait_until(lambda: len(database.rows("t")) == 2)
        assert "another run" in flatbed("run", feed.path, "--state", "other", status=3).stderr


def test_rows_and_progress_of_all_tables_commit_together(shop, postgresql):
    shop.sql("create table u (id int primary key)")
    feed = direct(shop, postgresql)
    feed.run()
    postgresql.sql("alter table u add constraint small check (id < 5)")
    shop.sql("truncate t; insert into u values (5)")
    feed.run(status=1)
    assert postgresql.rows("t") == [(1, "a")]
    postgresql.sql("alter table u drop constraint small")
    feed.run()
    assert_same(shop, postgresql, "t", "u")


def test_progress_of_a_later_format_is_left_alone(shop, sqlite):
    feed = direct(shop, sqlite)
    feed.run()
    sqlite.sql("update flatbed_replicas set format = 2")
    assert "later Flatbed" in feed.run(status=2).stderr
