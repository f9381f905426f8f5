package openmetadata_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	om "tributary/openmetadata"
	"tributary/openmetadata/standin"
)

// A number names the report in OpenMetadata's tracker of the fault that a test guards against.

// OpenMetadata 14810.
func TestMappingsAddedByHandSurvive(t *testing.T) {
	w := newWorld(t)
	w.push()
	w.person(http.MethodPatch, w.edgePath(rawFQN, lakeFQN), add("/columnsLineage/-", columnEdge(rawFQN+".note", lakeFQN+".note")))
	w.person(http.MethodPatch, w.edgePath(rawFQN, lakeFQN), add("/columnsLineage/0/fromColumns/-", rawFQN+".note"))
	require.Empty(t, w.push().Changes)

	// After the first change we are the edge's last writer again, and it is still not ours alone.
	for _, source := range []string{"gross", "tax"} {
		w.catalog.Edges[0].Columns = mappings(source, "net")
		w.push()
		require.ElementsMatch(t, []string{"note>id", "note>note", source + ">net"}, w.mapped(rawFQN, lakeFQN))
	}
	w.catalog.Edges = w.catalog.Edges[1:]
	w.push()
	require.Equal(t, []string{"note>id", "note>note"}, w.mapped(rawFQN, lakeFQN))
	require.Equal(t, `["",""]`, w.edge(rawFQN, lakeFQN).Get("[description,sqlQuery]").Raw)
}

func TestDescriptionsWrittenByHandSurvive(t *testing.T) {
	w := newWorld(t)
	w.push()
	ours := w.edge(rawFQN, lakeFQN).Get("description").Str
	w.person(http.MethodPatch, w.edgePath(rawFQN, lakeFQN), add("/description", ours+" Ask Ayla."))
	w.person(http.MethodPatch, w.edgePath(peopFQN, lakeFQN), add("/description", "Rewritten."))
	w.catalog.Edges[0].Columns = mappings("id", "id")
	w.push()
	require.Equal(t, []string{"id>id"}, w.mapped(rawFQN, lakeFQN))
	w.catalog.Edges = nil
	w.push()
	require.True(t, strings.HasSuffix(w.edge(rawFQN, lakeFQN).Get("description").Str, "Ask Ayla."))
	require.Equal(t, "Rewritten.", w.edge(peopFQN, lakeFQN).Get("description").Str)
	require.False(t, w.edge(lakeFQN, mart).Exists())
}

// OpenMetadata 15062.
func TestAnothersEdgeOnlyGainsMappings(t *testing.T) {
	w := newWorld(t)
	w.ingest(rawFQN, "id", "gross", "tax")
	w.ingest(lakeFQN, "id", "net", "email")
	w.person(http.MethodPost, "/services/pipelineServices", object{"name": "airflow", "serviceType": "Airflow"})
	pipeline := w.person(http.MethodPost, "/pipelines", object{"name": "load", "service": "airflow"}).Get("id").Str
	w.draw(rawFQN, lakeFQN, object{
		"source": "DbtLineage", "sqlQuery": "theirs", "description": "Nightly.", "pipeline": object{"id": pipeline, "type": "pipeline"},
		"columnsLineage": []object{{"fromColumns": []string{rawFQN + ".gross"}, "toColumn": lakeFQN + ".net", "function": "SUM"}},
	})
	w.draw(lakeFQN, rawFQN, object{})
	const theirs = "[source,sqlQuery,description,pipeline,columnsLineage.0]"
	before := w.edge(rawFQN, lakeFQN).Get(theirs).Raw
	w.push()
	require.Equal(t, []string{"gross>net", "id>id", "tax>net"}, w.mapped(rawFQN, lakeFQN))
	w.catalog.Edges = nil
	w.push()
	require.Equal(t, before, w.edge(rawFQN, lakeFQN).Get(theirs).Raw)
	require.Equal(t, "Manual", w.edge(lakeFQN, rawFQN).Get("source").Str)
}

// OpenMetadata 31651.
func TestColumnsAreSpelledAsTheServerDoes(t *testing.T) {
	w := newWorld(t)
	w.ingest(rawFQN, "ID", "GROSS", "TAX")
	require.Empty(t, w.push().Dropped)
	require.Equal(t, []string{"GROSS>net", "ID>id", "TAX>net"}, w.mapped(rawFQN, lakeFQN))
}

// OpenMetadata 21536.
func TestColumnsAreResolvedAfreshEachPush(t *testing.T) {
	w := newWorld(t)
	w.push()
	w.ingest(rawFQN, "Id", "gross")
	require.Equal(t, []string{raw + ".tax -> " + shared + ".net: " + rawFQN + " has no column tax"}, w.push().Dropped)
	require.Equal(t, []string{"Id>id", "gross>net"}, w.mapped(rawFQN, lakeFQN))

	w.catalog.Edges = nil
	w.push()
	require.False(t, w.edge(rawFQN, lakeFQN).Exists(), "the server's own pruning doesn't make an edge someone else's")
}

