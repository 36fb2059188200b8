"""What follows the publication of a replicated file: its command, the archive and the reference file."""

import csv
import itertools
import json
import os
import sys
from pathlib import Path

import pytest
import servers
from harness import PATIENCE, wait_until, write
from test_replicate_crashes import spoil_each_step

from replication import Published, to_files

# It ends with the first of the statuses that wait for it.
RECORDER = """
import json, os, pathlib, sys, time
assert os.path.exists(os.environ["FLATBED_FILE_METADATA"])
with open("calls", "a") as calls:
    print(json.dumps({"args": sys.argv[1:], "env": dict(os.environ)}), file=calls)
print("said by the command")
statuses = pathlib.Path("statuses")
status, *rest = statuses.read_text().split() or ["0"]
statuses.write_text(" ".join(rest))
time.sleep(600) if status == "hang" else sys.exit(int(status))
"""


def recorded(source, *args, statuses="", **keys):
    source.sql("create table t (id int primary key)")
    write("statuses", statuses)
    return to_files(
        source, post_command=[sys.executable, "-IS", write("recorder.py", RECORDER), *args], **keys
    )


def calls():
    path = Path("calls")
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def paths(files):
    return [str(file.path.resolve()) for file in files]


def references(folder="out"):
    return [
        row
        for path in sorted(Path(folder).glob("*.csv"))
        for row in csv.reader(path.read_text().splitlines())
    ]


def test_the_command_gets_the_path_as_it_is_and_no_password(source):
    source.sql('create table "$(touch x); *" (id int primary key)')
    feed = recorded(source, "a b", "--from={file}")
    secrets = {"PGPASSWORD": "another", "DB_PASSWORD": servers.PASSWORD, "DB_URL": source.url}
    told = feed.run(env=os.environ | secrets | {"BUCKET": "raw"}).stderr
    files = Published("$(touch x); *").load_files + Published("t").load_files
    assert [call["args"] for call in calls()] == [["a b", f"--from={path}"] for path in paths(files)]
    environment = calls()[1]["env"]
    assert not secrets.keys() & environment.keys() and servers.PASSWORD not in json.dumps(environment)
    assert [environment[f"FLATBED_FILE_{each}"] for each in ("SCHEMA", "TABLE", "CONTENT")] == [
        "public",
        "t",
        "data",
    ]
    assert environment["BUCKET"] == "raw" and "said by the command" in told


@pytest.mark.parametrize(("status", "ours", "published"), [("1", 3, 1), ("7", 2, 0)])
def test_a_failed_command_is_repeated_with_its_id_before_any_later_one(source, status, ours, published):
    feed = recorded(source, statuses=f"{status} {status}", reference_file=True)
    assert f"ended with status {status}" in feed.run(status=ours).stderr
    source.sql("insert into t values (1)")
    feed.run(status=ours)
    assert len(Published("t").change_files) == published and references() == []
    feed.run()
    feed.run()
    (load,), (change,) = paths(Published("t").load_files), paths(Published("t").change_files)
    assert [call["args"] for call in calls()] == [[load], [load], [load], [change]]
    assert len({call["env"]["FLATBED_FILE_ID"] for call in calls()}) == 2
    assert references() == [["t", change]]


def test_a_followed_feed_tries_again_and_then_deletes(source):
    with recorded(source, statuses="1", after_command="delete").following():
        wait_until(lambda: len(calls()) == 2 and not any(Path("out/public.t").iterdir()))
    assert calls()[0]["args"] == calls()[1]["args"]


def test_a_fatal_status_ends_a_followed_feed(source):
    with recorded(source, statuses="2").following() as process:
        assert process.wait(PATIENCE) == 2


def test_a_command_that_hangs_or_is_missing_loses_no_file_and_allows_a_reset(source):
    feed = recorded(source, statuses="hang", after_command="delete", post_command_timeout="100ms")
    assert "post_command_timeout" in feed.run(status=3).stderr
    assert "cannot run ./missing" in feed.state(target={"post_command": ["./missing"]}).run(status=2).stderr
    feed.ask("reset")
    assert len(Published("t").load_files) == 1


def test_the_archive_replaces_nothing_and_the_reference_file_names_it(source):
    keys = {
        "reference_file": True,
        "reference_folder": "lists",
        "reference_name": "Night",
        "max_file_size": 10,
    }
    feed = recorded(source, after_command="archive", archive_folder="sent", **keys)
    Path("sent/public.t").mkdir(parents=True)
    write("sent/public.t/LOAD00000001.csv", "old")
    assert "which exists" in feed.run(status=2).stderr
    Path("sent/public.t/LOAD00000001.csv").unlink()
    for number in (1, 2):
        source.sql(f"insert into t values ({number})")
        feed.run()
    sent = Published("t", root="sent")
    assert [file.dfm["fileInfo"]["recordCount"] for file in sent.load_files + sent.change_files] == [0, 1, 1]
    assert list(Path("out").glob("public*/*")) == []
    assert sorted(os.listdir("lists")) == ["Night00000001.csv", "Night00000002.csv"]
    assert references("lists") == [["t", path] for path in paths(sent.change_files)]


def test_a_reference_file_that_was_taken_away_is_not_made_again(source):
    source.sql('create table "a,b" (id int primary key)')
    feed = to_files(source, reference_file=True)
    feed.run()
    for number in (1, 2):
        source.sql(f'insert into "a,b" values ({number})')
        feed.run()
        assert references() == [["a,b", paths(Published("a,b").change_files)[-1]]]
        Path(f"out/shop0000000{number}.csv").unlink()


@pytest.mark.parametrize(
    ("fault", "stride"),
    [("kill", 7), *(pytest.param(each, 1, marks=pytest.mark.sweep) for each in ("kill", "fail"))],
)
def test_each_file_is_handed_on_and_listed_once_whichever_step_is_spoiled(source, fault, stride):
    source.sql("create table t (id int primary key)")
    # The command must not be spoiled too.
    command = ["env", "-u", "LD_PRELOAD", "cp", "-t", "copies"]
    Path("copies").mkdir()
    feed = to_files(
        source, post_command=command, after_command="archive", archive_folder="sent", reference_file=True
    )
    feed.run()
    numbers, sent = itertools.count(), Published("t", root="sent")

    def check():
        feed.run()
        assert references() == [["t", path] for path in paths(sent.change_files)]
        assert set(os.listdir("copies")) == {file.path.name for file in sent.load_files + sent.change_files}
        assert list(Path("out").glob("public*/*")) == []

    spoil_each_step(feed, fault, lambda: source.sql(f"insert into t values ({next(numbers)})"), check, stride)
    assert sent.operations("id") == [("I", str(number)) for number in range(next(numbers))]
