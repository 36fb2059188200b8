"""Who may do what. The routes come from the console itself, and what is expected of each is stated here."""

import itertools
import json
import re
from pathlib import Path

from console import FIELDS, PASSWORD, Client, to_sqlite

CALLERS = ["nobody", "outsider", "member", "manager", "contributor", "owner", "admin"]
# The first of those who may call. What an outsider may call shows nothing of the project.
LEAST = {
    "nobody": """
        GET /healthz, POST /session, POST /invitations/inspect, POST /invitations/accept,
        POST /agent/enrol""",
    "outsider": """
        GET /session, DELETE /session, PUT /me/password, GET /tokens, POST /tokens, DELETE /tokens/{},
        GET /projects, GET /definitions, GET /steps, GET /connections, GET /feeds, GET /jobs, GET /runs,
        GET /agents, GET /options, GET /openapi.json, POST /schedules/times""",
    "member": """
        GET /projects/{}, GET /projects/{}/members, GET /connections/{}, GET /feeds/{}, GET /jobs/{},
        GET /definitions/{}, GET /definitions/{}/versions, GET /definitions/{}/versions/{},
        GET /definitions/{}/uses, GET /steps/{}, GET /steps/{}/versions, GET /steps/{}/versions/{},
        GET /steps/{}/uses, GET /feeds/{}/schedules, GET /jobs/{}/schedules""",
    "manager": """
        PUT /feeds/{}/paused, POST /feeds/{}/runs, POST /feeds/{}/files, GET /feeds/{}/lag,
        POST /feeds/{}/status, POST /feeds/{}/verify, GET /runs/{}, POST /runs/{}/cancel,
        POST /runs/{}/retry, GET /runs/{}/inputs, GET /runs/{}/inputs/{}/rejects,
        GET /runs/{}/inputs/{}/reasons, POST /jobs/{}/runs, GET /jobs/{}/runs, POST /jobs/{}/cancel,
        POST /feeds/{}/schedules, POST /jobs/{}/schedules, PUT /schedules/{}, DELETE /schedules/{}""",
    "contributor": """
        POST /definitions, PUT /definitions/{}, DELETE /definitions/{}, POST /definitions/{}/publish,
        POST /steps, PUT /steps/{}, DELETE /steps/{}, POST /steps/{}/publish, POST /uploads, POST /infer,
        POST /preview, POST /lines, POST /browse, POST /connections, PUT /connections/{},
        DELETE /connections/{}, POST /connections/{}/test, POST /connections/test, POST /feeds,
        POST /feeds/check, PUT /feeds/{}, DELETE /feeds/{}, POST /feeds/{}/reset, POST /jobs, PUT /jobs/{},
        DELETE /jobs/{}""",
    "owner": """
        PUT /projects/{}, POST /projects/{}/members, DELETE /projects/{}/members/{}""",
    "admin": """
        POST /projects, DELETE /projects/{}, GET /users, POST /users, PUT /users/{}, POST /users/{}/link,
        POST /agents, PUT /agents/{}, DELETE /agents/{}, POST /agents/{}/enrolment, GET /settings/mail,
        PUT /settings/mail, POST /settings/mail/test, GET /audit, GET /backup, GET /metrics""",
    "agent": """
        POST /agent/poll, POST /agent/events, GET /agent/uploads/{}""",
}
LEAST_OF = {tuple(route.split()): who for who, routes in LEAST.items() for route in routes.split(",")}
TIMING = {"kind": "daily", "timezone": "UTC", "times": ["06:00"]}


