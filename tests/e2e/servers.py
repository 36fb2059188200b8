"""Real servers on loopback, with their calls home switched off, which the tests start and stop."""

import base64
import contextlib
import email
import email.policy
import http.client
import http.server
import json
import os
import pwd
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import boto3
import psycopg
from azure.storage.blob import BlobServiceClient
from botocore.config import Config

PROGRAMS = Path(sys.executable).parent
PASSWORD = "s3cret-Hunter2"
AZURITE = Path(__file__).resolve().parents[2] / ".dev/azurite/node_modules/azurite/dist/src/blob/main.js"
ACCOUNT = "flatbed"
ACCOUNT_KEY = base64.b64encode(PASSWORD.encode() * 3).decode()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgresql:
    """A server of its own. Connections over TCP need PASSWORD."""

    def __init__(self, folder, settings):
        self.data, self.port = folder / "data", free_port()
        self.owner = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            self.owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        (folder / "password").write_text(PASSWORD)
        self.run(
            "initdb",
            "-U",
            "etl",
            "-A",
            "scram-sha-256",
            f"--pwfile={folder}/password",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
            "-c",
            "scram_iterations=16",
        )
        settings = {
            "port": self.port,
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": "",
            "wal_level": "logical",
            "max_replication_slots": 32,
            "max_wal_senders": 32,
        } | settings
        with (self.data / "postgresql.conf").open("a") as file:
            file.writelines(f"{key} = '{value}'\n" for key, value in settings.items())

    def run(self, program, *args, check=True):
        done = subprocess.run(
            [PROGRAMS / program, "-D", self.data, *args],
            cwd="/",
            capture_output=True,
            text=True,
            **self.owner,
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr

    def start(self):
        self.run("pg_ctl", "start", "-w", "-l", self.data / "log")

    def kill(self):
        """Without a checkpoint, so that the next start is a crash recovery."""
        self.run("pg_ctl", "stop", "-m", "immediate", check=False)

    def url(self, database="postgres"):
        return f"postgresql://etl:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def connect(self, database="postgres"):
        return psycopg.connect(self.url(database), autocommit=True)


@contextlib.contextmanager
def postgresql(**settings):
    folder = Path(tempfile.mkdtemp(prefix="flatbed-postgresql-"))
    server = Postgresql(folder, settings)
    try:
        server.start()
        yield server
    finally:
        server.kill()
        shutil.rmtree(folder)


def certificate(folder, name="IP:127.0.0.1"):
    """A self-signed certificate for `name`, and its key."""
    paths = folder / "certificate.pem", folder / "key.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", paths[1]]
    signed = ["-days", "2", "-subj", "/CN=test", "-addext", f"subjectAltName={name}", "-out", paths[0]]
    subprocess.run([PROGRAMS / "openssl", "req", "-x509", *key, *signed], check=True, capture_output=True)
    return paths


class Mailpit:
    """A mail server that keeps what it is sent. `tls` is starttls or smtps; a login is etl with PASSWORD."""

    def __init__(self, folder, tls, login, port, options, certified):
        self.port, self.web_port = port or free_port(), free_port()
        self.url = f"{'smtps' if tls == 'smtps' else 'smtp'}://127.0.0.1:{self.port}"
        self.arguments = [
            *(PROGRAMS / "mailpit", "--quiet", "--disable-version-check", "--smtp-disable-rdns"),
            *("--smtp", f"127.0.0.1:{self.port}", "--listen", f"127.0.0.1:{self.web_port}"),
            *("--database", folder / "mail.db", *options),
        ]
        if tls:
            self.ca_file, key = certificate(folder, certified)
            self.arguments += ["--smtp-tls-cert", self.ca_file, "--smtp-tls-key", key]
            self.arguments += ["--smtp-require-tls" if tls == "smtps" else "--smtp-require-starttls"]
        if login:
            (folder / "logins").write_text(f"etl:{PASSWORD}\n")
            self.arguments += ["--smtp-auth-file", folder / "logins"]
            self.arguments += [] if tls else ["--smtp-auth-allow-insecure"]

    def ask(self, path, method="GET"):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.web_port)) as connection:
            connection.request(method, f"/api/v1/{path}")
            return connection.getresponse().read()

    def is_up(self):
        with socket.socket() as mail, socket.socket() as web:
            return (
                mail.connect_ex(("127.0.0.1", self.port)) == web.connect_ex(("127.0.0.1", self.web_port)) == 0
            )

    def mails(self):
        """Oldest first, as Python's own parser reads them."""
        listed = reversed(json.loads(self.ask("messages"))["messages"])
        sources = [self.ask(f"message/{each['ID']}/raw") for each in listed]
        return [email.message_from_bytes(source, policy=email.policy.strict) for source in sources]

    def clear(self):
        self.ask("messages", "DELETE")


