"""Seeded random writers, with every case that is hard to replicate.

Each write gives its row a new `stamp`, and no key is used twice, so a change that is published twice shows
whatever Flatbed numbers it. What is rolled back has negative stamps.
"""

import contextlib
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg.sql

from replication import quoted

ODD = ("sales.eu", "a/b.c\\d")
LATE = "later.arrivals"
# Each table's name in SQL. The first is only ever added to.
TABLES = {
    "journal": "journal",
    "documents": "documents",
    "shapes": "shapes",
    "events": "events",
    "tallies": "tallies",
    ODD: quoted(*ODD),
    LATE: LATE,
}
FIRST_PATTERNS = ["public.*", f"{quoted(ODD[0])}.*"]

_COLUMNS = "id bigint default nextval('ids'), stamp bigint not null, note text"
_SCHEMA = f"""
    create schema {quoted(ODD[0])}; create schema later; create schema parts; create sequence ids;
    create table journal ({_COLUMNS}, primary key (id));
    create table documents ({_COLUMNS}, body text, scan bytea, primary key (id));
    alter table documents alter body set storage external, alter scan set storage external;
    create table shapes ({_COLUMNS}, c0 varchar(40), primary key (id));
    create table events ({_COLUMNS}, zone integer, primary key (id, zone)) partition by list (zone);
    create table parts.z0 partition of events for values in (0);
    create table parts.z1 partition of events for values in (1);
    create table tallies (stamp bigint not null, note text, copies integer);
    alter table tallies replica identity full;
    create table {quoted(*ODD)} ({_COLUMNS}, primary key (id));
    create table {LATE} ({_COLUMNS}, primary key (id));
"""
_TEXTS = [None, "", " ", "plain", 'a "b", c', "two\nlines\r\n", "tab\t\\N\\", "Ærø 雪", "null"]
_VALUES = {
    "text": _TEXTS,
    "character varying(40)": _TEXTS,
    "integer": [None, "0", "-7", "2147483647"],
    "bigint": [None, "1", "-9223372036854775808"],
    "numeric(12,3)": [None, "0.000", "-123456789.125"],
    "double precision": [None, "0.1", "-1e+300"],
    "boolean": [None, "true", "false"],
    "bytea": [None, "\\x", "\\x00ff0a"],
    "date": [None, "2024-02-29"],
    "timestamp with time zone": [None, "2024-03-31 02:30:00.000001+02"],
    "jsonb": [None, '{"a": [1, "\\n"]}', "null"],
    "integer[]": [None, "{}", "{1,NULL}"],
}
_ROWS_AT_FIRST = 150


