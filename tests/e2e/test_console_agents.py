"""Agents, and runs whose agent or console dies in the middle of a load."""

import contextlib
import random
import signal
import time
from pathlib import Path

import pytest
from harness import flatbed, write
from inbox import GOOD, loaded

from console import enrolled, eventually, to_sqlite

ROWS = [(number,) for number in range(1, 7)]


@contextlib.contextmanager
def stalled_run(admin, postgresql, agent):
    """Gives a run that has loaded one file of three, and waits within the second until the block ends."""
    postgresql.sql("""
        create table pay (id bigint);
        create function stall() returns trigger language plpgsql as
          'begin if new.id = 4 then perform pg_advisory_xact_lock(1); end if; return new; end';
        create trigger stall before insert on pay for each row execute function stall()""")
    for number in (1, 3, 5):
        write(f"files/{number}.csv", f"id\n{number}\n{number + 1}\n")
    admin.allow("files", hosts=["127.0.0.1"], agent=agent)
    admin.feed(feed_to(admin, postgresql), agent_id=agent)
    with postgresql.connect() as holder:
        holder.execute("select pg_advisory_lock(1)")
        run = admin.post("/feeds/1/runs")["id"]
        eventually(
            lambda: holder.execute("select 1 from pg_locks where objid = 1 and not granted").fetchone()
        )
        eventually(lambda: admin.get(f"/runs/{run}")["rows_written"] == 2)
        yield run


def feed_to(admin, postgresql):
    admin.connect(postgresql)
    source = {"location": f"{Path('files').resolve()}/", "settle": "0s"}
    return {"source": source, "target": {"connection": "hr", "table": "pay"}}


def history(admin):
    """Once nothing is left to run."""
    eventually(lambda: admin.items("/runs")[0]["status"] == "ok")
    return [(run["trigger"], run["status"], run["rows_written"]) for run in admin.items("/runs")[::-1]]


def test_an_agent_enrols_once_and_works_near_the_data(console, admin):
    console.stop()
    console.start("--agent-timeout", 3)
    with enrolled(console) as agent:
        assert (agent.shown()["timezone"], agent.shown()["host"] != "") == ("Asia/Tokyo", True)
        asked = {
            "project_id": 1,
            "agent_id": agent.id,
            "location": str(Path(write("files/a.csv", GOOD)).resolve()),
        }
        assert "outside the folders" in admin.post("/preview", sample=asked, yaml="")["failure"]
        admin.allow("files", agent=agent.id)
        assert len(admin.post("/preview", sample=asked, yaml="")["rows"]) == 2
        text = "id,note\n" + "".join(f"{number},{'x' * 1000}\n" for number in range(9000))
        assert admin.load(admin.feed(to_sqlite(), agent_id=agent.id), "big.csv", text)["rows_written"] == 9000
        assert loaded("files/data.db") == list(range(9000))
        assert [path.read_text() == text for path in Path("near/feeds").glob("*/uploads/big.csv")] == [True]
        admin.allow(".", agent=agent.id)
        assert "own data" in admin.post("/browse", 422, **asked)

        spent = {"FLATBED_ENROLMENT_TOKEN": agent.token}
        assert (
            "has been used"
            in flatbed("agent", "--server", console.url, "--data", "other", status=2, env=spent).stderr
        )
        assert agent.stop() == 0
        eventually(lambda: agent.shown()["health"] == "offline")
        assert "offline" in admin.post("/browse", 503, **asked)
        agent.start()
        admin.delete(f"/agents/{agent.id}", 409)
        admin.delete("/feeds/1")
        admin.delete(f"/agents/{agent.id}")
        assert agent.process.wait(30) == 2


def test_an_agent_sends_no_secret_in_the_clear():
    assert (
        "needs an https://"
        in flatbed("agent", "--server", "http://flatbed.example", "--data", "a", status=2).stderr
    )