@contextlib.contextmanager
def mailpit(*options, tls=None, login=False, port=None, certified="IP:127.0.0.1"):
    with tempfile.TemporaryDirectory(prefix="flatbed-mailpit-") as folder:
        server = Mailpit(Path(folder), tls, login, port, options, certified)
        with subprocess.Popen(server.arguments, stdout=subprocess.DEVNULL) as process:
            try:
                while not server.is_up():
                    assert process.poll() is None, "Mailpit did not start"
                    time.sleep(0.01)
                yield server
            finally:
                process.kill()


class Webhook(http.server.HTTPServer):
    """It keeps each request as (path, headers, JSON), and answers with `status`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            status = self.server.status
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.server.requests.append((self.path, self.headers, json.loads(body)))
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.requests, self.status = [], 200
        self.url = f"http://127.0.0.1:{self.server_port}/hooks/{PASSWORD}"

    @property
    def alerts(self):
        return [body for _, _, body in self.requests]


@contextlib.contextmanager
def webhook():
    with Webhook() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def _serving(words, port, folder, **variables):
    env = {"PATH": os.environ["PATH"], "HOME": str(folder)} | variables
    log = folder / "log"
    with (
        log.open("w") as file,
        subprocess.Popen(list(map(str, words)), env=env, stdout=file, stderr=file) as process,
    ):
        try:
            while True:
                assert process.poll() is None, log.read_text()
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            yield
        finally:
            process.kill()


@contextlib.contextmanager
def _folder(name, parent=None):
    with tempfile.TemporaryDirectory(
        prefix=f"flatbed-{name}-", dir=parent, ignore_cleanup_errors=True
    ) as folder:
        yield Path(folder)


@contextlib.contextmanager
def minio(parent="/dev/shm"):
    port = free_port()
    variables = {
        "MINIO_ROOT_USER": ACCOUNT,
        "MINIO_ROOT_PASSWORD": PASSWORD,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
    }
    with _folder("minio", parent) as folder:
        words = (PROGRAMS / "minio", "server", "--quiet", "--address", f"127.0.0.1:{port}", folder / "data")
        with _serving(words, port, folder, **variables):
            config = Config(max_pool_connections=16, proxies={}, retries={"max_attempts": 20})
            login = {
                "aws_access_key_id": ACCOUNT,
                "aws_secret_access_key": PASSWORD,
                "region_name": "us-east-1",
            }
            client = boto3.client("s3", endpoint_url=f"http://127.0.0.1:{port}", config=config, **login)
            client.list_buckets()
            yield SimpleNamespace(port=port, client=client)


@contextlib.contextmanager
def azurite(tls=None):
    """With the paths of a certificate and its key, it speaks HTTPS and takes tokens too."""
    port = free_port()
    with _folder("azurite") as folder:
        words = [PROGRAMS / "node", AZURITE, "--blobHost", "127.0.0.1", "--blobPort", port, "--silent"]
        words += ["--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck"]
        words += ["--oauth", "basic", "--cert", tls[0], "--key", tls[1]] if tls else []
        with _serving(words, port, folder, AZURITE_ACCOUNTS=f"{ACCOUNT}:{ACCOUNT_KEY}"):
            url = f"{'https' if tls else 'http'}://127.0.0.1:{port}/{ACCOUNT}"
            login = {"account_name": ACCOUNT, "account_key": ACCOUNT_KEY}
            trust = {"connection_verify": str(tls[0])} if tls else {}
            yield SimpleNamespace(port=port, url=url, client=BlobServiceClient(url, login, **trust))


@contextlib.contextmanager
def kerberos():
    """MIT's KDC for FLATBED.TEST, with the user etl and the service HTTP/127.0.0.1. It asks no DNS."""
    port = free_port()
    with _folder("kdc") as folder:
        config, keytab = folder / "krb5.conf", folder / "http.keytab"
        config.write_text(
            f"""
            [libdefaults]
            default_realm = FLATBED.TEST
            dns_lookup_kdc = false
            dns_lookup_realm = false
            dns_uri_lookup = false
            dns_canonicalize_hostname = false
            qualify_shortname = ""
            rdns = false
            [realms]
            FLATBED.TEST = {{
              kdc = 127.0.0.1:{port}
              kdc_listen = 127.0.0.1:{port}
              kdc_tcp_listen = 127.0.0.1:{port}
              database_name = {folder}/principals
              key_stash_file = {folder}/stash
            }}
            """.replace("\n            ", "\n")
        )
        variables = {"KRB5_CONFIG": str(config), "KRB5_KDC_PROFILE": str(config)}

        def run(program, *words, given=""):
            done = subprocess.run(
                [program, *words], env=variables, input=given, text=True, capture_output=True
            )
            assert done.returncode == 0, done.stdout + done.stderr

        def log_in(cache):
            run(PROGRAMS / "kinit", "-c", cache, "etl", given=PASSWORD)

        daemons = PROGRAMS.parent / "sbin"
        run(daemons / "kdb5_util", "create", "-s", "-P", PASSWORD)
        for query in (
            f"addprinc -pw {PASSWORD} etl",
            "addprinc -randkey HTTP/127.0.0.1",
            f"ktadd -k {keytab} HTTP/127.0.0.1",
        ):
            run(daemons / "kadmin.local", "-p", "admin", *query.split())
        with _serving([daemons / "krb5kdc", "-n"], port, folder, **variables):
            yield SimpleNamespace(config=config, keytab=keytab, log_in=log_in)


