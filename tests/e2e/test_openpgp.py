"""OpenPGP, against a partner who uses gpg by hand."""

import ctypes
import gzip
import io
import json
import os
import select
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from feeds import Feed, ids
from harness import MIB, define, fields, flatbed, listing, running, wait_until, write
from servers import PASSWORD, PROGRAMS

from stores import on_stores

DATA = b"id,name\n1,Ann\n2,Bo\n"


class Partner:
    """Has the keys `us` (with a passphrase), `bank` and `stranger`, as files and in a keyring."""

    def __init__(self, home):
        self.home = home
        write(home / "gpg-agent.conf", "s2k-count 65536\n")
        for name in ("us", "bank", "stranger"):
            passphrase = ("--passphrase", PASSWORD if name == "us" else "")
            self.gpg(
                *passphrase, "--quick-gen-key", f"{name}@example.com", "future-default", "default", "never"
            )
            write(self.public(name), self.gpg("--armor", "--export", f"{name}@"))
            write(self.private(name), self.gpg(*passphrase, "--export-secret-keys", f"{name}@"))

    def public(self, name):
        return str(self.home / f"{name}.asc")

    def private(self, name):
        return str(self.home / f"{name}.key")

    def gpg(self, *words, data=b""):
        options = (
            "--homedir",
            self.home,
            "--batch",
            "--pinentry-mode=loopback",
            "--trust-model=always",
            "--disable-dirmngr",
        )
        done = subprocess.run([PROGRAMS / "gpg", *options, *words], input=data, capture_output=True)
        assert done.returncode == 0, done.stderr
        self.said = done.stderr.decode()
        return done.stdout

    def send(self, data=DATA, *words, to="us", signer="bank"):
        words += ("--encrypt", "-r", f"{to}@") if to else ()
        words += (
            ("--passphrase", PASSWORD if signer == "us" else "", "--sign", "-u", f"{signer}@")
            if signer
            else ()
        )
        return self.gpg(*words, data=data)

    @property
    def source_keys(self):
        return {
            "decrypt_with": self.private("us"),
            "passphrase": PASSWORD,
            "verify_with": self.public("bank"),
        }


@pytest.fixture(scope="module")
def partner():
    # A short path, for the agent's socket.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        yield Partner(Path(home))
        subprocess.run([PROGRAMS / "gpgconf", "--homedir", home, "--kill", "gpg-agent"], check=True)


@pytest.fixture(autouse=True)
def with_gpg(monkeypatch):
    monkeypatch.setenv("PATH", f"{PROGRAMS}:{os.environ['PATH']}")


def read(name, data, status=0, /, **keys):
    return flatbed("copy", write(name, data), "-", "-d", define(**keys), status=status)


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(f"{name}.csv", data)
    return buffer.getvalue()


def test_a_source_is_decrypted_whatever_is_inside(partner):
    flatbed("copy", write("plain.csv", DATA), "plain.parquet")
    for name, data in {
        "a.csv.gpg": partner.send(),
        "b.CSV.PGP": partner.send(DATA, "--rfc4880"),
        "c.csv.asc": partner.send(DATA, "--armor"),
        "d.csv.gz.pgp": partner.send(gzip.compress(DATA)),
        "e.zip.pgp": partner.send(zipped(a=DATA)),
        "f.parquet.gpg": partner.send(Path("plain.parquet").read_bytes()),
        "g.csv": partner.send(),
    }.items():
        assert read(name, data, **partner.source_keys).stdout == DATA, name
    assert flatbed("copy", "-", "-", "-d", "in.yaml", stdin=partner.send()).stdout == DATA


def test_a_passphrase_or_a_signature_can_stand_alone(partner, monkeypatch):
    monkeypatch.setenv("PHRASE", "open sesame")
    symmetric = partner.gpg("--passphrase", "open sesame", "--symmetric", data=DATA)
    assert read("a.csv.gpg", symmetric, passphrase="${PHRASE}").stdout == DATA
    assert "passphrase is wrong" in read("a.csv.gpg", symmetric, 3, passphrase="other").stderr
    for signed in (partner.send(to=None), partner.gpg("--clearsign", "-u", "bank@", data=DATA)):
        assert read("b.csv.gpg", signed, verify_with=partner.public("bank")).stdout == DATA
    assert read("c.csv.gpg", partner.send(), **partner.source_keys | {"verify_with": ""}).stdout == DATA
    assert b"sesame" not in flatbed("infer", "a.csv.gpg", "--in", "passphrase=open sesame").stdout


