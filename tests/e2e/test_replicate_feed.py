"""`mode: replicate` as a feed: its keys, `run`, `--follow`, alerts, `status`, `verify` and `reset`."""

import contextlib
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
import servers
from harness import BINARY, PATIENCE, ROOT, flatbed, wait_until, write

from replication import Feed, Published, assert_same, direct, from_files, slots, to_files

ORDERS = "create table orders (id int primary key, item text); insert into orders values (1, 'a'), (2, 'b')"
QUICK = {"backoff": "50ms"}


@pytest.fixture
def shop(source):
    source.sql(ORDERS)
    return source


@pytest.fixture
def hook():
    with servers.webhook() as server:
        yield server


def events(hook):
    return [alert["event"] for alert in hook.alerts]


def said():
    return Path(".log").read_text()


def ids(database):
    return [row[0] for row in database.rows("orders")] if database.has("orders") else []


@contextlib.contextmanager
def following(feed, *args, until="streaming changes", status=0):
    """With status 0 it is stopped by a signal; with another it must end by itself."""
    with open(".log", "w") as log, feed.following(*args, stderr=log) as process:
        wait_until(lambda: until in said())
        yield process
        if status == 0:
            process.send_signal(signal.SIGTERM)
        assert process.wait(PATIENCE) == status, said()
    assert servers.PASSWORD not in said()