class Project:
    """Project 1 with one of everything. What a route would use up is made anew for it."""

    def __init__(self, console):
        self.console, self.admin, self.numbers = console, console.admin, itertools.count()
        admin = self.admin
        definition = admin.publish(FIELDS + "on_error: reject_rows\nmax_rejects: 5\n", name="classified")
        step = admin.publish(
            "filter: pay > 0", "classified", "steps", kind="filter", definition_id=definition["id"]
        )
        feed = admin.feed(
            to_sqlite(),
            name="classified",
            source_definition={"id": definition["id"]},
            steps=[{"id": step["id"]}],
        )
        self.ids = {
            "projects": 1,
            "definitions": definition["id"],
            "steps": step["id"],
            "feeds": feed["id"],
            "runs": admin.load(feed, "a.csv", "id,pay\n1,1\n2,\n")["id"],
            "users": admin.post("/users", name="spare", email="spare@example.com")["id"],
        }
        self.sample = admin.sample("a.csv", "id,pay\n1,1\n")

    def fresh(self, kind, caller):
        if kind == "tokens":
            return caller.post("/tokens", name="old")["id"] if caller.headers else 1
        path = f"/feeds/{self.ids['feeds']}/schedules" if kind == "schedules" else f"/{kind}"
        return self.admin.post(path, **self.body("POST", f"/{kind}"))["id"]

    def path(self, method, route, caller):
        kind = route.split("/")[1]
        if route == "/projects/{}/members/{}":
            self.admin.post("/projects/1/members", email="spare@example.com", role="member")
            return route.format(1, self.ids["users"])
        if (
            "{}" in route
            and kind != "agent"
            and (kind not in self.ids or (method, kind) == ("DELETE", "feeds"))
        ):
            return route.format(self.fresh(kind, caller))
        query = {"/uploads": "?project_id=1&name=a.csv", "/feeds/{}/files": f"?name={next(self.numbers)}.csv"}
        path = route.format(self.ids.get(kind, 1), 1) + query.get(route, "")
        return "/" + path if route in ("/healthz", "/metrics") else path

    def body(self, method, route):
        """Each member that the route requires. A stale revision keeps things as they are."""
        route = "/feeds/{}/schedules" if route == "/schedules" else route
        content = self.console.operations[method, route].get("requestBody", {}).get("content")
        if not content or "application/json" not in content:
            return content and b"id,pay\n"
        name = f"classified{next(self.numbers)}"
        values = {
            **{
                "name": name,
                "email": f"{name}@example.com",
                "password": "wrong password",
                "current": "wrong",
            },
            **{"token": "none", "revision": 0, "project_id": 1, "agent_id": 1, "sample": self.sample},
            **{"yaml": json.dumps(to_sqlite()) if "feeds" in route else FIELDS, "location": "", "feeds": []},
            **{"kind": "filter", "definition_id": self.ids["definitions"], "timing": TIMING, "paused": False},
            **{
                "keys": {"type": "local", "path": str(Path("files").resolve())},
                "role": "member",
                "url": "",
                "from": "",
            },
            **{"admin": False, "disabled": False, "folders": [], "hosts": [], "commands": []},
        }
        schema = content["application/json"]["schema"]
        body = {key: values.get(key) for key in schema["required"]}
        if route == "/users/{}":
            body["email"] = "spare@example.com"
        return body | ({"projects": [1]} if "projects" in schema["properties"] else {})


def test_every_route_as_every_role(console, admin):
    assert set(console.operations) == set(LEAST_OF)
    project = Project(console)
    elsewhere = admin.post("/projects", name="elsewhere")["id"]
    callers = {role: console.user(role, **{role: 1}) for role in CALLERS[2:-1]}
    callers |= {
        "nobody": Client(console),
        "outsider": console.user("outsider", owner=elsewhere),
        "admin": admin,
    }

    wrong = []
    # Signing out comes last.
    for method, route in sorted(console.operations, key=lambda each: each == ("DELETE", "/session")):
        least, operation = LEAST_OF[method, route], console.operations[method, route]
        for rank, who in enumerate(CALLERS):
            caller = callers[who]
            reply = caller.send(method, project.path(method, route, caller), project.body(method, route))
            if least == "agent" or (who == "nobody" and least != "nobody"):
                expected = {401}
            elif least == "nobody":
                expected = {200} if method == "GET" else {401, 404}
            elif rank >= CALLERS.index(least):
                expected = {200, 409, 422}
            else:
                expected = {404} if who == "outsider" and least != "admin" else {403}
            leaks = rank < 2 and route != "/agents" and b"classified" in reply.body and method == "GET"
            if reply.status not in expected or leaks:
                wrong.append((method, route, who, reply.status, reply.body[:200]))
        stated = operation["x-least-role"]
        assert stated == {"nobody": "anybody", "outsider": "user", "admin": "administrator"}.get(
            least, least
        ) or (stated == "user" and least == "contributor")
    assert wrong == []


def test_lists_keep_to_the_projects_of_the_caller(console, admin):
    other = admin.post("/projects", name="other")["id"]
    for name, sharing in {
        "ours": {"projects": [1]},
        "theirs": {"projects": [other]},
        "both": {"projects": [1, other]},
        "all": {"all_projects": True},
    }.items():
        admin.publish(name=name, **sharing)
        admin.post("/connections", name=name, keys={"type": "local", "path": "/data"}, **sharing)
    admin.post("/definitions", name="draft", yaml=FIELDS, projects=[1])
    clerk, author = console.user("clerk", member=1), console.user("author", contributor=1)

    def editable(client, path, **query):
        return {each["name"]: each["can_edit"] for each in client.items(path, **query)}

    assert (
        editable(clerk, "/definitions")
        == editable(clerk, "/connections")
        == dict.fromkeys(["all", "both", "ours"], False)
    )
    assert editable(author, "/definitions") == {"all": False, "both": False, "draft": True, "ours": True}
    assert editable(author, "/definitions", project=other) == {}
    assert editable(admin, "/definitions", project=other) == dict.fromkeys(["all", "both", "theirs"], True)
    assert editable(console.user("stranger"), "/definitions") == {}
    later = admin.post("/projects", name="later")["id"]
    assert list(editable(admin, "/connections", project=later)) == ["all"]


