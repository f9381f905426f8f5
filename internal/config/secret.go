package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Secret is a value of a connection. It is looked up only when it is used, so a
// machine needs the variables and files of its own region alone. Printing or
// encoding it shows nothing.
type Secret struct {
	reveal func() (string, error)
}

// IsSet reports whether the configuration gives the value.
func (s Secret) IsSet() bool { return s.reveal != nil }

// Reveal returns the value, or "" if it isn't set. Its faults are of type *Error.
func (s Secret) Reveal() (string, error) {
	if s.reveal == nil {
		return "", nil
	}
	return s.reveal()
}

func (r *reader) secret(node *yaml.Node) Secret {
	if node = resolve(node); node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		r.fail(node, "expected a single value here")
	}
	if !variable.MatchString(node.Value) && node.Value != "" {
		r.secrets = append(r.secrets, node.Value, "\x00")
	}
	return Secret{func() (string, error) {
		late := reader{file: r.file}
		if text := late.text(node); late.err == nil {
			return text, nil
		}
		return "", late.err
	}}
}

func (r *reader) secretFile(key string, node *yaml.Node) Secret {
	name := r.secret(node)
	return Secret{func() (string, error) {
		path, err := name.Reveal()
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(r.file), path)
		}
		content, err := os.ReadFile(path)
		if err != nil {
			// Not the path: it may be the secret, under the wrong key.
			return "", &Error{File: r.file, Line: node.Line, Cause: fmt.Sprintf("read `%s`: %v", key, errors.Unwrap(err))}
		}
		return strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF")), nil
	}}
}

// addSecret lets a value be given under key, or in the file that key_file names.
func (r *reader) addSecret(known keys, key string, target *Secret) {
	set := func(node *yaml.Node, value Secret) {
		if target.IsSet() {
			r.fail(node, "give either `%s` or `%[1]s_file`", key)
		}
		*target = value
	}
	known[key] = func(node *yaml.Node) { set(node, r.secret(node)) }
	known[key+"_file"] = func(node *yaml.Node) { set(node, r.secretFile(key+"_file", node)) }
}
