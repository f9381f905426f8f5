version: "2"

run:
  timeout: 20m

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    errcheck:
      # Progress and messages; results go through writers whose errors are checked.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      rules:
        only-the-lake-touches-iceberg:
          files: ["$all", "!**/internal/lake/**"]
          deny: [{pkg: github.com/apache/iceberg-go, desc: go through internal/lake}]
        lineage-stands-alone:
          files: ["**/lineage/**", "!$test"]
          list-mode: strict
          allow: [$gostd, tributary/lineage]
          deny: [{pkg: regexp, desc: SQL is parsed and not matched}]
        imports-point-down:
          files: ["$all", "!**/cmd/**", "!**/benchmarks/**"]
          deny: [{pkg: tributary/internal/pipeline, desc: the pipeline imports the parts}]

formatters:
  enable: [gofmt]
