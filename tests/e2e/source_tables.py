"""Tables for a test to read, and a copy of one."""

import json
from pathlib import Path

from harness import Outcome, define, flatbed
from servers import PASSWORD

ID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"


def read(database, *args, table="t", query=None, target="out.parquet", status=0, **keys):
    Path(target).unlink(missing_ok=True)
    args += ("--in", f"query={query}" if query else f"table={table}")
    args += ("-d", define(**keys)) if keys else ()
    done = flatbed("copy", database.url, target, "--report", "report.json", *args, status=status)
    report = Path("report.json").read_text()
    assert PASSWORD not in done.stderr + report
    assert Path(target).exists() == (status in (0, 4) and target != "-")
    return Outcome(done.stdout, done.stderr, json.loads(report), Path(target))


def make(database, columns, *rows, table="t"):
    database.sql(f"create table {table} ({columns})")
    for row in rows:
        database.sql(f"insert into {table} values ({row})")


def make_large(postgresql, table="t", rows=60_000):
    """Several splits for a text target."""
    postgresql.sql(
        f"create table {table} as select n, repeat('x', 100) as pad from generate_series(1, {rows}) n"
    )


def numbers_in(text):
    return [int(line.split(b",")[0]) for line in text.splitlines()[1:]]
