package config

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// Error is a fault in the configuration or in how a command was called.
type Error struct {
	File  string
	Line  int
	Cause string
}

func (e *Error) Error() string {
	switch {
	case e.Line > 0:
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause)
	case e.File != "":
		return e.File + ": " + e.Cause
	default:
		return e.Cause
	}
}

// Unknown words the complaint about a name, and suggests the nearest known one.
func Unknown(kind, name string, known []string) string {
	if len(known) == 0 {
		return fmt.Sprintf("unknown %s %q", kind, name)
	}
	distance := func(other string) int {
		return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other))
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(name)/2) || len(known) > 20 {
		return fmt.Sprintf("unknown %s %q; did you mean %q?", kind, name, nearest)
	}
	return fmt.Sprintf("unknown %s %q; use one of: %s", kind, name, strings.Join(known, ", "))
}

// reader walks the YAML tree and keeps the first fault, so that the code which
// lists the keys needs no error handling.
type reader struct {
	file string
	err  *Error

	secrets  []string // Pairs of one that is written out, and what hides it.
	expanded []string // The values of variables.
}

func (r *reader) fail(at *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{File: r.file, Line: at.Line, Cause: fmt.Sprintf(format, args...)}
	}
}

type entry struct{ key, value *yaml.Node }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// entries lists a mapping in the file's order, followed by what it merges in.
func (r *reader) entries(node *yaml.Node) []entry {
	if node = resolve(node); node.Kind != yaml.MappingNode {
		if node.Tag != "!!null" {
			r.fail(node, "expected keys and values here")
		}
		return nil
	}
	var own, merged []entry
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Tag != "!!merge" {
			own = append(own, entry{pair[0], resolve(pair[1])})
			continue
		}
		for _, base := range items(resolve(pair[1])) {
			merged = append(merged, r.entries(base)...)
		}
	}
	for _, e := range merged {
		if !slices.ContainsFunc(own, func(o entry) bool { return o.key.Value == e.key.Value }) {
			own = append(own, e)
		}
	}
	return own
}

// items takes a single value as a list of one.
func items(node *yaml.Node) []*yaml.Node {
	switch {
	case node.Kind == yaml.SequenceNode:
		return node.Content
	case node.Tag == "!!null":
		return nil
	default:
		return []*yaml.Node{node}
	}
}

type keys map[string]func(value *yaml.Node)

func (r *reader) read(node *yaml.Node, where string, known keys) {
	for _, e := range r.entries(node) {
		if read, ok := known[e.key.Value]; ok {
			read(e.value)
		} else {
			r.fail(e.key, "%s%s", where, Unknown("key", e.key.Value, slices.Sorted(maps.Keys(known))))
		}
	}
}

var variable = regexp.MustCompile(`\$\{\w+\}`)

func (r *reader) text(node *yaml.Node) string {
	if node = resolve(node); node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		r.fail(node, "expected a single value here")
	}
	written := strings.TrimSpace(node.Value)
	signIn := signInOfURL.FindString(written)
	return r.expand(node, signIn, escapeSignIn) + r.expand(node, written[len(signIn):], func(value string) string { return value })
}

// signInOfURL is a URL up to the end of its user and password.
var signInOfURL = regexp.MustCompile(`^\w+://[^/?#]*@`)

// unfitForSignIn also matches an escape that is there already, so that it can be kept.
var unfitForSignIn = regexp.MustCompile(`%[[:xdigit:]]{2}|[^\w:.~-]`)

// escapeSignIn keeps a password from ending early: its rest would be taken for a host or database, and printed.
func escapeSignIn(value string) string {
	return unfitForSignIn.ReplaceAllStringFunc(value, func(unfit string) string {
		if len(unfit) == 3 && unfit[0] == '%' {
			return unfit
		}
		return url.User(unfit).String()
	})
}

func (r *reader) expand(node *yaml.Node, text string, escape func(string) string) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		value, ok := os.LookupEnv(reference[2 : len(reference)-1])
		if !ok {
			r.fail(node, "%s is not set in the environment", reference)
		}
		r.expanded = append(r.expanded, value)
		return escape(value)
	})
}

func (r *reader) texts(node *yaml.Node) []string {
	var texts []string
	for _, item := range items(node) {
		texts = append(texts, r.text(item))
	}
	return texts
}

func (r *reader) oneOf(node *yaml.Node, kind string, known []string) string {
	value := strings.ToLower(r.text(node))
	if !slices.Contains(known, value) {
		r.fail(node, "%s", Unknown(kind, node.Value, known))
	}
	return value
}

func into[T any](target *T, read func(*yaml.Node) T) func(*yaml.Node) {
	return func(node *yaml.Node) { *target = read(node) }
}
