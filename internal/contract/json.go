package contract

import (
	"encoding/json"
	"fmt"
	"regexp"
)

var jsonEscape = regexp.MustCompile(`\\u[dD][89abAB]..\\u....|\\.`)

// jsonAsYAML respells the two escapes that JSON has and the YAML reader lacks: \/ and surrogate pairs.
func jsonAsYAML(content string) string {
	if !json.Valid([]byte(content)) {
		return content
	}
	return jsonEscape.ReplaceAllStringFunc(content, func(escape string) string {
		var text string
		if escape == `\/` {
			return "/"
		} else if len(escape) > 2 && json.Unmarshal([]byte(`"`+escape+`"`), &text) == nil {
			return fmt.Sprintf(`\U%08X`, []rune(text)[0])
		}
		return escape
	})
}
