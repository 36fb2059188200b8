"""Definitions and steps in the console: drafts, versions, samples and the file browser."""

import gzip
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import servers
import yaml
from harness import flatbed, write
from inbox import loaded

from console import FIELDS, to_sqlite


def cells(preview):
    return [[cell["text"] for cell in row["cells"]] for row in preview["rows"]]


def test_a_sample_gives_what_the_command_gives(admin):
    text = "Emp#;hired;pay\n007;31.01.2024;1.234,50\n008;01.02.2024;99,00\n"
    sample = admin.sample("june.csv", text)
    inferred = admin.post("/infer", sample=sample)["yaml"]
    assert inferred == flatbed("infer", write("june.csv", text)).stdout.decode()
    assert cells(admin.post("/preview", sample=sample, yaml=inferred))[0] == ["007", "2024-01-31", "1234.50"]


def test_a_schema_file_gives_a_definition(admin):
    schema = {"type": "record", "name": "pay", "fields": [{"name": "id", "type": "long"}]}
    inferred = admin.post("/infer", sample=admin.sample("pay.avsc", json.dumps(schema)))["yaml"]
    assert yaml.safe_load(inferred)["fields"] == [{"name": "id", "type": "integer", "mandatory": True}]


def test_a_preview_explains_bad_cells_and_hides_sensitive_ones(admin):
    sample = admin.sample("a.csv", "id,pay\n1,10\nx,20\n")
    preview = admin.post("/preview", sample=sample, yaml=FIELDS.replace("pay,", "pay, sensitive: true,"))
    assert [row["cells"][0]["severity"] for row in preview["rows"]] == [None, "error"]
    assert [(each["line"], each["field"], each["value"]) for each in preview["problems"]] == [(3, "id", "x")]
    assert "20" not in str(preview)
    assert (
        "definition:1: unknown key" in admin.post("/preview", sample=sample, yaml="delimter: ';'")["failure"]
    )
    latin = admin.post("/preview", sample=admin.sample("b.csv", b"id,name\n1,\xc5se\n"), yaml="")
    assert "encoding: " in str(latin) and "--in" not in str(latin)


def test_the_ruler_gets_lines_of_text(admin):
    sample = admin.sample("bank.dat.gz", gzip.compress("001Åse  \r\n002Bo   \r\n".encode("cp1252")))
    assert admin.post("/lines", sample=sample, encoding="windows-1252") == {"lines": ["001Åse  ", "002Bo   "]}
    assert [len(line) for line in admin.post("/lines", sample=sample)["lines"]] == [8, 8]


def test_a_draft_is_kept_however_wrong_and_published_only_when_right(admin):
    draft = admin.post("/definitions", name="pay", yaml="format: fixed\nfields: [{name: id}]", projects=[1])
    assert "pay:2" in draft["problem"] and "length" in draft["problem"]
    assert admin.post("/definitions/1/publish", 422, revision=1) == draft["problem"]
    assert admin.items("/definitions", published="true") == []
    assert "not published" in admin.feed(to_sqlite(), expect=422, source_definition={"id": 1})
    assert "Publish the definition" in admin.post(
        "/steps", 422, kind="filter", definition_id=1, name="a", yaml=""
    )
    assert admin.republish(draft, FIELDS)["version"] == 1


def test_of_those_who_save_at_once_one_wins_and_the_rest_are_told(admin):
    admin.post("/definitions", name="pay", yaml="", projects=[1])

    def save(number):
        return admin.send(
            "PUT", "/definitions/1", {"revision": 1, "name": "pay", "yaml": f"# {number}"}
        ).status

    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(save, range(8)))
    assert sorted(statuses) == [200] + [409] * 7
    assert admin.get("/definitions/1")["yaml"] == f"# {statuses.index(200)}"
    admin.post("/definitions/1/publish", 409, revision=1)


def test_a_run_records_the_version_that_it_used(admin):
    definition = admin.publish()
    follower = admin.feed(to_sqlite(), source_definition={"id": 1})
    pinned = admin.feed(
        to_sqlite() | {"target": f"{Path('files').resolve()}/lake/"},
        name="pinned",
        source_definition={"id": 1, "version": 1},
    )
    admin.republish(definition, FIELDS + "rules: [{check: pay < 100}]")
    admin.put(
        "/definitions/1", revision=admin.get("/definitions/1")["revision"], name="pay", yaml="broken: ["
    )
    runs = [admin.load(feed, "a.csv", "id,pay\n1,500\n") for feed in (follower, pinned)]
    assert [(run["status"], run["versions"][0]["version"]) for run in runs] == [("refused", 2), ("ok", 1)]
    assert [each["number"] for each in admin.items("/definitions/1/versions")] == [2, 1]
    assert admin.get("/definitions/1/versions/1")["yaml"] == FIELDS
    assert [(use["name"], use["version"]) for use in admin.items("/definitions/1/uses")] == [
        ("payroll", None),
        ("pinned", 1),
    ]
    assert "in use" in admin.delete("/definitions/1", 409)


