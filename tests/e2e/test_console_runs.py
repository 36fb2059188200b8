"""Feeds, jobs and schedules in the console."""

import datetime
import json
import shutil
import time
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
import servers
from harness import write
from inbox import BAD, GOOD, loaded

from console import FIELDS, eventually, to_sqlite
from stores import on_stores

DATABASE = "files/data.db"


@pytest.fixture
def mailpit(admin):
    with servers.mailpit(login=True) as server:
        login = {"user": "etl", "password": servers.PASSWORD}
        admin.put("/settings/mail", url=server.url, **login, **{"from": "flatbed@example.com"})
        yield server


def test_a_refused_file_mails_the_owner_once(console, admin, mailpit):
    author = console.user("author", contributor=1)
    keys = to_sqlite(alerts={"email": ["ops@example.com"]})
    feed = author.feed(keys, source_definition={"id": author.publish()["id"]})
    run = author.load(feed, "june.csv", BAD)
    assert (run["status"], run["trigger"], run["started_by"], loaded(DATABASE)) == (
        "refused",
        "upload",
        "author",
        [],
    )
    [refused] = author.items(f"/runs/{run['id']}/inputs")
    problems = refused["problems"]
    assert refused["file"] == "uploads/june.csv"
    assert [(each["line"], each["field"], each["code"]) for each in problems] == [
        (3, "pay", "mandatory"),
        (5, "pay", "mandatory"),
    ]
    assert [each["name"] for each in author.items("/feeds", trouble="true")] == ["payroll"]
    assert author.ended(author.post(f"/runs/{run['id']}/retry")["id"])["status"] == "refused"

    author.upload(feed, "june.csv", GOOD, 409)
    assert author.ended(author.upload(feed, "june.csv", GOOD, replace="true")["run_id"])["rows_written"] == 2
    assert author.items("/feeds", trouble="true") == []
    eventually(lambda: b"flatbed_letters_waiting 0" in admin.send("GET", "//metrics").body)
    mails = mailpit.mails()
    assert sorted(mail["To"] for mail in mails) == ["author@example.com", "ops@example.com"]
    assert "june.csv" in mails[0]["Subject"] and f"{console.url}/runs/{run['id']}" in mails[0].get_content()


def test_mail_waits_for_its_server(admin):
    port = servers.free_port()
    settings = {"url": f"smtp://127.0.0.1:{port}", "from": "flatbed@example.com"}
    admin.put("/settings/mail", **settings)
    assert str(port) in admin.post("/settings/mail/test", 422)
    assert admin.run(admin.feed(to_sqlite("/not/allowed/")))["status"] == "failed"
    with servers.mailpit(port=port) as server:
        admin.put("/settings/mail", **settings)
        assert "outside the folders" in eventually(server.mails)[0].get_content()


def test_rejects_are_downloaded(admin):
    admin.publish(FIELDS + "on_error: reject_rows\nmax_rejects: 99%")
    bad = "".join(f"{number},{'x' * 1000}\n" for number in range(5000))
    run = admin.load(
        admin.feed(to_sqlite(), source_definition={"id": 1}), "a.csv", "id,pay\n" + "1,1\n" * 100 + bad
    )
    assert (run["status"], run["rows_written"], run["rows_rejected"]) == ("ok_with_rejects", 100, 5000)
    reply = admin.send("GET", f"/runs/{run['id']}/inputs/1/rejects")
    assert reply.body.decode() == "id,pay\n" + bad and reply.headers["Content-Disposition"].startswith(
        "attachment"
    )
    assert json.loads(admin.get(f"/runs/{run['id']}/inputs/1/reasons").splitlines()[0])["line"] == 102


def test_an_upload_is_whole_and_need_not_settle(admin):
    Path("files/in").mkdir()
    feed = admin.feed(to_sqlite(f"{Path('files/in').resolve()}/", settle="1h"))
    assert admin.load(feed, "a.csv", "id,pay\n1,10")["rows_written"] == 1
    assert "rename it" in admin.upload(feed, "b.csv.part", GOOD, 422)


def test_held_files_are_resolved_one_by_one(admin):
    feed = admin.feed(to_sqlite())

    def held():
        return {each["file"]: each["actions"] for each in admin.get("/feeds/1")["held"]}

    assert [admin.load(feed, name, GOOD)["status"] for name in ("a.csv", "b.csv", "c.csv")] == [
        "ok",
        "refused",
        "refused",
    ]
    assert held() == {"b.csv": ["skip", "load"], "c.csv": ["skip", "load"]}
    admin.run(feed, resolve={"file": "c.csv", "action": "load"})
    assert (list(held()), loaded(DATABASE)) == (["b.csv"], [1, 1, 2, 2])
    assert admin.run(feed, resolve={"file": "b.csv", "action": "skip"})["status"] == "ok"
    for text, action, rows in [
        (GOOD + "3,30\n", "append", [1, 1, 2, 2, 3]),
        ("id,pay\n9,9\n", "supersede", [1, 2, 9]),
    ]:
        admin.ended(admin.upload(feed, "a.csv", text, replace="true")["run_id"])
        assert held() == {"a.csv": ["append", "supersede"]}
        run = admin.run(feed, resolve={"file": "a.csv", "action": action})
        assert (run["status"], held(), loaded(DATABASE)) == ("ok", {}, rows), run["message"]
    assert "a.csv" in admin.post("/feeds/1/status")["text"]
    assert "3 rows" in admin.post("/feeds/1/verify")["text"]


