"""A database for a test, seen through an independent client."""

import contextlib
import sqlite3
import uuid


class Database:
    """`url` is its location for Flatbed."""

    def rows(self, table, order="1"):
        return self.sql(f"select * from {table} order by {order}")


class PostgresqlDatabase(Database):
    kind = "postgresql"

    def __init__(self, server, name):
        self.server, self.name, self.url = server, name, server.url(name)

    def connect(self):
        return self.server.connect(self.name)

    def sql(self, text, *values):
        with self.connect() as connection:
            cursor = connection.execute(text, values or None)
            return cursor.fetchall() if cursor.description else []

    def has(self, table):
        return self.sql("select to_regclass(%s)", table) != [(None,)]


@contextlib.contextmanager
def new_database(server):
    """Its replication slots are dropped with it, for which none may be in use."""
    name = f"test_{uuid.uuid4().hex}"
    senders = "select pg_terminate_backend(active_pid, 30000) from pg_replication_slots where database = %s"
    with server.connect() as admin:
        admin.execute(f"create database {name} strategy file_copy")
        yield PostgresqlDatabase(server, name)
        admin.execute(senders, [name])
        admin.execute(f"drop database {name} with (force)")


class SqliteDatabase(Database):
    kind = "sqlite"

    def __init__(self, path):
        self.path, self.url = path, f"sqlite://{path}"

    def connect(self):
        return contextlib.closing(sqlite3.connect(self.path, isolation_level=None))

    def sql(self, text, *values):
        """One statement, with %s for each value."""
        with self.connect() as connection:
            return connection.execute(text.replace("%s", "?") if values else text, values).fetchall()

    def has(self, table):
        return self.path.exists() and self.sql("select 1 from sqlite_schema where name = %s", table) != []
