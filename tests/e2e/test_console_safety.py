"""What the console does by default to keep its users and its machine safe."""

import contextlib
import json
import shutil
import sqlite3
import ssl
import stat
from pathlib import Path

import pytest
import servers
from harness import flatbed, write

from console import PASSWORD, Client, Console, enrolled, login_at, serving, to_sqlite

SECRET = "tr0ub4dor-and-3"


def stored_bytes(console):
    return b"".join(path.read_bytes() for path in console.data.rglob("*") if path.is_file())


def test_only_the_printed_link_makes_the_first_administrator():
    with serving() as console:
        nobody, stale = Client(console), console.link
        assert nobody.send("GET", "//healthz").status == 200
        nobody.get("/definitions", 401)
        nobody.get("/no/such/route", 401)
        console.stop()
        console.start()
        first = {"password": PASSWORD, "name": "A", "email": "a@example.com"}
        nobody.post("/invitations/accept", 404, token=stale, **first)
        assert "10 characters" in nobody.post(
            "/invitations/accept", 422, token=console.link, **first | {"password": "short"}
        )
        assert nobody.post("/invitations/inspect", token=console.link) == {"first": True, "email": ""}
        console.set_up()
        nobody.post("/invitations/accept", 404, token=console.link, **first)
        assert b"$argon2id$" in stored_bytes(console)
        for secret in (PASSWORD, console.admin.headers["Cookie"].split("=")[1]):
            assert secret.encode() not in stored_bytes(console)
        assert {
            stat.S_IMODE(path.stat().st_mode) for path in (console.data, console.data / "secret.key")
        } == {0o700, 0o600}
        console.stop()
        assert console.start().link is None


def test_a_forgotten_password_is_set_from_the_server(console, admin):
    console.stop()
    console.start("--reset-password", "ADMIN@example.com")
    Client(console).sign_in("/invitations/accept", token=console.link, password="another long one")
    admin.get("/session", 401)
    Client(console).sign_in("/session", email="admin@example.com", password="another long one")


def test_a_new_password_ends_the_other_sessions(console, admin):
    other = Client(console).sign_in("/session", email="admin@example.com", password=PASSWORD)
    admin.put("/me/password", 422, current="wrong", password="another long one")
    admin.put("/me/password", current=PASSWORD, password="another long one")
    other.get("/session", 401)
    admin.delete("/session")
    admin.get("/session", 401)


def test_guessing_is_throttled(console):
    console.user("clerk")
    nobody = Client(console)
    for _ in range(5):
        nobody.post("/session", 401, email="admin@example.com", password="guess")
    assert "15 minutes" in nobody.post("/session", 429, email="Admin@example.com", password=PASSWORD)
    nobody.sign_in("/session", email="clerk@example.com", password=PASSWORD)


def test_another_site_cannot_act_for_the_user(console, admin):
    reply = Client(console).send("POST", "/session", {"email": "admin@example.com", "password": PASSWORD})
    assert {"HttpOnly", "SameSite=Strict"} <= set(reply.headers["Set-Cookie"].split("; "))
    for headers, status in [
        ({"X-CSRF-Token": ""}, 403),
        ({"X-CSRF-Token": json.loads(reply.body)["csrf"]}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Host": "other.example"}, 421),
        ({"Host": "127.0.0.1.other.example"}, 421),
        ({"Content-Type": "text/plain"}, 400),
        ({"Origin": console.url}, 200),
    ]:
        assert admin.send("POST", "/projects", {"name": "new"}, headers).status == status, headers


def test_the_page_has_a_strict_policy(console):
    pages = [Client(console).send("GET", path) for path in ("//", "//feeds/1")]
    policies = [page.headers["Content-Security-Policy"] for page in pages]
    assert policies[0] != policies[1] and "unsafe" not in policies[0]
    assert "default-src 'none'; script-src 'self';" in policies[0]
    assert policies[0].split("'nonce-")[1].split("'")[0].encode() in pages[0].body
    script = Client(console).send("GET", "//app.js")
    assert len(script.body) > 100_000 and script.headers["X-Content-Type-Options"] == "nosniff"
    assert (
        Client(console).send("GET", "//app.js", headers={"If-None-Match": script.headers["ETag"]}).status
        == 304
    )


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--listen", "0.0.0.0:0"], "passwords need TLS"),
        (["--listen", "0.0.0.0:0", "--proxy", "127.0.0.1"], "state --url"),
        (["--proxy", "127.0.0.1", "--url", "http://flatbed.example"], "expected https://"),
        (["--listen", "8420"], "expected HOST:PORT"),
        (["--listen", "127.0.0.1:0", "--tls-cert", "none", "--tls-key", "none"], "not a certificate"),
    ],
)
def test_an_unsafe_or_wrong_start_is_refused(args, message):
    assert message in flatbed("serve", "--data", "console", *args, status=2).stderr