@on_stores("s3", "azure", "sftp")
def test_a_feed_takes_uploads_through_a_store(admin, store):
    keys = json.loads(Path("connections.yaml").read_text())["box"]
    secret = {each["key"] for each in admin.get("/options")["connection"] if each["secret"]}
    for key in {"private_key", "known_hosts"} & set(keys):
        keys[key] = str(Path(shutil.copy(keys[key], "files")).resolve())
    secrets = {key: keys.pop(key) for key in secret & set(keys)}
    admin.post("/connections", name="box", keys=keys, secrets=secrets, projects=[1])
    admin.allow("files", hosts=["127.0.0.1"])
    assert (tested := admin.post("/connections/1/test", project_id=1, agent_id=1))["ok"], tested
    store.fill({"in/old.txt": b""})
    admin.publish(FIELDS + "connection: box\nlocation: in/\nextension: csv")
    feed = admin.feed(to_sqlite(".", marker=".done"), source_definition={"id": 1})
    assert "named" in admin.upload(feed, "a.txt", GOOD, 422)
    assert admin.load(feed, "a.csv", GOOD)["rows_written"] == 2
    assert "payroll" in admin.delete("/connections/1", 409)


def test_a_continuous_feed_makes_a_run_of_each_arrival(admin):
    Path("files/in").mkdir()
    keys = to_sqlite(f"{Path('files/in').resolve()}/", settle="0s")
    feed = admin.feed(keys, continuous=True, source_definition={"id": admin.publish()["id"]})

    def loads():
        return [
            (run["rows_written"], run["versions"][0]["version"])
            for run in admin.items("/runs", status="ok")
            if run["inputs"]
        ]

    Path(write("upload", GOOD)).rename("files/in/1.csv")
    eventually(lambda: loads() == [(2, 1)])
    admin.republish({"id": 1, "name": "pay"}, FIELDS + "# again")
    eventually(
        lambda: [run["versions"][0]["version"] for run in admin.items("/runs", status="running")] == [2]
    )
    admin.upload(feed, "2.csv", "id,pay\n3,30\n")
    eventually(lambda: loads() == [(1, 2), (2, 1)])
    assert admin.run(feed)["status"] == "ok"
    admin.put("/feeds/1/paused", paused=True)
    eventually(lambda: admin.get("/feeds/1")["active_run_id"] is None)
    assert admin.get("/feeds/1")["last_run"]["status"] == "ok"
    admin.delete("/feeds/1")


def test_a_replication_streams_and_shows_its_lag(admin, source):
    source.sql("create table pay (id int primary key); insert into pay values (1)")
    admin.allow("files", hosts=["127.0.0.1"])
    admin.connect(source)
    keys = {"mode": "replicate", "source": {"connection": "hr", "tables": ["public.pay"]}}
    admin.feed(keys | {"target": f"sqlite://{Path(DATABASE).resolve()}"}, continuous=True)
    eventually(lambda: admin.items("/feeds/1/lag") and loaded(DATABASE) == [1])
    for number in (2, 3):
        source.sql(f"insert into pay values ({number})")
        eventually(lambda number=number: admin.items("/runs")[0]["rows_written"] == number)
    assert admin.items("/runs")[0]["inputs"] == 2
    admin.put("/feeds/1/paused", paused=True)
    eventually(lambda: admin.get("/feeds/1")["active_run_id"] is None)
    assert "Reset the feed first" in admin.delete("/feeds/1", 409)
    admin.post("/feeds/1/reset")
    assert source.sql("select 1 from pg_replication_slots where database = current_database()") == []
    admin.delete("/feeds/1")


def test_only_an_allowed_command_runs_and_it_stays_within_the_folders(admin, source):
    source.sql("create table pay (id int primary key); insert into pay values (1)")
    files = Path("files").resolve()
    script = Path(
        write("after.sh", f"#!/bin/sh\ncat {Path('secret').resolve()} > {files}/seen\nexit 0\n")
    ).resolve()
    script.chmod(0o755)
    write("secret", "hidden")
    admin.allow("files", hosts=["127.0.0.1"])
    admin.connect(source)
    keys = {"mode": "replicate", "source": {"connection": "hr", "tables": ["public.pay"]}}
    feed = admin.feed(keys | {"target": {"location": f"{files}/out/", "post_command": [str(script)]}})
    assert "administrator" in admin.run(feed)["message"] and not Path("files/seen").exists()
    admin.allow("files", hosts=["127.0.0.1"], commands=[str(script)])
    assert admin.run(feed)["status"] == "ok"
    assert Path("files/seen").read_text() == ""


