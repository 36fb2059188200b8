"""Replication from PostgreSQL: the full load, draining changes to files, applying them, and their delay."""

import csv
import json
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import psycopg

from bench import server
from bench.features import Comparison
from bench.flatbed import BINARY, Command, remove
from bench.model import BenchError, Section
from bench.server import Server
from bench.targets import Target

_LOAD, _DRAIN, _APPLY = Target(1.5), Target(1.1, at_most=True), Target(10)
_DELAY = Target(2, unit=" s", at_most=True)
_BYTES_PER_CHANGE = 1000  # of --size: a million changes at the default
_DELAY_SAMPLES = 8
_HEADER_COLUMNS = 7

# `live` starts as the first {count} orders. A transaction inserts the next four, updates two of the
# transaction before and three anywhere, and deletes one.
_CHANGES = """do $$
declare first bigint := (select min(order_id) from live); next bigint := first + {count};
begin
  perform setseed(0);
  for i in 0 .. {count} / 10 - 1 loop
    insert into live select * from orders where order_id between next and next + 3;
    update live set status = 'SHIPPED', quantity = quantity + 1, updated_at = localtimestamp(0)
      where order_id = any (array[next - 1, next - 2] || array(
        select first + 10 * random(0, {count} / 10 - 1) + n from generate_series(1, 3) n));
    delete from live where order_id = first + 10 * i;
    next := next + 4;
    commit;
  end loop;
end $$"""


def _require_same(ours: Server, table: str, expected: Server, expected_table: str) -> None:
    digest = "select count(*), sum(hashtextextended(t::text, 0)) from {} t"
    if ours.psql(digest.format(table)) != expected.psql(digest.format(expected_table)):
        raise BenchError(
            f"the rows of {ours.url.rpartition('/')[2]}.{table} are not those of {expected_table}"
        )


def _apply_row_by_row(copy: Server, files: list[Path]) -> float:
    """Only the time in libpq counts, not that of reading the files."""
    columns = copy.psql(
        "select attname from pg_attribute where attrelid = 'live'::regclass and attnum > 0 order by attnum"
    ).split()
    places = [f"${number + 1}" for number in range(len(columns))]
    statements = {
        b"I": f"insert into live values ({', '.join(places)})",
        b"U": f"update live set ({', '.join(columns[1:])}) = ({', '.join(places[1:])}) where order_id = $1",
        b"D": "delete from live where order_id = $1",
    }
    seconds = 0.0
    with psycopg.connect(copy.url, autocommit=True) as connection:
        libpq = connection.pgconn
        for name, statement in statements.items():
            libpq.prepare(name, statement.encode())
        connection.execute("begin")
        for file in files:
            with file.open(newline="") as text:
                _, *rows = ([cell.encode() or None for cell in row] for row in csv.reader(text))
            calls = [(row[1] or b"", row[_HEADER_COLUMNS:][: 1 if row[1] == b"D" else None]) for row in rows]
            start = time.perf_counter()
            for name, values in calls:
                libpq.exec_prepared(name, values)  # type: ignore[arg-type]  # None is a null
            seconds += time.perf_counter() - start
        start = time.perf_counter()
        connection.execute("commit")
        return seconds + time.perf_counter() - start