def test_nothing_comes_out_of_a_file_that_is_not_as_stated(partner):
    many = DATA + b"3,Cy\n" * 100_000
    whole = partner.send(many, "-z0")
    changed = whole[:-5000] + bytes([whole[-5000] ^ 1]) + whole[-4999:]
    for data, words in [
        (changed, "damaged"),
        (whole[:-10], "damaged"),
        (whole + partner.send(to=None, signer="stranger"), ""),
        (partner.send(many, signer=None), "not signed"),
        (partner.send(many, signer="stranger"), "a key that verify_with does not have"),
        (partner.send(many, signer="us"), "a key that verify_with does not have"),
        (partner.send(many, to="stranger"), "another key"),
        (partner.send(many, to=None), "not encrypted"),
        (many, "not encrypted"),
        (b"", "not encrypted"),
    ]:
        done = read("a.csv.gpg", data, 1, **partner.source_keys)
        assert done.stdout == b"" and words in done.stderr
    forged = partner.send(DATA, "-z0", to=None).replace(b"Ann", b"Eve")
    assert "has been changed" in read("a.csv.gpg", forged, 1, verify_with=partner.public("bank")).stderr


def test_missing_and_wrong_keys_are_named(partner):
    keys = partner.source_keys
    assert "decrypt_with" in read("a.csv.gpg", partner.send(), 2, name="a").stderr
    assert "decrypt_with" in read("a.csv", partner.send(DATA, "--armor"), 2, name="a").stderr
    assert "decrypt_with" in read("a.csv.gpg", partner.send(), 2, verify_with=keys["verify_with"]).stderr
    assert "no private" in read("a.csv.gpg", partner.send(), 2, decrypt_with=partner.public("us")).stderr
    for passphrase in ("", "Zebra9"):
        said = read("a.csv.gpg", partner.send(), 3, **keys | {"passphrase": passphrase}).stderr
        assert "passphrase is wrong or missing" in said
    assert "encrypt_to" in flatbed("copy", write("in.csv", DATA), "out.csv.gpg", status=2).stderr
    assert (
        "Delta"
        in flatbed(
            "copy", "in.csv", "t", "--to", define(format="delta", encrypt_to=keys["verify_with"]), status=2
        ).stderr
    )


def test_a_target_is_encrypted_and_signed(partner):
    keys = {
        "encrypt_to": [partner.public("bank"), partner.public("stranger")],
        "sign_with": partner.private("us"),
        "passphrase": PASSWORD,
    }
    write("in.csv", DATA)
    for name in ("a.csv.gpg", "b.csv.asc", "c.parquet.pgp"):
        flatbed("copy", "in.csv", name, "--to", define(**keys))
    assert partner.gpg("--decrypt", "a.csv.gpg") == DATA
    assert 'Good signature from "us@' in partner.said and partner.said.count("encrypted with") == 2
    assert Path("b.csv.asc").read_text().startswith("-----BEGIN PGP MESSAGE")
    assert pq.read_table(io.BytesIO(partner.gpg("--decrypt", "c.parquet.pgp"))).num_rows == 2
    flatbed("copy", "in.csv", "parts.csv/", "--to", "in.yaml", "--out", "max_file_rows=1")
    assert sorted(os.listdir("parts.csv")) == ["_SUCCESS", "part-00000.csv.gpg", "part-00001.csv.gpg"]
    assert flatbed("copy", "parts.csv", "-", "--in", f"decrypt_with={partner.private('bank')}").stdout == DATA
    before = listing()
    assert (
        "passphrase"
        in flatbed("copy", "in.csv", "d.csv.gpg", "--to", "in.yaml", "--out", "passphrase=x", status=3).stderr
    )
    assert listing() == before


def test_a_feed_encrypts_its_files_and_a_database_takes_no_keys(partner, sqlite):
    feed = Feed({"location": "out/", "format": "delimited", "encrypt_to": partner.public("bank")})
    feed.put("a.csv", "1,a")
    feed.run()
    (file,) = Path("out").glob("*.csv.gpg")
    assert partner.gpg("--decrypt", file) == b"id,name\n1,a\n"
    assert "are encrypted" in feed.ask("verify")
    assert (
        "is a database"
        in Feed({"location": sqlite.url, "table": "t", "encrypt_to": "a.asc"}).run(status=2).stderr
    )


def test_binary_files_lose_and_gain_their_wrapping(partner):
    Path("in").mkdir()
    write("in/a.pdf.pgp", partner.send(b"\0any bytes"))
    flatbed("copy", "in", "plain/", "-d", define(format="binary", **partner.source_keys))
    assert Path("plain/a.pdf").read_bytes() == b"\0any bytes"
    flatbed("copy", "plain", "out/", "--to", define(format="binary", encrypt_to=partner.public("bank")))
    assert partner.gpg("--decrypt", "out/a.pdf.gpg") == b"\0any bytes"