def ssh_key(path, kind="ed25519", passphrase=""):
    subprocess.run(
        [PROGRAMS / "ssh-keygen", "-q", "-a", "1", "-t", kind, "-N", passphrase, "-f", path], check=True
    )
    return path


@contextlib.contextmanager
def openssh():
    """It lets this user in by `key` or `locked_key`. For root it has accounts of its own, with a password."""
    port, is_root = free_port(), os.geteuid() == 0
    with _folder("sshd") as folder:
        host_keys = {kind: ssh_key(folder / kind, kind) for kind in ("ed25519", "ecdsa")}
        keys = ssh_key(folder / "key"), ssh_key(folder / "locked_key", passphrase=PASSWORD)
        (folder / "authorized").write_text("".join(key.with_suffix(".pub").read_text() for key in keys))
        known = {
            kind: f"[127.0.0.1]:{port} " + key.with_suffix(".pub").read_text()
            for kind, key in host_keys.items()
        }
        (folder / "known_hosts").write_text("".join(known.values()))
        settings = [f"HostKey {key}" for key in host_keys.values()] + [
            f"ListenAddress 127.0.0.1:{port}",
            f"AuthorizedKeysFile {folder}/authorized",
            *(
                "StrictModes no",
                "PidFile none",
                "PermitRootLogin yes",
                "PerSourcePenalties no",
                "MaxStartups 200",
            ),
            *("Subsystem sftp internal-sftp", f"SetEnv PATH={PROGRAMS}:/usr/bin:/bin"),
        ]
        (folder / "config").write_text("\n".join(settings))
        words = [PROGRAMS / "sshd", "-De", "-f", folder / "config"]
        if is_root:
            hashed = subprocess.check_output(
                [PROGRAMS / "openssl", "passwd", "-6", PASSWORD], text=True
            ).strip()
            (folder / "passwd").write_text(
                f"root:x:0:0::{folder}:/bin/sh\nsshd:x:65534:65534::/:/bin/false\n"
            )
            (folder / "shadow").write_text(f"root:{hashed}:20000::::::\n")
            Path("/var/empty").mkdir(exist_ok=True)  # its jail
            # Only the server sees these mounts.
            script = 'mount --bind "$0/passwd" /etc/passwd; mount --bind "$0/shadow" /etc/shadow; exec "$@"'
            words = ["unshare", "--mount", "sh", "-ec", script, folder, *words]
        with _serving(words, port, folder):
            listed = subprocess.check_output(
                [PROGRAMS / "ssh-keygen", "-lf", host_keys["ed25519"]], text=True
            )
            yield SimpleNamespace(
                port=port,
                user=pwd.getpwuid(os.geteuid()).pw_name,
                key=keys[0],
                locked_key=keys[1],
                password=PASSWORD if is_root else None,
                known=known,
                known_hosts=folder / "known_hosts",
                fingerprint=listed.split()[1],
            )
