package standin

import (
	"net/http"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"
)

func TestServesIcebergGo(t *testing.T) {
	ctx, s := t.Context(), Start(t, Options{ClientID: "id", ClientSecret: "secret", PageSize: 1, Vended: map[string]string{"k": "v"}})
	_, err := rest.NewCatalog(ctx, "test", s.URL)
	require.ErrorIs(t, err, rest.ErrUnauthorized)
	client, err := rest.NewCatalog(ctx, "test", s.URL, rest.WithCredential("id:secret"))
	require.NoError(t, err)

	s.Create("a.b.t")
	s.Create("a.c.t")
	children, err := client.ListNamespaces(ctx, identifier("a"))
	require.NoError(t, err)
	require.Equal(t, []table.Identifier{{"a", "b"}, {"a", "c"}}, children)

	schema := iceberg.NewSchema(0,
		iceberg.NestedField{ID: 7, Name: "id", Type: iceberg.PrimitiveTypes.Int64},
		iceberg.NestedField{ID: 9, Name: "period", Type: iceberg.PrimitiveTypes.String})
	spec := iceberg.NewPartitionSpec(iceberg.PartitionField{SourceIDs: []int{9}, FieldID: 1000, Name: "period", Transform: iceberg.IdentityTransform{}})
	tbl, err := client.CreateTable(ctx, identifier("a.b.new"), schema, catalog.WithPartitionSpec(&spec))
	require.NoError(t, err)
	require.False(t, tbl.Spec().IsUnpartitioned())
	tx := tbl.NewTransaction()
	require.NoError(t, tx.AddFiles(ctx, nil, nil, false))
	tbl, err = tx.Commit(ctx)
	require.NoError(t, err)

	tag := func() error {
		_, _, err := client.CommitTable(ctx, tbl.Identifier(), []table.Requirement{table.AssertRefSnapshotID("v", nil)},
			[]table.Update{table.NewSetSnapshotRefUpdate("v", tbl.CurrentSnapshot().SnapshotID, table.TagRef, 0, 0, 0)})
		return err
	}
	for _, fault := range []Fault{{Status: http.StatusBadGateway}, {Drop: true}, {Drop: true, After: true}} {
		s.Intercept(func(r *http.Request) Fault {
			if name, _ := IsCommit(r); name == "a.b.new" {
				return fault
			}
			return Fault{}
		})
		require.Error(t, tag())
		require.Equal(t, fault.After, s.Metadata("a.b.new").SnapshotByName("v") != nil)
	}
	s.Intercept(nil)
	require.ErrorIs(t, tag(), rest.ErrCommitFailed)

	s.Append("a.b.t", 1, nil)
	s.Append("a.b.t", 2, nil)
	s.ExpireTokens()
	_, err = client.LoadTable(ctx, identifier("a.b.t"))
	require.ErrorIs(t, err, rest.ErrUnauthorized)
}
