package metric

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"tributary/lineage"
)

// These types mirror Ossie's schema.

type fileSpec struct {
	Version  located
	Models   []modelSpec `yaml:"semantic_model"`
	Flat     modelSpec   `yaml:",inline"`
	Dialects yaml.Node
	Vendors  yaml.Node
}

type commonSpec struct {
	Name        located
	Description string
	AIContext   yaml.Node       `yaml:"ai_context"`
	Extensions  []extensionSpec `yaml:"custom_extensions"`
}

type modelSpec struct {
	Common        commonSpec `yaml:",inline"`
	Datasets      []datasetSpec
	Relationships []relationshipSpec
	Metrics       []fieldSpec
}

type datasetSpec struct {
	Common     commonSpec `yaml:",inline"`
	Source     located
	PrimaryKey []string   `yaml:"primary_key"`
	UniqueKeys [][]string `yaml:"unique_keys"`
	Fields     []fieldSpec
}

type relationshipSpec struct {
	Common      commonSpec `yaml:",inline"`
	From, To    located
	FromColumns []string `yaml:"from_columns"`
	ToColumns   []string `yaml:"to_columns"`
}

// fieldSpec is a field or a metric.
type fieldSpec struct {
	Common     commonSpec `yaml:",inline"`
	Expression struct {
		Dialects []struct {
			Dialect    string
			Expression located
		}
	}
	Dimension struct {
		IsTime *bool `yaml:"is_time"`
	}
	Label    string
	Datatype located
}

type extensionSpec struct {
	Vendor string `yaml:"vendor_name"`
	Data   located
}

// located is text and its line.
type located struct {
	text string
	line int
}

func (l *located) UnmarshalYAML(n *yaml.Node) error {
	l.line = n.Line
	return n.Decode(&l.text)
}

var (
	yamlFault  = regexp.MustCompile(`line (\d+): (.*)`)
	unknownKey = regexp.MustCompile(`^field (.*) not found in type.*`)
	wrongShape = regexp.MustCompile(`^cannot unmarshal (.*?) into (\[\]|string|bool|).*`)
)

// readModels returns the models in a file of either layout.
func readModels(file string, content []byte) ([]modelSpec, error) {
	var spec fileSpec
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(&spec); err != nil && !errors.Is(err, io.EOF) {
		return nil, yamlError(file, err)
	}
	var more yaml.Node
	if err := decoder.Decode(&more); !errors.Is(err, io.EOF) && (err != nil || more.Content[0].Tag != "!!null") {
		return nil, &Error{file, more.Line, "a second YAML document starts here; keep one in a file"}
	}
	flat := spec.Flat
	switch version := spec.Version.text; {
	case version != "" && !strings.HasPrefix(version, "0.1") && !strings.HasPrefix(version, "0.2"):
		return nil, &Error{file, spec.Version.line, fmt.Sprintf("Ossie version %q is unknown; 0.1 and 0.2 are read", version)}
	case spec.Models == nil && flat.Datasets == nil:
		return nil, &Error{file, 0, "this is no Ossie model: it has neither semantic_model nor datasets"}
	case spec.Models == nil:
		return []modelSpec{flat}, nil
	case flat.Datasets != nil || flat.Metrics != nil || flat.Relationships != nil || flat.Common.Extensions != nil:
		return nil, &Error{file, 0, "part of the model is beside semantic_model; move it inside"}
	}
	return spec.Models, nil
}

func yamlError(file string, err error) error {
	text := strings.Replace(err.Error(), "cannot start any token", "YAML doesn't allow here, such as a tab or a backtick", 1)
	found := yamlFault.FindStringSubmatch(text)
	if found == nil {
		return &Error{file, 0, text}
	}
	line, _ := strconv.Atoi(found[1])
	reason := unknownKey.ReplaceAllString(found[2], `Ossie has no key "$1" here`)
	if shape := wrongShape.FindStringSubmatch(reason); shape != nil {
		wanted := map[string]string{"[]": "a list", "string": "text", "bool": "true or false", "": "keys and values"}[shape[2]]
		reason = "expected " + wanted + ", found " + strings.TrimPrefix(shape[1], "!!")
	}
	return &Error{file, line, reason}
}

// sqlDialects are Ossie's SQL dialects, from the one most preferred.
var sqlDialects = []struct {
	name    string
	grammar *lineage.Dialect
}{
	{"ANSI_SQL", lineage.Trino}, {"OSSIE_SQL_2026", lineage.Trino},
	{"SNOWFLAKE", lineage.Snowflake}, {"DATABRICKS", lineage.Databricks}, {"BIGQUERY", lineage.BigQuery},
}

// definition is the one expression that a field or a metric has for all engines.
type definition struct {
	located
	grammar *lineage.Dialect
	tree    *lineage.Expr
	err     error // Why there is no tree.
}

func (f *fieldSpec) definition() definition {
	for _, known := range sqlDialects {
		for _, written := range f.Expression.Dialects {
			if strings.EqualFold(written.Dialect, known.name) {
				tree, err := lineage.ParseExpression(written.Expression.text, known.grammar)
				if err != nil {
					err = fmt.Errorf("in the expression, %w", err)
				}
				return definition{written.Expression, known.grammar, tree, err}
			}
		}
	}
	return definition{located{line: f.Common.Name.line}, lineage.Trino, nil, errors.New("it has no expression in SQL; add one with dialect ANSI_SQL")}
}

// meaning is the expression, whatever its spacing.
func (d definition) meaning() string { return d.grammar.Name + " " + d.grammar.Normalize(d.text) }