@pytest.mark.parametrize(("on_failure", "ran"), [("stop", ["c", "bad"]), ("continue", ["c", "bad", "a"])])
def test_a_job_runs_feeds_in_order(admin, mailpit, on_failure, ran):
    sources = {"a": "uploads/", "b": "uploads/", "c": "uploads/", "bad": "/not/allowed/"}
    ids = {
        name: admin.feed(to_sqlite(source), name=name, mail_owner=False)["id"]
        for name, source in sources.items()
    }
    feeds = [{"feed_id": ids[name], "enabled": name != "b"} for name in ("c", "b", "bad", "a")]
    assert (
        admin.post("/jobs", project_id=1, name="nightly", feeds=feeds, on_failure=on_failure)["feeds"]
        == feeds
    )
    job_run = admin.post("/jobs/1/runs")["id"]
    eventually(lambda: admin.get("/jobs/1")["last_run"]["status"] == "failed")
    runs = admin.items("/runs", job_run=job_run)[::-1]
    assert [run["feed"] for run in runs] == ran and runs[0]["finished_at"] <= runs[1]["started_at"]
    assert [mail["Subject"] for mail in eventually(mailpit.mails)] == ["nightly: the job has failed"]
    assert "job" in admin.delete(f"/feeds/{ids['a']}", 409)


@pytest.mark.parametrize(
    ("timing", "is_due"),
    [
        ({"kind": "daily"}, lambda day: True),
        (
            {"kind": "daily", "every_days": 90, "date": "2024-02-29"},
            lambda day: (day - datetime.date(2024, 2, 29)).days % 90 == 0,
        ),
        ({"kind": "weekly", "weekdays": [3, 7]}, lambda day: day.isoweekday() in (3, 7)),
        (
            {"kind": "monthly", "days": [31], "months": [2, 3, 10]},
            lambda day: day.day == 31 and day.month in (3, 10),
        ),
        ({"kind": "once", "date": "2099-07-01"}, lambda day: day == datetime.date(2099, 7, 1)),
    ],
    ids=["daily", "nth-day", "weekly", "monthly", "once"],
)
def test_a_schedule_shows_its_next_times(admin, timing, is_due):
    zone = ZoneInfo("Pacific/Auckland")
    shown = admin.post(
        "/schedules/times", timing=timing | {"timezone": zone.key, "times": ["18:30", "06:00"]}
    )
    now = datetime.datetime.now(zone)
    days = filter(is_due, (now.date() + datetime.timedelta(days) for days in range(30_000)))
    times = [
        datetime.datetime.combine(day, at, zone)
        for day in days
        for at in (datetime.time(6), datetime.time(18, 30))
    ]
    assert [datetime.datetime.fromisoformat(each) for each in shown["next_times"]] == [
        each for each in times if each > now
    ][:5]


def test_a_wrong_schedule_is_refused(admin):
    admin.feed(to_sqlite())
    for timing, message in [
        ({"kind": "once", "date": "2020-01-01"}, "has passed"),
        ({"kind": "once", "date": "2099-02-30"}, "needs a date"),
        ({"kind": "daily", "times": ["25:00"]}, "is no time"),
        ({"kind": "daily", "timezone": "Europe/Olso"}, "Olso"),
        ({"kind": "weekly"}, "weekdays"),
        ({"kind": "monthly", "days": [30], "months": [2]}, "never"),
        ({"kind": "cron", "cron": "0 6"}, "expected minute"),
    ]:
        assert message in admin.post(
            "/feeds/1/schedules", 422, timing={"timezone": "UTC", "times": ["06:00"]} | timing
        )


@pytest.mark.sweep
def test_a_time_that_passes_while_the_console_is_away_starts_one_run(console, admin):
    admin.feed(to_sqlite())
    admin.post("/jobs", project_id=1, name="nightly", feeds=[])
    due = (datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=65)).replace(
        second=0, microsecond=0
    )
    admin.post(
        "/feeds/1/schedules",
        timing={"kind": "once", "timezone": "UTC", "date": f"{due:%F}", "times": [f"{due:%R}"]},
    )
    admin.post("/jobs/1/schedules", timing={"kind": "cron", "timezone": "UTC", "cron": "* * * * *"})
    console.kill()
    time.sleep((due - datetime.datetime.now(datetime.UTC)).total_seconds() + 1)
    console.start()
    assert [run["trigger"] for run in eventually(lambda: admin.items("/runs", status="ok"))] == ["schedule"]
    assert [(each["enabled"], each["next_times"]) for each in admin.items("/feeds/1/schedules")] == [
        (False, [])
    ]
    assert [run["status"] for run in admin.items("/jobs/1/runs")] == ["ok"]


def test_metrics_keep_names_as_text(admin):
    admin.load(admin.feed(to_sqlite(), name='pay "x"\\'), "a.csv", GOOD)
    lines = admin.send("GET", "//metrics").body.decode().splitlines()
    assert {'flatbed_runs{status="ok"} 1', 'flatbed_agent_up{agent="agent 1"} 1'} <= set(lines)
    assert r'flatbed_feed_last_run_rows_written{feed="pay \"x\"\\",feed_id="1"} 2' in lines
