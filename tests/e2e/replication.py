"""Feeds in `mode: replicate` for a test, and independent readers of what they leave.

The fixture `source` is a database to replicate from; `postgresql`, `sqlite` or `database` is one to copy to.
A table is named `table`, `schema.table` or `(schema, table)`. Making a slot waits for every open transaction
in the server, so leave none open over a first run or a reload. A drain reads the whole server's log, so a
test with much data starts a server of its own.
"""

import csv
import gzip
import io
import json
import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq
from feeds import Run
from harness import flatbed, running

# SQL for a text that PostgreSQL keeps outside its row.
LARGE = "(select string_agg(md5(i::text), '') from generate_series(1, 500) i)"


def slots(database):
    query = "select slot_name from pg_replication_slots where database = current_database()"
    return [name for (name,) in database.sql(query)]


class Feed:
    """The file NAME.yaml. `source` and `target` are their keys."""

    def __init__(self, name, source, target, **keys):
        self.path, self.keys = Path(f"{name}.yaml"), {}
        self.state(name=name, mode="replicate", source=source, target=target, **keys)

    def state(self, **keys):
        """Changes keys of the feed. Those given for `source` or `target` join the ones that are there."""
        for side in {"source", "target"} & keys.keys():
            keys[side] = self.keys.get(side, {}) | keys[side]
        self.keys |= keys
        self.path.write_text(json.dumps(self.keys))
        return self

    def run(self, *args, status=0, **options):
        report = self.path.with_suffix(".report.json")
        report.unlink(missing_ok=True)
        done = flatbed("run", self.path, "--report", report, *args, status=status, **options)
        return Run(done.stderr, json.loads(report.read_bytes()) if report.exists() else {})

    def following(self, *args, **options):
        """For a `with` block, at whose end the process is killed."""
        return running("run", self.path, "--follow", *args, **options)

    def ask(self, command, *args, status=0, **options):
        """What status or reset prints."""
        return flatbed(command, self.path, *args, status=status, **options).stdout.decode()


def to_files(database, tables=("public.*",), source=None, name="shop", **target):
    """From PostgreSQL to out/. Further keywords are keys of the target."""
    source = {"location": database.url, "tables": list(tables)} | (source or {})
    return Feed(name, source, {"location": "out/", "format": "delimited"} | target)


def from_files(replica, name="back", **source):
    """From out/ to a database. Further keywords are keys of the source."""
    source = {"location": "out/", "layout": "replicate", "settle": "0s"} | source
    return Feed(name, source, {"location": replica.url})


def direct(database, replica, tables=("public.*",), name="direct", **source):
    """From PostgreSQL to a database. Further keywords are keys of the source."""
    return Feed(name, {"location": database.url, "tables": list(tables)} | source, {"location": replica.url})


def parts_of(table):
    return table if isinstance(table, tuple) else tuple(["public", *table.split(".", 1)][-2:])


def quoted(*names):
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


@dataclass(frozen=True)
class DataFile:
    """A published file, in the default dialect and with a header of names."""

    path: Path

    @property
    def stem(self):
        return self.path.name.partition(".")[0]

    @property
    def dfm(self):
        return json.loads(self.path.with_name(f"{self.stem}.dfm").read_bytes())

    @property
    def text(self):
        data = self.path.read_bytes()
        return (gzip.decompress(data) if self.path.suffix == ".gz" else data).decode()

    @property
    def rows(self):
        """Each a dict. Those of delimited files hold only strings and None."""
        if ".parquet" in self.path.suffixes:
            return pq.ParquetFile(self.path).read().to_pylist()
        if ".json" in self.path.suffixes:
            return [json.loads(line, parse_float=Decimal) for line in self.text.split("\n") if line]
        text = self.text
        strings = arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(next(csv.reader(io.StringIO(text, newline=""))), "string"),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        )
        whole = arrow_csv.ReadOptions(block_size=4 * len(text), use_threads=False)
        lines = arrow_csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False)
        return arrow_csv.read_csv(io.BytesIO(text.encode()), whole, lines, strings).to_pylist()


class Published:
    """A table's files, in the order of their names."""

    def __init__(self, table, root="out", change_suffix="__ct"):
        escaped = (re.sub(r"[./\\%\0-\x1f]", lambda m: f"%{ord(m[0]):02X}", each) for each in parts_of(table))
        self.folder = Path(root) / ".".join(escaped)
        self.change_folder = self.folder.with_name(self.folder.name + change_suffix)

    @staticmethod
    def _files(folder, pattern):
        paths = sorted(folder.glob(pattern))
        return [DataFile(path) for path in paths if path.suffix in (".csv", ".json", ".parquet", ".gz")]

    @property
    def load_files(self):
        return self._files(self.folder, "LOAD*")

    @property
    def change_files(self):
        return self._files(self.change_folder, "[0-9]*")

    @property
    def loaded(self):
        return [row for file in self.load_files for row in file.rows]

    @property
    def changes(self):
        return [row for file in self.change_files for row in file.rows]

    def operations(self, *columns):
        """Each change as its letter and the values of `columns`."""
        return [(row["header__change_oper"], *(row.get(name) for name in columns)) for row in self.changes]


def columns_of(database, table):
    """In PostgreSQL: each name with its type, in order."""
    query = """select attname, format_type(atttypid, atttypmod) from pg_attribute
               where attrelid = %s::regclass and attnum > 0 and not attisdropped order by attnum"""
    return dict(database.sql(query, quoted(*parts_of(table))))


def texts_of(database, table, columns):
    """The rows in PostgreSQL's own spelling."""
    with database.connect() as connection:
        connection.execute("set timezone = 'UTC'")
        query = f"select {', '.join(map(quoted, columns))} from {quoted(*parts_of(table))}"
        with connection.cursor().copy(f"copy ({query}) to stdout") as copy:
            return list(copy.rows())


def _as_in_sqlite(text, sql_type):
    if text is None:
        return None
    match sql_type.partition("(")[0]:
        case "smallint" | "integer" | "bigint":
            return int(text)
        case "real" | "double precision" if text != "NaN":
            return float(text)
        case "boolean":
            return int(text == "t")
        case "bytea":
            return bytes.fromhex(text[2:])
        case "timestamp with time zone":
            return text.replace("+00", "")
    return text


def name_in_sqlite(table):
    return parts_of(table)[1]


def assert_same(source, replica, *tables):
    """Each table of the replica has the columns and the rows of the source's, in any order."""
    assert tables
    for table in tables:
        columns = columns_of(source, table)
        expected = texts_of(source, table, columns)
        if replica.kind == "postgresql":
            assert columns_of(replica, table) == columns, table
            found = texts_of(replica, table, columns)
        else:
            name = name_in_sqlite(table)
            names = replica.sql("select name from pragma_table_info(%s)", name)
            assert sorted(each for (each,) in names) == sorted(columns), table
            expected = [tuple(map(_as_in_sqlite, row, columns.values())) for row in expected]
            found = replica.sql(f"select {', '.join(map(quoted, columns))} from {quoted(name)}")
        missing, extra = Counter(expected) - Counter(found), Counter(found) - Counter(expected)
        if missing or extra:
            raise AssertionError(
                f"{table} {list(columns)}: the copy lacks {_some(missing)} and has {_some(extra)}"
            )


def _some(rows):
    shown = [[repr(value)[:40] for value in row] for row in sorted(rows, key=repr)[:5]]
    return f"{rows.total()} rows" + "".join(f"\n  {', '.join(row)}" for row in shown) + "\n"
