"""The doubles of remote stores, checked with their makers' clients and with plain requests."""

import base64
import contextlib
import http.client
import io
import json
import os
import random
import socket
import subprocess
import time
from pathlib import Path

import pytest
from databricks_double import databricks
from harness import MIB, PATIENCE, ROOT
from webhdfs_double import webhdfs

TOKEN = "dapi-test"
VOLUME = "/Volumes/main/raw/landing"
AWKWARD_NAME = "a b+c%41&é=.csv"
DATA = random.Random(1).randbytes(2 * MIB + 5)
STORE = Path("store")


def exchange(port, method, path, body=None, **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(method, path, body, {name.replace("_", "-"): headers[name] for name in headers})
        response = connection.getresponse()
        return response.status, response.read()


def half_an_upload(port, path):
    connection = socket.create_connection(("127.0.0.1", port))
    head = f"PUT {path} HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: 8\r\n\r\n"
    connection.sendall(f"{head}half".encode())
    return connection


def cut(connection):
    """Returns when the server has dealt with the end of the connection."""
    connection.shutdown(socket.SHUT_WR)
    while connection.recv(100):
        pass


@pytest.fixture
def workspace():
    Path(f"store{VOLUME}").mkdir(parents=True)
    with databricks(STORE, TOKEN) as double:
        yield double


@pytest.fixture
def sdk():
    import databricks.sdk  # takes seconds, which a run of other tests should not pay

    return databricks.sdk


@pytest.fixture
def client(sdk, workspace):
    login = {"host": f"http://127.0.0.1:{workspace.port}", "token": TOKEN, "auth_type": "pat"}
    # The experimental client asks for presigned URLs, which are no part of the published API.
    return sdk.WorkspaceClient(config=sdk.config.Config(**login, disable_experimental_files_api_client=True))


def refusal(call, *args, **options):
    with pytest.raises(OSError) as raised:
        call(*args, **options)
    return raised.value.error_code


def test_the_sdk_moves_files_through_dbfs(client):
    path = f"/in/{AWKWARD_NAME}"
    client.dbfs.upload(path, io.BytesIO(DATA))
    assert (STORE / "in" / AWKWARD_NAME).read_bytes() == DATA
    assert client.dbfs.download(path).read() == DATA
    client.dbfs.mkdirs("/out/empty")
    client.dbfs.move(path, "/out/moved")
    client.dbfs.put("/out/small", contents="YWJj")
    listed = [(each.path, each.file_size) for each in client.dbfs.list("/out", recursive=True)]
    assert listed == [("/out/moved", len(DATA)), ("/out/small", 3)]
    client.dbfs.delete("/out", recursive=True)
    assert not client.dbfs.exists("/out")


def test_dbfs_keeps_its_limits(client):
    dbfs = client.dbfs
    handle = dbfs.create("/a/file").handle
    dbfs.add_block(handle, base64.b64encode(DATA[:MIB]).decode())
    too_much = base64.b64encode(DATA[: MIB + 1]).decode()
    assert refusal(dbfs.add_block, handle, too_much) == "MAX_BLOCK_SIZE_EXCEEDED"
    assert os.listdir(STORE / "a") == []
    dbfs.close(handle)
    assert dbfs.read("/a/file").bytes_read == MIB // 2
    assert refusal(dbfs.close, handle) == "RESOURCE_DOES_NOT_EXIST"
    assert refusal(dbfs.read, "/a/file", length=MIB + 1) == "MAX_READ_SIZE_EXCEEDED"
    assert refusal(dbfs.read, "/a") == "INVALID_PARAMETER_VALUE"
    assert refusal(dbfs.create, "/a/file") == "RESOURCE_ALREADY_EXISTS"
    assert refusal(dbfs.mkdirs, "/a/file/b") == "RESOURCE_ALREADY_EXISTS"
    dbfs.put("/other")
    assert refusal(dbfs.move, "/other", "/a/file") == "RESOURCE_ALREADY_EXISTS"
    delete = client.api_client.do  # the SDK's own delete looks before it calls
    assert refusal(delete, "POST", "/api/2.0/dbfs/delete", body={"path": "/a"}) == "IO_ERROR"


def test_the_sdk_moves_files_through_a_volume(client, workspace):
    files, folder = client.files, f"{VOLUME}/in"
    path = f"{folder}/{AWKWARD_NAME}"
    files.upload(path, io.BytesIO(DATA), overwrite=False)
    assert refusal(files.upload, path, io.BytesIO(b"new"), overwrite=False) == "ALREADY_EXISTS"
    assert Path(f"store{path}").read_bytes() == DATA
    assert files.download(path).contents.read() == DATA
    files.upload(path, io.BytesIO(b"new"), overwrite=True)
    assert files.get_metadata(path).content_length == 3
    for name in "bc":
        files.create_directory(f"{folder}/{name}")
    workspace.page_size = 1
    assert [each.name for each in files.list_directory_contents(folder)] == [AWKWARD_NAME, "b", "c"]
    assert sum("page_token" in request[2] for request in workspace.requests) == 2
    assert refusal(files.delete_directory, folder) == "BAD_REQUEST"
    files.delete(path)
    files.delete_directory(f"{folder}/b")
    assert os.listdir(f"store{folder}") == ["c"]
    assert refusal(files.delete, path) == "NOT_FOUND"
    assert refusal(files.create_directory, "/Volumes/main/raw/absent/in") == "NOT_FOUND"


def test_a_wrong_token_is_refused(sdk, client, workspace):
    workspace.token = "another"
    with pytest.raises(sdk.errors.PermissionDenied):
        client.dbfs.get_status("/")
    assert exchange(workspace.port, "GET", "/api/2.0/dbfs/list?path=/")[0] == 401


def test_a_volume_serves_ranges_of_an_unchanged_file(workspace):
    Path(f"store{VOLUME}/file").write_text("0123456789")

    def get(**headers):
        path = f"/api/2.0/fs/files{VOLUME}/file"
        return exchange(workspace.port, "GET", path, Authorization=f"Bearer {TOKEN}", **headers)

    assert get(Range="bytes=2-4") == (206, b"234")
    assert get(Range="bytes=8-") == get(Range="bytes=-2") == get(Range="bytes=8-99") == (206, b"89")
    assert get(Range="bytes=10-")[0] == 416
    assert get(If_Unmodified_Since="Sat, 01 Jan 2000 00:00:00 GMT")[0] == 412
    assert get(If_Unmodified_Since="Fri, 01 Jan 2100 00:00:00 GMT")[0] == 200


def test_a_cut_upload_leaves_nothing_in_a_volume(workspace):
    with half_an_upload(workspace.port, f"/api/2.0/fs/files{VOLUME}/file") as connection:
        cut(connection)
    assert len(workspace.requests) == 1
    assert os.listdir(f"store{VOLUME}") == []


@pytest.fixture
def hdfs():
    with webhdfs(STORE) as double:
        yield double


def test_hdfs_shows_an_upload_in_progress_and_keeps_a_cut_one(hdfs):
    _, body = exchange(hdfs.port, "PUT", "/webhdfs/v1/file?op=CREATE&noredirect=true")
    path = json.loads(body)["Location"].removeprefix(f"http://127.0.0.1:{hdfs.data_port}")
    with half_an_upload(hdfs.data_port, path) as connection:
        deadline = time.monotonic() + PATIENCE
        while not (STORE / "file").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        assert b"AlreadyBeingCreatedException" in exchange(hdfs.data_port, "PUT", path, b"other")[1]
        cut(connection)
    assert (STORE / "file").read_text() == "half"


def test_hdfs_gives_a_new_file_a_new_id(hdfs):
    ids = set()
    for _ in range(3):
        exchange(hdfs.data_port, "PUT", "/webhdfs/v1/file?op=CREATE&overwrite=true&namenoderpcaddress=a")
        _, body = exchange(hdfs.port, "GET", "/webhdfs/v1/file?op=GETFILESTATUS")
        ids.add(json.loads(body)["FileStatus"]["fileId"])
    assert len(ids) == 3


@pytest.mark.parametrize(
    ("method", "path", "status", "exception"),
    [
        ("GET", "file?op=MKDIRS", 400, "IllegalArgumentException"),
        ("GET", "file?op=GUESS", 400, "IllegalArgumentException"),
        ("PUT", "file?op=CREATE&overwrite=1", 400, "IllegalArgumentException"),
        ("PUT", "file?op=RENAME&destination=relative", 400, "IllegalArgumentException"),
        ("PUT", "a%3Ab?op=MKDIRS", 400, "InvalidPathException"),
        ("PUT", "a/../b?op=MKDIRS", 400, "InvalidPathException"),
        ("PUT", "file/a/b?op=MKDIRS", 403, "ParentNotDirectoryException"),
        ("GET", "file?op=OPEN&offset=3", 403, "IOException"),
        ("POST", "absent?op=APPEND", 404, "FileNotFoundException"),
    ],
)
def test_hdfs_refuses(hdfs, method, path, status, exception):
    (STORE / "file").write_text("abc")
    answered, body = exchange(hdfs.port, method, f"/webhdfs/v1/{path}")
    assert (answered, json.loads(body)["RemoteException"]["exception"]) == (status, exception)


@pytest.fixture
def hadoop(hdfs):
    """Makes one call of HadoopClient.java and gives its result."""
    home = ROOT / ".dev/hadoop"
    (jars,) = home.glob("lib/python3.12/site-packages/pyspark/jars")
    program = [home / "bin/java", "-XX:TieredStopAtLevel=1", "-cp", jars / "*"]
    program += [Path(__file__).with_name("HadoopClient.java"), f"webhdfs://127.0.0.1:{hdfs.port}"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(program, env={"LC_ALL": "C.UTF-8", "PATH": os.defpath}, **pipes) as java:

        def call(*words):
            print(*words, sep="\t", file=java.stdin, flush=True)
            return java.stdout.readline().removesuffix("\n")

        yield call


@pytest.mark.sweep
def test_hadoops_client_works_with_hdfs(hdfs, hadoop):
    Path("data").write_bytes(DATA)
    Path("tail").write_text("tail")
    path = f"/in/{AWKWARD_NAME}"
    assert hadoop("-mkdir", "-p", "/in/sub") == hadoop("-put", "data", path) == "0"
    assert hadoop("-appendToFile", "tail", path) == hadoop("-get", path, "back") == "0"
    assert Path("back").read_bytes() == Path(f"store{path}").read_bytes() == DATA + b"tail"
    assert hadoop("read", path, len(DATA)) == "tail"
    assert hadoop("-mv", path, "/in/a") == hadoop("-chmod", "600", "/in/a") == hadoop("-ls", "-R", "/") == "0"
    assert (STORE / "in/a").stat().st_mode & 0o777 == 0o600

    assert hadoop("create", "/in/b") == hadoop("create", "/in/new/c") == "done"
    assert hadoop("create", "/in/b").endswith(".FileAlreadyExistsException")
    assert hadoop("read", "/absent", 0).endswith(".FileNotFoundException")
    hdfs.page_size = 3
    assert hadoop("list", "/in") == "a,b,new,sub"
    assert "startafter=new" in hdfs.requests[-1][2].lower()

    for source, target in [("/in/a", "/in/b"), ("/absent", "/c"), ("/in/a", "/absent/a"), ("/in", "/in/sub")]:
        assert hadoop("rename", source, target) == "false"
    assert hadoop("rename", "/in/b", "/in/sub") == "true"
    assert hadoop("rename2", "/in/a", "/in/sub/b", "NONE").endswith(".FileAlreadyExistsException")
    assert hadoop("rename2", "/in/a", "/in/sub/b", "OVERWRITE") == "done"
    assert (STORE / "in/sub/b").read_bytes() == DATA + b"tail"

    assert hadoop("delete", "/in").endswith(".PathIsNotEmptyDirectoryException")
    assert hadoop("delete", "/absent") == "false"
    assert hadoop("-rm", "-r", "-skipTrash", "/in") == "0"
    assert os.listdir(STORE) == []

    hdfs.token = "another"
    assert hadoop("create", "/file").endswith(".AccessControlException")
    token = hadoop("token", "etl")
    assert hadoop("create", "/file").endswith("$InvalidToken")
    hdfs.token = token
    assert hadoop("create", "/file") == "done"
    hdfs.is_standby = True
    assert hadoop("delete", "/file").endswith(".StandbyException")