def test_two_consoles_share_neither_folder_nor_port(console):
    assert (
        "another console"
        in flatbed("serve", "--data", console.data, "--listen", "127.0.0.1:0", status=3).stderr
    )
    assert (
        "cannot listen"
        in flatbed("serve", "--data", "second", "--listen", f"127.0.0.1:{console.port}", status=3).stderr
    )


def test_tls_serves_browsers_and_agents(tmp_path):
    certificate, key = servers.certificate(tmp_path)
    with serving(
        "--tls-cert", certificate, "--tls-key", key, tls=ssl.create_default_context(cafile=certificate)
    ) as console:
        assert console.set_up().admin.headers["Cookie"].startswith("__Host-")
        with enrolled(console, "--ca-file", certificate) as agent:
            assert agent.shown()["timezone"] == "Asia/Tokyo"
        refused = flatbed(
            "agent", "--server", console.url, "--data", "a", status=3, env={"FLATBED_ENROLMENT_TOKEN": "x"}
        )
        assert "certificate" in refused.stderr


@pytest.mark.parametrize(("proxy", "status"), [("127.0.0.1", 200), ("127.0.0.2", 403)])
def test_only_the_stated_proxy_is_answered(proxy, status):
    console = Console("--proxy", proxy, "--url", "https://flatbed.example")
    console.port = servers.free_port()
    console.start()
    try:
        forwarded = {"Host": "flatbed.example", "X-Forwarded-For": "forged, 192.0.2.7"}
        first = {"token": console.link, "password": PASSWORD, "name": "A", "email": "a@example.com"}
        reply = Client(console, forwarded).send("POST", "/invitations/accept", first)
        assert reply.status == status
        if status == 200:
            admin = Client(console, forwarded | {"Cookie": reply.headers["Set-Cookie"].split(";")[0]})
            assert admin.items("/audit")[0]["address"] == "192.0.2.7"
    finally:
        console.stop()


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "message"),
    [
        ("/session", b" " * 20_000, {}, 413, "16 KiB"),
        ("/definitions", b"", {"Content-Length": str(17 << 20)}, 413, "16 MiB"),
        ("/uploads?project_id=1&name=a.csv", b"", {"Content-Length": str(2 << 30)}, 413, "1024 MiB"),
        ("/uploads?project_id=1&name=../a.csv", b"x", {}, 422, "cannot be the name"),
        ("/projects", b"[" * 100_000, {}, 400, "nested levels"),
        ("/projects", b'{"name": "a"', {}, 400, "JSON object"),
        ("/projects", b'{"name": 1}', {}, 400, "name must be of the type string"),
        ("/projects", b'{"name": "a\\nb"}', {}, 400, "one line"),
        ("/projects", b'{"name": "a", "caller": 2}', {}, 400, "caller is unknown"),
        ("/projects?caller_is_admin=true", b'{"name": "a"}', {}, 400, "caller_is_admin is unknown"),
    ],
    ids=range(10),
)
def test_a_wrong_request_is_refused(admin, path, body, headers, status, message):
    reply = admin.send("POST", path, body, {"Content-Type": "application/json"} | headers)
    assert (reply.status, message in json.loads(reply.body)["message"]) == (status, True), reply.body


def test_a_delete_without_a_length_leaves_the_connection_usable(console, admin):
    with contextlib.closing(console.connect()) as connection:
        for method, status in [("DELETE", 200), ("GET", 401)]:
            connection.request(method, "/api/v1/session", headers=admin.headers)
            reply = connection.getresponse()
            assert (reply.status, bool(reply.read())) == (status, True)


