package lake

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	sqlcatalog "github.com/apache/iceberg-go/catalog/sql"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"tributary/internal/config"
	"tributary/internal/duck"
)

// otherEngine writes shop.Orders with iceberg-go's own catalog and writer.
type otherEngine struct {
	*testing.T
	dir     string
	catalog catalog.Catalog
}

var ordersName = []string{"shop", "Orders"}

func newOtherEngine(t *testing.T) *otherEngine {
	e := &otherEngine{T: t, dir: t.TempDir()}
	db, err := openSQLite(filepath.Join(e.dir, catalogFile), sqliteWriting)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	e.catalog, err = sqlcatalog.NewCatalog("theirs", db, sqlcatalog.SQLite, iceberg.Properties{"warehouse": "file://" + e.dir})
	require.NoError(t, err)
	require.NoError(t, e.catalog.CreateNamespace(t.Context(), ordersName[:1], nil))
	text, number := iceberg.PrimitiveTypes.String, iceberg.PrimitiveTypes.Int32
	spec := iceberg.NewPartitionSpec(iceberg.PartitionField{SourceIDs: []int{2}, FieldID: 1000, Name: "shop", Transform: iceberg.IdentityTransform{}})
	_, err = e.catalog.CreateTable(t.Context(), ordersName, iceberg.NewSchema(0,
		iceberg.NestedField{ID: 1, Name: "id", Type: number},
		iceberg.NestedField{ID: 2, Name: "shop", Type: text},
		iceberg.NestedField{ID: 3, Name: "net", Type: iceberg.DecimalTypeOf(18, 2)},
		iceberg.NestedField{ID: 4, Name: "ship", Type: &iceberg.StructType{FieldList: []iceberg.NestedField{
			{ID: 5, Name: "city", Type: text},
			{ID: 6, Name: "boxes", Type: &iceberg.ListType{ElementID: 7, Element: number}},
		}}},
		iceberg.NestedField{ID: 8, Name: "labels", Type: &iceberg.MapType{KeyID: 9, KeyType: text, ValueID: 10, ValueType: number}},
	), catalog.WithPartitionSpec(&spec), catalog.WithProperties(iceberg.Properties{table.WriteDeleteModeKey: table.WriteModeMergeOnRead}))
	require.NoError(t, err)
	e.append(`[{"id": 1, "shop": "a b", "net": "1.10", "ship": {"city": "Izmir", "boxes": [1, 2]}, "labels": [{"key": "k", "value": 7}]},
		{"id": 2, "shop": "a b", "net": "2.20"}, {"id": 3, "shop": "c", "net": "4.40"}]`)
	return e
}

func (e *otherEngine) commit(work func(*table.Table, *table.Transaction) error) {
	tbl, err := e.catalog.LoadTable(e.Context(), ordersName)
	require.NoError(e, err)
	tx := tbl.NewTransaction()
	require.NoError(e, work(tbl, tx))
	_, err = tx.Commit(e.Context())
	require.NoError(e, err)
}

func (e *otherEngine) batch(schema *iceberg.Schema, rows string) arrow.RecordBatch {
	layout, err := table.SchemaToArrowSchema(schema, nil, true, false)
	require.NoError(e, err)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, layout, strings.NewReader(rows))
	require.NoError(e, err)
	return batch
}

func (e *otherEngine) append(rows string) {
	e.commit(func(tbl *table.Table, tx *table.Transaction) error {
		batch := e.batch(tbl.Schema(), rows)
		return tx.AppendTable(e.Context(), array.NewTableFromRecords(batch.Schema(), []arrow.RecordBatch{batch}), 100, nil)
	})
}

func (e *otherEngine) alter(change func(*table.UpdateSchema) *table.UpdateSchema) {
	e.commit(func(_ *table.Table, tx *table.Transaction) error {
		return change(tx.UpdateSchema(true, false)).Commit()
	})
}

func (e *otherEngine) load() *ForeignTable {
	f, err := OpenForeign(e.Context(), &config.Config{}, config.Catalog{Endpoint: config.Endpoint{Type: config.SQLite}, Path: filepath.Join(e.dir, catalogFile)})
	require.NoError(e, err)
	e.Cleanup(func() { require.NoError(e, f.Close()) })
	t, err := f.Table(e.Context(), []string{"shop", "orders"})
	require.NoError(e, err)
	return t
}

func (e *otherEngine) head(ref string) int64 {
	snapshot, err := e.load().Resolve(ref)
	require.NoError(e, err)
	return snapshot.ID
}

// ask computes one value over a snapshot, confined to its files.
func (e *otherEngine) ask(snapshot int64, expression string) (value string) {
	rows, err := e.load().Read(e.Context(), snapshot, filepath.Join(e.dir, "copies"))
	require.NoError(e, err)
	db, err := duck.Open(e.Context())
	require.NoError(e, err)
	defer func() { require.NoError(e, db.Close()) }()
	require.NoError(e, db.Exec(e.Context(), duck.Confinement(rows.Files)))
	require.NoError(e, db.QueryRowContext(e.Context(), "select cast("+expression+" as varchar) from ("+rows.Select+")").Scan(&value))
	return value
}

