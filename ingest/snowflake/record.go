package snowflake

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tributary/ingest"
	"tributary/lineage"
	"tributary/lineage/history"
)

// truncated stands for a name in a row that grew too large.
const truncated = "TRUNCATED"

// Record reads ACCESS_HISTORY's accessed and modified objects.
func (Engine) Record(accessed, modified string) (record history.Record) {
	for _, object := range gjson.Parse(accessed).Array() {
		if name := tableName(object); name != nil {
			record.Reads = append(record.Reads, name)
		}
	}
	for _, object := range gjson.Parse(modified).Array() {
		target := tableName(object)
		if target == nil {
			continue
		}
		record.Writes = append(record.Writes, target)
		for _, column := range ingest.Member(object, "columns").Array() {
			for _, source := range ingest.Member(column, "directSources").Array() {
				edge := history.RecordedEdge{
					From: tableName(source), FromColumn: columnName(source),
					To: target, ToColumn: columnName(column), Role: lineage.Transformation,
				}
				if edge.From != nil && edge.FromColumn != "" && edge.ToColumn != "" {
					record.Edges = append(record.Edges, edge)
				}
			}
		}
	}
	return record
}

func columnName(object gjson.Result) string {
	if name := ingest.Member(object, "columnName").Str; name != truncated {
		return name
	}
	return ""
}

// tableName returns nil for stages, functions and names that were cut.
func tableName(object gjson.Result) lineage.Name {
	domain := strings.ToLower(ingest.Member(object, "objectDomain").Str)
	if !strings.HasSuffix(domain, "table") && !strings.HasSuffix(domain, "view") && domain != "stream" {
		return nil
	}
	quoted := false
	name := strings.FieldsFunc(ingest.Member(object, "objectName").Str, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == '.' && !quoted
	})
	for i, part := range name {
		if len(part) > 1 && part[0] == '"' {
			name[i] = strings.ReplaceAll(part[1:len(part)-1], `""`, `"`)
		}
	}
	if len(name) == 0 || slices.Contains(name, truncated) {
		return nil
	}
	return name
}
