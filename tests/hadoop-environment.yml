# Hadoop's own WebHDFS client, which pyspark bundles. The sweep checks the WebHDFS double with it.
name: flatbed-hadoop
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pyspark=4.1.2
  - openjdk=21.0.10