class Replication(Section):
    @property
    def _out(self) -> Path:
        return self.scratch / "replicated"

    @property
    def _count(self) -> int:
        return self.size // _BYTES_PER_CHANGE

    def measure(self) -> Iterator[Comparison]:
        orders = server.orders(self.size, self.folder)
        with server.postgresql(wal_level="logical") as source:
            Command(
                ("copy", orders.path, source.url, "-d", orders.definition, "--out", "table=orders")
            ).time()
            source.psql(
                "alter table orders add primary key (order_id)", "vacuum freeze analyze orders", "checkpoint"
            )
            yield self._load(source)
            yield from self._changes(source)
        remove(self._out)

    def _feed(self, name: str, source: dict[str, object], target: dict[str, object]) -> Command:
        path = self.scratch / f"{name}.yaml"
        path.write_text(json.dumps({"mode": "replicate", "source": source, "target": target}))
        return Command(("run", path, "--threads", self.threads))

    def _to_files(self, source: Server, table: str, **target: object) -> Command:
        return self._feed(
            table,
            {"location": source.url, "tables": [f"public.{table}"], "slot": table},
            {"location": f"{self._out}/", "format": "delimited"} | target,
        )

    def _rounds(
        self, feed: Command, prepare: Callable[[], None], peer: Callable[[], float]
    ) -> tuple[float, float, int]:
        """The medians of the feed and of its peer, and the feed's peak memory."""
        ours, theirs, peaks = [], [], []
        for _ in range(self.runs):
            theirs.append(peer())
            prepare()
            start = time.perf_counter()
            peaks.append(feed.peak_bytes())
            ours.append(time.perf_counter() - start)
        return median(ours), median(theirs), max(peaks)

    def _load(self, source: Server) -> Comparison:
        feed, their_output = self._to_files(source, "orders"), self.scratch / "psql.csv"

        def forget() -> None:
            if self._out.exists():
                Command(("reset", feed.words[1])).seconds()
                remove(self._out)

        def copy() -> float:
            seconds = source.time_psql(rf"\copy orders to '{their_output}' csv header")
            remove(their_output)
            return seconds

        ours, theirs, peak = self._rounds(feed, forget, copy)
        reads = (rf"\copy back from '{file}' csv header" for file in self._out.glob("public.orders/*.csv"))
        source.psql("create unlogged table back (like orders)", *reads)
        _require_same(source, "back", source, "orders")
        source.psql("drop table back")
        forget()
        return Comparison("full load → csv", ours, r"psql \copy", theirs, _LOAD, peak)

    def _changes(self, source: Server) -> Iterator[Comparison]:
        source.psql(
            f"create table live as select * from orders order by order_id limit {self._count}",
            *(
                "alter table live add primary key (order_id)",
                "vacuum freeze analyze live",
                "create database copy",
            ),
        )
        copy = Server(source.url.rpartition("/")[0] + "/copy")
        drain = self._to_files(source, "live")
        apply = self._feed(
            "back",
            {"location": f"{self._out}/", "layout": "replicate", "settle": "0s"},
            {"location": copy.url},
        )
        drain.seconds()
        apply.seconds()
        copy.psql("vacuum freeze analyze")
        source.psql("create database loaded template copy strategy file_copy")
        yield self._drain(source, drain)
        yield self._apply(source, copy, apply)
        yield self._delay(source)

    def _drain(self, source: Server, feed: Command) -> Comparison:
        loaded = shutil.copytree(self._out, self.scratch / "loaded")
        source.psql("select pg_copy_logical_replication_slot('live', 'start')")
        quickly = "set synchronous_commit = off; set plan_cache_mode = force_generic_plan"
        source.psql(quickly, _CHANGES.format(count=self._count), "checkpoint")
        end = source.psql("select pg_current_wal_lsn()")

        def rewind_slot() -> None:
            source.psql(
                "select pg_terminate_backend(active_pid, 10000) from pg_replication_slots",
                "select pg_drop_replication_slot('live')",
                "select pg_copy_logical_replication_slot('start', 'live')",
            )

        def rewind() -> None:
            rewind_slot()
            remove(self._out)
            shutil.copytree(loaded, self._out)

        def discard() -> float:
            rewind_slot()
            start = time.perf_counter()
            server.client(
                *(
                    "pg_recvlogical",
                    "-d",
                    source.url,
                    "--slot=live",
                    "--start",
                    f"--endpos={end}",
                    "--no-loop",
                ),
                *("--file=/dev/null", "--fsync-interval=0", "-oproto_version=1", "-opublication_names=live"),
            )
            return time.perf_counter() - start

        ours, theirs, peak = self._rounds(feed, rewind, discard)
        remove(loaded)
        described = (json.loads(file.read_bytes()) for file in self._change_files("dfm"))
        if sum(each["fileInfo"]["recordCount"] for each in described) != self._count:
            raise BenchError("the change files do not have each change once")
        return Comparison(f"{self._count:,} changes → csv", ours, "pg_recvlogical", theirs, _DRAIN, peak)

    def _change_files(self, extension: str) -> list[Path]:
        return sorted(self._out.glob(f"public.live__ct/*.{extension}"))

    def _apply(self, source: Server, copy: Server, feed: Command) -> Comparison:
        def rewind() -> None:
            source.psql(
                "drop database copy with (force)", "create database copy template loaded strategy file_copy"
            )

        rewind()
        theirs = _apply_row_by_row(copy, self._change_files("csv"))  # too slow to run in each round
        _require_same(copy, "live", source, "live")
        ours, _, peak = self._rounds(feed, rewind, lambda: theirs)
        _require_same(copy, "live", source, "live")
        what = f"{self._count:,} changes → PostgreSQL"
        return Comparison(what, ours, "a prepared statement each", theirs, _APPLY, peak)

    def _delay(self, source: Server) -> Comparison:
        words = (BINARY, *self._to_files(source, "live", change_file_age="1s").words, "--follow")
        delays = []
        with (
            subprocess.Popen([str(word) for word in words], stderr=subprocess.DEVNULL) as process,
            psycopg.connect(source.url, autocommit=True) as connection,
        ):
            try:
                for sample in range(_DELAY_SAMPLES + 1):
                    time.sleep(sample / _DELAY_SAMPLES)  # so as not to keep step with the feed's timers
                    delays.append(self._time_one_commit(connection, f"sample {sample}"))
                peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]
            finally:
                process.kill()
        what = f"commit → published file, slowest of {_DELAY_SAMPLES}"
        # The first has waited for the feed to start.
        return Comparison(what, max(delays[1:]), "`change_file_age: 1s`", 1, _DELAY, int(peak) * 1024)

    def _time_one_commit(self, connection: psycopg.Connection, mark: str) -> float:
        known = set(self._change_files("dfm"))
        start = time.perf_counter()
        connection.execute(
            "update live set comment = %s where order_id = (select max(order_id) from live)", [mark]
        )
        while time.perf_counter() - start < 60:
            if any(
                mark in file.with_suffix(".csv").read_text()
                for file in set(self._change_files("dfm")) - known
            ):
                return time.perf_counter() - start
            time.sleep(0.005)
        raise BenchError("the followed feed did not publish a change")
