package lineage

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Limits on what Parse accepts. Both are far above what the engines allow.
const (
	MaxBytes   = 16 << 20 // The length of the text.
	MaxNesting = 1000     // Brackets, blocks, CASE expressions and pipe operators inside each other.
)

// SyntaxError says where and why text is not SQL that Parse understands. Its
// message never quotes a literal.
type SyntaxError struct {
	Offset  int // In bytes, from 0.
	Line    int // From 1.
	Column  int // In characters, from 1.
	Message string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

func newSyntaxError(sql string, offset int, message string) *SyntaxError {
	before := sql[:offset]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return &SyntaxError{
		Offset:  offset,
		Line:    strings.Count(before, "\n") + 1,
		Column:  utf8.RuneCountInString(before[lineStart:]) + 1,
		Message: message,
	}
}

// catchSyntaxError ends the unwinding that parser.failAt starts.
func catchSyntaxError(err *error) {
	switch failure := recover().(type) {
	case nil:
	case *SyntaxError:
		*err = failure
	default:
		panic(failure)
	}
}
