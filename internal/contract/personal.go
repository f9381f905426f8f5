package contract

import (
	"regexp"
	"slices"
	"strings"
)

// isPII looks wherever people say so, as ODCS has no flag for it. "Confidential" also fits revenue, so it doesn't count.
func isPII(property *Node, entries custom) bool {
	return says(property.text("classification"), "pii", "personal", "personally", "restricted", "sensitive") ||
		isRaised(property.Get("pii")) ||
		slices.ContainsFunc(property.Get("tags").List(), func(tag *Node) bool { return says(tag.String(), "pii") }) ||
		slices.ContainsFunc(entries, func(entry *Node) bool { return says(entry.text("property"), "pii") && isRaised(entry.Get("value")) })
}

var denials = []string{"false", "no", "none", "0", "free"}

func isRaised(flag *Node) bool {
	value := strings.ToLower(strings.TrimSpace(flag.String()))
	return value != "" && !slices.Contains(denials, value)
}

var (
	camelHump = regexp.MustCompile(`([a-z]|PII)([A-Z])`)
	letters   = regexp.MustCompile(`[a-z]+`)
)

// says reports whether the text has one of the words, and doesn't deny it. A denial holds
// only for the word beside it: "non-sensitive PII" and "PII, do not share" are personal.
func says(text string, wanted ...string) bool {
	words := letters.FindAllString(strings.ToLower(camelHump.ReplaceAllString(text, "$1 $2")), -1)
	words = slices.DeleteFunc(words, func(word string) bool { return word == "contain" || word == "any" })
	for i, word := range words {
		isDenied := i > 0 && slices.Contains([]string{"non", "no", "not"}, words[i-1]) || i == len(words)-2 && slices.Contains(denials, words[i+1])
		if slices.Contains(wanted, word) && !isDenied {
			return true
		}
	}
	return false
}
