"""Ways of logging in to each store, URIs, trust in servers, and replies that are no success."""

import base64
import datetime
import json
import os
import socket
import ssl
import subprocess
import time
from pathlib import Path

import pytest
import servers
from azure.storage.blob import generate_container_sas
from harness import define, flatbed, wait_until, write
from network import answering
from servers import ACCOUNT, ACCOUNT_KEY, PASSWORD, PROGRAMS, certificate, ssh_key

from stores import on_stores

DATA = b"id\n1\n"
over_http = on_stores("s3", "azure", "webhdfs", "dbfs")


def clean_environment(**variables):
    return {"PATH": os.environ["PATH"], "HOME": os.getcwd(), "AWS_EC2_METADATA_DISABLED": "true"} | variables


def reads(location="box:a.csv", **options):
    return flatbed("copy", location, "-", **options).stdout == DATA


def failure(location="box:a.csv", status=3, **options):
    said = flatbed("copy", location, "-", status=status, **options).stderr
    assert PASSWORD not in said and "Zebra9" not in said
    return said


def tls_of(paths):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*paths)
    return context


def test_a_uri_takes_its_login_from_the_environment(store):
    store.put("a.csv", DATA)
    keys, port = store.keys, store.relay.port
    of_azure = f"AccountName={ACCOUNT};AccountKey={ACCOUNT_KEY};BlobEndpoint={keys.get('endpoint')};"
    env = clean_environment(
        AWS_ACCESS_KEY_ID=ACCOUNT,
        AWS_SECRET_ACCESS_KEY=PASSWORD,
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{port}",
        AZURE_STORAGE_CONNECTION_STRING=of_azure,
        DATABRICKS_HOST=f"http://127.0.0.1:{port}",
        DATABRICKS_TOKEN=PASSWORD,
    )
    if store.kind == "sftp":
        assert "is not in" in failure(f"sftp://etl:Zebra9@127.0.0.1:{port}/a.csv", env=env)
        return
    if store.kind == "webhdfs":
        store.double.token = None
    roots = {
        "s3": [f"s3://{keys.get('bucket')}"],
        "azure": [
            f"az://{keys.get('container')}",
            f"abfss://{keys.get('container')}@{ACCOUNT}.dfs.core.windows.net",
        ],
        "webhdfs": [f"webhdfs://etl@127.0.0.1:{port}/data"],
    }.get(store.kind, [f"dbfs:/{keys.get('path')}"])
    for number, root in enumerate(roots):
        flatbed("copy", f"{root}/a.*", f"{root}/out/{number}.csv", env=env)
        assert store.get(f"out/{number}.csv") == DATA


@on_stores("s3")
def test_s3_takes_a_profile_and_is_otherwise_anonymous(store):
    store.put("a.csv", DATA)
    Path(".aws").mkdir()
    write(".aws/credentials", f"[etl]\naws_access_key_id = {ACCOUNT}\naws_secret_access_key = {PASSWORD}\n")
    store.state(access_key=None, secret_key=None)
    assert "AccessDenied" in failure(env=clean_environment())
    store.state(profile="etl")
    assert reads(env=clean_environment())
    store.state(profile="other")
    assert "has no keys" in failure(env=clean_environment())


@on_stores("azure")
def test_azure_takes_a_signature_and_keeps_to_its_rights(store):
    store.put("a.csv", DATA)
    expiry = datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=1)
    sas = generate_container_sas(
        ACCOUNT, store.keys["container"], ACCOUNT_KEY, permission="rl", expiry=expiry
    )
    store.state(account_key=None, sas=sas)
    assert reads()
    said = flatbed("copy", "box:a.csv", "box:b.csv", status=3).stderr
    assert "the credentials are refused" in said and "sig=" not in said