def test_a_run_shows_its_progress_and_is_cancelled(admin, postgresql):
    with stalled_run(admin, postgresql, agent=1) as run:
        assert admin.get(f"/runs/{run}")["status"] == "running"
        waiting = admin.post("/feeds/1/runs")["id"]
        admin.post("/feeds/1/runs", 409)
        assert admin.post(f"/runs/{waiting}/cancel")["status"] == "cancelled"
        assert admin.post(f"/runs/{run}/cancel")["cancelling"]
        assert admin.ended(run)["status"] == "cancelled"
    assert postgresql.rows("pay") == ROWS[:2]
    assert admin.ended(admin.post(f"/runs/{run}/retry")["id"])["rows_written"] == 4
    assert postgresql.rows("pay") == ROWS


def test_a_killed_console_loses_no_edit_run_or_row(console, admin, postgresql):
    with stalled_run(admin, postgresql, agent=1):
        admin.post("/definitions", name="edit", yaml="# kept", projects=[1])
        console.kill()
    console.start()
    assert history(admin) == [("manual", "lost", 2), ("recovery", "ok", 4)]
    assert (postgresql.rows("pay"), admin.get("/definitions/1")["yaml"]) == (ROWS, "# kept")


def test_an_agent_works_on_while_its_console_is_away(console, admin, postgresql):
    with enrolled(console) as agent:
        with stalled_run(admin, postgresql, agent.id):
            console.kill()
        eventually(lambda: postgresql.rows("pay") == ROWS)
        console.start()
        assert history(admin) == [("manual", "ok", 6)]


def test_the_run_of_a_killed_agent_is_recovered(console, admin, postgresql):
    with enrolled(console) as agent:
        with stalled_run(admin, postgresql, agent.id):
            agent.kill()
        agent.start()
        assert history(admin) == [("manual", "lost", 2), ("recovery", "ok", 4)]
    assert postgresql.rows("pay") == ROWS


def test_another_agent_takes_over_from_one_that_only_seems_dead(console, admin, postgresql):
    console.stop()
    console.start("--agent-timeout", 3)
    with enrolled(console) as agent:
        try:
            with stalled_run(admin, postgresql, agent.id) as run:
                agent.process.send_signal(signal.SIGSTOP)
                assert admin.ended(run)["status"] == "lost"
                admin.allow("files", hosts=["127.0.0.1"])
                feed = admin.get("/feeds/1")
                admin.put(
                    "/feeds/1", revision=feed["revision"], name=feed["name"], yaml=feed["yaml"], agent_id=1
                )
            admin.ended(run + 1)
        finally:
            agent.process.send_signal(signal.SIGCONT)
        admin.run(feed)
        eventually(lambda: sum(each["rows_written"] for each in admin.items("/runs")) == 6)
    assert postgresql.rows("pay") == ROWS


@pytest.mark.sweep
@pytest.mark.parametrize("victim", ["console", "agent"])
def test_kills_at_random_moments_load_each_row_once(console, admin, postgresql, victim):
    chance = random.Random(victim)
    with enrolled(console) as agent:
        admin.allow("files", hosts=["127.0.0.1"], agent=(near := 1 if victim == "console" else agent.id))
        admin.feed(feed_to(admin, postgresql), agent_id=near)
        for round_ in range(25):
            for number in range(20 * round_, 20 * round_ + 20):
                Path(write("upload", f"id\n{number}\n")).rename(f"files/{number}.csv")
            admin.send("POST", "/feeds/1/runs")
            admin.post("/definitions", name=str(round_), yaml="", projects=[1])
            time.sleep(chance.uniform(0, 0.4))
            process = console if victim == "console" else agent
            process.kill()
            process.start()
        eventually(lambda: admin.get("/feeds/1")["active_run_id"] is None)
        assert postgresql.rows("pay") == [(number,) for number in range(500)]
        assert len(admin.items("/definitions")) == 25
        assert admin.items("/runs", status="lost")