func TestForeignSnapshotKeepsItsOwnSchema(t *testing.T) {
	e := newOtherEngine(t)
	first := e.head(MainBranch)
	e.alter(func(u *table.UpdateSchema) *table.UpdateSchema {
		return u.RenameColumn([]string{"net"}, "amount").DeleteColumn([]string{"labels"}).
			UpdateColumn([]string{"id"}, table.ColumnUpdate{FieldType: iceberg.Optional[iceberg.Type]{Valid: true, Val: iceberg.PrimitiveTypes.Int64}})
	})
	e.alter(func(u *table.UpdateSchema) *table.UpdateSchema {
		return u.AddColumn([]string{"net"}, iceberg.PrimitiveTypes.String, "", false, nil)
	})
	e.append(`[{"id": 5000000000, "shop": "c", "amount": "8.80", "net": "new"}]`)
	second := e.head(MainBranch)
	e.alter(func(u *table.UpdateSchema) *table.UpdateSchema {
		return u.RenameColumn([]string{"ship", "city"}, "town")
	})
	e.append(`[{"id": 6, "shop": "c", "ship": {"town": "Porto"}}]`)

	require.Equal(t, "7.70 Izmir 2 7", e.ask(first, "concat_ws(' ', sum(net), max(ship.city), max(ship.boxes[2]), max(labels['k']))"))
	require.Equal(t, "16.50 1 5000000000", e.ask(second, "concat_ws(' ', sum(amount), count(net), max(id))"))
	require.Equal(t, "Izmir,Porto", e.ask(e.head(MainBranch), "string_agg(ship.town order by id)"))
	_, err := e.load().Read(t.Context(), 42, t.TempDir())
	require.ErrorIs(t, err, ErrNoSnapshot)
}

func TestForeignDeletesAreApplied(t *testing.T) {
	e := newOtherEngine(t)
	first := e.head(MainBranch)
	e.commit(func(_ *table.Table, tx *table.Transaction) error {
		return tx.Delete(t.Context(), iceberg.EqualTo(iceberg.Reference("id"), int32(2)), nil)
	})
	second, _ := e.load().Resolve(MainBranch)
	require.Equal(t, "1", second.Summary["total-position-deletes"])
	require.Equal(t, "5.50 Izmir 7", e.ask(second.ID, "concat_ws(' ', sum(net), max(ship.city), max(labels['k']))"))

	e.commit(func(tbl *table.Table, tx *table.Transaction) error {
		key, err := tbl.Schema().Select(true, "id", "shop")
		require.NoError(t, err)
		files, err := tx.WriteEqualityDeletes(t.Context(), []int{1, 2}, func(yield func(arrow.RecordBatch, error) bool) {
			yield(e.batch(key, `[{"id": 1, "shop": "a b"}]`), nil)
		})
		require.NoError(t, err)
		return tx.NewRowDelta(nil).AddDeletes(files...).Commit(t.Context())
	})
	require.Equal(t, "4.40", e.ask(e.head(MainBranch), "sum(net)"))
	require.Equal(t, "7.70", e.ask(first, "sum(net)"))
}

func TestForeignTagIsGuarded(t *testing.T) {
	e := newOtherEngine(t)
	first, loaded, rival := e.head(MainBranch), e.load(), e.load()
	e.append(`[{"id": 4, "shop": "c"}]`)
	second := e.head(MainBranch)
	require.NoError(t, loaded.Tag(t.Context(), VerifiedTag, first))
	require.Equal(t, []int64{first, second}, []int64{e.head(VerifiedTag), e.head(MainBranch)}, "a commit made meanwhile is kept")

	require.NoError(t, e.load().Tag(t.Context(), VerifiedTag, second))
	require.ErrorIs(t, rival.Tag(t.Context(), VerifiedTag, first), ErrRaced, "a slower verifier doesn't move the tag back")

	loaded = e.load()
	e.alter(func(u *table.UpdateSchema) *table.UpdateSchema { return u.RenameColumn([]string{"net"}, "amount") })
	require.ErrorIs(t, loaded.Tag(t.Context(), VerifiedTag, first), ErrRaced)
	require.Equal(t, second, e.head(VerifiedTag))
}

func TestCopiedWarehouseReadsAndTagsItself(t *testing.T) {
	original := newOtherEngine(t)
	before, err := filepath.Glob(filepath.Join(original.dir, "*/*/metadata/*"))
	require.NoError(t, err)
	copied := &otherEngine{T: t, dir: filepath.Join(t.TempDir(), "a 100% [copy]")}
	require.NoError(t, os.CopyFS(copied.dir, os.DirFS(original.dir)))
	require.NoError(t, copied.load().Tag(t.Context(), VerifiedTag, copied.head(MainBranch)))
	after, err := filepath.Glob(filepath.Join(original.dir, "*/*/metadata/*"))
	require.NoError(t, err)
	require.Equal(t, before, after)
	require.NoError(t, os.RemoveAll(filepath.Join(original.dir, "shop.db")))
	require.Equal(t, "7.70", copied.ask(copied.head(VerifiedTag), "sum(net)"))
}