def test_the_example():
    path = f"{servers.PROGRAMS}:{os.environ['PATH']}"
    env = os.environ | {"FLATBED": str(BINARY), "PATH": path}
    done = subprocess.run(
        [ROOT / "examples/replicate/run"], env=env, capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for words in ["LOAD00000001.csv", "header__change_oper", "3 changes written", "kettle", "35.00"]:
        assert words in done.stdout
    assert done.stdout.endswith("(3 rows)\n\nThe copy equals the source.\n")


def test_there_and_back_with_a_line_for_each_table_and_file(shop, postgresql):
    there = Feed(
        "shop",
        {"location": shop.url, "tables": ["public.orders"], "segments": 2},
        {
            "location": "out/",
            "format": "delimited",
            "header": True,
            "metadata_files": True,
            "changes": "store",
        },
    )
    back = Feed("back", {"location": "out/", "layout": "replicate"}, {"location": postgresql.url})
    assert there.run().stderr == "2 rows written to out/ from public.orders\n"
    assert there.run().stderr == "shop: nothing to load\n"
    shop.sql(
        "insert into orders values (3, 'c'); delete from orders where id = 1; update orders set item = 'x'"
    )
    run = there.run()
    assert run.stderr == "4 changes written to out/ from public.orders\n"
    assert (run.report["status"], run.report["rows_written"]) == ("ok", 4)
    assert re.search(r"4 rows written to public.orders from out/public.orders__ct/", back.run().stderr)
    assert_same(shop, postgresql, "orders")


def test_table_is_short_for_tables_and_connections_name_both_ends(shop, sqlite):
    shop.sql("create table other (id int primary key)")
    connections = {
        "db": {"type": "postgresql", "url": shop.url},
        "copy": {"type": "sqlite", "path": "data.db"},
    }
    write("connections.yaml", json.dumps(connections))
    Feed("shop", {"connection": "db", "table": "orders"}, {"connection": "copy"}).run()
    assert ids(sqlite) == [1, 2] and not sqlite.has("other")


@pytest.mark.parametrize(
    ("source_keys", "target_keys", "more", "words"),
    [
        ("DB, tables: [t]", "out/", "filter: a > 1", "4: filter means nothing here"),
        ("DB, tables: [t]", "out/", "columns: {a: b}", "4: columns means nothing here"),
        ("DB, tables: [t]", "out/", "watermark: a", "4: watermark means nothing here"),
        ("DB, tables: [t]", "out/", "primary_key: [a]", "4: primary_key means nothing here"),
        ("DB, tables: [t]", "out/", "settle: 1s", "4: settle means nothing here"),
        ("DB, tables: [t]", "out/", "schedule: {retries: 2}", "4: retries needs cron or every"),
        ("DB, query: select 1", "out/", "", "2: query means nothing here"),
        ("DB, tables: [t], delimiter: x", "out/", "", "2: delimiter means nothing here"),
        ("DB, tables: [t], layout: replicate", "out/", "", "2: layout means nothing here"),
        ("DB", "out/", "", "2: name the tables"),
        ("DB, tables: [t]", "out/, schema: s", "", "3: schema means nothing here"),
        ("DB, tables: [t]", "out/, partition_by: [a]", "", "3: partition_by means nothing here"),
        ("DB, tables: [t]", "data.db, changes: store", "", "3: changes means nothing here"),
        ("DB, tables: [t]", "data.db, header: true", "", "3: header means nothing here"),
        ("DB, tables: [t]", "data.db, change_suffix: x", "", "3: change_suffix means nothing here"),
        ("DB, tables: [t]", "data.db, table: u", "", "3: table means nothing here"),
        ("in/, layout: replicate", "data.db", "on_late: skip", "4: on_late means nothing here"),
        ("in/, layout: replicate, segments: 2", "data.db", "", "2: segments means nothing here"),
        ("in/, layout: replicate, table: a, tables: [b]", "data.db", "", "not both"),
        ("in/", "data.db", "", "2: the source of replicate is PostgreSQL, or a folder with layout"),
        ("in/, layout: replicate", "out/", "", "3: a folder is replicated to a database"),
        ("in/, layout: replicate", "./in", "", "is both the source and the target"),
        ("old.db, tables: [t]", "out/", "", "2: only PostgreSQL's changes can be captured"),
    ],
)
def test_a_key_that_means_nothing_is_a_mistake(postgresql_server, source_keys, target_keys, more, words):
    source_keys = source_keys.replace("DB", f'"{postgresql_server.url()}"')
    write(
        "feed.yaml",
        f"mode: replicate\nsource: {{location: {source_keys}}}\ntarget: {{location: {target_keys}}}\n{more}",
    )
    stderr = flatbed("run", "feed.yaml", status=2).stderr
    assert words in stderr and servers.PASSWORD not in stderr
    assert not Path("out").exists() and not Path("data.db").exists()


def test_replication_needs_its_mode_and_a_feed():
    write("feed.yaml", "source: {location: in/, layout: replicate}\ntarget: data.db\n")
    assert "feed.yaml:1: layout needs mode: replicate" in flatbed("run", "feed.yaml", status=2).stderr
    assert "belongs in a feed" in flatbed("copy", "a.csv", "b.db", "--mode", "replicate", status=2).stderr


def test_a_database_is_not_its_own_replica(shop):
    assert "both a source and a target" in direct(shop, shop).run(status=2).stderr
    assert slots(shop) == []


def test_a_stream_tells_of_each_commit_and_reports_their_sum(shop, sqlite):
    feed = direct(shop, sqlite)
    with following(feed, "--report", "report.json"):
        for count, key in enumerate([3, 4, 5], 1):
            shop.sql("insert into orders values (%s)", key)
            wait_until(lambda count=count: said().count("1 change written") == count)
        assert "(streaming)" in feed.ask("status")
        assert "ok: the copy of public.orders has 5 rows" in feed.ask("verify")
    files = json.loads(Path("report.json").read_text())["files"]
    assert [(file["file"], file["rows_written"]) for file in files] == [
        ("public.orders", 2),
        ("public.orders", 3),
    ]


def test_both_feeds_are_followed(shop, sqlite):
    there = to_files(shop, change_file_age="50ms")
    Path("out").mkdir()
    with following(from_files(sqlite), until="watching for files"), there.following():
        wait_until(lambda: ids(sqlite) == [1, 2])
        for key in [3, 4]:  # the first makes the folder of changes
            shop.sql("insert into orders values (%s)", key)
            wait_until(lambda key=key: key in ids(sqlite))


def test_a_table_whose_name_is_that_of_an_upload_is_watched_too(source, sqlite):
    source.sql("create table part (id int primary key); insert into part values (1)")
    there = to_files(source, change_suffix="")
    there.run()
    with following(from_files(sqlite, change_suffix=""), until="watching for files"):
        source.sql("insert into part values (2)")
        there.run()
        wait_until(lambda: sqlite.rows("part") == [(1,), (2,)])


def test_a_schedule_drains_at_its_times(shop):
    with following(
        to_files(shop, change_file_age="50ms").state(schedule={"every": "100ms"}), until="running every"
    ):
        shop.sql("insert into orders values (3)")
        wait_until(lambda: Published("orders").operations("id") == [("I", "3")])
    assert "streaming" not in said()


def test_a_stream_outlasts_failures_and_alerts_each_outage(shop, hook):
    feed = to_files(shop, change_file_age="50ms").state(schedule=QUICK, alerts={"webhook": hook.url})
    feed.run()
    with following(feed, "--afresh"):
        for outage in [1, 2]:
            shop.sql("insert into orders values (%s)", 10 + outage)
            wait_until(lambda outage=outage: said().count("1 change written") == outage)
            cut = "select pg_terminate_backend(active_pid) from pg_replication_slots where slot_name = %s"
            shop.sql(cut, slots(shop)[0])
            wait_until(lambda outage=outage: events(hook) == ["failure"] * outage)
            wait_until(lambda outage=outage: said().count("streaming changes") == outage + 1)
    assert re.search(r"the slot flatbed_shop_\w+ holds back [\d.]+ MiB", hook.alerts[0]["text"])
    # Only the first of the three runs starts afresh.
    assert [letter for (letter,) in Published("orders").operations()] == list("TIIII")


def test_a_lost_slot_ends_a_stream(shop, hook):
    feed = to_files(shop).state(alerts={"webhook": hook.url})
    feed.run()
    shop.sql("select pg_drop_replication_slot(%s)", slots(shop)[0])
    assert "is gone" in feed.run("--follow", status=2).stderr
    assert events(hook) == ["failure"] and "--afresh" in hook.alerts[0]["text"]
    assert re.search("Trouble: the replication slot .* is gone", feed.ask("status"))
    assert re.search("mismatch: the replication slot .* is gone", feed.ask("verify", status=1))


def test_an_update_ends_a_stream_of_plain_rows(shop, hook):
    feed = to_files(shop, changes="apply").state(alerts={"webhook": hook.url})
    with following(feed, status=1):
        shop.sql("update orders set item = 'x'")
    assert events(hook) == ["refusal"] and "changes: apply" in hook.alerts[0]["text"]
    assert hook.alerts[0]["subject"].startswith("shop: the rest of postgresql://")


def test_a_refused_table_is_alerted_while_the_stream_goes_on_until_the_alert_arrives(shop, hook):
    hook.status = 503
    with following(
        to_files(shop, change_file_age="50ms").state(schedule=QUICK, alerts={"webhook": hook.url})
    ):
        shop.sql("create table keyless (a int)")
        wait_until(lambda: len(hook.alerts) >= 2)
        hook.status = 200
        wait_until(lambda: not any(Path(".flatbed/shop/outbox").iterdir()))
        shop.sql("insert into orders values (3)")
        wait_until(lambda: Published("orders").operations("id") == [("I", "3")])
    assert {(alert["event"], alert["subject"]) for alert in hook.alerts} == {
        ("refusal", "shop: public.keyless is refused")
    }
    assert len({alert["id"] for alert in hook.alerts}) == 1


def test_lag_is_alerted_once_until_it_has_recovered(shop, hook):
    feed = to_files(shop).state(alerts={"webhook": hook.url})
    for limit, alerts in [("100GB", 0), (1, 1), (1, 1), ("100GB", 1), (1, 2)]:
        shop.sql("update orders set item = item || 'x'")
        feed.state(max_retained_wal=limit).run()
        assert events(hook) == ["lag"] * alerts
    assert "max_retained_wal" in hook.alerts[0]["subject"] and hook.alerts[0]["retained_bytes"] > 1
    assert "Trouble: the slot holds back" in feed.ask("status")


def test_a_stream_alerts_the_time_that_it_is_behind(shop, hook):
    feed = to_files(shop)
    feed.run()
    shop.sql("insert into orders values (3)")
    with following(feed.state(max_lag="1ms", alerts={"webhook": hook.url})):
        wait_until(lambda: hook.alerts)
    assert hook.alerts[0]["event"] == "lag" and hook.alerts[0]["lag_seconds"] > 0.001
    assert "max_lag" in hook.alerts[0]["subject"]


def test_a_feed_that_cannot_reach_its_target_says_what_it_holds_back(shop, postgresql, hook):
    feed = direct(shop, postgresql)
    feed.run()
    shop.sql(f"alter database {postgresql.name} allow_connections false")
    feed.state(max_retained_wal=1, alerts={"webhook": hook.url}).run(status=3)
    assert events(hook) == ["lag", "failure"] and "holds back" in hook.alerts[1]["text"]
    status = feed.ask("status", status=3)
    assert "Retained WAL: " in status and "Nothing is loaded" not in status
    assert servers.PASSWORD not in status + json.dumps(hook.alerts)


def test_status_verify_and_reset_of_a_capture(shop, database):
    feed = direct(shop, database)
    assert "Nothing is loaded" in feed.ask("status") and "not loaded yet" in feed.ask("verify")
    assert slots(shop) == []
    feed.run()
    shop.sql("insert into orders values (3, 'c'), (4, 'd'); delete from orders where id = 1")
    feed.run()
    [slot] = slots(shop)
    status = feed.ask("status")
    for words in [f"Slot: {slot}", "Position: ", "Lag: ", "public.orders: version 1, 3 rows, 3 changes"]:
        assert words in status
    verified = feed.ask("verify")
    assert f"ok: the slot {slot}" in verified and "not checked: the values" in verified
    database.sql("delete from orders where id = 2")
    assert "mismatch: the copy of public.orders has 2 rows" in feed.ask("verify", status=1)

    plan = feed.ask("reset", "--dry-run")
    assert f"the slot and the publication {slot}" in plan and slots(shop) == [slot]
    assert servers.PASSWORD not in status + verified + plan
    feed.ask("reset")
    assert slots(shop) == shop.sql("select 1 from pg_publication") == []
    feed.run()
    assert_same(shop, database, "orders")
    database.sql("drop table orders")
    assert "mismatch: the target lacks public.orders" in feed.ask("verify", status=1)


def test_status_verify_and_reset_of_a_folder(shop, sqlite):
    there, back = to_files(shop), from_files(sqlite)
    there.run()
    assert "not checked: the files" in there.ask("verify")
    assert "public.orders: nothing applied, 1 file waiting" in back.ask("status")
    assert "no file of back to forget" in back.ask("reset") and not sqlite.path.exists()
    back.run()
    shop.sql("insert into orders values (3, 'c')")
    there.run()
    assert re.search(r"public.orders: applied up to LOAD00000001\S*, 1 file waiting", back.ask("status"))
    assert "not loaded yet: 1 file of public.orders" in back.ask("verify")
    back.run()
    assert "ok: no file of public.orders is waiting" in back.ask("verify")
    assert "will forget" in back.ask("reset")
    assert "nothing applied, 2 files waiting" in back.ask("status")
    back.run()
    assert_same(shop, sqlite, "orders")