def test_azure_takes_a_service_principal_and_a_managed_identity(tmp_path):
    """Azurite checks a token's claims, and a double stands for the services that issue one."""
    now = int(time.time())
    claims = {
        "aud": "https://storage.azure.com",
        "iss": "https://sts.windows.net/t/",
        "iat": now,
        "nbf": now - 60,
        "exp": now + 3600,
    }
    parts = (json.dumps(part).encode() for part in ({"alg": "RS256", "typ": "JWT"}, claims, "signature"))
    token = ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)

    def issue(request):
        is_known = (
            f"client_secret={PASSWORD}".encode() in request.body or request.headers["X-IDENTITY-HEADER"]
        )
        return (
            (200, {}, json.dumps({"access_token": token, "expires_in": 3600}).encode())
            if is_known
            else (401, {}, b"{}")
        )

    paths = certificate(tmp_path)
    with servers.azurite(paths) as server, answering(issue, tls_of(paths)) as login, answering(issue) as host:
        server.client.create_container("raw").upload_blob("a.csv", DATA)
        place = {"type": "adls", "endpoint": server.url, "container": "raw", "ca_file": str(paths[0])}
        principal = {
            "tenant_id": "t",
            "client_id": "c",
            "authority": f"https://127.0.0.1:{login.server_port}",
        }
        define(
            "connections.yaml",
            box=place | principal | {"client_secret": PASSWORD},
            wrong=place | principal | {"client_secret": "Zebra9"},
            machine=place | {"machine_identity": True},
            nobody=place,
        )
        env = clean_environment(
            IDENTITY_ENDPOINT=f"http://127.0.0.1:{host.server_port}/token", IDENTITY_HEADER="x"
        )
        assert reads(env=env)
        assert "the credentials are refused" in failure("wrong:a.csv", env=env)
        assert "the credentials are refused" in failure("nobody:a.csv", env=env)
        assert host.requests == []
        assert reads("machine:a.csv", env=env)


@on_stores("sftp")
def test_sftp_takes_a_locked_key_and_an_agent(store, openssh):
    store.put("a.csv", DATA)
    store.state(private_key=str(openssh.locked_key), passphrase="Zebra9")
    assert "the passphrase does not open it" in failure()
    store.state(passphrase=PASSWORD)
    assert reads()
    store.state(private_key=None, passphrase=None)
    with subprocess.Popen([PROGRAMS / "ssh-agent", "-Da", "agent"], stdout=subprocess.DEVNULL) as agent:
        try:
            wait_until(Path("agent").exists)
            env = clean_environment(SSH_AUTH_SOCK="agent")
            assert "the credentials are refused" in failure(env=env)
            subprocess.run([PROGRAMS / "ssh-add", "-q", openssh.key], env=env, check=True)
            assert reads(env=env)
        finally:
            agent.kill()


def test_sftp_takes_a_password_in_a_uri_and_starts_in_the_login_folder(openssh):
    if not openssh.password:
        pytest.skip("only root can give OpenSSH an account with a password")
    Path(".ssh").mkdir()
    write(".ssh/known_hosts", openssh.known["ed25519"])
    server = f"sftp://{openssh.user}:{PASSWORD}@127.0.0.1:{openssh.port}"
    said = flatbed(
        "copy", write("a.csv", DATA), f"{server}/~/in/a.csv", "--report", "r.json", env=clean_environment()
    )
    assert PASSWORD not in said.stderr + Path("r.json").read_text()
    define("connections.yaml", box={"type": "sftp", "url": server, "path": "in"})
    assert reads(env=clean_environment())


@on_stores("sftp")
def test_sftp_checks_the_host_key_before_it_logs_in(store, openssh):
    store.put("a.csv", DATA)
    store.state(port=openssh.port, host_key="SHA256:other")
    assert "this is another server" in failure()
    store.state(host_key=None, known_hosts=write("known", "# none\n"))
    assert "state host_key: SHA256:" in failure()
    write("known", f"[127.0.0.1]:{openssh.port} " + ssh_key(Path("other")).with_suffix(".pub").read_text())
    assert "this is another server" in failure()
    for line in openssh.known.values():
        write("known", f"@cert-authority * nonsense\n{line}")
        subprocess.run([PROGRAMS / "ssh-keygen", "-qHf", "known"], capture_output=True)
        assert reads()
        write("known", f"@revoked {line}{line}")
        failure()


@on_stores("sftp", "webhdfs")
def test_a_replaced_file_keeps_its_permissions_and_a_report_is_private(store):
    store.put("a.csv", b"old")
    (store.folder / "a.csv").chmod(0o660)
    flatbed("copy", write("in.csv", DATA), "box:a.csv", "--overwrite", "--report", "box:r.json")
    assert [(store.folder / name).stat().st_mode & 0o777 for name in ("a.csv", "r.json")] == [0o660, 0o600]


