# One warehouse hour of 120.00, at 0.10 a second, and an idle one of 12.00. Every name is a trap.
currency: EUR
rates: rates.csv
contracts: contracts
journal: {entity: HQ, cost_centre: "0100", receivable_account: "1460", recovery_account: "4830"}
brands:
  "=1+1": {principals: [formula_user], currency: TRY, cost_centre: "@home", budget: 40000}
  Şişli Çarşı İğne: {principals: [turkish_user], entity: TR01, expense_account: "770.01"}
  <b>x: {principals: [markup_user], currency: JPY, budget: 2500}
  ../../out: {principals: [path_user]}
  con: {}
sources:
  sf: {engine: snowflake, database: db, schema: s, queries: queries.csv, metering: metering.csv, bill: bill}
