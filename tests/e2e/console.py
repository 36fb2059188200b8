"""A real console and its agents, and a client that holds every reply against the OpenAPI document."""

import contextlib
import functools
import http.client
import json
import os
import re
import subprocess
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import jsonschema
from harness import PATIENCE, command

PASSWORD = "correct horse battery"
FIELDS = """fields:
  - {name: id, type: integer, mandatory: true}
  - {name: pay, type: integer, mandatory: true}
"""


def eventually(find):
    """What `find` gives, once that is anything."""
    deadline = time.monotonic() + PATIENCE / 2
    while not (found := find()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def login_at(url):
    """The keys and secrets of a connection to PostgreSQL."""
    password = urlsplit(url).password
    return {
        "keys": {"type": "postgresql", "url": url.replace(f":{password}@", "@")},
        "secrets": {"password": password},
    }


class Client:
    """Nobody, until it has headers."""

    def __init__(self, console, headers=None):
        self.console, self.headers = console, headers or {}

    def send(self, method, path, body=None, headers=None):
        """The reply, with its `body` read."""
        path = path if path.startswith("//") else "//api/v1" + path
        headers = self.headers | (headers or {})
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"Content-Type": "application/json"} | headers
        with contextlib.closing(self.console.connect()) as connection:
            connection.request(method, path[1:], body, headers)
            reply = connection.getresponse()
            reply.body = reply.read()
        return reply

    def call(self, method, path, body=None, status=200):
        reply = self.send(method, path, body)
        assert reply.status == status, reply.body
        if reply.headers["Content-Type"] != "application/json":
            return reply.body
        answer = json.loads(reply.body)
        if status == 200 and self.console.openapi:
            self.console.validator(method, re.sub(r"/\d+", "/{}", urlsplit(path).path)).validate(answer)
        return answer if status == 200 else answer["message"]

    def get(self, path, /, expect=200, **query):
        return self.call("GET", f"{path}?{urlencode(query)}", status=expect)

    def items(self, path, /, **query):
        return self.get(path, **query)["items"]

    def post(self, path, /, expect=200, **body):
        return self.call("POST", path, body, expect)

    def put(self, path, /, expect=200, **body):
        return self.call("PUT", path, body, expect)

    def delete(self, path, /, expect=200):
        return self.call("DELETE", path, status=expect)

    def sign_in(self, path, **body):
        reply = self.send("POST", path, body)
        assert reply.status == 200, reply.body
        session = json.loads(reply.body)
        self.user = session["user"]
        self.headers = {"Cookie": reply.headers["Set-Cookie"].split(";")[0], "X-CSRF-Token": session["csrf"]}
        return self

    def sample(self, name, data, project=1):
        data = data.encode() if isinstance(data, str) else data
        upload = self.call("POST", f"/uploads?{urlencode({'project_id': project, 'name': name})}", data)
        return {"project_id": project, "upload_id": upload["id"]}

    def publish(self, yaml=FIELDS, name="pay", among="definitions", **keys):
        keys = keys or {"projects": [1]}
        draft = self.post(f"/{among}", name=name, yaml=yaml, **keys)
        return self.post(f"/{among}/{draft['id']}/publish", revision=draft["revision"])

    def republish(self, document, yaml):
        path = f"/definitions/{document['id']}"
        saved = self.put(path, revision=self.get(path)["revision"], name=document["name"], yaml=yaml)
        return self.post(f"{path}/publish", revision=saved["revision"])

    def feed(self, keys, /, **more):
        return self.post(
            "/feeds", **{"project_id": 1, "name": "payroll", "agent_id": 1, "yaml": json.dumps(keys)} | more
        )

    def upload(self, feed, name, text, expect=200, **query):
        path = f"/feeds/{feed['id']}/files?{urlencode({'name': name} | query)}"
        return self.call("POST", path, text.encode(), expect)

    def ended(self, run):
        """The run with that id, once it has ended."""
        return eventually(lambda: (now := self.get(f"/runs/{run}"))["finished_at"] and now)

    def run(self, feed, **options):
        return self.ended(self.post(f"/feeds/{feed['id']}/runs", **options)["id"])

    def load(self, feed, name, text):
        return self.ended(self.upload(feed, name, text)["run_id"])

    def connect(self, database, name="hr"):
        """Makes a connection to that database of PostgreSQL."""
        return self.post("/connections", name=name, projects=[1], **login_at(database.url))

    def allow(self, *folders, hosts=(), commands=(), agent=1):
        folders = [str(Path(folder).resolve()) for folder in folders]
        self.put(
            f"/agents/{agent}", name=f"agent {agent}", folders=folders, hosts=[*hosts], commands=[*commands]
        )