class _Writer:
    """One connection. Its public methods each make one kind of change, inside a transaction."""

    def __init__(self, connection, seed, numbers):
        self.connection, self.random, self.numbers, self.sign = connection, random.Random(seed), numbers, 1
        connection.prepare_threshold = None
        connection.execute("set deadlock_timeout = '20ms'")

    def _sql(self, text, *values):
        return self.connection.execute(text, values or None)

    def _any_row(self, table):
        order = f"hashint8(stamp # {self.random.getrandbits(31)})"
        return f"(tableoid, ctid) = (select tableoid, ctid from {table} order by {order} limit 1)"

    def _added_columns(self):
        self._sql("lock shapes in row exclusive mode")
        query = """select attname, format_type(atttypid, atttypmod) from pg_attribute
            where attrelid = 'shapes'::regclass and attnum > 3 and not attisdropped order by attnum"""
        return self._sql(query).fetchall()

    def _zones(self):
        self._sql("lock events in row exclusive mode")
        found = self._sql(
            "select inhrelid::regclass::text from pg_inherits where inhparent = 'events'::regclass"
        )
        return sorted(int(name.removeprefix("parts.z")) for (name,) in found)

    def _values(self, table, is_new):
        values = {"stamp": self.sign * next(self.numbers), "note": self.random.choice(_TEXTS)}
        if table == "documents" and (is_new or self.random.random() < 0.3):
            values["body"] = self.random.randbytes(1500).hex()
        if table == "documents" and (is_new or self.random.random() < 0.3):
            values["scan"] = self.random.choice([None, self.random.randbytes(2500)])
        if table == "shapes":
            chosen = [each for each in self._added_columns() if self.random.random() < 0.7]
            values |= {name: self.random.choice(_VALUES[kind]) for name, kind in chosen}
        if table == "events" and is_new:
            values["zone"] = self.random.choice(self._zones())
        if table == "tallies":
            values["copies"] = self.random.randint(1, 3) if is_new else 1
        return values

    def insert(self, table):
        values = self._values(table, is_new=True)
        places = ", ".join(["%s"] * len(values))
        for _ in range(values.get("copies", 1)):
            self._sql(f"insert into {table} ({', '.join(values)}) values ({places})", *values.values())

    def update(self, table, *more):
        values = self._values(table, is_new=False)
        settings = ", ".join([*(f"{name} = %s" for name in values), *more])
        self._sql(f"update {table} set {settings} where {self._any_row(table)}", *values.values())

    def change_key(self, table):
        move = [f"zone = {self.random.choice(self._zones())}"] if table == "events" else []
        self.update(table, *([] if table == "tallies" else ["id = default"]), *move)

    def delete(self, table):
        self._sql(f"delete from {table} where {self._any_row(table)}")

    def change_rows(self):
        table = self.random.choice(list(TABLES.values())[1:])
        self.random.choice(
            [self.insert, self.insert, self.update, self.update, self.change_key, self.delete]
        )(table)

    def truncate(self):
        tables = self.random.sample(list(TABLES.values())[1:], self.random.randint(1, 2))
        self._sql(f"truncate {', '.join(tables)}")
        for table in tables * 5:
            self.insert(table)

    def _alter_column(self, change):
        """`change` has the column's name and type, and gives what follows ALTER TABLE."""
        if columns := self._added_columns():
            self._sql(f"alter table shapes {change(*self.random.choice(columns))}")

    def add_column(self):
        kind = self.random.choice(list(_VALUES))
        default = self.random.choice([None, self.random.choice(_VALUES[kind][1:])])
        clause = "" if default is None else f"default {psycopg.sql.quote(default)}"
        self._sql(f"alter table shapes add c{next(self.numbers)} {kind} {clause}")

    def add_column_with_volatile_default(self):
        self._sql(f"alter table shapes add c{next(self.numbers)} integer default random(1, 99)")

    def drop_column(self):
        self._alter_column(lambda name, _: f"drop {name}")

    def replace_column(self):
        self._alter_column(lambda name, kind: f"drop {name}, add {name} {kind}")

    def rename_column(self):
        self._alter_column(lambda name, _: f"rename {name} to c{next(self.numbers)}")

    def retype_column(self):
        wider = {"integer": "bigint"}
        self._alter_column(
            lambda name, kind: f"alter {name} drop default, alter {name} type {wider.get(kind, 'text')}"
        )

    def retype_column_using(self):
        self._alter_column(
            lambda name, _: f"alter {name} drop default, alter {name} type integer using length({name}::text)"
        )

    def create_partition(self):
        zone = next(self.numbers)
        self._sql(f"create table parts.z{zone} partition of events for values in ({zone})")

    def attach_partition(self):
        zone = next(self.numbers)
        self._sql(f"create table parts.z{zone} (like events including all)")
        for _ in range(self.random.choice([0, 4])):
            self._sql(f"insert into parts.z{zone} (stamp, zone) values ({next(self.numbers)}, {zone})")
        self._sql(f"alter table events attach partition parts.z{zone} for values in ({zone})")

    def detach_partition(self):
        if zones := self._zones()[1:]:
            self._sql(f"alter table events detach partition parts.z{self.random.choice(zones)}")

    def truncate_partition(self):
        self._sql(f"truncate parts.z{self.random.choice(self._zones())}")

    @contextlib.contextmanager
    def _undone(self):
        sign, self.sign = self.sign, -1
        try:
            with self.connection.transaction(force_rollback=True):
                yield
        finally:
            self.sign = sign

    def transact(self, middle):
        """Commits `middle` between changes to other rows, or rolls it all back."""
        undone = self.random.random() < 0.1
        with (
            contextlib.suppress(psycopg.errors.DeadlockDetected, psycopg.errors.SerializationFailure),
            self._undone() if undone else self.connection.transaction(),
        ):
            self.insert("journal")
            for _ in range(self.random.choice([0, 1, 1, 3, 12])):
                self.change_rows()
            middle(self)
            if self.random.random() < 0.2:
                with self._undone():
                    self.insert("journal")
                    self.change_rows()
            with self.connection.transaction():
                self.change_rows()


_ALTERATIONS = [
    *(_Writer.add_column, _Writer.add_column, _Writer.add_column_with_volatile_default),
    *(_Writer.drop_column, _Writer.replace_column, _Writer.rename_column),
    *(_Writer.retype_column, _Writer.retype_column_using, _Writer.truncate),
    *(
        _Writer.create_partition,
        _Writer.attach_partition,
        _Writer.detach_partition,
        _Writer.truncate_partition,
    ),
]


class Workload:
    """Creates and fills TABLES."""

    def __init__(self, database, seed):
        self.database, self.random, self.numbers = database, random.Random(seed), itertools.count(2)
        self.alterations = self._shuffled_again_and_again(_ALTERATIONS, random.Random(seed))
        database.sql(_SCHEMA)
        with self._writer() as writer, writer.connection.transaction():
            for table in list(TABLES.values()) * _ROWS_AT_FIRST:
                writer.insert(table)

    @staticmethod
    def _shuffled_again_and_again(items, generator):
        while True:
            yield from generator.sample(items, len(items))

    @contextlib.contextmanager
    def _writer(self):
        with self.database.connect() as connection:
            yield _Writer(connection, self.random.random(), self.numbers)

    def write(self, transactions, alterations=0):
        with self._writer() as writer:
            for _ in range(alterations):
                writer.transact(next(self.alterations))
            for _ in range(transactions):
                writer.transact(_Writer.change_rows)

    @contextlib.contextmanager
    def running(self, seconds_between_alterations):
        """Two writers change rows, and a third alters tables too, until the block ends."""
        stop = threading.Event()

        def work(writer, middles, pause):
            while not stop.wait(writer.random.uniform(0, 2 * pause)):
                writer.transact(next(middles))

        plain = (itertools.repeat(_Writer.change_rows), 0.02)
        plans = [plain, plain, (self.alterations, seconds_between_alterations)]
        with contextlib.ExitStack() as stack:
            writers = [stack.enter_context(self._writer()) for _ in plans]
            pool = stack.enter_context(ThreadPoolExecutor(len(plans)))
            stack.callback(stop.set)
            futures = [pool.submit(work, writer, *plan) for writer, plan in zip(writers, plans, strict=True)]
            yield
        for future in futures:
            future.result()
