package pipeline

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"tributary/internal/config"
	"tributary/internal/contract"
	"tributary/internal/contract/files"
	"tributary/internal/contract/review"
	"tributary/internal/duck"
	"tributary/internal/trace"
)

// AddImpact names who would break, for each breaking change to a table that the workspace can place.
func AddImpact(ctx context.Context, workspace *config.Config, older []files.File, findings []review.Finding) (err error) {
	gold, err := OpenReader(ctx, workspace, config.Group, trace.Tables)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, gold.Close()) }()
	places := &contract.Places{Workspace: workspace, Sources: namingOf(workspace.Sources), Day: time.Now().UTC().Truncate(24 * time.Hour)}
	var table string
	err = gold.Each(ctx, "select unnest([from_table, to_table]) from gold.table_lineage union select table_name from gold.table_usage",
		[]any{&table}, func() error { places.Know(table); return nil })
	if err != nil {
		return err
	}
	covers := map[string][]contract.Cover{}
	for _, file := range older {
		covers[file.Path] = places.Covers(map[string]string{file.Path: file.Content})
	}
	roots := make([][]trace.Node, len(findings))
	for i, f := range findings {
		if f.Change == nil || !f.Breaking {
			continue
		}
		for _, cover := range covers[f.OldFile] {
			if cover.Table != "" && cover.Contract.ID == f.Contract && (f.Table == "" || strings.EqualFold(f.Table, cover.Terms.Name)) {
				roots[i] = append(roots[i], trace.Node{Table: cover.Table, Column: f.Column})
			}
		}
	}
	if err := spellColumns(ctx, gold, roots); err != nil {
		return err
	}
	impacts, err := trace.Impacts(ctx, gold, slices.Concat(roots...))
	if err != nil {
		return err
	}
	for i, f := range findings {
		if roots[i] == nil {
			continue
		}
		f.Impact = &trace.Impact{Tables: []string{}, Contracts: []string{}, Brands: []string{}}
		for _, root := range roots[i] {
			unite(&f.Impact.Tables, impacts[root].Tables)
			unite(&f.Impact.Contracts, impacts[root].Contracts)
			unite(&f.Impact.Brands, impacts[root].Brands)
		}
		f.Impact.Contracts = slices.DeleteFunc(f.Impact.Contracts, func(id string) bool { return id == f.Contract })
	}
	return nil
}

func unite(names *[]string, more []string) {
	*names = append(*names, more...)
	slices.Sort(*names)
	*names = slices.Compact(*names)
}

// spellColumns puts columns in lower case, unless statements know them only as the contract spells them.
func spellColumns(ctx context.Context, gold *duck.DB, roots [][]trace.Node) error {
	var node trace.Node
	cased := map[trace.Node]bool{}
	err := gold.Each(ctx, `
		select from_table, from_column from gold.column_lineage where from_column <> lower(from_column)
		union select table_name, column_name from gold.column_usage where column_name <> lower(column_name)`,
		[]any{&node.Table, &node.Column}, func() error { cased[node] = true; return nil })
	for _, nodes := range roots {
		for i, root := range nodes {
			if !cased[root] {
				nodes[i].Column = strings.ToLower(root.Column)
			}
		}
	}
	return err
}