@over_http
def test_a_certificate_is_checked(store, tmp_path):
    paths = certificate(tmp_path)
    with answering(lambda _: (418, {}, b""), tls_of(paths)) as server:
        ((key, url),) = store.at(server.server_port).items()
        store.state(**{key: url.replace("http:", "https:").replace("webhdfs:", "swebhdfs:")})
        assert "is not trusted" in failure() and server.requests == []
        store.state(ca_file=str(paths[0]))
        assert "HTTP 418" in failure()


@over_http
def test_a_redirect_gets_no_credentials(store):
    with answering(lambda _: (200, {}, b"")) as other:
        there = {"Location": f"http://127.0.0.1:{other.server_port}/"}
        with answering(lambda _: (307, there, b"")) as server:
            store.state(**store.at(server.server_port))
            assert "not followed" in failure()
        assert other.requests == []


@on_stores("webhdfs")
def test_a_data_node_gets_no_password(store):
    store.double.token = None
    store.state(token=None, user="etl", password=PASSWORD)
    store.put("a.csv", DATA)
    assert reads()
    has_login = {
        port == store.double.port: "Authorization" in headers for port, _, _, headers in store.double.requests
    }
    assert has_login == {True: True, False: False}


@pytest.fixture
def kdc(store, monkeypatch):
    """The connection and its server use Kerberos. Nobody has a ticket yet."""
    with servers.kerberos() as server:
        monkeypatch.setenv("KRB5_CONFIG", str(server.config))
        monkeypatch.setenv("KRB5CCNAME", "FILE:tickets")
        store.double.keytab = server.keytab
        store.state(token=None, kerberos=True).put("a.csv", DATA)
        yield server


@on_stores("webhdfs")
def test_a_kerberos_ticket_reads_lists_and_writes(store, kdc):
    kdc.log_in("tickets")
    assert reads() and reads("box:*.csv")
    large = b"text\n" + (b"x" * 999 + b"\n") * 40_000
    Path("large.csv").write_bytes(large)
    flatbed("copy", "large.csv", "box:new/large.csv")
    assert store.files("new/") == {"large.csv": large}
    assert any("op=APPEND" in path for _, _, path, _ in store.double.requests)
    assert flatbed("copy", "box:new/large.csv", "-").stdout == large
    assert store.double.principals == {"etl@FLATBED.TEST"}
    for port, _, _, headers in store.double.requests:
        assert port == store.double.port or "Authorization" not in headers


@on_stores("webhdfs")
def test_kerberos_without_a_ticket_is_a_refused_login(store, kdc):
    store.state(user="etl")
    said = failure()
    assert "the credentials are refused" in said and "kinit" in said
    assert not any("user.name" in path for _, _, path, _ in store.double.requests)


@on_stores("webhdfs")
def test_a_service_that_the_kdc_does_not_know_is_named(store, kdc):
    kdc.log_in("tickets")
    store.state(url=f"webhdfs://localhost:{store.relay.port}")
    said = failure()
    assert "the credentials are refused" in said and "HTTP/localhost" in said
    assert store.double.principals == set()


@over_http
def test_a_busy_server_is_left_alone_for_as_long_as_it_asks(store):
    replies = iter([(429, {"Retry-After": 1}, b""), (503, {}, b"")])
    with answering(lambda _: next(replies, (418, {}, b""))) as server:
        store.state(**store.at(server.server_port))
        assert "HTTP 418" in flatbed("connections", "test", "box", status=3).stderr
        first, second, _ = server.requests
        assert second.time - first.time >= 1


@on_stores("s3", "sftp")
def test_a_silent_server_is_given_up(store):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        store.state(timeout="1s", retries=0, **store.at(silent.getsockname()[1]))
        assert "broke off" in flatbed("ls", "box:", status=3).stderr


def test_hdfs_without_hadoops_client_points_to_webhdfs():
    assert "webhdfs:// needs none" in failure("hdfs://127.0.0.1:1/a.csv", env=clean_environment())
