"""A real PostgreSQL server for a benchmark, and the command-line clients that Flatbed races."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench import shapes
from bench.inputs import provide
from bench.model import BenchError, Source
from tests.e2e import servers

# So that no run pays for a checkpoint or a vacuum that another has caused.
_SETTINGS = {"shared_buffers": "512MB", "max_wal_size": "4GB", "autovacuum": "off"}
_ORDERS_SHARE_OF_SIZE = 0.4  # 3 million rows at the default size


def orders(size: int, folder: Path) -> Source:
    """The rows of every database job, for that `--size`."""
    return provide(shapes.ORDERS, int(size * _ORDERS_SHARE_OF_SIZE), folder)


def client(program: str, *arguments: object) -> str:
    """What psql or sqlite3 prints."""
    words = [str(word) for word in (servers.PROGRAMS / program, *arguments)]
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode != 0:
        raise BenchError(f"{program} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout.strip()


@dataclass(frozen=True)
class Server:
    url: str

    def psql(self, *commands: str) -> str:
        """Runs each command in turn, in one psql process."""
        return client("psql", self.url, "-XAtq", "-v", "ON_ERROR_STOP=1", *(f"-c{each}" for each in commands))

    def time_psql(self, *commands: str) -> float:
        start = time.perf_counter()
        self.psql(*commands)
        return time.perf_counter() - start


@contextmanager
def postgresql(wal_level: str = "replica") -> Iterator[Server]:
    """On loopback, with its files in the temporary folder. It inherits this process's CPUs."""
    with servers.postgresql(**_SETTINGS, wal_level=wal_level) as server:
        yield Server(server.url())
