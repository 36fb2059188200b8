# From those files to another database, where the table is made under the name in the .dfm files.
mode: replicate
source: {location: out/, layout: replicate}
target: {location: "postgresql://demo:${PGPASSWORD}@127.0.0.1:${PGPORT}/warehouse"}
