# From PostgreSQL to files: a full load, and then the changes.
mode: replicate
source: {location: "postgresql://demo:${PGPASSWORD}@127.0.0.1:${PGPORT}/shop", tables: [public.orders]}
target: {location: out/, format: delimited}
