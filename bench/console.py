"""How quickly the console answers many clients over a large catalogue, and previews a large file."""

import asyncio
import json
import random
import re
import sqlite3
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import quantiles
from typing import Any

from bench import shapes
from bench.features import Comparison
from bench.flatbed import BINARY
from bench.inputs import MB, provide
from bench.model import BenchError, Section
from bench.targets import Target

_PROJECTS, _FEEDS, _DEFINITIONS, _RUNS, _CLIENTS = 20, 1000, 10_000, 1_000_000, 50
_SECONDS_A_ROUND = 4
_PASSWORD = "a password for the benchmark"
_WITHIN = Target(1)

# Row i of each table belongs to project i % 20 + 1. One definition in ten is open to all projects.
_FILL = f"""
    CREATE TEMP TABLE n AS
      WITH RECURSIVE c(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM c WHERE i < {_RUNS}) SELECT i FROM c;
    INSERT INTO audiences SELECT id + 1, json_array(id) FROM projects;
    INSERT INTO audience_projects SELECT id + 1, id FROM projects;
    INSERT INTO documents (id, kind, name, description, audience_id, format, version, has_changes, updated_at,
                           updated_by, yaml)
      SELECT i, 'definition', hex(randomblob(6)) || ' orders', '', iif(i / 20 % 10, i % {_PROJECTS} + 2, 1),
             'delimited', 1, 0, '2027-01-01T00:00:00.000Z', 'admin', definition()
      FROM n WHERE i <= {_DEFINITIONS};
    INSERT INTO versions SELECT id, 1, '', updated_at, updated_by, yaml FROM documents;
    INSERT INTO feeds (id, project_id, name, description, agent_id, folder, owner_id, mail_owner, continuous,
                       paused, source, target, mode, last_run_id, captures, secrets, sealed, yaml)
      SELECT i, i % {_PROJECTS} + 1, 'feed ' || i, '', 1, i, 1, 1, 0, 0, 'lake:in/', 'hr:pay', 'append',
             {_RUNS - _FEEDS} + i, 0, '[]', '', '' FROM n WHERE i <= {_FEEDS};
    INSERT INTO feed_documents SELECT id, 0, 'source_definition', id, NULL FROM feeds;
    INSERT INTO runs (id, project_id, feed_id, agent_id, trigger, started_by, status, queued_at, started_at,
                      finished_at, inputs, rows_read, rows_written, versions)
      SELECT i, i % {_PROJECTS} + 1, (i - 1) % {_FEEDS} + 1, 1, 'schedule', '', iif(i % 97, 'ok', 'refused'),
             at, at, at, 1, i, i, '[{{"id":1,"kind":"definition","name":"orders","version":1}}]'
      FROM (SELECT i, strftime('%Y-%m-%dT%H:%M:%fZ', 1700000000 + 60 * i, 'unixepoch') AS at FROM n);
"""


