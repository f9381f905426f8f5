package openlineage

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/google/uuid"

	events "tributary/ingest/openlineage"
	"tributary/internal/duck"
)

// Tables names the group's tables that Export reads.
const Tables = "table_lineage column_lineage"

const (
	producer    = "urn:tributary"
	eventSchema = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"
	facetSchema = "https://openlineage.io/spec/facets/1-2-0/ColumnLineageDatasetFacet.json#/$defs/ColumnLineageDatasetFacet"
)

type event struct {
	Type      string            `json:"eventType"`
	Time      time.Time         `json:"eventTime"`
	Producer  string            `json:"producer"`
	SchemaURL string            `json:"schemaURL"`
	Run       map[string]string `json:"run"`
	Job       dataset           `json:"job"`
	Inputs    []dataset         `json:"inputs"`
	Outputs   []output          `json:"outputs"`
}

type dataset struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type output struct {
	dataset
	Facets map[string]*columnLineage `json:"facets,omitempty"`
}

type columnLineage struct {
	Producer  string                             `json:"_producer"`
	SchemaURL string                             `json:"_schemaURL"`
	Fields    map[string]map[string][]inputField `json:"fields"`
	Dataset   []inputField                       `json:"dataset,omitempty"`
}

type inputField struct {
	dataset
	Field           string           `json:"field"`
	Transformations []transformation `json:"transformations"`
}

type transformation struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
}

// Export writes one completed run per table that has lineage, an event per line.
// The same lineage gives the same events.
func (n Names) Export(ctx context.Context, gold *duck.DB, out io.Writer) error {
	facets, err := n.columnFacets(ctx, gold)
	if err != nil {
		return err
	}
	var (
		target   string
		sources  []string
		lastSeen time.Time
	)
	buffered := bufio.NewWriter(out)
	encoder := json.NewEncoder(buffered)
	err = gold.Each(ctx, "select to_table, list(from_table order by from_table), max(last_seen) from gold.table_lineage group by 1 order by 1",
		[]any{&target, duck.Strings(&sources), &lastSeen}, func() error {
			e := event{
				Type: "COMPLETE", Time: lastSeen, Producer: producer, SchemaURL: eventSchema,
				Run:     map[string]string{"runId": uuid.NewSHA1(uuid.NameSpaceURL, []byte(target+lastSeen.String())).String()},
				Job:     dataset{ownScheme, target},
				Outputs: []output{{dataset: n.dataset(target)}},
			}
			if facet := facets[target]; facet != nil {
				e.Outputs[0].Facets = map[string]*columnLineage{"columnLineage": facet}
			}
			for _, source := range sources {
				e.Inputs = append(e.Inputs, n.dataset(source))
			}
			return encoder.Encode(e)
		})
	return errors.Join(err, buffered.Flush())
}

func (n Names) dataset(table string) (d dataset) {
	d.Namespace, d.Name = n.Dataset(table)
	return d
}

func (n Names) columnFacets(ctx context.Context, gold *duck.DB) (map[string]*columnLineage, error) {
	subtypes := map[string]string{}
	for role, subtype := range events.Subtypes {
		subtypes[role.String()] = subtype
	}
	facets := map[string]*columnLineage{}
	var from, fromColumn, to, toColumn, kind, roles string
	return facets, gold.Each(ctx, "select from_table, from_column, to_table, to_column, kind, roles from gold.column_lineage order by all",
		[]any{&from, &fromColumn, &to, &toColumn, &kind, &roles}, func() error {
			field := inputField{dataset: n.dataset(from), Field: fromColumn}
			for role := range strings.SplitSeq(roles, ", ") {
				field.Transformations = append(field.Transformations, transformation{strings.ToUpper(kind), subtypes[role]})
			}
			facet := facets[to]
			if facet == nil {
				facet = &columnLineage{Producer: producer, SchemaURL: facetSchema, Fields: map[string]map[string][]inputField{}}
				facets[to] = facet
			}
			if kind == "indirect" {
				facet.Dataset = append(facet.Dataset, field)
			} else {
				facet.Fields[toColumn] = map[string][]inputField{"inputFields": append(facet.Fields[toColumn]["inputFields"], field)}
			}
			return nil
		})
}
