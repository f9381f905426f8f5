package openmetadata_test

import (
	"crypto/md5"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	om "tributary/openmetadata"
)

// OpenMetadata 8422.
func TestUsageIsCountedOnce(t *testing.T) {
	w := newWorld(t)
	counts := func() (all []int64) {
		for _, of := range []string{rawFQN, "shop.DB.RAW", "shop.DB"} {
			all = append(all, w.stored("usage "+daysAgo(2)+" of "+of).Int())
		}
		return all
	}
	w.push()
	require.Equal(t, []int64{7, 11, 11}, counts())

	w.person(http.MethodPatch, "/tables/"+w.id(rawFQN), add("/extension/tributaryReceipts", ""))
	w.catalog.Tables[raw].Reads[2].Statements = 10
	require.Contains(t, w.push().Changes, om.Change{Verb: om.Update, Kind: "usage", Subject: rawFQN + " " + daysAgo(2)})
	require.Equal(t, []int64{10, 14, 14}, counts())
	require.EqualValues(t, 1, w.stored("usage "+daysAgo(70)+" of shop.DB").Int())

	w.catalog.Tables[raw].Reads[2].Statements = 2
	require.Contains(t, w.push().Skipped[0], "the server's count is higher (1)")
	require.Equal(t, []int64{10, 14, 14}, counts())
}

// OpenMetadata 28755.
func TestRepeatedSQLIsSentOnceOrSkipped(t *testing.T) {
	w := newWorld(t)
	w.ingest("other.a.b.c")
	w.person(http.MethodPut, "/queries", object{"query": "select ?", "service": "other"})
	first := w.catalog.Queries[0]
	w.catalog.Queries = append(w.catalog.Queries,
		om.Query{SQL: first.SQL, Source: "bq", Tables: []string{mart}, Days: first.Days},
		om.Query{SQL: "select ?", Source: "shop", Tables: []string{raw}, Days: first.Days})
	require.Contains(t, w.push().Skipped[0], "the server has its text under another name")

	fqn := fmt.Sprintf("shop.%x", md5.Sum([]byte(first.SQL)))
	var costs []string
	for key := range w.Snapshot() {
		if strings.HasPrefix(key, "cost ") {
			costs = append(costs, w.stored(key).Get("[queryReference.id,cost,count]").Raw)
		}
	}
	require.Equal(t, []string{`["` + fqn + `",0.5,4]`}, costs)

	w.catalog.Queries = []om.Query{{SQL: first.SQL, Source: "shop", Tables: []string{people}}}
	w.push()
	require.Equal(t, []string{rawFQN, mart, peopFQN}, texts(w.stored("query "+fqn).Get("queryUsedIn.#.id")))
}

func TestANightSendsOnlyItsOwnDay(t *testing.T) {
	w := newWorld(t)
	w.push()
	table := w.catalog.Tables[raw]
	table.Reads, table.Joins = append(table.Reads[1:], count(1, 3)), append(table.Joins, om.Join{Count: count(1, 2), With: people})
	require.Equal(t, []om.Change{
		{Verb: om.Update, Kind: "joins", Subject: rawFQN + " " + daysAgo(1)},
		{Verb: om.Update, Kind: "properties", Subject: rawFQN},
		{Verb: om.Create, Kind: "usage", Subject: rawFQN + " " + daysAgo(1)},
		{Verb: om.Update, Kind: "usage ranks", Subject: daysAgo(2)}, // It may have been partial.
		{Verb: om.Update, Kind: "usage ranks", Subject: daysAgo(1)},
	}, w.push().Changes)
}
