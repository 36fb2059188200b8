"""Connection strings, Windows paths, and a definition that makes its folder a schema."""

import datetime
import os
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from feeds import Feed, ids
from harness import define, flatbed, write
from servers import ACCOUNT, ACCOUNT_KEY, PASSWORD

from stores import on_stores


def read(*words):
    return flatbed("copy", words[0], "-", *words[1:]).stdout


@on_stores("azure")
@pytest.mark.parametrize(
    ("kind", "setting", "words", "hour"),
    [
        ("azure_blob", "", (), datetime.datetime(2026, 1, 1, 12)),
        ("adls", "", (), datetime.datetime(2026, 1, 1, 11, tzinfo=datetime.UTC)),
        ("adls", "ParquetDateTimeDataType=UTC;", (), datetime.datetime(2026, 1, 1, 12, tzinfo=datetime.UTC)),
        ("adls", " parquetdatetimedatatype = String", (), "2026-01-01T12:00:00"),
        (
            "adls",
            "ParquetDateTimeDataType=STRING;",
            ("--out", "datetime_as=keep"),
            datetime.datetime(2026, 1, 1, 12),
        ),
        (
            "adls",
            "ParquetDateTimeDataType=STRING;",
            ("--in", "datetime_as=keep"),
            datetime.datetime(2026, 1, 1, 12),
        ),
    ],
)
def test_a_connection_string_says_what_becomes_of_a_datetime(store, kind, setting, words, hour):
    keys = store.keys
    string = f"AccountName={ACCOUNT};FileSystem={keys['container']};AccountKey=${{KEY}};"
    string += f"BlobEndpoint={keys['endpoint']};"
    define("connections.yaml", lake={"type": kind, "string": string + setting})
    env = os.environ | {"KEY": ACCOUNT_KEY, "TZ": "Europe/Oslo"}
    flatbed("copy", write("in.csv", "at\n2026-01-01 12:00:00\n"), "lake:Data/x.parquet", *words, env=env)
    assert pq.read_table(store.download("Data/", "got") + "/x.parquet").column(0).to_pylist() == [hour]


def test_a_connection_string_reaches_postgresql(postgresql, postgresql_server):
    string = f"Server=127.0.0.1; Port={postgresql_server.port}; Database={postgresql.name}; "
    string += f"User Id=etl; Password='{PASSWORD}'"
    define("connections.yaml", hr={"type": "postgresql", "string": string})
    flatbed("copy", write("in.csv", "id\n1\n"), "hr:pay")
    assert flatbed("ls", "hr:").stdout.endswith(b"pay\n")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"string": "Bucket=b;SecretKey=ab;Zebra9"}, "part 3 of the string is no Name=Value"),
        ({"string": "Bucket=b;SecretKey=ab;Zebra9=="}, "part 3 of the string has an unknown name"),
        ({"string": "Bucket=b;SecretKey='Zebra9"}, "part 2 of the string"),
        ({"string": "Bucket=b;ParquetDateTimeDataType=MARS"}, "datetime_as"),
        ({"bucket": "b", "account_key": "Zebra9"}, "account_key is a key of the type azure_blob or adls"),
        ({"bucket": "b", "endpoint": "http://me:Zebra9@127.0.0.1"}, "without credentials"),
        ({"bucket": "b", "secret_key": "Zebra9"}, "need each other"),
        ({}, "needs a bucket"),
    ],
)
def test_a_wrong_connection_is_named_without_its_secrets(keys, words):
    define("connections.yaml", box={"type": "s3"} | keys)
    said = flatbed("connections", "test", "box", status=2).stderr
    assert words in said and "Zebra9" not in said


def test_windows_and_linux_spell_the_same_folder(tmp_path):
    Path("CSVData/2026").mkdir(parents=True)
    data = Path(write("CSVData/2026/june.csv", "id\n1\n")).read_bytes()
    windows = "C:" + str(tmp_path).replace("/", "\\")
    assert read(rf"{windows}\CSVData\2026\june.csv") == data
    assert read("june", "-d", define(location=rf"{windows}\CSVData\2026", extension="csv")) == data
    define(
        "connections.yaml",
        disk={"type": "local", "drives": {"D": "."}},
        share={"type": "local", "path": rf"{windows}\CSVData"},
    )
    assert read("june", "-d", define(connection="disk", location=r"d:\CSVData\2026", extension="csv")) == data
    assert read("june", "-d", define(connection="share", location=r"\2026", extension="csv")) == data


@on_stores("local", "s3", "sftp")
def test_a_folder_is_a_schema_and_each_file_a_table(store, sqlite):
    definition = define(connection="box", location="incoming/", extension="dat", delimiter="|")
    store.fill(
        {
            "incoming/june.dat": b"id|name\n1|a\n",
            "incoming/july.DAT": b"id|name\n2|b\n",
            "incoming/x.txt": b"x",
        }
    )
    for words in (
        ["june"],
        ["june.dat"],
        [".", "--in", "table=june"],
        [write("./own.dat", "id|name\n1|a\n")],
    ):
        assert read(*words, "-d", definition) == b"id,name\n1,a\n"
    assert read("july", "-d", definition) == read(r"box:incoming\july.DAT") == b"id,name\n2,b\n"
    assert read(".", "-d", definition) == b"id,name\n2,b\n1,a\n"
    assert flatbed("ls", "-d", definition).stdout.split()[2::3] == [b"july.DAT", b"june.dat"]

    flatbed("copy", ".", sqlite.url, "-d", definition, "--in", "tables=j*")
    assert (sqlite.rows("june"), sqlite.rows("july")) == ([(1, "a")], [(2, "b")])
    flatbed("copy", sqlite.url, "may", "--in", "table=july", "--to", definition)
    assert store.get("incoming/may.dat") == b"id|name\n2|b\n"
    flatbed("copy", sqlite.url, ".", "--in", "tables=*", "--to", definition, "--out", "location=outgoing")
    assert store.files("outgoing/") == {"june.dat": b"id|name\n1|a\n", "july.dat": b"id|name\n2|b\n"}


def test_a_feed_needs_no_location_beside_such_a_definition(sqlite):
    Path("shared/files").mkdir(parents=True)
    write("shared/files/a.csv", "id,name\n1,a\n")
    write("shared/files/notes.txt", "no rows")
    definition = define("shared/people.yaml", location="files", extension="csv")
    Feed(sqlite, {"location": None, "definition": definition}).run()
    assert ids(sqlite) == [1]


def test_a_file_with_a_colon_is_not_a_connection():
    define("connections.yaml", box={"type": "s3", "bucket": "b", "endpoint": "http://127.0.0.1:1"})
    for name in ("box:a.csv", "12:30.csv"):
        assert read(write(name, "id\n1\n")) == b"id\n1\n"
    write("connections.yaml", "[not a map")
    assert read("12:30.csv") == b"id\n1\n"


def test_a_mistyped_connection_is_no_local_file():
    define("connections.yaml", box={"type": "local", "path": "."})
    said = flatbed("copy", write("in.csv", "id\n1\n"), "bxo:out.csv", status=2).stderr
    assert 'did you mean "box"' in said and "./bxo:out.csv" in said
    for name in ("./bxo:out.csv", "june-12:30.csv"):
        flatbed("copy", "in.csv", name)
        assert Path(name).exists()
