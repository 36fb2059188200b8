"""CSV to Parquet within MinIO and Azurite beside the peers, with a delay on each request, and SFTP."""

import filecmp
import json
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from pyarrow import fs

from bench import server, shapes
from bench.features import Comparison
from bench.flatbed import Command
from bench.inputs import SMALL_SIZE, provide
from bench.model import BenchError, Section, Source
from bench.peers import polars, pyarrow
from bench.targets import Target
from bench.verify import require_equal
from tests.e2e import network, servers

_ON_MINIO, _ON_AZURITE, _RATE_KEPT = Target(2), Target(1), Target(0.7)
_AZURITE_SHARE_OF_SIZE = 0.3
_DELAY = 0.05
_SMALL_FILES = 1000


@dataclass(frozen=True)
class _Cloud:
    """The bucket or container `raw`, as each contestant reaches it."""

    name: str
    scheme: str
    connection: dict[str, str]
    of_polars: dict[str, str]
    of_pyarrow: fs.FileSystem


def _minio(port: int) -> _Cloud:
    endpoint = f"http://127.0.0.1:{port}"
    login = {"access_key": servers.ACCOUNT, "secret_key": servers.PASSWORD, "region": "us-east-1"}
    of_polars = {
        "access_key_id": servers.ACCOUNT,
        "secret_access_key": servers.PASSWORD,
        "region": "us-east-1",
    }
    return _Cloud(
        "MinIO",
        "s3",
        login | {"type": "s3", "bucket": "raw", "endpoint": endpoint},
        of_polars | {"endpoint": endpoint, "allow_http": "true"},
        fs.S3FileSystem(endpoint_override=endpoint, allow_bucket_creation=True, **login),
    )


def _azurite(port: int) -> _Cloud:
    server = f"127.0.0.1:{port}"
    login = {"account_key": servers.ACCOUNT_KEY, "endpoint": f"http://{server}/{servers.ACCOUNT}"}
    places = {
        f"{api}_storage_{key}": value
        for api in ("blob", "dfs")
        for key, value in (("authority", server), ("scheme", "http"))
    }
    return _Cloud(
        "Azurite",
        "az",
        login | {"type": "azure_blob", "account": servers.ACCOUNT, "container": "raw"},
        login | {"account_name": servers.ACCOUNT, "allow_http": "true"},
        fs.AzureFileSystem(servers.ACCOUNT, account_key=servers.ACCOUNT_KEY, **places),
    )


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


class Stores(Section):
    def measure(self) -> Iterator[Comparison]:
        os.environ |= {"XDG_CONFIG_HOME": str(self.scratch), "AWS_EC2_METADATA_DISABLED": "true"}
        source = provide(shapes.ORDERS, self.size, self.folder)
        with servers.minio() as minio:
            yield self._race(source, _minio(minio.port), _ON_MINIO)
            yield from self._delayed(source, minio.port)
        with servers.azurite() as azurite:
            smaller = provide(shapes.ORDERS, int(self.size * _AZURITE_SHARE_OF_SIZE), self.folder)
            yield self._race(smaller, _azurite(azurite.port), _ON_AZURITE)
        yield from self._sftp(source)

    def _connect(self, keys: dict[str, str]) -> None:
        (self.scratch / "flatbed").mkdir(exist_ok=True)
        (self.scratch / "flatbed/connections.yaml").write_text(json.dumps({"box": keys}))

    def _copy(self, source: Source, name: str) -> Command:
        common = ("-d", source.definition, "--overwrite", "--threads", self.threads)
        return Command(("copy", f"box:{name}", "box:ours.parquet", *common))

    def _race(self, source: Source, cloud: _Cloud, target: Target) -> Comparison:
        self._connect(cloud.connection)
        store, root, login = cloud.of_pyarrow, f"{cloud.scheme}://raw", cloud.of_polars
        store.create_dir("raw")
        fs.copy_files(str(source.path), "raw/in.csv", destination_filesystem=store)
        command, arrow = self._copy(source, "in.csv"), pyarrow.Engine(self.threads, store)
        jobs: dict[str, Callable[[], object]] = {
            "Flatbed": command.seconds,
            "Polars": lambda: polars.sink(
                polars.scan(source, f"{root}/in.csv", login), f"{root}/polars.parquet", login
            ),
            "PyArrow": lambda: arrow.copy(
                replace(source, path=Path("raw/in.csv")), Path("raw/pyarrow.parquet")
            ),
        }
        peak = command.peak_bytes()
        rounds = [{name: _seconds(job) for name, job in jobs.items()} for _ in range(self.runs)]
        times = {name: median(each[name] for each in rounds) for name in jobs}
        ours, fastest = times.pop("Flatbed"), min(times, key=times.__getitem__)
        outputs = [self.scratch / f"{name}.parquet" for name in ("ours", fastest.lower())]
        for output in outputs:
            fs.copy_files(f"raw/{output.name}", str(output), source_filesystem=store)
        require_equal(outputs[0], outputs[1])
        for output in outputs:
            output.unlink()
        return Comparison(f"csv → parquet on {cloud.name}", ours, fastest, times[fastest], target, peak)

    def _delayed(self, source: Source, port: int) -> Iterator[Comparison]:
        small, store = provide(shapes.ORDERS, SMALL_SIZE, self.folder), _minio(port).of_pyarrow
        for number in range(_SMALL_FILES):
            fs.copy_files(str(small.path), f"raw/many/{number}.csv", destination_filesystem=store)
        with network.relay(port) as relay:
            self._connect(_minio(relay.port).connection)

            def timed(command: Command, delay: float) -> float:
                relay.delay = delay
                return command.seconds()

            large, many = self._copy(source, "in.csv"), self._copy(small, "many/")
            rounds = [(timed(large, _DELAY), timed(large, 0), timed(many, _DELAY)) for _ in range(self.runs)]
        slow, quick, of_many = (median(times) for times in zip(*rounds, strict=True))
        yield Comparison("the same, 50 ms a request", slow, "no delay", quick, _RATE_KEPT)
        yield Comparison(
            f"{_SMALL_FILES:,} small files, likewise",
            of_many,
            "a delay for each",
            _SMALL_FILES * _DELAY,
            Target(1),
        )

    def _sftp(self, source: Source) -> Iterator[Comparison]:
        copy, batch = self.scratch / "copy.bin", self.scratch / "batch"
        with servers.openssh() as ssh:
            login = {"user": ssh.user, "private_key": str(ssh.key), "host_key": ssh.fingerprint}
            self._connect(login | {"type": "sftp", "url": f"sftp://127.0.0.1:{ssh.port}/"})
            options = (
                "-qF",
                "none",
                "-i",
                ssh.key,
                "-P",
                ssh.port,
                f"-oUserKnownHostsFile={ssh.known_hosts}",
            )
            for verb, ends in (("get", (f"box:{source.path}", copy)), ("put", (source.path, f"box:{copy}"))):
                batch.write_text(f"{verb} {source.path} {copy}\n")
                command = Command(("copy", *ends, "--in", "format=binary", "--out", "format=binary"), (copy,))
                ours, theirs = [], []
                for _ in range(self.runs):
                    command.remove_outputs()
                    theirs.append(_seconds(lambda: server.client("sftp", *options, "-b", batch, "127.0.0.1")))
                    ours.append(command.seconds())
                if not filecmp.cmp(source.path, copy, shallow=False):
                    raise BenchError("the copy over SFTP differs")
                yield Comparison(
                    f"SFTP {verb}", median(ours), "`sftp`", median(theirs), Target(1), command.peak_bytes()
                )
        copy.unlink()
