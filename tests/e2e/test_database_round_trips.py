"""Every type and value comes back from another table as it was."""

from harness import flatbed
from source_tables import ID, make

ODD_COLUMNS = {
    "numeric": ["1.50", "1.5", "NaN", "-Infinity", "1e200", "1e-200"],
    "numeric(5,2)": ["NaN", "-999.99"],
    "numeric(60,30)": ["1.5"],
    "real": ["NaN", "-0", "0.1", "1e-45"],
    "double precision": ["NaN", "Infinity", "-0", "0.1"],
    "smallint": ["-32768"],
    "date": ["infinity", "-infinity", "4713-01-01 BC", "2024-02-29"],
    "time without time zone": ["24:00", "00:00:00.000001"],
    "time with time zone": ["12:00+05:30"],
    "timestamp without time zone": ["infinity", "294276-12-31 23:59:59.999999"],
    "timestamp with time zone": ["-infinity", "0044-03-15 12:00+00 BC", "2024-03-31 02:30+02"],
    "interval": ["-1 year 2 days -00:00:00.000001"],
    "uuid": [ID],
    "json": ['{"a":  1, "a": 2}', "null"],
    "jsonb": ['{"a": [1.10, 1e400]}', '""'],
    "integer[]": ["{}", "[0:1]={1,NULL}", "{{1},{2}}"],
    "text[]": ['{"","NULL",NULL,"a\\"b"}'],
    "bytea": ["", r"\x00ff5c"],
    "text": ["", "\\N", "a\tb\n"],
    "character(3)": ["a"],
    "character varying(3)": ["a "],
    "inet": ["10.0.0.1", "10.0.0.0/8"],
    "int4range": ["empty", "[1,)"],
    "mood": ["sad"],
    "pair": ["(,)", "(1,x)"],
}


def test_postgresql_to_postgresql_keeps_every_type_and_value(postgresql):
    postgresql.sql("create type mood as enum ('sad'); create type pair as (a int, b text)")
    make(postgresql, "id int, " + ", ".join(f'"{kind}" {kind}' for kind in ODD_COLUMNS))
    for row in range(7):
        texts = [values[row] if row < len(values) else None for values in ODD_COLUMNS.values()]
        postgresql.sql(f"insert into t values (%s{', %s' * len(texts)})", row, *texts)
    flatbed("copy", postgresql.url, postgresql.url, "--in", "table=t", "--out", "table=u")
    assert postgresql.sql("select u::text from u order by id") == postgresql.sql(
        "select t::text from t order by id"
    )
    types = """select format_type(atttypid, atttypmod) from pg_attribute
               where attrelid = 'u'::regclass and attnum > 1 order by attnum"""
    assert [kind for (kind,) in postgresql.sql(types)] == list(ODD_COLUMNS)


def test_postgresql_comes_back_through_sqlite(postgresql, sqlite):
    columns = "a bigint, b numeric(38,10), c float8, d bool, e date, f time"
    columns += ", g timestamp, h timestamptz, i uuid, j json, k bytea, l numeric"
    moment = "2024-02-29 23:59:59.000001"
    row = f"1, {'9' * 28}.{'1' * 10}, 'NaN', true, '{moment}', '{moment}', '{moment}'"
    row += f", '{moment}+01', '{ID}', '[1.10]', '', 1.25"
    make(postgresql, columns, row, "null")
    flatbed("copy", postgresql.url, sqlite.url, "--in", "table=t")
    flatbed("copy", sqlite.url, postgresql.url, "--in", "table=t", "--out", "table=u")
    assert postgresql.sql("select u::text from u order by a") == postgresql.sql(
        "select t::text from t order by a"
    )
