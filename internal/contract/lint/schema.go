package lint

import (
	"strings"

	"tributary/internal/contract"
)

var (
	element = annotations.with("physicalName physicalType description businessName", keys{
		"id": stableID, "deprecated": boolean, "quality": listOf("a quality rule", rule),
		"synonyms": listOf("a synonym", closed(keys{"id": stableID, "customProperties": customProperties}.with("synonym! description locale source status"))),
	})
	relationship = keys{"id": text, "type": oneOf("foreignKey"), "to!": references, "customProperties": customProperties}
	tableKey     = closed(relationship.with("", keys{"from!": references}))
	reference    = matching(
		`^([A-Za-z_][\w-]*(\.[A-Za-z_][\w-]*)+|((https?://)?[\w./-]+\.ya?ml#)?/?[A-Za-z_]\w*/[^\s.#/\\@!%&^]+(/[A-Za-z_]\w*/[^\s.#/\\@!%&^]+)*)$`,
		"like table.column or schema/ID/properties/ID")

	table = closed(element.with("name! dataGranularityDescription", keys{
		"logicalType": oneOf("object blob"), "context": aiContext, "properties": properties,
		"relationships": listOf("a table's relationship", foreignKey),
	}))
	// propertyKeys is set in init, since properties nest.
	propertyKeys check
)

func init() {
	propertyKeys = closed(element.with("name classification encryptedName transformLogic transformDescription", keys{
		"logicalType": oneOf("string date timestamp time number integer boolean object array map vector"), "logicalTypeOptions": anyMap,
		"required": boolean, "unique": boolean, "primaryKey": boolean, "partitioned": boolean, "criticalDataElement": boolean,
		"primaryKeyPosition": whole, "partitionKeyPosition": whole, "semanticType": oneOf("column measure dimension"),
		"transformSourceObjects": listOf("a source object", text), "examples": listOf("an example", anything),
		"enum":          setOf("an enum entry", closed(annotations.with("label description", keys{"id": stableID, "value!": scalar}))),
		"relationships": listOf("a property's relationship", closed(relationship)),
		"properties":    properties, "items": part, "map": closed(keys{"key!": part, "value!": part}),
	}))
}

func references(l *linter, n *node, name string) {
	if !n.Is(contract.List) {
		reference(l, n, name)
	} else if listOf("a reference", reference)(l, n, name); len(n.Items) == 0 {
		l.fail(n.Line, "%s must not be empty", name)
	}
}

func foreignKey(l *linter, n *node, name string) {
	tableKey(l, n, name)
	if from, to := n.Get("from"), n.Get("to"); from != nil && to != nil && from.Is(contract.List) != to.Is(contract.List) {
		l.fail(to.Line, "`from` and `to` must both be lists, or neither")
	}
}

func properties(l *linter, n *node, name string) {
	listOf("a property", func(l *linter, n *node, name string) {
		if part(l, n, name); n.Is(contract.Map) {
			l.requireValue(n, name, "name")
			l.onlyFor(n, "properties", "object")
		}
	})(l, n, name)
}

// part checks a property, or the items, key or value of one, which need no name.
func part(l *linter, n *node, name string) {
	propertyKeys(l, n, name)
	l.onlyFor(n, "items", "array")
	l.onlyFor(n, "map", "map")
	logicalType := n.Get("logicalType").String()
	if needed := map[string]string{"map": "map", "vector": "logicalTypeOptions"}[logicalType]; needed != "" {
		l.requireValue(n, "a property of type "+logicalType, needed)
	}
	if written := n.Get("logicalTypeOptions"); written.Is(contract.Map) && options[logicalType] != nil {
		options[logicalType](l, written, "the options of type "+logicalType)
	}
}

func (l *linter) onlyFor(n *node, key, logicalType string) {
	if actual := n.Get("logicalType"); n.Get(key) != nil && actual != nil && actual.String() != logicalType && !l.isVariable(actual) {
		l.fail(n.Find(key).Line, "`%s` is only for logicalType %s", key, logicalType)
	}
}

var (
	moments = closed(bounded(text).with("format defaultTimezone", keys{"timezone": boolean}))
	options = map[string]check{
		"string": closed(keys{"minLength": count, "maxLength": count}.with("pattern format")),
		"date":   closed(bounded(text).with("format")), "timestamp": moments, "time": moments,
		"integer": closed(bounded(number).with("", keys{"multipleOf": positive, "format": oneOf("i8 i16 i32 i64 i128 u8 u16 u32 u64 u128")})),
		"number":  closed(bounded(number).with("", keys{"multipleOf": positive, "format": oneOf("f32 f64")})),
		"object":  closed(keys{"minProperties": count, "maxProperties": count, "required": setOf("a required field", text)}),
		"array":   closed(keys{"minItems": count, "maxItems": count, "uniqueItems": boolean}),
		"vector": closed(keys{
			"dimensions!": dimensions, "normalized": boolean, "elementType": oneOf("bfloat16 binary float16 float32 float64 int8 uint8"),
			"distanceMetric": oneOf("cosine dotProduct euclidean hamming manhattan"),
		}.with("embeddingModel embeddingModelVersion")),
	}
)

func dimensions(l *linter, n *node, name string) {
	value, _ := n.Number()
	l.expect(isWhole(n) && value.IsPositive(), n, name, "a whole number from 1 up")
}

func bounded(bound check) keys {
	exclusive := func(l *linter, n *node, name string) {
		if !n.Is(contract.Bool) {
			bound(l, n, name)
		} else if l.minor > 0 {
			l.warn(n.Line, "since 3.1, %s holds the bound itself, in place of %s", name, strings.ToLower(strings.TrimPrefix(name, "exclusive")))
		}
	}
	return keys{"minimum": bound, "maximum": bound, "exclusiveMinimum": exclusive, "exclusiveMaximum": exclusive}
}
