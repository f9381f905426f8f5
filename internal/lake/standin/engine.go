package standin

import (
	"errors"
	"strings"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"
)

// These act as another engine would, for tests that may not import iceberg-go.
// A name is NAMESPACE[.NAMESPACE...].TABLE.

func identifier(name string) table.Identifier { return strings.Split(name, ".") }

// Create makes a table of one column, with its namespaces.
func (s *Server) Create(name string) {
	s.t.Helper()
	id := identifier(name)
	for n := 1; n < len(id); n++ {
		if err := s.catalog.CreateNamespace(s.t.Context(), id[:n], nil); !errors.Is(err, catalog.ErrNamespaceAlreadyExists) {
			require.NoError(s.t, err)
		}
	}
	schema := iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.Int64})
	_, err := s.catalog.CreateTable(s.t.Context(), id, schema, catalog.WithLocation(s.locationOf(id)))
	require.NoError(s.t, err)
}

// Metadata is a table as it is now.
func (s *Server) Metadata(name string) table.Metadata {
	s.t.Helper()
	tbl, err := s.catalog.LoadTable(s.t.Context(), identifier(name))
	require.NoError(s.t, err)
	return tbl.Metadata()
}

// Append commits a snapshot to main. It has a summary and no files.
func (s *Server) Append(name string, id int64, summary map[string]string) {
	s.t.Helper()
	metadata := s.Metadata(name)
	snapshot := &table.Snapshot{
		SnapshotID: id, SequenceNumber: metadata.LastSequenceNumber() + 1, TimestampMs: time.Now().UnixMilli(),
		SchemaID: new(metadata.CurrentSchema().ID), ManifestList: metadata.Location() + "/metadata/none.avro",
		Summary: &table.Summary{Operation: table.OpAppend, Properties: summary},
	}
	if parent := metadata.CurrentSnapshot(); parent != nil {
		snapshot.ParentSnapshotID = &parent.SnapshotID
	}
	s.commit(name, table.NewAddSnapshotUpdate(snapshot), table.NewSetSnapshotRefUpdate(table.MainBranch, id, table.BranchRef, 0, 0, 0))
}

// Tag sets or moves a tag.
func (s *Server) Tag(name, tag string, snapshot int64) {
	s.t.Helper()
	s.commit(name, table.NewSetSnapshotRefUpdate(tag, snapshot, table.TagRef, 0, 0, 0))
}

func (s *Server) commit(name string, updates ...table.Update) {
	s.t.Helper()
	s.commits.Lock()
	defer s.commits.Unlock()
	_, _, err := s.catalog.CommitTable(s.t.Context(), identifier(name), nil, updates)
	require.NoError(s.t, err)
}

// Rename moves a table to a namespace that exists.
func (s *Server) Rename(from, to string) {
	s.t.Helper()
	_, err := s.catalog.RenameTable(s.t.Context(), identifier(from), identifier(to))
	require.NoError(s.t, err)
}

// Drop removes a table from the catalog.
func (s *Server) Drop(name string) {
	s.t.Helper()
	require.NoError(s.t, s.catalog.DropTable(s.t.Context(), identifier(name)))
}