// OpenMetadata 31202.
func TestAnUnknownColumnCostsOnlyItsMappings(t *testing.T) {
	w := newWorld(t)
	w.ingest(lakeFQN, "id", "Net", "NET")
	report := w.push()
	require.Len(t, report.Dropped, 5)
	require.Contains(t, strings.Join(report.Dropped, "\n"), "several columns of "+lakeFQN+" differ from net only in case")
	require.Equal(t, []string{"id>id"}, w.mapped(rawFQN, lakeFQN))
	require.True(t, w.edge(peopFQN, lakeFQN).Exists())
	require.Equal(t, 1, report.Mappings)
}

// OpenMetadata 17253.
func TestNothingLeaksBetweenEdges(t *testing.T) {
	w := newWorld(t)
	_, traffic, err := w.try(t.Context())
	require.NoError(t, err)
	var withPeople []string
	for _, write := range traffic.Writes {
		if body := string(write.Body); write.Path == "/lineage" && strings.Contains(body, peopFQN) {
			withPeople = append(withPeople, body)
		}
	}
	require.Len(t, withPeople, 1)
	require.NotContains(t, withPeople[0], rawFQN)
	require.NotContains(t, withPeople[0], "sqlQuery")
}

// OpenMetadata 27797.
func TestOneTargetsEdgesAreWrittenInSequenceAndRetried(t *testing.T) {
	w := newWorld(t)
	w.catalog.Edges = append(w.catalog.Edges[:2], om.Edge{From: mart, To: shared})
	var writing, overlaps atomic.Int32
	w.behind(func(next http.Handler, response http.ResponseWriter, request *http.Request) {
		if strings.HasSuffix(request.URL.Path, "/lineage") {
			overlaps.Add(writing.Add(1) - 1)
			time.Sleep(20 * time.Millisecond)
			writing.Add(-1)
		}
		next.ServeHTTP(response, request)
	})
	w.failOnce("/lineage", standin.Fault{Status: http.StatusInternalServerError})
	require.Equal(t, 3, w.push().Edges)
	require.Zero(t, overlaps.Load())
}

// OpenMetadata 23815.
func TestStaleEdgesAreRetiredOnlyAfterACompleteRun(t *testing.T) {
	w := newWorld(t)
	w.push()
	w.catalog.Edges = []om.Edge{{From: raw, To: shared, Columns: mappings("id", "id")}}
	delete(w.catalog.Tables, mart)
	w.catalog.Complete = false
	require.Contains(t, w.push().Skipped[0], "edges that seem stale (2)")
	require.Len(t, w.mapped(rawFQN, lakeFQN), 3)

	w.catalog.Complete = true
	w.SetFaults(failing("/tables?database=shop", http.StatusForbidden))
	report, _, err := w.try(t.Context())
	require.NoError(t, err)
	require.Len(t, report.Failures, 1)
	require.True(t, w.edge(rawFQN, lakeFQN).Exists(), "a table that couldn't be read hasn't gone")

	w.SetFaults(nil)
	w.failOnce(w.edgePath(lakeFQN, mart), standin.Fault{Lost: true, Applied: true}) // The repeat gets a 404.
	w.push()
	require.False(t, w.edge(lakeFQN, mart).Exists())
	require.False(t, w.edge(peopFQN, lakeFQN).Exists())
	require.Equal(t, []string{"id>id"}, w.mapped(rawFQN, lakeFQN))
}

func TestAnotherWorkspacesEdgesAreNotOurs(t *testing.T) {
	w := newWorld(t)
	w.push()
	w.options.Name, w.catalog.Edges = "other", nil
	w.push()
	require.Len(t, w.mapped(rawFQN, lakeFQN), 3)
}

// OpenMetadata 32206.
func TestNoEdgeLeadsFromATableToItself(t *testing.T) {
	w := newWorld(t)
	w.catalog.Edges = append(w.catalog.Edges, om.Edge{From: raw, To: raw, Columns: mappings("tax", "gross")})
	require.Equal(t, 3, w.push().Edges)
	require.False(t, w.edge(rawFQN, rawFQN).Exists())
}

func TestAStarIsFilledInFromTheServer(t *testing.T) {
	w := newWorld(t)
	w.catalog.Edges = []om.Edge{{From: raw, To: shared, Columns: mappings("*", "*", "*", "net")}}
	require.Equal(t, []string{raw + ".* -> " + shared + ".net: the columns behind * are unknown"}, w.push().Dropped)
	require.Equal(t, []string{"id>id", "note>note"}, w.mapped(rawFQN, lakeFQN))
}