@pytest.mark.parametrize("name", ["a.csv.gpg", "a.jsonl.gpg"])
def test_no_value_of_an_encrypted_source_is_shown(partner, name):
    rows = [{"id": "Zebra9", "day": "03/04/2024", "note": "Zebra8"}]
    data = json.dumps(rows[0]) if "json" in name else "id,day,note\nZebra9,03/04/2024,Zebra8\n"
    write(name, partner.send(data.encode()))
    strict = define(
        fields=fields(id="integer"), extra_columns="keep", infer_types=True, **partner.source_keys
    )
    said = (
        flatbed("check", name, "-d", strict, "--report", "r.html", status=1).stderr
        + Path("r.html").read_text()
    )
    inferred = define("any.yaml", **partner.source_keys)
    for words in (
        ("preview", name),
        ("copy", name, "x.csv", "--column", "n=cast(note as integer)", "--report", "r.json"),
    ):
        done = flatbed(*words, "-d", inferred, status=(0, 1))
        said += done.stderr + done.stdout.decode()
    said += Path("r.json").read_text()
    assert "Zebra" not in said and "03/04" not in said


def test_rejects_of_an_encrypted_source_need_a_place(partner, sqlite):
    data = partner.send(b"id,name\n1,a\nx,b\n")
    keys = partner.source_keys | {"on_error": "reject_rows", "max_rejects": 1}
    assert (
        "--rejects" in read("a.csv.gpg", data, 2, fields=fields(id="integer", name="string"), **keys).stderr
    )
    feed = Feed(sqlite, keys)
    write("in/a.csv.gpg", data)
    assert "the feed's rejects" in feed.run(status=2).stderr
    feed.state(source=feed.keys["source"] | {"rejects": "bad"}).run(status=4)
    assert Path("bad/a.rejects.csv").read_text() == "id,name\nx,b\n"


def test_no_clear_text_reaches_a_temporary_file_and_a_kill_leaves_no_key(partner):
    write("a.csv.gpg", partner.send(b"name\n" + b"Zebra9-Zebra9\n" * MIB, "-z0"))
    with running(
        "copy", "a.csv.gpg", "-", "-d", define(**partner.source_keys), stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.read(5) == b"name\n"
        links = [
            link for link in Path(f"/proc/{process.pid}/fd").iterdir() if "/flatbed-" in os.readlink(link)
        ]
        spilled = b"".join(link.read_bytes() for link in links)
        assert len(spilled) > 13 * MIB and b"Zebra9" not in spilled
        (cleaner,) = "".join(
            each.read_text() for each in Path(f"/proc/{process.pid}/task").glob("*/children")
        ).split()
        home = Path(Path(f"/proc/{cleaner}/cmdline").read_text().split("\0")[-2])
        assert (home / "private-keys-v1.d").is_dir()
    wait_until(lambda: not home.exists())


def test_sqlite_spills_no_clear_text_in_a_merge(partner, sqlite):
    """Its temporary files have no name, but inotify sees them written."""
    data = b"id,name\n" + b"".join(b"%d,%s\n" % (number, b"x" * 1000) for number in range(8000))
    write("a.csv.gpg", partner.send(data))
    write("a.csv", data)
    folder = Path("temporary").resolve()
    folder.mkdir()

    def spills(*words):
        libc, in_modify = ctypes.CDLL(None), 2
        events = libc.inotify_init()
        assert libc.inotify_add_watch(events, bytes(folder), in_modify) >= 0
        merge = ("--out", "table=t", "--mode", "merge", "--key", "id")
        flatbed(
            "copy", words[0], sqlite.url, *words[1:], *merge, env=os.environ | {"SQLITE_TMPDIR": str(folder)}
        )
        with open(events, "rb") as file:
            return bool(select.select([file], [], [], 0)[0])

    spills("a.csv")
    assert spills("a.csv")
    assert not spills("a.csv.gpg", "-d", define(**partner.source_keys))


@on_stores("sftp", "s3")
def test_a_partners_files_come_in_by_pattern_from_dated_folders_and_are_put_away(
    store, partner, sqlite, request
):
    """Row 38 of the pitfalls: PGP, zip and gzip on SFTP, with a key that has a passphrase."""
    if store.kind == "sftp":
        store.state(private_key=str(request.getfixturevalue("openssh").locked_key), passphrase=PASSWORD)
    first = b"id,name\n1,a\n"
    store.fill(
        {
            "out/2026-06-01/pay.csv.pgp": partner.send(first),
            "out/2026-06-02/pay.csv.gz.pgp": partner.send(gzip.compress(b"id,name\n2,b\n")),
            "out/2026-06-03/pay.zip.pgp": partner.send(zipped(a=b"id,name\n3,c\n", b=b"id,name\n4,d\n")),
            "out/2026-06-03/readme.txt": b"other",
        }
    )
    feed = Feed(sqlite, {"location": "box:out/2026-*/pay*.pgp", "archive": "done"} | partner.source_keys)
    feed.run()
    assert ids(sqlite) == [1, 2, 3, 4]
    assert list(store.files("out/")) == ["2026-06-03/readme.txt"] and len(store.files("done/")) == 3
    store.put("out/2026-06-04/pay.csv.pgp", partner.send(first))
    assert feed.run(status=1).codes == [("pay.csv.pgp", "duplicate_file")]
    state = b"".join(path.read_bytes() for path in Path(".flatbed").rglob("*") if path.is_file())
    assert PASSWORD.encode() not in state + Path("data.db").read_bytes()