class _Client:
    def __init__(self, port: int) -> None:
        self.port, self.project = port, 1
        self.headers = {"Content-Type": "application/json"}

    def send(self, method: str, path: str, **body: object) -> Any:
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, f"/api/v1{path}", json.dumps(body), self.headers)
            reply = connection.getresponse()
            answer = json.load(reply)
        if reply.status != 200:
            raise BenchError(f"{path}: {answer}")
        if cookie := reply.headers["Set-Cookie"]:
            self.headers |= {"Cookie": cookie.split(";")[0], "X-CSRF-Token": answer["csrf"]}
        return answer

    def calls(self, chance: random.Random) -> dict[str, str]:
        """One of each kind, about things of its project."""

        def own(count: int) -> int:
            return chance.randrange(1, count // _PROJECTS) * _PROJECTS + self.project - 1

        return {
            "list of definitions": f"/definitions?project={self.project}",
            "search of definitions": f"/definitions?q={chance.randrange(4096):03x}",
            "definition": f"/definitions/{own(_DEFINITIONS)}",
            "list of feeds": "/feeds",
            "feed": f"/feeds/{own(_FEEDS)}",
            "list of runs": f"/runs?after={own(_RUNS)}:",
            "list of refused runs": f"/runs?project={self.project}&status=refused",
            "list of a feed's runs": f"/runs?feed={own(_FEEDS)}",
            "run": f"/runs/{own(_RUNS)}",
        }

    async def press(self, until: float, seed: int, times: dict[str, list[float]]) -> None:
        """Each call follows the last at once, which no person's would."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        chance = random.Random(seed)
        while (start := time.perf_counter()) < until:
            kind, path = chance.choice(list(self.calls(chance).items()))
            lines = (f"GET /api/v1{path} HTTP/1.1", "Host: 127.0.0.1", f"Cookie: {self.headers['Cookie']}")
            writer.write("\r\n".join((*lines, "", "")).encode())
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(head.split(b"Content-Length:")[1].split()[0]))
            if not head.startswith(b"HTTP/1.1 200") or (kind.startswith("list") and b'"id"' not in body):
                raise BenchError(f"{path}: {body[:200]!r}")
            times[kind].append(time.perf_counter() - start)
        writer.close()


@contextmanager
def _administrator(data: Path) -> Iterator[_Client]:
    words = [str(BINARY), "serve", "--data", str(data), "--listen", "127.0.0.1:0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            links = (re.search(r":(\d+)/welcome#(\w+)", line) for line in server.stderr or ())
            if not (link := next(filter(None, links), None)):
                raise BenchError("the console did not start")
            admin = _Client(int(link[1]))
            admin.send(
                "POST",
                "/invitations/accept",
                token=link[2],
                password=_PASSWORD,
                name="admin",
                email="admin@example.com",
            )
            yield admin
        finally:
            server.terminate()


def _team(admin: _Client) -> list[_Client]:
    """Each is a contributor in three projects, and one in ten is an administrator."""
    for number in range(2, _PROJECTS + 1):
        admin.send("POST", "/projects", name=f"project {number}")
    clients = [_Client(admin.port) for _ in range(_CLIENTS)]
    for number, client in enumerate(clients):
        email = f"user{number}@example.com"
        link = admin.send("POST", "/users", name=email, email=email, admin=number % 10 == 0)["link"]
        client.send("POST", "/invitations/accept", token=link.split("#")[1], password=_PASSWORD)
        for other in range(3):
            client.project = (number + 7 * other) % _PROJECTS + 1
            admin.send("POST", f"/projects/{client.project}/members", email=email, role="contributor")
    return clients


class Console(Section):
    def measure(self) -> Iterator[Comparison]:
        orders = provide(shapes.ORDERS, 10 * MB, self.scratch)
        definition = orders.definition.read_text()
        with _administrator(self.scratch / "console") as admin:
            clients = _team(admin)
            with closing(sqlite3.connect(self.scratch / "console/catalogue.db", timeout=30)) as catalogue:
                catalogue.create_function("definition", 0, lambda: definition)
                catalogue.executescript(_FILL)
            for kind, times in sorted(asyncio.run(self._press(clients)).items()):
                what = f"console, {kind}: 95th percentile of {len(times):,} calls"
                yield Comparison(what, quantiles(times, n=20)[-1], "the limit", 0.1, _WITHIN)
            yield self._preview(admin, orders.path, definition)

    async def _press(self, clients: list[_Client]) -> dict[str, list[float]]:
        times: dict[str, list[float]] = defaultdict(list)
        until = time.perf_counter() + _SECONDS_A_ROUND * self.runs
        await asyncio.gather(*(client.press(until, seed, times) for seed, client in enumerate(clients)))
        return times

    def _preview(self, admin: _Client, orders: Path, definition: str) -> Comparison:
        large = self.scratch / "files/large.csv"
        large.parent.mkdir()
        header, rows = orders.read_bytes().split(b"\n", 1)
        with large.open("wb") as file:
            file.writelines([header, b"\n", *[rows] * (10 * self.size // len(rows) + 1)])
        admin.send("PUT", "/agents/1", name="own", folders=[str(large.parent)], hosts=[], commands=[])
        times = []
        for yaml in [definition, ""] * self.runs:
            start = time.perf_counter()
            preview = admin.send(
                "POST", "/preview", sample={"project_id": 1, "location": str(large)}, yaml=yaml
            )
            times.append(time.perf_counter() - start)
            if len(preview["rows"]) != 50:
                raise BenchError(f"the preview failed: {preview['failure']}")
        what = f"console, the slowest preview of {large.stat().st_size // MB:,} MB"
        large.unlink()
        return Comparison(what, max(times), "the limit", 1.0, _WITHIN)
