# A contract of 3.1 with the parts that the standard's examples leave out.
apiVersion: v3.1.0
kind: DataContract
id: north.orders
version: 1.0.0
status: active
servers:
  - {server: lake, type: trino, host: trino.example, port: 443, catalog: lake, schema: north, roles: [{role: reader}]}
  - {server: sf, type: snowflake, account: north, database: DW, schema: MART}
  - {server: bq, type: bigquery, project: north, dataset: mart}
  - {server: dbx, type: databricks, catalog: main, schema: mart}
  - {server: drop, type: sftp, location: "sftp://files.example/out"}
  - {server: rest, type: custom, catalog: lake, warehouse: north}
schema:
  - name: orders
    id: orders
    relationships:
      - {from: [orders.shop, orders.id], to: [shops.id, shops.last_order], type: foreignKey}
    quality:
      - {metric: rowCount, mustBeBetween: [1, 1000]}
      - {type: sql, query: "select count(*) from {object} where net < 0", mustBe: 0}
      - {type: text, description: Refunds are negative.}
      - {type: custom, engine: soda, implementation: {check: freshness}}
    properties:
      - {name: id, logicalType: integer, primaryKey: true, logicalTypeOptions: {minimum: 1, multipleOf: 1, format: i64}}
      - {name: shop, logicalType: string, relationships: [{to: schema/shops/properties/id}], logicalTypeOptions: {maxLength: 8}}
      - {name: net, logicalType: number, logicalTypeOptions: {exclusiveMaximum: 1000000.5}}
      - {name: placed_at, logicalType: timestamp, logicalTypeOptions: {timezone: true, minimum: "2020-01-01T00:00:00Z"}}
      - name: lines
        logicalType: array
        logicalTypeOptions: {minItems: 1, uniqueItems: true}
        items:
          logicalType: object
          logicalTypeOptions: {required: [sku]}
          properties:
            - {name: sku, quality: [{metric: invalidValues, arguments: {pattern: "^[A-Z]+$"}, mustBeLessThan: 1, unit: percent}]}
slaProperties:
  - {property: latency, value: 4, unit: h, element: orders.placed_at}
team: {name: north-data, members: [{username: north-owner, role: owner, tags: [finance]}]}
support: [{channel: orders}]
price: {priceAmount: 0}
customProperties:
  - {property: chargebackLabel, value: north}
  - {property: region, value: eu}
  - {property: writerPrincipal, value: north_etl}
  - {property: dataClass, value: row-level}