def test_secrets_are_sealed_and_stay_with_their_address(console, admin):
    keys = {"type": "postgresql", "host": "db.example", "user": "etl", "database": "hr"}
    saved = admin.post("/connections", name="hr", keys=keys, secrets={"password": SECRET}, projects=[1])
    assert saved["secrets"] == ["password"]

    def change(expect=200, **more):
        revision = admin.get("/connections/1")["revision"]
        return admin.put(
            "/connections/1", expect, **{"revision": revision, "name": "hr", "keys": keys} | more
        )

    assert change(name="people")["secrets"] == ["password"]
    for moved in ({"host": "other.example"}, {"port": 1}, {"url": "postgresql://other.example/hr"}):
        assert "enter the password again" in change(422, keys=keys | moved)
    assert "enter the password again" in change(422, secrets={"string": "Port=1"})
    assert "among the secrets" in change(422, keys=keys | {"password": SECRET})
    assert "holds a secret" in change(
        422, keys={"type": "postgresql", "url": f"postgresql://etl:{SECRET}@db/hr"}
    )
    for query, status in {"sslmode=require": 200, f"sslmode=require&password={SECRET}": 422}.items():
        change(status, keys=keys | {"url": f"postgresql://db/hr?{query}"}, secrets={"password": SECRET})
    assert (
        "other.example"
        in change(keys=keys | {"host": "other.example"}, secrets={"password": SECRET})["address"]
    )

    mail = {"url": "smtps://mail.example", "from": "flatbed@example.com", "user": "etl"}
    admin.put("/settings/mail", **mail, password=SECRET)
    assert admin.put("/settings/mail", **mail) == mail | {"has_password": True}
    assert "password again" in admin.put("/settings/mail", 422, **mail | {"url": "smtps://other.example"})

    feed = admin.feed(
        to_sqlite(), secrets={"source_passphrase": SECRET, "webhook": f"https://hook.example/{SECRET}"}
    )
    assert feed["secrets"] == ["source_passphrase", "webhook"]
    assert "is a secret" in admin.post(
        "/definitions", 422, name="a", yaml=f"passphrase: {SECRET}", projects=[1]
    )
    assert "holds a secret" in admin.feed(to_sqlite(f"sftp://etl:{SECRET}@host/in/"), name="b", expect=422)

    for text in (f"passphrase: {SECRET}", f"location: sftp://etl:{SECRET}@host/in/"):
        assert "holds a secret" in admin.post(
            "/definitions", 422, name="a", yaml=f"{text}\nfields: [", projects=[1]
        )

    shown = [admin.send("GET", path).body for path in ("/connections", "/feeds/1", "/audit", "/backup")]
    assert not any(
        SECRET.encode() in each for each in (*shown, stored_bytes(console), console.log.read_bytes())
    )


def test_only_an_administrator_lends_the_identity_of_the_machine(console):
    keys = {"type": "s3", "bucket": "b", "endpoint": "http://127.0.0.1:1", "machine_identity": True}
    author = console.user("author", contributor=1)
    author.post("/connections", 403, name="box", keys=keys, projects=[1])
    author.post("/connections/test", 403, project_id=1, agent_id=1, keys=keys)


def test_no_path_leads_past_the_allowed_folders(console, admin, tmp_path):
    outside = Path(write("outside.csv", "id,value\n1,hidden\n")).resolve()
    files, catalogue = tmp_path / "files", console.data / "catalogue.db"
    write("files/in.csv", "id\n1\n")
    (files / "link.csv").symlink_to(outside)
    (files / "up").symlink_to(tmp_path)
    admin.post("/connections", name="root", keys={"type": "local", "path": "/"}, projects=[1])
    admin.post("/connections", name="own", keys={"type": "sqlite", "path": str(catalogue)}, projects=[1])

    def preview(location, yaml="", **more):
        return admin.post("/preview", sample={"project_id": 1, "location": str(location)}, yaml=yaml, **more)

    assert len(preview(files / "in.csv")["rows"]) == 1
    for location in [
        *(outside, files / "link.csv", files / "up/outside.csv", files / "../outside.csv", f"root:{outside}"),
        *("/etc/passwd", "../../../secret.key", "own:users", f"sqlite://{catalogue}"),
    ]:
        assert (
            "outside the folders"
            in preview(location, "format: delimited" * (":" not in str(location)))["failure"]
        ), location
    for location in ("-", "/proc/self/environ"):
        assert "agent's own process" in preview(location, "format: delimited")["failure"]
    assert "hidden" not in str(preview(f"{files}/*.csv"))
    lookup = {
        "kind": "transformation",
        "yaml": json.dumps({"columns": {"v": f"lookup(id, '{outside}', 'id', 'value')"}}),
    }
    assert "outside the folders" in preview(files / "in.csv", steps=[lookup])["failure"]
    assert "outside the folders" in admin.post(
        "/browse", 422, project_id=1, agent_id=1, location=f"{files}/up/"
    )

    for number, keys in enumerate([{"target": f"{tmp_path}/out/"}, {"archive": f"{tmp_path}/out/"}]):
        feed = admin.feed(to_sqlite(f"{files}/in.csv", settle="0s") | keys, name=f"feed {number}")
        assert "outside the folders" in admin.run(feed)["message"]
    assert not Path("out").exists()
    assert "a connection or a full path" in admin.run(admin.feed(to_sqlite() | {"target": "out/"}))["message"]
    for folder in (tmp_path, console.data / "uploads", "/"):
        assert "Flatbed's own data" in admin.put(
            "/agents/1", 422, name="a", folders=[str(folder)], hosts=[], commands=[]
        )