def test_only_an_administrator_shares(console, admin):
    other = admin.post("/projects", name="other")["id"]
    author = console.user("author", contributor=1, owner=other)
    for sharing in ({"all_projects": True}, {"projects": [1, other]}):
        assert "Only an administrator" in author.post("/definitions", 403, name="a", yaml="", **sharing)
    own = author.publish()
    author.put(
        f"/definitions/{own['id']}", 403, revision=own["revision"], name="pay", yaml="", projects=[other]
    )


def test_a_feed_uses_nothing_of_another_project(console, admin):
    other = admin.post("/projects", name="other")["id"]
    theirs = admin.publish(projects=[other])
    Path("files/secret.csv").write_text("id,value\n1,hidden\n")
    admin.post(
        "/connections",
        name="vault",
        keys={"type": "local", "path": str(Path("files").resolve())},
        projects=[other],
    )
    author = console.user("author", contributor=1)
    assert "not open to its project" in author.feed(
        to_sqlite(), expect=422, source_definition={"id": theirs["id"]}
    )
    assert "no connection named" in author.feed(to_sqlite("vault:"), expect=422)
    preview = author.post("/preview", sample={"project_id": 1, "location": "vault:secret.csv"}, yaml="")
    assert "vault" in preview["failure"] and preview["rows"] == []
    sample = admin.sample("a.csv", "id\n1\n", project=other)
    author.post("/preview", 404, sample=sample | {"project_id": 1}, yaml="")


def test_a_member_sees_what_is_published_and_no_history(console, admin):
    definition = admin.publish()
    admin.put(
        f"/definitions/{definition['id']}", revision=definition["revision"], name="pay", yaml="# unfinished"
    )
    admin.load(admin.feed(to_sqlite()), "a.csv", "id,pay\n1,1\n")
    clerk = console.user("clerk", member=1)
    assert clerk.get(f"/definitions/{definition['id']}")["yaml"] == FIELDS
    assert clerk.items("/runs") == clerk.items("/runs", project=1) == clerk.items("/runs", feed=1) == []
    console.user("operator", manager=1).post("/feeds/1/runs", 403, afresh=True)


def test_an_api_token_acts_as_its_user_until_either_ends(console, admin):
    clerk = console.user("clerk", member=1)
    first, second = (clerk.post("/tokens", name=name) for name in ("first", "second"))
    scripts = [Client(console, {"Authorization": f"Bearer {each['token']}"}) for each in (first, second)]
    assert scripts[0].get("/session")["user"]["name"] == "clerk"
    admin.delete(f"/tokens/{first['id']}", 404)
    clerk.delete(f"/tokens/{first['id']}")
    scripts[0].get("/projects", 401)
    assert len(scripts[1].items("/projects")) == 1
    admin.put(
        f"/users/{clerk.user['id']}", name="clerk", email="clerk@example.com", admin=False, disabled=True
    )
    for each in (scripts[1], clerk):
        each.get("/projects", 401)
    Client(console).post("/session", 401, email="clerk@example.com", password=PASSWORD)


def test_the_last_administrator_stays(admin):
    assert "one administrator" in admin.put(
        "/users/1", 409, name="a", email="a@example.com", admin=False, disabled=False
    )
    assert admin.get("/session")["user"]["admin"]


def test_the_audit_log_has_who_did_what(console, admin):
    author = console.user("author", contributor=1)
    author.publish()
    author.post("/definitions", 409, name="PAY", yaml="", projects=[1])
    Client(console).post("/session", 401, email=PASSWORD, password="x")
    entries = [(each["user"], each["action"], each["subject"]) for each in admin.items("/audit")]
    assert entries[:3] == [
        ("", "Give a wrong password", "an unknown user"),
        ("author@example.com", "Publish a definition", "pay, version 1"),
        ("author@example.com", "Create a definition", "pay"),
    ]
    assert [each["subject"] for each in admin.items("/audit", q="ROLE")] == [
        "author@example.com as contributor of General"
    ]
    assert all(re.fullmatch(r"127\.0\.0\.1", each["address"]) for each in admin.items("/audit"))
