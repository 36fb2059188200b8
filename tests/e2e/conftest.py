from pathlib import Path

import pytest
import servers

from databases import SqliteDatabase, new_database

pytest.register_assert_rewrite("console", "harness", "replication")

import stores  # noqa: E402 (it imports harness)
from console import serving  # noqa: E402


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    """Tests name their files as a user would, relative to a working folder of their own."""
    monkeypatch.chdir(tmp_path)
    yield
    for path in tmp_path.iterdir():
        if path.is_file() and path.stat().st_size > 1 << 20:
            path.unlink()


@pytest.fixture(scope="session")
def postgresql_server():
    with servers.postgresql(fsync="off") as server:
        yield server


@pytest.fixture
def postgresql(postgresql_server):
    """An empty database."""
    with new_database(postgresql_server) as database:
        yield database


@pytest.fixture
def source(postgresql_server):
    """Another, to replicate from."""
    with new_database(postgresql_server) as database:
        yield database


@pytest.fixture
def sqlite(tmp_path):
    """A database whose file does not exist yet."""
    return SqliteDatabase(tmp_path / "data.db")


@pytest.fixture(params=["postgresql", "sqlite"])
def database(request):
    return request.getfixturevalue(request.param)


def _server_of_stores(start):
    @pytest.fixture(scope="session", name=start.__name__)
    def fixture():
        with start() as server:
            yield server

    return fixture


minio, azurite, openssh = map(_server_of_stores, (servers.minio, servers.azurite, servers.openssh))


@pytest.fixture(params=stores.REMOTE)
def store(request, in_empty_folder):
    """The connection `box`, to an empty folder. `on_stores` chooses among the kinds."""
    with stores.opened(request.param, request) as opened:
        yield opened


@pytest.fixture
def console(in_empty_folder):
    """It has one project, and its own agent may use the folder files/."""
    Path("files").mkdir()
    with serving() as started:
        started.set_up().admin.allow("files")
        yield started


@pytest.fixture
def admin(console):
    return console.admin
