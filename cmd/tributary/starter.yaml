# A Tributary workspace. Paths are relative to this file, and may be patterns,
# folders or lists of them. ${NAME} takes a value from the environment.

currency: EUR                       # Every figure is reported in it.
# rates: rates/eurofxref-hist.csv   # The ECB's file, for bills in another currency.
# contracts: contracts              # ODCS files.

# The first brand whose principals match a statement's user pays for it. A
# `chargeback` tag or a contract may name a brand, or one of its labels.
brands:
  north: {labels: [cc-100], principals: ["north_*", "*@north.example"]}
  south:
    labels: [cc-200]
    principals: ["south_*"]
    # cost_centre: cc-200           # For the journal, which is in the brand's own currency.
    # currency: GBP
    # budget: 12000                 # Per month, in that currency.

# journal: {entity: holding, receivable_account: "1460", recovery_account: "4830"}

# openmetadata: {url: "https://openmetadata.example.com", token: "${OPENMETADATA_TOKEN}"}
# webhook: {url: "${TRIBUTARY_WEBHOOK}"}   # Told of failed runs, stale sources and overrun budgets.

# Keep the sources that you have. export-sql/ makes their files.
sources:
  north_snowflake:
    engine: snowflake
    region: eu                      # SQL and user names stay in this region's lake.
    brand: north                    # Pays for what no other brand claims.
    queries: exports/snowflake/query_history
    metering: exports/snowflake/metering
    bill: exports/snowflake/bill
    # attribution: exports/snowflake/attribution
    # access_history: exports/snowflake/access_history
    # accounts: [NORTH_PROD]        # When the bill covers the whole organisation.
    # live: {account: acme-north, user: TRIBUTARY, private_key_file: key.p8}   # In place of files, or beside them.
    # mounts: {lake: lakehouse}     # Its lake.a.t is everyone's lakehouse.a.t.

  # south_bigquery:
  #   engine: bigquery
  #   region: eu
  #   brand: south
  #   queries: exports/bigquery/jobs
  #   bill: exports/bigquery/billing
  #   projects: [south-prod]

  # south_databricks:
  #   engine: databricks
  #   region: eu
  #   queries: exports/databricks/query_history
  #   usage: exports/databricks/usage
  #   prices: exports/databricks/list_prices
  #   table_lineage: exports/databricks/table_lineage
  #   column_lineage: exports/databricks/column_lineage
  #   discount: 15%
  #   database: main                # The history doesn't say which catalog a session used.

  # shop_postgres:
  #   engine: postgres
  #   region: tr
  #   queries: exports/postgres/*.csv
  #   timezone: Europe/Istanbul     # The server's log_timezone.
  #   monthly_cost: 1500 EUR
  #   connectors: [trino_reader]    # Users through whom another source reads it.

  # shared_trino:
  #   engine: trino
  #   region: eu
  #   queries: exports/trino/*.ndjson
  #   monthly_cost: 2400 EUR
  #   mounts: {iceberg: lakehouse}

  # spark_jobs:
  #   engine: openlineage           # Lineage only; it moves no money.
  #   region: eu
  #   events: exports/openlineage

# Iceberg catalogs give freshness, row counts, sizes and schemas.
# catalogs:
#   lakehouse: {type: files, path: warehouse, region: eu}
#   polaris:
#     type: rest
#     uri: https://polaris.example.com/api/catalog
#     warehouse: holding
#     credential_file: secrets/polaris  # ID:SECRET
#     region: eu

# Principals that no contract names, for `tributary policy` and the nightly audit.
# policy:
#   group: group_finance            # Sees only aggregates without personal columns.
#   verifiers: {eu: tributary_eu}   # May move the verified tag.

# Metrics in the Apache Ossie format, for `tributary metric` and `serve`.
# metrics:
#   models: metrics
#   engines:                        # Without one, embedded DuckDB computes them.
#     eu_pool: {source: shared_trino, serves: true, live: {url: https://trino.example.com, user: metrics}}

# Who may call `tributary serve`. Without tokens, it listens only on loopback.
# serve:
#   tokens: {group_finance: {token_file: secrets/finance}}
