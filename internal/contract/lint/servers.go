package lint

import (
	"maps"
	"slices"
	"strings"

	"tributary/internal/contract"
)

// serverKeys has the keys of each type of server, with those that are required marked as in keys.
var serverKeys = map[string]string{
	"api":                      "location!",
	"athena":                   "schema! stagingDir catalog regionName workgroup",
	"azure":                    "location! format! delimiter encoding",
	"bigquery":                 "project! dataset!",
	"clickhouse mysql synapse": "host! port! database!",
	"cloudsql db2 postgres postgresql vertica": "host! port! database! schema!",
	"databricks":               "catalog! schema! host",
	"denodo":                   "host! port! database",
	"dremio":                   "host! port! schema",
	"duckdb":                   "database! schema",
	"exasol":                   "host! port schema",
	"fastobjects poet versant": "database! host port",
	"glue":                     "account! database! location format encoding",
	"hana":                     "host! port database schema",
	"btrieve hive impala informix ingres vectorwise zen": "host! database! port",
	"iceberg":   "catalog! catalogUrl! namespace warehouse",
	"kafka":     "host! format encoding",
	"kinesis":   "region format encoding",
	"local":     "path! format! encoding",
	"oracle":    "host! port! serviceName!",
	"presto":    "host! catalog schema",
	"pubsub":    "project!",
	"redshift":  "database! schema! host region account",
	"s3":        "location! endpointUrl format delimiter encoding",
	"sftp":      "location! format delimiter encoding",
	"snowflake": "account! database! schema! host port warehouse",
	"sqlserver": "host! database! schema! port",
	"teradata":  "host! port database",
	"trino":     "host! port! catalog! schema!",
	"custom": "account catalog database dataset delimiter encoding endpointUrl format host location path port project region " +
		"regionName schema serviceName stagingDir stream warehouse",
}

var servers, unknownServer = func() (map[string]check, check) {
	common := identified.with("server! type! description environment", keys{"roles": roles, "customProperties": customProperties})
	byType := map[string]check{}
	for types, names := range serverKeys {
		k := common.with(names)
		for name := range k {
			switch {
			case strings.HasPrefix(name, "port"):
				k[name] = port
			case name == "encoding", name == "workgroup", name == "stream", name == "schema" && types == "duckdb":
				k[name] = newer(text)
			case name == "location!" && types == "sftp":
				k[name] = matching(`^sftp://`, "an sftp:// address")
			}
		}
		for serverType := range strings.FieldsSeq(types) {
			byType[serverType] = section(k)
		}
	}
	return byType, open(common.with("", keys{"type!": oneOf(strings.Join(slices.Sorted(maps.Keys(byType)), " "))}))
}()

func server(l *linter, n *node, name string) {
	serverType := n.Get("type").String()
	if known := servers[serverType]; known != nil {
		known(l, n, name+" of type "+serverType)
	} else {
		unknownServer(l, n, name)
	}
}

func port(l *linter, n *node, name string) {
	if l.minor < 2 || !n.Is(contract.String) {
		whole(l, n, name)
	}
}
