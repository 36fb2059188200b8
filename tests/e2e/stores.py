"""An empty folder in each kind of store, which a test fills and inspects without Flatbed."""

import contextlib
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from databricks_double import databricks
from harness import ROOT, define
from network import relay
from servers import ACCOUNT, ACCOUNT_KEY, PASSWORD
from webhdfs_double import webhdfs

REMOTE = ["s3", "azure", "sftp", "webhdfs", "dbfs", "volume"]


def on_stores(*kinds):
    return pytest.mark.parametrize("store", kinds, indirect=True)


class Store:
    """The connection `box`, which goes through `relay`. The bytes of files go through `data_relay`."""

    def __init__(self, kind, port, stack):
        self.kind = kind
        self.data_relay = self.relay = stack.enter_context(relay(port))

    def state(self, **keys):
        """Changes keys of the connection; None takes one away."""
        self.keys = {
            key: value for key, value in (getattr(self, "keys", {}) | keys).items() if value is not None
        }
        define("connections.yaml", box=self.keys)
        return self

    def fill(self, files):
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(self.put, files, files.values()))

    def files(self, folder=""):
        """All below `folder`, hidden ones too, with their bytes."""
        return {name.removeprefix(folder): self.get(name) for name in self.names() if name.startswith(folder)}

    def download(self, folder, to):
        for name, data in self.files(folder).items():
            (Path(to) / name).parent.mkdir(parents=True, exist_ok=True)
            (Path(to) / name).write_bytes(data)
        return to

    def visible(self):
        return [name for name in self.names() if not Path(name).name.startswith(".")]

    def uploads(self):
        """Those that were begun and not ended, where they are no files."""
        return []


class S3(Store):
    wrong_login = (("secret_key", "Zebra9"),)

    def __init__(self, server, stack):
        super().__init__("s3", server.port, stack)
        self.client, self.bucket = server.client, uuid.uuid4().hex
        self.client.create_bucket(Bucket=self.bucket)
        stack.callback(lambda: [self.remove(name) for name in self.names()[:20]])
        self.state(
            type="s3", bucket=self.bucket, access_key=ACCOUNT, secret_key=PASSWORD, **self.at(self.relay.port)
        )

    def at(self, port):
        return {"endpoint": f"http://127.0.0.1:{port}"}

    def put(self, name, data):
        self.client.put_object(Bucket=self.bucket, Key=name, Body=data)

    def get(self, name):
        return self.client.get_object(Bucket=self.bucket, Key=name)["Body"].read()

    def remove(self, name):
        self.client.delete_object(Bucket=self.bucket, Key=name)

    def names(self):
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket)
        return sorted(each["Key"] for page in pages for each in page.get("Contents", []))

    def uploads(self):
        return [
            each["Key"] for each in self.client.list_multipart_uploads(Bucket=self.bucket).get("Uploads", [])
        ]


class Azure(Store):
    wrong_login = (("account_key", "WmVicmE5"),)

    def __init__(self, server, stack):
        super().__init__("azure", server.port, stack)
        self.client = server.client.create_container(uuid.uuid4().hex)
        stack.callback(self.client.delete_container)
        keys = {"account": ACCOUNT, "account_key": ACCOUNT_KEY, "container": self.client.container_name}
        self.state(type="azure_blob", **keys, **self.at(self.relay.port))

    def at(self, port):
        return {"endpoint": f"http://127.0.0.1:{port}/{ACCOUNT}"}

    def put(self, name, data):
        self.client.upload_blob(name, data, overwrite=True)

    def get(self, name):
        return self.client.download_blob(name).readall()

    def remove(self, name):
        self.client.delete_blob(name)

    def names(self):
        return sorted(self.client.list_blob_names())


class OnDisk(Store):
    """The server keeps its files in `folder`."""

    def put(self, name, data):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        beside = self.folder.parent / uuid.uuid4().hex
        beside.write_bytes(data)
        beside.replace(path)

    def get(self, name):
        return (self.folder / name).read_bytes()

    def remove(self, name):
        (self.folder / name).unlink()

    def names(self):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if path.is_file())

    def _make(self, path):
        self.folder = Path("server", path).resolve()
        self.folder.mkdir(parents=True)
        return Path("server").resolve()


class Local(OnDisk):
    kind = "local"

    def __init__(self):
        self._make("data")
        self.state(type="local", path=str(self.folder))


class Sftp(OnDisk):
    wrong_login = (("private_key", None), ("password", "Zebra9"))

    def __init__(self, server, stack):
        super().__init__("sftp", server.port, stack)
        self._make("data")
        login = {"user": server.user, "private_key": str(server.key), "host_key": server.fingerprint}
        self.state(type="sftp", host="127.0.0.1", path=str(self.folder), **login, **self.at(self.relay.port))

    def at(self, port):
        return {"port": port}


class WebHdfs(OnDisk):
    wrong_login = (("token", "Zebra9"),)

    def __init__(self, stack):
        self.double = stack.enter_context(webhdfs(self._make("data")))
        super().__init__("webhdfs", self.double.port, stack)
        self.data_relay = stack.enter_context(relay(self.double.data_port))
        self.double.data_port, self.double.token, self.double.page_size = self.data_relay.port, PASSWORD, 50
        self.state(type="hdfs", token=PASSWORD, path="/data", **self.at(self.relay.port))

    def at(self, port):
        return {"url": f"webhdfs://127.0.0.1:{port}"}


class NativeHdfs(OnDisk):
    kind = "hdfs"

    def __init__(self, monkeypatch):
        library, java = ROOT / "build/bin/libhdfs.so", Path("java").resolve()
        (java / "lib/server").mkdir(parents=True)
        (java / "lib/server/libjvm.so").symlink_to(library)
        variables = {
            "LIBHDFS_DOUBLE_ROOT": self._make("data"),
            "ARROW_LIBHDFS_DIR": library.parent,
            "JAVA_HOME": java,
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        self.state(type="hdfs", url="hdfs://namenode:8020/data")


class Databricks(OnDisk):
    wrong_login = (("token", "Zebra9"),)

    def __init__(self, kind, stack):
        path = "Volumes/main/raw/landing" if kind == "volume" else "data"
        self.double = stack.enter_context(databricks(self._make(path), PASSWORD))
        self.double.page_size = 50
        super().__init__(kind, self.double.port, stack)
        self.state(type="dbfs", token=PASSWORD, path=path, **self.at(self.relay.port))

    def at(self, port):
        return {"url": f"http://127.0.0.1:{port}"}


@contextlib.contextmanager
def opened(kind, request):
    server = request.getfixturevalue
    with contextlib.ExitStack() as stack:
        yield {
            "local": Local,
            "s3": lambda: S3(server("minio"), stack),
            "azure": lambda: Azure(server("azurite"), stack),
            "sftp": lambda: Sftp(server("openssh"), stack),
            "webhdfs": lambda: WebHdfs(stack),
            "hdfs": lambda: NativeHdfs(server("monkeypatch")),
            "dbfs": lambda: Databricks(kind, stack),
            "volume": lambda: Databricks(kind, stack),
        }[kind]()
