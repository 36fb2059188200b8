"""What a feed can do from the command line, it can do in an agent's confined worker."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import servers
from deltalake import DeltaTable
from harness import flatbed, write
from inbox import BAD, GOOD, loaded

from console import FIELDS, eventually, to_sqlite

DATABASE = "files/data.db"


@pytest.fixture
def files(console):
    Path("files/in").mkdir()
    return Path("files").resolve()


def test_an_encrypted_file_is_read_with_the_feeds_passphrase(admin):
    flatbed("copy", write("a.csv", GOOD), "a.csv.gpg", "--out", "passphrase=open sesame")
    feed = admin.feed(to_sqlite(), secrets={"source_passphrase": "open sesame"})
    run = admin.ended(
        admin.call("POST", "/feeds/1/files?name=a.csv.gpg", Path("a.csv.gpg").read_bytes())["run_id"]
    )
    assert (run["status"], loaded(DATABASE)) == ("ok", [1, 2]), run["message"]
    assert feed["secrets"] == ["source_passphrase"]


def test_files_are_archived_and_quarantined_on_their_way_to_delta(admin, files):
    keys = {"source": f"{files}/in/", "target": {"location": f"{files}/lake", "format": "delta"}}
    keys |= {"archive": f"{files}/done", "quarantine": f"{files}/refused"}
    feed = admin.feed(keys, source_definition={"id": admin.publish()["id"]})
    assert [admin.load(feed, *each)["status"] for each in [("juni æ[1].csv", GOOD), ("b.csv", BAD)]] == [
        "ok",
        "refused",
    ]
    assert DeltaTable(files / "lake").to_pyarrow_table()["id"].to_pylist() == [1, 2]
    assert [[path.name for path in (files / name).iterdir()] for name in ("in", "done", "refused")] == [
        [],
        ["juni æ[1].csv"],
        ["b.csv"],
    ]


def test_a_target_takes_its_place_and_layout_from_a_definition(admin, files):
    admin.post("/connections", name="share", keys={"type": "local", "path": str(files)}, projects=[1])
    layout = [{"name": name, "type": "integer", "length": 4, "pad": "0"} for name in ("pay", "id")]
    bank = admin.publish(
        json.dumps({"format": "fixed", "fields": layout, "connection": "share", "location": "bank/"})
    )
    feed = admin.feed({"source": "uploads/", "target": {}}, target_definition={"id": bank["id"]})
    assert (feed["target"], admin.load(feed, "a.csv", GOOD)["status"]) == ("share:bank/", "ok")
    assert [path.read_text() for path in (files / "bank").glob("[!_.]*")] == ["00100001\n00200002\n"]


def test_a_table_is_followed_by_its_watermark(admin, files, postgresql):
    admin.allow("files", hosts=["127.0.0.1"])
    admin.connect(postgresql)
    postgresql.sql("create table pay (id int)")
    feed = admin.feed({"source": "hr:pay", "target": f"{files}/lake/", "watermark": "id"})
    for number in (1, 2):
        postgresql.sql(f"insert into pay values ({number})")
        assert admin.run(feed)["rows_written"] == 1
    assert sorted(pq.read_table(files / "lake")["id"].to_pylist()) == [1, 2]
    assert "takes no files" in admin.upload(feed, "a.csv", GOOD, 422)


def test_a_renamed_feed_asks_before_it_goes_on(admin):
    feed = admin.feed(to_sqlite())
    admin.load(feed, "a.csv", GOOD)
    admin.put("/feeds/1", revision=1, name="renamed", agent_id=1, yaml=feed["yaml"])
    assert "adopt" in admin.run(feed)["message"]
    assert (admin.run(feed, adopt=True)["status"], loaded(DATABASE)) == ("ok", [1, 2])


def test_a_webhook_hears_of_a_refusal_if_its_host_is_allowed(admin):
    with servers.webhook() as hook:
        url = f"http://127.0.0.1:{hook.server_port}/hook"
        feed = admin.feed(
            to_sqlite(), source_definition={"id": admin.publish(FIELDS)["id"]}, secrets={"webhook": url}
        )
        assert "administrator" in admin.load(feed, "a.csv", BAD)["message"]
        admin.allow("files", hosts=[f"127.0.0.1:{hook.server_port}"])
        assert admin.run(feed)["status"] == "refused"
        assert eventually(lambda: hook.alerts)[0]["event"] == "refusal"