def test_steps_do_in_a_feed_what_their_preview_shows(admin):
    definition = FIELDS + "rules: [{check: id <> 1, severity: info, message: own}]"
    admin.publish(definition)
    steps = [
        {"kind": "validation", "yaml": "rules: [{check: pay < 100, severity: warning, message: high}]"},
        {"kind": "filter", "yaml": "filter: [pay > 10]"},
        {"kind": "filter", "yaml": "filter: id < 4"},
        {"kind": "transformation", "yaml": "columns: {id: id * 10, yearly: pay * 12}"},
    ]
    text = "id,pay\n1,10\n2,20\n3,300\n4,40\n"
    preview = admin.post("/preview", sample=admin.sample("a.csv", text), yaml=definition, steps=steps)
    assert cells(preview) == [["20", "240"], ["30", "3600"]]
    ids = [
        {"id": admin.publish(step["yaml"], f"step {n}", "steps", kind=step["kind"], definition_id=1)["id"]}
        for n, step in enumerate(steps)
    ]
    run = admin.load(admin.feed(to_sqlite(), source_definition={"id": 1}, steps=ids), "a.csv", text)
    assert (loaded("files/data.db"), run["rows_filtered"], len(run["versions"])) == ([20, 30], 2, 5)
    assert [each["message"] for each in admin.items(f"/runs/{run['id']}/inputs")[0]["problems"]] == [
        "own",
        "high",
    ]
    assert "only one transformation" in admin.feed(
        to_sqlite(), name="b", expect=422, source_definition={"id": 1}, steps=ids[3:] * 2
    )
    assert "source's definition" in admin.feed(to_sqlite(), name="b", expect=422, steps=ids)


@pytest.mark.parametrize(
    ("text", "problem"),
    [("filter: pay >", "expected"), ("rules: []", "the one key filter"), ("filter: []", "empty")],
)
def test_a_wrong_step_cannot_be_published(admin, text, problem):
    admin.publish()
    assert problem in admin.post("/steps", kind="filter", definition_id=1, name="a", yaml=text)["problem"]
    admin.post("/steps/2/publish", 422, revision=1)


def test_lists_come_in_pages(admin):
    names = ["a_1", "ab1", "B", "c%", "c:d", "É"]
    for name in reversed(names):
        admin.post("/definitions", name=name, yaml="", projects=[1])
    pages = [admin.get("/definitions", limit=2)]
    while pages[-1]["next"]:
        pages.append(admin.get("/definitions", limit=2, after=pages[-1]["next"]))
    assert [[each["name"] for each in page["items"]] for page in pages] == [names[:2], names[2:4], names[4:]]
    assert [[each["name"] for each in admin.items("/definitions", q=q)] for q in ("A_", "%")] == [
        ["a_1"],
        ["c%"],
    ]
    admin.get("/definitions", 400, limit=501)
    admin.get("/definitions", 400, after="x")


def test_the_browser_walks_folders_tables_and_git(admin, postgresql):
    def browse(location):
        listing = admin.post("/browse", project_id=1, agent_id=1, location=location)
        return [(entry["kind"], entry["location"]) for entry in listing["entries"]]

    files = Path("files").resolve()
    Path("files/repo/scripts").mkdir(parents=True)
    write("files/repo/scripts/a.csv", "id\n7\n")
    git = [
        servers.PROGRAMS / "git",
        "-C",
        "files/repo",
        "-c",
        "user.name=t",
        "-c",
        "user.email=t@example.com",
    ]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "one"], ["tag", "v1"]):
        subprocess.run([*git, *words], check=True)
    postgresql.sql("create table pay as select 8 as id")
    admin.allow("files", hosts=["127.0.0.1"])
    admin.post("/connections", name="repo", keys={"type": "git", "url": f"{files}/repo"}, projects=[1])
    admin.connect(postgresql)

    assert browse("") == [("folder", f"{files}/")]
    assert browse(f"{files}/") == [("folder", f"{files}/repo/")]
    assert browse("repo@v1:") == [("folder", "repo@v1:scripts/")]
    assert browse("repo@v1:scripts/") == [("file", "repo@v1:scripts/a.csv")]
    assert browse("hr:") == [("table", "hr:public.pay")]
    for location, value in {"repo@v1:scripts/a.csv": "7", "hr:public.pay": "8"}.items():
        assert cells(admin.post("/preview", sample={"project_id": 1, "location": location}, yaml="")) == [
            [value]
        ]