def test_a_query_reaches_no_other_database(console, admin):
    sqlite3.connect("files/own.db").execute("create table t (a)").connection.close()
    for query in (f"attach '{console.data}/catalogue.db' as c", f"vacuum into '{Path('copy.db').resolve()}'"):
        sample = {"project_id": 1, "location": f"sqlite://{Path('files/own.db').resolve()}"}
        assert admin.post("/preview", sample=sample, yaml=json.dumps({"query": query}))["failure"]
    assert not Path("copy.db").exists()


def test_only_allowed_hosts_are_reached(admin, postgresql):
    def test(url):
        return admin.post("/connections/test", project_id=1, agent_id=1, **login_at(url))

    port = postgresql.server.port
    assert "administrator" in test(postgresql.url)["message"]
    admin.allow(hosts=[f"127.0.0.1:{port}"])
    assert test(postgresql.url)["ok"]
    with servers.webhook() as other:
        for url in (f"{postgresql.url}?port={other.server_port}", f"{postgresql.url}?hostaddr=127.0.0.2"):
            assert "administrator" in test(url)["message"]
        keys = {
            "type": "s3",
            "bucket": "b",
            "endpoint": f"http://127.0.0.1:{other.server_port}",
            "access_key": "a",
        }
        tested = admin.post(
            "/connections/test", project_id=1, agent_id=1, keys=keys, secrets={"secret_key": "s"}
        )
        assert "administrator" in tested["message"]


def test_text_reads_no_variable(admin):
    feed = admin.feed(to_sqlite(columns={"id": "id", "seen": "'${SERVER_SECRET}'"}))
    assert admin.load(feed, "a.csv", "id\n1\n")["status"] == "ok"
    with contextlib.closing(sqlite3.connect("files/data.db")) as database:
        assert database.execute("select seen from pay").fetchall() == [("${SERVER_SECRET}",)]


def test_a_backup_is_a_whole_console(console, admin):
    admin.publish()
    keys = {"type": "s3", "bucket": "b", "endpoint": "http://127.0.0.1:1", "access_key": "a"}
    admin.post("/connections", name="box", keys=keys, secrets={"secret_key": SECRET}, projects=[1])
    Path("restored").mkdir()
    write("restored/catalogue.db", admin.get("/backup"))
    with serving(data="restored") as restored:
        again = Client(restored).sign_in("/session", email="admin@example.com", password=PASSWORD)
        assert again.items("/definitions") == admin.items("/definitions")
        assert "another secret.key" in again.post("/connections/1/test", 422, project_id=1, agent_id=1)
        restored.stop()
        shutil.copy(console.data / "secret.key", "restored")
        restored.start()
        assert "administrator" in again.post("/connections/1/test", project_id=1, agent_id=1)["message"]


def test_a_catalogue_of_a_later_release_is_left_alone(console):
    console.stop()
    with contextlib.closing(sqlite3.connect(console.data / "catalogue.db")) as catalogue:
        assert catalogue.execute("pragma user_version").fetchone() == (1,)
        catalogue.execute("pragma user_version = 99")
    assert "version 99" in flatbed("serve", "--data", console.data, status=2).stderr
