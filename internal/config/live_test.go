package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLiveFaults(t *testing.T) {
	for source, cause := range map[string]string{
		"snowflake, live: {account: a, user: u}":                                     "needs `private_key` or `token` or `oauth_token`",
		"snowflake, live: {account: a, user: u, token: t, private_key_file: k}":      "has both `private_key` and `token`",
		"snowflake, live: {acount: a}":                                               `did you mean "account"?`,
		"snowflake, live: {account: a, user: u, token: t, fetch: [metering]}":        "has `metering` and needs `bill`",
		"snowflake, focus: f, live: {account: a, user: u, token: t, fetch: [bill]}":  "keep one bill",
		"bigquery, live: {token: t, projects: p, locations: eu, fetch: [bill]}":      "needs `billing_table`",
		"bigquery, live: {token: t, projects: p, locations: eu, billing_table: a`b}": "is not a name in BigQuery",
		"databricks, live: {url: u, http_path: p, client_secret: s}":                 "needs `client_id`",
		"postgres, live: {url: u, since: March}":                                     "is not a month",
		"postgres, live: {url: u, timeout: 5}":                                       "is not a time",
		"postgres, live: null":                                                       "needs `url`",
	} {
		path := filepath.Join(t.TempDir(), FileName)
		require.NoError(t, os.WriteFile(path, []byte("currency: EUR\nbrands: {north: {}}\nsources:\n  s: {engine: "+source+"}\n"), 0o600))
		_, err := Load(path)
		require.ErrorContains(t, err, FileName+":4: ", source)
		require.ErrorContains(t, err, cause)
	}
}
