package lineage_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tributary/lineage"
)

func TestDialectNamed(t *testing.T) {
	assert.Same(t, lineage.Postgres, dialectNamed(t, "PostgreSQL"))
	_, ok := lineage.DialectNamed("oracle")
	assert.False(t, ok)
}

func TestParseName(t *testing.T) {
	for _, c := range []struct {
		dialect, text string
		want          lineage.Name
	}{
		{"trino", `Hive."Sales".Orders`, lineage.Name{"hive", "sales", "orders"}},
		{"databricks", "Main.`My ``S`.T", lineage.Name{"main", "my `s", "t"}},
		{"postgres", `Dwh."Sales"."a.b"`, lineage.Name{"dwh", "Sales", "a.b"}},
		{"snowflake", `Db."RAW"."Orders"`, lineage.Name{"db", "raw", "Orders"}},
		{"snowflake", `db.."orders"`, lineage.Name{"db", "public", `"orders"`}},
		{"snowflake", `ÜRÜN`, lineage.Name{"ürün"}},
		{"bigquery", "shop-123.Sales.Orders", lineage.Name{"shop-123", "Sales", "Orders"}},
		{"bigquery", "`shop:Sales.Orders$20260101`", lineage.Name{"shop", "Sales", "Orders"}},
		{"bigquery", "`example.com:shop.Sales`.events_*", lineage.Name{"example.com:shop", "Sales", "events_*"}},
	} {
		name, err := dialectNamed(t, c.dialect).ParseName(c.text)
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, name)
	}
	for _, text := range []string{"", "a.", "a b", `"a`, "'a'"} {
		_, err := lineage.Postgres.ParseName(text)
		assert.Error(t, err, text)
	}
}

func TestComments(t *testing.T) {
	for _, c := range []struct {
		dialect, sql string
		want         []string
	}{
		{"postgres", "/* a /* b */ c */ select '-- no', $$/* no */$$ -- d", []string{" a /* b */ c ", " d"}},
		{"bigquery", "#a\nselect \"# no\" /**/", []string{"a", ""}},
		{"snowflake", "select 1 //a\r\n--b", []string{"a", "b"}},
	} {
		assert.Equal(t, c.want, slices.Collect(dialectNamed(t, c.dialect).Comments(c.sql)))
	}
}
