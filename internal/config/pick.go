package config

import (
	"fmt"
	"slices"
	"strings"
)

// Matching returns the known names that a typed one could mean: itself, else any
// that end in its parts, ignoring case.
func Matching(name string, known []string) []string {
	if slices.Contains(known, name) {
		return []string{name}
	}
	suffix := "." + strings.ToLower(name)
	return slices.DeleteFunc(slices.Clone(known), func(k string) bool { return !strings.HasSuffix("."+strings.ToLower(k), suffix) })
}

// Pick returns the one name that a typed one means, or an *Error.
func Pick(kind, name string, known []string) (string, error) {
	switch found := Matching(name, known); len(found) {
	case 1:
		return found[0], nil
	case 0:
		return "", &Error{Cause: Unknown(kind, name, known)}
	default:
		return "", &Error{Cause: fmt.Sprintf("%q could be any of: %s", name, strings.Join(found[:min(len(found), 12)], ", "))}
	}
}
