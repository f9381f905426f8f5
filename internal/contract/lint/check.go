package lint

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/contract"
)

type node = contract.Node

// A check judges one value, which messages call by name.
type check func(l *linter, n *node, name string)

func (l *linter) expect(ok bool, n *node, name, wanted string) bool {
	if !ok {
		l.fail(n.Line, "%s must be %s, not %s", name, wanted, described(n))
	}
	return ok
}

func described(n *node) string {
	switch n.Kind {
	case contract.Null:
		return "empty"
	case contract.List:
		return "a list"
	case contract.Map:
		return "a map"
	case contract.String:
		return `"` + shortened(n.Text) + `"`
	}
	return n.Text
}

func shortened(text string) string {
	if letters := []rune(text); len(letters) > 60 {
		return string(letters[:60]) + "…"
	}
	return text
}

func anything(*linter, *node, string) {}

func text(l *linter, n *node, name string) {
	if n.Is(contract.Number) || n.Is(contract.Bool) {
		l.fail(n.Line, "%s must be text: write it in quotes, as %q", name, n.Text)
	} else {
		l.expect(n.Is(contract.String), n, name, "text")
	}
}

func scalar(l *linter, n *node, name string) {
	l.expect(!n.Is(contract.List) && !n.Is(contract.Map), n, name, "a single value")
}

// boolean takes yes and no, which are booleans to readers of YAML 1.1.
func boolean(l *linter, n *node, name string) {
	_, ok := n.Bool()
	l.expect(ok && (n.Is(contract.Bool) || !n.Quoted), n, name, "true or false")
}

func number(l *linter, n *node, name string) { l.expect(n.Is(contract.Number), n, name, "a number") }

func positive(l *linter, n *node, name string) {
	value, _ := n.Number()
	l.expect(n.Is(contract.Number) && value.IsPositive(), n, name, "a number above 0")
}

func isWhole(n *node) bool {
	value, ok := n.Number()
	return ok && n.Is(contract.Number) && value.IsInteger()
}

func whole(l *linter, n *node, name string) { l.expect(isWhole(n), n, name, "a whole number") }

func count(l *linter, n *node, name string) {
	value, _ := n.Number()
	l.expect(isWhole(n) && !value.IsNegative(), n, name, "a whole number from 0 up")
}

func anyMap(l *linter, n *node, name string) { l.expect(n.Is(contract.Map), n, name, "a map") }

// isVariable reports whether only the environment can tell the value.
func (l *linter) isVariable(n *node) bool {
	return l.minor >= 2 && n.Is(contract.String) && strings.Contains(n.Text, "${")
}

func oneOf(words string) check {
	allowed := strings.Fields(words)
	return func(l *linter, n *node, name string) {
		if n.Is(contract.String) && !slices.Contains(allowed, n.Text) && !l.isVariable(n) {
			l.fail(n.Line, "%s", config.Unknown(name, shortened(n.Text), allowed))
		} else {
			l.expect(n.Is(contract.String), n, name, "one of "+strings.Join(allowed, ", "))
		}
	}
}

func matching(pattern, wanted string) check {
	compiled := regexp.MustCompile(pattern)
	return func(l *linter, n *node, name string) {
		if n.Is(contract.String) {
			l.expect(compiled.MatchString(n.Text) || l.isVariable(n), n, name, wanted)
		} else {
			text(l, n, name)
		}
	}
}

func listOf(entry string, each check) check {
	return func(l *linter, n *node, name string) {
		if l.expect(n.Is(contract.List), n, name, "a list") {
			for _, item := range n.Items {
				each(l, item, entry)
			}
		}
	}
}

// setOf is a list with at least one entry, and none twice.
func setOf(entry string, each check) check {
	return func(l *linter, n *node, name string) {
		if listOf(entry, each)(l, n, name); !n.Is(contract.List) {
			return
		} else if len(n.Items) == 0 {
			l.fail(n.Line, "%s must not be empty", name)
		}
		seen := map[string]bool{}
		for _, item := range n.Items {
			identity := item.Canonical()
			if seen[identity] {
				l.fail(item.Line, "%s has %s twice", name, shortened(item.String()))
			}
			seen[identity] = true
		}
	}
}

// newer is for a key or a demand that 3.0 did not know, in a part where it let unknown keys pass.
func newer(inner check) check {
	return func(l *linter, n *node, name string) { l.since31(func() { inner(l, n, name) }) }
}

// keys holds the check of each key. A key that ends in ! is required, and one that ends in ? is so since 3.1.
type keys map[string]check

// with adds more keys. Those given as names between spaces hold text.
func (k keys) with(texts string, more ...keys) keys {
	all := maps.Clone(k)
	for name := range strings.FieldsSeq(texts) {
		all[name] = text
	}
	for _, other := range more {
		maps.Copy(all, other)
	}
	return all
}

// closed refuses unknown keys.
func closed(k keys) check { return shape(k, func(_ *linter, report func()) { report() }) }

// section refuses unknown keys since 3.1.
func section(k keys) check { return shape(k, (*linter).since31) }

// open takes unknown keys.
func open(k keys) check { return shape(k, func(*linter, func()) {}) }

func shape(k keys, onUnknown func(*linter, func())) check {
	checks, marked := keys{}, slices.Sorted(maps.Keys(k))
	for key, inner := range k {
		checks[strings.TrimRight(key, "!?")] = inner
	}
	known := slices.Sorted(maps.Keys(checks))
	return func(l *linter, n *node, name string) {
		if !l.expect(n.Is(contract.Map), n, name, "a map") {
			return
		}
		for _, key := range marked {
			if strings.HasSuffix(key, "!") {
				l.require(n, name, key[:len(key)-1])
			} else if strings.HasSuffix(key, "?") {
				l.since31(func() { l.require(n, name, key[:len(key)-1]) })
			}
		}
		for _, value := range n.Items {
			if inner := checks[value.Key]; inner == nil {
				onUnknown(l, func() { l.fail(value.Line, "in %s: %s", name, config.Unknown("key", shortened(value.Key), known)) })
			} else if isOptional := k[value.Key] != nil; !isOptional || !value.Is(contract.Null) { // The standard's text takes null for absent.
				inner(l, value, value.Key)
			}
		}
	}
}

func (l *linter) require(n *node, name, key string) {
	if n.Find(key) == nil {
		l.fail(n.Line, "%s needs `%s`", name, key)
	}
}

func (l *linter) requireValue(n *node, name, key string) {
	if l.require(n, name, key); n.Find(key).Is(contract.Null) {
		l.fail(n.Find(key).Line, "%s must not be empty", key)
	}
}
