package openmetadata

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// Metric is a definition. The server stores no values, and has one metric of each name.
type Metric struct {
	Name, Description string
	Expression        string
	Currency          string              // Empty unless it is money in one currency.
	Columns           map[string][]string // What it reads, by table.
}

const metricCollection = "/metrics"

// Older servers drop a column edge that ends in a metric.
const metricColumnsVersion = "v2.1"

type storedMetric struct {
	entity
	Description, CustomUnitOfMeasurement string
	MetricExpression                     struct{ Code string }
}

// metricPush is the step that writes and retires metrics. Ours end their
// expression with a stamp, which holds a receipt for the description that we wrote.
type metricPush struct {
	lineagePush
	codeStamp *regexp.Regexp
}

func (p *push) pushMetrics(ctx context.Context) {
	stamp := stampPattern(p.Name)
	m := &metricPush{lineagePush{push: p, stamp: stamp, stale: map[ends]string{}}, regexp.MustCompile(`\n--` + stamp.String() + `$`)}
	listed, err := listOf[storedMetric](ctx, p.client, metricCollection, url.Values{"include": {"all"}})
	if p.failed("list metrics", err) {
		return
	}
	stored := map[string]*storedMetric{}
	for _, metric := range listed {
		stored[metric.Name] = metric
	}
	each(ctx, p, p.catalog.Metrics, func(metric Metric) {
		written, err := m.define(ctx, metric, stored[metric.Name])
		if !p.failed("write metric "+metric.Name, err) && written != nil {
			m.link(ctx, metric, written)
		}
	})
	if !p.catalog.Complete || !p.isClean() {
		return
	}
	for edge, name := range m.stale {
		p.failed("retire edge "+name, m.retire(ctx, edge))
	}
	for _, metric := range p.catalog.Metrics {
		delete(stored, metric.Name)
	}
	for name, gone := range stored {
		if !gone.Deleted && m.codeStamp.MatchString(gone.MetricExpression.Code) {
			remove := request{method: http.MethodDelete, path: metricCollection + "/" + gone.ID}
			p.failed("retire metric "+name, except(http.StatusNotFound, p.write(ctx, Change{Retire, "metric", name}, remove)))
		}
	}
}

// define returns nil for a metric that is left alone.
func (m *metricPush) define(ctx context.Context, metric Metric, stored *storedMetric) (*entity, error) {
	name := metric.Name
	code := fmt.Sprintf("%s\n-- (%s: %s)", metric.Expression, m.Name, receipt(metric.Description))
	expression := object{"language": "SQL", "code": code}
	if !allowed(name) {
		m.skip("metric %q: OpenMetadata doesn't allow such a name", name)
		return nil, nil
	}
	var stamp []string
	if stored != nil {
		if stamp = m.codeStamp.FindStringSubmatch(stored.MetricExpression.Code); stamp == nil {
			m.skip("metric %s: someone else has defined one of that name", name)
			return nil, nil
		}
	}
	if stored == nil || stored.Deleted {
		body := object{"name": name, "description": metric.Description, "metricExpression": expression}
		if metric.Currency != "" {
			body["unitOfMeasurement"], body["customUnitOfMeasurement"] = "OTHER", metric.Currency
		}
		made := &entity{ID: name, FQN: quote(name), isNew: stored == nil}
		if stored != nil {
			made.ID = stored.ID
		}
		return made, m.write(ctx, Change{Create, "metric", name}, request{http.MethodPut, metricCollection, body, made})
	}

	var patch []operation
	if stored.MetricExpression.Code != code {
		patch = append(patch, set("/metricExpression", expression))
	}
	isOurs := stored.Description == "" || parseReceipts(stamp[1])[receipt(stored.Description)]
	if isOurs && stored.Description != metric.Description {
		patch = append(patch, set("/description", metric.Description))
	}
	if stored.CustomUnitOfMeasurement != metric.Currency && metric.Currency != "" {
		patch = append(patch, set("/unitOfMeasurement", "OTHER"), set("/customUnitOfMeasurement", metric.Currency))
	}
	if patch == nil {
		return &stored.entity, nil
	}
	return &stored.entity, m.write(ctx, Change{Update, "metric", name}, request{method: http.MethodPatch, path: metricCollection + "/" + stored.ID, body: patch})
}

// link writes the edges into a metric, and notes those of ours that it no longer has.
func (m *metricPush) link(ctx context.Context, metric Metric, target *entity) {
	var around neighbours
	if !target.isNew {
		path := "/lineage/metric/" + target.ID + "?upstreamDepth=1&downstreamDepth=0"
		if _, err := m.find(ctx, path, &around); m.failed("read the lineage of "+target.FQN, err) {
			return
		}
	}
	stored := around.upstream()
	for _, name := range slices.Sorted(maps.Keys(metric.Columns)) {
		if from := m.byName[name]; from != nil {
			m.writeEdge(ctx, from, target, "metric", stored, m.read(from, metric.Columns[name], target))
			delete(stored, from.ID)
		}
	}
	for _, n := range around.Nodes {
		if n.Type == "table" && !n.Deleted && !m.isUnsure(n.FQN) && m.stamp.MatchString(stored[n.ID].Description) {
			m.mutex.Lock()
			m.stale[ends{n.ID, target.ID, "metric"}] = n.FQN + " -> " + target.FQN
			m.mutex.Unlock()
		}
	}
}

func (m *metricPush) read(from *table, columns []string, target *entity) finding {
	found := finding{source: "QueryLineage", prose: "Found by Tributary.", mappings: map[Mapping]bool{}}
	if len(columns) > 0 {
		found.prose += " The metric reads: " + strings.Join(columns, ", ") + "."
	}
	for _, name := range columns {
		if column, ok := from.columns.find(name); ok && semver.Compare(m.release, metricColumnsVersion) >= 0 {
			found.mappings[Mapping{column, target.FQN}] = true
		}
	}
	m.record(func(r *Report) { r.Edges, r.Mappings = r.Edges+1, r.Mappings+len(found.mappings) })
	return found
}
