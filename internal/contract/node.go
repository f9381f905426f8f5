package contract

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"

	"tributary/internal/config"
)

// Limits on one file, with its aliases written out.
const (
	MaxBytes = 32 << 20
	maxNodes = 3_000_000
	maxDepth = 200
)

// Kind is a value's JSON type. Dates are strings.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

// Node is a value as it is written, with aliases and merges resolved. Its methods take nil for an absent value.
type Node struct {
	Kind   Kind
	Line   int    // That of its key, if it has one.
	Key    string // In the map that holds it.
	Text   string // Of a scalar.
	Quoted bool
	Items  []*Node // Of a list or map.
}

// Fault is something wrong on one line of a file.
type Fault struct {
	Line  int
	Cause string
}

func (f Fault) Error() string { return fmt.Sprintf("line %d: %s", f.Line, f.Cause) }

// Get returns a map's value for the first of the keys that has one.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if value := n.Find(key); value != nil && value.Kind != Null {
			return value
		}
	}
	return nil
}

// Find is like Get, but also returns a null.
func (n *Node) Find(key string) *Node {
	if n.Is(Map) {
		for _, item := range n.Items {
			if item.Key == key {
				return item
			}
		}
	}
	return nil
}

// Is reports whether the value is present and of that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// List returns a list's items, and takes any other value for a list of one.
func (n *Node) List() []*Node {
	switch {
	case n == nil || n.Kind == Null:
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []*Node{n}
}

// String returns a scalar's text, or a list or map on one line.
func (n *Node) String() string {
	if n == nil || n.Kind == Null {
		return ""
	}
	var items []string
	for _, item := range n.Items {
		items = append(items, strings.TrimPrefix(item.Key+": "+item.String(), ": "))
	}
	switch n.Kind {
	case List:
		return "[" + strings.Join(items, ", ") + "]"
	case Map:
		slices.Sort(items)
		return "{" + strings.Join(items, ", ") + "}"
	}
	return n.Text
}

// Canonical returns a text that is the same for equal values, however their keys are ordered and their numbers spelt.
func (n *Node) Canonical() string {
	if n == nil || n.Kind == Null {
		return "null"
	} else if n.Kind == String {
		return strconv.Quote(n.Text)
	}
	var items []string
	for _, item := range n.Items {
		items = append(items, strconv.Quote(item.Key)+item.Canonical())
	}
	switch n.Kind {
	case List:
		return "[" + strings.Join(items, ",") + "]"
	case Map:
		slices.Sort(items)
		return "{" + strings.Join(items, ",") + "}"
	}
	if number, ok := n.Number(); ok {
		return number.String()
	}
	return n.Text
}

// Number returns a number exactly, also one in quotes.
func (n *Node) Number() (decimal.Decimal, bool) {
	text := strings.TrimSpace(n.String())
	if n.Is(Number) {
		text = strings.ReplaceAll(text, "_", "")
		if whole, err := strconv.ParseInt(text, 0, 64); err == nil && strings.ContainsAny(text, "xob") {
			return decimal.NewFromInt(whole), true
		}
	}
	const widest = 400 // Past any float, and cheap to compare.
	if len(text) > widest {
		return decimal.Zero, false
	}
	number, err := decimal.NewFromString(text)
	if err != nil || number.Exponent() > widest || number.Exponent() < -widest {
		return decimal.Zero, false
	}
	return number, true
}

// Bool returns a boolean, also one in quotes or in the words of YAML 1.1.
func (n *Node) Bool() (value, ok bool) {
	word := slices.Index([]string{"true", "yes", "on", "false", "no", "off"}, strings.ToLower(n.String()))
	return word >= 0 && word < 3, word >= 0
}

// Documents reads the documents of a YAML or JSON file, but for empty ones. Its error is a Fault.
func Documents(content string) (documents []*Node, err error) {
	if len(content) > MaxBytes {
		return nil, Fault{1, fmt.Sprintf("the file is larger than %d MB", MaxBytes>>20)}
	}
	var tree expansion
	text := jsonAsYAML(content)
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			line, cause := config.SyntaxFault(text, err)
			return nil, Fault{line, cause}
		}
		for _, written := range document.Content {
			root, err := tree.node(written, 0)
			if err != nil {
				return nil, err
			}
			if root.Kind != Null {
				documents = append(documents, root)
			}
		}
	}
}

type expansion struct{ nodes, bytes int }

func (e *expansion) node(written *yaml.Node, depth int) (*Node, error) {
	e.nodes++
	e.bytes += len(written.Value)
	if depth > maxDepth {
		return nil, Fault{written.Line, fmt.Sprintf("values nest more than %d deep", maxDepth)}
	} else if e.nodes > maxNodes || e.bytes > MaxBytes {
		return nil, Fault{written.Line, fmt.Sprintf("with its aliases, the file has more than %d values or %d MB", maxNodes, MaxBytes>>20)}
	}
	n := &Node{Kind: String, Line: written.Line, Text: written.Value, Quoted: written.Style != 0}
	switch written.Kind {
	case yaml.AliasNode:
		return e.node(written.Alias, depth+1)
	case yaml.MappingNode:
		n.Kind = Map
		return n, e.fields(n, written.Content, depth+1)
	case yaml.SequenceNode:
		n.Kind = List
		for _, child := range written.Content {
			item, err := e.node(child, depth+1)
			if err != nil {
				return nil, err
			}
			n.Items = append(n.Items, item)
		}
	default:
		switch written.ShortTag() {
		case "!!null":
			n.Kind = Null
		case "!!bool":
			n.Kind, n.Text = Bool, strings.ToLower(n.Text)
		case "!!int", "!!float":
			n.Kind = Number
		}
	}
	return n, nil
}

func (e *expansion) fields(n *Node, pairs []*yaml.Node, depth int) error {
	var merged []*Node
	lines := map[string]int{}
	for pair := range slices.Chunk(pairs, 2) {
		value, err := e.node(pair[1], depth)
		if err != nil {
			return err
		}
		value.Key, value.Line = cmp.Or(pair[0].Alias, pair[0]).Value, pair[0].Line
		if pair[0].Tag == "!!merge" {
			for _, base := range value.List() {
				merged = append(merged, base.Items...)
			}
			continue
		}
		if first := lines[value.Key]; first != 0 {
			return Fault{value.Line, fmt.Sprintf("key %q is already on line %d", value.Key, first)}
		}
		lines[value.Key], n.Items = value.Line, append(n.Items, value)
	}
	for _, value := range merged {
		if lines[value.Key] == 0 {
			lines[value.Key], n.Items = value.Line, append(n.Items, value)
		}
	}
	return nil
}
