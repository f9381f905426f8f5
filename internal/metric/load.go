package metric

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/dialect"
)

// Limits, far above real use.
const (
	maxFileBytes = 16 << 20
	maxDatasets  = 500
)

// Load reads a model in either Ossie layout. A metric that can't be compiled
// doesn't fail it, but is Refused. Faults are of type *Error, here and in Plan.
func Load(file string) (*Model, error) {
	opened, err := os.Open(file)
	if err != nil {
		return nil, &Error{file, 0, errors.Unwrap(err).Error()}
	}
	content, err := io.ReadAll(io.LimitReader(opened, maxFileBytes+1))
	if err := errors.Join(err, opened.Close()); err != nil {
		return nil, &Error{file, 0, err.Error()}
	}
	return Parse(file, content)
}

// Parse is Load for a file's content.
func Parse(file string, content []byte) (*Model, error) {
	if len(content) > maxFileBytes {
		return nil, &Error{file, 0, fmt.Sprintf("a model may be at most %d MiB", maxFileBytes>>20)}
	}
	specs, err := readModels(file, content)
	if err != nil {
		return nil, err
	}
	l := loader{Model: &Model{File: file, catalog: &catalog{datasets: map[string]*Dataset{}, metrics: map[string]*formula{}}}}
	for _, spec := range specs {
		if err := l.add(spec); err != nil {
			return nil, err
		}
	}
	if len(l.Datasets) == 0 || len(l.Datasets) > maxDatasets {
		return nil, l.fault(0, "a model needs from 1 to %d datasets, and this has %d", maxDatasets, len(l.Datasets))
	}
	slices.Sort(l.facts)
	l.Version = fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(l.facts, "\n"))))
	return l.WithColumns(nil), nil
}

// catalog is a model as it was written. Its maps are by lower-case name.
type catalog struct {
	datasets map[string]*Dataset
	metrics  map[string]*formula
	inOrder  []*formula
}

// formula is a field or a metric as it was written.
type formula struct {
	name        string // For a field, DATASET.FIELD.
	description string
	definition
	settings
	owner    *Dataset // Nil for a metric.
	declared dialect.Type
	isTime   *bool
	ownZone  string // Its zone, if that isn't the one it inherits.
}

type loader struct {
	*Model
	facts []string // All that bears on a figure.
}

func (l *loader) fault(line int, format string, args ...any) error {
	return &Error{l.File, line, fmt.Sprintf(format, args...)}
}

func (l *loader) note(parts ...any) { l.facts = append(l.facts, fmt.Sprintf("%#v", parts)) }

// claim enters a thing under its name.
func claim[T any](l *loader, taken map[string]T, kind string, name located, thing T) error {
	key := strings.ToLower(name.text)
	if _, isTaken := taken[key]; isTaken {
		return l.fault(name.line, "a second %s is named %q", kind, name.text)
	}
	if key == "" {
		return l.fault(name.line, "a %s has no name", kind)
	}
	taken[key] = thing
	return nil
}

func (l *loader) add(spec modelSpec) error {
	l.Name, l.Description = cmp.Or(l.Name, spec.Common.Name.text), cmp.Or(l.Description, spec.Common.Description)
	shared, err := defaultSettings.with(l.File, spec.Common.Extensions, modelKeys)
	if err != nil {
		return err
	}
	for _, dataset := range spec.Datasets {
		if err := l.addDataset(dataset, shared); err != nil {
			return err
		}
	}
	for _, relationship := range spec.Relationships {
		if err := l.addRelationship(relationship); err != nil {
			return err
		}
	}
	for _, metric := range spec.Metrics {
		f, err := l.formula(metric, nil, shared)
		if err != nil {
			return err
		}
		l.catalog.inOrder = append(l.catalog.inOrder, f)
	}
	return nil
}

func (l *loader) addDataset(spec datasetSpec, shared settings) error {
	s := &Dataset{
		Name: spec.Common.Name.text, Description: spec.Common.Description,
		line: spec.Source.line, fields: map[string]*formula{}, primaryKey: spec.PrimaryKey,
	}
	if err := claim(l, l.catalog.datasets, "dataset", spec.Common.Name, s); err != nil {
		return err
	}
	if strings.TrimSpace(spec.Source.text) == "" {
		return l.fault(spec.Common.Name.line, "dataset %s has no source", s.Name)
	}
	s.keys = slices.DeleteFunc(append([][]string{spec.PrimaryKey}, spec.UniqueKeys...), func(key []string) bool { return len(key) == 0 })
	l.Datasets = append(l.Datasets, s)
	l.note("dataset", s.Name, s.setSource(spec.Source.text), s.keys, len(s.primaryKey))
	shared, err := shared.with(l.File, spec.Common.Extensions, fieldKeys)
	if err != nil {
		return err
	}
	s.zone = shared.zone
	for _, field := range spec.Fields {
		f, err := l.formula(field, s, shared)
		if err != nil {
			return err
		}
		s.inOrder = append(s.inOrder, f)
	}
	return nil
}

func (l *loader) formula(spec fieldSpec, owner *Dataset, shared settings) (f *formula, err error) {
	f = &formula{
		name: spec.Common.Name.text, description: spec.Common.Description, definition: spec.definition(),
		owner: owner, declared: dialect.TypeNamed(spec.Datatype.text), isTime: spec.Dimension.IsTime,
	}
	kind, taken, keys := "metric", l.catalog.metrics, metricKeys
	if owner != nil {
		kind, taken, keys, f.name = "field", owner.fields, fieldKeys, owner.Name+"."+f.name
	}
	if f.settings, err = shared.with(l.File, spec.Common.Extensions, keys); err != nil {
		return nil, err
	}
	if f.zone != shared.zone {
		f.ownZone = f.zone
	}
	l.note(kind, f.name, f.meaning(), f.settings, f.declared, f.isTime != nil && *f.isTime)
	return f, claim(l, taken, kind, spec.Common.Name, f)
}

func (l *loader) addRelationship(spec relationshipSpec) error {
	name := spec.Common.Name
	var ends [2]*Dataset
	for i, end := range []located{spec.From, spec.To} {
		if ends[i] = l.catalog.datasets[strings.ToLower(end.text)]; ends[i] == nil {
			return l.fault(cmp.Or(end.line, name.line), "relationship %s: %s", name.text, l.unknownDataset(end.text))
		}
	}
	if len(spec.FromColumns) == 0 || len(spec.FromColumns) != len(spec.ToColumns) {
		return l.fault(name.line, "relationship %s needs as many from_columns as to_columns, and at least one", name.text)
	}
	r := &relationship{name.text, ends[0], ends[1], spec.FromColumns, spec.ToColumns}
	r.from.links = append(r.from.links, r)
	l.note("relationship", r.from.Name, r.to.Name, r.fromColumns, r.toColumns)
	return nil
}

func (m *Model) unknownDataset(name string) string {
	return config.Unknown("dataset", name, namesOf(m.Datasets, func(s *Dataset) string { return s.Name }))
}

func namesOf[T any](things []T, name func(T) string) []string {
	names := make([]string, len(things))
	for i, thing := range things {
		names[i] = name(thing)
	}
	return names
}
