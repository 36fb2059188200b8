"""A git repository as a store: local, over SSH, and over HTTPS through git's own backend."""

import base64
import os
import ssl
import subprocess
from pathlib import Path

import pytest
from feeds import Feed, ids
from harness import define, flatbed, write
from network import answering
from servers import PASSWORD, PROGRAMS, certificate


def git(*words):
    who = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    return subprocess.check_output([PROGRAMS / "git", "-C", "repo", *who, *words], text=True).strip()


def commit(**files):
    for name, text in files.items():
        write(f"repo/data/{name}.csv", text)
    git("add", "-A")
    git("commit", "-qm", "Change")
    return git("rev-parse", "HEAD")


def backend(request):
    if request.headers["Authorization"] != "Basic " + base64.b64encode(f"git:{PASSWORD}".encode()).decode():
        return 401, {"WWW-Authenticate": 'Basic realm="git"'}, b""
    path, _, query = request.path.partition("?")
    env = {
        "GIT_PROJECT_ROOT": os.getcwd(),
        "GIT_HTTP_EXPORT_ALL": "1",
        "PATH_INFO": path,
        "QUERY_STRING": query,
    }
    env |= {"REQUEST_METHOD": request.command, "CONTENT_TYPE": request.headers["Content-Type"] or ""}
    done = subprocess.run(
        [PROGRAMS / "git", "http-backend"], env=env, input=request.body, capture_output=True
    )
    head, _, body = done.stdout.partition(b"\r\n\r\n")
    return 200, dict(line.split(": ") for line in head.decode().splitlines()), body


@pytest.fixture(params=["local", "ssh", "https"])
def keys(request, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("repo/data").mkdir(parents=True)
    git("init", "-qb", "trunk")
    paths = certificate(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*paths)
    with answering(backend, tls) as web:
        keys = {"type": "git", "url": "repo"}
        if request.param == "ssh":
            server = request.getfixturevalue("openssh")
            keys |= {
                "url": f"ssh://{server.user}@127.0.0.1:{server.port}{tmp_path}/repo",
                "passphrase": PASSWORD,
            }
            keys |= {"private_key": str(server.locked_key), "known_hosts": str(server.known_hosts)}
        if request.param == "https":
            keys |= {
                "url": f"https://127.0.0.1:{web.server_port}/repo",
                "token": PASSWORD,
                "ca_file": str(paths[0]),
            }
        define("connections.yaml", code=keys)
        yield keys


def read(location):
    return flatbed("copy", location, "-").stdout.decode()


def test_any_branch_tag_or_commit_is_read(keys):
    first = commit(a="id\n1\n")
    commit(a="id\n2\n")
    git("tag", "-am", "Two", "v2")
    git("checkout", "-qb", "feature/x")
    commit(a="id\n3\n", b="id\n4\n")
    git("checkout", "-q", "trunk")
    commit(a="id\n5\n")
    write("repo/data/a.csv", "not committed")
    assert read("code:data/a.csv") == "id\n5\n"
    assert read(f"code@{first[:10]}:data/a.csv") == "id\n1\n"
    assert read("code@feature/x:data/") == "id\n3\n4\n"
    define("connections.yaml", code=keys | {"ref": "v2"})
    assert read("code:data/*.csv") == "id\n2\n"
    assert flatbed("ls", "code:").stdout.split()[-1] == b"data/"
    assert 'no branch, tag or commit "v9"' in flatbed("ls", "code@v9:", status=3).stderr
    assert "can only be read" in flatbed("copy", "code:data/a.csv", "code:b.csv", status=2).stderr


def test_a_feed_takes_what_new_commits_bring(keys, sqlite):
    feed = Feed(sqlite, {"location": "code:data/"})
    commit(a="id,name\n1,a\n")
    feed.run()
    commit(b="id,name\n2,b\n")
    assert feed.run().written == 1
    assert ids(sqlite) == [1, 2]


@pytest.mark.parametrize("keys", ["ssh", "https"], indirect=True)
def test_a_wrong_login_or_server_reads_nothing_even_from_the_cache(keys):
    commit(a="id\n1\n")
    read("code:data/a.csv")
    is_ssh = "private_key" in keys
    wrong_login, stranger = (
        ({"passphrase": "Zebra9"}, {"host_key": "SHA256:x"})
        if is_ssh
        else ({"token": "Zebra9"}, {"ca_file": ""})
    )
    for change, words in (
        (wrong_login, "credentials are refused"),
        (stranger, "another server" if is_ssh else "certificate"),
    ):
        define("connections.yaml", code=keys | change)
        said = flatbed("ls", "code:", status=3).stderr
        assert words in said and "Zebra9" not in said


@pytest.mark.parametrize("keys", ["local"], indirect=True)
def test_a_pointer_to_lfs_is_not_taken_for_the_file(keys):
    commit(a="version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n")
    assert "Git LFS" in flatbed("copy", "code:data/a.csv", "-", status=1).stderr