class Process:
    """Its output goes to a file, which must show no sanitizer's report at the end."""

    def __init__(self, name):
        self.log, self.process = Path(f"{name}.log").resolve(), None

    def launch(self, *args, env=None):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command(*args), stdout=log, stderr=log, env=os.environ | (env or {})
            )

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        status = self.process.wait(PATIENCE)
        assert not re.search("Sanitizer|runtime error:", self.log.read_text()), self.log.read_text()
        return status


class Console(Process):
    def __init__(self, *args, data="console", tls=None):
        super().__init__(data)
        self.args, self.data, self.tls, self.port, self.openapi = args, Path(data).resolve(), tls, 0, None

    def start(self, *more):
        """On the same port as before. `link` is the token that it has printed, if any."""
        before = len(self.log.read_text()) if self.log.exists() else 0
        listen = ("--listen", f"127.0.0.1:{self.port}")
        self.launch(
            "serve", "--data", self.data, *listen, *self.args, *more, env={"SERVER_SECRET": "hunter2"}
        )

        def announced():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"is at (\S+)\n(?:.*\n.*#(\w+))?", self.log.read_text()[before:])

        self.url, self.link = eventually(announced).groups()
        self.port = self.port or urlsplit(self.url).port
        return self

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def set_up(self):
        first = {"token": self.link, "password": PASSWORD, "name": "Admin", "email": "admin@example.com"}
        self.admin = Client(self).sign_in("/invitations/accept", **first)
        self.openapi = self.admin.get("/openapi.json")
        return self

    @functools.cached_property
    def operations(self):
        """By method and path, in which each number is {}."""
        return {
            (method.upper(), re.sub(r"\{\w+\}", "{}", path.removeprefix("/api/v1"))): operation
            for path, methods in self.openapi["paths"].items()
            for method, operation in methods.items()
        }

    def validator(self, method, path):
        schema = self.operations[method, path]["responses"]["200"]["content"]["application/json"]["schema"]
        return jsonschema.Draft202012Validator(schema | {"components": self.openapi["components"]})

    def user(self, name, **roles):
        """Signed in, with roles by project, as in user("clerk", member=1)."""
        email = f"{name}@example.com"
        token = self.admin.post("/users", name=name, email=email)["link"].split("#")[1]
        for role, project in roles.items():
            self.admin.post(f"/projects/{project}/members", email=email, role=role)
        return Client(self).sign_in("/invitations/accept", token=token, password=PASSWORD)


@contextlib.contextmanager
def serving(*args, **keys):
    console = Console(*args, **keys).start()
    try:
        yield console
    finally:
        status = console.stop()
    assert status == 0


class Agent(Process):
    def __init__(self, console, name, args):
        super().__init__(name)
        self.console, self.args = (
            console,
            ("agent", "--server", console.url, "--data", Path(name).resolve(), *args),
        )
        added = console.admin.post("/agents", name=name)
        self.id, self.token = added["id"], added["token"]

    def start(self):
        self.launch(*self.args, env={"FLATBED_ENROLMENT_TOKEN": self.token, "TZ": "Asia/Tokyo"})
        eventually(lambda: self.shown()["health"] == "online")

    def shown(self):
        return next(each for each in self.console.admin.items("/agents") if each["id"] == self.id)


@contextlib.contextmanager
def enrolled(console, *args, name="near"):
    agent = Agent(console, name, args)
    try:
        agent.start()
        yield agent
    finally:
        agent.stop()


def to_sqlite(source="uploads/", **keys):
    """The keys of a feed to files/data.db."""
    source = {"location": source} | keys.pop("reading", {})
    return {
        "source": source,
        "target": {"location": str(Path("files/data.db").resolve()), "table": "pay"},
    } | keys
