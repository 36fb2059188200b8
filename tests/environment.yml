# Independent readers, test servers, benchmark peers and Python's linters. Flatbed itself needs none of them.
name: flatbed-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - polars=1.44.2
  - python-duckdb=1.5.1
  - pyarrow=25.0.0
  - fastavro=1.12.1
  - deltalake=1.5.0
  - cramjam=2.11.0
  - zstandard=0.25.0
  - numpy=2.5.4
  - pyyaml=6.0.3
  - jsonschema=4.26.0
  - psycopg=3.3.3
  - postgresql=18.6
  - sqlite=3.53.4
  - mailpit=1.30.1
  - minio-server=2025.01.20.14.49.07
  - openssh=10.5p1
  - nodejs=26.10.0
  - git=2.56.0
  - gnupg=2.5.18
  - krb5=1.22.2
  - python-gssapi=1.12.0
  - azure-storage-blob=12.31.0
  - boto3=1.43.107
  - databricks-sdk=0.73.0
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - ruff=0.16.9
  - mypy=1.20.0
