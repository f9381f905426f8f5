apiVersion: v3.0.2
kind: DataContract
id: x
version: 1.0.0
status: active
servers: [{server: sf, type: snowflake, account: a, database: db, schema: s}]
schema: [{name: <b>x}]
customProperties: [{property: chargebackMode, value: usage}]
