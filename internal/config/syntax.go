package config

import (
	"fmt"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// largestSearched bounds the search for a fault's line, which parses the text about twenty times.
const largestSearched = 1 << 20

// SyntaxFault gives the line and cause of the error that parsing a YAML text gave. For a line that is
// indented wrongly the parser names where the block around it began, so this looks for the
// first line that brings the error about.
func SyntaxFault(text string, err error) (line int, cause string) {
	line, cause = 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(cause, "line %d:", &line); err == nil {
		_, cause, _ = strings.Cut(cause, ": ")
	}
	isIndented := cause == "did not find expected key" || cause == "did not find expected '-' indicator"
	if (isIndented || strings.Contains(cause, "tab character")) && len(text) <= largestSearched {
		lines := strings.SplitAfter(text, "\n")
		line = sort.Search(len(lines), func(n int) bool { return firstError(strings.Join(lines[:n], "")).Error() == err.Error() })
	}
	if isIndented {
		cause += ": check the line's indentation and quotes"
	}
	return line, cause
}

// firstError is io.EOF for a text that has none.
func firstError(text string) error {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		if err := decoder.Decode(new(yaml.Node)); err != nil {
			return err
		}
	}
}
