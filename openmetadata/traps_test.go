package openmetadata_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"tributary/openmetadata/standin"
)

// The other tests prove something only if a careless client would be caught.
func TestTheStandInHasTheServersTraps(t *testing.T) {
	w := newWorld(t)
	w.ingest(rawFQN, "ID")
	w.ingest(peopFQN, "ID")
	w.draw(rawFQN, peopFQN, object{"sqlQuery": "first", "columnsLineage": []object{columnEdge(rawFQN+".ID", peopFQN+".ID")}})
	require.Equal(t, []string{"ID>ID"}, w.mapped(rawFQN, peopFQN))
	w.draw(rawFQN, peopFQN, object{"columnsLineage": []object{columnEdge(rawFQN+".id", peopFQN+".ID")}})
	require.Empty(t, w.mapped(rawFQN, peopFQN))
	require.False(t, w.edge(rawFQN, peopFQN).Get("sqlQuery").Exists())

	for _, method := range []string{http.MethodPost, http.MethodPost, http.MethodPut} {
		w.person(method, "/usage/table/"+w.id(rawFQN), object{"date": "2026-03-01", "count": 5})
	}
	require.EqualValues(t, 10, w.stored("usage 2026-03-01 of "+rawFQN).Int())
	require.EqualValues(t, 15, w.stored("usage 2026-03-01 of shop.DB").Int())

	table := object{"name": "ORDERS", "databaseSchema": "shop.DB.RAW", "columns": []object{{"name": "x", "dataType": "VARCHAR"}}}
	require.Equal(t, "failure", w.person(http.MethodPut, "/tables/bulk", []object{table}).Get("status").Str)
	table["columns"] = []object{}
	w.as(standin.BotToken, http.MethodPut, "/tables", table)
	require.Equal(t, `["Curated.",[]]`, w.table(rawFQN).Get("[description,columns]").Raw)
}

func TestTheStandInValidatesBodies(t *testing.T) {
	w := newWorld(t)
	if w.Schemas == nil {
		t.Skip("OpenMetadata's schemas are not beside the repository")
	}
	status, _ := w.as(standin.BotToken, http.MethodPost, "/services/databaseServices", object{"name": "a", "serviceType": "Iceberg"})
	require.Equal(t, http.StatusBadRequest, status)
	require.Len(t, w.TakeTraffic().Invalid, 1)
}
